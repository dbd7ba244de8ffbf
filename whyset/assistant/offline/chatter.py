"""What people say around a question in a chat. Any such word gives way to a runbook that uses it as a name or topic."""

_ENGLISH = """
    wtf wth omg ugh argh lol damn dammit hell heck oh ah uh um yo yeah yep yes nope well alright oops sorry apologies
    plz thx ty cheers asap urgent urgently fyi btw imo idk afaik heads_up guys folks team bot whyset mate dude friend
    someone somebody anybody nobody stuff thing things why'd what'd how'd where'd who's it's that's let's i've i'll
    we'll they're you're he she his her him im whats thats ive lets gonna wanna gotta kinda sorta u ur r re
    boss manager lead colleague oncall on-call on_call support noc ops sre pager pagerduty phone call ticket slack
    chat channel dashboard graph chart grafana monitor monitoring prometheus alertmanager postmortem post-mortem retro
    writeup write-up review meeting wake woke woken asleep sleep bed bother bug ping ask mention hear heard told said
    think thought guess believe suspect reckon feel felt remember recall learn tried try trying mind care worry
    worried concern concerned confirm verify double-check recheck sanity inspect examine debug triage track trace
    chase hunt pin_down narrow_down track_down drill drill_into dive_into look_like take_a_look have_a_look peek glance
    pull pull_up bring bring_up grab fetch_me send share post write walk walk_through talk describe summarize summarise
    break_down breakdown rundown recap overview update clue thought theory reasoning answer question info information
    insight context story deal matter fix fixing solve resolve handle throw threw thrown return giving gave getting
    pop_up popping_up crop_up flare flare_up act_up acting_up play_up kick kick_in kick_off set_off went_off going_off
    light_up lit_up continue remain stay persist become became turn put log logged detect spot spotted catch caught
    flag flagged face facing encounter run_into ran_into running_into yell scream shout freak panic
    maybe perhaps probably apparently clearly obviously definitely basically literally seriously honestly simply
    totally completely entirely absolutely extremely super fairly somewhat slightly mainly mostly generally typically
    usually normally constantly continuously consistently repeatedly intermittently occasionally randomly steadily
    rapidly gradually abruptly strangely oddly weirdly crazy insane terrible awful horrible nasty ugly serious severe
    heavy intermittent random constant ongoing real true main actual exact possible potential underlying specific
    specifically particular particularly especially lots tons ton bunch plenty loads_of couple_of_things little
    anyway though although while whilst unless somehow somewhere whatever able sure clear aware back over_there
    ahead away together once yet_again all_of_a_sudden out_of_nowhere for_me for_us if_you_can when_you_can
    when_you_get_a_chance if_possible side end layer line link route path case event episode blip behaviour behavior
    performance health quality won't can't cannot couldn't shouldn't wouldn't ain't mean meant another shut shut_up
    stop quiet noisy spam tired exhausted sleepy coffee morning afternoon evening good_morning greetings howdy
    double triple second_look one_more_time over_again careful properly deeper further anymore bud buddy sir
    handover shift note help_me_out what_gives shown no_idea no_clue fill_me_in identify determine
"""
_CHINESE = """
    大佬 大佬们 大家 各位 兄弟 兄弟们 同学 同学们 老哥 老板 领导 同事 值班 客服 运营 研发 运维 群 群里 电话 工单 监控
    大盘 看板 面板 曲线 图 图上 短信 消息 邮件 机器人 小助手 老师 亲 哥 姐 瞅 瞅下 瞅瞅 瞧 瞧瞧 看一眼 看眼 扫一眼 盯
    捞 拉 撸 过一下 过下 理 捋 捋一下 盘 盘一下 复盘 跟进 跟一下 核实 核对 追查 细查 深挖 处理 解决 总结 汇总 说明 回复
    同步 汇报 反映 吐槽 听说 据说 感觉 觉得 发现 看到 看见 注意 提醒 通知 叫醒 吵醒 催 报 报上来 触发 显示 提示 来了
    先 赶紧 赶快 马上 立刻 尽快 紧急 急 快 速度 顺便 重新 仔细 简单 详细 大致 稍微 好多 好大 一堆 一批 一波 一片 一阵
    不停 不断 反复 时不时 偶尔 间歇 陆续 接连 疯狂 狂 猛 巨 超 贼 挺 蛮 有点儿 居然 竟然 怎么又 莫名 莫名其妙 无故 已经
    仍然 依然 还在 还是在 是不是又 貌似 应该 估计 怕是 难道 到底是 层 三地 两地 几地 这几个 那几个 这俩 那俩 这块 那块
    这儿 那儿 侧 端 方向 一侧 本地 当地 这事 事 事儿 东西 毛病 幺蛾子 鬼 啥事 锅 谁 谁的 的话 来着 哦 噢 哎 唉 呃 额 嗯
    喂 哈喽 咦 靠 呗 咯 喽 哇 呐 嘞 拜托 劳驾 多谢 感谢 打扰 不好意思 抱歉 好 好的 行 可否 烦请 求 求助 质量 表现 性能
    早上好 上午好 中午好 下午好 晚上好 我去 我靠 卧槽 天哪 救命 困 困死 累 累死 烦 烦死 要命 离谱 头大 刷屏 一遍 一次
    一回 一趟 一眼 那会儿 这会儿 那会 这会 就是 也就是 家 其他家 别家 几家 两家 个个 总之 反正 然后 而且 另外
    不过 其实 可是 因此 交班 接班 考虑 观看 访问 顺手
    睡不着 没跟上 没看懂 看不懂 行不 好不 可以不
    几台 几个省 两省 三省 看看不 完了 讲讲 告诉我 大半夜 大半夜的 大晚上的 这么晚
"""
_TROUBLE = """
    broken break broke flaky flap unstable outage misbehave struggle unhealthy messed_up on_fire not_working
    isn't_working not_responding 不出来 不通 不上 不行 不行了 不稳 不稳定 不对 打不开 连不上 挂 挂了 崩 炸 爆 抖
    抖动 抽风 出问题 有问题
"""
ROLES = {
    word.replace("_", " "): role
    for role, words in (("plain", _ENGLISH + _CHINESE), ("trouble", _TROUBLE))
    for word in words.split()
}

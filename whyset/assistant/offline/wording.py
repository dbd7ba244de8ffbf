"""The everyday words of questions, by the part that they play. All names come from runbooks and their data."""


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


ROLES = {
    "why": _words(
        """why cause reason root_cause rca explain diagnose diagnosis investigate analyse analyze analysis
        troubleshoot happen wrong going_on what's_up behind how_come 为什么 为啥 为何 什么原因 啥原因 原因 根因
        根本原因 怎么 怎么回事 咋 咋回事 回事 诊断 分析 排查 定位 归因 解释"""
    ),
    "trouble": _words(
        """alert alarm incident issue problem trouble anomaly anomalous abnormal unusual weird odd strange bad
        worse poor degrade degradation affect impact hit_by fire suffer 告警 报警 异常 问题 故障 事故 出事 劣化
        恶化 变差 不正常 不对劲 影响 波动"""
    ),
    "not": _words(
        """not but_not except except_for excluding exclude leaving_out leave_out without other_than apart_from
        aside_from besides ignoring ignore skip skipping omit omitting minus outside outside_of save_for no never
        not_counting not_including don't_include do_not_include don't_count filter_out filtering_out all_but
        everywhere_but everything_but anywhere_but setting_aside don't didn't isn't wasn't aren't weren't doesn't
        除了 除 除去 除开 除掉 排除 排除掉 不看 别看 不用看 不要看 不含 不包含 不包括 不算 不考虑 不用管 不管 别管
        不要 不是 不在 去掉 去除 剔除 忽略 刨除 刨去 抛开 跳过 过滤掉 没有 没 不 don't_care_about do_not_care_about
        never_mind nevermind forget forget_about disregard disregarding remove removing take_out taking_out barring
        with_the_exception_of
        excl excl. w/o sans no_need_for not_interested_in everywhere_except anywhere_except anything_but dont didnt isnt
        撇开 略过 刨掉 拿掉 屏蔽 排掉 摘掉 不关心 不用查 不查 不用 不必看 无需看 不需要看 不需要 甭管 别算 别查
        不需要考虑 不用考虑 无需考虑"""
    ),
    "non": _words("non 非"),
    "aside": _words("aside excluded excepted left_out 除外 以外 之外 外"),
    "fine": _words(
        """is_fine are_fine is_ok are_ok is_okay is_normal are_normal is_healthy looks_fine look_fine looks_ok
        seems_fine was_fine were_fine 没问题 没事 没事儿 还好 是好的 是正常的 都正常"""
    ),
    "also": _words(
        "add adding include including also_add too as_well 加上 再加上 也加上 算上 带上 加进来 也看看 也看下"
    ),
    "only": _words("only just solely limited_to restricted_to 只看 只 仅 仅看 只要 仅限 只查 只关注 只考虑 单看"),
    "and": _words("and n plus as_well_as & + / 、 和 与 及 以及 跟 还有"),
    "or": _words("or nor 或 或者 还是"),
    "in": _words(
        """in at on for from across within inside under via near among around of over with w/ @ throughout
        affecting hitting 在 对于 关于 针对 位于"""
    ),
    "of": _words("'s ' 的"),
    "because": _words("caused_by due_to because because_of down_to was_it is_it 因为 由于 由 是不是 是否"),
    "causing": _words("related 导致 引起 造成 相关 有关"),
    "where": _words("where whose when if having provided that_have that_had which_have which_had 且 并且 其中 如果"),
    "again": _words(
        """what_about how_about same instead again then ditto from_that from_it 那 那么 呢 换成 改成
        再 同样"""
    ),
    "rank": _words(
        """most least top bottom highest lowest largest biggest smallest worst best busiest fewest average mean
        median total sum peak maximum minimum rank ranking compare versus vs trend table column schema sql
        percentile screenshot 最多 最少 最高 最低 最大 最小 最差 最忙 最严重 排名 排行 平均 总共 一共 总量 合计
        峰值 avg max min 总数 对比 比较 趋势 统计 是多少 哪些表 截图"""
    ),
    "count": _words("how_many how_much count 多少 几个"),
    "act": _words("every_day hourly daily save create schedule_this schedule_it 定时 保存 创建 新建 每天 每小时 每隔"),
    "time": _words("time timezone 时间 时区"),
    "unit": _words(
        "second minute hour day week month year ago last past before after since until 分钟 小时 天 周 月 年"
    ),
    "thing": _words("pop node site server machine location one 节点 机房 站点 机器 服务器"),
    "comma": _words(", ( ) : —"),
    "stop": _words(". ? ! ; 。"),
    "plain": _words(
        """a an the is are was were be been being am do does did done has have had having_a will would can could
        should may might must i i'm i'd we we're we've us our you your me my it its they their them there here
        this that these those what which who how whether please pls thanks thank hi hello hey ok okay tell show
        give find find_out figure_out work_out look look_into look_up look_at check see saw seen know want need
        like help let get got go went gone come came make made take took run ran keep kept start begin began
        seem appear occur experience notice observe report say understand wonder curious idea any anything some
        something all each every everyone everybody anywhere anyone come_up came_up show_up showed_up end_up dig
        dig_into page paged trigger lead led responsible source explanation happening pretty kind_of
        sort_of a_lot hmm everywhere everything both either whole entire overall so such very too much many
        really quite also even yet already but to into by about as between during out off through sudden
        suddenly sharp sharply big huge massive major significant significantly badly dramatically unexpected
        unexpectedly exactly actually quick quickly roughly approximately hard lot bit far earlier level rate
        ratio volume number amount metric figure data status state situation result detail summary window period
        range area network cdn service runbook rest other else normal fine good healthy right there's use using
        serve served located based hosted customer user people complain complaining possible likely than usual
        expected = " “ ” ‘ 「 」 《 》 ` - _ * … ~ 了 吗 吧 啊 呀 嘛 么 啦 哈 是 有 有没有 有无 会 都 也 又 还
        就 才 被 把 给 得 地 着 过 到 从 对 但 但是 而 所以 请 请问 麻烦 帮 帮忙 帮我 我 我们 咱们 你 您 你好
        谢谢 想 要 需要 知道 告诉 说 说说 讲讲 看 看看 看下 查 查查 查下 查看 查询 检查 找 找出 找找 问 了解
        确认 跑 运行 执行 用 做 一下 下 上 里 中 内 里面 方面 这 这个 这些 这次 那个 那些 那次 那波 这波 这边
        那边 这里 那里 这么 那么多 这样 怎么样 怎样 如何 什么 啥 哪 哪些 哪个 哪里 哪儿 个 些 一些 一 能 能否
        能不能 可以 可能 到底 究竟 具体 突然 忽然 一下子 一直 持续 明显 大幅 大量 严重 厉害 很 太 特别 十分 一点
        有些 有所 为止 一段 这段 那段 这种 那种 这么大 原来 方便 辛苦 给出 给我 进行 调查 搞 弄 清楚 整 不了 较
        更加 总是 老是 连续 频繁 急剧 剧烈 显著 幅度 非常 多 这么多 不少 好像 似乎 有点 出现 发生 出 存在 产生
        变 来 起来 下来 开始 情况 状况 状态 现象 结果 数据 指标 率 量 数 比例 占比 期间 之间 间 时段 时间段
        这段时间 那段时间 时 左右 前后 大概 大约 地区 区 区域 一带 范围 省 市 各 所有 全部 全网 全国 整体 整个 全天
        其他 其它 其余 别的 剩下 两 两个 分别 线路 网络 业务 服务 正常 用户 客户 反馈 投诉 收到 处于 正在 受
        受到 为 所 向 per 按 每个"""
    ),
}

OTHERS = _words("other rest 其他 其它 其余 别的 剩下")
# Plain in a first question. In a follow-up, they may mean to drop a filter.
WHOLE = [
    *OTHERS,
    *_words("all each every everyone everywhere everything whole entire overall 各 所有 全部 全网 全国 整体 整个"),
]
SELECTIVE = [
    *OTHERS,
    *_words("big huge major main heavy specific particular customer user normal healthy good 大 客户 用户 业务 正常"),
]

DIRECTIONS = {"down", "up"}
# Words that say the same thing, so that a question need not use the very words, or the language, of a description.
MEANINGS = {
    "down": _words(
        """down drop fall fell fallen dip decline decrease plunge plummet tank crash collapse slump sink sank sag
        shrink less fewer lower low lose lost reduce reduction dive nosedive crater halve off_a_cliff bottom_out
        flatline 掉 跌 降 低 少 下降 下跌 下滑 降低 突降 骤降 陡降 暴跌 大跌 跌落 掉落 减少 走低 偏低 跳水 掉坑
        腰斩 跌零 掉底 回落 锐减"""
    ),
    "up": _words(
        """up rise rose risen spike surge jump increase climb soar grow grew growth high higher elevated shoot shot
        burst skyrocket explode raise more blow_up blew_up blown_up blowing_up shot_up creep_up crept_up ramp
        balloon through_the_roof 涨 升 高 增 大 上升 升高 上涨 增加 增多 变多 增长 增高 突增 激增 飙升 飙高 飙 暴涨
        暴增 陡增 猛增 走高 偏高 抬升 冲高 突刺"""
    ),
    "traffic": _words("traffic bandwidth bw throughput egress 流量 带宽 吞吐 吞吐量"),
    "traffic down": _words("traffic_loss loss_of_traffic bandwidth_loss 掉量 跌量"),
    "error": _words("error err fail failure 错误 报错 出错 失败 错误码 状态码"),
    "latency": _words("latency delay rtt lag response_time 延迟 时延 延时 耗时 响应时间"),
    "latency up": _words("slow slower slowness slowdown sluggish 慢 缓慢"),
    "loss": _words(
        """loss packet_loss pkt_loss pkt_drops pl lost_packets dropped_packets lossy losing_packets
        dropping_packets packet_drops 丢包"""
    ),
    "cache": _words("cache 缓存"),
    "hit": _words("hit 命中"),
    "origin": _words("origin 源站 回源"),
    "request": _words("request req qps 请求"),
    "timeout": _words("timeout time_out timing_out timed_out 超时"),
    "dns": _words("dns lookup resolution 域名解析 解析"),
    "disk": _words("disk 磁盘 硬盘"),
    "memory": _words("memory 内存"),
    "cpu": _words("cpu"),
    "load": _words("load 负载"),
    "overload": _words("overload 过载"),
    "connection": _words("connection conn 连接"),
    "certificate": _words("certificate cert 证书"),
    "attack": _words("attack ddos 攻击"),
    "stall": _words("stall buffer buffering rebuffer rebuffering stutter 卡顿 转圈 缓冲"),
    "maintenance": _words("maintenance maint planned_maintenance scheduled_maintenance planned_work 维护 维修 检修"),
    "upgrade": _words("upgrade 升级"),
    "release": _words("release deploy deployment rollout 发布 发版"),
}

# What people call a dimension, whatever its column is named.
DIMENSION_WORDS = _words(
    """isp carrier operator provider province region country city zone datacenter kernel version hardware model
    运营商 省份 大区 城市 国家 内核 版本 机型 型号"""
)
# A name is the same with or without these.
PREFIXES = ("中国",)
SUFFIXES = ("壮族自治区", "回族自治区", "维吾尔自治区", "特别行政区", "自治区", "地区", "大区", "省", "市")

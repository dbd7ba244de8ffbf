"""Words that code can recognise in a sentence.

They say where a sentence may be cut, which words need no accounting for, and which answers of the model to doubt.
None of them stands for a piece of notation. A word that is missing here goes to the model.
"""

import re


def _any_of(english: str, chinese: str = "", other: str = "") -> re.Pattern[str]:
    """Entries are separated by spaces, and `_` is a space within one. The longest is tried first."""

    def listed(entries: str) -> str:
        longest_first = sorted(entries.split(), key=lambda entry: -len(re.sub(r"\(\?<?[!=].*?\)", "", entry)))
        return "|".join(longest_first).replace("_", r"\s+")

    words = english and rf"(?<![A-Za-z0-9_'’])(?:{listed(english)})(?![A-Za-z0-9_]|['’]t|-[A-Za-z])"
    return re.compile("|".join(part for part in (other, words, listed(chinese)) if part), re.IGNORECASE)


LINK = _any_of(
    """is are was were be as means? indicates? impl(?:y|ies) signals? suggests? points?_to gets? receives? gives?
    given the_(?:root_)?cause root_cause causes?(?!\\s*\\d|$) reason(?!\\s*\\d|$) verdict diagnosis caused_by
    due_to down_to blamed?(?:_it|_them)?(?:_on)? attributed?(?:_it|_them)?(?:_to)? classif(?:y|ied)
    label(?:l?ed)? mark(?:ed)? report(?:ed)? call(?:ed)? treat(?:ed)? flag(?:ged)? counts? counted assign(?:ed)?
    diagnosed? considered conclude record(?:ed)? filed?_under suffers?_from suffering_from say print output then
    it['’]s that['’]s they['’]re goes_to go_to the_(?:problem|issue|answer|culprit) experienc(?:es?|ing)
    attributable_to results?_(?:in|from) put answer""",
    """那就是 那就 那(?=是) 按照?(?=[^,]+处理) (?<=根因|原因)[写填]
    归结于 归咎于 归属于 归于 标记 标注 看作 看成 考虑 怀疑 由于 因为 (?<![路自理])由 代表 意为 判定为 判定成
    判断为 判为 判成 判定 (?<!误)判 归因为 归因于 归因到 归因 归为 归类为 归类到 归到 归入 归结为 认定为 定性为
    定位为 诊断为 标记为 标记成 标注为 标为 标成 记为 记作 记录为 视为 视作 当作 当成 算作 算是
    (?<![计运预结])算(?![力法]) 认为 说明 表明 表示 意味着 就是 即为 是 (?<![人行])为 属于 根本原因 根因
    原因(?!\\s*[0-9一二三四五]|[A-Z]|$) 结论 输出 报告 返回 给出 否则 则 就 那么 (?<![误漏上情])报(?![警文错表])""",
    r"→|-+>|=>|⇒",
)
"""Words that can lead up to a cause."""

GLUE = _any_of(
    """(?:we|you)['’]re that['’]s active flags? if when whenever where wherever while provided as_long_as
    so_long_as only_if only_when in within inside on at_once for from with by under to of the an? any all every
    each both either also too and or but yet that which whose who it its they them their those there this one
    ones we you should must shall will can has have had having been being do does did appears? appearing
    shows?_up shows? showing listed found present hits? matche?s? matching matched belongs? belonging falls?
    tagged tags? sets? lists? members? as_well(?:_as)? at_the_same_time simultaneously plus together_with
    along_with combined_with at_least_one_of one_of please use always simply just still true holds? fires?
    anything everything whatever something rules? appl(?:y|ies) details? text case however sees? seen""",
    """正在 现象 (?:引起|导致|造成)(?=的|$) 可(?![用靠达疑能]) 皆 其(?=根因|原因) 加上 叠加 伴随 伴有 还有 如果
    假如 要是 若是 若 只要 只有 一旦 凡是 凡 对于 针对 所有 全部 每个 每一个 任何 任意一个 任一 任意 之一 一个
    同时 并且 而且 且 或者 或是 或 以及 但是 不过 然而 但 而 既 又 也 都 均 一律 统一 直接 应该 应当 可以 请 把
    将 的话 的 出现在 出现了 出现 命中了 命中 存在于 存在 位于 处于 落在 发生了 发生 触发了 触发 满足 匹配 带有
    集合 标签 列表 名单 里面 当中 之中 之内 的时候 时候 情况下 情况 那些 它们 它 该 才 然后 详情 规则 适用于
    适用 两者 二者 处理""",
    r"['’]s\b|[∩∪∈&]|\.keys\(\)",
)
"""Words that state no condition and are no part of a cause's ends."""

SOFT = _any_of(
    "pops? nodes? keys? sites? alerts? alarms?",
    "节点 告警 报警 站点 在 中 里 内 上 有 和 与 及 并 了 其 时 者 当 对 按 被"
    " (?<![响反对适])应 还 个 于 即 仍 却 这 此",
)
"""Words that state no condition, but are often part of a cause: 链路中断, POP overload."""

NEGATION = _any_of(
    """false unset inactive do(?:es)?_not not no never neither nor none without unless except(?:ion|ions|ing)?
    exclud(?:e|es|ed|ing) exempt(?:ed)? outside absent missing_from other_than apart_from aside_from save_for
    minus cannot lacks? lacking free_of clear_of ignored? skip(?:ped)? leave_out left_out but_for [a-z]+n['’]t""",
    """除非 除了 除外 除去 除 例外 排除 去掉 剔除 以外 之外 没有 没 不要 不(?!过) 未 无 非 豁免 忽略 跳过""",
    "∉",
)
DENIAL = _any_of(
    "never except(?:ion|ions)? exclud(?:e|ed) exempt(?:ed)? ignored? skip(?:ped)? leave_out left_out do(?:es)?_not"
    " do(?:es)?n['’]t (?:must|should)_not",
    "除外 例外 排除 豁免 忽略 跳过 不要 不(?=适用|算|判|归|参与|能|应|得|视|记|标)",
)
"""The negations that can take a cause away, as opposed to those that describe a key."""

EITHER = _any_of("or nor either any_of one_of", "或 任一 任意 之一", "[∪/]")
BOTH = _any_of("and both also plus as_well_as", "且 同时 又 和 与 及 并", "[∩&]")
GROUPING = _any_of(
    "either both one_of any_of but unless except that which whose", "任一 任意 之一 但 除 同时 的", "[,()]"
)
CONTAINING = _any_of("contains? containing mentions? mentioning includes? including", "包含 含有 提到 写着 写有")
REST = _any_of(
    "otherwise else remaining remains? rest left(?:_?over)? others?(?!_than) unexplained unmatched failing_that"
    " (?:none_of_the|no)_(?:above|rules?|cause) by_default",
    "否则 不然 其余 其他 其它 剩下 剩余 余下 兜底"
    " (?:以上|上述|上面)都?均?(?:不|没有?|未)(?:满足|符合|命中|是) (?:未|没有?)命中任何(?:规则|原因)",
)
RANKING = _any_of(
    "priority precedence prefer(?:red)? overrides? overridden outranks? beats? trumps? wins? supersedes? first over"
    " takes? higher lower than ranks? above below yields? before order",
    "优先级 优先于 优先 高于 低于 让位于 覆盖 为准 第一条 第一个 首个 最先 顺序 只取 取",
    ">",
)
ONLY = _any_of("only limited restricted", "仅限于? 只限于? 仅 只")
STOP = _any_of("stop end finish quit exit empty nothing", "停止 结束 终止 退出 为空 是空的")
LIMITING = _any_of(
    "only alone solely exactly most many few several half majority empty more less again twice sometimes rarely",
    "只 仅 恰好 正好 大量 大部分 多数 少数 部分 一半 空 超过 持续 连续 再次 严重 轻微",
)
"""Never filler, whatever the model says."""
LOOKING_BACK = _any_of(
    "(?:among|of)_(?:them|these|those) these such instead in_which_case in_that_case the_same_goes likewise",
    "其中 这些 此类 这类 改判 改为 改成 同理 同上",
)
"""Words that tie a rule to the one before it in a way that they don't spell out."""

THE_LAST_RULE = _any_of("this that last previous preceding", "这条 该 此 本条 上一条 上条")
EVERY_RULE = _any_of("all any every these whole", "所有 任何 全部 以上 上述 一律")
RULES = _any_of("rules? causes? diagnos[ie]s above", "规则 原因 归因 判定")
ABOVE = _any_of("above these", "以上 上述")
CHINESE = re.compile(r"[\u4e00-\u9fff]")

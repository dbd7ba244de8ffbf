"""A report's wording, in English and Chinese."""

from whyset.i18n import Bilingual

_CHINESE = {
    "normal": "正常",
    "diagnosed": "已定位",
    "partial": "部分结果",
    "failed": "失败",
    "All normal": "一切正常",
    "{keys} alerting, {explained} explained, {unexplained} left for a person": (
        "{keys} 个告警，{explained} 个已归因，{unexplained} 个待人工确认"
    ),
    "{count} may have other causes": "{count} 个可能另有原因",
    "Confirmed by the independent checker": "已通过独立校验",
    "Not confirmed by the independent checker": "未通过独立校验",
    "{queries} tag {queries:query|queries}, {calls} model {calls:call|calls}, {seconds} s": (
        "{queries} 次标签查询，{calls} 次模型调用，{seconds} 秒"
    ),
    "run {run}": "运行 {run}",
    "version {version}": "版本 {version}",
    "without {filter}": "排除 {filter}",
    "Not reproduced: {keys}. They alerted, but are not in the main tag. That does not mean normal.": (
        "未复现：{keys}。已触发告警，但不在主标签中，不能视为正常。"
    ),
    "Unknown tags": "未知的标签",
    "Differences": "差异",
    "By cause": "按原因",
    "By {key}": "按 {key}",
    "Sets": "中间集合",
    "Rules that fired": "命中的规则",
    "Tag": "标签",
    "Why": "说明",
    "Cause": "原因",
    "Causes": "原因",
    "Count": "数量",
    "Impact": "影响",
    "Owner": "负责方",
    "Next action": "下一步",
    "Evidence": "依据",
    "Set": "集合",
    "Members": "成员",
    "Line": "行",
    "Rule": "规则",
    "line {line}": "第 {line} 行",
    "no cause": "无原因",
    "possibly {causes} (unknown: {tags})": "可能：{causes}（未知：{tags}）",
    "perhaps {keys}": "待定：{keys}",
    "… and {count} more": "……另有 {count} 个",
    "Not needed, so not fetched: {tags}": "无需查询：{tags}",
    "provisional": "暂定",
    (
        "Provisional: {count} of {keys} {keys:verdict|verdicts} {count:rests|rest} "
        "on a model's work that no person has approved."
    ): ("暂定：{keys} 个结论中有 {count} 个依赖模型生成且未经人工批准的内容。"),
    "Draft: this run used a model's work that no person has approved.": (
        "草稿：本次运行使用了模型生成且未经人工批准的内容。"
    ),
    "A model wrote the SQL of {tags}.": "{tags} 的 SQL 由模型编写。",
    "A model read the prose on line {lines} as rules.": "第 {lines} 行的规则由模型根据原文翻译。",
    "Review it: {command}": "请审核：{command}",
    "{name} (written by a model, not approved)": "{name}（模型编写，未经批准）",
    "{count} provisional": "{count} 个暂定",
    "A model's reading of: {sentence}": "由模型译自：{sentence}",
    "Summary, written by a model": "摘要（由模型撰写）",
    "The model's grouping, wrong keys in each proposal: {counts}": "模型分组，各次提议中出错的数量：{counts}",
    "Rules that a model wrote": "模型翻译的规则",
    "The checker confirms the set logic, not what the model wrote": "独立校验只确认集合运算，不确认模型生成的内容",
    "{count:,} {count:token|tokens}": "{count:,} 个 token",
    "Leads (not verdicts)": "线索（非结论）",
    "Lead": "线索",
    "Statistical hints for the keys left to a person. No rule or checker confirms them.": (
        "针对待人工确认对象的统计线索，未经规则或独立校验确认。"
    ),
    "{count} of the {left} left {count:has|have} it, against {healthy} of {total} healthy; p = {p:.2g}": (
        "待确认的 {left} 个中有 {count} 个具备，正常的 {total} 个中有 {healthy} 个；p = {p:.2g}"
    ),
    "{metric} {actual}, expected {expected}; {share:.0%} of the unexplained change": (
        "{metric} {actual}，预期 {expected}；占未归因变化的 {share:.0%}"
    ),
    "Why these causes": "命中的原因",
    "Can't tell": "无法判断",
    "Why not the others": "未命中的原因",
    "{main} is unknown in this run, so nothing can be said of {key}.": "本次运行中 {main} 未知，无法判断 {key}。",
    "in {name}": "属于 {name}",
    "not in {name}": "不属于 {name}",
    "{name} is unknown": "{name} 未知",
    "{name} contains “{word}”": "{name} 包含“{word}”",
    "{name} does not contain “{word}”": "{name} 不包含“{word}”",
    "{name} is {word}": "{name} 是 {word}",
    "{name} is not {word}": "{name} 不是 {word}",
    "step {name} gave it a cause": "步骤 {name} 已给出原因",
    "step {name} gave it no cause": "步骤 {name} 未给出原因",
    "step {name} may have given it a cause": "步骤 {name} 可能已给出原因",
    "{name} is empty": "{name} 为空",
    "{name} is not empty": "{name} 不为空",
    "“{name}” comes first": "“{name}”优先",
    "“{name}” may come first": "“{name}”可能优先",
    "the run stopped earlier": "运行已提前停止",
    "the run may have stopped earlier": "运行可能已提前停止",
}


class Words(Bilingual):
    chinese = _CHINESE

"""The wording of notifications and of answers to alerts, in English and Chinese."""

from whyset.i18n import Bilingual

_CHINESE = {
    "test message": "测试消息",
    "This destination works.": "该通知渠道可用。",
    "diagnosis failed": "诊断失败",
    "diagnosis works again": "诊断已恢复正常",
    "{count} alerting": "{count} 个告警",
    "{count} with other causes now": "{count} 个原因已变",
    "{count} recovered": "{count} 个已恢复",
    "{count} resolved": "{count} 个告警已解除",
    "{count} flapping": "{count} 个反复波动",
    "{count} not reproduced": "{count} 个未复现",
    "all normal": "一切正常",
    "nothing new": "无新情况",
    "partial result": "部分结果",
    "Window: {window}": "时段：{window}",
    "Only: {filter}": "范围：{filter}",
    "Without: {filter}": "排除：{filter}",
    "Why: {reason}": "说明：{reason}",
    "Failing since {time}.": "自 {time} 起持续失败。",
    "Nothing is known of this window. Don't take it for normal.": "该时段情况未知，请勿视为正常。",
    "Not diagnosed: {reason}": "未能诊断：{reason}",
    "Unknown tag {tag}: {reason}": "未知的标签 {tag}：{reason}",
    "Other unknown tags: {tags}": "其他未知的标签：{tags}",
    "Cause: {cause} ({count})": "原因：{cause}（{count}）",
    "No cause found ({count})": "未找到原因（{count}）",
    "Affected {key}: {keys}": "涉及 {key}：{keys}",
    "Owner: {owner}": "负责方：{owner}",
    "Next action: {action}": "下一步：{action}",
    "Can't tell if {cause}: {keys}": "无法判断是否为{cause}：{keys}",
    "Still alerting, but no longer {cause}: {keys}": "仍在告警，但原因已不是{cause}：{keys}",
    "Recovered: {keys}": "已恢复：{keys}",
    "Alert resolved, not checked against the data: {keys}": "告警已解除，未经数据核实：{keys}",
    "Lead, not a verdict: {where} for {keys}": "线索（并非结论）：{where}，涉及 {keys}",
    "Flapping, so held until steady: {keys}": "反复波动，稳定后再通知：{keys}",
    "Alerted, but not reproduced in the data: {keys}": "有告警，但数据中未复现：{keys}",
    "Clear in a later window: {keys}": "在之后的时段已不再告警：{keys}",
    "{count} more still alerting, as told before.": "另有 {count} 个仍在告警，此前已通知。",
    "… and {count} more": "……另有 {count} 个",
    "… cut short; the report has the rest.": "……内容过长，其余见报告。",
    "Open the report": "查看报告",
    "Report: whyset show {run}": "查看报告：whyset show {run}",
    "The alert was not reproduced: the main tag is empty.": "告警未复现：主标签为空。",
    "The alert's labels were not applied. {why}": "未按告警标签过滤。{why}",
    "The dimensions have no {name} = {values}, so the run is not filtered by {name}.": (
        "维度中没有 {name} = {values}，因此本次运行未按 {name} 过滤。"
    ),
    "No key has all of the alert's labels, so the run is not filtered.": "没有对象同时符合告警的全部标签，因此未过滤。",
    "The sender left out {count} {count:alert|alerts}, so the run is not limited to the keys that it named.": (
        "发送方省略了 {count} 条告警，因此本次运行不限于其列出的对象。"
    ),
}


class SchedulerWords(Bilingual):
    chinese = _CHINESE

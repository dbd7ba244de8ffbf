"""The assistant's own sentences, in English and Chinese."""

from collections.abc import Mapping
from typing import ClassVar

from whyset.i18n import Bilingual

_PHRASES = {
    "read": ("I read this as: {what}, {window}{scope}.", "我的理解：{what}，{window}{scope}。"),
    "runbook-named": ("runbook {runbook}", "排查手册 {runbook}"),
    "tally-sum": ("the sum of {column} in {table}", "{table} 中 {column} 的总和"),
    "tally-avg": ("the average of {column} over the rows of {table}", "{table} 各行 {column} 的平均值"),
    "tally-max": ("the largest {column} in one row of {table}", "{table} 中单行 {column} 的最大值"),
    "tally-min": ("the smallest {column} in one row of {table}", "{table} 中单行 {column} 的最小值"),
    "added-avg": ("{column} in {table}, added up at each time, on average", "{table} 中 {column} 各时刻合计的平均值"),
    "added-max": ("{column} in {table}, added up at each time, at its peak", "{table} 中 {column} 各时刻合计的峰值"),
    "added-min": (
        "{column} in {table}, added up at each time, at its lowest",
        "{table} 中 {column} 各时刻合计的最低值",
    ),
    "tally-by": ("{figure} for each {by}, {order}", "{figure}，按 {by} 分组，{order}"),
    "highest": ("highest first", "从高到低"),
    "lowest": ("lowest first", "从低到高"),
    "highest-few": ("the highest {count}", "取最高的 {count} 个"),
    "lowest-few": ("the lowest {count}", "取最低的 {count} 个"),
    "window": ("{start} to {end} ({zone})", "{start} 至 {end}（{zone}）"),
    "only": ("only {what}", "只看 {what}"),
    "without": ("leaving out {what}", "排除 {what}"),
    "no-time": (
        "You gave no time, so this is the runbook's latest window.",
        "你没有指定时间，因此使用手册最近的一个窗口。",
    ),
    "unused": (
        "Not applied: {words}. The answer is not narrowed by these words.",
        "未应用：{words}。结果没有按这些词筛选。",
    ),
    "settled": ("A model read “{words}” as {meaning}.", "模型将“{words}”理解为 {meaning}。"),
    "not-applied": (
        "Not applied: “{what}”. The answer is wider than your question. {why}",
        "未应用条件“{what}”，结果范围比你的问题更宽。{why}",
    ),
    "needs-model": (
        "A condition in words needs a model: set LLM_BASE_URL and LLM_MODEL.",
        "文字条件需要模型：请设置 LLM_BASE_URL 和 LLM_MODEL。",
    ),
    "kept-unknown": (
        "“{what}” could not be told for {count} {count:key, so it stays|keys, so they stay} in the answer. {why}",
        "有 {count} 个对象无法判断“{what}”，仍保留在结果中。{why}",
    ),
    "other-column": ("The model's SQL did not test {columns}.", "模型编写的 SQL 没有检查 {columns}。"),
    "model-sql": (
        "A model wrote the SQL for “{what}”, and no person has checked it.",
        "条件“{what}”的 SQL 由模型编写，未经人工审核。",
    ),
    "narrowed": (
        "{all} alerted; {kept} fit your question. The run has them all.",
        "共 {all} 个告警，其中 {kept} 个符合你的问题。运行记录中包含全部告警。",
    ),
    "unchecked": (
        "The run failed or the checker did not confirm it, so I name no cause. {why}",
        "运行失败或未通过独立校验，因此不给出原因。{why}",
    ),
    "link": ("Run {run}: {link}", "运行 {run}：{link}"),
    "name": (
        "I don't know “{words}” as a place, a name or a scenario here. What do you mean by it?",
        "我不认识“{words}”：它不是已知的地点、名称或场景。你指的是什么？",
    ),
    "dimension": ("“{words}” can mean several things. Which one?", "“{words}”有多种含义，你指的是哪一个？"),
    "runbook": ("More than one runbook fits. Which one?", "有多个排查手册都符合，你要用哪一个？"),
    "negation": (
        "I can't tell what “{words}” applies to. What should be left out?",
        "我无法确定“{words}”针对什么。你想排除哪些？",
    ),
    "nothing": ("Nothing matches {words} all at once. Which did you mean?", "没有对象同时符合 {words}。你指的是哪些？"),
    "addition": (
        "I can't tell how to add {words} to what you asked before. Please ask the whole question.",
        "我无法确定如何把 {words} 加到上一个问题中，请完整地再问一次。",
    ),
    "no-data": (
        "I can't look up “{words}”, because the runbook's dimensions can't be read. Can you ask without it?",
        "无法读取手册的维度，因此查不到“{words}”。可以去掉它再问吗？",
    ),
    "key": ("Which of the keys that alerted do you mean?", "你指的是哪一个告警对象？"),
    "time-unclear": (
        "I can't tell the time from “{words}”. Which window do you mean? For example: yesterday 3pm to 4pm.",
        "我无法从“{words}”确定时间。你指的是哪个时间段？例如：昨天下午3点到4点。",
    ),
    "time-half": (
        "Is “{words}” before or after noon? Give the whole time again, such as: yesterday 3pm to 4pm.",
        "“{words}”是上午还是下午？请给出完整时间，例如：昨天下午3点到4点。",
    ),
    "time-future": (
        "“{words}” has not begun yet. Which window do you mean?",
        "“{words}”还没有到。你指的是哪个时间段？",
    ),
    "choices": ("Perhaps: {choices}", "可选：{choices}"),
    "uncovered": (
        "No runbook covers this question. I can rank, total or average one column that you name; for anything more I "
        "need a model (LLM_BASE_URL, LLM_MODEL). Did you mean one of these runbooks?",
        "没有排查手册能回答这个问题。我可以对你指定的某一列做排名、求和或求平均；更复杂的查询需要模型"
        "（LLM_BASE_URL、LLM_MODEL）。你想问的是下面某个手册吗？",
    ),
    "no-runbooks": ("There are none yet: see WHYSET_RUNBOOKS.", "目前还没有排查手册，请检查 WHYSET_RUNBOOKS。"),
    "broken": ("These runbook files have errors, and were not used: {files}", "这些手册文件有错误，未被使用：{files}"),
    "image-needs-model": ("I can't look at an image without a model.", "没有配置模型，无法查看图片。"),
    "open": (
        "Not checked by a runbook: a model wrote this answer and its SQL.",
        "未经排查手册校验：以下回答及 SQL 由模型生成。",
    ),
    "tallied": (
        "Not checked by a runbook: these are figures from one query, and name no cause.",
        "未经排查手册校验：以下是一次查询得到的数字，不代表根因。",
    ),
    "no-rows": ("{table} has no such rows, so the figure is unknown.", "{table} 中没有符合条件的数据，结果未知。"),
    "rows-span": ("The rows counted run from {first} to {last}.", "参与统计的数据从 {first} 到 {last}。"),
    "model-stopped": ("The model found no answer: {why}.", "模型没有得到答案：{why}。"),
    "not-in-sql": (
        "No query below has {words}, so the answer may be wider than your question.",
        "下面的查询都没有用到 {words}，结果范围可能比你的问题更宽。",
    ),
    "no-query": ("No query succeeded, so nothing here rests on the data.", "没有成功的查询，以上内容没有数据支撑。"),
    "stopped": ("I found no answer: {why}.", "没有得到答案：{why}。"),
    "query": ("Query {number}", "查询 {number}"),
    "failed-query": ("Query {number}, which failed", "查询 {number}（失败）"),
    "rows": ("Rows ({shown} of {all})", "查询结果（{shown}/{all} 行）"),
    "approval": (
        "Nothing is changed yet. Reply “approve” to {action} as below, or “reject”.",
        "尚未做任何更改。回复“批准”即按以下内容执行 {action}，或回复“拒绝”。",
    ),
    "rejected": ("Rejected. Nothing was changed.", "已拒绝，未做任何更改。"),
    "approved": ("Approved. {outcome}", "已批准。{outcome}"),
    "action-failed": ("Approved, but it failed. {outcome}", "已批准，但执行失败。{outcome}"),
}


class Say(Bilingual):
    """Takes a phrase's name, since a doubt's kind and a tally's aggregate choose their phrase."""

    chinese: ClassVar[Mapping[str, str]] = dict(_PHRASES.values())

    def __call__(self, name: str, /, **values: object) -> str:
        return super().__call__(_PHRASES[name][0], **values).strip()

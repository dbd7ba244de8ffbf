"""Answers that no runbook covers: a bounded think/act loop over the data."""

from collections.abc import Sequence
from datetime import datetime

from whyset.assistant.drafting import Draft
from whyset.assistant.reply import ToolUse
from whyset.assistant.settings import AssistantSettings
from whyset.assistant.skills import Skills
from whyset.assistant.toolbox import Effect, Toolbox
from whyset.executor.exploring import likeliest
from whyset.executor.tools import ClickHouseTools
from whyset.llm.client import ModelClient
from whyset.llm.loop import ToolResult, think_and_act
from whyset.llm.records import ModelCall
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.planner.compiling import CompiledRunbook
from whyset.planner.rows import text_of
from whyset.prompts import Message
from whyset.reports.document import Code, Grid, Heading, Paragraph

_TABLES_IN_PROMPT = 3
_COLUMNS_IN_PROMPT = 20
# Enough for a skill's instructions or a runbook.
_TOOL_OUTPUT = 16_000


async def explore(
    model: ModelClient,
    data: ClickHouseTools,
    runbooks: Sequence[CompiledRunbook],
    effects: Sequence[Effect],
    draft: Draft,
    *,
    about: str,
    now: datetime,
    summary: str,
    history: Sequence[Message],
) -> list[Message]:
    """`history` ends with what is to be answered. Returns the messages that follow it."""
    settings = AssistantSettings.load()
    skills = Skills(settings)
    toolbox = Toolbox(data, model.masker, skills, runbooks, effects)
    try:
        tables = likeliest(await toolbox.explorer.sources("question"), about, ())[:_TABLES_IN_PROMPT]
    except QueryError:
        tables = []  # The model meets the same error at its first query, and can say so.
    prompt = model.prompts.render(
        "ask",
        persona=model.prompts.render("persona").text,
        language="Chinese" if draft.say.language == "zh" else "English",
        now=now.isoformat(timespec="seconds"),
        tables=[each.cut_to(_COLUMNS_IN_PROMPT, about, ()) for each in tables],
        skills=list(skills.all.values()),
        runbooks=[each.runbook for each in runbooks],
        summary=summary,
    )

    async def show(event: ModelCall | ToolResult) -> None:
        if isinstance(event, ToolResult):
            draft.emit(ToolUse(event.call.name, event.call.arguments, event.output))

    with draft.stage("explore"):
        outcome = await think_and_act(
            model,
            prompt,
            toolbox.tools(),
            history=history,
            on_event=show,
            max_steps=settings.ask_steps,
            max_output=_TOOL_OUTPUT,
        )
    reply, say = draft.reply, draft.say
    follows_action = reply.kind == "action"
    if action := toolbox.proposed:
        reply.kind, reply.action = "approval", action
        draft.add(Paragraph(say("approval", action=action.name), "warning"))
        values = {name: text_of(value) for name, value in action.arguments.items()}
        draft.add(
            *(Code(name, text) if "\n" in text else Paragraph(f"{name}: {text}") for name, text in values.items())
        )
    elif outcome.stop:
        reply.kind = "failed"
        draft.add(Paragraph(say("stopped", why=outcome.stop), "bad"))
    else:
        reply.kind = "open"
        draft.add(Paragraph(say("open"), "warning"))
        draft.add(*(Paragraph(line) for line in outcome.answer.splitlines() if line.strip()))
        if not follows_action and not any(each.rows for each in toolbox.queries):
            draft.add(Paragraph(say("no-query"), "warning"))
    _show_queries(toolbox, draft)
    return outcome.history[len(history) :]


def _show_queries(toolbox: Toolbox, draft: Draft) -> None:
    """With the rows, so that a reader can hold the model's words against them."""
    queries = list({each.sql: each for each in toolbox.queries}.values())
    if queries and draft.reply.kind != "open":
        draft.add(Paragraph(draft.say("open"), "warning"))
    for number, query in enumerate(queries, 1):
        draft.add(Code(draft.say("query" if query.rows else "failed-query", number=number), query.sql))
    draft.reply.sql += [each.sql for each in queries if each.rows]
    if last := next((each.rows for each in reversed(queries) if each.rows), None):
        draft.add(Heading(draft.say("rows", shown=len(last.rows), all=last.total_rows), level=3))
        draft.add(Grid(list(last.columns), [[text_of(cell) for cell in row] for row in last.rows]))

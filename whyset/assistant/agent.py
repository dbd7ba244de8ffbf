"""Answers that no runbook covers: a bounded think/act loop over the data, or a tally where no model can do that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from whyset.assistant.diagnosis import link
from whyset.assistant.intent import Doubt, Reading, Tally
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.router import wants_an_action
from whyset.assistant.offline.scope import scope_of
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.tally_reader import closest, read_tally
from whyset.assistant.reply import Composer, ToolUse
from whyset.assistant.run_tools import RunTools
from whyset.assistant.skills import Skills
from whyset.assistant.tallies import answer_tally
from whyset.assistant.tools import Effect, Queries, Toolbox
from whyset.common.numbers import not_found_in
from whyset.common.settings import AssistantSettings
from whyset.common.steps import Journal
from whyset.executor import sql_text
from whyset.executor.schema import Explorer, Source, likeliest, sources_read
from whyset.executor.source import TagSource, text_of
from whyset.llm.client import ModelClient
from whyset.llm.loop import Outcome, ToolResult, think_and_act
from whyset.llm.masking import Masker
from whyset.llm.records import ModelCall, ModelStop, NoToolCalls
from whyset.mcp_servers.errors import QueryError
from whyset.prompts import Message, Prompt
from whyset.reports.document import Code, Paragraph

_TABLES_IN_PROMPT = 3
_COLUMNS_IN_PROMPT = 20
# Enough for a skill's instructions or a runbook.
_TOOL_OUTPUT = 16_000


@dataclass(frozen=True)
class Past:
    """What a model is shown of the thread."""

    summary: str
    messages: list[Message]
    """They end with what is to be answered."""
    last_question: str = ""


class OpenQuestion:
    def __init__(
        self,
        text: str,
        subjects: Sequence[Subject],
        now: datetime,
        data: TagSource,
        masker: Masker,
        composer: Composer,
    ) -> None:
        self._text, self.subjects, self._now, self.composer = text, subjects, now, composer
        self._queries = Queries(data, masker)
        self._explorer = Explorer(data, masker, Journal())
        self._sources: list[Source] = []
        self._parse = closest(text, subjects)
        self._scope = _sure_scope(self._parse, now)
        self.tally: Tally | Doubt | None = None

    async def read_as_tally(self, earlier: Tally | None) -> None:
        await self._list_tables()
        self.tally = read_tally(self._text, self.subjects, self._sources, self._now, earlier)

    async def answer_by_tally(self, tally: Tally) -> None:
        source = next(each for each in self._sources if each.name == tally.table)
        runbook = next(each.runbook for each in self.subjects if each.runbook.name == tally.scope.runbook)
        # No model sees these rows.
        await answer_tally(tally, source, runbook, Queries(self._queries.data, Masker()), self.composer)

    async def answer_by_model(
        self, model: ModelClient, effects: Sequence[Effect], runs: RunTools, past: Past
    ) -> list[Message] | None:
        """The messages that follow the past. None if the model got nowhere and the tally should answer instead."""
        settings, composer = AssistantSettings.load(), self.composer
        skills = Skills(settings)
        await self._list_tables()
        runbooks = [each.runbook for each in self.subjects]
        toolbox = Toolbox(self._queries, self._explorer, skills, runbooks, effects, self._window())

        async def show(event: ModelCall | ToolResult) -> None:
            if isinstance(event, ToolResult):
                composer.emit(ToolUse(event.call.name, event.call.arguments, event.output))

        prompt, tools = self._prompt(model, skills, past), [*toolbox.tools(), *runs.tools()]
        work = partial(
            think_and_act, model, prompt, on_event=show, max_steps=settings.ask_steps, max_output=_TOOL_OUTPUT
        )
        with composer.stage("explore"):
            outcome = await work(tools, history=past.messages, native_only=True)
            if isinstance(outcome.stop, NoToolCalls):
                # Such a model is mostly a small one: it writes worse SQL than a tally, and strays among many tools.
                if self.tally:
                    return None
                tools = toolbox.tools(only=self._likely_tools(effects))
                outcome = await work(tools, history=past.messages)
            if made_up := _made_up(outcome, prompt):
                objection = model.prompts.render("ask-numbers", numbers=made_up).messages
                outcome = await work(tools, history=[*outcome.history, *objection])
                if made_up := _made_up(outcome, prompt, objection):
                    outcome.stop = ModelStop(f"its answer has numbers that no tool gave ({', '.join(made_up[:5])})")
                outcome.history = [each for each in outcome.history if each not in objection]
        if self.tally and not toolbox.proposed and (outcome.stop or not (self._queries.answered or runs.cited)):
            if outcome.stop:
                composer.add(Paragraph(composer.say("The model found no answer: {why}.", why=outcome.stop), "quiet"))
            return None
        self._conclude(outcome, toolbox, runs.cited)
        return outcome.history[len(past.messages) :]

    async def _list_tables(self) -> None:
        try:
            self._sources = await self._explorer.sources("question")
        except QueryError as error:
            # Without this, the question would only seem to be about no table.
            why = self.composer.say("The tables can't be listed. {why}", why=error.for_a_person)
            if (warning := Paragraph(why, "warning")) not in self.composer.blocks:
                self.composer.add(warning)

    def _likely_tools(self, effects: Sequence[Effect]) -> list[str]:
        parse = self._parse
        if parse and wants_an_action(parse):
            return [*(each.name for each in effects), "read_runbook"]
        return [
            "run_query",
            "describe_table",
            "load_skill",
            "run_skill_script",
            *["localize"] * bool(parse and parse.has("why", "trouble")),
        ]

    def _window(self) -> dict[str, str]:
        scope = self._scope
        return {"start": scope.start.isoformat(), "end": scope.end.isoformat()} if scope and scope.has_time else {}

    def _prompt(self, model: ModelClient, skills: Skills, past: Past) -> Prompt:
        about = f"{past.last_question} {self._text}"
        tables = likeliest(self._sources, about, ())[:_TABLES_IN_PROMPT]
        names = {"keep": self._scope.where, "leave out": self._scope.exclude} if self._scope else {}
        names = {side: model.masker.value(filters) for side, filters in names.items() if filters}
        return model.prompts.render(
            "ask",
            persona=model.prompts.render("persona").text,
            language="Chinese" if self.composer.say.language == "zh" else "English",
            now=self._now.isoformat(timespec="seconds"),
            window=self._window(),
            names=names,
            dimensions=self._parse.subject.runbook.dimensions if self._parse and names else "",
            tables=[each.cut_to(_COLUMNS_IN_PROMPT, about, ()) for each in tables],
            skills=list(skills.all.values()),
            runbooks=[each.runbook for each in self.subjects],
            summary=past.summary,
        )

    def _conclude(self, outcome: Outcome, toolbox: Toolbox, runs: Sequence[str]) -> None:
        composer, queries = self.composer, self._queries
        reply, say = composer.reply, composer.say
        follows_action = reply.kind == "action"
        if action := toolbox.proposed:
            reply.kind, reply.action = "approval", action
            composer.add(
                Paragraph(
                    say(
                        "Nothing is changed yet. Reply “approve” to {action} as below, or “reject”.", action=action.name
                    ),
                    "warning",
                )
            )
            values = {name: text_of(value) for name, value in action.arguments.items()}
            composer.add(
                *(Code(name, text) if "\n" in text else Paragraph(f"{name}: {text}") for name, text in values.items())
            )
        elif outcome.stop:
            reply.kind = "failed"
            composer.add(Paragraph(say("I found no answer: {why}.", why=outcome.stop), "bad"))
        else:
            reply.kind = "open"
            composer.add(Paragraph(say("Not checked by a runbook: a model wrote this answer and its SQL."), "warning"))
            if unused := self._unused():
                composer.limit(
                    say(
                        "No query below has {words}, so the answer may be wider than your question.",
                        words=say.join([f"“{each}”" for each in unused]),
                    )
                )
            composer.add(*(Paragraph(line) for line in outcome.answer.splitlines() if line.strip()))
            if not (
                follows_action
                or queries.answered
                or runs
                or any(each.call.name == "list_runs" for each in outcome.evidence)
            ):
                composer.add(Paragraph(say("No query succeeded, so nothing here rests on the data."), "warning"))
        if queries.made and reply.kind != "open":
            composer.add(Paragraph(say("Not checked by a runbook: a model wrote this answer and its SQL."), "warning"))
        for run in dict.fromkeys(runs):
            link(run, composer)
        queries.show_sql(composer)
        queries.show_rows(composer)

    def _unused(self) -> list[str]:
        """The time and the names in the question that no query that worked has."""
        if not (self._parse and (written := [each.sql for each in self._queries.answered])):
            return []
        parse, sql = self._parse, "\n".join(written)
        values = [each for each in parse.pieces if each.role == "value"]
        unused = [each.text for each in values if not any(value in sql for _, value in each.names)]
        unused += [each.text for each in parse.pieces if parse.is_unknown_place(each) and each.text not in sql]
        times = {column.name for source in sources_read(sql, self._sources) for column in source.times}
        tested = {
            name for each in written for name in sql_text.names_used(re.split(r"(?i)where", each, maxsplit=1)[-1])
        }
        if parse.times and times and not ("where" in sql.lower() and times & tested):
            unused.insert(0, parse.time_doubt().words)
        return unused


def _made_up(outcome: Outcome, prompt: Prompt, objection: Sequence[Message] = ()) -> list[str]:
    """Numbers may come from a tool's result or its call, from the asker, or from the prompt's times."""
    if any(isinstance(each.get("content"), list) for each in outcome.history):
        return []  # A screenshot's numbers can't be checked.
    said = [each for each in outcome.history if each not in objection]
    sources = [
        str(each.get("tool_calls") or "") if each["role"] == "assistant" else str(each["content"]) for each in said
    ]
    times = re.findall(r"\d{4}-\d\d-\d\dT[\d:+-]+", prompt.text)
    return [] if outcome.stop else not_found_in(outcome.answer, " ".join([*sources, *times]))


def _sure_scope(parse: Parse | None, now: datetime) -> Reading | None:
    """What code can't be sure of, such as “against last week”, is left to the model."""
    if not parse:
        return None
    scope = scope_of(parse, now)
    if isinstance(scope, Doubt):
        return None
    return replace(scope, has_time=False) if parse.has_stray_time else scope

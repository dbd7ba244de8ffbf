"""A model goes on from the leads: it forms hypotheses, executors test them, and code holds each finding to its rows."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

import anyio

from whyset.common.numbers import not_found_in
from whyset.common.times import Window
from whyset.executor import sql_text
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.pushdown import as_subquery, batches, values_by_column
from whyset.executor.schema import MAX_COLUMNS_SHOWN, Explorer, Source, likeliest, sources_read
from whyset.executor.source import TagSource
from whyset.i18n import Words, counted
from whyset.investigator.signals import Execute
from whyset.llm.asker import Asker
from whyset.llm.masking import Sample, StandIns, cut, whole_words
from whyset.llm.records import ModelStop
from whyset.llm.tools import closed
from whyset.mcp_servers.errors import QueryError
from whyset.rules.result import Hypothesis, Investigation, Lead, Result
from whyset.runbooks.compiler import CompiledRunbook

MAX_ROUNDS = 3
MAX_HYPOTHESES = 4
"""In a round."""
MAX_ROWS = 30
MAX_KEYS = 500
# A notification waits for the run.
UNATTENDED_SECONDS = 60
_TRIES = 2
_KEYS_SHOWN, _LEADS_SHOWN = 20, 12
_SUBTASK = "investigation"

_TEXT = {"type": "string"}
_IDEAS = {"hypotheses": {"type": "array", "items": closed(text=_TEXT, sql=_TEXT)}}
_READING = {
    "rows": {"type": "array", "items": {"type": "integer"}},
    "finding": _TEXT,
    "outcome": {"type": "string", "enum": ["held", "ruled out", "open"]},
}


class Investigator:
    """For one window's result, which it only reads."""

    def __init__(
        self, compiled: CompiledRunbook, result: Result, asker: Asker, source: TagSource, execute: Execute
    ) -> None:
        runbook, plan = compiled.runbook, compiled.plan
        self._causes = list(
            dict.fromkeys(rule.cause for at, rule in enumerate(plan.rules) if at not in plan.catch_alls)
        )
        self._runbook, self._result, self._asker, self._execute = runbook, result, asker, execute
        self._explorer, self._say = Explorer(source, asker.masker, asker.journal), Words(result.language)
        self._left = [key for key, verdict in result.verdicts.items() if verdict.unexplained]
        self._given = next(batches(self._left[:MAX_KEYS], MAX_KEYS))
        self._lists = {column: f"left_{place}" for place, column in enumerate(runbook.key_columns, 1)}
        named = dict.fromkeys([*self._left, *(key for lead in result.leads for key in (lead.key, *lead.path) if key)])
        # The digits of a name, such as EC-700, are no figure.
        values = [each for lead in result.leads for each in lead.where.values() if not each.isdigit()]
        self._names, self._named = StandIns(asker.masker, result.key, named), whole_words([*named, *values])
        self._briefing: dict[str, object] = {}
        self._sources: list[Source] = []

    async def run(self, window: Window, *, is_unattended: bool) -> Investigation:
        """What was tested before a failure or the end of the budget is kept."""
        found, journal = Investigation(window.start, window.end, sorted(self._given)), self._asker.journal
        self._briefing = self._brief(window)
        with anyio.move_on_after(UNATTENDED_SECONDS if is_unattended else None) as limit:
            try:
                self._sources = await self._explorer.sources(_SUBTASK)
                for _ in range(MAX_ROUNDS):
                    if not await self._round(found.hypotheses):
                        break
            except (ModelStop, QueryError) as error:
                found.stopped = self._asker.masker.text(str(error))
        if limit.cancelled_caught:
            found.stopped = self._say(
                "it had {seconds} s, since a notification may be waiting", seconds=UNATTENDED_SECONDS
            )
        held = sum(each.outcome == "held" for each in found.hypotheses)
        text = f"{held} of {counted(len(found.hypotheses), 'hypothesis', 'hypotheses')} held." + (
            found.stopped and f" It stopped: {found.stopped}."
        )
        journal.note("planner", "act", _SUBTASK, text, state="unknown" if found.stopped else "done")
        return found

    async def _round(self, tested: list[Hypothesis]) -> bool:
        """Whether there was anything new to test."""
        words = " ".join(
            [self._runbook.description, *self._runbook.signals, json.dumps(self._briefing, ensure_ascii=False)]
        )
        first = self._runbook.key_columns
        answer = await self._asker.ask(
            "planner",
            _SUBTASK,
            "Ask for hypotheses.",
            "hypotheses",
            _IDEAS,
            most=MAX_HYPOTHESES,
            rows=MAX_ROWS,
            language=self._result.language,
            lists=self._lists,
            tables=[
                each.cut_to(MAX_COLUMNS_SHOWN // 2, words, first) for each in likeliest(self._sources, words, first)
            ],
            briefing=self._briefing,
            tested=[[self._names.hide(text) for text in (each.text, each.outcome, each.finding)] for each in tested],
        )
        ideas = {sql_text.from_reply(each["sql"]): self._revealed(each["text"]) for each in answer.value["hypotheses"]}
        known = {text for each in tested for text in (each.text, _shortened(each.sql))}
        fresh = [(sql, text) for sql, text in ideas.items() if text and known.isdisjoint([text, _shortened(sql)])]
        async with anyio.create_task_group() as tasks:
            for sql, text in fresh[:MAX_HYPOTHESES]:
                tested.append(Hypothesis(text, "open", self._say("It was not tested in time."), _whole(sql)))
                tasks.start_soon(self._test, tested, len(tested) - 1)
        return bool(fresh)

    async def _test(self, tested: list[Hypothesis], place: int) -> None:
        name, journal, masker = f"hypothesis {place + 1}", self._asker.journal, self._asker.masker
        journal.note("planner", "think", name, masker.text(self._names.hide(tested[place].text)))
        try:
            tested[place] = await self._tested(name, tested[place])
        except ModelStop as stop:
            tested[place] = replace(
                tested[place], finding=self._say("It was not tested: {why}.", why=masker.text(str(stop)))
            )
        outcome = tested[place]
        text = masker.text(self._names.hide(f"{outcome.outcome.capitalize()}. {outcome.finding}"))
        journal.note("executor", "think", name, text, state="unknown" if outcome.outcome == "open" else "done")

    async def _tested(self, name: str, idea: Hypothesis) -> Hypothesis:
        sample = await self._query(name, idea.sql)
        if isinstance(sample, Stuck) and sample.needs_sql:
            read = sources_read(idea.sql, self._sources) or self._sources
            tables = [each.cut_to(MAX_COLUMNS_SHOWN, idea.sql, ()) for each in read[:3]]
            error = cut(sample.reason, 600)
            mended = await self._ask(name, "Ask for corrected SQL.", {"sql": _TEXT}, idea, error=error, tables=tables)
            idea = replace(idea, sql=_whole(sql_text.from_reply(mended["sql"])))
            sample = await self._query(name, idea.sql)
        if isinstance(sample, Stuck):
            return replace(idea, finding=self._say("Its query failed. {why}", why=cut(sample.reason, 300)))
        is_cut = sample.total_rows > MAX_ROWS
        idea = replace(idea, columns=list(sample.columns), total_rows=None if is_cut else sample.total_rows)
        shown: dict[str, object] = {"columns": sample.columns, "rows": sample.rows, "is_cut": is_cut}
        for _ in range(_TRIES):
            reading = await self._ask(name, "Ask what the rows show.", _READING, idea, **shown)
            cited = [list(row) for place, row in enumerate(sample.rows, 1) if place in reading["rows"]]
            claim = replace(idea, outcome=reading["outcome"], finding=self._revealed(reading["finding"]), rows=cited)
            if not (fault := self._fault_in(claim, sample)):
                return claim
            shown |= {"rejected": reading, "fault": fault}
        return replace(idea, finding=self._say("The model's reading was refused. {why}", why=fault))

    async def _query(self, name: str, sql: str) -> Sample | Stuck:
        # Rows that the model wrote into its own query would bear out anything.
        if not sources_read(sql, self._sources):
            return Stuck(self._say("It reads none of the tables."), needs_sql=True)
        lists = values_by_column(self._given, len(self._lists)).values()
        params = dict(zip(self._lists.values(), lists, strict=True))
        table = await self._execute(
            Subtask(name, f"SELECT * FROM {as_subquery(sql)} LIMIT {MAX_ROWS + 1}", params=params)
        )
        if isinstance(table, Stuck):
            return table
        return self._asker.masker.sample(table.columns, table.rows, sql=sql, max_rows=MAX_ROWS)

    def _fault_in(self, claim: Hypothesis, sample: Sample) -> str:
        """Empty if there is none. The hypothesis may quote the leads; the finding has only its query and its rows."""
        if not claim.finding:
            return self._say("It has no finding.")
        if claim.outcome != "open" and sample.rows and not claim.rows:
            return self._say("It cites no row.")
        if claim.outcome == "held" and not sample.rows:
            return self._say("No rows can't show that it holds.")
        limits = re.findall(r"(?i)(?:[<>]=?|interval)\s*([\d.]+)", claim.sql)
        counts = [len(claim.rows), claim.total_rows, len(self._left)]
        grounds = json.dumps([claim.rows, claim.columns, limits, counts], ensure_ascii=False)
        strange = not_found_in(self._named.sub(" ", claim.finding), grounds)
        if claim.outcome == "held":
            told = json.dumps(self._briefing, ensure_ascii=False)
            strange += not_found_in(self._named.sub(" ", claim.text), f"{grounds} {told}")
        return (
            self._say("The rows that it cites don't hold {numbers}.", numbers=self._say.join(strange))
            if strange
            else ""
        )

    async def _ask(
        self, name: str, step: str, fields: dict[str, Any], idea: Hypothesis, **values: object
    ) -> dict[str, Any]:
        about = {"text": self._names.hide(idea.text), "sql": _shortened(idea.sql), "briefing": self._briefing}
        values = {"error": "", "fault": "", "language": self._result.language, **about, **values}
        return (await self._asker.ask("executor", name, step, "hypothesis-test", fields, **values)).value

    def _brief(self, window: Window) -> dict[str, object]:
        runbook, result = self._runbook, self._result
        return {
            "alert": self._asker.masker.text(f"{runbook.description} {runbook.tag(result.main).description}".strip()),
            "window": [each.astimezone(UTC).isoformat() for each in (window.start, window.end)],
            "unexplained": {"count": len(self._left), "first": self._shown(self._left)},
            "causes that the rules looked for in vain": self._causes,
            "leads": [self._lead(each) for each in result.leads[:_LEADS_SHOWN]],
        }

    def _lead(self, lead: Lead) -> object:
        masker = self._asker.masker
        told = {
            "kind": lead.kind,
            "at": self._names.name(lead.key) if lead.key else masker.value(lead.where),
            "keys": len(lead.keys),
            "path": self._shown(lead.path),
            "strength": lead.strength,
            "since": lead.since and lead.since.astimezone(UTC).isoformat(),
        }
        if lead.actual is not None:
            told["change"] = masker.value(
                {lead.signal or lead.metric: {"actual": lead.actual, "expected": lead.expected}}
            )
        return {name: value for name, value in told.items() if value}

    def _shown(self, keys: Sequence[str]) -> list[str]:
        return [self._names.name(key) for key in keys[:_KEYS_SHOWN]]

    def _revealed(self, text: str) -> str:
        return cut(self._names.reveal(" ".join(text.split())), 600)


def _whole(sql: str) -> str:
    return re.sub(r"\(\s*\{(left_\d)\}\s*\)|\{(left_\d)\}", r"{\1\2:Array(String)}", sql)


def _shortened(sql: str) -> str:
    return sql_text.with_short_placeholders(_whole(sql)).replace(":Array(String)}", "}")

"""Answers from a runbook: its run, and what the question wants to know of it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from whyset.assistant.follow_ups import (
    tell_of_earlier,
    tell_onset,
    tell_the_difference,
    tell_what_to_do,
    tell_whether_it_lasts,
)
from whyset.assistant.intent import Reading, WhyNot
from whyset.assistant.narrowing import Narrowing, Written, with_keys
from whyset.assistant.periods import Latest, window_for
from whyset.assistant.reply import Composer, Event, ToolUse
from whyset.common.settings import LinkSettings
from whyset.common.times import Window
from whyset.executor.source import TagSource
from whyset.i18n import counted, phrase
from whyset.incidents.overview import Overview
from whyset.llm.asker import Asker
from whyset.planner.fetcher import Fetcher
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import Paragraph
from whyset.reports.runs import explanation_report
from whyset.rules.facts import Fact
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.history import StoredRun
from whyset.runs.requests import request_for
from whyset.runs.service import RunService
from whyset.store.store import Store

_JUST_NOW = timedelta(minutes=2)


class Diagnoser:
    """For one question."""

    def __init__(
        self, store: Store, runs: RunService, data: TagSource, asker: Asker, composer: Composer, actor: str
    ) -> None:
        self._store, self._runs, self._data = store, runs, data
        self._asker, self._composer, self._actor = asker, composer, actor
        self._written: Written = {}

    async def answer(self, compiled: CompiledRunbook, reading: Reading, now: datetime) -> Result:
        """Returns the part of the run that fits the question: for “is it still going on”, of the latest run."""
        composer, runbook, period = self._composer, compiled.runbook, Window(reading.start, reading.end)
        composer.read_as(composer.say("runbook {runbook}", runbook=reading.runbook), reading)
        result = await self._fitting(compiled, reading, period)
        if reading.against:
            other = await self._fitting(compiled, reading, reading.against)
            titles = [f"{each.start:%m-%d %H:%M} – {each.end:%m-%d %H:%M}" for each in (period, reading.against)]
            tell_the_difference(result, other, titles, composer)
            link(str(other.run), composer)
        elif reading.asks == "ongoing":
            latest = window_for(Latest(kind="latest"), runbook, now, None)
            # A key whose cause has changed has not recovered.
            whatever_the_cause = replace(reading, scenarios=[], conditions=[])
            before = result
            if latest != period:
                result = await self._fitting(compiled, whatever_the_cause, latest)
                result = with_keys(result, frozenset(before.verdicts)) if reading != whatever_the_cause else result
            tell_whether_it_lasts(before, result, composer)
        elif reading.asks == "since":
            with composer.stage("diagnose"):
                await tell_onset(result, period, runbook, partial(self._main_tag, compiled), composer)
        elif reading.asks == "advice":
            tell_what_to_do(result, composer)
        if not _is_checked(result):
            text = phrase("The run failed or the checker did not confirm it, so I name no cause. {why}")
            composer.add(Paragraph(composer.say(text, why=result.message), "bad"))
        elif reading.asks in ("why", "ongoing") or result.draft or not (result.ok and result.verdicts):
            # The reading has given the scope, and the intermediate sets are in the run.
            shown = replace(result, language=composer.say.language, start=None, where={}, exclude={}, sets={})
            composer.add(*diagnosis_report(shown, full=False)[1:])
        if reading.asks in ("why", "advice", "before"):
            tell_of_earlier(result, Overview(self._store), composer, was_asked=reading.asks == "before")
        link(str(result.run), composer)
        reply = composer.reply
        reply.results.append(result)
        reply.result, reply.checked = reply.results[0], all(map(_is_checked, reply.results))
        return result

    async def _fitting(self, compiled: CompiledRunbook, reading: Reading, window: Window) -> Result:
        composer = self._composer
        request = request_for(compiled.runbook, window.start, window.end, reading.where, reading.exclude)
        request = replace(request, is_latest=abs(datetime.now(UTC) - window.end) < _JUST_NOW)
        with composer.stage("diagnose"):
            whole = await self._runs.diagnose_async(compiled, request, "question", self._actor, composer.emit)
        composer.emit(_as_tool_use(replace(reading, start=window.start, end=window.end), whole))
        if not _is_checked(whole):
            return replace(with_keys(whole, frozenset()), message="" if whole.verdicts else whole.message)
        narrowing = Narrowing(self._data, compiled, reading, self._asker, composer, self._written)
        return await narrowing.applied_to(whole, self._store.runs)

    async def _main_tag(self, compiled: CompiledRunbook, window: Window) -> Fact:
        fetcher = Fetcher(compiled.runbook, window, self._data, masker=self._asker.masker, plan=compiled.plan)
        return await fetcher.tag(compiled.runbook.tag(compiled.plan.main), None)


def _is_checked(result: Result) -> bool:
    return result.status != "failed" and result.check.ok


def explain_verdict(stored: StoredRun, asked: WhyNot, composer: Composer) -> None:
    composer.reply.kind, composer.reply.checked = "explanation", stored.rechecked().check.ok
    if composer.reply.checked:
        explanation = stored.explain(asked.key)
        rules = [each for each in explanation.rules if each.outcome == "yes" or each.cause in asked.causes]
        shown = replace(explanation, rules=rules) if asked.causes else explanation
        composer.add(*explanation_report(shown, composer.say.language, full=False))
    else:
        composer.add(
            Paragraph(
                composer.say("The run failed or the checker did not confirm it, so I name no cause. {why}", why=""),
                "bad",
            )
        )
    link(stored.run.id, composer)


def _as_tool_use(reading: Reading, result: Result) -> Event:
    arguments = {"runbook": reading.runbook, "start": reading.start.isoformat(), "end": reading.end.isoformat()}
    filters = {"where": reading.where, "exclude": reading.exclude}
    return ToolUse(
        "diagnose",
        {**arguments, **filters},
        f"Run {result.run}: {result.status}, {counted(len(result.verdicts), 'key')}",
    )


def link(run: str, composer: Composer) -> None:
    base = LinkSettings.load().public_url
    link = f"{base.rstrip('/')}/runs/{run}" if base else f"whyset show {run} · /api/v1/runs/{run}"
    composer.add(Paragraph(composer.say("Run {run}: {link}", run=run, link=link), "quiet"))

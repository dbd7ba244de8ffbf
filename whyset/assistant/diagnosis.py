"""Answers from a runbook: its run, narrowed to the scenarios and conditions that were asked for."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from whyset.assistant.follow_ups import tell_onset, tell_the_difference, tell_what_to_do, tell_whether_it_lasts
from whyset.assistant.intent import Condition, Reading, Scenario, WhyNot
from whyset.assistant.offline.tally_columns import measured_by, metrics_in
from whyset.assistant.periods import Latest, window_for
from whyset.assistant.reply import Composer, Event, ToolUse
from whyset.common.settings import LinkSettings
from whyset.common.times import Window
from whyset.executor.source import TagSource
from whyset.executor.sql_text import names_used
from whyset.i18n import phrase
from whyset.llm.asker import Asker
from whyset.llm.records import ModelStop
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.planner.fetcher import Fetcher
from whyset.planner.recovery import TagWriter
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import Code, Paragraph
from whyset.reports.runs import explanation_report
from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.incidents import incidents_of
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Tag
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
        self._written: dict[tuple[str, tuple[str, ...]], Tag] = {}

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
        facts = self._store.runs.facts(str(whole.run))
        return await _Narrowing(
            self._data, compiled, reading, whole, facts, self._asker, composer, self._written
        ).result()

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
        "diagnose", {**arguments, **filters}, f"Run {result.run}: {result.status}, {len(result.verdicts)} keys"
    )


def link(run: str, composer: Composer) -> None:
    base = LinkSettings.load().public_url
    link = f"{base.rstrip('/')}/runs/{run}" if base else f"whyset show {run} · /api/v1/runs/{run}"
    composer.add(Paragraph(composer.say("Run {run}: {link}", run=run, link=link), "quiet"))


class _Narrowing:
    """A key is left out only if it is known not to fit. The stored run stays whole, as the checker saw it."""

    def __init__(
        self,
        data: TagSource,
        compiled: CompiledRunbook,
        reading: Reading,
        result: Result,
        facts: Facts,
        asker: Asker,
        composer: Composer,
        written: dict[tuple[str, tuple[str, ...]], Tag],
    ) -> None:
        """`written` holds the tags of the question's conditions, so that each of its runs gets the same SQL."""
        self._written = written
        self._runbook, self._reading, self._result, self._facts = compiled.runbook, reading, result, facts
        self._asker, self._composer = asker, composer
        window = Window(result.start or reading.start, result.end or reading.end)
        self._fetcher = Fetcher(
            compiled.runbook, window, data, composer.journal, masker=asker.masker, plan=compiled.plan
        )
        self._writer = TagWriter(compiled.runbook, self._fetcher, asker)
        self._all = frozenset(result.verdicts)

    async def result(self) -> Result:
        whole, composer, say = self._result, self._composer, self._composer.say
        if whole.verdicts and (self._reading.scenarios or self._reading.conditions):
            with composer.stage("narrow"):
                kept = await self._keys()
            if len(kept) < len(whole.verdicts):
                composer.add(
                    Paragraph(
                        say(
                            "{all} alerted; {kept} fit your question. The run has them all.",
                            all=len(whole.verdicts),
                            kept=len(kept),
                        )
                    )
                )
                return with_keys(whole, kept)
        elif not self._asker.configured:
            for condition in self._reading.conditions:
                composer.limit(
                    say(
                        "Not applied: “{what}”. The answer is wider than your question. {why}",
                        what=condition,
                        why=say("A condition in words needs a model: set LLM_BASE_URL and LLM_MODEL."),
                    )
                )
        return whole

    async def _keys(self) -> frozenset[str]:
        """Any of the wanted scenarios will do, and every condition must hold."""
        kept, wanted = self._all, []
        for scenario in self._reading.scenarios:
            fitting = self._fitting(scenario, await self._scenario(scenario))
            if scenario.wanted:
                wanted.append(fitting)
            else:
                kept &= fitting
        if wanted:
            kept &= frozenset().union(*wanted)
        for condition in self._reading.conditions:
            kept &= self._fitting(condition, await self._condition(condition))
        return kept

    def _fitting(self, asked: Scenario | Condition, fact: Fact) -> frozenset[str]:
        unknown = frozenset(key for key in self._all if not fact.covers(key))
        if unknown == self._all:
            self._composer.limit(
                self._composer.say(
                    "Not applied: “{what}”. The answer is wider than your question. {why}", what=asked, why=fact.reason
                )
            )
        elif unknown:
            self._composer.limit(
                self._composer.say.plural(
                    "“{what}” could not be told for {count} key, so it stays in the answer. {why}",
                    "“{what}” could not be told for {count} keys, so they stay in the answer. {why}",
                    len(unknown),
                    what=asked,
                    why=fact.reason,
                )
            )
        return unknown | {key for key in self._all if (key in fact.rows) == asked.wanted}

    async def _scenario(self, scenario: Scenario) -> Fact:
        result, name = self._result, scenario.name
        if scenario.kind == "tag":
            fact = self._facts.get(name, SKIPPED)
            is_enough = all(map(fact.covers, self._all))
            return fact if is_enough else await self._fetcher.tag(self._runbook.tag(name), self._all)
        if scenario.kind == "set":
            sure, unsure = result.sets.get(name, []), result.undecided.get(name, [])
        else:
            sure, unsure = (group.keys, group.possible) if (group := result.causes.get(name)) else ([], [])
        return Fact("fetched", dict.fromkeys(sure, ""), self._all.difference(unsure))

    async def _condition(self, condition: Condition) -> Fact:
        say = self._composer.say
        if not self._asker.configured:
            return Fact.unknown(say("A condition in words needs a model: set LLM_BASE_URL and LLM_MODEL."))
        if known := self._written.get(about := (condition.text, self._runbook.key_columns)):
            return await self._fetcher.tag(known, self._all)
        words, columns = self._asker.masker.text(condition.text), set[str]()
        with suppress(QueryError):  # The writer meets the same error, and reports it.
            sources = await self._writer.explorer.sources("Condition")
            columns = {each.column.name for each in measured_by(condition.text, metrics_in(sources))}
        try:
            tag = await self._writer.write(Tag(name="Condition", description=words), keys=self._all)
        except ModelStop as stop:
            return Fact.unknown(say("I found no answer: {why}.", why=stop))
        if columns and columns.isdisjoint(names_used(str(tag.sql))):
            return Fact.unknown(say("The model's SQL did not test {columns}.", columns=say.join(sorted(columns))))
        self._written[about] = tag
        self._composer.reply.sql.append(str(tag.sql))
        self._composer.add(
            Paragraph(
                say("A model wrote the SQL for “{what}”, and no person has checked it.", what=condition.text), "warning"
            ),
            Code("SQL", str(tag.sql)),
        )
        return await self._fetcher.tag(tag, self._all)


def with_keys(result: Result, keys: frozenset[str]) -> Result:
    def only(listed: list[str]) -> list[str]:
        return [key for key in listed if key in keys]

    causes = {}
    for cause, group in result.causes.items():
        impacts = [impact for key in only(group.keys) if (impact := result.verdicts[key].impact) is not None]
        if only(group.keys) or only(group.possible):
            total = round(sum(impacts), 6) if impacts else None
            causes[cause] = replace(group, keys=only(group.keys), possible=only(group.possible), impact=total)
    narrowed = replace(
        result,
        verdicts={key: verdict for key, verdict in result.verdicts.items() if key in keys},
        causes=causes,
        leads=[lead for lead in result.leads if only(lead.keys)],
        sets={name: only(listed) for name, listed in result.sets.items()},
        undecided={name: only(listed) for name, listed in result.undecided.items()},
    )
    return replace(narrowed, incidents=incidents_of(narrowed))

"""Narrows a run's result to the scenarios and conditions that a question asks for."""

from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from whyset.assistant.intent import Condition, Reading, Scenario
from whyset.assistant.offline.tally_columns import measured_by, metrics_in
from whyset.assistant.reply import Composer
from whyset.common.times import Window
from whyset.executor.source import TagSource
from whyset.executor.sql_text import names_used
from whyset.llm.asker import Asker
from whyset.llm.records import ModelStop
from whyset.mcp_servers.errors import QueryError
from whyset.planner.fetcher import Fetcher
from whyset.planner.recovery import TagWriter
from whyset.reports.document import Code, Paragraph
from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.incidents import incidents_of, total
from whyset.rules.result import Incident, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Tag
from whyset.store.runs import Runs

Written = dict[tuple[str, tuple[str, ...]], Tag | Fact]
"""The tags of a question's conditions, so that each of its windows gets the same SQL; or why there is none."""


@dataclass(frozen=True)
class _Look:
    """One window."""

    result: Result
    facts: Facts
    fetcher: Fetcher

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(self.result.verdicts)


class Narrowing:
    """A key is left out only if it is known not to fit. The stored run stays whole, as the checker saw it."""

    def __init__(
        self,
        data: TagSource,
        compiled: CompiledRunbook,
        reading: Reading,
        asker: Asker,
        composer: Composer,
        written: Written,
    ) -> None:
        self._data, self._compiled, self._runbook, self._reading = data, compiled, compiled.runbook, reading
        self._asker, self._composer, self._written = asker, composer, written
        self._untold: dict[Scenario | Condition, tuple[set[str], str]] = {}
        self._told: set[Scenario | Condition] = set()

    async def applied_to(self, whole: Result, runs: Runs) -> Result:
        composer, say = self._composer, self._composer.say
        if not (whole.verdicts and (self._reading.scenarios or self._reading.conditions)):
            for condition in () if self._asker.configured else self._reading.conditions:
                self._untold[condition] = set(), self._without_a_model().reason
            self._own_up()
            return whole
        with composer.stage("narrow"):
            if whole.search:
                narrowed = await self._of_search(whole, runs)
            else:
                kept = await self._keys(whole, runs.facts(str(whole.run)))
                narrowed = with_keys(whole, kept) if len(kept) < len(whole.verdicts) else whole
        self._own_up()
        if len(narrowed.verdicts) < len(whole.verdicts):
            counts = {"all": len(whole.verdicts), "kept": len(narrowed.verdicts)}
            composer.add(Paragraph(say("{all} alerted; {kept} fit your question. The run has them all.", **counts)))
        return narrowed

    async def _of_search(self, whole: Result, runs: Runs) -> Result:
        """A key stays in an incident if it fits in a window in which it has that incident's cause."""
        fitting: defaultdict[tuple[str, str], list[datetime]] = defaultdict(list)
        for window in runs.windows(str(whole.run)):
            for key in await self._keys(window.result, window.facts):
                for cause in window.result.verdicts[key].causes or [""]:
                    fitting[key, cause].append(window.result.start or self._reading.start)

        def fits(key: str, incident: Incident) -> bool:
            starts = fitting[key, incident.cause or ""]
            return bisect_left(starts, incident.start or self._reading.start) < bisect_left(
                starts, incident.end or self._reading.end
            )

        return _with_incidents(whole, [[key for key in each.keys if fits(key, each)] for each in whole.incidents])

    async def _keys(self, result: Result, facts: Facts) -> frozenset[str]:
        """Any of the wanted scenarios will do, and every condition must hold."""
        window = Window(result.start or self._reading.start, result.end or self._reading.end)
        look = _Look(
            result,
            facts,
            Fetcher(
                self._runbook,
                window,
                self._data,
                self._composer.journal,
                masker=self._asker.masker,
                plan=self._compiled.plan,
            ),
        )
        kept, wanted = look.keys, []
        for scenario in self._reading.scenarios:
            fitting = self._fitting(scenario, await self._scenario(scenario, look), look.keys)
            if scenario.wanted:
                wanted.append(fitting)
            else:
                kept &= fitting
        if wanted:
            kept &= frozenset().union(*wanted)
        for condition in self._reading.conditions:
            kept &= self._fitting(condition, await self._condition(condition, look), look.keys)
        return kept

    def _fitting(self, asked: Scenario | Condition, fact: Fact, keys: frozenset[str]) -> frozenset[str]:
        if unknown := frozenset(key for key in keys if not fact.covers(key)):
            self._untold.setdefault(asked, (set(), fact.reason))[0].update(unknown)
        if unknown != keys:
            self._told.add(asked)
        return unknown | {key for key in keys if (key in fact.rows) == asked.wanted}

    def _own_up(self) -> None:
        say = self._composer.say
        for asked, (keys, why) in self._untold.items():
            if asked in self._told:
                text = say.plural(
                    "“{what}” could not be told for {count} key, so it stays in the answer. {why}",
                    "“{what}” could not be told for {count} keys, so they stay in the answer. {why}",
                    len(keys),
                    what=asked,
                    why=why,
                )
            else:
                text = say("Not applied: “{what}”. The answer is wider than your question. {why}", what=asked, why=why)
            self._composer.limit(text)

    async def _scenario(self, scenario: Scenario, look: _Look) -> Fact:
        result, name = look.result, scenario.name
        if scenario.kind == "tag":
            fact = look.facts.get(name, SKIPPED)
            is_enough = all(map(fact.covers, look.keys))
            return fact if is_enough else await look.fetcher.tag(self._runbook.tag(name), look.keys)
        if scenario.kind == "set":
            sure, unsure = result.sets.get(name, []), result.undecided.get(name, [])
        else:
            sure, unsure = (group.keys, group.possible) if (group := result.causes.get(name)) else ([], [])
        return Fact("fetched", dict.fromkeys(sure, ""), look.keys.difference(unsure))

    async def _condition(self, condition: Condition, look: _Look) -> Fact:
        if (about := (condition.text, self._runbook.key_columns)) not in self._written:
            self._written[about] = await self._write(condition, look)
        written = self._written[about]
        return written if isinstance(written, Fact) else await look.fetcher.tag(written, look.keys)

    async def _write(self, condition: Condition, look: _Look) -> Tag | Fact:
        say = self._composer.say
        if not self._asker.configured:
            return self._without_a_model()
        writer = TagWriter(self._runbook, look.fetcher, self._asker)
        words, columns = self._asker.masker.text(condition.text), set[str]()
        with suppress(QueryError):  # The writer meets the same error, and reports it.
            sources = await writer.explorer.sources("Condition")
            columns = {each.column.name for each in measured_by(condition.text, metrics_in(sources))}
        try:
            tag = await writer.write(Tag(name="Condition", description=words), keys=look.keys)
        except ModelStop as stop:
            return Fact.unknown(say("I found no answer: {why}.", why=stop))
        if columns and columns.isdisjoint(names_used(str(tag.sql))):
            return Fact.unknown(say("The model's SQL did not test {columns}.", columns=say.join(sorted(columns))))
        self._composer.reply.sql.append(str(tag.sql))
        warning = say("A model wrote the SQL for “{what}”, and no person has checked it.", what=condition.text)
        self._composer.add(Paragraph(warning, "warning"), Code("SQL", str(tag.sql)))
        return tag

    def _without_a_model(self) -> Fact:
        return Fact.unknown(self._composer.say("A condition in words needs a model: set LLM_BASE_URL and LLM_MODEL."))


def with_keys(result: Result, keys: frozenset[str]) -> Result:
    def only(listed: list[str]) -> list[str]:
        return [key for key in listed if key in keys]

    causes = {
        cause: replace(
            group,
            keys=only(group.keys),
            possible=only(group.possible),
            impact=total(result.verdicts[key].impact for key in only(group.keys)),
        )
        for cause, group in result.causes.items()
        if only(group.keys) or only(group.possible)
    }
    narrowed = replace(
        result,
        verdicts={key: verdict for key, verdict in result.verdicts.items() if key in keys},
        causes=causes,
        leads=[lead for lead in result.leads if only(lead.keys)],
        sets={name: only(listed) for name, listed in result.sets.items()},
        undecided={name: only(listed) for name, listed in result.undecided.items()},
    )
    if result.search:
        return replace(narrowed, incidents=_cut(result.incidents, [only(each.keys) for each in result.incidents]))
    return replace(narrowed, incidents=incidents_of(narrowed))


def _with_incidents(result: Result, keys: list[list[str]]) -> Result:
    """`keys` are those that each incident of a search keeps."""
    incidents = _cut(result.incidents, keys)
    held = {(key, each.cause) for each in incidents for key in each.keys}
    left = {key for each in incidents if each.unexplained for key in each.keys}
    verdicts = {
        key: replace(
            verdict,
            causes=[cause for cause in verdict.causes if (key, cause) in held],
            evidence=[each for each in verdict.evidence if (key, each.cause) in held],
            unexplained=key in left,
        )
        for key, verdict in result.verdicts.items()
    }
    causes = {
        cause: replace(group, keys=[key for key in group.keys if (key, cause) in held])
        for cause, group in result.causes.items()
    }
    return with_keys(
        replace(result, verdicts=verdicts, causes=causes, incidents=incidents), frozenset(key for key, _ in held)
    )


def _cut(incidents: list[Incident], keys: list[list[str]]) -> list[Incident]:
    """A search keeps no impact by key and incident, so a part of an incident has none."""
    pairs = zip(incidents, keys, strict=True)
    return [each if own == each.keys else replace(each, keys=own, impact=None) for each, own in pairs if own]

"""Keeps of a run's keys those that fit the scenarios and conditions that were asked for."""

from contextlib import suppress
from dataclasses import replace

from whyset.assistant.composing import Composer
from whyset.assistant.intent import Condition, Reading, Scenario
from whyset.assistant.tallies.columns import measured_by, metrics_in
from whyset.executor.asking import Asker
from whyset.executor.sql_text import names_used
from whyset.llm.records import ModelStop
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.planner.compiling import CompiledRunbook
from whyset.planner.describing import TagWriter
from whyset.planner.gathering import Gatherer
from whyset.planner.workspace import Workspace
from whyset.reports.document import Code, Paragraph
from whyset.rules.facts import SKIPPED, Fact
from whyset.rules.result import Result
from whyset.runbooks.model import Tag
from whyset.runbooks.times import Window


class Narrower:
    """A key is left out only if it is known not to fit. The stored run stays whole, as the checker saw it."""

    def __init__(
        self,
        workspace: Workspace,
        compiled: CompiledRunbook,
        reading: Reading,
        result: Result,
        asker: Asker,
        composer: Composer,
    ) -> None:
        runbook, tools = compiled.runbook, workspace.tools
        self._runbook, self._reading, self._result, self._asker, self._composer = (
            runbook,
            reading,
            result,
            asker,
            composer,
        )
        self._facts = workspace.store.runs.facts(str(result.run))
        self._gatherer = Gatherer(
            runbook, Window(reading.start, reading.end), tools, composer.journal, masker=asker.masker
        )
        self._writer = TagWriter(runbook, self._gatherer, tools, asker)
        self._all = frozenset(result.verdicts)

    async def keys(self) -> frozenset[str]:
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
            self._composer.limit("not-applied", what=asked, why=fact.reason)
        elif unknown:
            self._composer.limit("kept-unknown", what=asked, count=len(unknown), why=fact.reason)
        return unknown | {key for key in self._all if (key in fact.rows) == asked.wanted}

    async def _scenario(self, scenario: Scenario) -> Fact:
        result, name = self._result, scenario.name
        if scenario.kind == "tag":
            fact = self._facts.get(name, SKIPPED)
            is_enough = all(map(fact.covers, self._all))
            return fact if is_enough else await self._gatherer.tag(self._runbook.tag(name), self._all)
        if scenario.kind == "set":
            sure, unsure = result.sets.get(name, []), result.undecided.get(name, [])
        else:
            sure, unsure = (group.keys, group.possible) if (group := result.causes.get(name)) else ([], [])
        return Fact("fetched", dict.fromkeys(sure, ""), self._all.difference(unsure))

    async def _condition(self, condition: Condition) -> Fact:
        say = self._composer.say
        if not self._asker.configured:
            return Fact.unknown(say("needs-model"))
        words, columns = self._asker.masker.text(condition.text), set[str]()
        with suppress(QueryError):  # The writer meets the same error, and reports it.
            sources = await self._writer.explorer.sources("Condition")
            columns = {each.column.name for each in measured_by(condition.text, metrics_in(sources))}
        try:
            tag = await self._writer.write(Tag(name="Condition", description=words), keys=self._all)
        except ModelStop as stop:
            return Fact.unknown(say("stopped", why=stop))
        if columns and columns.isdisjoint(names_used(str(tag.sql))):
            return Fact.unknown(say("other-column", columns=say.join(sorted(columns))))
        self._composer.reply.sql.append(str(tag.sql))
        self._composer.add(Paragraph(say("model-sql", what=condition.text), "warning"), Code("SQL", str(tag.sql)))
        return await self._gatherer.tag(tag, self._all)


def with_keys(result: Result, keys: frozenset[str]) -> Result:
    def only(listed: list[str]) -> list[str]:
        return [key for key in listed if key in keys]

    causes = {}
    for cause, group in result.causes.items():
        impacts = [impact for key in only(group.keys) if (impact := result.verdicts[key].impact) is not None]
        if only(group.keys) or only(group.possible):
            total = round(sum(impacts), 6) if impacts else None
            causes[cause] = replace(group, keys=only(group.keys), possible=only(group.possible), impact=total)
    return replace(
        result,
        verdicts={key: verdict for key, verdict in result.verdicts.items() if key in keys},
        causes=causes,
        leads=[lead for lead in result.leads if only(lead.keys)],
        sets={name: only(listed) for name, listed in result.sets.items()},
        undecided={name: only(listed) for name, listed in result.undecided.items()},
    )

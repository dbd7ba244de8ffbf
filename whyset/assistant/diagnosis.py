"""Answers from a runbook: its run, narrowed to the scenarios and conditions that were asked for."""

from contextlib import suppress
from dataclasses import replace

from whyset.assistant.intent import Condition, Reading, Scenario, WhyNot
from whyset.assistant.offline.tally_columns import measured_by, metrics_in
from whyset.assistant.reply import Composer, Event, ToolUse
from whyset.bootstrap import Workspace
from whyset.common.settings import Settings
from whyset.common.times import Window
from whyset.executor.sql_text import names_used
from whyset.llm.asker import Asker
from whyset.llm.records import ModelStop
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.planner.fetcher import Gatherer
from whyset.planner.recovery import TagWriter
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import Code, Paragraph
from whyset.reports.explanation import explanation_report
from whyset.rules.facts import SKIPPED, Fact
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Tag
from whyset.runs.history import load_run
from whyset.runs.recording import diagnose
from whyset.runs.requests import request_for


async def answer_from_runbook(
    workspace: Workspace, compiled: CompiledRunbook, reading: Reading, asker: Asker, composer: Composer, actor: str
) -> Result:
    reply, say = composer.reply, composer.say
    reply.kind, reply.intent = "diagnosis", reading.intent
    composer.read_as(say("runbook-named", runbook=reading.runbook), reading)
    request = request_for(compiled.runbook, reading.start, reading.end, reading.where, reading.exclude)
    with composer.stage("diagnose"):
        whole = result = await diagnose(workspace, compiled, request, composer.emit, "question", actor)
    composer.emit(_as_tool_use(reading, whole))
    reply.checked = whole.status != "failed" and whole.check.ok
    if not reply.checked:
        result = with_keys(whole, frozenset())
        composer.add(Paragraph(say("unchecked", why="" if whole.verdicts else whole.message), "bad"))
    else:
        if whole.verdicts and (reading.scenarios or reading.conditions):
            with composer.stage("narrow"):
                kept = await Narrower(workspace, compiled, reading, whole, asker, composer).keys()
            if len(kept) < len(whole.verdicts):
                result = with_keys(whole, kept)
                composer.add(Paragraph(say("narrowed", all=len(whole.verdicts), kept=len(kept))))
        elif not asker.configured:
            for condition in reading.conditions:
                composer.limit("not-applied", what=condition, why=say("needs-model"))
        # The reading has given the scope, and the intermediate sets are in the run.
        shown = replace(
            result, language="zh" if say.language == "zh" else "en", start=None, where={}, exclude={}, sets={}
        )
        composer.add(*diagnosis_report(shown, full=False)[1:])
    _link(str(whole.run), composer)
    reply.result = result
    return result


def explain_verdict(workspace: Workspace, run: str, asked: WhyNot, composer: Composer) -> None:
    stored = load_run(workspace.store, run)
    composer.reply.kind, composer.reply.checked = "explanation", stored.rechecked().check.ok
    if composer.reply.checked:
        explanation = stored.explain(asked.key)
        rules = [each for each in explanation.rules if each.outcome == "yes" or each.cause in asked.causes]
        shown = replace(explanation, rules=rules) if asked.causes else explanation
        composer.add(*explanation_report(shown, composer.say.language, full=False))
    else:
        composer.add(Paragraph(composer.say("unchecked", why=""), "bad"))
    if asked.unused:
        composer.limit("unused", words=composer.say.join([f"“{each}”" for each in asked.unused]))
    _link(run, composer)


def _as_tool_use(reading: Reading, result: Result) -> Event:
    arguments = {"runbook": reading.runbook, "start": reading.start.isoformat(), "end": reading.end.isoformat()}
    filters = {"where": reading.where, "exclude": reading.exclude}
    return ToolUse(
        "diagnose", {**arguments, **filters}, f"Run {result.run}: {result.status}, {len(result.verdicts)} keys"
    )


def _link(run: str, composer: Composer) -> None:
    base = Settings.load().public_url
    link = f"{base.rstrip('/')}/runs/{run}" if base else f"whyset show {run} · /api/v1/runs/{run}"
    composer.add(Paragraph(composer.say("link", run=run, link=link), "quiet"))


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

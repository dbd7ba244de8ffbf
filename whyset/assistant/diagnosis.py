"""Answers from a runbook: its run, narrowed to the scenarios and conditions that were asked for."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from whyset.assistant.intent import Condition, Reading, Scenario, WhyNot
from whyset.assistant.offline.tally_columns import measured_by, metrics_in
from whyset.assistant.reply import Composer, Event, ToolUse
from whyset.common.settings import LinkSettings
from whyset.common.times import Window
from whyset.executor.source import TagSource
from whyset.executor.sql_text import names_used
from whyset.llm.asker import Asker
from whyset.llm.records import ModelStop
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.planner.fetcher import Fetcher
from whyset.planner.recovery import TagWriter
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import Code, Paragraph
from whyset.reports.runs import explanation_report
from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Tag
from whyset.runs.history import StoredRun
from whyset.runs.requests import request_for
from whyset.runs.service import RunService

_JUST_NOW = timedelta(minutes=2)


async def run_reading(
    runs: RunService, compiled: CompiledRunbook, reading: Reading, composer: Composer, actor: str
) -> Result:
    composer.reply.kind, composer.reply.intent = "diagnosis", reading.intent
    composer.read_as(composer.say("runbook {runbook}", runbook=reading.runbook), reading)
    request = request_for(compiled.runbook, reading.start, reading.end, reading.where, reading.exclude)
    request = replace(request, is_latest=abs(datetime.now(UTC) - reading.end) < _JUST_NOW)
    with composer.stage("diagnose"):
        result = await runs.diagnose_async(compiled, request, "question", actor, composer.emit)
    composer.emit(_as_tool_use(reading, result))
    return result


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
    if asked.unused:
        composer.limit(
            composer.say(
                "Not applied: {words}. The answer is not narrowed by these words.",
                words=composer.say.join([f"“{each}”" for each in asked.unused]),
            )
        )
    _link(stored.run.id, composer)


def _as_tool_use(reading: Reading, result: Result) -> Event:
    arguments = {"runbook": reading.runbook, "start": reading.start.isoformat(), "end": reading.end.isoformat()}
    filters = {"where": reading.where, "exclude": reading.exclude}
    return ToolUse(
        "diagnose", {**arguments, **filters}, f"Run {result.run}: {result.status}, {len(result.verdicts)} keys"
    )


def _link(run: str, composer: Composer) -> None:
    base = LinkSettings.load().public_url
    link = f"{base.rstrip('/')}/runs/{run}" if base else f"whyset show {run} · /api/v1/runs/{run}"
    composer.add(Paragraph(composer.say("Run {run}: {link}", run=run, link=link), "quiet"))


class RunbookAnswer:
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
    ) -> None:
        self._runbook, self._reading, self._result, self._facts = compiled.runbook, reading, result, facts
        self._asker, self._composer = asker, composer
        window = Window(result.start or reading.start, result.end or reading.end)
        self._fetcher = Fetcher(
            compiled.runbook, window, data, composer.journal, masker=asker.masker, plan=compiled.plan
        )
        self._writer = TagWriter(compiled.runbook, self._fetcher, asker)
        self._all = frozenset(result.verdicts)

    async def compose(self) -> Result:
        """Returns the part of the result that the answer shows."""
        whole, composer, reply, say = self._result, self._composer, self._composer.reply, self._composer.say
        reply.checked = whole.status != "failed" and whole.check.ok
        if reply.checked:
            result = await self._narrowed()
            # The reading has given the scope, and the intermediate sets are in the run.
            shown = replace(result, language=say.language, start=None, where={}, exclude={}, sets={})
            composer.add(*diagnosis_report(shown, full=False)[1:])
        else:
            result = with_keys(whole, frozenset())
            composer.add(
                Paragraph(
                    say(
                        "The run failed or the checker did not confirm it, so I name no cause. {why}",
                        why="" if whole.verdicts else whole.message,
                    ),
                    "bad",
                )
            )
        _link(str(whole.run), composer)
        reply.result = result
        return result

    async def _narrowed(self) -> Result:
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
    return replace(
        result,
        verdicts={key: verdict for key, verdict in result.verdicts.items() if key in keys},
        causes=causes,
        leads=[lead for lead in result.leads if only(lead.keys)],
        sets={name: only(listed) for name, listed in result.sets.items()},
        undecided={name: only(listed) for name, listed in result.undecided.items()},
    )

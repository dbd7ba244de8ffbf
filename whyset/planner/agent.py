"""The PlanningAgent: releases a plan's subtasks in waves, deciding after each what is still worth fetching."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import anyio

from whyset.common.errors import InputError, did_you_mean
from whyset.common.steps import Journal
from whyset.executor.agent import Stuck
from whyset.executor.source import ClickHouseTools
from whyset.i18n import counted
from whyset.llm.asker import Asker
from whyset.llm.records import ModelCall
from whyset.planner.dimensions import Dimensions, Filters, names_keys, strange_values
from whyset.planner.fetcher import Gatherer
from whyset.planner.proposals import Proposer
from whyset.planner.recovery import KnownDrafts, Replanner
from whyset.planner.summary import summarise
from whyset.planner.verdicts import conclude, with_empty_main_in_doubt
from whyset.rules.evaluator import Evaluation, group
from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.result import Result
from whyset.rules.waves import next_wave
from whyset.runbooks.compiler import CompiledRunbook
from whyset.store.runs import Request

MAX_SIDE_BY_SIDE = 8

FactListener = Callable[[str, Fact], None]


class PlanningAgent:
    def __init__(
        self,
        compiled: CompiledRunbook,
        request: Request,
        tools: ClickHouseTools,
        journal: Journal,
        on_fact: FactListener,
        *,
        spent: Sequence[ModelCall] = (),
        drafts: KnownDrafts | None = None,
    ) -> None:
        """`spent` holds the model calls of an interrupted attempt, which count against the run's budget."""
        self._compiled = compiled
        self._plan = compiled.plan
        self._request = request
        self._journal = journal
        self._on_fact = on_fact
        self._asker = asker = Asker(journal, spent=spent)
        self._gatherer = Gatherer.of(compiled.runbook, request, tools, journal, masker=asker.masker)
        self._replanner = Replanner(
            compiled, self._gatherer, tools, asker, may_write=not request.unattended, drafts=drafts
        )
        self._limiter = anyio.Semaphore(MAX_SIDE_BY_SIDE)
        self._facts: dict[str, Fact] = {}
        self._setbacks: set[str] = set()
        """Tags that failed and have a remedy. They are not reported or stored until that is settled."""
        self._impacts: dict[str, float] = {}
        self._warnings: list[str] = []

    @property
    def facts(self) -> Facts:
        return self._facts

    async def run(self, known: Facts | None = None) -> Result:
        """`known` holds the facts of subtasks that an interrupted run had finished."""
        started = time.perf_counter()
        self._facts.update(known or {})
        async with self._asker:
            await self._gather()
            result = self._conclude()
            await self._consult(result)
            await self._add_leads(result)
        budget = self._asker.budget
        result.usage = replace(
            self._gatherer.usage,
            model_calls=budget.model_calls + self._compiled.model_calls,
            input_tokens=budget.input_tokens,
            output_tokens=budget.output_tokens,
            seconds=round(time.perf_counter() - started, 3),
        )
        return result

    async def _gather(self) -> None:
        if self._plan.main not in self._facts:
            self._think(f"Fetch {self._plan.main} first: if it is empty, nothing else is needed.", [self._plan.main])
            self._keep(self._plan.main, with_empty_main_in_doubt(self._compiled, await self._main_fact()))
        if keys := frozenset(self._facts[self._plan.main].rows):
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._fetch_impacts, keys)
                await self._fetch_in_waves(keys)
                await self._replan(keys)
            await self._look_for_slips()
        for name in (*self._plan.tags, *self._plan.dimensions):
            if name not in self._facts:
                self._keep(name, SKIPPED)

    async def _whole_main_fact(self) -> Fact:
        tag = self._compiled.runbook.tag(self._plan.main)
        fact = await self._gatherer.tag(tag, None)
        return await self._replanner.rewritten(tag, fact, None) if self._replanner.has_remedy(tag.name, fact) else fact

    async def _main_fact(self) -> Fact:
        tag = self._compiled.runbook.tag(self._plan.main)
        where, exclude = self._request.where, self._request.exclude
        if not (where or exclude):
            return await self._whole_main_fact()
        key = self._plan.key
        if self._compiled.runbook.dimensions:
            dimensions = await self._gatherer.dimensions()
        elif unknown := [name for name in (*where, *exclude) if name != key]:
            raise InputError(f"Can't filter by {unknown[0]}: the runbook has no `dimensions` query. Filter by {key}.")
        else:
            dimensions = Dimensions(key, [key], [[value] for value in (*where.get(key, ()), *exclude.get(key, ()))])
        if isinstance(dimensions, Stuck):
            return Fact.unknown(dimensions.reason, tag.sql)
        return await self._filtered_main_fact(dimensions, where, exclude)

    async def _filtered_main_fact(self, dimensions: Dimensions, where: Filters, exclude: Filters) -> Fact:
        wanted = [dimensions.matching(name, values) for name, values in where.items()]
        unwanted = [dimensions.matching(name, values) for name, values in exclude.items()]
        # Not narrowed, so that an alerting key which the dimensions don't list is seen.
        fact = await self._whole_main_fact()
        if fact.state != "fetched":
            return fact
        covered = dimensions.keys.union(fact.rows).intersection(*wanted).difference(*unwanted)
        is_listed = bool(self._compiled.runbook.dimensions)
        if not covered and (is_listed or where):
            raise InputError("No key passes all of these filters together. Remove one.")
        unlisted = sorted(fact.rows.keys() - dimensions.keys - covered)
        if unlisted and is_listed and self._plan.key not in where:
            shown = ", ".join(unlisted[:10]) + (", …" if len(unlisted) > 10 else "")
            doubt = f"These keys alert, and with no row in the dimensions the filter can't place them: {shown}."
            fact = replace(fact, incomplete=doubt)
        if not is_listed and fact.rows:
            fact = self._with_doubt_of_spelling(fact, covered)
        rows = {key: detail for key, detail in fact.rows.items() if key in covered}
        return replace(fact, rows=rows, covered=covered, reason="The run's filter leaves the key out.")

    def _with_doubt_of_spelling(self, fact: Fact, wanted: frozenset[str]) -> Fact:
        """With no dimensions to look it up in, a quiet key can't be told from a misspelt one."""
        quiet = sorted(wanted - fact.rows.keys())
        suspects = quiet
        if self._request.unattended:
            # A schedule's key is quiet most of the time, and a partial run could never report its recovery.
            alerting = {key.strip().casefold() for key in fact.rows}
            suspects = [key for key in quiet if key.strip().casefold() in alerting]

        def doubt(key: str) -> str:
            hint = did_you_mean(key, islice(fact.rows, 2_000))
            return f"“{key}” does not alert, or is misspelt: the runbook has no dimensions to look it up in. {hint}"

        if suspects and len(quiet) == len(wanted):
            quiet = [key for key in quiet if key != suspects[0]]
            fact = replace(fact, incomplete=doubt(suspects[0]))
        self._warnings += map(doubt, quiet[:5])
        return fact

    async def _fetch_in_waves(self, keys: frozenset[str]) -> None:
        while wave := next_wave(Evaluation(self._plan, self._facts)):
            self._think(f"These can still change a verdict: {', '.join(wave)}.", wave)
            async with anyio.create_task_group() as tasks:
                for name in wave:
                    tasks.start_soon(self._fetch, name, keys)

    async def _fetch(self, name: str, keys: frozenset[str]) -> None:
        async with self._limiter:
            if name in self._plan.dimensions:
                fact = await self._gatherer.dimension(name, keys)
            else:
                fact = await self._gatherer.tag(self._compiled.runbook.tag(name), self._narrowed(name, keys))
        if self._replanner.has_remedy(name, fact):
            self._facts[name] = fact
            self._setbacks.add(name)
        else:
            self._keep(name, fact)

    def _narrowed(self, name: str, keys: frozenset[str]) -> frozenset[str] | None:
        return None if name in self._plan.tags_tested_whole else keys

    async def _replan(self, keys: frozenset[str]) -> None:
        """Remedies are dear, so they come last and in waves too: one tag's rows can make another needless."""
        while self._setbacks:
            settled = {name: fact for name, fact in self._facts.items() if name not in self._setbacks}
            ready = [name for name in next_wave(Evaluation(self._plan, settled)) if name in self._setbacks]
            verdicts = group(self._plan, self._facts).verdicts
            async with anyio.create_task_group() as tasks:
                for name in ready or sorted(self._setbacks):
                    self._setbacks.remove(name)
                    hinging = frozenset(key for key, verdict in verdicts.items() if name in verdict.unknown)
                    tasks.start_soon(self._recover, name, keys, hinging)

    async def _recover(self, name: str, keys: frozenset[str], hinging: frozenset[str]) -> None:
        fact = self._facts[name]
        if hinging:
            async with self._limiter:
                fact = await self._replanner.recover(name, fact, self._narrowed(name, keys), hinging)
            if fact.state == "fetched" and not all(map(fact.covers, hinging)):
                self._warnings.append(f"{name} is unknown for some keys. {fact.reason}")
        else:
            self._replanner.decide(name, "without", f"Go on without {name}: no verdict hinges on it.")
        self._keep(name, fact)

    async def _fetch_impacts(self, keys: frozenset[str]) -> None:
        impacts = await self._gatherer.impacts(keys)
        if isinstance(impacts, Stuck):
            self._warnings.append(f"Verdicts are not in order of impact, because that query failed. {impacts.reason}")
        else:
            self._impacts = impacts

    async def _look_for_slips(self) -> None:
        """A dimension that was skipped could change no verdict, however its values are spelt."""
        is_tested = any(self._facts.get(name, SKIPPED).state == "fetched" for name in self._plan.dimensions)
        if is_tested or names_keys(self._plan):
            dimensions = await self._gatherer.dimensions()
            slips = () if isinstance(dimensions, Stuck) else strange_values(self._plan, dimensions)
            self._warnings += dict.fromkeys(f"Line {each.line}: {each.message} {each.fix}" for each in slips)

    def _conclude(self) -> Result:
        started = time.perf_counter()
        result = conclude(self._compiled, self._facts, self._impacts)
        result.warnings += self._warnings
        opinion = "agrees" if result.check.ok else "does not confirm them"
        text = f"{counted(len(result.verdicts), 'verdict')}; the checker {opinion}."
        if result.status == "failed":
            text = f"Nothing to group, since {self._plan.main} is unknown."
        self._journal.note("planner", "act", "grouping", text, state="done", seconds=time.perf_counter() - started)
        if result.status != "failed" and not result.check.ok:
            result.status, result.message = "failed", f"The check failed. {result.check.problems[0].message}"
        return result

    async def _consult(self, result: Result) -> None:
        """Nothing that the model says here can change a verdict."""
        request, asker = self._request, self._asker
        if not (request.grouping == "model" or request.summary) or not (
            result.verdicts and self._plan.causes and result.check.ok
        ):
            return
        if not asker.configured:
            result.warnings.append("No model grouped or summed up this result. Set LLM_BASE_URL and LLM_MODEL.")
            return
        if request.grouping == "model":
            await Proposer(self._compiled, self._facts, result, asker).propose()
        if request.summary:
            dimensions = await self._gatherer.dimensions()
            await summarise(self._compiled, result, asker, () if isinstance(dimensions, Stuck) else dimensions.keys)

    async def _add_leads(self, result: Result) -> None:
        runbook = self._compiled.runbook
        if runbook.metric and result.check.ok and any(verdict.unexplained for verdict in result.verdicts.values()):
            from whyset.planner.leads import LeadFinder  # Most runs need no NumPy.

            finder = LeadFinder(runbook, self._gatherer, self._journal, self._facts[self._plan.main], result)
            await finder.add_leads(runbook.metric)

    def _think(self, text: str, wave: list[str]) -> None:
        self._journal.note("planner", "think", "plan", text, data={"wave": [*wave]})

    def _keep(self, name: str, fact: Fact) -> None:
        self._facts[name] = fact
        self._on_fact(name, fact)
        if fact.state == "fetched":
            self._journal.note("planner", "act", name, counted(len(fact.rows), "key"), state="done")
        else:
            self._journal.note("planner", "act", name, fact.reason or "It can't change a verdict.", state=fact.state)

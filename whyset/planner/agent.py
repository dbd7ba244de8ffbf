"""The PlanningAgent. A diagnosis has five stages, and this file has them in order.

compile   once for each version: the operator's prompt becomes a typed plan
fetch     ExecutorAgents run the tags in waves, and only those that can still change a verdict
recover   a tag that failed gets other SQL or fewer keys, if a verdict hinges on it
judge     the evaluator gives each key its causes
check     the checker, which shares no code with the evaluator, confirms them
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import anyio

from whyset.common.steps import Journal
from whyset.executor.agent import MANY_KEYS, Stuck
from whyset.i18n import counted
from whyset.llm.asker import Asker
from whyset.planner.dimensions import FILTERED_OUT, KeyFilter, names_keys, strange_values
from whyset.planner.fetcher import Fetcher
from whyset.planner.leads import LeadFinder, investigate, is_investigated
from whyset.planner.proposals import Proposer
from whyset.planner.prose.translator import translate
from whyset.planner.records import field_faults
from whyset.planner.recovery import KnownDrafts, Replanner
from whyset.planner.summary import summarise
from whyset.planner.verdicts import judge, with_empty_main_in_doubt
from whyset.rules.checker import check_result
from whyset.rules.evaluator import Evaluation, next_wave
from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.grouping import group
from whyset.rules.incidents import incidents_of
from whyset.rules.plan import Fires
from whyset.rules.problems import Problem
from whyset.rules.reach import Reach
from whyset.rules.result import Result, Usage
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook
from whyset.runbooks.model import Runbook, RunbookError
from whyset.store.runs import Request

MAX_SIDE_BY_SIDE = 8
# In a storm each tag reads all of its rows, on every core. More at once only brings each nearer to its deadline.
SIDE_BY_SIDE_IN_A_STORM = 2


class PlanningAgent:
    def __init__(
        self,
        compiled: CompiledRunbook,
        request: Request,
        fetcher: Fetcher,
        asker: Asker,
        *,
        on_fact: Callable[[str, Fact], None] = lambda name, fact: None,
        drafts: KnownDrafts | None = None,
    ) -> None:
        self.facts: dict[str, Fact] = {}
        self._compiled, self._plan, self._request = compiled, compiled.plan, request
        self._fetcher, self._asker, self._journal, self._on_fact = fetcher, asker, asker.journal, on_fact
        self._replanner = Replanner(compiled, fetcher, asker, may_write=not request.unattended, drafts=drafts)
        self._limiter = anyio.Semaphore(MAX_SIDE_BY_SIDE)
        self._keys: frozenset[str] = frozenset()
        """Those that alert."""
        self._setbacks: set[str] = set()
        """Tags that failed and have a remedy. They are not reported or stored until that is settled."""
        self._reach = Reach(self._plan)
        self._faults: list[Problem] = []
        """Rules that don't fit the fields that a tag turns out to have."""
        self._impacts: dict[str, float] = {}
        self._warnings: list[str] = []

    @staticmethod
    async def compile(runbook: Runbook, journal: Journal | None = None, remarks: Sequence[str] = ()) -> CompiledRunbook:
        """For a runbook with prose, which a model turns into notation first. Notation needs only `compile_runbook`."""
        async with Asker(journal or Journal()) as asker:
            translated = await translate(runbook, asker, remarks)
        return replace(compile_runbook(translated), model_calls=asker.budget.model_calls)

    async def run(self, known: Facts | None = None) -> Result:
        """`known` holds the facts that an interrupted attempt had found."""
        self.facts.update(known or {})
        async with self._asker:
            await self._fetch()
            if self._faults and not self._request.unattended:
                raise RunbookError(self._compiled.runbook.file, self._faults)
            await self._recover()
            await self._fetch_culprits()
            result = self._judge()
            self._check(result)
            await self._advise(result)
        budget = self._asker.budget
        tokens = {"input_tokens": budget.input_tokens, "output_tokens": budget.output_tokens}
        result.usage = Usage(model_calls=budget.model_calls, queries=self._fetcher.queries, **tokens)
        return result

    async def _fetch(self) -> None:
        main = self._plan.main
        if main not in self.facts:
            self._think(f"Fetch {main} first: if it is empty, nothing else is needed.", [main])
            self._keep(main, with_empty_main_in_doubt(self._compiled, await self._filtered_main_fact()))
        self._keys = self._fetcher.alerting = frozenset(self.facts[main].rows)
        self._fetcher.know((self.facts[main].unfiltered or self.facts[main]).rows)
        if not self._keys:
            return
        if len(self._keys) > MANY_KEYS:
            self._limiter = anyio.Semaphore(SIDE_BY_SIDE_IN_A_STORM)
        alike = set(filter(self._reach.is_about_the_key, self._plan.tags)) - {
            *self.facts,
            *self._plan.tags_tested_whole,
        }
        self._fetcher.expect(self._compiled.runbook.tag(name) for name in self._plan.tags if name in alike)
        async with anyio.create_task_group() as beside:
            beside.start_soon(self._fetch_impacts)
            while wave := next_wave(Evaluation(self._plan, self.facts)):
                # Which keys a tag is needed for may depend on a relation.
                maps = {each for name in wave for each in self._reach.maps_for(name)} - self.facts.keys()
                wave = sorted(maps) or wave
                self._think(f"These can still change a verdict: {', '.join(wave)}.", wave)
                async with anyio.create_task_group() as tasks:
                    for name in wave:
                        tasks.start_soon(self._fetch_one, name)
        await self._look_for_slips()

    async def _recover(self) -> None:
        """Remedies are dear, so they come last and in waves too: one tag's rows can make another needless."""
        while self._setbacks:
            settled = {name: fact for name, fact in self.facts.items() if name not in self._setbacks}
            ready = [name for name in next_wave(Evaluation(self._plan, settled)) if name in self._setbacks]
            verdicts = group(self._plan, self.facts).verdicts
            async with anyio.create_task_group() as tasks:
                for name in ready or sorted(self._setbacks):
                    self._setbacks.remove(name)
                    hinging = frozenset(key for key, verdict in verdicts.items() if name in verdict.unknown)
                    tasks.start_soon(self._recover_one, name, hinging)

    async def _fetch_culprits(self) -> None:
        """What no verdict needed, but the causes that were given name as their culprits."""
        plan = self._plan
        if not (self._keys and plan.culprits):
            return
        evaluation = Evaluation(plan, self.facts)
        given = [rule.cause for index, rule in enumerate(plan.rules) if evaluation.truth(Fires(index)).sure]
        tags = [name.partition(".")[0] for cause in given for name in plan.culprits.get(cause, ()) if "." in name]
        for name in dict.fromkeys([*plan.culprit_maps(given), *tags]):
            if name not in self.facts:
                await self._fetch_one(name)
            if (fact := self.facts[name]).state == "unknown":
                self._warnings.append(
                    self._fetcher.say("No culprit is named by {name}. {why}", name=name, why=fact.reason)
                )

    def _judge(self) -> Result:
        for name in (*self._plan.tags, *self._plan.dimensions):
            if name not in self.facts:
                self._keep(name, SKIPPED)
        result = judge(self._compiled, self.facts, self._impacts)
        result.warnings += [*self._warnings, *self._fetcher.warnings]
        for name in dict.fromkeys(name for verdict in result.verdicts.values() for name in verdict.unknown):
            if (
                (fact := self.facts[name]).state == "fetched"
                and fact.reason not in ("", FILTERED_OUT)
                and not fact.no_data
            ):
                result.warnings.append(
                    self._fetcher.say("{tag} is unknown for some keys. {why}", tag=name, why=fact.reason)
                )
        return result

    def _check(self, result: Result) -> None:
        started = time.perf_counter()
        result.check = check_result(self._plan, self.facts, result)
        opinion = "confirms them" if result.check.ok else "does not confirm them"
        text = f"{counted(len(result.verdicts), 'verdict')}; the checker {opinion}."
        if result.status == "failed":
            text = f"Nothing to group, since {self._plan.main} is unknown."
        elif not result.check.ok:
            result.status, result.message = "failed", f"The check failed. {result.check.problems[0].message}"
        self._journal.note("planner", "act", "grouping", text, state="done", seconds=time.perf_counter() - started)

    async def _advise(self, result: Result) -> None:
        """What may stand beside checked verdicts, and can't change one: a model's opinion, leads, and their tests."""
        request, runbook = self._request, self._compiled.runbook
        if not (result.verdicts and result.check.ok):
            return
        if (request.grouping == "model" or request.summary) and self._plan.causes:
            await self._consult(result)
        if not any(verdict.unexplained for verdict in result.verdicts.values()):
            return
        if runbook.metric or runbook.signals:
            await LeadFinder(runbook, self._fetcher, self._journal, self.facts, result).add_leads()
            result.incidents = incidents_of(result)
        # A schedule finds the same keys run after run.
        is_news = any(each.unexplained and key not in self._fetcher.watch.keys for key, each in result.verdicts.items())
        if is_investigated(request, runbook) and (is_news or request.investigate or not request.unattended):
            await investigate(self._compiled, request, result, self._asker, self._fetcher)

    async def _filtered_main_fact(self) -> Fact:
        runbook, request = self._compiled.runbook, self._request
        if not (request.where or request.exclude):
            return await self._main_fact()
        # Of a key with several columns, only the main tag may know which there are.
        whole = await self._main_fact() if runbook.parts else None
        listed = await self._fetcher.dimensions() if runbook.has_dimensions else None
        if isinstance(listed, Stuck):
            return Fact.unknown(listed.reason, runbook.tag(self._plan.main).sql)
        wanted = KeyFilter(runbook, request, listed)
        fact = wanted.applied_to(whole := whole or await self._main_fact())
        self._warnings += wanted.warnings
        return replace(fact, unfiltered=whole) if self._plan.maps and fact.state == "fetched" else fact

    async def _main_fact(self) -> Fact:
        """Everything hinges on it, so its remedy can't wait."""
        tag = self._compiled.runbook.tag(self._plan.main)
        fact = await self._fetcher.tag(tag, None)
        return await self._replanner.rewritten(tag, fact, None) if self._replanner.has_remedy(tag.name, fact) else fact

    async def _fetch_one(self, name: str) -> None:
        async with self._limiter:
            runbook, keys = self._compiled.runbook, self._reach.keys_for(name, self._keys, self.facts)
            if name in runbook.relations:
                fact = await self._fetcher.relation(name)
            elif name not in self._plan.tags:
                fact = await self._fetcher.dimension(name, None if name in self._plan.maps else keys)
            else:
                fact = await self._fetcher.tag(runbook.tag(name), self._keys_for(name), keys)
        if self._replanner.has_remedy(name, fact):
            self.facts[name] = fact
            self._setbacks.add(name)
        else:
            self._keep(name, fact)

    async def _fetch_impacts(self) -> None:
        impacts = await self._fetcher.impacts(self._keys)
        if isinstance(impacts, Stuck):
            self._warnings.append(f"Verdicts are not in order of impact, because that query failed. {impacts.reason}")
        else:
            self._impacts = impacts

    async def _look_for_slips(self) -> None:
        """A dimension that was skipped could change no verdict, however its values are spelt."""
        is_tested = any(
            self.facts.get(name, SKIPPED).state == "fetched"
            for name in set(self._plan.dimensions) - self._compiled.runbook.relations.keys()
        )
        if is_tested or names_keys(self._plan):
            dimensions = await self._fetcher.dimensions()
            slips = () if isinstance(dimensions, Stuck) else strange_values(self._plan, dimensions)
            self._warnings += dict.fromkeys(map(self._compiled.remark, slips))

    async def _recover_one(self, name: str, hinging: frozenset[str]) -> None:
        fact = self.facts[name]
        if hinging:
            async with self._limiter:
                fact = await self._replanner.recover(
                    name, fact, self._keys_for(name), self._reach.keys_for(name, hinging, self.facts)
                )
        else:
            self._replanner.decide(name, "without", f"Go on without {name}: no verdict hinges on it.")
        self._keep(name, fact)

    async def _consult(self, result: Result) -> None:
        if not self._asker.configured:
            result.warnings.append("No model grouped or summed up this result. Set LLM_BASE_URL and LLM_MODEL.")
            return
        if self._request.grouping == "model":
            await Proposer(self._compiled, self.facts, result, self._asker).propose()
        if self._request.summary:
            known = await self._fetcher.dimensions()
            await summarise(self._compiled, result, self._asker, () if isinstance(known, Stuck) else known.keys)

    def _keys_for(self, name: str) -> frozenset[str] | None:
        return None if name in self._plan.tags_tested_whole else self._reach.keys_for(name, self._keys, self.facts)

    def _think(self, text: str, wave: list[str]) -> None:
        self._journal.note("planner", "think", "plan", text, data={"wave": [*wave]})

    def _keep(self, name: str, fact: Fact) -> None:
        if fact.records is not None and (faults := field_faults(self._compiled, self.facts | {name: fact})):
            self._faults += [] if fact.sql_by else faults
            unread = partial(replace, fields={}, records=None, reason=f"{faults[0].message} {faults[0].fix}")
            fact = unread(fact, unfiltered=fact.unfiltered and unread(fact.unfiltered))
        self.facts[name] = fact
        self._on_fact(name, fact)
        if fact.state == "fetched":
            self._journal.note("planner", "act", name, counted(len(fact.rows), "key"), state="done")
        else:
            self._journal.note("planner", "act", name, fact.reason or "It can't change a verdict.", state=fact.state)

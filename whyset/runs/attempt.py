"""One attempt at a run that this process has claimed: it sets the PlanningAgent to work, and stores as that goes."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial

import anyio

from whyset.common.errors import WhysetError
from whyset.common.serial import from_json
from whyset.common.steps import Journal, StepListener
from whyset.common.times import Window
from whyset.common.tracing import span
from whyset.executor.agent import Stuck
from whyset.executor.coverage import Watch
from whyset.executor.lookahead import Lookahead
from whyset.executor.source import TagSource
from whyset.i18n import Words, counted, phrase
from whyset.llm.asker import Asker
from whyset.llm.records import ModelCall
from whyset.planner.agent import PlanningAgent
from whyset.planner.fetcher import Fetcher
from whyset.rules.facts import Fact
from whyset.rules.result import Result, Usage
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.history import add_corrections
from whyset.runs.patience import LONGEST_LAG, Patience
from whyset.runs.query_cache import SharedSource
from whyset.runs.recorder import Recorder
from whyset.runs.requests import answer_alerts, local_time, with_fitting_filters
from whyset.runs.search import Searcher, only_model_calls
from whyset.store.jobs import Claim
from whyset.store.key_states import tracked_as
from whyset.store.store import Store
from whyset.versions.drafts import Drafts
from whyset.versions.releases import Releases

_CLOCK_SKEW = timedelta(minutes=1)


class Attempt:
    def __init__(
        self, claim: Claim, store: Store, releases: Releases, source: TagSource, on_step: StepListener | None = None
    ) -> None:
        self.claim = claim
        self._recorder = Recorder(store.jobs, claim)
        self.journal = Journal([self._recorder.add_step, *filter(None, [on_step])], claim.last_step)
        self.compiled: CompiledRunbook | None = None
        self.is_stopped = False
        self._store, self._releases, self._source = store, releases, source
        self._request = claim.run.request
        self._patience = Patience(store.lags)
        self._started = 0.0
        self._fetcher: Fetcher | None = None
        self._running: tuple[asyncio.AbstractEventLoop, anyio.CancelScope] | None = None

    @property
    def met_outage(self) -> bool:
        return bool(self._fetcher and self._fetcher.met_outage)

    @property
    def awaited(self) -> list[str]:
        """The tables whose rows are late, and worth waiting for."""
        return sorted({reach.table for reach in self._fetcher.awaited}) if self._fetcher else []

    def run(self, compiled: CompiledRunbook) -> Result | None:
        """None if it was stopped."""
        self._started = time.perf_counter()
        about = {"whyset.run": self.claim.run.id, "whyset.runbook": compiled.runbook.name}
        with span("run", about | {"whyset.version": compiled.runbook.version}):
            try:
                return anyio.run(self._until_stopped, compiled)
            finally:
                self._recorder.flush()

    def stop(self) -> None:
        """From any thread. Queries under way are cancelled."""
        self.is_stopped = True
        if self._running:
            loop, scope = self._running
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(scope.cancel)

    def failure(self, message: str) -> Result:
        """The result of a run that an error ended."""
        run = self.claim.run
        result = Result("failed", message, runbook=run.runbook, version=run.version, usage=self.claim.usage)
        if compiled := self.compiled:
            result.key, result.language, result.draft = compiled.runbook.key, compiled.language, compiled.draft
            result.main, result.key_parts = compiled.plan.main, list(compiled.runbook.parts)
        return self._with_request(result, compiled.runbook.zone if compiled else UTC)

    async def _until_stopped(self, compiled: CompiledRunbook) -> Result | None:
        with anyio.CancelScope() as scope:
            self._running = asyncio.get_running_loop(), scope
            if not self.is_stopped:
                return await self._diagnose(compiled)
        return None

    async def _diagnose(self, compiled: CompiledRunbook) -> Result:
        compiled = compiled.with_params(self._request.params)
        claim, runbook, journal, began = self.claim, compiled.runbook, self.journal, datetime.now(UTC)
        if claim.last_step:
            journal.note(
                "planner", "think", "plan", f"Resume, with {counted(len(claim.known), 'subtask')} finished before."
            )
        length, drafts = self._request.search, Drafts(self._releases, runbook)
        asker = Asker(only_model_calls(journal) if length else journal, spent=self._earlier_model_calls())
        new_fetcher = partial(self._new_fetcher, compiled, asker)
        end = self._request.end
        fetcher = new_fetcher(Window(end - length, end) if length else self._request.window, journal)
        moved = await self._move_to_the_data(compiled, fetcher)
        if length:
            searcher = Searcher(compiled, claim, self._store, journal, asker, drafts)
            result = await searcher.run(self._request, length, new_fetcher)
        else:
            fetcher = new_fetcher(self._request.window, journal) if moved else fetcher
            result = await self._one_window(compiled, fetcher, asker, drafts)
        result.warnings += filter(None, [moved, self._outdated(compiled, fetcher.say)])
        result.usage = self._with_earlier(result.usage)
        result = self._with_doubt_of_the_future(result, compiled, began)
        if alerted := self._request.alerted:
            answer_alerts(result, alerted, Words(compiled.language))
        add_corrections(self._store, replace(claim.run, request=self._request), result)
        return self._with_request(result, runbook.zone)

    async def _one_window(self, compiled: CompiledRunbook, fetcher: Fetcher, asker: Asker, drafts: Drafts) -> Result:
        await self._filter_by_labels(compiled, fetcher)
        agent = PlanningAgent(
            compiled, self._request, fetcher, asker, on_fact=partial(self._keep, fetcher), drafts=drafts
        )
        result = await agent.run(self.claim.known)
        self._patience.learn(fetcher.freshness.reaches.values())
        if version := drafts.offer(agent.facts):
            result.draft_version, text = version, f"The model's SQL is kept as draft {version}."
            self.journal.note("planner", "act", "draft", text, state="done", data={"version": version})
        return result

    def _new_fetcher(
        self,
        compiled: CompiledRunbook,
        asker: Asker,
        window: Window,
        journal: Journal,
        lookahead: Lookahead | None = None,
    ) -> Fetcher:
        claim, runbook, request = self.claim, compiled.runbook, self._request
        # A caller's own settings may name other data than the workers', so only workers share rows.
        is_alone = claim.run.is_attended or lookahead
        fetcher = self._fetcher = Fetcher(
            runbook,
            window,
            self._source,
            journal,
            masker=asker.masker,
            share=None if is_alone else partial(SharedSource, self._source, self._store.answers, claim),
            language=compiled.language,
            plan=compiled.plan,
            lookahead=lookahead,
        )
        tracked = tracked_as(runbook.full_name, request.params)
        states = self._store.key_states.wrong_now(tracked) if request.unattended else []
        alerted = request.alerted.keys if request.alerted else ()
        fetcher.watch = Watch(
            frozenset(state.key for state in states if state.alerting).union(alerted),
            frozenset(state.key for state in states if state.no_data),
            frozenset(() if request.alerted else request.where.get(runbook.key, ())),
        )
        if request.unattended and datetime.now(UTC) - request.end < LONGEST_LAG:
            fetcher.waits_for = self._patience.is_late
        return fetcher

    async def _move_to_the_data(self, compiled: CompiledRunbook, fetcher: Fetcher) -> str | None:
        """Whoever gives no time asks about the latest data, however late that is. Returns what to tell them of it."""
        request, runbook, plan = self._request, compiled.runbook, compiled.plan
        if not request.is_latest or plan.main in self.claim.known:
            return None
        late = []
        for name in plan.tags:
            data = await fetcher.data_of(runbook.tag(name), None if name == plan.main else frozenset())
            late += [reach for reach in data.behind if self._patience.is_late(reach, name == plan.main)]
            if data.stale and not late and name == plan.main:
                break
        self._patience.learn(fetcher.freshness.reaches.values())
        if not late:
            return None
        slowest = min(late, key=lambda reach: reach.to)
        back = request.end - slowest.to.replace(second=0, microsecond=0)
        self._request = replace(request, start=request.start - back, end=request.end - back, is_latest=False)
        self._store.jobs.amend(self.claim, self._request)
        text = phrase("The window ends at {time}, which is as far as the rows of {table} have arrived.")
        return fetcher.say(text, time=local_time(self._request.end, runbook), table=slowest.table)

    def _outdated(self, compiled: CompiledRunbook, say: Words) -> str | None:
        """A rerun keeps its version, and whoever has just mended the runbook may not expect that."""
        runbook = compiled.runbook
        live = self._releases.live_version(runbook.full_name) if self._request.rerun_of else None
        if live in (None, runbook.version):
            return None
        text = phrase(
            "This repeats run {run} with its version, {version}. The live version is {live}, and was not used."
        )
        return say(text, run=self._request.rerun_of, version=runbook.version, live=live)

    async def _filter_by_labels(self, compiled: CompiledRunbook, fetcher: Fetcher) -> None:
        """An alert's labels become filters here. Once the main tag has been fetched under them, they are final."""
        alerted = self._request.alerted
        if not (alerted and alerted.labels) or compiled.plan.main in self.claim.known:
            return
        if alerted.keys and not compiled.runbook.has_dimensions:
            return
        dimensions = await fetcher.dimensions()
        if isinstance(dimensions, Stuck) and fetcher.met_outage:
            raise WhysetError(dimensions.reason)
        fitted = with_fitting_filters(self._request, alerted, compiled.runbook, dimensions, fetcher.say)
        if fitted != self._request:
            self._store.jobs.amend(self.claim, fitted)
            self._request = fitted

    def _with_doubt_of_the_future(self, result: Result, compiled: CompiledRunbook, now: datetime) -> Result:
        request, runbook = self._request, compiled.runbook
        if request.start >= now and not result.verdicts:
            # Empty for want of data. Where the data's clock is ahead of ours, there are rows to go by.
            return self.failure(
                f"The window has not begun: it starts at {local_time(request.start, runbook)}, and it is now "
                f"{local_time(now, runbook)} in {runbook.timezone}. A time without an offset is read in that zone: "
                "add one, such as +08:00, or set `timezone` in the runbook."
            )
        if request.end > now + _CLOCK_SKEW:
            since = f"{local_time(now, runbook)} {runbook.timezone}"
            result.warnings.append(f"The window ends in the future. Nothing is known of it after {since}.")
            if result.status == "normal":
                result.status, result.message = "partial", f"Nothing has alerted up to {since}."
        return result

    def _keep(self, fetcher: Fetcher, name: str, fact: Fact) -> None:
        self._recorder.add_fact(name, fact, self._with_earlier(Usage(queries=fetcher.queries)))

    def _earlier_model_calls(self) -> list[ModelCall]:
        """They count against the run's budget."""
        steps = self._store.runs.steps(self.claim.run.id) if self.claim.last_step else []
        return [
            from_json(ModelCall, json.dumps(each.data["model_call"])) for each in steps if "model_call" in each.data
        ]

    def _with_earlier(self, usage: Usage) -> Usage:
        earlier = self.claim.usage
        return replace(
            usage,
            model_calls=earlier.model_calls + usage.model_calls,
            queries=earlier.queries + usage.queries,
            seconds=round(earlier.seconds + time.perf_counter() - self._started, 3),
        )

    def _with_request(self, result: Result, zone: tzinfo) -> Result:
        request = self._request
        result.variant = self.claim.run.variant
        result.run, result.where, result.exclude = self.claim.run.id, request.where, request.exclude
        result.start, result.end = request.start.astimezone(zone), request.end.astimezone(zone)
        for incident in () if result.search else result.incidents:
            incident.start, incident.end = result.start, result.end
        return result

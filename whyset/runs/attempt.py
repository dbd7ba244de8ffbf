"""One worker's attempt at a run that it has claimed."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import anyio

from whyset.bootstrap import Workspace
from whyset.common.errors import WhysetError
from whyset.common.steps import Journal
from whyset.executor.agent import Stuck
from whyset.notifications.words import SchedulerWords
from whyset.planner.fetcher import Gatherer
from whyset.rules.facts import Fact
from whyset.rules.result import Result, Usage
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.query_cache import SharingTools
from whyset.runs.requests import answer_alerts, conduct, with_fitting_filters
from whyset.store.jobs import Claim
from whyset.store.runs import Request


class Attempt:
    def __init__(self, workspace: Workspace, claim: Claim) -> None:
        self.claim = claim
        self.runbook = claim.run.runbook
        """With its variant, once its version is loaded."""
        self._workspace = workspace
        self._jobs = workspace.store.jobs
        self.journal = Journal([partial(self._jobs.add_step, claim)], claim.last_step)
        self._started = time.perf_counter()
        self._queries = 0
        self._tools: SharingTools | None = None
        self._is_stopped = False
        self._running: tuple[asyncio.AbstractEventLoop, anyio.CancelScope] | None = None

    @property
    def met_outage(self) -> bool:
        return bool(self._tools and self._tools.met_outage)

    def run(self, compiled: CompiledRunbook) -> Result | None:
        """None if it was stopped."""
        return anyio.run(self._until_stopped, compiled)

    def stop(self) -> None:
        """From any thread. Queries under way are cancelled."""
        self._is_stopped = True
        if self._running:
            loop, scope = self._running
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(scope.cancel)

    async def _until_stopped(self, compiled: CompiledRunbook) -> Result | None:
        with anyio.CancelScope() as scope:
            self._running = asyncio.get_running_loop(), scope
            if not self._is_stopped:
                return await self._conduct(compiled)
        return None

    async def _conduct(self, compiled: CompiledRunbook) -> Result:
        claim = self.claim
        if claim.last_step:
            self.journal.note("planner", "think", "plan", f"Resume, with {len(claim.known)} subtasks finished before.")
        tools = SharingTools(self._workspace.tools, self._workspace.store.answers, claim)
        self._tools = tools
        run, keep = replace(claim.run, request=await self._request(compiled, tools)), partial(self._keep, compiled)
        result = await conduct(self._workspace, compiled, run, tools, self.journal, keep, claim.known)
        result.usage = self._with_earlier(result.usage)
        if run.request.alerted:
            answer_alerts(result, run.request.alerted, SchedulerWords(compiled.language))
        return result

    async def _request(self, compiled: CompiledRunbook, tools: SharingTools) -> Request:
        """An alert's labels become filters here. Once the main tag has been fetched under them, they are final."""
        runbook, request = compiled.runbook, self.claim.run.request
        alerted = request.alerted
        if not (alerted and alerted.labels and runbook.dimensions) or compiled.plan.main in self.claim.known:
            return request
        dimensions = await Gatherer.of(runbook, request, tools, self.journal).dimensions()
        if isinstance(dimensions, Stuck) and tools.met_outage:
            raise WhysetError(dimensions.reason)
        if (fitted := with_fitting_filters(request, alerted, dimensions, SchedulerWords(compiled.language))) != request:
            self._jobs.amend(self.claim, fitted)
        return fitted

    def _keep(self, compiled: CompiledRunbook, name: str, fact: Fact) -> None:
        self._queries += name in compiled.plan.tags and fact.state == "fetched"
        self._jobs.add_fact(self.claim, name, fact, self._with_earlier(Usage(queries=self._queries)))

    def _with_earlier(self, usage: Usage) -> Usage:
        earlier, borrowed = self.claim.usage, self._tools.borrowed if self._tools else 0
        return replace(
            usage,
            model_calls=earlier.model_calls + usage.model_calls,
            queries=earlier.queries + max(usage.queries - borrowed, 0),
            seconds=round(earlier.seconds + time.perf_counter() - self._started, 3),
        )

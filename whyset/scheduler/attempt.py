"""One worker's attempt at a run that it has claimed."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import anyio

from whyset.planner.compiling import CompiledRunbook
from whyset.planner.running import conduct
from whyset.planner.workspace import Workspace
from whyset.rules.facts import Fact
from whyset.rules.result import Result, Usage
from whyset.steps import Journal
from whyset.store.jobs import Claim


class Attempt:
    def __init__(self, workspace: Workspace, claim: Claim) -> None:
        self.claim = claim
        self.met_outage = False
        self._workspace = workspace
        self._jobs = workspace.store.jobs
        self.journal = Journal([partial(self._jobs.add_step, claim)], claim.last_step)
        self._started = time.perf_counter()
        self._queries = 0
        self._is_stopped = False
        self._running: tuple[asyncio.AbstractEventLoop, anyio.CancelScope] | None = None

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
        keep = partial(self._keep, compiled)
        tools = self._workspace.tools
        result = await conduct(self._workspace, compiled, claim.run, tools, self.journal, keep, claim.known)
        result.usage = self._with_earlier(result.usage)
        return result

    def _keep(self, compiled: CompiledRunbook, name: str, fact: Fact) -> None:
        self._queries += name in compiled.plan.tags and fact.state == "fetched"
        self._jobs.add_fact(self.claim, name, fact, self._with_earlier(Usage(queries=self._queries)))

    def _with_earlier(self, usage: Usage) -> Usage:
        earlier = self.claim.usage
        return replace(
            usage,
            model_calls=earlier.model_calls + usage.model_calls,
            queries=earlier.queries + usage.queries,
            seconds=round(earlier.seconds + time.perf_counter() - self._started, 3),
        )

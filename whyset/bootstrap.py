"""Builds the whole from the settings, for the ways in. Nothing else may import this: it takes the parts it needs.

This is where every command enters the product, so each part is imported and opened only when it is first asked for.
`whyset plan` and `whyset check` load neither the store nor a client of the data.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import wraps
from typing import TYPE_CHECKING, Any, Self, TypeVar

from whyset.common.errors import InputError
from whyset.common.settings import EnvSettings, RunSettings, SchedulerSettings, Settings

if TYPE_CHECKING:
    from whyset.common.steps import Journal
    from whyset.executor.source import TagSource
    from whyset.mcp_servers.clickhouse.client import DataLink
    from whyset.mcp_servers.clickhouse.server import ClickHouseServer
    from whyset.mcp_servers.prometheus.server import PrometheusLink
    from whyset.rules.problems import Problem
    from whyset.runbooks.compiler import CompiledRunbook
    from whyset.runbooks.library import Library
    from whyset.runbooks.model import Runbook
    from whyset.runs.service import RunService
    from whyset.scheduler.service import Scheduler
    from whyset.store.store import Store
    from whyset.versions.releases import Releases
    from whyset.versions.resolver import Resolver

Part = TypeVar("Part")
Group = TypeVar("Group", bound=EnvSettings)


def _once(build: Callable[[Services], Part]) -> Callable[[Services], Part]:
    @wraps(build)
    def built(services: Services) -> Part:
        with services._lock:
            if build not in services._parts:
                services._parts[build] = build(services)
            part: Part = services._parts[build]
        return part

    return built


class Services:
    """Safe to share among threads. After `close`, a part is opened anew if it is asked for again."""

    def __init__(self, *given: EnvSettings, server: ClickHouseServer | None = None) -> None:
        """Groups of settings that are not `given` are read from the environment. The caller closes its `server`."""
        self._given: dict[type, Any] = {type(group): group for group in given}
        self._server = server
        self._parts: dict[object, Any] = {}
        self._lock = threading.RLock()
        self._opened = ExitStack()
        self.settings = self._group(Settings)

    @property
    @_once
    def store(self) -> Store:
        from whyset.store.store import Store

        return self._opened.enter_context(Store(self.settings))

    @property
    def library(self) -> Library:
        from whyset.runbooks.library import Library

        return Library(self.settings.runbooks)

    @property
    @_once
    def releases(self) -> Releases:
        from whyset.versions.releases import Releases

        return Releases(self.library, lambda: self.store, self._vet, needs_second=self.settings.second_approver)

    @property
    @_once
    def resolver(self) -> Resolver:
        from whyset.versions.resolver import Resolver

        return Resolver(self.library, self.releases, _compile_prose)

    @property
    @_once
    def data(self) -> DataLink:
        from whyset.mcp_servers.clickhouse.client import DataLink
        from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

        link = DataLink(self.settings, self._given.get(ClickHouseSettings), self._server)
        self._opened.callback(link.close)
        return link

    @property
    @_once
    def source(self) -> TagSource:
        from whyset.executor.promql_source import PrometheusSource
        from whyset.executor.source import ClickHouseSource
        from whyset.executor.sources import Sources
        from whyset.executor.tool_source import ToolSource
        from whyset.mcp_servers.others import read_servers

        self.data.has_data()  # A wrong setting is named now, and not as the failure of each query.
        tools = ToolSource(lambda: read_servers(self.settings.mcp_servers), self.data.audit)
        return Sources(ClickHouseSource(self.data.connect), PrometheusSource(self.prometheus.connect), tools)

    @property
    @_once
    def prometheus(self) -> PrometheusLink:
        from whyset.mcp_servers.prometheus.server import PrometheusLink
        from whyset.mcp_servers.prometheus.settings import PrometheusSettings

        remote = self.data.remote if self.settings.mcp_url else None
        return PrometheusLink(self._group(PrometheusSettings), self.data.audit, remote)

    @property
    @_once
    def runs(self) -> RunService:
        from whyset.runs.service import RunService

        settings = self._group(RunSettings)
        runs = RunService(self.store, self.releases, self.source, settings, lambda: self.scheduler.broker.nudge("work"))
        self._opened.callback(runs.close)
        return runs

    @property
    @_once
    def scheduler(self) -> Scheduler:
        from whyset.scheduler.service import Scheduler

        settings = self._group(SchedulerSettings)
        if settings.redis_url and not self.settings.database_url:
            advice = "Set it to a PostgreSQL database that they all reach, or unset WHYSET_REDIS_URL."
            raise InputError(f"WHYSET_REDIS_URL is for several processes, which need WHYSET_DATABASE_URL. {advice}")
        return Scheduler(self.store, self.releases, self.resolver, self.runs, self.source, settings)

    def close(self) -> None:
        with self._lock:
            self._opened.close()
            self._parts.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _vet(self, new: CompiledRunbook, live: CompiledRunbook | None, syntax_only: bool) -> list[Problem]:
        from whyset.authoring.vetting import unrunnable

        return unrunnable(new, live, lambda: self.source if self.data.has_data() else None, syntax_only=syntax_only)

    def _group(self, kind: type[Group]) -> Group:
        return self._given.get(kind) or kind.load()


def _compile_prose(runbook: Runbook, journal: Journal | None, remarks: Sequence[str]) -> CompiledRunbook | None:
    from whyset.llm.settings import ModelSettings

    if not ModelSettings.load().configured:
        return None
    import anyio

    from whyset.planner.agent import PlanningAgent

    return anyio.run(PlanningAgent.compile, runbook, journal, remarks)

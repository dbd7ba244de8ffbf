"""What a diagnosis needs from outside: settings, runbooks, the store and the data. Each is opened on first use."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import SecretStr

from whyset.common.errors import InputError
from whyset.common.settings import Settings
from whyset.mcp_servers.clickhouse.client import Holder, find_holder

if TYPE_CHECKING:
    from whyset.executor.source import ClickHouseTools
    from whyset.mcp_servers.clickhouse.server import ClickHouseServer
    from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
    from whyset.runbooks.library import Library
    from whyset.store.store import Store
    from whyset.versions.watcher import Watcher


class Workspace:
    """Safe to share among threads. `plan` and `check` touch neither store nor data, and so import neither."""

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        clickhouse: ClickHouseSettings | None = None,
        server: ClickHouseServer | None = None,
    ) -> None:
        """`server` is one that this process already runs; its owner closes it."""
        self.settings = settings or Settings.load()
        self._clickhouse = clickhouse
        self._given_server = self._server = server
        self._store: Store | None = None
        self._watcher: Watcher | None = None
        self._tools: ClickHouseTools | None = None
        self._holder: Holder | None = None
        self._lock = threading.RLock()
        self._opened = ExitStack()

    @property
    def library(self) -> Library:
        from whyset.runbooks.library import Library

        return Library(self.settings.runbooks)

    @property
    def store(self) -> Store:
        from whyset.store.store import Store

        with self._lock:
            self._store = self._store or self._opened.enter_context(Store(self.settings))
            return self._store

    @property
    def watcher(self) -> Watcher:
        from whyset.versions.watcher import Watcher

        with self._lock:
            self._watcher = self._watcher or Watcher(self)
            return self._watcher

    @property
    def clickhouse(self) -> ClickHouseSettings:
        from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

        self._clickhouse = self._clickhouse or ClickHouseSettings.load()
        return self._clickhouse

    @property
    def server(self) -> ClickHouseServer | None:
        """The ClickHouse tools in this process. None where `WHYSET_MCP_URL` puts them in another."""
        from whyset.mcp_servers.clickhouse.database import JsonLinesSink
        from whyset.mcp_servers.clickhouse.server import build_server

        with self._lock:
            if not (self._server or self.settings.mcp_url):
                audit = JsonLinesSink(self.clickhouse.audit_log or self.settings.home / "audit.jsonl")
                self._server = build_server(self.clickhouse, audit=audit)
                self._opened.callback(self._server.close)
            return self._server

    @property
    def holder(self) -> Holder | None:
        """The running `serve` that has the data, unless the settings ask for other data."""
        if self._server or self.settings.mcp_url or not (holder := find_holder(self.settings.home)):
            return None
        from whyset.mcp_servers.clickhouse.settings import IN_MEMORY

        wanted = self.clickhouse
        path = Path(wanted.chdb_data_path)
        if not wanted.is_embedded or (str(path) != IN_MEMORY and str(path.expanduser().resolve()) != holder.folder):
            return None
        if wanted.database not in (None, holder.database or "default"):
            raise InputError(
                f"`whyset serve` holds the chDB folder, with the database {holder.database or 'default'}, "
                f"but CLICKHOUSE_DATABASE is {wanted.database} here. Unset it, or give both the same."
            )
        return holder

    @property
    def has_data(self) -> bool:
        """False if no setting names any telemetry, which leaves an empty chDB in memory."""
        from whyset.mcp_servers.clickhouse.settings import IN_MEMORY

        if self.settings.mcp_url or self.holder:
            return True
        return not self.clickhouse.is_embedded or str(self.clickhouse.chdb_data_path) != IN_MEMORY

    @property
    def tools(self) -> ClickHouseTools:
        with self._lock:
            # A `serve` may have stopped or started again since the last time.
            holder = self.holder
            if self._tools is None or holder != self._holder:
                self._tools, self._holder = self._open_tools(holder), holder
            return self._tools

    def close(self) -> None:
        with self._lock:
            self._opened.close()
            self._store = self._watcher = self._tools = None
            self._server = self._given_server

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_tools(self, holder: Holder | None) -> ClickHouseTools:
        from whyset.executor.source import ClickHouseTools

        if holder:
            return ClickHouseTools.over_http(holder.url, SecretStr(holder.token))
        if server := self.server:
            return ClickHouseTools.in_process(server)
        return ClickHouseTools.over_http(str(self.settings.mcp_url), self.settings.mcp_token)

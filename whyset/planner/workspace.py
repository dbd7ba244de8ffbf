"""What a diagnosis needs from outside: settings, runbooks, the store and the data. Each is opened on first use."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from whyset.runbooks.library import Library
from whyset.settings import Settings

if TYPE_CHECKING:
    from whyset.executor.tools import ClickHouseTools
    from whyset.mcp_servers.clickhouse.server import ClickHouseServer
    from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
    from whyset.store.store import Store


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
        self.library = Library(self.settings.runbooks)
        self._clickhouse = clickhouse
        self._server = server
        self._store: Store | None = None
        self._tools: ClickHouseTools | None = None
        self._lock = threading.Lock()
        self._opened = ExitStack()

    @property
    def store(self) -> Store:
        from whyset.store.store import Store

        with self._lock:
            self._store = self._store or self._opened.enter_context(Store(self.settings))
            return self._store

    @property
    def tools(self) -> ClickHouseTools:
        with self._lock:
            self._tools = self._tools or self._open_tools()
            return self._tools

    def close(self) -> None:
        with self._lock:
            self._opened.close()
            self._store = self._tools = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_tools(self) -> ClickHouseTools:
        from whyset.executor.tools import ClickHouseTools
        from whyset.mcp_servers.clickhouse.audit import JsonLinesSink
        from whyset.mcp_servers.clickhouse.server import build_server
        from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

        if self._server:
            return ClickHouseTools.in_process(self._server)
        if self.settings.mcp_url:
            return ClickHouseTools.over_http(self.settings.mcp_url, self.settings.mcp_token or self.settings.api_token)
        clickhouse = self._clickhouse or ClickHouseSettings.load()
        server = build_server(
            clickhouse, audit=JsonLinesSink(clickhouse.audit_log or self.settings.home / "audit.jsonl")
        )
        self._opened.callback(server.close)
        return ClickHouseTools.in_process(server)

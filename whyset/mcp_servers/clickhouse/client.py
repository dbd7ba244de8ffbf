"""How a process reaches the ClickHouse tools: its own server, the one at `WHYSET_MCP_URL`, or a running `serve`.

chDB lets one process hold a folder. While `serve` holds it, a marker in `WHYSET_HOME` leads commands to its /mcp.
"""

import fcntl
import json
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from mcp import Client
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, Implementation, InputRequiredResult, Tool
from pydantic import SecretStr

from whyset.common.errors import InputError
from whyset.common.settings import Settings
from whyset.mcp_servers.audit import JsonLinesSink
from whyset.mcp_servers.clickhouse.server import ClickHouseServer
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings, QueryLimit
from whyset.mcp_servers.client import Remote, bearer, in_process
from whyset.mcp_servers.errors import QueryError
from whyset.mcp_servers.tools import tool_error
from whyset.mcp_servers.transport import caller_of

_MARKER = "serve.json"

# The server stops a slow query itself, so a little after that, one that has not answered has gone silent.
GRACE_SECONDS = 10

SCHEMA_TOOLS = frozenset({"list_databases", "list_tables", "describe_table"})
DATA_TOOLS = SCHEMA_TOOLS | {"run_query", "run_select_query", "run_tag_query", "run_chdb_select_query"}


@dataclass(frozen=True)
class Holder:
    url: str
    token: str = field(repr=False)
    folder: str
    database: str | None

    def remote(self, seconds: float) -> "Remote":
        return Remote(self.url, bearer(SecretStr(self.token)), seconds, "`whyset serve`, which has the data,")


@contextmanager
def announced(home: Path, holder: Holder) -> Iterator[None]:
    """The marker counts only while it is locked, and the lock ends with the process, however that ends."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = home / _MARKER
    with NamedTemporaryFile("w", encoding="utf-8", dir=home, prefix=_MARKER, delete=False) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(asdict(holder), file)
        file.flush()
        Path(file.name).replace(marker)
        try:
            yield
        finally:
            if marker.exists() and os.path.samestat(marker.stat(), os.fstat(file.fileno())):
                marker.unlink()


def find_holder(home: Path) -> Holder | None:
    try:
        with (home / _MARKER).open(encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Holder(**json.load(file))
    except OSError:
        pass
    return None


class DataLink:
    """Safe to share among threads."""

    def __init__(
        self, settings: Settings, clickhouse: ClickHouseSettings | None = None, server: ClickHouseServer | None = None
    ) -> None:
        """`server` is one that this process already runs; its owner closes it."""
        self._settings, self._clickhouse = settings, clickhouse
        self._given_server = self._server = server
        self._lock = threading.Lock()

    @cached_property
    def clickhouse(self) -> ClickHouseSettings:
        """Read late: with `WHYSET_MCP_URL`, whatever `CLICKHOUSE_*` holds is another program's business."""
        return self._clickhouse or ClickHouseSettings.load()

    @property
    def audit(self) -> JsonLinesSink:
        chosen = None if self._settings.mcp_url else self.clickhouse.audit_log
        return JsonLinesSink(chosen or self._settings.home / "audit.jsonl")

    @property
    def server(self) -> ClickHouseServer | None:
        """The tools in this process. None where `WHYSET_MCP_URL` puts them in another."""
        with self._lock:
            if not (self._server or self._settings.mcp_url):
                self._server = ClickHouseServer(self.clickhouse, self.audit)
            return self._server

    @cached_property
    def remote(self) -> "Remote":
        return Remote(str(self._settings.mcp_url), bearer(self._settings.mcp_token), self.deadline)

    @cached_property
    def deadline(self) -> float:
        """Seconds for one call to another process."""
        return self._settings.mcp_timeout or (self._clickhouse or QueryLimit.load()).query_timeout + GRACE_SECONDS

    @property
    def holder(self) -> Holder | None:
        """The running `serve` that has the data, unless the settings ask for other data."""
        if self._server or self._settings.mcp_url or not (holder := find_holder(self._settings.home)):
            return None
        wanted = self.clickhouse
        if not wanted.is_embedded or wanted.chdb_folder not in (None, Path(holder.folder)):
            return None
        if wanted.database not in (None, holder.database or "default"):
            raise InputError(
                f"`whyset serve` holds the chDB folder, with the database {holder.database or 'default'}, "
                f"but CLICKHOUSE_DATABASE is {wanted.database} here. Unset it, or give both the same."
            )
        return holder

    def has_data(self) -> bool:
        """False if no setting names any telemetry, which leaves an empty chDB in memory. Raises for a wrong one."""
        if self._settings.mcp_url or self.holder:
            return True
        return not self.clickhouse.is_embedded or self.clickhouse.chdb_folder is not None

    def connect(self) -> AbstractAsyncContextManager[Client]:
        """Decided at each call, since a `serve` comes and goes. Raises QueryError."""
        if holder := self.holder:
            return holder.remote(self.deadline).connect()
        return in_process(server) if (server := self.server) else self.remote.connect()

    def close(self) -> None:
        if self._server and not self._given_server:
            self._server.close()


class Relay:
    """The ClickHouse tools of another server. Its audit gets the caller's name as the client's."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    async def list_tools(self) -> list[Tool]:
        async with self._connect("whyset") as client:
            return [tool for tool in (await client.list_tools()).tools if tool.name in DATA_TOOLS]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context[Any, Any]) -> CallToolResult:
        async with self._connect(f"whyset for {caller_of(context)}") as client:
            result = await client.call_tool(name, arguments)
        return CallToolResult(
            content=result.content, structured_content=result.structured_content, is_error=result.is_error
        )

    def _connect(self, name: str) -> AbstractAsyncContextManager[Client]:
        return self._remote.connect(Implementation(name=name, version=version("whyset")))


class BorrowingServer(ClickHouseServer):
    """For `whyset mcp`. While a `serve` holds the chDB folder, queries go through it, under its guard and limits."""

    def __init__(self, link: DataLink) -> None:
        super().__init__(link.clickhouse, link.audit)
        self._link = link
        self._has_allowlist = bool(link.clickhouse.allowed_databases or link.clickhouse.allowed_tables)

    async def is_healthy(self) -> bool:
        try:
            relay = self._relay()
            return bool(await relay.list_tools()) if relay else await super().is_healthy()
        except QueryError:
            return False

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            if name in DATA_TOOLS and context and (relay := self._relay()):
                return await relay.call_tool(name, arguments, context)
        except QueryError as error:
            return tool_error(error)
        return await super().call_tool(name, arguments, context)

    def _relay(self) -> Relay | None:
        """Looked for at each call: an MCP client keeps this process for days, and `serve` comes and goes."""
        try:
            holder = self._link.holder
        except InputError as error:
            raise QueryError("unavailable", str(error)) from None
        if holder is None:
            return None
        if self._has_allowlist:
            raise QueryError(
                "unavailable",
                "`whyset serve` holds the chDB folder, and would not apply this server's allowlist. "
                "Connect to its /mcp instead, or stop it.",
            )
        return Relay(holder.remote(self._link.deadline))

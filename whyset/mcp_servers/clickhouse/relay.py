"""Passes the ClickHouse tools on to the process that has the data."""

from contextlib import AbstractAsyncContextManager
from importlib.metadata import version
from typing import Any

from mcp import Client
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, Implementation, InputRequiredResult, TextContent, Tool
from pydantic import SecretStr

from whyset.bootstrap import Workspace
from whyset.common.errors import InputError
from whyset.mcp_servers.clickhouse.client import Holder, Remote
from whyset.mcp_servers.clickhouse.database import JsonLinesSink
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.mcp_servers.clickhouse.server import ClickHouseServer
from whyset.mcp_servers.transport import caller_of

SCHEMA_TOOLS = frozenset({"list_databases", "list_tables", "describe_table"})
DATA_TOOLS = SCHEMA_TOOLS | {"run_query", "run_select_query", "run_tag_query", "run_chdb_select_query"}


def tool_error(error: QueryError) -> CallToolResult:
    text = TextContent(type="text", text=str(error))
    return CallToolResult(content=[text], structured_content={"error": error.as_json()}, is_error=True)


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

    def __init__(self) -> None:
        self._place = place = Workspace()
        data = place.clickhouse
        super().__init__(data, JsonLinesSink(data.audit_log or place.settings.home / "audit.jsonl"))
        self._has_allowlist = bool(data.allowed_databases or data.allowed_tables)
        self._relays: dict[Holder, Relay] = {}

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
            holder = self._place.holder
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
        if holder not in self._relays:
            remote = Remote(holder.url, SecretStr(holder.token), "`whyset serve`, which has the data,")
            self._relays = {holder: Relay(remote)}
        return self._relays[holder]

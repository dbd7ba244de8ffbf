"""Passes the ClickHouse tools on to the process that has the data."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, Implementation, InputRequiredResult, TextContent, Tool
from pydantic import SecretStr

from whyset.errors import InputError
from whyset.mcp_servers.clickhouse.audit import JsonLinesSink
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.mcp_servers.clickhouse.server import ClickHouseServer
from whyset.mcp_servers.identity import caller_of
from whyset.planner.holder import Holder
from whyset.planner.workspace import Workspace

SCHEMA_TOOLS = frozenset({"list_databases", "list_tables", "describe_table"})
DATA_TOOLS = SCHEMA_TOOLS | {"run_query", "run_select_query", "run_tag_query", "run_chdb_select_query"}


def tool_error(error: QueryError) -> CallToolResult:
    text = TextContent(type="text", text=str(error))
    return CallToolResult(content=[text], structured_content={"error": error.as_json()}, is_error=True)


class Relay:
    """The ClickHouse tools of another server. Its audit gets the caller's name as the client's."""

    def __init__(self, url: str, token: SecretStr | None, name: str = "The MCP server at WHYSET_MCP_URL") -> None:
        self._url = url
        self._name = name
        self._headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
        self._certificates = httpx2.create_ssl_context()

    async def list_tools(self) -> list[Tool]:
        async with self._connect("whyset") as client:
            return [tool for tool in (await client.list_tools()).tools if tool.name in DATA_TOOLS]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context[Any, Any]) -> CallToolResult:
        async with self._connect(f"whyset for {caller_of(context)}") as client:
            result = await client.call_tool(name, arguments)
        return CallToolResult(
            content=result.content, structured_content=result.structured_content, is_error=result.is_error
        )

    @asynccontextmanager
    async def _connect(self, name: str) -> AsyncIterator[Client]:
        info, timeout = Implementation(name=name, version=version("whyset")), httpx2.Timeout(600, connect=5)
        try:
            async with httpx2.AsyncClient(headers=self._headers, timeout=timeout, verify=self._certificates) as http:
                transport = streamable_http_client(self._url, http_client=http, max_sse_event_size=None)
                async with Client(transport, client_info=info, validate_tool_results=False, cache=None) as client:
                    yield client
        except* (MCPError, httpx2.HTTPError, OSError):
            pass
        else:
            return
        raise QueryError("transient", f"{self._name} can't be reached. Run `whyset doctor`.")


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
            self._relays = {holder: Relay(holder.url, SecretStr(holder.token), "`whyset serve`, which has the data,")}
        return self._relays[holder]

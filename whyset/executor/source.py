"""The executors' only way to the data: an MCP client of the ClickHouse server."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Self

from anyio.lowlevel import checkpoint
from mcp import Client, MCPError
from mcp.server.mcpserver import MCPServer
from mcp.types import TextContent
from pydantic import SecretStr
from pydantic_core import from_json

from whyset.common.tracing import span
from whyset.mcp_servers.clickhouse.client import Remote
from whyset.mcp_servers.clickhouse.errors import Kind, QueryError


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False


class ClickHouseTools:
    """Connects for each call, so that a retry after a dropped connection is just another call."""

    def __init__(self, connect: Callable[[], AbstractAsyncContextManager[Client]]) -> None:
        self._connect = connect

    @classmethod
    def in_process(cls, server: MCPServer[Any]) -> Self:
        @asynccontextmanager
        async def connect() -> AsyncIterator[Client]:
            is_closed = False
            try:
                async with Client(server, validate_tool_results=False, cache=None) as client:
                    yield client
            except* MCPError:
                is_closed = True
            if is_closed:
                # A cancellation can reach the server's task first, and must not be taken for a failure.
                await checkpoint()
                raise QueryError("transient", "The MCP server closed the connection.")

        return cls(connect)

    @classmethod
    def over_http(cls, url: str, token: SecretStr | None) -> Self:
        return cls(Remote(url, token).connect)

    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        """Under the tag limits. Raises QueryError."""
        with span("query"):
            reply = await self.call("run_tag_query", {"query": sql, "params": params})
        return Table(reply["columns"], reply["rows"], reply["truncated"])

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        """The tool's JSON reply. Raises QueryError."""
        async with self._connect() as client:
            result = await client.call_tool(tool, arguments)
        text = next((part.text for part in result.content if isinstance(part, TextContent)), "")
        if result.is_error:
            error = (result.structured_content or {}).get("error", {})
            kind: Kind = error.get("kind", "unavailable")
            raise QueryError(kind, text, policy=error.get("policy"))
        return from_json(text)

"""The executors' only way to the data: an MCP client of the ClickHouse server."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Self

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import MCPServer
from mcp.types import TextContent
from pydantic import SecretStr
from pydantic_core import from_json

from whyset.mcp_servers.clickhouse.errors import Kind, QueryError
from whyset.tracing import span

_CLIENT_OPTIONS: dict[str, Any] = {"validate_tool_results": False, "cache": None}
# The server stops a slow query itself. This is for a server that has gone silent.
_HTTP_TIMEOUT = httpx2.Timeout(600, connect=5)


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
        return cls(lambda: Client(server, **_CLIENT_OPTIONS))

    @classmethod
    def over_http(cls, url: str, token: SecretStr | None) -> Self:
        headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
        certificates = httpx2.create_ssl_context()

        @asynccontextmanager
        async def connect() -> AsyncIterator[Client]:
            hooks = {"response": [_refuse_for_good]}
            async with (
                httpx2.AsyncClient(
                    headers=headers, timeout=_HTTP_TIMEOUT, verify=certificates, event_hooks=hooks
                ) as http,
                Client(
                    streamable_http_client(url, http_client=http, max_sse_event_size=None), **_CLIENT_OPTIONS
                ) as client,
            ):
                yield client

        return cls(connect)

    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        """Under the tag limits. Raises QueryError."""
        with span("query"):
            reply = await self.call("run_tag_query", {"query": sql, "params": params})
        return Table(reply["columns"], reply["rows"], reply["truncated"])

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        """The tool's JSON reply. Raises QueryError."""
        failure = None
        try:
            async with self._connect() as client:
                result = await client.call_tool(tool, arguments)
        except* QueryError as refusals:
            failure = refusals.exceptions[0]
        except* (MCPError, httpx2.HTTPError, OSError):
            failure = QueryError("transient", "The MCP server can't be reached. Check that it is up at WHYSET_MCP_URL.")
        if failure:
            while isinstance(failure, ExceptionGroup):
                failure = failure.exceptions[0]
            raise failure
        text = next((part.text for part in result.content if isinstance(part, TextContent)), "")
        if result.is_error:
            error = (result.structured_content or {}).get("error", {})
            kind: Kind = error.get("kind", "unavailable")
            raise QueryError(kind, text, policy=error.get("policy"))
        return from_json(text)


async def _refuse_for_good(response: httpx2.Response) -> None:
    """The SDK folds every HTTP status into one error, and these are not worth a retry."""
    if response.request.method == "POST" and response.status_code in (401, 403, 404, 421):
        advice = "Check WHYSET_MCP_URL (it ends in /mcp) and WHYSET_MCP_TOKEN."
        raise QueryError("unavailable", f"The MCP server answered HTTP {response.status_code}. {advice}")

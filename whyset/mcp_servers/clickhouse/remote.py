"""A client's connection to the ClickHouse tools of another process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation
from pydantic import SecretStr

from whyset.mcp_servers.clickhouse.errors import QueryError

# The server stops a slow query itself. This is for a server that has gone silent.
_TIMEOUT = httpx2.Timeout(600, connect=5)


class Remote:
    def __init__(self, url: str, token: SecretStr | None, name: str = "The MCP server at WHYSET_MCP_URL") -> None:
        self._url, self._name = url, name
        self._headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
        self._certificates = httpx2.create_ssl_context()

    @asynccontextmanager
    async def connect(self, info: Implementation | None = None) -> AsyncIterator[Client]:
        """Raises QueryError."""
        failure: BaseException | None = None
        try:
            async with httpx2.AsyncClient(
                headers=self._headers,
                timeout=_TIMEOUT,
                verify=self._certificates,
                event_hooks={"response": [_refuse_for_good]},
            ) as http:
                transport = streamable_http_client(self._url, http_client=http, max_sse_event_size=None)
                async with Client(transport, client_info=info, validate_tool_results=False, cache=None) as client:
                    yield client
        except* QueryError as refusals:
            failure = refusals
        except* (MCPError, httpx2.HTTPError, OSError):
            failure = failure or QueryError("transient", f"{self._name} can't be reached. Run `whyset doctor`.")
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        if failure:
            raise failure


async def _refuse_for_good(response: httpx2.Response) -> None:
    """The SDK folds every HTTP status into one error, and these are not worth a retry."""
    if response.request.method == "POST" and response.status_code in (401, 403, 404, 421):
        advice = "Check WHYSET_MCP_URL (it ends in /mcp) and WHYSET_MCP_TOKEN."
        raise QueryError("unavailable", f"The MCP server answered HTTP {response.status_code}. {advice}")

"""Connections to MCP servers, in this process or another. Each failure is a QueryError."""

import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import Any

import anyio
import httpx2
from anyio.lowlevel import checkpoint
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import MCPServer
from mcp.types import Implementation
from pydantic import SecretStr

from whyset.mcp_servers.errors import SILENT, QueryError

CONNECT_SECONDS = 5


@asynccontextmanager
async def in_process(server: MCPServer[Any]) -> AsyncIterator[Client]:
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


def bearer(token: SecretStr | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}


class Remote:
    """A server over streamable HTTP. The texts say, in a failure, which it is and what to set."""

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str],
        seconds: float,
        name: str = "The MCP server at WHYSET_MCP_URL",
        address: str = "WHYSET_MCP_URL (it ends in /mcp) and WHYSET_MCP_TOKEN",
        timeout: str = "WHYSET_MCP_TIMEOUT",
    ) -> None:
        self._url, self._headers, self._seconds = url, dict(headers), seconds
        self._name, self._address, self._timeout = name, address, timeout

    @asynccontextmanager
    async def connect(self, info: Implementation | None = None) -> AsyncIterator[Client]:
        with guarded(self._name, self._seconds, self._timeout):
            async with httpx2.AsyncClient(
                headers=self._headers,
                timeout=httpx2.Timeout(self._seconds + 1, connect=CONNECT_SECONDS),
                verify=certificates(),
                event_hooks={"response": [self._refuse_for_good]},
            ) as http:
                transport = streamable_http_client(self._url, http_client=http, max_sse_event_size=None)
                async with Client(transport, client_info=info, validate_tool_results=False, cache=None) as client:
                    yield client

    async def _refuse_for_good(self, response: httpx2.Response) -> None:
        """The SDK folds every HTTP status into one error, and these are not worth a retry."""
        if response.request.method == "POST" and (status := response.status_code) in (401, 403, 404, 421):
            raise QueryError("unavailable", f"The MCP server answered HTTP {status}. Check {self._address}.")


@contextmanager
def guarded(name: str, seconds: float, setting: str) -> Iterator[None]:
    """The deadline is for all that is done with a client, since pings renew a read's."""
    failure: BaseException | None = None
    with anyio.move_on_after(seconds) as deadline:
        try:
            yield
        except* QueryError as refusals:
            failure = refusals
        except* (MCPError, httpx2.HTTPError, OSError):
            failure = failure or QueryError("transient", f"{name} can't be reached. Run `whyset doctor`.")
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    if failure:
        raise failure
    if deadline.cancelled_caught:
        advice = f"Run `whyset doctor`. If its queries may take longer, raise {setting}."
        raise QueryError("transient", f"{name} did not answer within {seconds:g} s. {advice}", policy=SILENT)


@cache
def certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()

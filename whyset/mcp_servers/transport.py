"""Serving any MCP server over stdio, streamable HTTP or legacy SSE."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route

from whyset.errors import InputError
from whyset.listening import as_url_host, listen
from whyset.mcp_servers.gate import Gate, Identify, anyone, bearer_token
from whyset.mcp_servers.stdio import serve_stdio
from whyset.mcp_servers.transport_settings import TransportSettings

HealthCheck = Callable[[], Awaitable[bool]]

LOOPBACK_HOSTS = ("127.0.0.1", "127.0.0.1:*", "localhost", "localhost:*", "[::1]", "[::1]:*")
_SHUTDOWN_SECONDS = 3


def http_app(
    server: MCPServer[Any],
    identify: Identify,
    *,
    allowed_hosts: Sequence[str] = LOOPBACK_HOSTS,
    allowed_origins: Sequence[str] = (),
    is_healthy: HealthCheck | None = None,
    sse: bool = False,
) -> Starlette:
    """The server at `/mcp`, or with `sse` at `/sse`, behind the gate; with `is_healthy`, an open `/health` too."""
    gate_checks_headers = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    inner = (server.sse_app if sse else server.streamable_http_app)(transport_security=gate_checks_headers)

    async def health(_: Request) -> PlainTextResponse:
        # Anyone can read this, so the cause goes only to the log.
        if is_healthy and await is_healthy():
            return PlainTextResponse("OK")
        return PlainTextResponse("ERROR. The database is not answering. See the server's log.", 503)

    gated = Mount("", Gate(inner, identify, allowed_hosts, allowed_origins))
    routes = [Route("/health", health), gated] if is_healthy else [gated]
    return Starlette(routes=routes, lifespan=inner.router.lifespan_context)


def serve(server: MCPServer[Any], settings: TransportSettings, is_healthy: HealthCheck) -> None:
    """Serve until the client hangs up or the process is told to stop."""
    if settings.server_transport == "stdio":
        asyncio.run(serve_stdio(server))
        return
    import uvicorn

    sse = settings.server_transport == "sse"
    app = http_app(
        server,
        _authentication(settings),
        allowed_hosts=_allowed_hosts(settings),
        allowed_origins=settings.allowed_origins,
        is_healthy=is_healthy,
        sse=sse,
    )
    with listen(settings.bind_host, settings.bind_port) as listener:
        address = f"{as_url_host(settings.bind_host)}:{listener.getsockname()[1]}"
        print(f"Serving MCP at http://{address}/{'sse' if sse else 'mcp'}", file=sys.stderr, flush=True)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        uvicorn.Server(config).run([listener])


def _authentication(settings: TransportSettings) -> Identify:
    token = settings.auth_token.get_secret_value().strip() if settings.auth_token else ""
    if token and settings.auth_disabled:
        raise InputError("CLICKHOUSE_MCP_AUTH_TOKEN and CLICKHOUSE_MCP_AUTH_DISABLED are both set. Unset one.")
    if not token and not settings.auth_disabled:
        raise InputError(
            "Serving over the network needs a bearer token. Set CLICKHOUSE_MCP_AUTH_TOKEN, "
            "or for development CLICKHOUSE_MCP_AUTH_DISABLED=true."
        )
    return bearer_token(token) if token else anyone


def _allowed_hosts(settings: TransportSettings) -> Sequence[str]:
    if settings.allowed_hosts:
        return settings.allowed_hosts
    host = as_url_host(settings.bind_host.lower())
    if host in ("0.0.0.0", "[::]", ""):
        raise InputError(
            "To listen on every address, set CLICKHOUSE_MCP_ALLOWED_HOSTS to the names that clients use, "
            "such as mcp.example.com:8000."
        )
    return LOOPBACK_HOSTS if host in LOOPBACK_HOSTS else (host, f"{host}:*")

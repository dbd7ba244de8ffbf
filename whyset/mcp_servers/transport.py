"""Serving any MCP server over stdio, streamable HTTP or legacy SSE, and knowing who calls it."""

import hmac
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from whyset.common.errors import InputError, WhysetError
from whyset.common.settings import TransportSettings

# The transport's gate puts the caller's name in the ASGI scope under this key. A client can't write there.
CALLER_KEY = "whyset.caller"

# Gives the caller's name for the audit record, or None to turn the request away.
Identify = Callable[[Request], Awaitable[str | None]]

HealthCheck = Callable[[], Awaitable[bool]]

LOOPBACK_HOSTS = ("127.0.0.1", "127.0.0.1:*", "localhost", "localhost:*", "[::1]", "[::1]:*")
_SHUTDOWN_SECONDS = 3


def caller_of(ctx: Context) -> str:
    """The name that authentication gave the caller; "local" over stdio or in process."""
    request = ctx.request_context.request
    return "local" if request is None else str(request.scope.get(CALLER_KEY, "anonymous"))


def client_of(ctx: Context) -> str | None:
    """What the MCP client calls itself."""
    params = ctx.session.client_params
    return params.client_info.name[:100] if params else None


def bearer_token(token: str) -> Identify:
    async def identify(request: Request) -> str | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        right = hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
        return f"token@{_address(request)}" if right and scheme.lower() == "bearer" else None

    return identify


async def anyone(request: Request) -> str:
    return f"anonymous@{_address(request)}"


def _address(request: Request) -> str:
    return request.client.host if request.client else "unknown"


class Gate:
    def __init__(self, app: ASGIApp, identify: Identify, hosts: Sequence[str], origins: Sequence[str]) -> None:
        self._app = app
        self._identify = identify
        self._headers = TransportSecurityMiddleware(
            TransportSecuritySettings(allowed_hosts=list(hosts), allowed_origins=list(origins))
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        rejection = await self._admit(Request(scope)) if scope["type"] == "http" else None
        await (rejection or self._app)(scope, receive, send)

    async def _admit(self, request: Request) -> Response | None:
        if rejection := await self._headers.validate_request(request):
            return rejection
        caller = await self._identify(request)
        if caller is None:
            body = {"error": "invalid_token", "error_description": "Send the header Authorization: Bearer <token>."}
            return JSONResponse(body, 401, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
        request.scope[CALLER_KEY] = caller
        return None


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise WhysetError(f"Can't listen on {host}:{port}: {cause}. Choose another --host or --port.") from None
    # Connections inherit this. Without it a reply's second packet waits 40 ms for the first one's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def as_url_host(host: str) -> str:
    return f"[{host.strip('[]')}]" if ":" in host else host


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
        # The SDK reads stdin on a thread that nothing interrupts, and Python would wait for that after a Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        server.run("stdio")
        return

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

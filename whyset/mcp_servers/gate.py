"""What a request must pass to reach an MCP server over the network: host, origin and identity."""

import hmac
from collections.abc import Awaitable, Callable, Sequence

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from whyset.mcp_servers.identity import CALLER_KEY

# Gives the caller's name for the audit record, or None to turn the request away.
Identify = Callable[[Request], Awaitable[str | None]]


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

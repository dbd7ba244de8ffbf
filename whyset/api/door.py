"""What every request passes before it is read: who sends it, how often, and how much."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyset.api.access import LOCAL, SCOPE_KEY, Access, Caller, is_alert
from whyset.api.errors import error_response, unauthorised
from whyset.api.settings import ServiceSettings

# FastAPI parses a body before it checks a route's dependencies, and a stranger mustn't make it parse a large one.
_STRANGER_BYTES = 16_384


class Door:
    """Roles are each route's own business: see `dependencies`."""

    def __init__(self, app: ASGIApp, access: Access, settings: ServiceSettings) -> None:
        self._app, self._access, self._max_bytes = app, access, settings.max_body_bytes
        self._rate = RateLimitItemPerMinute(settings.rate_limit)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] != "/health" and not scope["path"].startswith("/static/"):
            request = Request(scope)
            try:
                receive = await self._admit(request, receive)
            except (HTTPException, SQLAlchemyError) as error:
                await error_response(request, error)(scope, receive, send)
                return
        await self._app(scope, receive, send)

    async def _admit(self, request: Request, receive: Receive) -> Receive:
        caller = request.scope[SCOPE_KEY] = await self._access.identify(request)
        if not _is_unlimited(caller, request.scope):
            self._count(f"token {caller.name}" if caller else f"address {request.client and request.client.host}")
        limit = self._max_bytes if caller else _STRANGER_BYTES
        too_large = HTTPException(413, f"The body is over the limit of {limit:,} bytes (WHYSET_MAX_BODY_BYTES).")
        refusal = too_large if caller else unauthorised()
        declared = request.headers.get("content-length", "")
        if declared.isdecimal() and (len(declared) > 18 or int(declared) > limit):
            raise refusal
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise refusal
            return message

        return limited

    def _count(self, who: str) -> None:
        if self._rate.amount and not self._limiter.hit(self._rate, who):
            seconds = max(1, math.ceil(self._limiter.get_window_stats(self._rate, who).reset_time - time.time()))
            message = (
                f"Over the limit of {self._rate.amount:,} requests a minute (WHYSET_RATE_LIMIT). Wait {seconds} s."
            )
            raise HTTPException(429, message, {"Retry-After": str(seconds)})


def _is_unlimited(caller: Caller | None, scope: Scope) -> bool:
    """A backtest on this machine makes thousands of queries a minute, and a sender of alerts doesn't retry a 429."""
    return caller is LOCAL or (caller is not None and caller.has("operator") and is_alert(scope))

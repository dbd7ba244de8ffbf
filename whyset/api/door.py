"""What every request passes before a route sees it: who sends it, how often, how much, and whether it can be stored."""

import math
import re
import time
from collections.abc import Iterator
from typing import Any

from fastapi.exceptions import RequestValidationError
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyset.api.access import LOCAL, SCOPE_KEY, Access, Caller, is_alert
from whyset.api.errors import error_response, unauthorised
from whyset.common.settings import ServiceSettings

# FastAPI parses a body before it checks a route's dependencies, and a stranger mustn't make it parse a large one.
_STRANGER_BYTES = 16_384

MAX_NESTING = 50

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Path = tuple[str | int, ...]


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


async def screen_address(request: Request) -> None:
    for place, values in (("path", request.path_params.items()), ("query", request.query_params.multi_items())):
        for name, value in values:
            _refuse(value, (place, name))


async def screen_body(request: Request) -> None:
    if (body := await _json_of(request)) is not None:
        await run_in_threadpool(_refuse, body, ("body",))


async def mend_body(request: Request) -> None:
    """For alerts. Their sender can't correct a request, so one stray character must not lose a whole group."""
    if isinstance(body := await _json_of(request), dict):
        # The route validates this very object next.
        mended = await run_in_threadpool(_mended, body, MAX_NESTING)
        body.clear()
        body.update(mended)


async def _json_of(request: Request) -> object:
    try:
        return await request.json() if "json" in request.headers.get("content-type", "").lower() else None
    except (ValueError, RecursionError):
        return None  # A route that wants a body has said so by now.


def _mended(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_mended(name, 0): _mended(each, depth - 1) for name, each in value.items()} if depth else None
    if isinstance(value, list):
        return [_mended(each, depth - 1) for each in value] if depth else None
    return value


def _refuse(value: object, path: Path) -> None:
    for place, message in _faults(value, path):
        raise RequestValidationError([{"type": "value_error", "loc": place, "msg": message}])


def _faults(value: object, path: Path) -> Iterator[tuple[Path, str]]:
    if len(path) > MAX_NESTING:
        yield path[:2], f"This nests deeper than the limit of {MAX_NESTING} levels"
    elif isinstance(value, str) and (found := _UNSTORABLE.search(value)):
        what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        yield path, f"This holds {what}, at position {found.start()}. Remove it"
    elif isinstance(value, float) and not math.isfinite(value):
        yield path, "This is not a finite number"
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _faults(name, path)
            yield from _faults(each, (*path, name))
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from _faults(each, (*path, index))

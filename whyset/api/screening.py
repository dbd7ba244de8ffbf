"""Refuses what JSON and URLs can carry but databases and replies can't, before any route sees it."""

import math
import re
from collections.abc import Iterator
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

MAX_NESTING = 50

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Path = tuple[str | int, ...]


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

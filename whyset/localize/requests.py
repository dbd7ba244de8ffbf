"""Localising for a caller, who gives a query or the text of a file."""

from collections.abc import Sequence
from datetime import UTC, timedelta

import anyio.to_thread

from whyset.common.errors import InputError, WhysetError
from whyset.common.times import parse_time, window_between
from whyset.executor.source import TagSource
from whyset.localize.files import read_csv
from whyset.localize.measure import Localization, Measure
from whyset.localize.method import localize
from whyset.localize.queries import localize_rows, summed
from whyset.mcp_servers.errors import QueryError

DEFAULT_WINDOW = timedelta(minutes=15)


async def localize_query(
    source: TagSource, sql: str, measure: Measure, only: Sequence[str], start: str | None, end: str | None
) -> Localization:
    """`start` and `end` fill the query's placeholders, if it has any."""
    window = window_between(
        None if start is None else parse_time(start, UTC, "start"),
        None if end is None else parse_time(end, UTC, "end"),
        DEFAULT_WINDOW,
        timedelta(0),
    )
    params = {"start": window.start.isoformat(), "end": window.end.isoformat()}
    try:
        table = await summed(lambda text: source.query(text, params), sql, measure, only)
    except QueryError as error:
        raise (InputError if error.kind in ("query", "refused") else WhysetError)(str(error)) from None
    return await anyio.to_thread.run_sync(localize_rows, table, measure)


async def localize_given(
    source: TagSource,
    query: str | None,
    csv: str | None,
    measure: Measure,
    only: Sequence[str],
    start: str | None,
    end: str | None,
) -> Localization:
    """For a caller that sends either a query or the text of a file."""
    if query and csv is None:
        return await localize_query(source, query, measure, only, start, end)
    if csv is None or query or start or end:
        raise InputError("Give either `csv`, or `query` with its `start` and `end` if it needs them.")

    text = csv.removeprefix("\ufeff")
    return await anyio.to_thread.run_sync(lambda: localize(read_csv(text, measure, only)))

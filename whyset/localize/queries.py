"""Localizing a metric that a query gives. The database sums it, so only the leaves travel."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, timedelta
from functools import partial

import anyio.to_thread

from whyset.bootstrap import Workspace
from whyset.common.errors import InputError, WhysetError
from whyset.common.times import parse_time, window_between
from whyset.executor.pushdown import as_subquery
from whyset.executor.source import ClickHouseTools, Table
from whyset.executor.sql_text import identifier
from whyset.localize.measure import Localization, Measure
from whyset.localize.method import localize
from whyset.localize.table import table_from_rows
from whyset.mcp_servers.clickhouse.errors import QueryError

DEFAULT_WINDOW = timedelta(minutes=15)

RunQuery = Callable[[str], Awaitable[Table]]


async def summed(run: RunQuery, sql: str, measure: Measure, only: Sequence[str] = ()) -> Table:
    """A row for each combination of dimensions and period."""
    columns = [row[0] for row in (await run(f"DESCRIBE {as_subquery(sql)}")).rows]
    groups = [*measure.dimensions_among(columns, only), *filter(None, [measure.time])]
    grouped = ", ".join(map(_quoted, groups))
    # A negative row is passed on to be named, not hidden in a sum.
    amounts = ", ".join(
        f"if(min({value}) < 0, min({value}), ifNull(sum({value}), 0))"
        for value in (f"toFloat64({_quoted(name)})" for name in measure.amounts)
    )
    table = await run(f"SELECT {grouped}, {amounts} FROM {as_subquery(sql)} GROUP BY {grouped}")
    if table.truncated:
        raise InputError(f"Even summed, the query gives over {len(table.rows):,} rows. Use fewer dimensions.")
    return Table([*groups, *measure.amounts], table.rows)


def localize_rows(table: Table, measure: Measure, only: Sequence[str] = ()) -> Localization:
    # No dimension value is quoted: the message may reach a model, and the column may be masked.
    return localize(table_from_rows(measure, table.columns, table.rows, only, lambda _: "In a row of the query"))


async def localize_query(
    tools: ClickHouseTools, sql: str, measure: Measure, only: Sequence[str], start: str | None, end: str | None
) -> Localization:
    """`start` and `end` fill the query's placeholders, if it has any."""
    window = window_between(
        None if start is None else parse_time(start, UTC, "start"),
        None if end is None else parse_time(end, UTC, "end"),
        DEFAULT_WINDOW,
        timedelta(0),
    )
    run = partial(tools.query, params={"start": window.start.isoformat(), "end": window.end.isoformat()})
    try:
        table = await summed(run, sql, measure, only)
    except QueryError as error:
        raise (InputError if error.kind in ("query", "refused") else WhysetError)(str(error)) from None
    return await anyio.to_thread.run_sync(localize_rows, table, measure)


async def localize_given(
    workspace: Workspace,
    query: str | None,
    csv: str | None,
    measure: Measure,
    only: Sequence[str],
    start: str | None,
    end: str | None,
) -> Localization:
    """For a caller that sends either a query or the text of a file."""
    if query and csv is None:
        return await localize_query(workspace.tools, query, measure, only, start, end)
    if csv is None or query or start or end:
        raise InputError("Give either `csv`, or `query` with its `start` and `end` if it needs them.")
    from whyset.localize.files import read_csv

    text = csv.removeprefix("\ufeff")
    return await anyio.to_thread.run_sync(lambda: localize(read_csv(text, measure, only)))


def _quoted(name: str) -> str:
    """Always, since a column may be called `all` or `null`."""
    return name if (name := identifier(name)).startswith("`") else f"`{name}`"

"""Localizing a metric that a query gives. The database sums it, so only the leaves travel."""

from collections.abc import Awaitable, Callable, Sequence

from whyset.common.errors import InputError
from whyset.executor.pushdown import as_subquery
from whyset.executor.source import Table
from whyset.executor.sql_text import quoted
from whyset.localize.measure import Localization, Measure
from whyset.localize.method import localize
from whyset.localize.table import table_from_rows

RunQuery = Callable[[str], Awaitable[Table]]


async def summed(run: RunQuery, sql: str, measure: Measure, only: Sequence[str] = ()) -> Table:
    """A row for each combination of dimensions and period."""
    columns = [row[0] for row in (await run(f"DESCRIBE {as_subquery(sql)}")).rows]
    groups = [*measure.dimensions_among(columns, only), *filter(None, [measure.time])]
    grouped = ", ".join(map(quoted, groups))
    # A negative row is passed on to be named, not hidden in a sum.
    amounts = ", ".join(
        f"if(min({value}) < 0, min({value}), ifNull(sum({value}), 0))"
        for value in (f"toFloat64({quoted(name)})" for name in measure.amounts)
    )
    table = await run(f"SELECT {grouped}, {amounts} FROM {as_subquery(sql)} GROUP BY {grouped}")
    if table.truncated:
        raise InputError(f"Even summed, the query gives over {len(table.rows):,} rows. Use fewer dimensions.")
    return Table([*groups, *measure.amounts], table.rows)


def localize_rows(table: Table, measure: Measure) -> Localization:
    # No dimension value is quoted: the message may reach a model, and the column may be masked.
    return localize(table_from_rows(measure, table.columns, table.rows, place=lambda _: "In a row of the query"))

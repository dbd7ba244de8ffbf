"""Whether the data behind a tag spans the window. If it doesn't, the tag is unknown, whatever its query gives."""

from datetime import UTC, datetime, tzinfo

from whyset.common.times import Window
from whyset.executor.agent import Stuck
from whyset.executor.pushdown import as_subquery
from whyset.executor.source import Table

_YEAR_1971 = datetime(1971, 1, 1, tzinfo=UTC).timestamp()
_YEAR_2200 = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


def in_seconds(freshness_sql: str) -> str:
    return f"SELECT * APPLY (t -> toFloat64(toDateTime64(t, 3, 'UTC'))) FROM {as_subquery(freshness_sql)}"


def span_in(table: Table | Stuck, window: Window) -> Window | Stuck:
    """What the data covers, by the outcome of `in_seconds`."""
    if isinstance(table, Stuck):
        return Stuck(f"Its freshness query failed. {table.reason}")
    # Over no rows, max() gives NULL or the start of 1970.
    if not table.rows or (table.rows[0][-1] or 0) < _YEAR_1971:
        return Window(window.start, window.start)
    if len(table.rows) != 1 or len(table.columns) > 2 or None in table.rows[0]:
        return Stuck("Its freshness query should give one row, with one or two times.")
    start, end = [0, *table.rows[0]][-2:]
    if max(abs(start), abs(end)) > _YEAR_2200:
        return Stuck("Its freshness query should give times. A number is read as seconds, not milliseconds.")
    return Window(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC))


def shortfall(span: Window | Stuck, window: Window, zone: tzinfo) -> str | None:
    """Why the data won't do for the window, if it won't."""

    def local(moment: datetime) -> str:
        return moment.astimezone(zone).isoformat(sep=" ", timespec="seconds")

    if isinstance(span, Stuck):
        return span.reason
    if span.start == span.end == window.start:
        return "Its data is stale or has a gap: the freshness query finds none for the window."
    if span.end < window.end:
        return f"Its data is stale: it reaches {local(span.end)}, and the window ends at {local(window.end)}."
    if span.start > window.start:
        return f"Its data begins at {local(span.start)}, after the window's start."
    return None

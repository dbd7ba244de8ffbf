"""A tally's SQL, and the answer made of its rows."""

from datetime import datetime

from whyset.assistant.intent import Tally
from whyset.assistant.reply import Composer, ToolUse
from whyset.assistant.tools import Queries
from whyset.common.errors import WhysetError
from whyset.executor.pushdown import as_subquery
from whyset.executor.schema import Source
from whyset.executor.sql_checks import window_test
from whyset.executor.sql_text import from_reply, identifier
from whyset.i18n import phrase
from whyset.reports.document import Paragraph
from whyset.runbooks.model import Runbook

_FIGURES = {
    "sum": phrase("the sum of {column} in {table}"),
    "avg": phrase("the average of {column} over the rows of {table}"),
    "max": phrase("the largest {column} in one row of {table}"),
    "min": phrase("the smallest {column} in one row of {table}"),
}
_ADDED = {
    "avg": phrase("{column} in {table}, added up at each time, on average"),
    "max": phrase("{column} in {table}, added up at each time, at its peak"),
    "min": phrase("{column} in {table}, added up at each time, at its lowest"),
}
# By whether it descends, and whether it is cut.
_ORDERS = {
    (True, False): phrase("highest first"),
    (False, False): phrase("lowest first"),
    (True, True): phrase("the highest {count}"),
    (False, True): phrase("the lowest {count}"),
}


async def answer_tally(tally: Tally, source: Source, runbook: Runbook, queries: Queries, composer: Composer) -> None:
    say, scope = composer.say, tally.scope
    figure = say((_ADDED if tally.is_added else _FIGURES)[tally.how], column=tally.column, table=tally.table)
    if tally.by:
        order = say(_ORDERS[tally.descending, bool(tally.limit)], count=tally.limit)
        figure = say("{figure} for each {by}, {order}", figure=figure, by=tally.by, order=order)
    composer.read_as(figure, scope)
    rows, params = _rows(tally, source, runbook)
    time = next(identifier(each.name) for each in source.times if "DateTime" in each.type)
    edges = f"SELECT toUInt32(min({time})) AS first, toUInt32(max({time})) AS last\n{rows}\nHAVING count() > 0"
    try:
        with composer.stage("explore"):
            spans = (await queries.data.query(edges, params)).rows
            shown = await queries.run(sql := _sql(tally, rows, time), params) if spans else ""
    except WhysetError as error:
        composer.reply.kind = "failed"
        composer.add(Paragraph(say("I found no answer: {why}.", why=str(error).removesuffix(".")), "bad"))
        return
    composer.reply.kind = "open"
    composer.add(
        Paragraph(say("Not checked by a runbook: these are figures from one query, and name no cause."), "warning")
    )
    if not spans:
        # A sum over no rows is 0, which would read as “none”.
        composer.add(
            Paragraph(say("{table} has no such rows, so the figure is unknown.", table=tally.table), "warning")
        )
        return
    composer.emit(ToolUse("run_query", {"query": sql}, str(shown)))
    first, last = (f"{datetime.fromtimestamp(each, scope.start.tzinfo):%Y-%m-%d %H:%M}" for each in spans[0])
    queries.show_rows(composer)
    composer.add(Paragraph(say("The rows counted run from {first} to {last}.", first=first, last=last), "quiet"))
    queries.show_sql(composer)


def _rows(tally: Tally, source: Source, runbook: Runbook) -> tuple[str, dict[str, object]]:
    """From FROM on. Values go as parameters."""
    scope, key = tally.scope, identifier(runbook.key)
    params: dict[str, object] = {"start": scope.start.isoformat(), "end": scope.end.isoformat()}
    tests = [from_reply(window_test(source))]
    for side, operator, filters in (("only", "IN", scope.where), ("without", "NOT IN", scope.exclude)):
        for place, (name, values) in enumerate(filters.items(), 1):
            params[f"{side}{place}"] = values
            tests.append(f"toString({identifier(name)}) {operator} {{{side}{place}:Array(String)}}")
    used = dict.fromkeys([*scope.where, *scope.exclude, *filter(None, [tally.by])])
    lines = [f"FROM {tally.table} AS measured"]
    if lacking := [identifier(name) for name in used if not source.has([name])]:
        lookup = f"SELECT DISTINCT {key}, {', '.join(lacking)} FROM {as_subquery(str(runbook.dimensions).strip())}"
        lines.append(f"LEFT JOIN ({lookup}) AS dimensions USING ({key})")
    return "\n".join([*lines, f"WHERE {' AND '.join(tests)}"]), params


def _sql(tally: Tally, rows: str, time: str) -> str:
    column, name = identifier(tally.column), identifier(f"{tally.how}_{tally.column}")
    if tally.is_added:
        groups = ", ".join([*map(identifier, filter(None, [tally.by])), time])
        rows, column = f"FROM (\nSELECT {groups}, sum({column}) AS total\n{rows}\nGROUP BY {groups}\n)", "total"
    figure = f"{tally.how}({column})"
    shown = f"{f'round({figure}, 4)' if tally.how != 'sum' else figure} AS {name}"
    if not tally.by:
        return f"SELECT {shown}\n{rows}"
    by, order = identifier(tally.by), "DESC" if tally.descending else "ASC"
    limit = f"\nLIMIT {tally.limit}" if tally.limit else ""
    return f"SELECT {by}, {shown}\n{rows}\nGROUP BY {by}\nORDER BY {figure} {order}, {by}{limit}"

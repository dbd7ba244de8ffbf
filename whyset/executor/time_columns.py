"""Gives `$timeFilter` and `$timeSeries` the column that a Grafana panel would have had in its settings."""

from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import Execute
from whyset.executor.reads import tables_in
from whyset.executor.sql_text import identifier
from whyset.runbooks.columns import code_of, plain_type
from whyset.runbooks.macros import NEEDS_TIME_COLUMN, with_time_column

_NAME_IT = "Name the column, as in $timeFilterByColumn(ts) or $__timeInterval(ts)."


class TimeColumns:
    """For one run."""

    def __init__(self, execute: Execute) -> None:
        self._execute = execute
        self._of_table: dict[str, list[str] | Stuck] = {}

    async def filled(self, sql: str) -> str | Stuck:
        if "$time" not in sql or not (macro := NEEDS_TIME_COLUMN.search(code_of(sql))):
            return sql
        if len(tables := tables_in(with_time_column(sql, "whyset_time"))) != 1:
            return Stuck(f"{macro[0]} stands in a query of {len(tables)} tables. {_NAME_IT}")
        (table,) = tables
        if table not in self._of_table:
            found = await self._execute(Subtask(f"time column of {table}", f"DESCRIBE {table}"))
            self._of_table[table] = (
                found
                if isinstance(found, Stuck)
                else [row[0] for row in found.rows if plain_type(row[1]).startswith("DateTime")]
            )
        if isinstance(columns := self._of_table[table], Stuck):
            return columns
        if len(columns) != 1:
            has = f"the time columns {', '.join(columns)}" if columns else "no DateTime column"
            return Stuck(f"{macro[0]} can't be filled in, since {table} has {has}. {_NAME_IT}")
        return with_time_column(sql, identifier(columns[0]))

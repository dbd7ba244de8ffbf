"""Reads a runbook's `signals`. The database averages them into bins, and they come a few keys at a time."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from whyset.common.errors import InputError, WhysetError
from whyset.common.times import Window
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import key_text
from whyset.executor.pushdown import as_subquery, batches, fits_a_request, keys_parameter, narrow, values_by_column
from whyset.executor.source import Ask, Table
from whyset.executor.sql_text import quoted
from whyset.investigator.changes import BINS, Curves
from whyset.mcp_servers.prometheus.promql import selectors_of
from whyset.runbooks.columns import kind_of_type
from whyset.runbooks.model import Runbook
from whyset.runbooks.non_sql import VALUE, PromQuery, non_sql
from whyset.runbooks.queries import signals_fault

MAX_ROWS = 10_000_000
MAX_WINDOWS_OF_HISTORY = 2_000
_VALUES_AT_ONCE = 1_500_000
_DAY = timedelta(days=1)

Execute = Callable[[Subtask], Awaitable[Table | Stuck]]


@dataclass(frozen=True)
class SignalQuery:
    sql: str
    key_columns: list[tuple[str, str]]
    """Each with its type."""
    time: str
    signals: list[str]

    @property
    def key(self) -> str:
        return ", ".join(quoted(name) for name, _ in self.key_columns)


class SignalReader:
    """Its methods raise WhysetError, with the fix where there is one."""

    def __init__(self, runbook: Runbook, window: Window, execute: Execute, bins: int | None = None) -> None:
        """It reads the window and the runbook's `history`. With `bins`, it reads the window alone, in so many."""
        length = window.end - window.start
        # Yesterday's window is judged against the one before it.
        history = max(runbook.history, _DAY + length) if runbook.history >= _DAY else runbook.history
        windows = 0 if bins else min(math.ceil(history / length), MAX_WINDOWS_OF_HISTORY)
        self.step = length.total_seconds() / (bins or BINS)
        self._bins, self._end = bins or (windows + 1) * BINS, window.end.timestamp()
        self._start = self._end - self._bins * self.step
        self._first = max(window.start - windows * length, datetime.fromtimestamp(0, UTC))
        self._key, self._width, self._execute = runbook.key_columns, len(runbook.key_columns), execute

    async def describe(self, sql: str) -> SignalQuery:
        if isinstance(query := non_sql(sql), PromQuery):
            metrics = (each.name for each in selectors_of(query.promql, frozenset()) or ())
            name = query.value if query.value != VALUE else next(filter(None, metrics), VALUE)
            return SignalQuery(sql, [(each, "String") for each in self._key], "", [name])
        columns = [(row[0], row[1]) for row in (await self._run(f"DESCRIBE {as_subquery(sql)}")).rows]
        kinds = [(name, kind_of_type(written)) for name, written in columns[self._width :]]
        if fault := signals_fault([kind for _, kind in kinds]):
            raise InputError(" ".join(fault))
        time = next(name for name, kind in kinds if kind == "time")
        return SignalQuery(sql, columns[: self._width], time, [name for name, kind in kinds if kind == "number"])

    async def keys_of(self, query: SignalQuery, wanted: Collection[str] | None) -> list[str]:
        """Those that have rows. They are counted first, so that too many are refused before any travel."""
        if non_sql(query.sql):
            found = {key_text(row[: self._width]) for row in (await self._series(query, wanted, BINS)).rows}
            return sorted(found if wanted is None else found.intersection(wanted))
        rows, params = self._rows(query, wanted if wanted is not None and fits_a_request(wanted) else None)
        table = await self._run(f"SELECT {query.key}, count() FROM {rows} GROUP BY {query.key}", params)
        counts = {key_text(row[:-1]): int(row[-1]) for row in table.rows if None not in row}
        counts = counts if wanted is None else {key: counts[key] for key in wanted if key in counts}
        if (total := sum(counts.values())) > MAX_ROWS:
            raise InputError(
                f"It gives {total:,} rows, and the limit is {MAX_ROWS:,}. "
                "Group it by the key and toStartOfMinute of the time, or shorten `history`."
            )
        return sorted(counts)

    async def curves(self, query: SignalQuery, wanted: Collection[str] | None) -> AsyncIterator[Curves]:
        """Of these keys, or with None of all."""
        seconds, names = _seconds(query), [f"whyset_{place}" for place in range(len(query.signals) + 1)]
        values = [f"min({seconds})", *(f"ifNull(avg(toFloat64({quoted(name)})), nan)" for name in query.signals)]
        named = ", ".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))
        # A list for each key travels several times faster than its rows.
        lists = ", ".join(f"groupArray({name})" for name in names)
        size = _VALUES_AT_ONCE // (self._bins * max(len(query.signals), 4))
        for keys in batches(await self.keys_of(query, wanted), size):
            if non_sql(query.sql):
                yield self._curves(await self._series(query, keys, 1), sorted(keys), query.signals)
                continue
            rows, params = self._rows(query, keys)
            groups = f"{query.key}, floor(({seconds} - {self._start}) / {self.step})"
            binned = f"SELECT {query.key}, {named} FROM {rows} GROUP BY {groups}"
            table = await self._run(f"SELECT {query.key}, {lists} FROM ({binned}) GROUP BY {query.key}", params)
            yield self._curves(table, sorted(keys), query.signals)

    async def _series(self, query: SignalQuery, keys: Collection[str] | None, bins: int) -> Table:
        """Of PromQL, with a value for every so many bins."""
        ask, params = Ask(self._key, "curves", step=bins * self.step), {"start": self._first.isoformat()}
        wanted = None if keys is None else frozenset(keys)
        if isinstance(
            table := await self._execute(Subtask("signals", query.sql, wanted, params=params, ask=ask)), Stuck
        ):
            raise WhysetError(table.reason)
        return table

    def _rows(self, query: SignalQuery, keys: Collection[str] | None) -> tuple[str, dict[str, object]]:
        sql, tests = query.sql, [f"{_seconds(query)} >= {self._start}", f"{_seconds(query)} < {self._end}"]
        params: dict[str, object] = {}
        if keys is not None and (narrowed := narrow(sql, query.key_columns, keys, self._width, every_row=True)):
            sql, params = narrowed.sql, dict(narrowed.params)
        elif keys is not None:
            params = dict(values_by_column(keys, self._width))
            for place, (name, _) in enumerate(query.key_columns):
                tests.append(f"toString({quoted(name)}) IN {{{keys_parameter(place)}:Array(String)}}")
        return f"{as_subquery(sql)} WHERE {' AND '.join(tests)}", params

    def _curves(self, table: Table, keys: list[str], signals: list[str]) -> Curves:
        places = {key: place for place, key in enumerate(keys)}
        values, times = np.full((len(keys), len(signals), self._bins), np.nan, np.float32), np.full(self._bins, np.nan)
        for row in table.rows:
            if (place := places.get(key_text(row[: self._width]))) is not None:
                seconds, means = np.array(row[self._width], float), np.array(row[self._width + 1 :], float)
                bins = np.clip((seconds - self._start) / self.step, 0, self._bins - 1).astype(int)
                values[place][:, bins] = np.where(np.abs(means) < np.finfo(np.float32).max, means, np.nan)
                times[bins] = np.fmin(times[bins], seconds)
        times = np.where(np.isnan(times), self._start + self.step * np.arange(self._bins), times)
        return Curves(keys, signals, values, times, self.step)

    async def _run(self, sql: str, params: dict[str, object] | None = None) -> Table:
        table = await self._execute(
            Subtask("signals", sql, params={"start": self._first.isoformat(), **(params or {})})
        )
        if isinstance(table, Stuck):
            raise WhysetError(table.reason)
        return table


def _seconds(query: SignalQuery) -> str:
    return f"toUnixTimestamp(toDateTime({quoted(query.time)}))"

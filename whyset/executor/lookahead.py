"""Makes a search cheap: what each window would ask the database is asked for many windows at once.

Each window still goes through the code of a single diagnosis, and gets the answers that it would have got alone.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cache

from whyset.common.times import Window
from whyset.executor.agent import MANY_KEYS, Stuck, Subtask
from whyset.executor.arrivals import Arrivals, Execute, Minutes, Series, UnreadableError, unpacked
from whyset.executor.pushdown import as_subquery
from whyset.executor.reads import PLACEHOLDER
from whyset.executor.rhythm import DAY
from whyset.executor.source import Table

_MOST_WINDOWS, _MOST_CHARACTERS = 32, 100_000
_QUICK_SECONDS = 1.0
_MOST_PAGES = 8
# Rows may still arrive for such a window, so its main tag must not be read before its freshness is.
_SETTLING = timedelta(minutes=15)


@dataclass
class _Batch:
    """Of one query."""

    shape: Table
    size: int = 4
    rows: dict[Window, list[list[object]]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Page:
    minutes: range
    only: frozenset[str] | None
    patterns: dict[int, list[str]]

    def of(self, wanted: range) -> dict[int, list[str]]:
        found: defaultdict[int, list[str]] = defaultdict(list)
        for mask, keys in self.patterns.items():
            if part := mask >> (wanted.start - self.minutes.start) & ((1 << len(wanted)) - 1):
                found[part] += keys
        return found


@dataclass
class _Ledger:
    """Of one series."""

    pages: list[_Page] = field(default_factory=list)
    roll: tuple[int, set[str]] | None = None
    """The minute of the latest roll call, and who answered."""
    fault: UnreadableError | None = None


class Lookahead:
    """For one search, which moves it on from window to window."""

    def __init__(self, window_at: Callable[[int], Window], count: int) -> None:
        self.place = 0
        self._window_at, self._count = window_at, count
        self._settled = datetime.now(UTC) - _SETTLING
        self._batches: dict[str, _Batch] = {}
        self._ledgers: defaultdict[Series, _Ledger] = defaultdict(_Ledger)

    def arrivals(self, series: Series, execute: Execute) -> Arrivals:
        left = self._window_at(self._count - 1).start - self._window_at(self.place).start
        return _RememberedArrivals(series, execute, self._ledgers[series], min(DAY, left // timedelta(minutes=1) + 1))

    async def answer(self, subtask: Subtask, execute: Execute) -> Table | Stuck:
        sql, window = subtask.sql or "", self._window_at(self.place)
        if (batch := self._batches.get(sql)) is None:
            if isinstance(table := await execute(subtask), Table):
                self._batches[sql] = _Batch(replace(table, rows=[]) if PLACEHOLDER.search(sql) else table)
            return table
        if not PLACEHOLDER.search(sql):
            return batch.shape
        if window not in batch.rows and batch.size and subtask.recurs != "as it is":
            await self._fill(batch, subtask, execute)
        rows = batch.rows.get(window)
        if rows is not None and subtask.recurs == "small":
            return replace(batch.shape, rows=rows)
        return batch.shape if rows and not int(str(rows[0][0])) else await execute(subtask)

    async def _fill(self, batch: _Batch, subtask: Subtask, execute: Execute) -> None:
        """A batch grows while it is quick. After one that fails, each window asks for itself."""
        sql = subtask.sql or ""
        places = range(self.place, min(self._count, self.place + min(batch.size, _MOST_CHARACTERS // len(sql))))
        windows = [each for each in map(self._window_at, places) if each.end <= self._settled]
        if len(windows) < 2:
            return
        params = {
            f"whyset_{bound}{place}": getattr(window, bound).isoformat()
            for place, window in enumerate(windows)
            for bound in ("start", "end")
        }
        began = time.perf_counter()
        text = _for_each(sql, "*" if subtask.recurs == "small" else "count()", len(windows))
        table = await execute(Subtask(subtask.name, text, params=params))
        if isinstance(table, Stuck):
            batch.size = 0
            return
        batch.rows = {window: [] for window in windows}
        for place, *row in table.rows:
            batch.rows[windows[place]].append(row)
        if time.perf_counter() - began < _QUICK_SECONDS:
            batch.size = min(2 * batch.size, _MOST_WINDOWS)


def _for_each(sql: str, columns: str, count: int) -> str:
    def branch(place: int) -> str:
        own = PLACEHOLDER.sub(lambda found: found[0].replace(found[1], f"whyset_{found[1]}{place}", 1), sql)
        return f"SELECT {place} AS whyset_window, {columns} FROM {as_subquery(own)}"

    return "\nUNION ALL\n".join(map(branch, range(count)))


class _RememberedArrivals(Arrivals):
    """Reads `ahead` minutes further than it is asked to, for the windows that follow."""

    def __init__(self, series: Series, execute: Execute, ledger: _Ledger, ahead: int) -> None:
        super().__init__(series, execute)
        self._ledger, self._ahead = ledger, ahead

    async def masks(self, minutes: range, size: int, only: Collection[str] | None) -> dict[int, list[str]]:
        patterns = (await self._page(minutes, only)).of(minutes)
        if size == 1:
            return patterns
        found: defaultdict[int, list[str]] = defaultdict(list)
        for mask, keys in patterns.items():
            slots = enumerate(range(0, len(minutes), size))
            found[sum(1 << slot for slot, first in slots if mask >> first & ((1 << size) - 1))] += keys
        return found

    async def minutes(self, stretch: range, only: Collection[str] | None = None) -> dict[str, Minutes]:
        patterns, minutes_in = (await self._page(stretch, only)).of(stretch), cache(unpacked)
        wanted = None if only is None else frozenset(only)
        return {
            key: minutes_in(mask, stretch.start)
            for mask, keys in patterns.items()
            for key in (keys if wanted is None else wanted.intersection(keys))
        }

    async def keys(self, stretches: Sequence[range], only: Collection[str] | None) -> set[str]:
        """The roll is called once a day. Whoever has had rows since then is on it too."""
        ledger, latest = self._ledger, stretches[0]
        if only is not None:
            return await super().keys(stretches, only)
        if ledger.roll is None or not 0 <= latest.start - ledger.roll[0] < DAY:
            ledger.roll = latest.start, await super().keys(stretches, None)
        called_at, called = ledger.roll
        found = set(called)
        for page in ledger.pages:
            if since := range(max(called_at, page.minutes.start), latest.stop):
                found.update(*page.of(since).values())
        return found

    async def _page(self, wanted: range, only: Collection[str] | None) -> _Page:
        ledger = self._ledger
        if ledger.fault:
            raise UnreadableError(ledger.fault.stuck)
        spanning = [
            each for each in ledger.pages if each.minutes.start <= wanted.start and wanted.stop <= each.minutes.stop
        ]
        for page in spanning:
            if page.only is None or (only is not None and page.only.issuperset(only)):
                return page
        # The suspects differ from window to window, so each page takes over those of the last.
        keys = None if only is None else frozenset(only).union(*(each.only or () for each in spanning))
        keys = None if keys is None or len(keys) > MANY_KEYS else keys
        minutes = range(wanted.start, wanted.stop + self._ahead)
        try:
            page = _Page(minutes, keys, await self._patterns(minutes, keys))
        except UnreadableError as error:
            ledger.fault = error if error.stuck.needs_sql else None
            raise
        ledger.pages = [page, *ledger.pages][:_MOST_PAGES]
        return page

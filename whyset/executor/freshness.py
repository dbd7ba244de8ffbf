"""Whether the data behind a tag is there. Where it isn't, the tag is unknown, whatever its query gives.

Each table that the tag reads by time is judged by its own history, unless a written `freshness` speaks for it.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import anyio

from whyset.common.times import Window
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import Arrivals, Execute, Series, UnreadableError, key_text
from whyset.executor.coverage import SHORTEST_HISTORY, Attendance, Coverage, Standing, Watch
from whyset.executor.pushdown import as_subquery
from whyset.executor.reads import Read, is_same_table, reads_of, tables_in
from whyset.executor.rhythm import Gap
from whyset.executor.source import Ask, Table
from whyset.executor.stretches import Stretch, bounds_to_work_out, stretches_of
from whyset.i18n import Words, phrase
from whyset.runbooks.model import NOT_JUDGED, Runbook, Tag
from whyset.runbooks.non_sql import PromQuery, non_sql

_YEAR_1971 = datetime(1971, 1, 1, tzinfo=UTC).timestamp()
_YEAR_2200 = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
_SMALL_SHARE = 0.1
_JUST_NOW = timedelta(minutes=3)

_GAPS = {
    (True, True): phrase("{table} has no rows between {after} and {before}"),
    (True, False): phrase("{table} has had no rows since {after}"),
    (False, True): phrase("{table} has no rows before {before}"),
    (False, False): phrase("{table} has no rows from {start} to {end}"),
}
_SERIES_GAPS = {
    "down": phrase("the target {target} of {selector} is down"),
    "absent": phrase("{selector} lacks samples in the window"),
    "no-metric": phrase("Prometheus has no series like {selector} in the last 8 days"),
    "short-range": phrase("the range of {selector} is too short to hold two samples"),
}


@dataclass(frozen=True)
class Reach:
    """How far a table's rows have come."""

    table: str
    to: datetime


@dataclass
class Finding:
    stale: str = ""
    """Why the tag is unknown for every key."""
    is_broken: bool = False
    """It is the written freshness query that is at fault."""
    is_unreadable: bool = False
    """A look at a table failed."""
    flaw: str = ""
    """A gap that is small beside the window."""
    behind: list[Reach] = field(default_factory=list)
    silent: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    """Keys that lack rows, with why and any minute at which they stopped. A coarse tag's are its first columns."""
    present: frozenset[str] | None = None
    """Values that the tag's first columns take in all of its tables. None if that is not known."""
    counts_rows: bool = False
    is_untraced: bool = False
    """It reads by time, but no table could be looked at."""


@dataclass
class _Inquiry:
    """Into one tag's tables."""

    keys: frozenset[str] | None
    watch: Watch
    is_main: bool
    vouched: list[str]
    """The tables that a written query speaks for."""
    finding: Finding
    steady: dict[Series, frozenset[str] | None] = field(default_factory=dict)
    """The keys that have regular rows in the window. None for a table that is not judged."""
    has_looked: bool = False


class Freshness:
    """For one run. What several tags need is asked once."""

    def __init__(
        self,
        runbook: Runbook,
        window: Window,
        execute: Execute,
        say: Words,
        arrivals: Callable[[Series, Execute], Arrivals] = Arrivals,
    ) -> None:
        self.reaches: dict[str, Reach] = {}
        """Of the regular tables whose newest rows were seen."""
        self._runbook, self._window, self._execute, self._say = runbook, window, execute, say
        self._arrivals, self._now = arrivals, datetime.now(UTC)
        self._coverages: dict[tuple[Series, Stretch], Coverage] = {}
        self._done: dict[str, Table | Stuck] = {}
        self._locks: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    def terms_for(self, tag: Tag) -> dict[str | None, str]:
        """What is written for the tag: by table, and under None for the tag as a whole."""
        shared = self._runbook.freshness
        if non_sql(tag.sql):
            # One for all tags was written for the tables.
            whole = tag.freshness or (shared if shared == NOT_JUDGED else None)
            return {None: whole} if isinstance(whole, str) else {}
        tables = tables_in(tag.sql or "")
        terms: dict[str | None, str] = {
            name: sql
            for name, sql in (shared.items() if isinstance(shared, dict) else ())
            if any(is_same_table(name, table) for table in tables)
        }
        whole = tag.freshness or (shared if isinstance(shared, str) else None)
        return {None: whole} if whole == NOT_JUDGED else terms | ({None: whole} if whole else {})

    async def of(self, tag: Tag, keys: frozenset[str] | None, watch: Watch) -> Finding:
        """For these keys, or with None for every key that its tables know."""
        finding, terms = Finding(), self.terms_for(tag)
        written = {name: sql for name, sql in terms.items() if sql != NOT_JUDGED}
        for name, sql in written.items():
            await self._by_query(name or next(iter(sorted(tables_in(sql))), tag.name), tag, sql, finding)
        if query := non_sql(tag.sql):
            if isinstance(query, PromQuery) and not terms:
                await self._by_targets(tag, keys, watch, finding)
            return finding
        # A query that reads no table, such as `SELECT now()`, can only be meant to answer for them all.
        is_exempt = None in terms and (None not in written or not tables_in(written[None]))
        if finding.is_broken or is_exempt or not tag.sql:
            return finding
        reads = reads_of(tag.sql, self._runbook.first_columns(tag))
        vouched = [*filter(None, written), *(table for sql in written.values() for table in tables_in(sql))]
        exempt = [name for name in terms.keys() - written if name]
        judged = [read for read in reads or () if not any(is_same_table(name, read.table) for name in exempt)]
        looks = [(read, *each) for read in judged for each in await self._stretches(read)]
        inquiry = _Inquiry(keys, watch, tag.name == self._runbook.main_tag, vouched, finding)
        for read, series, stretch in sorted(looks, key=lambda look: not look[2].is_window):
            if not finding.stale or (stretch.is_window and written):
                await self._by_history(read, series, stretch, inquiry)
        finding.is_untraced = not written and (reads is None or (bool(judged) and not inquiry.has_looked))
        return finding

    async def _by_query(self, name: str, tag: Tag, sql: str, finding: Finding) -> None:
        in_seconds = f"SELECT * APPLY (t -> toFloat64(toDateTime64(t, 3, 'UTC'))) FROM {as_subquery(sql)}"
        span, window = _span_in(await self._once(f"freshness of {tag.name}", in_seconds)), self._window
        reason, say = "", self._say
        if isinstance(span, Stuck):
            reason, finding.is_broken = span.reason, True
        elif span is None:
            reason = say("Its data is stale or has a gap: the freshness query finds none for the window.")
        elif span.end < window.end:
            text = phrase("Its data is stale: it reaches {time}, and the window ends at {end}.")
            reason = say(text, time=self._local(span.end, "seconds"), end=self._local(window.end, "seconds"))
            finding.behind.append(Reach(name, span.end))
        elif span.start > window.start:
            reason = say(
                "Its data begins at {time}, after the window's start.", time=self._local(span.start, "seconds")
            )
        finding.stale = finding.stale or reason

    async def _by_targets(self, tag: Tag, keys: frozenset[str] | None, watch: Watch, finding: Finding) -> None:
        """The Prometheus server looks at each series that the PromQL reads, and at the target that it comes from."""
        first = self._runbook.first_columns(tag)
        subtask = Subtask(f"freshness of {tag.name}", tag.sql, keys, width=len(first), ask=Ask(first, "gaps"))
        if isinstance(table := await self._execute(subtask), Stuck):
            text = phrase("Whether {table} has its data can't be told. {why}")
            finding.is_unreadable = True
            finding.stale = table.reason if table.needs_sql else self._say(text, table="Prometheus", why=table.reason)
            return
        for kind, key, selector, target in table.rows:
            if kind == "untraced":
                finding.is_untraced = True
            elif kind == "present":
                finding.present = frozenset(map(key_text, key))
            elif key:
                text = self._say(_SERIES_GAPS[kind], selector=selector, target=target)
                finding.silent.setdefault(key_text(key), (text, None))
            else:
                gap = self._say(_SERIES_GAPS[kind], selector=selector, target=target)
                reason = self._say("Its data is stale or has a gap: {gap}.", gap=gap)
                if kind == "down" and tag.name == self._runbook.main_tag:
                    finding.flaw = finding.flaw or reason
                else:
                    finding.stale = finding.stale or reason
        if finding.present is not None:
            for key in (watch.keys | watch.lost) - finding.present:
                finding.silent.setdefault(key, (self._say("it has had no series for a day"), None))

    async def _by_history(self, read: Read, series: Series, stretch: Stretch, inquiry: _Inquiry) -> None:
        finding, keys, watch = inquiry.finding, inquiry.keys, inquiry.watch
        if not stretch.is_window and series in inquiry.steady:
            if (steady := inquiry.steady[series]) is None:
                return
            # A baseline is of use only for the keys that have rows now, and each of those needs one.
            keys, watch = steady, Watch(lost=steady)
        coverage = self._coverage(series, stretch)
        try:
            table = await coverage.standing(keys)
            inquiry.has_looked = True
            self._judge_table(series, stretch, table, inquiry)
            attendance = Attendance() if finding.stale else await coverage.attendance(keys, watch)
        except UnreadableError as error:
            # The name of a column may belong to another table of a join. If not, the tag's own query will tell.
            if not error.stuck.needs_sql:
                finding.is_unreadable = True
                text = phrase("Whether {table} has its data can't be told. {why}")
                finding.stale = finding.stale or self._say(text, table=series.table, why=error.stuck.reason)
            return
        if stretch.is_window:
            inquiry.steady[series] = attendance.steady if table.rhythm else None
            if read.is_exact:
                finding.present = (
                    attendance.present if finding.present is None else finding.present & attendance.present
                )
        finding.counts_rows |= read.counts_rows
        for key, gap in attendance.gaps.items() if inquiry.is_main or not read.counts_rows else ():
            text = self._gap_text(series, stretch, gap)
            finding.silent.setdefault(key, (text, gap.after if stretch.is_window else None))

    def _judge_table(self, series: Series, stretch: Stretch, table: Standing, inquiry: _Inquiry) -> None:
        finding, is_main = inquiry.finding, inquiry.is_main
        if table.rhythm and stretch.is_window and (table.is_behind or self._now - self._window.end < _JUST_NOW):
            reach = Reach(series.table, min(self._now, _time(table.minutes[-1] + table.rhythm.step)))
            self.reaches[series.table] = reach
            finding.behind += [reach] * table.is_behind
        if finding.stale or (stretch.is_window and any(is_same_table(name, series.table) for name in inquiry.vouched)):
            return
        if table.is_empty and is_main:
            finding.stale = self._say("{table} has no rows at all.", table=series.table)
        elif table.gap and table.rhythm:
            text = phrase("Its data is stale or has a gap: {gap}. It usually gets rows every {minutes} min.")
            gap = self._gap_text(series, stretch, table.gap)
            reason = self._say(text, gap=gap, minutes=table.rhythm.step)
            if is_main and table.gap.missing < _SMALL_SHARE * len(stretch.need.minutes) and stretch.is_window:
                finding.flaw = reason
            else:
                finding.stale = reason

    async def _stretches(self, read: Read) -> list[tuple[Series, Stretch]]:
        values: Mapping[str, object] = {}
        if bounds := bounds_to_work_out(read):
            columns = ", ".join(f"{sql} AS whyset_bound{place}" for place, sql in enumerate(bounds))
            table = await self._once(f"freshness of {read.table}", f"SELECT {columns}")
            values = dict(
                zip(bounds, table.rows[0] if isinstance(table, Table) else ["1970-01-01"] * len(bounds), strict=True)
            )
        # Nothing is due yet of the part that lies in the future.
        window = self._window
        return stretches_of(
            read, values, replace(window, end=min(window.end, self._now)) if window.start < self._now else window
        )

    def _coverage(self, series: Series, stretch: Stretch) -> Coverage:
        if (series, stretch) not in self._coverages:
            # A table that began after its baseline has only a short history to show that it is regular.
            shortest = 0 if stretch.is_baseline else SHORTEST_HISTORY
            now = int(max(self._now, self._window.start).timestamp() // 60)
            self._coverages[series, stretch] = Coverage(
                series, stretch.need, now, lambda each: self._arrivals(each, self._execute), shortest
            )
        return self._coverages[series, stretch]

    def _gap_text(self, series: Series, stretch: Stretch, gap: Gap) -> str:
        wanted = stretch.need.minutes
        minutes = {"after": gap.after or 0, "before": gap.before or 0, "start": wanted.start, "end": wanted.stop}
        times = {name: self._local(_time(minute), "minutes") for name, minute in minutes.items()}
        text = self._say(_GAPS[gap.after is not None, gap.before is not None], table=series.table, **times)
        return text if stretch.is_window else self._say("{gap}, where the query looks for its baseline", gap=text)

    def _local(self, moment: datetime, timespec: str) -> str:
        return moment.astimezone(self._runbook.zone).isoformat(sep=" ", timespec=timespec)

    async def _once(self, name: str, sql: str) -> Table | Stuck:
        async with self._locks[sql]:
            if sql not in self._done:
                self._done[sql] = await self._execute(Subtask(name, sql, recurs="small"))
        return self._done[sql]


def _time(minute: int) -> datetime:
    return datetime.fromtimestamp(minute * 60, UTC)


def _span_in(table: Table | Stuck) -> Window | Stuck | None:
    """What the data covers, by a written query. None if it finds no data."""
    if isinstance(table, Stuck):
        return Stuck(f"Its freshness query failed. {table.reason}")
    # Over no rows, max() gives NULL or the start of 1970.
    if not table.rows or (table.rows[0][-1] or 0) < _YEAR_1971:
        return None
    if len(table.rows) != 1 or len(table.columns) > 2 or None in table.rows[0]:
        return Stuck("Its freshness query should give one row, with one or two times.")
    start, end = [0, *table.rows[0]][-2:]
    if max(abs(start), abs(end)) > _YEAR_2200:
        return Stuck("Its freshness query should give times. A number is read as seconds, not milliseconds.")
    return Window(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC))

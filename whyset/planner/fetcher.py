"""Gives subtasks to ExecutorAgents, and turns what they bring back into facts."""

import math
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from typing import Protocol, Self, runtime_checkable

import anyio

from whyset.common.steps import Journal
from whyset.common.times import Window
from whyset.executor.agent import ExecutorAgent, Stuck, Subtask
from whyset.executor.pushdown import as_subquery
from whyset.executor.source import ClickHouseTools, Table
from whyset.llm.masking import Masker
from whyset.planner.dimensions import Dimensions, tag_rows, text_of
from whyset.rules.facts import Fact
from whyset.rules.result import Usage
from whyset.runbooks.model import Runbook, Tag
from whyset.store.runs import Request

_YEAR_1971 = datetime(1971, 1, 1, tzinfo=UTC).timestamp()
_YEAR_2200 = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


@runtime_checkable
class Sharing(Protocol):
    """Tools that can take rows from other runs. They are told which queries those may be."""

    def for_tag(self, freshness: str | None) -> ClickHouseTools:
        """For one subtask, after this freshness query has passed."""

    def for_dimensions(self) -> ClickHouseTools: ...


class Gatherer:
    """For one run. Queries that several tags need, freshness and dimensions, run once."""

    def __init__(
        self,
        runbook: Runbook,
        window: Window,
        tools: ClickHouseTools,
        journal: Journal,
        *,
        masker: Masker | None = None,
    ) -> None:
        self.usage = Usage()
        self.too_big: set[str] = set()
        """Tags that met a limit, and might not for fewer keys."""
        self._masker = masker
        self._runbook = runbook
        self._window = window
        self._tools = tools
        self._sharing = tools if isinstance(tools, Sharing) else None
        self._journal = journal
        self._shared: dict[str, Table | Stuck] = {}
        self._locks: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    @classmethod
    def of(
        cls,
        runbook: Runbook,
        request: Request,
        tools: ClickHouseTools,
        journal: Journal,
        *,
        masker: Masker | None = None,
    ) -> Self:
        return cls(runbook, Window(request.start, request.end), tools, journal, masker=masker)

    async def tag(self, tag: Tag, keys: frozenset[str] | None) -> Fact:
        """The tag for these keys, or with None for all."""
        # Freshness comes first: data that arrives in between could make a stale answer look complete.
        if staleness := await self.staleness(tag):
            return Fact.unknown(staleness, tag.sql)
        shared = self._sharing.for_tag(tag.freshness or self._runbook.freshness) if self._sharing else None
        table = await self.rows_of(tag, keys, shared)
        if isinstance(table, Stuck):
            if table.needs_fewer_keys:
                self.too_big.add(tag.name)
            return replace(Fact.unknown(table.reason, tag.sql), needs_sql=table.needs_sql)
        fact = await self.fact_from(tag, table)
        if keys is None or fact.state != "fetched":
            return fact
        rows = {key: detail for key, detail in fact.rows.items() if key in keys}
        return replace(fact, rows=rows, covered=keys if fact.covered is None else keys & fact.covered)

    async def rows_of(
        self, tag: Tag, keys: frozenset[str] | None, tools: ClickHouseTools | None = None
    ) -> Table | Stuck:
        self.usage.queries += bool(tag.sql)
        return await self.execute(Subtask(tag.name, tag.sql, None if tag.by else keys), tools)

    async def fact_from(self, tag: Tag, table: Table) -> Fact:
        is_main = tag.name == self._runbook.main_tag
        if is_main and any(row[0] is None for row in table.rows):
            return Fact.unknown("It gives a NULL key, so something alerts that can't be named.", tag.sql)
        if not tag.by or not table.rows:
            return Fact("fetched", tag_rows(table.rows), sql=tag.sql)
        if len(table.columns) < len(tag.by):
            return Fact.unknown(f"Its first columns should be {', '.join(tag.by)}.", tag.sql)
        dimensions = await self.dimensions(*tag.by)
        if isinstance(dimensions, Stuck):
            return Fact.unknown(dimensions.reason, tag.sql)
        rows = dimensions.expand(tag.by, table.rows)
        fact = Fact("fetched", rows, dimensions.keys, "The dimensions query has no row for the key.", tag.sql)
        if is_main and (strays := dimensions.unplaced(tag.by, table.rows)):
            return replace(fact, incomplete=f"{' / '.join(strays[0])} alerts, but no key has that {', '.join(tag.by)}.")
        return fact

    async def dimension(self, name: str, keys: frozenset[str]) -> Fact:
        sql = self._runbook.dimensions
        dimensions = await self.dimensions(name)
        if isinstance(dimensions, Stuck):
            return Fact.unknown(dimensions.reason, sql)
        rows = {key: values for key, values in dimensions.values(name).items() if key in keys}
        return Fact("fetched", rows, frozenset(rows), "The dimensions query has no row for the key.", sql)

    async def dimensions(self, *needed: str) -> Dimensions | Stuck:
        if not self._runbook.dimensions:
            return Stuck("The runbook has no dimensions query.")
        shared = self._sharing.for_dimensions() if self._sharing else None
        table = await self._once("dimensions", self._runbook.dimensions, shared)
        if isinstance(table, Stuck):
            return Stuck(f"The dimensions query failed. {table.reason}")
        if not table.rows:
            return Stuck("The dimensions query gives no rows.")
        dimensions = Dimensions(self._runbook.key, table.columns, table.rows)
        if missing := [name for name in needed if name not in dimensions.names]:
            return Stuck(f"The dimensions query has no column {missing[0]}, only {', '.join(dimensions.names)}.")
        return dimensions

    async def impacts(self, keys: frozenset[str]) -> dict[str, float] | Stuck:
        if not self._runbook.impact:
            return {}
        table = await self._reported(Subtask("impact", self._runbook.impact.sql, keys))
        if isinstance(table, Stuck):
            return table
        impacts: dict[str, float] = {}
        try:
            for key, number, *_ in table.rows:
                if number is not None and math.isfinite(value := float(number)):
                    impacts[text_of(key)] = max(value, impacts.get(text_of(key), value))
        except (ValueError, TypeError):
            return Stuck("It should give two columns: the key and a number.")
        return impacts

    async def staleness(self, tag: Tag) -> str | None:
        """Why the tag's data doesn't span the window, if it doesn't."""
        span = await self.data_span(tag)
        if isinstance(span, Stuck):
            return span.reason
        if span is None:
            return None
        if span.start == span.end == self._window.start:
            return "Its data is stale or has a gap: the freshness query finds none for the window."
        if span.end < self._window.end:
            reached, needed = self._local(span.end), self._local(self._window.end)
            return f"Its data is stale: it reaches {reached}, and the window ends at {needed}."
        if span.start > self._window.start:
            return f"Its data begins at {self._local(span.start)}, after the window's start."
        return None

    async def data_span(self, tag: Tag) -> Window | Stuck | None:
        if not (sql := tag.freshness or self._runbook.freshness):
            return None
        as_seconds = f"SELECT * APPLY (t -> toFloat64(toDateTime64(t, 3, 'UTC'))) FROM {as_subquery(sql)}"
        table = await self._once(f"freshness of {tag.name}", as_seconds)
        if isinstance(table, Stuck):
            return Stuck(f"Its freshness query failed. {table.reason}")
        # Over no rows, max() gives NULL or the start of 1970.
        if not table.rows or (table.rows[0][-1] or 0) < _YEAR_1971:
            return Window(self._window.start, self._window.start)
        if len(table.rows) != 1 or len(table.columns) > 2 or None in table.rows[0]:
            return Stuck("Its freshness query should give one row, with one or two times.")
        start, end = [0, *table.rows[0]][-2:]
        if max(abs(start), abs(end)) > _YEAR_2200:
            return Stuck("Its freshness query should give times. A number is read as seconds, not milliseconds.")
        return Window(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC))

    async def execute(self, subtask: Subtask, tools: ClickHouseTools | None = None) -> Table | Stuck:
        params = {"start": self._window.start.isoformat(), "end": self._window.end.isoformat()}
        return await ExecutorAgent(subtask, tools or self._tools, params, self._journal, masker=self._masker).run()

    async def _once(self, name: str, sql: str, tools: ClickHouseTools | None = None) -> Table | Stuck:
        async with self._locks[sql]:
            if sql not in self._shared:
                self._shared[sql] = await self._reported(Subtask(name, sql), tools)
        return self._shared[sql]

    async def _reported(self, subtask: Subtask, tools: ClickHouseTools | None = None) -> Table | Stuck:
        """For subtasks that yield no fact, whose end the planner would otherwise not note."""
        table = await self.execute(subtask, tools)
        if isinstance(table, Stuck):
            self._journal.note("executor", "think", subtask.name, table.reason, state="unknown")
        else:
            self._journal.note("executor", "think", subtask.name, "Done.", state="done")
        return table

    def _local(self, moment: datetime) -> str:
        return moment.astimezone(self._runbook.zone).isoformat(sep=" ", timespec="seconds")

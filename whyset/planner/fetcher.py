"""Gives subtasks to ExecutorAgents, and turns what they bring back into facts."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import anyio

from whyset.common.steps import Journal
from whyset.common.times import Window
from whyset.executor import freshness
from whyset.executor.agent import ExecutorAgent, Stuck, Subtask
from whyset.executor.source import Table, TagSource
from whyset.llm.masking import Masker
from whyset.planner.dimensions import Dimensions, tag_rows, text_of
from whyset.rules.facts import Fact
from whyset.runbooks.model import Runbook, Tag

Share = Callable[[str | None], TagSource]
"""The source as shared with other runs, for queries that follow this freshness query."""


class Fetcher:
    """For one run. Queries that several tags need, freshness and dimensions, run once."""

    def __init__(
        self,
        runbook: Runbook,
        window: Window,
        source: TagSource,
        journal: Journal | None = None,
        *,
        masker: Masker | None = None,
        share: Share | None = None,
    ) -> None:
        self.source = source
        self.queries = 0
        """For tags, less those that another run made."""
        self.too_big: set[str] = set()
        """Tags that met a limit, and might not for fewer keys."""
        self.met_outage = False
        self._runbook = runbook
        self._window = window
        self._journal = journal or Journal()
        self._masker = masker
        self._share: Share = share or (lambda _: source)
        self._done: dict[str, Table | Stuck] = {}
        self._locks: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def tag(self, tag: Tag, keys: frozenset[str] | None) -> Fact:
        """The tag for these keys, or with None for all."""
        # Freshness comes first: data that arrives in between could make a stale answer look complete.
        if staleness := await self.staleness(tag):
            return Fact.unknown(staleness, tag.sql)
        table = await self.rows_of(tag, keys)
        if isinstance(table, Stuck):
            if table.needs_fewer_keys:
                self.too_big.add(tag.name)
            return replace(Fact.unknown(table.reason, tag.sql), needs_sql=table.needs_sql)
        fact = await self.fact_from(tag, table)
        if keys is None or fact.state != "fetched":
            return fact
        rows = {key: detail for key, detail in fact.rows.items() if key in keys}
        return replace(fact, rows=rows, covered=keys if fact.covered is None else keys & fact.covered)

    async def rows_of(self, tag: Tag, keys: frozenset[str] | None) -> Table | Stuck:
        source = self._share(tag.freshness or self._runbook.freshness)
        table = await self.execute(Subtask(tag.name, tag.sql, None if tag.by else keys), source)
        self.queries += bool(tag.sql) and not (isinstance(table, Table) and table.is_borrowed)
        return table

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
        table = await self._once("dimensions", self._runbook.dimensions, self._share(None))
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
        return None if span is None else freshness.shortfall(span, self._window, self._runbook.zone)

    async def data_span(self, tag: Tag) -> Window | Stuck | None:
        if not (sql := tag.freshness or self._runbook.freshness):
            return None
        return freshness.span_in(await self._once(f"freshness of {tag.name}", freshness.in_seconds(sql)), self._window)

    async def execute(self, subtask: Subtask, source: TagSource | None = None) -> Table | Stuck:
        params = {"start": self._window.start.isoformat(), "end": self._window.end.isoformat()}
        table = await ExecutorAgent(subtask, source or self.source, params, self._journal, masker=self._masker).run()
        self.met_outage |= isinstance(table, Stuck) and table.is_outage
        return table

    async def _once(self, name: str, sql: str, source: TagSource | None = None) -> Table | Stuck:
        async with self._locks[sql]:
            if sql not in self._done:
                self._done[sql] = await self._reported(Subtask(name, sql), source)
        return self._done[sql]

    async def _reported(self, subtask: Subtask, source: TagSource | None = None) -> Table | Stuck:
        """For subtasks that yield no fact, whose end the planner would otherwise not note."""
        table = await self.execute(subtask, source)
        if isinstance(table, Stuck):
            self._journal.note("executor", "think", subtask.name, table.reason, state="unknown")
        else:
            self._journal.note("executor", "think", subtask.name, "Done.", state="done")
        return table

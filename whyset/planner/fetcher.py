"""Gives subtasks to ExecutorAgents, and turns what they bring back into facts."""

import asyncio
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial

import anyio

from whyset.common.steps import Journal
from whyset.common.times import Window
from whyset.executor.agent import ExecutorAgent, Stuck, Subtask
from whyset.executor.arrivals import Arrivals, key_text
from whyset.executor.coverage import Watch
from whyset.executor.freshness import Finding, Freshness, Reach
from whyset.executor.lookahead import Lookahead
from whyset.executor.source import Ask, Table, TagSource, Wants, text_of
from whyset.executor.time_columns import TimeColumns
from whyset.i18n import Language, Words, phrase
from whyset.llm.masking import Masker
from whyset.planner.dimensions import Dimensions
from whyset.planner.doubts import NO_DATA, Doubts, dimension_fact, fact_of, without
from whyset.planner.records import keyed, with_records
from whyset.planner.relations import relation_fact
from whyset.planner.scans import SharedScans
from whyset.planner.spelling import lookalikes
from whyset.rules.facts import Fact
from whyset.rules.keys import projected
from whyset.rules.plan import Plan
from whyset.runbooks.columns import kind_of_type
from whyset.runbooks.compiler import wrong_start
from whyset.runbooks.macros import NEEDS_TIME_COLUMN
from whyset.runbooks.model import Runbook, Tag
from whyset.runbooks.non_sql import PromQuery, ToolQuery, non_sql
from whyset.runbooks.params import bound_in, constants_of
from whyset.runbooks.queries import faults_of_tag

# After this, a key that no inventory lists and nobody watches is taken to have been retired.
_RETIRED_AFTER = timedelta(days=1)
_UNTRACED = phrase(
    "The table behind {tag} could not be told from its SQL, so it may be empty for want of data. "
    "Give the tag a `freshness` query, or `freshness: none`."
)

Share = Callable[[str | None], TagSource]
"""The source as shared with other runs, for queries that follow this freshness check."""
WaitsFor = Callable[[Reach, bool], bool]
"""Whether the run will be tried again when this table's rows have come. The flag is for a table of the main tag."""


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
        language: Language | None = None,
        plan: Plan | None = None,
        lookahead: Lookahead | None = None,
    ) -> None:
        """`plan` has the parameters' values, and says which tags are needed row by row."""
        self.source = source
        self.queries = 0
        """For tags, less those that another run made."""
        self.too_big: set[str] = set()
        """Tags that met a limit, and might not for fewer keys."""
        self.met_outage = False
        self.is_main_stuck = False
        """A query failed for the main tag, and it is not just that data is missing."""
        self.alerting: frozenset[str] | None = None
        """Once they are known."""
        self.watch = Watch()
        self.waits_for: WaitsFor = lambda reach, is_main: False
        self.awaited: list[Reach] = []
        self.warnings: list[str] = []
        self.say = Words(language or runbook.language or "en")
        self.freshness = Freshness(
            runbook, window, self._reported, self.say, lookahead.arrivals if lookahead else Arrivals
        )
        self._lookahead, self._scans = lookahead, SharedScans()
        self._runbook = runbook
        self.window = window
        self._journal = journal or Journal()
        self._masker = masker
        self._share: Share = share or (lambda _: source)
        self._params = plan.params if plan else constants_of(runbook)
        self._measured = plan.fields if plan else {}
        self._inventory: Table | Stuck | None = None
        self._dimensions: Dimensions | None = None
        self._known: frozenset[str] = frozenset()
        """Keys that the main tag has shown to exist."""
        self._related: set[str] = set()
        self._silences: dict[str, Stuck] = {}
        self._time_columns = TimeColumns(partial(self._execute, source=None))
        self._lock = anyio.Lock()

    async def tag(self, tag: Tag, keys: frozenset[str] | None, about: frozenset[str] | None = None) -> Fact:
        """The tag for these keys, or with None for all. `about` are then the keys that matter: those that alert."""
        # A version that an earlier release stored was never linted for these.
        if fault := next(faults_of_tag(tag, self._runbook), None):
            return Fact.unknown(f"{fault.message} {fault.fix}", tag.sql)
        if keys is not None or (about is None and tag.name != self._runbook.main_tag):
            about = self.alerting if keys is None else keys
        if about is None or not self._runbook.is_about_a_part(tag):
            fact = await self._tag(tag, keys, about)
        else:
            parts = {key: projected(key, self._runbook.parts, tag.by) for key in about}
            own = frozenset(parts.values())
            fact = (await self._tag(tag, None if keys is None else own, own)).also_under(parts)
            fact = fact if keys is None else fact.only(keys)
        return replace(fact, params=bound_in(tag.sql, self._params))

    def expect(self, tags: Iterable[Tag]) -> None:
        """These may be wanted for the keys that alert, and so can share their scans."""
        plain = (tag for tag in tags if not (non_sql(tag.sql) or NEEDS_TIME_COLUMN.search(tag.sql or "")))
        self._scans = SharedScans((self._subtask(tag), (tag.by, repr(self.freshness.terms_for(tag)))) for tag in plain)

    def know(self, keys: Iterable[str]) -> None:
        if not self._known.issuperset(more := set(keys)):
            self._known = self._known.union(more)
            self._dimensions = None if self._runbook.parts else self._dimensions

    async def _tag(self, tag: Tag, keys: frozenset[str] | None, about: frozenset[str] | None) -> Fact:
        is_main = tag.name == self._runbook.main_tag
        data, table = await self._data_and_early_rows(tag, keys, about)
        if awaited := [reach for reach in data.behind if self.waits_for(reach, is_main)]:
            self.awaited += awaited
            return Fact.unknown(self.say("The rows of {table} have not all arrived.", table=awaited[0].table), tag.sql)
        if data.stale:
            self.is_main_stuck |= is_main and (data.is_broken or data.is_unreadable)
            return Fact.unknown(data.stale, tag.sql)
        table = table or await self.rows_of(tag, keys, has_the_keys=_has_rows_for(keys, data))
        if isinstance(table, Stuck):
            self.is_main_stuck |= is_main
            if table.needs_fewer_keys:
                self.too_big.add(tag.name)
            return replace(Fact.unknown(table.reason, tag.sql), needs_sql=table.needs_sql and not non_sql(tag.sql))
        fact = await self.fact_from(tag, table)
        if fact.state != "fetched":
            return fact
        if is_main:
            fact = await self._with_main_gaps(tag, fact, data)
            self.know([*fact.rows, *fact.no_data, *(() if tag.by else data.present or ())])
        elif data.is_untraced and not table.rows:
            return Fact.unknown(self.say(_UNTRACED, tag=tag.name), tag.sql)
        elif about is not None:
            fact = without(fact, await self._doubts(tag, table, fact, about, data), about)
        if keys is None:
            return fact
        return replace(fact.only(keys), covered=keys if fact.covered is None else keys & fact.covered)

    async def _data_and_early_rows(
        self, tag: Tag, keys: frozenset[str] | None, about: frozenset[str] | None
    ) -> tuple[Finding, Table | Stuck | None]:
        """Freshness comes first: rows that arrive in between could make a stale answer look complete.

        A gap in a series is minutes long and no one write fills it, so PromQL for all keys needn't wait.
        """
        if keys is not None or not isinstance(non_sql(tag.sql), PromQuery) or self.freshness.terms_for(tag):
            return await self.data_of(tag, about), None
        data, table = await asyncio.gather(self.data_of(tag, about), self.rows_of(tag, None))
        return data, table

    async def data_of(self, tag: Tag, keys: frozenset[str] | None = None) -> Finding:
        """Whether the tag's tables have their rows, for these keys or for all."""
        is_main = tag.name == self._runbook.main_tag
        if tag.sql and isinstance(sql := await self._time_columns.filled(tag.sql), str):
            tag = tag.model_copy(update={"sql": sql}) if sql != tag.sql else tag
        elif tag.sql:
            return Finding()  # Its own query will say why.
        if not self._is_coarse(tag):
            return await self.freshness.of(tag, keys, self.watch if is_main else Watch())
        dimensions = None if keys is None else await self.dimensions(*tag.by)
        places = dimensions.places(tag.by) if isinstance(dimensions, Dimensions) else {}
        asked = frozenset(key_text(place) for key in keys or () for place in places.get(key, ()))
        return await self.freshness.of(tag, None if keys is None else asked, Watch())

    async def rows_of(
        self, tag: Tag, keys: frozenset[str] | None, *, has_the_keys: bool | None = None
    ) -> Table | Stuck:
        execute = partial(self.execute, source=self._share(repr(self.freshness.terms_for(tag))))
        subtask = replace(self._subtask(tag), keys=None if self._is_coarse(tag) else keys, has_the_keys=has_the_keys)
        table = await self._scans.rows_of(subtask, execute) or await execute(subtask)
        self.queries += bool(tag.sql) and not (isinstance(table, Table) and table.is_borrowed)
        return table

    async def fact_from(self, tag: Tag, table: Table) -> Fact:
        is_main = tag.name == self._runbook.main_tag
        if fault := wrong_start(self._runbook, tag, table.columns):
            return Fact.unknown(f"{fault.message} {fault.fix}", tag.sql)
        if (key := self._runbook.key) in table.columns[1:] and table.types and kind_of_type(table.types[0]) == "time":
            text = phrase("Its first column is a time, which would be taken for the key. Put {key} first.")
            return Fact.unknown(self.say(text, key=key), tag.sql)
        if not self._is_coarse(tag):
            table = keyed(table, len(self._runbook.first_columns(tag)))
        if is_main and any(row[0] is None for row in table.rows):
            return Fact.unknown("It gives a NULL key, so something alerts that can't be named.", tag.sql)
        if not self._is_coarse(tag):
            return self._fact_of(tag, table)
        shape = keyed(replace(table, rows=[]), len(tag.by))
        if not table.rows:
            return self._fact_of(tag, shape)
        if len(table.columns) < len(tag.by):
            return Fact.unknown(f"Its first columns should be {', '.join(tag.by)}.", tag.sql)
        dimensions = await self.dimensions(*tag.by)
        if isinstance(dimensions, Stuck):
            return Fact.unknown(dimensions.reason, tag.sql)
        fact = self._fact_of(tag, replace(shape, rows=dimensions.expand(tag.by, table.rows)))
        fact = replace(
            fact, covered=dimensions.keys, reason=fact.reason or "The dimensions query has no row for the key."
        )
        if is_main and (strays := dimensions.unplaced(tag.by, table.rows)):
            return replace(fact, incomplete=f"{' / '.join(strays[0])} alerts, but no key has that {', '.join(tag.by)}.")
        if is_main and (lacking := dimensions.lacking(*tag.by)):
            return replace(fact, incomplete=f"{min(lacking)} may alert, but its {', '.join(tag.by)} is NULL.")
        return fact

    async def relation(self, name: str) -> Fact:
        sql = self._runbook.relations[name]
        subtask = Subtask(name, sql, recurs="as it is", ask=self._ask((*self._runbook.key_columns, name), "labels"))
        if isinstance(table := await self.execute(subtask, self._share(None)), Stuck):
            return Fact.unknown(table.reason, sql)
        fact = relation_fact(self._runbook, name, table, self._known, self.say)
        if isinstance(subtask.non_sql, PromQuery) and fact.state == "fetched" and not self._runbook.parts:
            # A key's series ends when its target goes down, and its relations don't.
            silent = (await self.freshness.of(Tag(name=name, sql=sql), None, Watch())).silent
            doubts = {key: self.say(NO_DATA, key=key, gap=silent[key][0]) for key in silent.keys() - fact.rows.keys()}
            fact = without(fact, doubts, self._known.union(*(each.split("\n") for each in fact.rows.values())))
        if self._runbook.parts:
            self._related.update(key for each in fact.rows.values() for key in each.split("\n") if key)
            self._dimensions = None
        return replace(fact, params=bound_in(sql, self._params))

    async def dimension(self, name: str, keys: frozenset[str] | None) -> Fact:
        dimensions = await self.dimensions(name)
        if isinstance(dimensions, Stuck):
            return Fact.unknown(dimensions.reason, self._runbook.dimensions)
        sql = self._runbook.dimensions
        return replace(dimension_fact(dimensions, name, keys, self.say), sql=sql, params=bound_in(sql, self._params))

    async def dimensions(self, *needed: str) -> Dimensions | Stuck:
        async with self._lock:
            table = self._inventory = self._inventory or await self._read_inventory()
        if isinstance(table, Stuck):
            return table
        runbook, watch = self._runbook, self.watch
        dimensions = self._dimensions = self._dimensions or (
            Dimensions.of_parts(runbook, table, self._known | watch.keys | watch.lost, self._related)
            if runbook.parts
            else Dimensions(runbook.key, table.columns, table.rows)
        )
        if missing := [name for name in needed if name not in dimensions.names]:
            return Stuck(f"The dimensions query has no column {missing[0]}, only {', '.join(dimensions.names)}.")
        return dimensions

    async def impacts(self, keys: frozenset[str]) -> dict[str, float] | Stuck:
        if not self._runbook.impact:
            return {}
        width = len(self._runbook.key_columns)
        ask = self._ask(self._runbook.key_columns)
        table = await self._reported(Subtask("impact", self._runbook.impact.sql, keys, width=width, ask=ask))
        if isinstance(table, Stuck):
            return table
        impacts: dict[str, float] = {}
        try:
            for key, number, *_ in keyed(table, width).rows:
                if number is not None and math.isfinite(value := float(number)):
                    impacts[text_of(key)] = max(value, impacts.get(text_of(key), value))
        except (ValueError, TypeError):
            return Stuck("It should give two columns: the key and a number.")
        return impacts

    async def execute(self, subtask: Subtask, source: TagSource | None = None) -> Table | Stuck:
        if subtask.sql and not subtask.non_sql:
            if isinstance(sql := await self._time_columns.filled(subtask.sql), Stuck):
                return sql
            subtask = replace(subtask, sql=sql)
        if self._lookahead and subtask.recurs and subtask.keys is None and not subtask.non_sql:
            return await self._lookahead.answer(subtask, partial(self._execute, source=source))
        return await self._execute(subtask, source)

    async def _execute(self, subtask: Subtask, source: TagSource | None) -> Table | Stuck:
        # Each further call would hold the worker for a whole deadline more.
        query = subtask.non_sql
        server = query.server if isinstance(query, ToolQuery) else type(query).__name__
        if server in self._silences:
            return self._silences[server]
        params: dict[str, object] = {"start": self.window.start.isoformat(), "end": self.window.end.isoformat()}
        params |= bound_in(subtask.sql, self._params)
        table = await ExecutorAgent(subtask, source or self.source, params, self._journal, masker=self._masker).run()
        self.met_outage |= isinstance(table, Stuck) and table.is_outage
        if isinstance(table, Stuck) and table.is_silent:
            self._silences[server] = table
        return table

    def _subtask(self, tag: Tag) -> Subtask:
        width, is_main = len(self._runbook.first_columns(tag)), tag.name == self._runbook.main_tag
        fields = tuple(each.name for each in self._measured.get(tag.name, ()))
        ask = replace(self._ask(self._runbook.first_columns(tag)), fields=fields)
        subtask = Subtask(tag.name, tag.sql, width=width, every_row=tag.name in self._measured, ask=ask)
        return replace(subtask, recurs="mostly empty") if is_main else subtask

    def _ask(self, first: tuple[str, ...], wants: Wants = "rows") -> Ask:
        return Ask(first, wants, zone=self._runbook.timezone)

    def _is_coarse(self, tag: Tag) -> bool:
        return bool(tag.by) and not self._runbook.is_about_a_part(tag)

    def _fact_of(self, tag: Tag, table: Table) -> Fact:
        fact = fact_of(table.rows, tag.sql, self.say)
        if tag.name not in self._measured:
            return fact
        fact = with_records(fact, table, self._runbook.zone)
        tested, rows = {each.name for each in self._measured[tag.name]}, (fact.records or {}).values()
        nulls = [
            name
            for place, name in enumerate(fact.fields)
            if name in tested and any(row[place] is None for own in rows for row in own)
        ]
        reason = self.say("In some rows, {fields} is NULL or NaN.", fields=self.say.join(nulls))
        return replace(fact, reason=reason) if nulls else fact

    async def _read_inventory(self) -> Table | Stuck:
        parts = self._runbook.parts
        if not self._runbook.dimensions:
            return Table([], []) if parts else Stuck("The runbook has no dimensions query.")
        sql = self._runbook.dimensions
        ask = self._ask(() if parts else (self._runbook.key,), "all labels")
        table = await self._reported(Subtask("dimensions", sql, recurs="as it is", ask=ask), self._share(None))
        if isinstance(table, Stuck):
            return Stuck(f"The dimensions query failed. {table.reason}")
        if not table.rows:
            return Stuck("The dimensions query gives no rows.")
        if parts and not any(column.rpartition(".")[2] in parts for column in table.columns):
            return Stuck(f"The dimensions query needs a column named {' or '.join(parts)}.")
        return table

    async def _with_main_gaps(self, tag: Tag, fact: Fact, data: Finding) -> Fact:
        if data.is_untraced and not fact.rows:
            return replace(fact, incomplete=self.say(_UNTRACED, tag=tag.name))
        fact = replace(fact, incomplete=fact.incomplete or data.flaw)
        if not data.silent:
            return fact
        dimensions = await self.dimensions(*tag.by)
        listed = dimensions if isinstance(dimensions, Dimensions) and not dimensions.open_ended else None
        silent = data.silent
        if tag.by:
            places = listed.places(tag.by) if listed else {}
            silent = {key: silent[key_text(each)] for key in places for each in places[key] if key_text(each) in silent}
        retired = (self.window.start - _RETIRED_AFTER).timestamp() // 60
        watched = self.watch.keys | self.watch.lost | self.watch.named | fact.rows.keys()
        no_data = {
            key: reason
            for key, (reason, stopped) in silent.items()
            if key in watched or (key in listed.keys if listed else key and (stopped or retired) >= retired)
            if not (data.counts_rows and key in fact.rows)
        }
        return replace(fact, no_data=no_data)

    async def _doubts(self, tag: Tag, table: Table, fact: Fact, keys: frozenset[str], data: Finding) -> dict[str, str]:
        """The keys of which the tag's rows tell nothing sure, with why."""
        doubts = Doubts(tag, table, keys, data, self.say)
        if self._is_coarse(tag):
            dimensions = await self.dimensions(*tag.by) if table.rows or data.silent else None
            return doubts.of_coarse(dimensions) if isinstance(dimensions, Dimensions) else {}
        strays = fact.rows.keys() - keys - (self.alerting or set())
        if strays and not self._runbook.parts and (keys.isdisjoint(fact.rows) or lookalikes(keys, strays)):
            dimensions = await self.dimensions()
            known = dimensions.keys if isinstance(dimensions, Dimensions) else frozenset()
            if known and known.isdisjoint(fact.rows) and not lookalikes(keys, strays):
                text = phrase("No key of {tag}, such as “{key}”, is in the dimensions. Is its first column the {name}?")
                self.warnings.append(self.say(text, tag=tag.name, key=min(strays)[:100], name=self._runbook.key))
            # Two keys that the inventory lists are two keys, however alike.
            strays -= known if keys <= known else set()
        return doubts.of_plain(fact, strays)

    async def _reported(self, subtask: Subtask, source: TagSource | None = None) -> Table | Stuck:
        """For subtasks that yield no fact, whose end the planner would otherwise not note."""
        table = await self.execute(subtask, source)
        if isinstance(table, Stuck):
            self._journal.note("executor", "think", subtask.name, table.reason, state="unknown")
        else:
            self._journal.note("executor", "think", subtask.name, "Done.", state="done")
        return table


def _has_rows_for(keys: frozenset[str] | None, data: Finding) -> bool:
    """Whether the tag's tables spell every key as it is given, and in no other way that was seen."""
    present = data.present or frozenset()
    return keys is None or (keys <= present and not lookalikes(keys, present - keys))

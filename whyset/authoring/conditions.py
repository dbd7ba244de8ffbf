"""From a lead to the test that would have caught its keys: a tag, and a threshold between the faulty and the usual."""

import json
import math
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count, groupby, pairwise
from statistics import quantiles
from textwrap import indent

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from whyset.common.errors import InputError, WhysetError
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import key_text
from whyset.executor.pushdown import as_subquery
from whyset.executor.source import Ask
from whyset.executor.sql_text import identifier, names_used
from whyset.investigator.signals import SignalQuery, SignalReader
from whyset.mcp_servers.prometheus.promql import selectors_of
from whyset.planner.fetcher import Fetcher
from whyset.rules.printer import quote
from whyset.rules.result import SILENCE, Lead
from whyset.runbooks.model import Runbook
from whyset.runbooks.non_sql import PromQuery, non_sql

_DAY = 86_400
_WINDOW_EDGE = re.compile(r"\{\s*(start|end)\s*:[^{}]*\}")


@dataclass(frozen=True)
class Condition:
    test: str
    """As notation."""
    tag: str = ""
    """Its name. Empty if the test needs no new one."""
    description: str = ""
    sql: str = ""
    threshold: float | None = None
    culprit: str = ""
    """The relation that leads to it."""


@dataclass(frozen=True)
class _Reading:
    """A tag that gives each key's level of one signal, and the usual one if it `looks_back` so many seconds."""

    query: SignalQuery
    signal: str
    is_up: bool
    looks_back: int = 0

    @property
    def promql(self) -> PromQuery | None:
        """A series has one value, so its tag gives the level over the usual one, and not both."""
        return query if isinstance(query := non_sql(self.query.sql), PromQuery) else None

    @property
    def labels(self) -> tuple[str, ...]:
        key = tuple(name for name, _ in self.query.key_columns)
        return self.promql.labels[: len(key)] or key if self.promql else key

    @property
    def field(self) -> str:
        return "times_usual" if self.promql and self.looks_back else "high" if self.is_up else "low"

    @property
    def sql(self) -> str:
        if promql := self.promql:
            now = self._quantile(promql, 0.85 if self.is_up else 0.15, 0)
            ratio = f"{now}\n/ ({self._quantile(promql, 0.5, self.looks_back)} > 0)"
            return promql.with_promql(ratio if self.looks_back else now, self.field).text
        key = ", ".join(identifier(name) for name, _ in self.query.key_columns)
        # As for a lead, a fifth of the window must be that far out.
        now = self._select(key, 0.85 if self.is_up else 0.15, self.field, 0)
        if not self.looks_back:
            return now
        before = self._select(key, 0.5, "usual", self.looks_back)
        return (
            f"SELECT {key}, {self.field}, usual\nFROM {_nested(now)} AS recent\n"
            f"JOIN {_nested(before)} AS earlier USING ({key})"
        )

    def _quantile(self, query: PromQuery, part: float, back: int) -> str:
        mean = f"avg by ({', '.join(self.labels)}) (\n{indent(query.promql, '  ')}\n)"
        return f"quantile_over_time({part}, {mean}[$__range:1m]{f' offset {back}s' if back else ''})"

    def _select(self, key: str, part: float, name: str, back: int) -> str:
        time = identifier(self.query.time)
        sql = (
            f"SELECT {key}, quantileExact({part})(toFloat64(samples.{identifier(self.signal)})) AS {name}\n"
            f"FROM {_nested(self.query.sql)} AS samples\n"
        )
        if not _WINDOW_EDGE.search(sql):
            sql += f"WHERE {time} >= {{start:DateTime('UTC')}} AND {time} < {{end:DateTime('UTC')}}\n"
        span = "1 DAY" if back == _DAY else f"{back} SECOND"
        return (_WINDOW_EDGE.sub(rf"(\g<0> - INTERVAL {span})", sql) if back else sql) + f"GROUP BY {key}"


class ConditionWriter:
    """For the window in which the lead was found. Its methods raise WhysetError."""

    def __init__(self, runbook: Runbook, fetcher: Fetcher, alerting: Collection[str]) -> None:
        self._runbook, self._fetcher, self._alerting, self._say = runbook, fetcher, alerting, fetcher.say

    async def write(self, lead: Lead, others: Iterable[Lead]) -> Condition:
        if lead.kind in ("shared", "slice"):
            return await self._of_values(lead, others)
        if lead.signal == SILENCE:
            raise InputError(
                "That lead is about missing rows, which make a tag unknown. Write a tag on a table of who is down."
            )
        if lead.key and not lead.path and lead.keys != [lead.key]:
            return await self._of_a_stranger(lead, lead.key)
        own = await self._of_signal(lead, [lead.key] if lead.key else lead.keys)
        if not lead.path[1:]:
            return own
        upstream = own.test
        names = [name for name, _ in groupby([await self._relation(*step) for step in pairwise(lead.path)])]
        for name in reversed(names):
            upstream = f"{name}+ ∈ ({upstream})"
        if lead.key in lead.keys:
            return replace(own, test=self._say("{one} or {other}", one=own.test, other=upstream))
        return replace(own, test=upstream, culprit="" if names[1:] else names[0])

    async def _of_values(self, lead: Lead, others: Iterable[Lead]) -> Condition:
        """Shared values alone would take every later fault of those keys, so a signal joins them where one fits."""
        test = " ∩ ".join(f"({name} = {quote(value)})" for name, value in lead.where.items())
        fitting = (each for each in others if each.kind == "signal" and set(each.keys) >= set(lead.keys))
        if not (
            signal := next(
                (each for each in fitting if each.signal != SILENCE and not is_a_symptom(self._runbook, each)), None
            )
        ):
            return Condition(test)
        own = await self._of_signal(signal, lead.keys)
        return replace(own, test=self._say("{one} and {other}", one=test, other=own.test))

    async def _of_a_stranger(self, lead: Lead, origin: str) -> Condition:
        """No relation leads to the origin, so the tag is about that one key, and has a row when it is in trouble."""
        own, query = await self._of_signal(lead, [origin]), await self._query_of(lead.signal, [origin])
        if isinstance(tag := non_sql(own.sql), PromQuery):
            labels, the_key = _Reading(query, lead.signal, True).labels, "vector(1)"
            for label, value in zip(labels, lead.where.values(), strict=True):
                the_key = f'label_replace({the_key}, "{label}", {json.dumps(value, ensure_ascii=False)}, "", "")'
            promql = f"({tag.promql}) {own.test.partition(' ')[2]}\nand on ({', '.join(labels)}) {the_key}"
            sql = tag.with_promql(promql, tag.value).text
            return replace(own, test=self._say("{tag} is not empty", tag=own.tag), sql=sql)
        values = (exp.Literal.string(each).sql("clickhouse") for each in lead.where.values())
        tests = [
            f"toString({identifier(name)}) = {each}" for (name, _), each in zip(query.key_columns, values, strict=True)
        ]
        sql = f"SELECT * FROM {_nested(own.sql)}\nWHERE {' AND '.join([*tests, own.test.replace(f'{own.tag}.', '')])}"
        return replace(own, test=self._say("{tag} is not empty", tag=own.tag), sql=sql)

    async def _of_signal(self, lead: Lead, faulty: Collection[str]) -> Condition:
        query, is_up = await self._query_of(lead.signal, faulty), (lead.actual or 0) > (lead.expected or 0)
        reading, name, sign = _Reading(query, lead.signal, is_up), self._new_name(lead.signal), 1 if is_up else -1
        field, above = f"{name}.{reading.field}", ">" if is_up else "<"
        description = self._say("How far {signal} went, for a fifth of the window or more.", signal=lead.signal)
        levels = {key: sign * row[0] for key, row in (await self._rows(reading)).items()}
        if (limit := self._between(levels, faulty, sign * (lead.expected or 0))) is not None:
            return Condition(f"{field} {above} {_plain(sign * limit)}", name, description, reading.sql, sign * limit)
        # Keys differ in size too much for one level, so each is held against its own.
        for back in (_DAY, int(self._runbook.history.total_seconds())):
            reading = replace(reading, looks_back=back)
            ratios = {key: sign * now / usual for key, (now, usual) in (await self._rows(reading)).items() if usual > 0}
            if (limit := self._between(ratios, faulty, sign)) is not None:
                test = f"{name}.{reading.field} {above} {_plain(sign * limit)}"
                test += "" if reading.promql else f" * {name}.usual"
                return Condition(test, name, description, reading.sql, sign * limit)
        raise InputError(f"No threshold on {lead.signal} sets these keys apart from healthy ones. Try another lead.")

    def _between(self, levels: dict[str, float], faulty: Collection[str], expected: float) -> float | None:
        """A round number that the faulty keys pass with room to spare, and nineteen in twenty healthy ones don't."""
        if not (own := [levels[key] for key in faulty if key in levels]):
            return None
        healthy = [level for key, level in levels.items() if key not in self._alerting and key not in faulty]
        usual = max([expected, *(quantiles(healthy, n=20, method="inclusive")[-1:] if healthy[1:] else healthy)])
        if (room := min(own) - usual) <= max(0, min(own) - expected) / 4:
            return None
        # After a tenfold rise, the next fault should not have to be half as bad as this one.
        middle = math.sqrt(usual * min(own)) if usual > 0 else usual + room / 2
        margin = min(middle - usual, min(own) - middle) / 2
        rounded = (round(middle, digits) for digits in count(-math.ceil(math.log10(room))))
        return next(each for each in rounded if abs(each - middle) <= margin / 2)

    async def _query_of(self, signal: str, keys: Collection[str]) -> SignalQuery:
        reader = SignalReader(self._runbook, self._fetcher.window, self._fetcher.execute)
        for sql in self._runbook.signals:
            if signal in (query := await reader.describe(sql)).signals and await reader.keys_of(query, keys):
                return query
        raise InputError(f"No query of `signals` gives {signal} for these keys any more.")

    async def _rows(self, reading: _Reading) -> dict[str, list[float]]:
        subtask = Subtask("threshold", reading.sql, ask=Ask(self._runbook.key_columns))
        if isinstance(table := await self._fetcher.execute(subtask), Stuck):
            raise WhysetError(f"The tag for {reading.signal} fails. {table.reason}")
        width = len(reading.query.key_columns)
        if reading.promql:
            usual = [1.0] if reading.looks_back else []
            table = replace(
                table, rows=[[*row[:width], row[table.columns.index(reading.field)], *usual] for row in table.rows]
            )
        rows = {key_text(row[:width]): [float(each) for each in row[width:]] for row in table.rows if None not in row}
        return {key: row for key, row in rows.items() if all(map(math.isfinite, row))}

    async def _relation(self, key: str, other: str) -> str:
        self._fetcher.know([key])
        for name in self._runbook.relations:
            if other in (await self._fetcher.relation(name)).rows.get(key, "").split("\n"):
                return name
        raise InputError(f"No relation leads from {key} to {other} any more.")

    def _new_name(self, signal: str) -> str:
        runbook = self._runbook
        stem = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", signal))[:80]
        stem = f"{stem}Level" if stem[:1].isalpha() else f"Level{stem}"
        taken = {*(tag.name for tag in runbook.tags), *runbook.aliases, *runbook.relations, *runbook.params}
        return next(name for number in count(1) if (name := f"{stem}{number if number > 1 else ''}") not in taken)


def is_a_symptom(runbook: Runbook, lead: Lead) -> bool:
    """Whether it is about the alerting keys themselves, in a signal made only of columns that the main tag reads."""
    if not lead.signal or (lead.key and lead.keys != [lead.key]):
        return False
    made_of = {lead.signal}
    for sql in runbook.signals:
        if isinstance(query := non_sql(sql), PromQuery):
            metrics = {each.name for each in selectors_of(query.promql, frozenset()) or ()}
            made_of = metrics if lead.signal in (query.value, *metrics) else made_of
            continue
        with suppress(SqlglotError):
            for alias in parse_one(sql, read="clickhouse").find_all(exp.Alias):
                if alias.alias == lead.signal:
                    made_of = {column.name for column in alias.find_all(exp.Column)} or made_of
    main = runbook.tag(runbook.main_tag).sql or ""
    return made_of <= (set(re.findall(r"[\w:]+", main)) if non_sql(main) else names_used(main))


def _nested(sql: str) -> str:
    return f"(\n{indent(as_subquery(sql)[1:-1].strip(), '    ')}\n)"


def _plain(number: float) -> str:
    return f"{Decimal(repr(number)).normalize():f}"

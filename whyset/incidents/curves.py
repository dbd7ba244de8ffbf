"""The curves behind an incident: what its tags measure and its runbook's signals, around the time of the fault."""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from whyset.common.errors import WhysetError
from whyset.common.times import Window
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import key_text
from whyset.executor.reads import reads_of
from whyset.executor.source import TagSource
from whyset.executor.sql_text import without_strings
from whyset.incidents.overview import Summary
from whyset.incidents.story import origin_of
from whyset.investigator.changes import Curves, Floats
from whyset.investigator.gauges import Gauge, column_gauge, gauges_of
from whyset.investigator.signals import SignalReader
from whyset.planner.fetcher import Fetcher
from whyset.rules.keys import projected
from whyset.rules.plan import Expr, InSet, Plan, expressions, tags_read, walk
from whyset.runbooks.columns import kind_of_type
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Tag
from whyset.runbooks.non_sql import non_sql

KEYS_DRAWN = 4
_MOST_POINTS, _MOST_TAGS, _GAUGES_A_TAG = 180, 6, 3
_DAY, _LONGEST = timedelta(days=1), timedelta(days=7)
# How far a signal must leave its usual level to be shown unasked: by this share of it, and by so many of its strays.
_CHANGE, _STRAYS = 0.25, 6

Values = list[float | None]


@dataclass(frozen=True)
class Chart:
    title: str
    tag: str | None
    """None for one of the runbook's signals."""
    lines: dict[str, Values]
    """By key."""
    usual: Values
    """Of the first key."""
    is_usual_yesterday: bool
    """If not, it is the median of the hours before the chart."""
    has_moved: bool
    sign: str = ""
    threshold: float | None = None


@dataclass
class Charts:
    start: datetime
    step: float
    charts: list[Chart] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


async def charts_of(incident: Summary, compiled: CompiledRunbook, source: TagSource, key: str | None = None) -> Charts:
    """For one key, or else for the culprit and the worst."""
    origin = origin_of(incident, compiled.runbook)
    keys = [key] if key else list(dict.fromkeys([*filter(None, [origin]), *incident.keys]))[:KEYS_DRAWN]
    return await _Plotter(incident, compiled, source, keys).charts()


class _Plotter:
    def __init__(self, incident: Summary, compiled: CompiledRunbook, source: TagSource, keys: list[str]) -> None:
        self._incident, self._runbook, self._plan, self._keys = incident, compiled.runbook, compiled.plan, keys
        margin = max(3 * self._runbook.window, timedelta(minutes=45), (incident.seen_at - incident.start) / 3)
        end = min(datetime.now(UTC), (incident.end or incident.seen_at) + margin * 2 / 3)
        end = max(end, incident.seen_at)
        length = min(end - incident.start + margin, _LONGEST).total_seconds()
        self._step = 60 * math.ceil(length / _MOST_POINTS / 60)
        self._bins = math.ceil(length / self._step)
        end = datetime.fromtimestamp(end.timestamp() // 60 * 60, UTC)
        self._shown = Window(end - timedelta(seconds=self._bins * self._step), end)
        self._now, self._yesterday = (
            Fetcher(self._runbook, Window(self._shown.start - back, end - back), source, plan=self._plan)
            for back in (timedelta(0), _DAY)
        )
        earlier = Window(self._shown.start - self._runbook.history, self._shown.start)
        self._earlier = Fetcher(self._runbook, earlier, source, plan=self._plan)
        self._found = Charts(self._shown.start, self._step)

    async def charts(self) -> Charts:
        tags = map(self._runbook.tag, _tags_behind(self._plan, self._incident.cause)[:_MOST_TAGS])
        signals = (self._read(Gauge("", sql), None, self._keys) for sql in self._runbook.signals)
        charts = self._found.charts
        for chart in (each for own in await asyncio.gather(*map(self._of_tag, tags), *signals) for each in own):
            same = next((each for each in charts if each.tag and _are_alike(each, chart)), None)
            if same and not chart.tag:  # The signal's name reads better than the tag's SQL.
                charts[charts.index(same)] = replace(same, title=chart.title)
            elif not same or chart.threshold is not None:
                charts.append(chart)
        return replace(self._found, failures=list(dict.fromkeys(self._found.failures)))

    async def _of_tag(self, tag: Tag) -> list[Chart]:
        if not (keys := self._keys_in(tag)):
            return []
        gauges = gauges_of(tag, self._runbook.first_columns(tag), self._plan) or await self._columns_read(tag)
        found = await asyncio.gather(*(self._read(each, tag, keys) for each in gauges[:_GAUGES_A_TAG]))
        return [chart for own in found for chart in own]

    def _keys_in(self, tag: Tag) -> list[str]:
        if not tag.by:
            return self._keys
        if self._runbook.is_about_a_part(tag):
            return list(dict.fromkeys(projected(key, self._runbook.parts, tag.by) for key in self._keys))
        culprit = self._incident.culprit
        return [key_text(culprit[name] for name in tag.by)] if culprit.keys() >= {*tag.by} else []

    async def _columns_read(self, tag: Tag) -> list[Gauge]:
        """Where its SQL is too involved to tell what it compares, the numbers that it reads."""
        first = self._runbook.first_columns(tag)
        reads = () if not tag.sql or non_sql(tag.sql) else reads_of(tag.sql, first) or ()
        for read in (each for each in reads if len(each.keys) == len(first)):
            if isinstance(table := await self._now.execute(Subtask(tag.name, f"DESCRIBE {read.table}")), Stuck):
                continue
            kinds, used = {row[0]: kind_of_type(row[1]) for row in table.rows}, Counter(without_strings(tag.sql or ""))
            numbers = [name for name, _ in used.most_common() if kinds.get(name) == "number" and name not in read.keys]
            if clock := next((name for name in reversed(read.clocks) if kinds.get(name) == "time"), None):
                key = dict(zip(first, read.keys, strict=True))
                return [column_gauge(read.table, clock, key, name) for name in numbers]
        return []

    async def _read(self, gauge: Gauge, tag: Tag | None, keys: Sequence[str]) -> list[Chart]:
        try:
            now = await self._curves(self._now, gauge.query, tag, keys)
            is_short = self._shown.end - self._shown.start < _DAY
            first = [key for key in keys if now and key in now.keys][:1]
            before = await self._curves(self._yesterday, gauge.query, tag, first) if first and is_short else None
            today = now.values[now.keys.index(first[0])] if now and first else np.empty(0, np.float32)
            is_yesterday = before is not None and 2 * _known(before.values[0]) > _known(today)
            if first and not is_yesterday:
                # Not the start of the chart: the fault may be older than its incident.
                before = await self._curves(self._earlier, gauge.query, tag, first)
        except WhysetError as error:
            self._found.failures.append(f"{tag.name if tag else 'signals'}: {error}")
            return []
        charts = []
        for place, signal in enumerate(now.signals) if now else ():
            lines = {key: now.values[now.keys.index(key), place] for key in keys if now and key in now.keys}
            if any(np.isfinite(line).any() for line in lines.values()):
                chart = self._chart(gauge, lines, before.values[0, place] if before else None, is_yesterday)
                charts.append(replace(chart, title=gauge.title or signal, tag=tag.name if tag else None))
        return charts

    async def _curves(self, fetcher: Fetcher, sql: str, tag: Tag | None, keys: Sequence[str]) -> Curves | None:
        runbook = self._runbook.model_copy(update={"parts": tag.by}) if tag and tag.by else self._runbook
        reader = SignalReader(runbook, fetcher.window, fetcher.execute, self._bins)
        found = [each async for each in reader.curves(await reader.describe(sql), keys)]
        return found[0] if found else None

    def _chart(self, gauge: Gauge, lines: dict[str, Floats], before: Floats | None, is_yesterday: bool) -> Chart:
        incident, first = self._incident, next(iter(lines.values()))
        began, ended = (self._place(each) for each in (incident.start, incident.seen_at))
        # A fault begins some time before the window in which it first alerts.
        calm = self._place(incident.start - self._runbook.window) or began
        before = first[:calm] if before is None else before
        usual = before if is_yesterday else np.full(self._bins, _middle(before))
        has_moved = any(_has_moved(line[:calm], line[began:ended]) for line in lines.values())
        has_moved |= _has_moved(before[began:ended] if is_yesterday else before, first[began:ended])
        if gauge.threshold is not None:
            sides = (
                (line[began:ended] - gauge.threshold) * (1 if gauge.sign == ">" else -1) for line in lines.values()
            )
            has_moved |= any((side >= 0).any() for side in sides)
        drawn = {key: _listed(line) for key, line in lines.items()}
        return Chart("", None, drawn, _listed(usual), is_yesterday, has_moved, gauge.sign, gauge.threshold)

    def _place(self, moment: datetime) -> int:
        return max(0, math.ceil((moment - self._shown.start).total_seconds() / self._step))


def _tags_behind(plan: Plan, cause: str | None) -> list[str]:
    """The main tag, and those that the cause's rules read, also through the sets that they name."""
    found: dict[str, None] = {plan.main: None}
    waiting: list[Expr] = [each for rule in plan.rules if rule.cause == cause for each in expressions(rule)[::-1]]
    seen: set[str] = set()
    for expr in waiting:
        for node in walk(expr):
            found |= dict.fromkeys(tags_read(node))
            if isinstance(node, InSet) and node.name in plan.definitions.keys() - seen:
                seen.add(node.name)
                waiting.append(plan.definitions[node.name].of)
    return [name for name in found if name in plan.tags]


def _known(values: Floats) -> int:
    return int(np.isfinite(values).sum())


def _middle(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else math.nan


def _has_moved(before: Floats, during: Floats) -> bool:
    level = _middle(before)
    least = max(_CHANGE * abs(level), _STRAYS * _middle(np.abs(before - level)))
    return bool(5 * (np.abs(during - level) > least).sum() >= max(1, len(during)))


def _are_alike(one: Chart, other: Chart) -> bool:
    mine, theirs = (np.array(list(each.lines.values()), float) for each in (one, other))
    is_flat = np.nanmin(mine) == np.nanmax(mine)
    return not is_flat and mine.shape == theirs.shape and np.allclose(mine, theirs, rtol=1e-3, equal_nan=True)


def _listed(values: Floats) -> Values:
    return [float(f"{each:.5g}") if math.isfinite(each) else None for each in values.tolist()]

"""Whether a query's series are there. PromQL gives nothing for a target that is down, just as for a calm one."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import anyio

from whyset.mcp_servers.prometheus.api import Prometheus
from whyset.mcp_servers.prometheus.promql import Selector, one_of, selectors_of

_DAY = 86_400
_RETIRED_AFTER, _FORGOTTEN_AFTER = _DAY, 8 * _DAY
_LOOKBACK = 300
_LEAST_UPTIME = 0.9
_MOST_NAMED_TARGETS = 500
_TARGET = ("job", "instance")

GapKind = Literal["down", "absent", "no-metric", "short-range"]
Key = tuple[str, ...]
Target = tuple[str, ...]
Only = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Gap:
    kind: GapKind
    selector: str
    key: Key = ()
    """Its values of the labels. Empty if the gap may concern any."""
    target: str = ""


@dataclass
class Survey:
    gaps: list[Gap] = field(default_factory=list)
    present: list[Key] | None = None
    """The keys that every selector with those labels has had lately. None if no selector has them."""
    is_traced: bool = True
    """If not, the query could not be read, and nothing was looked at."""


async def survey(
    prometheus: Prometheus, query: str, start: float, end: float, labels: Sequence[str], only: Only
) -> Survey:
    if (selectors := selectors_of(query, frozenset(labels))) is None:
        return Survey(is_traced=False)
    # ALERTS is Prometheus's own, and exists only while something fires.
    judged = (each for each in selectors if not each.use.asks_for_absence and not each.name.startswith("ALERTS"))
    looks = [
        _Look(prometheus, selector, start, end, labels, only)
        for selector in dict.fromkeys(replace(each, place=(0, 0)) for each in judged)
    ]
    async with anyio.create_task_group() as tasks:
        for look in looks:
            tasks.start_soon(look.take)
    keyed = [look for look in looks if look.labels]
    # A join may tell whose target it is, as `* on (instance) group_left (pop) node_info` does.
    placed = {gap.target for look in keyed for gap in look.gaps if gap.key and gap.target}
    gaps = [gap for look in looks for gap in look.gaps if gap.key or gap.target not in placed]
    return Survey(gaps, sorted(set.intersection(*(set(look.roll) for look in keyed))) if keyed else None)


class _Look:
    """At one selector."""

    def __init__(
        self, prometheus: Prometheus, selector: Selector, start: float, end: float, labels: Sequence[str], only: Only
    ) -> None:
        self._prometheus, self._selector, self._use = prometheus, selector, selector.use
        self._end, self._length = end - selector.use.offset, max(1, round(end - start))
        self._step = max(1, min(self._length // 3, _LOOKBACK))
        self.labels = tuple(labels) if selector.use.rewritten.isdisjoint(labels) else ()
        self._only = only if self.labels else {}
        self.roll: dict[Key, set[Target]] = {}
        """Who has had series lately, and from which targets."""
        self.gaps: list[Gap] = []

    async def take(self) -> None:
        await self._call_the_roll()
        if not self.roll and self._only and not await self._values_of(self.labels[0], self._selector.text()):
            self._only = {}
            await self._call_the_roll()
        if self.roll and not any(map(all, self.roll)):
            self.labels, self._only, self.roll = (), {}, {(): set().union(*self.roll.values())}
        jobs = {job for targets in self.roll.values() for job, _ in targets if job}
        if not self.roll:
            metric = self._selector.name or self._selector.text()
            if not await self._values_of("__name__", metric):
                self._note("no-metric")
                return
            jobs = set(await self._values_of("job", metric))
            if not self._only and not await self._is_alive(metric, jobs):
                self._note("absent")
                return
        # Its 0 is the very news that such a query is after.
        down = await self._note_targets_down(jobs) if jobs and self._selector.name != "up" else set()
        await self._note_absences(self.roll.keys() - down)

    async def _call_the_roll(self) -> None:
        since = self._end - self._length - (_FORGOTTEN_AFTER if self._only else _RETIRED_AFTER)
        roll: defaultdict[Key, set[Target]] = defaultdict(set)
        for series in await self._prometheus.series(self._selector.text(self._only), since, self._end):
            roll[_values(series, self.labels)].add(_values(series, _TARGET))
        self.roll = dict(roll)

    async def _is_alive(self, metric: str, jobs: set[str]) -> bool:
        """For matchers that have fitted no series lately, which is normal for a counter of errors."""
        others = f" or group(up{{{one_of('job', jobs)}}} == 1)" if jobs and self._may_lapse else ""
        return bool(await self._prometheus.at(f"group({metric}){others}", self._end))

    async def _note_targets_down(self, jobs: set[str]) -> set[Key]:
        owners: defaultdict[Target, set[Key]] = defaultdict(set)
        for key, targets in self.roll.items():
            for target in targets:
                owners[target].add(key)
        scopes = [{"instance": {instance for _, instance in owners}}, self._only] if self._only else [{}]
        own = [each for each in self._selector.matchers if each[0] in _TARGET]
        ups = [replace(self._selector, name="up", matchers=tuple(own)).text({"job": jobs, **each}) for each in scopes]
        query = " or ".join(f"{up} == 0 or avg_over_time({up}[{self._length}s]) < {_LEAST_UPTIME}" for up in ups)
        down: set[Key] = set()
        for series in await self._prometheus.at(query, self._end):
            target, named = _values(labels := series["labels"], _TARGET), _values(labels, self.labels)
            # One that has been down for days is on no roll, and its own labels must tell whose it is.
            keys = owners.get(target) or ({named} if named and all(named) and self._may_select(labels) else set())
            for key in sorted(keys):
                self._note("down", key, "/".join(target))
            down |= keys
        return down

    async def _note_absences(self, expected: set[Key]) -> None:
        text, use = self._selector.text(self._only), self._use
        # A range of the window's length could hide that the samples stopped early in it. A longer one is meant to.
        span = use.span if use.span > max(self._length, _LOOKBACK) else min(use.span, _LOOKBACK)
        sampled = f"count_over_time({text}[{math.ceil(span)}s]) >= {use.samples_needed}" if span else text
        steady = await self._steady(sampled, self.labels) if expected else set()
        if not (absent := expected - steady):
            return
        if not steady and use.samples_needed > 1 and await self._steady(text, self.labels):
            self._note("short-range")
            return
        if self._may_lapse:
            instances = {instance for key in absent for _, instance in self.roll[key]}
            named = f"{{{one_of('instance', instances)}}}" if len(instances) <= _MOST_NAMED_TARGETS else ""
            scraped = await self._steady(f"up{named}", _TARGET)
            absent = {key for key in absent if scraped.isdisjoint(self.roll[key])}
        for key in [()] if absent == self.roll.keys() and not self._only else sorted(absent):
            self._note("absent", key)

    @property
    def _may_lapse(self) -> bool:
        """A counter is born with its first event, and a series that marks a state ends with it. A gauge should stay."""
        return self._use.is_counter or not self._use.reads_values

    async def _steady(self, query: str, labels: Sequence[str]) -> set[Key]:
        """Those that it gives all through the window."""
        there, times = f"group by ({','.join(labels)}) ({query})", self._length // self._step
        found = await self._prometheus.at(
            f"count_over_time({there}[{self._length}s:{self._step}s]) >= {times} and {there}", self._end
        )
        return {_values(each["labels"], labels) for each in found}

    async def _values_of(self, label: str, selector: str) -> list[str]:
        return await self._prometheus.values(label, selector, self._end - self._length - _FORGOTTEN_AFTER, self._end)

    def _may_select(self, target: Mapping[str, str]) -> bool:
        return all(
            (target[label] == value[1:-1]) == (operator == "=")
            for label, operator, value in self._selector.matchers
            if label in target and label != "__name__" and "~" not in operator
        )

    def _note(self, kind: GapKind, key: Key = (), target: str = "") -> None:
        if all(key):
            self.gaps.append(Gap(kind, self._selector.text(), key, target))


def _values(series: Mapping[str, str], labels: Iterable[str]) -> Key:
    return tuple(series.get(label, "") for label in labels)

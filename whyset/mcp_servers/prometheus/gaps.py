"""Whether a query's series are there. PromQL gives nothing for a target that is down, just as for a calm one."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import anyio

from whyset.mcp_servers.prometheus.api import Prometheus
from whyset.mcp_servers.prometheus.promql import Selector, one_of, selectors_of

_DAY = 86_400
_RETIRED_AFTER, _FORGOTTEN_AFTER = _DAY, 8 * _DAY
_LOOKBACK = 300
_LEAST_UPTIME = 0.9
_USUAL_LAG, _MISSED_SCRAPES = 60, 3
_MOST_NAMED, _KEPT_SECONDS = 500, 3
_TARGET = ("job", "instance")

GapKind = Literal["down", "absent", "no-metric", "short-range"]
Key = tuple[str, ...]
Target = tuple[str, ...]
Labels = Mapping[str, str]
Roll = dict[Key, set[Target]]
"""Who has had series lately, and from which targets."""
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


class Surveyor:
    """Safe to share among threads."""

    def __init__(self) -> None:
        self._down: dict[tuple[float, int], tuple[float, list[Labels]]] = {}

    async def survey(
        self, prometheus: Prometheus, query: str, start: float, end: float, labels: Sequence[str], only: Only
    ) -> Survey:
        if (selectors := selectors_of(query, frozenset(labels))) is None:
            return Survey(is_traced=False)
        # ALERTS is Prometheus's own, and exists only while something fires.
        judged = (each for each in selectors if not each.use.asks_for_absence and not each.name.startswith("ALERTS"))
        length, lock = max(1, round(end - start)), anyio.Lock()

        async def targets_down(at: float) -> list[Labels]:
            async with lock:
                return await self._targets_down(prometheus, at, length)

        looks = [
            _Look(prometheus, selector, end - selector.use.offset, length, labels, only)
            for selector in dict.fromkeys(replace(each, place=(0, 0)) for each in judged)
        ]
        async with anyio.create_task_group() as tasks:
            for look in looks:
                tasks.start_soon(look.take, targets_down)
        keyed = [look for look in looks if look.labels]
        # A join may tell whose target it is, as `* on (instance) group_left (pop) node_info` does.
        placed = {gap.target for look in keyed for gap in look.gaps if gap.key and gap.target}
        gaps = [gap for look in looks for gap in look.gaps if look.labels or gap.target not in placed]
        return Survey(gaps, sorted(set.intersection(*(look.present for look in keyed))) if keyed else None)

    async def _targets_down(self, prometheus: Prometheus, end: float, length: int) -> list[Labels]:
        """At the end, or for a good part of the time. Each tag of a run asks this, so it is kept for a moment."""
        now = time.monotonic()
        self._down = known = {name: each for name, each in self._down.copy().items() if now - each[0] < _KEPT_SECONDS}
        if (end, length) not in known:
            mean = f"avg_over_time(up[{length}s])"
            found = await prometheus.at(f"{mean} < 1", end)
            found = found and await prometheus.at(f"{mean} < {_LEAST_UPTIME} or up == 0", end)
            known[end, length] = now, [each["labels"] for each in found]
        return known[end, length][1]


class _Look:
    """At one selector. Its series are listed only for keys and targets that seem amiss."""

    def __init__(
        self, prometheus: Prometheus, selector: Selector, end: float, length: int, labels: Sequence[str], only: Only
    ) -> None:
        self._prometheus, self._selector, self._use = prometheus, selector, selector.use
        self._end, self._length, self._step = end, length, max(1, min(length // 3, _LOOKBACK))
        self.labels = tuple(labels) if selector.use.rewritten.isdisjoint(labels) else ()
        self._only = only if self.labels else {}
        self.present: set[Key] = set()
        """The keys that have had series lately."""
        self.gaps: list[Gap] = []
        self._spacing = 0.0
        self._pause: tuple[float, float] | None = None

    async def take(self, targets_down: Callable[[float], Awaitable[list[Labels]]]) -> None:
        if not (named := await self._first_parts()):
            lacks_the_label = not (self._only and await self._values_of(self.labels[0], self._selector.text()))
            if lacks_the_label and await self._values_of("__name__", self._selector.text()):
                self.labels, self._only = (), {}
        down = await targets_down(self._end)
        # Its 0 is the very news that a query of `up` is after, also from a target that has just been added.
        is_up = self._selector.name == "up"
        steady = await self._steady(self._sampled, self.labels, steps=1 if is_up else None)
        await self._find_rhythm(min(steady, default=tuple(named[:1])))
        steady = await self._unpaused(steady, self._selector.text(self._only), self.labels)
        absent = await self._absent(named, steady)
        self.present = steady | absent.keys()
        if not self.present and (kind := await self._lack_of_the_metric()):
            self._note(kind)
            return
        blamed = await self._note_targets(down, steady) if down and not is_up else set()
        if absent := {key: targets for key, targets in absent.items() if key not in blamed}:
            await self._note_absences(absent, is_all=not (steady or blamed))

    @property
    def _sampled(self) -> str:
        """The series that have the samples which the query needs."""
        text, use = self._selector.text(self._only), self._use
        # A range of the window's length could hide that the samples stopped early in it. A longer one is meant to.
        span = min(use.span, _LOOKBACK) if self._reads_the_window else use.span
        return f"count_over_time({text}[{math.ceil(span)}s]) >= {use.samples_needed}" if span else text

    @property
    def _reads_the_window(self) -> bool:
        return self._use.span <= max(self._length, _LOOKBACK)

    async def _find_rhythm(self, key: Key) -> None:
        """From one key's raw samples. Prometheus repeats a sample for 5 minutes, which hides an outage of its own."""
        only = {label: [value] for label, value in zip(self.labels, key, strict=False)}
        for series in () if only else await self._prometheus.at(f"topk(1, {self._selector.text()})", self._end):
            only = {label: [value] for label, value in series["labels"].items() if label != "__name__"}
        if not only:
            return
        reach = min(self._length, _DAY // 24) + 2 * _LOOKBACK
        found = await self._prometheus.at(f"{self._selector.text(only)}[{reach}s]", self._end)
        if not (times := max(([at for at, _ in each["values"]] for each in found), key=len, default=[]))[1:]:
            return
        self._spacing = statistics.median_low(later - earlier for earlier, later in pairwise(times))
        after, before = max(
            pairwise([*times, min(self._end, time.time() - _USUAL_LAG)]),
            key=lambda pause: pause[1] - max(pause[0], self._end - self._length),
        )
        missing = before - max(after + self._spacing, self._end - self._length)
        is_long = before - after > _MISSED_SCRAPES * self._spacing and missing > (1 - _LEAST_UPTIME) * self._length
        self._pause = (after, before) if is_long and self._reads_the_window else None

    async def _unpaused(self, keys: set[Key], selector: str, labels: Sequence[str]) -> set[Key]:
        """Those that had samples while that one key had none."""
        if not (self._pause and keys):
            return keys
        after, before = self._pause[0] + self._spacing, self._pause[1] - self._spacing
        query = f"group by ({','.join(labels)}) (count_over_time({selector}[{round(1000 * (before - after))}ms]))"
        return keys & {_values(each["labels"], labels) for each in await self._prometheus.at(query, before)}

    @property
    def _since(self) -> float:
        return self._end - self._length - (_FORGOTTEN_AFTER if self._only else _RETIRED_AFTER)

    async def _first_parts(self) -> list[str]:
        """Of the keys that may have had series lately. The index gives these at once, and errs towards too many."""
        text = self._selector.text(self._only)
        return await self._prometheus.values(self.labels[0], text, self._since, self._end) if self.labels else []

    async def _absent(self, named: list[str], steady: set[Key]) -> Roll:
        suspects = [each for each in named if (each,) not in steady]
        if len(self.labels) == 1 and not suspects:
            return {}
        is_short = len(self.labels) == 1 and len(suspects) <= _MOST_NAMED
        roll = await self._roll({self.labels[0]: suspects} if is_short else self._only)
        return {key: targets for key, targets in roll.items() if key not in steady}

    async def _roll(self, only: Only) -> Roll:
        roll: defaultdict[Key, set[Target]] = defaultdict(set)
        for series in await self._prometheus.series(self._selector.text(only), self._since, self._end):
            roll[_values(series, self.labels)].add(_values(series, _TARGET))
        return roll

    async def _lack_of_the_metric(self) -> GapKind | None:
        """For matchers that have fitted no series lately, which is normal for a counter of errors."""
        if not await self._values_of("__name__", metric := self._metric) or await self._has_a_wrong_matcher():
            return "no-metric"
        jobs = await self._values_of("job", metric) if self._may_lapse else ()
        others = f" or group(up{{{one_of('job', jobs)}}} == 1)" if jobs else ""
        return None if await self._prometheus.at(f"group({metric}){others}", self._end) else "absent"

    async def _has_a_wrong_matcher(self) -> bool:
        """Of a target that there isn't, or on a label that the metric never has."""
        selector = self._selector
        of_targets = tuple(each for each in selector.matchers if each[0] in _TARGET or selector.name == "up")
        if selector.name and not await self._values_of("__name__", replace(selector, matchers=of_targets).text()):
            return True
        needed = [label for label, _, _ in selector.matchers if not selector.allows({label: ""})]
        return not all([await self._values_of(label, self._metric) for label in needed])

    async def _note_targets(self, down: list[Labels], steady: set[Key]) -> set[Key]:
        jobs = set(await self._values_of("job", self._selector.text()) or await self._values_of("job", self._metric))
        if not (down := [each for each in down if each.get("job") in jobs]):
            return set()
        instances = {each.get("instance", "") for each in down}
        owners: defaultdict[Target, set[Key]] = defaultdict(set)
        roll = await self._roll({**self._only, **({"instance": instances} if len(instances) <= _MOST_NAMED else {})})
        for key, targets in roll.items():
            for target in targets:
                owners[target].add(key)
        blamed: set[Key] = set()
        for labels in down:
            target, named = _values(labels, _TARGET), _values(labels, self.labels)
            keys = owners.get(target, set())
            if self.labels and self._selector.allows(labels):
                # One that has been down for days is on no roll, and its own labels must tell whose it is.
                keys |= {named} if all(named) and not keys else set()
                # One that serves many keys may have had news of any that no other target tells of.
                keys |= set() if all(named) else self._untold(steady)
            for key in sorted(keys):
                self._note("down", key, "/".join(target))
            blamed |= keys
        return blamed

    def _untold(self, steady: set[Key]) -> set[Key]:
        if len(self.labels) == 1 and self._only:
            return {(each,) for each in self._only.get(self.labels[0], ()) if (each,) not in steady}
        return set() if steady else {()}

    async def _note_absences(self, absent: Roll, *, is_all: bool) -> None:
        if is_all and self._use.samples_needed > 1 and self._use.span < 2 * self._spacing:
            self._note("short-range")
            return
        keys = sorted(absent)
        if self._may_lapse:
            instances = {instance for targets in absent.values() for _, instance in targets}
            named = f"{{{one_of('instance', instances)}}}" if len(instances) <= _MOST_NAMED else ""
            scraped = await self._unpaused(await self._steady(f"up{named}", _TARGET), f"up{named}", _TARGET)
            keys = [key for key in keys if scraped.isdisjoint(absent[key])]
        for key in [()] if is_all and len(keys) == len(absent) and not self._only else keys:
            self._note("absent", key)

    @property
    def _metric(self) -> str:
        return self._selector.name or self._selector.text()

    @property
    def _may_lapse(self) -> bool:
        """A counter is born with its first event, and a series that marks a state ends with it. A gauge should stay."""
        return self._use.is_counter or not self._use.reads_values

    async def _steady(self, query: str, labels: Sequence[str], steps: int | None = None) -> set[Key]:
        """Those that it gives all through the window, or at its last `steps`."""
        there, times = f"group by ({','.join(labels)}) ({query})", steps or self._length // self._step
        found = await self._prometheus.between(there, self._end - (times - 1) * self._step, self._end, self._step)
        return {_values(each["labels"], labels) for each in found if len(each["values"]) == times}

    async def _values_of(self, label: str, selector: str) -> list[str]:
        return await self._prometheus.values(label, selector, self._end - self._length - _FORGOTTEN_AFTER, self._end)

    def _note(self, kind: GapKind, key: Key = (), target: str = "") -> None:
        if all(key):
            self.gaps.append(Gap(kind, self._selector.text(), key, target))


def _values(series: Labels, labels: Iterable[str]) -> Key:
    return tuple(series.get(label, "") for label in labels)

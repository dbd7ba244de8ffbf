"""The console's figures: causes over time, where the wrong keys lie, and how a run's keys went to their causes."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import Literal

from whyset.planner.dimensions import Dimensions
from whyset.rules.plan import (
    AllOf,
    Expr,
    InSet,
    Minus,
    Plan,
)
from whyset.rules.result import Result
from whyset.store.runs import Run, Runs

PERIODS = 48
_MAX_RUNS = 10_000
_USUAL_AXES = ("isp", "province")


@dataclass
class Period:
    start: datetime
    runs: int = 0
    incomplete: int = 0
    """Runs that failed or were partial, so that a low bar isn't taken for a quiet period."""
    causes: Counter[str] = field(default_factory=Counter)
    unexplained: int = 0
    worst_run: str | None = None


@dataclass(frozen=True)
class Trend:
    periods: list[Period]
    seconds: float
    truncated: bool


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    total: int
    keys: list[str]


@dataclass(frozen=True)
class HeatMap:
    dimensions: list[str]
    rows: str = ""
    columns: str = ""
    cells: list[Cell] = field(default_factory=list)
    unplaced: int = 0
    """Keys that are wrong, and that the dimensions don't list."""


def trend_of(runs: Runs, length: timedelta, runbook: str | None = None) -> Trend:
    """Each period shows the run with the most keys, of each runbook. Overlapping windows would count a key twice."""
    step = length / PERIODS
    now = datetime.now(UTC)
    first = now - timedelta(seconds=now.timestamp() % step.total_seconds()) - step * (PERIODS - 1)
    first = datetime.fromtimestamp(round(first.timestamp()), UTC)
    periods = [Period(first + step * index) for index in range(PERIODS)]
    found, more = runs.page(_MAX_RUNS, runbook=runbook, state="done", since=first)
    worst: dict[tuple[int, str], Run] = {}
    for run in sorted(found, key=lambda run: run.key_count or 0):
        if run.trigger in ("schedule", "alert") and 0 <= (index := (run.request.end - first) // step) < PERIODS:
            periods[index].runs += 1
            periods[index].incomplete += run.status in ("failed", "partial")
            periods[index].worst_run = run.id
            worst[index, run.runbook] = run
    for (index, _), run in worst.items():
        if run.key_count and (result := runs.result(run.id)):
            for verdict in result.verdicts.values():
                periods[index].unexplained += verdict.unexplained
                periods[index].causes.update(() if verdict.unexplained else verdict.causes)
    return Trend(periods, step.total_seconds(), more is not None)


def heat_map_of(dimensions: Dimensions, key: str, wrong: Collection[str], *wanted: str | None) -> HeatMap:
    names = [name for name in dimensions.names if name != key]
    axes = list(dict.fromkeys(name for name in (*wanted, *_USUAL_AXES, *names) if name and name in names))[:2]
    if len(axes) < 2:
        return HeatMap(names)
    down, across = map(dimensions.values, axes)
    placed: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for each in sorted(dimensions.keys):
        for place in product(down[each].split("\n"), across[each].split("\n")):
            placed[place].append(each)
    cells = [Cell(*place, len(keys), [each for each in keys if each in wrong]) for place, keys in placed.items()]
    return HeatMap(names, axes[0], axes[1], cells, len(set(wrong) - dimensions.keys))


@dataclass(frozen=True)
class Node:
    id: str
    kind: Literal["main", "set", "cause", "manual", "open", "none"]
    """`open` holds the keys whose only causes are possible ones, and `none` those with no cause at all."""
    name: str
    keys: int


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    keys: int


@dataclass(frozen=True)
class Flow:
    nodes: list[Node]
    links: list[Link]


def flow_of(plan: Plan, result: Result) -> Flow:
    """A key with several causes is on several links. Empty sets are left out."""
    if not result.verdicts:
        return Flow([], [])
    sets = {name: keys for name in plan.definitions if (keys := result.sets.get(name))}

    def source(*exprs: Expr | None) -> str:
        return next((f"set:{name}" for expr in exprs if (name := _cut_from(expr)) in sets), "main")

    nodes = [Node("main", "main", plan.main, len(result.verdicts))]
    nodes += [Node(f"set:{name}", "set", name, len(keys)) for name, keys in sets.items()]
    nodes += [
        Node(f"cause:{cause}", "manual" if group.catch_all else "cause", cause, len(group.keys))
        for cause, group in result.causes.items()
        if group.keys
    ]
    taken: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for name, keys in sets.items():
        taken[source(plan.definitions[name].of), f"set:{name}"].update(keys)
    sources: dict[tuple[int, str], str] = {}
    for rule in plan.rules:
        # Two rules on one line with one cause can't be told apart by their evidence.
        place, scope = (rule.place.line, rule.cause), source(rule.scope, rule.when)
        sources[place] = scope if sources.get(place, scope) == scope else "main"
    for key, verdict in result.verdicts.items():
        for evidence in verdict.evidence:
            if evidence.cause in verdict.causes:
                taken[sources.get((evidence.line, evidence.cause), "main"), f"cause:{evidence.cause}"].add(key)
        if not verdict.causes:
            taken["main", "open" if verdict.possible else "none"].add(key)
    nodes += [Node(kind, kind, "", len(taken["main", kind])) for kind in ("open", "none") if ("main", kind) in taken]
    return Flow(nodes, [Link(*ends, len(keys)) for ends, keys in taken.items()])


def _cut_from(expr: Expr | None) -> str | None:
    """A named set that holds every key of the expression."""
    match expr:
        case InSet(name):
            return name
        case Minus(parts):
            return _cut_from(parts[0])
        case AllOf(parts):
            return next(filter(None, map(_cut_from, parts)), None)
        case _:
            return None

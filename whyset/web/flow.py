"""How a run's keys went from the main tag, through each set, to the causes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from whyset.rules.plan import AllOf, Expr, InSet, Minus, Plan
from whyset.rules.result import Result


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
    return None

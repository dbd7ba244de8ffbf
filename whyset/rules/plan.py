"""The typed plan that rules compile to.

Every expression is a statement about one key of the main tag, so a set and a condition are the same thing.
Places are left out of comparisons: two wordings of the same rules give equal plans.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import assert_never


@dataclass(frozen=True)
class Place:
    """Where something was written, and the words used."""

    line: int = 0
    column: int = 1
    text: str = ""


@dataclass(frozen=True)
class InTag:
    tag: str


@dataclass(frozen=True)
class InSet:
    name: str


@dataclass(frozen=True)
class Assigned:
    """The step gave the key a cause."""

    step: str


@dataclass(frozen=True)
class KeyIn:
    keys: tuple[str, ...]


@dataclass(frozen=True)
class DimensionIn:
    dimension: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Contains:
    """The key is in the tag and its detail holds the word."""

    tag: str
    word: str


@dataclass(frozen=True)
class IsEmpty:
    """The same for every key. A bare tag is tested whole; anything else within the main tag's keys."""

    of: Expr


@dataclass(frozen=True)
class Not:
    of: Expr


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Expr, ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Expr, ...]


@dataclass(frozen=True)
class Minus:
    """The first part without the others."""

    parts: tuple[Expr, ...]


@dataclass(frozen=True)
class Matches:
    """The rule with this index holds for the key, whether or not an earlier rule takes precedence."""

    rule: int


@dataclass(frozen=True)
class Fires:
    """The rule with this index gives the key its cause."""

    rule: int


Reference = InSet | Assigned | Matches | Fires
Expr = InTag | KeyIn | DimensionIn | Contains | IsEmpty | Not | AllOf | AnyOf | Minus | Reference


@dataclass(frozen=True)
class Definition:
    step: str
    name: str
    of: Expr
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Rule:
    step: str
    scope: Expr
    when: Expr | None
    cause: str
    otherwise: bool = False
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Stop:
    """When the condition holds, no later rule gives a cause."""

    step: str
    when: Expr
    message: str
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Exclusion:
    """An invariant: none of these keys gets a cause from the named steps."""

    step: str
    keys: Expr
    steps: tuple[str, ...]
    place: Place = field(default=Place(), compare=False)


Statement = Definition | Rule | Stop | Exclusion


@dataclass(frozen=True)
class Plan:
    main: str
    key: str
    statements: tuple[Statement, ...]
    first_match: frozenset[str] = frozenset()

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(each for each in self.statements if isinstance(each, Rule))

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        return {each.name: each for each in self.statements if isinstance(each, Definition)}

    @cached_property
    def stops(self) -> tuple[Stop, ...]:
        return tuple(each for each in self.statements if isinstance(each, Stop))

    @cached_property
    def exclusions(self) -> tuple[Exclusion, ...]:
        return tuple(each for each in self.statements if isinstance(each, Exclusion))

    @cached_property
    def causes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.cause for rule in self.rules))

    @cached_property
    def tags(self) -> tuple[str, ...]:
        """The tags that the rules use, the main tag first."""
        used = (node.tag for node in self.nodes if isinstance(node, InTag | Contains))
        return tuple(dict.fromkeys([self.main, *used]))

    @cached_property
    def dimensions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.dimension for node in self.nodes if isinstance(node, DimensionIn)))

    @cached_property
    def tags_tested_whole(self) -> frozenset[str]:
        """Tags that must not be narrowed, because rows of other keys decide whether they are empty."""
        return frozenset(node.of.tag for node in self.nodes if isinstance(node, IsEmpty) and isinstance(node.of, InTag))

    @cached_property
    def named_sets(self) -> dict[str, InSet | Assigned]:
        """The intermediate sets that a report lists."""
        steps = (node.step for node in self.nodes if isinstance(node, Assigned))
        return {name: InSet(name) for name in self.definitions} | {
            assigned_name(step): Assigned(step) for step in steps
        }

    @cached_property
    def catch_alls(self) -> frozenset[int]:
        """Indexes of the rules that name the keys left over, and so explain nothing."""
        found = set()
        steps_with_rules: set[str] = set()
        for index, rule in enumerate(self.rules):
            everywhere = rule.scope == InTag(self.main)
            if rule.otherwise:
                takes_all = index == len(self.rules) - 1 or (everywhere and rule.step not in steps_with_rules)
            elif rule.when is None:
                takes_all = self.is_leftover(rule.scope)
            else:
                takes_all = everywhere and self.is_leftover(rule.when)
            if takes_all:
                found.add(index)
            steps_with_rules.add(rule.step)
        return frozenset(found)

    @cached_property
    def nodes(self) -> tuple[Expr, ...]:
        return tuple(node for statement in self.statements for expr in expressions(statement) for node in walk(expr))

    def is_leftover(self, expr: Expr) -> bool:
        """Whether the set is made by subtracting `assigned_*`."""
        removed = [part for link in self._lineage(expr) if isinstance(link, Minus) for part in link.parts[1:]]
        return any(
            isinstance(node, Assigned) for part in removed for link in self._lineage(part) for node in walk(link)
        )

    def _lineage(self, expr: Expr) -> Iterator[Expr]:
        """A set, the set that it names or is cut from, and so on."""
        unvisited = dict(self.definitions)
        while True:
            yield expr
            if isinstance(expr, Minus):
                expr = expr.parts[0]
            elif isinstance(expr, InSet) and expr.name in unvisited:
                expr = unvisited.pop(expr.name).of
            else:
                return


def assigned_name(step: str) -> str:
    """Step `A.5` gives its keys the name `assigned_A5`."""
    return "assigned_" + re.sub(r"\W", "", step)


def expressions(statement: Statement) -> tuple[Expr, ...]:
    match statement:
        case Definition():
            return (statement.of,)
        case Rule():
            return (statement.scope,) if statement.when is None else (statement.scope, statement.when)
        case Stop():
            return (statement.when,)
        case Exclusion():
            return (statement.keys,)
        case _:
            assert_never(statement)


def walk(expr: Expr) -> Iterator[Expr]:
    """An expression and all its parts. References are not followed."""
    yield expr
    if isinstance(expr, Not | IsEmpty):
        yield from walk(expr.of)
    elif isinstance(expr, AllOf | AnyOf | Minus):
        for part in expr.parts:
            yield from walk(part)


def meanings(plan: Plan) -> dict[Reference, Expr]:
    """Each reference comes after those that it uses. Raises graphlib.CycleError where there is no such order."""
    meaning: dict[Reference, Expr] = {InSet(name): each.of for name, each in plan.definitions.items()}
    rules_of: dict[str, list[int]] = {statement.step: [] for statement in plan.statements}
    stops: list[Expr] = []
    index = 0
    for statement in plan.statements:
        if isinstance(statement, Stop):
            stops.append(statement.when)
        elif isinstance(statement, Rule):
            earlier = rules_of[statement.step]
            if statement.otherwise:
                ahead = earlier or list(range(index))
            else:
                ahead = earlier if statement.step in plan.first_match else []
            meaning[Matches(index)] = AllOf(expressions(statement))
            meaning[Fires(index)] = AllOf((Matches(index), Not(AnyOf((*map(Matches, ahead), *stops)))))
            earlier.append(index)
            index += 1
    named = [reference.step for reference in plan.named_sets.values() if isinstance(reference, Assigned)]
    excluded = [step for exclusion in plan.exclusions for step in exclusion.steps]
    for step in (*named, *excluded):
        meaning[Assigned(step)] = AnyOf(tuple(map(Fires, rules_of.get(step, ()))))
    uses = {reference: references(expr) for reference, expr in meaning.items()}
    return {reference: meaning[reference] for reference in TopologicalSorter(uses).static_order()}


def references(expr: Expr) -> list[Reference]:
    return [node for node in walk(expr) if isinstance(node, Reference)]

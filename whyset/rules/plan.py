"""The typed plan that rules compile to.

Every expression is a statement about one key of the main tag, so a set and a condition are the same thing.
Places are left out of comparisons: two wordings of the same rules give equal plans.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal, assert_never

from whyset.rules.place import Place
from whyset.rules.terms import Constant, Field, RowCount, Term, parts_of, tags_of_rows

MAX_ROW_CHOICES = 100_000
"""For one key, in a test that must try every choice of rows. Past it the test is unknown."""

Operator = Literal["<", "<=", ">", ">=", "=", "!="]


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
class Compare:
    """Some row passes; with the fields of several tags, some choice of a row from each."""

    operator: Operator | Literal["contains", "lacks"]
    left: Term
    right: Term
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Within:
    """The left time is at most `span` from the right one, on that side of it. Both ends count."""

    left: Term
    span: Term
    side: Literal["before", "after", "of"]
    right: Term
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class SameRow:
    """All the parts hold for one and the same row of each tag."""

    parts: tuple[Expr, ...]


@dataclass(frozen=True)
class Quorum:
    """The number of parts that hold, compared with `bound`."""

    operator: Literal[">=", "<=", "="]
    bound: Term
    parts: tuple[Expr, ...]
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Portion:
    """How much of the key's group is in a set. The group is all keys with its values in these dimensions."""

    measure: Literal["share", "count"]
    of: Expr
    by: tuple[str, ...]
    operator: Operator
    bound: Term
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Related:
    """Some related key is in a set; or every one is, and there is one. A key is never related to itself."""

    relation: str
    of: Expr
    every: bool = False
    at_any_distance: bool = False


@dataclass(frozen=True)
class Matches:
    """The rule with this index holds for the key, whether or not an earlier rule takes precedence."""

    rule: int


@dataclass(frozen=True)
class Fires:
    """The rule with this index gives the key its cause."""

    rule: int


Reference = InSet | Assigned | Matches | Fires
RowTest = Compare | Within | SameRow
Hop = Portion | Related
"""A test that asks about other keys, whether they alert or not, and whatever the run's filter."""
Measure = RowTest | Quorum | Hop
Expr = InTag | KeyIn | DimensionIn | Contains | IsEmpty | Not | AllOf | AnyOf | Minus | Reference | Measure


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
    params: Mapping[str, Constant] = field(default_factory=dict, hash=False)
    culprits: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """For a cause, what names the thing to blame: the key, dimensions, relations, or fields as `Tag.field`."""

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
        return tuple(dict.fromkeys([self.main, *(tag for node in self.nodes for tag in tags_read(node))]))

    @cached_property
    def fields(self) -> dict[str, tuple[Field, ...]]:
        """For each tag whose rows the rules read, the fields that they or the culprits name."""
        read = [term for node in self.nodes for term in terms_in(node) if isinstance(term, Field | RowCount)]
        blamed = (name.partition(".") for cause in self.causes for name in self.culprits.get(cause, ()))
        read += [Field(tag, name) for tag, _, name in blamed if name]
        found: dict[str, dict[Field, None]] = {term.tag: {} for term in read}
        for term in read:
            if isinstance(term, Field):
                found[term.tag].setdefault(term)
        return {tag: tuple(fields) for tag, fields in found.items()}

    @cached_property
    def dimensions(self) -> tuple[str, ...]:
        """The dimensions and relations that the rules use. Each gives a key some values."""
        return tuple(dict.fromkeys(name for node in self.nodes for name in dimensions_read(node)))

    def culprit_maps(self, causes: Iterable[str]) -> list[str]:
        """The dimensions and relations that name these causes' culprits. No rule need use them."""
        names = (name for cause in causes for name in self.culprits.get(cause, ()))
        return list(dict.fromkeys(name for name in names if "." not in name and name != self.key))

    @cached_property
    def maps(self) -> frozenset[str]:
        """Those that lead from a key to others, and so are needed for every key."""
        return frozenset(name for node in self.nodes if isinstance(node, Hop) for name in dimensions_read(node))

    @cached_property
    def meanings(self) -> dict[Reference, Expr]:
        """Each reference comes after those that it uses. Raises graphlib.CycleError where there is no such order."""
        return _meanings(self)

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
            if rule.otherwise and rule.when is None:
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


def walk(expr: Expr, *, same_key: bool = False) -> Iterator[Expr]:
    """An expression and all its parts. References are not followed; nor, with `same_key`, are hops."""
    yield expr
    if isinstance(expr, Not | IsEmpty) or (isinstance(expr, Hop) and not same_key):
        yield from walk(expr.of, same_key=same_key)
    elif isinstance(expr, AllOf | AnyOf | Minus | SameRow | Quorum):
        for part in expr.parts:
            yield from walk(part, same_key=same_key)


def with_parts(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if isinstance(expr, Not | IsEmpty | Hop):
        return replace(expr, of=change(expr.of))
    if isinstance(expr, AllOf | AnyOf | Minus | SameRow | Quorum):
        return replace(expr, parts=tuple(map(change, expr.parts)))
    return expr


def sides_of(node: Expr) -> tuple[Term, ...]:
    match node:
        case Compare():
            return node.left, node.right
        case Within():
            return node.left, node.right, node.span
        case _:
            return (node.bound,) if isinstance(node, Quorum | Portion) else ()


def terms_in(node: Expr) -> list[Term]:
    return [part for side in sides_of(node) for part in parts_of(side)]


def tags_read(node: Expr) -> list[str]:
    """By the node itself, not its parts."""
    if isinstance(node, InTag | Contains):
        return [node.tag]
    return [term.tag for term in terms_in(node) if isinstance(term, Field | RowCount)]


def dimensions_read(node: Expr) -> tuple[str, ...]:
    if isinstance(node, Portion):
        return node.by
    return (node.relation,) if isinstance(node, Related) else (node.dimension,) if isinstance(node, DimensionIn) else ()


def row_tags(expr: Expr) -> tuple[str, ...]:
    """The tags of which it tests one row at a time. That reaches through `and` and `or`, but not through `not`."""
    if isinstance(expr, AllOf | AnyOf | SameRow):
        return tuple(dict.fromkeys(tag for part in expr.parts for tag in row_tags(part)))
    return tuple(dict.fromkeys(tag for side in sides_of(expr) for tag in tags_of_rows(side)))


def all_of(parts: tuple[Expr, ...]) -> Expr:
    """Parts that test the fields of one tag become a SameRow."""
    groups: list[tuple[set[str], list[int]]] = []
    flat = [each for part in parts for each in _conjuncts(part)]
    for place, part in enumerate(flat):
        tags = set(row_tags(part))
        linked = [group for group in groups if group[0] & tags] if tags else []
        groups = [group for group in groups if group not in linked] if linked else groups
        places = sorted([place, *(each for _, others in linked for each in others)])
        groups.append((tags.union(*(others for others, _ in linked)), places))
    if len(groups) == len(flat):
        return AllOf(parts)
    ordered = sorted(places for _, places in groups)
    joined = [SameRow(tuple(flat[each] for each in places)) if places[1:] else flat[places[0]] for places in ordered]
    return AllOf(tuple(joined)) if joined[1:] else joined[0]


def _conjuncts(expr: Expr) -> list[Expr]:
    return [each for part in expr.parts for each in _conjuncts(part)] if isinstance(expr, AllOf | SameRow) else [expr]


def pairing(test: RowTest) -> Compare | Within | None:
    """The one part that holds a row of one tag against a row of another, if all others are about a single tag.

    Such a test can sort the rows. Any other must try every choice of them.
    """
    crossing = [part for part in _conjuncts(test) if len(row_tags(part)) != 1]
    if len(row_tags(test)) != 2 or len(crossing) != 1 or not isinstance(link := crossing[0], Compare | Within):
        return None
    is_ordered = isinstance(link, Within) or link.operator not in ("contains", "lacks")
    return link if is_ordered and len(tags_of_rows(link.left)) == len(tags_of_rows(link.right)) == 1 else None


def _meanings(plan: Plan) -> dict[Reference, Expr]:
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
                opener = plan.rules[earlier[0]] if earlier else None
                carries_on = opener is None or (opener.otherwise and opener.when is not None)
                ahead = list(range(index)) if carries_on else earlier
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

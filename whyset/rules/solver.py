"""Asks whether any key, in any facts, could make an expression true."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations, count, pairwise, permutations
from typing import assert_never

from pysat.solvers import Glucose4

from whyset.rules.facts import Fact
from whyset.rules.grouping import group
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Compare,
    Contains,
    DimensionIn,
    Expr,
    Fires,
    InSet,
    InTag,
    IsEmpty,
    KeyIn,
    Matches,
    Measure,
    Minus,
    Not,
    Plan,
    Portion,
    Quorum,
    Related,
    SameRow,
    Statement,
    Within,
    expressions,
    row_tags,
    walk,
    with_parts,
)
from whyset.rules.printer import print_condition
from whyset.rules.terms import Constant

# Real rules need a handful. Past this the answer is "possible", so that lint never hangs.
_MAX_CONFLICTS = 2_000
# Words, lists of keys and values are compared in pairs. Leaving some out can only make more seem possible.
_MAX_COMPARED = 500
_MAX_COUNTED = 30
_COMPOUND = (AllOf, AnyOf, Minus, Not)

_ANY_KEY = "example"


class Solver:
    """Gives each expression a variable, tied to those of its parts (the Tseitin encoding)."""

    def __init__(self, plan: Plan, engine: Glucose4) -> None:
        self._engine = engine
        self._numbers = count(1)
        self._variables: dict[Expr, int] = {}
        engine.add_clause([self._variable(InTag(plan.main))])
        for reference, meaning in plan.meanings.items():
            self._variables[reference] = self._variable(meaning)
        self._add_what_is_known_of_atoms()

    def example(self, expr: Expr) -> Mapping[Expr, bool] | None:
        """Values of the atoms that make the expression hold. None if there are none; empty if it is too hard to say."""
        wanted = self._variable(expr)
        self._engine.conf_budget(_MAX_CONFLICTS)
        outcome = self._engine.solve_limited(assumptions=[wanted])
        if not outcome:
            return None if outcome is False else {}
        true = set(self._engine.get_model())
        # Hashing a compound takes as long as it is large, and in a first-match step each rule has a large one.
        return {node: number in true for node, number in self._variables.items() if not isinstance(node, _COMPOUND)}

    def _variable(self, expr: Expr) -> int:
        if expr not in self._variables:
            self._variables[expr] = self._encode(expr)
        return self._variables[expr]

    def _encode(self, expr: Expr) -> int:
        match expr:
            case Not(of):
                return -self._variable(of)
            case AllOf(parts):
                return self._all([self._variable(part) for part in parts])
            case AnyOf(parts):
                return -self._all([-self._variable(part) for part in parts])
            case Minus(parts):
                return self._all([self._variable(parts[0]), *(-self._variable(part) for part in parts[1:])])
            case DimensionIn(dimension, values) if len(values) != 1:
                return self._variable(AnyOf(tuple(DimensionIn(dimension, (value,)) for value in values)))
            case Quorum(operator, Constant(int() as bound), parts) if len(parts) <= _MAX_COUNTED:
                at_least = self._counter([self._variable(part) for part in parts])
                return self._all(
                    [*[at_least[bound]] * (operator != "<="), *[-at_least[bound + 1]] * (operator != ">=")]
                )
            case Compare() | Within() | SameRow() | Quorum() | Portion() | Related():
                return self._atom(expr)
            case (
                InTag() | KeyIn() | DimensionIn() | Contains() | IsEmpty() | InSet() | Assigned() | Matches() | Fires()
            ):
                return self._atom(expr)
            case _:
                assert_never(expr)

    def _atom(self, expr: Expr) -> int:
        atom = next(self._numbers)
        if isinstance(expr, Contains):
            self._engine.add_clause([-atom, self._variable(InTag(expr.tag))])
        elif isinstance(expr, Compare | Within | SameRow):
            implied = expr.parts if isinstance(expr, SameRow) else map(InTag, row_tags(expr))
            self._engine.append_formula([[-atom, self._variable(each)] for each in implied])
        elif isinstance(expr, IsEmpty):
            self._engine.add_clause([-atom, -self._variable(expr.of)])
        elif expr == KeyIn(()):
            self._engine.add_clause([-atom])
        return atom

    def _counter(self, parts: list[int]) -> list[int]:
        """For each number from 0 to one more than there are parts: that at least so many of them hold."""
        true = self._all([])
        at_least = [true, -true]
        for part in parts:
            at_least = [
                true,
                *(-self._all([-same, -self._all([fewer, part])]) for fewer, same in pairwise(at_least)),
                -true,
            ]
        return at_least

    def _all(self, parts: list[int]) -> int:
        whole = next(self._numbers)
        self._engine.append_formula([[-whole, part] for part in parts])
        self._engine.add_clause([whole, *(-part for part in parts)])
        return whole

    def _add_what_is_known_of_atoms(self) -> None:
        number = self._variables
        for one, other in permutations([atom for atom in number if isinstance(atom, Contains)][:_MAX_COMPARED], 2):
            if one.tag == other.tag and other.word in one.word:
                self._engine.add_clause([-number[one], number[other]])
        for test, weaker in permutations([atom for atom in number if isinstance(atom, Compare)][:_MAX_COMPARED], 2):
            if _implies(test, weaker):
                self._engine.add_clause([-number[test], number[weaker]])
        literals = [(number[atom], set(atom.keys)) for atom in number if isinstance(atom, KeyIn)]
        for (first, keys), (second, other_keys) in permutations(literals[:_MAX_COMPARED], 2):
            if keys.isdisjoint(other_keys) or keys <= other_keys:
                self._engine.add_clause([-first, second if keys <= other_keys else -second])
        values = [atom for atom in number if isinstance(atom, DimensionIn) and len(atom.values) == 1]
        for value, rival in combinations(values[:_MAX_COMPARED], 2):
            if value.dimension == rival.dimension:
                self._engine.add_clause([-number[value], -number[rival]])


def _implies(test: Compare, other: Compare) -> bool:
    """What is above 10 is above 5."""
    way = test.operator[0]
    if not (isinstance(test.right, Constant) and isinstance(other.right, Constant)) or way != other.operator[0]:
        return False
    if way not in "<>" or "text" in (test.right.kind, other.right.kind) or test.left != other.left:
        return False
    lead = (float(test.right.value) - float(other.right.value)) * (1 if way == ">" else -1)
    return lead > 0 or (lead == 0 and other.operator.endswith("="))


def _with_measures_as_tags(plan: Plan) -> Plan:
    """A made-up key is simply said to pass such a test, or not: it has no rows and no neighbours."""

    def as_tag(expr: Expr) -> Expr:
        if isinstance(expr, Measure) and not isinstance(expr, Quorum):
            return InTag(print_condition(expr, plan.key))
        return with_parts(expr, as_tag)

    def changed(statement: Statement) -> Statement:
        named = {name: as_tag(value) for name, value in vars(statement).items() if isinstance(value, Expr)}
        return replace(statement, **named)  # type: ignore[arg-type]

    return replace(plan, statements=tuple(map(changed, plan.statements)))


@contextmanager
def solver_for(plan: Plan) -> Iterator[Solver]:
    with Glucose4() as engine:
        yield Solver(plan, engine)


@dataclass(frozen=True)
class Specimen:
    key: str
    facts: tuple[tuple[str, str], ...]
    """The tags that hold the key, each with its detail, and the key's dimensions, each with its value."""

    def causes(self, plan: Plan) -> list[str]:
        held, plan = dict(self.facts), _with_measures_as_tags(plan)
        names = (*plan.tags, *plan.dimensions)
        facts = {name: Fact("fetched", {self.key: held[name]} if name in held else {}) for name in names}
        facts[plan.main] = Fact("fetched", {self.key: held.get(plan.main, "")})
        return group(plan, facts).verdicts[self.key].causes


def specimens(plan: Plan, rules: Iterable[int]) -> list[Specimen]:
    found, plan = [], _with_measures_as_tags(plan)
    with solver_for(plan) as solver:
        for index in rules:
            if not (example := solver.example(Fires(index))):
                continue
            found.append(_specimen(plan, example))
            atoms = [node for expr in expressions(plan.rules[index]) for node in walk(expr)]
            for atom in atoms:
                if isinstance(atom, InTag | Contains | KeyIn | DimensionIn) and atom != InTag(plan.main):
                    found.append(_specimen(plan, _flipped(example, atom)))
    return list(dict.fromkeys(found))


def overlaps(plan: Plan, most: int = 10) -> list[Specimen]:
    """Keys that two neighbouring rules are both about, which show whether one gives way to the other."""
    plan = _with_measures_as_tags(plan)
    own = [index for index in range(len(plan.rules)) if index not in plan.catch_alls]
    with solver_for(plan) as solver:
        found = (solver.example(AllOf((Matches(one), Matches(other)))) for one, other in pairwise(own[: most + 1]))
        return [_specimen(plan, example) for example in found if example]


def _flipped(example: Mapping[Expr, bool], atom: Expr) -> Mapping[Expr, bool]:
    flipped = dict(example)
    if isinstance(atom, DimensionIn):
        for each in example:
            flipped[each] &= not (isinstance(each, DimensionIn) and each.dimension == atom.dimension)
    return flipped | {atom: not example[atom]}


def _specimen(plan: Plan, example: Mapping[Expr, bool]) -> Specimen:
    true = [atom for atom, holds in example.items() if holds]
    facts = {atom.tag: "" for atom in true if isinstance(atom, InTag)}
    for atom in true:
        if isinstance(atom, Contains):
            facts[atom.tag] = f"{facts.get(atom.tag, '')} {atom.word}".strip()
        elif isinstance(atom, DimensionIn) and atom.values:
            facts.setdefault(atom.dimension, atom.values[0])
    named = [key for atom in true if isinstance(atom, KeyIn) for key in atom.keys]
    return Specimen(
        next(iter(named), _ANY_KEY),
        tuple((name, facts[name]) for name in (*plan.tags, *plan.dimensions) if name in facts),
    )

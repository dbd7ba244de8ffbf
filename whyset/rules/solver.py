"""Asks whether any key, in any facts, could make an expression true."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations, count, permutations
from typing import assert_never

from pysat.solvers import Glucose4

from whyset.rules.evaluator import group
from whyset.rules.facts import Fact
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Contains,
    DimensionIn,
    Expr,
    Fires,
    InSet,
    InTag,
    IsEmpty,
    KeyIn,
    Matches,
    Minus,
    Not,
    Plan,
    expressions,
    meanings,
    walk,
)

# Real rules need a handful. Past this the answer is "possible", so that lint never hangs.
_MAX_CONFLICTS = 2_000
# Words, lists of keys and values are compared in pairs. Leaving some out can only make more seem possible.
_MAX_COMPARED = 500
_COMPOUND = (AllOf, AnyOf, Minus, Not)

_ANY_KEY = "example"


class Solver:
    """Gives each expression a variable, tied to those of its parts (the Tseitin encoding)."""

    def __init__(self, plan: Plan, engine: Glucose4) -> None:
        self._engine = engine
        self._numbers = count(1)
        self._variables: dict[Expr, int] = {}
        engine.add_clause([self._variable(InTag(plan.main))])
        for reference, meaning in meanings(plan).items():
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
        elif isinstance(expr, IsEmpty):
            self._engine.add_clause([-atom, -self._variable(expr.of)])
        elif expr == KeyIn(()):
            self._engine.add_clause([-atom])
        return atom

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
        literals = [(number[atom], set(atom.keys)) for atom in number if isinstance(atom, KeyIn)]
        for (first, keys), (second, other_keys) in permutations(literals[:_MAX_COMPARED], 2):
            if keys.isdisjoint(other_keys) or keys <= other_keys:
                self._engine.add_clause([-first, second if keys <= other_keys else -second])
        values = [atom for atom in number if isinstance(atom, DimensionIn) and len(atom.values) == 1]
        for value, rival in combinations(values[:_MAX_COMPARED], 2):
            if value.dimension == rival.dimension:
                self._engine.add_clause([-number[value], -number[rival]])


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
        held = dict(self.facts)
        names = (*plan.tags, *plan.dimensions)
        facts = {name: Fact("fetched", {self.key: held[name]} if name in held else {}) for name in names}
        facts[plan.main] = Fact("fetched", {self.key: held.get(plan.main, "")})
        return group(plan, facts).verdicts[self.key].causes


def specimens(plan: Plan, rules: Iterable[int]) -> list[Specimen]:
    found = []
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

"""Asks whether any key, in any facts, could make an expression true."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations, count, permutations

from pysat.solvers import Glucose4

from whyset.rules.logic import meanings
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Contains,
    DimensionIn,
    Expr,
    InTag,
    IsEmpty,
    KeyIn,
    Minus,
    Not,
    Plan,
)

# Real rules need a handful. Past this the answer is "possible", so that lint never hangs.
_MAX_CONFLICTS = 2_000
# Words, lists of keys and values are compared in pairs. Leaving some out can only make more seem possible.
_MAX_COMPARED = 500
_COMPOUND = (AllOf, AnyOf, Minus, Not)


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
            case Minus((base, *removed)):
                return self._all([self._variable(base), *(-self._variable(part) for part in removed)])
            case DimensionIn(dimension, values) if len(values) != 1:
                return self._variable(AnyOf(tuple(DimensionIn(dimension, (value,)) for value in values)))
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

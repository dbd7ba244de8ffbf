"""Made-up keys that show what rules do: one that a rule takes, and near misses that differ from it in one fact."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from whyset.rules.facts import Fact
from whyset.rules.grouping import group
from whyset.rules.plan import Contains, DimensionIn, Expr, Fires, InTag, KeyIn, Plan, expressions, walk
from whyset.rules.solver import solver_for

_ANY_KEY = "example"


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

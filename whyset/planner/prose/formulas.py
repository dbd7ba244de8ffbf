"""Every way to join a sentence's mentions, in their order, with and, or and not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, product
from typing import TypeAlias

from whyset.rules.plan import AllOf, AnyOf, Expr, Not

LETTERS = "ABCDEF"
_MAX_FREELY_GROUPED = 4

_Shape: TypeAlias = "int | tuple[str, tuple[_Shape, ...]]"


@dataclass(frozen=True)
class Formula:
    shape: _Shape
    negated: tuple[bool, ...]

    @property
    def joins(self) -> list[str]:
        """The word between each mention and the next."""
        return [word for word in str(self).split() if word in ("and", "or")]

    @property
    def depths(self) -> list[int]:
        """How many parentheses each of those words stands in."""
        pieces = re.split(" and | or ", str(self))[:-1]
        return list(accumulate(piece.count("(") - piece.count(")") for piece in pieces))

    def __str__(self) -> str:
        def show(shape: _Shape, depth: int) -> str:
            if isinstance(shape, int):
                return "not " * self.negated[shape] + LETTERS[shape]
            text = f" {shape[0]} ".join(show(part, depth + 1) for part in shape[1])
            return f"({text})" if depth else text

        return show(self.shape, 0)

    def over(self, atoms: Sequence[Expr]) -> Expr:
        def build(shape: _Shape) -> Expr:
            if isinstance(shape, int):
                return Not(atoms[shape]) if self.negated[shape] else atoms[shape]
            return (AllOf if shape[0] == "and" else AnyOf)(tuple(map(build, shape[1])))

        return build(self.shape)


@cache
def formulas(count: int) -> dict[str, Formula]:
    """By their text. Past four mentions there would be thousands, so those have one group at most, at the start."""
    shapes: list[_Shape] = [0]
    signs = list(product((False, True), repeat=count))
    if count > _MAX_FREELY_GROUPED:
        shapes = [(join, tuple(range(count))) for join in ("and", "or")]
        shapes += [("and", (("or", tuple(range(size))), *range(size, count))) for size in range(2, count)]
        signs = [each for each in signs if list(each) == sorted(each)]
    elif count > 1:
        shapes = [shape for join in ("and", "or") for shape in _shapes(0, count, join)]
    return {str(formula): formula for shape in shapes for negated in signs if (formula := Formula(shape, negated))}


def _shapes(start: int, end: int, join: str) -> Iterator[_Shape]:
    if end - start == 1:
        yield start
        return
    other = "or" if join == "and" else "and"
    for cuts in product((True, False), repeat=end - start - 1):
        edges = [start, *(start + 1 + index for index, is_cut in enumerate(cuts) if is_cut), end]
        if len(edges) > 2:
            for parts in product(*(_shapes(edges[i], edges[i + 1], other) for i in range(len(edges) - 1))):
                yield join, parts

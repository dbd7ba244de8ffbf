"""From chosen slices to an answer: each as narrow as its change, large enough to matter, and with its figures."""

import numpy as np

from whyset.localize.arrays import Ints
from whyset.localize.leaves import Leaves
from whyset.localize.measure import Slice
from whyset.localize.search import Choice
from whyset.localize.table import Table

# A part stands for its slice if it has this much of the change, and the rest moved under a fifth as far.
HOLDS = 0.95
REST_MOVED = 0.2
_LEAST_REST = 0.05
# Where history shows how far the total wanders, a cause must move it by more. One that is small beside the largest
# must move it by far more.
WANDERS, WANDERS_IF_MINOR, MINOR = 2, 10, 0.15


class Explainer:
    def __init__(self, table: Table, leaves: Leaves, factor: float) -> None:
        self._dimensions = list(table.dimensions.items())
        self._leaves = leaves
        self._factor = factor
        self._level = leaves.expected * factor
        self._excess = leaves.actual - self._level
        self._wander = 0.0
        if leaves.history:
            actual, expected = (each.sum(axis=1) for each in leaves.history)
            strays = np.abs(actual - expected)[expected > 0] / expected[expected > 0]
            self._wander = float(np.median(strays) * self._level.sum()) if len(strays) else 0.0

    def explanations(self, found: list[list[Choice]]) -> list[list[Slice]]:
        """The first of `found` gives the answer, and the others its alternatives."""
        if not found or not (best := self._slices(found[0], narrow=True)):
            return []
        others = [self._slices(each, narrow=False) for each in found]
        distinct: dict[frozenset[object], list[Slice]] = {}
        for slices in filter(None, [best, *others]):
            distinct.setdefault(frozenset(frozenset(each.where.items()) for each in slices), slices)
        return list(distinct.values())

    def figures(self, members: Ints) -> tuple[float, float]:
        leaves = self._leaves
        whole = 1.0 if leaves.denominator is None else leaves.denominator[members].sum() or 1.0
        actual, expected = (each[members].sum() / whole for each in (leaves.actual, leaves.expected))
        if leaves.flipped:
            actual, expected = 1 - actual, 1 - expected
        return float(f"{actual:.10g}"), float(f"{expected:.10g}")

    def common_change(self) -> float:
        if not self._leaves.flipped:
            return round(self._factor - 1, 3) + 0.0
        usual = self.figures(np.arange(len(self._level)))[1]
        return round((1 - usual) * (1 - self._factor) / usual, 3) + 0.0 if usual else 0.0

    def _slices(self, chosen: list[Choice], narrow: bool) -> list[Slice]:
        free = np.ones(len(self._level), bool)
        parts = []
        for choice in chosen:
            dimensions, own = choice.dimensions, choice.leaves[free[choice.leaves]]
            while narrow and (narrower := self._narrower(own)):
                dimensions, own = (*dimensions, narrower[0]), narrower[1]
            if len(own):
                free[own] = False
                parts.append((abs(self._excess[own].sum()), dimensions, own))
        largest = max((part[0] for part in parts), default=0)
        least = max(WANDERS * self._wander, min(WANDERS_IF_MINOR * self._wander, MINOR * largest))
        change = self._leaves.actual - self._leaves.expected
        kept = [(change[own].sum(), dimensions, own) for excess, dimensions, own in parts if excess >= least]
        # Rises and falls both count, so that shares make sense where they cancel.
        whole = sum(abs(part[0]) for part in kept) + abs(change.sum() - sum(part[0] for part in kept))
        return [
            self._slice(dimensions, int(own[0]), float(abs(amount) / (whole or 1)))
            for amount, dimensions, own in sorted(kept, key=lambda part: -abs(part[0]))
        ]

    def _narrower(self, members: Ints) -> tuple[int, Ints] | None:
        """One more dimension, and the leaves that are left, if a single value of it holds the change."""
        excess, level = self._excess[members], self._level[members]
        if not excess.sum() or not level.sum():
            return None
        options = []
        for dimension, codes in enumerate(self._leaves.codes[:, members]):
            shares = np.bincount(codes, excess) / excess.sum()
            inside = codes == shares.argmax()
            share, volume = shares.max(), level[inside].sum() / level.sum()
            if (
                share >= HOLDS
                and volume < 1 - _LEAST_REST
                and abs(1 - share) * volume < REST_MOVED * share * (1 - volume)
            ):
                options.append((volume, dimension, members[inside]))
        return min(options)[1:] if options else None

    def _slice(self, dimensions: tuple[int, ...], leaf: int, share: float) -> Slice:
        codes = self._leaves.codes
        matches = {dimension: codes[dimension] == codes[dimension, leaf] for dimension in dimensions}
        inside = np.all(list(matches.values()), axis=0)
        # Narrowing a province to one of its POPs makes the province needless.
        for dimension in dimensions:
            others = [match for other, match in matches.items() if other != dimension]
            if others and np.array_equal(np.all(others, axis=0), inside):
                del matches[dimension]
        where = {
            name: labels.values[codes[dimension, leaf]]
            for dimension, (name, labels) in enumerate(self._dimensions)
            if dimension in matches
        }
        return Slice(*self.figures(np.flatnonzero(inside)), round(share, 4), where)

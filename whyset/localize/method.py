"""From a table to its causes: estimate the noise, search, estimate it again without the causes, and search again."""

from dataclasses import replace

import numpy as np

from whyset.common.errors import InputError
from whyset.localize.leaves import Leaves, leaves_of
from whyset.localize.measure import Figures, Localization, Slice
from whyset.localize.noise import Noise, common_factor, evidence, fit_noise
from whyset.localize.search import Choice, Cover, Cuboid, cuboids, improve
from whyset.localize.table import Floats, Ints, Table

# What a slice must gain beyond the cost of its name, in nats.
MARGIN = 5.0
MAX_ALTERNATIVES = 3
# Light tails make the first search generous, so that no cause is left in the second estimate of the noise.
_LIGHT_TAILS = 30
_HEAVY_TAILS = 2
_SPREAD_OF_RATES = 0.2
_FEWEST = 3
_LEAST_OUTSIDE = 0.05

# A part stands for its slice if it has this much of the change.
HOLDS = 0.95
_LEAST_REST = 0.05
# Where history shows how far the total wanders, a cause must move it by this many times as much.
WANDERS = 2
_JUMP = 0.15


def localize(table: Table) -> Localization:
    found = _localize(table, leaves_of(table))
    if found.causes or not table.periods or len(table.periods.values) < 3 or table.measure.expected:
        return found
    # Trouble that comes and goes is part of its own history, and shows only against the period before.
    try:
        latest = leaves_of(table, history=1)
    except InputError:
        return found  # That period is empty.
    has_jumped = abs(latest.actual.sum() - latest.expected.sum()) > _JUMP * latest.expected.sum()
    return again if has_jumped and (again := _localize(table, latest)).causes else found


def _localize(table: Table, leaves: Leaves) -> Localization:
    found: list[list[Choice]] = []
    factor = 1.0 if leaves.expected.any() == leaves.actual.any() else 0.0
    if leaves.actual.any() and leaves.expected.any():
        lattice = cuboids(leaves.codes)
        factor, noise = _background(leaves, lattice)
        best, rivals = improve(_search(leaves, factor, noise, lattice[1:]))
        found = [best, *rivals]
        if leaves.denominator is not None and not leaves.history:
            # With nothing else to go by, the rate outside the causes is the expected one.
            leaves, factor = replace(leaves, expected=leaves.expected * factor), 1.0
    explainer = Explainer(table, leaves, factor)
    explanations = explainer.explanations(found)[: MAX_ALTERNATIVES + 1]
    causes, *alternatives = [[each.where for each in slices] for slices in explanations] or [[]]
    actual, expected = explainer.figures(np.arange(len(leaves.actual)))
    period = table.periods.values[-1] if table.periods else None
    is_ratio = leaves.denominator is not None
    return Localization(
        actual,
        expected,
        is_ratio,
        period,
        explainer.common_change(),
        causes,
        alternatives,
        [[Figures(each.actual, each.expected, each.share) for each in slices] for slices in explanations],
        table.warnings,
    )


def _search(leaves: Leaves, factor: float, noise: Noise, lattice: list[Cuboid]) -> Cover:
    cover = Cover(lattice, evidence(leaves.actual, leaves.expected * factor, noise), MARGIN)
    cover.extend()
    return cover


def _background(leaves: Leaves, lattice: list[Cuboid]) -> tuple[float, Noise]:
    """The factor by which the leaves outside any cause have moved together, and their noise."""
    usual = _noise_in_history(leaves)
    factor = 1.0
    for _ in range(2):
        noise = usual or _fit(leaves, leaves.actual, leaves.expected * factor, _HEAVY_TAILS)
        if leaves.counted and not usual:
            noise = replace(noise, spread=min(noise.spread, _SPREAD_OF_RATES))
        noise = replace(
            noise, freedom=_LIGHT_TAILS if usual or leaves.counted else min(_LIGHT_TAILS, len(leaves.actual))
        )
        cover = _search(leaves, factor, noise, lattice)
        chosen = cover.chosen if all(each.dimensions for each in cover.chosen) else improve(cover)[0]
        outside = np.ones(len(leaves.actual), bool)
        for choice in chosen:
            if choice.dimensions:
                outside[choice.leaves] = False
        all_moved = not all(each.dimensions for each in chosen)
        if outside.mean() < _LEAST_OUTSIDE:
            all_moved, outside[:] = True, True
        elif np.count_nonzero(outside) < _FEWEST:
            return factor, noise
        actual, expected = leaves.actual[outside], leaves.expected[outside]
        factor = common_factor(actual, expected, noise)
        # Where everything moved, causes only show against the new level.
        if not all_moved:
            break
    noise = _fit(leaves, actual, expected * factor)
    if usual:
        noise = replace(noise, spread=max(noise.spread, usual.spread), grain=max(noise.grain, usual.grain))
    return factor, noise


def _noise_in_history(leaves: Leaves) -> Noise | None:
    if not leaves.history or len(leaves.history[0]) < _FEWEST:
        return None
    actual, expected = leaves.history
    # A period that is its own leaf's median says nothing about the noise.
    telling = (expected > 0) & (leaves.counted | (actual != expected))
    return _fit(leaves, actual[telling], expected[telling]) if telling.any() else None


def _fit(leaves: Leaves, actual: Floats, expected: Floats, freedom: float | None = None) -> Noise:
    return fit_noise(actual, expected, counted=leaves.counted, freedom=freedom)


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
        least = WANDERS * self._wander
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
            if share >= HOLDS and volume < 1 - _LEAST_REST:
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

"""From a table to its causes: estimate the noise, search, estimate it again without the causes, and search again."""

from dataclasses import replace

import numpy as np

from whyset.localize.arrays import Floats
from whyset.localize.explaining import Explainer
from whyset.localize.lattice import Cuboid, cuboids
from whyset.localize.leaves import Leaves, leaves_of
from whyset.localize.measure import Figures, Localization
from whyset.localize.noise import Noise, common_factor, evidence, fit_noise
from whyset.localize.search import Choice, Cover, improve
from whyset.localize.table import Table

# What a slice must gain beyond the cost of its name, in nats.
MARGIN = 5.0
MAX_ALTERNATIVES = 3
# Light tails make the first search generous, so that no cause is left in the second estimate of the noise.
_LIGHT_TAILS = 30
_HEAVY_TAILS = 2
_SPREAD_OF_RATES = 0.2
_FEWEST = 3
_LEAST_OUTSIDE = 0.05


def localize(table: Table) -> Localization:
    leaves = leaves_of(table)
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

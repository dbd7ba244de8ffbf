"""How far leaves stray from their expected values when nothing is wrong, and what a larger step is evidence of."""

from dataclasses import dataclass
from math import lgamma

import numpy as np

from whyset.localize.table import Floats

# The deviations that a cause may have. A deviation is 2(actual - expected)/(actual + expected), so -2 is a total loss.
EFFECTS = np.array([-1.7, -1.0, -0.5, -0.2, -0.08, 0.08, 0.2, 0.5, 1.0, 1.7], np.float32)
# The leaves of one cause differ from its effect by about this part of it, and this share of them is spared.
UNEVENNESS = 0.3
SPARED = 0.05

_LEAST_SPREAD = 0.005
_SAMPLE = 2000
_FREEDOMS = np.array([2.0, 3, 4, 6, 9, 14, 20, 30, 50])
_SPREADS = np.geomspace(_LEAST_SPREAD, 1, 16)
_GRAINS = np.geomspace(1e-7, 1, 15)


@dataclass(frozen=True)
class Noise:
    """A leaf's deviation follows Student's t, with a squared scale of spread² + grain / size + (rounding / size)²."""

    spread: float
    grain: float
    freedom: float
    rounding: float = 0.0

    def variance(self, size: Floats) -> Floats:
        return self.spread**2 + self.grain / size + (self.rounding / size) ** 2


def deviations(actual: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """The deviation and the size of each leaf."""
    size = (actual + expected) / 2
    return (actual - expected) / size, size


def rounding_of(amounts: Floats) -> float:
    """The last decimal place that the amounts were written to. Next to it, a tiny leaf's deviation means nothing."""
    some = np.sort(amounts[amounts > 0])[:200]
    return next((10.0**-places for places in range(7) if np.allclose(some, some.round(places), 1e-9, 0)), 0.0)


def common_factor(actual: Floats, expected: Floats, noise: Noise) -> float:
    """The factor by which most leaves have moved: a weighted median, refined with little weight on outliers."""
    deviation, size = deviations(actual, expected)
    order = np.argsort(deviation)
    weights = np.cumsum(1 / noise.variance(size[order]))
    step, factor = float(deviation[order[np.searchsorted(weights, weights[-1] / 2)]]), 1.0
    for _ in range(5):
        step = min(max(step, -1.5), 1.5)
        factor *= (2 + step) / (2 - step)
        deviation, size = deviations(actual, expected * factor)
        step = float(np.average(deviation, weights=1 / (4 * noise.variance(size) + deviation**2)))
    return factor


def fit_noise(actual: Floats, expected: Floats, *, counted: bool, freedom: float | None = None) -> Noise:
    """By maximum likelihood, a parameter at a time. The grain of counted events is known: it is one event."""
    step = len(actual) // _SAMPLE + 1
    deviation, size = deviations(actual, expected)
    # Evenly through the sizes.
    sample = np.argsort(size)[step // 2 :: step]
    rounding, typical = 0.0 if counted else rounding_of(actual), float(np.median(size))
    squares, rarity, rounded = (
        np.minimum(each, 1e12).astype(np.float32)
        for each in (deviation[sample] ** 2, typical / size[sample], (rounding / size[sample]) ** 2)
    )

    def likeliest(spread: Floats, grain: Floats, freedom: Floats) -> tuple[Floats, Floats, Floats]:
        spread, grain, freedom = (each.astype(np.float32) for each in np.broadcast_arrays(spread, grain, freedom))
        width = freedom[:, None] * (spread[:, None] ** 2 + grain[:, None] * rarity + rounded)
        fit = -(freedom + 1) * np.log1p(squares / width).mean(axis=1) - np.log(width).mean(axis=1)
        best = np.argmax(fit / 2 + [lgamma((each + 1) / 2) - lgamma(each / 2) for each in freedom.tolist()])
        return spread[best : best + 1], grain[best : best + 1], freedom[best : best + 1]

    grains = np.array([1 / typical]) if counted else _GRAINS
    # Few leaves can't show that the tails are light.
    freedoms = np.array([freedom]) if freedom else _FREEDOMS[: np.searchsorted(_FREEDOMS, len(size)) + 1]
    spread: Floats = _SPREADS
    grain: Floats = grains[:1]
    tails: Floats = np.array([freedom or 4.0])
    for nearby in (1.4, 1.15):
        spread, grain, tails = likeliest(spread, grain, tails)
        spread, grain, tails = likeliest(spread, grains, tails)
        spread, grain, tails = likeliest(spread, grain, freedoms)
        spread = np.maximum(spread * np.geomspace(1 / nearby, nearby, 7), _LEAST_SPREAD)
    spread, grain, tails = likeliest(spread, grain, tails)
    return Noise(float(spread[0]), float(grain[0]) * typical, float(tails[0]), rounding)


def evidence(actual: Floats, expected: Floats, noise: Noise) -> Floats:
    """For each effect and leaf, the log-likelihood ratio of "in a cause with this effect" against "normal"."""
    deviation, size = deviations(actual, expected)
    deviation, normal = deviation.astype(np.float32), np.minimum(noise.variance(size), 1e12).astype(np.float32)

    def log_density(distance: Floats, variance: Floats) -> Floats:
        return -(noise.freedom + 1) / 2 * np.log1p(distance**2 / (noise.freedom * variance)) - np.log(variance) / 2

    as_normal = log_density(deviation, normal)
    ratios = np.empty((len(EFFECTS), len(size)), np.float32)
    for row, effect in zip(ratios, EFFECTS.tolist(), strict=True):
        as_changed = log_density(deviation - effect, normal + (UNEVENNESS * effect) ** 2)
        row[:] = np.log((1 - SPARED) * np.exp(np.clip(as_changed - as_normal, -30, 60)) + SPARED)
    return ratios

"""How far each signal of each key has moved, against how far it usually moves."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from whyset.rules.result import SILENCE

BINS = 15
"""In a window."""
LAGS = (1, 2, 4, 8)
"""How many windows back the usual level may be taken from. An older change is the new level."""
NOTICEABLE, CLEAR, STRONG = 2.5, 5.0, 10.0

_DAY = 86_400
# Changes are in units of a logarithm, so these are about 10%, 1% and 20%.
_MATTERS, _LEAST_STRAY, _LEAST_STRAY_AT_ZERO = 0.1, 0.01, 0.2
_FEWEST_POINTS = 3

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Curves:
    """Some keys' signals, in bins of equal length. The last `BINS` are the window."""

    keys: list[str]
    signals: list[str]
    values: Floats
    """By key, signal and bin. NaN is missing."""
    times: NDArray[np.float64]
    """Of each bin's first row, in seconds."""
    step: float


@dataclass(frozen=True, slots=True)
class Change:
    key: str
    signal: str
    shift: float
    """Roughly the logarithm of actual over expected."""
    score: float
    since: float
    actual: float
    expected: float


def strength_of(score: float) -> Literal["weak", "clear", "strong"]:
    return "strong" if score >= STRONG else "clear" if score >= CLEAR else "weak"


@dataclass(frozen=True)
class Measured:
    """What is kept of some curves. The arrays are by lag, key and signal."""

    keys: list[str]
    signals: list[str]
    shift: Floats
    score: Floats
    """NaN where there are too few points to tell."""
    since: NDArray[np.float64]
    actual: Floats
    expected: Floats
    silences: list[Change]

    @property
    def is_telling(self) -> bool:
        return bool(self.silences) or not np.isnan(self.score).all()

    def changes(self, lag: int, among: Collection[str] | None = None) -> Iterator[Change]:
        """Each key's greatest, and all others that may matter."""
        at = LAGS.index(lag)
        score = np.nan_to_num(self.score[at], nan=-1)
        matters = (score >= 1) | ((score == score.max(axis=1, keepdims=True)) & (score >= 0))
        if among is not None:
            matters &= np.array([key in among for key in self.keys])[:, None]
        keys, signals = np.nonzero(matters)
        fields = (self.shift, self.score, self.since, self.actual, self.expected)
        numbers = (each[at, keys, signals].tolist() for each in fields)
        for key, signal, *rest in zip(keys.tolist(), signals.tolist(), *numbers, strict=True):
            yield Change(self.keys[key], self.signals[signal], *rest)


class Changes:
    """All of a run's signals, against the latest time when the alerting keys were as usual."""

    def __init__(self, measured: Sequence[Measured], alerting: Collection[str], step: float) -> None:
        self.lag = _lag_for(measured, alerting)
        self.by_key: dict[str, dict[str, Change]] = {}
        """By signal, greatest first."""
        found = [change for each in measured for change in each.changes(self.lag)]
        found += [change for each in measured for change in each.silences]
        for change in sorted(found, key=lambda each: (-each.score, each.key, each.signal)):
            self.by_key.setdefault(change.key, {}).setdefault(change.signal, change)
        self._step = step
        self._holders: defaultdict[str, set[str]] = defaultdict(set, {SILENCE: set(self.by_key)})
        for each in measured:
            for signal, is_told in zip(each.signals, ~np.isnan(each.score[LAGS.index(self.lag)].T), strict=True):
                self._holders[signal].update(compress(each.keys, is_told))

    def greatest(self, key: str) -> Change:
        return next(iter(self.by_key[key].values()))

    def score(self, key: str) -> float:
        return self.greatest(key).score if key in self.by_key else 0.0

    def has(self, key: str, signal: str) -> bool:
        """Whether the key has enough points of it to tell."""
        return key in self._holders[signal]

    def is_before(self, one: Change, other: Change) -> bool:
        """One bin apart may be the same moment."""
        return one.since < other.since - 1.5 * self._step


def _lag_for(measured: Sequence[Measured], alerting: Collection[str]) -> int:
    """A fault that began before the window has spoilt the level just before it, and shows only against an older one."""
    scores: defaultdict[str, dict[int, float]] = defaultdict(lambda: dict.fromkeys(LAGS, 0.0))
    for lag, each in product(LAGS, measured):
        for change in each.changes(lag, alerting):
            scores[change.key][lag] = max(scores[change.key][lag], change.score)
    unseen = [own for own in scores.values() if own[1] < CLEAR]
    return max((next((lag for lag in LAGS if own[lag] >= max(CLEAR, 2 * own[1])), 1) for own in unseen), default=1)


def measure(curves: Curves) -> Measured:
    scaled, is_at_zero = _scaled(curves.values)
    blocks = scaled.reshape(len(curves.keys), len(curves.signals), -1, BINS)
    levels = _quantile(blocks, 0.5)
    by_lag = [_against(curves, blocks, levels, is_at_zero, lag) for lag in LAGS]
    shift, score, since, actual, expected = (np.stack(each) for each in zip(*by_lag, strict=True))
    return Measured(curves.keys, curves.signals, shift, score, since, actual, expected, _silences(curves))


def _scaled(values: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """On a scale where doubling is the same step for any size of signal, and which still has a place for zero."""
    typical, highest = _quantile(np.abs(values[..., :-BINS]), 0.5), np.fmax.reduce(values, axis=-1)
    # From 99.9% to 99% of successes is ten times the failures.
    ceiling = np.where(highest <= 1, 1, 100).astype(np.float32)
    is_near_it = (highest <= ceiling) & (typical >= 0.9 * ceiling)
    values = values - np.where(is_near_it, ceiling, 0)[..., None]
    typical = np.where(is_near_it, ceiling - typical, typical)
    # A signal that is mostly zero has no size of its own. The least that it shows on other keys is one event.
    sizes = np.abs(values)
    least = np.fmin.reduce(np.where(sizes > 0, sizes, np.nan), axis=-1)
    unit = np.fmax(_quantile(least.T, 0.1), 0.1 * np.fmax.reduce(sizes[..., -BINS:], axis=-1))
    soft = np.where(typical > 0, 0.1 * typical, np.where(unit > 0, unit, 1))
    return np.arcsinh(values / soft[..., None]), typical == 0


def _against(
    curves: Curves, blocks: Floats, levels: Floats, is_at_zero: NDArray[np.bool_], lag: int
) -> tuple[Floats, Floats, NDArray[np.float64], Floats, Floats]:
    """The window, against the level of `lag` windows before it."""
    scaled = blocks.reshape(curves.values.shape)
    split = max(0, len(curves.times) - lag * BINS)
    level = _level(scaled[..., :split])
    shift = _shift(scaled[..., -BINS:], level)
    shift -= np.clip(_daily_shift(scaled, lag, curves.step), np.minimum(shift, 0), np.maximum(shift, 0))
    # A return to the level of both the whole history and some hours ago is an earlier fault's end.
    usual = np.stack([_quantile(levels[..., :-1], 0.5), levels[..., max(0, levels.shape[-1] - 1 - LAGS[-1])]])
    shift[(np.abs(level + shift - usual) < np.abs(shift) / 4).all(axis=0)] = 0
    stray = _stray(blocks[:, :, :-lag], levels[..., :-lag], is_at_zero, lag)
    # Against the signal's own noise alone, a steady signal's 3% would outrank another's tenfold rise.
    score = np.minimum(np.abs(shift) / np.sqrt(stray * _MATTERS), 2 * np.abs(shift) / stray)

    first = max(0, split - BINS // 2)
    moved = (scaled[..., first:] - level[..., None]) * np.sign(shift)[..., None]
    is_moved = moved >= np.abs(shift)[..., None] / 2
    # It began where the bins that have moved most outnumber, from there to the last of them, those that have not.
    votes = np.where(is_moved, 1, np.where(np.isnan(moved), 0, -1)).astype(np.int16)
    votes[np.cumsum(is_moved[..., ::-1], axis=-1)[..., ::-1] == 0] = 0
    lead = np.cumsum(votes[..., ::-1], axis=-1)[..., ::-1]
    since = curves.times[first + np.argmax(np.where(is_moved, lead, -np.inf), axis=-1)]
    actual = _quantile(np.where(is_moved[..., -BINS:], curves.values[..., -BINS:], np.nan), 0.5)
    expected = _level(curves.values[..., :split])
    return shift, score, since, np.where(np.isnan(actual), expected, actual), expected


def _level(before: Floats) -> Floats:
    """The median of the last window, or of as many more as it takes to have a few points."""
    level = np.full(before.shape[:-1], np.nan, np.float32)
    for length in (BINS, 4 * BINS, before.shape[-1]):
        part = before[np.isnan(level), -length:]
        is_enough = np.count_nonzero(~np.isnan(part), axis=-1) >= _FEWEST_POINTS
        level[np.isnan(level)] = np.where(is_enough, _quantile(part, 0.5), np.nan)
    return level


def _shift(window: Floats, level: Floats) -> Floats:
    """The furthest that a fifth of the window, and at least two points, have moved one way. One spike is no fault."""
    ordered, count = np.sort(window, axis=-1), np.count_nonzero(~np.isnan(window), axis=-1)
    lasting = np.minimum(count, np.maximum(2, -(-count // 5)))
    up = np.maximum(_pick(ordered, count - lasting) - level, 0)
    down = np.minimum(_pick(ordered, lasting - 1) - level, 0)
    furthest: Floats = np.where(up >= -down, up, down)
    return furthest


def _daily_shift(scaled: Floats, lag: int, step: float) -> Floats:
    """What the signal did at this time on the days before, as far as the history has them."""
    ends = [scaled.shape[-1] - round(day * _DAY / step) for day in range(1, 8)]
    shifts = [
        _shift(scaled[..., end - BINS : end], _level(scaled[..., : end - lag * BINS]))
        for end in ends
        if end > lag * BINS and end <= scaled.shape[-1] - BINS
    ]
    if not shifts:
        return np.zeros(scaled.shape[:-1], np.float32)
    return np.nan_to_num(_quantile(np.stack(shifts, axis=-1), 0.5))


def _stray(blocks: Floats, levels: Floats, is_at_zero: NDArray[np.bool_], lag: int) -> Floats:
    """How far the signal used to stray from its level of `lag` windows earlier. One old step hardly counts."""
    earlier = np.full_like(levels, np.nan)
    earlier[..., lag:] = levels[..., :-lag]
    strays = np.abs(blocks - np.where(np.isnan(earlier), levels, earlier)[..., None])
    strays = strays.reshape(*levels.shape[:2], blocks.shape[2] * BINS)
    stray = np.maximum(_quantile(strays, 0.9), _LEAST_STRAY)
    # Bursts are rare, and yet usual for such a signal.
    stray[is_at_zero] = np.maximum(
        stray[is_at_zero], np.maximum(_quantile(strays[is_at_zero], 0.99) / 3, _LEAST_STRAY_AT_ZERO)
    )
    return stray


def _silences(curves: Curves) -> list[Change]:
    """Keys that have given nothing for far longer than ever before, while others go on."""
    has_rows = np.count_nonzero(~np.isnan(curves.values), axis=1) > 0
    latest = int(np.flatnonzero(has_rows.any(axis=0)).max(initial=0))
    found = []
    for place in np.flatnonzero(~has_rows[:, max(0, latest - 2) :].any(axis=1)):
        seen = np.flatnonzero(has_rows[place])
        if len(seen) > _FEWEST_POINTS and 2 * np.diff(seen).max() < latest - seen[-1] <= LAGS[-1] * BINS:
            pace = math.ceil(np.median(np.diff(seen)))
            since = float(curves.times[seen[-1] + pace])
            found.append(Change(curves.keys[place], SILENCE, -1, CLEAR, since, 0, BINS / pace))
    return found


def _quantile(values: Floats, part: float) -> Floats:
    """Along the last axis, leaving out NaN. NumPy's own loops over the rows in Python."""
    if not values.shape[-1]:
        return np.full(values.shape[:-1], np.nan, np.float32)
    ordered, place = np.sort(values, axis=-1), part * (np.count_nonzero(~np.isnan(values), axis=-1) - 1)
    below, above = _pick(ordered, np.floor(place).astype(int)), _pick(ordered, np.ceil(place).astype(int))
    between: Floats = below + (above - below) * (place % 1).astype(np.float32)
    return between


def _pick(ordered: Floats, places: NDArray[np.int_]) -> Floats:
    return np.take_along_axis(ordered, np.maximum(places, 0)[..., None], axis=-1)[..., 0]

"""From rows to leaves: each combination of dimension values, with its actual and its expected amount."""

from dataclasses import dataclass, replace

import numpy as np

from whyset.common.errors import InputError
from whyset.localize.table import Floats, Ints, Table, subdivide

MAX_HISTORY = 60
_MAX_CELLS = 20_000_000
# A leaf's usual rate starts from this many events at the overall rate, so that a small leaf is judged like the rest.
_PRIOR_EVENTS = 2


@dataclass(frozen=True)
class Leaves:
    codes: Ints
    """A row for each dimension."""
    actual: Floats
    expected: Floats
    denominator: Floats | None = None
    counted: bool = False
    """The amounts are events out of trials, whose noise is known."""
    flipped: bool = False
    """The ratio is nearer 1 than 0, as availability is, so the amounts are those of its complement."""
    history: tuple[Floats, Floats] | None = None
    """Actual and expected, with a row for each earlier period."""


def leaves_of(table: Table, history: int = MAX_HISTORY) -> Leaves:
    measure, rows = table.measure, np.array([labels.codes for labels in table.dimensions.values()])
    leaf: Ints = np.zeros(rows.shape[1], np.int32)
    count = 1
    for codes in rows:
        leaf, count = subdivide(leaf, count, codes)
    codes = np.empty((len(rows), count), np.int32)
    codes[:, leaf] = rows

    periods = min(len(table.periods.values), history + 1) if table.periods else 1
    if table.periods and periods == 1 and not measure.expected:
        raise InputError(f"{measure.time} has one value, so there is no history to compare with. Add earlier rows.")
    if periods * count > _MAX_CELLS:
        raise InputError(f"{count:,} combinations over {periods} periods are too many. Use fewer dimensions.")
    # Periods too old to use are summed in a first row, and dropped.
    period = np.maximum(table.periods.codes + 1 + periods - len(table.periods.values), 0) if table.periods else 1
    cell, cells = period * count + leaf, (periods + 1) * count
    amount, *others = (
        np.bincount(cell, np.maximum(table.amounts[name], 0), cells).astype(float).reshape(-1, count)[1:]
        for name in measure.amounts
    )
    if measure.expected:
        leaves = Leaves(codes, amount[-1], others[0][-1])
    elif measure.denominator:
        leaves = _of_ratio(codes, amount, others[0])
    else:
        usual = _usual(amount[:-1])
        leaves = Leaves(codes, amount[-1], usual, history=(amount[:-1], np.broadcast_to(usual, amount[:-1].shape)))
    live = leaves.actual + leaves.expected > 0
    return replace(
        leaves,
        codes=codes[:, live],
        actual=leaves.actual[live],
        expected=leaves.expected[live],
        denominator=None if leaves.denominator is None else leaves.denominator[live],
    )


def _usual(history: Floats) -> Floats:
    """The median, except for a leaf that is often empty: its median would be nothing."""
    median = np.median(history, axis=0)
    return np.where(median > 0, median, history.mean(axis=0))


def _of_ratio(codes: Ints, events: Floats, trials: Floats) -> Leaves:
    if not trials[-1].any():
        raise InputError("The denominator is 0 in every row to be examined, so there is no ratio.")
    # Without history a leaf is compared with the others.
    past = slice(-1) if len(events) > 1 else slice(None)
    # A few rows may hold more events than trials, where the two were counted at slightly different moments.
    counted = bool((events == events.round()).all() and (events > trials).mean() < 0.01)
    flipped = counted and bool((events <= trials).all() and 2 * events[past].sum() > trials[past].sum())
    if flipped:
        events = trials - events
    seen = trials[past].sum(axis=1) > 0
    if not seen.any():
        raise InputError("The denominator is 0 in every earlier period, so there is no history to compare with.")
    unit = 1.0 if counted else float(events.sum() / trials.sum()) or 1.0
    overall = np.median(np.maximum(events[past].sum(axis=1), unit / 2)[seen] / trials[past].sum(axis=1)[seen])
    if len(events) == 1:
        return Leaves(codes, events[0], trials[0] * overall, trials[0], counted, flipped)
    rate = _usual_rate(events[past], trials[past], float(overall), unit)
    return Leaves(
        codes, events[-1], trials[-1] * rate, trials[-1], counted, flipped, (events[past], trials[past] * rate)
    )


def _usual_rate(events: Floats, trials: Floats, overall: float, unit: float) -> Floats:
    """Pooled over a leaf's history, leaving out periods far above its median: those were incidents too."""
    prior = _PRIOR_EVENTS * unit
    typical = trials * np.median((events + prior) / (trials + prior / overall), axis=0)
    calm = events <= typical + 3 * np.sqrt(unit * typical + (0.2 * typical) ** 2) + unit
    rate: Floats = ((events * calm).sum(axis=0) + prior) / ((trials * calm).sum(axis=0) + prior / overall)
    return rate

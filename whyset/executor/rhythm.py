"""How often a table, or one key in it, gets rows, and where rows are missing that should be there.

Times are whole minutes since 1970. Nothing here reads the database.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median, median_low

HOUR, DAY = 60, 24 * 60
FEWEST_BEATS = 11
# Errors come every minute while an incident lasts, so only a run this long overrules a patchy past.
LONG_RUN = 6 * HOUR
_REGULAR_SHARE = 0.7
_OUTAGES_FORGIVEN = 2
_PAUSE = 2 * HOUR
_BRISK = 5

Pair = tuple[int, int]
"""Two minutes with rows, and none between them."""


@dataclass(frozen=True)
class Rhythm:
    step: int
    """From one minute with rows to the next, as a rule."""
    longest: int
    """The same, at the worst of its jitter."""

    def is_unusual(self, length: int) -> bool:
        return length > self.longest + max(self.step / 4, 1.5 * (self.longest - self.step))


@dataclass(frozen=True)
class Gap:
    after: int | None
    """The last minute with rows. None if none came before."""
    before: int | None
    """The next minute with rows. None if none has come since."""
    missing: int = 0
    """How many minutes of the wanted stretch it takes."""


@dataclass(frozen=True)
class Need:
    """What a query needs of a stretch of time."""

    minutes: range
    share: float = 1 / 3
    """It can't do without this much of its rows."""
    minds_holes: bool = True
    """Nor without more than two in a row. A baseline can."""


def rhythm_of(minutes: Sequence[int], wanted: range, shortest: int) -> Rhythm | None:
    """None for rows that come when something happens, or have not come regularly for `shortest` minutes."""
    if len(minutes) > max(FEWEST_BEATS, shortest) and minutes[-1] - minutes[0] + 1 == len(minutes):
        return Rhythm(1, 1)
    pairs = list(pairwise(minutes))
    apart = [(a, b) for a, b in pairs if b <= wanted.start or a >= wanted.stop]
    # A stretch is no witness for itself, unless there is no other.
    if found := _fit(apart, shortest) or (_fit(pairs, shortest) if _span(apart) < max(shortest, HOUR) else None):
        return found
    before = [(a, b) for a, b in apart if b <= wanted.start]
    lately = _fit([(a, b) for a, b in before if a >= before[-1][1] - LONG_RUN - HOUR], LONG_RUN)
    return lately if lately and lately.step <= _BRISK else None


def gap_in(
    minutes: Sequence[int], rhythm: Rhythm, need: Need, now: int, counts: Callable[[int], bool] = lambda _: True
) -> Gap | None:
    """The worst gap, if the stretch lacks more than it can spare. A row is missed only at a minute that `counts`."""
    wanted, step = need.minutes, rhythm.step
    is_empty = bisect_left(minutes, wanted.start) == bisect_left(minutes, wanted.stop)
    gaps, is_too_much = [], False
    for after, before in pairwise([None, *minutes, None]):
        first = wanted.start - step if after is None else after
        last = wanted.stop if before is None else before
        if last - first <= step or last <= wanted.start or first >= wanted.stop or not rhythm.is_unusual(last - first):
            continue
        beats = range(last - step, first, -step) if after is None else range(first + step, last - step // 2, step)
        # A row may stand for the step that it starts, and so can't be written before that is over.
        due = sum(beat in wanted and (is_empty or beat + step <= now) and counts(beat) for beat in _near(beats, wanted))
        has_stopped = is_empty and last - first > 2 * rhythm.longest + 1 and any(map(counts, wanted))
        if (due or has_stopped) and not (
            after is not None and _is_habit(minutes, rhythm, after, min(last, wanted.stop))
        ):
            gaps.append(Gap(after, before, len(wanted) if is_empty else min(due * step, len(wanted))))
            is_too_much |= need.minds_holes and due * step > 2 * rhythm.longest
    missing = sum(gap.missing for gap in gaps)
    if gaps and (is_too_much or is_empty or missing >= max(3, need.share * len(wanted))):
        return max(gaps, key=lambda gap: gap.missing)
    return None


def is_behind(minutes: Sequence[int], rhythm: Rhythm, end: int) -> bool:
    """Whether a whole step before `end` has yet to arrive."""
    return minutes[-1] + rhythm.step + rhythm.longest <= end and not _is_habit(minutes, rhythm, minutes[-1], end)


def _near(beats: range, wanted: range) -> range:
    """A table that stopped years ago has missed millions of beats."""
    beats = beats if beats.step > 0 else beats[::-1]
    skipped = max(0, (wanted.start - beats.start) // beats.step)
    return beats[skipped : skipped + len(wanted) // beats.step + 2]


def _span(pairs: Sequence[Pair]) -> int:
    return sum(b - a for a, b in pairs)


def _fit(pairs: Sequence[Pair], shortest: int) -> Rhythm | None:
    if len(pairs) < FEWEST_BEATS:
        return None
    lengths = sorted(b - a for a, b in pairs)
    nights = _nights(pairs)
    awake = sorted(b - a for a, b in pairs if (a, b) not in nights)
    # A batch may spread over several minutes. Then most gaps are short, but most of the time is in long ones.
    return _beating(median_low(lengths), awake, shortest) or _beating(_middle_by_time(lengths), lengths, shortest)


def _middle_by_time(lengths: Sequence[int]) -> int:
    kept = lengths[:-_OUTAGES_FORGIVEN]
    half = sum(kept) / 2
    return next(length for length, total in zip(kept, accumulate(kept), strict=True) if total >= half)


def _beating(step: int, lengths: Sequence[int], shortest: int) -> Rhythm | None:
    """`lengths` are sorted."""
    play = step // 4 + 1
    on_beat = [length for length in lengths if abs(length - step) <= play]
    # Between a few slow bursts, such as the waves of roll-outs, the pauses are the rule and no outages.
    forgiven = math.inf if step <= _BRISK and sum(on_beat) >= _PAUSE else sum(on_beat)
    outages = [length for length in lengths[-_OUTAGES_FORGIVEN:] if step + play < length <= forgiven]
    if len(on_beat) < FEWEST_BEATS or sum(on_beat) < max(shortest, _REGULAR_SHARE * (sum(lengths) - sum(outages))):
        return None
    ordinary = [length for length in lengths if step - play <= length <= 10 * step]
    return Rhythm(step, max(step, ordinary[-1 - max(_OUTAGES_FORGIVEN, len(ordinary) // 100)]))


def _nights(pairs: Sequence[Pair]) -> set[Pair]:
    """The long pauses that begin and end as others do a day earlier or later."""
    pauses = [(a, b) for a, b in pairs if b - a >= _PAUSE]

    def recurs(pause: Pair, edge: int) -> bool:
        return any(abs(abs(other[edge] - pause[edge]) - DAY) <= HOUR for other in pauses)

    return {pause for pause in pauses if recurs(pause, 0) and recurs(pause, 1)}


def _is_habit(minutes: Sequence[int], rhythm: Rhythm, start: int, end: int) -> bool:
    """Whether rows stay away like this at this time on most days, or in most weeks."""
    earlier = [(a, b) for a, b in pairwise(minutes) if b <= start and rhythm.is_unusual(b - a)]
    for period in (DAY, 7 * DAY):
        shifts = range(period, start - minutes[0] + HOUR, period)
        alike = []
        for shift in shifts if earlier else ():
            if near := [
                (a + shift, b + shift) for a, b in earlier if a + shift <= start + HOUR and b + shift > start - HOUR
            ]:
                alike.append(max(near, key=lambda pair: pair[1] - pair[0]))
        if alike and 2 * len(alike) >= len(shifts):
            length = median(b - a for a, b in alike)
            (began, early), (ended, late) = (_usual([pair[edge] for pair in alike]) for edge in (0, 1))
            slack = length / 24 + 2 * rhythm.longest
            if began - early - slack <= start and end <= ended + late + slack and end - start <= 4 * length:
                return True
    return False


def _usual(values: Sequence[int]) -> tuple[float, float]:
    """The middle, and how far from it a value may be."""
    middle = median(values)
    return middle, 4 * median(abs(value - middle) for value in values)

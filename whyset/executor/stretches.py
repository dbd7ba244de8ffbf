"""The stretches of time that a query reads from a table: the window, and any baseline before it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from whyset.common.times import Window
from whyset.executor.arrivals import Series
from whyset.executor.reads import PLACEHOLDER, Bounds, Read
from whyset.executor.rhythm import Need

_SCALES = (1, 10**3, 10**6, 10**9)
_FORMS = ("%Y%m%d%H%M%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S")
_WIDEST_ZONE = 14 * 60
# An average over days stands without many of its rows.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Moment:
    """What a bound comes to for one window."""

    seconds: float | None = None
    """None for a date, which says too little to go by."""
    scale: int = 0
    form: str = ""


@dataclass(frozen=True)
class Stretch:
    need: Need
    is_window: bool = False
    is_baseline: bool = False
    """It lies apart from the window, and the query compares the two."""


def bounds_to_work_out(read: Read) -> list[str]:
    """The SQL of those that are more than a placeholder."""
    written = (sql for runs in read.clocks.values() for each in runs for sql in (*each.lower, *each.upper))
    return [sql for sql in dict.fromkeys(written) if not _placeholder(sql)]


def stretches_of(read: Read, values: Mapping[str, object], window: Window) -> list[tuple[Series, Stretch]]:
    """`values` are those of `bounds_to_work_out`. Empty if nothing is compared with a time."""

    def moments(written: tuple[str, ...]) -> list[Moment | None]:
        return [
            _moment(values[sql] if sql in values else getattr(window, _placeholder(sql)), window) for sql in written
        ]

    found = {
        clock: [moment for each in runs for moment in moments((*each.lower, *each.upper))]
        for clock, runs in read.clocks.items()
    }
    times = {clock: [each for each in listed if each] for clock, listed in found.items() if None not in listed}
    if not times:
        return []
    clock = max(times, key=lambda name: sum(each.seconds is not None for each in times[name]))
    dates = [
        name for name in times if name != clock and times[name] and all(each.seconds is None for each in times[name])
    ]
    scale = max((each.scale for each in times[clock]), default=0)
    form = max((each.form for each in times[clock]), default="")
    shift = 0

    def minutes(written: tuple[str, ...]) -> list[int]:
        return [int(each.seconds // 60) - shift for each in moments(written) if each and each.seconds is not None]

    def span(runs: list[Bounds]) -> tuple[int | None, int | None]:
        lower, upper = (
            minutes(tuple(sql for each in runs for sql in getattr(each, side))) for side in ("lower", "upper")
        )
        return max(lower, default=None), min(upper, default=None)

    filters = [each for each in read.clocks[clock] if each.is_filter]
    shift = _zone_shift(*span(filters), minutes_of(window), is_local=bool(form))
    series = Series(read.table, clock, scale, tuple(dates), read.keys, read.key_tests, form, shift, read.joined)
    spans = [span([*filters, each]) for each in read.clocks[clock] if not each.is_filter]
    stretches = _stretches([*spans, span(filters)], minutes_of(window))
    return [(series, each) for each in dict.fromkeys(stretches)]


def minutes_of(window: Window) -> range:
    start, end = (int(each.timestamp() // 60) for each in (window.start, window.end))
    return range(min(start, end - 1), end)


def _zone_shift(low: int | None, high: int | None, window: range, *, is_local: bool) -> int:
    """Nobody asks for rows of the future, so a window that is moved ahead is one in local time."""
    shift = 0 if high is None else high - window.stop
    is_moved = is_local or (low is not None and low > window.start)
    return shift if is_moved and abs(shift) <= _WIDEST_ZONE and shift % 15 == 0 and (is_local or shift > 0) else 0


def _stretches(spans: list[tuple[int | None, int | None]], window: range) -> Iterator[Stretch]:
    closed = [(low, window.stop if high is None else high) for low, high in spans if low is not None]
    baselines = [range(low, high) for low, high in closed if low < high <= window.start]
    for each in baselines:
        share = 1 / 3 if len(each) <= 2 * len(window) else _NEARLY_ALL
        yield Stretch(Need(each, share, minds_holes=False), is_baseline=True)
    if not closed or any(high > window.start or low >= high for low, high in closed):
        yield Stretch(Need(window), is_window=True)
    if not baselines and (earliest := min((low for low, _ in closed), default=window.start)) < window.start - 1:
        yield Stretch(Need(range(earliest, window.start), _NEARLY_ALL, minds_holes=False))


def _placeholder(sql: str) -> str:
    found = PLACEHOLDER.fullmatch(sql.removeprefix("(").removesuffix(")") if sql.startswith("(") else sql)
    return found[1] if found else ""


def _moment(value: object, window: Window) -> Moment | None:
    """None for what is no time, such as a threshold that grows with the window."""
    if isinstance(value, datetime):
        return Moment(value.timestamp())
    for form in _FORMS:
        with suppress(ValueError):
            if f"{(local := datetime.strptime(str(value), form).replace(tzinfo=UTC)):{form}}" == str(value):
                return Moment(local.timestamp(), form=form)
    with suppress(ValueError):
        number = float(str(value))
        near = (scale for scale in _SCALES if math.isclose(number / scale, window.start.timestamp(), rel_tol=0.25))
        return next((Moment(number / scale, scale) for scale in near), None)
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(value))
        return Moment(moment.timestamp() if moment.tzinfo else None)
    return None

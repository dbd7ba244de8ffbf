"""Durations, times and windows, as people write them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser, tz

from whyset.errors import InputError
from whyset.rules.scanner import fold

_UNITS = {
    1: ("s", "sec", "secs", "second", "seconds", "秒"),
    60: ("m", "min", "mins", "minute", "minutes", "分", "分钟"),
    3600: ("h", "hr", "hrs", "hour", "hours", "时", "小时"),
    86400: ("d", "day", "days", "天"),
    604800: ("w", "week", "weeks", "周"),
}
_SECONDS = {unit: seconds for seconds, units in _UNITS.items() for unit in units}
_AMOUNT = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*([^\W\d]+)\s*")
_RELATIVE = re.compile(r"(?:now\s*)?-\s*(.+)|(.+?)\s*(?:ago|前)")
_SPELLINGS = (
    (r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]", r"\1-\2-\3 "),
    (r"(\d+)\s*[时点](?:\s*(\d+)\s*分?)?", lambda found: f"{found[1]}:{found[2] or '00'}"),
    # dateutil reads UTC+8 as POSIX does, eight hours west.
    (r"(?i)(UTC|GMT)\s*(?=[+-]\d)", ""),
)
# ClickHouse's DateTime holds no more, and wraps round silently.
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2106, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Window:
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime


def parse_duration(text: str) -> timedelta:
    """Such as `15m`, `1h30m` or `15分钟`. Raises ValueError."""
    written = fold(text).strip().lower()
    amounts = _AMOUNT.findall(written[:60])
    if written != "0" and (not amounts or _AMOUNT.sub("", written) or any(unit not in _SECONDS for _, unit in amounts)):
        raise ValueError(f"“{text}” is not a duration. Write a number and a unit, such as 15m, 2h or 1d.")
    return timedelta(seconds=min(sum(float(amount) * _SECONDS[unit] for amount, unit in amounts), 1e10))


def parse_time(value: str | datetime, zone: tzinfo, what: str, now: datetime | None = None) -> datetime:
    """A time without a zone is in `zone`. `what` names the argument in an error."""
    try:
        moment = value if isinstance(value, datetime) else _read(fold(value).strip(), now or datetime.now(UTC))
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone)
            if not tz.datetime_exists(moment) or tz.datetime_ambiguous(moment):
                raise ValueError(f"the clocks change then in {zone}, so add an offset")
        if not _EARLIEST <= moment <= _LATEST:
            raise ValueError("it is outside 1970 to 2105")
    except (ValueError, OverflowError) as error:
        cause = "it isn't a date and time" if isinstance(error, parser.ParserError | OverflowError) else error
        examples = "2026-03-01 08:00, 2026-03-01T08:00+08:00, now or 2h ago"
        raise InputError(f"{what}: can't use “{value}”: {cause}. Write it like {examples}.") from None
    return moment.astimezone(UTC)


def window_between(start: datetime | None, end: datetime | None, length: timedelta, delay: timedelta) -> Window:
    """With neither bound, the window ends at the last whole minute, less the delay for late data."""
    if end is None:
        end = start + length if start else (datetime.now(UTC) - delay).replace(second=0, microsecond=0)
    start = start or end - length
    if start >= end:
        raise InputError(f"The window's start ({start.isoformat()}) must come before its end ({end.isoformat()}).")
    return Window(start, end)


def _read(text: str, now: datetime) -> datetime:
    if text.lower() in ("now", "现在"):
        return now
    if relative := _RELATIVE.fullmatch(text.lower()):
        return now - parse_duration(relative[1] or relative[2])
    if re.fullmatch(r"\d{10}|\d{13}", text):
        return datetime.fromtimestamp(int(text) / 10 ** (len(text) - 10), UTC)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    # Whatever dateutil would have to guess shows as a difference between two readings.
    may_start_with_day = not re.match(r"\d{4}", text)
    first, second = (
        parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_offset)
        for default, dayfirst in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), may_start_with_day))  # noqa: DTZ001
    )
    if first != second:
        raise ValueError("the date is incomplete, or its day and month could be either way round")
    return first


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is None and name:
        raise ValueError(f"{name} may mean several zones")
    return None if seconds is None else tz.tzoffset(None, seconds)

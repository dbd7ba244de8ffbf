"""Durations, times and windows, as people write them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from whyset.common.errors import InputError
from whyset.common.text import as_seen, fold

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
_MAX_CHARACTERS = 100
_SPELLINGS = (
    (r"(\d+) *年 *(\d+) *月 *(\d+) *[日号]", r"\1-\2-\3 "),
    (r"\(?(星期|周)[一二三四五六日天]\)?", " "),
    (r"点半", "点30"),
    (
        r"(\d+) *[时点](?: *(\d+) *分?(?: *(\d+) *秒)?|整)?",
        lambda found: f"{found[1]}:{found[2] or '00'}:{found[3] or '00'}",
    ),
    (r"(?:凌晨|早上|上午) *([\d:]+)", r" \1 am "),
    (r"下午 *([\d:]+)|(?:傍晚|晚上) *(?!12:)([\d:]+)", r" \1\2 pm "),
    # In the names of files, and in the logs of web servers.
    (r"^(\d{4}-\d\d-\d\d)[-_ T](\d\d)-(\d\d)(?:-(\d\d))?$", lambda found: "{} {}:{}:{}".format(*found.groups("00"))),
    (r"(?<=\d)_(?=\d)|(?<=[a-z]/\d{4}):", " "),
    # Go and JavaScript name the zone after its offset.
    (r"(?<=[+-]\d{4}) +(\(.*\)|[A-Z]{3,5}|[+-]\d\d)$", ""),
    (r"\(?北京时间\)?(.*)", r"\1 +08:00"),
    # dateutil reads UTC+8 as POSIX does, eight hours west.
    (r"(?i)\(?(?:UTC|GMT) *([+-]\d[\d:]*)\)?", r"\1"),
)
_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
# Minutes east of UTC that are not whole hours. Any other, as in 08:05-08:20, is the end of a range.
_ODD_OFFSETS = (-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825)
# ClickHouse's DateTime holds no more, and wraps round silently.
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2106, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Window:
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime


def parse_duration(text: str) -> timedelta:
    """Such as `15m`, `1h30m` or `15分钟`. Raises ValueError."""
    written = fold(as_seen(text)).strip().lower()
    amounts = _AMOUNT.findall(written) if len(written) <= _MAX_CHARACTERS else []
    if written != "0" and (not amounts or _AMOUNT.sub("", written) or any(unit not in _SECONDS for _, unit in amounts)):
        raise ValueError(
            f"“{text[:_MAX_CHARACTERS]}” is not a duration. Write a number and a unit, such as 15m, 2h or 1d."
        )
    return timedelta(seconds=min(sum(float(amount) * _SECONDS[unit] for amount, unit in amounts), 1e10))


def parse_time(value: str | datetime, zone: tzinfo, what: str, now: datetime | None = None) -> datetime:
    """A time without a zone is in `zone`. `what` names the argument in an error."""
    try:
        moment = value
        if isinstance(moment, str):
            text = fold(as_seen(moment)).strip().strip("\"'“”‘’` ")
            moment = _read(text, (now or datetime.now(UTC)).astimezone(zone))
        if moment.tzinfo is None:
            moment = _in_zone(moment, zone)
        if not _EARLIEST <= moment <= _LATEST:
            raise ValueError("it is outside 1970 to 2105")
    except (ValueError, OverflowError) as error:
        cause = "it isn't a date and time" if isinstance(error, parser.ParserError | OverflowError) else error
        examples = "2026-03-01 08:00, 2026-03-01T08:00+08:00, now or 2h ago"
        raise InputError(
            f"{what}: can't use “{str(value)[:_MAX_CHARACTERS]}”: {cause}. Write it like {examples}."
        ) from None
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
    """`now` is in the zone of times that name none."""
    if len(text) > _MAX_CHARACTERS:
        raise ValueError("it is too long")
    if text.lower() in ("now", "现在"):
        return now
    if re.fullmatch(r"now *- *\d+M", text):
        raise ValueError("M may mean minutes or months")
    if relative := _RELATIVE.fullmatch(text.lower()):
        return now.astimezone(UTC) - parse_duration(relative[1] or relative[2])
    if re.fullmatch(r"20\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])", text):
        raise ValueError("it may be a date with its hour, or seconds since 1970")
    if epoch := re.fullmatch(r"(\d{10})(?:\.(\d+)|((?:\d{3}){1,3}))?", text):
        return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2] or epoch[3] or 0}"), UTC)
    if day := re.match("|".join(_DAYS_AGO), text.lower()):
        text = f"{now.date() - timedelta(days=_DAYS_AGO[day[0]])} {text[day.end() :]}"
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    if named := re.search(r"[ \[(]+([A-Z][a-z]+/[A-Za-z_/]+)[\])]?$", text):
        moment = _read_date(text[: named.start()])
        return moment if moment.tzinfo else _in_zone(moment, _zone(named[1]))
    return _read_date(text)


def _read_date(text: str) -> datetime:
    if len(re.findall(r"(?<![\d:+-])\d\d?:\d\d", text)) > 1:
        raise ValueError("it holds two times of day, or an offset that has lost its +")
    text, is_midnight = re.subn(r"(?<=[ T])24:00(:00)?(?![\d:])", "00:00", text)
    # Whatever dateutil would have to guess shows as a difference between two readings.
    may_start_with_day = not re.match(r"\d{4}", text)
    first, second = (
        parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_offset)
        for default, dayfirst in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), may_start_with_day))  # noqa: DTZ001
    )
    if first != second:
        raise ValueError("the date is incomplete, or its day and month could be either way round")
    if re.match(r"\d\d?([-/.])\d\d?\1\d\d?(?!\d)|\d{6}(?!\d)", text):
        raise ValueError("its year has only two digits, so it could stand at either end")
    return first + timedelta(days=is_midnight)


def _in_zone(moment: datetime, zone: tzinfo) -> datetime:
    moment = moment.replace(tzinfo=zone)
    if not tz.datetime_exists(moment) or tz.datetime_ambiguous(moment):
        raise ValueError(f"the clocks change then in {zone}, so add an offset")
    return moment


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError):
        raise ValueError(f"{name} is not a time zone") from None


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is None and name:
        raise ValueError(f"{name} may mean several zones")
    if seconds and not (seconds / 3600 in range(-12, 15) or seconds / 60 in _ODD_OFFSETS):
        raise ValueError("it ends in an offset that no zone has. Give a range as a start and an end")
    return None if seconds is None else tz.tzoffset(None, seconds)

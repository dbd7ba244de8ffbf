"""The periods that a model may name, and the windows that they come to. The model does no date arithmetic."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, assert_never

from dateutil import tz
from pydantic import BaseModel, ConfigDict

from whyset.assistant.offline.time_phrases import WEEKDAYS
from whyset.assistant.offline.windows import UnclearTime
from whyset.common.errors import InputError
from whyset.common.times import Window, parse_time
from whyset.runbooks.model import MAX_WINDOW, Runbook

_DAY = timedelta(days=1)
_HOURS = {
    "whole": (0, 24),
    "dawn": (0, 6),
    "morning": (6, 12),
    "noon": (11, 14),
    "afternoon": (12, 18),
    "evening": (18, 24),
    "night": (18, 30),
    "week": (0, 7 * 24),
}


class _Period(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Latest(_Period):
    kind: Literal["latest"]


class Same(_Period):
    kind: Literal["same"]
    days_back: int


class Back(_Period):
    kind: Literal["last", "ago"]
    amount: float
    unit: Literal["second", "minute", "hour", "day", "week"]


class Clock(_Period):
    kind: Literal["clock"]
    day: str
    start: str
    end: str
    end_day: str
    zone: str


class Part(_Period):
    kind: Literal["part"]
    day: str
    part: Literal["whole", "dawn", "morning", "noon", "afternoon", "evening", "night", "week"]


Period = Latest | Same | Back | Clock | Part


def window_for(period: Period, runbook: Runbook, now: datetime, earlier: Window | None) -> Window:
    """It ends by the last whole minute, less the runbook's delay. Raises UnclearTime."""
    latest = (now - runbook.delay).astimezone(UTC).replace(second=0, microsecond=0)
    try:
        start, end = (each.astimezone(UTC) for each in _bounds(period, runbook, now, latest, earlier))
    except (ValueError, OverflowError, InputError) as error:
        raise UnclearTime() from error
    if start >= latest:
        raise UnclearTime("time-future")
    if start >= end or min(end, latest) - start > MAX_WINDOW or start.year < 1971:
        raise UnclearTime()
    return Window(start, min(end, latest))


def _bounds(
    period: Period, runbook: Runbook, now: datetime, latest: datetime, earlier: Window | None
) -> tuple[datetime, datetime]:
    length = runbook.window
    match period:
        case Latest():
            return latest - length, latest
        case Same():
            moved, back = earlier or Window(latest - length, latest), period.days_back * _DAY
            return moved.start.astimezone(runbook.zone) - back, moved.end.astimezone(runbook.zone) - back
        case Back():
            moment = latest - timedelta(**{f"{period.unit}s": period.amount})
            return (moment, latest) if period.kind == "last" else (moment - length, moment + length)
        case Part():
            local, (first, last) = now.astimezone(runbook.zone), _HOURS[period.part]
            day = _day(period.day, timedelta(hours=first), local)
            day -= day.weekday() * _DAY * (period.part == "week")
            return _at(day, timedelta(hours=first), runbook.zone), _at(day, timedelta(hours=last), runbook.zone)
        case Clock():
            zone = _zone(period.zone, now) if period.zone else runbook.zone
            local, offset = now.astimezone(zone), _offset(period.start)
            start = _at(day := _day(period.day, offset, local), offset, zone)
            if period.end in ("", "now"):
                return (start, latest) if period.end else (start - length, start + length)
            end = _offset(period.end)
            last_day = _day(period.end_day, end, local) if period.end_day else day + _DAY * (end <= offset)
            return start, _at(last_day, end, zone)
        case _:
            assert_never(period)


def _day(named: str, offset: timedelta, now: datetime) -> date:
    """With none named, today if that time of it has begun."""
    today, named = now.date(), named.strip().lower()
    if not named:
        return today - _DAY * (datetime.combine(today, time(), now.tzinfo) + offset > now)
    if named in WEEKDAYS:
        return today - _DAY * ((today.weekday() - WEEKDAYS.index(named)) % 7)
    if ago := re.fullmatch(r"(today)|(yesterday)|(\d+) days? ago", named):
        return today - _DAY * int(ago[3] or bool(ago[2]))
    *year, month, day = map(int, named.split("-"))
    found = date(year[0] if year else today.year, month, day)
    return found if year or found <= today else found.replace(year=today.year - 1)


def _offset(clock: str) -> timedelta:
    hours, minutes, seconds = [*map(int, clock.split(":")), 0, 0][:3]
    if not (0 <= hours <= 24 and 0 <= minutes < 60 and 0 <= seconds < 60):
        raise ValueError(clock)
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _at(day: date, offset: timedelta, zone: tzinfo) -> datetime:
    return parse_time(datetime.combine(day, time()) + offset, zone, "time")


def _zone(name: str, now: datetime) -> tzinfo:
    if re.fullmatch(r"[A-Za-z_]+(/[A-Za-z_]+)+", name) and (zone := tz.gettz(name)):
        return zone
    noon = datetime.combine(now.date(), time(12), UTC)
    return tz.tzoffset(None, noon - parse_time(f"{noon:%Y-%m-%d %H:%M} {name}", UTC, "zone"))

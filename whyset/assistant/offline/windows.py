"""From a question's time phrases to a window. Whatever would have to be guessed is `UnclearTime`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser, tz
from dateutil.relativedelta import relativedelta

from whyset.assistant.intent import DoubtKind
from whyset.assistant.offline.time_phrases import AMOUNT, WEEKDAYS, Phrase, number
from whyset.common.times import Window

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_LONGEST = timedelta(days=366)
_UNITS = {"s|秒": 1, "m|分": 60, "刻": 900, "h|小时|钟头": 3600, "d|天|日": 86400, "w|周|星期": 604800}
_PARTS = {
    "early|凌晨|半夜": (0, 6),
    "afternoon| pm|下午": (12, 18),
    "morning| am|早|晨|上午": (6, 12),
    "中午": (11, 14),
    "傍晚": (17, 20),
    "evening|晚": (18, 24),
    "night|夜": (18, 30),
}
_DAYS_BACK = {"大前": 3, "before|前": 2, "yesterday|yday|昨": 1, "": 0}
_ZH_NUMBER = r"[\d零〇一二两俩仨三四五六七八九十百]+"


class UnclearTime(ValueError):
    def __init__(self, reason: DoubtKind = "time-unclear") -> None:
        self.reason = reason


@dataclass(frozen=True)
class _Side:
    """One end of a range."""

    day: date | None = None
    days: int = 1
    part: tuple[int, int] | None = None
    clock: str | None = None
    moment: datetime | None = None


def window_of(phrases: Sequence[Phrase], now: datetime, zone: tzinfo, length: timedelta, delay: timedelta) -> Window:
    """`length` and `delay` are the runbook's. No window reaches past the last whole minute, less the delay."""
    latest = (now - delay).astimezone(UTC).replace(second=0, microsecond=0)
    try:
        zones = {_zone(each.text) for each in phrases if each.kind == "zone" or re.search(r"\dz$", each.text)}
        if len(zones) > 1:
            raise UnclearTime()
        local = now.astimezone(zones.pop() if zones else zone)
        start, end = _Calendar(local, latest, length).bounds([each for each in phrases if each.kind != "zone"])
        start, end = start.astimezone(UTC), min(end.astimezone(UTC), latest)
    except UnclearTime:
        raise
    except (ValueError, OverflowError, KeyError) as error:
        raise UnclearTime() from error
    if start >= end or end - start > _LONGEST or start.year < 1971:
        raise UnclearTime("time-future" if start >= latest else "time-unclear")
    return Window(start, end)


class _Calendar:
    def __init__(self, now: datetime, latest: datetime, length: timedelta) -> None:
        self._now, self._today, self._latest, self._length = now, now.date(), latest, length

    def bounds(self, phrases: list[Phrase]) -> tuple[datetime, datetime]:
        kinds = [each.kind for each in phrases]
        if "vague" in kinds or "same" in kinds or "lately" in kinds or kinds.count("link") > 1:
            raise UnclearTime()
        if "last" in kinds:
            others = [each for each in phrases if each.kind != "now" and each.text not in ("today", "今天")]
            if len(others) > 1:
                raise UnclearTime()
            return self._latest - _duration(others[0].text), self._latest
        if set(kinds) <= {"now"}:
            return self._latest - self._length, self._latest
        if "link" in kinds:
            return self._range(phrases[: kinds.index("link")], phrases[kinds.index("link") + 1 :])
        side = self._side([each for each in phrases if each.kind != "now"])
        start, end = self._latest_past(side)
        if "before" in kinds:
            if not (side.day and side.clock):
                raise UnclearTime()
            return self._at(side.day, timedelta(0)), start
        if "since" in kinds or "onwards" in kinds:
            within_day = (
                side.day and side.clock and any(each.text in ("after", "之后", "以后", "后") for each in phrases)
            )
            return start, self._at(start.date(), _DAY) if within_day else self._latest
        return (start - self._length, end + self._length) if start == end else (start, end)

    def _range(self, left: list[Phrase], right: list[Phrase]) -> tuple[datetime, datetime]:
        if [each.kind for each in right] == ["ago"] and left and left[-1].kind == "count":
            # “30 to 10 minutes ago” names its unit once.
            whole = re.sub(r"^[\d.]+", left[-1].text, right[0].text)
            left = [*left[:-1], replace(right[0], text=whole)]
        first, second = self._side(left), self._side(right)
        if first == _Side():
            raise UnclearTime()
        if first.clock and second.clock:
            # English puts what both ends share last: “3 to 4pm yesterday”.
            follows = next(each.kind for each in right if each.kind in ("clock", "day", "date", "weekday", "part"))
            if follows == "clock":
                first = replace(first, day=first.day or second.day, part=first.part or second.part)
            if not first.part and not _meridiem(first.clock or "") and (half := _half_up_to(second.clock)):
                same, other = (f"{first.clock}{each}m" for each in (half, "a" if half == "p" else "p"))
                if not re.match(r"0|1[3-9]|2\d|noon|mid", same):
                    fits = second.clock in ("noon", "midday", "midnight") or _offset(same, None) < _offset(
                        second.clock, None
                    )
                    first = replace(first, clock=same if fits else other)
        start, _ = self._latest_past(first)
        if second.moment or not (second.clock or second.part):
            return start, self._span(second, second.day or self._today)[1]
        day = second.day or start.date()
        if not second.clock:
            return start, self._span(second, day)[1]
        offset = _offset(second.clock, second.part or (first.part if not second.day else None))
        if not second.part and _is_twelve_hour(second.clock):
            ends = [self._at(day, offset % (12 * _HOUR) + hours * _HOUR) for hours in (0, 12, 24)]
        else:
            ends = [self._at(day, offset % _DAY + hours * _HOUR) for hours in (0, 24)]
        if second.day and second.day != first.day:
            ends = [self._at(day, offset)]
        end = min(each for each in ends if each > start)
        if (
            end.date() > start.date()
            and end - start > 10.5 * _HOUR * (1 if _is_twelve_hour(second.clock) else 2)
            and not second.day
            and offset % _DAY
        ):
            raise UnclearTime()  # “4pm to 3pm” is a slip sooner than 23 hours.
        return start, end

    def _latest_past(self, side: _Side) -> tuple[datetime, datetime]:
        """With no day given, today's if it has begun, else yesterday's."""
        start, end = self._span(side, side.day or self._today)
        if start > self._now and not side.day:
            start, end = self._span(side, self._today - _DAY)
        if side.clock and not side.part and _is_twelve_hour(side.clock):
            # Chinese counts to 24 when it names no half of the day, though hardly for the small hours.
            is_literal = not side.clock.isascii() and start.hour >= 7
            if not is_literal and start.hour < 12 and start + 12 * _HOUR <= self._now:
                raise UnclearTime("time-half")
        if start > self._now:
            raise UnclearTime("time-future")
        return start, end

    def _span(self, side: _Side, day: date) -> tuple[datetime, datetime]:
        if side.moment:
            return side.moment, side.moment + _HOUR * (side.days == 0)
        if side.clock:
            return (moment := self._at(day, _offset(side.clock, side.part))), moment
        first, last = side.part or (0, 24 * side.days)
        if first == 6 and side.day == self._today and self._now.hour < 6:
            first = 0
        return self._at(day, first * _HOUR), self._at(day, last * _HOUR)

    def _at(self, day: date, offset: timedelta) -> datetime:
        moment = datetime.combine(day, time(), self._now.tzinfo) + offset
        if not tz.datetime_exists(moment) or tz.datetime_ambiguous(moment):
            raise UnclearTime()
        return moment

    def _side(self, phrases: list[Phrase]) -> _Side:
        side = _Side()
        for each in phrases:
            for name, value in self._fields(each).items():
                if getattr(side, name) not in (getattr(_Side, name), value):
                    raise UnclearTime()
                side = replace(side, **{name: value})  # type: ignore[arg-type]
        if (side.moment and (side.clock or side.part)) or (side.days > 1 and (side.clock or side.part)):
            raise UnclearTime()
        return side

    def _fields(self, phrase: Phrase) -> dict[str, object]:
        text, today = phrase.text, self._today
        monday = today - today.weekday() * _DAY
        is_last = bool(re.match("last|上", text))
        match phrase.kind:
            case "day":
                return {"day": today - _DAY * next(n for words, n in _DAYS_BACK.items() if re.search(words, text))}
            case "date":
                return {"day": self._date(text)}
            case "weekday":
                name = text.split()[-1]
                index = (
                    [each[:3] for each in WEEKDAYS].index(name[:3])
                    if text.isascii()
                    else min("一二三四五六日天".index(text[-1]), 6)
                )
                if text[0] in "上本这":
                    return {"day": monday + (index - 7 * is_last) * _DAY}
                return {"day": today - ((today.weekday() - index) % 7 or 7 * is_last) * _DAY}
            case "period" if re.search("hour|小时", text):
                hour = self._now.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
                return {"moment": hour - _HOUR * is_last, "days": 0}
            case "period":
                return {"day": monday - 7 * is_last * _DAY, "days": 7}
            case "part":
                part = next(hours for words, hours in _PARTS.items() if re.search(words, text))
                if (is_last and text.isascii()) or text == "overnight":
                    return {"part": part, "day": today - _DAY}
                return {"part": part} | ({"day": today} if "this" in text else {})
            case "ago" if _duration(text) % _DAY == timedelta(0) and not re.search("h|小时", text):
                return {"day": today - _duration(text)}
            case "ago":
                return {"moment": self._now.astimezone(UTC).replace(second=0, microsecond=0) - _duration(text)}
            case "now":
                return {"moment": self._latest}
            case "clock":
                return {"clock": text}
        return {}

    def _date(self, text: str) -> date:
        """With no year or month, the latest that has begun."""
        if not text.isascii():
            numbers = [int(number(each)) for each in re.findall(_ZH_NUMBER, text)]
            found = self._today.replace(**dict(zip(("day", "month", "year"), reversed(numbers), strict=False)))
        elif re.match(r"\d{4}", text):
            return date(*map(int, re.findall(r"\d+", text)))
        else:
            found = parser.parse(text, default=datetime.combine(self._today, time())).date()
        if found <= self._today or re.search(r"\d{4}", text):
            return found
        return found - (relativedelta(years=1) if re.search("[a-z]{3}|[月/-]", text) else relativedelta(months=1))


def _duration(text: str) -> timedelta:
    seconds = 0.0
    for amount in re.findall(
        AMOUNT, re.sub("^(?:last|past|previous|preceding|for(?: about| around| like| nearly| almost)?) ", "", text)
    ):
        count, unit = re.split(
            r"[ -]?个?半?(?=(?:sec|min|hour|hrs?\b|day|week|[smhd]$|[秒分刻小钟天日周星]))", amount, maxsplit=1
        )
        units = (number(count) if count.strip("半") else 0 if "半" in amount else 1) + 0.5 * bool(
            re.search("半|and a half", amount)
        )
        seconds += units * next(size for names, size in _UNITS.items() if re.match(names, unit))
    return timedelta(seconds=seconds)


def _meridiem(clock: str) -> str:
    found = re.search(r"([ap])\.?m\.?$", clock)
    return found[1] if found else ""


def _half_up_to(clock: str) -> str:
    """The half of the day in which a range that ends then most likely begins."""
    return {"noon": "a", "midday": "a", "midnight": "p"}.get(clock) or _meridiem(clock)


def _is_twelve_hour(clock: str) -> bool:
    """Whether it could be in either half of the day."""
    if _meridiem(clock) or re.search(r":|^0|noon|mid|^\d{4}$", clock):
        return False
    return _HOUR <= _offset(clock, None) < 13 * _HOUR


def _offset(clock: str, part: tuple[int, int] | None) -> timedelta:
    """From the day's start. The small hours of a night are past 24."""
    if clock in ("noon", "midday", "midnight"):
        return _HOUR * (12 if clock != "midnight" else 24 if part and part[0] >= 17 else 0)
    spelled = re.sub(r"^(\d\d)(\d\d)$", r"\1:\2", clock).replace("半", "30").replace("一刻", "15").replace("三刻", "45")
    written = re.findall(rf"^[a-z]+(?= )|^[a-z]+$|{_ZH_NUMBER}", re.sub(r" ?[ap]\.?m\.?$", "", spelled))
    hour, minute, second = [*map(number, written), 0, 0][:3]
    if hour > 24 or minute > 59 or second > 59 or (_meridiem(clock) and hour > 12):
        raise UnclearTime()
    if half := _meridiem(clock):
        hour = hour % 12 + (12 if half == "p" else 24 if part and part[0] >= 17 and hour % 12 < 6 else 0)
    elif part and hour <= 12:
        middle = sum(part) / 2 + (part[0] == 18) * 2
        hour = min((hour % 12 + hours for hours in (0, 12, 24)), key=lambda each: abs(each - middle))
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _zone(text: str) -> tzinfo:
    if re.match("北京|beijing|china", text):
        return ZoneInfo("Asia/Shanghai")
    found = re.search(r"([+-])(\d{1,2}):?(\d\d)?", text)
    return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))) if found else UTC

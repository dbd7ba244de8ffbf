from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from whyset.common.errors import InputError
from whyset.common.times import parse_duration, parse_time, window_between

MOMENT = datetime(2026, 3, 1, 0, 5, tzinfo=UTC)
SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-01 08:05",
        "2026-03-01T08:05:00+08:00",
        "2026-03-01T00:05:00.000000000Z",
        "2026/3/1 8:05",
        "2026年3月1日 8点5分",
        "２０２６-０３-０１　０８：０５",
        "1 March 2026 8:05 am",
        "2026-03-01 09:05 UTC+9",
        "2026-03-01 00:05 UTC",
        "1772323500",
        "1772323500000",
        "1772323500.0",
        "“2026-03-01\xa008:05\u200e”",
        "2026年3月1日（周日）上午8时05分00秒",
        "2026-03-01_08-05",
        "2026-03-01 08:05 北京时间",
        "2026-03-01 09:05 Asia/Tokyo",
        "2026-03-01 08:05:00 +0800 CST",
        "Sun Mar 01 2026 08:05:00 GMT+0800 (中国标准时间)",
        "01/Mar/2026:08:05:00 +0800",
        "今天 8:05",
        "2026-02-28 下午4:05 -08:00",
        "2h ago",
        "-2h",
        "now-120m",
        "2小时前",
    ],
)
def test_spellings_of_one_moment(written):
    assert parse_time(written, SHANGHAI, "start", now=MOMENT + timedelta(hours=2)) == MOMENT


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("01/03/2026", "either way round"),
        ("08:05", "incomplete"),
        ("2026-03", "incomplete"),
        ("26/3/1 08:05", "two digits"),
        ("2026030108", "seconds since 1970"),
        ("2026-03-01 08:05-08:20", "range"),
        ("2026-03-01T08:05:00 08:00", "lost its"),
        ("now-1M", "minutes or months"),
        ("2026-02-30", "isn't a date"),
        ("2026-13-01", "isn't a date"),
        ("soonish", "isn't a date"),
        ("", "isn't a date"),
        ("2026-03-01 08:05 CST", "several zones"),
        ("2026-03-08 02:30", "clocks change"),
        ("2026-11-01 01:30", "clocks change"),
        ("0001-01-01T00:00:00Z", "outside"),
        ("99999999999999999999", "isn't a date"),
    ],
)
def test_a_time_that_would_need_a_guess_is_refused(written, said):
    with pytest.raises(InputError, match=f"start: .*{said}"):
        parse_time(written, ZoneInfo("America/New_York"), "start")


def test_durations_add_up():
    assert parse_duration("1h30m") == parse_duration("90 minutes") == parse_duration("1.5小时") == timedelta(minutes=90)


def test_one_bound_gives_the_other():
    length = timedelta(minutes=15)
    assert window_between(MOMENT, None, length, length) == window_between(None, MOMENT + length, length, length)
    with pytest.raises(InputError, match="must come before"):
        window_between(MOMENT, MOMENT, length, length)

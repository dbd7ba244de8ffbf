from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from whyset.scheduler.definitions import Definition

NEW_YORK = "America/New_York"


def slots(after, count, timezone="UTC", **timing):
    found = Definition(runbook="drop", timezone=timezone, **timing).slots(datetime.fromisoformat(after))
    return [f"{slot.astimezone(ZoneInfo(timezone)):%m-%d %H:%M%z}"[:-2] for slot in islice(found, count)]


@pytest.mark.parametrize(
    ("timing", "zone", "after", "expected"),
    [
        ({"cron": "0 9 1 * 1"}, "UTC", "2026-03-02T10:00Z", ["03-09 09:00+00"]),
        ({"cron": "0 9 * * 7"}, "UTC", "2026-03-02T10:00Z", ["03-08 09:00+00"]),
        ({"cron": " ＊/5  * * * * "}, "UTC", "2026-03-02T10:00Z", ["03-02 10:05+00"]),
        ({"cron": "@daily"}, "Asia/Shanghai", "2026-03-02T10:00Z", ["03-03 00:00+08"]),
        ({"cron": "30 2 * * *"}, NEW_YORK, "2026-03-07T12:00Z", ["03-08 03:00-04", "03-09 02:30-04"]),
        ({"cron": "0,30 2 * * *"}, NEW_YORK, "2026-03-07T12:00Z", ["03-08 03:00-04", "03-09 02:00-04"]),
        ({"cron": "30 1 * * *"}, NEW_YORK, "2026-10-31T12:00Z", ["11-01 01:30-04", "11-02 01:30-05"]),
        ({"cron": "30 1 * * *"}, NEW_YORK, "2026-11-01T06:10Z", ["11-02 01:30-05"]),
        ({"cron": "30 * * * *"}, NEW_YORK, "2026-11-01T05:00Z", ["11-01 01:30-04", "11-01 01:30-05"]),
        ({"every": "15分钟"}, "UTC", "2026-03-02T10:07Z", ["03-02 10:15+00", "03-02 10:30+00"]),
        ({"every": "1d"}, "Asia/Shanghai", "2026-03-02T10:00Z", ["03-03 00:00+08"]),
        ({"every": "1d"}, NEW_YORK, "2026-03-07T12:00Z", ["03-08 00:00-05", "03-09 01:00-04"]),
    ],
)
def test_slots_fall_where_cron_and_the_clock_put_them(timing, zone, after, expected):
    assert slots(after, len(expected), zone, **timing) == expected


@given(
    st.sampled_from(["*/20 * * * *", "0,30 1-3 * * *", "15 2 * * *", "*/30 1,2 * * *"]),
    st.sampled_from([(NEW_YORK, 3, 8), (NEW_YORK, 11, 1), ("Australia/Lord_Howe", 4, 4), ("Europe/Berlin", 10, 25)]),
    st.integers(-600, 1200),
)
def test_a_restart_at_any_slot_gives_the_same_following_slots(cron, change, minutes):
    zone, month, day = change
    definition = Definition(runbook="drop", cron=cron, timezone=zone)
    found = list(islice(definition.slots(datetime(2026, month, day, tzinfo=UTC) + timedelta(minutes=minutes)), 8))
    assert [next(definition.slots(slot)) for slot in found[:-1]] == found[1:]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"cron": "0 0 9 * * *"}, "5 fields, not 6"),
        ({"cron": "61 * * * *"}, "Bad minute"),
        ({"cron": "0 0 30 2 *"}, "Bad day-of-month"),
        ({"every": "0"}, "from 1s"),
        ({"every": "5"}, "not a duration"),
        ({"every": "5m", "cron": "* * * * *"}, "either cron or every"),
        ({"every": "5m", "timezone": "Asia/Shangai"}, "Did you mean Asia/Shanghai"),
    ],
)
def test_a_wrong_definition_says_what_is_wrong(fields, words):
    with pytest.raises(ValidationError, match=words):
        Definition(runbook="drop", **fields)

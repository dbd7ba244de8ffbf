from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from whyset.assistant.offline.time_phrases import ENGLISH_NUMBERS, find_phrases
from whyset.assistant.offline.windows import UnclearTime, window_of

SHANGHAI = ZoneInfo("Asia/Shanghai")
MONDAY = datetime(2026, 3, 2, 16, 30, 45, tzinfo=SHANGHAI)


def read(text, now=MONDAY, delay=0):
    window = window_of(find_phrases(text), now, now.tzinfo, timedelta(minutes=15), timedelta(minutes=delay))
    return " ".join(f"{each.astimezone(now.tzinfo):%d/%H:%M}" for each in (window.start, window.end))


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("", "02/16:15 02/16:30"),
        ("昨天下午3点到4点", "01/15:00 01/16:00"),
        ("最近半小时", "02/16:00 02/16:30"),
        ("最近半个小时", "02/16:00 02/16:30"),
        ("过去1小时30分钟", "02/15:00 02/16:30"),
        ("今天凌晨", "02/00:00 02/06:00"),
        ("昨晚十点半到十一点", "01/22:30 01/23:00"),
        ("昨晚11点到1点", "01/23:00 02/01:00"),
        ("从早上9点到现在", "02/09:00 02/16:30"),
        ("上周五下午", "27/12:00 27/18:00"),
        ("上个小时", "02/15:00 02/16:00"),
        ("三月一号8点到8点一刻", "01/08:00 01/08:15"),
        ("last 2 hours", "02/14:30 02/16:30"),
        ("between 3 and 4pm yesterday", "01/15:00 01/16:00"),
        ("from 11 to 1pm", "02/11:00 02/13:00"),
        ("since 9am", "02/09:00 02/16:30"),
        ("since 9pm", "01/21:00 02/16:30"),
        ("after 9pm yesterday", "01/21:00 02/00:00"),
        ("around 3pm", "02/14:45 02/15:15"),
        ("last night", "01/18:00 02/06:00"),
        ("yesterday from 11pm to 1am", "01/23:00 02/01:00"),
        ("2026-03-01 08:00 to 2026-03-01 08:15", "01/08:00 01/08:15"),
        ("2026-03-01t08:00:00z to 2026-03-01t09:00:00z", "01/16:00 01/17:00"),
        ("2026-03-01t08:00-05:00 to 2026-03-01t09:00-05:00", "01/21:00 01/22:00"),
        ("30 to 10 minutes ago", "02/16:00 02/16:20"),
        ("from 2 hours ago to 1 hour ago", "02/14:30 02/15:30"),
        ("the past three hours", "02/13:30 02/16:30"),
        ("2/28 20:00~21:00", "28/20:00 28/21:00"),
        ("morning folks, since like 2:30pm", "02/14:30 02/16:30"),
        ("today 3pm to 11pm", "02/15:00 02/16:30"),
    ],
)
def test_a_phrase_gives_its_window(text, window):
    assert read(text) == window


@pytest.mark.parametrize(
    "text",
    [
        "recently",
        "前几天",
        "昨天3点到4点",
        "昨天下午4点到3点",
        "昨天25点",
        "2月30日",
        "今晚",
        "until 3pm",
        "last 99999 weeks",
    ],
)
def test_what_would_be_a_guess_is_unclear(text):
    with pytest.raises(UnclearTime):
        read(text)


@pytest.mark.parametrize("unit", ["minutes", "hours", "days"])
def test_every_number_in_words_reads_as_its_digits(unit):
    for word, value in ENGLISH_NUMBERS.items():
        if word.replace("-", "").isalpha() and value > 1:
            assert read(f"the last {word} {unit}") == read(f"the last {value} {unit}")


def test_a_window_leaves_time_for_late_data():
    assert read("the last hour", delay=2) == "02/15:28 02/16:28"


def test_a_change_of_the_clocks_is_counted_and_a_skipped_hour_is_unclear():
    now = datetime(2026, 3, 8, 4, 0, tzinfo=ZoneInfo("America/New_York"))
    assert read("the last 2 hours", now) == "08/01:00 08/04:00"
    with pytest.raises(UnclearTime):
        read("since 2:30am", now)

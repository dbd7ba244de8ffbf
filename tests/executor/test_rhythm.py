"""Which lacks of rows are gaps, on thousands of made-up windows."""

import random

import pytest

from whyset.executor.rhythm import DAY, Gap, Need, gap_in, rhythm_of

NOW = 20 * DAY


def gap(minutes, start, length=15, now=NOW):
    wanted = range(start, start + length)
    minutes = sorted(set(minutes))
    rhythm = rhythm_of(minutes, wanted, 45)
    return rhythm and gap_in(minutes, rhythm, Need(wanted), now)


def jittery(step, seconds, days):
    chance = random.Random(step)
    return [int(minute + chance.uniform(-seconds, seconds) / 60) for minute in range(step, days * DAY, step)]


def at_random(per_minute, days):
    chance = random.Random(1)
    return [minute for minute in range(days * DAY) if chance.random() < per_minute(minute % DAY)]


def by_day(opens, closes, wobble=0, days=7, weekdays=7):
    chance = random.Random(2)
    spells = [(day * DAY + opens * 60, day * DAY + closes * 60) for day in range(days) if day % 7 < weekdays]
    return [each for a, b in spells for each in range(a + chance.randint(0, wobble), b + chance.randint(0, wobble))]


REGULAR = {
    "every minute": range(2 * DAY),
    "every five minutes": range(0, 4 * DAY, 5),
    "with jitter": jittery(1, 25, 2),
    "five minutes with jitter": jittery(5, 70, 4),
    "hourly": range(0, 7 * DAY, 60),
    "hourly with jitter": jittery(60, 500, 7),
    "hourly, over three minutes": [minute for minute in range(7 * DAY) if minute % 60 < 3],
    "losing a row in fifty": at_random(lambda _: 0.98, 2),
    "quiet every night": by_day(6, 24),
    "office hours": by_day(9, 18),
    "quiet from about midnight": by_day(7, 23, wobble=30),
    "closed at weekends": by_day(8, 20, days=15, weekdays=5),
    "a trickle at night": at_random(lambda minute: 1 if minute > 300 else 0.1, 7),
}


@pytest.mark.parametrize("name", REGULAR)
def test_a_feed_raises_no_false_alarm_and_is_missed_when_it_stops(name):
    minutes = REGULAR[name]
    end = minutes[-1]
    starts = range(end - DAY - 15, end - 15, 47) if name != "closed at weekends" else range(12 * DAY, end - 15, 97)
    assert [start for start in starts if gap(minutes, start)] == []
    noon = end // DAY * DAY + 12 * 60
    stopped = [minute for minute in minutes if minute < noon - (DAY if noon > end else 0)]
    for later in (3 * 60, 14 * 60, 400 * DAY):
        assert gap(stopped, stopped[-1] + later, now=500 * DAY) == Gap(stopped[-1], None, 15)


@pytest.mark.parametrize("per_minute", [0.002, 0.02, 0.1, 0.3])
def test_rows_that_come_by_chance_are_not_judged(per_minute):
    minutes = at_random(lambda _: per_minute, 7)
    assert not any(gap(minutes, minutes[-1] + later) for later in (10, 600, 5 * DAY))


def test_errors_that_come_in_bursts_are_not_judged():
    bursts = [
        range(start, start + length) for start, length in ((100, 20), (900, 45), (2500, 8), (4100, 30), (6000, 90))
    ]
    assert not gap([minute for burst in bursts for minute in burst], 6200)
    roll_outs = [hour * 60 + wave * 30 for hour in (0, 32, 72) for wave in range(14)]
    assert not gap(roll_outs, 60 * 60)
    assert not gap(roll_outs, 90 * 60)


@pytest.mark.parametrize(
    ("missing", "is_gap"),
    [(range(302, 315), True), (range(305, 308), True), (range(300, 315, 2), True), ([305, 306], False), ([314], False)],
)
def test_more_than_two_minutes_in_a_row_or_a_third_of_them_is_a_gap(missing, is_gap):
    assert bool(gap(set(range(400)) - set(missing), 300)) == is_gap


def test_an_earlier_outage_excuses_no_later_one():
    minutes = set(range(3 * DAY)) - set(range(DAY, DAY + 300))
    assert gap(minutes, 3 * DAY + 5)


def test_a_table_that_does_not_wake_in_the_morning_is_stale():
    minutes = by_day(6, 24)
    assert not gap(minutes, 7 * DAY + 5 * 60)
    assert gap(minutes, 7 * DAY + 6 * 60 + 30)


def test_a_row_is_not_due_until_its_step_is_over():
    assert not gap(range(0, 601, 5), 593, now=608)
    assert gap(range(0, 601, 5), 598, now=630)

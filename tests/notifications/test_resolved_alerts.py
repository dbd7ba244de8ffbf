"""What people hear when alerts end."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.bench import on_both
from tests.support.chat_mocks import ChatMock, Reply
from tests.support.notifying import Clock, Desk, listed
from tests.support.telemetry import END, VERDICTS
from whyset.common.settings import NotificationSettings
from whyset.notifications.delivery import deliver_due
from whyset.scheduler.definitions import Definition
from whyset.store.silences import Silence

LATER = "2026-03-01T08:16:00Z"


@pytest.fixture(autouse=True)
def no_gathering(monkeypatch):
    monkeypatch.setenv("WHYSET_NOTIFY_GATHER", "0")


def fire(bench, *pops, **about):
    bench.alert(*pops, **about)
    bench.runner().work()


def resolve(bench, *pops, **about):
    assert bench.alert(*pops, status="resolved", **about).runs == []


def resolved(notices):
    return [notice.resolved for notice in notices if notice.resolved]


def wrong_now(bench):
    return sorted(state.key for state in bench.store.key_states.wrong_now())


@on_both
def test_a_resolved_alert_is_told_once_and_its_next_episode_afresh(bench, told):
    fire(bench, "fj-1", "fj-2")
    cause, _ = told()
    resolve(bench, "fj-1")
    resolve(bench, "fj-1")
    (notice,) = told()
    assert (notice.event, notice.resolved, notice.recovered, notice.run) == ("recovered", ["fj-1"], [], cause.run)
    assert wrong_now(bench) == ["fj-2"]
    fire(bench, "fj-1", at=LATER)
    resolve(bench, "fj-1")  # A late copy, about the first episode.
    assert [listed(notice) for notice in told()] == [{"Packet loss": ["fj-1"]}]


def test_an_alert_that_is_over_before_its_run_gets_its_cause_and_then_its_end(bench, monkeypatch):
    monkeypatch.setenv("WHYSET_PUBLIC_URL", "https://whyset.example")
    with ChatMock("slack", (clock := Clock()).seconds) as slack:
        Desk(bench.services).destination("slack", slack)
        slack.script.append(Reply(500))
        bench.alert("fj-1")
        resolve(bench, "fj-1")
        bench.runner().work()
        for _ in range(3):
            deliver_due(bench.services.store, NotificationSettings.load(), clock)
            clock.advance(1.5 if slack.requests == 1 else 5)
            deliver_due(bench.services.store, NotificationSettings.load(), clock)
    cause, end = slack.texts
    when = end.splitlines()[1]
    assert when.startswith("When: 03-01 08:00 → ")
    assert cause.startswith("*whyset · Packet loss · 1 alerting*")
    assert end.splitlines() == [
        "*whyset · Packet loss · 1 resolved*",
        when,
        "Alert resolved, not checked against the data: fj-1",
        f"<https://whyset.example/incidents/{bench.store.incidents.find('last').id}|Open the incident>",
    ]


@pytest.mark.parametrize("first", ["page", "ticket"])
def test_a_key_is_over_only_when_all_of_its_alerts_are(bench, told, first):
    for severity in ("page", "ticket"):
        fire(bench, "fj-1", severity=severity)
    resolve(bench, "fj-1", severity=first)
    assert resolved(told()) == []
    resolve(bench, "fj-1", severity="ticket" if first == "page" else "page")
    assert resolved(told()) == [["fj-1"]]


def test_an_alert_that_names_no_key_stands_for_all_that_its_run_found(bench, told):
    fire(bench, "gd-1")
    fire(bench, province="福建")
    fire(bench, isp="移动")
    resolve(bench, isp="移动")
    assert resolved(told()) == []
    resolve(bench, province="福建")
    assert (resolved(told()), wrong_now(bench)) == ([["fj-1", "fj-2"], ["fj-2"]], ["gd-1"])


def test_a_key_that_a_widened_run_saw_ends_with_its_own_alert_only(bench, told):
    fire(bench, "fj-1")
    fire(bench, "gd-1", more={"truncatedAlerts": 3})
    resolve(bench, "fj-1")
    resolve(bench, "gd-1")
    assert (resolved(told()), wrong_now(bench)) == ([["fj-1"], ["gd-1"]], ["fj-2", "gd-2"])


def test_an_episode_whose_resolution_was_lost_does_not_hold_its_key_for_ever(bench, told):
    fire(bench, "fj-1")
    fire(bench, "fj-1", at=LATER)
    resolve(bench, "fj-1", at=LATER)
    assert resolved(told()) == [["fj-1"]]


def test_the_end_of_an_earlier_episode_that_comes_last_ends_nothing(bench, told):
    bench.alert("fj-1", at=LATER)
    resolve(bench, "fj-1")
    bench.runner().work()
    assert (resolved(told()), wrong_now(bench)) == ([], ["fj-1"])


def test_an_unreproduced_alert_ends_without_a_word(bench, told):
    fire(bench, at="2026-03-01T07:30:00Z")
    assert (len(told()), wrong_now(bench)) == (1, ["Drop"])
    resolve(bench, at="2026-03-01T07:30:00Z")
    assert told() == wrong_now(bench) == []


def test_a_silence_holds_it(bench, told):
    fire(bench, "fj-1", "fj-2")
    bench.store.silences.add(Silence(datetime.now(UTC) + timedelta(hours=1), "ops", keys=["fj-1"]))
    resolve(bench, "fj-1", "fj-2")
    assert (resolved(told()), wrong_now(bench)) == ([["fj-2"], ["fj-2"]], [])


@pytest.mark.parametrize(
    ("fields", "expected"), [({}, []), ({"enabled": False}, [["fj-1"]]), ({"where": {"isp": "电信"}}, [["fj-1"]])]
)
def test_recovery_is_left_to_a_schedule_that_will_look_at_the_key(bench, told, fields, expected):
    bench.scheduler.schedules.create(Definition(runbook="drop", every="5m", **fields))
    fire(bench, "fj-1")
    resolve(bench, "fj-1")
    assert resolved(told()) == expected


def test_a_key_that_a_schedule_saw_last_is_left_to_it(bench, told):
    end = datetime.fromisoformat(END)
    definition = Definition(runbook="drop", every="15m", where={"isp": "移动"})
    bench.scheduler.schedules.create(definition, now=end - timedelta(minutes=1))
    bench.alert("fj-1")
    bench.scheduler.schedules.fire(end)
    bench.runner().work()
    resolve(bench, "fj-1")
    assert resolved(told()) == []


@on_both
def test_an_episode_that_comes_back_is_diagnosed_again_but_a_late_copy_is_not(bench, told):
    now = datetime.now(UTC) - timedelta(hours=1)
    fire(bench, "fj-1", now=now)
    resolve(bench, "fj-1", now=now)
    told()
    fire(bench, "fj-1", now=now + timedelta(seconds=30))
    assert (told(), bench.store.alerts.page(10, status="firing")[0]) == ([], [])
    fire(bench, "fj-1", now=now + timedelta(minutes=10))
    assert [listed(notice) for notice in told()] == [{VERDICTS["fj-1"][0]: ["fj-1"]}]
    assert len(bench.store.alerts.page(10, status="firing")[0]) == 1

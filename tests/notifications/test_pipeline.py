import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.notifying import EIGHT, delivery_states, listed
from whyset.common.settings import NotificationSettings
from whyset.notifications.message import LeadNews
from whyset.notifications.pipeline import enqueue_for_run
from whyset.rules.result import Lead
from whyset.store.key_states import KeyStates
from whyset.store.outbox import Outbox
from whyset.store.retention import prune
from whyset.store.silences import Silence, Silences

on_both_databases = pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)


def silence(desk, **matching):
    return Silences(desk.engine).add(Silence(datetime.now(UTC) + timedelta(hours=1), "operator", **matching))


def acknowledge(desk, key):
    KeyStates(desk.engine).acknowledge("drop", [key], "operator", "", datetime.now(UTC))


@on_both_databases
def test_only_changes_are_told(desk):
    desk.destination()
    assert desk.run(0, {}) == {}
    first = desk.run(1, {"a": "Loss", "b": ""})["all"]
    assert listed(first) == {"Packet loss": ["a"], "Manual review": ["b"]}
    assert (first.causes[0].owner, first.causes[0].action) == ("Network", "Call the carrier")
    assert desk.run(2, {"a": "Loss", "b": ""}) == {}
    changed = desk.run(3, {"a": "Cpu", "b": ""})["all"]
    assert (listed(changed), changed.no_longer, changed.unchanged) == ({"Overload": ["a"]}, {"Packet loss": ["a"]}, 1)
    recovered = desk.run(4, {})["all"]
    assert (recovered.event, sorted(recovered.recovered)) == ("recovered", ["a", "b"])
    assert desk.run(5, {}) == desk.wrong_now() == {}


@pytest.mark.parametrize("trigger", ["cli", "api"])
def test_a_run_that_a_person_started_tells_nobody(desk, trigger):
    desk.destination(every_run=True)
    assert desk.run(0, {"a": "Loss"}, trigger=trigger) == desk.wrong_now() == {}


def test_an_every_run_destination_hears_of_every_run(desk):
    desk.destination(every_run=True)
    assert desk.run(0, {})["all"].status == "normal"
    assert [listed(desk.run(minute, {"a": "Loss"})["all"]) for minute in (1, 2)] == [{"Packet loss": ["a"]}] * 2
    assert [desk.run(minute, {}, unknown=["Alerting"])["all"].event for minute in (3, 4)] == ["failed"] * 2


@on_both_databases
def test_a_run_is_recorded_and_queued_together_and_once(desk):
    desk.destination(every_run=True)
    run, result = desk.prepare(0, {"a": "Loss"})
    with desk.engine.connect() as connection:
        enqueue_for_run(connection, run, result, NotificationSettings())
        connection.rollback()
    assert (desk.queued(), desk.wrong_now()) == ([], {})
    desk.finish(run, result)
    with desk.engine.begin() as connection:
        enqueue_for_run(connection, run, result, NotificationSettings())
    assert len(desk.queued()) == 1


@pytest.mark.parametrize(
    ("keys", "doubt"),
    [
        ({}, {"unknown": ["Alerting"]}),
        ({"b": ""}, {"unknown": ["Loss"]}),
        ({}, {"covered": ["b"]}),
        ({}, {"trigger": "alert", "not_reproduced": ["a"]}),
        ({}, {"trigger": "alert", "not_reproduced": ["b"]}),
    ],
    ids=["failed", "partial", "filtered out", "not reproduced", "another not reproduced"],
)
def test_doubt_is_never_a_recovery(desk, keys, doubt):
    desk.destination()
    desk.run(0, {"a": "Loss"})
    assert not any(notice.recovered for notice in desk.run(1, keys, **doubt).values())
    assert desk.wrong_now()["a"] == ["Packet loss"]
    assert "a" in desk.run(2, {})["all"].recovered


def test_a_filtered_run_recovers_the_keys_that_it_looked_at(desk):
    desk.destination()
    desk.run(0, {"a": "Loss", "b": "Loss"})
    assert desk.run(1, {}, covered=["a"])["all"].recovered == ["a"]


def test_a_cause_that_cannot_be_confirmed_has_not_gone(desk):
    desk.destination()
    desk.run(0, {"a": "Loss"})
    assert desk.run(1, {"a": ""}, unknown=["Loss"]) == {}
    gained = desk.run(2, {"a": "Cpu"}, unknown=["Loss"])["all"]
    assert (listed(gained), gained.possible, gained.no_longer) == ({"Overload": ["a"]}, {"Packet loss": ["a"]}, {})
    assert gained.unknown == {"Loss": "timed out"}
    assert desk.run(3, {"a": "Loss Cpu"}) == {}


def test_a_key_first_seen_in_a_partial_run_is_told_again_when_its_cause_is_known(desk):
    desk.destination()
    assert listed(desk.run(0, {"a": ""}, unknown=["Loss"])["all"]) == {None: ["a"]}
    assert listed(desk.run(1, {"a": "Loss"})["all"]) == {"Packet loss": ["a"]}


def test_an_alert_that_is_not_reproduced_is_told_once_and_never_as_normal_or_recovered(desk):
    desk.destination()
    notice = desk.run(0, {}, trigger="alert", not_reproduced=["a"])["all"]
    assert (notice.not_reproduced, notice.status) == (["a"], "partial")
    assert desk.run(1, {}, trigger="alert", not_reproduced=["a", "b"])["all"].not_reproduced == ["b"]
    assert desk.wrong_now() == {"a": [], "b": []}
    assert desk.run(2, {}) == desk.wrong_now() == {}


def test_a_new_episode_is_told_though_its_cause_is_the_same(desk):
    desk.destination()
    both = {"a": "Loss", "b": "Loss"}
    desk.run(0, both, trigger="alert", alerted=["a", "b"])
    assert desk.run(5, both, trigger="alert", alerted=["a"]) == {}
    assert listed(desk.run(600, both, trigger="alert", alerted=["a"])["all"]) == {"Packet loss": ["a"]}


def test_a_flapping_key_is_held_until_steady_but_a_new_cause_gets_through(desk):
    desk.destination()
    notices = [desk.run(minute, {} if minute % 2 else {"a": "Loss"}).get("all") for minute in range(10)]
    assert [notice.event for notice in notices[:3]] == ["changed", "recovered", "changed"]
    assert (notices[2].flapping, notices[3:]) == (["a"], [None] * 7)
    assert listed(desk.run(10, {"a": "Cpu"})["all"]) == {"Overload": ["a"]}
    assert desk.run(11, {}) == desk.run(25, {}) == {}
    assert desk.run(26, {})["all"].recovered == ["a"]


def test_a_key_that_settles_while_alerting_pages_no_more_and_its_recovery_is_told_at_once(desk):
    desk.destination()
    for minute in range(5):
        desk.run(minute, {} if minute % 2 else {"a": "Loss"})
    assert desk.run(19, {"a": "Loss"}) == desk.run(70, {"a": "Loss"}) == {}
    assert desk.run(71, {})["all"].recovered == ["a"]


def test_an_acknowledged_key_is_quiet_until_it_gains_a_cause_or_recovers(desk, monkeypatch):
    monkeypatch.setenv("WHYSET_NOTIFY_FLAP_WITHIN", "0")
    desk.destination(every_run=True)
    desk.run(0, {"a": "Loss", "b": "Loss Cpu"})
    acknowledge(desk, "a")
    acknowledge(desk, "b")
    quiet = desk.run(1, {"a": "Loss", "b": "Loss"})["all"]
    assert (listed(quiet), quiet.unchanged) == ({}, 2)
    notice = desk.run(2, {"a": "Loss Cpu"})["all"]
    assert (listed(notice), notice.recovered) == ({"Packet loss": ["a"], "Overload": ["a"]}, ["b"])
    assert listed(desk.run(3, {"b": "Loss"})["all"]) == {"Packet loss": ["b"]}
    assert listed(desk.run(4, {"b": "Loss"})["all"]) == {"Packet loss": ["b"]}


def test_what_a_silence_held_back_comes_out_when_it_ends(desk):
    desk.destination()
    desk.run(0, {"a": "Loss"})
    held = silence(desk, runbook="drop")
    assert desk.run(1, {"b": "Cpu", "c": "Cpu"}) == desk.run(2, {}, unknown=["Alerting"]) == {}
    Silences(desk.engine).remove(held.id)
    notice = desk.run(3, {"b": "Cpu"})["all"]
    assert (listed(notice), notice.recovered) == ({"Overload": ["b"]}, ["a"])


def test_a_silence_covers_only_what_it_names_and_only_until_it_ends(desk):
    desk.destination()
    silence(desk, keys=["a"])
    silence(desk, causes=["Overload"])
    silence(desk, runbook="another")
    Silences(desk.engine).add(Silence(datetime.now(UTC), "operator", "drop"))
    assert listed(desk.run(0, {"a": "Loss", "b": "Loss Cpu"})["all"]) == {"Packet loss": ["b"]}
    assert desk.run(1, {}, unknown=["Alerting"])["all"].event == "failed"


def test_each_owner_hears_of_its_causes_and_the_default_of_the_rest(desk):
    desk.destination("network", owners=["network"])
    desk.destination("default", default=True)
    desk.destination("elsewhere", runbooks=["another"], owners=["Systems"])
    desk.destination("off", owners=["Systems"], enabled=False)
    notices = desk.run(0, {"a": "Loss", "b": "Cpu", "c": ""})
    assert {name: listed(notice) for name, notice in notices.items()} == {
        "network": {"Packet loss": ["a"]},
        "default": {"Overload": ["b"], "Manual review": ["c"]},
    }
    moved = desk.run(1, {"a": "Cpu", "b": "Cpu", "c": ""})
    assert (moved["network"].no_longer, moved["network"].recovered) == ({"Packet loss": ["a"]}, [])
    assert list(desk.run(2, {})) == list(desk.run(3, {}, unknown=["Alerting"])) == ["default"]


def test_with_no_default_what_has_no_owner_reaches_everybody(desk):
    desk.destination("network", owners=["network"])
    desk.destination("systems", owners=["Systems"])
    assert {name: listed(notice) for name, notice in desk.run(0, {"a": "Loss", "c": ""}).items()} == {
        "network": {"Packet loss": ["a"], "Manual review": ["c"]},
        "systems": {"Manual review": ["c"]},
    }
    assert {notice.event for notice in desk.run(1, {}, unknown=["Alerting"]).values()} == {"failed"}


def test_a_lead_goes_to_those_who_hear_of_its_keys(desk):
    desk.destination("network", owners=["network"])
    desk.destination("default", default=True)
    silence(desk, keys=["c"])
    run, result = desk.prepare(0, {"a": "Loss", "b": "", "c": ""})
    result.leads = [Lead(kind, {"isp": "移动"}, ["b", "c"], 2) for kind in ("shared", "slice")]
    desk.finish(run, result)
    leads = {name: notice.leads for name, notice in desk.queued()}
    assert leads == {"network": [], "default": [LeadNews({"isp": "移动"}, ["b"])]}


def test_an_origin_upstream_is_told_first_with_its_numbers_and_a_weak_one_not_at_all(desk):
    desk.destination()
    run, result = desk.prepare(0, {"b": ""})
    change = {"signal": "rtt", "since": EIGHT, "actual": 90, "expected": 9}
    result.leads = [
        Lead("shared", {"isp": "移动"}, ["b"], 1),
        Lead("origin", {"pop": "m"}, ["b"], 1, key="m", path=["b", "m"], strength="strong", **change),
        Lead("origin", {"pop": "o"}, ["b"], 1, key="o", path=["b", "m", "o"], strength="weak", **change),
    ]
    desk.finish(run, result)
    [(_, notice)] = desk.queued()
    assert [each.words for each in notice.leads] == ["began at m (rtt 90, expected 9, since 08:00:00 +0000)", ""]


def test_a_new_destination_hears_what_is_wrong_and_no_recovery_from_before(desk):
    desk.run(0, {"a": "Loss", "b": "Loss"})
    desk.destination()
    notice = desk.run(1, {"a": "Loss"})["all"]
    assert (listed(notice), notice.recovered) == ({"Packet loss": ["a"]}, [])


def test_a_message_that_was_given_up_is_made_again(desk):
    destination = desk.destination()
    desk.run(0, {"a": "Loss"})
    Outbox(desk.engine).abandon(destination.id, "refused", datetime.now(UTC))
    assert listed(desk.run(1, {"a": "Loss"})["all"]) == {"Packet loss": ["a"]}
    assert desk.run(2, {"a": "Loss"}) == {}


def test_a_failure_is_told_hourly_even_if_some_runs_succeed_and_so_is_its_end(desk):
    desk.destination()
    told = {}
    for minute in range(0, 100, 5):
        if notices := desk.run(minute, {}, unknown=["Alerting"] if minute <= 70 and minute % 10 == 0 else []):
            told[minute] = notices["all"]
    assert list(told) == [0, 60, 85]
    assert (told[0].failure, told[60].failing_since, told[85].working_again) == ("Alerting: timed out", EIGHT, True)


def test_a_late_run_neither_revives_nor_recovers_nor_changes_a_key(desk):
    desk.destination()
    desk.run(10, {"a": "Loss"})
    desk.run(11, {}, covered=["c"])
    assert desk.run(5, {}) == desk.run(6, {"a": "Cpu", "b": "Cpu"}) == {}
    assert desk.run(10, {"a": "Loss", "c": "Cpu"}) == {}
    assert desk.wrong_now() == {"a": ["Packet loss"]}


def test_a_late_alert_still_gets_its_cause(desk):
    desk.destination()
    desk.run(10, {})
    notice = desk.run(5, {"a": "Loss"}, trigger="alert", alerted=["a"])["all"]
    assert (listed(notice), notice.since_cleared, desk.wrong_now()) == ({"Packet loss": ["a"]}, ["a"], {})


@on_both_databases
def test_runs_that_finish_at_once_in_any_order_leave_the_latest_state_and_tell_it_once(desk, monkeypatch):
    monkeypatch.setenv("WHYSET_NOTIFY_FLAP_WITHIN", "0")
    desk.destination()
    chance = random.Random(1)
    choices = [{key: chance.choice(["Loss", "Cpu"]) for key in "abcd" if chance.random() < 0.6} for _ in range(24)]
    runs = [desk.prepare(minute, {**keys, "steady": "Loss"}) for minute, keys in enumerate(choices)]
    latest = {key: verdict.causes for key, verdict in runs[-1][1].verdicts.items()}
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda pair: desk.finish(*pair), sorted(runs, key=lambda run: run[0].number + chance.gauss(0, 3)))
        )
    heard, notices = {}, [notice for _, notice in desk.queued()]
    for notice in notices:
        heard |= {key: [cause] for cause, keys in listed(notice).items() for key in keys}
        for key in notice.recovered:
            del heard[key]
    assert heard == desk.wrong_now() == latest
    assert sum("steady" in listed(notice).get("Packet loss", []) for notice in notices) == 1


@on_both_databases
def test_any_key_can_be_tracked(desk):
    desk.destination()
    keys = ["nul\0", "".join(random.Random(1).choices("支付宝abcdef", k=9000)), "'; --"]
    desk.run(0, dict.fromkeys(keys, "Loss"))
    assert sorted(desk.run(1, {})["all"].recovered) == sorted(keys)


@on_both_databases
def test_pruning_keeps_waiting_messages_silences_in_force_and_keys_seen_since(desk):
    gone, outbox = desk.destination("gone"), Outbox(desk.engine)
    desk.destination("waiting")
    held = silence(desk, runbook="another")
    desk.run(0, {"old": "Loss"})
    desk.run(60, {"new": "Loss"}, covered=["new"])
    outbox.abandon(gone.id, "refused", EIGHT)
    prune(desk.services.store, timedelta(days=1), EIGHT + timedelta(days=1, minutes=30))
    assert (delivery_states(desk.engine), list(desk.wrong_now())) == ({"pending": 2}, ["new"])
    assert Silences(desk.engine).in_force() == [held]

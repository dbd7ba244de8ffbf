"""Incidents from run to run, the messages about them, and what people do to them."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.notifying import EIGHT, Desk, listed
from tests.support.telemetry import RULES, runbook_text
from whyset.bootstrap import Services
from whyset.common.errors import ConflictError, InputError, NotFoundError
from whyset.common.settings import NotificationSettings
from whyset.incidents.actions import Actions, judge_verdict
from whyset.incidents.overview import Overview
from whyset.notifications.announcing import MOST_MESSAGES
from whyset.notifications.message import Style, render
from whyset.notifications.pipeline import release_held
from whyset.reports.spreadsheet import to_csv
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.history import load_run
from whyset.store.incidents import Wanted
from whyset.store.retention import prune

CAUSES = """\
causes:
  Packet loss: {culprit: isp, owner: Network, action: Call the carrier}
  Overload: {culprit: pop, owner: Systems}"""
TEXT = runbook_text(RULES, front=CAUSES)
on_both = pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def desk(request, monkeypatch):
    """A key's carrier is the start of its name."""
    if getattr(request, "param", "sqlite") == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", request.getfixturevalue("postgres_url"))
    with Services() as services:
        desk = Desk(services, compile_runbook(parse_runbook(TEXT)))
        desk.destination()
        yield desk


def losing(count, isp="cm", first=0):
    return {f"{isp}-{number}": "Loss" for number in range(first, first + count)}


def sent(desk, minute, keys, **options):
    desk.finish(*desk.prepare(minute, keys, **options))
    return [notice for _, notice in desk.queued()]


def changes(notices):
    return [(each.change, each.cause, each.key_count) for notice in notices for each in notice.incidents]


def stored(desk, **wanted):
    return Overview(desk.store).page(Wanted(**wanted), 100)[0]


def kinds(desk, reference="last"):
    return [event.kind for event in Overview(desk.store).detail(reference).history]


def later(desk, minutes):
    release_held(desk.engine, "drop", NotificationSettings(), datetime.now(UTC) + timedelta(minutes=minutes))
    return [notice for _, notice in desk.queued()]


@on_both
def test_one_fault_is_one_incident_and_only_a_real_change_is_told(desk):
    assert changes(sent(desk, 0, losing(4))) == [("opened", "Packet loss", 4)]
    assert sent(desk, 5, losing(6)) == sent(desk, 10, losing(7)) == []
    assert changes(sent(desk, 15, losing(9))) == [("grew", "Packet loss", 9)]
    assert sent(desk, 20, losing(1)) == []
    [end] = sent(desk, 25, {})
    assert (end.event, sorted(end.recovered)) == ("recovered", sorted(losing(9)))
    [incident] = stored(desk)
    assert (incident.state, incident.ending, incident.culprit, incident.key_count) == (
        "closed",
        "recovered",
        {"isp": "cm"},
        9,
    )
    assert (incident.start, incident.end) == (EIGHT - timedelta(minutes=15), EIGHT + timedelta(minutes=20))
    assert kinds(desk) == ["opened", "grew", "grew", "grew", "shrank", "closed"]


def test_a_storm_under_one_culprit_is_one_message_with_the_culprit_first(desk):
    [notice] = sent(desk, 0, losing(1000))
    title, reach, owner, action, when, link = render(notice, Style(4000), None).splitlines()
    assert title == "whyset · isp=cm · Packet loss · 1000 alerting"
    assert reach.startswith("Reach: 1000 pop: cm-0, ")
    assert (owner, action, when) == (
        "Owner: Network",
        "Next action: Call the carrier",
        "When: since 03-01 07:45 +0000 · drop",
    )
    assert link == f"Report: whyset incidents show {stored(desk)[0].id}"


def test_alerts_that_come_one_by_one_gather(desk):
    told = [sent(desk, 0, {key: "Loss"}, trigger="alert", alerted=[key], covered=[key]) for key in losing(30)]
    assert [len(each) for each in told] == [1] + [0] * 29
    assert later(desk, 1) == []
    [notice] = later(desk, 6)
    assert (changes([notice]), len(listed(notice)["Packet loss"])) == ([("grew", "Packet loss", 30)], 29)
    assert later(desk, 60) == []


def test_a_thousand_culprits_are_not_a_thousand_messages(desk):
    notices = sent(desk, 0, dict.fromkeys(losing(200), "Cpu"))
    assert len(notices) == MOST_MESSAGES
    assert len({key for notice in notices for key in listed(notice)["Overload"]}) == 200


def test_another_culprit_is_news_though_the_cause_is_the_same(desk):
    sent(desk, 0, losing(2))
    [notice] = sent(desk, 5, losing(2) | losing(1, "ct"))
    assert notice.incidents[0].culprit == {"isp": "ct"}


def test_an_incident_that_finds_its_cause_stays_one(desk):
    sent(desk, 0, {"cm-1": "", "cm-2": ""})
    assert changes(sent(desk, 5, losing(2, first=1))) == [("changed", "Packet loss", 2)]
    assert (len(stored(desk)), kinds(desk)) == (1, ["opened", "changed"])


def test_the_edge_of_a_fault_keeps_its_cause_but_lasting_trouble_is_told(desk):
    sent(desk, 0, losing(1))
    assert sent(desk, 5, {"cm-0": ""}) == sent(desk, 15, {"cm-0": ""}) == []
    assert changes(sent(desk, 20, {"cm-0": ""})) == [("opened", "Manual review", 1)]
    assert [(each.cause, each.ending) for each in stored(desk)] == [("Manual review", None), ("Packet loss", "moved")]


@pytest.mark.parametrize(
    "doubt", [{"unknown": ["Alerting"]}, {"covered": ["ct-0"]}, {"unknown": ["isp"], "keys": losing(2)}]
)
def test_doubt_closes_and_changes_nothing(desk, doubt):
    sent(desk, 0, losing(2))
    doubt = dict(doubt)
    sent(desk, 5, doubt.pop("keys", {}), **doubt)
    assert [(each.state, each.culprit) for each in stored(desk)] == [("open", {"isp": "cm"})]


def test_flapping_is_one_incident_and_is_said_once(desk):
    told = [sent(desk, 5 * step, {} if step % 2 else losing(3)) for step in range(12)]
    assert [len(each) for each in told] == [1, 1, 1] + [0] * 9
    assert told[2][0].flapping
    assert changes(sent(desk, 75, {})) == [("closed", "Packet loss", 3)]
    assert len(stored(desk)) == 1


@on_both
def test_it_has_happened_before_with_its_notes(desk):
    sent(desk, 0, losing(2) | losing(2, "ct"))
    first = stored(desk, culprit="CM")[0].id
    Actions(desk.store, "li").note(first, "Their ticket 4411")
    sent(desk, 5, {})
    sent(desk, 600, losing(1))
    earlier = Overview(desk.store).detail("last").earlier
    assert [(each.culprit["isp"], [note.note for note in each.notes]) for each in earlier] == [
        ("cm", ["Their ticket 4411"]),
        ("ct", []),
    ]
    prune(desk.store, timedelta(days=1), EIGHT + timedelta(days=9))
    assert [each.id for each in stored(desk)] == [first]


def test_two_runbooks_that_blame_one_thing_are_shown_together(desk):
    other = Desk(desk.services, compile_runbook(parse_runbook(TEXT.replace("name: drop", "name: slow"))))
    sent(desk, 0, losing(2))
    notice = sent(other, 5, losing(3))[-1]
    assert "Same culprit: Packet loss (drop)" in render(notice, Style(4000), None)
    assert [[each.runbook for each in incident.together] for incident in stored(desk)] == [["drop"], ["slow"]]


@on_both
def test_runs_in_any_order_make_one_incident(desk):
    runs = [desk.prepare(5 * step, losing(2) if step < 6 else {}) for step in (3, 0, 7, 5, 1, 6, 2, 4)]
    # The first window touches all the others, so the fault never seems to have paused.
    desk.finish(*runs[0])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda pair: desk.finish(*pair), runs[1:]))
    [incident] = stored(desk)
    assert (incident.state, incident.start, incident.end) == (
        "closed",
        EIGHT - timedelta(minutes=15),
        EIGHT + timedelta(minutes=25),
    )


def test_taking_is_exclusive_and_holds_growth_but_not_recovery(desk):
    sent(desk, 0, losing(2))
    Actions(desk.store, "li").take("last")
    with pytest.raises(ConflictError, match="li has taken"):
        Actions(desk.store, "wu").take("last")
    assert {state.acknowledged.actor for state in desk.store.key_states.wrong_now()} == {"li"}
    assert sent(desk, 5, losing(20)) == []
    assert changes(sent(desk, 10, {})) == [("closed", "Packet loss", 20)]


@on_both
def test_a_correction_follows_its_keys_beside_the_verdict_until_they_recover(desk):
    sent(desk, 0, losing(2))
    Actions(desk.store, "li").correct("last", "Fibre cut", ["cm-1"])
    [notice] = sent(desk, 5, losing(5))
    assert "Correction: Fibre cut, says li (cm-1)" in render(notice, Style(4000), None)
    result = load_run(desk.store, "last").result
    assert (result.verdicts["cm-1"].causes, result.verdicts["cm-0"].correction) == (["Packet loss"], None)
    assert "Fibre cut, says li" in to_csv(result)
    sent(desk, 10, losing(5) | {"cm-1": "Cpu"})
    assert [each.cause for each in stored(desk, cause="fibre cut")] == ["Overload", "Packet loss"]
    sent(desk, 15, {})
    sent(desk, 600, losing(2))
    assert load_run(desk.store, "last").result.verdicts["cm-1"].correction is None


def test_a_correction_of_a_runs_verdict_reaches_its_incident_and_can_be_taken_back(desk):
    sent(desk, 0, losing(2))
    judge_verdict(desk.store, load_run(desk.store, "last"), "cm-0", ["Fibre cut"], "li", "")
    assert [(each.keys, each.causes) for each in stored(desk)[0].corrections] == [(["cm-0"], ["Fibre cut"])]
    Actions(desk.store, "li").correct("last", "Packet loss")
    assert stored(desk)[0].corrections == []
    assert load_run(desk.store, "last").result.verdicts["cm-0"].correction is None


@on_both
def test_a_merge_lasts_and_can_be_undone(desk):
    sent(desk, 0, losing(2) | losing(1, "ct"))
    one, other = (stored(desk, culprit=isp)[0].id for isp in ("cm", "ct"))
    Actions(desk.store, "li").merge(one, other)
    sent(desk, 5, losing(1, "ct"))
    assert [(each.id, each.key_count, each.alerting) for each in stored(desk, state="open")] == [(one, 3, ["ct-0"])]
    assert stored(desk, state="closed") == []
    assert Overview(desk.store).detail(other).id == stored(desk, culprit="ct")[0].id == one
    with pytest.raises(ConflictError):
        Actions(desk.store, "li").merge(other, one)
    assert Actions(desk.store, "li").split(other) == other
    assert {each.id: each.state for each in stored(desk)} == {one: "closed", other: "open"}


def test_a_split_lasts_and_pages_nobody(desk):
    sent(desk, 0, losing(3))
    whole = stored(desk)[0].id
    for keys, error in ((["cm-9"], NotFoundError), ([], InputError), (list(losing(3)), InputError)):
        with pytest.raises(error):
            Actions(desk.store, "li").split(whole, keys)
    part = Actions(desk.store, "li").split(whole, ["cm-2"])
    assert sent(desk, 5, losing(4)) == []
    assert {each.id: each.keys for each in stored(desk)} == {whole: ["cm-0", "cm-1", "cm-3"], part: ["cm-2"]}


def test_one_that_was_closed_too_soon_opens_again(desk):
    sent(desk, 0, losing(2))
    Actions(desk.store, "li").close("last", "Rerouted")
    assert sent(desk, 10, losing(2)) == sent(desk, 25, losing(2)) == stored(desk, state="open") == []
    assert len(sent(desk, 30, losing(2))) == 1
    assert kinds(desk) == ["opened", "closed", "reopened"]


@on_both
def test_pages_hold_each_incident_once(desk):
    sent(desk, 0, {f"isp{number}-1": "Loss" for number in range(7)} | {"nul\0-1": "Loss"})
    found, after = [], None
    while after is not None or not found:
        page, after = Overview(desk.store).page(Wanted(owner="network"), 3, after)
        found += [each.id for each in page]
    assert len(found) == len(set(found)) == 8
    assert len(stored(desk, key="nul\0-1")) == 1


@pytest.mark.parametrize(("taken", "taker"), [(2, "li"), (1, None)])
def test_keys_that_were_taken_before_they_had_an_incident_make_a_taken_one(desk, taken, taker):
    sent(desk, 0, losing(2))
    desk.store.key_states.acknowledge("drop", list(losing(taken)), "li", "", EIGHT)
    # As after an upgrade from 0.1.0, which kept keys and no incidents.
    with desk.store.engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM incidents")
    sent(desk, 5, losing(2))
    assert [each.taken_by for each in stored(desk)] == [taker]

"""Data that is late, and keys whose data stops, as schedules and alerts meet them."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.feeds import runbook
from tests.support.notifying import Desk, listed
from tests.support.telemetry import causes_of, run
from whyset.executor.freshness import Reach
from whyset.runs import patience
from whyset.runs.patience import Patience
from whyset.scheduler.definitions import Definition
from whyset.scheduler.webhooks import PlainAlert


@pytest.fixture
def live(feeds, monkeypatch):
    """The runbook is live, and minutes count from now."""
    monkeypatch.setattr(patience, "FIRST_PAUSE", timedelta(seconds=0.3))
    feeds.zero = datetime.now(UTC).replace(second=0, microsecond=0)
    feeds.services.settings.runbooks.mkdir()
    (feeds.services.settings.runbooks / "drop.md").write_text(runbook())
    feeds.fill("hosts", range(-400, 5), high="1")
    return feeds


def alert(feeds, minute=0):
    body = PlainAlert(runbook="drop", keys=["a"], starts_at=feeds.at(minute))
    return feeds.services.scheduler.alerts.receive(body).runs[0]


def worked(feeds, run_id):
    feeds.services.scheduler.worker().work()
    return feeds.services.store.runs.result(run_id)


def test_a_prompt_alert_waits_for_its_data(live):
    live.fill("http", range(-400, -4))
    run_id = alert(live)
    assert worked(live, run_id) is None
    assert "The rows of http are late" in live.services.store.runs.steps(run_id)[-1].text
    live.fill("http", range(-400, 1), high="minute > -9")
    while not (result := worked(live, run_id)):
        pass
    assert (result.status, causes_of(result)) == ("diagnosed", {"a": ["Overload"]})


def test_it_does_not_wait_for_a_table_that_has_stopped(live):
    live.fill("http", range(-400, -12))
    assert "http has had no rows since" in worked(live, alert(live)).message


def test_with_no_time_given_the_window_ends_where_the_data_does(live):
    live.fill("http", range(-400, -5))
    result = run(live.services, runbook(), start=None, end=None)
    assert (result.status, result.end) == ("normal", live.at(-5))
    assert "as far as the rows of http have arrived" in result.warnings[0]


@pytest.mark.parametrize(
    ("lags", "minutes_behind", "is_late"),
    [([], 9, True), ([], 12, False), ([0, 0, 90, 0], 5, False), ([55] * 3, 70, True)],
)
def test_the_usual_lag_is_learnt_and_one_stall_does_not_change_it(feeds, lags, minutes_behind, is_late):
    store, now = feeds.services.store, datetime.now(UTC)
    for hours, lag in enumerate([*lags, 0] if lags else [], -10):
        store.lags.note("http", now + timedelta(hours=hours), now + timedelta(hours=hours, minutes=lag))
    behind = Reach("http", now - timedelta(minutes=minutes_behind))
    assert Patience(store.lags).is_late(behind, is_main=True) == is_late


def test_an_alerting_key_that_stops_sending_has_no_data_and_recovers_only_with_it(live):
    desk, schedules = Desk(live.services), live.services.scheduler.schedules
    desk.destination()
    live.fill(
        "http", range(-400, 0), high="pop != 'c' AND minute < -200", missing="pop = 'a' AND minute BETWEEN -200 AND -40"
    )
    schedules.create(Definition(runbook="drop", every="5m", missed="skip"), now=live.at(-300))

    def told(minute):
        [queued] = schedules.fire(live.at(minute - live.zero.minute % 5))
        assert worked(live, queued.id)
        return [notice for _, notice in desk.queued()]

    assert listed(told(-210)[0]) == {"Overload": ["a", "b"]}
    [notice] = told(-175)
    assert (list(notice.no_data), notice.recovered, notice.event) == (["a"], ["b"], "changed")
    assert told(-60) == []
    assert [bool(state.no_data) for state in live.services.store.key_states.wrong_now()] == [True]
    assert told(-10)[0].recovered == ["a"]

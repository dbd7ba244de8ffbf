"""Each alert on its own window and in its turn, and no trouble left open for ever."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.bench import ON_ALERT, on_both
from tests.support.notifying import Desk
from tests.support.telemetry import END, TAGS, causes_of, runbook_text
from whyset.common.errors import ConflictError
from whyset.mcp_servers.errors import QueryError
from whyset.notifications.retries import requeue
from whyset.scheduler.definitions import Definition
from whyset.scheduler.webhooks import Webhook

SLOT = datetime.fromisoformat(END)


def send(bench, *alerts):
    each = [{"labels": {"alertname": "Drop", "pop": pop}, "startsAt": at} for pop, at in alerts]
    return bench.scheduler.alerts.receive(Webhook.model_validate({"alerts": each})).runs


def test_each_alert_of_a_webhook_is_judged_on_its_own_window(bench):
    closed_at_ten_to = "SELECT 'fj-1' WHERE {start:DateTime('UTC')} < toDateTime('2026-03-01 07:50:00', 'UTC')"
    bench.write(runbook_text(front=ON_ALERT, Maintenance=closed_at_ten_to))
    runs = send(bench, ("fj-2", "2026-03-01T08:02:00Z"), ("fj-1", END))
    assert [causes_of(bench.worked(run)) for run in runs] == [
        {"fj-2": ["Packet loss", "Overload"]},
        {"fj-1": ["Packet loss"]},
    ]


@pytest.mark.parametrize("dimensions", [True, False])
def test_a_label_that_is_no_dimension_is_named_in_the_result_and_the_message(bench, told, dimensions):
    text = runbook_text(front=ON_ALERT)
    bench.write(text if dimensions else text.replace("dimensions:", "# dimensions:"))
    result = bench.worked(bench.alert(carrier="移动").runs[0])
    assert result.warnings == told()[0].widened
    assert result.warnings[0].endswith("keys that it isn't about: carrier.")


def test_a_partial_run_is_tried_again_when_its_alert_repeats(bench):
    bench.faults[TAGS["Cpu"]] = QueryError("limit", "Too much.")
    assert bench.worked(bench.alert("fj-2").runs[0]).status == "partial"
    bench.faults.clear()
    assert bench.worked(bench.alert("fj-2").runs[0]).status == "diagnosed"
    assert bench.alert("fj-2").runs == []


@on_both
def test_a_backlog_of_old_alerts_gives_way_to_a_fresh_one(bench):
    now = datetime.now(UTC)
    send(bench, *((f"old-{number}", (now - timedelta(minutes=20 + number)).isoformat()) for number in range(30)))
    [fresh] = send(bench, ("fj-1", now.isoformat()))
    assert bench.store.jobs.claim(timedelta(minutes=1)).run.id == fresh


@pytest.mark.parametrize("stop", ["delete", "pause"])
@on_both
def test_what_was_left_to_a_schedule_is_closed_when_it_stops(bench, told, stop, monkeypatch):
    monkeypatch.setenv("WHYSET_NOTIFY_GATHER", "0")
    schedules = bench.scheduler.schedules
    schedule = schedules.create(Definition(runbook="drop", every="15m"), now=SLOT - timedelta(minutes=1))
    bench.worked(bench.alert("fj-1", "fj-2").runs[0])
    bench.worked(schedules.fire(SLOT)[0].id)
    bench.alert("fj-1", status="resolved")
    assert not any(notice.resolved for notice in told())
    if stop == "delete":
        schedules.remove(schedule.id)
    else:
        schedules.edit(schedule.id, {"enabled": False})
    assert sorted((each.resolved, each.unwatched) for each in told()) == [
        ([], ["gd-1"]),
        ([], ["gd-2"]),
        (["fj-1"], []),
    ]
    bench.alert("fj-2", status="resolved")
    assert ([each.resolved for each in told()], bench.store.key_states.wrong_now()) == ([["fj-2"], ["fj-2"]], [])


def test_trying_again_sends_only_what_is_still_true(bench):
    desk, store, now = Desk(bench.services), bench.store, datetime.now(UTC)
    destination = desk.destination()
    desk.run(0, {"a": "Loss", "b": "Loss"})
    desk.run(5, {"a": "Loss"})
    store.outbox.abandon(destination.id, "Down.", now)
    alert = store.outbox.latest(2)[-1]
    requeue(store, alert.id, now)
    assert '"keys":["a"]' in store.outbox.body_of(alert.id)
    desk.run(10, {})
    store.outbox.abandon(destination.id, "Down.", now)
    with pytest.raises(ConflictError, match="out of date"):
        requeue(store, alert.id, now)

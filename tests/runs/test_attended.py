import getpass
import threading
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from tests.support.telemetry import run
from whyset.common.errors import InputError
from whyset.runs import recording
from whyset.store.jobs import Order
from whyset.store.runs import Runs, heartbeats, runs


def age(store, column):
    with store.engine.begin() as connection:
        connection.execute(update(column.table).values({column: datetime.now(UTC) - timedelta(minutes=1)}))


def test_a_run_whose_process_has_died_is_cancelled_but_one_that_a_worker_can_resume_is_not(workspace):
    store = workspace.store
    done = store.runs.find(run(workspace).run)
    queued = store.jobs.add(Order(done.runbook, done.version, done.request, "api", done.created_at))
    store.jobs.claim(timedelta(0))
    killed = store.runs.create(done.runbook, done.version, done.request)
    assert store.runs.find(killed.id).state == "running"
    store.runs.pulse(killed.id)
    age(store, runs.c.created_at)
    assert store.runs.find(killed.id).state == "running"
    age(store, heartbeats.c.seen_at)
    assert [each.id for each in store.runs.page(10, state="running")[0]] == [queued.id]
    assert [store.runs.find(each.id).state for each in (killed, queued, done)] == ["cancelled", "running", "done"]


def test_a_long_run_shows_that_it_is_alive(workspace, monkeypatch):
    pulsed, pulse, states = threading.Event(), Runs.pulse, set()
    monkeypatch.setattr(recording, "PULSE", timedelta(milliseconds=20))
    monkeypatch.setattr(Runs, "pulse", lambda self, run_id: (pulse(self, run_id), pulsed.set()))

    def look(_):
        assert pulsed.wait(60)
        age(workspace.store, runs.c.created_at)
        states.add(workspace.store.runs.find("last").state)

    run(workspace, on_step=look)
    assert states == {"running"}


def test_a_cancelled_run_stays_cancelled_and_says_so(workspace):
    store = workspace.store
    result = run(workspace, on_step=lambda _: store.jobs.cancel(store.runs.find("last").id))
    assert (store.runs.find(result.run).state, store.runs.result(result.run)) == ("cancelled", None)
    assert "was cancelled" in result.warnings[-1]


def test_bad_input_is_stored_as_a_failure_with_its_reason_and_its_actor(workspace):
    with pytest.raises(InputError) as raised:
        run(workspace, where={"isp": "no such"})
    stored = workspace.store.runs.find("last")
    assert (stored.state, stored.status, stored.actor) == ("done", "failed", getpass.getuser())
    assert workspace.store.runs.result(stored.id).message == str(raised.value)

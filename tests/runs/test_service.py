from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from threading import Semaphore

import pytest
from redis import Redis

from tests.support.bench import on_both
from tests.support.chat_mocks import ChatMock
from tests.support.notifying import Desk, delivery_states
from tests.support.services import wait_for
from tests.support.telemetry import TAGS, VERDICTS, causes_of, runbook_text
from whyset.common.errors import ConflictError, InputError
from whyset.common.settings import RunSettings, SchedulerSettings
from whyset.executor import agent
from whyset.mcp_servers.errors import QueryError
from whyset.scheduler import worker
from whyset.scheduler.celery_app import Broker

EXPIRED = timedelta(0)
OUTAGE = QueryError("transient", "The MCP server can't be reached.")


def test_a_run_is_stored_before_any_worker_exists_and_done_once_one_does(bench):
    run = bench.submit()
    stored, health = bench.store.runs.find(run.id), bench.scheduler.health()
    assert (stored.state, stored.trigger, stored.actor) == ("queued", "api", "ops")
    assert (health.ok, health.queued) == (False, 1)
    with bench.scheduler.embedded():
        assert causes_of(bench.result(run.id)) == VERDICTS
        health = bench.scheduler.health()
    assert (health.ok, health.workers, health.beats, health.queued, health.running) == (True, 1, 1, 0, 0)


def test_bad_input_ends_the_run_as_failed_and_says_why(bench):
    result = bench.worked(bench.submit(where={"isp": "移东"}).id)
    assert (result.status, result.where) == ("failed", {"isp": ["移东"]})
    assert "No key has isp = “移东”" in result.message


def test_a_crash_ends_the_run_as_failed_without_showing_its_text(bench):
    bench.faults[TAGS["Cpu"]] = ZeroDivisionError("password=hunter2")
    result = bench.worked(bench.submit().id)
    assert result.status == "failed"
    assert "ZeroDivisionError" in result.message
    assert "hunter2" not in result.message


@on_both
def test_a_task_delivered_again_during_and_after_the_run_adds_nothing(bench, monkeypatch, request):
    if bench.services.settings.database_url:
        monkeypatch.setenv("WHYSET_REDIS_URL", request.getfixturevalue("redis_url"))
    handled, work = Semaphore(0), worker.Worker.work
    monkeypatch.setattr(worker.Worker, "work", lambda self: (work(self), handled.release()))
    monkeypatch.setattr(worker, "SILENCE_SECONDS", 3600)
    broker, gate = bench.scheduler.broker, bench.hold(TAGS["Alerting"])
    with ChatMock("webhook") as hook, bench.scheduler.worker().running():
        Desk(bench.services).destination("hook", hook, every_run=True)
        assert handled.acquire(timeout=30)  # A worker looks for work as it starts.
        (run,) = bench.alert(*VERDICTS).runs
        assert gate.reached.wait(30)
        broker.nudge("work")
        assert handled.acquire(timeout=30)
        gate.opened.set()
        assert handled.acquire(timeout=30)
        broker.nudge("work")
        assert handled.acquire(timeout=30)
        wait_for(lambda: delivery_states(bench.store.engine) == {"sent": 1})
    assert causes_of(bench.result(run)) == VERDICTS
    assert (len(bench.store.runs.latest(10)), bench.asked(TAGS["Alerting"]), hook.requests) == (1, 1, 1)


@on_both
def test_a_run_resumes_from_its_facts_and_the_zombie_records_nothing(bench, monkeypatch):
    recorded = []
    monkeypatch.setattr(worker, "notify_of_run", lambda _, run, *__, **___: recorded.append(run.id))
    gate, run = bench.hold(TAGS["Cpu"]), bench.submit()
    with ThreadPoolExecutor() as threads:
        zombie = threads.submit(bench.runner(lease=EXPIRED).work)
        wait_for(lambda: {"Alerting", "Maintenance", "Loss"} <= bench.store.runs.facts(run.id).keys())
        assert gate.reached.wait(30)
        result = wait_for(lambda: bench.worked(run.id))
        steps = bench.store.runs.steps(run.id)
        gate.opened.set()
        zombie.result()
    assert (causes_of(result), result.check.ok, result.usage.queries) == (VERDICTS, True, 5)
    assert [bench.asked(TAGS[name]) for name in ("Alerting", "Loss")] == [1, 1]
    assert recorded == [run.id]
    assert bench.store.runs.steps(run.id) == steps
    assert [step.number for step in steps] == list(range(1, len(steps) + 1))


def test_a_run_that_keeps_killing_its_workers_is_given_up(bench):
    run = bench.submit()
    for _ in range(RunSettings().max_attempts):
        bench.store.jobs.claim(EXPIRED)
    result = bench.worked(run.id)
    assert (result.status, bench.queries) == ("failed", [])
    assert "lost 5 times" in result.message


def test_a_worker_that_is_stopped_hands_its_run_back_at_once(bench):
    gate, run = bench.hold(TAGS["Cpu"]), bench.submit()
    with bench.scheduler.worker().running():
        assert gate.reached.wait(30)
    gate.opened.set()
    assert bench.store.runs.find(run.id).state == "queued"
    assert causes_of(bench.worked(run.id)) == VERDICTS


def test_cancelling_stops_the_query(bench):
    endless = "SELECT toString(number) FROM numbers(1000000000000) WHERE sipHash64(number) = 1"
    audit = bench.services.settings.home / "audit.jsonl"
    with bench.scheduler.embedded():
        run = bench.submit(runbook_text(Alerting=endless))
        wait_for(lambda: bench.asked(endless))
        assert bench.services.runs.cancel(run.id).state == "cancelled"
        wait_for(lambda: '"cancelled"' in audit.read_text(), 20, FileNotFoundError)
    assert (bench.store.runs.find(run.id).state, bench.store.runs.result(run.id)) == ("cancelled", None)


def test_a_cancelled_run_never_starts_and_a_done_one_cannot_be_cancelled(bench):
    run = bench.submit(where={"province": "福建"})
    bench.services.runs.cancel(run.id)
    assert (bench.worked(run.id), bench.queries) == (None, [])
    again = bench.services.runs.rerun(run.id, "other")
    assert (again.request, again.version, again.actor) == (replace(run.request, rerun_of=run.id), run.version, "other")
    assert set(bench.worked(again.id).verdicts) == {"fj-1", "fj-2"}
    with pytest.raises(ConflictError):
        bench.services.runs.cancel(again.id)


def test_only_the_tags_that_an_outage_hid_are_fetched_again(bench, monkeypatch):
    monkeypatch.setattr(agent, "RETRY_DELAYS", ())
    put_back = bench.store.jobs.put_back
    monkeypatch.setattr(
        bench.store.jobs, "put_back", lambda *given, **how: (bench.faults.clear(), put_back(*given, **how))
    )
    bench.faults[TAGS["Cpu"]] = OUTAGE
    result = bench.worked(bench.submit().id)
    assert (result.status, causes_of(result)) == ("diagnosed", VERDICTS)
    assert bench.asked(TAGS["Alerting"]) == 1


def test_an_outage_that_lasts_is_reported(bench, monkeypatch):
    monkeypatch.setattr(agent, "RETRY_DELAYS", ())
    bench.faults[TAGS["Alerting"]] = OUTAGE
    result = bench.worked(bench.submit().id)
    assert (result.status, bench.asked(TAGS["Alerting"])) == ("failed", 3)
    assert "can't be reached" in result.message


@on_both
def test_a_fault_in_notifying_does_not_cost_the_verdicts(bench, monkeypatch):
    monkeypatch.setattr(worker, "notify_of_run", lambda *_, **__: 1 / 0)
    result = bench.worked(bench.submit().id)
    assert causes_of(result) == VERDICTS
    assert "Nobody was notified" in result.warnings[0]


def test_broken_sql_in_an_unattended_run_queues_a_repair(bench, monkeypatch):
    repaired = []
    monkeypatch.setattr(bench.services.runs, "repair", repaired.append)
    bench.write(runbook_text(Cpu="SELECT no_such_column FROM metrics"))
    with bench.scheduler.embedded():
        (run,) = bench.alert("fj-2", whyset_runbook="drop").runs
        assert bench.result(run).status == "partial"
        assert wait_for(lambda: repaired) == [run]


@pytest.mark.parametrize(("rest", "tries"), [(3600, 1), (0, 2)])
def test_a_repair_that_failed_rests_before_the_model_is_asked_again(bench, monkeypatch, rest, tries):
    tried, handled, repair = [], Semaphore(0), worker.Worker._perform

    def perform(self, task, *arguments):
        repair(self, task, *arguments)
        if task == "repair":
            handled.release()

    monkeypatch.setattr(bench.services.runs, "repair", tried.append)
    monkeypatch.setattr(worker, "REPAIR_REST_SECONDS", rest)
    monkeypatch.setattr(worker.Worker, "_perform", perform)
    bench.write(runbook_text(Cpu="SELECT no_such_column FROM metrics"))
    with bench.scheduler.worker().running():
        for pop in ("fj-1", "fj-2"):
            bench.alert(pop, whyset_runbook="drop")
            assert handled.acquire(timeout=30)
    assert len(tried) == tries


def test_another_programs_broker_is_left_alone(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "filesystem://")
    app = Broker(SchedulerSettings()).app
    with app.connection_for_read() as reading, app.connection_for_write() as writing:
        assert {reading.transport_cls, writing.transport_cls} == {"memory"}


@pytest.mark.parametrize("bench", ["postgres"], indirect=True)
def test_runs_go_on_while_redis_is_down_and_after_it_comes_back_empty(bench, redis_server, monkeypatch):
    monkeypatch.setenv("WHYSET_REDIS_URL", redis_server.url)
    monkeypatch.setattr(worker, "SILENCE_SECONDS", 1)
    before = bench.submit()
    redis_server.stop()
    redis_server.start()
    with bench.scheduler.embedded():
        assert causes_of(bench.result(before.id)) == VERDICTS
        redis_server.stop()
        assert causes_of(bench.result(bench.submit().id)) == VERDICTS
        redis_server.start()
        with Redis.from_url(redis_server.url) as client:
            wait_for(lambda: client.info("clients")["blocked_clients"])  # The worker waits for messages again.
        assert causes_of(bench.result(bench.submit().id)) == VERDICTS


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("WHYSET_REDIS_URL", "redis://127.0.0.1:1/0", "WHYSET_DATABASE_URL"),
        ("WHYSET_REDIS_URL", "localhost", "redis://"),
        ("WHYSET_LEASE", "soon", "WHYSET_LEASE"),
        ("WHYSET_RETENTION", "3m", "m is minutes"),
    ],
)
def test_a_wrong_setting_is_named(services, monkeypatch, name, value, words):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=words):
        services.scheduler.health()


@pytest.mark.parametrize(("name", "value"), [("FLAP_CHANGES", "many"), ("SETTLE_AFTER", "15"), ("TIMEOUT", "1h")])
def test_a_worker_does_not_start_with_a_wrong_notification_setting(bench, monkeypatch, name, value):
    monkeypatch.setenv(f"WHYSET_NOTIFY_{name}", value)
    with pytest.raises(InputError, match=f"WHYSET_NOTIFY_{name}"):
        bench.scheduler.worker().running()

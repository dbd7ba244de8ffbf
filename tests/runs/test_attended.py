"""A run whose caller waits for it has the same life as a worker's."""

import getpass
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import anyio
import pytest
from mcp import Client

from tests.support.bench import on_both
from tests.support.services import wait_for
from tests.support.telemetry import END, START, TAGS, VERDICTS, causes_of, parts_of, run
from whyset.assistant.conversation import Conversation
from whyset.common.errors import InputError, WhysetError
from whyset.mcp_servers.diagnosis.tools import add_diagnosis_tools
from whyset.runs import service
from whyset.store.jobs import Order


def states(store):
    return [each.state for each in reversed(store.runs.latest(10))]


def over_mcp(services):
    async def call():
        add_diagnosis_tools(server := services.data.server, services)
        async with Client(server) as client:
            reply = await client.call_tool("diagnose", {"runbook": "drop", "start": START, "end": END})
        return reply.structured_content["status"]

    return anyio.run(call)


def by_a_question(services):
    conversation = Conversation(*parts_of(services), now=END)
    return anyio.run(conversation.ask, "run drop").reply.result.status


def by_a_worker(services):
    services.runs.rerun("last")
    ((_, result),) = services.runs.work(threading.Event(), lambda *_: None)
    return result.status


@pytest.mark.parametrize("start", [over_mcp, by_a_question, lambda services: run(services).status])
def test_every_caller_waits_for_a_place(bench, monkeypatch, start):
    monkeypatch.setenv("WHYSET_CONCURRENCY", "1")
    gate = bench.hold(TAGS["Alerting"])
    with ThreadPoolExecutor() as threads:
        first = threads.submit(run, bench.services)
        assert gate.reached.wait(30)
        second = threads.submit(start, bench.services)
        wait_for(lambda: len(bench.services.runs._line) == 2)
        assert (states(bench.store), bench.asked(TAGS["Alerting"])) == (["running", "queued"], 1)
        gate.opened.set()
        assert (first.result().status, second.result()) == ("diagnosed", "diagnosed")


def test_a_worker_shares_the_callers_places(bench, monkeypatch):
    monkeypatch.setenv("WHYSET_CONCURRENCY", "1")
    gate = bench.hold(TAGS["Alerting"])
    with ThreadPoolExecutor() as threads:
        first = threads.submit(run, bench.services)
        assert gate.reached.wait(30)
        second = threads.submit(by_a_worker, bench.services)
        wait_for(lambda: len(bench.services.runs._line) == 2)
        assert states(bench.store) == ["running", "queued"]
        gate.opened.set()
        assert (first.result().status, second.result()) == ("diagnosed", "diagnosed")


def test_one_caller_too_many_is_refused_and_stores_nothing(bench, monkeypatch):
    monkeypatch.setenv("WHYSET_CONCURRENCY", "1")
    monkeypatch.setattr(service, "MAX_WAITING", 0)
    gate = bench.hold(TAGS["Alerting"])
    with ThreadPoolExecutor() as threads:
        threads.submit(run, bench.services)
        assert gate.reached.wait(30)
        with pytest.raises(WhysetError, match="raise WHYSET_CONCURRENCY"):
            run(bench.services)
        gate.opened.set()
    assert states(bench.store) == ["done"]


@on_both
def test_a_crash_is_stored_as_a_failure_without_its_text(bench):
    bench.faults[TAGS["Cpu"]] = ZeroDivisionError("password=hunter2")
    with pytest.raises(ZeroDivisionError):
        run(bench.services)
    stored = bench.store.runs.find("last")
    message = bench.store.runs.result(stored.id).message
    assert (stored.state, stored.status) == ("done", "failed")
    assert ("ZeroDivisionError" in message, "hunter2" in message) == (True, False)


def test_bad_input_is_stored_as_a_failure_with_its_reason_and_its_actor(services):
    with pytest.raises(InputError) as raised:
        run(services, where={"isp": "no such"})
    stored = services.store.runs.find("last")
    assert (stored.state, stored.status, stored.actor) == ("done", "failed", getpass.getuser())
    assert services.store.runs.result(stored.id).message == str(raised.value)


@on_both
def test_a_run_whose_caller_has_died_is_cancelled_but_one_that_a_worker_can_resume_is_not(bench):
    store = bench.store
    queued = bench.submit()
    store.jobs.claim(timedelta(0))
    order = Order(queued.runbook, queued.version, queued.request, "cli", None)
    alive, dead = (store.jobs.reserve(order, lease) for lease in (timedelta(hours=1), timedelta(0)))
    store.jobs.start(alive)
    assert causes_of(bench.worked(queued.id)) == VERDICTS
    assert bench.asked(TAGS["Alerting"]) == 1
    assert [store.runs.find(each.run.id).state for each in (alive, dead)] == ["running", "cancelled"]


def test_a_long_run_keeps_its_lease(bench, monkeypatch):
    renewed, renew = threading.Event(), bench.store.jobs.renew
    monkeypatch.setattr(bench.store.jobs, "renew", lambda *given: (renew(*given), renewed.set())[0])
    assert run(bench.services, on_step=lambda _: renewed.wait(60)).ok
    assert renewed.is_set()


def test_cancelling_stops_a_query_under_way_and_the_caller_hears_of_it(bench):
    gate = bench.hold(TAGS["Alerting"])
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(run, bench.services)
        assert gate.reached.wait(30)
        cancelled = bench.services.runs.cancel("last")
        result = waiting.result(20)
    gate.opened.set()
    assert (result.status, result.message) == ("failed", f"Run {cancelled.id} was cancelled.")
    assert (states(bench.store), bench.store.runs.result(cancelled.id)) == (["cancelled"], None)


def test_an_interrupted_run_is_cancelled(services):
    def press_control_c(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(services, on_step=press_control_c)
    assert states(services.store) == ["cancelled"]


@pytest.mark.parametrize("way", ["mcp", "question"])
def test_a_caller_who_leaves_cancels_its_run_under_way_and_the_one_that_waits(bench, monkeypatch, way):
    monkeypatch.setenv("WHYSET_CONCURRENCY", "1")
    services, gate = bench.services, bench.hold(TAGS["Alerting"])
    add_diagnosis_tools(server := services.data.server, services)

    async def ask():
        if way == "question":
            await Conversation(*parts_of(services), now=END).ask("run drop")
        async with Client(server) as client:
            await client.call_tool("diagnose", {"runbook": "drop", "start": START, "end": END})

    async def ask_twice_and_leave():
        async with anyio.create_task_group() as callers:
            callers.start_soon(ask)
            callers.start_soon(ask)
            await anyio.to_thread.run_sync(wait_for, lambda: gate.reached.is_set() and len(services.runs._line) == 2)
            callers.cancel_scope.cancel()

    anyio.run(ask_twice_and_leave)
    gate.opened.set()
    assert (states(bench.store), services.runs._line) == (["cancelled", "cancelled"], [])


def test_a_queued_run_does_not_wait_for_a_crowd_of_callers(bench, monkeypatch):
    monkeypatch.setenv("WHYSET_CONCURRENCY", "1")
    gate, line = bench.hold(TAGS["Alerting"]), bench.services.runs._line
    with ThreadPoolExecutor(5) as threads:
        for _ in range(4):
            threads.submit(run, bench.services)
        wait_for(lambda: gate.reached.is_set() and len(line) == 4)
        threads.submit(by_a_worker, bench.services)
        wait_for(lambda: len(line) == 5)
        gate.opened.set()
    finished = sorted(bench.store.runs.latest(10), key=lambda each: each.finished_at)
    assert [each.trigger for each in finished] == ["cli", "api", "cli", "cli", "cli"]


def test_closing_cancels_what_callers_wait_for(bench, monkeypatch):
    monkeypatch.setenv("WHYSET_CONCURRENCY", "1")
    gate, line = bench.hold(TAGS["Alerting"]), bench.services.runs._line
    with ThreadPoolExecutor() as threads:
        callers = [threads.submit(run, bench.services) for _ in range(2)]
        wait_for(lambda: gate.reached.is_set() and len(line) == 2)
        bench.services.close()
    assert all("was cancelled" in each.result().message for each in callers)
    assert states(bench.store) == ["cancelled", "cancelled"]

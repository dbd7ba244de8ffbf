from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy.exc import IntegrityError

from whyset.common.errors import InputError
from whyset.common.settings import Settings
from whyset.rules.facts import SKIPPED, Fact
from whyset.rules.result import Result, Usage
from whyset.store.jobs import LeaseLostError, Order
from whyset.store.runs import Request
from whyset.store.store import Store

PAST = datetime(2026, 3, 1, tzinfo=UTC)
EXPIRED, LONG = timedelta(0), timedelta(hours=1)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with Store(Settings(database_url=url)) as opened:
        opened.versions.keep("v", "drop", "{}")
        yield opened


def queue(store, runbook="drop", trigger="api", due_at=PAST, **more):
    return store.jobs.add(Order(runbook, "v", Request(PAST, PAST + LONG), trigger, due_at, **more))


def test_each_job_goes_to_one_of_many_workers(store):
    queued = [queue(store).id for _ in range(20)]

    def take_all(_):
        return [claim.run.id for claim in iter(lambda: store.jobs.claim(LONG), None)]

    with ThreadPoolExecutor(4) as threads:
        assert sorted(run for taken in threads.map(take_all, range(4)) for run in taken) == sorted(queued)


def test_a_fresh_alert_goes_before_an_old_one_and_a_schedule_that_has_not_waited_long(store):
    now = datetime.now(UTC)
    old_alert = queue(store, trigger="alert", due_at=now)
    overdue, fresh = (queue(store, trigger="schedule", due_at=due) for due in (PAST, now))
    alerted = store.jobs.add(Order("drop", "v", Request(now - LONG, now), "alert", now))
    assert [store.jobs.claim(LONG).run.id for _ in range(4)] == [overdue.id, alerted.id, fresh.id, old_alert.id]


def test_the_next_holder_gets_the_fetched_facts_and_the_last_can_write_nothing(store):
    run, fetched = queue(store), Fact("fetched", {"fj-1": "\0"})
    zombie = store.jobs.claim(EXPIRED)
    for name, fact in {"A": fetched, "B": Fact.unknown("down"), "C": SKIPPED}.items():
        store.jobs.add_fact(zombie, name, fact, Usage(queries=1))
    holder = store.jobs.claim(LONG)
    assert (holder.known, holder.usage.queries, holder.attempts) == ({"A": fetched}, 1, 2)
    assert [store.jobs.renew(each, LONG) for each in (zombie, holder)] == [False, True]
    with pytest.raises(LeaseLostError):
        store.jobs.finish(zombie, Result("normal"))
    store.jobs.finish(holder, Result("diagnosed"))
    with pytest.raises(LeaseLostError):
        store.jobs.finish(holder, Result("normal"))
    assert store.runs.result(run.id).status == "diagnosed"


def test_a_result_is_not_stored_without_what_goes_with_it(store):
    run = queue(store)
    with pytest.raises(ZeroDivisionError):
        store.jobs.finish(store.jobs.claim(EXPIRED), Result("normal"), lambda *_: 1 / 0)
    assert (store.runs.result(run.id), store.jobs.claim(LONG).run.id) == (None, run.id)


def test_a_slot_cannot_have_two_runs(store):
    queue(store, schedule_id="s", slot=PAST)
    with pytest.raises(IntegrityError):
        queue(store, schedule_id="s", slot=PAST)


def test_pages_hold_each_matching_run_once_while_more_arrive(store):
    made = [queue(store, runbook) for runbook in "abababa"]
    seen, after = [], None
    for _ in range(2):
        items, after = store.runs.page(2, after, runbook="a", state="queued")
        seen += items
        queue(store, "a")
    assert (seen, after) == (made[::-2], None)
    assert store.runs.page(9, since=made[1].created_at, until=made[3].created_at)[0] == [made[2], made[1]]
    with pytest.raises(InputError, match="after"):
        store.runs.page(2, "last")

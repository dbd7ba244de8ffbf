from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select, update

from tests.support.bench import on_both
from whyset.store.retention import prune
from whyset.store.runs import steps
from whyset.store.threads import threads

WEEK = timedelta(days=7)


@on_both
def test_old_runs_go_with_their_parts_but_queued_and_judged_ones_stay(bench):
    (old,), judged = bench.alert("fj-1").runs, bench.submit()
    bench.worked(old)
    bench.store.feedback.add(judged.id, "fj-1", "corrected", ["Fibre cut"], "ops")
    queued = bench.submit()
    for retention, now in ((WEEK, datetime.now(UTC)), (timedelta(0), datetime.now(UTC) + 2 * WEEK)):
        prune(bench.store, retention, now)
        assert len(bench.store.runs.latest(10)) == 3
    prune(bench.store, WEEK, datetime.now(UTC) + 2 * WEEK)
    assert [run.id for run in bench.store.runs.latest(10)] == [queued.id, judged.id]
    assert bench.store.alerts.page(10) == ([], None)
    with bench.store.engine.connect() as connection:
        assert connection.scalar(select(func.count()).where(steps.c.run_id == old)) == 0


def test_an_alert_that_outlasts_its_run_is_still_a_repeat(bench):
    later = datetime.now(UTC) + 2 * WEEK
    bench.worked(bench.alert("fj-1").runs[0])
    bench.alert("fj-1", now=later)
    prune(bench.store, WEEK, later)
    assert (bench.store.runs.latest(10), bench.alert("fj-1", now=later).runs) == ([], [])


@on_both
def test_a_thread_goes_with_its_turns_once_nobody_has_used_it(bench):
    kept = bench.store.threads
    old, used = kept.create("li"), kept.create("li")
    kept.add(old.id, "why?", "loss", "open", None, "{}", False)
    with bench.store.engine.begin() as connection:
        connection.execute(update(threads).values(updated_at=datetime.now(UTC) - 2 * WEEK))
    kept.add(used.id, "and now?", "normal", "open", None, "{}", False)
    prune(bench.store, WEEK)
    assert ([thread.id for thread in kept.of("li", 10)], kept.turns(old.id)) == ([used.id], [])

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.support.bench import on_both
from tests.support.services import wait_for
from tests.support.telemetry import TAGS, VERDICTS, causes_of, runbook_text
from whyset.mcp_servers.errors import QueryError
from whyset.scheduler.definitions import Definition

SLOT = datetime(2026, 3, 1, 8, 15, tzinfo=UTC)
FRESH = "SELECT max(ts) FROM metrics"


def fire_both(bench, first=None, second=None, **different):
    bench.write(first or runbook_text())
    bench.write((second or runbook_text()).replace("name: drop", "name: other"), "other.md")
    for definition in (Definition(runbook="drop", every="15m"), Definition(runbook="other", every="15m", **different)):
        bench.scheduler.schedules.create(definition, now=SLOT - timedelta(minutes=1))
    return [run.id for run in bench.scheduler.schedules.fire(SLOT)]


@on_both
def test_two_workers_on_one_slot_send_each_query_once(bench):
    runs, gate = fire_both(bench), bench.hold(TAGS["Alerting"])
    with ThreadPoolExecutor() as threads:
        working = [threads.submit(bench.runner().work) for _ in runs]
        wait_for(lambda: all(bench.store.runs.steps(run, after=1) for run in runs))
        gate.opened.set()
        assert [each.result() for each in working] == [None, None]
    results = [bench.result(run) for run in runs]
    assert [causes_of(result) for result in results] == [VERDICTS, VERDICTS]
    tags = [sql for sql in bench.queries if "whyset_key0" not in sql]
    assert len(tags) == len(set(tags))
    assert sum(result.usage.queries for result in results) == 5


def test_other_keys_share_the_main_tag_only(bench):
    _, filtered = fire_both(bench, where={"province": ["福建"]})
    assert causes_of(bench.worked(filtered)) == {key: VERDICTS[key] for key in ("fj-1", "fj-2")}
    assert (bench.asked(TAGS["Alerting"]), bench.asked(TAGS["Loss"])) == (1, 2)


def test_another_window_shares_nothing(bench):
    bench.worked(fire_both(bench, window="10m")[1])
    assert bench.asked(TAGS["Alerting"]) == 2


def test_rows_read_without_a_freshness_check_are_not_given_to_a_run_that_has_one(bench):
    bench.worked(fire_both(bench, second=runbook_text(front=f"freshness: {FRESH}"))[1])
    assert bench.asked(TAGS["Alerting"]) == 2


def test_each_run_makes_its_own_freshness_check(bench):
    checked = runbook_text(front=f"freshness: {FRESH}")
    assert causes_of(bench.worked(fire_both(bench, checked, checked)[1])) == VERDICTS
    assert (bench.asked(FRESH), bench.asked(TAGS["Alerting"])) == (2, 1)


def test_a_later_run_reads_the_data_again(bench):
    first, _ = fire_both(bench)
    bench.worked(first)
    assert bench.worked(bench.services.runs.rerun(first).id).usage.queries == 5
    assert bench.asked(TAGS["Alerting"]) == 2


def test_a_failure_is_not_shared(bench):
    bench.faults[TAGS["Alerting"]] = QueryError("limit", "Too much memory.")
    assert bench.worked(fire_both(bench)[1]).status == "failed"
    assert bench.asked(TAGS["Alerting"]) == 2


def test_a_run_does_not_wait_for_the_query_of_a_dead_worker(bench):
    runs, gate = fire_both(bench), bench.hold(TAGS["Alerting"])
    with ThreadPoolExecutor() as threads:
        threads.submit(bench.runner(lease=timedelta(0)).work)
        assert gate.reached.wait(30)
        assert [causes_of(bench.worked(run)) for run in runs] == [VERDICTS, VERDICTS]
        gate.opened.set()

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.bench import ON_ALERT, on_both
from tests.support.telemetry import END, START, TAGS, VERDICTS, causes_of, runbook_text
from whyset.mcp_servers.errors import QueryError
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.scheduler.webhooks import PlainAlert, Webhook

QUIET, LATER = "2026-03-01T07:30:00Z", "2026-03-01T08:16:00Z"


def diagnosed(bench, *pops, **about):
    (run,) = bench.alert(*pops, **about).runs
    return bench.worked(run)


def request_of(bench, receipt):
    (run,) = receipt.runs
    return bench.store.runs.find(run).request


def test_the_window_ends_where_the_alert_starts_and_the_labels_filter_it(bench):
    result = diagnosed(bench, "fj-1", "gd-1", at="2026-03-01T16:15:00.123456789+08:00", severity="page")
    assert (result.start, result.end) == (datetime.fromisoformat(START), datetime.fromisoformat(END))
    assert causes_of(result) == {key: VERDICTS[key] for key in ("fj-1", "gd-1")}
    assert (result.status, result.not_reproduced, result.warnings) == ("diagnosed", [], [])


@on_both
def test_500_alerts_are_one_run_and_only_a_new_pop_starts_another(bench):
    pops = [f"pop-{number}" for number in range(500)]
    assert request_of(bench, bench.alert(*pops)).alerted.keys == sorted(pops)
    repeat = bench.alert(*pops)
    assert (repeat.runs, repeat.repeated) == ([], 500)
    assert request_of(bench, bench.alert(*pops, "fj-1")).where == {"pop": ["fj-1"]}


@on_both
def test_repeats_start_nothing_even_at_once_and_a_new_episode_does(bench):
    with ThreadPoolExecutor(2) as threads:
        receipts = list(threads.map(bench.alert, ["fj-1", "fj-1"]))
    receipts += [bench.alert("fj-1"), bench.alert("fj-1", status="resolved"), bench.alert("fj-1", at=LATER)]
    assert sum(len(receipt.runs) for receipt in receipts) == len(bench.store.runs.latest(10)) == 2


def test_resolving_one_region_leaves_the_other_firing(bench):
    for region in ("east", "west"):
        bench.alert(region=region)
    bench.alert(region="east", status="resolved")
    episodes, _ = bench.store.alerts.page(10)
    assert {each.labels["region"]: each.status for each in episodes} == {"east": "resolved", "west": "firing"}


def test_a_key_missing_from_the_main_tag_is_not_reproduced(bench):
    result = diagnosed(bench, "fj-1", "bj-1")
    assert (list(result.verdicts), result.not_reproduced) == (["fj-1"], ["bj-1"])
    assert "Not reproduced: bj-1" in to_markdown(diagnosis_report(result))


@pytest.mark.parametrize(("pops", "expected"), [(["fj-1"], ["fj-1"]), ([], ["Drop"])])
@pytest.mark.parametrize(("language", "words"), [("en", "Not reproduced"), ("zh", "未复现")])
def test_an_alert_over_an_empty_main_tag_is_never_normal(bench, pops, expected, language, words):
    bench.write(runbook_text(front=f"{ON_ALERT}\nlanguage: {language}"))
    result = diagnosed(bench, *pops, at=QUIET)
    report = to_markdown(diagnosis_report(result))
    assert (result.status, result.not_reproduced) == ("partial", expected)
    assert words in report
    assert "All normal" not in report


def test_a_failed_run_does_not_claim_that_keys_were_not_reproduced(bench):
    bench.write(runbook_text(front=ON_ALERT, Alerting="SELECT nonesuch FROM metrics"))
    result = diagnosed(bench, "fj-1")
    assert (result.status, result.not_reproduced) == ("failed", [])


def test_a_pop_that_the_dimensions_lack_costs_the_others_nothing(bench):
    result = diagnosed(bench, "fj-1", "new-1")
    assert (causes_of(result), result.not_reproduced) == (VERDICTS, ["new-1"])
    assert "pop = new-1" in result.warnings[0]


@pytest.mark.parametrize(
    ("labels", "where", "warnings"),
    [
        ({"isp": "移动"}, {"isp": ["移动"]}, 0),
        ({"isp": "移动", "region": "south"}, {"isp": ["移动"]}, 1),
        ({"isp": "cmcc", "province": "福建"}, {"province": ["福建"]}, 1),
        ({"isp": "联通", "province": "福建"}, {}, 1),
    ],
)
def test_labels_that_name_dimensions_become_filters(bench, labels, where, warnings):
    result = diagnosed(bench, **labels)
    assert (result.status, result.where, len(result.warnings)) == ("diagnosed", where, warnings)
    assert bench.store.runs.find(result.run).request.where == where
    assert bench.asked("FROM pops") == 1


def test_a_resumed_run_keeps_the_filters_under_which_its_main_tag_was_fetched(bench):
    gate, (run,) = bench.hold(TAGS["Cpu"]), bench.alert(isp="cmcc", province="福建").runs
    with bench.scheduler.worker().running():
        assert gate.reached.wait(30)
    gate.opened.set()
    bench.faults["FROM pops"] = QueryError("limit", "Too much memory.")
    result = bench.worked(run)
    assert (result.where, set(result.verdicts)) == ({"province": ["福建"]}, {"fj-1", "fj-2"})
    assert "isp = cmcc" in result.warnings[0]


def test_broken_dimensions_widen_the_run_rather_than_fail_it(bench):
    bench.faults["FROM pops"] = QueryError("limit", "Too much memory.")
    result = diagnosed(bench, "fj-1")
    assert (causes_of(result), result.where) == (VERDICTS, {})
    assert "Too much memory" in result.warnings[0]


def test_a_truncated_webhook_diagnoses_every_key(bench):
    result = diagnosed(bench, "fj-1", more={"truncatedAlerts": 3})
    assert causes_of(result) == VERDICTS
    assert "left out 3 alerts" in result.warnings[0]


def test_a_fresh_alert_waits_for_late_data_and_a_wrong_clock_adds_nothing(bench):
    bench.write(runbook_text(front=f"{ON_ALERT}\ndelay: 2m"))
    now = datetime.now(UTC).replace(microsecond=0)
    for pop, start in (("fj-1", now), ("fj-2", now + timedelta(hours=8))):
        run = bench.store.runs.find(bench.alert(pop, at=start.isoformat(), now=now).runs[0])
        assert (run.request.end, run.due_at) == (now, now + timedelta(minutes=2))


def test_alerts_share_a_run_only_if_they_began_together(bench):
    starts = {"fj-1": END, "fj-2": LATER, "gd-1": END}
    alerts = [{"labels": {"alertname": "Drop", "pop": pop}, "startsAt": start} for pop, start in starts.items()]
    runs = bench.scheduler.alerts.receive(Webhook.model_validate({"alerts": alerts})).runs
    first, second = (bench.store.runs.find(run).request for run in runs)
    assert (first.alerted.keys, second.alerted.keys) == (["fj-1", "gd-1"], ["fj-2"])
    assert [first.start, first.end, second.end] == [*map(datetime.fromisoformat, (START, END, LATER))]


def test_an_unmatched_alert_is_recorded_and_runs_once_a_runbook_is_for_it(bench):
    assert bench.alert("fj-1", alertname="Slow").unmatched == 1
    bench.write(runbook_text(front="alerts: [{alertname: Drop}, {alertname: Slow}]"))
    (run,) = bench.alert("fj-1", alertname="Slow").runs
    (episode,), _ = bench.store.alerts.page(10)
    assert (episode.times_seen, episode.runs) == (2, {"drop": run})


def test_grafanas_alerts_about_its_own_rules_start_nothing(bench):
    bench.write(runbook_text(front="alerts: [{team: cdn}]"))
    assert [len(bench.alert(alertname=name, team="cdn").runs) for name in ("DatasourceNoData", "Drop")] == [0, 1]


def test_a_plain_alert_without_a_start_repeats_until_resolved_or_long_quiet(bench):
    def send(minutes, status="firing"):
        alert = PlainAlert(runbook="drop", keys=["fj-1"], status=status)
        now = datetime.fromisoformat(END) + timedelta(minutes=minutes)
        return len(bench.scheduler.alerts.receive(alert, now=now).runs)

    assert [send(0), send(50), send(100), send(101, "resolved"), send(102), send(200)] == [1, 0, 0, 0, 1, 1]


def test_an_alert_from_a_clock_that_is_ahead_is_diagnosed_at_once(bench):
    bench.write(runbook_text(front=ON_ALERT, Alerting="SELECT 'fj-1'"))
    result = diagnosed(bench, "fj-1", at=(datetime.now(UTC) + timedelta(minutes=20)).isoformat())
    assert (list(result.verdicts), result.warnings) == (["fj-1"], [])


@on_both
def test_a_repeat_makes_up_for_a_run_that_failed(bench):
    bench.faults[TAGS["Alerting"]] = QueryError("unavailable", "ClickHouse is starting.")
    assert diagnosed(bench, "fj-1").status == "failed"
    bench.faults.clear()
    (second,) = bench.alert("fj-1").runs
    assert bench.alert("fj-1").repeated == 1
    assert causes_of(bench.worked(second)) == {"fj-1": VERDICTS["fj-1"]}
    assert (bench.alert("fj-1").runs, bench.store.alerts.page(5)[0][0].runs) == ([], {"drop": second})

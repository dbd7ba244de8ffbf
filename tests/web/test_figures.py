from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.support.stored_runs import store_run
from tests.support.telemetry import run, runbook_text
from whyset.planner.dimensions import Dimensions
from whyset.runs.history import load_run
from whyset.store.runs import Request
from whyset.web.figures import flow_of, heat_map_of, trend_of
from whyset.web.markdown import markdown_tree


def links_of(services, text):
    stored = load_run(services.store, run(services, text).run)
    return {(link.source, link.target): link.keys for link in flow_of(stored.compiled.plan, stored.result).links}


def test_keys_flow_through_the_set_that_each_rule_stands_in(services):
    assert links_of(services, runbook_text()) == {
        ("main", "set:unplanned"): 3,
        ("main", "set:planned"): 1,
        ("set:unplanned", "cause:Packet loss"): 2,
        ("set:unplanned", "cause:Overload"): 1,
        ("set:planned", "cause:Planned upgrade"): 1,
        ("main", "cause:Manual review"): 1,
    }


def test_keys_with_no_sure_cause_stay_in_the_flow(services):
    text = runbook_text("A: lossy = Alerting ∩ Loss\n  in lossy:\n  - ∩ Cpu → Overload\n", Cpu="SELECT * FROM nowhere")
    assert links_of(services, text) == {("main", "set:lossy"): 3, ("main", "open"): 3, ("main", "none"): 1}


def test_a_period_counts_its_worst_unattended_run_once_and_shows_a_failure(services):
    result, runs, end = run(services), services.store.runs, datetime.now(UTC) - timedelta(hours=5)
    smaller = replace(result, verdicts={"fj-1": result.verdicts["fj-1"]})
    request, failed, ids = Request(end - timedelta(minutes=5), end), replace(smaller, status="failed"), []
    for each, trigger in ((result, "schedule"), (smaller, "alert"), (failed, "schedule"), (result, "api")):
        ids.append(store_run(services.store, request, each, trigger))
    (period,) = [each for each in trend_of(runs, timedelta(hours=48)).periods if each.runs]
    assert period.start <= end < period.start + timedelta(hours=1)
    assert (period.runs, period.incomplete, period.unexplained, period.worst_run) == (3, 1, 1, ids[0])
    assert period.causes == {"Packet loss": 2, "Overload": 1, "Planned upgrade": 1}


def test_the_heat_map_takes_any_two_dimensions_and_counts_the_keys_it_cannot_place():
    dimensions = Dimensions("host", ["host", "rack", "os"], [["a", "r1", "x"], ["b", "r1", "x"], ["c", "r2", "x"]])
    found = heat_map_of(dimensions, "host", {"a", "stray"}, "os", "no-such")
    assert (found.rows, found.columns, found.unplaced) == ("os", "rack", 1)
    assert [(cell.column, cell.total, cell.keys) for cell in found.cells] == [("r1", 2, ["a"]), ("r2", 1, [])]
    assert heat_map_of(Dimensions("host", ["host", "rack"], [["a", "r1"]]), "host", {"a"}).cells == []


def test_markdown_keeps_emphasis_and_leaves_html_links_and_images_as_text():
    plain = "<div>x</div> [a](/b) ![c](/d) <https://example.com> "
    ((name, *text, code, line_break, emphasis),) = markdown_tree(f"{plain}`k`<br>*e*")
    assert (name, "".join(text), code, line_break, emphasis) == ("p", plain, ["code", "k"], ["br"], ["em", "e"])

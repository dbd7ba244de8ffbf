import csv
import io
from datetime import UTC, datetime

import pytest

from tests.support.telemetry import run
from whyset.demo import telemetry
from whyset.demo.service import Demo
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.reports.spreadsheet import to_csv
from whyset.runbooks.model import RunbookError

# Of 100 POPs, 0 to 4 are of a new model and fall for no known reason, and 10 to 19 fall for a known one.
METRIC = """metric:
  name: traffic
  actual: now
  expected: usual
  sql: SELECT toString(number) AS pop, if(number < 5 OR number BETWEEN 10 AND 19, 300, 1000 + number % 7) AS now,
    1000 AS usual FROM numbers(100)"""
DIMENSIONS = """SELECT toString(number) AS pop, if(number < 5, 'new', 'old') AS model, number % 2 AS isp,
  intDiv(number, 10) = 1 AS flooded FROM numbers(100)"""
NEW = ["0", "1", "2", "3", "4"]


def runbook(metric=METRIC, alerting="number < 5 OR number BETWEEN 10 AND 19"):
    return f"""---
name: fall
key: pop
dimensions: {DIMENSIONS}
{metric}
---
## Tags
### Alerting
```sql
SELECT toString(number) AS pop FROM numbers(100) WHERE {alerting}
```
### Flood
```sql
SELECT toString(number) AS pop FROM numbers(10, 10)
```
## Rules
A: Alerting ∩ Flood → Flood
B: every POP in Alerting - assigned_A → Manual review
"""


def test_keys_left_to_a_person_get_leads_and_nothing_else_changes(services):
    result, plain = run(services, runbook()), run(services, runbook(metric=""))
    shared, of_metric = result.leads
    assert (shared.kind, shared.where, shared.keys) == ("shared", {"model": "new"}, NEW)
    assert (shared.healthy, shared.healthy_total) == (0, 85)
    assert (of_metric.kind, of_metric.where, of_metric.keys) == ("slice", {"model": "new"}, NEW)
    assert (of_metric.actual, of_metric.expected) == (1500, 5000)
    assert (result.causes, result.usage.queries, result.ok) == (plain.causes, plain.usage.queries, True)
    assert services.store.runs.result(result.run).leads == result.leads


@pytest.mark.parametrize("text", [runbook(metric=""), runbook(alerting="number BETWEEN 10 AND 19")])
def test_no_query_is_made_without_a_metric_or_a_key_that_is_left(services, text):
    steps = []
    assert run(services, text, on_step=steps.append).leads == []
    assert {step.subtask for step in steps if step.agent == "executor"} == {"Alerting", "Flood"}


def test_a_runs_own_filter_is_no_lead(services):
    result = run(services, runbook(alerting="number > 20 AND number % 3 = 0"), where={"isp": "1"})
    assert len(result.verdicts) > 10
    assert result.leads == []


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("numbers(100)", "nowhere", "nowhere"),
        ("actual: now", "actual: nwo", "no column “nwo”"),
        ("AS pop", "AS site", "needs a column pop"),
        ("300", "-300", "negative"),
        ("numbers(100)", "numbers(0)", "no row for any key"),
    ],
)
def test_a_metric_that_fails_is_a_warning(services, old, new, why):
    result = run(services, runbook(METRIC.replace(old, new)))
    assert (result.status, result.ok, [lead.kind for lead in result.leads]) == ("diagnosed", True, ["shared"])
    [warning] = result.warnings
    assert why in warning


def test_a_metric_without_its_columns_is_refused(services):
    with pytest.raises(RunbookError, match="actual, with expected or time"):
        run(services, runbook(METRIC.replace("  expected: usual\n", "")))


def test_reports_call_leads_leads_and_keep_them_from_the_causes(services):
    result = run(services, runbook())
    verdicts, _, leads = to_markdown(diagnosis_report(result)).partition("## Leads (not verdicts)")
    assert "model=new" in leads
    assert "model=new" not in verdicts.replace("| Manual review | Lead: model=new |", "")
    rows = {row["key"]: row for row in csv.DictReader(io.StringIO(to_csv(result)))}
    assert (rows["0"]["causes"], rows["10"]["leads"]) == ("Manual review", "")
    assert rows["0"]["leads"].startswith("Lead: model=new (5 of the 5 left have it, against 0 of 85 healthy")


def test_in_the_demo_a_lead_finds_what_no_rule_covers(whyset, chdb_admin, chdb_path, monkeypatch):
    end = datetime.now(UTC).replace(second=0, microsecond=0)
    telemetry.load(chdb_admin, end)
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(Demo().runbooks))
    result = whyset("diagnose", "pop-bandwidth-drop", "--end", end, "--json").json
    left = sorted(key for key, verdict in result["verdicts"].items() if verdict["unexplained"])
    found = [(lead["kind"], lead["where"], lead["keys"]) for lead in result["leads"]]
    assert found[:2] == [(kind, {"hardware": "EC-700"}, left) for kind in ("shared", "slice")]
    assert {kind for kind, _, _ in found[2:]} == {"signal", "origin"}
    assert (found[2][1], sorted(found[2][2])) == ({"signal": "disk_busy_pct"}, left)
    assert whyset("diagnose", "pop-error-spike", "--end", end, "--json").json["warnings"] == []
    assert "线索（非结论）" in whyset("ask", "节点带宽突降的原因是什么", "--now", end).out

import json
from pathlib import Path

import pytest

from tests.support.telemetry import END, START, causes_of, run_request
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.non_sql import non_sql
from whyset.runbooks.reader import read_runbook
from whyset.runs.requests import request_for

OFFICIAL, ALTINITY = {"type": "grafana-clickhouse-datasource"}, {"type": "vertamedia-clickhouse-datasource"}
RED_ABOVE_90 = {
    "defaults": {
        "custom": {"thresholdsStyle": {"mode": "line"}},
        "thresholds": {"mode": "absolute", "steps": [{"color": "green"}, {"color": "red", "value": 90}]},
    }
}


def panel(title, datasource=OFFICIAL, **target):
    return {"title": title, "datasource": datasource, "targets": [{"refId": "A", **target}]}


DASHBOARD = {
    "title": "Edge",
    "templating": {
        "list": [
            {"name": "pop", "type": "query", "current": {"value": "bj-1"}},
            {"name": "way", "type": "custom", "includeAll": True, "current": {"value": ["inbound"]}},
            {"name": "tbl", "type": "custom", "current": {"value": "metrics"}},
            {"name": "floor", "type": "textbox", "query": "70", "current": {}},
        ]
    },
    "panels": [
        panel(
            "流量下降 $pop",
            rawSql="SELECT $__timeInterval(ts) AS time, pop, min(traffic) AS low FROM $tbl WHERE $__timeFilter(ts)"
            " AND pop = '$pop' AND direction IN (${way:singlequote}) GROUP BY time, pop HAVING low < $floor"
            " ORDER BY time LIMIT 3;",
        )
        | {"description": "By: minute\n### and more"},
        {
            "type": "row",
            "panels": [
                panel(
                    "CPU %",
                    ALTINITY,
                    query="SELECT $timeSeries as t, pop, max(cpu) AS pct FROM $table WHERE $timeFilter GROUP BY t, pop",
                    table="metrics",
                    dateTimeColDataType="ts",
                )
                | {"fieldConfig": RED_ABOVE_90},
                panel("5xx", {"type": "prometheus"}, expr='sum by (pop) (rate(errors{pop="$pop"}[$__rate_interval]))'),
            ],
        },
        panel("Total", rawSql="SELECT sum(traffic) AS total FROM metrics WHERE $__timeFilter(ts)"),
        panel("Stacked", ALTINITY, query="$columns(pop, sum(traffic) t) FROM metrics"),
        panel("Orders", {"type": "mysql"}, rawSql="SELECT pop FROM orders"),
        panel("Recent", rawSql="SELECT pop FROM metrics WHERE ts > now() - 60"),
        panel("Like", rawSql="SELECT pop FROM metrics WHERE direction LIKE '$way%'"),
        panel("Global", {"type": "prometheus"}, expr="sum by (isp) (errors)"),
        {"title": "Shared", "libraryPanel": {"uid": "x"}},
        {"title": "Notes", "type": "text"},
    ],
}
RULES = """\
groups:
  - name: edge
    rules:
      - record: pop:loss:avg
        expr: avg by (pop) (loss)
      - alert: HighLoss
        expr: avg by (pop) (loss) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pop }} loses {{ $value | humanize }} of its packets"}
      - alert: HighLoss
        expr: |
          avg by (pop) (loss)
            > 2e-1
        labels: {severity: critical}
      - alert: NoProbes
        expr: absent(loss)
"""


def using(catalogue, main, rules):
    path = Path("runbooks/r.md")
    path.write_text(f"---\nname: r\nkey: pop\nmain: {main}\ncatalogue: {catalogue}\n---\n## Rules\n{rules}")
    return compile_runbook(read_runbook(path))


@pytest.mark.parametrize("document", [DASHBOARD, {"meta": {}, "dashboard": DASHBOARD}])
def test_a_dashboard_becomes_tags_that_run(whyset, services, document):
    Path("edge.json").write_text(json.dumps(document))
    made = whyset("import", "edge.json", "--json").json
    assert {tag["name"]: tag["params"] for tag in made["tags"]} == {
        "流量下降": {"pop": "", "way": "", "floor": "70"},
        "CPU": {"cpu_limit": "90"},
        "Tag5xx": {"pop": ""},
    }
    reasons = {each["origin"]: each["reason"] for each in made["left_out"]}
    expected = {"Total": "no column pop", "Stacked": "whole query", "Orders": "mysql", "Recent": "now()"}
    expected |= {"Like": "$way is All", "Global": "each isp", "Shared": "library panel"}
    assert {name: expected[name] in reason for name, reason in reasons.items()} == dict.fromkeys(expected, True)

    compiled = using("edge-tags.md", "流量下降", "A (first match):\n- if CPU → Busy\n- if 流量下降.low < 40 → Deep")
    result = run_request(services, compiled, request_for(compiled.runbook, START, END))
    assert causes_of(result) == {"fj-1": [], "fj-2": ["Busy"], "gd-1": [], "gd-2": ["Deep"]}
    one = compiled.with_params({"pop": "fj-1,bj-1"})
    assert list(run_request(services, one, request_for(compiled.runbook, START, END)).verdicts) == ["fj-1"]


@pytest.mark.parametrize(
    "text", [RULES, f"kind: Other\n---\nkind: PrometheusRule\nspec:\n  {RULES.replace(chr(10), chr(10) + '  ')}"]
)
def test_alert_rules_become_tags_with_their_thresholds_as_parameters(whyset, text):
    Path("edge.yml").write_text(text)
    ran = whyset("import", "edge.yml")
    assert all(words in ran.out for words in ("Wrote 2 tags by pop", "pop:loss:avg", "NoProbes"))
    runbook = using("edge-tags.md", "HighLoss", "A: if HighLossCritical → Severe").runbook
    assert runbook.params == {"high_loss_limit": "0.05", "high_loss_critical_limit": "2e-1"}
    tag = runbook.tag("HighLoss")
    assert (tag.description, non_sql(tag.sql).lasts) == ("pop loses … of its packets", "5m")
    again = whyset("import", "edge.yml")
    assert (again.code, "File exists" in again.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"panels": [', "edge.txt:1: this is not valid JSON"),
        ("groups: [\n", "not valid YAML"),
        ("a: 1", "neither a Grafana dashboard"),
        ('{"panels": [{"targets": 3}]}', "panels.0.targets"),
        ('{"panels": []}', "--key"),
        ("a: &a [*a]", "recursive"),
        ('{"a":' * 100_000, "nests too deep"),
    ],
    ids=range(7),
)
def test_a_wrong_file_is_named_and_nothing_is_written(whyset, text, words):
    Path("edge.txt").write_text(text)
    ran = whyset("import", "edge.txt")
    assert (ran.code, Path("runbooks").exists()) == (2, False)
    assert words in ran.err


def imported(whyset, variable, *panels):
    Path("d.json").write_text(json.dumps({"templating": {"list": [{"name": "v", **variable}]}, "panels": panels}))
    return whyset("import", "d.json", "--key", "pop", "--json").json


@pytest.mark.parametrize(
    ("all_value", "target", "default"),
    [
        ("edge-.*", {"expr": 'loss{pop=~"$v"}'}, "edge-.*"),
        ("%", {"rawSql": "SELECT pop FROM pops WHERE isp LIKE '$v'"}, "%"),
        ("'a', 'b'", {"rawSql": "SELECT pop FROM pops WHERE isp IN ($v)"}, "a,b"),
        ("isp", {"rawSql": "SELECT pop FROM pops WHERE isp IN ($v)"}, ""),
    ],
)
def test_a_custom_all_value_is_the_default(whyset, all_value, target, default):
    made = imported(whyset, {"includeAll": True, "allValue": all_value}, panel("P", None, **target))
    assert [tag["params"] for tag in made["tags"]] == [{"v": default}]


def test_a_panel_for_one_chosen_key_becomes_a_tag_for_each(whyset):
    busy = 'sum(rate(cpu{pop="$v"}[5m])) / count(count by (core) (cpu{pop="$v"}))'
    share = 'sum(cpu{pop="$v"}) / sum(cpu)'
    made = imported(whyset, {}, panel("Busy", None, expr=busy), panel("Share", None, expr=share))
    assert [each["origin"] for each in made["left_out"]] == ["Share"]
    written = 'sum(rate(cpu{pop=~"$v"}[5m])) by (pop) / count(count by (pop, core) (cpu{pop=~"$v"})) by (pop)'
    assert written in Path("runbooks/d-tags.md").read_text()

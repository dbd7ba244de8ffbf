"""Fields, parameters, relations and keys of several columns, from ClickHouse to the verdict."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.telemetry import END, IN_WINDOW, START, causes_of, run, runbook_text
from whyset.authoring.backtest import Backtester
from whyset.authoring.examples import add_example, run_examples
from whyset.common.errors import InputError
from whyset.reports.spreadsheet import to_csv
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.feedback import examples_of, judge
from whyset.runs.history import load_run
from whyset.runs.requests import request_for
from whyset.scheduler.definitions import Definition
from whyset.scheduler.webhooks import Webhook
from whyset.store.jobs import Order

PARENTS = "SELECT * FROM values('pop String, up Nullable(String)', ('fj-1', 'bj-1'), ('gd-2', 'fj-2'), ('bj-1', NULL))"
FRONT = f"relations:\n  parent: {PARENTS}\nparams: {{level: 70, busy: 90}}\nalerts: [{{alertname: Drop}}]"
TAGS = {
    "Alerting": f"SELECT pop, min(ts) AS since FROM metrics WHERE {IN_WINDOW} "
    "AND traffic < {level:UInt8} GROUP BY pop",
    "Cpu": f"SELECT pop, toFloat32(cpu + 0.1) AS pct, toDecimal64(1.5, 2) AS load FROM metrics WHERE {IN_WINDOW}",
}
RULES = """\
A (first match):
- if parent ∈ Loss and parent ∉ Alerting then Upstream
- if Cpu.pct > busy and count(Cpu) = 15 and sum(Cpu.load) = 22.5 and max(Cpu.pct) = 99.1 then Overload
- if share of Loss by isp = 100% then Carrier
- otherwise Manual
"""
VERDICTS = {"fj-1": ["Upstream"], "fj-2": ["Overload"], "gd-1": ["Carrier"], "gd-2": ["Manual"]}


def text(rules=RULES, front=FRONT, **tags):
    return runbook_text(rules, front, **TAGS | tags)


def test_rows_relations_and_shares_come_from_the_database_and_stay_checkable(services):
    result = run(services, text())
    assert (result.ok, causes_of(result), result.params) == (True, VERDICTS, {"level": 70, "busy": 90})
    assert result.verdicts["fj-1"].evidence[0].figures == ("parent bj-1 ∈ Loss", "parent bj-1 ∉ Alerting")
    assert load_run(services.store, result.run).rechecked().check.ok


@pytest.mark.parametrize("key", VERDICTS)
def test_a_filter_changes_no_verdict(services, key):
    assert causes_of(run(services, text(), where={"pop": key})) == {key: VERDICTS[key]}


def test_a_tag_is_fetched_only_for_the_keys_that_a_rule_asks_about(services):
    result = run(services, text("if parent ∈ Loss then Upstream"), where={"pop": "fj-1"})
    assert services.store.runs.facts(result.run)["Loss"].covered == {"bj-1"}


@pytest.mark.parametrize(
    "sql", ["SELECT pop, up FROM nowhere", f"{PARENTS} WHERE 0", PARENTS.replace("'fj-1'", "'FJ-1'")]
)
def test_a_relation_that_fails_or_misspells_is_unknown(services, sql):
    result = run(services, text(front=FRONT.replace(PARENTS, sql)))
    assert (result.status, result.verdicts["fj-1"].causes, result.verdicts["fj-1"].unknown) == (
        "partial",
        [],
        ["parent"],
    )


def test_a_parameter_is_bound_recorded_and_checked_again(services):
    result = run(services, text(), params={"level": 20, "busy": "99.5"})
    assert (causes_of(result), result.params) == ({"fj-2": ["Manual"]}, {"level": 20, "busy": 99.5})
    stored = load_run(services.store, result.run)
    assert (stored.rechecked().check.ok, stored.explain("fj-2").rules[1].reasons[0].missed_by) == (True, 0.4)


def test_text_in_a_parameter_stays_text_and_a_duration_is_seconds(services):
    lately = "ts >= {start:DateTime('UTC')} - {back:UInt32} AND ts < {end:DateTime('UTC')}"
    sql = f"SELECT pop, {{note:String}} FROM metrics WHERE {lately}"
    book = text("if Loss then X", "params: {note: 5, back: 10m, level: 70}", Loss=sql)
    result = run(services, book, params={"note": "x' OR 1 --"})
    assert (result.ok, result.verdicts["fj-1"].evidence[0].rows["Loss"]) == (True, "x' OR 1 --")
    unjudged = book.replace("< {level:UInt8}", "> 0").replace("### Alerting\n", "### Alerting\nfreshness: none\n")
    later = run(services, unjudged, start="2026-03-01 08:15", end="2026-03-01 08:30")
    assert "has had no rows since" in later.tags["Loss"].reason


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"levle": 5}, "Did you mean level?"),
        ({"level": 300}, "UInt8"),
        ({"busy": "high"}, "a number"),
        ({"busy": "9%"}, "a number"),
    ],
)
def test_a_wrong_parameter_is_refused(services, params, words):
    with pytest.raises(InputError, match=words):
        run(services, text(), params=params)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("if Loss.los > 5 then X", "Did you mean loss"),
        ("if Loss.direction > 5 then X", "is text"),
        ("if Alerting.since > 5 then X", "is a time"),
    ],
)
def test_what_only_the_database_can_tell_of_a_field_is_an_error_with_its_place(services, operator, rules, words):
    book = text(rules, Loss=f"SELECT * FROM metrics WHERE {IN_WINDOW}")
    with pytest.raises(InputError, match=rf"runbook:\d+:\d+: error: .*{words}"):
        run(services, book)
    assert words in operator.post("/api/v1/plan", json={"text": book, "dry_run": True}).text
    assert words in operator.put("/api/v1/runbooks/new", json={"text": book.replace("name: drop", "name: new")}).text


def test_requests_schedules_and_variants_have_their_own_values(client_for, scheduler, runbooks):
    li = client_for("operator", "li")
    (runbooks / "drop.md").write_text(text())

    def used(**asked):
        run_id = li.post("/api/v1/runs", json={"start": START, "end": END, **asked}).json()["id"]
        scheduler.worker().work()
        result = li.get(f"/api/v1/runs/{run_id}").json()["result"]
        return result["params"], result["verdicts"]["fj-2"]["causes"]

    assert li.put("/api/v1/runbooks/drop/variant", json={"params": {"busy": 100}}).json()["state"] == "live"
    (runbooks / "drop.md").write_text(text(RULES.replace("Manual", "Ask")))
    assert used(runbook="drop@li") == ({"level": 70, "busy": 100}, ["Ask"])
    assert used(runbook="drop@li", params={"busy": 1}) == ({"level": 70, "busy": 1}, ["Overload"])
    assert used(runbook="drop", rules="---\nparams: {busy: 5}\n---\nif Cpu.pct > busy then Hot")[1] == ["Hot"]

    schedule = {"runbook": "drop", "every": "5m"}
    assert li.post("/api/v1/schedules", json=schedule | {"params": {"bsy": 1}}).status_code == 422
    made = li.post("/api/v1/schedules", json=schedule | {"params": {"busy": 1}}).json()
    li.patch(f"/api/v1/schedules/{made['id']}", json={"params": {"busy": 2}})
    [fired] = scheduler.schedules.fire(scheduler.schedules.get(made["id"]).next_times[0])
    assert fired.request.params == {"busy": "2"}


def test_the_commands_take_values_and_rows(whyset):
    Path("drop.md").write_text(text("if Cpu.pct > busy then Hot\notherwise Manual"))
    Path("facts.json").write_text(json.dumps({"Alerting": ["a"], "Cpu": {"a": [{"pct": 50}]}}))

    def causes(*more):
        return json.loads(whyset("check", "drop.md", "--facts", "facts.json", "--json", *more).out)["verdicts"]["a"][
            "causes"
        ]

    assert (causes(), causes("--set", "busy=40")) == (["Manual"], ["Hot"])


def test_a_sweep_shows_what_each_value_would_have_changed(services):
    run(services, text())
    book = compile_runbook(parse_runbook(text()))
    outcome = Backtester(services.store, services.releases.load, services.source).run(
        book, book, sweep={"busy": [95, 100], "level": [55]}
    )
    assert [(each.value, [(change.key, change.new) for change in each.changes]) for each in outcome.sweep] == [
        (95, []),
        (100, [("fj-2", ["Manual"])]),
        (55, [("fj-1", None)]),
    ]


def test_a_kept_example_has_the_rows_and_can_pass_once_a_tag_is_added(services):
    stored = load_run(services.store, run(services, text()).run)
    for key, causes in (("fj-1", None), ("fj-2", None), ("gd-1", None), ("gd-2", ["Fibre cut"])):
        judge(services.store, stored, key, causes, "li", "")
    add_example(path := Path("drop.test.yaml"), *examples_of(services.store, stored))
    assert run_examples(stored.compiled, path).tests[0].problems == ["gd-2: expected [Fibre cut], got [Manual]"]
    mended = text(
        RULES.replace("- otherwise", "- if Ports.down > 0 then Fibre cut\n- otherwise"),
        Ports="SELECT pop, 1 AS down FROM pops",
    )
    [outcome] = run_examples(compile_runbook(parse_runbook(mended)), path).tests
    assert (outcome.ok, outcome.unrecorded) == (True, ["Ports"])


SERVED = f"(SELECT arrayJoin(['a.com', 'b / c']) AS domain, * FROM metrics WHERE {IN_WINDOW})"
PAIRS = f"""---
name: drop
key: [domain, pop]
dimensions: SELECT pop, isp FROM pops
relations:
  parent: {PARENTS}
impact: SELECT domain, pop, sum(100 - traffic) FROM {SERVED} GROUP BY domain, pop
metric: {{sql: "SELECT domain, pop, traffic, 100 AS usual FROM {SERVED}", actual: traffic, expected: usual}}
alerts: [{{alertname: Drop}}]
---
## Tags
### Alerting
```sql
SELECT DISTINCT domain, pop FROM {SERVED} WHERE traffic < 70 AND (domain = 'a.com' OR pop = 'fj-2')
```
### Slow
```sql
SELECT domain, pop, max(cpu) AS ms FROM {SERVED} WHERE domain != 'a.com' GROUP BY domain, pop
```
### Ticket
by: [pop]
```sql
SELECT pop, ticket FROM tickets UNION ALL SELECT 'bj-1', 'CHG-2'
```
## Rules
A (first match):
- if Slow.ms > 50 and domain != "a.com" then Slow origin
- if Ticket then Planned
- if parent ∈ Ticket and isp = "移动" then Planned above
- if count of Alerting by pop = 2 then Whole site
- otherwise Manual
"""
PAIR_VERDICTS = {
    "a.com / fj-1": ["Planned above"],
    "a.com / fj-2": ["Whole site"],
    "a.com / gd-1": ["Planned"],
    "a.com / gd-2": ["Manual"],
    "b \\/ c / fj-2": ["Slow origin"],
}


def test_a_key_of_several_columns(services):
    result = run(services, PAIRS)
    assert (result.ok, result.warnings, causes_of(result)) == (True, [], PAIR_VERDICTS)
    odd = result.verdicts["b \\/ c / fj-2"]
    assert (odd.parts, odd.impact) == ({"domain": "b / c", "pop": "fj-2"}, 1350)
    assert to_csv(result).splitlines()[0].endswith(",domain,pop")
    assert load_run(services.store, result.run).explain("a.com / gd-1").rules[1].outcome == "yes"


@pytest.mark.parametrize(
    ("where", "keys"),
    [
        ({"domain": "b / c"}, ["b \\/ c / fj-2"]),
        ({"domain": "a.com", "pop": "fj-2"}, ["a.com / fj-2"]),
        ({"isp": "移动"}, ["a.com / fj-1", "a.com / gd-1"]),
    ],
)
def test_it_is_filtered_by_its_parts_and_their_dimensions(services, where, keys):
    assert causes_of(run(services, PAIRS, where=where)) == {key: PAIR_VERDICTS[key] for key in keys}


def test_a_part_that_was_never_seen_is_not_normal(services):
    assert "Did you mean a.com" in run(services, PAIRS, where={"domain": "a.con"}).message


@pytest.mark.parametrize(
    ("labels", "keys"),
    [({"domain": "a.com", "pop": "fj-2"}, ["a.com / fj-2"]), ({"pop": "fj-2"}, ["a.com / fj-2", "b \\/ c / fj-2"])],
)
def test_an_alert_names_all_of_its_parts_or_some(services, scheduler, runbooks, labels, keys):
    (runbooks / "drop.md").write_text(PAIRS)
    alert = {"labels": {"alertname": "Drop", **labels}, "startsAt": END}
    [run_id] = scheduler.alerts.receive(Webhook.model_validate({"alerts": [alert]})).runs
    scheduler.worker().work()
    result = services.store.runs.result(run_id)
    assert (result.ok, causes_of(result)) == (True, {key: PAIR_VERDICTS[key] for key in keys})


@pytest.mark.parametrize(("old", "new"), [("by: [pop]\n", ""), ("SELECT domain, pop, max", "SELECT pop, domain, max")])
def test_a_tag_that_does_not_start_with_its_key_is_refused(old, new):
    with pytest.raises(InputError, match="should be named domain, pop"):
        compile_runbook(parse_runbook(PAIRS.replace(old, new)))


def test_a_related_key_that_is_not_deployed_joins_no_group(services):
    deployed = "SELECT 'a.com' AS domain, arrayJoin(['fj-1', 'fj-2', 'gd-1', 'gd-2']) AS pop, 'x' AS isp"
    book = PAIRS.replace("SELECT pop, isp FROM pops", deployed).partition("A (first match)")[0]
    book += "if parent ∈ Ticket then Above\nif share of Alerting by isp = 100% then Carrier"
    for where in ({"domain": "a.com"}, {"pop": "gd-1"}):
        assert run(services, book, where=where).verdicts["a.com / gd-1"].causes == ["Carrier"]


def test_an_alert_for_a_part_that_is_quiet_is_not_lost_beside_another(services, scheduler, runbooks):
    (runbooks / "drop.md").write_text(PAIRS)
    alerts = [{"labels": {"alertname": "Drop", "pop": pop}, "startsAt": END} for pop in ("fj-2", "bj-1")]
    [run_id] = scheduler.alerts.receive(Webhook.model_validate({"alerts": alerts})).runs
    scheduler.worker().work()
    assert services.store.runs.result(run_id).not_reproduced == ["pop=bj-1"]


def test_a_null_field_is_named_as_the_reason(services):
    book = text("if Cpu.pct > 5 then X", Cpu="SELECT pop, toNullable(1 / 0) AS pct FROM pops")
    assert "Cpu is unknown for some keys. In some rows, pct is NULL or NaN." in run(services, book).warnings


def test_schedules_with_other_thresholds_do_not_clear_each_others_keys(services, operator, scheduler, runbooks):
    (runbooks / "drop.md").write_text(text())
    live = services.resolver.resolve("drop", "live").runbook
    for params in ({}, {"level": 20}):
        schedule = scheduler.schedules.create(Definition(runbook="drop", every="15m", params=params), "li")
        request = replace(request_for(live, START, END, params=params), unattended=True)
        due = request.end
        services.store.jobs.add(
            Order("drop", live.version, request, "schedule", due, schedule_id=schedule.id, slot=due)
        )
        scheduler.worker().work()

    def wrong():
        return {(each["runbook"], each["key"]) for each in operator.get("/api/v1/keys").json()["items"]}

    assert wrong() == {("drop@level=20", "fj-2"), *(("drop", key) for key in VERDICTS)}
    operator.delete(f"/api/v1/schedules/{schedule.id}")
    assert wrong() == {("drop", key) for key in VERDICTS}

from datetime import UTC, datetime, timedelta

import anyio
import pytest

from tests.support.telemetry import (
    END,
    IN_WINDOW,
    RULES,
    START,
    TAGS,
    VERDICTS,
    WITHOUT_DIMENSIONS,
    causes_of,
    run,
    runbook_text,
    services_on,
)
from whyset.common.errors import InputError
from whyset.executor import agent
from whyset.executor.source import ClickHouseSource
from whyset.mcp_servers.errors import QueryError
from whyset.runs.history import load_run

FRESH = "freshness: SELECT max(ts) + 60 FROM metrics"
STALE = "freshness: SELECT max(ts) - 600 FROM metrics"


def states(result):
    return {name: tag.state for name, tag in result.tags.items()}


def test_tags_are_fetched_in_waves_and_narrowed(services):
    steps = []
    result = run(services, on_step=steps.append)
    assert (result.status, causes_of(result), result.check.ok) == ("diagnosed", VERDICTS, True)
    assert (result.usage.queries, result.usage.model_calls) == (5, 0)
    waves = [step.data["wave"] for step in steps if "wave" in step.data]
    assert waves == [["Alerting"], ["Maintenance"], ["Loss", "Cpu", "Upgrade"]]
    assert "whyset_keys" in [step.data["sql"] for step in steps if step.subtask == "Loss" and "sql" in step.data][-1]
    (evidence,) = result.verdicts["fj-1"].evidence
    assert (evidence.rows, result.tags["Loss"].sql) == ({"Alerting": "outbound", "Loss": "8%"}, TAGS["Loss"])


def test_an_empty_main_tag_ends_the_run_after_one_query(services):
    steps = []
    result = run(services, start="2026-03-01 07:00", end=None, on_step=steps.append)
    assert (result.status, result.message, result.usage.queries) == ("normal", "All normal", 1)
    assert {step.subtask for step in steps if "sql" in step.data} == {"freshness of metrics", "Alerting"}


def test_a_tag_that_can_change_nothing_is_skipped_even_if_broken(services):
    result = run(services, runbook_text(Upgrade="SELECT nonsense"), where={"province": "福建"})
    assert (result.status, states(result)["Upgrade"], result.usage.queries) == ("diagnosed", "skipped", 4)


def test_the_tags_of_a_wave_run_side_by_side(services, monkeypatch):
    query, arrived, everyone = ClickHouseSource.query, set(), []

    async def wait_for_the_others(self, sql, params):
        if names := {name for name in ("Loss", "Cpu", "Upgrade") if TAGS[name] in sql}:
            everyone[:] = everyone or [anyio.Event()]
            arrived.update(names)
            if len(arrived) == 3:
                everyone[0].set()
            with anyio.fail_after(30):
                await everyone[0].wait()
        return await query(self, sql, params)

    monkeypatch.setattr(ClickHouseSource, "query", wait_for_the_others)
    assert causes_of(run(services)) == VERDICTS


@pytest.mark.parametrize(
    ("loss", "said"),
    [
        ("SELECT pop FROM metrics WHERE renamed > 5", "renamed"),
        ("DROP TABLE metrics", "Refused"),
        ((STALE, TAGS["Loss"]), "stale"),
        (("freshness: SELECT max(ts) FROM missing", TAGS["Loss"]), "freshness query failed"),
        (("freshness: SELECT max(ts) FROM metrics WHERE 0", TAGS["Loss"]), "stale"),
        (("freshness: SELECT max(ts) - 60, max(ts) FROM metrics", TAGS["Loss"]), "begins at"),
        (("freshness: SELECT 1577836800000", TAGS["Loss"]), "not milliseconds"),
        (("POPs that lose packets.", None), "no SQL"),
    ],
)
def test_an_unknown_tag_spares_the_keys_that_do_not_depend_on_it(services, loss, said):
    result = run(services, runbook_text(Loss=loss))
    assert (result.status, result.check.ok) == ("partial", True)
    assert said in result.tags["Loss"].reason
    assert "describe_table" not in result.tags["Loss"].reason
    assert {key: (each.causes, each.possible, each.unknown) for key, each in result.verdicts.items()} == {
        "fj-1": ([], ["Packet loss", "Manual review"], ["Loss"]),
        "fj-2": (["Overload"], ["Packet loss"], ["Loss"]),
        "gd-1": (["Planned upgrade"], [], []),
        "gd-2": ([], ["Packet loss", "Manual review"], ["Loss"]),
    }


def test_a_truncated_tag_is_unknown(chdb_path, database):
    with services_on(chdb_path, database, tag_max_rows=10) as services:
        result = run(services, runbook_text(Loss="SELECT pop, toString(ts) FROM metrics"))
    assert (result.status, states(result)["Loss"]) == ("partial", "unknown")
    assert "truncated" in result.tags["Loss"].reason


@pytest.mark.parametrize(
    "text",
    [
        runbook_text(Alerting="SELECT pop FROM missing"),
        runbook_text(Alerting="SELECT NULL"),
        runbook_text(front=STALE, Alerting="SELECT pop FROM metrics WHERE 0"),
    ],
    ids=["broken", "null key", "stale and empty"],
)
def test_an_unknown_main_tag_fails_and_never_reads_as_normal(services, text):
    result = run(services, text)
    assert (result.status, result.verdicts, result.check.ok) == ("failed", {}, False)
    assert result.message.startswith("Alerting: ")


def test_fresh_data_passes_and_is_asked_about_once(services):
    steps = []
    assert causes_of(run(services, runbook_text(front=FRESH), on_step=steps.append)) == VERDICTS
    assert sum("max(ts) + 60" in step.data.get("sql", "") for step in steps) == 1


@pytest.mark.parametrize(("faults", "status"), [(3, "diagnosed"), (4, "partial")])
def test_a_passing_fault_is_retried_with_growing_delays(services, monkeypatch, faults, status):
    query, left, steps = ClickHouseSource.query, [faults], []

    async def flaky(self, sql, params):
        if TAGS["Cpu"] in sql and left[0]:
            left[0] -= 1
            raise QueryError("transient", "connection reset")
        return await query(self, sql, params)

    monkeypatch.setattr(ClickHouseSource, "query", flaky)
    monkeypatch.setattr(agent, "RETRY_DELAYS", (0.001, 0.002, 0.004))
    assert run(services, on_step=steps.append).status == status
    assert sum("passing fault" in step.text for step in steps) == 3


def test_a_coarse_tag_reaches_every_key_of_its_place(services):
    backbone = ("by: [isp, province]", "SELECT '电信', '广东', 'loss 20%' UNION ALL SELECT '电信', '西藏', ''")
    result = run(services, runbook_text('∩ Backbone → Carrier\nif isp = "移动" → Mobile', Backbone=backbone))
    assert causes_of(result) == {"fj-1": ["Mobile"], "fj-2": [], "gd-1": ["Mobile"], "gd-2": ["Carrier"]}
    assert result.verdicts["gd-2"].evidence[0].rows["Backbone"] == "loss 20%"


def test_a_key_with_no_dimensions_is_unknown_to_a_coarse_tag(services):
    tags = {"Alerting": "SELECT arrayJoin(['new-1', 'fj-1'])", "Backbone": ("by: isp", "SELECT '移动'")}
    result = run(services, runbook_text("∩ Backbone → Carrier", **tags))
    assert (result.status, result.verdicts["fj-1"].causes) == ("partial", ["Carrier"])
    assert (result.verdicts["new-1"].possible, result.verdicts["new-1"].unknown) == (["Carrier"], ["Backbone"])
    filtered = run(services, runbook_text("∩ Backbone → Carrier", **tags), where={"isp": "移动"})
    assert (filtered.status, filtered.check.ok, "new-1" in filtered.message) == ("partial", True, True)
    assert run(services, runbook_text(**tags), where={"isp": "联通"}).status == "partial"


def test_a_coarse_alert_that_no_key_has_is_not_lost(services):
    result = run(services, runbook_text(Alerting=("by: isp", "SELECT arrayJoin(['联通', '广电'])")))
    assert (result.status, list(result.verdicts), "广电" in result.message) == ("partial", ["bj-1"], True)


def test_a_key_filter_that_can_not_be_looked_up_is_remarked_on(services):
    text = runbook_text().replace("dimensions: SELECT pop, isp, province FROM pops", "")
    assert "Did you mean fj-1?" in run(services, text, where={"pop": ["FJ-1", "fj-2"]}).message


def test_a_condition_outside_the_rules_is_remarked_on_in_the_result(services):
    [warning] = run(services, runbook_text(f"福建除外。\n规则：\n{RULES}")).warnings
    assert warning.startswith("第 34 行: 这里像是在说例外或条件（“除外”）")


def test_several_rows_for_a_key_join_their_details(services):
    result = run(services, runbook_text(Alerting="SELECT 'fj-1', arrayJoin(['out', 'in', 'out'])"))
    assert result.verdicts["fj-1"].detail == "in\nout"


def test_verdicts_and_causes_come_worst_first_with_their_owners(services):
    front = (
        f"impact:\n  unit: Gbps\n  sql: SELECT pop, 100 - min(traffic) FROM metrics WHERE {IN_WINDOW} GROUP BY pop\n"
        "causes: {Overload: {owner: Edge, action: Shed load}}"
    )
    result = run(services, runbook_text(front=front))
    assert [(key, each.impact) for key, each in result.verdicts.items()] == [
        ("fj-2", 90),
        ("gd-2", 70),
        ("gd-1", 50),
        ("fj-1", 40),
    ]
    assert list(result.causes) == ["Packet loss", "Overload", "Manual review", "Planned upgrade"]
    assert (result.causes["Overload"].owner, result.causes["Overload"].action) == ("Edge", "Shed load")


def test_a_broken_impact_query_costs_only_the_order(services):
    result = run(services, runbook_text(front="impact: SELECT pop, direction FROM metrics"))
    assert (result.status, causes_of(result)) == ("diagnosed", VERDICTS)
    assert "impact" in result.warnings[0]


def test_a_broken_invariant_fails_the_run(services):
    result = run(services, runbook_text("A: ∩ Loss → Packet loss\nMaintenance must not take part in A"))
    assert (result.status, result.check.ok) == ("failed", False)
    assert "gd-1" in result.message


@pytest.mark.parametrize(
    ("filters", "keys"),
    [
        ({"where": {"isp": ["移动", "联通"]}}, ["fj-1", "gd-1"]),
        ({"where": {"isp": "移动", "province": "广东"}}, ["gd-1"]),
        ({"where": {"pop": "fj-2"}}, ["fj-2"]),
        ({"exclude": {"province": "福建"}}, ["gd-1", "gd-2"]),
        ({"where": {"isp": "联通"}}, []),
    ],
)
def test_filters_choose_the_keys(services, filters, keys):
    assert causes_of(run(services, **filters)) == {key: VERDICTS[key] for key in keys}


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ({"provnce": "福建"}, "Did you mean province"),
        ({"province": "福建省"}, "Did you mean 福建"),
        ({"isp": "' OR 1=1 --"}, "No key has isp"),
        ({"isp": "联通", "province": "福建"}, "No key passes"),
    ],
)
def test_a_filter_that_matches_nothing_is_an_error_not_all_normal(services, where, said):
    with pytest.raises(InputError, match=said):
        run(services, where=where)


def test_a_stored_run_is_whole_and_can_be_checked_again(services):
    steps = []
    result = run(services, runbook_text(Cpu="SELECT nonsense"), on_step=steps.append, where={"province": "福建"})
    stored = load_run(services.store, result.run[:6])
    assert stored.rechecked() == result
    assert services.store.runs.steps(result.run) == steps
    assert stored.compiled.runbook.version == result.version
    assert {name: fact.state for name, fact in stored.facts.items()} == states(result)
    assert (stored.facts["Loss"].covered, stored.facts["Upgrade"].covers("fj-1")) == ({"fj-1", "fj-2"}, False)
    stored.result.verdicts["fj-1"].causes.clear()
    assert not stored.rechecked().check.ok


@pytest.mark.parametrize("zone", ["'UTC'", "'Asia/Shanghai'"])
@pytest.mark.parametrize(("start", "end"), [(START, END), ("2026-03-01 16:00", "2026-03-01 16:15")])
def test_the_window_is_the_same_instants_in_any_zone(services, zone, start, end):
    text = runbook_text(RULES, front="timezone: Asia/Shanghai").replace("'UTC'", zone)
    assert causes_of(run(services, text, start=start, end=end)) == VERDICTS


def test_a_window_that_has_not_begun_is_never_normal_and_names_its_zone(services):
    in_beijing = f"{datetime.now(UTC) + timedelta(hours=8):%Y-%m-%d %H:%M}"
    result = run(services, start=None, end=in_beijing)
    assert (result.status, "has not begun" in result.message, "in UTC" in result.message) == ("failed", True, True)
    assert load_run(services.store, result.run).rechecked().status == "failed"
    ahead = run(services, runbook_text(Alerting="SELECT 'fj-1'"), start=None, end=in_beijing)
    assert (list(ahead.verdicts), "ends in the future" in ahead.warnings[-1]) == (["fj-1"], True)
    in_its_zone = run(
        services, runbook_text(front="timezone: Asia/Shanghai\nfreshness: none"), start=None, end=in_beijing
    )
    assert (in_its_zone.status, in_its_zone.warnings) == ("normal", [])
    soon = run(services, runbook_text(front="freshness: none"), start="5m ago", end=in_beijing)
    assert (soon.status, load_run(services.store, soon.run).rechecked().check.ok) == ("partial", True)


def test_a_window_that_ends_in_the_future_says_so(services):
    (warning,) = run(services, start="5m ago", end=None).warnings
    assert "ends in the future" in warning
    assert run(services, start=None, end=datetime.now(UTC) + timedelta(seconds=20)).warnings == []


def test_with_no_dimensions_excluding_all_that_alerts_is_normal(services):
    result = run(services, WITHOUT_DIMENSIONS, exclude={"pop": list(VERDICTS)})
    assert (result.status, result.ok) == ("normal", True)


def test_with_no_dimensions_a_key_that_may_be_misspelt_is_never_all_normal(services):
    result = run(services, WITHOUT_DIMENSIONS, where={"pop": "FJ-1"})
    assert (result.status, result.check.ok, "Did you mean fj-1?" in result.message) == ("partial", True, True)

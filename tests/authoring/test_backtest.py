from pathlib import Path

import pytest

from tests.support.telemetry import END, RULES, START, load_telemetry, runbook_text

WINDOW = ("--start", START, "--end", END)
NO_OVERLOAD = RULES.replace("; ∩ Cpu → Overload", "\n  - ∩ Upgrade → Never")
WITH_CARRIER = RULES.replace("∩ Cpu → Overload", "∩ Cpu → Overload; ∩ Carrier → Carrier fault")
CARRIER = "SELECT pop FROM pops WHERE isp = '电信' AND province = '广东'"


@pytest.fixture(autouse=True)
def past(monkeypatch, chdb_path, chdb_admin, whyset):
    """One stored run, on a database that the test may change."""
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database := load_telemetry(chdb_admin))
    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(runbook_text())
    assert whyset("diagnose", "drop", *WINDOW).code == 0
    return database


def backtest(whyset, rules, *options, **tags):
    Path("new.md").write_text(runbook_text(rules, **tags))
    return whyset("backtest", "new.md", "--json", *options).json


def changes(outcome):
    return [(each["key"], each["old"], each["new"]) for each in outcome["changes"]]


def test_a_change_of_rules_needs_no_query(whyset):
    whyset("confirm", "last")
    outcome = backtest(whyset, NO_OVERLOAD)
    assert changes(outcome) == [("fj-2", ["Packet loss", "Overload"], ["Packet loss"])]
    assert (outcome["queries"], outcome["old"]["agreed"], outcome["new"]["agreed"], outcome["new"]["judged"]) == (
        0,
        4,
        3,
        4,
    )
    assert [each["rule"] for each in outcome["new"]["never_fired"]] == ["∩ Upgrade → Never"]
    assert len(whyset("runs", "--json").json["items"]) == 1


def test_a_new_tag_is_fetched_and_scored_against_corrections(whyset):
    assert "1 corrected" in whyset("confirm", "last", "gd-2", "--cause", "Carrier fault").out
    outcome = backtest(whyset, WITH_CARRIER, Carrier=CARRIER)
    assert changes(outcome) == [("gd-2", ["Manual review"], ["Carrier fault"])]
    assert [(each["manual_share"], each["agreed"]) for each in (outcome["old"], outcome["new"])] == [(0.25, 0), (0, 1)]
    ran = whyset("backtest", "new.md")
    assert (ran.code, "1 verdict changes" in ran.out) == (1, True)


def test_changed_sql_is_never_answered_from_the_old_facts(whyset):
    assert changes(backtest(whyset, RULES, Cpu="SELECT 'gd-2'")) == [
        ("fj-2", ["Packet loss", "Overload"], ["Packet loss"]),
        ("gd-2", ["Manual review"], ["Overload"]),
    ]


def test_facts_narrowed_to_the_old_keys_do_not_serve_new_ones(whyset):
    outcome = backtest(whyset, RULES, Alerting="SELECT pop FROM pops")
    assert changes(outcome) == [("bj-1", None, ["Packet loss"])]


def test_a_skipped_tag_is_not_taken_for_empty(whyset):
    whyset("diagnose", "drop", *WINDOW, "--where", "pop=gd-1")
    rules = RULES.replace("∩ Upgrade → Planned upgrade", "∩ Upgrade → Planned upgrade; ∩ Loss → Planned loss")
    stored = backtest(whyset, rules, "--stored-only", "--limit", "1")
    assert (stored["changed"], stored["new"]["undecided"], stored["gaps"][0]["reason"][:5]) == (0, 1, "Loss:")
    assert changes(backtest(whyset, rules, "--limit", "1")) == [
        ("gd-1", ["Planned upgrade"], ["Planned upgrade", "Planned loss"])
    ]


def test_expired_telemetry_is_a_gap_not_an_absence_of_symptoms(whyset, chdb_admin, past):
    chdb_admin.command(f"TRUNCATE TABLE {past}.metrics")
    outcome = backtest(whyset, RULES, Cpu="SELECT pop FROM metrics WHERE cpu > 80")
    assert (outcome["changed"], outcome["new"]["undecided"]) == (0, 3)
    assert "metrics has no rows at all" in outcome["gaps"][0]["reason"]


def test_a_period_is_tiled_with_windows(whyset):
    outcome = backtest(whyset, NO_OVERLOAD, "--start", "2026-03-01 07:15", "--end", END)
    assert (outcome["windows"], outcome["changed"], outcome["queries"]) == (4, 1, 3)
    assert "limit is 1,000" in backtest(whyset, NO_OVERLOAD, "--start", "2025-01-01", "--end", END)["error"]


def test_a_review_shows_the_backtest(whyset):
    Path("runbooks/drop.md").write_text(runbook_text(NO_OVERLOAD))
    assert whyset("rollback", "drop").code == 0
    undone = whyset("versions", "--json").json["items"][0]["acts"][1]["version"]
    assert "1 verdict changes" in whyset("review", undone).out


def test_a_confirmed_run_becomes_an_example(whyset):
    assert "whyset confirm" in whyset("keep", "last").err
    whyset("confirm", "last")
    assert (whyset("keep", "last").code, whyset("test").code, whyset("keep", "last").code) == (0, 0, 2)

    whyset("diagnose", "drop", *WINDOW, "--where", "isp=电信")
    whyset("confirm", "last", "gd-2", "--cause", "Carrier fault")
    examples = Path("runbooks/drop.test.yaml")
    examples.write_text("# mine\n" + examples.read_text().rstrip())
    assert whyset("keep", "last").code == 0
    assert examples.read_text().startswith("# mine\n")
    assert "gd-2: expected [Carrier fault], got [Manual review]" in whyset("test").out


def test_filtered_runs_that_overlap_count_each_verdict_once(whyset):
    for where in ("province=福建", "isp=电信"):
        whyset("diagnose", "drop", "--start", "2026-03-01T08:05Z", "--end", END, "--where", where)
        whyset("confirm", "last")
    outcome = backtest(whyset, NO_OVERLOAD, "--limit", "2")
    assert changes(outcome) == [("fj-2", ["Packet loss", "Overload"], ["Packet loss"])]
    assert (outcome["windows"], outcome["changed"], outcome["old"]["keys"], outcome["old"]["judged"]) == (1, 1, 3, 3)

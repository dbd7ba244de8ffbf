"""From an edit to an approved version, with no model."""

from pathlib import Path

import pytest

from tests.support.telemetry import END, RULES, START, runbook_text
from whyset.bootstrap import Services

WINDOW = ("--start", START, "--end", END)
EDITED = runbook_text(RULES.replace("Overload", "Busy"))


@pytest.fixture(autouse=True)
def project(monkeypatch, chdb_path, database):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database)
    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(runbook_text())
    Path("edited.md").write_text(EDITED)


def causes(whyset):
    return whyset("diagnose", "drop", *WINDOW, "--json").json["verdicts"]["fj-2"]["causes"]


def test_a_reviewed_file_waits_as_a_draft_until_it_is_approved(whyset):
    review = whyset("review", "edited.md", "--json").json
    assert (review["state"], "Busy" in review["diff"], causes(whyset)[1]) == ("draft", True, "Overload")
    assert "runbooks/drop.md has other text" in whyset("approve", "drop").err
    assert causes(whyset)[1] == "Busy"
    Path("runbooks/drop.md").write_text(EDITED)
    whyset("rollback", "drop")
    assert causes(whyset)[1] == "Overload"


def test_a_file_that_is_broken_or_overtaken_is_not_approved(whyset):
    whyset("review", "edited.md")
    Path("runbooks/drop.md").write_text(runbook_text(RULES.replace("Overload", "Hot")))
    assert "has changed since" in whyset("approve", "edited.md").err
    Path("edited.md").write_text(EDITED.replace("∩ Cpu", "∩ Cpus"))
    assert (whyset("approve", "edited.md").code, causes(whyset)[1]) == (2, "Hot")


def test_a_filtered_run_does_not_make_a_backtest_count_a_verdict_twice(whyset):
    whyset("diagnose", "drop", *WINDOW)
    whyset("diagnose", "drop", *WINDOW, "--where", "pop=fj-2")
    whyset("confirm", "last")
    assert whyset("backtest", "edited.md", "--json").json["old"]["agreed"] == 1
    assert "1 verdict changes in 1 past window\n" in whyset("backtest", "edited.md").out


def test_every_way_in_runs_an_operators_rules_on_the_live_tags(whyset):
    whyset("versions")
    Path("runbooks/drop.md").write_text(runbook_text(Cpu="SELECT 'edited'"))
    whyset("rollback", "drop")
    rules = "∩ Cpu → Mine"
    with Services() as services:
        chosen = [services.resolver.resolve("drop", purpose, rules=rules) for purpose in ("run", "remote", "live")]
    assert len({each.runbook.version for each in chosen}) == 1
    assert "cpu > 90" in chosen[0].runbook.tag("Cpu").sql


@pytest.mark.parametrize(
    ("rule", "said"), [('if isp = "移動" → x', "No key has isp = “移動”"), ('∩ {"fj1"} → x', "Did you mean fj-1?")]
)
def test_a_real_run_warns_of_a_value_that_no_key_has(whyset, rule, said):
    Path("slip.md").write_text(text := runbook_text(rule))
    (warning,) = whyset("diagnose", "slip.md", *WINDOW, "--json").json["warnings"]
    assert warning.startswith(f"Line {len(text.splitlines())}: ")
    assert said in warning


def test_one_of_anything_is_singular(whyset):
    Path("one.md").write_text(runbook_text("∩ Alerting → Down"))
    ran = whyset("diagnose", "one.md", *WINDOW, "--where", "pop=fj-1")
    assert ("1 key (" in ran.err, "1 verdict;" in ran.err, "1 tag query, 0 model calls" in ran.out) == (True,) * 3

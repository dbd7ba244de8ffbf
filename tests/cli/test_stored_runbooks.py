from pathlib import Path

from tests.support.telemetry import runbook_text
from whyset.bootstrap import Services
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook


def test_a_runbook_with_no_file_is_planned_and_checked_by_its_name(whyset):
    with Services() as services:
        services.releases.submit(compile_runbook(parse_runbook(runbook_text("A: Alerting ∩ Cpu → Hot"))), "li", None)
    Path("facts.json").write_text('{"Alerting": ["a"], "Cpu": ["a"]}', encoding="utf-8")
    assert whyset("plan", "drop", "--json").json["causes"] == ["Hot"]
    assert whyset("check", "drop", "--facts", "facts.json", "--json").json["verdicts"]["a"]["causes"] == ["Hot"]

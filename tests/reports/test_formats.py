import csv
import io

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from tests.support.telemetry import run, runbook_text
from whyset.cli.output import print_report
from whyset.planner.verdicts import check_facts
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.reports.runs import explanation_report
from whyset.reports.spreadsheet import to_csv
from whyset.rules.explain import explain
from whyset.rules.facts import Fact
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook

HOSTILE = "=cmd|<script>x</script> [red]*a*[/] ![i](u) \x1b[2J"
FACTS = {
    "Alerting": Fact("fetched", {"a": "", HOSTILE: HOSTILE}, sql="SELECT 'main'"),
    "Loss": Fact("fetched", {"a": "8%", HOSTILE: "x\ny"}, sql="SELECT '```'"),
    "Cpu": Fact("fetched", {"a": ""}, sql="SELECT 'cpu'"),
    "Upgrade": Fact.unknown("timed out"),
}
CHINESE = "∩ Loss → 丢包；∩ Cpu → 过载\n∩ Upgrade → 升级"


def compiled(rules=CHINESE):
    return compile_runbook(parse_runbook(runbook_text(rules, "causes: {过载: {owner: 平台组, action: 分流}}")))


def on_terminal(blocks):
    console = Console(file=io.StringIO(), width=200)
    print_report(blocks, console)
    return console.file.getvalue()


@pytest.mark.parametrize("render", [on_terminal, to_markdown])
def test_a_report_has_causes_owners_unknowns_rules_and_sql(render):
    text = render(diagnosis_report(check_facts(compiled(), FACTS)))
    for part in (
        "丢包，过载",
        "平台组",
        "分流",
        "可能：升级（未知：Upgrade）",
        "timed out",
        "∩ Cpu → 过载",
        "Loss: 8%",
        "SELECT 'cpu'",
    ):
        assert part in text


def test_english_causes_are_joined_with_commas():
    assert "Loss, Busy" in on_terminal(diagnosis_report(check_facts(compiled("∩ Loss → Loss; ∩ Cpu → Busy"), FACTS)))


def test_users_text_stays_text():
    result = check_facts(compiled(), FACTS)
    assert HOSTILE.replace("\x1b", "\ufffd") in on_terminal(diagnosis_report(result))
    html = MarkdownIt("gfm-like", {"linkify": False}).render(to_markdown(diagnosis_report(result)))
    assert "<td>=cmd|&lt;script&gt;x&lt;/script&gt; [red]*a*[/] ![i](u)" in html
    assert "SELECT '```'\n</code>" in html
    rows = {row["key"]: row for row in csv.DictReader(io.StringIO(to_csv(result)))}
    assert list(rows) == ["'" + HOSTILE.replace("\x1b", "\ufffd"), "a"]
    assert (rows["a"]["causes"], rows["a"]["possible"], rows["a"]["owners"]) == ("丢包，过载", "升级", "平台组")


def test_a_brief_report_marks_what_it_cuts():
    many = FACTS | {"Alerting": Fact("fetched", dict.fromkeys(map(str, range(80)), ""))}
    assert "另有 30 个 (--full)" in on_terminal(diagnosis_report(check_facts(compiled(), many), full=False))


def test_an_explanation_says_why_and_why_not():
    rules = 'A (first match):\n∩ Cpu → Busy; ∩ Loss → Lossy\nB: ∩ Upgrade → Planned\nif Loss[pop] contains "9" → Nine'
    text = on_terminal(explanation_report(explain(compiled(rules).plan, FACTS, "a"), "en"))
    for part in (
        "a: Busy",
        "in Cpu",
        "“Busy” comes first",
        "Upgrade is unknown (timed out)",
        "Loss does not contain “9” (8%)",
    ):
        assert part in text


def test_a_terminals_escape_codes_and_a_formula_after_any_separator_are_defused(services):
    detail = r"'\x1b[2Jx;=3+3\t@SUM(1)\n-2'"
    result = run(services, runbook_text(Cpu=f"SELECT 'fj-2', {detail}"))
    assert "\x1b" not in to_markdown(diagnosis_report(result)) + to_csv(result)
    for separator in ",;\t":
        cells = [cell for line in to_csv(result).splitlines() for cell in line.split(separator)]
        assert not any(cell.strip('" ').startswith(tuple("=+-@")) for cell in cells)


def test_a_failed_runs_csv_is_not_a_normal_runs(services):
    [row] = csv.DictReader(io.StringIO(to_csv(run(services, runbook_text(Alerting="SELECT nothing")))))
    assert (row["key"], row["status"], "nothing" in row["message"]) == ("", "failed", True)

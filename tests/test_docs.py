"""The manual's examples run, and its links lead somewhere."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.notation import compiled
from whyset.demo import telemetry
from whyset.demo.workspace import Demo

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def example(page, language):
    return re.search(rf"(?ms)^(`{{3,}}){language}\n(.*?)^\1$", (ROOT / page).read_text())[2]


@pytest.fixture(scope="module")
def end(chdb_admin):
    now = datetime.now(UTC).replace(second=0, microsecond=0)
    telemetry.load(chdb_admin, now)
    return now


def test_the_guides_runbook_diagnoses_the_demo_and_passes_its_example(whyset, end, chdb_path, monkeypatch):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    Path("guide.md").write_text(example("docs/runbooks.md", "markdown"))
    Path("guide.test.yaml").write_text(example("docs/runbooks.md", "yaml"))
    assert whyset("plan", "guide.md", "--dry-run", "--end", end, "--json").json["problems"] == []
    assert set(whyset("diagnose", "guide.md", "--end", end, "--json").json["causes"]) == {
        "Overload",
        "Planned work",
        "Needs manual review",
    }
    assert whyset("test", "guide.md").code == 0


def test_the_python_example_runs(end, chdb_path, monkeypatch, capsys):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(Demo().runbooks))
    exec(example("docs/python.md", "python").replace('"2026-03-01 08:15"', repr(end.isoformat())), {})
    assert "-cm-" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["docs/notation.md", "README.md", "README.zh-CN.md"])
def test_rules_in_the_manual_lint_clean(page):
    tags = ("Alerting", "Maintenance", "PacketLoss", "HighCpu", "Rerouted", "Upgrade")
    assert compiled(example(page, "text"), tags).problems == ()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

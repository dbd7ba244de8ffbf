"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.notation import compiled
from whyset.assistant.skills import Skills
from whyset.common.settings import AssistantSettings
from whyset.demo import telemetry
from whyset.demo.service import Demo
from whyset.evaluation.loader import load_cases
from whyset.llm.settings import ModelSettings
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.prompts import Prompts
from whyset.rules.terms import Constant

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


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
        "Parent down",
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
    tags = ("Alerting", "Maintenance", "Loss", "HighCpu", "DiskFull", "Rerouted", "Change")
    for rules in re.findall(r"(?ms)^```text\n(.*?)^```$", (ROOT / page).read_text()):
        assert compiled(rules, tags, relations={"parent"}, params={"loss_pct": Constant(5)}).problems == ()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def commands_in(page):
    for block in re.findall(r"(?ms)^(`{3,})sh\n(.*?)^\1$", page.read_text()):
        yield from re.findall(r"(?m)^(?:\w+=\S+ )*whyset ([^#|&>\n]+?)(?: 2)?(?: *[#|&>].*)?$", block[1])


@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in commands_in(page)}))
def test_a_command_in_the_manual_has_the_flags_that_it_is_given(whyset, line):
    shown = whyset(*shlex.split(line), "--help")
    assert (shown.code, "Usage" in shown.out) == (0, True), shown.err


@pytest.mark.parametrize("line", [*commands_in(ROOT / "docs/questions.md")])
def test_a_question_in_the_manual_is_answered_on_the_demo(whyset, end, chdb_path, monkeypatch, line):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(Demo().runbooks))
    whyset("ask", "why did traffic drop?", "--thread", "night", "--now", end)
    reply = whyset(*shlex.split(line), "--now", end + timedelta(seconds=1), "--json").json
    assert reply["checked"] or "| " in reply["answer"], reply["answer"]


@pytest.mark.parametrize(("page", "settings"), [("clickhouse", ClickHouseSettings), ("models", ModelSettings)])
def test_the_settings_that_connect_are_read_from_an_env_file(page, settings):
    Path(".env").write_text(example(f"docs/{page}.md", "ini"))
    assert settings.load().model_fields_set >= ({"host", "user", "database"} if page == "clickhouse" else {"model"})


def test_the_example_of_a_case_loads():
    Path("mine.jsonl").write_text(example("docs/evaluation.md", "json"))
    assert [case.id for case in load_cases([Path("mine.jsonl")])] == ["cpu"]


def test_the_example_of_a_skill_is_found(tmp_path):
    (tmp_path / "peering-load").mkdir()
    (tmp_path / "peering-load/SKILL.md").write_text(example("docs/skills.md", "markdown"))
    found = Skills(AssistantSettings(skills=tmp_path))
    assert ("peering-load" in found.all, found.problems) == (True, [])


def test_the_example_of_a_prompt_renders_as_four_turns(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYSET_PROMPTS", str(tmp_path))
    (tmp_path / "thread-summary.md").write_text(example("docs/models.md", "markdown"))
    messages = Prompts().render("thread-summary", summary="", exchanges=[("a", "b")]).messages
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "user"]


def test_every_path_on_the_map_exists():
    missing, source = set(), ROOT / "whyset"
    for line in (ROOT / "docs/architecture.md").read_text(encoding="utf-8").splitlines():
        paths = re.findall(r"`([\w/]+(?:/|\.(?:py|po|js|lark)))`", line)
        folder = source / paths[0] if line.startswith("| `") else source
        missing |= {path for path in paths if not ((source / path).exists() or (folder / path).exists())}
    assert missing == {"whyset/", "tests/"}

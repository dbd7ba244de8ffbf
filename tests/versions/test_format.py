"""A version outlives the compiler that made it, and an approval outlives the layout of its file."""

from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.telemetry import RULES, TAGS, runbook_text
from tests.versions.test_releases import PROSE, edit, offer_translation, releases, services  # noqa: F401
from whyset.common.errors import WhysetError
from whyset.planner.verdicts import conclude
from whyset.rules.facts import Fact
from whyset.runbooks import compiler
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.versions.format import packed, unpacked

# ruff: noqa: F811

FILE = Path("runbooks/drop.md")
UPGRADE = f"### Upgrade\n\n```sql\n{TAGS['Upgrade']}\n```\n"
LAYOUTS = {
    "blank lines": lambda text: "\n" + text.replace("\n#", "\n\n\n#").replace("Rules\n", "Rules\n\n"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "a moved field": lambda text: text.replace("name: drop\nkey: pop", "key: pop\nname: drop"),
    "a moved tag": lambda text: text.replace(UPGRADE, "").replace("### Loss", UPGRADE + "### Loss"),
    "a note": lambda text: text.replace("## Tags", "## Notes\nAsk the network team.\n## Tags"),
}


def approve_repair(releases):
    base = releases.live("drop").runbook
    releases.approve(releases.offer(base.with_sql("Loss", "SELECT 'mended'", "m"), based_on=base.version), "ops")


def lay_out(releases, layout):
    before = FILE.read_text()
    text = LAYOUTS[layout](before)
    assert text != before
    FILE.write_bytes(text.encode())
    return releases.sync()


def test_a_stored_version_needs_no_compiler_and_keeps_its_name_until_it_is_changed(monkeypatch):
    compiled = compile_runbook(parse_runbook(runbook_text()).with_rules(RULES.split("C:")[0], "/somewhere/rules.txt"))
    content = packed(compiled)
    monkeypatch.setattr(compiler, "compile_rules", None)
    loaded = unpacked("as-named-then", content)
    assert (loaded.plan, loaded.runbook.version) == (compiled.plan, "as-named-then")
    assert [each.place for each in loaded.plan.statements] == [each.place for each in compiled.plan.statements]
    assert [each.message for each in loaded.warnings] == [each.message for each in compiled.warnings] != []
    assert "somewhere" not in content
    assert loaded.runbook.model_copy(update={"file": "other.md"}).version == "as-named-then"
    assert loaded.runbook.with_sql("Cpu", "SELECT 1", "m").version != "as-named-then"


def test_a_stored_version_keeps_the_defaults_of_its_day_and_a_newer_format_is_refused():
    content = packed(compile_runbook(parse_runbook(runbook_text())))
    assert unpacked("v", content.replace('"window":"PT15M"', '"window":"PT7M"')).runbook.window == timedelta(minutes=7)
    with pytest.raises(WhysetError, match="newer whyset"):
        unpacked("v", content.replace('"format":1', '"format":99'))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_approved_prose_and_sql_survive_a_new_layout_and_evidence_names_the_new_line(services, releases, layout):
    edit(releases, PROSE)
    releases.approve(offer_translation(releases), "ops")
    approve_repair(releases)
    assert lay_out(releases, layout) == {}
    Path("copy.md").write_text(copy := "\n\n" + FILE.read_text())
    facts = {name: Fact("fetched", {"a": ""}) for name in ("Alerting", "Loss")}
    for compiled, text in [
        (releases.live("drop"), FILE.read_text()),
        (services.resolver.resolve("copy.md", "run"), copy),
    ]:
        (evidence,) = conclude(compiled, facts).verdicts["a"].evidence
        assert (compiled.draft, compiled.runbook.tag("Loss").sql) == (False, "SELECT 'mended'")
        assert text.splitlines()[evidence.line - 1] == evidence.sentence == PROSE
        assert text.splitlines()[compiled.runbook.tag("Loss").line - 1] == "### Loss"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_repair_survives_a_new_layout_unless_it_was_rolled_back(releases, layout):
    edit(releases, RULES)
    original = releases.live("drop").runbook.version
    approve_repair(releases)
    lay_out(releases, layout)
    assert releases.live("drop").runbook.tag("Loss").sql == "SELECT 'mended'"
    releases.roll_back("drop", "ops", to=original)
    lay_out(releases, "blank lines")
    assert releases.live("drop").runbook.tag("Loss").sql == TAGS["Loss"]


@pytest.mark.parametrize(("old", "new"), [("loss > 5", "loss > 6"), ("### Loss\n", "### Loss\nOnly the backbone.\n")])
def test_an_approval_is_not_carried_over_an_edit_of_the_words(releases, old, new):
    edit(releases, RULES)
    approve_repair(releases)
    FILE.write_text(FILE.read_text().replace(old, new))
    releases.sync()
    assert not releases.live("drop").runbook.has_model_work


def test_a_draft_is_not_approved_by_a_new_layout(releases):
    edit(releases, PROSE)
    version = offer_translation(releases)
    assert lay_out(releases, "blank lines")
    releases.approve(version, "ops")
    assert releases.sync() == {}
    assert releases.live("drop").plan.rules[0].place.line == len(FILE.read_text().splitlines())

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.telemetry import RULES, TAGS, runbook_text
from whyset import Whyset
from whyset.bootstrap import Services
from whyset.common.errors import ConflictError, InputError, NotFoundError
from whyset.common.settings import Settings
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import Sentence, Translation
from whyset.runbooks.reader import parse_runbook
from whyset.versions.review import review

PROSE = "丢包的节点算丢包，fj-1 除外。"


@pytest.fixture
def services():
    Path("runbooks").mkdir()
    with Services() as opened:
        yield opened


@pytest.fixture
def releases(services):
    return services.releases


def edit(releases, rules, **tags):
    Path("runbooks/drop.md").write_text(runbook_text(rules, **tags))
    return releases.sync()


def live_causes(releases, name="drop"):
    releases.sync()
    return releases.live(name).plan.causes


def offer_translation(releases):
    runbook = parse_runbook(Path("runbooks/drop.md").read_text())
    ((line, text),) = runbook.rules
    notation = '∩ (Loss - {"fj-1"}) → 丢包'
    sentences = (Sentence(line=line, text=text, notation=notation),)
    translation = Translation(model="m", sentences=sentences, lines=((line, notation),))
    return releases.offer(runbook.model_copy(update={"translation": translation}), based_on=runbook.version)


def test_the_latest_act_decides_and_a_restart_changes_nothing(releases):
    for cause in "abc":
        edit(releases, f"∩ Loss → {cause}")
    releases.roll_back("drop", "ops")
    with Services() as restarted:
        assert live_causes(restarted.releases) == ("b",)
        assert restarted.resolver.resolve("drop", "run").plan.causes == ("b",)
        assert restarted.resolver.resolve("runbooks/drop.md", "run").plan.causes == ("c",)
    releases.roll_back("drop", "ops")
    assert live_causes(releases) == ("a",)
    with pytest.raises(ConflictError, match="no earlier version"):
        releases.roll_back("drop", "ops")
    edit(releases, "∩ Loss → d")
    assert live_causes(releases) == ("d",)
    releases.retire("drop", "ops")
    with pytest.raises(NotFoundError, match="no live version"):
        live_causes(releases)


def test_a_broken_edit_is_reported_and_keeps_the_last_good_version(services, releases):
    edit(releases, "∩ Loss → a")
    (fault,) = edit(releases, "∩ Los → b").values()
    assert "Did you mean Loss?" in str(fault)
    assert services.resolver.resolve("drop", "remote").plan.causes == ("a",)
    assert live_causes(releases) == ("a",)


def test_a_draft_runs_ad_hoc_but_is_live_only_once_approved(services, releases):
    edit(releases, "∩ Loss → a")
    assert edit(releases, PROSE)
    version = offer_translation(releases)
    assert (live_causes(releases), services.resolver.resolve("drop", "run").draft) == (("a",), True)
    releases.approve(version[:6], "ops", "read it")
    assert (releases.sync(), live_causes(releases)) == ({}, ("丢包",))
    assert not services.resolver.resolve("runbooks/drop.md", "run").draft
    releases.roll_back("drop", "ops")
    assert live_causes(releases) == ("a",)


def test_a_roll_back_right_after_an_approval_holds(releases):
    edit(releases, "∩ Loss → a")
    edit(releases, PROSE)
    releases.approve(offer_translation(releases), "ops")
    releases.roll_back("drop", "ops")
    assert live_causes(releases) == ("a",)


def test_a_rejected_draft_is_not_used(services, releases):
    edit(releases, PROSE)
    releases.reject(offer_translation(releases), "ops")
    with pytest.raises(InputError, match="LLM_BASE_URL"):
        services.resolver.resolve("drop", "run")
    with pytest.raises(ConflictError, match="a person has rejected"):
        offer_translation(releases)
    assert releases.lineage("drop").drafts == []


def test_approved_sql_stands_in_until_the_file_changes(services, releases):
    edit(releases, RULES, Cpu=("Busy POPs.", None))
    base = releases.live("drop").runbook
    version = releases.offer(base.with_sql("Cpu", TAGS["Cpu"], "m"), based_on=base.version)
    assert releases.drafts_based_on(base.version) == [version]
    assert [each.tag for each in review(releases, "drop").sql] == ["Cpu"]
    releases.approve(version, "ops")
    for reference in ("drop", "runbooks/drop.md"):
        compiled = services.resolver.resolve(reference, "run")
        assert (compiled.runbook.tag("Cpu").sql, compiled.draft) == (TAGS["Cpu"], False)


def test_a_draft_that_an_edit_overtook_needs_force(releases):
    edit(releases, PROSE)
    version = offer_translation(releases)
    edit(releases, "∩ Loss → newer")
    with pytest.raises(ConflictError, match="has changed"):
        releases.approve(version, "ops")
    releases.approve(version, "ops", force=True)
    assert live_causes(releases) == ("丢包",)


def test_a_variant_leaves_its_runbook_alone_and_follows_its_sql(releases):
    edit(releases, RULES)
    mine = releases.live("drop").runbook.with_rules("∩ Cpu → mine", variant="night")
    releases.submit(compile_runbook(mine), "night", None)
    edit(releases, RULES, Cpu="SELECT 'new'")
    variant = releases.live("drop@night")
    assert (variant.plan.causes, variant.runbook.tag("Cpu").sql) == (("mine",), "SELECT 'new'")
    assert "Overload" in live_causes(releases)


def test_a_review_shows_the_sentence_its_meaning_examples_and_the_diff(releases, whyset):
    edit(releases, "∩ Loss → 丢包")
    edit(releases, PROSE)
    reviewed = review(releases, version := offer_translation(releases))
    (line,) = reviewed.lines
    assert (line.written, line.by_model, reviewed.state) == (PROSE, True, "draft")
    assert line.readback == ["告警的 pop 若属于 Loss，且不是 fj-1，原因为“丢包”。"]
    changed = reviewed.examples[0]
    assert (changed.key, list(changed.facts), changed.causes, changed.live_causes) == (
        "fj-1",
        ["Alerting", "Loss"],
        [],
        ["丢包"],
    )
    assert '+  - ∩ (Loss - {"fj-1"}) → "丢包"' in reviewed.diff.splitlines()

    assert f"whyset approve {version}" in whyset("review", "drop").out
    assert whyset("approve", version).out == f"Version {version} of drop is live.\n"
    assert (whyset("reject", version).code, whyset("rollback", "drop").code) == (2, 0)
    (listed,) = whyset("versions", "--json").json["items"]
    assert [act["kind"] for act in listed["acts"]] == ["file", "draft", "approve", "file", "rollback"]
    assert "rollback" in whyset("versions", "drop").out


def test_roll_backs_retrace_every_edit(releases):
    for cause in "abac":
        edit(releases, f"∩ Loss → {cause}")
    for cause in "aba":
        releases.roll_back("drop", "ops")
        assert live_causes(releases) == (cause,)


def checkout(folder, rules):
    Path(folder).mkdir()
    Path(folder, "drop.md").write_text(runbook_text(rules))
    return Services(Settings(runbooks=Path(folder)))


def test_two_copies_of_a_file_do_not_take_turns(releases):
    edit(releases, "∩ Loss → old")
    with checkout("new", "∩ Loss → new") as newer:
        assert [live_causes(each) for each in (newer.releases, releases) * 2] == [("new",)] * 4
        releases.roll_back("drop", "ops")
        assert [live_causes(each) for each in (newer.releases, releases)] == [("old",)] * 2
    assert [act.kind for act in releases.lineage("drop").acts] == ["file", "file", "rollback"]


def test_an_earlier_text_goes_live_by_a_deployment_and_not_by_a_stale_checkout(releases):
    edit(releases, "∩ Loss → old")
    edit(releases, "∩ Loss → new")
    with checkout("reverted", "∩ Loss → old") as other:
        assert other.resolver.resolve("drop", "run").plan.causes == ("new",)
        assert (other.releases.sync(), live_causes(releases)) == ({}, ("new",))
        other.releases.take_as_deployed()
        assert (other.releases.sync(), live_causes(releases)) == ({}, ("old",))


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_of_several_processes_that_roll_back_at_once_each_goes_one_further(kind, request, monkeypatch):
    if kind == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", request.getfixturevalue("postgres_url"))
    Path("runbooks").mkdir()
    together = threading.Barrier(4)

    def roll_back(_):
        with Services() as own:
            releases = own.releases
            together.wait(30)
            return releases.load(releases.roll_back("drop", "ops").version).plan.causes[0]

    with Services() as services, ThreadPoolExecutor(4) as threads:
        for cause in "abcde":
            edit(services.releases, f"∩ Loss → {cause}")
        assert sorted(threads.map(roll_back, range(4))) == list("abcd")


def test_a_runbook_with_no_file_can_be_planned_and_checked_by_name(releases):
    edit(releases, PROSE)
    releases.approve(offer_translation(releases), "ops")
    Path("runbooks/drop.md").unlink()
    with Whyset() as whyset:
        result = whyset.check("drop", {"Alerting": ["a"], "Loss": ["a"]})
        assert (result.verdicts["a"].causes, result.draft, whyset.plan("drop").ok) == (["丢包"], False, True)

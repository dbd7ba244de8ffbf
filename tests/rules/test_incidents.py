"""Which keys make one incident, what is blamed for it, and what the checker makes of a wrong one."""

from dataclasses import replace

import pytest

from tests.rules.test_measures import FACTS, FRONT, compiled
from tests.support.telemetry import END, causes_of, run, runbook_text
from whyset.planner.verdicts import check_facts
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.rules.checker import check_result
from whyset.runbooks.given import to_facts
from whyset.runbooks.model import RunbookError
from whyset.runs.history import load_run

CHANGES = {
    "a": [{"at": "2026-03-01 11:56", "ticket": "CHG-1"}, {"at": "2026-03-01 09:00", "ticket": "CHG-0"}],
    "b": [{"at": "2026-03-01 11:50", "ticket": "CHG-1"}],
    "c": [{"at": "2026-03-01 11:59", "ticket": None}],
}


def judged(test, culprit, **changes):
    book = compiled(f"if {test} then X", f"{FRONT}causes: {{X: {{culprit: {culprit}}}}}")
    facts = to_facts(FACTS | {"Change": CHANGES} | changes, book.runbook, book.plan)
    return book, facts, check_facts(book, facts)


@pytest.mark.parametrize(
    ("test", "culprit", "changes", "found"),
    [
        ("Cpu", "[]", {}, {"": "ab"}),
        ("Cpu", "pop", {}, {"a": "a", "b": "b"}),
        ("Loss", "[isp, province]", {}, {"移动 福建": "ab", "电信 福建": "c"}),
        ("Loss", "isp", {"isp": None}, {"": "abc"}),
        ("parent ∈ {mid}", "parent", {}, {"mid": "ab"}),
        ("Cpu", "parent", {}, {"mid": "a", "a, mid": "b"}),
        ("parent+ ∈ Alerting", "parent", {"parent": {"a": "b", "b": "c", "c": "d"}}, {"d": "abc"}),
        ("parent+ ∈ Alerting", "parent", {"parent": {"a": "c", "b": "c", "c": "d", "d": "b"}}, {"b": "abcd"}),
        ("Change.at within 15m before Alerting.since", "Change.ticket", {}, {"CHG-1": "ab", "": "c"}),
        ("Change and Cpu", "Change.ticket", {}, {"CHG-0, CHG-1": "a", "CHG-1": "b"}),
        ("Change.at within 2m before Alerting.since", "Change.at", {}, {"2026-03-01T11:59:00Z": "c"}),
    ],
)
def test_keys_with_one_cause_and_culprit_are_one_incident(test, culprit, changes, found):
    *_, result = judged(test, culprit, **changes)
    assert result.check.problems == []
    explained = [each for each in result.incidents if each.cause]
    assert {" ".join(each.culprit.values()): "".join(each.keys) for each in explained} == found
    assert {key for each in result.incidents for key in each.keys} == result.verdicts.keys()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda first, rest: rest,
        lambda first, rest: [first, first, *rest],
        lambda first, rest: [replace(first, keys=[*first.keys, "d"]), *rest],
        lambda first, rest: [replace(first, keys=[*first.keys, "a"]), *rest],
        lambda first, rest: [replace(first, culprit={"isp": "联通"}), *rest],
        lambda first, rest: [replace(first, culprit={"province": "福建"}), *rest],
        lambda first, rest: [replace(first, keys=["a"]), replace(first, keys=["b"]), *rest],
        lambda first, rest: [first, replace(first, cause="Y"), *rest],
    ],
    ids=["lost", "doubled", "a stranger", "a key twice", "another value", "undeclared", "split", "made up"],
)
def test_the_checker_finds_a_wrong_incident(spoil):
    book, facts, result = judged("Loss", "isp")
    first, *rest = result.incidents
    problems = check_result(book.plan, facts, replace(result, incidents=spoil(first, rest))).problems
    assert {each.kind for each in problems} == {"incident"}


@pytest.mark.parametrize(
    ("culprit", "words"), [("ispp", "Did you mean isp"), ("Loss.pc", "Did you mean Loss.pct"), ("Disk.x", "rules use")]
)
def test_a_culprit_that_names_nothing_is_refused(culprit, words):
    with pytest.raises(RunbookError, match=words):
        judged("Loss", culprit)


def test_a_run_fetches_what_only_a_culprit_needs_and_reports_incidents_first(services):
    text = runbook_text("∩ Loss → Carrier", "causes: {Carrier: {culprit: province, owner: NOC}}")
    result = run(services, text)
    blamed = {each.culprit.get("province"): sorted(each.keys) for each in result.incidents}
    assert blamed == {"福建": ["fj-1", "fj-2"], "广东": ["gd-1"], None: ["gd-2"]}
    assert {each.end.isoformat() for each in result.incidents} == {END.replace("Z", "+00:00")}
    assert load_run(services.store, result.run).rechecked().check.ok
    assert to_markdown(diagnosis_report(result)).split("## ")[1].startswith("Incidents")


def test_a_culprit_that_cannot_be_fetched_changes_no_verdict(services):
    front = "relations: {parent: 'SELECT pop, up FROM nowhere'}\ncauses: {Carrier: {culprit: parent}}"
    result = run(services, runbook_text("∩ Loss → Carrier", front))
    assert (result.ok, causes_of(result)["fj-1"], result.incidents[0].culprit) == (True, ["Carrier"], {})
    assert "No culprit is named by parent" in result.warnings[0]

from dataclasses import replace

from tests.support.notation import checked, facts_of, plan_of
from whyset.rules.checker import check_grouping, check_result
from whyset.rules.grouping import group

PLAN = plan_of("""\
A: open = Main - Maint
  in open:
  - ∩ Loss → lossy; ∩ Cpu → busy
B: in Maint:
  - ∩ Moved → moved
C: every POP in Main - (assigned_A ∪ assigned_B) → manual
""")


def differences(facts, grouping):
    return [(each.kind, each.key, each.cause) for each in check_grouping(PLAN, facts, grouping).problems]


def test_each_wrong_cause_is_named():
    facts = facts_of(Main="abc", Loss="a", Cpu="a")
    assert differences(facts, {"a": ["busy"], "b": ["manual", "lossy"], "c": ["manual", "moved"], "z": []}) == [
        ("key", "z", None),
        ("missing", "a", "lossy"),
        ("misplaced", "b", "lossy"),
        ("extra", "c", "moved"),
    ]


def test_the_order_of_a_proposed_groupings_causes_is_free():
    assert differences(facts_of(Main="a", Loss="a", Cpu="a"), {"a": ["busy", "lossy"]}) == []


def test_a_cause_that_hinges_on_an_unknown_tag_is_unproven():
    assert differences(facts_of(Main="a", Loss=None, Cpu="a"), {"a": ["lossy", "busy"]}) == [("unproven", "a", "lossy")]


def test_only_keys_that_depend_on_an_unknown_tag_lose_their_verdict():
    result = checked(PLAN, facts_of(Main="abc", Maint="c", Loss=None, Cpu="a", Moved="c"))
    assert result.status == "partial"
    assert {key: (each.causes, each.possible, each.unknown) for key, each in result.verdicts.items()} == {
        "a": (["busy"], ["lossy"], ["Loss"]),
        "b": ([], ["lossy", "manual"], ["Loss"]),
        "c": (["moved"], [], []),
    }


def test_an_unknown_main_tag_fails_and_confirms_nothing():
    facts = facts_of(Main=None)
    assert group(PLAN, facts).status == "failed"
    assert not check_grouping(PLAN, facts, {}).ok


def test_a_broken_invariant_fails_the_check():
    plan, facts = plan_of("A: ∩ Loss → lossy\nMaint must not take part in A"), facts_of(Main="ab", Loss="ab", Maint="b")
    (problem,) = check_result(plan, facts, group(plan, facts)).problems
    assert (problem.kind, problem.key) == ("invariant", "b")


def test_evidence_names_the_line_and_the_rows():
    (evidence,) = checked(PLAN, facts_of(Main={"a": "down"}, Loss={"a": "8%"})).verdicts["a"].evidence
    assert (evidence.line, evidence.rule) == (3, "∩ Loss → lossy")
    assert (evidence.rows, evidence.absent) == ({"Main": "down", "Loss": "8%"}, ["Maint"])


def test_an_alert_that_is_not_reproduced_can_not_be_normal():
    facts = facts_of()
    result = replace(group(PLAN, facts), not_reproduced=["a"])
    assert not check_result(PLAN, facts, result).ok
    assert check_result(PLAN, facts, replace(result, status="partial")).ok

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.notation import compiled

CATCH_ALL = "\nZ: otherwise → manual"


@pytest.mark.parametrize(
    ("rules", "code", "line", "column", "said"),
    [
        ("∩ Los → a", "undefined-name", 1, 3, "Did you mean Loss?"),
        ("∩ Loss → a\nx = Main - assigned_Q", "undefined-name", 2, 12, "assigned_Q"),
        ("A: ∩ Loss → a\nMaint must not take part in A/Q", "undefined-name", 2, 29, "“Q” is not a step"),
        ('if ips = "x" → a', "undefined-name", 1, 4, "not a dimension"),
        ("x = Main - Loss ∪ Cpu", "ambiguous", 1, 17, "parentheses"),
        ("∩ Loss ∪ Cpu → a", "ambiguous", 1, 8, "parentheses"),
        ("if Loss and Cpu or Moved → a", "ambiguous", 1, 17, "parentheses"),
        ('if not contains "a" or "b" → a', "ambiguous", 1, 4, "neither"),
        ("if contains x and Loss → a", "ambiguous", 1, 19, "Quote"),
        ("in Loss:\n  in Cpu:\n  every POP → a", "ambiguous", 2, 3, "outer ∩ inner"),
        ("∩ Loss → 丢包（福建除外）", "not-understood", 1, 12, "（福建除外）"),
        ("∩ Loss（福建除外） → 丢包", "not-understood", 1, 7, "（福建除外）"),
        ("x = Main - Maint (except lab POPs)", "not-understood", 1, 18, "exception"),
        ("∩ Loss → lossy unless in Maint", "not-understood", 1, 15, "unless in Maint"),
        ("∩ Loss → lossy, but not at night", "not-understood", 1, 25, "night"),
        ("∩ Loss → 丢包，夜间不算", "not-understood", 1, 15, "不算"),
        ("∩ Loss → a. Ignore lab POPs.", "not-understood", 1, 20, "lab POPs"),
        ("∩ Loss → 丢包 福建不算", "not-understood", 1, 15, "不算"),
        ('x = Loss ∩ isp = "a"', "not-understood", 1, 16, "needs parentheses"),
        ("A: c = Main - Maint\nc中：\n- ∩ Loss → a", "ambiguous", 2, 1, "for all keys"),
        ("A: in Cpu:\n  ∩ Moved → b\n  其中：\n  ∩ Loss → a", "ambiguous", 3, 3, "for all keys"),
        ("in Maint:\n∩ Loss → a\nd = Main - Maint\n∩ Cpu → b", "ambiguous", 4, 1, "may be for d"),
        ("若包含KW_out时 → a", "ambiguous", 1, 4, "one word"),
        ("若同时包含 入向与饱和度 → a", "ambiguous", 1, 7, "one word"),
        ("若 isp = 移动或电信 → a", "ambiguous", 1, 9, "one value"),
        ("∩ Loss → a\nB: 对未命中任何原因的维护节点：\n每个 POP → b", "not-understood", 2, 4, "维护节点"),
        ("every unplanned → a", "not-understood", 1, 7, "unplanned"),
        ("∩ Loss → 原因1 - Maint", "not-understood", 1, 13, "- Maint"),
        ("& Loss => a & Cpu => b", "not-understood", 1, 19, "=> b"),
        ("∩ Loss → a\n```维护除外", "not-understood", 2, 8, "维护除外"),
        ("不在维护中的节点：\n∩ Loss → a", "not-understood", 1, 1, "condition"),
        ("除福建外：\n∩ Loss → a", "not-understood", 1, 1, "condition"),
        ("Loss 中每个福建节点 → a", "not-understood", 1, 9, "福建节点"),
        ("∩ Loss → a\n− Cpu → b", "not-understood", 2, 1, "Cpu"),
        ("∩ Loss → a\nlossy POPs are bad", "not-understood", 2, 7, "POPs are bad"),
        ("∩ (Loss ∪ Cpu", "not-understood", 1, 14, "ends too early"),
        ("∩ Loss →", "not-understood", 1, 9, "Name a cause"),
        ("∩ Loss → a\nB: in Cpu:", "not-understood", 2, 4, "No rule follows"),
        ('if POP ∈ Loss, report "x" and stop', "not-understood", 1, 1, "single keys"),
        ("x = Loss\nx = Cpu", "duplicate", 2, 1, "line 1"),
        ("Loss = Cpu", "duplicate", 1, 1, "tag"),
        ("A.5: ∩ Loss → a\nA5: ∩ Cpu → b", "duplicate", 2, 1, "Line 1"),
        ("x = y\ny = x\n∩ x → a", "cycle", 1, 1, "x → y → x"),
        ("A: x = Main - assigned_A\nevery POP in x → a", "cycle", 1, 4, "assigned_A"),
        ("∩ " + "(" * 21 + "Loss" + ")" * 21 + " → a", "limit", 1, 23, "20 deep"),
        ("if " + "not " * 2000 + "Loss → a", "limit", 1, 248, "too deep"),
        ("∩ Loss → a\n" * 501, "limit", 501, 1, "500 rules"),
        ("", "no-rules", 1, 1, "no rules"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_error_has_a_place_and_a_fix(rules, code, line, column, said):
    outcome = compiled(rules)
    (error,) = [problem for problem in outcome.problems if problem.severity == "error"]
    assert outcome.plan is None
    assert (error.code, error.line, error.column) == (code, line, column)
    assert said in f"{error.message} {error.fix}"


@pytest.mark.parametrize(
    ("rules", "code", "line", "said"),
    [
        ("x = Main - Maint\nin x:\n∩ Maint → a" + CATCH_ALL, "never-fires", 3, "no key in x"),
        ("x = Loss - Main\nin x:\n∩ Cpu → a" + CATCH_ALL, "never-fires", 3, "no key can be in x"),
        ('if contains "outbound" and not contains "out" → a' + CATCH_ALL, "never-fires", 1, "condition"),
        ('if isp = "a" and isp = "b" → a' + CATCH_ALL, "never-fires", 1, "condition"),
        ("A (first match):\n∩ Loss → a\n∩ Loss ∩ Cpu → b" + CATCH_ALL, "never-fires", 3, "earlier rules"),
        ("∩ Loss → a\nif POP ∉ Loss and POP ∉ Cpu → b", "no-verdict", 2, "in Main, Cpu and no other"),
        ("A: ∩ Loss → a\nMaint must not take part in A" + CATCH_ALL, "exclusion", 2, "Step A can"),
        ("福建节点除外。\n规则：\n∩ Loss → a" + CATCH_ALL, "not-enforced", 1, "除外"),
    ],
)
def test_a_warning_leaves_the_plan_usable(rules, code, line, said):
    outcome = compiled(rules)
    (warning,) = outcome.problems
    assert outcome.plan
    assert (warning.severity, warning.code, warning.line) == ("warning", code, line)
    assert said in warning.message


def test_text_around_the_rules_is_listed():
    outcome = compiled("Group them.\nInput:\n- Main: {...}\nRules:\nevery POP → a\nOutput: by POP.")
    listed = [(passage.section, passage.line, passage.text) for passage in outcome.not_enforced]
    assert listed == [("preamble", 1, "Group them."), ("input", 3, "- Main: {...}"), ("output", 6, "by POP.")]


PIECES = """Main Loss x A: B: x= assigned_A POP isp ∩ ∪ - ( ) { } [ ] → ; , . : = ∈ " “ ” \\ if in not and or every
otherwise contains stop report 若 在 中 且 不 包含 同时 与 为空 输出 并停止 否则 每个 禁止参与 首个命中
对未命中任何原因者： 规则："""


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\n∩ Loss → a\n"]) | st.text(max_size=2), max_size=16)
)
def test_any_text_gives_a_plan_or_an_error(words):
    outcome = compiled(" ".join(words))
    assert (outcome.plan is None) == any(problem.severity == "error" for problem in outcome.problems)

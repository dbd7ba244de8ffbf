import pytest

from tests.support.notation import causes, checked, compiled, facts_of, plan_of
from whyset.rules.printer import print_plan

ENGLISH = """\
Step0: if Main is empty, report "fine" and stop

A: open = Main - Maint
  in open:
  - ∩ Loss → lossy; ∩ Cpu → busy
  - if Main[POP] contains "out" and not contains "in" and POP ∈ Moved → moved

B: planned = Main ∩ Maint
  in planned:
  - if Main[POP] contains both "out" and "in" → drained
  planned must not take part in A

C: rest = Main - (assigned_A ∪ assigned_B)
  every POP in rest → "manual"
"""

CHINESE = """\
请归类。

规则：
Step0：若 Main.keys() 为空，输出“fine”并停止。否则显式列出 Main.keys()
A：open = Main.keys() － Maint.keys()（逐元素检查）
　在 open 中：
　- ∩Loss → lossy；∩Cpu → busy
　- 若 Main[POP] 包含 out 且不包含 in 且 POP∈Moved → moved
B: planned = Main ∩ Maint
  在planned中：
  - 若同时包含 out 与 in → drained
  且 planned 禁止参与 A
C: 对未命中任何原因者：
  rest = Main −（assigned_A ∪ assigned_B）
  rest 中每个 POP → “manual”
输出：按 POP 分组。
"""


def test_both_languages_give_one_plan():
    assert plan_of(CHINESE) == plan_of(ENGLISH)
    assert compiled(CHINESE).problems == compiled(ENGLISH).problems == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\n\n"),
        ("\n  ", "\n"),
        ("\n  ", "\n\t"),
        ("  - ", "  • "),
        ("  - ", "  * "),
        ("  - ", "  1. "),
        ("  - ", "  "),
        ("  - ", "  -"),
        (" ∩ Maint", " & Maint"),
        ("∪", "|"),
        ("→", "->"),
        (" → ", "→"),
        ("Main - Maint", "Main-Maint"),
        ("POP ∈", "POP in"),
        ("POP", "node"),
        ("every POP", "for each pop"),
        ("not contains", "does not contain"),
        ("contains both", "contains"),
        ("if ", "If "),
        ("moved\n", "moved.\n"),
        ("A: open = Main - Maint", "**A:** `open = Main - Maint`"),
        ("Step0:", "```text\nStep0:"),
        ("in open:\n  - ", "in open: "),
        (" ", "\u00a0"),
        ('"manual"', "「manual」"),
    ],
)
def test_rules_as_people_type_them_give_the_same_plan(old, new):
    assert old in ENGLISH
    assert plan_of(ENGLISH.replace(old, new)) == plan_of(ENGLISH)


def test_chinese_names_need_no_spaces_even_when_they_hold_words_of_the_notation():
    tags = ("告警", "维护中", "不可用", "在线率低", "丢包")
    tight = """\
第一步：若告警为空，输出所有数据正常并停止
排查：候选=告警-维护中
在候选中：
-∩不可用→宕机；∩在线率低→掉线
-若告警[节点]同时包含入向与出向且节点不属于丢包→双向下降
-若包含出向且不包含入向→单向下降
兜底：其余=告警-assigned_排查
其余中每个节点→需人工确认"""
    spaced = """\
第一步: if 告警 is empty, report "所有数据正常" and stop
排查: 候选 = 告警 - 维护中
in 候选:
∩ 不可用 → 宕机; ∩ 在线率低 → 掉线
if (contains "入向" and contains "出向") and pop ∉ 丢包 → 双向下降
if contains "出向" and not contains "入向" → 单向下降
兜底: 其余 = 告警 - assigned_排查
every pop in 其余 → 需人工确认"""
    assert plan_of(tight, tags) == plan_of(spaced, tags)


def test_steps_may_come_in_any_order():
    steps = ENGLISH.split("\n\n")
    facts = {"Main": "abc", "Loss": "a", "Maint": "b"}
    assert causes("\n".join(reversed(steps)), **facts) == {"a": ["lossy"], "b": ["manual"], "c": ["manual"]}


def test_a_key_gets_every_cause_in_rule_order_once():
    rules = "∩ Cpu → busy\n∩ Loss → lossy\n∩ Moved → busy"
    assert causes(rules, Main="ab", Loss="abz", Cpu="a", Moved="ab") == {"a": ["busy", "lossy"], "b": ["lossy", "busy"]}


@pytest.mark.parametrize("opening", ["A (first match):", "A: first match:", "A（首个命中）："])
def test_a_first_match_step_gives_one_cause(opening):
    rules = f"{opening}\n- ∩ Loss → lossy\n- ∩ Cpu → busy\n- otherwise → manual"
    assert causes(rules, Main="abc", Loss="a", Cpu="ab") == {"a": ["lossy"], "b": ["busy"], "c": ["manual"]}


def test_otherwise_is_for_its_list_or_for_all_as_the_bullets_say():
    rules = "A: in Maint:\n- ∩ Loss → lossy\n- otherwise → planned\nB: in Cpu:\n- ∩ Moved → moved\notherwise → manual"
    verdicts = checked(plan_of(rules), facts_of(Main="abcd", Maint="ab", Loss="a", Cpu="c")).verdicts
    assert {key: (each.causes, each.unexplained) for key, each in verdicts.items()} == {
        "a": (["lossy"], False),
        "b": (["planned"], False),
        "c": (["manual"], True),
        "d": (["manual"], True),
    }


def test_the_heading_for_keys_with_no_cause_is_enforced_where_no_formula_follows():
    heading = "对未命中任何原因者：\n"
    rules = f"A: ∩ Loss → lossy\nB: {heading}在 Cpu 中：\n每个 POP → busy\nC: {heading}每个 POP → manual"
    assert causes(rules, Main="abc", Loss="a", Cpu="ab") == {"a": ["lossy"], "b": ["busy"], "c": ["manual"]}


def test_key_literals_and_dimension_tests():
    rules = """∩ (Loss - {"a"}) → lossy
if isp = "移动" and POP ∉ {"b", c} → mobile
若 isp ∈ {电信、联通} → fixed
if isp != 移动 → other"""
    isp = {"a": "移动", "b": "移动", "c": "电信\n联通"}
    assert causes(rules, Main="abc", Loss="ab", isp=isp) == {"a": ["mobile"], "b": ["lossy"], "c": ["fixed", "other"]}


def test_keywords_stand_for_text_and_other_bare_words_are_literal():
    plan = plan_of('if contains KW → a\nif contains "KW" → b\nif contains Out or KW_x → c', keywords={"KW": "out"})
    verdicts = checked(plan, facts_of(Main={"x": "outbound", "y": "KW_x"})).verdicts
    assert (verdicts["x"].causes, verdicts["y"].causes) == (["a"], ["b", "c"])


def test_a_tag_is_empty_only_if_it_has_no_rows_at_all_and_a_set_if_it_has_no_main_keys():
    rules = "both = Main ∩ Loss\nin Main:\nif Loss is empty → tag\nif both is empty → set"
    assert causes(rules, Main="a", Loss="z") == {"a": ["set"]}
    assert causes(rules, Main="a") == {"a": ["tag", "set"]}


def test_a_stop_ends_the_rules_below_it():
    plan = plan_of('∩ Loss → lossy\nif Cpu is empty, report "idle" and stop\notherwise → manual')
    result = checked(plan, facts_of(Main="ab", Loss="a"))
    assert (result.status, result.message) == ("diagnosed", "idle")
    assert [verdict.causes for verdict in result.verdicts.values()] == [["lossy"], []]


def test_an_empty_main_tag_is_normal_with_the_operators_message():
    result = checked(plan_of(ENGLISH), facts_of(Loss=None))
    assert (result.status, result.message, result.verdicts) == ("normal", "fine", {})


def test_rules_right_under_a_definition_are_for_that_set_with_a_warning():
    rules = "A: open = Main - Maint\n- ∩ Loss → lossy"
    assert causes(rules, Main="ab", Maint="b", Loss="ab") == {"a": ["lossy"], "b": []}
    assert "implied" in [problem.code for problem in compiled(rules).problems]


def test_any_text_can_be_a_quoted_cause():
    plan = plan_of(r'∩ Loss → "Loss (carrier), if “any”; \"x\" → y"')
    assert plan.causes == ('Loss (carrier), if “any”; "x" → y',)
    assert plan_of(print_plan(plan)) == plan


@pytest.mark.parametrize("name", ["计划外", "非计划", "对端故障", "超时", "2.5", "Step 3", "triage"])
def test_a_step_may_have_any_plain_name(name):
    assert plan_of(f"{name}：∩ Loss → lossy").rules[0].step == name


def test_a_bulleted_otherwise_stays_in_its_list_after_a_wrapped_line():
    rules = "in Maint:\n- ∩ Loss → lossy;\n    ∩ Cpu → busy\n- otherwise → planned"
    assert causes(rules, Main="ab", Maint="a") == {"a": ["planned"], "b": []}


def test_a_last_otherwise_level_with_the_steps_is_for_all_keys():
    assert causes("A: ∩ Loss → x\nB: ∩ Cpu → y\notherwise → z", Main="ab", Loss="a") == {"a": ["x"], "b": ["z"]}


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("若包含出向但不包含入向则→x", 'if contains "出向" and not contains "入向" → x'),
        ("对 Maint 中：∩Loss → x", "in Maint: ∩ Loss → x"),
        ("在Maint集合中：∩Loss → x", "in Maint: ∩ Loss → x"),
        ("### B: ∩Loss → x", "B: ∩ Loss → x"),
        ("Step 1: ∩Loss → x\nB: in assigned_1: ∩Cpu → y", "Step 1: ∩Loss → x\nB: in assigned_Step1: ∩Cpu → y"),
        ("key=Domain\n规则：\nLoss 中每个 Domain → x", "every POP in Loss → x"),
    ],
)
def test_other_spellings(typed, plain):
    assert plan_of(typed) == plan_of(plain)

"""Prompts as other operators lay them out, and as Word, wikis and chat programs hand them over."""

import json
import re

import pytest

from tests.rules.test_notation import CHINESE, ENGLISH
from tests.support.notation import causes, checked, compiled, plan_of
from whyset.common.serial import to_json
from whyset.rules.facts import Fact
from whyset.rules.printer import print_plan, quote

STEPS = """\
{0}open = Main - Maint
  in open:
  - ∩ Loss → lossy
{1}∩ Cpu → busy
{2}rest = Main - (assigned_{3} ∪ assigned_{4})
  every POP in rest → manual
"""
FACTS = {"Main": "abcd", "Maint": "bc", "Loss": "ab", "Cpu": "c"}
VERDICTS = {"a": ["lossy"], "b": ["manual"], "c": ["busy"], "d": ["manual"]}


def errors(text, **vocabulary):
    return [problem for problem in compiled(text, **vocabulary).problems if problem.severity == "error"]


@pytest.mark.parametrize("indent", ["  ", ""])
@pytest.mark.parametrize(
    "labels",
    [
        "A. |B. |C. |A|B",
        "A、|A.5 |C、|A|A5",
        "（A）|（B）|（C）|A|B",
        "【A】|【B】|【C】|A|B",
        "1. |2. |3. |1|2",
        "①|②|③|1|2",
        "一、|二、|三、|一|2",
        "步骤一 |步骤二\n|步骤三，|步骤一|二",
        "第1步：|第2步 |第3步\n|1|2",
        "Step 1. |Step 2 - |Step 3\n|1|Step2",
        "### A\n|## B\n|#### C\n|A|B",
        "**A**\n|**B**\n|**C:** |A|B",
        "A（基础排查）：|B. 过载排查：|C: 兜底\n|A|B",
        "### 1. Quick checks\n|### 2. Load\n|### 3. Wrap-up\n|1|2",
        "Quick checks: |Load checks: |The rest: |Quick_checks|Loadchecks",
        "1. A: |2. B: |3. C: |A|B",
    ],
)
def test_steps_may_be_labelled_in_many_ways(labels, indent):
    text = STEPS.format(*labels.split("|")).replace("\n  ", f"\n{indent}")
    assert causes(text, **FACTS) == VERDICTS
    assert plan_of(print_plan(plan_of(text))) == plan_of(text)


@pytest.mark.parametrize("numbers", ["1.|-|2.", "1.|1.1|2.", "A.|A.1|B.", "一、|1、|二、"])
def test_the_next_number_ends_the_scope_of_a_numbered_step(numbers):
    rules = "{} in Maint:\n{} ∩ Loss → lossy\n{} ∩ Cpu → busy".format(*numbers.split("|"))
    assert causes(rules, Main="ab", Maint="a", Loss="ab", Cpu="b") == {"a": ["lossy"], "b": ["busy"]}


@pytest.mark.parametrize("numbers", ["1. |2. ", "1. |1. ", "A. |B. ", "a) |b) ", "一、|二、"])
@pytest.mark.parametrize("opening", ["in Maint: first match:", "X: open = Main ∩ Maint\nfirst match:"])
def test_numbers_under_a_heading_are_its_rules(opening, numbers):
    rules = "{}\n{}∩ Loss → lossy\n{}∩ Cpu → busy".format(opening, *numbers.split("|"))
    assert causes(rules, Main="ab", Maint="a", Loss="a", Cpu="ab") == {"a": ["lossy"], "b": []}


def test_a_tag_named_like_a_step_is_a_tag():
    tags = ("Main", "A", "B")
    assert plan_of("(A) ∩ B → x", tags) == plan_of("∩ A ∩ B → x", tags)
    assert errors("A、B → x", tags=tags)


@pytest.mark.parametrize("rules", ["Mobile carriers:\n∩ Loss → a", "A. ∩ Loss → a\nB. 其余：\n每个 POP → b"])
def test_rules_for_all_keys_under_a_title_get_a_warning(rules):
    assert "implied" in [problem.code for problem in compiled(rules).problems]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\u200b\n"),
        ("\n", "\u2028"),
        ("\n", "\v"),
        ("\n", "<br>\n"),
        ("\n", "\\\n"),
        ("Loss", "Lo\u200bss"),
        ('"out"', '"ou\xadt\u200e"'),
        ('"out"', '"out"\ufeff'),
        ("lossy", "lossy&nbsp;"),
        ("assigned_", "assigned\\_"),
        ("→", "-&gt;"),
        ("→", "➡\ufe0f"),
        ("→", "\uf0e0"),
        ("  - ", "\uf0b7\t"),
        ("  - ", "o\t"),
        ("  - ", "  - [ ] "),
        ("  - ", "  - - "),
        ("Main - Maint", "Main \\ Maint"),
        ('"manual"', '"manual”'),
        ("is empty", "= ∅"),
        ("in open:", "For each POP in open:"),
        ("in open:", "among open:"),
        ("in open:", "对于 open："),
        ("in open:", "对 open 中的每个 POP："),
    ],
)
def test_what_pasting_adds_changes_nothing(old, new):
    assert plan_of(ENGLISH.replace(old, new)) == plan_of(ENGLISH)


@pytest.mark.parametrize(
    "prompt",
    [
        re.sub("(?m)^", "> ", CHINESE),
        re.sub(r"(?m)^(?=\w)", "- ", CHINESE),
        CHINESE.replace("规则：", "## 二、根因判定逻辑如下"),
        CHINESE.replace("规则：", "<rules>").replace("输出：按", "</rules>\n<output>按"),
        CHINESE.replace("请归类。\n\n规则：\n", ""),
        CHINESE.replace("规则：", "输入：\n- Main: {...}\n- Loss: 丢包的节点"),
        CHINESE + "格式：POP → 原因1，原因2\n",
        "Input:\nLoss → POPs that lose packets\n" + CHINESE,
    ],
    ids=range(8),
)
def test_a_prompts_sections_may_be_arranged_in_many_ways(prompt):
    assert plan_of(prompt) == plan_of(ENGLISH)


def test_a_second_rules_heading_ends_the_scope():
    rules = "规则：\nin Maint:\n∩ Loss → lossy\n输出：按 POP 分组\n规则：\n∩ Cpu → busy"
    assert causes(rules, Main="a", Cpu="a") == {"a": ["busy"]}


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("if contains out and not in → x", "if contains out and not contains in → x"),
        ('if contains "a" but not "b" and not "c" → x', "if contains a and not contains b and not contains c → x"),
        ("若包含出向而非入向→x", "if contains 出向 and not contains 入向 → x"),
        ("if contains out and not Loss → x", "if contains out and POP ∉ Loss → x"),
    ],
)
def test_contains_one_word_and_not_another(short, full):
    assert plan_of(short) == plan_of(full)


@pytest.mark.parametrize(
    ("rules", "line", "said"),
    [
        ("规则：\n∩ Loss → a\n输出：分组\n补充：∩ Cpu → b", 4, "stands outside the rules"),
        ("∩ Loss → a\nOutput: by POP\nC. x = Main - Loss\nevery POP in x → b", 4, "stands outside the rules"),
        ("∩ Loss → a\n规则：\n∩ Cpu → b", 1, "stands outside the rules"),
        ("in Maint:\n  - ∩ Loss → a\n∩ Cpu → b", 3, "or for all keys"),
        ("- in Maint: ∩ Loss → a\n- ∩ Cpu → b", 2, "or for all keys"),
        ("A (first match):\n### Load\n∩ Loss → a\n∩ Cpu → b", 1, "Step A has no rules"),
        ("A:\n### Load\n∩ Loss → a\nB: every POP in Main - assigned_A → b", 1, "Step A has no rules"),
        ("POPs under repair:\n∩ Loss → a", 1, "reads as a condition"),
        ("### Maint checks\n∩ Loss → a", 1, "reads as a condition"),
        ("A（福建除外）：∩ Loss → a", 1, "福建除外"),
        ("对 Maint 中的每个福建节点：\n∩ Loss → a", 1, "福建节点"),
        ("if contains a or b and not c → x", 1, "which words"),
        ("if contains a and not b and c → x", 1, "which words"),
        ("if Loss or contains a and not b → x", 1, "parentheses"),
        ('if contains "a" and not Repairs → x', 1, "Repairs is not a tag"),
        ("if contains ｏｕｔ → x", 1, 'Write "out"'),
        ("if contains 【out】 → x", 1, 'Write "out"'),
        ("∩ {fj–01} → x", 1, 'Write "fj-01"'),
        ("| ∩ Loss → a |", 1, "can't be a table"),
        ("~~∩ Loss → a~~", 1, "struck-out"),
    ],
)
def test_what_could_be_misread_is_an_error(rules, line, said):
    error = errors(rules)[0]
    assert error.line == line
    assert said in f"{error.message} {error.fix}"


@pytest.mark.parametrize("word", ["a\xa0b", "\u200b", "a\r\n", "&gt;", "<br>", "\\_", "\\u00a0", "a" + " " * 150])
def test_a_quotation_can_hold_what_pasting_would_change(word):
    assert plan_of(f"if contains {quote(word)} → x").rules[0].when.word == word


def test_the_kind_of_a_problem_is_not_in_its_json():
    (problem,) = errors("lossy POPs are bad")
    assert problem.kind == "prose"
    assert list(json.loads(to_json(problem))) == ["severity", "code", "line", "column", "message", "fix", "file"]


@pytest.mark.shared
def test_a_real_prompt_reworded_in_english_gives_its_verdicts(shared):
    reworded = """\
You are the NOC's triage assistant.

**Output format**
One line a POP.

**Steps**
1. If Tag1 is empty, report "all fine" and stop.
2. Planned work: ticketed = Tag1 & TagB
   For each POP in ticketed:
   a) TagB_1 -> 原因12
   b) TagB_2 -> 原因13
3. Quick checks
   fresh = Tag1 - TagB
   For fresh:
   a) TagC -> 原因1; TagD -> 原因2
   b) TagE -> 原因3; TagF -> 原因4
4. deep = fresh - TagG
   Among deep:
   * TagH => 原因5; TagI => 原因6; TagJ => 原因7; TagK => 原因8; TagL => 原因9
   * when it contains KW_in and KW_out, then => 原因10
   * when it contains KW_out but not KW_in and POP is in TagM => 原因11
5. Otherwise -> 需人工确认
"""
    given = json.loads((shared / "examples/operator-facts.json").read_text())
    result = checked(plan_of(reworded, tuple(given)), {name: Fact("fetched", rows) for name, rows in given.items()})
    expected = json.loads((shared / "examples/operator-verdicts.json").read_text())
    assert {key: verdict.causes for key, verdict in result.verdicts.items()} == expected

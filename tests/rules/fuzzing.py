"""Makes rules and runbooks that are nearly right, and says what must hold for any of them."""

import re
from itertools import count

from tests.rules.generated import TAGS, random_facts, random_plan
from tests.support.notation import compiled
from whyset.common.errors import InputError
from whyset.demo.service import Demo
from whyset.rules.grouping import group
from whyset.rules.printer import print_plan
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import Runbook
from whyset.runbooks.reader import parse_runbook

WORDS = [
    *TAGS,
    *"""x y A: B: A. (A) 【B】 1. 2. 一、 ① 步骤一 第2步 Step ### ** ` x= assigned_A assigned_1 POP isp .keys() ∩ ∪ - \\
    ( ) { } [ ] → => ; , . : = != ∈ ∉ " “ ” ' 「 」 \\u00a0 \\n &gt; <br> if in for not and but or every both otherwise
    contains stop report list 若 在 对 中 的 且 但 不 包含 同时 与 为空 输出 并停止 否则 每个
    禁止参与 首个命中 规则： 输入： 输出： Output 对未命中任何原因者： • > # | ０ ² ⑴ İ""".split(),  # noqa: SIM905
    *("is empty", "(first match)", "must not take part in", "Quick checks:", "\n", "\n  - ", "\t", "\u3000", "\u200b"),
    *("\r", "\0", "\u2028", "\ufe0f"),
]
MARKUP = [
    *("---\n", "```", "```sql\n", "```yaml\n", "\n## Tags\n", "\n## Rules\n", "\n### X\n", "\n### \n", "\n## Notes\n"),
    *("by: ", "freshness: ", "window: ", "catalogue: ", "timezone: ", "aliases: ", "impact: ", "main: ", "\n- ", "> "),
    *(
        "&a ",
        "*a",
        "!!python/x ",
        "? ",
        "|\n",
        '"\\ud800"',
        '"\\0"',
        '"\\U99999999"',
        "P1Y",
        "../",
        "%",
        "，",
        "：",
        "    ",
    ),
]
SETS = ["Main", "Main.keys()", *TAGS[1:3], "x", "assigned_A", '{"a", b}', "(%s ∩ %s)", "(%s - %s)", "（%s ∪ %s）"]
TESTS = [
    *("%s", "POP ∈ %s", "POP 不在 %s 中", "%s is empty", "not %t", "(%t and %t)", "(%t 或 %t)", "isp = 移动"),
    *("contains %w", "Main[POP] 同时包含 %w 与 %w", "contains %w and not %w", "不包含 %w"),
]
TEXTS = ["out", "入向", '"a b"', "“丢包（严重）”", r'"\u00a0\\_\"\n"', "「x」", '"&amp;gt;"', '"a\\u200b"', "**in**"]
STATEMENTS = [
    *("∩ %s → %w", "if %t → %w", "若%t则→%w", "%s 中每个 POP → %w", "otherwise → %w", "x = %s", "y = %s - %s"),
    *("in %s:", "对于 %s：", "first match:", "若 %s 为空，输出%w并停止", "%s 禁止参与 A", "对未命中任何原因者："),
]
OPENINGS = ["", "", "", "- ", "  - ", "A: ", "B. ", "1. ", "2) ", "步骤二 ", "### C\n", "Quick checks: ", "D（排查）："]
LABELS = [
    *("{L}:", "{L}.", "{L}、", "({L})", "【{L}】", "### {L}\n", "**{L}**\n", "{L}. 排查：", "{L} (triage):"),
    *("{n}.", "{n}、", "Step {n}.", "步骤{z}", "第{z}步：", "{z}、", "## {n}. Quick checks\n"),
]
BULLETS = ["- ", "", "• ", "\uf0b7\t", "{n}. ", "({n}) ", "{l}) ", "{L}. ", "1. "]


def from_the_grammar(random):
    def expand(text, depth):
        def choose(found):
            choices = {"%s": SETS, "%t": TESTS, "%w": TEXTS}[found[0]]
            return expand(random.choice(choices[:3] if depth > 3 else choices), depth + 1)

        return re.sub("%[stw]", choose, text)

    lines = (random.choice(OPENINGS) + random.choice(STATEMENTS) for _ in range(random.randint(1, 4)))
    return expand("\n".join(lines), 0)


def mutated(random, text, words=WORDS):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(text))
        end = start + random.choice([0, 0, 1, 3, 20])
        other = random.randint(0, len(text))
        piece = random.choice(["", random.choice(words), f" {random.choice(words)} ", text[other : other + 30]])
        text = text[:start] + piece + text[end:]
    return text


def check_rules(text):
    """A plan or an error; and a plan that is printed reads back as itself. Returns whether it compiled."""
    outcome = compiled(text, TAGS)
    assert (outcome.plan is None) == any(problem.severity == "error" for problem in outcome.problems), text
    if outcome.plan:
        assert compiled(print_plan(outcome.plan), TAGS).plan == outcome.plan, text
    return outcome.plan is not None


def fuzz_rules(random):
    text = from_the_grammar(random) if random.random() < 0.7 else print_plan(random_plan(random))
    return check_rules(mutated(random, text) if random.random() < 0.6 else text)


def fuzz_layout(random):
    """However its steps and lists are numbered and indented, a plan gives the same verdicts, or an error."""
    plan, facts = random_plan(random), random_facts(random)
    label, bullet, indent = random.choice(LABELS), random.choice(BULLETS), random.choice(["", "  ", "\t", "\u3000"])
    text = print_plan(plan).replace("  in Main:\n", "\0")
    text = re.sub(r"(?m)^(\S.*:\n)\0", r"\1", text).replace("\0", "  in Main:\n")
    steps = list(dict.fromkeys(statement.step for statement in plan.statements))
    lines, items = [], count(1)
    for line in text.splitlines():
        if line.startswith("  - "):
            lines.append(indent * 2 + _numbered(bullet, next(items)) + line[4:])
            continue
        items = count(1)
        if line.startswith(" ") or not line:
            lines.append(indent + line.strip())
        else:
            number = next(index for index, step in enumerate(steps, 1) if re.match(rf"{re.escape(step)}[ :]", line))
            lines.append(_numbered(label, number) + " first match:" * ("first match" in line))
    text = "\n".join(lines)
    names = {step: _numbered("{L}" if "{L}" in label else "{n}", index) for index, step in enumerate(steps, 1)}
    by_set = {re.sub(r"\W", "", step): name for step, name in names.items()}
    text = re.sub(r"assigned_(\w+)", lambda found: f"assigned_{by_set[found[1]]}", text)
    text = re.sub(r"(?<=take part in ).*", lambda found: "/".join(names[each] for each in found[0].split(" / ")), text)
    if restyled := compiled(text, TAGS).plan:
        assert _causes(restyled, facts) == _causes(plan, facts), text
    return restyled is not None


def fuzz_runbook(random):
    folder = Demo().runbooks
    text = mutated(random, (folder / "pop-error-spike.md").read_text(), random.choice([WORDS, MARKUP, MARKUP]))
    try:
        runbook = parse_runbook(text, "fuzzed.md", lambda name: (folder / "catalogue.md").read_text())
        result = compile_runbook(runbook)
    except InputError:
        return False
    assert compile_runbook(runbook.with_rules(result.notation)).plan == result.plan, text
    assert Runbook.model_validate_json(runbook.model_dump_json()).version == runbook.version, text
    return True


def _numbered(style, number):
    return style.format(n=number, L=chr(64 + number), l=chr(96 + number), z="一二三四五六七八九十"[number - 1])


def _causes(plan, facts):
    return {key: verdict.causes for key, verdict in group(plan, facts).verdicts.items()}

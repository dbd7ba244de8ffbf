"""Compiles an operator's rules to a plan, with every problem found on the way."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from whyset.common.text import fold
from whyset.rules.layout import Layout, Passage, lay_out, passage_warnings
from whyset.rules.lines import read_line, with_labels
from whyset.rules.lint import find_cycle, lint
from whyset.rules.names import Names, Vocabulary
from whyset.rules.place import Place
from whyset.rules.plan import Definition, Hop, InTag, Plan, Rule, Statement, expressions, walk
from whyset.rules.problems import Problem, say
from whyset.rules.reach import MAX_HOPS, Reach
from whyset.rules.statements import MAX_ERRORS, Statements

MAX_RULES = 500

_MAY_BE_A_RULE = re.compile(r"→|->|=>|参与|take part|(?i:\bif\b.*\bthen\b)|(如果|若).*则")


@dataclass(frozen=True)
class Compiled:
    plan: Plan | None
    """None if there is any error."""
    problems: tuple[Problem, ...]
    not_enforced: tuple[Passage, ...] = ()


def compile_rules(lines: Iterable[tuple[int, str]], vocabulary: Vocabulary) -> Compiled:
    """`lines` are numbered as in the file that they come from."""
    layout = lay_out(lines, vocabulary.tag_names)
    if layout.too_large:
        return Compiled(None, (layout.too_large,))
    statements = Statements(Names(vocabulary, layout.rules, layout.passages))
    for line in layout.rules:
        statements.read(line)
    plan = statements.plan()
    strays = {problem.line: problem for problem in stray_rules(layout, vocabulary)}
    warnings = [warning for warning in passage_warnings(layout.passages) if warning.line not in strays]
    problems = [*statements.problems, *strays.values(), *warnings]
    is_sound = not any(problem.severity == "error" for problem in problems)
    if is_sound and (fault := _check_rule_count(plan, layout) or find_cycle(plan) or _check_reach(plan)):
        problems.append(fault)
        is_sound = False
    if is_sound:
        problems += lint(plan)
    problems.sort(key=lambda problem: (problem.line, problem.column))
    return Compiled(plan if is_sound else None, tuple(problems), tuple(layout.passages))


def stray_rules(layout: Layout, vocabulary: Vocabulary) -> Iterator[Problem]:
    """Sound rules that stand outside the rules, such as one added at the end of a prompt, below its 输出."""
    sections = {each.line: each.section for each in layout.passages if _MAY_BE_A_RULE.search(fold(each.text))}
    if not sections:
        return
    lines = with_labels([read_line(each.line, each.text) for each in layout.passages], vocabulary.tag_names)
    names = Names(vocabulary, [*layout.rules, *lines], layout.passages)
    for line in [line for line in lines if line.place.line in sections][:MAX_ERRORS]:
        statements = Statements(names, follows_rules=True)
        statements.read(line)
        section = sections[line.place.line]
        if any(_is_enforceable(each, section) for each in statements.plan().statements):
            message = say("This is a rule, but it stands outside the rules, where nothing is enforced.")
            fix = say("Move it among the rules, or put `Rules:` above it. If it is only an example, reword it.")
            yield Problem.error("not-enforced", Place(line.place.line), message, fix)


def _is_enforceable(statement: Statement, section: str) -> bool:
    if isinstance(statement, Rule) and section == "input" and isinstance(statement.when, InTag):
        # Among the inputs, `TagB → under maintenance` describes the tag.
        return not statement.place.text.startswith(statement.when.tag)
    return not isinstance(statement, Definition)


def _check_rule_count(plan: Plan, layout: Layout) -> Problem | None:
    if len(plan.rules) > MAX_RULES:
        message = say("There are more than {limit} rules.", limit=MAX_RULES)
        return Problem.error("limit", plan.rules[MAX_RULES].place, message, say("Split the runbook."))
    if not plan.rules and not plan.stops:
        place = layout.rules[0].place if layout.rules else Place(1)
        return Problem.error(
            "no-rules", place, say("There are no rules."), say("Add one under `## Rules`: `∩ Tag → cause`.")
        )
    return None


def _check_reach(plan: Plan) -> Problem | None:
    if not (plan.maps and Reach(plan).is_too_far):
        return None
    hopping = (
        each for each in plan.statements for expr in expressions(each) for node in walk(expr) if isinstance(node, Hop)
    )
    message = say("Relations and shares stand more than {limit} deep in one another.", limit=MAX_HOPS)
    return Problem.error("limit", next(hopping).place, message, say("For any distance, write `parent+ ∈ …`."))

"""Compiles an operator's rules to a plan, with every problem found on the way."""

from collections.abc import Iterable
from dataclasses import dataclass

from whyset.rules.layout import Layout, Passage, lay_out, passage_warnings
from whyset.rules.lint import find_cycle, lint
from whyset.rules.names import Names, Vocabulary
from whyset.rules.plan import Place, Plan
from whyset.rules.problems import Problem
from whyset.rules.statements import Statements

MAX_LINES = 1_000
MAX_LINE_CHARACTERS = 20_000
MAX_RULES = 500


@dataclass(frozen=True)
class Compiled:
    plan: Plan | None
    """None if there is any error."""
    problems: tuple[Problem, ...]
    not_enforced: tuple[Passage, ...] = ()


def compile_rules(lines: Iterable[tuple[int, str]], vocabulary: Vocabulary) -> Compiled:
    """`lines` are numbered as in the file that they come from."""
    layout = lay_out(lines)
    if too_large := _check_size(layout):
        return Compiled(None, (too_large,))
    statements = Statements(Names(vocabulary, layout.rules, layout.passages))
    for line in layout.rules:
        statements.read(line)
    plan = statements.plan()
    problems = [*statements.problems, *passage_warnings(layout.passages)]
    is_sound = not any(problem.severity == "error" for problem in problems)
    if is_sound and (fault := _check_rule_count(plan, layout) or find_cycle(plan)):
        problems.append(fault)
        is_sound = False
    if is_sound:
        problems += lint(plan)
    problems.sort(key=lambda problem: (problem.line, problem.column))
    return Compiled(plan if is_sound else None, tuple(problems), tuple(layout.passages))


def _check_size(layout: Layout) -> Problem | None:
    if len(layout.rules) > MAX_LINES:
        message = f"The rules have more than {MAX_LINES:,} lines."
        return Problem.error("limit", layout.rules[MAX_LINES].place, message, "Split the runbook.")
    for line in layout.rules:
        if len(line.place.text) > MAX_LINE_CHARACTERS:
            message = f"This line has more than {MAX_LINE_CHARACTERS:,} characters."
            return Problem.error("limit", line.place, message, "Make a long list of keys a tag.")
    return None


def _check_rule_count(plan: Plan, layout: Layout) -> Problem | None:
    if len(plan.rules) > MAX_RULES:
        message = f"There are more than {MAX_RULES} rules."
        return Problem.error("limit", plan.rules[MAX_RULES].place, message, "Split the runbook.")
    if not plan.rules and not plan.stops:
        place = layout.rules[0].place if layout.rules else Place(1)
        return Problem.error("no-rules", place, "There are no rules.", "Add one under `## Rules`: `∩ Tag → cause`.")
    return None

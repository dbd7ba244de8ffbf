"""Writes one more tag and rule into a runbook's text, and leaves every other line as its author wrote it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from whyset.authoring.conditions import Condition
from whyset.common.errors import InputError
from whyset.i18n import Words
from whyset.rules.plan import Plan, Rule
from whyset.rules.printer import print_set, quote
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import parse_runbook, tidy_lines, with_notation, with_tag_written

_BULLET = re.compile(r"\s*(?:[-*+•]\s*)?")


def amended(
    base: CompiledRunbook, condition: Condition, cause: str, actor: str, left_with: Sequence[str] | None
) -> CompiledRunbook:
    """The rule is for unexplained keys, which so far are `left_with` a catch-all's cause or none. With None, for all.

    Prose stays as it is, and the rule joins its reading. Raises InputError.
    """
    runbook, say = base.runbook, Words(base.language)
    lines = tidy_lines(runbook.text, runbook.file)
    if condition.tag:
        tag = f"### {condition.tag}\n{condition.description}\n```sql\n{condition.sql}\n```"
        lines = with_tag_written(lines, tag, runbook.file)
    tagged = _reread(lines, runbook)
    plain = tagged
    if runbook.translation:
        tagged = tagged.model_copy(update={"translation": runbook.translation})
        plain = tagged.with_rules(base.notation).model_copy(update={"tags": tagged.with_proposed_tags().tags})
        lines = base.notation.splitlines()
    fault = "It would change what the other rules mean."
    for edited in _ways(
        lines, plain, compile_runbook(plain, base.plan.causes).plan, condition.test, cause, left_with, say
    ):
        try:
            written = (
                with_notation(tagged, "\n".join(edited), actor) if runbook.translation else _reread(edited, runbook)
            )
            new = compile_runbook(written, base.plan.causes)
        except RunbookError as error:
            fault = " ".join(f"{each.message} {each.fix}" for each in error.problems if each.severity == "error")
            continue
        if _only_adds_a_rule(base.plan, new.plan):
            return new
    by_hand = f"if {condition.test} → {quote(cause)}" + (
        condition.tag and f"\nand the tag {condition.tag}:\n{condition.sql}"
    )
    raise InputError(f"The rule can't be fitted into {runbook.name}. {fault} Add it by hand:\n{by_hand}")


def _reread(lines: list[str], before: Runbook) -> Runbook:
    """The catalogue's tags, and approved SQL that a model wrote, are not in the text."""
    kept = {tag.name: tag for tag in before.tags if tag.catalogue or tag.sql_by}
    stubs = "\n".join(f"### {name}" for name, tag in kept.items() if tag.catalogue)
    read = parse_runbook("\n".join(lines).rstrip() + "\n", before.file, lambda _: stubs)
    return read.model_copy(update={"tags": tuple(kept.get(tag.name, tag) for tag in read.tags)})


def _ways(
    lines: list[str], runbook: Runbook, plan: Plan, test: str, cause: str, left_with: Sequence[str] | None, say: Words
) -> Iterator[list[str]]:
    """The plainest first. Which of them keeps the meaning depends on the lines around."""
    catch_alls = [plan.rules[place] for place in sorted(plan.catch_alls)]
    rule = say("if {test} → {cause}", test=test, cause=quote(cause))
    if last := next((each for each in catch_alls if each.cause in (left_with or ())), None):
        at = last.place.line - 1
        yield from (
            [*lines[:at], *new, *lines[at + 1 :]] for new in _in_place_of(lines[at], last, plan, test, rule, say)
        )
        return
    steps = {each.step for each in plan.statements}
    step = next(name for number in count(1) if (name := f"{say('Adopted')}{number if number > 1 else ''}") not in steps)
    if left_with is not None:
        end = runbook.rules[-1][0]
        yield [*lines[:end], "", f"{step}: {say('otherwise {rule}', rule=rule)}", *lines[end:]]
    for at in (*(each.place.line - 1 for each in catch_alls), runbook.rules[-1][0], runbook.rules[0][0] - 1):
        yield [*lines[:at], f"{step}: {rule}", "", *lines[at:]]


def _in_place_of(line: str, last: Rule, plan: Plan, test: str, rule: str, say: Words) -> Iterator[list[str]]:
    margin = line[: len(line) - len(line.lstrip())]
    head = line[: line.rfind(last.place.text)] if last.place.text in line else margin
    below = head if _BULLET.fullmatch(head) else margin + "  "
    if last.otherwise:
        yield [head + say("otherwise {rule}", rule=rule), below + line[len(head) :]]
        return
    scope = print_set(last.scope if last.when is None else last.when, plan.key)
    bullet, leftover = " " * len(below) + "- ", quote(last.cause)
    opening = [head + say("in {scope}:", scope=scope), bullet + rule]
    yield [*opening, bullet + say("otherwise → {cause}", cause=leftover)]
    yield [*opening, below + f"every {plan.key} in ({scope}) - ({test}) → {leftover}"]


def _only_adds_a_rule(old: Plan, new: Plan) -> bool:
    def explaining(plan: Plan) -> list[object]:
        return [replace(rule, step="") for place, rule in enumerate(plan.rules) if place not in plan.catch_alls]

    def rest(plan: Plan) -> object:
        leftovers = [plan.rules[place].cause for place in sorted(plan.catch_alls)]
        return plan.main, leftovers, {name: each.of for name, each in plan.definitions.items()}, len(plan.stops)

    before, after = explaining(old), explaining(new)
    return rest(old) == rest(new) and any(before == [*after[:at], *after[at + 1 :]] for at in range(len(after)))

"""Writes one more tag and rule into a runbook's text, and leaves every other line as its author wrote it."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count

from whyset.authoring.conditions import Condition
from whyset.common.errors import InputError
from whyset.common.files import front_matter_of
from whyset.common.text import fold
from whyset.i18n import Words
from whyset.rules.plan import Plan, Rule
from whyset.rules.printer import print_set, quote
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.non_sql import as_markdown
from whyset.runbooks.reader import parse_runbook, tidy_lines, with_tag_written
from whyset.runbooks.readings import with_notation

_PLACES_TRIED = 30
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
        tag = f"### {condition.tag}\n{condition.description}\n{as_markdown(condition.sql)}"
        lines = with_tag_written(lines, tag, runbook.file)
    if condition.culprit and cause not in runbook.causes:
        lines = _with_culprit(lines, cause, condition.culprit)
    plain = tagged = _reread(lines, runbook)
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
        if not _only_adds_a_rule(base.plan, new.plan):
            continue
        if left_with is None and (blind := _blind_catch_all(new.plan, cause)):
            return amended(new, Condition(condition.test), cause, actor, [blind.cause])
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
    # Ahead of the step that takes what is left, wherever that begins.
    last_line = catch_alls[0].place.line if catch_alls else runbook.rules[-1][0] + 1
    ahead = [line - 1 for line, _ in reversed(runbook.rules) if line <= last_line][:_PLACES_TRIED]
    for at in (last_line - 1, *ahead, runbook.rules[0][0] - 1):
        yield [*lines[:at], f"{step}: {rule}", "", *lines[at:]]


def _in_place_of(line: str, last: Rule, plan: Plan, test: str, rule: str, say: Words) -> Iterator[list[str]]:
    margin = line[: len(line) - len(line.lstrip())]
    head = line[: line.rfind(last.place.text)] if last.place.text in line else margin
    below = head if _BULLET.fullmatch(head) else margin + "  "
    if last.otherwise:
        first = rule if len(plan.rules) == 1 else say("otherwise {rule}", rule=rule)
        # Where it isn't indented further, the catch-all may begin a step of its own.
        yield from ([head + first, indent + line[len(head) :]] for indent in (below, margin + "  "))
        return
    scope = print_set(last.scope if last.when is None else last.when, plan.key)
    bullet, leftover = " " * len(below) + "- ", quote(last.cause)
    opening = [head + say("in {scope}:", scope=scope), bullet + rule]
    yield [*opening, bullet + say("otherwise → {cause}", cause=leftover)]
    yield [*opening, below + f"every {plan.key} in ({scope}) - ({test}) → {leftover}"]


def _only_adds_a_rule(old: Plan, new: Plan) -> bool:
    def explaining(plan: Plan) -> list[Rule]:
        return [rule for place, rule in enumerate(plan.rules) if place not in plan.catch_alls]

    def rest(plan: Plan) -> object:
        leftovers = [(plan.rules[place].step, plan.rules[place].cause) for place in sorted(plan.catch_alls)]
        return plan.main, leftovers, plan.definitions, plan.stops, plan.first_match

    before, after = explaining(old), explaining(new)
    return rest(old) == rest(new) and any(before == [*after[:at], *after[at + 1 :]] for at in range(len(after)))


def _blind_catch_all(plan: Plan, cause: str) -> Rule | None:
    """One that would take a key although a rule of another step has given it this cause."""
    for place in sorted(plan.catch_alls):
        own = [rule for rule in plan.rules[: place + 1] if rule.step == plan.rules[place].step]
        if not (own[0].otherwise and any(rule.cause == cause for rule in plan.rules[:place])):
            return plan.rules[place]
    return None


def _with_culprit(lines: list[str], cause: str, culprit: str) -> list[str]:
    """Only where the front matter has no `causes`, or lists them a line each."""
    span = front_matter_of([fold(line).strip() for line in lines])
    end = span.stop if span else 0
    entry = f"{json.dumps(cause, ensure_ascii=False)}: {{culprit: {culprit}}}"
    if (at := next((at for at, line in enumerate(lines[:end]) if line.startswith("causes")), None)) is None:
        return [*lines[:end], "causes:", f"  {entry}", *lines[end:]]
    margin = lines[at + 1][: -len(lines[at + 1].lstrip())]
    return [*lines[: at + 1], margin + entry, *lines[at + 1 :]] if lines[at].strip() == "causes:" and margin else lines

"""Applies the sentences that change other rules: exceptions, restrictions, priorities and "otherwise, if"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from whyset.planner.prose import wording
from whyset.planner.prose.assembling import Written
from whyset.planner.prose.reading import Reading
from whyset.rules.plan import AllOf, AnyOf, Expr, InTag, Not, Plan, Rule
from whyset.rules.printer import print_rule


class Amendments:
    """`plan` was compiled from `lines`, numbered from 0 in their order."""

    def __init__(self, plan: Plan, lines: Sequence[Written]) -> None:
        self._plan, self._lines = plan, lines
        self._added: dict[int, list[Expr]] = defaultdict(list)
        self.changed_by: dict[Reading, list[int]] = defaultdict(list)

    def apply(self, readings: Sequence[Reading]) -> None:
        for reading in readings:
            if reading.when and reading.role in ("exception", "restriction"):
                for index in self._targets(reading):
                    self._add(index, _negated(reading.when) if reading.role == "exception" else reading.when, reading)
        # Exceptions come first, so that a cause which a key is spared displaces no other.
        holds = [self._holds(index) for index in range(len(self._plan.rules))]
        for index, (reading, ahead) in self._outranked(readings).items():
            for other in sorted(ahead):
                if holds[other] is None:
                    raise reading.not_understood("puts a catch-all above another rule.", "Rank rules with conditions.")
                self._add(index, _negated(holds[other] or InTag(self._plan.main)), reading)

    def line_of(self, index: int) -> Written:
        return self._lines[self._plan.rules[index].place.line]

    def notation(self, index: int) -> str:
        rule = self._plan.rules[index]
        # `every POP in rest` names its set in the text that is replaced.
        own = rule.when or (rule.scope if rule.scope != InTag(self._plan.main) else None)
        return print_rule(replace(rule, when=_all([own, *self._added[index]])), self._plan.key)

    def rewrite(self) -> None:
        """Only the changed rule's own text is replaced, so it stays in its step and scope."""
        for index in sorted((index for index, added in self._added.items() if added), reverse=True):
            line, place = self.line_of(index), self._plan.rules[index].place
            start = line.text.index(place.text, place.column - 1)
            line.text = line.text[:start] + self.notation(index) + line.text[start + len(place.text) :]

    def _add(self, index: int, condition: Expr, reading: Reading) -> None:
        if self._plan.rules[index].otherwise:
            raise reading.not_understood("changes an “otherwise” rule.", "Give those keys a cause in a rule above it.")
        self._added[index].append(condition)
        if index not in self.changed_by[reading]:
            self.changed_by[reading].append(index)

    def _holds(self, index: int) -> Expr | None:
        rules = self._plan.rules
        rule = rules[index]
        if rule.otherwise:
            return None
        is_ordered = rule.step in self._plan.first_match
        ahead = [self._matches(other) for other in range(index) if is_ordered and rules[other].step == rule.step]
        return _all([self._matches(index), *map(_negated, ahead)])

    def _matches(self, index: int) -> Expr:
        rule, everywhere = self._plan.rules[index], InTag(self._plan.main)
        return _all([rule.scope if rule.scope != everywhere else None, rule.when, *self._added[index]]) or everywhere

    def _before(self, reading: Reading) -> list[int]:
        def stands_before(line: Written) -> bool:
            column = line.reading.place.column if line.reading else 0
            return (line.number, column) < (reading.place.line, reading.place.column)

        return [index for index in range(len(self._plan.rules)) if stands_before(self.line_of(index))]

    def _giving(self, cause: str) -> list[int]:
        return [index for index, rule in enumerate(self._plan.rules) if rule.cause == cause]

    def _targets(self, reading: Reading) -> list[int]:
        if reading.about:
            return [index for cause in reading.about for index in self._giving(cause)]
        before = self._before(reading)
        if not before:
            raise reading.not_understood("is an exception, but no rule stands before it.", "Move it below its rule.")
        on_its_line = [index for index in before if self.line_of(index).number == reading.place.line]
        says_all, says_last = reading.has(wording.EVERY_RULE), reading.has(wording.THE_LAST_RULE)
        if says_all and not says_last and reading.has(wording.RULES):
            return before if reading.has(wording.ABOVE) else list(range(len(self._plan.rules)))
        if len(before) == 1:
            return before
        if not says_all and (says_last or len(on_its_line) == 1 < len(before)):
            return before[-1:]
        cause = self._plan.rules[before[-1]].cause
        question = f"is this an exception to “{cause}” alone, or to every rule?"
        raise reading.ambiguous(question, f"“{cause}” does not apply to …", "… are exempt from all rules")

    def _outranked(self, readings: Sequence[Reading]) -> dict[int, tuple[Reading, set[int]]]:
        """For each rule, the rules that take a key before it does, and a sentence that says so."""
        rules = self._plan.rules
        ahead: dict[int, set[int]] = defaultdict(set)
        said_by: dict[int, Reading] = {}

        def rank(higher: Sequence[int], lower: Sequence[int], reading: Reading) -> None:
            for index in lower:
                if not rules[index].otherwise or reading.role == "priority":
                    ahead[index] |= set(higher)
                    said_by[index] = reading
                    self.changed_by[reading] += [index] * (index not in self.changed_by[reading])

        for reading in readings:
            if reading.role == "priority":
                for higher, lower in pairwise(reading.about):
                    rank(self._giving(higher), self._giving(lower), reading)
            elif reading.role == "first-match":
                for index in range(1, len(rules)):
                    rank(range(index), [index], reading)
            elif reading.role == "otherwise" and reading.when:
                own = next(index for index in range(len(rules)) if self.line_of(index).reading is reading)
                rank(_in_step(rules, own) or range(own), [own], reading)
        try:
            order = list(TopologicalSorter(ahead).static_order())
        except CycleError as error:
            causes = " and ".join(dict.fromkeys(f"“{rules[index].cause}”" for index in error.args[1]))
            question = f"{causes} are each ranked above the other. Which wins?"
            raise said_by[error.args[1][0]].ambiguous(question, "the one order", "the other") from None
        for index in order:
            ahead[index] |= {further for other in list(ahead[index]) for further in ahead[other]}
        return {index: (reading, ahead[index]) for index, reading in said_by.items()}


def _in_step(rules: Sequence[Rule], index: int) -> list[int]:
    return [other for other in range(index) if rules[other].step == rules[index].step]


def _negated(expr: Expr) -> Expr:
    if isinstance(expr, AnyOf):
        return AllOf(tuple(map(_negated, expr.parts)))
    return expr.of if isinstance(expr, Not) else Not(expr)


def _all(conditions: Sequence[Expr | None]) -> Expr | None:
    parts = [part for each in conditions if each for part in (each.parts if isinstance(each, AllOf) else (each,))]
    unique = tuple(dict.fromkeys(parts))
    return AllOf(unique) if len(unique) > 1 else next(iter(unique), None)

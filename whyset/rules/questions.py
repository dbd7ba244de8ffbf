"""The checker's own reading of a plan. It shares no evaluation code with the evaluator.

An expression's answers are a column: one big integer, with a byte for each key.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from graphlib import TopologicalSorter
from itertools import compress
from operator import and_, or_
from typing import assert_never

from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Compare,
    Contains,
    DimensionIn,
    Expr,
    Fires,
    InSet,
    InTag,
    IsEmpty,
    KeyIn,
    Matches,
    Minus,
    Not,
    Plan,
    Portion,
    Quorum,
    Reference,
    Related,
    Rule,
    SameRow,
    Stop,
    Within,
    expressions,
    walk,
)
from whyset.rules.recount import Answer, KeyRows, holds, portion_answers, rational, related_answers
from whyset.rules.terms import Constant, Param, Term

# The low bit says that it may hold, and the high bit that it does. So "and" is &, and "or" is |.
NO, UNKNOWN, YES = 0, 1, 3
_CODES: dict[Answer, int] = {False: NO, None: UNKNOWN, True: YES}
_ANSWERS = {code: answer for answer, code in _CODES.items()}


class Questions:
    def __init__(
        self, plan: Plan, facts: Facts, keys: Sequence[str] | None = None, home: "Questions | None" = None
    ) -> None:
        """About the alerting keys; or, asked from `home`, about any others."""
        self._plan, self._facts, self._home = plan, facts, home or self
        self._main = facts[plan.main]
        if home:
            whole = self._main.unfiltered or self._main
            self._main = replace(whole, covered=frozenset(whole.rows)) if whole.incomplete else whole
        self.keys = sorted(self._main.rows) if keys is None else keys
        self._ones = int.from_bytes(b"\1" * len(self.keys))
        self._columns: dict[Expr, int] = {}
        self._bytes: dict[Expr, bytes] = {}

    def answers(self, expr: Expr) -> bytes:
        if expr not in self._bytes:
            self._bytes[expr] = self._column(expr).to_bytes(len(self.keys))
        return self._bytes[expr]

    def those(self, expr: Expr, answer: int) -> list[str]:
        answers = self.answers(expr)
        is_wanted = bytes(each == answer for each in range(256))
        return list(compress(self.keys, answers.translate(is_wanted))) if answer in answers else []

    def rules_ahead_of(self, index: int) -> list[int]:
        rules = self._plan.rules
        same_step = [each for each in self._rules_of(rules[index].step) if each < index]
        if not rules[index].otherwise:
            return same_step if rules[index].step in self._plan.first_match else []
        goes_on_a_chain = not same_step or (rules[same_step[0]].otherwise and rules[same_step[0]].when is not None)
        return list(range(index)) if goes_on_a_chain else same_step

    @cached_property
    def stops_before(self) -> list[list[Stop]]:
        """For each rule."""
        found, stops = [], list[Stop]()
        for statement in self._plan.statements:
            if isinstance(statement, Stop):
                stops = [*stops, statement]
            elif isinstance(statement, Rule):
                found.append(stops)
        return found

    def _column(self, expr: Expr) -> int:
        match expr:
            case Not(of):
                inner = ~self._column(of)
                return (inner & self._ones) << 1 | (inner >> 1) & self._ones
            case AnyOf(parts):
                return reduce(or_, map(self._column, parts), 0)
            case AllOf(parts):
                return reduce(and_, map(self._column, parts), YES * self._ones)
            case Minus(parts):
                return self._column(AllOf((parts[0], Not(AnyOf(parts[1:])))))
        if expr not in self._columns:
            if isinstance(expr, Reference):
                self._work_up_to(expr)
            else:
                self._columns[expr] = self._atom(expr)
        return self._columns[expr]

    def _work_up_to(self, wanted: Reference) -> None:
        """In order, since a chain of sets can be longer than the stack."""
        needs: dict[Reference, list[Reference]] = {}
        meant: dict[Reference, Expr] = {}
        pending = [wanted]
        while pending:
            if (reference := pending.pop()) not in needs:
                meant[reference] = self._meaning(reference)
                used = (
                    node
                    for node in walk(meant[reference], same_key=self._home is not self)
                    if isinstance(node, Reference)
                )
                needs[reference] = [each for each in used if each not in self._columns]
                pending += needs[reference]
        for reference in TopologicalSorter(needs).static_order():
            self._columns[reference] = self._column(meant[reference])

    def _meaning(self, reference: Reference) -> Expr:
        match reference:
            case InSet(name):
                return self._plan.definitions[name].of
            case Assigned(step):
                return AllOf((InTag(self._plan.main), AnyOf(tuple(map(Fires, self._rules_of(step))))))
            case Matches(index):
                return AllOf(expressions(self._plan.rules[index]))
            case Fires(index):
                stops = (stop.when for stop in self.stops_before[index])
                return Minus((Matches(index), *stops, *map(Matches, self.rules_ahead_of(index))))
            case _:
                assert_never(reference)

    def _atom(
        self,
        expr: InTag
        | Contains
        | DimensionIn
        | KeyIn
        | IsEmpty
        | Compare
        | Within
        | SameRow
        | Quorum
        | Portion
        | Related,
    ) -> int:
        match expr:
            case InTag(tag):
                fact = self._fact(tag)
                return self._where_known(fact, YES * int.from_bytes(bytes(map(fact.rows.__contains__, self.keys))))
            case Contains(tag, word):
                fact = self._fact(tag)
                found = {
                    key: word in detail or (None if key in fact.doubtful else False)
                    for key, detail in fact.rows.items()
                }
                return self._where_known(fact, _packed(found.get(key, False) for key in self.keys))
            case DimensionIn(dimension, values):
                fact = self._fact(dimension)
                return self._where_known(fact, _packed(_has_one_of(values, fact, key) for key in self.keys))
            case KeyIn(keys):
                return _packed(map(set(keys).__contains__, self.keys))
            case IsEmpty(of):
                return self._is_empty(of) * self._ones
            case Compare() | Within() | SameRow():
                return _packed(
                    KeyRows(key, self._fact, self._plan.params, partial(self._answer_at, place)).answer(expr)
                    for place, key in enumerate(self.keys)
                )
            case Quorum(operator, bound, parts):
                wanted, rows = self._number(bound), list(zip(*map(self.answers, parts), strict=True))
                outcomes = {
                    row: holds(operator, (row.count(YES), len(row) - row.count(NO)), (wanted, wanted))
                    for row in set(rows)
                }
                return _packed(map(outcomes.__getitem__, rows))
            case Related(relation, of):
                return _packed(related_answers(expr, self._fact(relation), self.keys, partial(self._of_others, of)))
            case Portion(of=of, by=by, bound=bound):
                facts = [self._fact(name) for name in by]
                return _packed(
                    portion_answers(expr, facts, self._number(bound), self.keys, partial(self._of_others, of))
                )
            case _:
                assert_never(expr)

    def _fact(self, name: str) -> Fact:
        return self._main if name == self._plan.main else self._facts.get(name, SKIPPED)

    def _where_known(self, fact: Fact, column: int) -> int:
        if fact.state == "fetched" and fact.covered is None and not fact.no_data:
            return column
        known = int.from_bytes(bytes(map(fact.covers, self.keys)))
        return column & YES * known | self._ones ^ known

    def _is_empty(self, of: Expr) -> int:
        if isinstance(of, InTag):
            fact = self._facts.get(of.tag, SKIPPED)
            return NO if fact.rows else YES if fact.state == "fetched" and fact.covered is None else UNKNOWN
        answers = self._home.answers(of)
        return NO if YES in answers else UNKNOWN if UNKNOWN in answers else YES

    def _answer_at(self, place: int, expr: Expr) -> Answer:
        return _ANSWERS[self.answers(expr)[place]]

    def _of_others(self, expr: Expr, keys: list[str]) -> dict[str, Answer]:
        answers = Questions(self._plan, self._facts, keys, self._home).answers(expr)
        return {key: _ANSWERS[code] for key, code in zip(keys, answers, strict=True)}

    def _number(self, term: Term) -> object:
        constant = self._plan.params[term.name] if isinstance(term, Param) else term
        assert isinstance(constant, Constant)
        return rational(constant.value)

    def _rules_of(self, step: str) -> list[int]:
        return [index for index, rule in enumerate(self._plan.rules) if rule.step == step]


def _packed(answers: Iterable[Answer]) -> int:
    return int.from_bytes(bytes(map(_CODES.__getitem__, answers)))


def _has_one_of(wanted: Sequence[str], dimension: Fact, key: str) -> Answer:
    """A key whose rows disagree has one of its values, and nobody knows which."""
    found = {value in wanted for value in dimension.rows[key].split("\n")} if key in dimension.rows else {False}
    return None if key in dimension.doubtful and len(found) > 1 else True in found

"""The checker's own sums: what the rows say of a test, worked out again with none of the evaluator's code.

An answer is True, False, or None for unknown. A number is a Fraction, and one that is only bounded a pair of them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product
from typing import Any, assert_never

from whyset.rules.facts import Fact
from whyset.rules.plan import (
    MAX_ROW_CHOICES,
    AllOf,
    AnyOf,
    Compare,
    Expr,
    Portion,
    Related,
    RowTest,
    SameRow,
    Within,
    pairing,
    row_tags,
)
from whyset.rules.terms import Aggregate, Arithmetic, Constant, Field, Param, RowCount, Term, tags_of_rows

Answer = bool | None
Row = Mapping[str, Any] | None
AskOthers = Callable[[list[str]], Mapping[str, Answer]]

_NOTHING = object()


def some(answers: Iterable[Answer]) -> Answer:
    found: Answer = False
    for answer in answers:
        if answer:
            return True
        found = None if answer is None else found
    return found


def every(answers: Iterable[Answer]) -> Answer:
    return _denied(some(map(_denied, answers)))


def _denied(answer: Answer) -> Answer:
    return None if answer is None else not answer


def rational(value: Any) -> Any:
    return Fraction(*Decimal(str(value)).as_integer_ratio()) if type(value) is float else value


def holds(operator: str, left: tuple[Any, Any], right: tuple[Any, Any]) -> Answer:
    """Each side lies somewhere from its first value to its second."""
    (low, high), (other_low, other_high) = left, right
    if operator in (">", ">="):
        return holds(operator.replace(">", "<"), right, left)
    if operator == "<":
        return True if high < other_low else False if low >= other_high else None
    if operator == "<=":
        return True if high <= other_low else False if low > other_high else None
    is_equal = (
        True if low == high == other_low == other_high else False if high < other_low or other_high < low else None
    )
    return is_equal if operator == "=" else _denied(is_equal)


class KeyRows:
    """One key's rows, and the tests of them."""

    def __init__(
        self, key: str, fact_of: Callable[[str], Fact], params: Mapping[str, Constant], ask: Callable[[Expr], Answer]
    ) -> None:
        self._key, self._fact_of, self._params, self._ask = key, fact_of, params, ask
        self._totals: dict[Aggregate, Any] = {}

    def answer(self, test: RowTest) -> Answer:
        tags = row_tags(test)
        options: list[Sequence[Row]] = [[{}] if (rows := self._rows(tag)) is None else rows or [None] for tag in tags]
        if link := pairing(test):
            return self._paired(test, link, dict(zip(tags, options, strict=True)))
        if math.prod(map(len, options)) > max([MAX_ROW_CHOICES, *map(len, options)]):
            return None
        return some(self._holds(test, dict(zip(tags, rows, strict=True))) for rows in product(*options))

    def _rows(self, tag: str) -> list[Row] | None:
        fact = self._fact_of(tag)
        if fact.covers(self._key) and self._key not in fact.rows:
            return []
        if not fact.covers(self._key) or fact.records is None:
            return None
        return [dict(zip(fact.fields, record, strict=True)) for record in fact.records.get(self._key, ())]

    def _holds(self, expr: Expr, rows: Mapping[str, Row]) -> Answer:
        if isinstance(expr, AllOf | SameRow | AnyOf) and row_tags(expr):
            return (some if isinstance(expr, AnyOf) else every)(self._holds(part, rows) for part in expr.parts)
        if not isinstance(expr, Compare | Within):
            return self._ask(expr)
        left, right = self._value(expr.left, rows), self._value(expr.right, rows)
        if left is _NOTHING or right is _NOTHING:
            return False
        if left is None or right is None:
            return None
        if isinstance(expr, Within):
            if isinstance(left, tuple) or isinstance(right, tuple):
                return None
            ahead, behind = self._leeway(expr)
            return bool(right - ahead <= left <= right + behind)
        if expr.operator in ("contains", "lacks"):
            return (right in left) == (expr.operator == "contains")
        return holds(expr.operator, *(each if isinstance(each, tuple) else (each, each) for each in (left, right)))

    def _leeway(self, test: Within) -> tuple[Any, Any]:
        span = self._value(test.span, {})
        return 0 if test.side == "after" else span, 0 if test.side == "before" else span

    def _paired(self, test: RowTest, link: Compare | Within, options: Mapping[str, Sequence[Row]]) -> Answer:
        parts = test.parts if isinstance(test, SameRow) else ()

        def side(term: Term) -> list[tuple[Answer, Any]]:
            (tag,) = tags_of_rows(term)
            own = [part for part in parts if row_tags(part) == (tag,)]
            rated = (
                (every(self._holds(part, {tag: row}) for part in own), self._value(term, {tag: row}))
                for row in options[tag]
            )
            return [(passes, value) for passes, value in rated if passes is not False and value is not _NOTHING]

        sides = side(link.left), side(link.right)
        if self._meet(link, *([value for passes, value in each if passes and value is not None] for each in sides)):
            return True
        lefts, rights = ([value for _, value in each] for each in sides)
        return (
            None if lefts and rights and (None in lefts or None in rights or self._meet(link, lefts, rights)) else False
        )

    def _meet(self, link: Compare | Within, lefts: list[Any], rights: list[Any]) -> bool:
        if not (lefts and rights):
            return False
        if isinstance(link, Within):
            (ahead, behind), lefts, rights = self._leeway(link), sorted(lefts), sorted(rights)
            while lefts and rights:
                if lefts[-1] > rights[-1] + behind:
                    lefts.pop()
                elif lefts[-1] < rights[-1] - ahead:
                    rights.pop()
                else:
                    return True
            return False
        if link.operator == "=":
            return not set(lefts).isdisjoint(rights)
        ends = ((min(lefts), max(rights)), (max(lefts), min(rights)))
        return any(holds(link.operator, (left, left), (right, right)) for left, right in ends)

    def _value(self, term: Term, rows: Mapping[str, Row]) -> Any:
        match term:
            case Field(tag, name):
                return _NOTHING if (row := rows[tag]) is None else rational(row.get(name))
            case Constant(value):
                return rational(value)
            case Param(name):
                return rational(self._params[name].value)
            case RowCount(tag):
                return None if (found := self._rows(tag)) is None else len(found)
            case Aggregate():
                if term not in self._totals:
                    self._totals[term] = self._total(term)
                return self._totals[term]
            case Arithmetic(sign, first, second):
                left, right = self._value(first, rows), self._value(second, rows)
                if left is _NOTHING or right is _NOTHING:
                    return _NOTHING
                if not all(isinstance(each, int | Fraction) for each in (left, right)) or (sign, right) == ("/", 0):
                    return None
                if sign in "+-":
                    return left + right if sign == "+" else left - right
                return left * right if sign == "*" else Fraction(left) / right
            case _:
                assert_never(term)

    def _total(self, term: Aggregate) -> Any:
        (tag,) = tags_of_rows(term.of)
        if (rows := self._rows(tag)) is None:
            return None
        if not rows:
            return 0 if term.function == "sum" else _NOTHING
        values = sorted(value for row in rows if (value := self._value(term.of, {tag: row})) is not None)
        is_complete = len(values) == len(rows)
        if values and term.function == "max":
            return values[-1] if is_complete else (values[-1], math.inf)
        if values and term.function == "min":
            return values[0] if is_complete else (-math.inf, values[0])
        return Fraction(sum(values)) / (len(rows) if term.function == "avg" else 1) if is_complete else None


def related_answers(test: Related, relation: Fact, keys: Sequence[str], ask: AskOthers) -> list[Answer]:
    links: dict[str, set[str] | None] = {}
    frontier = set(keys)
    while frontier:
        for key in frontier:
            links[key] = set(relation.rows.get(key, "").split("\n")) - {"", key} if relation.covers(key) else None
        reached = {other for key in frontier for other in links[key] or ()} if test.at_any_distance else set()
        frontier = {key for key in reached if key not in links}
    answers = ask(list({other for each in links.values() for other in each or ()}))
    askers: defaultdict[str, list[str]] = defaultdict(list)
    for key, others in links.items():
        for other in others or ():
            askers[other].append(key)

    def finding(wanted: Iterable[str]) -> set[str]:
        """Each wanted key is handed back along the links, until a key holds two that are not itself."""
        held: defaultdict[str, set[str]] = defaultdict(set)
        for origin in wanted:
            stack = list(askers[origin])
            while stack:
                if (key := stack.pop()) != origin and origin not in held[key] and len(held[key]) < 2:
                    held[key].add(origin)
                    stack += askers[key] if test.at_any_distance else ()
        return {key for key, origins in held.items() if origins}

    decided = finding(key for key, answer in answers.items() if answer is (not test.every))
    blind = {key for key, others in links.items() if others is None}
    doubted = blind | finding(
        [key for key in answers if answers[key] is None or (test.at_any_distance and key in blind)]
    )
    return [
        not test.every if key in decided else None if key in doubted else test.every and bool(links[key])
        for key in keys
    ]


def portion_answers(
    test: Portion, dimensions: Sequence[Fact], bound: Any, keys: Sequence[str], ask: AskOthers
) -> list[Answer]:
    if not all(fact.is_whole for fact in dimensions):
        return [None] * len(keys)

    def is_placed(key: str) -> bool:
        return all(fact.covers(key) and key not in fact.doubtful for fact in dimensions)

    def places(key: str) -> set[tuple[str | None, ...]]:
        """None stands for any value."""
        values = (fact.rows[key].split("\n") if fact.covers(key) else [None] for fact in dimensions)
        return set(product(*values)) if all(key in fact.rows for fact in dimensions) else set()

    def patterns(group: tuple[str | None, ...]) -> Iterable[tuple[str | None, ...]]:
        return product(*((value, None) for value in group))

    own = {key: places(key) for key in keys if is_placed(key)}
    groups = {group for each in own.values() for group in each}
    wanted = {pattern for group in groups for pattern in patterns(group)}
    listed = {key: found for key in dimensions[0].rows if (found := places(key) & wanted)}
    answers = ask(list(listed))
    counts: Counter[tuple[tuple[str | None, ...], bool, Answer]] = Counter()
    for key, found in listed.items():
        counts.update((place, is_placed(key), answers[key]) for place in found)

    def verdict(group: tuple[str | None, ...]) -> Answer:
        def count(placed: bool, *kinds: Answer) -> int:
            return sum(counts[pattern, placed, kind] for pattern in patterns(group) for kind in kinds)

        fewest, most = count(True, True), count(True, True, None) + count(False, True, None)
        if test.measure == "count":
            return holds(test.operator, (fewest, most), (bound, bound))
        outside, surely_outside = count(True, False, None) + count(False, False, None), count(True, False)
        shares = Fraction(fewest, fewest + outside), Fraction(most, most + surely_outside)
        return holds(test.operator, shares, (bound, bound))

    verdicts = {group: verdict(group) for group in groups}
    return [some(verdicts[group] for group in own[key]) if key in own else None for key in keys]

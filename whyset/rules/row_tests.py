"""Tests of fields: whether some row of a key passes, or some choice of a row from each of several tags."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from operator import itemgetter
from typing import Any

from whyset.rules.arithmetic import Absent, Calculator, Choice, compare, exact
from whyset.rules.facts import Record
from whyset.rules.plan import (
    MAX_ROW_CHOICES,
    AllOf,
    AnyOf,
    Compare,
    Expr,
    RowTest,
    SameRow,
    Within,
    pairing,
    row_tags,
    tags_read,
    terms_in,
)
from whyset.rules.terms import Field, tags_of_rows
from whyset.rules.truth import NO, UNKNOWN, YES, Keys, Truth, combined, sorted_out

Check = Callable[[str, Choice], int]

_UNKNOWN_ROW: Record = []


class RowSearch:
    """For one test. `outside` answers the parts of it that are about the key and not about a row."""

    def __init__(self, test: RowTest, calculator: Calculator, outside: Callable[[Expr], Truth]) -> None:
        self.calculator = calculator
        self.checks: dict[Compare | Within, Check] = {}
        self._outside, self._others = outside, list[Truth]()
        self._tags, self._link = row_tags(test), pairing(test)
        self._whole = self._check(test)
        parts = [part for part in test.parts if part != self._link] if isinstance(test, SameRow) and self._link else []
        self._own = {
            tag: self._check(AllOf(tuple(each for each in parts if tag in row_tags(each)))) for tag in self._tags
        }
        self._sides = [calculator.worked(each) for each in (self._link.left, self._link.right)] if self._link else []

    def truth(self, keys: Keys) -> Truth:
        sure, unsure = sorted_out({key: self._answer(key) for key in keys})
        read = {tag for test in self.checks for tag in tags_read(test)}
        blame = {tag: frozenset(key for key in unsure if self._lacks(tag, key)) for tag in read}
        blames = [blame, *(each.blame for each in self._others)]
        # What is left is a division by zero, or too many rows.
        rest = unsure.difference(*(keys for each in blames for keys in each.values()))
        return combined(sure, unsure, [*blames, dict.fromkeys(read, rest)])

    def choices(self, key: str) -> Iterable[Choice] | None:
        """Enough of them to hold one that passes, if any does. None if there are too many."""
        rows = [self._rows(tag, key) for tag in self._tags]
        count = math.prod(map(len, rows))
        if self._link and count > 2 * sum(map(len, rows)):
            return self._nearest_pairs(self._link, key)
        if not self._link and count > max(MAX_ROW_CHOICES, *map(len, rows), 0):
            return None
        return (dict(zip(self._tags, each, strict=True)) for each in product(*rows))

    def passes(self, key: str, choice: Choice) -> int:
        return self._whole(key, choice)

    def _answer(self, key: str) -> int:
        if (choices := self.choices(key)) is None:
            return UNKNOWN
        best = NO
        for choice in choices:
            if (best := max(best, self._whole(key, choice))) == YES:
                break
        return best

    def _rows(self, tag: str, key: str) -> Sequence[Record | None]:
        rows = self.calculator.rows(tag, key)
        return [_UNKNOWN_ROW] if rows is None else rows or [None]

    def _lacks(self, tag: str, key: str) -> bool:
        if (rows := self.calculator.rows(tag, key)) is None:
            return True
        fields = {
            term for test in self.checks for term in terms_in(test) if isinstance(term, Field) and term.tag == tag
        }
        return any(cell(key, {tag: row}) is None for cell in map(self.calculator.worked, fields) for row in rows)

    def _nearest_pairs(self, link: Compare | Within, key: str) -> Iterator[Choice]:
        """Each row of the left tag, with the few of the right tag that stand the best chance."""
        (first,), (second,) = tags_of_rows(link.left), tags_of_rows(link.right)
        left, right = self._sides
        reach = self.calculator.worked(link.span)(key, {}) if isinstance(link, Within) and link.side != "before" else 0
        rated = [
            (self._own[second](key, {second: row}), exact(right(key, {second: row})), row)
            for row in self._rows(second, key)
        ]
        blank = [row for passes, value, row in rated if passes and value is None][:1]
        numbered = sorted((each for each in rated if each[1] not in (None, Absent.ROW)), key=itemgetter(1))
        ladders = [[each for each in numbered if each[0] == level] for level in (YES, UNKNOWN)]
        ladders = [each for each in ladders if each] or [numbered or rated[:1]]
        for row in self._rows(first, key):
            value = exact(left(key, {first: row}))
            for ladder in ladders:
                steps = {0, len(ladder) - 1} if isinstance(link, Compare) or value in (None, Absent.ROW) else set()
                if numbered and value not in (None, Absent.ROW):
                    step = bisect_left(ladder, value - exact(reach) if reach else value, key=itemgetter(1))
                    steps |= {min(step, len(ladder) - 1), max(step - 1, 0)}
                yield from ({first: row, second: ladder[each][2]} for each in steps)
            yield from ({first: row, second: each} for each in blank)

    def _check(self, expr: Expr) -> Check:
        if isinstance(expr, Compare | Within):
            return self.checks.setdefault(expr, self._comparison(expr))
        if isinstance(expr, AllOf | AnyOf | SameRow) and (row_tags(expr) or not expr.parts):
            parts = [self._check(part) for part in expr.parts]
            join = max if isinstance(expr, AnyOf) else min
            return lambda key, choice: join([part(key, choice) for part in parts], default=YES)
        self._others.append(truth := self._outside(expr))
        return lambda key, choice: truth.of(key)

    def _comparison(self, test: Compare | Within) -> Check:
        left, right = self.calculator.worked(test.left), self.calculator.worked(test.right)
        if isinstance(test, Compare):
            return lambda key, choice: compare(test.operator, left(key, choice), right(key, choice))
        span = exact(self.calculator.worked(test.span)("", {}))
        earliest, latest = -span * (test.side != "after"), span * (test.side != "before")

        def within(key: str, choice: Choice) -> int:
            times: list[Any] = [left(key, choice), right(key, choice)]
            if Absent.ROW in times:
                return NO
            try:
                return YES if earliest <= exact(times[0]) - exact(times[1]) <= latest else NO
            except TypeError:
                return UNKNOWN

        return within

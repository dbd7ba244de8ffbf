"""Works out terms and comparisons, exactly: 3 * 0.7 is 2.1, as on paper."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any, assert_never

from whyset.rules.facts import Fact, Record
from whyset.rules.terms import Aggregate, Arithmetic, Constant, Field, Param, RowCount, Term, tags_of_rows
from whyset.rules.truth import NO, UNKNOWN, YES


class Absent(Enum):
    ROW = "There is no row, so any test of it is false."


@dataclass(frozen=True)
class Between:
    """What is known of a number, as of a maximum with a NULL among its rows. None is no bound."""

    low: Any
    high: Any


Choice = Mapping[str, Record | None]
"""A row of each tag. None where the key has none."""
Worked = Callable[[str, Choice], Any]
"""A term's value for a key: a number, text, `Between`, `Absent.ROW`, or None if it is not known."""

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
    "contains": operator.contains,
    "lacks": lambda text, word: word not in text,
}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction}


def exact(number: Any) -> Any:
    """A float stands for the decimal that it prints as."""
    return Fraction(repr(number)) if isinstance(number, float) else number


def compare(test: str, left: Any, right: Any) -> int:
    if left is Absent.ROW or right is Absent.ROW:
        return NO
    if left is None or right is None:
        return UNKNOWN
    if isinstance(left, Between) or isinstance(right, Between):
        return _compare_ranges(test, left, right)
    if isinstance(left, Fraction) or isinstance(right, Fraction):
        left, right = exact(left), exact(right)
    return YES if _TESTS[test](left, right) else NO


def _compare_ranges(test: str, left: Any, right: Any) -> int:
    one, other = (each if isinstance(each, Between) else Between(each, each) for each in (left, right))
    least = -1 if None in (one.low, other.high) else exact(one.low) - exact(other.high)
    most = 1 if None in (one.high, other.low) else exact(one.high) - exact(other.low)
    differences = [least, most, *[0] * (least <= 0 <= most)]
    outcomes = {_TESTS[test](each, 0) for each in differences}
    return UNKNOWN if len(outcomes) > 1 else YES if outcomes.pop() else NO


class Calculator:
    def __init__(self, fact_of: Callable[[str], Fact], params: Mapping[str, Constant]) -> None:
        self._fact_of, self._params = fact_of, params

    def rows(self, tag: str, key: str) -> Sequence[Record] | None:
        """None if they are not known."""
        fact = self._fact_of(tag)
        if not fact.covers(key) or (fact.records is None and key in fact.rows):
            return None
        return fact.records.get(key, ()) if fact.records else ()

    def worked(self, term: Term) -> Worked:
        match term:
            case Constant(value):
                return lambda key, choice: value
            case Param(name):
                return self.worked(self._params[name])
            case Field(tag, name):
                names = list(self._fact_of(tag).fields)
                place = names.index(name) if name in names else None

                def cell(key: str, choice: Choice) -> Any:
                    row = choice[tag]
                    return Absent.ROW if row is None else row[place] if row and place is not None else None

                return cell
            case Arithmetic(sign, left, right):
                one, other = self.worked(left), self.worked(right)
                return lambda key, choice: _operated(sign, one(key, choice), other(key, choice))
            case RowCount(tag):
                return lambda key, choice: None if (rows := self.rows(tag, key)) is None else len(rows)
            case Aggregate():
                over_rows = cache(self._aggregator(term))
                return lambda key, choice: over_rows(key)
            case _:
                assert_never(term)

    def _aggregator(self, term: Aggregate) -> Callable[[str], Any]:
        (tag,), inner = tags_of_rows(term.of), self.worked(term.of)

        def over_rows(key: str) -> Any:
            if (rows := self.rows(tag, key)) is None:
                return None
            values = [inner(key, {tag: row}) for row in rows]
            known = [value for value in values if value is not None]
            if not values:
                return 0 if term.function == "sum" else Absent.ROW
            if term.function in ("sum", "avg"):
                return (
                    Fraction(sum(map(exact, known)), 1 if term.function == "sum" else len(known))
                    if known == values
                    else None
                )
            if not known:
                return None
            extreme = max(known) if term.function == "max" else min(known)
            if known == values:
                return extreme
            return Between(extreme, None) if term.function == "max" else Between(None, extreme)

        return over_rows


def _operated(sign: str, left: Any, right: Any) -> Any:
    if left is Absent.ROW or right is Absent.ROW:
        return Absent.ROW
    if left is None or right is None or isinstance(left, Between) or isinstance(right, Between):
        return None
    return None if sign == "/" and not right else _OPERATIONS[sign](exact(left), exact(right))

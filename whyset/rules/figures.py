"""Puts the numbers behind a test into words: those that passed it, or by how much the nearest missed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from whyset.i18n import Words, phrase
from whyset.rules.arithmetic import Absent, Between, Choice, exact
from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import SKIPPED
from whyset.rules.keys import split
from whyset.rules.kinds import Kinds
from whyset.rules.network import Groups, Links
from whyset.rules.plan import Compare, Expr, Measure, Portion, Quorum, Related, Within, tags_read
from whyset.rules.printer import print_set, print_term
from whyset.rules.row_tests import RowSearch
from whyset.rules.terms import Constant, Term
from whyset.rules.truth import NO, UNKNOWN, YES

_OPPOSITES = {"<": "≥", "<=": ">", ">": "≤", ">=": "<", "=": "≠", "!=": "=", "contains": "∌", "lacks": "∋"}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "contains": "∋", "lacks": "∌"}
_UNITS = (
    (2 * 86_400, 86_400, phrase("{number} d")),
    (7_200, 3_600, phrase("{number} h")),
    (60, 60, phrase("{number} min")),
)
_NAMED = 3


@dataclass(frozen=True)
class Figure:
    text: str
    missed_by: float | None = None
    """In the test's own unit: seconds for times, and a fraction for a share."""


class Figures:
    def __init__(self, evaluation: Evaluation, say: Words) -> None:
        self._evaluation, self._plan, self._say = evaluation, evaluation.plan, say
        self._kinds = Kinds({name: fact.fields for name, fact in evaluation.facts.items()}, self._plan.params)
        self._worked: dict[int, Any] = {}

    def among(self, nodes: Iterable[Expr]) -> list[Measure]:
        """The tests that stand on their own, and not as parts of one row's test."""
        tests = (node for node in nodes if isinstance(node, Measure))
        return [test for test in dict.fromkeys(tests) if isinstance(test, Quorum) or test in self._evaluation.workings]

    def of(self, test: Measure, key: str) -> list[Figure]:
        working = self._evaluation.workings.get(test)
        if isinstance(test, Quorum):
            return [self._quorum(test, key)]
        if isinstance(test, Related) and isinstance(working, Links):
            return [self._related(test, working, key)]
        if isinstance(test, Portion) and isinstance(working, Groups):
            return list(self._portion(test, working, key))
        return self._rows(working, key) if isinstance(working, RowSearch) else []

    def _rows(self, search: RowSearch, key: str) -> list[Figure]:
        if (choices := search.choices(key)) is None:
            return [Figure(self._say("too many rows to try"))]

        def nearness(choice: Choice) -> tuple[int, int, float]:
            answers = {test: check(key, choice) for test, check in search.checks.items()}
            gaps = (self._gap(test, *self._sides(test, key, choice)) for test, each in answers.items() if each == NO)
            return search.passes(key, choice), sum(answers.values()), -sum(gap or 0 for gap in gaps)

        tried = []
        for choice in choices:
            if search.passes(key, choice) == YES:
                tried = [choice]
                break
            tried.append(choice)
        best = max(tried, key=nearness) if tried[1:] else tried[0]
        answers = {test: check(key, best) for test, check in search.checks.items()}
        holds = search.passes(key, best) == YES
        shown = (self._row(test, key, best, answer) for test, answer in answers.items() if answer == YES or not holds)
        return list(dict.fromkeys(shown))

    def _row(self, test: Compare | Within, key: str, choice: Choice, answer: int) -> Figure:
        say, (left, right) = self._say, self._sides(test, key, choice)
        rows = {tag: self._evaluation.calculator.rows(tag, key) for tag in tags_read(test)}
        if Absent.ROW in (left, right):
            return Figure(
                say("no row in {tag}", tag=next(tag for tag, each in rows.items() if each is not None and not each))
            )
        if answer == UNKNOWN:
            facts = self._evaluation.facts
            if failed := [tag for tag, each in rows.items() if each is None]:
                return Figure(
                    f"{say('{name} is unknown', name=failed[0])} {facts.get(failed[0], SKIPPED).reason}".strip()
                )
            term = test.left if left is None or isinstance(left, Between) else test.right
            return Figure(say("{term} is not known: a value is NULL, or a divisor is 0", term=print_term(term)))
        left, right = (each.high if each.low is None else each.low for each in map(_as_range, (left, right)))
        gap, kind = self._gap(test, left, right) if answer == NO else None, self._kinds.of(test.left)
        if kind == "time":
            order = (
                phrase("{left} {length} before {right}") if left < right else phrase("{left} {length} after {right}")
            )
            length = self._length(abs(exact(left) - exact(right)))
            text = say(order, left=print_term(test.left), length=length, right=print_term(test.right))
        else:
            sign = _sign(test.operator if isinstance(test, Compare) else "=", answer)
            shown = self._length if kind == "duration" else _percent if self._is_percent(test.right) else _value
            source = "" if isinstance(test.right, Constant) else f" ({print_term(test.right)})"
            name = "" if isinstance(test.left, Constant) else f"{print_term(test.left)} "
            text = f"{name}{shown(left)} {sign} {shown(right)}{source}"
        if not gap:
            return Figure(text, gap)
        by = (
            self._length(gap)
            if kind in ("time", "duration")
            else _percent(gap)
            if self._is_percent(test.right)
            else _value(gap)
        )
        return Figure(say("{figure}, missed by {gap}", figure=text, gap=by), gap)

    def _sides(self, test: Compare | Within, key: str, choice: Choice) -> tuple[Any, Any]:
        return self._value_of(test.left, key, choice), self._value_of(test.right, key, choice)

    def _value_of(self, term: Term, key: str, choice: Choice) -> Any:
        if id(term) not in self._worked:
            self._worked[id(term)] = self._evaluation.calculator.worked(term)
        return self._worked[id(term)](key, choice)

    def _gap(self, test: Compare | Within, left: Any, right: Any) -> float | None:
        try:
            difference = exact(left) - exact(right)
        except TypeError:
            return None
        if isinstance(test, Compare):
            return _finite(abs(difference))
        span = exact(self._value_of(test.span, "", {}))
        return _finite(max(-span * (test.side != "after") - difference, difference - span * (test.side != "before")))

    def _quorum(self, test: Quorum, key: str) -> Figure:
        truth = self._evaluation.truth
        held = [print_set(part, self._plan.key) for part in test.parts if key in truth(part).sure]
        text = self._say("{count} of {total} hold", count=len(held), total=len(test.parts))
        text += f": {self._say.join(held)}" if held else ""
        if truth(test).of(key) != NO:
            return Figure(text)
        gap = _finite(abs(len(held) - self._value_of(test.bound, key, {})))
        return Figure(self._say("{figure}, missed by {gap}", figure=text, gap=_value(gap)), gap)

    def _related(self, test: Related, links: Links, key: str) -> Figure:
        answer, name = self._evaluation.truth(test).of(key), test.relation + "+" * test.at_any_distance
        if answer == UNKNOWN:
            return Figure(self._blamed(test, key))
        if not (others := [links.witnesses[key]] if key in links.witnesses else links.onward[key]):
            return Figure(self._say("no {relation}", relation=test.relation))
        listed = self._say.join(others[:_NAMED]) + " …" * bool(others[_NAMED:])
        return Figure(f"{name} {listed} {'∈' if answer == YES else '∉'} {print_set(test.of, self._plan.key)}")

    def _portion(self, test: Portion, groups: Groups, key: str) -> Iterator[Figure]:
        say, answer = self._say, self._evaluation.truth(test).of(key)
        if answer == UNKNOWN:
            yield Figure(self._blamed(test, key))
            return
        if not (tallies := [groups.tallies[group] for group in groups.of_key[key]]):
            yield Figure(say("no {relation}", relation=say.join(test.by)))
            return
        bound, shown = self._value_of(test.bound, key, {}), _percent if test.measure == "share" else _value
        nearest = {each: _as_range(each.value).low for each in tallies}
        pick = min if test.operator in ("<", "<=") else max
        tally = (
            min(tallies, key=lambda each: abs(nearest[each] - exact(bound)))
            if test.operator == "="
            else pick(tallies, key=nearest.__getitem__)
        )
        has_parts = bool(split(key, 2)[1])
        noun = say("key") if has_parts else "POP" if self._plan.key == "pop" else self._plan.key
        about = {"inside": tally.inside, "total": tally.total, "key": noun, "group": " ".join(tally.group)}
        text = say("{inside} of {total} {key}s of {group} in {set}", **about, set=print_set(test.of, self._plan.key))
        value = nearest[tally]
        most = f"–{shown(tally.value.high)}" if isinstance(tally.value, Between) else ""
        text += f", {shown(value)}{most} {_sign(test.operator, answer)} {shown(bound)}"
        gap = _finite(abs(value - exact(bound))) if answer == NO else None
        yield Figure(say("{figure}, missed by {gap}", figure=text, gap=shown(gap)) if gap else text, gap)

    def _blamed(self, test: Measure, key: str) -> str:
        names = sorted(name for name, keys in self._evaluation.truth(test).blame.items() if key in keys)
        return self._say("{name} is unknown", name=self._say.join(names))

    def _is_percent(self, term: Term) -> bool:
        return (constant := self._kinds.constant(term)) is not None and constant.unit == "%"

    def _length(self, seconds: Any) -> str:
        size, text = next(
            ((size, text) for least, size, text in _UNITS if abs(seconds) >= least), (1, phrase("{number} s"))
        )
        return self._say(text, number=_value(round(_finite(seconds) / size, 2)))


def _as_range(value: Any) -> Between:
    return value if isinstance(value, Between) else Between(value, value)


def _sign(operator: str, answer: int) -> str:
    return _SIGNS.get(operator, operator) if answer == YES else _OPPOSITES[operator]


def _finite(number: Any) -> float:
    return float(max(-1e300, min(number, 1e300)))


def _value(value: Any) -> str:
    if isinstance(value, str):
        return f"“{value[:100]}”"
    return str(value) if isinstance(value, int) and abs(value) < 1e21 else f"{_finite(value):.6g}".replace("e+", "e")


def _percent(value: Any) -> str:
    return f"{_finite(value) * 100:.4g}%"

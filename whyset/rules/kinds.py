"""Whether each test compares like with like: numbers, text, times or durations."""

import re
from collections.abc import Iterator, Mapping
from typing import assert_never

from whyset.i18n import phrase
from whyset.rules.place import Place
from whyset.rules.plan import Compare, Plan, Portion, Quorum, Within
from whyset.rules.printer import print_term
from whyset.rules.problems import NotationError, Problem, say
from whyset.rules.terms import Aggregate, Arithmetic, Constant, Field, Kind, Param, RowCount, Term

Test = Compare | Within | Quorum | Portion

_NAMES: dict[Kind, str] = {
    "number": phrase("a number"),
    "text": phrase("text"),
    "time": phrase("a time"),
    "duration": phrase("a duration"),
}
_RESULTS: dict[tuple[Kind, str, Kind], Kind] = {
    **{("number", sign, "number"): "number" for sign in "+-*/"},
    **{("duration", sign, "duration"): "duration" for sign in "+-"},
    **{("duration", sign, "number"): "duration" for sign in "*/"},
    **{("time", sign, "duration"): "time" for sign in "+-"},
    ("number", "*", "duration"): "duration",
    ("duration", "/", "duration"): "number",
    ("duration", "+", "time"): "time",
    ("time", "-", "time"): "duration",
}
_FIXES: dict[frozenset[Kind], str] = {
    frozenset(["text", "number"]): phrase("Quote a value that is text, or have the SQL give a number."),
    frozenset(["time", "number"]): phrase(
        "Hold a time against a time, as in `A.at within 15m before B.at`. A length needs a unit."
    ),
    frozenset(["duration", "number"]): phrase("Give a length of time a unit, such as 5m, and a plain number none."),
}


def name_of(kind: Kind) -> str:
    return say(_NAMES[kind])


class Kinds:
    def __init__(self, fields: Mapping[str, Mapping[str, Kind]], params: Mapping[str, Constant]) -> None:
        """`fields` are by tag, and may leave out those whose kind is not known."""
        self._fields, self._params = fields, params

    def faults(self, plan: Plan) -> Iterator[tuple[Test, Problem]]:
        for test in (node for node in plan.nodes if isinstance(node, Test)):
            try:
                self._check(test)
            except NotationError as error:
                yield test, error.problem

    def constant(self, term: Term) -> Constant | None:
        return self._params[term.name] if isinstance(term, Param) else term if isinstance(term, Constant) else None

    def of(self, term: Term, place: Place | None = None) -> Kind | None:
        """None if it is not known. Raises NotationError."""
        match term:
            case Field(tag, name):
                return self._fields.get(tag, {}).get(name)
            case Constant():
                return term.kind
            case Param(name):
                return self._params[name].kind
            case RowCount():
                return "number"
            case Aggregate(function, of):
                kind = self.of(of, place)
                if kind == "text" or (kind == "time" and function in ("sum", "avg")):
                    raise self._misfit(of, kind, "number", place)
                return kind
            case Arithmetic(sign, left, right):
                one, other = self.of(left, place), self.of(right, place)
                if "text" in (one, other):
                    raise self._misfit(left if one == "text" else right, "text", "number", place)
                if sign in "+-" and (step := self.constant(right)) and step.unit == "%" and not self.constant(left):
                    message = say("{term} may mean a share of the value, or a fixed amount.", term=print_term(term))
                    fix = say("Multiply, as in `1.5 * Tag.field`, or write the amount with no %.")
                    raise NotationError("ambiguous", place or Place(), message, fix)
                if one and other and (one, sign, other) not in _RESULTS:
                    raise self._mismatch(left, one, right, other, place)
                return _RESULTS[one, sign, other] if one and other else None
            case _:
                assert_never(term)

    def _check(self, test: Test) -> None:
        place = test.place
        if isinstance(test, Quorum | Portion):
            self._require(test.bound, "number", place)
            bound = self.constant(test.bound)
            if isinstance(test, Portion) and test.measure == "share" and bound and float(bound.value) > 1:
                message = say("A share is never above 100%, and {bound} is.", bound=print_term(bound))
                raise NotationError("type", place, message, say("Write {bound}%.", bound=print_term(bound).rstrip("%")))
            if bound and bound.unit == "%" and not (isinstance(test, Portion) and test.measure == "share"):
                message = say("A count can't be held against a percentage.")
                raise NotationError("type", place, message, say("Give a number, or write `share of`."))
        elif isinstance(test, Within):
            self._require(test.left, "time", place)
            self._require(test.span, "duration", place)
            self._require(test.right, "time", place)
        elif test.operator in ("contains", "lacks"):
            self._require(test.left, "text", place)
            self._require(test.right, "text", place)
        else:
            self._check_comparison(test)

    def _check_comparison(self, test: Compare) -> None:
        one, other = self.of(test.left, test.place), self.of(test.right, test.place)
        if one and other and one != other:
            raise self._mismatch(test.left, one, test.right, other, test.place)
        if "text" in (one, other) and test.operator not in ("=", "!="):
            raise self._misfit(test.left if one == "text" else test.right, "text", "number", test.place)
        bound = self.constant(test.right)
        field = test.left.of if isinstance(test.left, Aggregate) else test.left
        if bound and bound.unit == "%" and isinstance(field, Field) and re.search("(?i)pct|percent|百分", field.name):
            written = print_term(bound)
            message = say(
                "{written} is the fraction {value}, and {field} seems to be in percent.",
                written=written,
                value=bound.value,
                field=print_term(field),
            )
            fix = say(
                "Write {number}, or {value} if the field is a fraction.", number=written.rstrip("%"), value=bound.value
            )
            raise NotationError("type", test.place, message, fix)

    def _require(self, term: Term, wanted: Kind, place: Place) -> None:
        if (kind := self.of(term, place)) and kind != wanted:
            raise self._misfit(term, kind, wanted, place)

    def _misfit(self, term: Term, kind: Kind, wanted: Kind, place: Place | None) -> NotationError:
        about = {"term": print_term(term), "kind": name_of(kind), "wanted": name_of(wanted)}
        return _error(say("{term} is {kind}, and {wanted} is needed here.", **about), term, {kind, wanted}, place)

    def _mismatch(self, left: Term, one: Kind, right: Term, other: Kind, place: Place | None) -> NotationError:
        about = {"left": print_term(left), "one": name_of(one), "right": print_term(right), "other": name_of(other)}
        return _error(say("{left} is {one}, and {right} is {other}.", **about), left, {one, other}, place)


def _error(message: str, term: Term, kinds: set[Kind], place: Place | None) -> NotationError:
    fix = _FIXES.get(frozenset(kinds), phrase("Use another field, or change its type in the SQL."))
    return NotationError("type", term.place if isinstance(term, Field) else place or Place(), message, say(fix))

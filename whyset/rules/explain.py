"""Why a key got each of its causes, and why not the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, assert_never

from whyset.i18n import Language, Words
from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.figures import Figures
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
    Measure,
    Minus,
    Not,
    Plan,
    Portion,
    Quorum,
    Reference,
    Related,
    SameRow,
    Within,
    dimensions_read,
    expressions,
    tags_read,
    walk,
)
from whyset.rules.printer import print_condition, print_set
from whyset.rules.questions import NO, UNKNOWN, YES, Questions

Outcome = Literal["yes", "no", "unknown"]
_OUTCOMES: dict[int, Outcome] = {YES: "yes", NO: "no", UNKNOWN: "unknown"}


@dataclass(frozen=True)
class Reason:
    """One fact that decided a rule."""

    kind: Literal["tag", "contains", "dimension", "set", "assigned", "empty", "preceded", "stopped", "measure"]
    name: str
    holds: Outcome
    word: str = ""
    """What was looked for in the detail."""
    detail: str = ""
    """The tag's detail for the key, or why the tag is unknown. For a measure, whose test is in `name`, its numbers."""
    missed_by: float | None = None
    """For a measure that fails: in seconds for times, and as a fraction for a share."""


@dataclass(frozen=True)
class RuleOutcome:
    cause: str
    outcome: Outcome
    step: str
    line: int
    rule: str
    reasons: list[Reason]
    window: datetime | None = None
    """In a search, the start of the window that this is about."""


@dataclass(frozen=True)
class Explanation:
    key: str
    in_main: Outcome
    main: str
    detail: str
    """The key's detail in the main tag."""
    rules: list[RuleOutcome]
    sql: dict[str, str]
    """The SQL of each tag that a reason names."""
    provisional: bool = False
    """The verdict rests on a model's work that no person had approved."""


def explain(plan: Plan, facts: Facts, key: str, language: Language = "en") -> Explanation:
    main = facts.get(plan.main, SKIPPED)
    in_main: Outcome = "unknown" if not main.covers(key) else "yes" if key in main.rows else "no"
    explainer = _Explainer(plan, facts, key, Words(language)) if in_main == "yes" else None
    outcomes = list(explainer.outcomes()) if explainer else []
    named = [plan.main, *(reason.name for outcome in outcomes for reason in outcome.reasons)]
    named += explainer.measured if explainer else ()
    sql = {name: text for name in named if (text := facts.get(name, SKIPPED).sql)}
    return Explanation(key, in_main, plan.main, main.rows.get(key) or main.no_data.get(key, ""), outcomes, sql)


class _Explainer:
    def __init__(self, plan: Plan, facts: Facts, key: str, say: Words) -> None:
        self._plan, self._facts, self._key, self._say = plan, facts, key, say
        self._questions = Questions(plan, facts)
        self._place = self._questions.keys.index(key)
        self.measured: list[str] = []
        """The tags and relations behind the measures that were reasons."""

    @cached_property
    def _figures(self) -> Figures:
        return Figures(Evaluation(self._plan, self._facts), self._say)

    def outcomes(self) -> Iterator[RuleOutcome]:
        for index, rule in enumerate(self._plan.rules):
            reasons = list(dict.fromkeys(self._reasons_of_rule(index)))
            outcome = _OUTCOMES[self._answer(Fires(index))]
            yield RuleOutcome(rule.cause, outcome, rule.step, rule.place.line, rule.place.text, reasons)

    def _reasons_of_rule(self, index: int) -> Iterator[Reason]:
        fires, holds = self._answer(Fires(index)), self._answer(Matches(index))
        if holds == fires:
            yield from self._reasons(AllOf(expressions(self._plan.rules[index])))
        if fires == YES or holds == NO:
            return
        blocking = YES if fires == NO else UNKNOWN
        for other in self._questions.rules_ahead_of(index):
            if self._answer(Matches(other)) == blocking:
                yield Reason("preceded", self._plan.rules[other].cause, _OUTCOMES[blocking])
        for stop in self._questions.stops_before[index]:
            if self._answer(stop.when) == blocking:
                yield Reason("stopped", stop.message, _OUTCOMES[blocking], detail=stop.place.text)

    def _measure(self, test: Measure) -> Reason:
        self.measured += [name for node in walk(test) for name in (*tags_read(node), *dimensions_read(node))]
        figures, holds = self._figures.of(test, self._key), _OUTCOMES[self._answer(test)]
        gaps = (each.missed_by for each in figures if each.missed_by is not None and holds == "no")
        detail = self._say.join_clauses(each.text for each in figures)
        return Reason(
            "measure", print_condition(test, self._plan.key), holds, detail=detail, missed_by=next(gaps, None)
        )

    def _reasons(self, expr: Expr) -> Iterator[Reason]:
        """The atoms that decide the expression: for "no" to an intersection, just the first part that fails."""
        pending, unvisited = [expr], dict(self._plan.definitions)
        while pending:
            match node := pending.pop():
                case Not(of):
                    pending.append(of)
                case Minus(parts):
                    pending.append(AllOf((parts[0], *map(Not, parts[1:]))))
                case AllOf(parts) | AnyOf(parts):
                    answer = self._answer(node)
                    deciding = [part for part in parts if self._answer(part) == answer]
                    one_is_enough = isinstance(node, AllOf) and answer == NO
                    pending += reversed(deciding[:1] if one_is_enough else deciding)
                case Compare() | Within() | SameRow() | Quorum() | Portion() | Related():
                    yield self._measure(node)
                    if isinstance(node, Quorum):
                        pending += reversed([part for part in node.parts if isinstance(part, Measure)])
                case InSet(name):
                    if name in unvisited:
                        yield self._reason(node)
                        pending.append(unvisited.pop(name).of)
                case InTag() | Contains() | DimensionIn() | IsEmpty() | KeyIn() | Assigned() | Matches() | Fires():
                    if node != InTag(self._plan.main):
                        yield self._reason(node)
                case _:
                    assert_never(node)

    def _reason(self, atom: InTag | Contains | DimensionIn | IsEmpty | KeyIn | Reference) -> Reason:
        holds = _OUTCOMES[self._answer(atom)]
        match atom:
            case InTag(tag):
                return Reason("tag", tag, holds, detail=self._detail(tag))
            case Contains(tag, word):
                return Reason("contains", tag, holds, word, self._detail(tag))
            case DimensionIn(dimension, values):
                return Reason("dimension", dimension, holds, " / ".join(values), self._detail(dimension))
            case Assigned(step):
                return Reason("assigned", step, holds)
            case IsEmpty(of):
                return Reason("empty", print_set(of, self._plan.key), holds)
            case InSet() | KeyIn() | Matches() | Fires():
                return Reason("set", print_set(atom, self._plan.key), holds)
            case _:
                assert_never(atom)

    def _detail(self, name: str) -> str:
        fact, key = self._facts.get(name, SKIPPED), self._key
        return fact.rows.get(key, "") if fact.covers(key) and key not in fact.doubtful else fact.reason

    def _answer(self, expr: Expr) -> int:
        return self._questions.answers(expr)[self._place]

"""Why a key got each of its causes, and why not the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, assert_never

from whyset.rules.checker import NO, UNKNOWN, YES, Questions
from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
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
    Reference,
    Rule,
    Stop,
    expressions,
)
from whyset.rules.printer import print_set

Outcome = Literal["yes", "no", "unknown"]
_OUTCOMES: dict[int, Outcome] = {YES: "yes", NO: "no", UNKNOWN: "unknown"}


@dataclass(frozen=True)
class Reason:
    """One fact that decided a rule."""

    kind: Literal["tag", "contains", "dimension", "set", "assigned", "empty", "preceded", "stopped"]
    name: str
    holds: Outcome
    word: str = ""
    """What was looked for in the detail."""
    detail: str = ""
    """The tag's detail for the key, or why the tag is unknown."""


@dataclass(frozen=True)
class RuleOutcome:
    cause: str
    outcome: Outcome
    step: str
    line: int
    rule: str
    reasons: list[Reason]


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


def explain(plan: Plan, facts: Facts, key: str) -> Explanation:
    main = facts.get(plan.main, SKIPPED)
    in_main: Outcome = "unknown" if not main.covers(key) else "yes" if key in main.rows else "no"
    outcomes = list(_Explainer(plan, facts, key).outcomes()) if in_main == "yes" else []
    named = dict.fromkeys([plan.main, *(reason.name for outcome in outcomes for reason in outcome.reasons)])
    sql = {name: text for name in named if (text := facts.get(name, SKIPPED).sql)}
    return Explanation(key, in_main, plan.main, main.rows.get(key) or main.no_data.get(key, ""), outcomes, sql)


class _Explainer:
    def __init__(self, plan: Plan, facts: Facts, key: str) -> None:
        self._plan = plan
        self._facts = facts
        self._questions = Questions(plan, facts)
        self._answers = self._questions.ask(key)

    def outcomes(self) -> Iterator[RuleOutcome]:
        stops: list[Stop] = []
        index = 0
        for statement in self._plan.statements:
            if isinstance(statement, Stop):
                stops.append(statement)
            elif isinstance(statement, Rule):
                reasons = list(dict.fromkeys(self._reasons_of_rule(index, stops)))
                outcome, place = _OUTCOMES[self._answers.fires[index]], statement.place
                yield RuleOutcome(statement.cause, outcome, statement.step, place.line, place.text, reasons)
                index += 1

    def _reasons_of_rule(self, index: int, stops: list[Stop]) -> Iterator[Reason]:
        fires, holds = self._answers.fires[index], self._answers.holds
        if holds[index] == fires:
            yield from self._reasons(AllOf(expressions(self._plan.rules[index])))
        if fires == YES or holds[index] == NO:
            return
        for other in self._questions.rules_ahead_of(index):
            if holds[other] == YES - fires:
                yield Reason("preceded", self._plan.rules[other].cause, _OUTCOMES[holds[other]])
        for stop in stops:
            if self._answer(stop.when) == YES - fires:
                yield Reason("stopped", stop.message, _OUTCOMES[YES - fires], detail=stop.place.text)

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
        fact, key = self._facts.get(name, SKIPPED), self._answers.key
        return fact.rows.get(key, "") if fact.covers(key) and key not in fact.doubtful else fact.reason

    def _answer(self, expr: Expr) -> int:
        return self._questions.predicate(expr)(self._answers)

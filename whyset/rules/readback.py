"""Says in plain words what a statement does, so that a person can approve it without knowing the notation."""

from collections.abc import Sequence
from functools import reduce
from typing import assert_never

from whyset.i18n import Words, phrase
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Compare,
    Contains,
    Definition,
    DimensionIn,
    Exclusion,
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
    Related,
    Rule,
    SameRow,
    Statement,
    Stop,
    Within,
    row_tags,
)
from whyset.rules.printer import print_condition, print_set, print_term

_AND, _OR = phrase("{first} and {second}"), phrase("{first} or {second}")


class ReadBack:
    def __init__(self, plan: Plan, say: Words) -> None:
        self._plan = plan
        self._say = say

    def statement(self, statement: Statement) -> str:
        key, say = self._plan.key, self._say
        match statement:
            case Definition(name=name, of=of):
                return say("An alerting {key} is in {name} if {tests}.", key=key, name=name, tests=self._test(of))
            case Stop(when=when, message=message):
                return say(
                    "If {tests}, report “{message}” and apply no later rule.", tests=self._test(when), message=message
                )
            case Exclusion(steps=steps, keys=keys):
                about = {"name": " / ".join(steps), "key": key, "tests": self._test(keys)}
                return say("The check fails if step {name} gives a cause to a {key} when {tests}.", **about)
            case Rule():
                return self._rule(statement)
            case _:
                assert_never(statement)

    def _rule(self, rule: Rule) -> str:
        plan, say = self._plan, self._say
        parts = [part for part in (rule.scope, rule.when) if part and part != InTag(plan.main)]
        opener = next(each for each in plan.rules if each.step == rule.step)
        opens_step, precedence = opener is rule, []
        if rule.otherwise and (opens_step or (opener.otherwise and opener.when is not None)):
            precedence = [say("no earlier rule applies")]
        elif not opens_step and (rule.otherwise or rule.step in plan.first_match):
            precedence = [say("no earlier rule of step {name} applies", name=rule.step)]
        is_one_of_several = len(parts) + len(precedence) > 1
        tests = [self._test(part, inside=_AND if is_one_of_several else None) for part in parts] + precedence
        if not tests:
            return say("Every alerting {key} gets “{cause}”.", key=plan.key, cause=rule.cause)
        return say(
            "An alerting {key} gets “{cause}” if {tests}.",
            key=plan.key,
            cause=rule.cause,
            tests=self._joined(_AND, tests),
        )

    def _test(self, expr: Expr, negated: bool = False, inside: str | None = None) -> str:
        def either(holds: str, fails: str, **values: str) -> str:
            return self._say(fails if negated else holds, **values)

        match expr:
            case Not(of):
                return self._test(of, not negated, inside)
            case Minus(parts):
                return self._test(AllOf((parts[0], *map(Not, parts[1:]))), negated, inside)
            case AllOf(parts) | AnyOf(parts):
                join = _AND if isinstance(expr, AllOf) != negated else _OR
                said = [part for part in parts if part != InTag(self._plan.main) or isinstance(expr, AnyOf)] or parts
                text = self._joined(join, [self._test(part, negated, join) for part in said])
                return f"({text})" if inside not in (None, join) and len(said) > 1 else text
            case InTag(name) | InSet(name):
                return either(phrase("it is in {name}"), phrase("it is not in {name}"), name=name)
            case Assigned(name):
                return either(phrase("step {name} gave it a cause"), phrase("step {name} gave it no cause"), name=name)
            case Contains(tag, word):
                holds = phrase("its detail in {tag} contains “{word}”")
                return either(holds, phrase("its detail in {tag} does not contain “{word}”"), tag=tag, word=word)
            case KeyIn(keys):
                return either(phrase("it is {keys}"), phrase("it is not {keys}"), keys=self._one_of(keys))
            case DimensionIn(name, values):
                holds = phrase("its {name} is {values}")
                return either(holds, phrase("its {name} is not {values}"), name=name, values=self._one_of(values))
            case IsEmpty(of):
                return either(
                    phrase("{name} is empty"), phrase("{name} is not empty"), name=print_set(of, self._plan.key)
                )
            case Compare() | Within() | SameRow() | Quorum() | Portion() | Related():
                text = self._measure(expr)
                return self._say("it is not so that {test}", test=f"({text})") if negated else text
            case Matches() | Fires():
                raise AssertionError(f"{expr} can't stand in a plan")
            case _:
                assert_never(expr)

    def _measure(self, test: Measure) -> str:
        say, key = self._say, self._plan.key
        if isinstance(test, Related):
            text = (
                phrase("it has a {relation}, and for every one ({test})")
                if test.every
                else phrase("for some {relation} of it ({test})")
            )
            relation = (
                say("{relation} at any distance", relation=test.relation) if test.at_any_distance else test.relation
            )
            return say(text, relation=relation, test=self._test(test.of))
        if isinstance(test, Portion):
            text = (
                phrase("among all with its {by}, the share for which ({test}) is {bound}")
                if test.measure == "share"
                else phrase("among all with its {by}, the number for which ({test}) is {bound}")
            )
            return say(
                text, by=say.join(test.by), test=self._test(test.of), bound=f"{test.operator} {print_term(test.bound)}"
            )
        if isinstance(test, Quorum):
            parts = say.join_clauses(self._test(part) for part in test.parts)
            return say(
                "the number of these that hold is {bound}: ({tests})",
                bound=f"{test.operator} {print_term(test.bound)}",
                tests=parts,
            )
        if tags := row_tags(test):
            return say("one row of {tags} has {test}", tags=say.join(tags), test=f"({print_condition(test, key)})")
        return print_condition(test, key)

    def _joined(self, join: str, tests: Sequence[str]) -> str:
        return reduce(lambda first, second: self._say(join, first=first, second=second), tests) if tests else ""

    def _one_of(self, values: Sequence[str]) -> str:
        return reduce(lambda value, other: self._say("{value} or {other}", value=value, other=other), values or "∅")

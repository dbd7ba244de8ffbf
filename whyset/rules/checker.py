"""The second opinion: validates a grouping, whoever made it, one key at a time with each rule as a predicate.

It shares no evaluation code with the evaluator.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import TopologicalSorter
from typing import assert_never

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
    Rule,
    Stop,
    expressions,
    walk,
)
from whyset.rules.result import Check, Difference, Result, Verdict

# With these numbers "and" is min, "or" is max and "not" is YES minus the answer.
NO, UNKNOWN, YES = 0, 1, 2

Grouping = Mapping[str, Sequence[str]]


@dataclass(slots=True)
class Answers:
    """What the plan says of one key."""

    key: str
    sets: dict[str, int] = field(default_factory=dict)
    holds: dict[int, int] = field(default_factory=dict)
    """By rule index: the key is in the rule's scope and meets its condition."""
    fires: dict[int, int] = field(default_factory=dict)
    """By rule index: the rule holds, no rule ahead of it does, and the run did not stop before it."""


Predicate = Callable[[Answers], int]
_Item = str | int | tuple[int]
"""A set's name, whether a rule holds, or (in a tuple) whether it fires."""


class Questions:
    def __init__(self, plan: Plan, facts: Facts) -> None:
        self._plan = plan
        self._facts = facts
        self.keys = list(facts[plan.main].rows)
        self._stops_before: list[list[Expr]] = []
        stops: list[Expr] = []
        for statement in plan.statements:
            if isinstance(statement, Stop):
                stops = [*stops, statement.when]
            elif isinstance(statement, Rule):
                self._stops_before.append(stops)
        self._emptiness: dict[Expr, int] = {}
        self._asks: list[Callable[[Answers], None]] = []
        for item in TopologicalSorter(self._needs()).static_order():
            self._asks.append(self._asker(item))

    def ask(self, key: str) -> Answers:
        answers = Answers(key)
        for ask in self._asks:
            ask(answers)
        return answers

    def rules_ahead_of(self, index: int) -> list[int]:
        rule = self._plan.rules[index]
        same_step = [each for each in self._rules_of(rule.step) if each < index]
        if rule.otherwise and not same_step:
            return list(range(index))
        return same_step if rule.otherwise or rule.step in self._plan.first_match else []

    def predicate(self, expr: Expr) -> Predicate:
        match expr:
            case InTag(tag):
                return self._about(tag, lambda *_: YES)
            case Contains(tag, word):
                return self._about(tag, lambda detail, in_doubt: YES if word in detail else UNKNOWN if in_doubt else NO)
            case DimensionIn(dimension, values):
                return self._about(dimension, partial(_has_one_of, values))
            case KeyIn(keys):
                listed = set(keys)
                return lambda answers: YES if answers.key in listed else NO
            case InSet(name):
                return lambda answers: answers.sets[name]
            case Assigned(step):
                indexes = self._rules_of(step)
                return lambda answers: max([NO, *[answers.fires[index] for index in indexes]])
            case IsEmpty(of):
                emptiness = self._is_empty(of)
                return lambda _: emptiness
            case Not(of):
                inner = self.predicate(of)
                return lambda answers: YES - inner(answers)
            case AnyOf(parts):
                options = [self.predicate(part) for part in parts]
                return lambda answers: max([NO, *[option(answers) for option in options]])
            case Minus(parts):
                return _every([self.predicate(part) for part in (parts[0], *map(Not, parts[1:]))])
            case AllOf(parts):
                return _every([self.predicate(part) for part in parts])
            case Matches() | Fires():
                raise AssertionError(f"{expr} can't stand in a plan")
            case _:
                assert_never(expr)

    def _about(self, name: str, test: Callable[[str, bool], int]) -> Predicate:
        fact = self._facts.get(name, SKIPPED)

        def answer(answers: Answers) -> int:
            if not fact.covers(answers.key):
                return UNKNOWN
            detail = fact.rows.get(answers.key)
            return NO if detail is None else test(detail, answers.key in fact.doubtful)

        return answer

    def _is_empty(self, of: Expr) -> int:
        if isinstance(of, InTag):
            fact = self._facts.get(of.tag, SKIPPED)
            return NO if fact.rows else YES if fact.state == "fetched" and fact.covered is None else UNKNOWN
        if of not in self._emptiness:
            is_member = self.predicate(of)
            self._emptiness[of] = YES - max((is_member(self.ask(key)) for key in self.keys), default=NO)
        return self._emptiness[of]

    def _asker(self, item: _Item) -> Callable[[Answers], None]:
        if isinstance(item, str):
            is_member = self.predicate(self._plan.definitions[item].of)
            return lambda answers: answers.sets.update({item: is_member(answers)})
        if isinstance(item, int):
            holds = self.predicate(AllOf(expressions(self._plan.rules[item])))
            return lambda answers: answers.holds.update({item: holds(answers)})
        (index,) = item
        ahead = self.rules_ahead_of(index)
        stopped = self.predicate(AnyOf(tuple(self._stops_before[index])))

        def ask_if_it_fires(answers: Answers) -> None:
            fires = answers.holds[index]
            if fires != NO:
                fires = min(fires, YES - max([stopped(answers), *[answers.holds[other] for other in ahead]]))
            answers.fires[index] = fires

        return ask_if_it_fires

    def _rules_of(self, step: str) -> list[int]:
        return [index for index, rule in enumerate(self._plan.rules) if rule.step == step]

    def _needs(self) -> dict[_Item, list[_Item]]:
        needs: dict[_Item, list[_Item]] = {name: self._used([each.of]) for name, each in self._plan.definitions.items()}
        for index, rule in enumerate(self._plan.rules):
            needs[index] = self._used(expressions(rule))
            needs[(index,)] = [index, *self.rules_ahead_of(index), *self._used(self._stops_before[index])]
        return needs

    def _used(self, exprs: Iterable[Expr]) -> list[_Item]:
        nodes = [node for expr in exprs for node in walk(expr)]
        steps = [node.step for node in nodes if isinstance(node, Assigned)]
        sets = [node.name for node in nodes if isinstance(node, InSet)]
        return [*sets, *((index,) for step in steps for index in self._rules_of(step))]


def _has_one_of(wanted: Sequence[str], detail: str, in_doubt: bool) -> int:
    """A key whose rows disagree has one of its values, and nobody knows which."""
    answers = [YES if value in wanted else NO for value in detail.split("\n")]
    return UNKNOWN if in_doubt and min(answers) != max(answers) else max(answers)


def _every(parts: list[Predicate]) -> Predicate:
    def answer(answers: Answers) -> int:
        least = YES
        for part in parts:
            least = min(least, part(answers))
            if least == NO:
                break
        return least

    return answer


def check_grouping(plan: Plan, facts: Facts, grouping: Grouping) -> Check:
    """Name each missing, extra or misplaced cause. The order of a key's causes doesn't matter."""
    return _check(plan, facts, grouping, None)


def check_result(plan: Plan, facts: Facts, result: Result) -> Check:
    """As for a grouping, and also the order of causes, what is possible or unexplained, and every set."""
    return _check(plan, facts, {key: verdict.causes for key, verdict in result.verdicts.items()}, result)


def _check(plan: Plan, facts: Facts, grouping: Grouping, result: Result | None) -> Check:
    main = facts.get(plan.main, SKIPPED)
    if main.state != "fetched":
        return Check(False, [Difference("state", None, None, f"{plan.main} is unknown, so nothing can be confirmed.")])
    questions = Questions(plan, facts)
    invariants = [
        (exclusion, step, questions.predicate(AllOf((exclusion.keys, Assigned(step)))))
        for exclusion in plan.exclusions
        for step in exclusion.steps
    ]
    sets = {name: questions.predicate(reference) for name, reference in plan.named_sets.items()} if result else {}
    members: dict[tuple[str, int], list[str]] = {(name, answer): [] for name in sets for answer in (YES, UNKNOWN)}
    found = [
        Difference("key", key, None, f"{key} is not in {plan.main}, so it can't have {_listed(causes)}.")
        for key, causes in grouping.items()
        if key not in main.rows
    ]
    for key in sorted(main.rows):
        answers = questions.ask(key)
        found += _compare(plan, answers, grouping.get(key), result.verdicts.get(key) if result else None)
        for exclusion, step, is_broken in invariants:
            if is_broken(answers) == YES:
                message = f"{key} gets a cause from step {step}, which line {exclusion.place.line} forbids."
                found.append(Difference("invariant", key, None, message))
        for name, is_member in sets.items():
            if (answer := is_member(answers)) != NO:
                members[name, answer].append(key)
    if result:
        found += _compare_sets(members, result)
        has_trouble = bool(main.rows or main.incomplete or main.no_data or result.not_reproduced)
        if result.status == ("normal" if has_trouble else "diagnosed"):
            found.append(Difference("state", None, None, f"The status can't be {result.status}."))
    return Check(not found, _with_misplacements(found))


def _compare(
    plan: Plan, answers: Answers, given: Sequence[str] | None, verdict: Verdict | None
) -> Iterator[Difference]:
    key = answers.key
    lines: dict[str, int] = {}
    open_causes: dict[str, None] = {}
    unexplained = True
    for index, rule in enumerate(plan.rules):
        if answers.fires[index] == YES:
            lines.setdefault(rule.cause, rule.place.line)
            unexplained = unexplained and index in plan.catch_alls
        elif answers.fires[index] == UNKNOWN:
            open_causes[rule.cause] = None
    possible = [cause for cause in open_causes if cause not in lines]

    if given is None and not lines:
        yield Difference("key", key, None, f"{key} is in {plan.main} but has no verdict.")
    for cause, line in lines.items():
        if cause not in (given or ()):
            yield Difference("missing", key, cause, f"{key} lacks “{cause}”, which line {line} gives it.")
    for position, cause in enumerate(given or ()):
        if cause in possible:
            yield Difference("unproven", key, cause, f"{key} has “{cause}”, which hinges on an unknown tag.")
        elif cause not in lines:
            yield Difference("extra", key, cause, f"{key} has “{cause}”, which no rule gives it.")
        elif cause in (given or ())[:position]:
            yield Difference("extra", key, cause, f"{key} has “{cause}” twice.")
    if verdict is None:
        return
    if verdict.causes != list(lines) and sorted(verdict.causes) == sorted(lines):
        yield Difference("order", key, None, f"The causes of {key} are not in rule order.")
    if verdict.possible != possible:
        yield Difference("state", key, None, f"{key} should list {_listed(possible)} as possible.")
    if verdict.unexplained != unexplained:
        yield Difference("state", key, None, f"{key} should {'' if unexplained else 'not '}be marked unexplained.")


def _compare_sets(members: Mapping[tuple[str, int], list[str]], result: Result) -> Iterator[Difference]:
    for (name, answer), keys in members.items():
        given = (result.sets if answer == YES else result.undecided).get(name, [])
        if given != keys:
            for key in sorted(set(keys).symmetric_difference(given)):
                yield Difference("set", key, None, f"{name} is wrong about {key}.")


def _with_misplacements(found: list[Difference]) -> list[Difference]:
    """A cause that one key lacks and another has for no reason was probably put on the wrong key."""
    lacking = {each.cause: each.key for each in found if each.kind == "missing"}
    return [
        replace(each, kind="misplaced", message=f"{each.message} It belongs to {lacking[each.cause]}.")
        if each.kind == "extra" and each.cause in lacking
        else each
        for each in found
    ]


def _listed(causes: Sequence[str]) -> str:
    return ", ".join(f"“{cause}”" for cause in causes) or "no cause"

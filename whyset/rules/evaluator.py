"""Set algebra over the main tag's keys, in three-valued logic, and which tags are worth fetching next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import assert_never

from whyset.rules.arithmetic import Between, Calculator, compare
from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.network import Groups, Links
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Compare,
    Contains,
    Definition,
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
    Rule,
    SameRow,
    Stop,
    Within,
    references,
    walk,
)
from whyset.rules.row_tests import RowSearch
from whyset.rules.truth import NONE, Keys, Truth, both, combined, either, sorted_out, without


class Evaluation:
    """A plan applied to facts that hold the main tag. A tag that is not fetched yet counts as unknown."""

    def __init__(self, plan: Plan, facts: Facts) -> None:
        self.plan = plan
        self.facts = facts
        self.keys: Keys = frozenset(facts[plan.main].rows)
        self.calculator = Calculator(self._fact, plan.params)
        self.workings: dict[Measure, RowSearch | Links | Groups] = {}
        """How each test was worked out, for its evidence."""
        self._known: dict[Expr, Truth] = {InTag(plan.main): Truth(self.keys)}
        self._home = self
        for reference, meaning in plan.meanings.items():
            self._known[reference] = self.truth(meaning)

    def truth(self, expr: Expr) -> Truth:
        match expr:
            case AllOf(parts):
                return self._all([part for part in parts if not isinstance(part, Not)], _negated(parts))
            case Minus(parts):
                return self._all(parts[:1], parts[1:])
            case Not(of):
                return self._all([], [of])
            case AnyOf(parts):
                truths = [self.truth(part) for part in parts]
                sure = NONE.union(*(each.sure for each in truths))
                return combined(
                    sure,
                    without(reduce(either, (each.unsure for each in truths), NONE), sure),
                    (each.blame for each in truths),
                )
            case InSet() | Assigned() | Matches() | Fires():
                return self._known[expr]
            case KeyIn() | InTag() | Contains() | DimensionIn() | IsEmpty():
                if expr not in self._known:
                    self._known[expr] = self._atom(expr)
                return self._known[expr]
            case Compare() | Within() | SameRow() | Quorum() | Portion() | Related():
                if expr not in self._known:
                    self._known[expr] = self._measure(expr)
                return self._known[expr]
            case _:
                assert_never(expr)

    def _all(self, required: Sequence[Expr], forbidden: Sequence[Expr]) -> Truth:
        inside = [self.truth(part) for part in required] or [Truth(self.keys)]
        outside = [self.truth(part) for part in forbidden]
        sure = Keys.intersection(*(each.sure for each in inside)).difference(*(each.maybe for each in outside))
        if not any(each.unsure for each in (*inside, *outside)):
            return Truth(sure)
        maybe = reduce(both, (each.maybe for each in inside))
        unsure = reduce(without, (each.sure for each in outside), without(maybe, sure))
        return combined(sure, unsure, (each.blame for each in (*inside, *outside)))

    def _atom(self, expr: KeyIn | InTag | Contains | DimensionIn | IsEmpty) -> Truth:
        match expr:
            case KeyIn(keys):
                return Truth(self.keys.intersection(keys))
            case InTag(tag):
                return self._from_fact(tag, self._fact(tag).rows)
            case Contains(tag, word):
                holding = {key for key, detail in self._fact(tag).rows.items() if word in detail}
                return self._from_fact(tag, holding, self._fact(tag).doubtful - holding)
            case DimensionIn(dimension, values):
                wanted, rows = frozenset(values), self._fact(dimension).rows
                holding = {key for key in rows if not wanted.isdisjoint(rows[key].split("\n"))}
                torn = holding & self._fact(dimension).doubtful
                return self._from_fact(
                    dimension, holding, (key for key in torn if not wanted >= set(rows[key].split("\n")))
                )
            case IsEmpty(of):
                return self._is_empty(of)
            case _:
                assert_never(expr)

    def _measure(self, test: Measure) -> Truth:
        match test:
            case Compare() | Within() | SameRow():
                search = self.workings[test] = RowSearch(test, self.calculator, self.truth)
                return search.truth(self.keys)
            case Quorum():
                return self._quorum(test)
            case Related():
                links = self.workings[test] = Links(test, self._fact(test.relation), self.keys)
                return links.truth(_Elsewhere(self._home, links.others, test.of).truth(test.of))
            case Portion():
                groups = self.workings[test] = Groups(test, [self._fact(name) for name in test.by], self.keys)
                inner = _Elsewhere(self._home, groups.others, test.of).truth(test.of)
                return groups.truth(inner, self.calculator.worked(test.bound)("", {}))
            case _:
                assert_never(test)

    def _quorum(self, test: Quorum) -> Truth:
        truths, bound = [self.truth(part) for part in test.parts], self.calculator.worked(test.bound)("", {})
        sure, unsure = (Counter(key for each in truths for key in getattr(each, name)) for name in ("sure", "unsure"))
        counts = {key: (sure[key], sure[key] + unsure[key]) for key in self.keys}
        answers = {each: compare(test.operator, Between(*each), bound) for each in set(counts.values())}
        return combined(
            *sorted_out({key: answers[each] for key, each in counts.items()}), (each.blame for each in truths)
        )

    def _fact(self, name: str) -> Fact:
        return self.facts.get(name, SKIPPED)

    def _from_fact(self, name: str, holding: Iterable[str], in_doubt: Iterable[str] = ()) -> Truth:
        fact = self._fact(name)
        covered = fact.covered if fact.state == "fetched" else NONE
        unsure = NONE if covered is None else without(self.keys, covered)
        unsure = either(unsure, self.keys.intersection(in_doubt))
        sure = self.keys.intersection(holding)
        return Truth(sure - unsure, unsure, {name: unsure}) if unsure else Truth(sure)

    def _is_empty(self, of: Expr) -> Truth:
        if isinstance(of, InTag):
            fact = self.facts.get(of.tag, SKIPPED)
            has_keys = bool(fact.rows)
            blamed = [] if fact.state == "fetched" and fact.covered is None else [of.tag]
        else:
            inner = self._home.truth(of)
            has_keys, blamed = bool(inner.sure), list(inner.blame)
        if has_keys:
            return Truth(NONE)
        return Truth(NONE, self.keys, dict.fromkeys(blamed, self.keys)) if blamed else Truth(self.keys)


class _Elsewhere(Evaluation):
    """For the keys that a hop leads to. They may not alert, and the run's filter doesn't apply to them."""

    def __init__(self, home: Evaluation, keys: Keys, asked: Expr) -> None:
        plan, main = home.plan, home.facts[home.plan.main].unfiltered or home.facts[home.plan.main]
        self.plan, self.facts, self.keys, self._home = plan, home.facts, keys, home
        self._main = replace(main, covered=frozenset(main.rows)) if main.incomplete else main
        self.calculator, self.workings = Calculator(self._fact, plan.params), {}
        self._known = {InTag(plan.main): self._from_fact(plan.main, main.rows, main.no_data.keys() - main.rows.keys())}
        needed: set[Reference] = set()
        pending = [asked]
        while pending:
            found = {node for node in walk(pending.pop(), same_key=True) if isinstance(node, Reference)} - needed
            needed |= found
            pending += map(plan.meanings.__getitem__, found)
        for reference, meaning in plan.meanings.items() if needed else ():
            if reference in needed:
                is_a_verdict = isinstance(reference, Assigned)
                self._known[reference] = self.truth(AllOf((InTag(plan.main), meaning)) if is_a_verdict else meaning)

    def _fact(self, name: str) -> Fact:
        return self._main if name == self.plan.main else super()._fact(name)


def _negated(parts: Iterable[Expr]) -> list[Expr]:
    return [part.of for part in parts if isinstance(part, Not)]


def next_wave(evaluation: Evaluation) -> list[str]:
    """The tags and dimensions to fetch side by side; none when nothing more can change the result.

    A rule's tags wait until its scope is settled, because a scope that turns out empty makes them needless.
    """

    def wanted(expr: Expr) -> set[str]:
        return evaluation.truth(expr).blame.keys() - evaluation.facts.keys()

    ready: set[str] = set()
    waiting: set[str] = set()
    for outcome, gates in _outcomes(evaluation):
        open_gates = [gate for gate in gates if wanted(gate)]
        if not open_gates:
            ready |= wanted(outcome)
            continue
        waiting |= wanted(outcome)
        if not any(wanted(reference) for reference in references(open_gates[0])):
            ready |= wanted(open_gates[0]) & wanted(outcome)
    plan = evaluation.plan
    return [name for name in (*plan.tags, *plan.dimensions) if name in (ready or waiting)]


def _outcomes(evaluation: Evaluation) -> Iterator[tuple[Expr, list[Expr]]]:
    """Each thing that the result shows, with what should be settled before it."""
    stops: list[Expr] = []
    index = 0
    for statement in evaluation.plan.statements:
        if isinstance(statement, Definition):
            yield InSet(statement.name), [*references(statement.of)]
        elif isinstance(statement, Stop):
            yield statement.when, [*references(statement.when)]
            stops.append(statement.when)
        elif isinstance(statement, Rule):
            yield Fires(index), [*stops, statement.scope, *(references(statement.when) if statement.when else ())]
            index += 1
        else:
            for step in statement.steps:
                yield AllOf((statement.keys, Assigned(step))), [Assigned(step)]

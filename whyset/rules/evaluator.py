"""Set algebra over the main tag's keys, in three-valued logic: the verdicts, and which tags are worth fetching next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import assert_never

from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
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
    Minus,
    Not,
    Plan,
    Rule,
    Stop,
    expressions,
    meanings,
    references,
    walk,
)
from whyset.rules.result import Evidence, Result, TagSummary, Verdict

Keys = frozenset[str]
NONE: Keys = frozenset()


@dataclass(frozen=True)
class Truth:
    """The keys for which something holds, and those for which we can't tell. For the rest it is false."""

    sure: Keys
    unsure: Keys = NONE
    blame: Mapping[str, Keys] = field(default_factory=dict)
    """For each tag or dimension, the unsure keys that hinge on it."""

    @property
    def maybe(self) -> Keys:
        return _either(self.sure, self.unsure)


class Evaluation:
    """A plan applied to facts that hold the main tag. A tag that is not fetched yet counts as unknown."""

    def __init__(self, plan: Plan, facts: Facts) -> None:
        self.plan = plan
        self.facts = facts
        self.keys: Keys = frozenset(facts[plan.main].rows)
        self._known: dict[Expr, Truth] = {InTag(plan.main): Truth(self.keys)}
        for reference, meaning in meanings(plan).items():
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
                return _combined(sure, _without(reduce(_either, (each.unsure for each in truths), NONE), sure), truths)
            case InSet() | Assigned() | Matches() | Fires():
                return self._known[expr]
            case KeyIn() | InTag() | Contains() | DimensionIn() | IsEmpty():
                if expr not in self._known:
                    self._known[expr] = self._atom(expr)
                return self._known[expr]
            case _:
                assert_never(expr)

    def _all(self, required: Sequence[Expr], forbidden: Sequence[Expr]) -> Truth:
        inside = [self.truth(part) for part in required] or [Truth(self.keys)]
        outside = [self.truth(part) for part in forbidden]
        sure = Keys.intersection(*(each.sure for each in inside)).difference(*(each.maybe for each in outside))
        if not any(each.unsure for each in (*inside, *outside)):
            return Truth(sure)
        maybe = reduce(_both, (each.maybe for each in inside))
        unsure = reduce(_without, (each.sure for each in outside), _without(maybe, sure))
        return _combined(sure, unsure, [*inside, *outside])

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

    def _fact(self, name: str) -> Fact:
        return self.facts.get(name, SKIPPED)

    def _from_fact(self, name: str, holding: Iterable[str], in_doubt: Iterable[str] = ()) -> Truth:
        fact = self._fact(name)
        covered = fact.covered if fact.state == "fetched" else NONE
        unsure = NONE if covered is None else _without(self.keys, covered)
        unsure = _either(unsure, self.keys.intersection(in_doubt))
        sure = self.keys.intersection(holding)
        return Truth(sure - unsure, unsure, {name: unsure}) if unsure else Truth(sure)

    def _is_empty(self, of: Expr) -> Truth:
        if isinstance(of, InTag):
            fact = self._fact(of.tag)
            has_keys = bool(fact.rows)
            blamed = [] if fact.state == "fetched" and fact.covered is None else [of.tag]
        else:
            inner = self.truth(of)
            has_keys, blamed = bool(inner.sure), list(inner.blame)
        if has_keys:
            return Truth(NONE)
        return Truth(NONE, self.keys, dict.fromkeys(blamed, self.keys)) if blamed else Truth(self.keys)


def _negated(parts: Iterable[Expr]) -> list[Expr]:
    return [part.of for part in parts if isinstance(part, Not)]


def _combined(sure: Keys, unsure: Keys, parts: Iterable[Truth]) -> Truth:
    blame: dict[str, Keys] = {}
    for part in parts:
        for name, keys in part.blame.items():
            if still_unsure := _both(keys, unsure):
                blame[name] = _either(blame.get(name, NONE), still_unsure)
    return Truth(sure, unsure, blame)


# Until its tags are fetched, a rule is unsure of its whole scope. These three give back an operand where they can,
# since a copy for each rule and tag takes gigabytes in a storm.
def _both(one: Keys, other: Keys) -> Keys:
    return one if one is other or one <= other else other if other <= one else one & other


def _either(one: Keys, other: Keys) -> Keys:
    return one if one is other or other <= one else other if one <= other else one | other


def _without(keys: Keys, removed: Keys) -> Keys:
    return keys if keys.isdisjoint(removed) else keys - removed


def group(plan: Plan, facts: Facts) -> Result:
    """The result that the facts give, not yet checked."""
    main = facts.get(plan.main, SKIPPED)
    if main.state != "fetched":
        tags = _tag_summaries(plan, facts, frozenset())
        return Result("failed", f"{plan.main}: {main.reason}", tags=tags, main=plan.main)
    evaluation = Evaluation(plan, facts)
    result = Result("diagnosed", _message(evaluation), _verdicts(evaluation), main=plan.main)
    result.tags = _tag_summaries(plan, facts, evaluation.keys)
    for name, reference in plan.named_sets.items():
        truth = evaluation.truth(reference)
        result.sets[name] = sorted(truth.sure)
        if truth.unsure:
            result.undecided[name] = sorted(truth.unsure)
    has_unknown_tag = any(summary.state == "unknown" for summary in result.tags.values())
    result.no_data = dict(sorted(main.no_data.items()))
    for key in main.no_data.keys() & evaluation.keys:
        result.verdicts[key].unknown.append(plan.main)
    if main.incomplete or main.no_data:
        result.status, result.message = "partial", main.incomplete or (result.message if evaluation.keys else "")
    elif not evaluation.keys:
        result.status = "normal"
    elif has_unknown_tag or any(verdict.possible for verdict in result.verdicts.values()):
        result.status = "partial"
    return result


def sources(plan: Plan, rule: Rule) -> list[str]:
    """The tags and dimensions that a rule reads, itself or through named sets, in the plan's order."""
    found: set[str] = set()
    pending, unvisited = list(expressions(rule)), dict(plan.definitions)
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, InTag | Contains):
                found.add(node.tag)
            elif isinstance(node, DimensionIn):
                found.add(node.dimension)
            elif isinstance(node, InSet) and node.name in unvisited:
                pending.append(unvisited.pop(node.name).of)
    return [name for name in (*plan.tags, *plan.dimensions) if name in found]


def _verdicts(evaluation: Evaluation) -> dict[str, Verdict]:
    plan, facts = evaluation.plan, evaluation.facts
    details = facts[plan.main].rows
    verdicts = {key: Verdict(detail=details[key]) for key in sorted(details)}
    for index, rule in enumerate(plan.rules):
        read = [(name, facts.get(name, SKIPPED)) for name in sources(plan, rule)]
        for key in evaluation.truth(Fires(index)).sure:
            verdict = verdicts[key]
            if rule.cause not in verdict.causes:
                verdict.causes.append(rule.cause)
            verdict.unexplained &= index in plan.catch_alls
            rows = {name: fact.rows[key] for name, fact in read if key in fact.rows}
            absent = [name for name, fact in read if name not in rows and fact.covers(key)]
            verdict.evidence.append(Evidence(rule.cause, rule.step, rule.place.line, rule.place.text, rows, absent))
    for index, rule in enumerate(plan.rules):
        for name, keys in sorted(evaluation.truth(Fires(index)).blame.items()):
            for key in keys:
                verdict = verdicts[key]
                if rule.cause not in verdict.causes:
                    verdict.possible += [rule.cause] * (rule.cause not in verdict.possible)
                    verdict.unknown += [name] * (name not in verdict.unknown)
    return verdicts


def _message(evaluation: Evaluation) -> str:
    plan = evaluation.plan
    for stop in plan.stops:
        # With no keys there is no set to read the answer from, and the stop that applies is the main tag's.
        if evaluation.truth(stop.when).sure or (not evaluation.keys and stop.when == IsEmpty(InTag(plan.main))):
            return stop.message
    return ""


def _tag_summaries(plan: Plan, facts: Facts, keys: frozenset[str]) -> dict[str, TagSummary]:
    summaries = {}
    for name in (*plan.tags, *plan.dimensions):
        fact = facts.get(name, SKIPPED)
        held = len(keys.intersection(fact.rows)) if fact.state == "fetched" else None
        summaries[name] = TagSummary(fact.state, held, fact.reason, fact.sql)
    return summaries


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

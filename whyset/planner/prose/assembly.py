"""From a prompt's statements to lines of notation: exceptions and priorities become part of the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from whyset.planner.prose.statements import Defines, Fault, FirstMatch, Gives, Ranks, Spares, Statement, Stops, grouped
from whyset.rules.printer import quote

Said = Sequence[tuple[int, Statement]]
"""Each statement, with the index of its sentence."""


@dataclass(frozen=True)
class Line:
    text: str
    sentences: tuple[int, ...]
    """The one that states it, and then those that bear on it."""
    is_label: bool = False


@dataclass(eq=False)
class _Rule:
    said: Gives
    sentences: list[int]
    spared: list[str] = field(default_factory=list)
    yields_to: list["_Rule"] = field(default_factory=list)
    step: str = ""


def assemble(said: Said, main: str) -> list[Line]:
    """Raises Fault."""
    rules = [_Rule(each, [index]) for index, each in said if isinstance(each, Gives)]
    rules.sort(key=lambda rule: rule.said.is_catch_all)
    for index, each in said:
        if isinstance(each, Spares):
            if not each.test:
                raise Fault(index, "An exception needs a `when`.")
            for rule in _rules_of(each.causes, rules, index):
                rule.spared.append(each.test)
                rule.sentences.append(index)
    _rank(rules, said)
    first_match = tuple(index for index, each in said if isinstance(each, FirstMatch))
    if first_match:
        rules = _in_order_of_rank(rules)
    opening = [line for index, each in said for line in _opening(each, index, main)]
    label = [Line("Step0:", opening[0].sentences, is_label=True)] if opening else []
    return [*label, *opening, *_steps(rules, first_match)]


def _rules_of(causes: Sequence[str], rules: Sequence[_Rule], sentence: int) -> list[_Rule]:
    """With no causes, all but the catch-all."""
    given = {rule.said.cause.casefold() for rule in rules}
    if stray := [cause for cause in causes if cause.casefold() not in given]:
        listed = ", ".join(dict.fromkeys(rule.said.cause for rule in rules))
        raise Fault(sentence, f"No rule gives the cause “{stray[0]}”. The rules give: {listed}.")
    named = set(map(str.casefold, causes))
    return [rule for rule in rules if (rule.said.cause.casefold() in named if named else not rule.said.is_catch_all)]


def _rank(rules: Sequence[_Rule], said: Said) -> None:
    """Causes that are each put before all others rank in the order in which that is said."""
    on_top: list[_Rule] = []
    for index, each in ((index, each) for index, each in said if isinstance(each, Ranks) and each.causes):
        tiers = [_rules_of([cause], rules, index) for cause in each.causes]
        if not tiers[1:]:
            on_top += tiers[0]
            tiers.append([rule for rule in rules if rule not in on_top])
        for winners, losers in pairwise(tiers):
            for rule in (*winners, *losers):
                rule.sentences.append(index)
            for rule in (loser for loser in losers if not loser.said.is_catch_all):
                rule.yields_to += [each for each in winners if not each.said.is_catch_all]
    # A key that loses a middle cause to the first one must not get the last.
    for rule in rules:
        reached = list(dict.fromkeys(rule.yields_to))
        for winner in reached:
            reached += [each for each in dict.fromkeys(winner.yields_to) if each not in reached]
        if rule in reached:
            raise Fault(rule.sentences[-1], f"The priorities put “{rule.said.cause}” before itself.")
        rule.yields_to = reached


def _in_order_of_rank(rules: Sequence[_Rule]) -> list[_Rule]:
    ordered: dict[_Rule, None] = {}
    for rule in rules:
        ordered |= dict.fromkeys([*sorted(rule.yields_to, key=lambda each: len(each.yields_to)), rule])
    for rule in rules:
        rule.yields_to = []
    return list(ordered)


def _opening(said: Statement, index: int, main: str) -> Iterator[Line]:
    if isinstance(said, Stops):
        yield Line(f"if {said.test or f'{main} is empty'}, report {quote(said.message)} and stop", (index,))
    elif isinstance(said, Defines):
        yield Line(f"{' '.join(said.name.split())} = {said.test}", (index,))


def _steps(rules: Sequence[_Rule], first_match: tuple[int, ...]) -> Iterator[Line]:
    """A rule that others yield to has a step of its own, so that they can name its keys."""
    winners = {winner for rule in rules for winner in rule.yields_to}
    openers = list(rules[:1])
    for before, rule in () if first_match else pairwise(rules):
        if not winners.isdisjoint((before, rule)) or "otherwise" in (before.said.kind, rule.said.kind):
            openers.append(rule)
    count = 0
    for rule in rules:
        rule.step = f"Step{(count := count + (rule in openers))}"
    for rule in rules:
        if rule in openers:
            yield Line(f"{rule.step}{' (first match)' * bool(first_match)}:", first_match or (rule.sentences[0],), True)
        tests = [rule.said.test] * bool(rule.said.test)
        if rule.spared or rule.yields_to:
            tests = [
                *map(grouped, tests),
                *(f"not {each}" if each.isidentifier() else f"not ({each})" for each in rule.spared),
            ]
            tests += [f"not assigned_{each.step}" for each in rule.yields_to]
        is_otherwise = rule.said.kind == "otherwise" and rule is not rules[0]
        test = f"{'otherwise ' * is_otherwise}if {' and '.join(tests)}" if tests else "otherwise"
        if not tests and rule.said.kind == "rule":
            raise Fault(rule.sentences[0], "A rule needs a `when`. For every key, write the main tag.")
        yield Line(f"- {test} → {quote(rule.said.cause)}", tuple(dict.fromkeys(rule.sentences)))

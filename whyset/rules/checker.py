"""Validates a grouping against the rules, whoever made it: the evaluator, a model, a person or another agent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.plan import AllOf, Assigned, Plan
from whyset.rules.predicates import NO, UNKNOWN, YES, Answers, Questions
from whyset.rules.result import Check, Difference, Result, Verdict

Grouping = Mapping[str, Sequence[str]]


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
        if (result.status == "normal") == bool(main.rows or main.incomplete or result.not_reproduced):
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

"""The second opinion: validates a grouping, whoever made it, against the checker's own answers from the facts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.incident_check import incident_faults
from whyset.rules.plan import AllOf, AnyOf, Assigned, Fires, Plan
from whyset.rules.questions import UNKNOWN, YES, Questions
from whyset.rules.result import Check, Difference, Result, Verdict

Grouping = Mapping[str, Sequence[str]]


def check_grouping(plan: Plan, facts: Facts, grouping: Grouping) -> Check:
    """Name each missing, extra or misplaced cause. The order of a key's causes doesn't matter."""
    return _check(plan, facts, grouping, None)


def check_result(plan: Plan, facts: Facts, result: Result) -> Check:
    """As for a grouping, and also the order of causes, what is possible or unexplained, every set and incident."""
    return _check(plan, facts, {key: verdict.causes for key, verdict in result.verdicts.items()}, result)


def _check(plan: Plan, facts: Facts, grouping: Grouping, result: Result | None) -> Check:
    main = facts.get(plan.main, SKIPPED)
    if main.state != "fetched":
        return Check(False, [Difference("state", None, None, f"{plan.main} is unknown, so nothing can be confirmed.")])
    questions = Questions(plan, facts)
    found = [
        Difference("key", key, None, f"{key} is not in {plan.main}, so it can't have {_listed(causes)}.")
        for key, causes in grouping.items()
        if key not in main.rows
    ]
    causes, open_causes = (_causes_by_key(plan, questions, answer) for answer in (YES, UNKNOWN))
    explaining = AnyOf(tuple(Fires(index) for index in range(len(plan.rules)) if index not in plan.catch_alls))
    verdicts, none = result.verdicts if result else {}, list[str]()
    for place, (key, explained) in enumerate(zip(questions.keys, questions.answers(explaining), strict=True)):
        own, verdict, unexplained = [*causes.get(key, ())], verdicts.get(key), explained != YES
        possible = [cause for cause in open_causes[key] if cause not in own] if key in open_causes else none
        if not (
            verdict and verdict.causes == own and verdict.possible == possible and verdict.unexplained == unexplained
        ):
            lines = _lines(plan, questions, place) if grouping.get(key) != own else dict.fromkeys(own, 0)
            found += _compare(plan, key, lines, possible, unexplained, grouping.get(key), verdict)
    for exclusion in plan.exclusions:
        for step in exclusion.steps:
            for key in questions.those(AllOf((exclusion.keys, Assigned(step))), YES):
                message = f"{key} gets a cause from step {step}, which line {exclusion.place.line} forbids."
                found.append(Difference("invariant", key, None, message))
    if result:
        found += _compare_sets(plan, questions, result)
        # Only a result that is a runbook's has incidents.
        if result.runbook:
            found += () if found else incident_faults(plan, facts, _keys_by_cause(plan, questions), result.incidents)
        has_trouble = bool(main.rows or main.incomplete or main.no_data or result.not_reproduced)
        if result.status == ("normal" if has_trouble else "diagnosed"):
            found.append(Difference("state", None, None, f"The status can't be {result.status}."))
    return Check(not found, _with_misplacements(found))


def _causes_by_key(plan: Plan, questions: Questions, answer: int) -> dict[str, tuple[str, ...]]:
    found: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for index, rule in enumerate(plan.rules):
        cause = rule.cause
        for key in questions.those(Fires(index), answer):
            if cause not in found[key]:
                found[key] += (cause,)
    return found


def _keys_by_cause(plan: Plan, questions: Questions) -> dict[str | None, set[str]]:
    found: dict[str | None, set[str]] = {}
    for index, rule in enumerate(plan.rules):
        found.setdefault(rule.cause, set()).update(questions.those(Fires(index), YES))
    any_rule = AnyOf(tuple(map(Fires, range(len(plan.rules)))))
    return found | {None: set(questions.keys).difference(questions.those(any_rule, YES))}


def _lines(plan: Plan, questions: Questions, place: int) -> dict[str, int]:
    """The causes of one key, each with the line that first gives it."""
    lines: dict[str, int] = {}
    for index, rule in enumerate(plan.rules):
        if questions.answers(Fires(index))[place] == YES:
            lines.setdefault(rule.cause, rule.place.line)
    return lines


def _compare(
    plan: Plan,
    key: str,
    lines: Mapping[str, int],
    possible: list[str],
    unexplained: bool,
    given: Sequence[str] | None,
    verdict: Verdict | None,
) -> Iterator[Difference]:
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


def _compare_sets(plan: Plan, questions: Questions, result: Result) -> Iterator[Difference]:
    for name, reference in plan.named_sets.items():
        for answer, given in ((YES, result.sets.get(name, [])), (UNKNOWN, result.undecided.get(name, []))):
            if given != (keys := questions.those(reference, answer)):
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

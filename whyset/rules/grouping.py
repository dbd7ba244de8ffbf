"""Reads verdicts, evidence and intermediate sets off an evaluation."""

from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.plan import Contains, DimensionIn, Fires, InSet, InTag, IsEmpty, Plan, Rule, expressions, walk
from whyset.rules.result import Evidence, Result, TagSummary, Verdict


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
    if main.incomplete:
        result.status, result.message = "partial", main.incomplete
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

"""From an evaluation to a result: each key's causes, with their evidence."""

from whyset.i18n import Words
from whyset.rules.culprits import Culprits
from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.figures import Figures
from whyset.rules.plan import (
    Expr,
    Fires,
    Hop,
    InSet,
    InTag,
    IsEmpty,
    Plan,
    Rule,
    dimensions_read,
    expressions,
    tags_read,
    walk,
)
from whyset.rules.result import Evidence, Result, TagSummary, Verdict

_ENGLISH = Words("en")


def group(plan: Plan, facts: Facts, say: Words = _ENGLISH) -> Result:
    """The result that the facts give, not yet checked."""
    main = facts.get(plan.main, SKIPPED)
    if main.state != "fetched":
        tags = _tag_summaries(plan, facts, frozenset())
        return Result("failed", f"{plan.main}: {main.reason}", tags=tags, main=plan.main)
    evaluation = Evaluation(plan, facts)
    result = Result("diagnosed", _message(evaluation), _verdicts(evaluation, say), main=plan.main)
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


def _nodes_of(plan: Plan, rule: Rule) -> list[Expr]:
    """What a rule asks of the key, itself or through named sets."""
    found: list[Expr] = []
    pending, unvisited = list(expressions(rule)), dict(plan.definitions)
    while pending:
        for node in walk(pending.pop(), same_key=True):
            found.append(node)
            if isinstance(node, InSet) and node.name in unvisited:
                pending.append(unvisited.pop(node.name).of)
    return found


def _verdicts(evaluation: Evaluation, say: Words) -> dict[str, Verdict]:
    plan, facts, figures = evaluation.plan, evaluation.facts, Figures(evaluation, say)
    details = facts[plan.main].rows
    verdicts = {key: Verdict([], [], True, [], [], details[key]) for key in sorted(details)}
    for index, rule in enumerate(plan.rules):
        if not (keys := evaluation.truth(Fires(index)).sure):
            continue
        nodes = _nodes_of(plan, rule)
        names = {
            name for node in nodes if not isinstance(node, Hop) for name in (*tags_read(node), *dimensions_read(node))
        }
        cause, place, explains = rule.cause, rule.place, index not in plan.catch_alls
        evidence = {key: Evidence(cause, rule.step, place.line, place.text, {}, []) for key in keys}
        for name in (name for name in (*plan.tags, *plan.dimensions) if name in names):
            fact = facts.get(name, SKIPPED)
            holding = fact.rows.keys() & keys
            for key in holding:
                evidence[key].rows[name] = fact.rows[key]
            for key in filter(fact.covers, keys - holding):
                evidence[key].absent.append(name)
        measures = figures.among(nodes)
        culprits = Culprits(evaluation, plan.culprits[cause], nodes) if cause in plan.culprits else None
        for key, each in evidence.items():
            verdict = verdicts[key]
            if cause not in verdict.causes:
                verdict.causes.append(cause)
            if explains:
                verdict.unexplained = False
            if measures:
                each.figures = tuple(figure.text for test in measures for figure in figures.of(test, key))
            if culprits:
                each.culprit = culprits.of(key)
            verdict.evidence.append(each)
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

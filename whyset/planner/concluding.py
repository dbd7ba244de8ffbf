"""From facts to a checked result, in the runbook's terms."""

from collections.abc import Mapping

from whyset.planner.compiling import CompiledRunbook
from whyset.planner.provisional import mark, with_empty_main_in_doubt
from whyset.rules.checker import Grouping, check_grouping, check_result
from whyset.rules.facts import Facts
from whyset.rules.grouping import group
from whyset.rules.result import CauseGroup, Result
from whyset.runbooks.model import Cause

# Lint warnings which say that the rules may not mean what their author thinks.
_AFFECT_MEANING = ("not-enforced", "implied")


def conclude(compiled: CompiledRunbook, facts: Facts, impacts: Mapping[str, float] | None = None) -> Result:
    runbook, plan = compiled.runbook, compiled.plan
    if plan.main in facts:
        facts = {**facts, plan.main: with_empty_main_in_doubt(compiled, facts[plan.main])}
    result = group(plan, facts)
    mark(compiled, facts, result)
    if impacts:
        for key, verdict in result.verdicts.items():
            verdict.impact = impacts.get(key)
        result.verdicts = dict(sorted(result.verdicts.items(), key=lambda item: _worst_first(item[1].impact)))
    result.causes = _by_cause(compiled, result)
    result.runbook, result.version, result.key = runbook.name, runbook.version, runbook.key
    result.warnings += [
        f"Line {each.line}: {each.message} {each.fix}" for each in compiled.warnings if each.code in _AFFECT_MEANING
    ]
    result.language = compiled.language
    result.impact_unit = runbook.impact.unit if runbook.impact else ""
    result.check = check_result(plan, facts, result)
    return result


def check_facts(compiled: CompiledRunbook, facts: Facts, answer: Grouping | None = None) -> Result:
    """The result for given facts. With an answer, `check` is about that answer too."""
    result = conclude(compiled, facts)
    if answer is not None and (not (verdict := check_grouping(compiled.plan, facts, answer)).ok or result.check.ok):
        result.check = verdict
    return result


def _by_cause(compiled: CompiledRunbook, result: Result) -> dict[str, CauseGroup]:
    plan = compiled.plan
    explaining = {rule.cause for index, rule in enumerate(plan.rules) if index not in plan.catch_alls}
    groups = {}
    for cause in plan.causes:
        about = compiled.runbook.causes.get(cause, Cause())
        groups[cause] = CauseGroup(catch_all=cause not in explaining, owner=about.owner, action=about.action)
    for key, verdict in result.verdicts.items():
        for cause in verdict.possible:
            groups[cause].possible.append(key)
        for cause in verdict.causes:
            groups[cause].keys.append(key)
            if verdict.impact is not None:
                groups[cause].impact = round((groups[cause].impact or 0) + verdict.impact, 6)
    found = [(cause, each) for cause, each in groups.items() if each.keys or each.possible]
    return dict(sorted(found, key=lambda item: (_worst_first(item[1].impact), -len(item[1].keys))))


def _worst_first(impact: float | None) -> float:
    return float("inf") if impact is None else -impact

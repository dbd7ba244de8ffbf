"""From facts to a checked result in the runbook's terms, with a mark on what rests on a model's unapproved work."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from whyset.common.errors import InputError
from whyset.i18n import Words
from whyset.rules.checker import Grouping, check_grouping, check_result
from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import Fact, Facts
from whyset.rules.grouping import group
from whyset.rules.incidents import incidents_of
from whyset.rules.keys import split
from whyset.rules.plan import (
    Fires,
    Plan,
    RowTest,
    pairing,
    row_tags,
)
from whyset.rules.result import CauseGroup, Result
from whyset.rules.truth import NONE
from whyset.runbooks.compiler import CompiledRunbook, require_kinds
from whyset.runbooks.model import Cause, Sentence
from whyset.runbooks.params import recorded

MAX_REMOTE_TESTS = 200_000
_CHARACTERS_A_KEY = 100

# Lint warnings which say that the rules may not mean what their author thinks.
_AFFECT_MEANING = ("not-enforced", "implied")

# No tag can have this name, so it is always unknown.
_NOT_NORMAL = (
    "SQL that a model wrote found no keys, and no person has approved it, so this can't be taken for all normal."
)


def conclude(compiled: CompiledRunbook, facts: Facts) -> Result:
    """Judged and checked, for facts that are all in."""
    main = compiled.plan.main
    require_kinds(compiled, {name: fact.fields for name, fact in facts.items()})
    if main in facts:
        facts = {**facts, main: with_empty_main_in_doubt(compiled, facts[main])}
    result = judge(compiled, facts)
    result.check = check_result(compiled.plan, facts, result)
    return result


def judge(compiled: CompiledRunbook, facts: Facts, impacts: Mapping[str, float] | None = None) -> Result:
    runbook, plan = compiled.runbook, compiled.plan
    result = group(plan, facts, Words(compiled.language))
    result.params, result.key_parts = recorded(plan.params), list(runbook.parts)
    for key, verdict in result.verdicts.items() if runbook.parts else ():
        verdict.parts = dict(zip(runbook.parts, split(key, len(runbook.parts)), strict=True))
    _mark_provisional(compiled, facts, result)
    if impacts:
        for key, verdict in result.verdicts.items():
            verdict.impact = impacts.get(key)
        result.verdicts = dict(sorted(result.verdicts.items(), key=lambda item: _worst_first(item[1].impact)))
    result.causes = _by_cause(compiled, result)
    result.runbook, result.version, result.key = runbook.name, runbook.version, runbook.key
    result.warnings += [compiled.remark(each) for each in compiled.warnings if each.code in _AFFECT_MEANING]
    result.language = compiled.language
    result.impact_unit = runbook.impact.unit if runbook.impact else ""
    result.incidents = incidents_of(result)
    return result


def check_facts(compiled: CompiledRunbook, facts: Facts, answer: Grouping | None = None) -> Result:
    """The result for given facts. With an answer, `check` is about that answer too."""
    result = conclude(compiled, facts)
    if answer is not None and (not (verdict := check_grouping(compiled.plan, facts, answer)).ok or result.check.ok):
        result.check = verdict
    return result


def require_modest(compiled: CompiledRunbook, facts: Facts) -> None:
    """For facts that a remote caller sends. The work grows with keys times tests, and a request only with their sum."""
    plan = compiled.plan
    keys, tests = len(facts[plan.main].rows) if plan.main in facts else 0, len(plan.nodes)
    # The evidence of each rule repeats the details.
    keys += sum(len(detail) for fact in facts.values() for detail in fact.rows.values()) // _CHARACTERS_A_KEY
    keys += sum(len(facts[name].rows) for name in plan.maps & facts.keys())
    keys += sum(len(rows) - 1 for fact in facts.values() for rows in (fact.records or {}).values())
    for test in (node for node in plan.nodes if isinstance(node, RowTest) and row_tags(node)[1:] and not pairing(node)):
        tables = [facts[tag].records or {} for tag in row_tags(test)]
        keys += sum(math.prod(len(each.get(key, ())) or 1 for each in tables) - 1 for key in set().union(*tables))
    if keys * tests > MAX_REMOTE_TESTS:
        raise InputError(
            f"{keys:,} keys times {tests:,} tests in the rules is over the limit of {MAX_REMOTE_TESTS:,} for a check "
            f"on the server. "
            f"Each further row counts as a key, and so do {_CHARACTERS_A_KEY} characters of details. "
            "Send less, or use `whyset check`."
        )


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


def with_empty_main_in_doubt(compiled: CompiledRunbook, fact: Fact) -> Fact:
    """Wrong SQL most often finds nothing, and nothing in the main tag would send everyone back to bed."""
    if fact.state == "fetched" and not fact.rows and _is_unapproved(compiled, compiled.plan.main, fact):
        return replace(fact, state="unknown", covered=None, reason=_NOT_NORMAL)
    return fact


def _mark_provisional(compiled: CompiledRunbook, facts: Facts, result: Result) -> None:
    """A verdict rests on a model's work if it could not be told without it.

    A model's reading of a prompt bears on every key. For its SQL, the plan is evaluated again with those tags unknown,
    and each key that this leaves in doubt is provisional. A cause that a key did not get counts as much as one it did.
    """
    translation = compiled.runbook.translation
    sentences = translation.sentences if translation else ()
    _quote_prose(sentences, result)
    tags = [name for name in compiled.plan.tags if name in facts and _is_unapproved(compiled, name, facts[name])]
    for name, summary in result.tags.items():
        summary.needs_sql = name in facts and facts[name].needs_sql
        summary.provisional = name in tags
    result.draft = compiled.draft or bool(tags)
    if compiled.draft:
        result.draft_version = compiled.runbook.version
        result.draft_lines = sorted({sentence.line for sentence in sentences})
    if result.draft and result.verdicts:
        used = {name for name in tags if facts[name].state == "fetched"}
        is_all_in_doubt = (compiled.draft and translation) or compiled.plan.main in used
        for key in result.verdicts if is_all_in_doubt else _in_doubt(compiled.plan, facts, used):
            result.verdicts[key].provisional = True


def _is_unapproved(compiled: CompiledRunbook, name: str, fact: Fact) -> bool:
    return bool(fact.sql_by or (compiled.draft and fact.sql and compiled.runbook.tag(name).sql_by))


def _quote_prose(sentences: tuple[Sentence, ...], result: Result) -> None:
    @cache
    def behind(line: int, rule: str) -> str | None:
        on_its_line = [each for each in sentences if each.line == line and each.notation]
        stating = [each for each in sentences if on_its_line and rule in each.notation] or on_its_line
        return " ".join(dict.fromkeys(each.text for each in stating)) or None

    for verdict in result.verdicts.values() if sentences else ():
        for evidence in verdict.evidence:
            evidence.sentence = behind(evidence.line, evidence.rule)


def _in_doubt(plan: Plan, facts: Facts, tags: set[str]) -> set[str]:
    without = Evaluation(plan, {name: facts[name] for name in facts.keys() - tags})
    fires = [without.truth(Fires(index)) for index in range(len(plan.rules))]
    explained = set[str]().union(*(each.sure for index, each in enumerate(fires) if index not in plan.catch_alls))
    found: set[str] = set()
    for index, rule in enumerate(plan.rules):
        # Where another rule gives the same cause for sure, this one can change nothing but `unexplained`.
        settled = set[str]().union(
            *(fires[each].sure for each, other in enumerate(plan.rules) if other.cause == rule.cause)
        )
        if index not in plan.catch_alls:
            settled &= explained
        found.update(*(fires[index].blame.get(name, NONE) - settled for name in tags))
    return found

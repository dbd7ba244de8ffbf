"""Marks what rests on a model's work that no person has approved.

A verdict rests on that work if it could not be told without it. So the plan is evaluated again with the model's
tags and conditions unknown, and each key that this leaves in doubt is provisional. A cause that a key did not get
counts as much as one that it did.
"""

import re
from dataclasses import replace

from whyset.planner.compiling import CompiledRunbook
from whyset.rules.evaluator import NONE, Evaluation
from whyset.rules.facts import Fact, Facts
from whyset.rules.plan import Definition, Fires, InSet, InTag, Plan, Rule, Statement, Stop
from whyset.rules.result import Result
from whyset.runbooks.model import Sentence

# No tag can have this name, so it is always unknown.
_DOUBT = InTag("a model's reading")
_NOT_NORMAL = (
    "SQL that a model wrote found no keys, and no person has approved it, so this can't be taken for all normal."
)


def with_empty_main_in_doubt(compiled: CompiledRunbook, fact: Fact) -> Fact:
    """Wrong SQL most often finds nothing, and nothing in the main tag would send everyone back to bed."""
    if fact.state == "fetched" and not fact.rows and _is_unapproved(compiled, compiled.plan.main, fact):
        return replace(fact, state="unknown", covered=None, reason=_NOT_NORMAL)
    return fact


def mark(compiled: CompiledRunbook, facts: Facts, result: Result) -> None:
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
        for key in _in_doubt(compiled.plan, facts, result, used, sentences if compiled.draft else ()):
            result.verdicts[key].provisional = True


def _is_unapproved(compiled: CompiledRunbook, name: str, fact: Fact) -> bool:
    return bool(fact.sql_by or (compiled.draft and fact.sql and compiled.runbook.tag(name).sql_by))


def _quote_prose(sentences: tuple[Sentence, ...], result: Result) -> None:
    prose: dict[int, dict[str, None]] = {}
    for sentence in sentences:
        prose.setdefault(sentence.line, {})[sentence.text] = None
    for verdict in result.verdicts.values() if prose else ():
        for evidence in verdict.evidence:
            if evidence.line in prose:
                evidence.sentence = " ".join(prose[evidence.line])


def _in_doubt(plan: Plan, facts: Facts, result: Result, tags: set[str], sentences: tuple[Sentence, ...]) -> set[str]:
    lines = {sentence.line for sentence in sentences}
    traceable = {each.place.line for each in plan.statements if isinstance(each, Definition | Rule | Stop)}
    # A sentence that became no rule of its own, such as a priority or an exception, may bear on any other.
    is_ranked = any(rule.step in plan.first_match and rule.place.line in lines for rule in plan.rules)
    if plan.main in tags or lines - traceable or is_ranked:
        return set(result.verdicts)
    named = set(re.findall(r"\w+", " ".join(sentence.notation for sentence in sentences)))
    statements = tuple(_doubted(plan, each, named) if each.place.line in lines else each for each in plan.statements)
    without = Evaluation(replace(plan, statements=statements), {name: facts[name] for name in facts.keys() - tags})
    fires = [without.truth(Fires(index)) for index in range(len(plan.rules))]
    explained = set[str]().union(*(each.sure for index, each in enumerate(fires) if index not in plan.catch_alls))
    found = {key for key, verdict in result.verdicts.items() if any(each.line in lines for each in verdict.evidence)}
    for index, rule in enumerate(plan.rules):
        # Where another rule gives the same cause for sure, this one can change nothing but `unexplained`.
        settled = set[str]().union(
            *(fires[each].sure for each, other in enumerate(plan.rules) if other.cause == rule.cause)
        )
        if index not in plan.catch_alls:
            settled &= explained
        found.update(*(fires[index].blame.get(name, NONE) - settled for name in (*tags, _DOUBT.tag)))
    return found


def _doubted(plan: Plan, statement: Statement, named_by_model: set[str]) -> Statement:
    match statement:
        case Definition():
            return replace(statement, of=_DOUBT)
        case Stop():
            return replace(statement, when=_DOUBT)
        case Rule(scope=InSet(name)) if name not in named_by_model:
            return replace(statement, when=_DOUBT)  # Its set is from the operator's own heading.
        case Rule():
            return replace(statement, scope=InTag(plan.main), when=_DOUBT)
    return statement

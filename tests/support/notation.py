"""Shorthand for tests of the rules."""

from whyset.rules.checker import check_result
from whyset.rules.compiler import compile_rules
from whyset.rules.facts import Fact
from whyset.rules.grouping import group
from whyset.rules.layout import numbered
from whyset.rules.names import Vocabulary

TAGS = ("Main", "Maint", "Loss", "Cpu", "Moved")


def compiled(text, tags=TAGS, **vocabulary):
    vocabulary = {"key": "pop", "dimensions": frozenset({"isp", "province"})} | vocabulary
    return compile_rules(numbered(text), Vocabulary(tags[0], tags, **vocabulary))


def plan_of(text, tags=TAGS, **vocabulary):
    outcome = compiled(text, tags, **vocabulary)
    assert outcome.plan, outcome.problems
    return outcome.plan


def facts_of(**tags):
    """Each tag is a string of one-letter keys, a dict of details, or None for unknown."""
    return {
        name: Fact.unknown("failed")
        if rows is None
        else Fact("fetched", rows if isinstance(rows, dict) else dict.fromkeys(rows, ""))
        for name, rows in (dict.fromkeys(TAGS, "") | tags).items()
    }


def checked(plan, facts):
    result = group(plan, facts)
    assert check_result(plan, facts, result).problems == []
    return result


def causes(text, **tags):
    return {key: verdict.causes for key, verdict in checked(plan_of(text), facts_of(**tags)).verdicts.items()}

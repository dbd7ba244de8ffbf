"""Text that is not enforced and yet speaks of what rules test: a cause's name, or a note.

It goes by what the text holds, a quantity or a name, and so needs no list of the words that make a condition.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from whyset.common.text import fold
from whyset.rules.layout import Passage
from whyset.rules.names import Names
from whyset.rules.place import Place
from whyset.rules.plan import (
    DimensionIn,
    InSet,
    InTag,
    Plan,
    Rule,
    dimensions_read,
    expressions,
    tags_read,
    walk,
)
from whyset.rules.problems import Problem, say

_NUMBER = r"(?<![A-Za-z0-9_.-])\d+(?:\.\d+)?"
# 502 and 5xx name a kind of failure, and a number that leads, as in 5G, is part of a name.
_QUANTITY = re.compile(
    rf"{_NUMBER} ?[%‰]|[<>≤≥=] ?\d+|百分之.|\w+ percent\b|(?<=..)[两二三四五六七八九十]+(?:成|倍|次|分钟|小时)"
    rf"|(?<=.)(?![45]xx){_NUMBER}[A-Za-z]+"
    rf"|(?:\S+ \S+ |[\u4e00-\u9fff]{{4}} ?)(?![45]\d\d\b|[45]xx)(?P<bare>{_NUMBER}(?: ?%|[A-Za-z]*))",
    re.IGNORECASE,
)
# After a phrase, a lone letter or a word such as fj-1 is what a key looks like.
_KEY = re.compile(r"\S+ \S+ (?P<bare>[a-z]|[A-Za-z]+(?:[-_.][A-Za-z]+)*[-_.]\d[\w.-]*)\)?$")


def conditions_in_causes(plan: Plan, bare: Iterable[tuple[Rule, Place]], names: Names) -> Iterator[Problem]:
    """`bare` are the rules whose causes are neither quoted nor declared."""
    tags = {name: each.tag for name, each in names.sets.items() if isinstance(each, InTag)}
    defined = {**tags, **{name: name for name in (*plan.definitions, *plan.dimensions)}}
    values = [value for node in plan.nodes if isinstance(node, DimensionIn) for value in node.values]
    defined |= {value: value for value in values if not value.isdigit()}
    for rule, place in bare:
        cause = fold(rule.cause)
        found = _QUANTITY.search(cause) or _KEY.search(cause)
        if not (held := found["bare"] or found[0] if found else next(_untested(plan, rule, cause, defined, tags), "")):
            continue
        message = say("The cause “{cause}” holds “{held}”, which this rule doesn't test.", cause=rule.cause, held=held)
        fix = say("Write the condition before the arrow. If it is only a name, quote it, or declare it in `causes`.")
        column = place.column + max(0, cause.casefold().find(held.casefold()))
        yield Problem.error("not-understood", replace(place, column=column), message, fix, "prose")


def conditions_in_notes(notes: Iterable[Passage], plan: Plan, tags: Collection[str]) -> Iterator[Problem]:
    for note in notes:
        text = fold(note.text)
        found = re.search(rf"{_NUMBER} ?[%‰]|[<>≤≥] ?\d+", text)
        named = [name for name in {*tags, *plan.causes} - {plan.main} if _holds(text, name, any_case=True)]
        # A name of two characters, such as 维护, is also an everyday word, so one alone says nothing.
        named = named if len("".join(named)) > 2 else []
        if held := min(named, default=found[0] if found else None):
            message = say("This note speaks of “{held}”, but only the rules are enforced.", held=held)
            yield Problem.warning(
                "not-enforced", Place(note.line), message, say("If it is a condition, move it into them.")
            )


def _untested(plan: Plan, rule: Rule, cause: str, defined: dict[str, str], tags: Collection[str]) -> Iterator[str]:
    # A set is often named by a plain word, such as `rest`, so only a tag's name counts in any case.
    held = [
        name for name in defined if name.casefold() != cause.casefold() and _holds(cause, name, any_case=name in tags)
    ]
    tested = _tested(plan, rule) if held else set()
    for name in held:
        is_part_of_another = any(
            name in other and _holds(cause, other, any_case=True) for other in tested if other != name
        )
        if defined[name] not in tested and not is_part_of_another:
            yield name


def _tested(plan: Plan, rule: Rule) -> set[str]:
    """The tags, sets, dimensions and values that the rule reads, itself or through its sets."""
    found, pending = {plan.main}, list(expressions(rule))
    while pending:
        for node in walk(pending.pop()):
            found.update(tags_read(node), dimensions_read(node))
            if isinstance(node, DimensionIn):
                found.update(node.values)
            elif isinstance(node, InSet) and node.name not in found and node.name in plan.definitions:
                found.add(node.name)
                pending.append(plan.definitions[node.name].of)
    return found


def _holds(text: str, name: str, *, any_case: bool) -> bool:
    """As a whole word, where the script has words."""
    if len(name) < 2 or name.casefold() not in text.casefold():
        return False
    return bool(
        re.search(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", text, re.IGNORECASE if any_case else 0)
    )

"""Holds a model's reading against the operator's text: nothing may be made up, and nothing quietly left out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from whyset.common.numbers import is_restated, numbers_in
from whyset.common.text import fold
from whyset.common.times import parse_duration
from whyset.planner.prose.assembly import Line, Said
from whyset.planner.prose.statements import Conditional, Fault, Gives, NewTag, Number, Stops
from whyset.rules.plan import (
    Contains,
    DimensionIn,
    Expr,
    KeyIn,
    Plan,
    expressions,
    tags_read,
    terms_in,
    walk,
)
from whyset.rules.printer import print_term
from whyset.rules.terms import Constant
from whyset.runbooks.model import Runbook

_BULLET = re.compile(r"^\W*\d+(?:[.)、](?!\d)|\s)")


class Grounds:
    def __init__(self, runbook: Runbook, sentences: Sequence[str], said: Said) -> None:
        self._runbook, self._said = runbook, said
        self._sentences = [fold(each) for each in sentences]
        self._text = _plain(" ".join(sentences))
        spelt = [each.value for _, each in said if isinstance(each, Number)]
        self._numbers = numbers_in(" ; ".join([*self._sentences, *spelt, *runbook.params.values()]))
        for value in spelt:
            with suppress(ValueError):
                self._numbers.append(parse_duration(value).total_seconds())

    def made_up_words(self) -> Iterator[Fault]:
        taken = {*(tag.name for tag in self._runbook.tags), *self._runbook.aliases}
        for index, each in self._said:
            match each:
                case Gives(cause=words) | Stops(message=words) | Number(words=words):
                    if not words or (_plain(words) not in self._text and words not in self._runbook.causes):
                        yield Fault(index, f"“{words}” is not in the text. Copy the operator's own words.")
                case NewTag(name=name, meaning=meaning):
                    if name in taken or not re.fullmatch(r"[^\W\d]\w{0,59}", name) or not meaning:
                        yield Fault(index, "A new tag needs a meaning, and a name of one word that no tag has.")
                    taken.add(name)
                    for number in (each for each in numbers_in(fold(meaning)) if not is_restated(each, self._numbers)):
                        yield Fault(index, f"The text says nothing of {number:g}.")

    def made_up_values(self, plan: Plan, lines: Sequence[Line]) -> Iterator[Fault]:
        """The plan's places are indexes of `lines`."""
        runbook = self._runbook
        declared = [*runbook.keywords.values(), *(each for group in runbook.value_aliases.values() for each in group)]
        for statement in plan.statements:
            index = lines[statement.place.line].sentences[0]
            for node in (node for expr in expressions(statement) for node in walk(expr)):
                about = " ".join([*declared, *map(self._told_of, tags_read(node))])
                for value in _values_in(node):
                    if isinstance(value.value, str):
                        if _plain(value.value) not in f"{self._text} {_plain(about)}":
                            yield Fault(index, f"“{value.value}” is not in the text. Copy the operator's own words.")
                    elif value.value not in (0, 1) and not is_restated(
                        abs(value.value), [*self._numbers, *numbers_in(about)]
                    ):
                        fix = "If it is spelt in words, add a `number` statement."
                        yield Fault(index, f"The text says nothing of {print_term(value)}. {fix}")

    def lost_numbers(self, plan: Plan) -> Iterator[tuple[int, float]]:
        """A threshold that nothing uses most often means a tag that is only similar."""
        constants = (each for node in plan.nodes for each in _values_in(node))
        used = [abs(each.value) for each in constants if not isinstance(each.value, str)]
        texts = [*plan.causes, *(stop.message for stop in plan.stops), *map(self._told_of, plan.tags)]
        texts += [str(each.value) for node in plan.nodes for each in _values_in(node)]
        texts += [*self._runbook.params.values(), *(each.meaning for _, each in self._said if isinstance(each, NewTag))]
        used += numbers_in(fold(" ; ".join(texts)))
        for index in dict.fromkeys(index for index, each in self._said if isinstance(each, Conditional)):
            for number in dict.fromkeys(numbers_in(_BULLET.sub("", self._sentences[index]))):
                if number not in (0, 1) and not any(is_restated(each, [number]) for each in used):
                    yield index, number

    def _told_of(self, name: str) -> str:
        """A tag's SQL may spell the values of its fields."""
        tag = next((each for each in self._runbook.tags if each.name == name), None)
        return f"{tag.description} {tag.sql or ''}" if tag else ""


def _values_in(node: Expr) -> list[Constant]:
    match node:
        case KeyIn(values) | DimensionIn(_, values):
            return [*map(Constant, values)]
        case Contains(_, word):
            return [Constant(word)]
    return [term for term in terms_in(node) if isinstance(term, Constant)]


def _plain(text: str) -> str:
    return "".join(fold(text).casefold().split())

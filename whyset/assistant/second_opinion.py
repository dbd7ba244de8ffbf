"""Holds a model's reading of a question against the parts that code can read for sure. It never supplies a reading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from whyset.assistant.intent import Reading
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import tidy
from whyset.assistant.offline.scope import scope_of
from whyset.assistant.offline.subjects import Subject
from whyset.common.numbers import numbers_in


@dataclass(frozen=True)
class Objection:
    words: str
    """The asker's."""
    why: str
    """For the model."""


def objections(
    text: str, reading: Reading, subjects: Sequence[Subject], now: datetime, earlier: Reading | None
) -> list[Objection]:
    parses = {each.runbook.name: Parse(tidy(text), each) for each in subjects}
    own = parses[reading.runbook]
    found = [*_of_runbooks(parses, reading), *_of_time(own, reading, now, earlier), *_of_values(own, reading, earlier)]
    return [*found, *_of_narrowing(own, reading)]


def _of_runbooks(parses: dict[str, Parse], reading: Reading) -> Iterator[Objection]:
    fitting = [name for name, parse in parses.items() if parse.fit >= 1]
    chosen = [each.runbook for each in reading.all]
    if len(fitting) == 1 and fitting[0] not in chosen:
        words = [each.text for each in parses[fitting[0]].pieces if each.role in ("topic", "runbook")]
        yield Objection(" ".join(words), f"That is what the runbook {fitting[0]} is about.")


def _of_time(parse: Parse, reading: Reading, now: datetime, earlier: Reading | None) -> Iterator[Objection]:
    """Other words may qualify a time that is vague, or that is not the period's."""
    has_unread_digits = any(character.isdigit() for each in parse.leftovers for character in each.text)
    if not parse.times or parse.has_stray_time or has_unread_digits or reading.asks not in ("why", "advice"):
        return
    kinds = {each.kind for each in parse.times}
    is_sure = "last" in kinds or "ago" in kinds or "same" in kinds or not earlier
    scope = scope_of(parse, now, earlier)
    if is_sure and isinstance(scope, Reading) and (scope.start, scope.end) != (reading.start, reading.end):
        words = parse.text[parse.times[0].start : parse.times[-1].end]
        yield Objection(words, f"That is {scope.start:%Y-%m-%d %H:%M} to {scope.end:%Y-%m-%d %H:%M}.")


def _of_values(parse: Parse, reading: Reading, earlier: Reading | None) -> Iterator[Objection]:
    """A name from the earlier question may be there only to be turned down."""

    def values(of: Reading | None, *, wanted: bool) -> set[str]:
        groups = ([of.where, *of.places] if wanted else [of.exclude, *of.left_out]) if of else []
        return {value for group in groups for own in group.values() for value in own}

    kept, left_out = values(reading, wanted=True), values(reading, wanted=False)
    old = values(earlier, wanted=True) | values(earlier, wanted=False)
    for piece in (each for each in parse.pieces if each.role == "value"):
        named = {value for _, value in piece.names}
        if piece in parse.negated and named & kept and not named & left_out:
            yield Objection(piece.text, "The asker seems to leave that out.")
        elif earlier and piece not in parse.negated and named.isdisjoint(kept | left_out | old):
            yield Objection(piece.text, f"That is {'='.join(piece.names[0])}, which your reading lacks.")


def _of_narrowing(parse: Parse, reading: Reading) -> Iterator[Objection]:
    scenarios = [each for own in reading.all for each in own.scenarios]
    for piece in parse.pieces:
        is_left_out = piece.role == "scenario" and piece in parse.negated
        if is_left_out and all(each.wanted for each in scenarios):
            yield Objection(piece.text, f"The asker seems to leave out the scenario {piece.names[0][1]}.")
        elif piece.role == "condition" and numbers_in(piece.text) and not (reading.conditions or scenarios):
            yield Objection(piece.text, "That is a condition, which your reading lacks.")

"""Writes the lines of notation: the operator's own as they are, and each sentence where its author meant it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from whyset.common.text import fold
from whyset.planner.prose.pieces import Source
from whyset.planner.prose.reading import Reading
from whyset.rules.lines import Line
from whyset.rules.names import Names
from whyset.rules.plan import InTag, Rule
from whyset.rules.printer import print_condition, print_rule, print_set, quote
from whyset.rules.scanner import set_names, step_name

_OPENS_A_SCOPE = re.compile(
    r"(^|[:;。]\s*)((in|within)\s|在|对|for\s)[^→>]*:|first[\s-]match|首个命中|首次命中|命中即停", re.I
)


@dataclass
class Written:
    """A line of the translation. A line of the source gives several where it holds several sentences."""

    number: int
    text: str
    reading: Reading | None = None
    """The sentence that it stands for, if it is not the operator's own notation."""


class _Block:
    """The step or scope that is open, as far as the layout shows."""

    def __init__(self, header: Line, *, is_scoped: bool) -> None:
        self.header, self.is_scoped = header, is_scoped
        self.last: Line | None = None

    def holds(self, line: Line) -> bool:
        return line.indent > self.header.indent or (line.bulleted and not self.header.bulleted)


def assemble(sources: Sequence[Source], names: Names) -> list[Written]:
    """Raises NotationError where the layout doesn't show whether a sentence belongs to the block above it."""
    labels = (f"{label}:" for number in count(1) if (label := f"Prose{number}") not in names.steps)
    lines: list[Written] = []
    block: _Block | None = None
    for index, source in enumerate(sources):
        line, number = source.line, source.line.place.line
        label = source.label
        for piece in source.pieces:
            text = _notation(piece, names) if isinstance(piece, Reading) else piece.text
            if not text:
                continue
            if isinstance(piece, Reading) and not label:
                is_inside = block is not None and _is_inside(block, piece, line, sources[index + 1 :])
                if not is_inside and (block or piece.role in ("scope", "otherwise")):
                    label, block = next(labels), None
            opens_step = bool(source.label and label) or (not isinstance(piece, Reading) and bool(step_name(text)))
            is_scoped = bool(_OPENS_A_SCOPE.search(fold(label + text)) or set_names(text))
            if opens_step or (is_scoped and not block):
                block = _Block(line, is_scoped=is_scoped)
            elif block:
                block.is_scoped |= is_scoped
            if block:
                block.last = None if text.endswith((":", "：")) else line
            reading = piece if isinstance(piece, Reading) else None
            lines.append(Written(number, f"{source.lead}{label}{' ' * bool(label)}{text}", reading))
            label = ""
        if label:
            lines.append(Written(number, source.lead + label))
            block = _Block(line, is_scoped=False)
    return lines


def _is_inside(block: _Block, reading: Reading, line: Line, following: Sequence[Source]) -> bool:
    if line is block.header or block.last is None or block.holds(line):
        return True
    if reading.role == "scope":
        return False
    is_flat = block.last is not block.header and not block.holds(block.last)
    goes_on = next(_continuations(following), None)
    if block.is_scoped and (goes_on or (is_flat and reading.role != "otherwise")):
        question = f"is this only for the keys of the block that starts on line {block.header.place.line}?"
        raise reading.ambiguous(
            question, "indent it under that block", "put it below the block, after a label such as `Z:`"
        )
    return bool(goes_on) or is_flat


def _continuations(following: Sequence[Source]) -> Iterator[Source]:
    """Notation further down that is still a part of the open step."""
    for source in following:
        if source.label or any(reading.role == "scope" for reading in source.readings):
            return
        if not source.readings:
            text = fold(source.line.place.text)
            if step_name(text) or re.match(r"(?i)otherwise|else|否则|对?于?(未|没有)命中|for\s", text):
                return
            yield source


def _notation(reading: Reading, names: Names) -> str:
    """Empty for a sentence that only changes other rules."""
    key, when = names.vocabulary.key, reading.when
    if reading.role in ("rule", "otherwise"):
        return print_rule(Rule("", InTag(names.vocabulary.main), when, reading.cause, otherwise=when is None), key)
    if reading.role == "scope" and when:
        return f"in {print_set(when, key)}:"
    if reading.role == "stop" and when:
        return f"if {print_condition(when, key)}, report {quote(reading.cause)} and stop"
    return ""

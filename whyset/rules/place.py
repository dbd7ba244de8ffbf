"""Where something was written, and the words used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    line: int = 0
    column: int = 1
    text: str = ""


def at(line: Place, start: int, end: int | None = None) -> Place:
    """The place of a part of a line."""
    return Place(line.line, line.column + start, line.text[start:end].strip())

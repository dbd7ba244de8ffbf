"""The blocks that a report is made of. All their text is plain: each format escapes it in its own way."""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "good", "warning", "bad", "quiet"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    rows: list[list[str]]
    tones: list[Tone] | None = None
    """One a row."""


@dataclass(frozen=True)
class Code:
    title: str
    text: str


Block = Heading | Paragraph | Grid | Code

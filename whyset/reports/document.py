"""The blocks that a report is made of, and their Markdown. All their text is plain: each format escapes it itself."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, assert_never

from whyset.common.text import printable

Tone = Literal["plain", "good", "warning", "bad", "quiet"]

# An underscore inside a word is never emphasis, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]")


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


def to_markdown(blocks: Iterable[Block]) -> str:
    return printable("\n\n".join(map(_block, blocks))) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Paragraph(text, tone):
            return f"**{_escaped(text)}**" if tone in ("warning", "bad") else _escaped(text)
        case Grid(headers, rows):
            return "\n".join([_row(headers), "|" + "---|" * len(headers), *map(_row, rows)])
        case Code(title, text):
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
            return f"### {_escaped(title)}\n\n{fence}sql\n{text}\n{fence}"
        case _:
            assert_never(block)


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(_escaped, cells)) + " |"


def _escaped(text: str) -> str:
    return "<br>".join(_MARKUP.sub(r"\\\g<0>", line) for line in text.strip().splitlines())

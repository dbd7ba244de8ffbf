"""A report as Markdown."""

import re
from collections.abc import Iterable

from whyset.reports.document import Block, Code, Grid, Heading, Paragraph

# An underscore inside a word is never emphasis, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]")


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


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


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(_escaped, cells)) + " |"


def _escaped(text: str) -> str:
    return "<br>".join(_MARKUP.sub(r"\\\g<0>", line) for line in text.strip().splitlines())

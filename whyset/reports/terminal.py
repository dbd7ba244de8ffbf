"""A report for a terminal."""

import re
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone

_STYLES: dict[Tone, str] = {"plain": "", "good": "green", "warning": "yellow", "bad": "bold red", "quiet": "dim"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SHORT_COLUMN = 24


def plain(text: str, tone: Tone = "plain") -> Text:
    """Text from a database or a file must not move the cursor or be read as markup."""
    return Text(_CONTROL.sub("\ufffd", text), style=_STYLES[tone])


def print_report(blocks: Iterable[Block], console: Console) -> None:
    for block in blocks:
        match block:
            case Heading(text, level):
                console.print(Text("\n" * (level > 1)) + plain(text), style="bold" if level > 1 else "bold cyan")
            case Paragraph(text, tone):
                console.print(plain(text, tone), soft_wrap=True)
            case Grid():
                console.print(_table(block))
            case Code(title, text):
                console.print(plain(f"-- {title}", "quiet"), plain(text), sep="\n", end="\n\n", soft_wrap=True)


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim")
    for index, header in enumerate(grid.headers):
        widest = max(cell_len(row[index]) for row in [grid.headers, *grid.rows])
        is_numeric = all(re.fullmatch(r"[-\d,.+? ]*", row[index]) for row in grid.rows)
        # Keys and numbers stay on one line, so that they can be copied and searched for.
        keep_whole = (index == 0 and widest <= _SHORT_COLUMN) or is_numeric
        table.add_column(plain(header), no_wrap=keep_whole, overflow="fold", justify="right" if is_numeric else "left")
    for index, row in enumerate(grid.rows):
        table.add_row(*map(plain, row), style=_STYLES[grid.tones[index]] if grid.tones else None)
    return table

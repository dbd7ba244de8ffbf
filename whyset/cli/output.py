"""Printing: results on stdout, progress and errors on stderr."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import assert_never

import typer
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from whyset.cli.options import Format
from whyset.common.serial import to_json
from whyset.common.steps import Step, StepListener
from whyset.common.text import printable
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone, to_markdown
from whyset.reports.spreadsheet import to_csv, to_excel_csv
from whyset.rules.problems import Problem
from whyset.rules.result import Result

_WIDTH_WHEN_PIPED = 140

_STYLES: dict[Tone, str] = {"plain": "", "good": "green", "warning": "yellow", "bad": "bold red", "quiet": "dim"}
_SHORT_COLUMN = 24


def console(*, stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, highlight=False, markup=False, width=None if is_terminal else _WIDTH_WHEN_PIPED)


def print_json(value: object) -> None:
    # JSON escapes only the first 32 control characters, and some terminals obey the later ones too.
    print(re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", to_json(value, indent=2)))


def print_blocks(blocks: Iterable[Block]) -> None:
    print_report(blocks, console())


def print_problems(problems: Iterable[Problem], file: str) -> None:
    errors = console(stderr=True)
    for problem in problems:
        errors.print(plain(problem.describe(file), "bad" if problem.severity == "error" else "warning"), soft_wrap=True)


def misses_a_table(reasons: Iterable[str]) -> bool:
    """By ClickHouse's own names for its errors. No other failure is mended by configuring telemetry."""
    return any("UNKNOWN_TABLE" in reason or "UNKNOWN_DATABASE" in reason for reason in reasons)


def print_no_data_hint() -> None:
    hint = "No telemetry is configured. Set CLICKHOUSE_HOST, or CHDB_DATA_PATH and use `whyset load`."
    console(stderr=True).print(plain(hint, "warning"), soft_wrap=True)


def print_result(result: Result, as_json: bool, format: Format, full: bool) -> None:
    """Exits with 1 unless the result is complete and confirmed."""
    if as_json or format is Format.JSON:
        print_json(result)
    elif format is Format.TEXT:
        print_blocks(diagnosis_report(result, full=full))
    elif format is Format.MARKDOWN:
        sys.stdout.write(to_markdown(diagnosis_report(result)))
    else:
        sys.stdout.write(to_excel_csv(result) if format is Format.EXCEL else to_csv(result))
    if not result.ok:
        if as_json or format is not Format.TEXT:
            reasons = [
                f"{name} is unknown. {tag.reason}" for name, tag in result.tags.items() if tag.state == "unknown"
            ]
            reasons = reasons or [problem.message for problem in result.check.problems[:5]]
            console(stderr=True).print(plain("\n".join([f"Status: {result.status}.", *reasons])), soft_wrap=True)
        raise typer.Exit(1)


@contextmanager
def live_progress(opening: str = "Starting") -> Iterator[StepListener]:
    """A line for each decision and finished subtask, above a spinner that names those in flight."""
    errors = console(stderr=True)
    running: dict[str, float] = {}
    with errors.status(opening) as spinner:

        def show(step: Step) -> None:
            if step.agent == "planner" and step.phase == "think":
                errors.print(plain(f"▸ {step.text}", "quiet"), soft_wrap=True)
            elif step.subtask == "search" and step.state == "running":
                spinner.update(plain(step.text))
                if not errors.is_terminal:
                    errors.print(plain(f"  {step.text}", "quiet"))
                return
            elif step.state == "running":
                running[step.subtask] = running.get(step.subtask, 0) + step.seconds
            else:
                seconds = running.pop(step.subtask, step.seconds)
                if step.state == "unknown":
                    errors.print(plain(f"  ? {step.subtask}: {step.text}", "warning"), soft_wrap=True)
                elif step.state == "done" and step.agent == "planner":
                    errors.print(plain(f"  ✓ {step.subtask}: {step.text} ({seconds:.2f} s)", "quiet"), soft_wrap=True)
            spinner.update(plain(", ".join(running)) if running else Text(opening))

        yield show


def plain(text: str, tone: Tone = "plain") -> Text:
    """Text from a database or a file must not move the cursor or be read as markup."""
    return Text(printable(text), style=_STYLES[tone])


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
            case _:
                assert_never(block)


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

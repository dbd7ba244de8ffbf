"""Reading a metric from CSV."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from whyset.common.csv_rows import BadRowError, delimiter_of, rows_under
from whyset.common.errors import InputError
from whyset.common.text import as_seen
from whyset.localize.measure import Measure
from whyset.localize.table import Table, check_size, table_from_columns

MAX_BYTES = 200_000_000
_LINES_BEFORE_HEADER = 30
_BATCH_ROWS = 500
_NOT_TEXT = "It is not UTF-8 text. Save it as CSV UTF-8."
_HAS_TOTAL = "Its last row is the total of the others. Remove that row."
_TOTAL = re.compile(r"(?i)(grand |sub)?total:?|sum|[合总小]计[:：]?|汇总")


def read_file(path: Path, measure: Measure, only: Sequence[str] = ()) -> Table:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"It is over {MAX_BYTES // 10**6} MB. Sum it by fewer dimensions.")
        return read_csv(content.decode("utf-8-sig"), measure, only)
    except OSError as error:
        raise InputError(f"Can't read it: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(_NOT_TEXT) from None


def read_csv(text: str, measure: Measure, only: Sequence[str] = ()) -> Table:
    if "\0" in text:
        raise InputError(_NOT_TEXT)
    text = as_seen(text).rstrip("\x1a")
    lines = io.StringIO(text, newline="")
    header = _header_line(list(islice(lines, _LINES_BEFORE_HEADER)), measure)
    lines.seek(0)
    heading = next(islice(lines, header - 1, None))
    rows = rows_under(heading, lines, header)
    _, cells = next(rows, (header, []))
    columns = _names(cells, measure)
    dimensions = measure.dimensions_among(columns, only)
    check_size(max(1, (text.rstrip().count("\n") or text.count("\r")) + 1 - header))
    texts: dict[str, list[str]] = {name: [] for name in (*dimensions, *measure.columns)}
    places: list[int] = []
    distinct: dict[str, str] = {}
    data = _data_rows(rows, cells)
    # In batches, and with one copy of each label, since whole rows would take ten times the file's size.
    while batch := list(islice(data, _BATCH_ROWS)):
        numbers, of_rows = zip(*batch, strict=True)
        places += numbers
        for name, column in zip(columns, zip(*of_rows, strict=False), strict=False):
            if name in texts:
                texts[name] += column if name in measure.amounts else map(distinct.setdefault, column, column)
    check_size(len(places))
    if measure.time and _TOTAL.fullmatch(texts[measure.time][-1].strip()):
        raise InputError(_HAS_TOTAL)
    comma_may_be_decimal = delimiter_of(heading) not in ",，"
    table = table_from_columns(measure, texts, lambda index: f"Line {places[index]}", comma_may_be_decimal)
    _refuse_a_total_row(table)
    return table


def _header_line(lines: list[str], measure: Measure) -> int:
    """The first line that names the most of the metric's columns. A title may stand above it."""
    named = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            # Not read as a row, since a title's quotes need not be in pairs.
            cells = line[:65_536].replace('"', "").split(delimiter_of(line))
            named[number] = (len({*_names(cells, measure)} & {*measure.columns}), len(cells) > 1)
            if named[number][0] == len(measure.columns):
                break
    if not named:
        raise InputError("It is empty.")
    return max(named, key=named.__getitem__)


def _names(header: list[str], measure: Measure) -> list[str]:
    """ERRORS is the column errors, unless there is one of each."""
    asked = {name.casefold(): name for name in measure.columns}
    cells = [cell.strip() for cell in header]
    return [cell if (name := asked.get(cell.casefold(), cell)) in cells else name for cell in cells]


def _data_rows(rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Without the repeats of the header in files that were joined. Cells past the last named column may be missing."""
    width = max(index for index, name in enumerate(header, 1) if name.strip())
    for line, row in rows:
        if row == header or (row[0][:1] in "`-:" and _is_decoration("".join(row).strip())):
            continue
        if len(row) != width and (len(row) < width or "".join(row[len(header) :]).strip()):
            raise BadRowError(line, f"has {len(row)} cells, but there are {width} columns.")
        yield line, row


def _is_decoration(cells: str) -> bool:
    """A code fence, or the line under the header of a Markdown table."""
    return cells.startswith("```") or ("---" in cells and not cells.strip("-: "))


def _refuse_a_total_row(table: Table) -> None:
    """It would count as one more slice, as large as all the others."""
    has_own_labels = all(
        not labels.values[labels.codes[-1]] or np.count_nonzero(labels.codes == labels.codes[-1]) == 1
        for labels in table.dimensions.values()
    )
    is_sum = all(
        len(each) > 3 and each[-1] and np.isclose(each[-1], each[:-1].sum()) for each in table.amounts.values()
    )
    if has_own_labels and is_sum:
        raise InputError(_HAS_TOTAL)

"""Reading a metric from CSV."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.csv  # type: ignore[import-untyped]

from whyset.errors import InputError
from whyset.localize.measure import Measure
from whyset.localize.table import Labels, Table, check_size, in_order_of_time, in_range, table_from_rows
from whyset.rules.pasting import as_seen

MAX_BYTES = 200_000_000
_LINES_BEFORE_HEADER = 30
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
    try:
        line, delimiter, columns = _header(text, measure)
        dimensions = measure.dimensions_among(columns, only)
        check_size(max(1, (text.rstrip().count("\n") or text.count("\r")) + 1 - line))
        table = _read_plain(text, measure, columns, dimensions) if (line, delimiter) == (1, ",") else None
        table = table or _read_as_saved(text, measure, columns, dimensions, line, delimiter)
    except csv.Error as error:
        raise InputError(f"It is not valid CSV: {error}. Check its quotes.") from None
    _refuse_a_total_row(table)
    return table


def _header(text: str, measure: Measure) -> tuple[int, str, list[str]]:
    """The first line that names the most of the metric's columns. A title may stand above it."""
    asked = {name.casefold(): name for name in measure.columns}

    def names(line: str, delimiter: str) -> list[str]:
        cells = [cell.strip() for cell in next(csv.reader([line], **_dialect(delimiter)), [])]
        # ERRORS is the column errors, unless there is one of each.
        return [cell if (name := asked.get(cell.casefold(), cell)) in cells else name for cell in cells]

    readings = [
        (number, delimiter, names(line, delimiter))
        for number, line in enumerate(islice(io.StringIO(text[:65_536], newline=""), _LINES_BEFORE_HEADER), 1)
        for delimiter in ",;\t|，"
        if delimiter in line or delimiter == ","
    ]
    if not text[:65_536].strip():
        raise InputError("It is empty.")
    return max(readings, key=lambda reading: (len({*reading[2]} & {*measure.columns}), len(reading[2]) > 1))


def _dialect(delimiter: str) -> dict[str, Any]:
    return {"delimiter": delimiter, "skipinitialspace": True}


def _read_plain(text: str, measure: Measure, columns: list[str], dimensions: list[str]) -> Table | None:
    """Twenty times as fast, for a file as a program writes it. None for any other."""
    labelled = [*dimensions, measure.time] if measure.time else dimensions
    types = dict.fromkeys(labelled, pa.dictionary(pa.int32(), pa.string()))
    types |= dict.fromkeys(measure.amounts, pa.float64())
    if ('"' in text and ', "' in text) or "" in columns:
        return None
    content = text.encode()
    try:
        read = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1, skip_rows=1, column_names=columns),
            pyarrow.csv.ParseOptions(newlines_in_values='"' in text),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        ).combine_chunks()
    except pa.ArrowInvalid:
        return None
    if not read.num_rows:
        return None
    # `to_numpy` would import pandas, which takes longer than all the rest.
    arrays = {name: read[name].chunk(0) for name in types}
    amounts = {name: np.from_dlpack(arrays[name]).astype(float) for name in measure.amounts}
    labels = {
        name: Labels.of(arrays[name].dictionary.to_pylist(), np.from_dlpack(arrays[name].indices).astype(int))
        for name in labelled
    }
    if not all(in_range(measure, values) for values in amounts.values()):
        return None
    if measure.time and any(map(_TOTAL.fullmatch, labels[measure.time].values)):
        return None
    periods = in_order_of_time(measure.time, labels.pop(measure.time)) if measure.time else None
    return Table(measure, labels, amounts, periods)


def _read_as_saved(
    text: str, measure: Measure, columns: list[str], dimensions: list[str], header: int, delimiter: str
) -> Table:
    reader = csv.reader(io.StringIO(text, newline=""), **_dialect(delimiter))
    width = max(index for index, name in enumerate(columns, 1) if name)
    rows, lines = [], []
    for row in reader:
        cells = "".join(row).strip()
        if reader.line_num > header and cells and row != columns and not _is_decoration(cells):
            rows.append(row if "".join(row[len(columns) :]).strip() else row[:width])
            lines.append(reader.line_num)
    when = columns.index(measure.time) if measure.time else width
    if rows and any(map(_TOTAL.fullmatch, rows[-1][when : when + 1])):
        raise InputError(_HAS_TOTAL)
    return table_from_rows(
        measure, columns[:width], rows, dimensions, lambda index: f"Line {lines[index]}", delimiter not in ",，"
    )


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

"""Reading a metric from CSV."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from whyset.common.errors import InputError
from whyset.common.files import NotText, decode
from whyset.common.tables import Sheet
from whyset.localize.measure import Measure
from whyset.localize.table import Table, check_size, table_from_columns

MAX_BYTES = 200_000_000


def read_file(path: Path, measure: Measure, only: Sequence[str] = ()) -> Table:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read it: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"It is over {MAX_BYTES // 10**6} MB. Sum it by fewer dimensions.")
    return read_csv(decode(content, "It").text, measure, only)


def read_csv(text: str, measure: Measure, only: Sequence[str] = ()) -> Table:
    if "\0" in text:
        raise NotText("It")
    sheet = Sheet(text, measure.columns)
    dimensions = measure.dimensions_among(sheet.header, only)
    check_size(max(1, (text.rstrip().count("\n") or text.count("\r")) + 1 - sheet.header_line))
    texts: dict[str, list[str]] = {name: [] for name in (*dimensions, *measure.columns)}
    places: list[int] = []
    distinct: dict[str, str] = {}  # One copy of each label.
    for lines, columns in sheet.batches():
        places += lines
        for name, column in zip(sheet.header, columns, strict=True):
            if name in texts:
                texts[name] += column if name in measure.amounts else map(distinct.setdefault, column, column)
    check_size(len(places))
    if sheet.doubted_total:
        raise InputError(f"Line {sheet.doubted_total} is the total of the others. Remove that row.")
    table = table_from_columns(measure, texts, lambda index: f"Line {places[index]}", sheet.comma_may_be_decimal)
    return replace(table, notes=[f"Line {line} {note}" for line, note in sorted(sheet.notes.items())])

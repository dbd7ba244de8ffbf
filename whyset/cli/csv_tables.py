"""Makes a chDB table of CSV files.

ClickHouse's own inference reads the key 010 as 10 and guesses at 01/03/2026, from the first rows. So every cell is
read as text, and a column gets another type only if all of its cells are plainly of that type. Numbers and times
as spreadsheets write them are first made plain, file by file, since each file has its own decimal mark.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from zoneinfo import ZoneInfo, available_timezones

from clickhouse_connect.driver.client import Client
from sqlglot import exp

from whyset.common.errors import InputError, did_you_mean
from whyset.common.files import decode
from whyset.common.tables import BadRowError, Sheet, decimal_marks, plain_numbers, thousands_or_decimals
from whyset.common.times import parse_time
from whyset.mcp_servers.clickhouse.connection import explained_failures

_WHOLE = r"-?(0|[1-9]\d{0,17})"
_TIME = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d%s)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)?)?"
# The pattern of a cell, and the SQL that converts it or gives NULL. The first that fits a whole column is taken.
_TYPES = (
    (_WHOLE, "toInt64OrNull({cell})"),
    (r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?|" + _WHOLE + r"\.\d+", "toFloat64OrNull({cell})"),
    (_TIME % "", "parseDateTime64BestEffortOrNull({cell}, 0, {zone})"),
    (_TIME % r"(\.\d+)?", "parseDateTime64BestEffortOrNull({cell}, 6, {zone})"),
)
_PLAIN_TIMES = re.compile(r"(?:(?:%s)?\n)*+" % (_TIME % r"(\.\d+)?"), re.ASCII)
# Without a year, parse_time would also take `now` and `-5m`.
_DATE = re.compile(r"(?<!\d)(19|2[01])\d\d(?![\ds])|^\d\d?/\d\d?/\d\d\b")
_KEY = re.compile(r"\n(\+|-?0\d)")


@dataclass(frozen=True)
class Loaded:
    name: str
    rows: int
    types: dict[str, str]
    notes: list[str]


@dataclass
class _Column:
    """What the cells of one file's column have in common, so far."""

    name: str
    marks: set[str] = field(default_factory=lambda: {".", ","})
    """The decimal marks with which all are numbers."""
    marked: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each mark, the first cell that has it, with its line."""
    times: dict[str, str] | None = field(default_factory=dict)
    """If all are times, those that ClickHouse can't be trusted to read, in ISO 8601."""
    note: tuple[int, str] | None = None

    def see(self, lines: Sequence[int], cells: Sequence[str], zone: ZoneInfo) -> None:
        if not (self.marks or self.times is not None) or not any(cells):
            return
        text, were_numbers = "\n".join(cells), bool(self.marks) and self.times is None
        self.marks &= set() if _KEY.search("\n" + text) else decimal_marks(cells)
        if self.marks:
            self.times = None
            for mark in ".,":
                if mark in text and mark not in self.marked:
                    self.marked[mark] = next(each for each in zip(lines, cells, strict=True) if mark in each[1])
        elif self.times is not None and _PLAIN_TIMES.fullmatch(text + "\n"):
            self.times[""] = ""  # Only to show that there have been times.
        elif not self._are_times(lines, cells, zone):
            odd = [(line, cell) for line, cell in zip(lines, cells, strict=True) if not decimal_marks([cell])]
            has_a_unit = all(re.fullmatch(r"-?[\d.,]+ ?%", cell) for _, cell in odd)
            if odd and not self.note and (were_numbers or has_a_unit or 2 * len(odd) <= len(cells) - cells.count("")):
                self.note = odd[0][0], f"{self.name} is “{odd[0][1][:40]}”, which is not a number."

    def _are_times(self, lines: Sequence[int], cells: Sequence[str], zone: ZoneInfo) -> bool:
        if (times := self.times) is None:
            return False
        self.times = None
        for line, cell in zip(lines, cells, strict=True):
            if cell and cell not in times:
                if not _DATE.search(cell) or decimal_marks([cell]):
                    if times:
                        self.note = line, f"{self.name} is “{cell[:40]}”, which is not a time."
                    return False
                try:
                    times[cell] = parse_time(cell, zone, self.name).isoformat()
                    if not self.note and re.fullmatch(r"[\d.]+", cell):  # It may be a version.
                        self.note = line, f"{self.name} is “{cell}”, which is read as a date."
                except InputError as error:
                    if times or cell[0].isdigit():
                        self.note = line, str(error)
                    return False
        self.times = times
        return True


def load_table(client: Client, name: str, files: Sequence[Path], database: str, zone: str, *, replace: bool) -> Loaded:
    """Columns are matched by name, and one that a file lacks is empty there. On an error, nothing has changed."""
    if not (parts := re.fullmatch(r"(?:(\w+)\.)?(\w+)", name)) or name.lower().endswith((".csv", ".tsv")):
        raise InputError(f"“{name}” is not a table's name. Give NAME or DATABASE.NAME first, and then the files.")
    if zone not in (zones := available_timezones()):
        raise InputError(f"“{zone}” is not a time zone. {did_you_mean(zone, zones)}")
    database = parts[1] or database
    table = f"{identifier(database)}.{identifier(parts[2])}"
    columns: list[str] = []
    notes: list[str] = []
    with explained_failures(), NamedTemporaryFile("w", encoding="utf-8", newline="") as plain:
        if not replace and client.command(f"EXISTS TABLE {table}"):
            raise InputError(f"{name} exists. To load it afresh, from all of its files, add --replace.")
        writer, count = csv.writer(plain, quoting=csv.QUOTE_ALL), 0
        for file in files:
            for size, batch in _batches(file, ZoneInfo(zone), notes):
                columns += [column for column in batch if column not in columns]
                writer.writerows(zip(*(batch.get(column, [""] * size) for column in columns), strict=True))
                count += size
        if not count:
            raise InputError("There are no rows below the column names.")
        plain.flush()
        cells = [f"_whyset_{number}" for number in range(len(columns))]
        source = f"file({literal(plain.name)}, CSV, '{', '.join(f'{cell} String' for cell in cells)}')"
        source += " SETTINGS input_format_csv_detect_header = 0, input_format_csv_allow_variable_number_of_columns = 1"
        typed = (
            f"{_typed(client, source, cell, zone)} AS {identifier(column)}"
            for cell, column in zip(cells, columns, strict=True)
        )
        client.command(f"CREATE DATABASE IF NOT EXISTS {identifier(database)}")
        client.command(f"CREATE OR REPLACE TABLE {table} ORDER BY () AS SELECT {', '.join(typed)} FROM {source}")
        return Loaded(name, count, {row[0]: row[1] for row in client.query(f"DESCRIBE {table}").result_rows}, notes)


def _typed(client: Client, source: str, cell: str, zone: str) -> str:
    """An empty cell is NULL among numbers or times, never 0."""
    conversions = [conversion.format(cell=cell, zone=literal(zone)) for _, conversion in _TYPES]
    fits = (
        f"min({cell} = '' OR (match({cell}, {literal(f'^({pattern})$')}) AND {conversion} IS NOT NULL))"
        for (pattern, _), conversion in zip(_TYPES, conversions, strict=True)
    )
    # With both 1.1 and 1.10, they are versions.
    dotted = f"match({cell}, '^[1-9][0-9]?[.][1-9][0-9]?$')"
    merges = f"uniqExactIf({cell}, {dotted}) > uniqExactIf(toFloat64OrZero({cell}), {dotted})"
    merges += f" AND min({cell} = '' OR match({cell}, '^[0-9]+[.](0|[1-9][0-9]?)$'))"
    asked = f"SELECT min({cell} = '') OR {merges}, max({cell} = ''), {', '.join(fits)} FROM {source}"
    is_text, has_gaps, *fitting = client.query(asked).result_rows[0]
    if is_text or not any(fitting):
        return cell
    conversion = conversions[fitting.index(1)]
    return conversion if has_gaps else f"assumeNotNull({conversion})"


def _batches(file: Path, zone: ZoneInfo, notes: list[str]) -> Iterator[tuple[int, dict[str, Sequence[str]]]]:
    """A number of rows and their cells by column, with numbers and times written plainly. Adds to `notes`."""
    try:
        text, encoding = decode(file.read_bytes(), "It")
        sheet = Sheet(text)
        columns = [_Column(name) for name in sheet.header]
        for lines, cells in _named_cells(sheet):
            for column in columns:
                column.see(lines, cells.get(column.name, ()), zone)
        mark = _decimal_mark(sheet, columns)
        for lines, cells in _named_cells(sheet):
            for column in columns:
                if column.name and mark in column.marks:
                    cells[column.name] = plain_numbers(cells[column.name], mark)
                elif column.times:
                    cells[column.name] = [column.times.get(cell, cell) for cell in cells[column.name]]
            yield len(lines), cells
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
    except BadRowError as error:
        raise InputError(f"{file}:{error.line}: this row {error.fault}") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if encoding == "gb18030":  # Latin-1 can pass for it.
        notes.append(f"{file} is read as GBK. If it isn't Chinese, save it as UTF-8.")
    notes += [f"{file}:{line}: this row {note}" for line, note in sorted(sheet.notes.items())]
    notes += [f"{file}:{each.note[0]}: {each.note[1]}" for each in columns if each.note]


def _named_cells(sheet: Sheet) -> Iterator[tuple[Sequence[int], dict[str, Sequence[str]]]]:
    """A column with no name must be empty, like the edge of a Markdown table."""
    rule = "Its header must give each column a name of its own"
    if twice := next((name for name in sheet.header if name and sheet.header.count(name) > 1), None):
        raise InputError(f"{rule}, and has “{twice}” twice.")
    for lines, columns in sheet.batches():
        pairs = [(name, [*map(str.strip, cells)]) for name, cells in zip(sheet.header, columns, strict=True)]
        if place := next((at for at, (name, cells) in enumerate(pairs, 1) if not name and any(cells)), None):
            raise InputError(f"{rule}, and has none for column {place}.")
        yield lines, {name: cells for name, cells in pairs if name}


def _decimal_mark(sheet: Sheet, columns: Sequence[_Column]) -> str:
    """A file has one. A column that doesn't fit it stays text."""
    with_commas = [each for each in columns if each.marks == {","} and "," in each.marked]
    is_point = not sheet.comma_may_be_decimal or any(each.marks == {"."} for each in columns)
    if with_commas and not is_point:
        return ","
    for column in columns:
        if column in with_commas:
            line, cell = column.marked[","]
            column.note = line, f"{column.name} is “{cell}”, but a comma is not this file's decimal mark."
        elif len(column.marks) > 1 and column.marked and not is_point:
            line, cell = min(column.marked.values())
            # Semicolons are a sign of decimal commas. Tabs are a sign of nothing.
            if sheet.delimiter == ";":
                raise InputError(f"Line {line}: {thousands_or_decimals(column.name, cell)}")
            column.note = line, f"{column.name} is “{cell}”, which is read as {plain_numbers([cell], '.')[0]}."
    return "."


def identifier(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("clickhouse")


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("clickhouse")

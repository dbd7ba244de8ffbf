"""The one reader of tables, for `whyset load` and `whyset localize`: CSV and its kin, as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from clevercsv import Detector

from whyset.common.errors import InputError
from whyset.common.text import as_seen, fold

Row = tuple[int, list[str]]
"""The line on which it ends, and its cells."""
Batch = tuple[Sequence[int], list[Sequence[str]]]
"""The lines of some rows, and their cells column by column."""

_DELIMITERS = [",", ";", "\t", "|", "，"]
_SAMPLE_CHARACTERS = 2_000
_LINES_BEFORE_HEADER = 30
_BATCH_ROWS = 500
_LINES = re.compile(r"(?s).{1,100000}[^\r\n]*\r?\n?")
_SEP = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_FIGURE = re.compile(r"[-+]?\d[-\d.,:/ ]*")
_TOTAL = re.compile(r"(?i)\s*((grand |sub)?total:?|sum|[合总小]计[:：]?|汇总)\s*")

_NUMBER = r"[-+]?(?:(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBERS = re.compile(rf"(?:(?:{_NUMBER})?\n)*+", re.ASCII)
_SWAP_MARKS = str.maketrans(",.", ".,")
_GROUP_MARKS = str.maketrans("", "", ", '")


class BadRowError(InputError):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"Line {line} {fault}")
        self.line, self.fault = line, fault


class Sheet:
    """A table's text. The columns that are `wanted` show where its header is, and are found in any case."""

    def __init__(self, text: str, wanted: Collection[str] = ()) -> None:
        self._text, self._wanted = text.rstrip("\x1a"), wanted
        self.notes: dict[int, str] = {}
        """By line, what the user should know. Whole once the batches are read."""
        self.doubted_total: int | None = None
        self.header_line, self.delimiter = self._find_header()
        _, self._heading = next(self._parsed(), (0, []))
        self.header = self._names(self._heading)
        """A column may have no name."""
        if not self.header:
            raise InputError("It is empty.")

    @property
    def comma_may_be_decimal(self) -> bool:
        return self.delimiter not in ",，"

    def batches(self) -> Iterator[Batch]:
        """The data, some rows at a time, since whole rows would take ten times the text's size."""
        rows = self._rows()
        batch = list(islice(rows, _BATCH_ROWS))
        if batch and _is_called_total(batch[0][1]) and self._is_total(*batch[0]):
            del batch[0]
        while batch:
            following = list(islice(rows, _BATCH_ROWS))
            if not following and self._is_total(*batch[-1]):
                del batch[-1]
            if batch:
                lines, of_rows = zip(*batch, strict=True)
                columns: list[Sequence[str]] = list(zip(*of_rows, strict=False))
                self._note_a_kept_total(lines, columns)
                yield lines, columns
            batch = following

    def _lines(self) -> Iterator[str]:
        """StringIO takes four bytes a character, so it gets a piece at a time."""
        pieces = (as_seen(piece[0]) for piece in _LINES.finditer(self._text))
        return chain.from_iterable(io.StringIO(piece, newline="") for piece in pieces)

    def _names(self, cells: Sequence[str]) -> list[str]:
        """ERRORS is the column errors, unless there is one of each."""
        asked = {name.casefold(): name for name in self._wanted}
        cells = [cell.strip() for cell in cells]
        return [cell if (name := asked.get(cell.casefold(), cell)) in cells else name for cell in cells]

    def _find_header(self) -> tuple[int, str]:
        """The first line that names the most wanted columns, and under which the rows fit. Else the first line."""
        lines = list(islice(self._lines(), 2 * _LINES_BEFORE_HEADER))
        given = ""
        ranks: dict[tuple[int, str], tuple[int, bool]] = {}
        for number, line in enumerate(lines[:_LINES_BEFORE_HEADER], 1):
            if not ranks and (found := _SEP.fullmatch(line)):
                given = found[1]
            elif line.strip(' \r\n"' + "".join(_DELIMITERS)) and not line.startswith("```"):
                delimiter = given or _delimiter_of(line)
                names = self._names(next(_leniently([line], delimiter), []))
                # Under a title, a line with a number in it is more likely data.
                may_be_header = not ranks or not any(map(_FIGURE.fullmatch, names))
                fits = may_be_header and _fit_under(names, _leniently(lines[number:], delimiter))
                named = len({*names} & {*self._wanted})
                ranks[number, delimiter] = named, fits
                if named == len(self._wanted) and (named or fits):
                    break
        header = max(ranks, key=ranks.__getitem__, default=(1, ","))
        if not self._wanted and ranks and header != min(ranks):
            self.notes[header[0]] = "is taken for the header. What stands above it is left out."
        return header

    def _parsed(self) -> Iterator[Row]:
        """The header, and each row under it that is not blank."""
        above = self.header_line - 1
        lines = islice(self._lines(), above, None)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if "".join(row).strip():
                    yield above + reader.line_num, row
        except csv.Error as error:
            raise BadRowError(above + reader.line_num, f"is not valid CSV: {error}. Check its quotes.") from None

    def _rows(self) -> Iterator[Row]:
        """Without Markdown's decoration, and the repeats of the header in files that were joined."""
        heading, width, header_line = self._heading, len(self.header), 0
        least = _width(self.header)
        for line, row in self._parsed():
            if row == heading:
                if header_line and not self._wanted:
                    self.notes[line] = "repeats the header, and is left out."
                header_line = line
            elif line == header_line + 1 and re.fullmatch(r"[-: ]*---[-: ]*", "".join(row)):
                continue
            elif len(row) == width > 1:
                yield line, row
            elif len(row) > 1 or not row[0].startswith("```"):
                if len(row) < least or "".join(row[width:]).strip():
                    raise BadRowError(line, f"has {len(row)} cells, but there are {least} columns.")
                yield line, (row + [""] * width)[:width]

    def _is_total(self, line: int, row: list[str]) -> bool:
        """If it is, a note says so."""
        if not any(self._adds_up(line, row, mark) for mark in (".," if self.comma_may_be_decimal else ".")):
            return False
        # Under a name such as 全国 it may be a total, or a real row that adds up by chance.
        if is_named := not _is_called_total(row) and any(not decimal_marks([cell]) for cell in row):
            self.notes[line], self.doubted_total = (
                "is the sum of the others, and is kept. If it is a total, remove it.",
                line,
            )
        else:
            self.notes[line] = "is the total of the other rows, and is left out."
        return not is_named

    def _adds_up(self, line: int, row: list[str], mark: str) -> bool:
        """Its labels must be its own, or empty.

        In a row that is called a total, one sum will do, since the rest may be averages. Any other could be data, so
        each of its numbers must be an exact sum, one of three figures or more, and no label may be a time or an id.
        """
        is_called_so = _is_called_total(row)
        filled = {at: cell.strip() for at, cell in enumerate(row) if cell.strip()}
        totals = {at: _amounts([cell], mark)[0] for at, cell in filled.items() if mark in decimal_marks([cell])}
        labels = {at: cell for at, cell in filled.items() if at not in totals}
        if not totals or len(totals) == len(row) or (not is_called_so and re.search(r"\d", "".join(labels.values()))):
            return False
        sums, counts = dict.fromkeys(totals, 0.0), dict.fromkeys(totals, 0)
        others = (other for at, other in self._rows() if at != line)
        while columns := list(zip(*islice(others, _BATCH_ROWS), strict=False)):
            if any(label in map(str.strip, columns[at]) for at, label in labels.items()):
                return False
            for at, total in totals.items():
                amounts = _amounts(columns[at], mark)
                sums[at] += sum(amounts)
                counts[at] += len(amounts) - amounts.count(0)
                if not is_called_so and sums[at] > 2 * total >= 0:  # Spares most files a second reading.
                    return False
        if is_called_so:  # The figures may have been rounded after they were summed.
            return any(counts[at] and math.isclose(sums[at], totals[at], rel_tol=0.005) for at in totals)
        is_sum = all(math.isclose(sums[at], totals[at]) for at in totals)
        return is_sum and max(counts.values()) >= (3 if labels else 2)

    def _note_a_kept_total(self, lines: Sequence[int], columns: list[Sequence[str]]) -> None:
        """A subtotal, say. The first is enough."""
        note = "is called a total, but is kept, since it isn't the sum of all the other rows. If it is one, remove it."
        for column in () if note in self.notes.values() else columns:
            if re.search(r"[^-\d.,:/ ]", "".join(column)) and (called := set(filter(_TOTAL.fullmatch, set(column)))):
                self.notes[lines[min(map(column.index, called))]] = note
                return


def _delimiter_of(header: str) -> str:
    """The rows are left out of it, since their decimal commas would mislead. One column needs no delimiter."""
    dialect = Detector().detect(header[:_SAMPLE_CHARACTERS].strip(" \r\n"), delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def _leniently(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    """A title's quotes need not be in pairs."""
    with suppress(csv.Error):
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _fit_under(names: list[str], rows: Iterable[list[str]]) -> bool:
    """Whether most rows have a cell for each name, and nothing where there is no name, but for an index."""
    named, least = {0, *(at for at, name in enumerate(names) if name)}, _width(names)
    fits = [
        len(row) >= least and filled <= named
        for row in rows
        if (filled := {at for at, cell in enumerate(row) if cell.strip()})
    ]
    return len(named) > 1 and 2 * sum(fits) > len(fits)


def _width(names: list[str]) -> int:
    """A row may lack the cells of a spreadsheet's unused columns."""
    return max((at for at, name in enumerate(names, 1) if name), default=0)


def _is_called_total(row: list[str]) -> bool:
    return any(map(_TOTAL.fullmatch, row))


def decimal_marks(cells: Collection[str]) -> set[str]:
    """Those of `.` and `,` with which each cell is empty or a number, such as 1,234.5, 1.234,5 or 1 234,5."""
    text = _as_lines(cells)
    if text.count("\n") != len(cells):
        return set()
    swapped = text.translate(_SWAP_MARKS)
    if swapped == text:
        return {".", ","} if _NUMBERS.fullmatch(text) else set()
    return {mark for mark, each in ((".", text), (",", swapped)) if _NUMBERS.fullmatch(each)}


def plain_numbers(cells: Collection[str], mark: str) -> list[str]:
    """With a decimal point, and nothing between the thousands. `mark` is one of the cells' `decimal_marks`."""
    text = _as_lines(cells)
    return (text.translate(_SWAP_MARKS) if mark == "," else text).translate(_GROUP_MARKS).split("\n")[:-1]


def thousands_or_decimals(name: str, cell: str) -> str:
    advice = "Save the file without thousands separators, or with commas between the columns."
    return f"{name} is “{cell}”, which may be thousands or decimals. {advice}"


def _as_lines(cells: Collection[str]) -> str:
    text = "\n".join([*map(str.strip, cells), ""])
    return text if text.isascii() else fold(as_seen(text)).replace("−", "-").replace("’", "'")


def _amounts(cells: Sequence[str], mark: str) -> list[float]:
    """What is no number counts as 0, as it does in a spreadsheet's sum."""
    if mark not in decimal_marks(cells):
        cells = [cell if mark in decimal_marks([cell]) else "" for cell in cells]
    return [float(number or 0) for number in plain_numbers(cells, mark)]

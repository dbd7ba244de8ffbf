"""The one reader of CSV, for `whyset load` and `whyset localize`."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

from clevercsv import Detector

from whyset.common.errors import InputError

_DELIMITERS = [",", ";", "\t", "|", "，"]
_SAMPLE_CHARACTERS = 2_000


class BadRowError(InputError):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"Line {line} {fault}")
        self.line, self.fault = line, fault


def delimiter_of(header: str) -> str:
    """The rows are left out of it, since their decimal commas would mislead. One column needs no delimiter."""
    dialect = Detector().detect(header[:_SAMPLE_CHARACTERS].strip(), delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def rows_under(header: str, lines: Iterable[str], header_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The header's cells and then each row that is not blank, with the line on which it ends."""
    reader = csv.reader(chain([header], lines), delimiter=delimiter_of(header), skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield header_line + reader.line_num - 1, row
    except csv.Error as error:
        raise BadRowError(header_line + reader.line_num - 1, f"is not valid CSV: {error}. Check its quotes.") from None

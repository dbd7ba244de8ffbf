"""Makes a chDB table of CSV files.

ClickHouse's own inference reads the key 010 as 10 and guesses at 01/03/2026, from the first rows. So every cell is
read as text, and a column gets another type only if all of its cells are plainly of that type.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from zoneinfo import available_timezones

from clickhouse_connect.driver.client import Client
from sqlglot import exp

from whyset.common.csv_rows import BadRowError, rows_under
from whyset.common.errors import InputError, did_you_mean
from whyset.mcp_servers.clickhouse.connection import explained_failures

_WHOLE = r"-?(0|[1-9]\d{0,17})"
_TIME = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d%s)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)?)?"
# The pattern of a cell, and the SQL that converts it or gives NULL. The first that fits a whole column is taken.
_TYPES = (
    (_WHOLE, "toInt64OrNull({cell})"),
    (_WHOLE + r"(\.\d+)?([eE][-+]?\d+)?", "toFloat64OrNull({cell})"),
    (_TIME % "", "parseDateTime64BestEffortOrNull({cell}, 0, {zone})"),
    (_TIME % r"(\.\d+)?", "parseDateTime64BestEffortOrNull({cell}, 6, {zone})"),
)


@dataclass(frozen=True)
class Loaded:
    name: str
    rows: int
    types: dict[str, str]


def load_table(client: Client, name: str, files: Sequence[Path], database: str, zone: str, *, replace: bool) -> Loaded:
    """Columns are matched by name, and one that a file lacks is empty there. On an error, nothing has changed."""
    if not (parts := re.fullmatch(r"(?:(\w+)\.)?(\w+)", name)) or name.lower().endswith((".csv", ".tsv")):
        raise InputError(f"“{name}” is not a table's name. Give NAME or DATABASE.NAME first, and then the files.")
    if zone not in (zones := available_timezones()):
        raise InputError(f"“{zone}” is not a time zone. {did_you_mean(zone, zones)}")
    database = parts[1] or database
    table = f"{identifier(database)}.{identifier(parts[2])}"
    columns = list(dict.fromkeys(column for file in files for column in next(_rows(file))))
    with explained_failures(), NamedTemporaryFile("w", encoding="utf-8", newline="") as plain:
        if not replace and client.command(f"EXISTS TABLE {table}"):
            raise InputError(f"{name} exists. To load it afresh, from all of its files, add --replace.")
        writer, count = csv.DictWriter(plain, columns, quoting=csv.QUOTE_ALL), 0
        for file in files:
            rows = _rows(file)
            header = next(rows)
            for row in rows:
                writer.writerow(dict(zip(header, row, strict=True)))
                count += 1
        if not count:
            raise InputError("There are no rows below the column names.")
        plain.flush()
        cells = [f"_whyset_{number}" for number in range(len(columns))]
        source = f"file({literal(plain.name)}, CSV, '{', '.join(f'{cell} String' for cell in cells)}')"
        source += " SETTINGS input_format_csv_detect_header = 0"
        typed = (
            f"{_typed(client, source, cell, zone)} AS {identifier(column)}"
            for cell, column in zip(cells, columns, strict=True)
        )
        client.command(f"CREATE DATABASE IF NOT EXISTS {identifier(database)}")
        client.command(f"CREATE OR REPLACE TABLE {table} ORDER BY () AS SELECT {', '.join(typed)} FROM {source}")
        return Loaded(name, count, {row[0]: row[1] for row in client.query(f"DESCRIBE {table}").result_rows})


def _typed(client: Client, source: str, cell: str, zone: str) -> str:
    """An empty cell is NULL among numbers or times, never 0."""
    conversions = [conversion.format(cell=cell, zone=literal(zone)) for _, conversion in _TYPES]
    fits = (
        f"min({cell} = '' OR (match({cell}, {literal(f'^{pattern}$')}) AND {conversion} IS NOT NULL))"
        for (pattern, _), conversion in zip(_TYPES, conversions, strict=True)
    )
    asked = f"SELECT min({cell} = ''), max({cell} = ''), {', '.join(fits)} FROM {source}"
    is_empty, has_gaps, *fitting = client.query(asked).result_rows[0]
    if is_empty or not any(fitting):
        return cell
    conversion = conversions[fitting.index(1)]
    return conversion if has_gaps else f"assumeNotNull({conversion})"


def _rows(file: Path) -> Iterator[list[str]]:
    """The column names, and then each row that is not blank."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            line, first = next(((line, each) for line, each in enumerate(text, 1) if each.strip()), (1, ""))
            rows = ((end, [cell.strip() for cell in row]) for end, row in rows_under(first, text, line))
            _, header = next(rows, (line, []))
            while header and not header[-1]:  # A spreadsheet's unused columns.
                header.pop()
            if not header or "" in header or len(set(header)) < len(header):
                raise InputError(f"{file}: its first row must give each column a name of its own.")
            yield header
            for line, row in rows:
                if len(row) < len(header) or any(row[len(header) :]):
                    raise BadRowError(line, f"doesn't have the header's {len(header)} cells.")
                yield row[: len(header)]
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except BadRowError as error:
        raise InputError(f"{file}:{error.line}: this row {error.fault}") from None


def identifier(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("clickhouse")


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("clickhouse")

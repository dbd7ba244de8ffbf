"""From a query's rows to the typed fields that rules read, and whether those are the fields that the rules expect."""

import math
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial
from typing import Any

from whyset.executor.arrivals import key_text
from whyset.executor.source import Table, is_undecoded, text_of
from whyset.rules.facts import Fact, Facts, Record
from whyset.rules.kinds import Kinds
from whyset.rules.problems import Problem, speaking
from whyset.rules.terms import Kind, Value, plain_number
from whyset.rules.values import unknown_field
from whyset.runbooks.columns import kind_of_type, plain_type
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.non_sql import ToolQuery, non_sql


def keyed(table: Table, width: int) -> Table:
    """With its first columns as one. A key with a NULL part is NULL."""
    if width == 1:
        return table
    rows = [[None if None in row[:width] else key_text(row[:width]), *row[width:]] for row in table.rows]
    return replace(table, columns=table.columns[width - 1 :], rows=rows, types=table.types[width - 1 :])


def with_records(fact: Fact, table: Table, zone: tzinfo) -> Fact:
    """The table's first column is the key."""
    fields: dict[str, Kind] = {}
    for place, (column, kind) in enumerate(zip(table.columns[1:], table.types[1:], strict=True)):
        # A join names its columns `table.column`.
        name = short if (short := column.rpartition(".")[2]).isidentifier() else column
        fields[f"{name} {place}" if name in fields else name] = kind_of_type(kind)
    readers = [_reader(kind, zone) for kind in table.types[1:]]
    records: defaultdict[str, list[Record]] = defaultdict(list)
    for key, *cells in table.rows:
        if key is not None:
            records[text_of(key)].append(
                [None if cell is None else read(cell) for read, cell in zip(readers, cells, strict=True)]
            )
    return replace(fact, fields=fields, records=dict(records))


def field_faults(compiled: CompiledRunbook, facts: Facts) -> list[Problem]:
    """Of the tags whose rows are in."""
    plan = compiled.plan
    known = {name: fact.fields for name, fact in facts.items() if fact.records is not None}

    def faults() -> Iterator[Problem]:
        for tag in plan.fields.keys() & known.keys():
            yield from (
                unknown_field(each, list(known[tag])).problem
                for each in plan.fields[tag]
                if each.name not in known[tag]
            )
        kinds = {tag: _told_kinds(facts[tag]) for tag in known}
        yield from (problem for _, problem in Kinds(kinds, plan.params).faults(plan))

    with speaking(compiled.language):
        return [replace(each, file=compiled.runbook.rules_file) for each in dict.fromkeys(faults())]


def _told_kinds(fact: Fact) -> Mapping[str, Kind]:
    """A tool's reply has no types but those of its values."""
    if not isinstance(non_sql(fact.sql), ToolQuery):
        return fact.fields
    rows = [row for own in (fact.records or {}).values() for row in own]
    fields = enumerate(fact.fields.items())
    return {name: kind for place, (name, kind) in fields if any(row[place] is not None for row in rows)}


def _reader(type_name: str, zone: tzinfo) -> Callable[[Any], Value | None]:
    if (kind := kind_of_type(type_name)) == "number":
        return _single if plain_type(type_name).startswith("Float32") else _number
    return partial(_time, zone=zone) if kind == "time" else _text


def _text(cell: Any) -> str | None:
    return None if isinstance(cell, str) and not cell.isdigit() and is_undecoded(cell) else text_of(cell)


def _number(cell: Any) -> Value | None:
    """NaN and the infinities are what a division by zero leaves, and so are not known."""
    if isinstance(cell, int):
        return int(cell)
    number = Decimal(cell) if isinstance(cell, str) else cell
    return plain_number(number) if math.isfinite(number) else None


def _single(cell: Any) -> Value | None:
    """A Float32 comes as 7.199999809 where 7.2 was stored."""
    if isinstance(cell, str) or abs(cell) > 3.4e38:
        return _number(cell)
    shortest = (float(f"{cell:.{digits}g}") for digits in range(6, 10))
    return _number(next((each for each in shortest if struct.pack("f", each) == struct.pack("f", cell)), cell))


def _time(cell: Any, zone: tzinfo) -> Value | None:
    """The start of 1970 is what ClickHouse gives where there is no time, as from an outer join."""
    moment = datetime.fromisoformat(cell)
    seconds = moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    return None if abs(seconds) < 86_400 else plain_number(seconds)

"""What a tag's SQL must look like. Each fault is worded for the model that will correct it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from whyset.common.numbers import is_among, numbers_in
from whyset.executor import sql_text
from whyset.executor.schema import Source, sources_read
from whyset.executor.source import Table
from whyset.executor.sql_text import identifier
from whyset.llm.masking import Masker

_NUMBER = r"\d+(?:\.\d+)?"
_CLOCKS = frozenset(("now", "now64", "today", "yesterday", "current_date", "current_timestamp"))


@dataclass(frozen=True)
class Wanted:
    """A tag that needs SQL."""

    name: str
    description: str
    first: tuple[str, ...]
    """Its first columns: the key, or the dimensions that it is by."""
    known: frozenset[tuple[str, ...]] = frozenset()
    """Values that those columns are known to take."""
    all_known: bool = False
    """They take no others."""
    detail_words: tuple[str, ...] = ()
    """What the rules look for in its detail."""
    broken_sql: str | None = None
    error: str = ""
    fields: tuple[str, ...] = ()
    """The columns that the rules test by name."""


def window_test(source: Source) -> str:
    """The usual way to keep a table's rows to the window."""
    opens = [each for each in source.times if re.search(r"(?i)start|begin|open|from", each.name)]
    closes = [each for each in source.times if re.search(r"(?i)(^|_)end|stop|close|until|expir", each.name)]
    if opens and closes:
        return f"{identifier(opens[0].name)} < {{end}} AND {identifier(closes[0].name)} > {{start}}"
    if not source.times:
        return ""
    sorted_by = re.findall(r"\w+", source.sorting_key)
    time = min(source.times, key=lambda each: ("DateTime" not in each.type, each.name not in sorted_by))
    name = identifier(time.name)
    if "DateTime" not in time.type:
        return f"{name} >= toDate({{start}}) AND {name} <= toDate({{end}})"
    return f"{name} >= {{start}} AND {name} < {{end}}"


def fault_in_text(wanted: Wanted, sql: str, sources: Sequence[Source]) -> str | None:
    """A repair is held to the SQL that it replaces, which a person wrote."""
    old = wanted.broken_sql or ""
    words, old_words = sql_text.words(sql), sql_text.words(old)
    if not (read := sources_read(sql, sources)):
        return "It must be a SELECT that reads the table shown, by its full name."
    timed = next((source for source in read if source.times), None)
    needed = sql_text.placeholders(old) & {"start", "end"} if old else {"start", "end"} if timed else set()
    if needed - sql_text.placeholders(sql):
        return f"It must keep to the time window: {window_test(timed) if timed else 'use {start} and {end}'}."
    if clocks := _CLOCKS.intersection(words).difference(old_words):
        return f"It must not use {min(clocks)}(): the window is from {{start}} to {{end}}."
    if "limit" in words and "order by" not in words and "limit" not in old_words:
        return "It must not have a LIMIT: every matching row is needed."
    if not old and not wanted.fields and (fault := _fault_in_thresholds(wanted.description, sql, read)):
        return fault
    if sql_text.comparisons(sql) < sql_text.comparisons(old):
        return "It must keep every condition of the SQL that it repairs."
    if lost := [word for word in wanted.detail_words if word in old and word not in sql]:
        return f"It must keep the detail as it was: the rules look in it for “{lost[0]}”."
    return None


def _fault_in_thresholds(description: str, sql: str, read: Sequence[Source]) -> str | None:
    """`loss_pct > 0.05` for “above 5%” has the right shape and holds for nearly every key. So may an invented test."""
    in_percent = {each.name.lower() for source in read for each in source.columns if each.is_percent}
    percentages = {float(each) for each in re.findall(rf"({_NUMBER}) ?(?:[%％]|percent)", description)}
    stated = numbers_in(description)
    words = sql_text.words(sql)
    plain = [word for word in words if word not in "()"]
    for column, operator, number in zip(plain, plain[1:], plain[2:], strict=False):
        if operator not in ("<", "<=", ">", ">=") or not re.fullmatch(_NUMBER, number):
            continue
        value, meant = float(number), round(100 * float(number), 6)
        if column in in_percent and meant in percentages and value not in percentages:
            return f"{column} is in percent, from 0 to 100. Write {column} {operator} {meant:g}."
        if stated and value not in (0, 1) and not is_among(value, stated):
            return f"The condition says nothing of {number}. Leave out the test of {column}."
    if len(stated) == 1 and "or" in words and not re.search(r"(?i)\b(?:or|either|any)\b|[或、,，/]", description):
        return "The condition is one test, and has no “or”. Leave out all else."
    written = [float(word) for word in words if re.fullmatch(_NUMBER, word)]
    is_spelt = any(f"{each:g}" in sql for each in stated)
    if stated and not is_spelt and not any(is_among(value, stated) for value in written):
        return "It must test the condition, with its number."
    return None


def fault_in_columns(wanted: Wanted, columns: Sequence[str]) -> str | None:
    first, count = ", ".join(wanted.first), len(wanted.first)
    if lacking := [name for name in wanted.fields if name not in columns[count:]]:
        return f"After {first} it must give a column named {lacking[0]}, which the rules test."
    if not wanted.fields and not count <= len(columns) <= count + 1:
        return f"It gives {len(columns)} columns. It must give {first}, and then at most one more, the detail."
    if wanted.detail_words and len(columns) == count:
        return f"After {first} it must give a detail, in which the rules look for: {', '.join(wanted.detail_words)}."
    return None


def fault_in_keys(wanted: Wanted, sql: str, table: Table, masker: Masker) -> str | None:
    """Where the rows can't show that the first columns are the key, their names must."""
    count = len(wanted.first)
    found = {tuple(map(str, row[:count])) for row in table.rows}
    if not found.isdisjoint(wanted.known):
        return None
    demand = f"It must begin with SELECT {', '.join(wanted.first)}."
    if found and wanted.all_known:
        given = masker.sample(table.columns[:count], sorted(found), sql=sql, max_rows=2, max_cell=40).rows
        known = masker.sample(wanted.first, sorted(wanted.known), max_rows=2, max_cell=40).rows
        return f"Its keys, such as {_listed(given)}, match no known key, such as {_listed(known)}. {demand}"
    names = tuple(name.rpartition(".")[2] for name in table.columns[:count])
    return None if names == wanted.first else f"It begins with {', '.join(names)}. {demand}"


def _listed(rows: Sequence[Sequence[object]]) -> str:
    return " and ".join("“" + " / ".join(map(str, row)) + "”" for row in rows)

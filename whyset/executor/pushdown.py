"""Runs a tag for the alerting keys only, where that can't change what it says about them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from whyset.executor.reads import key_column_of
from whyset.executor.source import is_undecoded
from whyset.executor.sql_text import QUOTED, quoted, tokens_of
from whyset.rules.keys import split

# Over HTTP the list travels in the URL, where ClickHouse allows 128 KiB a field.
MAX_KEY_BYTES = 40_000
_FRAME = len("'', ")

# With these, a key's row depends on other keys' rows or on their order. ClickHouse should not push a filter past
# them, so narrowing would gain nothing, and we need not rely on it.
_SEES_OTHER_KEYS = re.compile(
    r"limit|top|offset|fetch|over|qualify|totals|rollup|cube|grouping sets|fill|sample|paste|distinct on|settings"
    r"|any (inner|left|right|join)|(inner|left|right) any|semi|asof"
    r"|neighbor|running\w+|rownumberin\w+|blocknumber|blocksize"
)


@dataclass(frozen=True)
class Narrowed:
    sql: str
    params: dict[str, list[str] | list[int]]


def keys_parameter(column: int) -> str:
    return f"whyset_keys{column or ''}"


def values_by_column(keys: Collection[str], width: int) -> dict[str, list[str]]:
    """Each column of a key is filtered on its own, which an index serves well. A few other keys may get through."""
    parts = [split(key, width) for key in keys]
    return {keys_parameter(column): sorted({each[column] for each in parts}) for column in range(width)}


def as_subquery(sql: str) -> str:
    """Without its closing semicolon, and on lines of its own in case it ends in a comment."""
    ends = [start for text, start in _words(sql) if text == ";"]
    is_closing = bool(ends) and all(text == ";" for text, start in _words(sql) if start >= ends[0])
    return f"(\n{sql[: ends[0]] if is_closing else sql}\n)"


def batches(keys: Collection[str], size: int) -> Iterator[frozenset[str]]:
    """At most `size` keys each, and few enough for one request."""
    ordered = sorted(keys)
    size = max(1, min(size, MAX_KEY_BYTES // max(map(_bytes, ordered), default=1)))
    return (frozenset(ordered[start : start + size]) for start in range(0, len(ordered), size))


def _bytes(key: str) -> int:
    return len(key.encode()) + _FRAME


def fits_a_request(keys: Collection[str]) -> bool:
    return _bytes("".join(keys)) + _FRAME * (len(keys) - 1) <= MAX_KEY_BYTES


def reason_not_to_narrow(sql: str, keys: Collection[str]) -> str | None:
    if not fits_a_request(keys):
        return f"{len(keys):,} keys are too many for one request"
    words = [text for text, _ in _words(sql)]
    for word in (*words, *map(" ".join, pairwise(words))):
        if _SEES_OTHER_KEYS.fullmatch(word):
            return f"with {word.upper()}, other keys' rows may matter"
    return None if words else "its SQL can't be read"


def narrow(
    sql: str, columns: Sequence[tuple[str, str]], keys: Collection[str], width: int = 1, *, every_row: bool = False
) -> Narrowed | None:
    """`columns` are the tag's names and types. None if keys as text can't be turned into the key's type exactly."""
    names = [name for name, _ in columns]
    if len(names) < width or len(set(names)) < len(names):
        return None
    tests, params = [], {}
    for (name, written), (parameter, texts) in zip(columns, values_by_column(keys, width).items(), strict=False):
        key_type = re.sub(r"LowCardinality\(|Nullable\(|\)", "", written)
        if (values := _typed(texts, key_type)) is None:
            return None
        tests.append(f"{quoted(name)} IN {{{parameter}:Array({key_type})}}")
        params[parameter] = values
    kept = "*" if every_row else f"DISTINCT {', '.join(map(quoted, names[: width + 1]))}"
    return Narrowed(f"SELECT {kept} FROM {as_subquery(sql)} WHERE {' AND '.join(tests)}", params)


def _typed(keys: list[str], key_type: str) -> list[str] | list[int] | None:
    if key_type == "String" and not any(map(is_undecoded, keys)):
        return keys
    if not (integer := re.fullmatch(r"(U?)Int(8|16|32|64)", key_type)):
        return None
    size = 2 ** int(integer[2])
    lowest = 0 if integer[1] else -size // 2
    # "007" is not the key 7, and a number out of range would wrap round to another key.
    numbers = (int(key) for key in keys if re.fullmatch(r"0|-?[1-9][0-9]{0,19}", key))
    return sorted(number for number in numbers if lowest <= number < lowest + size)


def narrow_to_known(sql: str, keys: Collection[str], *, every_row: bool) -> Narrowed | None:
    """For keys that the tag's table is known to have, which ClickHouse can therefore turn into the column's type."""
    name, count = key_column_of(sql)
    if name is None or (count > 2 and not every_row) or any(map(is_undecoded, keys)):
        return None
    wanted = f"{quoted(name)} IN {{{keys_parameter(0)}:Array(String)}}"
    kept = "*" if every_row else "DISTINCT *"
    return Narrowed(f"SELECT {kept} FROM {as_subquery(sql)} WHERE {wanted}", {keys_parameter(0): sorted(keys)})


@lru_cache(maxsize=1024)
def _words(sql: str) -> tuple[tuple[str, int], ...]:
    """The SQL's tokens in lower case with their offsets, leaving out comments, strings and quoted names."""
    return tuple(("" if token.token_type in QUOTED else token.text.lower(), token.start) for token in tokens_of(sql))

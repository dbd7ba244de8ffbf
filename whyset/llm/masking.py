"""What a model, a log or a step record may see of the data: bounded, and with the configured parts masked."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self

import sqlglot
from sqlglot import exp

from whyset.llm.settings import ModelSettings

MASK = "[masked]"
# Local servers take placeholders such as "local" for a key. Masking those would eat ordinary words.
_SHORTEST_SECRET = 8

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def cut(text: str, limit: int) -> str:
    """At most `limit` characters of the text, and a mark if there were more."""
    return text if len(text) <= limit else f"{text[:limit]}… [cut: {len(text) - limit} more characters]"


@dataclass(frozen=True)
class Sample:
    """The first rows of a result. `str()` gives it as a model reads it: a JSON array a line."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    total_rows: int

    def __str__(self) -> str:
        lines = [json.dumps(row, ensure_ascii=False) for row in (self.columns, *self.rows)]
        return "\n".join([f"columns: {lines[0]}", *lines[1:], f"({len(self.rows)} of {self.total_rows} rows shown)"])


class Masker:
    def __init__(self, columns: Iterable[str] = (), patterns: Iterable[str | re.Pattern[str]] = ()) -> None:
        """`columns` are names or globs (`*_ip`), in any case; `patterns` are regular expressions."""
        self._columns = [column.casefold() for column in columns]
        self._patterns = [re.compile(pattern) for pattern in patterns]

    @classmethod
    def from_settings(cls, settings: ModelSettings) -> Self:
        keys = [key.get_secret_value() for key in (settings.api_key, settings.fallback_api_key) if key]
        secrets = [re.escape(key) for key in keys if len(key) >= _SHORTEST_SECRET]
        return cls(settings.mask_columns, [*secrets, *settings.mask_patterns])

    @property
    def hides_columns(self) -> bool:
        return bool(self._columns)

    def text(self, text: str) -> str:
        """Mask every match. All are found first, so that one pattern cannot spoil the match of another."""
        spans = sorted(found.span() for pattern in self._patterns for found in pattern.finditer(text) if found[0])
        pieces, done = [], 0
        for start, end in spans:
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def value(self, value: object) -> Any:
        """A masked copy as plain JSON. A mapping's keys count as column names."""
        if isinstance(value, Mapping):
            return {
                self.text(str(name)): MASK if self._hides(str(name)) else self.value(item)
                for name, item in value.items()
            }
        if isinstance(value, list | tuple | set | frozenset):
            return [self.value(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        masked = self.text(str(value))
        return value if isinstance(value, int | float) and masked == str(value) else masked

    def sample(
        self,
        columns: Sequence[str],
        rows: Sequence[Sequence[object]],
        *,
        sql: str | None = None,
        max_rows: int = 5,
        max_cell: int = 200,
    ) -> Sample:
        """The first rows, masked and then cut. Give `sql` so that a masked column stays masked under an alias."""
        aliases = self._aliases(sql) if sql else set()
        hidden = [aliases is None or self._hides(name, aliases) for name in columns]
        shown = tuple(
            tuple(MASK if hide else self._cell(cell, max_cell) for hide, cell in zip(hidden, row, strict=True))
            for row in rows[:max_rows]
        )
        return Sample(tuple(columns), shown, len(rows))

    def _cell(self, cell: object, limit: int) -> Any:
        masked = self.value(cell)
        text = masked if isinstance(masked, str) else json.dumps(masked, ensure_ascii=False)
        return masked if len(text) <= limit else cut(text, limit)

    def _hides(self, name: str, aliases: Iterable[str] = ()) -> bool:
        """Whether a name, or an expression such as `toString(client_ip)`, uses a masked column."""
        words = {name.casefold(), *re.findall(r"\w+", name.casefold())}
        return not words.isdisjoint(aliases) or any(fnmatchcase(w, c) for w in words for c in self._columns)

    def _aliases(self, sql: str) -> set[str] | None:
        """The names that the query gives to masked data, or None where that cannot be told."""
        if not (self._hides(sql) or any(column in sql.casefold() for column in self._columns)):
            return set()

        try:
            tree = sqlglot.parse_one(sql, dialect="clickhouse")
        except sqlglot.errors.SqlglotError:
            return None
        if tree.find(exp.SetOperation, exp.Command) or any(t.columns for t in tree.find_all(exp.TableAlias)):
            return None  # Columns are matched by position here.
        definitions = [
            (node.alias.casefold(), [name.name for name in node.this.find_all(exp.Identifier)])
            for node in tree.find_all(exp.Alias, exp.CTE, exp.Subquery)
            if node.alias
        ]
        aliases: set[str] = set()
        while more := {
            alias for alias, used in definitions if alias not in aliases and any(self._hides(n, aliases) for n in used)
        }:
            aliases |= more
        return aliases


def uses_masked_column(masker: Masker, expression: str) -> bool:
    return bool(masker.sample([expression], [[None]]).rows[0][0] == MASK)


def masked_error(masker: Masker, sql: str, message: str) -> str:
    """ClickHouse quotes the value that it could not parse, and that may come from a masked column."""
    if uses_masked_column(masker, sql):
        message = _QUOTED.sub(lambda found: found[0] if found[0][1:-1] in sql else MASK, message)
    return masker.text(message)


class StandIns:
    """Numbered names for keys that a model may not see but must tell apart."""

    def __init__(self, masker: Masker, column: str, keys: Iterable[str]) -> None:
        hides_all = uses_masked_column(masker, column)
        hidden = [key for key in keys if hides_all or masker.text(key) != key]
        self._names = {key: f"masked-key-{number}" for number, key in enumerate(hidden, 1)}

    def name(self, key: str) -> str:
        return self._names.get(key, key)

    def hide(self, text: str) -> str:
        return _swapped(text, self._names)

    def reveal(self, text: str) -> str:
        return _swapped(text, {name: key for key, name in self._names.items()})


def whole_words(words: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the words, the longest first, but not inside a longer Latin word or number."""
    options = [
        ("(?<![A-Za-z0-9_])" if re.match(r"\w", word, re.ASCII) else "")
        + re.escape(word)
        + ("(?![A-Za-z0-9_]|[-.][A-Za-z0-9])" if re.match(r"\w", word[-1], re.ASCII) else "")
        for word in sorted(filter(None, words), key=len, reverse=True)
    ]
    return re.compile("|".join(options) or "(?!)")


def _swapped(text: str, replacements: dict[str, str]) -> str:
    return whole_words(replacements).sub(lambda found: replacements[found[0]], text)

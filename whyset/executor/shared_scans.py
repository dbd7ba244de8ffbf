"""Lets tags that read one table with the same filter and grouping share one scan.

Only the plainest queries qualify, and their text is cut and joined, never rewritten. If the joint query fails, each tag
runs alone, and so fails alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise

from sqlglot import Token, TokenType, tokenize
from sqlglot.errors import TokenError

from whyset.executor.pushdown import reason_not_to_narrow
from whyset.executor.source import Table

_MOST_CHARACTERS = 100_000
_OPENING = {TokenType.L_PAREN: 1, TokenType.L_BRACKET: 1, TokenType.L_BRACE: 1}
_NESTING = _OPENING | {TokenType.R_PAREN: -1, TokenType.R_BRACKET: -1, TokenType.R_BRACE: -1}
_TEXT = (TokenType.STRING, TokenType.HEREDOC_STRING)
_OTHER_CLAUSES = {"order by", "union", "except", "intersect", "with", "window", "format", "into", "all"}
# With these, one tag's columns could change the number of rows or columns, or name something for another tag.
_SPREADING = {"as", "select", "arrayjoin", "untuple", "columns", "apply", "unnest"}

Tokens = Sequence[Token]


@dataclass(frozen=True)
class Scan:
    """What tags must have in common to share one."""

    keys: tuple[str, ...]
    source: str
    """From FROM to the end of GROUP BY."""


@dataclass(frozen=True)
class Sharer:
    scan: Scan
    names: tuple[str | None, ...]
    """Of its columns after the key. None for one that only ClickHouse can name."""
    columns: tuple[str, ...]
    having: str


@lru_cache(maxsize=1024)
def sharer_of(sql: str, width: int, prefix: str) -> Sharer | None:
    """None for a query that must run alone. `width` columns make its key, and its aliases get the `prefix`."""
    try:
        tokens = [each for each in tokenize(sql, read="clickhouse") if each.token_type != TokenType.SEMICOLON]
    except TokenError:
        return None
    outer = _outermost(tokens)
    clauses = [place for place in outer if _word(tokens[place]) in ("select", "from", "group by", "having")]
    order = [_word(tokens[place]) for place in clauses]
    if (
        order not in (["select", "from", "group by"], ["select", "from", "group by", "having"])
        or clauses[0]
        or _word(tokens[1]) == "distinct"
        or any(_word(tokens[place]) in _OTHER_CLAUSES for place in outer)
        or reason_not_to_narrow(sql, ())
    ):
        return None
    first, grouping, last = clauses[1], clauses[2], [*clauses, len(tokens)][3]
    items, source, having = _listed(tokens[1:first]), tokens[first:last], tokens[last + 1 :]
    keys, own = items[:width], [_named(item) for item in items[width:]]
    aliases = {name: f"{prefix}{place}" for place, (name, _, is_alias) in enumerate(own) if name and is_alias}
    shared_names = {each.text for part in (source, *keys) for each in part if each.token_type not in _TEXT}
    if (
        len(keys) < width
        or not all(items)
        or len(aliases) < sum(is_alias for _, _, is_alias in own)
        or not shared_names.isdisjoint(aliases)
        or any(item[0].token_type == TokenType.NUMBER for item in _listed(tokens[grouping + 1 : last]) if item)
        or any(_word(each) in _SPREADING for part in (having, *(body for _, body, _ in own)) for each in part)
        or any(_is_unfit(body) for _, body, _ in (*own, *map(_named, keys)))
        or not all(_named(key)[0] for key in keys)
    ):
        return None
    return Sharer(
        Scan(tuple(_text(sql, key, {}) for key in keys), _text(sql, source, {})),
        tuple(name for name, _, _ in own),
        # Inside its own definition, a name still means the table's column.
        tuple(_text(sql, body, {old: new for old, new in aliases.items() if old != name}) for name, body, _ in own),
        _text(sql, having, aliases) if having else "1",
    )


class JointQuery:
    def __init__(self, sharers: dict[str, Sharer]) -> None:
        """By their prefixes. Those that would make the query too long are left out."""
        sizes = accumulate(len("".join([each.having, *each.columns])) for each in sharers.values())
        self.sharers = {
            name: sharers[name] for name, size in zip(sharers, sizes, strict=True) if size < _MOST_CHARACTERS
        }
        self._scan = next(iter(sharers.values())).scan

    @property
    def sql(self) -> str:
        columns = list(self._scan.keys)
        for prefix, sharer in self.sharers.items():
            columns.append(f"({sharer.having}) AS {prefix}holds")
            columns += [f"({column}) AS {prefix}{place}" for place, column in enumerate(sharer.columns)]
        holding = " OR ".join(f"{prefix}holds" for prefix in self.sharers)
        return f"SELECT {', '.join(columns)}\n{self._scan.source}\nHAVING {holding}"

    def part(self, prefix: str, table: Table) -> Table:
        """What the tag's own query would have given."""
        sharer, width = self.sharers[prefix], len(self._scan.keys)
        holds = table.columns.index(f"{prefix}holds")
        own = slice(holds + 1, holds + 1 + len(sharer.columns))
        return replace(
            table,
            columns=[*table.columns[:width], *(a or b for a, b in zip(sharer.names, table.columns[own], strict=True))],
            rows=[[*row[:width], *row[own]] for row in table.rows if row[holds]],
            types=[*table.types[:width], *table.types[own]],
        )


def _word(token: Token) -> str:
    return "" if token.token_type in (*_TEXT, TokenType.IDENTIFIER) else " ".join(token.text.lower().split())


def _outermost(tokens: Tokens) -> list[int]:
    depths = accumulate(_NESTING.get(each.token_type, 0) for each in tokens)
    return [place for place, depth in enumerate(depths) if not depth]


def _listed(tokens: Tokens) -> list[Tokens]:
    commas = [place for place in _outermost(tokens) if tokens[place].token_type == TokenType.COMMA]
    return [tokens[start + 1 : stop] for start, stop in pairwise([-1, *commas, len(tokens)])]


def _named(item: Tokens) -> tuple[str | None, Tokens, bool]:
    """A column's name, its expression, and whether the name is an alias."""
    if len(item) > 2 and _word(item[-2]) == "as":
        return item[-1].text, item[:-2], True
    return item[0].text if len(item) == 1 and _is_name(item[0]) else None, item, False


def _is_name(token: Token) -> bool:
    return token.token_type in (TokenType.VAR, TokenType.IDENTIFIER)


def _is_unfit(body: Tokens) -> bool:
    """A star, or an alias without AS."""
    if not body or body[-1].token_type == TokenType.STAR:
        return True
    return len(body) > 1 and _is_name(body[-1]) and (_is_name(body[-2]) or body[-2].token_type == TokenType.R_PAREN)


def _text(sql: str, tokens: Tokens, aliases: dict[str, str]) -> str:
    """As written, but for aliases, comments and the amount of space."""
    pieces = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        is_qualified = before is not None and before.token_type in (TokenType.DOT, TokenType.L_BRACE)
        is_called = after is not None and after.token_type in (TokenType.L_PAREN, TokenType.DOT)
        is_alias = token.text in aliases and token.token_type not in _TEXT and not (is_qualified or is_called)
        pieces.append(" " * (before is not None and before.end + 1 < token.start))
        pieces.append(aliases[token.text] if is_alias else sql[token.start : token.end + 1])
    return "".join(pieces)

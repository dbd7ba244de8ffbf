"""The columns that a query gives, as far as its text tells. No SQL parser is loaded, so that `plan` starts quickly."""

import re
from functools import lru_cache

from whyset.rules.terms import Kind
from whyset.runbooks.non_sql import ToolQuery, non_sql

INERT = re.compile(
    r"""(?P<text>'(?:[^'\\]|\\.|'')*+'|\$(?P<label>\w*)\$.*?\$(?P=label)\$)|"(?:[^"\\]|\\.)*+"|`(?:[^`\\]|\\.)*+`"""
    r"|(?P<comment>--[^\n]*|\#[ !][^\n]*|/\*.*?(?:\*/|\Z))",
    re.DOTALL,
)
_SELECTED = re.compile(
    r"(?is)\bselect\s+(?:distinct\s+(?:on\s*\(\s*\))?)?(.*?)"
    r"(?:(?<![\w.])(?<!as )(?:from|where|group\s+by|order\s+by|limit\s+\d|union|settings\s+\w+\s*=)\b|;|\Z)"
)
_EXPANDS = re.compile(r"(?i)(\A|\.)\s*\*|\b(columns|untuple)\s*\(")
_NAMED = re.compile(r"(?is)(?:\w+\.)*(?P<column>[^\W\d]\w*)|(?P<value>.*?[\w)\]}'])\s+(?:as\s+)?(?P<alias>[^\W\d]\w*)")
_KINDS: dict[Kind, re.Pattern[str]] = {
    "text": re.compile(r"''|(concat|toString|format|lower|upper|arrayStringConcat)\(\s*\)"),
    "number": re.compile(
        r"-?[\d.]+|((count|sum|avg|uniq)(If|Exact)?|to(U?Int|Float)\d+|dateDiff|toUnixTimestamp)\(\s*\)"
    ),
    "time": re.compile(r"(toDateTime(64)?|toStartOf\w+)\(\s*\)"),
}
_TYPES: dict[Kind, re.Pattern[str]] = {
    "number": re.compile(r"U?Int\d|B?Float|Decimal|Bool"),
    "time": re.compile(r"Date"),
}


@lru_cache(maxsize=1024)
def columns_of(sql: str) -> tuple[tuple[str, Kind | None], ...] | None:
    """Each with its name, which is empty if it has none. None where only the database can tell, as with `*`."""
    if query := non_sql(sql):
        return tuple((name, None) for name in query.columns) if isinstance(query, ToolQuery) else None
    depth, outer = 0, []
    for piece in re.split(r"([()\[\]{}])", code_of(sql)):
        depth -= piece in (")", "]", "}")
        outer.append(piece if depth == 0 else "")
        depth += piece in ("(", "[", "{")
    if not (selected := _SELECTED.search(" ".join("".join(outer).split()))):
        return None
    items = [each.strip() for each in selected[1].split(",") if each.strip()]
    return None if any(map(_EXPANDS.search, items)) else tuple(map(_column, items))


def _column(item: str) -> tuple[str, Kind | None]:
    named = _NAMED.fullmatch(item)
    value = named["value"] or "" if named else item
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(value)), None)
    return (named["column"] or named["alias"] if named else ""), kind


def plain_type(name: str) -> str:
    """Without the wrappers that don't change what its values are."""
    return re.sub(r"^((LowCardinality|Nullable)\(|SimpleAggregateFunction\(\w+, )+", "", name.strip())


def kind_of_type(name: str) -> Kind:
    return next((kind for kind, pattern in _TYPES.items() if pattern.match(plain_type(name))), "text")


def code_of(sql: str) -> str:
    """Without comments and the insides of strings. A quoted name stays, as one plain word."""
    return INERT.sub(
        lambda found: " " if found["comment"] else "''" if found["text"] else re.sub(r"\W", "", found[0]), sql
    )

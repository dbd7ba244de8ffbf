"""Reads and edits SQL as text, so that all but the edit stays as its author wrote it."""

import re
from itertools import pairwise

from sqlglot import Token, TokenType, tokenize
from sqlglot.errors import TokenError

_MISSING = re.compile(r"Unknown expression (?:or function )?identifier [`'](.+?)[`']|Identifier '(.+?)' cannot be")
_COMPARISONS = frozenset(("<", "<=", ">", ">=", "=", "==", "!=", "<>", "in", "like", "ilike", "between"))
_TEXT = (TokenType.STRING, TokenType.HEREDOC_STRING)
QUOTED = (*_TEXT, TokenType.IDENTIFIER)


def words(sql: str) -> list[str]:
    """In lower case, without comments, strings and quoted names."""
    return [token.text.lower() for token in tokens_of(sql) if token.token_type not in QUOTED]


def comparisons(sql: str) -> int:
    return sum(word in _COMPARISONS for word in words(sql))


def placeholders(sql: str) -> set[str]:
    return {name for before, name in pairwise(words(sql)) if before == "{"}


def with_short_placeholders(sql: str) -> str:
    """`{start}` is quicker for a model to write than `{start:DateTime('UTC')}`, and harder to get wrong."""
    return re.sub(r"\{(start|end):DateTime\('UTC'\)\}", r"{\1}", sql)


def from_reply(text: str) -> str:
    """The SQL in a model's words: out of its fence, and with the window's placeholders in full."""
    sql = re.sub(r"^```\w*|```$", "", text.strip()).strip().rstrip(";").strip()
    return re.sub(r"('?)\{(start|end)\}\1", r"{\2:DateTime('UTC')}", sql)


def without_strings(sql: str) -> list[str]:
    return [token.text for token in tokens_of(sql) if token.token_type not in _TEXT]


def names_used(sql: str) -> set[str]:
    return set(without_strings(sql))


def missing_column(error: str) -> str | None:
    found = _MISSING.search(error)
    return (found[1] or found[2]).rpartition(".")[2] if found else None


def renamed(sql: str, old: str, new: str) -> str:
    """Strings, comments, placeholders, and functions and tables of the same name are left alone."""
    tokens = tokens_of(sql)
    texts = ["", *(token.text.lower() for token in tokens), ""]
    for index, token in reversed(list(enumerate(tokens))):
        before, after = texts[index], texts[index + 2]
        is_table = before in ("from", "join") or (before == "." and texts[index - 2] in ("from", "join"))
        if token.text == old and token.token_type not in _TEXT and not (is_table or before == "{" or after == "("):
            sql = sql[: token.start] + identifier(new) + sql[token.end + 1 :]
    return sql


def tokens_of(sql: str) -> list[Token]:
    try:
        return tokenize(sql, read="clickhouse")
    except TokenError:
        return []


def identifier(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        return name
    return quoted(name)


def quoted(name: str) -> str:
    """For a name that may be a keyword, such as `all` or `null`."""
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

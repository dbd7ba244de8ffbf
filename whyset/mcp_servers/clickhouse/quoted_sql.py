"""A few functions evaluate SQL that they are given as a string. The syntax tree shows only the string."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from whyset.mcp_servers.clickhouse import policies
from whyset.mcp_servers.clickhouse.errors import refusal
from whyset.mcp_servers.clickhouse.parser import Node, tokenize
from whyset.mcp_servers.clickhouse.session import Session
from whyset.mcp_servers.clickhouse.usage import arguments, text_of

# A name, and perhaps parameters made of numbers, strings and arrays: quantiles(0.5, 0.9), sequenceMatch('(?1)').
_PLAIN_AGGREGATE = re.compile(r"\s*\w+\s*(\((?:[0-9.,+\[\] -]|(?<=[0-9])e|'[^'\\]*')*\))?\s*", re.ASCII)


def check_quoted_sql(session: Session, call: Node, params: Mapping[str, Any]) -> None:
    name, given = call["name"], arguments(call)
    if name.lower() in policies.TAKE_AGGREGATE:
        if not given or not _PLAIN_AGGREGATE.fullmatch(text_of(given[0], params) or ""):
            raise refusal("function", f"name the aggregate in {name}() with a plain string, such as 'quantile(0.9)'.")
    elif name.lower() in policies.TAKE_COLUMNS and len(given) > (name.lower() == "values"):
        text = text_of(given[0], params)
        is_row = given[0]["type"] == "Literal" or (given[0]["type"], given[0].get("name")) == ("Function", "tuple")
        if _has_expressions(session, text) if text is not None else not is_row:
            raise refusal(
                "table_function",
                f"start {name}() with a string of names and types only, such as 'pop String, n UInt8'.",
            )


def _has_expressions(session: Session, columns: str) -> bool:
    if not any(word in columns.upper() for word in policies.COLUMN_EXPRESSION_WORDS):
        return False
    with session.engine() as engine:
        words = [text.upper() for text, _ in tokenize(engine, columns)]
    # First in a declaration, the word is only a column's name.
    return any(word in policies.COLUMN_EXPRESSION_WORDS and before not in ",(" for before, word in pairwise(words))

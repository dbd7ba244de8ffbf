"""A query's syntax tree, from ClickHouse's own parser.

Any other parser would refuse some honest SQL and, worse, read some text differently from the server. The query
reaches the parser as a string value, so nothing in it runs.
"""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from whyset.mcp_servers.clickhouse.connection import explained_failures
from whyset.mcp_servers.clickhouse.errors import QueryError, explain, refusal
from whyset.mcp_servers.clickhouse.session import fetch_rows

if TYPE_CHECKING:
    from clickhouse_connect.driver.client import Client

Node = dict[str, Any]

MAX_QUERY_BYTES = 256 * 1024  # ClickHouse's own default
ONLY_READING = "this server only reads. Send one SELECT, WITH, SHOW, DESCRIBE, EXPLAIN or EXISTS statement."
_TOO_DEEP_OR_BIG = {167, 168, 306, 718}
_OBJECT_WORDS = ("TABLE", "VIEW", "DICTIONARY")


def parse(engine: Client, sql: str) -> Node:
    """The tree of one statement. Types that begin with a lower-case letter are ours, not ClickHouse's."""
    if len(sql.encode()) > MAX_QUERY_BYTES:
        raise refusal("size", f"the query is over {MAX_QUERY_BYTES // 1024} KiB. Pass long lists in params.")
    try:
        return _tree(engine, sql)
    except QueryError as error:
        unserialisable = re.match(r"AST node of type '(.*?)' does not support JSON|INSERT with inline", str(error))
        if not unserialisable:
            raise
    return _tree_by_keywords(engine, sql, unserialisable[1] or "Insert")


def without_semicolons(engine: Client, sql: str) -> str:
    """One statement's text, fit to stand in parentheses."""
    if ";" not in sql:
        return sql
    ends = [begin for text, begin in tokenize(engine, sql) if text == ";"]
    return sql.encode()[: ends[0]].decode() if ends else sql


def _tree(engine: Client, sql: str) -> Node:
    too_deep = refusal("size", "the query is nested too deeply. Flatten it, or pass long lists in params.")
    try:
        with explained_failures():
            reply = engine.raw_query("SELECT parseQueryToJSON({sql:String})", {"sql": sql}, fmt="RawBLOB")
        tree: Node = json.loads(reply.decode(errors="replace"), strict=False)
    except RecursionError:
        raise too_deep from None
    except QueryError as error:
        if error.code in _TOO_DEEP_OR_BIG:
            raise too_deep from None
        if error.code == 46:
            raise QueryError("unavailable", "The SQL guard needs chdb-core 26.11 or later. Upgrade it.") from None
        # Our own wrapping would only confuse whoever has to fix the query.
        said = str(error.__cause__).partition(": In scope SELECT parseQueryToJSON")[0]
        if "Syntax error (Multi-statements are not allowed)" in said[:100]:
            raise refusal("single_statement", "send one statement in each call.") from None
        raise explain(said) from None
    return tree


def _tree_by_keywords(engine: Client, sql: str, node_type: str) -> Node:
    """Some statements parse but have no JSON form. What follows their keywords is parsed as a FROM clause."""
    tokens = tokenize(engine, sql)
    words = [text.upper() for text, _ in tokens]
    if node_type.startswith("DescribeQuery") and words[0] in ("DESC", "DESCRIBE"):
        start = 1
    elif node_type.startswith(("ShowCreate", "Exists")) and words[0] in ("SHOW", "EXISTS"):
        start = 2 if words[1] == "CREATE" else 1
    elif node_type.upper().startswith("SHOW") and words[0] == "SHOW":
        # Users, grants, processes and the like. These take names but no expressions, save in these clauses.
        if {"OUTFILE", "FORMAT"} & set(words) or "=" in words:
            raise refusal("format", "remove the FORMAT, INTO OUTFILE or SETTINGS clause from this SHOW statement.")
        return {"type": "showServer"}
    else:
        raise refusal("statement", ONLY_READING)

    is_database = node_type.startswith(("ShowCreateDatabase", "ExistsDatabase"))
    for optional in (("TEMPORARY",), ("DATABASE",) if is_database else _OBJECT_WORDS):
        if words[start] in optional and words[start + 1 : start + 2] not in ([], ["."], [";"]):
            start += 1
    subject = sql.encode()[tokens[start][1] :].decode()
    if words[start] not in ("SELECT", "WITH", "FROM"):
        subject = f"SELECT * FROM {subject}"
    try:
        return {"type": "aboutDatabase" if is_database else "aboutTable", "subject": _tree(engine, subject)}
    except QueryError as error:
        if error.kind == "query":
            raise refusal("statement", "give this statement one table or one SELECT, and nothing after it.") from None
        raise


def tokenize(engine: Client, sql: str) -> list[tuple[str, int]]:
    """The text and the byte offset of each token, without spaces and comments."""
    encoded = sql.encode()
    spans = fetch_rows(
        engine,
        "SELECT toUInt32(t.1), toUInt32(t.2) FROM (SELECT arrayJoin(tokenizeQuery({sql:String})) AS t) "
        "WHERE toString(t.3) NOT IN ('Whitespace', 'Comment')",
        {"sql": sql},
    )
    return [(encoded[begin:end].decode(errors="replace"), begin) for begin, end in spans]

"""A query's syntax tree, and what it uses: tables, functions, settings and placeholders. The guard judges those.

The tree is from ClickHouse's own parser. Any other would refuse some honest SQL and, worse, read some text differently
from the server. The query reaches the parser as a string value, so nothing in it runs.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from clickhouse_connect.driver.client import Client

from whyset.mcp_servers.clickhouse.connection import explained_failures
from whyset.mcp_servers.clickhouse.errors import explain
from whyset.mcp_servers.clickhouse.session import fetch_rows
from whyset.mcp_servers.errors import QueryError, refusal

Node = dict[str, Any]

MAX_QUERY_BYTES = 256 * 1024  # ClickHouse's own default
ONLY_READING = "this server only reads. Send one SELECT, WITH, SHOW, DESCRIBE, EXPLAIN or EXISTS statement."
_TOO_DEEP_OR_BIG = {167, 168, 306, 718}
_OBJECT_WORDS = ("TABLE", "VIEW", "DICTIONARY")

Name = tuple[str, ...]

_IN = re.compile(r"(global)?(not)?(null)?in(ignoreset)?")
_NAMES_A_TABLE = re.compile(r"dict(get\w*|has|isin)|joinget(ornull)?|naivebayesclassifier\w*")
_PART = r"`[^`\\]+`|\"[^\"\\]+\"|[^.`\"\\]+"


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


@dataclass
class Usage:
    tables: set[Name] = field(default_factory=set)
    # `x IN name` reads a table if there is one by that name; otherwise the name is a column or an alias.
    maybe_tables: set[Name] = field(default_factory=set)
    named_subqueries: set[str] = field(default_factory=set)
    # Functions that read a table or dictionary whose name is known only when the query runs.
    computed_lookups: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    table_functions: set[str] = field(default_factory=set)
    calls: list[Node] = field(default_factory=list)
    aliases: dict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))
    settings: list[tuple[str, object]] = field(default_factory=list)
    placeholders: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    clauses: set[str] = field(default_factory=set)


def nodes(tree: Node) -> Iterator[Node]:
    """Every node, under whatever key: a clause that we never heard of is searched like any other."""
    stack: list[Any] = [tree]
    while stack:
        item = stack.pop()
        if isinstance(item, list):
            stack.extend(item)
        elif isinstance(item, dict):
            if "type" in item:
                yield item
            stack.extend(child for key, child in item.items() if (item.get("type"), key) != ("Literal", "value"))


def arguments(call: Node) -> list[Node]:
    found: list[Node] = call.get("arguments", {}).get("children", [])
    return found


def name_of(identifier: Node, params: Mapping[str, Any]) -> Name:
    """The parts of a name, with `{x:Identifier}` placeholders filled in."""
    placeholders = iter(identifier.get("children", []))
    parts = identifier.get("name_parts") or [identifier["name"]]
    return tuple(part or _identifier_value(next(placeholders, {}), params) for part in parts)


def text_of(node: Node, params: Mapping[str, Any]) -> str | None:
    """The value of a string literal or a String placeholder."""
    value = None
    if node["type"] == "Literal":
        value = node["value"].get("value")
    elif node["type"] == "QueryParameter" and node["param_type"] == "String":
        value = params.get(node["name"])
    return value if isinstance(value, str) else None


def survey(tree: Node, params: Mapping[str, Any]) -> Usage:
    usage = Usage()
    everything = list(nodes(tree))
    aliased = usage.aliases
    for node in everything:
        if "alias" in node:
            aliased[node["alias"]].append(node)
        if "parametrised_alias" in node:
            aliased[_identifier_value(node["parametrised_alias"], params)].append(node)
    explain_options = {id(node.get("settings")) for node in everything if node["type"] == "ExplainQuery"}

    for node in everything:
        usage.clauses |= node.keys() & {"out_file", "format_ast", "group_by_with_totals"}
        match node["type"]:
            case "TableIdentifier":
                usage.tables.add(name_of(node, params))
            case "TableExpression" if "table_function" in node:
                usage.table_functions.add(node["table_function"]["name"])
            case "WithElement":
                usage.named_subqueries.add(node["name"])
            case "QueryParameter":
                usage.placeholders[node["name"]].add(node["param_type"])
            case "Function":
                note_call(usage, node, params)
            case "ColumnsApplyTransformer" if "func_name" in node:
                note_call(usage, {"name": node["func_name"]}, params)
            case "SetQuery" if id(node) not in explain_options:
                usage.settings += [(change["name"], change["value"].get("value")) for change in node.get("changes", [])]
                usage.settings += [(name, None) for name in node.get("default_settings", [])]
                usage.settings += [(f"param_{item['name']}", None) for item in node.get("query_parameters", [])]
    return usage


def bare_names(given: list[Node], usage: Usage, params: Mapping[str, Any]) -> set[str]:
    """The arguments that are nothing but a name, and the names that those are aliases of."""
    identifiers = (node for node in given if node["type"] == "Identifier")
    return {".".join(name) for node in identifiers for name in _names_behind(node, usage.aliases, params)}


def note_call(usage: Usage, call: Node, params: Mapping[str, Any]) -> None:
    function, given, aliased = call["name"], arguments(call), usage.aliases
    usage.functions.add(function)
    usage.calls.append(call)
    if _IN.fullmatch(function.lower()) and len(given) > 1:
        usage.maybe_tables |= _names_behind(given[1], aliased, params)
    elif _NAMES_A_TABLE.fullmatch(function.lower()) or _has_named_centroids(function, given):
        position = 1 if function.lower() == "assigncentroid" else 0
        if name := _looked_up(given[position], aliased, params) if given else None:
            usage.tables.add(name)
        else:
            usage.computed_lookups.add(function)
    elif function.lower() == "hascolumnintable":
        parts = [text for part in given[:2] if (text := text_of(part, params))]
        if len(parts) == 2:
            usage.tables.add(tuple(parts))
        else:
            usage.computed_lookups.add(function)


def _has_named_centroids(function: str, given: list[Node]) -> bool:
    if function.lower() != "assigncentroid" or len(given) < 2:
        return False
    return given[1].get("name") != "array" and given[1].get("value", {}).get("field_type") != "Array"


def _names_behind(node: Node, aliased: Mapping[str, list[Node]], params: Mapping[str, Any]) -> set[Name]:
    """The tables that the right side of IN could mean, directly or through aliases."""
    names: set[Name] = set()
    pending = [node]
    while pending:
        node = pending.pop()
        if node["type"] == "Identifier" and (name := name_of(node, params)) not in names:
            names.add(name)
            pending += aliased.get(".".join(name), [])
        elif node["type"] == "Function":
            names.add(tuple(node["name"].split(".")))  # A view with parameters is called like a function.
    return names


def _looked_up(node: Node, aliased: Mapping[str, list[Node]], params: Mapping[str, Any]) -> Name | None:
    if node["type"] == "Identifier":
        name = name_of(node, params)
        return None if ".".join(name) in aliased or name[0] in aliased else name
    found = re.fullmatch(rf"({_PART})(?:\.({_PART}))?", text_of(node, params) or "")
    return tuple(part.strip('`"') for part in found.groups() if part) if found else None


def _identifier_value(placeholder: Node, params: Mapping[str, Any]) -> str:
    value = params.get(placeholder.get("name", ""))
    # The driver would escape these, and ClickHouse takes an Identifier as it comes: we would check another name.
    if not isinstance(value, str) or not value or re.search(r"[\\'`\x00-\x1f]", value):
        raise QueryError("query", f"Give {{{placeholder.get('name')}:Identifier}} a plain name in params.")
    return value

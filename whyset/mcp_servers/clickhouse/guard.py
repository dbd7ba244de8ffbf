"""Decides on a query's syntax tree whether its text may run."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

from whyset.mcp_servers.clickhouse import policies
from whyset.mcp_servers.clickhouse.session import Account, Session, fetch_rows
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.mcp_servers.clickhouse.syntax import (
    ONLY_READING,
    Name,
    Node,
    Usage,
    arguments,
    bare_names,
    name_of,
    note_call,
    parse,
    survey,
    text_of,
    tokenize,
)
from whyset.mcp_servers.errors import QueryError, refusal

_FRESH_SECONDS = 60
_MAX_REMEMBERED = 10_000
_LOOK_UP = """
    SELECT name, create_query, 0 FROM system.functions WHERE lower(name) IN {names:Array(String)}
    UNION ALL SELECT name, '', 1 FROM system.table_functions WHERE lower(name) IN {names:Array(String)}
"""

_SELECTS = ("SelectWithUnionQuery", "SelectQuery", "SelectIntersectExceptQuery")
# With any other key, the statement lists something else or has an expression on system.tables.
_PLAIN_SHOW_TABLES = {"type", "from", "like", "not_like", "case_insensitive_like"}
_CACHED_TREES = 256
_CACHED_QUERY_CHARS = 8_192
_NO_FILES = "reads the server's files. Query a table instead."

# A name, and perhaps parameters made of numbers, strings and arrays: quantiles(0.5, 0.9), sequenceMatch('(?1)').
_PLAIN_AGGREGATE = re.compile(r"\s*\w+\s*(\((?:[0-9.,+\[\] -]|(?<=[0-9])e|'[^'\\]*')*\))?\s*", re.ASCII)


@dataclass(frozen=True)
class Builtins:
    functions: frozenset[str]
    table_functions: frozenset[str]  # in lower case, as are the next two
    folded: frozenset[str]
    higher_order: frozenset[str]


@dataclass(frozen=True)
class ServerFunction:
    name: str
    definition: str  # CREATE FUNCTION …, for one written in SQL
    is_table_function: bool


class Catalogue:
    _builtins: ClassVar[Builtins | None] = None
    """Those of chDB, so the same for the whole process."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[float, list[ServerFunction]]] = {}

    def builtins(self, session: Session) -> Builtins:
        if Catalogue._builtins is None:
            with session.engine() as engine:
                functions = fetch_rows(
                    engine, "SELECT name, higher_order FROM system.functions WHERE origin = 'System'"
                )
                table_functions = fetch_rows(engine, "SELECT lower(name) FROM system.table_functions")
            Catalogue._builtins = Builtins(
                frozenset(name for name, _ in functions),
                frozenset(name for (name,) in table_functions),
                frozenset(name.lower() for name, _ in functions),
                frozenset(name.lower() for name, takes_a_function in functions if takes_a_function),
            )
        return Catalogue._builtins

    def unfamiliar(self, session: Session, names: Iterable[str]) -> list[ServerFunction]:
        """What the server has under these names and chDB doesn't: user-defined functions, and newer ones."""
        builtins = self.builtins(session)
        wanted = {name.lower() for name in names if name not in builtins.functions} - builtins.table_functions
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen = {}
        seen, now = self._seen, time.monotonic()
        if stale := [name for name in wanted if name not in seen or seen[name][0] < now]:
            rows = session.rows(_LOOK_UP, {"names": stale})
            found = [ServerFunction(name, text, bool(kind)) for name, text, kind in rows]
            for name in stale:
                seen[name] = (now + _FRESH_SECONDS, [item for item in found if item.name.lower() == name])
        return [
            item
            for name in wanted
            for item in seen[name][1]
            if item.is_table_function or item.name not in builtins.functions
        ]


@dataclass(frozen=True)
class Approval:
    """What running an accepted query needs to know."""

    is_select: bool
    needs_level_2: bool
    has_totals: bool
    placeholders: Mapping[str, set[str]]


class Guard:
    def __init__(self, settings: ClickHouseSettings) -> None:
        self.allowlist = policies.Allowlist(settings.allowed_databases, settings.allowed_tables)
        self._allowed_functions = {name.lower() for name in settings.allowed_functions}
        self._catalogue = Catalogue()
        self._trees: dict[str, Node] = {}

    def check(self, session: Session, sql: str, params: Mapping[str, Any]) -> Approval:
        """Raise a QueryError unless the query may run."""
        tree = self._parse(session, sql)
        usage = survey(tree, params)
        self._check_statement(session, tree, usage, params)
        if "out_file" in usage.clauses:
            raise refusal("local_files", "INTO OUTFILE writes a file. Remove it: the rows come back in the reply.")
        self._check_usage(session, usage, params, set())
        if "format_ast" in usage.clauses:
            raise refusal("format", "remove the FORMAT clause: the rows always come back as JSON.")
        table_functions = {name.lower() for name in usage.table_functions}
        return Approval(
            is_select=tree["type"] in _SELECTS,
            needs_level_2=bool(usage.settings or table_functions & policies.LEVEL_2_TABLE_FUNCTIONS),
            has_totals="group_by_with_totals" in usage.clauses,
            placeholders=usage.placeholders,
        )

    def check_table(self, database: str, table: str) -> None:
        if not self.allowlist.covers_table(database, table):
            raise refusal("allowlist", f"{database}.{table} may not be read. Call list_tables to see what may.")

    def _parse(self, session: Session, sql: str) -> Node:
        if (tree := self._trees.get(sql)) is None:
            with session.engine() as engine:
                tree = parse(engine, sql)
            if len(self._trees) >= _CACHED_TREES:
                self._trees = {}
            if len(sql) <= _CACHED_QUERY_CHARS:
                self._trees[sql] = tree
        return tree

    def _check_statement(self, session: Session, tree: Node, usage: Usage, params: Mapping[str, Any]) -> None:
        while tree["type"] == "ExplainQuery" and "query" in tree:
            tree = tree["query"]
        visible = True
        match tree["type"]:
            case "aboutTable":
                pass
            case "ShowColumnsQuery" | "ShowIndexesQuery":
                usage.tables.add((tree.get("database") or session.database, tree["table"]))
                # A WHERE clause here is pasted into a query on a system table.
                visible = not self.allowlist.active or not usage.functions
            case "aboutDatabase":
                visible = all(self.allowlist.shows_database(".".join(name)) for name in usage.tables)
                usage.tables.clear()
            case "ShowTablesQuery" if {key for key, value in tree.items() if value} <= _PLAIN_SHOW_TABLES:
                database = ".".join(name_of(tree["from"], params)) if "from" in tree else session.database
                visible = self.allowlist.covers_database(database)
            case "ShowTablesQuery" | "showServer":
                visible = self.allowlist.covers_database("system")
            case kind if kind not in _SELECTS:
                raise refusal("statement", ONLY_READING)
        if not visible:
            raise refusal("allowlist", "this could show what may not be read. Call list_databases or list_tables.")

    def _check_usage(self, session: Session, usage: Usage, params: Mapping[str, Any], entered: set[str]) -> None:
        if usage.functions:
            for name in self._passed_functions(session, usage, params):
                note_call(usage, {"name": name}, params)
            self._check_functions(session, usage, entered)
        for call in usage.calls:
            check_quoted_sql(session, call, params)
        self._check_tables(session, usage)
        for name, value in usage.settings:
            _check_setting(name, value, session.account)

    def _passed_functions(self, session: Session, usage: Usage, params: Mapping[str, Any]) -> set[str]:
        """`arrayMap(f, xs)` calls f, though the tree shows only a name. Elsewhere the same name is just a column."""
        builtins = self._catalogue.builtins(session)
        # A function that the server or the query defines may hand any of its arguments on.
        defined = {each.name for each in self._catalogue.unfamiliar(session, usage.functions)} | usage.aliases.keys()
        names: set[str] = set()
        for call in usage.calls:
            given = arguments(call)
            if call["name"] in defined:
                names |= bare_names(given, usage, params)
            elif call["name"].lower() in builtins.higher_order and len(given) > 1:
                names |= bare_names(given[:1], usage, params)
        on_server = {
            each.name.lower() for each in self._catalogue.unfamiliar(session, names) if not each.is_table_function
        }
        return {name for name in names if name.lower() in builtins.folded or name.lower() in on_server}

    def _check_functions(self, session: Session, usage: Usage, entered: set[str]) -> None:
        builtins = self._catalogue.builtins(session)
        for name in sorted(usage.functions):
            folded = name.lower()
            if folded in policies.FILE_FUNCTIONS:
                raise refusal("local_files", f"{name}() {_NO_FILES}")
            # Table functions also stand after IN and inside one another, where they look like any call.
            if folded in builtins.table_functions and (name in usage.table_functions or name not in builtins.functions):
                self._check_table_function(name)
            elif name in usage.table_functions:
                usage.tables.add(tuple(name.split(".", 1)))  # a view with parameters
            elif folded in self._allowed_functions:
                continue
            elif policies.OUTSIDE_MODELS.fullmatch(folded):
                raise refusal("function", f"{name}() sends data to an outside model. Select the text itself.")
            elif folded in policies.SERVER_FUNCTIONS:
                raise refusal("function", f"{name}() reaches into the server itself. Leave it out.")
        if any(call["name"].lower() == "hascolumnintable" and len(arguments(call)) != 3 for call in usage.calls):
            raise refusal("function", "hasColumnInTable() may not name a host. Give a database, a table and a column.")

        for function in self._catalogue.unfamiliar(session, usage.functions):
            if function.is_table_function:
                self._check_table_function(function.name)
            elif function.name.lower() in self._allowed_functions or function.name in entered:
                continue
            elif function.definition:
                entered.add(function.name)
                body = survey(self._parse(session, function.definition), {})
                self._check_usage(session, body, {}, entered)
            else:
                raise refusal(
                    "function",
                    f"we can't tell what {function.name}() does. Use a built-in function, or have the operator add it "
                    "to CLICKHOUSE_MCP_ALLOWED_FUNCTIONS.",
                )

    def _check_table_function(self, name: str) -> None:
        folded = name.lower()
        if folded in policies.LOCAL_TABLE_FUNCTIONS:
            if self.allowlist.active:
                raise refusal("allowlist", f"{name}() could reach any table. Name the tables in FROM.")
        elif folded not in policies.HARMLESS_TABLE_FUNCTIONS:
            raise refusal(
                "table_function",
                f"{name}() is not allowed. Query this server's tables, or use values(), numbers() or view().",
            )

    def _check_tables(self, session: Session, usage: Usage) -> None:
        for function in usage.computed_lookups:
            # A table can be a file. A dictionary never is, so only an allowlist needs its name.
            if self.allowlist.active or function.lower().startswith(("joinget", "hascolumn")):
                policy = "allowlist" if self.allowlist.active else "function"
                raise refusal(policy, f"write the name in {function}() as a plain string, such as 'database.table'.")
        for name in sorted(usage.tables | usage.maybe_tables):
            if len(name) > 2 and name not in usage.tables:
                continue
            database, table = _qualified(name, session)
            surely_table = name in usage.tables and not (len(name) == 1 and table in usage.named_subqueries)
            if _could_be_file(table, session, surely_table) and not _exists(session, database, table):
                raise refusal("local_files", f"{table!r} is no table, and a path in its place {_NO_FILES}")
            # Rather than copy ClickHouse's scoping rules, let no alias share a name with a forbidden table.
            if not self.allowlist.covers_table(database, table) and (surely_table or _exists(session, database, table)):
                self.check_table(database, table)


def _qualified(name: Name, session: Session) -> tuple[str, str]:
    if len(name) > 2:
        raise QueryError("query", f"Write {'.'.join(name)} as database.table, with backticks round a part with dots.")
    return (name[0], name[1]) if len(name) == 2 else (session.database, name[0])


def _could_be_file(table: str, session: Session, surely_table: bool) -> bool:
    """chDB reads a file or a URL when no table has the name."""
    if re.search(r"[/*?{:]", table) or (surely_table and "." in table):
        return True
    return session.embedded and os.path.isfile(table)  # noqa: PTH113 - Path.is_file raises on an overlong name


def _exists(session: Session, database: str, table: str) -> bool:
    sql = "SELECT 1 FROM system.tables WHERE database = {database:String} AND name = {table:String}"
    return bool(session.rows(sql, {"database": database, "table": table}))


def _check_setting(name: str, value: object, account: Account) -> None:
    if name not in policies.QUERY_SETTINGS | policies.LOWERABLE_SETTINGS:
        raise refusal("settings", f"a query may not set {name}. Remove it from the SETTINGS clause.")
    if not isinstance(value, str | int | float) or str(value).startswith("CustomType"):
        raise refusal("settings", f"give {name} a plain value in the SETTINGS clause, or remove it.")
    text = str(int(value) if isinstance(value, bool) else value)
    current = account.values.get(name, "")
    if text == current:
        return
    # ClickHouse would drop a locked setting from a subquery without a word, and give a different answer.
    if name in account.locked:
        raise refusal("settings", f"this account may not change {name}. Remove it from the SETTINGS clause.")
    if name in policies.LOWERABLE_SETTINGS:
        number = re.search(r"\d+(\.\d+)?", current)  # Threads read as 'auto(8)'.
        ceiling = float(number[0]) if number else 0
        # Less than a millisecond or a byte can round to 0, which means no limit.
        asked = float(text) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else 0
        if asked < (0.001 if name == "max_execution_time" else 1) or 0 < ceiling < asked:
            raise refusal("settings", f"a query may only lower {name}, now {current}. Remove it from SETTINGS.")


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

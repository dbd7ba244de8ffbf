"""Which tables a tag's SQL reads by time, for which stretches, and which of their columns hold its key."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import Dialect, ErrorLevel, TokenType, exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

# It warns, with the SQL, of whatever it reads only in part.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

PLACEHOLDER = re.compile(r"\{\s*(start|end)\s*:[^{}]+\}")
_MARK = "whyset_moment_"
_DEEPEST = 20
_DIALECT = Dialect.get_or_raise("clickhouse")
_STATEMENTS = {*_DIALECT.parser_class.STATEMENT_PARSERS, *_DIALECT.tokenizer_class.COMMANDS} - {
    TokenType.DESC,
    TokenType.FETCH,
    TokenType.SEMICOLON,
}
_ROUNDING = re.compile(r"(?i)to(date|startof\w+)")
_LOWER, _UPPER = (exp.GT, exp.GTE, exp.EQ), (exp.LT, exp.LTE, exp.EQ)


@dataclass(frozen=True)
class Bounds:
    """What a time is compared with, in one run of ANDs. Each is SQL that depends on the window alone."""

    lower: tuple[str, ...]
    upper: tuple[str, ...]
    is_filter: bool
    """It holds for every row that is read, and not only in a `sumIf` or a branch of an OR."""


@dataclass(frozen=True)
class Read:
    table: str
    clocks: dict[str, list[Bounds]] = field(hash=False)
    """By the SQL of each time that is compared with the window: a date may stand beside a finer one."""
    keys: tuple[str, ...] = ()
    """The SQL, over this table, of the tag's first columns."""
    is_exact: bool = False
    """The tag's keys are those very values. Otherwise `keys` are only columns of the same name."""
    counts_rows: bool = False
    """It reads nothing but keys and times, so a key's lack of rows may be just what it asks about."""
    key_tests: tuple[str, ...] = ()
    """The conditions of its WHERE that are about the key alone."""
    joined: str = ""
    """A subquery with the table's times beside the tag's keys, for keys that come from another table of a join."""


@lru_cache(maxsize=1024)
def tables_in(sql: str) -> frozenset[str]:
    tree, _ = _parsed(sql)
    return frozenset(_sql(_bare(table)) for table in tree.find_all(exp.Table)) if tree else frozenset()


@lru_cache(maxsize=1024)
def key_column_of(sql: str) -> tuple[str | None, int]:
    """The name of the first column, if that is plain from the text; and how many columns there are."""
    tree, _ = _parsed(sql)
    selected = tree.expressions if isinstance(tree, exp.Select) else []
    if not selected or any(each.is_star for each in selected):
        return None, 0
    is_named = isinstance(selected[0], exp.Alias) or (isinstance(selected[0], exp.Column) and not selected[0].table)
    return selected[0].alias_or_name if is_named else None, len(selected)


def is_same_table(one: str, other: str) -> bool:
    """A name without its database matches that name in any."""
    first, second = (re.sub('["`]', "", name).split(".")[::-1] for name in (one, other))
    return all(a == b for a, b in zip(first, second, strict=False))


@lru_cache(maxsize=1024)
def reads_of(sql: str, key: tuple[str, ...]) -> tuple[Read, ...] | None:
    """`key` names the tag's first columns. None if it uses the window in a way that can't be traced to a table."""
    tree, written = _parsed(sql)
    if not written or (isinstance(tree, exp.Query) and not tree.find(exp.Table)):
        return ()
    found: dict[int, tuple[Scope, exp.Table, dict[str, list[Bounds]]]] = {}
    with suppress(SqlglotError, RecursionError):
        scopes = traverse_scope(_with_constants(tree)) if tree else []
        for scope in scopes:
            for clock, bounds in _comparisons(scope, written):
                for home, table, traced in _traced(clock, scope):
                    found.setdefault(id(table), (home, table, {}))[2].setdefault(_sql(traced), []).append(bounds)
        if found:
            reads = (_read(*each, scopes[-1], key) for each in found.values())
            return tuple(read for read in reads if not _holds_events(read))
    return None


def _parsed(sql: str) -> tuple[exp.Expr | None, list[str]]:
    """The window's placeholders become calls, which come back out of the tree as they were written."""
    written: list[str] = []

    def marked(found: re.Match[str]) -> str:
        written.append(found[0])
        return f"{_MARK}{len(written) - 1}()"

    text = PLACEHOLDER.sub(marked, sql)
    try:
        # A clause that sqlglot doesn't know comes after those that matter here, and is left out.
        parser = _DIALECT.parser(error_level=ErrorLevel.IGNORE)
        tokens = _DIALECT.tokenize(text)
        # ClickHouse reserves few words. In a query, `drop` or `update` can only be a column.
        for token in tokens:
            if token.token_type in _STATEMENTS:
                token.token_type = TokenType.VAR
        return parser.parse(tokens, text)[0], written
    except (SqlglotError, RecursionError):
        return None, written


def _sql(node: exp.Expr) -> str:
    return node.sql("clickhouse", comments=False)


def _bare(table: exp.Table) -> exp.Table:
    return exp.Table(this=table.this and table.this.copy(), db=table.args.get("db") and table.args["db"].copy())


def _is_mark(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.startswith(_MARK)


def _is_bound(node: exp.Expr) -> bool:
    return any(map(_is_mark, node.walk())) and not node.find(exp.Column, exp.Table, exp.AggFunc)


def _with_constants(tree: exp.Expr) -> exp.Expr:
    """`WITH {start} - 3600 AS since` is written out wherever it is used."""
    for named in list(tree.find_all(exp.CTE, exp.Alias, bfs=False)):
        is_constant = not named.this.find(exp.Column, exp.Select, exp.AggFunc, exp.Star)
        if is_constant and not isinstance(named.parent, exp.Join):
            for column in [each for each in tree.find_all(exp.Column) if each.name == named.alias]:
                column.replace(exp.paren(named.this.copy()))
    return tree


def _comparisons(scope: Scope, written: Sequence[str]) -> Iterator[tuple[exp.Expr, Bounds]]:
    def restored(bound: exp.Expr) -> str:
        return re.sub(rf"{_MARK}(\d+)\(\)", lambda found: written[int(found[1])], _sql(bound))

    runs: dict[tuple[int, str], tuple[exp.Expr, exp.Expr, list[str], list[str]]] = {}
    for node in scope.walk():
        for clock, lower, upper in _sides(node):
            top = node
            while isinstance(top.parent, exp.And | exp.Paren):
                top = top.parent
            _, _, lowers, uppers = runs.setdefault((id(top), _sql(clock)), (clock, top, [], []))
            lowers += map(restored, lower)
            uppers += map(restored, upper)
    for clock, top, lowers, uppers in runs.values():
        yield clock, Bounds(tuple(lowers), tuple(uppers), isinstance(top.parent, exp.Where | exp.PreWhere | exp.Join))


def _sides(node: exp.Expr) -> Iterator[tuple[exp.Expr, list[exp.Expr], list[exp.Expr]]]:
    """A time, with what it must be after and before."""
    if isinstance(node, exp.Between):
        low, high = node.args["low"], node.args["high"]
        if _is_bound(low) and _is_bound(high):
            yield _plain(node.this, [low], [high])
        elif _is_bound(node.this):
            yield from (_plain(low, [], [node.this]), _plain(high, [node.this], []))
    elif isinstance(node, (*_LOWER, *_UPPER)):
        for clock, bound, lower, upper in (
            (node.this, node.expression, _LOWER, _UPPER),
            (node.expression, node.this, _UPPER, _LOWER),
        ):
            if clock and bound and _is_bound(bound):
                yield _plain(clock, [bound] * isinstance(node, lower), [bound] * isinstance(node, upper))
    elif isinstance(node, exp.DateDiff | exp.Sub) and node.this and node.expression:
        # An age, as in `dateDiff('minute', ts, {end}) < 15`, is taken to be about the window.
        for clock, bound in ((node.this, node.expression), (node.expression, node.this)):
            if isinstance(clock, exp.Column) and _is_mark(bound.unnest()):
                yield clock, [], []


def _plain(
    clock: exp.Expr, lower: list[exp.Expr], upper: list[exp.Expr]
) -> tuple[exp.Expr, list[exp.Expr], list[exp.Expr]]:
    """`ts + INTERVAL 1 DAY >= {start}` reads the day before."""
    clock = clock.unnest()
    if isinstance(clock, exp.Add | exp.Sub) and not clock.expression.find(exp.Column):
        undone = exp.Sub if isinstance(clock, exp.Add) else exp.Add
        shift = clock.expression

        def moved(side: list[exp.Expr]) -> list[exp.Expr]:
            return [undone(this=exp.paren(each), expression=shift.copy()) for each in side]

        return _plain(clock.this, moved(lower), moved(upper))
    return _unrounded(clock), lower, upper


def _unrounded(clock: exp.Expr) -> exp.Expr:
    columns = list(clock.find_all(exp.Column))
    is_rounding = isinstance(clock, exp.DateTrunc | exp.TimestampTrunc) or _ROUNDING.match(
        _sql(clock).replace("toDateTime", "")
    )
    return columns[0] if is_rounding and len(columns) == 1 and columns[0].parent is clock else clock


def _traced(
    node: exp.Expr, scope: Scope, depth: int = 0, *, may_be_alias: bool = True
) -> Iterator[tuple[Scope, exp.Table, exp.Expr]]:
    """An expression of one column, as an expression over each table that the column may come from."""
    columns = list(node.find_all(exp.Column))
    if len({each.name for each in columns}) != 1 or node.find(exp.AggFunc, exp.Select, exp.Window) or depth > _DEEPEST:
        return
    column = columns[0]

    def with_column(inner: exp.Expr) -> exp.Expr:
        return node.transform(lambda each: inner.copy() if isinstance(each, exp.Column) else each)

    aliases = [each for each in _selected(scope) if isinstance(each, exp.Alias) and each.alias == column.name]
    if aliases and may_be_alias and not column.table:
        meaning = _unrounded(aliases[0].this)
        is_shadow = any(each.name == column.name for each in meaning.find_all(exp.Column))
        yield from _traced(with_column(meaning), scope, depth + 1, may_be_alias=not is_shadow)
        return
    for name, (_, source) in scope.selected_sources.items():
        if column.table not in ("", name):
            continue
        if isinstance(source, exp.Table):
            if isinstance(source.this, exp.Identifier) or source.this.name.lower() == "merge":
                yield scope, source, with_column(exp.Column(this=column.this.copy()))
            continue
        for branch in _branches(source):
            names = [each.alias_or_name for each in _selected(_branches(source)[0])]
            if column.name in names and len(_selected(branch)) == len(names):
                inner = _unrounded(_selected(branch)[names.index(column.name)].unalias())
                yield from _traced(with_column(inner), branch, depth + 1, may_be_alias=False)
            elif "*" in names:
                yield from _traced(with_column(exp.Column(this=column.this.copy())), branch, depth + 1)


def _selected(scope: Scope) -> list[exp.Expr]:
    return list(scope.expression.expressions) if isinstance(scope.expression, exp.Select) else []


def _branches(scope: Scope) -> list[Scope]:
    return [leaf for each in scope.set_operation_scopes for leaf in _branches(each)] or [scope]


def _read(home: Scope, table: exp.Table, clocks: dict[str, list[Bounds]], top: Scope, key: tuple[str, ...]) -> Read:
    def over_this_table(place: int) -> str | None:
        firsts = [
            (branch, each.unalias()) for branch in _branches(top) for each in _selected(branch)[place : place + 1]
        ]
        traced = (each for branch, first in firsts for each in _traced(first, branch, may_be_alias=False))
        return next((_sql(found) for _, source, found in traced if source is table), None)

    traced = [over_this_table(place) for place in range(len(key))]
    used = {column.name for column in home.find_all(exp.Column)} - {each.alias for each in _selected(home)}
    keys = tuple(found or _sql(exp.column(name, quoted=True)) for found, name in zip(traced, key, strict=True))
    plain = set(re.findall(r"\w+", " ".join([*keys, *clocks])))
    counts_rows = used <= plain and not any(each.is_star for each in _selected(home))
    joined = _joined(home, table, clocks, len(key)) if home in _branches(top) else ""
    return Read(_sql(_bare(table)), clocks, keys, all(traced), counts_rows, tuple(_tests_of(keys, home)), joined)


def _joined(scope: Scope, table: exp.Table, clocks: Iterable[str], width: int) -> str:
    query, firsts = scope.expression, [each.unalias() for each in _selected(scope)[:width]]
    parts = [query.args.get("from_"), *query.args.get("joins", ())]
    is_plain = not scope.cte_sources and all(part and not any(map(_is_mark, part.walk())) for part in parts)
    if len(parts) < 2 or not is_plain or any(each.find(exp.AggFunc, exp.Star) for each in firsts):
        return ""
    times = {_sql(each) for clock in clocks for each in exp.condition(clock, "clickhouse").find_all(exp.Column)}
    owner = _sql(exp.to_identifier(table.alias_or_name, quoted=True))
    columns = [f"{_sql(each)} AS whyset_joined{place}" for place, each in enumerate(firsts)]
    columns += [f"{owner}.{name} AS {name}" for name in sorted(times)]
    return f"(SELECT {', '.join(columns)} {' '.join(_sql(part) for part in parts if part)})"


def _tests_of(columns: tuple[str, ...], scope: Scope) -> Iterator[str]:
    where = scope.expression.args.get("where") if len(scope.selected_sources) == 1 else None
    for test in (where.this.flatten() if isinstance(where.this, exp.And) else [where.this]) if where else ():
        bare = test.transform(lambda each: exp.Column(this=each.this) if isinstance(each, exp.Column) else each)
        named = {_sql(each) for each in bare.find_all(exp.Column)}
        is_plain = not (bare.find(exp.Select, exp.Placeholder) or any(map(_is_mark, bare.walk())))
        if named and named <= set(columns) and is_plain:
            yield _sql(bare)


def _holds_events(read: Read) -> bool:
    """Rows with a start and an end, as in `starts_at < {end} AND ends_at > {start}`, are tickets and their kin."""
    sides = {
        (any(each.lower for each in bounds), any(each.upper for each in bounds)) for bounds in read.clocks.values()
    }
    return sides == {(True, False), (False, True)}

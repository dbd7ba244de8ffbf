"""What a tag measures, over time: `cpu_pct > 90` in its SQL gives the curve of cpu_pct, with a line at 90."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from whyset.executor.sql_text import quoted
from whyset.mcp_servers.prometheus.promql import last_comparison
from whyset.rules.plan import Compare, Plan
from whyset.rules.terms import Constant, Field, Param
from whyset.runbooks.macros import VARIABLE, name_of
from whyset.runbooks.model import Tag
from whyset.runbooks.non_sql import PromQuery, non_sql

_IN_WINDOW = "{0} >= {{start:DateTime('UTC')}} AND {0} < {{end:DateTime('UTC')}}"
_SIGNS: dict[type[exp.Expr], str] = {exp.GT: ">", exp.GTE: ">", exp.LT: "<", exp.LTE: "<"}
_GROWS_WITH_THE_WINDOW = ("sum", "count", "uniq")

Params = Mapping[str, Constant]


@dataclass(frozen=True)
class Gauge:
    title: str
    query: str
    """As one of a runbook's `signals`, with one signal."""
    sign: str = ""
    """`>` or `<`, if it has a threshold."""
    threshold: float | None = None


@dataclass(frozen=True)
class _Test:
    measured: exp.Expr
    sign: str
    threshold: float


def gauges_of(tag: Tag, key: Sequence[str], plan: Plan) -> list[Gauge]:
    """For what the tag and the rules compare with a number. Only a query of one table or one PromQL has any."""
    tested = list(_tested_fields(tag, plan))
    if isinstance(query := non_sql(tag.sql), PromQuery):
        return [_of_promql(query, tested, plan.params)]
    with suppress(SqlglotError, RecursionError):
        if tag.sql and not query and isinstance(select := parse_one(tag.sql, read="clickhouse"), exp.Select):
            return list({each.title: each for each in _of_select(select, key, tested, plan.params)}.values())
    return []


def column_gauge(table: str, clock: str, key: Mapping[str, str], column: str) -> Gauge:
    """`key` has the SQL of each of its columns."""
    return Gauge(column, _by_minute(key, clock, f"avg({quoted(column)})", table, []))


def _tested_fields(tag: Tag, plan: Plan) -> Iterator[_Test]:
    for node in plan.nodes:
        if isinstance(node, Compare) and isinstance(node.left, Field) and node.left.tag == tag.name:
            bound = plan.params.get(node.right.name) if isinstance(node.right, Param) else node.right
            if isinstance(bound, Constant) and bound.kind == "number" and node.operator[0] in "<>":
                yield _Test(exp.column(node.left.name), node.operator[0], float(bound.value))


def _of_promql(query: PromQuery, tested: Sequence[_Test], params: Params) -> Gauge:
    promql, sign, threshold = query.promql, "", None
    if test := last_comparison(promql):
        variable = VARIABLE.fullmatch(test.bound)
        with suppress(ValueError, KeyError):
            threshold = float(params[name_of(variable)].value if variable else test.bound)
            promql, sign = test.measured, test.operator[0]
    for each in (each for each in tested if each.measured.name == query.value and not sign):
        sign, threshold = each.sign, each.threshold
    return Gauge(" ".join(promql.split()), query.with_promql(promql, query.value).text, sign, threshold)


def _of_select(select: exp.Select, key: Sequence[str], outer: Sequence[_Test], params: Params) -> Iterator[Gauge]:
    source = select.args.get("from_")
    if not source or select.args.get("joins") or select.args.get("with_"):
        return
    named = {each.alias_or_name: each.unalias() for each in select.expressions}
    if isinstance(inner := source.this.unnest(), exp.Select):
        own = filter(None, (_test_in(each, params) for each in _conjuncts(select.args.get("where"))))
        passed_on = _of_samples(outer, named) if select.args.get("group") else outer
        yield from _of_select(inner, key, [*passed_on, *own], params)
        return
    first = [named.pop(name) for name in key] if named.keys() >= {*key} else select.expressions[: len(key)]
    where, having = (
        [_written_out(each, named) for each in _conjuncts(select.args.get(name))] for name in ("where", "having")
    )
    if not isinstance(source.this, exp.Table) or not (clock := _clock(where)):
        return
    columns = {name: _sql(each.unalias()) for name, each in zip(key, first, strict=False)}
    conditions = {_sql(each): _test_in(each, params) for each in where if not _is_about_the_window(each)}
    of_rows = {sql: test for sql, test in conditions.items() if test}
    tests = [*of_rows.values(), *filter(None, (_test_in(each, params) for each in having))]
    for test in tests + [replace(each, measured=_written_out(each.measured, named)) for each in outer]:
        if _is_about_the_window(test.measured):
            continue
        title = value = _sql(test.measured)
        filters = [sql for sql in conditions if sql not in of_rows]
        if _aggregates(test.measured):
            filters += of_rows
            title += f" WHERE {' AND '.join(of_rows)}" if of_rows else ""
        elif test.measured.find(exp.Column):  # One row that passes is enough for the tag.
            value = f"{'max' if test.sign == '>' else 'min'}({value})"
        else:
            continue
        query = _by_minute(columns, clock, value, _sql(source.this), filters)
        yield Gauge(title, query) if _is_a_total(test.measured) else Gauge(title, query, test.sign, test.threshold)


def _of_samples(tests: Sequence[_Test], named: Mapping[str, exp.Expr]) -> Iterator[_Test]:
    """A test of a column's maximum, mean or quantile is drawn on that column."""
    for test in tests:
        measured = _written_out(test.measured, named)
        is_plain = isinstance(measured, exp.AggFunc) and not measured.find(exp.Binary) and not _is_a_total(measured)
        if is_plain and len(columns := list(measured.find_all(exp.Column))) == 1:
            yield replace(test, measured=exp.column(columns[0].name))


def _by_minute(key: Mapping[str, str], clock: str, value: str, table: str, filters: Sequence[str]) -> str:
    first = ", ".join(sql if sql == name else f"{sql} AS {quoted(name)}" for name, sql in key.items())
    return (
        f"SELECT {first}, toStartOfMinute(toDateTime({clock})) AS whyset_time, toFloat64({value}) AS whyset_value "
        f"FROM {table} WHERE {' AND '.join([_IN_WINDOW.format(clock), *(f'({each})' for each in filters)])} "
        f"GROUP BY {', '.join(map(quoted, key))}, whyset_time"
    )


def _conjuncts(clause: exp.Expr | None) -> list[exp.Expr]:
    if clause is None:
        return []
    if isinstance(clause, exp.Where | exp.Having | exp.Paren):
        return _conjuncts(clause.this)
    return [*_conjuncts(clause.left), *_conjuncts(clause.right)] if isinstance(clause, exp.And) else [clause]


def _clock(conditions: Sequence[exp.Expr]) -> str | None:
    """The column that is bounded on both sides. A date that only prunes comes before it."""
    bounded = [each for each in conditions if type(each) in _SIGNS and _is_about_the_window(each)]
    lower, upper = ([_sql(each.this) for each in bounded if _SIGNS[type(each)] == sign] for sign in "><")
    return next((each for each in reversed(lower) if each in upper), None)


def _is_about_the_window(node: exp.Expr) -> bool:
    return any(each.name in ("start", "end") for each in node.find_all(exp.Placeholder))


def _test_in(node: exp.Expr, params: Params) -> _Test | None:
    """`errors > 0.2 * requests` measures errors / requests."""
    if type(node) not in _SIGNS or _is_about_the_window(node):
        return None
    sign, measured, bound = _SIGNS[type(node)], node.this, node.expression.unnest()
    if (number := _number(bound, params)) is not None:
        return _Test(measured, sign, number)
    for factor, base in ((bound.left, bound.right), (bound.right, bound.left)) if isinstance(bound, exp.Mul) else ():
        if (number := _number(factor, params)) is not None:
            over = measured.copy() if isinstance(measured, exp.Mul | exp.Column | exp.Func) else exp.paren(measured)
            under = exp.paren(base) if isinstance(base, exp.Binary) else base.copy()
            return _Test(exp.Div(this=over, expression=under), sign, number)
    return None


def _number(node: exp.Expr, params: Params) -> float | None:
    if isinstance(node, exp.Placeholder) and node.name in params and params[node.name].kind != "text":
        return float(params[node.name].value)
    return float(node.to_py()) if node.is_number else None


def _written_out(sql: exp.Expr, named: Mapping[str, exp.Expr]) -> exp.Expr:
    """With each of the query's own names replaced by what it stands for."""

    def meaning(node: exp.Expr) -> exp.Expr:
        if not (isinstance(node, exp.Column) and node.name in named):
            return node
        # In `sum(errors) AS errors`, the inner name is the table's.
        if node.find_ancestor(exp.AggFunc) and _aggregates(named[node.name]):
            return node
        meant = _written_out(named[node.name], {name: each for name, each in named.items() if name != node.name})
        is_operand = isinstance(node.parent, exp.Binary) and type(node.parent) not in _SIGNS
        return exp.paren(meant) if is_operand and isinstance(meant, exp.Binary) else meant

    return sql.copy().transform(meaning).transform(_for_any_minute)


def _for_any_minute(node: exp.Expr) -> exp.Expr:
    """A tag that looks further back keeps to its window with `sumIf(x, ts >= {start})`. A minute's is `sum(x)`."""
    if not (isinstance(node, exp.CombinedAggFunc) and node.name.endswith("If")):
        return node
    *values, condition = node.expressions
    bounds = {
        (_SIGNS.get(type(each)), each.expression.name if isinstance(each.expression, exp.Placeholder) else None)
        for each in _conjuncts(condition)
    }
    is_the_window = bounds <= {(">", "start"), ("<", "end")}
    return exp.AnonymousAggFunc(this=node.name.removesuffix("If"), expressions=values) if is_the_window else node


def _aggregates(node: exp.Expr) -> list[exp.AggFunc]:
    return list(node.find_all(exp.AggFunc))


def _is_a_total(measured: exp.Expr) -> bool:
    """A total for the window can't be held against one minute's. A ratio of two totals can."""

    def has_one(node: exp.Expr) -> bool:
        return any(_sql(each).lower().startswith(_GROWS_WITH_THE_WINDOW) for each in _aggregates(node))

    return has_one(measured) and not any(has_one(each.right) for each in measured.find_all(exp.Div))


def _sql(node: exp.Expr) -> str:
    return node.sql("clickhouse", comments=False)

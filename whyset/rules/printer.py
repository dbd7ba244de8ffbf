"""Writes a plan as notation that compiles to the same plan."""

from decimal import Decimal
from itertools import groupby
from typing import assert_never

from whyset.common.text import ALTERED
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Compare,
    Contains,
    Definition,
    DimensionIn,
    Exclusion,
    Expr,
    Fires,
    InSet,
    InTag,
    IsEmpty,
    KeyIn,
    Matches,
    Measure,
    Minus,
    Not,
    Plan,
    Portion,
    Quorum,
    Related,
    Rule,
    SameRow,
    Stop,
    Within,
    assigned_name,
    walk,
)
from whyset.rules.terms import Aggregate, Arithmetic, Constant, Field, Param, RowCount, Term

_SET_OPERATORS = {AllOf: " ∩ ", AnyOf: " ∪ ", Minus: " - "}
_QUORUMS = {">=": "at least", "<=": "at most", "=": "exactly"}
_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60))


def print_plan(plan: Plan) -> str:
    steps = []
    for step, statements in groupby(plan.statements, key=lambda statement: statement.step):
        lines = [f"{step} (first match):" if step in plan.first_match else f"{step}:"]
        scope: Expr | None = None
        for statement in statements:
            match statement:
                case Definition():
                    lines.append(f"  {statement.name} = {print_set(statement.of, plan.key)}")
                    scope = None
                case Stop():
                    when = print_condition(statement.when, plan.key)
                    lines.append(f"  if {when}, report {quote(statement.message)} and stop")
                case Exclusion():
                    steps_named = " / ".join(statement.steps)
                    lines.append(f"  {print_set(statement.keys, plan.key)} must not take part in {steps_named}")
                case Rule():
                    if statement.scope != scope:
                        scope = statement.scope
                        lines.append(f"  in {print_set(scope, plan.key)}:")
                    lines.append(f"  - {print_rule(statement, plan.key)}")
                case _:
                    assert_never(statement)
        steps.append("\n".join(lines))
    return "\n\n".join(steps) + "\n"


def print_whole_rule(rule: Rule, plan: Plan) -> str:
    """For a rule that is shown alone, without the line above it that names its set."""
    text = print_rule(rule, plan.key)
    return text if rule.scope == InTag(plan.main) else f"in {print_set(rule.scope, plan.key)}: {text}"


def print_rule(rule: Rule, key: str) -> str:
    if rule.when is None:
        test = "otherwise" if rule.otherwise else f"every {key}"
    elif rule.otherwise or any(
        isinstance(node, Contains | DimensionIn | IsEmpty | Not | Measure) for node in walk(rule.when)
    ):
        test = f"{'otherwise ' * rule.otherwise}if {print_condition(rule.when, key)}"
    else:
        test = f"∩ {print_set(rule.when, key) if isinstance(rule.when, AllOf) else _atom(rule.when, key)}"
    return f"{test} → {quote(rule.cause)}"


def print_set(expr: Expr, key: str) -> str:
    if isinstance(expr, AllOf | AnyOf | Minus):
        return _SET_OPERATORS[type(expr)].join(_atom(part, key) for part in expr.parts)
    return _atom(expr, key)


def print_condition(expr: Expr, key: str) -> str:
    match expr:
        case Compare() | Within() | Quorum() | Portion() | Related():
            return _measure(expr, key)
        case AllOf(parts) | AnyOf(parts) | SameRow(parts):
            return (" or " if isinstance(expr, AnyOf) else " and ").join(_test(part, key) for part in parts)
        case Contains(tag, word):
            return f"{tag}[{key}] contains {quote(word)}"
        case DimensionIn(dimension, (value,)):
            return f"{dimension} = {quote(value)}"
        case DimensionIn(dimension, values):
            return f"{dimension} ∈ {_literal(values)}"
        case IsEmpty(of):
            return f"{_atom(of, key)} is empty"
        case Not(InTag() | InSet() | Assigned() | KeyIn() as of):
            return f"{key} ∉ {_atom(of, key)}"
        case Not(of):
            return f"not {_test(of, key)}"
        case InTag() | KeyIn() | Minus() | InSet() | Assigned() | Matches() | Fires():
            return f"{key} ∈ {_atom(expr, key)}"
        case _:
            assert_never(expr)


def _measure(test: Compare | Within | Quorum | Portion | Related, key: str) -> str:
    match test:
        case Compare(operator, left, right):
            return f"{print_term(left)} {operator.replace('lacks', 'not contains')} {print_term(right)}"
        case Within(left, span, side, right):
            return f"{print_term(left)} within {print_term(span)} {side} {print_term(right)}"
        case Quorum(operator, bound, parts):
            listed = (
                _atom(part, key) if isinstance(part, InTag | InSet) else print_condition(part, key) for part in parts
            )
            return f"{_QUORUMS[operator]} {print_term(bound)} of ({', '.join(listed)})"
        case Portion(measure, of, by, operator, bound):
            dimensions = f"({', '.join(by)})" if by[1:] else by[0]
            return f"{measure} of {_atom(of, key)} by {dimensions} {operator} {print_term(bound)}"
        case Related(relation, of, every, at_any_distance):
            return f"{'every ' * every}{relation}{'+' * at_any_distance} ∈ {_atom(of, key)}"
        case _:
            assert_never(test)


def print_term(term: Term) -> str:
    match term:
        case Field(tag, name):
            return f"{tag}.{name}"
        case Constant(str() as text):
            return quote(text)
        case Constant(value, "s"):
            unit, size = next((each for each in _UNITS if value and not float(value) % each[1]), ("s", 1))
            return f"{(Decimal(repr(value)) / size).normalize():f}{unit}"
        case Constant(value, unit):
            number = Decimal(repr(value)).scaleb(2 if unit else 0)
            return f"{number:f}{unit}" if abs(number.adjusted()) < 12 else f"{number.normalize():e}{unit}"
        case Param(name):
            return name
        case RowCount(tag):
            return f"count({tag})"
        case Aggregate(function, of):
            return f"{function}({print_term(of)})"
        case Arithmetic(sign, left, right):
            is_looser = isinstance(left, Arithmetic) and left.operator in "+-" and sign in "*/"
            binds_first = isinstance(right, Arithmetic) and not (right.operator in "*/" and sign in "+-")
            one, other = print_term(left), print_term(right)
            return f"{f'({one})' if is_looser else one} {sign} {f'({other})' if binds_first else other}"
        case _:
            assert_never(term)


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + ALTERED.sub(lambda found: f"\\u{ord(found[0][0]):04x}{found[0][1:]}", escaped) + '"'


def _test(expr: Expr, key: str) -> str:
    return (
        f"({print_condition(expr, key)})" if isinstance(expr, AllOf | AnyOf | SameRow) else print_condition(expr, key)
    )


def _atom(expr: Expr, key: str) -> str:
    match expr:
        case InTag(name) | InSet(name):
            return name
        case Assigned(step):
            return assigned_name(step)
        case KeyIn(keys):
            return _literal(keys)
        case AllOf() | AnyOf() | Minus():
            return f"({print_set(expr, key)})"
        case Contains() | DimensionIn() | IsEmpty() | Not() | Matches() | Fires():
            return f"({print_condition(expr, key)})"
        case Compare() | Within() | SameRow() | Quorum() | Portion() | Related():
            return f"({print_condition(expr, key)})"
        case _:
            assert_never(expr)


def _literal(words: tuple[str, ...]) -> str:
    return "{" + ", ".join(map(quote, words)) + "}"

"""Writes a plan as notation that compiles to the same plan."""

from itertools import groupby
from typing import assert_never

from whyset.common.text import ALTERED
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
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
    Minus,
    Not,
    Plan,
    Rule,
    Stop,
    assigned_name,
    walk,
)

_SET_OPERATORS = {AllOf: " ∩ ", AnyOf: " ∪ ", Minus: " - "}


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


def print_rule(rule: Rule, key: str) -> str:
    if rule.when is None:
        test = "otherwise" if rule.otherwise else f"every {key}"
    elif any(isinstance(node, Contains | DimensionIn | IsEmpty | Not) for node in walk(rule.when)):
        test = f"if {print_condition(rule.when, key)}"
    else:
        test = f"∩ {print_set(rule.when, key) if isinstance(rule.when, AllOf) else _atom(rule.when, key)}"
    return f"{test} → {quote(rule.cause)}"


def print_set(expr: Expr, key: str) -> str:
    if isinstance(expr, AllOf | AnyOf | Minus):
        return _SET_OPERATORS[type(expr)].join(_atom(part, key) for part in expr.parts)
    return _atom(expr, key)


def print_condition(expr: Expr, key: str) -> str:
    match expr:
        case AllOf(parts) | AnyOf(parts):
            return (" and " if isinstance(expr, AllOf) else " or ").join(_test(part, key) for part in parts)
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


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + ALTERED.sub(lambda found: f"\\u{ord(found[0][0]):04x}{found[0][1:]}", escaped) + '"'


def _test(expr: Expr, key: str) -> str:
    return f"({print_condition(expr, key)})" if isinstance(expr, AllOf | AnyOf) else print_condition(expr, key)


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
        case _:
            assert_never(expr)


def _literal(words: tuple[str, ...]) -> str:
    return "{" + ", ".join(map(quote, words)) + "}"

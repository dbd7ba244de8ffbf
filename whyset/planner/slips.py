"""Values in the rules that no key has. A test on one is quietly false, which is right only if it is spelt right."""

from collections.abc import Iterator

from whyset.errors import InputError
from whyset.planner.rows import Dimensions
from whyset.rules.plan import DimensionIn, Expr, KeyIn, Plan, Statement, expressions, walk
from whyset.rules.problems import Problem


def nodes(*statements: Statement) -> Iterator[Expr]:
    return (node for statement in statements for expr in expressions(statement) for node in walk(expr))


def names_keys(plan: Plan) -> bool:
    return any(isinstance(node, KeyIn) for node in nodes(*plan.statements))


def strange_values(plan: Plan, dimensions: Dimensions) -> Iterator[Problem]:
    for statement in plan.statements:
        for node in nodes(statement):
            try:
                if isinstance(node, DimensionIn):
                    dimensions.matching(node.dimension, node.values)
                elif isinstance(node, KeyIn) and plan.key in dimensions.names:
                    dimensions.matching(plan.key, node.keys)
            except InputError as error:
                yield Problem.warning("unknown-keys", statement.place, str(error), "Values match exactly.")

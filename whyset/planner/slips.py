"""Values in the rules that no key has. A test on one is quietly false, which is right only if it is spelt right."""

from collections.abc import Iterator

from whyset.errors import InputError
from whyset.planner.rows import Dimensions
from whyset.rules.plan import DimensionIn, KeyIn, Plan, expressions, walk
from whyset.rules.problems import Problem


def names_keys(plan: Plan) -> bool:
    return any(isinstance(node, KeyIn) for node in plan.nodes)


def strange_values(plan: Plan, dimensions: Dimensions) -> Iterator[Problem]:
    for statement in plan.statements:
        for node in (node for expr in expressions(statement) for node in walk(expr)):
            try:
                if isinstance(node, DimensionIn):
                    dimensions.matching(node.dimension, node.values)
                elif isinstance(node, KeyIn) and plan.key in dimensions.names:
                    dimensions.matching(plan.key, node.keys)
            except InputError as error:
                yield Problem.warning("unknown-keys", statement.place, str(error), "Values match exactly.")

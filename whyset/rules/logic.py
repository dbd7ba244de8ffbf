"""What each reference in a plan means, spelled out as an expression, in an order fit for evaluation."""

from graphlib import TopologicalSorter

from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Expr,
    Fires,
    InSet,
    Matches,
    Not,
    Plan,
    Reference,
    Rule,
    Stop,
    expressions,
    walk,
)


def meanings(plan: Plan) -> dict[Reference, Expr]:
    """Each reference comes after those that it uses. Raises graphlib.CycleError where there is no such order."""
    meaning: dict[Reference, Expr] = {InSet(name): each.of for name, each in plan.definitions.items()}
    rules_of: dict[str, list[int]] = {statement.step: [] for statement in plan.statements}
    stops: list[Expr] = []
    index = 0
    for statement in plan.statements:
        if isinstance(statement, Stop):
            stops.append(statement.when)
        elif isinstance(statement, Rule):
            earlier = rules_of[statement.step]
            if statement.otherwise:
                ahead = earlier or list(range(index))
            else:
                ahead = earlier if statement.step in plan.first_match else []
            meaning[Matches(index)] = AllOf(expressions(statement))
            meaning[Fires(index)] = AllOf((Matches(index), Not(AnyOf((*map(Matches, ahead), *stops)))))
            earlier.append(index)
            index += 1
    named = [reference.step for reference in plan.named_sets.values() if isinstance(reference, Assigned)]
    excluded = [step for exclusion in plan.exclusions for step in exclusion.steps]
    for step in (*named, *excluded):
        meaning[Assigned(step)] = AnyOf(tuple(map(Fires, rules_of.get(step, ()))))
    uses = {reference: references(expr) for reference, expr in meaning.items()}
    return {reference: meaning[reference] for reference in TopologicalSorter(uses).static_order()}


def references(expr: Expr) -> list[Reference]:
    return [node for node in walk(expr) if isinstance(node, Reference)]

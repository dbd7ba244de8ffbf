"""Decides which tags are worth fetching next."""

from collections.abc import Iterator

from whyset.rules.evaluator import Evaluation
from whyset.rules.plan import AllOf, Assigned, Definition, Expr, Fires, InSet, Rule, Stop, references


def next_wave(evaluation: Evaluation) -> list[str]:
    """The tags and dimensions to fetch side by side; none when nothing more can change the result.

    A rule's tags wait until its scope is settled, because a scope that turns out empty makes them needless.
    """

    def wanted(expr: Expr) -> set[str]:
        return evaluation.truth(expr).blame.keys() - evaluation.facts.keys()

    ready: set[str] = set()
    waiting: set[str] = set()
    for outcome, gates in _outcomes(evaluation):
        open_gates = [gate for gate in gates if wanted(gate)]
        if not open_gates:
            ready |= wanted(outcome)
            continue
        waiting |= wanted(outcome)
        if not any(wanted(reference) for reference in references(open_gates[0])):
            ready |= wanted(open_gates[0]) & wanted(outcome)
    plan = evaluation.plan
    return [name for name in (*plan.tags, *plan.dimensions) if name in (ready or waiting)]


def _outcomes(evaluation: Evaluation) -> Iterator[tuple[Expr, list[Expr]]]:
    """Each thing that the result shows, with what should be settled before it."""
    stops: list[Expr] = []
    index = 0
    for statement in evaluation.plan.statements:
        if isinstance(statement, Definition):
            yield InSet(statement.name), [*references(statement.of)]
        elif isinstance(statement, Stop):
            yield statement.when, [*references(statement.when)]
            stops.append(statement.when)
        elif isinstance(statement, Rule):
            yield Fires(index), [*stops, statement.scope, *(references(statement.when) if statement.when else ())]
            index += 1
        else:
            for step in statement.steps:
                yield AllOf((statement.keys, Assigned(step))), [Assigned(step)]

"""Finds rules that compile but can't be what their author meant."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError

from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Expr,
    Fires,
    InSet,
    InTag,
    Matches,
    Not,
    Plan,
    Reference,
    assigned_name,
)
from whyset.rules.printer import print_set
from whyset.rules.problems import Problem, say
from whyset.rules.solver import solver_for


def find_cycle(plan: Plan) -> Problem | None:
    try:
        _ = plan.meanings
    except CycleError as error:
        cycle: list[Reference] = error.args[1][:0:-1]
        places = [plan.definitions[each.name].place for each in cycle if isinstance(each, InSet)]
        places += [plan.rules[each.rule].place for each in cycle if isinstance(each, Matches | Fires)]
        names = [print_set(each, plan.key) for each in cycle if isinstance(each, InSet | Assigned)]
        message = say("These sets form a cycle, each needing the next: {words}.", words=" → ".join([*names, names[0]]))
        return Problem.error("cycle", places[0], message, say("Define one of them without the others."))
    return None


def lint(plan: Plan) -> Iterator[Problem]:
    """Warnings for a plan with no cycle."""
    if not plan.rules:
        return
    with solver_for(plan) as solver:
        for index, rule in enumerate(plan.rules):
            if solver.example(Fires(index)) is None:
                if solver.example(rule.scope) is None:
                    reason = say("no key can be in {words}", words=print_set(rule.scope, plan.key))
                elif solver.example(Matches(index)) is None:
                    reason = say("no key in {words} can meet its condition", words=print_set(rule.scope, plan.key))
                else:
                    reason = say("earlier rules take all its keys")
                message = say("The rule for “{cause}” can never fire: {reason}.", cause=rule.cause, reason=reason)
                yield Problem.warning("never-fires", rule.place, message, say("Correct it, move it, or remove it."))

        for exclusion in plan.exclusions:
            for step in exclusion.steps:
                if example := solver.example(AllOf((exclusion.keys, Assigned(step)))):
                    name = print_set(exclusion.keys, plan.key)
                    message = say(
                        "Step {step} can give a cause to a key of {name}: {words}.",
                        step=step,
                        name=name,
                        words=_describe(plan, example),
                    )
                    fix = say(
                        "Subtract {name} in step {step}, or the check of such a run will fail.", name=name, step=step
                    )
                    yield Problem.warning("exclusion", exclusion.place, message, fix)

        causeless = Not(AnyOf(tuple(Fires(index) for index in range(len(plan.rules)))))
        if example := solver.example(causeless):
            steps = " ∪ ".join(dict.fromkeys(assigned_name(rule.step) for rule in plan.rules))
            message = say("Keys can end with no cause, such as {words}.", words=_describe(plan, example))
            fix = say(
                'End with a catch-all: `Z: otherwise → "Needs manual review"`, or a rule on {main} - ({steps}).',
                main=plan.main,
                steps=steps,
            )
            yield Problem.warning("no-verdict", plan.rules[-1].place, message, fix)


def _describe(plan: Plan, example: Mapping[Expr, bool]) -> str:
    inside = [tag for tag in plan.tags if example.get(InTag(tag))]
    return say("one that is in {tags} and no other tag", tags=", ".join(inside))

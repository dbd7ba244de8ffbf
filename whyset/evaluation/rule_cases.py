"""Cases of the kind `rules`: prose, and the notation that means the same."""

from collections.abc import Iterator, Mapping
from typing import Self

from pydantic import Field, model_validator

from whyset.common.errors import InputError
from whyset.evaluation.case import Case, Score
from whyset.llm.client import ModelClient
from whyset.planner.prose.translator import translate
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Contains,
    DimensionIn,
    Expr,
    Fires,
    InTag,
    IsEmpty,
    KeyIn,
    Not,
    Plan,
    Rule,
    with_parts,
)
from whyset.rules.printer import print_condition
from whyset.rules.solver import solver_for
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import Runbook, RunbookError, Tag

_NEVER = AnyOf(())


class RulesCase(Case):
    text: str
    expect: str | None
    """None where the text must be refused."""
    tags: dict[str, str] = Field(min_length=1)
    """Names and descriptions, the main tag first."""
    key: str = Field(default="pop", pattern=r"^\w+$")
    dimensions: tuple[str, ...] = ()
    keywords: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _expectation_compiles(self) -> Self:
        try:
            if self.expect is not None:
                compile_runbook(self._runbook(self.expect))
        except RunbookError as error:
            fault = next(problem for problem in error.problems if problem.severity == "error")
            raise ValueError(f"expect is not valid notation. {fault.message} {fault.fix}") from None
        return self

    async def score(self, model: ModelClient | None) -> Score:
        if model is None:
            raise InputError("Cases of the kind `rules` need a model. Set LLM_BASE_URL and LLM_MODEL.")
        try:
            compiled = compile_runbook(await translate(self._runbook(self.text), model))
        except RunbookError as error:
            why = " ".join(problem.message for problem in error.problems if problem.severity == "error")
            return Score("right" if self.expect is None else "refused", "", why)
        if self.expect is None:
            return Score("wrong", compiled.notation, "It should have been refused.")
        differs = difference(compile_runbook(self._runbook(self.expect)).plan, compiled.plan)
        return Score("wrong" if differs else "right", compiled.notation, differs or "")

    def _runbook(self, rules: str) -> Runbook:
        return Runbook(
            name="case",
            key=self.key,
            keywords=self.keywords,
            dimensions=f"SELECT {', '.join([self.key, *self.dimensions])}" if self.dimensions else None,
            tags=tuple(Tag(name=name, description=description) for name, description in self.tags.items()),
        ).with_rules(rules, self.id)


def difference(expected: Plan, found: Plan) -> str | None:
    """A key to which the plans give different verdicts, in words. None if there can be no such key."""
    wanted, given = dict(_claims(expected)), dict(_claims(found))
    questions: dict[str, Expr] = {}
    for claim in wanted | given:
        one, other = wanted.get(claim, _NEVER), given.get(claim, _NEVER)
        questions[f"should be {claim}"] = AllOf((one, Not(other)))
        questions[f"should not be {claim}"] = AllOf((other, Not(one)))
    # The solver learns how atoms bear on each other only from those in its plan.
    both = Plan(expected.main, expected.key, tuple(Rule("", each, None, "") for each in questions.values()))
    with solver_for(both) as solver:
        for text, question in questions.items():
            if (example := solver.example(question)) is not None:
                return f"A key {_describe(example, expected)} {text}."
    return None


def _claims(plan: Plan) -> Iterator[tuple[str, Expr]]:
    """Each thing that a verdict can say, and when it says it, in terms of facts alone."""
    known: dict[Expr, Expr] = {}
    for reference, meaning in plan.meanings.items():
        known[reference] = _spelled_out(meaning, known)
    fires = [known[Fires(index)] for index in range(len(plan.rules))]
    for cause in plan.causes:
        yield (
            f"given “{cause}”",
            AnyOf(tuple(f for f, rule in zip(fires, plan.rules, strict=True) if rule.cause == cause)),
        )
    yield "explained", AnyOf(tuple(each for index, each in enumerate(fires) if index not in plan.catch_alls))
    for message in dict.fromkeys(stop.message for stop in plan.stops):
        yield f"in a run that stops with “{message}”", _stops(plan, message, known)


def _stops(plan: Plan, message: str, known: Mapping[Expr, Expr]) -> Expr:
    # The solver assumes a key in the main tag, and so could never see that tag empty. It gets an atom of its own.
    no_alerts = {IsEmpty(InTag(plan.main)): InTag(f"an empty {plan.main}"), **known}
    return AnyOf(tuple(_spelled_out(stop.when, no_alerts) for stop in plan.stops if stop.message == message))


def _spelled_out(expr: Expr, known: Mapping[Expr, Expr]) -> Expr:
    if expr in known:
        return known[expr]
    if isinstance(expr, KeyIn):
        return AnyOf(tuple(KeyIn((key,)) for key in expr.keys))
    return with_parts(expr, lambda part: _spelled_out(part, known))


def _describe(example: Mapping[Expr, bool], plan: Plan) -> str:
    atoms = (
        atom for atom, holds in example.items() if holds and isinstance(atom, InTag | KeyIn | DimensionIn | Contains)
    )
    return f"with just {', '.join(print_condition(atom, plan.key) for atom in atoms)}" if example else "may exist that"

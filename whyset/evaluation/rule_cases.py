"""Cases of the kind `rules`: prose, and the notation that means the same."""

from typing import Self

from pydantic import Field, model_validator

from whyset.errors import InputError
from whyset.evaluation.case import Case, Score
from whyset.evaluation.meaning import difference
from whyset.llm.client import ModelClient
from whyset.planner.compiling import compile_runbook
from whyset.planner.prose.translator import translate
from whyset.runbooks.model import Runbook, RunbookError, Tag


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

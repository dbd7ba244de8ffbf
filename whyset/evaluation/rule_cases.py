"""Cases of the kind `rules`: a prompt, and notation that gives the same verdicts."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from whyset.common.errors import InputError
from whyset.common.steps import Journal
from whyset.evaluation.case import Case, Score
from whyset.evaluation.worlds import difference
from whyset.executor.sql_text import quoted
from whyset.llm.asker import Asker
from whyset.llm.client import ModelClient
from whyset.planner.prose.translator import translate
from whyset.rules.plan import Plan
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import Runbook, RunbookError, Tag

_SAMPLES = {"number": "toFloat64(a)", "text": "toString(a)", "time": "toDateTime(a)"}


class RulesCase(Case):
    text: str
    expect: str | None
    """None where the text must be refused, or asked about."""
    tags: dict[str, str] = Field(min_length=1)
    """Names and descriptions, the main tag first."""
    key: str = Field(default="pop", pattern=r"^\w+$")
    fields: dict[str, dict[str, Literal["number", "text", "time"]]] = Field(default_factory=dict)
    dimensions: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    params: dict[str, str] = Field(default_factory=dict)
    keywords: dict[str, str] = Field(default_factory=dict)
    missing: str | None = None
    """What `expect` calls a tag that is not there, and must be proposed."""

    @model_validator(mode="after")
    def _expectation_compiles(self) -> Self:
        try:
            if self.expect is not None:
                self._expected(self.missing)
        except RunbookError as error:
            fault = next(problem for problem in error.problems if problem.severity == "error")
            raise ValueError(f"expect is not valid notation. {fault.message} {fault.fix}") from None
        return self

    async def score(self, model: ModelClient | None) -> Score:
        if model is None:
            raise InputError("Cases of the kind `rules` need a model. Set LLM_BASE_URL and LLM_MODEL.")
        try:
            compiled = compile_runbook(await translate(self._runbook(self.text), Asker(Journal(), client=model)))
        except RunbookError as error:
            why = " ".join(problem.message for problem in error.problems if problem.severity == "error")
            return Score("right" if self.expect is None else "refused", "", why)
        if self.expect is None:
            return Score("wrong", compiled.notation, "It should have been refused.")
        proposed = next((name for name in compiled.plan.tags if name not in self.tags), self.missing)
        differs = difference(self._expected(proposed), compiled.plan, self.fields)
        return Score("wrong" if differs else "right", compiled.notation, differs or "")

    def _expected(self, proposed: str | None) -> Plan:
        if not (self.missing and proposed):
            return compile_runbook(self._runbook(str(self.expect))).plan
        runbook = self._runbook(str(self.expect), {proposed: ""})
        return compile_runbook(runbook.model_copy(update={"aliases": {self.missing: proposed}})).plan

    def _runbook(self, rules: str, more: Mapping[str, str] = {}) -> Runbook:
        described = {**self.tags, **more}
        return Runbook(
            name="case",
            key=self.key,
            keywords=self.keywords,
            params=self.params,
            dimensions=f"SELECT {', '.join([self.key, *self.dimensions])}" if self.dimensions else None,
            relations=dict.fromkeys(self.relations, f"SELECT {self.key}, other"),
            tags=tuple(Tag(name=name, description=text, sql=self._sql(name)) for name, text in described.items()),
        ).with_rules(rules, self.id)

    def _sql(self, tag: str) -> str:
        """It never runs, and only tells the fields."""
        columns = [f"{_SAMPLES[kind]} AS {quoted(name)}" for name, kind in self.fields.get(tag, {}).items()]
        return f"SELECT {', '.join([quoted(self.key), *columns])}"

"""What compiling a runbook came to. Its fields are the JSON of `whyset plan`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from whyset.planner.compiling import CompiledRunbook
from whyset.rules.layout import Passage
from whyset.rules.problems import Problem
from whyset.runbooks.model import RunbookError, Sentence


@dataclass(frozen=True)
class PlanReport:
    ok: bool
    file: str
    problems: list[Problem]
    rules: str = ""
    draft: bool = False
    runbook: str | None = None
    version: str | None = None
    tags: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    not_enforced: list[Passage] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    """The prose that a model translated, each piece with its rules."""
    model_calls: int = 0

    @classmethod
    def of(cls, compiled: CompiledRunbook, more_problems: Iterable[Problem] = ()) -> Self:
        problems = [*compiled.warnings, *more_problems]
        translation = compiled.runbook.translation
        return cls(
            ok=all(problem.severity == "warning" for problem in problems),
            file=compiled.runbook.file,
            problems=problems,
            rules=compiled.notation,
            draft=compiled.draft,
            runbook=compiled.runbook.name,
            version=compiled.runbook.version,
            tags=list(compiled.plan.tags),
            causes=list(compiled.plan.causes),
            not_enforced=list(compiled.not_enforced),
            sentences=list(translation.sentences) if translation else [],
            model_calls=compiled.model_calls,
        )

    @classmethod
    def failed(cls, error: RunbookError) -> Self:
        return cls(ok=False, file=error.file, problems=list(error.problems))

"""The Python API. docs/python.md describes it; everything else in the package is private."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import anyio

from whyset.bootstrap import Workspace
from whyset.planner.verdicts import check_facts
from whyset.runbooks.compiler import PlanReport
from whyset.runbooks.examples import to_facts, to_grouping
from whyset.runbooks.model import Runbook, RunbookError
from whyset.versions.resolver import as_it_stands, compile_any, compile_known, prepare

if TYPE_CHECKING:
    from whyset.common.steps import StepListener
    from whyset.rules.explain import Explanation
    from whyset.rules.result import Result
    from whyset.runs.requests import GivenFilters, Time


class Whyset:
    """Settings come from the environment and `.env`. A runbook is a path or a name.

    Methods block: from async code, call them in a thread.
    """

    def __init__(self) -> None:
        self._workspace = Workspace()

    def plan(self, runbook: str | Path, *, rules: str | None = None) -> PlanReport:
        """Compile and lint. Errors in the runbook are reported, not raised."""
        try:
            return PlanReport.of(anyio.run(compile_any, self._workspace, self._read(runbook, rules)))
        except RunbookError as error:
            return PlanReport.failed(error)

    def check(
        self,
        runbook: str | Path,
        facts: Mapping[str, Mapping[str, str] | Sequence[str] | None],
        *,
        answer: Mapping[str, Sequence[str]] | None = None,
        rules: str | None = None,
    ) -> Result:
        """Group given facts, with no database. With `answer`, `result.check` says whether that grouping is right."""
        compiled = compile_known(self._workspace, self._read(runbook, rules))
        grouping = None if answer is None else to_grouping(answer)
        return check_facts(compiled, to_facts(facts, compiled.runbook, compiled.plan), grouping)

    def diagnose(
        self,
        runbook: str | Path,
        *,
        start: Time = None,
        end: Time = None,
        where: GivenFilters = None,
        exclude: GivenFilters = None,
        rules: str | None = None,
        on_step: StepListener | None = None,
    ) -> Result:
        """Run a diagnosis and record it."""
        from whyset.runs.recording import diagnose
        from whyset.runs.requests import request_for

        compiled = anyio.run(partial(prepare, self._workspace, runbook, rules=rules))
        request = request_for(compiled.runbook, start, end, where, exclude)
        return anyio.run(partial(diagnose, self._workspace, compiled, request, on_step, "python"))

    def result(self, run: str) -> Result:
        """A stored run, checked again."""
        from whyset.runs.history import load_run

        return load_run(self._workspace.store, run).rechecked()

    def explain(self, run: str, key: str) -> Explanation:
        """Why the key got each cause in a stored run, and why not the others."""
        from whyset.runs.history import load_run

        return load_run(self._workspace.store, run).explain(key)

    def close(self) -> None:
        """Let go of the connections, and with them of the chDB folder."""
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, runbook: str | Path, rules: str | None) -> Runbook:
        found = as_it_stands(self._workspace, runbook)
        return found if rules is None else found.with_rules(rules)

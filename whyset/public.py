"""The Python API. docs/python.md describes it; everything else in the package is private.

Like a command, it loads the store and the data's client only for the methods that use them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Self

from whyset.bootstrap import Services
from whyset.common.steps import StepListener
from whyset.planner.verdicts import check_facts
from whyset.rules.explain import Explanation
from whyset.rules.result import Result
from whyset.runbooks.compiler import PlanReport
from whyset.runbooks.examples import to_grouping
from whyset.runbooks.given import to_facts
from whyset.runbooks.model import RunbookError

if TYPE_CHECKING:
    from whyset.runs.adoption import Adoption
    from whyset.runs.history import StoredRun
    from whyset.runs.requests import GivenFilters, Time


class Whyset:
    """Settings come from the environment and `.env`. A runbook is a path or a name.

    Methods block: from async code, call them in a thread.
    """

    def __init__(self) -> None:
        self._services = Services()

    def plan(self, runbook: str | Path, *, rules: str | None = None) -> PlanReport:
        """Compile and lint. Errors in the runbook are reported, not raised."""
        try:
            return PlanReport.of(self._services.resolver.resolve(runbook, "edit", rules=rules))
        except RunbookError as error:
            return PlanReport.failed(error)

    def check(
        self,
        runbook: str | Path,
        facts: Mapping[str, Mapping[str, object] | Sequence[str] | None],
        *,
        answer: Mapping[str, Sequence[str]] | None = None,
        rules: str | None = None,
        params: Mapping[str, float | str] | None = None,
    ) -> Result:
        """Group given facts, with no database. With `answer`, `result.check` says whether that grouping is right."""
        compiled = self._services.resolver.resolve(runbook, "edit", rules=rules, ask_model=False).with_params(params)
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
        params: Mapping[str, float | str] | None = None,
        window: str | timedelta | None = None,
        investigate: bool | None = None,
        on_step: StepListener | None = None,
    ) -> Result:
        """Run a diagnosis and record it. A period longer than `window`, by default the runbook's, is searched."""
        from whyset.runs.requests import request_for

        compiled = self._services.resolver.resolve(runbook, "run", rules=rules)
        request = request_for(compiled.runbook, start, end, where, exclude, params, window)
        return self._services.runs.diagnose(
            compiled, replace(request, investigate=investigate), "python", on_step=on_step
        )

    def result(self, run: str) -> Result:
        """A stored run, checked again."""
        return self._stored(run).rechecked()

    def explain(self, run: str, key: str) -> Explanation:
        """Why the key got each cause in a stored run, and why not the others."""
        return self._stored(run).explain(key)

    def adopt(
        self,
        run: str,
        *,
        lead: int | None = None,
        key: str | None = None,
        cause: str | None = None,
        since: str | None = None,
    ) -> Adoption:
        """Draft the rule that would have caught a run's lead (from 1) or a key's correction, and backtest it."""
        from whyset.runs.adoption import Adopter

        services = self._services
        adopter = Adopter(services.resolver, services.releases, services.source)
        return adopter.adopt(self._stored(run), "python", lead=lead, key=key, cause=cause, since=since)

    def close(self) -> None:
        """Let go of the connections, and with them of the chDB folder."""
        self._services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _stored(self, run: str) -> StoredRun:
        from whyset.runs.history import load_run

        return load_run(self._services.store, run)

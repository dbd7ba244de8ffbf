"""Stored runs, read back with the runbook version that they ran. None of this needs ClickHouse."""

from dataclasses import dataclass, replace

from whyset.common.errors import NotFoundError, WhysetError, did_you_mean
from whyset.rules.checker import check_result
from whyset.rules.explain import Explanation, explain
from whyset.rules.facts import Facts
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.store.runs import Run
from whyset.store.store import Store
from whyset.versions.format import load_version


@dataclass(frozen=True)
class StoredRun:
    run: Run
    compiled: CompiledRunbook
    facts: Facts
    result: Result

    def rechecked(self) -> Result:
        """The stored result, with today's checker's opinion of it."""
        return replace(self.result, check=check_result(self.compiled.plan, self.facts, self.result))

    def explain(self, key: str) -> Explanation:
        """Raises NotFoundError for a key that did not alert."""
        if key not in self.result.verdicts and key not in self.result.no_data and self.result.status != "failed":
            main = self.compiled.plan.main
            hint = did_you_mean(key, self.result.verdicts) if self.result.verdicts else ""
            if (fact := self.facts.get(main)) and fact.covered is not None and key not in fact.covered and not hint:
                raise NotFoundError(f"The filter of run {self.run.id} leaves {key} out, so it has no verdict.")
            raise NotFoundError(f"{key} is not in {main} in run {self.run.id}, so it has no verdict. {hint}".strip())
        verdict = self.result.verdicts.get(key)
        explanation = explain(self.compiled.plan, self.facts, key, self.compiled.language)
        return replace(explanation, provisional=bool(verdict and verdict.provisional))


def load_run(store: Store, reference: str) -> StoredRun:
    run = store.runs.find(reference)
    result = store.runs.result(run.id)
    if result is None:
        raise WhysetError(f"Run {run.id} has no result: it is {run.state}.")
    compiled = load_version(store, run.version)
    if result.params:
        compiled = compiled.with_params(run.request.params)
    return StoredRun(run, compiled, store.runs.facts(run.id), result)

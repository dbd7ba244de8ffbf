"""Stored runs, read back with the runbook version that they ran. None of this needs ClickHouse."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from whyset.common.errors import NotFoundError, WhysetError, did_you_mean
from whyset.i18n import Language
from whyset.rules.checker import Grouping, check_grouping, check_result
from whyset.rules.explain import Explanation, explain
from whyset.rules.facts import Facts
from whyset.rules.period_check import check_answer, check_period
from whyset.rules.result import Check, Correction, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.store.key_states import tracked_as
from whyset.store.runs import Run, Runs, StoredWindow
from whyset.store.store import Store
from whyset.versions.format import load_version

_DECIDING = ("yes", "unknown", "no")


@dataclass(frozen=True)
class StoredRun:
    run: Run
    compiled: CompiledRunbook
    facts: Facts
    """A search has none of its own. Its windows have them."""
    result: Result
    runs: Runs

    def windows(self) -> Iterator["StoredRun"]:
        """Those of a search in which something alerted."""
        return map(self._of_window, self.runs.windows(self.run.id))

    def window(self, start: datetime) -> "StoredRun":
        return self._of_window(self.runs.window(self.run.id, start))

    def rechecked(self) -> Result:
        """The stored result, with today's checker's opinion of it."""
        if self.result.search:
            return replace(self.result, check=check_period((each.rechecked() for each in self.windows()), self.result))
        return replace(self.result, check=check_result(self.compiled.plan, self.facts, self.result))

    def check(self, answer: Grouping) -> Check:
        if self.result.search:
            return check_answer(self.rechecked(), answer)
        return check_grouping(self.compiled.plan, self.facts, answer)

    def explain(self, key: str, language: Language | None = None) -> Explanation:
        """Raises NotFoundError for a key that did not alert."""
        if key not in self.result.verdicts and key not in self.result.no_data and self.result.status != "failed":
            main = self.compiled.plan.main
            hint = did_you_mean(key, self.result.verdicts) if self.result.verdicts else ""
            if (fact := self.facts.get(main)) and fact.covered is not None and key not in fact.covered and not hint:
                raise NotFoundError(f"The filter of run {self.run.id} leaves {key} out, so it has no verdict.")
            raise NotFoundError(f"{key} is not in {main} in run {self.run.id}, so it has no verdict. {hint}".strip())
        verdict = self.result.verdicts.get(key)
        if verdict and verdict.windows:
            return self._explain_across(key, verdict.windows, language)
        explanation = explain(self.compiled.plan, self.facts, key, language or self.compiled.language)
        return replace(explanation, provisional=bool(verdict and verdict.provisional))

    def _explain_across(self, key: str, starts: tuple[datetime, ...], language: Language | None) -> Explanation:
        """Each rule is shown in a window in which it fired, or failing that in the key's worst."""
        each = [self.window(start).explain(key, language) for start in starts]
        dated = [[replace(rule, window=start) for rule in own.rules] for start, own in zip(starts, each, strict=True)]
        rules = [min(alike, key=lambda rule: _DECIDING.index(rule.outcome)) for alike in zip(*dated, strict=True)]
        return replace(each[0], rules=rules, sql={name: sql for own in each for name, sql in own.sql.items()})

    def _of_window(self, window: StoredWindow) -> "StoredRun":
        return replace(self, facts=window.facts, result=window.result)


def load_run(store: Store, reference: str) -> StoredRun:
    run = store.runs.find(reference)
    result = corrected_result(store, run)
    if result is None:
        raise WhysetError(f"Run {run.id} has no result: it is {run.state}.")
    return StoredRun(run, version_run(store, run), store.runs.facts(run.id), result, store.runs)


def version_run(store: Store, run: Run) -> CompiledRunbook:
    """With the values that its parameters had."""
    compiled = load_version(store, run.version)
    return compiled.with_params(run.request.params) if compiled.runbook.params else compiled


def corrected_result(store: Store, run: Run) -> Result | None:
    if result := store.runs.result(run.id):
        add_corrections(store, run, result)
    return result


def add_corrections(store: Store, run: Run, result: Result) -> None:
    """Beside each verdict, the latest word of a person: on this run, or on an incident that held the key then."""
    if not result.verdicts:
        return
    name = tracked_as(f"{run.runbook}@{run.variant}" if run.variant else run.runbook, run.request.params)
    said: list[tuple[datetime, str, Correction | None]] = [
        (correction.at, key, correction) for key, correction in store.incidents.corrections(name, run.request.window)
    ]
    for each in store.feedback.of_run(run.id):
        correction = Correction(each.causes, each.actor, each.at, each.note) if each.kind == "corrected" else None
        said.append((each.at, each.key, correction))
    standing = {key: correction for _, key, correction in sorted(said, key=lambda each: each[0])}
    for key, verdict in result.verdicts.items():
        verdict.correction = standing.get(key)

"""Operators' word on verdicts, and the example that a judged run makes."""

from collections.abc import Sequence

from whyset.common.errors import ConflictError, NotFoundError, did_you_mean
from whyset.planner.verdicts import conclude
from whyset.rules.facts import SKIPPED, Fact
from whyset.runbooks.examples import Example
from whyset.runs.history import StoredRun
from whyset.store.feedback import FeedbackKind, Judgement
from whyset.store.store import Store


def judge(store: Store, stored: StoredRun, key: str, causes: Sequence[str] | None, actor: str, note: str) -> Judgement:
    """With no causes, this confirms the verdict. With no note, one on the same causes stays."""
    verdicts = stored.result.verdicts
    if key not in verdicts:
        raise NotFoundError(f"{key[:200]} has no verdict in run {stored.run.id}. {did_you_mean(key[:200], verdicts)}")
    given = verdicts[key].causes
    right = given if causes is None else list(dict.fromkeys(cause.strip() for cause in causes))
    kind: FeedbackKind = "confirmed" if set(right) == set(given) else "corrected"
    if standing := next((each for each in reversed(store.feedback.of_run(stored.run.id)) if each.key == key), None):
        if causes is None and standing.kind == "corrected" and standing.actor != actor:
            said = ", ".join(standing.causes) or "no cause"
            raise ConflictError(f"{standing.actor} has corrected {key} to {said}. To overrule that, give the causes.")
        note = note or (standing.note if set(right) == set(standing.causes) else "")
    return store.feedback.add(stored.run.id, key, kind, right, actor, note)


def example_of(store: Store, stored: StoredRun) -> Example:
    """The judged keys with their facts. A tag that was not fetched for them is unknown in it, never empty."""
    run, plan = stored.run, stored.compiled.plan
    judged = {each.key: each.causes for each in store.feedback.of_run(run.id)}
    if not judged:
        raise ConflictError(f"No verdict of run {run.id} is confirmed yet. First run `whyset confirm {run.id}`.")
    facts = {}
    for name in (*plan.tags, *plan.dimensions):
        fact = stored.facts.get(name, SKIPPED)
        is_whole = name in plan.tags_tested_whole and name != plan.main
        rows = {key: detail for key, detail in fact.rows.items() if key in judged or is_whole}
        is_known = all(map(fact.covers, judged))
        facts[name] = Fact("fetched", rows) if is_known else Fact.unknown("not fetched")
    alone = conclude(stored.compiled, facts).verdicts
    if any(alone[key].causes != stored.result.verdicts[key].causes for key in judged):
        raise ConflictError(f"These verdicts depend on the run's other keys. Confirm all: `whyset confirm {run.id}`.")
    return Example(
        name=f"{run.request.start.astimezone(stored.compiled.runbook.zone):%Y-%m-%d %H:%M} (run {run.id})",
        facts={name: dict(fact.rows) if fact.state == "fetched" else None for name, fact in facts.items()},
        verdicts=dict(judged),
    )

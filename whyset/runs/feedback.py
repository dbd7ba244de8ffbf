"""Operators' word on verdicts, and the example that a judged run makes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from whyset.common.errors import ConflictError, NotFoundError, did_you_mean
from whyset.planner.verdicts import conclude
from whyset.rules.facts import SKIPPED, Fact, Record
from whyset.rules.periods import judged_by_window
from whyset.rules.reach import Reach
from whyset.rules.terms import Kind, Value
from whyset.runbooks.examples import Example
from whyset.runbooks.given import DETAIL, to_facts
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


def examples_of(store: Store, stored: StoredRun) -> list[Example]:
    """One for the run; or for a search, one for each window that a judged verdict comes from."""
    run = stored.run
    judged = {each.key: each.causes for each in store.feedback.of_run(run.id)}
    if not judged:
        raise ConflictError(f"No verdict of run {run.id} is confirmed yet. First run `whyset confirm {run.id}`.")
    if not stored.result.search:
        return [_example_of(stored, judged)]
    windows = judged_by_window(stored.result, judged)
    if not windows:
        raise ConflictError(
            f"{min(judged)} had different causes at different times, so its verdict fits no one window. "
            "Diagnose one window with --start, and confirm it there."
        )
    return [_example_of(stored.window(start), own) for start, own in sorted(windows.items())]


def _example_of(stored: StoredRun, judged: dict[str, list[str]]) -> Example:
    """The judged keys with their facts. A tag that was not fetched for them is unknown in it, never empty."""
    run, plan = stored.run, stored.compiled.plan
    main, reach = stored.facts[plan.main], Reach(plan)
    wanted = {name: reach.keys_for(name, frozenset(judged), stored.facts) for name in (*plan.tags, *plan.dimensions)}
    relevant = frozenset(judged).union(*wanted.values())
    facts = {}
    for name, keys in wanted.items():
        fact = main.unfiltered or main if name == plan.main else stored.facts.get(name, SKIPPED)
        is_known = all(map(fact.covers, keys)) and fact.state == "fetched"
        fact = fact if name in plan.tags_tested_whole and name != plan.main else fact.only(relevant)
        facts[name] = _as_given(fact, is_a_map=name in plan.maps) if is_known else None
    runbook = stored.compiled.runbook
    alone = conclude(stored.compiled, to_facts(facts, runbook, plan)).verdicts
    if any(alone[key].causes != stored.result.verdicts[key].causes for key in judged):
        raise ConflictError(f"These verdicts depend on the run's other keys. Confirm all: `whyset confirm {run.id}`.")
    example = Example(
        name=f"{(stored.result.start or run.request.start).astimezone(runbook.zone):%Y-%m-%d %H:%M} (run {run.id})",
        kept=True,
        facts=facts,
        verdicts=dict(judged),
    )
    own = runbook.overrides | run.request.params
    return example.model_copy(update={"params": own}) if own else example


def _as_given(fact: Fact, *, is_a_map: bool) -> dict[str, Any]:
    if not fact.records:
        return {key: detail if fact.covers(key) or not is_a_map else None for key, detail in fact.rows.items()}
    names = [name if name.isidentifier() else DETAIL if not place else "" for place, name in enumerate(fact.fields)]

    def cell(value: Value | None, kind: Kind) -> str | None:
        if value is not None and kind == "time":
            return datetime.fromtimestamp(float(value), UTC).isoformat()
        return None if value is None else str(value)

    def row(record: Record) -> dict[str, str | None]:
        return {
            name: cell(value, kind)
            for name, value, kind in zip(names, record, fact.fields.values(), strict=True)
            if name
        }

    return {key: list(map(row, records)) for key, records in fact.records.items()}

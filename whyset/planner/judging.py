"""Operators' word on verdicts, and the example that a judged run makes."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

import yaml

from whyset.errors import ConflictError, InputError, NotFoundError, did_you_mean
from whyset.planner.concluding import conclude
from whyset.planner.history import StoredRun
from whyset.rules.facts import SKIPPED, Fact
from whyset.runbooks.examples import Example, parse_examples
from whyset.runbooks.files import MAX_RUNBOOK_BYTES, read_text
from whyset.store.feedback import FeedbackKind, Judgement
from whyset.store.store import Store


def judge(store: Store, stored: StoredRun, key: str, causes: Sequence[str] | None, actor: str, note: str) -> Judgement:
    """With no causes, this confirms the verdict."""
    verdicts = stored.result.verdicts
    if key not in verdicts:
        raise NotFoundError(f"{key[:200]} has no verdict in run {stored.run.id}. {did_you_mean(key[:200], verdicts)}")
    given = verdicts[key].causes
    right = given if causes is None else list(dict.fromkeys(cause.strip() for cause in causes))
    kind: FeedbackKind = "confirmed" if set(right) == set(given) else "corrected"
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
        facts[name] = Fact("fetched", rows) if all(map(fact.covers, judged)) else Fact.unknown("not fetched")
    alone = conclude(stored.compiled, facts).verdicts
    if any(alone[key].causes != stored.result.verdicts[key].causes for key in judged):
        raise ConflictError(f"These verdicts depend on the run's other keys. Confirm all: `whyset confirm {run.id}`.")
    return Example(
        name=f"{run.request.start.astimezone(stored.compiled.runbook.zone):%Y-%m-%d %H:%M} (run {run.id})",
        facts={name: dict(fact.rows) if fact.state == "fetched" else None for name, fact in facts.items()},
        verdicts=dict(judged),
    )


def add_example(path: Path, example: Example) -> None:
    """Appends, so that the file's comments and layout stay as they are."""
    before = read_text(path) if path.exists() else "tests:\n"
    existing = parse_examples(before, str(path)) if path.exists() else []
    if any(each.name == example.name for each in existing):
        raise ConflictError(f"{path} has the example “{example.name}” already.")
    written = yaml.safe_dump([example.model_dump(exclude_unset=True)], allow_unicode=True, sort_keys=False, width=120)
    first_item = re.search(r"(?m)^( *)- ", before)
    addition = "\n" * bool(existing) + textwrap.indent(written, first_item[1] if first_item else "  ")
    addition = addition.replace("\n", "\r\n") if "\r\n" in before else addition
    if len((before + addition).encode()) > MAX_RUNBOOK_BYTES:
        raise InputError(f"{path} would pass the limit of {MAX_RUNBOOK_BYTES:,} bytes. Confirm fewer keys.")
    if parse_examples(before + addition, str(path)) != [*existing, example]:
        raise InputError(f"Can't add to {path} as it is laid out. Write its tests as a list, one `- name:` each.")
    try:
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(addition if existing else before + addition)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None

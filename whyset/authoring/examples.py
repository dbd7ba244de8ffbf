"""Runs a runbook's own examples, and adds to them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

from whyset.common.errors import ConflictError, InputError
from whyset.common.files import append_text
from whyset.planner.verdicts import check_facts
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.examples import (
    Example,
    examples_path,
    parse_examples,
    read_examples,
    require_known_names,
    to_grouping,
)
from whyset.runbooks.files import MAX_RUNBOOK_BYTES, read_text
from whyset.runbooks.given import to_facts


@dataclass(frozen=True)
class ExampleOutcome:
    name: str
    ok: bool
    problems: list[str]
    unrecorded: list[str]
    """The tags that a kept example passes without. Some rows of them would give its verdicts, and none are recorded."""


@dataclass(frozen=True)
class ExamplesOutcome:
    runbook: str
    ok: bool
    tests: list[ExampleOutcome]
    untested_causes: list[str]
    """Causes that no example expects."""


def run_examples(compiled: CompiledRunbook, path: Path | None = None) -> ExamplesOutcome:
    path = path or examples_path(compiled.runbook)
    examples = read_examples(path)
    outcomes = [_run(compiled, example, f"{path}: {example.name}") for example in examples]
    expected = {cause for example in examples for causes in to_grouping(example.verdicts).values() for cause in causes}
    untested = [cause for cause in compiled.plan.causes if cause not in expected]
    return ExamplesOutcome(compiled.runbook.name, all(outcome.ok for outcome in outcomes), outcomes, untested)


def _run(compiled: CompiledRunbook, example: Example, source: str) -> ExampleOutcome:
    compiled = compiled.with_params(example.params)
    runbook, plan = compiled.runbook, compiled.plan
    if not example.is_kept:
        require_known_names(example.facts, runbook, plan, source)
    given = {runbook.aliases.get(name, name): rows for name, rows in example.facts.items()}
    left_out: dict[str, object] = {
        name: None if example.is_kept else {} for name in (*plan.tags, *plan.dimensions) if name not in runbook.parts
    }
    result = check_facts(compiled, to_facts(left_out | given, runbook, plan, source))
    problems = [] if result.status == "failed" else [difference.message for difference in result.check.problems]
    expected, got = to_grouping(example.verdicts, source), {key: each.causes for key, each in result.verdicts.items()}
    unrecorded: list[str] = []
    if example.is_kept:
        got = {key: causes for key, causes in got.items() if key in expected}
        for key, verdict in ((key, result.verdicts[key]) for key in list(got)):
            if set(verdict.causes) < set(expected[key]) <= {*verdict.causes, *verdict.possible}:
                got[key] = expected[key]
                unrecorded += verdict.unknown
    problems += _differences("", expected, got)
    if example.possible is not None:
        possible = {key: verdict.possible for key, verdict in result.verdicts.items() if verdict.possible}
        wanted = {key: causes for key, causes in to_grouping(example.possible, source).items() if causes}
        problems += _differences("possible ", wanted, possible)
    if example.status not in (None, result.status):
        problems.append(f"expected the status {example.status}, got {result.status}")
    return ExampleOutcome(example.name, not problems, problems, sorted(set(unrecorded)))


def _differences(kind: str, expected: dict[str, list[str]], got: dict[str, list[str]]) -> list[str]:
    def shown(causes: list[str] | None) -> str:
        return "no verdict" if causes is None else f"[{', '.join(causes)}]"

    return [
        f"{key}: expected {kind}{shown(expected.get(key))}, got {shown(got.get(key))}"
        for key in expected | got
        if key not in expected or key not in got or sorted(expected[key]) != sorted(got[key])
    ]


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
    if parse_examples(before + addition, str(path)) != [*existing, example]:
        raise InputError(f"Can't add to {path} as it is laid out. Write its tests as a list, one `- name:` each.")
    try:
        if not append_text(path, addition if existing else before + addition, MAX_RUNBOOK_BYTES):
            raise InputError(f"{path} would pass the limit of {MAX_RUNBOOK_BYTES:,} bytes. Confirm fewer keys.")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None

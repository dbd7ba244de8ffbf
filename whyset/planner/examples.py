"""Runs a runbook's own examples."""

from dataclasses import dataclass
from pathlib import Path

from whyset.planner.compiling import CompiledRunbook
from whyset.planner.concluding import check_facts
from whyset.runbooks.examples import Example, examples_path, read_examples
from whyset.runbooks.given_facts import require_known_names, to_facts, to_grouping


@dataclass(frozen=True)
class ExampleOutcome:
    name: str
    ok: bool
    problems: list[str]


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
    runbook, plan = compiled.runbook, compiled.plan
    require_known_names(example.facts, runbook, plan, source)
    given = {runbook.aliases.get(name, name): rows for name, rows in example.facts.items()}
    facts = to_facts({name: {} for name in (*plan.tags, *plan.dimensions)} | given, runbook, plan, source)
    result = check_facts(compiled, facts)
    problems = [] if result.status == "failed" else [difference.message for difference in result.check.problems]
    got = {key: verdict.causes for key, verdict in result.verdicts.items()}
    problems += _differences("", to_grouping(example.verdicts, source), got)
    if example.possible is not None:
        possible = {key: verdict.possible for key, verdict in result.verdicts.items() if verdict.possible}
        wanted = {key: causes for key, causes in to_grouping(example.possible, source).items() if causes}
        problems += _differences("possible ", wanted, possible)
    if example.status not in (None, result.status):
        problems.append(f"expected the status {example.status}, got {result.status}")
    return ExampleOutcome(example.name, not problems, problems)


def _differences(kind: str, expected: dict[str, list[str]], got: dict[str, list[str]]) -> list[str]:
    def shown(causes: list[str] | None) -> str:
        return "no verdict" if causes is None else f"[{', '.join(causes)}]"

    return [
        f"{key}: expected {kind}{shown(expected.get(key))}, got {shown(got.get(key))}"
        for key in expected | got
        if key not in expected or key not in got or sorted(expected[key]) != sorted(got[key])
    ]

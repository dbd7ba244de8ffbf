"""Commands that read stored runs: runs, show and explain. They need no ClickHouse."""

from typing import Annotated

import typer

from whyset.cli.options import Format, FormatOption, FullOption, JsonOption, RunArgument


def runs(
    runbook: Annotated[str | None, typer.Option(help="Only runs of the runbook with this name.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20,
    as_json: JsonOption = False,
) -> None:
    """List stored runs, newest first."""
    from whyset.api import views
    from whyset.cli.output import print_blocks, print_json
    from whyset.planner.workspace import Workspace
    from whyset.reports.runs import runs_report

    with Workspace() as workspace:
        found = workspace.store.runs.latest(limit, runbook)
    if as_json:
        print_json({"items": [views.Run.of(run) for run in found]})
    else:
        print_blocks(runs_report(found))


def show(
    run: RunArgument = "last",
    steps: Annotated[bool, typer.Option("--steps", help="Show the think and act steps instead.")] = False,
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Check a stored run again from its stored facts, and print its report."""
    from whyset.cli.output import print_blocks, print_json, print_result
    from whyset.planner.history import load_run
    from whyset.planner.workspace import Workspace
    from whyset.reports.runs import steps_report

    with Workspace() as workspace:
        store = workspace.store
        if not steps:
            print_result(load_run(store, run).rechecked(), as_json, format, full)
        elif as_json:
            print_json({"items": store.runs.steps(store.runs.find(run).id)})
        else:
            print_blocks(steps_report(store.runs.steps(store.runs.find(run).id)))


def explain(
    run: RunArgument,
    key: Annotated[str, typer.Argument(help="A key of that run, such as a POP.")],
    as_json: JsonOption = False,
    full: FullOption = False,
) -> None:
    """Say why a key got each of its causes, and why not the others."""
    from whyset.cli.output import print_blocks, print_json
    from whyset.planner.history import load_run
    from whyset.planner.workspace import Workspace
    from whyset.reports.explanation import explanation_report

    with Workspace() as workspace:
        stored = load_run(workspace.store, run)
    explanation = stored.explain(key)
    if as_json:
        print_json(explanation)
    else:
        print_blocks(explanation_report(explanation, stored.result.language, full=full))

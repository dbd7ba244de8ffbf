"""Commands for writing runbooks: plan, check and test."""

from pathlib import Path
from typing import Annotated

import typer

from whyset.cli.options import (
    EndOption,
    Format,
    FormatOption,
    FullOption,
    JsonOption,
    RulesOption,
    RunbookArgument,
    StartOption,
)
from whyset.errors import InputError, NotFoundError


def plan(
    runbook: RunbookArgument,
    rules: RulesOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Also run each query once on the database.")] = False,
    start: StartOption = None,
    end: EndOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compile and lint a runbook, and print its rules as whyset understood them."""
    import anyio

    from whyset.cli.loading import read
    from whyset.cli.output import (
        live_progress,
        misses_a_table,
        print_blocks,
        print_json,
        print_no_data_hint,
        print_problems,
    )
    from whyset.planner.plan_report import PlanReport
    from whyset.planner.preparing import compile_any
    from whyset.planner.workspace import Workspace
    from whyset.reports.plan import plan_report
    from whyset.rules.plan import Place
    from whyset.runbooks.model import RunbookError
    from whyset.steps import Journal

    with Workspace() as workspace:
        try:
            with live_progress("Compiling") as on_step:
                compiled = anyio.run(compile_any, workspace, read(workspace, runbook, rules), Journal([on_step]))
            problems = []
            if dry_run:
                from whyset.planner import dry_run as database
                from whyset.planner.running import request_for

                request = request_for(compiled.runbook, start, end)
                problems = anyio.run(database.dry_run, compiled, request, workspace.tools)
                if misses_a_table(each.message for each in problems) and not workspace.has_data:
                    print_no_data_hint()
            report = PlanReport.of(compiled, problems)
        except RunbookError as error:
            report = PlanReport.failed(error)
        except InputError as error:
            report = PlanReport.failed(RunbookError.at(runbook, Place(1), str(error), ""))
    if as_json:
        print_json(report)
    elif report.rules:
        print_blocks(plan_report(report))
    print_problems(report.problems, report.file)
    raise typer.Exit(0 if report.ok else 2)


def check(
    runbook: RunbookArgument,
    facts: Annotated[Path, typer.Option(metavar="FILE", help="JSON {tag: {key: detail}}; null is an unknown tag.")],
    answer: Annotated[Path | None, typer.Option(metavar="FILE", help="JSON {key: [cause]} to validate.")] = None,
    rules: RulesOption = None,
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Group given facts, or validate a grouping of them. Needs no database."""
    from whyset.cli.loading import read
    from whyset.cli.output import print_result
    from whyset.planner.concluding import check_facts
    from whyset.planner.preparing import compile_known
    from whyset.planner.workspace import Workspace
    from whyset.runbooks.given_facts import read_json, to_facts, to_grouping

    with Workspace() as workspace:
        compiled = compile_known(workspace, read(workspace, runbook, rules))
    given = to_facts(read_json(facts), compiled.runbook, compiled.plan, str(facts))
    grouping = to_grouping(read_json(answer), str(answer)) if answer else None
    print_result(check_facts(compiled, given, grouping), as_json, format, full)


def test(
    runbooks: Annotated[
        list[str] | None, typer.Argument(help="Paths, names or folders. Default: the WHYSET_RUNBOOKS folder.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the examples kept beside runbooks, in NAME.test.yaml."""
    from whyset.cli.loading import read
    from whyset.cli.output import print_blocks, print_json
    from whyset.planner.examples import run_examples
    from whyset.planner.preparing import compile_known
    from whyset.planner.workspace import Workspace
    from whyset.reports.plan import examples_report

    with Workspace() as workspace:
        references = [each for given in runbooks or [str(workspace.library.folder)] for each in _tested(given)]
        outcomes = [run_examples(compile_known(workspace, read(workspace, each))) for each in references]
    ok = all(outcome.ok for outcome in outcomes)
    if as_json:
        print_json({"ok": ok, "runbooks": outcomes})
    else:
        print_blocks(examples_report(outcomes))
    raise typer.Exit(0 if ok else 1)


def _tested(given: str) -> list[str]:
    """The runbooks that an argument stands for."""
    files = sorted(map(str, Path(given).rglob("*.test.yaml"))) if Path(given).is_dir() else [given]
    if not files:
        raise NotFoundError(f"There is no NAME.test.yaml beside any runbook in {given}.")
    return [file.removesuffix(".test.yaml") + ".md" if file.endswith(".test.yaml") else file for file in files]

"""Commands for writing runbooks: plan, check, test and backtest."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from whyset.common.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from whyset.bootstrap import Workspace
    from whyset.runbooks.compiler import CompiledRunbook


_VERSION = "A runbook's path or name, or a version's hash."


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

    from whyset.bootstrap import Workspace
    from whyset.cli.loading import read
    from whyset.cli.output import (
        live_progress,
        misses_a_table,
        print_blocks,
        print_json,
        print_no_data_hint,
        print_problems,
    )
    from whyset.common.steps import Journal
    from whyset.reports.runbooks import plan_report
    from whyset.rules.plan import Place
    from whyset.runbooks.compiler import PlanReport
    from whyset.runbooks.model import RunbookError
    from whyset.versions.resolver import compile_any

    with Workspace() as workspace:
        try:
            with live_progress("Compiling") as on_step:
                compiled = anyio.run(compile_any, workspace, read(workspace, runbook, rules), Journal([on_step]))
            problems = []
            if dry_run:
                from whyset.authoring import dry_run as database
                from whyset.runs.requests import request_for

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
    from whyset.bootstrap import Workspace
    from whyset.cli.loading import read
    from whyset.cli.output import print_result
    from whyset.planner.verdicts import check_facts
    from whyset.runbooks.examples import read_json, to_facts, to_grouping
    from whyset.versions.resolver import compile_known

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
    from whyset.authoring.examples import run_examples
    from whyset.bootstrap import Workspace
    from whyset.cli.loading import read
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.runbooks import examples_report
    from whyset.versions.resolver import compile_known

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


def backtest(
    new: Annotated[str, typer.Argument(help=_VERSION)],
    against: Annotated[str | None, typer.Option(metavar="OLD", help=f"{_VERSION} Default: the live one.")] = None,
    rules: RulesOption = None,
    start: Annotated[str | None, typer.Option(metavar="TIME", help="Replay this period, not the stored runs.")] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="The period's end. Default: now.")] = None,
    every: Annotated[str | None, typer.Option(metavar="1h", help="From one window to the next.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000, help="How many stored runs.")] = 100,
    stored_only: Annotated[bool, typer.Option("--stored-only", help="Make no query.")] = False,
    as_json: JsonOption = False,
    full: FullOption = False,
) -> None:
    """Show what a change to a runbook would have done in past windows. Exits 1 if verdicts change or can't be told."""
    from whyset.authoring.backtest import run_backtest
    from whyset.bootstrap import Workspace
    from whyset.cli.output import console, print_blocks, print_json
    from whyset.reports.runbooks import backtest_report

    with Workspace() as workspace, console(stderr=True).status("Replaying"):
        versions = _version(workspace, new, rules), _version(workspace, against) if against else None
        outcome = run_backtest(
            workspace, *versions, start=start, end=end, every=every, limit=limit, stored_only=stored_only
        )
    if as_json:
        print_json(outcome)
    else:
        print_blocks(backtest_report(outcome, full=full))
    raise typer.Exit(1 if outcome.changed or outcome.gaps else 0)


def _version(workspace: Workspace, reference: str, rules: Path | None = None) -> CompiledRunbook:
    """A file is read as it stands and not made live: trying an edit must not release it."""
    from whyset.cli.loading import compile_file
    from whyset.versions.releases import Releases

    try:
        return compile_file(workspace, reference, rules)
    except NotFoundError:
        if rules:
            raise
        releases = Releases(workspace)
        return releases.load(releases.find(reference).version)

"""Commands for writing runbooks: plan, check, test and backtest."""

import re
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
    SetOption,
    StartOption,
    given_rules,
    parse_params,
)
from whyset.common.errors import InputError, NotFoundError

_VERSION = "A runbook's path or name, or a version's hash."


def plan(
    runbook: RunbookArgument,
    rules: RulesOption = None,
    params: SetOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Also run each query once on the database.")] = False,
    start: StartOption = None,
    end: EndOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compile and lint a runbook, and print its rules as whyset understood them."""
    from whyset.bootstrap import Services
    from whyset.cli.output import (
        live_progress,
        misses_a_table,
        print_blocks,
        print_json,
        print_no_data_hint,
        print_problems,
    )
    from whyset.common.steps import Journal
    from whyset.reports.plan import plan_report
    from whyset.rules.place import Place
    from whyset.runbooks.compiler import PlanReport
    from whyset.runbooks.model import RunbookError

    with Services() as services:
        try:
            with live_progress("Compiling") as on_step:
                compiled = services.resolver.resolve(runbook, "edit", **given_rules(rules), journal=Journal([on_step]))
            compiled, problems = compiled.with_params(parse_params(params)), []
            if dry_run:
                import anyio

                from whyset.authoring import dry_run as database
                from whyset.runs.requests import request_for

                request = request_for(compiled.runbook, start, end)
                problems = anyio.run(database.dry_run, compiled, request, services.source)
                if misses_a_table(each.message for each in problems) and not services.data.has_data():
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
    params: SetOption = None,
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Group given facts, or validate a grouping of them. Needs no database."""
    from whyset.bootstrap import Services
    from whyset.cli.output import print_result
    from whyset.planner.verdicts import check_facts
    from whyset.runbooks.examples import read_json, to_grouping
    from whyset.runbooks.given import to_facts

    with Services() as services:
        compiled = services.resolver.resolve(runbook, "edit", **given_rules(rules), ask_model=False)
    compiled = compiled.with_params(parse_params(params))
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
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.plan import examples_report

    with Services() as services:
        references = [each for given in runbooks or [str(services.library.folder)] for each in _tested(given)]
        outcomes = [run_examples(services.resolver.resolve(each, "edit", ask_model=False)) for each in references]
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
    params: SetOption = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="NAME=A,B,C", help="Show what each of these values would have changed.")
    ] = None,
    start: Annotated[str | None, typer.Option(metavar="TIME", help="Replay this period, not the stored runs.")] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="The period's end. Default: now.")] = None,
    every: Annotated[str | None, typer.Option(metavar="1h", help="From one window to the next.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000, help="How many stored runs.")] = 100,
    stored_only: Annotated[bool, typer.Option("--stored-only", help="Make no query.")] = False,
    as_json: JsonOption = False,
    full: FullOption = False,
) -> None:
    """Show what a change to a runbook would have done in past windows. Exits 1 if verdicts change or can't be told."""
    from whyset.authoring.backtest import Backtester
    from whyset.bootstrap import Services
    from whyset.cli.output import console, print_blocks, print_json
    from whyset.reports.versions import backtest_report

    with Services() as services, console(stderr=True).status("Replaying"):
        resolver = services.resolver
        edited = resolver.resolve(new, "edit" if rules else "compare", **given_rules(rules))
        values = {
            name: [each.strip() for each in re.split("[,，、]", listed)]
            for name, listed in parse_params(sweep, "--sweep").items()
        }
        if against:
            old = resolver.resolve(against, "compare")
        else:
            old = edited if params or sweep else resolver.predecessor(edited.runbook)
        backtester = Backtester(services.store, services.releases.load, None if stored_only else services.source)
        outcome = backtester.run(
            old, edited, start=start, end=end, every=every, limit=limit, params=parse_params(params), sweep=values
        )
    if as_json:
        print_json(outcome)
    else:
        print_blocks(backtest_report(outcome, full=full))
    raise typer.Exit(1 if outcome.changed or not outcome.is_conclusive else 0)

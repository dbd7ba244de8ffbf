"""Commands that learn from past runs: backtest, confirm and keep."""

from __future__ import annotations

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyset.cli.options import FullOption, JsonOption, RulesOption, RunArgument
from whyset.counting import counted
from whyset.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from whyset.planner.compiling import CompiledRunbook
    from whyset.planner.workspace import Workspace

_VERSION = "A runbook's path or name, or a version's hash."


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
    from whyset.cli.output import console, print_blocks, print_json
    from whyset.planner.backtest.choosing import run_backtest
    from whyset.planner.workspace import Workspace
    from whyset.reports.backtest import backtest_report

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


def confirm(
    run: RunArgument,
    keys: Annotated[list[str] | None, typer.Argument(help="Default: every settled key not judged yet.")] = None,
    cause: Annotated[list[str] | None, typer.Option(help="The right cause, to correct the keys. Repeatable.")] = None,
    note: Annotated[str, typer.Option(help="What you found.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Confirm or correct verdicts. Backtests score versions against these."""
    from whyset.api import views
    from whyset.cli.output import print_json
    from whyset.planner.history import load_run
    from whyset.planner.judging import judge
    from whyset.planner.workspace import Workspace

    if cause and not (keys and all(map(str.strip, cause))):
        raise InputError("--cause needs a cause's name, and the keys that it corrects.")
    with Workspace() as workspace:
        store = workspace.store
        stored = load_run(store, run)
        judged = {each.key for each in store.feedback.of_run(stored.run.id)}
        settled = [key for key, verdict in stored.result.verdicts.items() if not verdict.possible and key not in judged]
        made = [judge(store, stored, key, cause or None, getpass.getuser(), note) for key in keys or settled]
    if as_json:
        print_json({"items": [views.Judgement.of(each) for each in made]})
    else:
        corrected = sum(each.kind == "corrected" for each in made)
        print(f"Run {stored.run.id}: {len(made) - corrected} confirmed, {corrected} corrected.")


def keep(
    run: RunArgument,
    runbook: Annotated[str | None, typer.Option(help="The runbook's path, if it is not in WHYSET_RUNBOOKS.")] = None,
) -> None:
    """Add a run's confirmed and corrected verdicts to the runbook's examples, for `whyset test`."""
    from whyset.planner.history import load_run
    from whyset.planner.judging import add_example, example_of
    from whyset.planner.workspace import Workspace
    from whyset.runbooks.examples import examples_path

    with Workspace() as workspace:
        stored = load_run(workspace.store, run)
        example = example_of(workspace.store, stored)
        path = examples_path(workspace.library.find(runbook or stored.run.runbook))
    add_example(path, example)
    print(f"Added “{example.name}”, with {counted(len(example.verdicts), 'key')}, to {path}.")


def _version(workspace: Workspace, reference: str, rules: Path | None = None) -> CompiledRunbook:
    """A file is read as it stands and not made live: trying an edit must not release it."""
    from whyset.cli.loading import compile_file
    from whyset.planner.releases import Releases

    try:
        return compile_file(workspace, reference, rules)
    except NotFoundError:
        if rules:
            raise
        releases = Releases(workspace)
        return releases.load(releases.find(reference).version)

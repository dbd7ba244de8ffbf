"""Commands on runbook versions: versions, review, revise, approve, reject, rollback and retire."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyset.cli.options import JsonOption, RulesOption, given_rules

if TYPE_CHECKING:
    from whyset.bootstrap import Services
    from whyset.store.versions import Act


VersionArgument = Annotated[
    str, typer.Argument(help="A version's hash or the start of it; or a name, for its newest draft.")
]
ProposalArgument = Annotated[
    str, typer.Argument(help="A version's hash or the start of it; a name, for its newest draft; or an edited file.")
]
NameArgument = Annotated[str, typer.Argument(help="A runbook's name.")]
NoteOption = Annotated[str, typer.Option(help="Why, for the audit trail.")]


def versions(
    runbook: Annotated[str | None, typer.Argument(help="A runbook's name. Default: all.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the versions of runbooks, and who did what with them."""
    from whyset.api import views
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.versions import versions_report

    with _synced() as services:
        lineages = {runbook: services.releases.existing(runbook)} if runbook else services.releases.lineages()
    if as_json:
        items = [
            {
                "runbook": name,
                "live": each.live and each.live.version,
                "drafts": [act.version for act in each.drafts],
                "acts": [views.Act.of(act) for act in each.acts],
            }
            for name, each in lineages.items()
        ]
        print_json({"items": items})
    else:
        print_blocks(versions_report(lineages))


def review(version: ProposalArgument, as_json: JsonOption = False) -> None:
    """Show a version: each sentence beside its rule, example keys, and what differs from the live version."""
    from whyset.cli.output import print_blocks, print_json, print_problems
    from whyset.reports.versions import review_report
    from whyset.versions import review as reviewing

    with _synced() as services:
        reviewed = reviewing.review(services.releases, _proposed(services, version), services.source)
    if as_json:
        print_json(reviewed)
    else:
        print_blocks(review_report(reviewed))
        print_problems(reviewed.warnings, reviewed.runbook)


def revise(
    runbook: Annotated[str, typer.Argument(help="A runbook's path or name, or a version's hash.")],
    say: Annotated[str, typer.Option(metavar="WORDS", help="What is wrong, or which reading you mean.")] = "",
    notation: Annotated[Path | None, typer.Option(metavar="FILE", help="The right reading, as notation.")] = None,
    rules: RulesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Correct how a prompt was read. That gives a new draft."""
    from whyset.cli.output import print_blocks, print_json, print_problems
    from whyset.reports.plan import plan_report
    from whyset.runbooks.compiler import PlanReport
    from whyset.runbooks.files import read_text

    with _synced() as services:
        prompt = services.resolver.to_revise(runbook, **given_rules(rules))
        edited = read_text(notation) if notation else ""
        report = PlanReport.of(services.resolver.revised(prompt, getpass.getuser(), remark=say, notation=edited))
    if as_json:
        print_json(report)
    else:
        print_blocks(plan_report(report))
        print_problems(report.problems, report.file)


def approve(
    version: ProposalArgument,
    note: NoteOption = "",
    force: Annotated[bool, typer.Option("--force", help="Even if the runbook has changed since.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a draft the live version."""
    with _synced() as services:
        act = services.releases.approve(_proposed(services, version), getpass.getuser(), note, force=force)
        _report(act, "is live", as_json)
        files = [each for each in services.releases.lineage(act.runbook).acts if each.kind == "file"]
        if files and files[-1].source != act.source:
            print(
                f"{files[-1].actor} has other text. Its edits wait for approval until it has this too.", file=sys.stderr
            )


def reject(version: VersionArgument, note: NoteOption = "", as_json: JsonOption = False) -> None:
    """Turn a draft down."""
    with _synced() as services:
        _report(services.releases.reject(version, getpass.getuser(), note), "is rejected", as_json)


def rollback(
    runbook: NameArgument,
    to: Annotated[str | None, typer.Option(metavar="VERSION", help="Default: the one that was live before.")] = None,
    note: NoteOption = "",
    as_json: JsonOption = False,
) -> None:
    """Make an earlier version live again, until the next edit or approval."""
    with _synced() as services:
        _report(services.releases.roll_back(runbook, getpass.getuser(), note, to=to), "is live again", as_json)


def retire(runbook: NameArgument, note: NoteOption = "", as_json: JsonOption = False) -> None:
    """Stop schedules and alerts from running a runbook. Its versions and runs are kept."""
    with _synced() as services:
        _report(services.releases.retire(runbook, getpass.getuser(), note), "is retired", as_json)


@contextmanager
def _synced() -> Iterator[Services]:
    from whyset.bootstrap import Services

    with Services() as services:
        services.releases.sync()
        yield services


def _proposed(services: Services, reference: str) -> str:
    """A file is kept as a draft, so that what is approved is what was reviewed, and someone else can approve it."""
    from whyset.runbooks.library import is_path

    if not is_path(reference):
        return reference
    return services.releases.propose(services.resolver.resolve(reference, "edit"), getpass.getuser())


def _report(act: Act, outcome: str, as_json: bool) -> None:
    from whyset.api import views
    from whyset.cli.output import print_json

    if as_json:
        print_json(views.Act.of(act))
    else:
        print(f"Version {act.version} of {act.runbook} {outcome}.")

"""Commands for live incidents, and `report` for a period."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from whyset.cli.options import JsonOption
from whyset.i18n import Language

if TYPE_CHECKING:
    from whyset.incidents.actions import Actions

app = typer.Typer(
    help="List the incidents that schedules and alerts have found, and act on one.", rich_markup_mode=None
)

Id = Annotated[str, typer.Argument(metavar="INCIDENT", help="An incident's id, the start of it, or `last`.")]
Note = Annotated[str, typer.Option(help="For the record.")]
Time = Annotated[str | None, typer.Option(metavar="TIME", help="Such as '2026-03-01 08:00' or '7d ago'.")]
LanguageOption = Annotated[Language | None, typer.Option(help="Default: that of the runbooks.")]


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"


@app.callback(invoke_without_command=True)
def list_incidents(
    context: typer.Context,
    state: Literal["open", "closed"] | None = None,
    runbook: str | None = None,
    cause: str | None = None,
    culprit: Annotated[str | None, typer.Option(help="Such as mid-3, or parent=mid-3.")] = None,
    owner: str | None = None,
    key: str | None = None,
    since: Time = None,
    until: Time = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000)] = 20,
    after: Annotated[str | None, typer.Option(help="The `next` of the page before.")] = None,
    language: LanguageOption = None,
    as_json: JsonOption = False,
) -> None:
    if context.invoked_subcommand:
        return
    from datetime import UTC

    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.common.times import parse_time
    from whyset.i18n import Words
    from whyset.incidents.overview import Overview
    from whyset.reports.document import Paragraph
    from whyset.reports.incidents import incident_grid
    from whyset.store.incidents import Wanted

    first, last = (parse_time(text, UTC, name) if text else None for text, name in ((since, "since"), (until, "until")))
    with Services() as services:
        wanted = Wanted(state, runbook, cause, culprit, owner, key, first, last)
        items, following = Overview(services.store).page(wanted, limit, after)
    if as_json:
        print_json({"items": items, "next": following})
    elif items:
        say = Words(language or ("zh" if all(each.language == "zh" for each in items) else "en"))
        print_blocks([incident_grid(items, say), *[Paragraph(f"--after {following}", "quiet")] * bool(following)])
    else:
        print("No stored incident fits. Schedules and alerts open them; `whyset report` also searches the data.")


@app.command()
def show(incident: Id = "last", language: LanguageOption = None, as_json: JsonOption = False) -> None:
    """One incident, with its history and the earlier ones like it."""
    _act(lambda _: incident, as_json, language)


@app.command()
def take(
    incident: Id,
    note: Note = "",
    replace: Annotated[bool, typer.Option("--replace", help="Even if somebody else has taken it.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Say that you are on it."""
    _act(lambda actions: actions.take(incident, note, take_over=replace), as_json)


@app.command()
def release(incident: Id, as_json: JsonOption = False) -> None:
    """Say that nobody is on it."""
    _act(lambda actions: actions.release(incident), as_json)


@app.command()
def note(incident: Id, text: str, as_json: JsonOption = False) -> None:
    """Write down what you found or did. It shows when this happens again."""
    _act(lambda actions: actions.note(incident, text), as_json)


@app.command()
def correct(
    incident: Id,
    cause: Annotated[str, typer.Argument(help="The right cause. The computed one takes a correction back.")],
    key: Annotated[list[str] | None, typer.Option(help="Only for this key. Repeatable.")] = None,
    note: Note = "",
    as_json: JsonOption = False,
) -> None:
    """Put the right cause beside the computed one."""
    _act(lambda actions: actions.correct(incident, cause, key or (), note), as_json)


@app.command()
def merge(incident: Id, other: str, note: Note = "", as_json: JsonOption = False) -> None:
    """Make OTHER part of INCIDENT."""
    _act(lambda actions: actions.merge(incident, other, note), as_json)


@app.command()
def split(
    incident: Id,
    keys: Annotated[list[str] | None, typer.Argument(help="With none, a merged incident is itself again.")] = None,
    note: Note = "",
    as_json: JsonOption = False,
) -> None:
    """Make an incident of some of its keys."""
    _act(lambda actions: actions.split(incident, keys or (), note), as_json)


@app.command()
def close(incident: Id, note: Note = "", as_json: JsonOption = False) -> None:
    """Close it. It opens again if a whole later window still shows it."""
    _act(lambda actions: actions.close(incident, note), as_json)


def _act(act: Callable[[Actions], str], as_json: bool, language: Language | None = None) -> None:
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.i18n import Words
    from whyset.incidents.actions import Actions
    from whyset.incidents.overview import Overview
    from whyset.reports.incidents import incident_report

    with Services() as services:
        detail = Overview(services.store).detail(act(Actions(services.store, getpass.getuser())))
    if as_json:
        print_json(detail)
    else:
        print_blocks(incident_report(detail, Words(language or detail.language)))


def report(
    runbooks: Annotated[list[str] | None, typer.Argument(metavar="[RUNBOOK]...", help="Default: all.")] = None,
    start: Annotated[str | None, typer.Option(metavar="TIME", help="Default: a day before the end.")] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Default: now.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Default: that of the runbooks.")] = None,
    language: LanguageOption = None,
    search: Annotated[bool, typer.Option(help="Search the stretches that no schedule watched.")] = True,
    stored: Annotated[str | None, typer.Option("--id", help="Print a report that the service has made.")] = None,
    as_json: JsonOption = False,
    format: Annotated[ReportFormat, typer.Option("--format", case_sensitive=False)] = ReportFormat.TEXT,
) -> None:
    """Sum up the incidents of a shift or a week."""
    from functools import partial

    from whyset.bootstrap import Services
    from whyset.cli.output import live_progress, print_blocks, print_json
    from whyset.common.serial import from_json
    from whyset.incidents.periods import PeriodReport, period_for, report_on
    from whyset.reports.document import to_markdown
    from whyset.reports.periods import period_html, period_report

    with Services() as services, live_progress() as on_step:
        if stored:
            made = from_json(PeriodReport, services.store.reports.body_of(stored))
            made.language = language or made.language
        else:
            period = period_for(services.resolver, runbooks or (), start, end, timezone)
            diagnose = partial(services.runs.diagnose, trigger="report", on_step=on_step) if search else None
            made = report_on(services.store, services.resolver, runbooks or (), period, diagnose, timezone, language)
    if as_json or format is ReportFormat.JSON:
        print_json(made)
    elif format is ReportFormat.TEXT:
        print_blocks(period_report(made))
    else:
        sys.stdout.write(period_html(made) if format is ReportFormat.HTML else to_markdown(period_report(made)))

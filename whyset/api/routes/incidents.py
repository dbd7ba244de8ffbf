"""Live incidents, what people do to them, and reports for periods."""

from datetime import UTC
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from whyset.api.bodies import Body, Cursor, Limit, Note, Page, RunbookName, Time, Words, position
from whyset.api.dependencies import Operator, ResolverDep, RunsDep, StoreDep, Viewer
from whyset.common.serial import from_json, to_json
from whyset.common.times import parse_time
from whyset.i18n import Language
from whyset.incidents.actions import MAX_CAUSE, Actions
from whyset.incidents.overview import Detail, Overview, Summary
from whyset.incidents.periods import PeriodReport, period_for, report_on
from whyset.reports.document import to_markdown
from whyset.reports.periods import HTML_POLICY, period_html, period_report, period_title
from whyset.scheduler.definitions import Zone
from whyset.store.incidents import State, Wanted

router = APIRouter(tags=["incidents"])

Id = Annotated[str, Path(max_length=100, description="Its id, the start of it, or `last`.")]
Text = Annotated[str | None, Query(max_length=10_000)]
Keys = Annotated[list[Annotated[str, Field(max_length=10_000)]], Field(max_length=10_000)]
Format = Literal["json", "markdown", "html"]

_TEXT = {"schema": {"type": "string"}}
_FORMATS = {"content": {"text/markdown": _TEXT, "text/html": _TEXT}}


class IncidentPage(Page[Summary]):
    pass


class Remark(Body):
    note: Note = ""


class Taking(Remark):
    replace: bool = Field(default=False, strict=True, description="Even if somebody else has taken it.")


class NewNote(Body):
    note: Words


class NewCorrection(Remark):
    cause: str = Field(pattern=r"\S", max_length=MAX_CAUSE, description="The computed cause takes a correction back.")
    keys: Keys = Field(default=[], description="Default: all.")


class Merge(Remark):
    incident: str = Field(max_length=100, description="The one that becomes part of this one.")


class Split(Remark):
    keys: Keys = Field(default=[], description="With none, an incident that was merged is itself again.")


class NewReport(Body):
    start: Time | None = Field(default=None, description="Default: a day before the end.")
    end: Time | None = Field(default=None, description="Default: now.")
    runbooks: list[RunbookName] = Field(default=[], max_length=100, description="Default: all.")
    timezone: Zone | None = None
    language: Language | None = None
    search: bool = Field(default=True, strict=True, description="Search the stretches that no schedule watched.")


class ReportEntry(BaseModel):
    id: str
    title: str
    incidents: int
    open: int
    unknown: int


class ReportPage(Page[ReportEntry]):
    pass


@router.get("/incidents")
def list_incidents(
    _: Viewer,
    store: StoreDep,
    state: State | None = None,
    runbook: Annotated[str | None, Query(max_length=100)] = None,
    cause: Text = None,
    culprit: Annotated[str | None, Query(max_length=10_000, description="Such as mid-3, or parent=mid-3.")] = None,
    owner: Text = None,
    key: Text = None,
    since: Annotated[str | None, Query(max_length=100, description="Still open after this. UTC by default.")] = None,
    until: Annotated[str | None, Query(max_length=100, description="Begun before this.")] = None,
    limit: Limit = 50,
    after: Cursor = None,
) -> IncidentPage:
    """Those that schedules and alerts have found, the latest to start first."""
    first, last = (parse_time(text, UTC, name) if text else None for text, name in ((since, "since"), (until, "until")))
    items, following = Overview(store).page(
        Wanted(state, runbook, cause, culprit, owner, key, first, last), limit, after
    )
    return IncidentPage(items=items, next=following)


@router.get("/incidents/{id}")
def get_incident(_: Viewer, store: StoreDep, id: Id) -> Detail:
    """With its history, and the earlier incidents that had its culprit or its cause."""
    return Overview(store).detail(id)


@router.post("/incidents/{id}/take")
def take_incident(caller: Operator, store: StoreDep, id: Id, body: Taking | None = None) -> Detail:
    """Somebody is on it. Its keys are acknowledged too."""
    body = body or Taking()
    return Overview(store).detail(Actions(store, caller.name).take(id, body.note, take_over=body.replace))


@router.post("/incidents/{id}/release")
def release_incident(caller: Operator, store: StoreDep, id: Id) -> Detail:
    return Overview(store).detail(Actions(store, caller.name).release(id))


@router.post("/incidents/{id}/note")
def note_incident(caller: Operator, store: StoreDep, id: Id, body: NewNote) -> Detail:
    return Overview(store).detail(Actions(store, caller.name).note(id, body.note))


@router.post("/incidents/{id}/correct")
def correct_incident(caller: Operator, store: StoreDep, id: Id, body: NewCorrection) -> Detail:
    """The right cause stands beside the computed one, and follows the keys until they recover."""
    return Overview(store).detail(Actions(store, caller.name).correct(id, body.cause, body.keys, body.note))


@router.post("/incidents/{id}/merge")
def merge_incidents(caller: Operator, store: StoreDep, id: Id, body: Merge) -> Detail:
    return Overview(store).detail(Actions(store, caller.name).merge(id, body.incident, body.note))


@router.post("/incidents/{id}/split")
def split_incident(caller: Operator, store: StoreDep, id: Id, body: Split | None = None) -> Detail:
    """The reply is the incident that was split off."""
    body = body or Split()
    return Overview(store).detail(Actions(store, caller.name).split(id, body.keys, body.note))


@router.post("/incidents/{id}/close")
def close_incident(caller: Operator, store: StoreDep, id: Id, body: Remark | None = None) -> Detail:
    """It opens again if a whole later window still shows it."""
    return Overview(store).detail(Actions(store, caller.name).close(id, (body or Remark()).note))


@router.post("/reports", status_code=201, response_model=PeriodReport, responses={201: _FORMATS})
def make_report(
    caller: Operator, store: StoreDep, resolver: ResolverDep, runs: RunsDep, asked: NewReport, format: Format = "json"
) -> Response:
    """For a shift or a week. It answers when any searches are done, and the report is kept."""
    period = period_for(resolver, asked.runbooks, asked.start, asked.end, asked.timezone)
    diagnose = partial(runs.diagnose, trigger="report", actor=caller.name) if asked.search else None
    report = report_on(store, resolver, asked.runbooks, period, diagnose, asked.timezone, asked.language)
    store.reports.add(report.id, to_json(report))
    response = _rendered(report, format)
    response.status_code, response.headers["Location"] = 201, f"/api/v1/reports/{report.id}"
    return response


@router.get("/reports")
def list_reports(_: Viewer, store: StoreDep, limit: Limit = 20, after: Cursor = None) -> ReportPage:
    """Newest first."""
    rows = store.reports.latest(limit + 1, position(after))
    reports = (from_json(PeriodReport, body) for _, body in rows[:limit])
    items = [
        ReportEntry(
            id=each.id,
            title=period_title(each),
            incidents=len(each.incidents),
            open=each.open,
            unknown=len(each.unknown),
        )
        for each in reports
    ]
    return ReportPage(items=items, next=str(rows[limit - 1][0]) if rows[limit:] else None)


@router.get("/reports/{id}", response_model=PeriodReport, responses={200: _FORMATS})
def get_period_report(
    _: Viewer,
    store: StoreDep,
    id: Annotated[str, Path(max_length=100)],
    format: Format = "json",
    language: Language | None = None,
) -> Response:
    report = from_json(PeriodReport, store.reports.body_of(id))
    report.language = language or report.language
    return _rendered(report, format)


def _rendered(report: PeriodReport, format: Format) -> Response:
    if format == "json":
        return Response(to_json(report), media_type="application/json")
    text, ending = (period_html(report), "html") if format == "html" else (to_markdown(period_report(report)), "md")
    disposition = f'attachment; filename="whyset-report-{report.id}.{ending}"'
    return Response(
        text,
        headers={"Content-Disposition": disposition, "Content-Security-Policy": HTML_POLICY},
        media_type=f"text/{format}",
    )

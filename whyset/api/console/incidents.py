"""What the first page, an incident's page and a report's page ask."""

import asyncio
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from whyset.api.dependencies import Operator, ResolverDep, RunsDep, SourceDep, StoreDep, Viewer
from whyset.api.routes.incidents import Id
from whyset.common.errors import WhysetError
from whyset.common.serial import from_json
from whyset.executor.agent import Stuck
from whyset.i18n import Language
from whyset.incidents.actions import Actions
from whyset.incidents.curves import KEYS_DRAWN, Charts, charts_of
from whyset.incidents.overview import Overview, Summary, worst_first
from whyset.incidents.periods import PeriodReport
from whyset.incidents.story import Story, story_of
from whyset.llm.settings import ModelSettings
from whyset.planner.fetcher import Fetcher
from whyset.reports.periods import period_report
from whyset.runs.history import load_run, version_run
from whyset.runs.requests import request_for
from whyset.store.incidents import Wanted
from whyset.store.silences import Silence
from whyset.web.figures import HeatMap, Trend, heat_map_of, trend_of

router = APIRouter()

MOST_INCIDENTS = 500
_KEYS_NAMED = 3


class Now(BaseModel):
    open: list[Summary]
    day: list[Summary]
    """Those that were open at any time in the last 24 hours."""
    is_cut: bool


class ShownReport(BaseModel):
    blocks: list[dict[str, object]]
    start: datetime
    end: datetime
    incidents: list[Summary]


class Started(BaseModel):
    run: str


@router.get("/now")
def get_now(_: Viewer, store: StoreDep, runbook: Annotated[str | None, Query(max_length=100)] = None) -> Now:
    overview, since = Overview(store), datetime.now(UTC) - timedelta(days=1)
    still_open, more = overview.page(Wanted("open", runbook), MOST_INCIDENTS, keys=_KEYS_NAMED)
    closed, earlier = overview.page(Wanted("closed", runbook, since=since), MOST_INCIDENTS, keys=_KEYS_NAMED)
    return Now(open=worst_first(still_open), day=[*still_open, *closed], is_cut=bool(more or earlier))


@router.get("/incidents/{id}/story")
def get_story(_: Viewer, store: StoreDep, id: Id, language: Language = "en") -> Story:
    incident = Overview(store).summary(id)
    return story_of(incident, load_run(store, str(incident.run)), language)


@router.get("/incidents/{id}/curves")
def get_curves(
    _: Viewer, store: StoreDep, source: SourceDep, id: Id, key: Annotated[str | None, Query(max_length=10_000)] = None
) -> Charts:
    incident = Overview(store).summary(id, KEYS_DRAWN)
    return asyncio.run(charts_of(incident, version_run(store, store.runs.find(str(incident.run))), source, key))


@router.get("/incidents/{id}/silences")
def get_silences(_: Viewer, store: StoreDep, id: Id) -> list[Silence]:
    """Those that hold messages about any of its keys."""
    if not (silences := store.silences.in_force()):
        return []
    it = Overview(store).summary(id)
    return [each for each in silences if any(each.covers(it.runbook, key, it.cause) for key in it.alerting)]


@router.get("/reports/{id}")
def get_report(_: Viewer, store: StoreDep, id: Id, language: Language = "en") -> ShownReport:
    report = replace(from_json(PeriodReport, store.reports.body_of(id)), language=language)
    blocks = [asdict(each) for each in period_report(report)]
    return ShownReport(blocks=blocks, start=report.start, end=report.end, incidents=report.incidents)


@router.post("/incidents/{id}/investigate")
def investigate_incident(caller: Operator, store: StoreDep, runs: RunsDep, id: Id) -> Started:
    """Its last window is run again, with a model."""
    ModelSettings.load().require("An investigation")
    run = runs.rerun(str(Overview(store).summary(id, 0).run), caller.name, investigate=True)
    Actions(store, caller.name).note_investigation(id, run.id)
    return Started(run=run.id)


@router.get("/trend")
def get_trend(
    _: Viewer, store: StoreDep, hours: Annotated[int, Query(ge=1, le=24 * 31)] = 48, runbook: str | None = None
) -> Trend:
    return trend_of(store.runs, timedelta(hours=hours), runbook)


@router.get("/heat-map")
def get_heat_map(
    _: Viewer,
    store: StoreDep,
    resolver: ResolverDep,
    source: SourceDep,
    runbook: str,
    rows: str | None = None,
    columns: str | None = None,
) -> HeatMap:
    live = resolver.resolve(runbook, "live").runbook
    if not live.dimensions:
        return HeatMap([])
    fetcher = Fetcher(live, request_for(live).window, source)
    if isinstance(dimensions := asyncio.run(fetcher.dimensions()), Stuck):
        raise WhysetError(dimensions.reason)
    wrong = {state.key for state in store.key_states.wrong_now(live.name)}
    return heat_map_of(dimensions, live.key, wrong, rows, columns)

"""Figures for the console's pages. They change with it, so they are not in the OpenAPI document."""

import asyncio
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, JsonValue

from whyset.api.dependencies import ShelfDep, Viewer, WorkspaceDep
from whyset.api.routes.runs import FoundRun
from whyset.errors import WhysetError
from whyset.executor.thinking import Stuck
from whyset.planner.gathering import Gatherer
from whyset.planner.history import load_version
from whyset.planner.running import request_for
from whyset.steps import Journal
from whyset.web.figures import HeatMap, Trend, heat_map_of, trend_of
from whyset.web.flow import Flow, flow_of
from whyset.web.markdown import markdown_tree

router = APIRouter(prefix="/console", include_in_schema=False)


class RunPlan(BaseModel):
    tags: dict[str, str]
    """Each with its description, the main tag first."""
    causes: list[str]
    flow: Flow | None


class Chat(BaseModel):
    id: str
    thread_id: str
    """What `/ag-ui` knows it by."""
    title: str


@router.get("/chats")
def list_chats(caller: Viewer, workspace: WorkspaceDep) -> list[Chat]:
    """The caller's latest threads that can go on over `/ag-ui`."""
    return [
        Chat(id=each.id, thread_id=each.label.removeprefix("ag-ui:"), title=each.title)
        for each in workspace.store.threads.of(caller.name, 200)
        if each.label and each.label.startswith("ag-ui:")
    ]


@router.post("/markdown")
def parse_markdown(_: Viewer, text: Annotated[str, Body(embed=True, max_length=500_000)]) -> list[JsonValue]:
    return markdown_tree(text)


@router.get("/trend")
def get_trend(
    _: Viewer, workspace: WorkspaceDep, hours: Annotated[int, Query(ge=1, le=24 * 31)] = 48, runbook: str | None = None
) -> Trend:
    return trend_of(workspace.store.runs, timedelta(hours=hours), runbook)


@router.get("/heat-map")
def get_heat_map(
    _: Viewer,
    shelf: ShelfDep,
    workspace: WorkspaceDep,
    runbook: str,
    rows: str | None = None,
    columns: str | None = None,
) -> HeatMap:
    live = shelf.releases.live(runbook).runbook
    if not live.dimensions:
        return HeatMap([])
    gatherer = Gatherer.of(live, request_for(live), workspace.tools, Journal())
    if isinstance(dimensions := asyncio.run(gatherer.dimensions()), Stuck):
        raise WhysetError(dimensions.reason)
    wrong = {state.key for state in workspace.store.key_states.wrong_now(live.name)}
    return heat_map_of(dimensions, live.key, wrong, rows, columns)


@router.get("/runs/{id}/plan")
def get_run_plan(run: FoundRun, workspace: WorkspaceDep) -> RunPlan:
    compiled, result = load_version(workspace.store, run.version), workspace.store.runs.result(run.id)
    plan = compiled.plan
    tags = {name: compiled.runbook.tag(name).description for name in plan.tags} | dict.fromkeys(plan.dimensions, "")
    return RunPlan(tags=tags, causes=list(plan.causes), flow=flow_of(plan, result) if result else None)

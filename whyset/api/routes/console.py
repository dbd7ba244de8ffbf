"""What the console's pages and its editor ask. It changes with them, so it is not in the OpenAPI document."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, JsonValue

from whyset.api.bodies import Body, RunbookName, RunbookText, Time
from whyset.api.dependencies import (
    Operator,
    ReleasesDep,
    ResolverDep,
    SettingsDep,
    SourceDep,
    StoreDep,
    Viewer,
)
from whyset.api.errors import problems_without_paths
from whyset.api.routes.runs import FoundRun
from whyset.api.routes.versions import Hash
from whyset.authoring.backtest import Backtest, Backtester
from whyset.common.errors import NotFoundError, WhysetError, did_you_mean
from whyset.executor.agent import Stuck
from whyset.executor.source import text_of
from whyset.planner.fetcher import Fetcher
from whyset.runbooks.compiler import PlanReport, needs_model
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runs.requests import request_for
from whyset.versions.format import load_version
from whyset.versions.resolver import Resolver
from whyset.versions.review import ReviewedLine, diff, reviewed_lines
from whyset.web.figures import Flow, HeatMap, Trend, flow_of, heat_map_of, trend_of
from whyset.web.markdown import markdown_tree

router = APIRouter(prefix="/console", include_in_schema=False)

_ROWS_SHOWN = 200


class RunPlan(BaseModel):
    tags: dict[str, str]
    """Each with its description, the main tag first."""
    causes: list[str]
    flow: Flow | None
    live_version: str | None


class Markdown(Body):
    text: str = Field(max_length=500_000)


class Chat(BaseModel):
    id: str
    thread_id: str
    """What `/ag-ui` knows it by."""
    title: str


@router.get("/chats")
def list_chats(caller: Viewer, store: StoreDep) -> list[Chat]:
    """The caller's latest threads that can go on over `/ag-ui`."""
    return [
        Chat(id=each.id, thread_id=each.label.removeprefix("ag-ui:"), title=each.title)
        for each in store.threads.of(caller.name, 200)
        if each.label and each.label.startswith("ag-ui:")
    ]


@router.post("/markdown")
def parse_markdown(_: Viewer, given: Markdown) -> list[JsonValue]:
    return markdown_tree(given.text)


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


@router.get("/runs/{id}/plan")
def get_run_plan(run: FoundRun, store: StoreDep, releases: ReleasesDep) -> RunPlan:
    compiled, result = load_version(store, run.version), store.runs.result(run.id)
    plan = compiled.plan
    tags = {name: compiled.runbook.tag(name).description for name in plan.tags} | dict.fromkeys(plan.dimensions, "")
    flow, live = flow_of(plan, result) if result else None, releases.live_version(compiled.runbook.full_name)
    return RunPlan(tags=tags, causes=list(plan.causes), flow=flow, live_version=live)


class Unsaved(Body):
    runbook: RunbookName | None = None
    text: RunbookText = Field(description="For a variant, its prompt.")

    def parsed(self, resolver: Resolver) -> Runbook:
        name, _, owner = (self.runbook or "").partition("@")
        return resolver.variant(name, self.text, owner) if owner else resolver.submitted(self.text, self.runbook)


class UnsavedOverTime(Unsaved):
    start: Time | None = None
    end: Time | None = None


class TagOfUnsaved(UnsavedOverTime):
    tag: str = Field(max_length=200)


class EditorView(BaseModel):
    name: str | None
    plan: PlanReport
    tags: list[str]
    lines: list[ReviewedLine] = []
    needs_model: bool = False


class Rows(BaseModel):
    columns: list[str]
    rows: list[list[str]]
    total: int
    staleness: str | None


class Difference(BaseModel):
    diff: str


@router.post("/reading")
def read_unsaved(unsaved: Unsaved, _: Operator, resolver: ResolverDep, settings: SettingsDep) -> EditorView:
    name, tags = None, []
    try:
        runbook = unsaved.parsed(resolver)
        name, tags = runbook.name, [tag.name for tag in runbook.tags]
        compiled = resolver.compile(runbook, ask_model=False)
        report, lines = PlanReport.of(compiled), reviewed_lines(compiled)
    except RunbookError as error:
        report, lines = PlanReport.failed(error), []
    report = replace(report, file="", problems=problems_without_paths(report.problems, settings))
    return EditorView(name=name, plan=report, tags=tags, lines=lines, needs_model=needs_model(report.problems))


@router.post("/rows")
def preview_tag(asked: TagOfUnsaved, _: Operator, resolver: ResolverDep, source: SourceDep) -> Rows:
    runbook = asked.parsed(resolver)
    if asked.tag not in (names := [tag.name for tag in runbook.tags]):
        raise NotFoundError(f"There is no tag {asked.tag}. {did_you_mean(asked.tag, names)}")
    request, tag = request_for(runbook, asked.start, asked.end), runbook.tag(asked.tag)
    fetcher = Fetcher(runbook, request.window, source)

    async def fetch() -> Rows:
        staleness = (await fetcher.data_of(tag)).stale or None
        if isinstance(table := await fetcher.rows_of(tag, None), Stuck):
            raise WhysetError(table.reason)
        rows = [[text_of(value)[:1_000] for value in row] for row in table.rows[:_ROWS_SHOWN]]
        return Rows(columns=list(table.columns), rows=rows, total=len(table.rows), staleness=staleness)

    return asyncio.run(fetch())


@router.post("/backtest")
def backtest_unsaved(
    asked: UnsavedOverTime,
    _: Operator,
    store: StoreDep,
    releases: ReleasesDep,
    resolver: ResolverDep,
    source: SourceDep,
) -> Backtest:
    new = resolver.compile(asked.parsed(resolver), ask_model=False)
    beside = releases.live_beside(new.runbook)
    old = resolver.resolve(beside.runbook if beside else new.runbook.name, "live")
    return Backtester(store, releases.load, source).run(old, new, start=asked.start, end=asked.end)


@router.get("/diff")
def compare_versions(_: Viewer, resolver: ResolverDep, old: Hash, new: Hash) -> Difference:
    return Difference(diff=diff(resolver.resolve(old, "stored"), resolver.resolve(new, "stored")))

"""What the editor asks about a text that is not saved."""

import asyncio
from dataclasses import replace

from fastapi import APIRouter
from pydantic import BaseModel, Field

from whyset.api.bodies import Body, Hash, RunbookName, RunbookText, Time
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
from whyset.authoring.backtest import Backtest, Backtester
from whyset.authoring.dry_run import dry_run
from whyset.authoring.thresholds import Threshold, thresholds_in
from whyset.common.errors import NotFoundError, WhysetError, did_you_mean
from whyset.executor.agent import Stuck
from whyset.executor.source import text_of
from whyset.i18n import Language
from whyset.planner.fetcher import Fetcher
from whyset.rules.problems import Problem
from whyset.runbooks.compiler import PlanReport, needs_model
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runs.requests import request_for
from whyset.versions.resolver import Resolver
from whyset.versions.review import ReviewedLine, diff, reviewed_lines

router = APIRouter()

_ROWS_SHOWN = 200


class Unsaved(Body):
    runbook: RunbookName | None = None
    text: RunbookText = Field(description="For a variant, its prompt.")
    reading: Hash | None = Field(default=None, description="The version whose reading of the prose it keeps.")

    def parsed(self, resolver: Resolver) -> Runbook:
        name, _, owner = (self.runbook or "").partition("@")
        written = resolver.variant(name, self.text, owner) if owner else resolver.submitted(self.text, self.runbook)
        return resolver.read_like(written, self.reading)


class Asked(Unsaved):
    language: Language | None = None
    ask_model: bool = False


class Corrected(Unsaved):
    sentence: int = Field(description="Its place among the sentences of prose, from 0.")
    notation: str = Field(max_length=20_000)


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
    thresholds: list[Threshold] = []
    timezone: str = "UTC"
    needs_model: bool = False
    reading: str | None = None
    """A stored version with this reading of the prose."""


class Rows(BaseModel):
    columns: list[str]
    rows: list[list[str]]
    total: int
    staleness: str | None


class Draft(BaseModel):
    version: str


class Difference(BaseModel):
    diff: str


@router.post("/reading")
def read_unsaved(asked: Asked, _: Operator, resolver: ResolverDep, settings: SettingsDep) -> EditorView:
    view = EditorView(name=None, plan=PlanReport(False, "", []), tags=[])
    try:
        runbook = asked.parsed(resolver)
        view.name, view.tags = runbook.name, [tag.name for tag in runbook.tags]
        view.timezone = runbook.timezone
        compiled = resolver.compile(runbook, ask_model=asked.ask_model)
        report, view.lines = PlanReport.of(compiled), reviewed_lines(compiled, asked.language)
        view.thresholds = thresholds_in(asked.text, compiled)
        if compiled.runbook.translation:
            view.reading = asked.reading if runbook.translation else resolver.stored_reading(compiled)
    except RunbookError as error:
        report = PlanReport.failed(error)
    view.plan = replace(report, file="", problems=problems_without_paths(report.problems, settings))
    view.needs_model = needs_model(report.problems)
    return view


@router.post("/correction")
def correct_reading(asked: Corrected, caller: Operator, resolver: ResolverDep) -> Draft:
    corrected = resolver.corrected(asked.parsed(resolver), asked.sentence, asked.notation, caller.name)
    return Draft(version=corrected.runbook.version)


@router.post("/dry-run")
def run_unsaved(
    asked: UnsavedOverTime, _: Operator, resolver: ResolverDep, source: SourceDep, settings: SettingsDep
) -> list[Problem]:
    try:
        compiled = resolver.compile(asked.parsed(resolver), ask_model=False)
        found = asyncio.run(dry_run(compiled, request_for(compiled.runbook, asked.start, asked.end), source))
    except RunbookError as error:
        return problems_without_paths(error.problems, settings)
    return problems_without_paths([*compiled.warnings, *found], settings)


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

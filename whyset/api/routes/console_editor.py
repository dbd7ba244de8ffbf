"""What the console's editor asks about text that is not saved. Nothing here calls a model or stores anything."""

import asyncio
from dataclasses import replace

from fastapi import APIRouter
from pydantic import BaseModel, Field

from whyset.api.bodies import Body, RunbookName, RunbookText, Time
from whyset.api.dependencies import Operator, ShelfDep, Viewer, WorkspaceDep
from whyset.api.local_paths import problems_without_paths
from whyset.api.routes.versions import Hash
from whyset.api.shelf import Shelf
from whyset.errors import NotFoundError, WhysetError, did_you_mean
from whyset.executor.thinking import Stuck
from whyset.planner.backtest.choosing import run_backtest
from whyset.planner.backtest.outcome import Backtest
from whyset.planner.gathering import Gatherer
from whyset.planner.plan_report import PlanReport
from whyset.planner.preparing import compile_known
from whyset.planner.prose import needs_model
from whyset.planner.review import ReviewedLine, diff, reviewed_lines
from whyset.planner.rows import text_of
from whyset.planner.running import request_for
from whyset.runbooks.model import Runbook, RunbookError
from whyset.steps import Journal

router = APIRouter(prefix="/console", include_in_schema=False)

_ROWS_SHOWN = 200


class Unsaved(Body):
    runbook: RunbookName | None = None
    text: RunbookText = Field(description="For a variant, its prompt.")

    def parsed(self, shelf: Shelf) -> Runbook:
        name, _, owner = (self.runbook or "").partition("@")
        return shelf.variant(name, self.text, owner) if owner else shelf.parse(self.text, self.runbook)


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
def read_unsaved(unsaved: Unsaved, _: Operator, shelf: ShelfDep, workspace: WorkspaceDep) -> EditorView:
    name, tags = None, []
    try:
        runbook = unsaved.parsed(shelf)
        name, tags = runbook.name, [tag.name for tag in runbook.tags]
        compiled = compile_known(workspace, runbook)
        report, lines = PlanReport.of(compiled), reviewed_lines(compiled)
    except RunbookError as error:
        report, lines = PlanReport.failed(error), []
    report = replace(report, file="", problems=problems_without_paths(report.problems, workspace.settings))
    return EditorView(name=name, plan=report, tags=tags, lines=lines, needs_model=needs_model(report.problems))


@router.post("/rows")
def preview_tag(asked: TagOfUnsaved, _: Operator, shelf: ShelfDep, workspace: WorkspaceDep) -> Rows:
    runbook = asked.parsed(shelf)
    if asked.tag not in (names := [tag.name for tag in runbook.tags]):
        raise NotFoundError(f"There is no tag {asked.tag}. {did_you_mean(asked.tag, names)}")
    request, tag = request_for(runbook, asked.start, asked.end), runbook.tag(asked.tag)
    gatherer = Gatherer.of(runbook, request, workspace.tools, Journal())

    async def fetch() -> Rows:
        staleness = await gatherer.staleness(tag)
        if isinstance(table := await gatherer.rows_of(tag, None), Stuck):
            raise WhysetError(table.reason)
        rows = [[text_of(value)[:1_000] for value in row] for row in table.rows[:_ROWS_SHOWN]]
        return Rows(columns=list(table.columns), rows=rows, total=len(table.rows), staleness=staleness)

    return asyncio.run(fetch())


@router.post("/backtest")
def backtest_unsaved(asked: UnsavedOverTime, _: Operator, shelf: ShelfDep, workspace: WorkspaceDep) -> Backtest:
    new = compile_known(workspace, asked.parsed(shelf))
    name = new.runbook.full_name if shelf.releases.lineage(new.runbook.full_name).live else new.runbook.name
    period = {"start": asked.start, "end": asked.end, "every": None}
    return run_backtest(workspace, new, shelf.releases.live(name), **period, limit=100, stored_only=False)


@router.get("/diff")
def compare_versions(_: Viewer, shelf: ShelfDep, old: Hash, new: Hash) -> Difference:
    releases = shelf.releases
    return Difference(diff=diff(*(releases.load(releases.find(each).version) for each in (old, new))))

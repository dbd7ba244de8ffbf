"""Runs: start, list, follow, cancel and rerun them."""

from collections.abc import AsyncIterable
from dataclasses import replace
from datetime import UTC
from difflib import get_close_matches
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, Header, Path, Query, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from whyset.api import views
from whyset.api.bodies import Body, Cursor, Limit, Page, Rules, RunbookName, TextOrNumber, Time
from whyset.api.dependencies import (
    Operator,
    ResolverDep,
    RunsDep,
    StoreDep,
    Viewer,
)
from whyset.api.errors import wrong_field
from whyset.common.serial import to_json
from whyset.common.steps import Step
from whyset.common.times import parse_time
from whyset.llm.settings import ModelSettings
from whyset.rules.result import Status
from whyset.runbooks.compiler import vocabulary_of
from whyset.runbooks.model import Runbook
from whyset.runs.history import corrected_result
from whyset.runs.requests import request_for
from whyset.scheduler.definitions import Length, Params
from whyset.store.runs import Run, RunState, Trigger
from whyset.store.store import Store

router = APIRouter(tags=["runs"])

Filters = Annotated[dict[str, list[TextOrNumber] | TextOrNumber], Field(max_length=50, examples=[{"isp": ["移动"]}])]
Investigate = Annotated[
    bool | None,
    Field(
        strict=True, description="Have a model test hypotheses about unexplained keys. Default: as the runbook says."
    ),
]
StepNumber = Annotated[int, Field(ge=0, le=2**31 - 1)]

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


class NewRun(Body):
    runbook: RunbookName
    start: Time | None = None
    end: Time | None = None
    window: Length | None = Field(
        default=None,
        examples=["15m"],
        description="A longer period is searched in such windows. Default: the runbook's.",
    )
    where: Filters | None = Field(default=None, description="Only keys with one of the values, in each dimension.")
    exclude: Filters | None = Field(default=None, description="No keys with any of these values.")
    rules: Rules | None = None
    params: Params = Field(default={})
    grouping: Literal["code", "model"] = Field(default="code", description="`model`: one tries too, and is checked.")
    summary: bool = Field(default=False, strict=True, description="Have a model write a summary.")
    investigate: Investigate = None


class Rerun(Body):
    version: Literal["same", "live"] = "same"
    investigate: Investigate = None


class RunPage(Page[views.Run]):
    pass


class StepList(BaseModel):
    items: list[Step]


def _found(
    _: Viewer,
    id: Annotated[str, Path(max_length=100, description="Its id, the start of it, or `last`.")],
    store: StoreDep,
) -> Run:
    return store.runs.find(id)


FoundRun = Annotated[Run, Depends(_found)]


@router.post("/runs", status_code=202)
def start_run(
    new: NewRun, caller: Operator, resolver: ResolverDep, runs: RunsDep, response: Response
) -> views.RunDetail:
    """Queue a diagnosis. It is stored before this answers, so a crash doesn't lose it."""
    if new.summary or new.grouping == "model" or new.investigate:
        ModelSettings.load().require(
            "`investigate`" if new.investigate else "`summary`" if new.summary else "`grouping`"
        )
    compiled = resolver.resolve(new.runbook, "remote", rules=new.rules).with_params(new.params)
    _require_dimensions(compiled.runbook, where=new.where, exclude=new.exclude)
    request = request_for(compiled.runbook, new.start, new.end, new.where, new.exclude, new.params, new.window)
    request = replace(request, grouping=new.grouping, summary=new.summary, investigate=new.investigate)
    return _accepted(runs.submit(compiled, request, caller.name), response)


@router.get("/runs")
def list_runs(
    _: Viewer,
    store: StoreDep,
    runbook: Annotated[str | None, Query(max_length=100)] = None,
    status: Status | None = None,
    state: RunState | None = None,
    trigger: Trigger | None = None,
    schedule_id: Annotated[str | None, Query(max_length=32)] = None,
    since: Annotated[str | None, Query(max_length=100, description="Made at or after this. UTC by default.")] = None,
    until: Annotated[str | None, Query(max_length=100, description="Made before this.")] = None,
    limit: Limit = 50,
    after: Cursor = None,
) -> RunPage:
    """Newest first, without their results."""
    items, following = store.runs.page(
        limit,
        after,
        runbook=runbook,
        status=status,
        state=state,
        trigger=trigger,
        schedule_id=schedule_id,
        since=None if since is None else parse_time(since, UTC, "since"),
        until=None if until is None else parse_time(until, UTC, "until"),
    )
    return RunPage(items=[views.Run.of(run) for run in items], next=following)


@router.get("/runs/{id}")
def get_run(run: FoundRun, store: StoreDep) -> views.RunDetail:
    """Its state, and once that is `done`, its result. A diagnosis that failed is `done` with the status `failed`."""
    return _detail(run, store)


@router.post("/runs/{id}/cancel")
def cancel_run(_: Operator, run: FoundRun, runs: RunsDep) -> views.RunDetail:
    """Stop a queued or running run. One that is done gives 409."""
    return views.RunDetail.of(runs.cancel(run.id))


@router.post("/runs/{id}/rerun", status_code=202)
def repeat_run(
    caller: Operator, run: FoundRun, runs: RunsDep, response: Response, asked: Rerun | None = None
) -> views.RunDetail:
    """A new run of the same window and filters, on the data as it is now. Its result says if its version isn't live."""
    asked = asked or Rerun()
    if asked.investigate:
        ModelSettings.load().require("`investigate`")
    again = runs.rerun(run.id, caller.name, live=asked.version == "live", investigate=asked.investigate)
    return _accepted(again, response)


@router.get("/runs/{id}/steps")
def list_steps(run: FoundRun, store: StoreDep, after: Annotated[StepNumber, Query()] = 0) -> StepList:
    """The think and act steps so far."""
    return StepList(items=store.runs.steps(run.id, after))


@router.get("/runs/{id}/events", response_class=EventSourceResponse)
async def follow_run(
    run: FoundRun,
    store: StoreDep,
    request: Request,
    last_event_id: Annotated[StepNumber | None, Header(description="Resume after this step.")] = None,
    after: Annotated[StepNumber, Query(description="The same, for clients that can't set a header.")] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """A `step` event for each step, with its number as the id; then `end`, with the run and its result."""
    runs = store.runs
    last, pause = after if last_event_id is None else last_event_id, _SHORTEST_PAUSE
    while not request.app.state.is_stopping:
        # The state is read before the steps, so that none is missed when a run ends between the two.
        for step in await run_in_threadpool(runs.steps, run.id, last):
            yield ServerSentEvent(event="step", id=str(step.number), raw_data=to_json(step))
            last, pause = step.number, _SHORTEST_PAUSE
        if run.finished_at:
            yield ServerSentEvent(event="end", raw_data=await run_in_threadpool(_as_json, run, store))
            return
        await anyio.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
        run = await run_in_threadpool(runs.find, run.id)


def _detail(run: Run, store: Store) -> views.RunDetail:
    result = corrected_result(store, run) if run.state == "done" else None
    return views.RunDetail.of(run).model_copy(update={"result": result})


def _as_json(run: Run, store: Store) -> str:
    return to_json(_detail(run, store))


def _accepted(run: Run, response: Response) -> views.RunDetail:
    response.headers["Location"] = f"/api/v1/runs/{run.id}"
    return views.RunDetail.of(run)


def _require_dimensions(runbook: Runbook, **filters: Filters | None) -> None:
    """As far as the runbook's text tells. Values, and the columns of a `SELECT *`, are checked when it runs."""
    words = vocabulary_of(runbook).dimensions
    for field, given in filters.items():
        for name, values in (given or {}).items():
            if not values:
                raise wrong_field(f"{field}.{name}", "Give at least one value")
            if words is not None and name not in {*words, runbook.key}:
                # Its SQL's words hold the columns, and much else that is not worth listing.
                likely = {word.casefold(): word for word in words if not word.isupper()}
                likely[runbook.key.casefold()] = runbook.key
                close = get_close_matches(name[:100].casefold(), likely, n=1)
                hint = f"Did you mean {likely[close[0]]}?" if close else "See `dimensions` in its front matter."
                raise wrong_field(f"{field}.{name}", f"This is not a dimension of {runbook.name}. {hint}")

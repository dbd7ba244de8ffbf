"""A run from its request to its result."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from whyset.bootstrap import Workspace
from whyset.common.errors import InputError
from whyset.common.serial import from_json
from whyset.common.steps import Journal, Step
from whyset.common.times import parse_time, window_between
from whyset.common.tracing import span
from whyset.executor.agent import Stuck
from whyset.executor.source import ClickHouseTools
from whyset.llm.records import ModelCall
from whyset.notifications.words import SchedulerWords
from whyset.planner.agent import FactListener, PlanningAgent
from whyset.planner.dimensions import Dimensions
from whyset.rules.facts import Facts
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import MAX_WINDOW, Runbook
from whyset.store.runs import Alerted, Request, Run
from whyset.versions.drafts import Drafts, offer_written_sql

Time = str | datetime | None
GivenFilters = Mapping[str, str | Sequence[str]] | None

MAX_FILTER_VALUES = 10_000
_CLOCK_SKEW = timedelta(minutes=1)

Where = dict[str, list[str]]


def request_for(
    runbook: Runbook, start: Time = None, end: Time = None, where: GivenFilters = None, exclude: GivenFilters = None
) -> Request:
    window = window_between(
        None if start is None else parse_time(start, runbook.zone, "start"),
        None if end is None else parse_time(end, runbook.zone, "end"),
        runbook.window,
        runbook.delay,
    )
    if window.end - window.start > MAX_WINDOW:
        raise InputError(
            f"The window, from {_local(window.start, runbook)} to {_local(window.end, runbook)}, is over the limit "
            f"of {MAX_WINDOW.days} days. Check its start and end."
        )
    return Request(window.start, window.end, listed_filters(where), listed_filters(exclude))


async def conduct(
    workspace: Workspace,
    compiled: CompiledRunbook,
    run: Run,
    tools: ClickHouseTools,
    journal: Journal,
    on_fact: FactListener,
    known: Facts | None = None,
) -> Result:
    """`known` holds the facts of subtasks that an interrupted attempt had finished."""
    runbook, request = compiled.runbook, run.request
    began = datetime.now(UTC)
    with span("run", {"whyset.run": run.id, "whyset.runbook": runbook.name, "whyset.version": runbook.version}):
        spent = [] if known is None else _model_calls(workspace.store.runs.steps(run.id))
        agent = PlanningAgent(
            compiled, request, tools, journal, on_fact, spent=spent, drafts=Drafts(workspace, runbook)
        )
        result = await agent.run(known)
        if any(fact.sql_by for fact in agent.facts.values()):
            result.draft_version = offer_written_sql(workspace, runbook, agent.facts)
            text = f"The model's SQL is kept as draft {result.draft_version}."
            journal.note("planner", "act", "draft", text, state="done", data={"version": result.draft_version})
    if request.start >= began and result.status == "normal":
        # Empty for want of data. Where the data's clock is ahead of ours, there are rows to go by.
        message = (
            f"The window has not begun: it starts at {_local(request.start, runbook)}, and it is now "
            f"{_local(began, runbook)} in {runbook.timezone}. A time without an offset is read in that zone: "
            "add one, such as +08:00, or set `timezone` in the runbook."
        )
        return failure_of(run, compiled, message)
    if request.end > began + _CLOCK_SKEW:
        result.warnings.append(
            f"The window ends in the future. Nothing is known of it after {_local(began, runbook)} {runbook.timezone}."
        )
    return _of_run(result, run, runbook.zone)


def failure_of(run: Run, compiled: CompiledRunbook | None, message: str) -> Result:
    """The result of a run that an error ended. `compiled` is None if its version could not be loaded."""
    result = Result("failed", message, runbook=run.runbook, version=run.version)
    if compiled:
        result.key, result.language, result.draft = compiled.runbook.key, compiled.language, compiled.draft
        result.main = compiled.plan.main
    return _of_run(result, run, compiled.runbook.zone if compiled else UTC)


def _of_run(result: Result, run: Run, zone: tzinfo) -> Result:
    request = run.request
    result.run, result.where, result.exclude = run.id, request.where, request.exclude
    result.start, result.end = request.start.astimezone(zone), request.end.astimezone(zone)
    return result


def _local(moment: datetime, runbook: Runbook) -> str:
    return f"{moment.astimezone(runbook.zone):%Y-%m-%d %H:%M}"


def _model_calls(steps: Sequence[Step]) -> list[ModelCall]:
    return [from_json(ModelCall, json.dumps(step.data["model_call"])) for step in steps if "model_call" in step.data]


def listed_filters(given: GivenFilters) -> dict[str, list[str]]:
    filters = {name: [values] if isinstance(values, str) else list(values) for name, values in (given or {}).items()}
    for name, values in filters.items():
        if not values:
            raise InputError(f"The filter on {name} has no value.")
        if len(values) > MAX_FILTER_VALUES:
            raise InputError(
                f"The filter on {name} has {len(values):,} values, over the limit of {MAX_FILTER_VALUES:,}. "
                "Filter by a coarser dimension."
            )
    return filters


def with_fitting_filters(
    request: Request, alerted: Alerted, dimensions: Dimensions | Stuck, words: SchedulerWords
) -> Request:
    """A person's unknown filter value is an error. An alert's must not cost the other alerts their verdicts, so its
    filter is dropped with a warning, and the run looks at more keys rather than fewer.
    """
    if isinstance(dimensions, Stuck):
        where: Where = {}
        warnings = [words("The alert's labels were not applied. {why}", why=dimensions.reason)]
    else:
        where, warnings = _fitting(alerted.labels, dimensions, words)
    return replace(request, where=where, alerted=replace(alerted, warnings=warnings))


def answer_alerts(result: Result, alerted: Alerted, words: SchedulerWords) -> None:
    """Something alerted, so whatever the main tag says, the result is not "normal"."""
    result.warnings += alerted.warnings
    if alerted.truncated:
        text = "The sender left out {count} {count:alert|alerts}, so the run is not limited to the keys that it named."
        result.warnings.append(words(text, count=alerted.truncated))
    if result.status == "failed":
        return
    result.not_reproduced = [key for key in alerted.keys if key not in result.verdicts]
    if result.status == "normal":
        result.status, result.message = "partial", words("The alert was not reproduced: the main tag is empty.")
        result.not_reproduced = result.not_reproduced or alerted.names


def _fitting(wanted: Where, dimensions: Dimensions, words: SchedulerWords) -> tuple[Where, list[str]]:
    where, warnings = {}, []
    for name in (name for name in wanted if name in dimensions.names):
        known = {value for values in dimensions.values(name).values() for value in values.split("\n")}
        if unknown := [value for value in wanted[name] if value not in known]:
            text = "The dimensions have no {name} = {values}, so the run is not filtered by {name}."
            warnings.append(words(text, name=name, values=_some(unknown)))
        else:
            where[name] = wanted[name]
    if not _passing(dimensions, where):
        where, warnings = {}, [*warnings, words("No key has all of the alert's labels, so the run is not filtered.")]
    return where, warnings


def _passing(dimensions: Dimensions, where: Where) -> frozenset[str]:
    return dimensions.keys.intersection(*(dimensions.matching(name, values) for name, values in where.items()))


def _some(values: Sequence[str]) -> str:
    return ", ".join(values[:10]) + (", …" if len(values) > 10 else "")

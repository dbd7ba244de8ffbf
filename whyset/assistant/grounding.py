"""Reads the runbooks that a question may be about, with their dimensions' values."""

from datetime import UTC, datetime

import anyio

from whyset.assistant.offline.pieces import lower
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.time_phrases import find_phrases
from whyset.assistant.offline.windows import UnclearTime, window_of
from whyset.common.steps import Journal
from whyset.common.times import Window, parse_time
from whyset.executor.agent import Stuck
from whyset.executor.source import TagSource
from whyset.llm.masking import Masker
from whyset.planner.agent import MAX_SIDE_BY_SIDE
from whyset.planner.dimensions import Dimensions
from whyset.planner.fetcher import Fetcher
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Runbook
from whyset.runbooks.non_sql import non_sql


def present(given: str | None, runbooks: list[CompiledRunbook]) -> datetime:
    """A time without an offset is in the runbooks' zone, or in UTC where they differ."""
    zones = {each.runbook.zone for each in runbooks}
    return parse_time(given, zones.pop() if len(zones) == 1 else UTC, "now") if given else datetime.now(UTC)


async def survey(
    data: TagSource, runbooks: list[CompiledRunbook], text: str, now: datetime, journal: Journal, masker: Masker
) -> list[Subject]:
    """Runbooks that share a dimensions query share its one run."""
    wanted = {each.runbook.name: (each.runbook, _window(each.runbook, text, now)) for each in runbooks}
    places = {
        name: (
            runbook.dimensions,
            runbook.key,
            window if "{" in runbook.dimensions or non_sql(runbook.dimensions) else None,
        )
        for name, (runbook, window) in wanted.items()
        if runbook.dimensions
    }
    found: dict[object, Dimensions | Stuck] = {}
    slots = anyio.Semaphore(MAX_SIDE_BY_SIDE)

    async def fetch(place: object, runbook: Runbook, window: Window) -> None:
        async with slots:
            found[place] = await Fetcher(runbook, window, data, journal, masker=masker).dimensions()

    async with anyio.create_task_group() as tasks:
        for place, name in {place: name for name, place in places.items()}.items():
            tasks.start_soon(fetch, place, *wanted[name])
    outcomes = [(each, found.get(places.get(each.runbook.name))) for each in runbooks]
    return [
        Subject(compiled, fault=outcome.reason) if isinstance(outcome, Stuck) else Subject(compiled, outcome)
        for compiled, outcome in outcomes
    ]


def _window(runbook: Runbook, text: str, now: datetime) -> Window:
    """A dimensions query may read the window, so that is needed before the question can be read in full."""
    try:
        return window_of(find_phrases(lower(text)), now, runbook.zone, runbook.window, runbook.delay)
    except UnclearTime:
        return Window(now - runbook.window, now)

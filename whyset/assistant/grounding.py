"""Reads the runbooks that a question may be about, with their dimensions' values."""

from datetime import UTC, datetime
from pathlib import Path

import anyio

from whyset.assistant.offline.pieces import lower
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.time_phrases import find_phrases
from whyset.assistant.offline.windows import UnclearTime, window_of
from whyset.bootstrap import Workspace
from whyset.common.errors import InputError
from whyset.common.steps import Journal
from whyset.common.times import Window, parse_time
from whyset.executor.agent import Stuck
from whyset.llm.masking import Masker
from whyset.planner.agent import MAX_SIDE_BY_SIDE
from whyset.planner.dimensions import Dimensions
from whyset.planner.fetcher import Gatherer
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Runbook
from whyset.versions.releases import Releases
from whyset.versions.resolver import prepare_known


def runnable(workspace: Workspace) -> tuple[list[CompiledRunbook], list[str]]:
    """The live runbooks and the files that run as drafts; and the names of the files that can't run."""
    faults = workspace.watcher.sync()
    live = [name for name, each in Releases(workspace).lineages().items() if each.live and "@" not in name]
    found = {name: prepare_known(workspace, name) for name in live}
    broken = []
    for path, entry in workspace.library.read_all().items() if faults else ():
        if str(path) not in faults:
            continue
        try:
            if not isinstance(entry, Runbook) or entry.name in found:
                raise faults[str(path)]
            found[entry.name] = prepare_known(workspace, entry.name)
        except InputError:
            broken.append(Path(path).name)
    return [found[name] for name in sorted(found)], broken


def present(given: str | None, runbooks: list[CompiledRunbook]) -> datetime:
    """A time without an offset is in the runbooks' zone, or in UTC where they differ."""
    zones = {each.runbook.zone for each in runbooks}
    return parse_time(given, zones.pop() if len(zones) == 1 else UTC, "now") if given else datetime.now(UTC)


async def survey(
    workspace: Workspace, runbooks: list[CompiledRunbook], text: str, now: datetime, journal: Journal, masker: Masker
) -> list[Subject]:
    """Runbooks that share a dimensions query share its one run."""
    wanted = {each.runbook.name: (each.runbook, _window(each.runbook, text, now)) for each in runbooks}
    places = {
        name: (runbook.dimensions, runbook.key, window if "{" in runbook.dimensions else None)
        for name, (runbook, window) in wanted.items()
        if runbook.dimensions
    }
    found: dict[object, Dimensions | Stuck] = {}
    slots = anyio.Semaphore(MAX_SIDE_BY_SIDE)

    async def fetch(place: object, runbook: Runbook, window: Window) -> None:
        async with slots:
            found[place] = await Gatherer(runbook, window, tools, journal, masker=masker).dimensions()

    tools = workspace.tools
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

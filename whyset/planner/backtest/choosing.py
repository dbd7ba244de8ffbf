"""Chooses the versions and the windows of a backtest from what a person asks."""

from whyset.errors import InputError
from whyset.planner.backtest.comparing import backtest
from whyset.planner.backtest.outcome import Backtest
from whyset.planner.backtest.windows import stored_windows, tiled_windows
from whyset.planner.compiling import CompiledRunbook
from whyset.planner.releases import Releases
from whyset.planner.workspace import Workspace
from whyset.runbooks.times import parse_duration, parse_time, window_between


def run_backtest(
    workspace: Workspace,
    new: CompiledRunbook,
    old: CompiledRunbook | None = None,
    *,
    start: str | None = None,
    end: str | None = None,
    every: str | None = None,
    limit: int = 100,
    stored_only: bool = False,
) -> Backtest:
    """With `start`, windows tile that period; otherwise they are those of stored runs."""
    runbook, store = new.runbook, workspace.store
    old = old or _predecessor(workspace, new)
    windows = stored_windows(store, runbook.name, limit)
    if start is not None:
        bounds = parse_time(start, runbook.zone, "start"), None if end is None else parse_time(end, runbook.zone, "end")
        latest = window_between(None, bounds[1], runbook.window, runbook.delay).end
        try:
            step = parse_duration(every) if every is not None else runbook.window
        except ValueError as error:
            raise InputError(f"every: {error}") from None
        if not step:
            raise InputError("every: it must be longer than nothing.")
        windows = tiled_windows(window_between(bounds[0], latest, step, runbook.delay), runbook.window, step, windows)
    elif end is not None or every is not None:
        raise InputError("`end` and `every` need a `start`.")
    elif not windows:
        raise InputError(f"No stored run of {runbook.name} found anything. Give a start, to replay the database.")
    return backtest(store, old, new, windows, None if stored_only else workspace.tools)


def _predecessor(workspace: Workspace, new: CompiledRunbook) -> CompiledRunbook:
    """The live version; or, where the new one is live already, the one before; or else the last one that ran."""
    releases, runbook = Releases(workspace), new.runbook
    lineages = releases.lineage(runbook.full_name), releases.lineage(runbook.name)
    versions = [act.version for lineage in lineages for act in (lineage.live, lineage.previous) if act]
    versions += [run.version for run in workspace.store.runs.latest(100, runbook.name)]
    for version in versions:
        if version != runbook.version:
            return releases.load(version)
    raise InputError(f"No other version of {runbook.name} is stored. Name one to compare with: a file or a hash.")

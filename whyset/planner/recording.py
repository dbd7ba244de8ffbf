"""Runs a diagnosis and keeps its record."""

from functools import partial

from whyset.planner.compiling import CompiledRunbook
from whyset.planner.running import conduct
from whyset.planner.workspace import Workspace
from whyset.rules.result import Result
from whyset.steps import Journal, StepListener
from whyset.store.runs import Request, Trigger


async def diagnose(
    workspace: Workspace,
    compiled: CompiledRunbook,
    request: Request,
    on_step: StepListener | None = None,
    trigger: Trigger = "cli",
) -> Result:
    """Steps and facts are stored as they come, so an interrupted run keeps its evidence."""
    runbook, store, tools = compiled.runbook, workspace.store, workspace.tools
    store.versions.keep(runbook.version, runbook.name, runbook.content)
    run = store.runs.create(runbook.name, runbook.version, request, trigger)
    journal = Journal([partial(store.runs.add_step, run.id), *filter(None, [on_step])])
    try:
        result = await conduct(workspace, compiled, run, tools, journal, partial(store.runs.add_fact, run.id))
    except BaseException:
        store.runs.cancel(run.id)
        raise
    store.runs.finish(run.id, result)
    return result

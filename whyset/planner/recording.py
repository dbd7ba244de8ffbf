"""Runs a diagnosis and keeps its record."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from whyset.planner.compiling import CompiledRunbook
from whyset.planner.running import conduct
from whyset.planner.workspace import Workspace
from whyset.rules.result import Result
from whyset.steps import Journal, StepListener
from whyset.store.runs import PULSE, Request, Runs, Trigger

logger = logging.getLogger(__name__)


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
        with _pulsing(store.runs, run.id):
            result = await conduct(workspace, compiled, run, tools, journal, partial(store.runs.add_fact, run.id))
    except BaseException:
        store.runs.cancel(run.id)
        raise
    store.runs.finish(run.id, result)
    return result


@contextmanager
def _pulsing(runs: Runs, run_id: str) -> Iterator[None]:
    """In a thread, since grouping many keys can hold up the event loop."""
    ended = threading.Event()

    def pulse() -> None:
        while not ended.wait(PULSE.total_seconds()):
            try:
                runs.pulse(run_id)
            except SQLAlchemyError:
                logger.warning("Run %s could not record that it is alive.", run_id)

    threading.Thread(target=pulse, name="whyset-pulse", daemon=True).start()
    try:
        yield
    finally:
        ended.set()

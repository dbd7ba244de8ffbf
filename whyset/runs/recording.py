"""Runs a diagnosis and keeps its record."""

import getpass
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from whyset.bootstrap import Workspace
from whyset.common.errors import WhysetError
from whyset.common.steps import Journal, StepListener
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.requests import conduct, failure_of
from whyset.store.runs import PULSE, Request, Runs, Trigger
from whyset.versions.format import keep_version

logger = logging.getLogger(__name__)


async def diagnose(
    workspace: Workspace,
    compiled: CompiledRunbook,
    request: Request,
    on_step: StepListener | None = None,
    trigger: Trigger = "cli",
    actor: str = "",
) -> Result:
    """Steps and facts are stored as they come, so an interrupted run keeps its evidence."""
    runbook, store, tools = compiled.runbook, workspace.store, workspace.tools
    keep_version(store, compiled)
    actor = actor or (_local_user() if trigger in ("cli", "python") else "")
    run = store.runs.create(runbook.name, runbook.version, request, trigger, actor)
    journal = Journal([partial(store.runs.add_step, run.id), *filter(None, [on_step])])
    try:
        with _pulsing(store.runs, run.id):
            result = await conduct(workspace, compiled, run, tools, journal, partial(store.runs.add_fact, run.id))
    except WhysetError as error:
        store.runs.finish(run.id, failure_of(run, compiled, str(error)))
        raise
    except BaseException:
        store.jobs.cancel(run.id)
        raise
    if not store.runs.finish(run.id, result):
        result.warnings.append(f"Run {run.id} was cancelled, so this result is not stored.")
    return result


def _local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user may have no name.
        return ""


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

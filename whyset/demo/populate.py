"""Puts the served demo to work. Its runs are queued like any others, so each verdict comes from the telemetry."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from whyset.demo.incidents import EARLIER
from whyset.planner.releases import Releases
from whyset.planner.workspace import Workspace
from whyset.runbooks.model import Runbook
from whyset.scheduler.definitions import Definition
from whyset.scheduler.service import Scheduler
from whyset.scheduler.webhooks import PlainAlert
from whyset.store.jobs import Order
from whyset.store.runs import Request

ACTOR = "whyset demo"
"""No token can have this name, so it marks the schedules that nobody has changed."""

logger = logging.getLogger(__name__)


@contextmanager
def populated(workspace: Workspace, scheduler: Scheduler, end: datetime) -> Iterator[None]:
    """An alert about the storm that the telemetry ends in, and the first time, schedules with their past runs.

    The schedules are paused on leaving: a `serve` on real data may be next to use this state.
    """
    if any(each.enabled for each in workspace.store.destinations.all()):
        logger.warning("The demo starts no runs of its own, because this WHYSET_HOME has destinations to notify.")
        yield
        return
    releases = Releases(workspace)
    releases.sync()
    shipped = {path.stem for path in workspace.library.folder.glob("*.md")}
    live = [releases.live(name).runbook for name, each in releases.lineages().items() if each.live and name in shipped]
    scheduled = {schedule.runbook for schedule in scheduler.schedules.all()}
    for runbook in live:
        for labels in runbook.alerts:
            scheduler.alerts.receive(PlainAlert(labels={**labels, "severity": "critical"}, starts_at=end), ACTOR)
    for runbook in live:
        if runbook.name not in scheduled:
            _schedule(workspace, scheduler, runbook, end)
    _enable(scheduler, {runbook.name for runbook in live})
    try:
        yield
    finally:
        _enable(scheduler, set())


def _schedule(workspace: Workspace, scheduler: Scheduler, runbook: Runbook, end: datetime) -> None:
    schedule = scheduler.schedules.create(Definition(runbook=runbook.name, every="5m"), ACTOR)
    for slot in sorted(incident.period(end)[0] + runbook.window for incident in EARLIER):
        request = Request(slot - runbook.window, slot, unattended=True)
        due = datetime.now(UTC)
        order = Order(
            runbook.name, runbook.version, request, "schedule", due, ACTOR, schedule_id=schedule.id, slot=slot
        )
        workspace.store.jobs.add(order)


def _enable(scheduler: Scheduler, runbooks: set[str]) -> None:
    for schedule in scheduler.schedules.all():
        if schedule.actor == ACTOR:
            scheduler.schedules.edit(schedule.id, {"enabled": schedule.runbook in runbooks}, ACTOR)

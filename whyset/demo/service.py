"""The demo at work, in a database of its own under `WHYSET_HOME`, whatever the other settings say."""

import json
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from whyset.bootstrap import Services
from whyset.common.errors import InputError
from whyset.common.settings import HomeSettings, RunSettings, SchedulerSettings, Settings
from whyset.demo import telemetry
from whyset.demo.incidents import EARLIER
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.mcp_servers.clickhouse.sandbox import on_engine_thread
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.runbooks.model import Runbook
from whyset.scheduler.definitions import Definition
from whyset.scheduler.service import Scheduler
from whyset.scheduler.webhooks import PlainAlert
from whyset.store.jobs import Order
from whyset.store.runs import Request

ACTOR = "whyset demo"
"""No token can have this name, so it marks the schedules that nobody has changed."""

logger = logging.getLogger(__name__)

AHEAD = timedelta(days=1)


class Demo:
    def __init__(self) -> None:
        self._home = HomeSettings.load().home
        self.data = self._home / "demo"
        self.runbooks = Path(__file__).parent / "runbooks"

    def services(self) -> Services:
        settings = Settings.model_construct(home=self._home, runbooks=self.runbooks)
        return Services(settings, ClickHouseSettings.embedded(self.data), RunSettings.model_construct())

    def load(self, ahead: timedelta | None = None) -> datetime:
        """Make telemetry with an alert storm that ends now, and quiet rows for the time `ahead`. Returns that end."""
        end = datetime.now(UTC).replace(second=0, microsecond=0)

        def fill() -> None:
            with closing(open_embedded(self.data)) as client:
                telemetry.load(client, end)
                if ahead:
                    telemetry.run_on(client, end, ahead)

        on_engine_thread(ClickHouseSettings.embedded(self.data), fill)
        return end


@contextmanager
def populated(services: Services, end: datetime) -> Iterator[None]:
    """An alert about the storm that the telemetry ends in, and the first time, schedules with their past runs.

    The schedules are paused on leaving: a `serve` on real data may be next to use this state.
    """
    if any(each.enabled for each in services.store.destinations.all()):
        logger.warning("The demo starts no runs of its own, because this WHYSET_HOME has destinations to notify.")
        yield
        return
    scheduler, shipped = services.scheduler, {path.stem for path in services.library.folder.glob("*.md")}
    live = [each.runbook for name, each in services.resolver.all_live().items() if name in shipped]
    scheduled = {schedule.runbook for schedule in scheduler.schedules.all()}
    for runbook in live:
        for labels in runbook.alerts:
            scheduler.alerts.receive(PlainAlert(labels={**labels, "severity": "critical"}, starts_at=end), ACTOR)
    for runbook in live:
        if runbook.name not in scheduled:
            _schedule(services, runbook, end)
    _enable(scheduler, {runbook.name for runbook in live})
    try:
        yield
    finally:
        _enable(scheduler, set())


def _schedule(services: Services, runbook: Runbook, end: datetime) -> None:
    schedule = services.scheduler.schedules.create(Definition(runbook=runbook.name, every="5m"), ACTOR)
    for slot in sorted(incident.period(end)[0] + runbook.window for incident in EARLIER):
        request = Request(slot - runbook.window, slot, unattended=True)
        due = datetime.now(UTC)
        order = Order(
            runbook.name, runbook.version, request, "schedule", due, ACTOR, schedule_id=schedule.id, slot=slot
        )
        services.store.jobs.add(order)


def _enable(scheduler: Scheduler, runbooks: set[str]) -> None:
    for schedule in scheduler.schedules.all():
        if schedule.actor == ACTOR:
            scheduler.schedules.edit(schedule.id, {"enabled": schedule.runbook in runbooks}, ACTOR)


@contextmanager
def open_demo() -> Iterator[Services]:
    """For `whyset serve --demo`. Its runs are queued like any others, so each verdict comes from the telemetry."""
    demo = Demo()
    own = {"runbooks": demo.runbooks, "database_url": None, "mcp_url": None}
    settings = Settings.load().model_copy(update=own)
    alone = SchedulerSettings.load().model_copy(update={"redis_url": None})
    with Services(settings, ClickHouseSettings.embedded(demo.data), alone) as services:
        _refuse_real_schedules(services)
        with populated(services, demo.load(AHEAD)):
            yield services


def _refuse_real_schedules(services: Services) -> None:
    """They would fire on the demo's data, and their failures would go to real chat groups."""
    own = {path.stem for path in services.library.folder.glob("*.md")}
    for schedule in services.store.schedules.all():
        name = json.loads(schedule.definition)["runbook"] or f"a {schedule.kind}"
        if schedule.next_slot and name.partition("@")[0] not in own:
            raise InputError(f"This WHYSET_HOME has a schedule for {name}. Give the demo a WHYSET_HOME of its own.")

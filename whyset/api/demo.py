"""`whyset serve --demo`: the demo's data and runbooks in one process, whatever the settings say of other places."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from string import Template

from whyset.demo import telemetry
from whyset.demo.populate import populated
from whyset.demo.workspace import Demo
from whyset.errors import InputError
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.planner.workspace import Workspace
from whyset.scheduler.service import Scheduler
from whyset.scheduler.settings import SchedulerSettings
from whyset.settings import Settings

AHEAD = timedelta(days=1)


@contextmanager
def open_demo() -> Iterator[tuple[Workspace, Scheduler]]:
    demo = Demo()
    own = {"runbooks": demo.runbooks, "database_url": None, "mcp_url": None}
    settings = Settings.load().model_copy(update=own)
    with Workspace(settings, clickhouse=ClickHouseSettings.embedded(demo.data)) as workspace:
        _refuse_real_schedules(workspace)
        _run_on(demo, end := demo.load())
        scheduler = Scheduler(workspace, SchedulerSettings.load().model_copy(update={"redis_url": None}))
        with populated(workspace, scheduler, end):
            yield workspace, scheduler


def _refuse_real_schedules(workspace: Workspace) -> None:
    """They would fire on the demo's data, and their failures would go to real chat groups."""
    own = {path.stem for path in workspace.library.folder.glob("*.md")}
    for schedule in workspace.store.schedules.all():
        if schedule.next_slot and (name := json.loads(schedule.definition)["runbook"]).partition("@")[0] not in own:
            raise InputError(f"This WHYSET_HOME has a schedule for {name}. Give the demo a WHYSET_HOME of its own.")


def _run_on(demo: Demo, end: datetime) -> None:
    """Metrics for the day to come, in which the storm plays out. Without them "now" would be stale in two minutes."""
    first, last = int(end.timestamp()) + 60, int((end + AHEAD).timestamp())
    parameters = {"first": first, "last": last, "changes": telemetry._changes(end)}
    minutes = "\n" + telemetry._read("minutes")
    with closing(open_embedded(demo.data)) as client:
        for script in telemetry._SCRIPTS:
            for statement in telemetry._read(script).removesuffix(";\n").split(";\n"):
                if "$minutes" in statement:
                    client.command(Template(statement).substitute(minutes=minutes), parameters=parameters)

"""`whyset serve --demo`: the demo's data and runbooks in one process, whatever the settings say of other places."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from whyset.demo.populate import populated
from whyset.demo.workspace import Demo
from whyset.errors import InputError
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
        end = demo.load(AHEAD)
        scheduler = Scheduler(workspace, SchedulerSettings.load().model_copy(update={"redis_url": None}))
        with populated(workspace, scheduler, end):
            yield workspace, scheduler


def _refuse_real_schedules(workspace: Workspace) -> None:
    """They would fire on the demo's data, and their failures would go to real chat groups."""
    own = {path.stem for path in workspace.library.folder.glob("*.md")}
    for schedule in workspace.store.schedules.all():
        if schedule.next_slot and (name := json.loads(schedule.definition)["runbook"]).partition("@")[0] not in own:
            raise InputError(f"This WHYSET_HOME has a schedule for {name}. Give the demo a WHYSET_HOME of its own.")

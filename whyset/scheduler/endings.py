"""Who follows a key's trouble to its end: a schedule's runs, further looks at its alert, its sender, or nobody."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from whyset.common.settings import NotificationSettings
from whyset.notifications.closing import enqueue_resolved, enqueue_unwatched
from whyset.notifications.pipeline import enqueue_for_run
from whyset.rules.result import Result
from whyset.runs.requests import listed_filters
from whyset.scheduler.definitions import read_definition
from whyset.store.alerts import Episode, ended_episodes, first_heard, look_again_at
from whyset.store.key_states import tracked_as
from whyset.store.runs import Run
from whyset.store.schedules import definitions_due, running_definitions

_SOON = timedelta(hours=1)
FIRST_LOOK = timedelta(seconds=30)


def notify_of_run(connection: Connection, run: Run, result: Result, settings: NotificationSettings) -> None:
    enqueue_for_run(connection, run, result, settings)
    if run.trigger == "alert":
        _plan_next_look(connection, run, result)
    # A short alert is over before its run is, and a schedule may be gone before its last run is done.
    if run.trigger == "alert" and (ended := ended_episodes(connection, run.runbook, [run.id])):
        tell_of_ended_alerts(connection, run.runbook, ended, datetime.now(UTC))
    elif run.schedule_id and run.schedule_id not in running_definitions(connection):
        release_unwatched(connection, tracked_as(run.runbook, run.request.params))


def tell_of_ended_alerts(connection: Connection, runbook: str, ended: Sequence[Episode], now: datetime) -> None:
    """Unless a schedule looks soon: its runs prove recoveries, and its next would undo one announced too early."""
    if not any(_watches_all(each, runbook) for each in definitions_due(connection, now + _SOON)):
        enqueue_resolved(connection, runbook, ended, now)


def release_unwatched(connection: Connection, runbook: str) -> None:
    """After a schedule is deleted, paused or changed. What was left to it would otherwise stay open for ever."""
    running = running_definitions(connection)
    if any(_watches_all(each, runbook) for each in running.values()):
        return
    now = datetime.now(UTC)
    own = [each for each, fault in map(read_definition, running.values()) if each.tracked == runbook and not fault]
    enqueue_unwatched(
        connection, runbook, [(listed_filters(each.where), listed_filters(each.exclude)) for each in own], now
    )
    enqueue_resolved(connection, runbook, [], now)


def _plan_next_look(connection: Connection, run: Run, result: Result) -> None:
    """Soon for an alert that is not explained yet, since its data may be on the way; and less often as it ages."""
    now, window = datetime.now(UTC), run.request.end - run.request.start
    age = now - (first_heard(connection, run.id) or now)
    if result.status == "diagnosed" and not result.not_reproduced:
        if any(_watches_all(each, run.runbook) for each in definitions_due(connection, now + _SOON)):
            return
        pause = window
    else:
        pause = min(age, window)
    look_again_at(connection, run.id, now + min(max(pause, age / 4, FIRST_LOOK), _SOON))


def _watches_all(stored: str, runbook: str) -> bool:
    definition, fault = read_definition(stored)
    return definition.tracked == runbook and not (fault or definition.where or definition.exclude)

"""Closes keys that no run will clear: their alerts are over, or no schedule watches them any more."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from sqlalchemy import Connection, select

from whyset.common.serial import from_json
from whyset.common.settings import NotificationSettings
from whyset.incidents.tracking import Tracker
from whyset.notifications.announcing import Announcer
from whyset.notifications.message import Notice
from whyset.notifications.state import resolve
from whyset.rules.result import Result
from whyset.store.alerts import Episode, ended_episodes, ended_since, firing_episodes, key_named, keys_found
from whyset.store.incidents import Ending, read_followed
from whyset.store.key_states import (
    KeyState,
    lock_runbook,
    read_keys,
    write_keys,
)
from whyset.store.runs import Run, read_runs, results

Filters = dict[str, list[str]]


def enqueue_resolved(connection: Connection, runbook: str, just_ended: Sequence[Episode], now: datetime) -> None:
    """Tells of the keys whose alerts are all over, on their sender's word. Calling it again adds nothing."""
    lock_runbook(connection, runbook)
    states, seen_by = _open_keys(connection, runbook, now)
    if not (
        states := [
            state for state in states if state.seen.run in seen_by and seen_by[state.seen.run].trigger == "alert"
        ]
    ):
        return
    alerts = _AlertedKeys(connection, runbook, states, now)
    # Those that ended earlier count too: another alert may have held their keys until now.
    ended = [*just_ended, *ended_episodes(connection, runbook, {state.seen.run for state in states})]
    over, at = alerts.keys_of(ended), min(now, max((each.resolved_at or now for each in ended), default=now))
    alerts.close([state for state in states if state.key in over and state.key not in alerts.firing], [], at)


def enqueue_unwatched(
    connection: Connection, runbook: str, watched: Sequence[tuple[Filters, Filters]], now: datetime
) -> None:
    """For the keys that a schedule saw last. `watched` are the `where` and `exclude` of the schedules that remain."""
    lock_runbook(connection, runbook)
    states, seen_by = _open_keys(connection, runbook, now)
    left = {
        run.id
        for run in seen_by.values()
        if run.trigger == "schedule" and (run.request.where, run.request.exclude) not in watched
    }
    if not (states := [state for state in states if state.seen.run in left]):
        return
    alerts = _AlertedKeys(connection, runbook, states, now)
    ended = alerts.keys_of(ended_since(connection, runbook, min(state.since for state in states)))
    # One whose alert still fires is left to that alert's end.
    handed_over = [state for state in states if state.key in alerts.firing]
    for state in handed_over:
        state.seen = replace(state.seen, run=alerts.firing[state.key])
    write_keys(connection, handed_over)
    states = [state for state in states if state.key not in alerts.firing]
    alerts.close(
        [state for state in states if state.key in ended], [state for state in states if state.key not in ended], now
    )


def _open_keys(connection: Connection, runbook: str, now: datetime) -> tuple[list[KeyState], dict[str, Run]]:
    """With the runs that saw them last."""
    states = [state for state in read_keys(connection, runbook, now).values() if state.wrong or state.told]
    return states, {run.id: run for run in read_runs(connection, {state.seen.run for state in states})}


class _AlertedKeys:
    """Which keys a runbook's alerts stand for, and closing keys that no run will clear."""

    def __init__(self, connection: Connection, runbook: str, states: list[KeyState], now: datetime) -> None:
        self._connection, self._runbook, self._now = connection, runbook, now
        self._result_of = cache(self._read_result)
        self._latest = self._result_of(max(state.seen for state in states).run) or Result("failed")
        episodes = firing_episodes(connection, runbook, now)
        self.firing = {key: each.runs[runbook] for each in episodes for key in self.keys_of([each])}
        """With the run that each one's alert started."""

    def keys_of(self, episodes: Sequence[Episode]) -> set[str]:
        """An alert stands for the key that it names, or else for all that its runs found."""
        named = [
            (key_named(each.labels, self._latest.key_parts or [self._latest.key]), each.runs[self._runbook])
            for each in episodes
        ]
        return {key for key, _ in named if key}.union(
            *map(partial(keys_found, self._connection), {run for key, run in named if not key})
        )

    def close(self, resolved: list[KeyState], unwatched: list[KeyState], at: datetime) -> None:
        connection, runbook, now = self._connection, self._runbook, self._now
        if not (states := [*resolved, *unwatched]):
            return
        latest, settings = (
            self._result_of(max(state.seen for state in states).run) or self._latest,
            NotificationSettings.load(),
        )
        endings: dict[str, Ending] = {state.key: "resolved" for state in resolved}
        endings |= {state.key: "unwatched" for state in unwatched}
        # A sender resolves an alert whose series has gone, too.
        silent = {state.key: state.no_data for state in resolved if state.no_data}
        for state in states:
            resolve(state, now)
        tracker = Tracker(runbook, read_followed(connection, runbook), settings)
        tracker.end(endings, at)
        announcer = Announcer(connection, runbook, tracker, states, settings, now)
        for route in announcer.routes:
            notice = Notice("recovered", runbook, latest.run, language=latest.language, key=latest.key)
            briefing = announcer.brief(route, notice, states if route.destination.every_run else None)
            briefing.finish(latest)
            notice.no_data = {key: silent[key] for key in notice.recovered if key in silent} | notice.no_data
            announcer.send(briefing, None, at, by_alert=bool(resolved), endings=endings)
        announcer.finish()

    def _read_result(self, run: str) -> Result | None:
        body = self._connection.scalar(select(results.c.body).where(results.c.run_id == run))
        return from_json(Result, body) if body else None

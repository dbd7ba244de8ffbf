"""Closes keys that no run will clear: their alerts are over, or no schedule watches them any more."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import Connection, select

from whyset.common.serial import from_json, to_json
from whyset.notifications.message import Notice
from whyset.notifications.routing import Briefing, routes_for
from whyset.notifications.state import resolve
from whyset.rules.result import Result
from whyset.store.alerts import Episode, ended_episodes, ended_since, firing_episodes, key_named
from whyset.store.destinations import read_destinations
from whyset.store.key_states import (
    KeyState,
    lock_runbook,
    read_keys,
    write_keys,
)
from whyset.store.outbox import add_delivery, new_delivery_id
from whyset.store.runs import Run, results, run_from, runs
from whyset.store.silences import read_silences

# Alertmanager never resolves an alert that is silenced there. It only stops repeating it.
_FORGOTTEN_AFTER = timedelta(days=1)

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
    over = alerts.keys_of([*just_ended, *ended_episodes(connection, runbook, {state.seen.run for state in states})])
    alerts.close([state for state in states if state.key in over and state.key not in alerts.firing], [])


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
        [state for state in states if state.key in ended], [state for state in states if state.key not in ended]
    )


def _open_keys(connection: Connection, runbook: str, now: datetime) -> tuple[list[KeyState], dict[str, Run]]:
    """With the runs that saw them last."""
    states = [state for state in read_keys(connection, runbook, now).values() if state.wrong or state.told]
    rows = connection.execute(select(runs).where(runs.c.id.in_({state.seen.run for state in states})))
    return states, {row.id: run_from(row) for row in rows}


class _AlertedKeys:
    """Which keys a runbook's alerts stand for, and closing keys that no run will clear."""

    def __init__(self, connection: Connection, runbook: str, states: list[KeyState], now: datetime) -> None:
        self._connection, self._runbook, self._now = connection, runbook, now
        self._result_of = cache(self._read_result)
        self._latest = self._result_of(max(state.seen for state in states).run) or Result("failed")
        episodes = firing_episodes(connection, runbook, now - _FORGOTTEN_AFTER)
        self.firing = {key: each.runs[runbook] for each in episodes for key in self.keys_of([each])}
        """With the run that each one's alert started."""

    def keys_of(self, episodes: Sequence[Episode]) -> set[str]:
        """An alert stands for the key that it names, or else for all that its run found."""
        named = [
            (key_named(each.labels, self._latest.key_parts or [self._latest.key]), each.runs[self._runbook])
            for each in episodes
        ]
        found = filter(None, map(self._result_of, {run for key, run in named if not key}))
        return {key for key, _ in named if key}.union(*([*each.verdicts, *each.not_reproduced] for each in found))

    def close(self, resolved: list[KeyState], unwatched: list[KeyState]) -> None:
        connection, runbook, now = self._connection, self._runbook, self._now
        if not (states := [*resolved, *unwatched]):
            return
        latest = self._result_of(max(state.seen for state in states).run) or self._latest
        silences, dropped = read_silences(connection, now), {state.key for state in unwatched}
        silent = {state.key: state.no_data for state in resolved if state.no_data}
        for state in states:
            resolve(state, now)
        for route in routes_for(runbook, read_destinations(connection)):
            notice = Notice("recovered", runbook, latest.run, language=latest.language, key=latest.key)
            briefing = Briefing(route, notice, delivery_id := new_delivery_id(), silences, set())
            for state in states:
                briefing.consider(state)
            told, notice.recovered = set(notice.recovered), []
            notice.resolved, notice.unwatched = sorted(told - dropped), sorted(told & dropped)
            # A sender resolves an alert whose series has gone, too.
            notice.no_data = {key: gap for key, gap in silent.items() if key in told}
            if notice.unwatched or notice.no_data:
                notice.event = "changed"
            if told:
                about = {"runbook": runbook, "event": notice.event, "body": to_json(notice)}
                add_delivery(connection, delivery_id, route.destination, run=None, **about, now=now)
        write_keys(connection, states)

    def _read_result(self, run: str) -> Result | None:
        body = self._connection.scalar(select(results.c.body).where(results.c.run_id == run))
        return from_json(Result, body) if body else None

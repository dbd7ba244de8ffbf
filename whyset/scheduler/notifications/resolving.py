"""Ends what alerts began, for keys that no schedule will look at again. It takes the sender's word, and says so."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import Connection, select

from whyset.rules.result import Result
from whyset.scheduler.definitions import read_definition
from whyset.scheduler.notifications.notice import Notice
from whyset.scheduler.notifications.routing import Briefing, routes_for
from whyset.scheduler.notifications.tracking import resolve
from whyset.scheduler.webhooks import key_named
from whyset.serial import from_json, to_json
from whyset.store.alerts import Episode, ended_episodes, firing_episodes
from whyset.store.destinations import read_destinations
from whyset.store.key_states import KeyState, lock_runbook, read_keys, write_keys
from whyset.store.outbox import add_delivery, new_delivery_id
from whyset.store.runs import results, runs
from whyset.store.schedules import definitions_due
from whyset.store.silences import read_silences

_SOON = timedelta(hours=1)
# Alertmanager never resolves an alert that is silenced there. It only stops repeating it.
_FORGOTTEN_AFTER = timedelta(days=1)


def enqueue_resolved(connection: Connection, runbook: str, just_ended: Sequence[Episode], now: datetime) -> None:
    """Tells of the keys whose alerts are all over. Calling it again adds nothing."""
    if _has_schedule(connection, runbook, now):
        return
    lock_runbook(connection, runbook)

    @cache
    def result_of(run: str) -> Result | None:
        body = connection.scalar(select(results.c.body).where(results.c.run_id == run))
        return from_json(Result, body) if body else None

    states = _last_seen_on_alert(connection, runbook, now)
    if not states or not (latest := result_of(max(state.seen for state in states).run)):
        return

    def keys_of(episodes: Sequence[Episode]) -> set[str]:
        """An alert stands for the key that it names, or else for all that its run found."""
        named = [(key_named(each.labels, latest.key), each.runs[runbook]) for each in episodes]
        found = filter(None, map(result_of, {run for key, run in named if not key}))
        return {key for key, _ in named if key}.union(*([*each.verdicts, *each.not_reproduced] for each in found))

    # Those that ended earlier count too: another alert may have held their keys until now.
    ended = keys_of([*just_ended, *ended_episodes(connection, runbook, {state.seen.run for state in states})])
    over = ended - keys_of(firing_episodes(connection, runbook, now - _FORGOTTEN_AFTER))
    if states := [state for state in states if state.key in over]:
        for state in states:
            resolve(state, now)
        _tell(connection, runbook, states, result_of(max(state.seen for state in states).run) or latest, now)
        write_keys(connection, states)


def _last_seen_on_alert(connection: Connection, runbook: str, now: datetime) -> list[KeyState]:
    states = [state for state in read_keys(connection, runbook, now).values() if state.wrong or state.told]
    query = select(runs.c.id).where(runs.c.id.in_({state.seen.run for state in states}), runs.c.trigger == "alert")
    on_alert = set(connection.scalars(query))
    return [state for state in states if state.seen.run in on_alert]


def _has_schedule(connection: Connection, runbook: str, now: datetime) -> bool:
    """Its runs prove recoveries from the data, and its next would undo one that was announced too early."""
    coming = map(read_definition, definitions_due(connection, now + _SOON))
    return any(each.runbook == runbook and not (fault or each.where or each.exclude) for each, fault in coming)


def _tell(connection: Connection, runbook: str, states: list[KeyState], latest: Result, now: datetime) -> None:
    silences = read_silences(connection, now)
    for route in routes_for(runbook, read_destinations(connection)):
        notice = Notice("recovered", runbook, latest.run, language=latest.language, key=latest.key)
        briefing = Briefing(route, notice, delivery_id := new_delivery_id(), silences, set())
        for state in states:
            briefing.consider(state)
        notice.resolved, notice.recovered = sorted(notice.recovered), []
        if notice.resolved:
            about = {"runbook": runbook, "event": notice.event, "body": to_json(notice)}
            add_delivery(connection, delivery_id, route.destination, run=None, **about, now=now)

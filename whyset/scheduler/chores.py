"""Schedules that poll for alerts or send reports. Both wait for queries, so a worker does them and beat does not."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain, takewhile

from sqlalchemy import Connection

from whyset.common.errors import WhysetError
from whyset.common.serial import to_json
from whyset.common.times import Window, parse_duration
from whyset.incidents.periods import PeriodReport, report_on
from whyset.notifications.pipeline import enqueue_period
from whyset.runs.service import RunService
from whyset.scheduler.definitions import Definition, read_definition
from whyset.scheduler.polling import Poller
from whyset.scheduler.schedules import tell_of_stoppage
from whyset.store.reports import add_report
from whyset.store.schedules import Firing, Kind, StoredSchedule
from whyset.store.store import Store
from whyset.versions.resolver import Resolver

# Doing either twice is harmless, so a lease only says how soon a dead worker's chore is taken over.
_LEASES: dict[Kind, timedelta] = {"poll": timedelta(seconds=20), "report": timedelta(minutes=5)}

Outcome = tuple[datetime, Callable[[Connection], object]]
"""How far it is done, and what to store along with that."""


class Chores:
    def __init__(self, store: Store, resolver: Resolver, runs: RunService, poller: Poller) -> None:
        self._store, self._resolver, self._runs, self._poller = store, resolver, runs, poller

    def do(self, kind: Kind, now: datetime | None = None) -> None:
        """All that are due. One round makes up for any slots that were missed."""
        schedules, now = self._store.schedules, now or datetime.now(UTC)
        while kind in schedules.kinds_due(now) and (stored := schedules.claim(kind, now, _LEASES[kind])):
            (definition, fault), first = read_definition(stored.definition), stored.next_slot or now
            if fault:
                continue
            *_, slot = takewhile(lambda each: each <= now, chain([first], definition.slots(first)))
            following = next(definition.slots(slot), None)
            try:
                done = self._poll(stored, definition, now) if kind == "poll" else self._report(stored, definition, slot)
                schedules.settle(stored, Firing([], following), *done)
            except WhysetError as error:
                schedules.settle(stored, Firing([], following, 1, str(error)), None, partial(_tell, stored, str(error)))

    def _poll(self, stored: StoredSchedule, definition: Definition, now: datetime) -> Outcome:
        self._poller.poll(stored, definition, now)
        return now, lambda _: None

    def _report(self, stored: StoredSchedule, definition: Definition, slot: datetime) -> Outcome:
        """Each takes up where the last one ended. The first is as long as the wait for the second."""
        start = stored.done_at or slot - (next(definition.slots(slot), slot + timedelta(days=1)) - slot)
        period = Window(slot - parse_duration(definition.window) if definition.window else start, slot)
        report = report_on(
            self._store,
            self._resolver,
            [definition.runbook] if definition.runbook else [],
            period,
            partial(self._runs.diagnose, trigger="report", actor=stored.actor),
            definition.timezone,
            definition.language,
        )
        return slot, partial(_send, report, definition.destinations)


def _send(report: PeriodReport, destinations: list[str], connection: Connection) -> None:
    add_report(connection, report.id, to_json(report))
    enqueue_period(connection, report, destinations)


def _tell(stored: StoredSchedule, error: str, connection: Connection) -> None:
    if not stored.error:
        tell_of_stoppage(connection, stored, error)

"""Schedules. Each keeps its next slot, which moves on in the transaction that queues the run."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Column, Connection, Engine, Integer, String, Table, Text, delete, exists, insert, select, update

from whyset.common.errors import NotFoundError
from whyset.store.changes import ChangeKind, note_change
from whyset.store.jobs import Order, enqueue
from whyset.store.runs import Run, jobs, runs
from whyset.store.schema import Moment, metadata, taking_turns

schedules = Table(
    "schedules",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("definition", Text, nullable=False),
    Column("next_slot", Moment, index=True),
    Column("missed", Integer, nullable=False),
    Column("error", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class StoredSchedule:
    id: str
    definition: str
    next_slot: datetime | None
    """None while it is paused."""
    missed: int
    error: str
    actor: str
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True)
class Firing:
    """What became of a schedule's slots up to now."""

    orders: list[Order]
    next_slot: datetime | None
    missed: int = 0
    error: str = ""


Revision = tuple[str, datetime | None]
"""A definition, and the next slot under it."""
AfterChange = Callable[[Connection, StoredSchedule], None]
"""Called with the schedule as it was, in the transaction that changes it."""


class Schedules:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, definition: str, next_slot: datetime | None, actor: str, schedule_id: str | None) -> StoredSchedule:
        """Given an id, it adds nothing the second time."""
        now, schedule_id = datetime.now(UTC), schedule_id or secrets.token_hex(6)
        row = {"id": schedule_id, "definition": definition, "next_slot": next_slot, "actor": actor}
        with taking_turns(self._engine, "schedules") as connection:
            if not _exists(connection, schedule_id):
                connection.execute(insert(schedules).values(**row, missed=0, error="", created_at=now, updated_at=now))
                _audit(connection, "create_schedule", schedule_id, actor, definition)
            return _get(connection, schedule_id)

    def get(self, schedule_id: str) -> StoredSchedule:
        with self._engine.connect() as connection:
            return _get(connection, schedule_id)

    def all(self) -> list[StoredSchedule]:
        with self._engine.connect() as connection:
            return [StoredSchedule(*row) for row in connection.execute(select(schedules).order_by("created_at"))]

    def revise(
        self, schedule_id: str, revision: Callable[[StoredSchedule], Revision], actor: str, then: AfterChange
    ) -> StoredSchedule:
        with taking_turns(self._engine, "schedules") as connection:
            before = _get(connection, schedule_id)
            definition, next_slot = revision(before)
            changes = {"definition": definition, "next_slot": next_slot, "error": "", "actor": actor}
            connection.execute(
                update(schedules).filter_by(id=schedule_id).values(**changes, updated_at=datetime.now(UTC))
            )
            _audit(connection, "edit_schedule", schedule_id, actor, definition)
            then(connection, before)
            return _get(connection, schedule_id)

    def remove(self, schedule_id: str, actor: str, then: AfterChange) -> None:
        with taking_turns(self._engine, "schedules") as connection:
            before = _get(connection, schedule_id)
            connection.execute(delete(schedules).filter_by(id=before.id))
            _audit(connection, "delete_schedule", schedule_id, actor, before.definition)
            then(connection, before)

    def any_due(self, now: datetime) -> bool:
        with self._engine.connect() as connection:
            return bool(connection.scalar(select(exists().where(schedules.c.next_slot <= now))))

    def fire(
        self,
        now: datetime,
        overdue: datetime,
        decide: Callable[[StoredSchedule], Firing],
        on_new_error: Callable[[Connection, StoredSchedule, str], None],
    ) -> list[Run]:
        """All in one transaction, so that runs of one slot appear together and can share their queries.

        A schedule waits while a run of its own that was due before `overdue` has found no worker.
        """
        backlog = select(jobs.c.run_id).join(runs).where(runs.c.schedule_id == schedules.c.id, runs.c.state == "queued")
        due = select(schedules).where(schedules.c.next_slot <= now, ~backlog.where(jobs.c.ready_at < overdue).exists())
        queued = []
        with taking_turns(self._engine, "schedules") as connection:
            for schedule in [StoredSchedule(*row) for row in connection.execute(due)]:
                firing = decide(schedule)
                queued += [enqueue(connection, order) for order in firing.orders if not _has_run(connection, order)]
                if firing.error and firing.error != schedule.error:
                    on_new_error(connection, schedule, firing.error)
                moved = {"next_slot": firing.next_slot, "missed": schedule.missed + firing.missed}
                connection.execute(update(schedules).filter_by(id=schedule.id).values(**moved, error=firing.error))
        return queued


def definitions_due(connection: Connection, by: datetime) -> list[str]:
    return list(connection.scalars(select(schedules.c.definition).where(schedules.c.next_slot <= by)))


def running_definitions(connection: Connection) -> dict[str, str]:
    """By id, of the schedules that are not paused."""
    query = select(schedules.c.id, schedules.c.definition).where(schedules.c.next_slot.is_not(None))
    return {row.id: row.definition for row in connection.execute(query)}


def _exists(connection: Connection, schedule_id: str) -> bool:
    return bool(connection.scalar(select(schedules.c.id).filter_by(id=schedule_id)))


def _audit(connection: Connection, kind: ChangeKind, schedule_id: str, actor: str, definition: str) -> None:
    note_change(connection, str(json.loads(definition).get("runbook", "")), kind, schedule_id, actor, definition)


def _has_run(connection: Connection, order: Order) -> bool:
    """An edit on a host whose clock is behind can bring a slot round again."""
    return bool(connection.scalar(select(runs.c.id).filter_by(schedule_id=order.schedule_id, slot=order.slot)))


def _get(connection: Connection, schedule_id: str) -> StoredSchedule:
    query = select(schedules).filter_by(id=schedule_id)
    if not schedule_id.isalnum() or (row := connection.execute(query).first()) is None:
        raise NotFoundError(f"There is no schedule “{schedule_id}”.")
    return StoredSchedule(*row)

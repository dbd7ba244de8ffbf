"""Schedules. Each keeps its next slot, which moves on in the transaction that queues the run."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Engine,
    Integer,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from whyset.common.errors import NotFoundError
from whyset.store.changes import ChangeKind, note_change
from whyset.store.jobs import Order, enqueue
from whyset.store.runs import Run, jobs, runs
from whyset.store.schema import Moment, metadata, taking_turns

Kind = Literal["run", "poll", "report"]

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
    # Beat only queues runs. A worker does the other kinds, under a lease.
    Column("kind", String(16), nullable=False, server_default="run"),
    Column("leased_until", Moment),
    Column("done_at", Moment),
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
    kind: Kind = "run"
    leased_until: datetime | None = None
    done_at: datetime | None = None
    """Of a poll, the last that succeeded. Of a report, the end of the last period."""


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
        row = {
            "id": schedule_id,
            "definition": definition,
            "next_slot": next_slot,
            "actor": actor,
            "kind": _kind_of(definition),
        }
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
            changes = {
                "definition": definition,
                "next_slot": next_slot,
                "error": "",
                "actor": actor,
                "kind": _kind_of(definition),
            }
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

    def kinds_due(self, now: datetime) -> set[Kind]:
        with self._engine.connect() as connection:
            return set(connection.scalars(select(schedules.c.kind).where(_is_free(now)).distinct()))

    def claim(self, kind: Kind, now: datetime, lease: timedelta) -> StoredSchedule | None:
        first = select(schedules).where(schedules.c.kind == kind, _is_free(now)).order_by("next_slot").limit(1)
        with taking_turns(self._engine, "schedules") as connection:
            if row := connection.execute(first).first():
                connection.execute(update(schedules).filter_by(id=row.id).values(leased_until=now + lease))
        return StoredSchedule(*row) if row else None

    def settle(
        self, claimed: StoredSchedule, firing: Firing, done_at: datetime | None, also: Callable[[Connection], object]
    ) -> None:
        """Once for a slot, however many have worked on it. What `also` writes is stored with that, or neither is."""
        moved = {"next_slot": firing.next_slot, "missed": claimed.missed + firing.missed, "error": firing.error}
        change = update(schedules).filter_by(id=claimed.id, next_slot=claimed.next_slot)
        with taking_turns(self._engine, "schedules") as connection:
            if connection.execute(
                change.values(**moved, leased_until=None, done_at=done_at or claimed.done_at)
            ).rowcount:
                also(connection)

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
        due, queued = due.filter_by(kind="run"), []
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
    return list(
        connection.scalars(select(schedules.c.definition).filter_by(kind="run").where(schedules.c.next_slot <= by))
    )


def running_definitions(connection: Connection) -> dict[str, str]:
    """By id, of the schedules that make runs and are not paused."""
    query = (
        select(schedules.c.id, schedules.c.definition).filter_by(kind="run").where(schedules.c.next_slot.is_not(None))
    )
    return {row.id: row.definition for row in connection.execute(query)}


def _is_free(now: datetime) -> ColumnElement[bool]:
    return (schedules.c.next_slot <= now) & (schedules.c.leased_until.is_(None) | (schedules.c.leased_until <= now))


def _kind_of(definition: str) -> str:
    return str(json.loads(definition).get("kind", "run"))


def _exists(connection: Connection, schedule_id: str) -> bool:
    return bool(connection.scalar(select(schedules.c.id).filter_by(id=schedule_id)))


def _audit(connection: Connection, kind: ChangeKind, schedule_id: str, actor: str, definition: str) -> None:
    note_change(connection, str(json.loads(definition).get("runbook") or ""), kind, schedule_id, actor, definition)


def _has_run(connection: Connection, order: Order) -> bool:
    """An edit on a host whose clock is behind can bring a slot round again."""
    return bool(connection.scalar(select(runs.c.id).filter_by(schedule_id=order.schedule_id, slot=order.slot)))


def _get(connection: Connection, schedule_id: str) -> StoredSchedule:
    query = select(schedules).filter_by(id=schedule_id)
    if not schedule_id.isalnum() or (row := connection.execute(query).first()) is None:
        raise NotFoundError(f"There is no schedule “{schedule_id}”.")
    return StoredSchedule(*row)

"""Messages that wait to be sent, and the log of those that were."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from sqlalchemy import (
    Column,
    Connection,
    Engine,
    Index,
    Integer,
    String,
    Table,
    Text,
    delete,
    func,
    insert,
    select,
    update,
)

from whyset.common.errors import ConflictError, NotFoundError
from whyset.store.destinations import Destination
from whyset.store.schema import Moment, metadata, upsert

DeliveryState = Literal["pending", "sent", "failed"]

deliveries = Table(
    "deliveries",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    # No foreign keys: the log outlives a destination, and a waiting message its run.
    Column("destination", String(32), nullable=False),
    Column("destination_name", String(100), nullable=False),
    Column("run", String(32)),
    Column("runbook", String(100), nullable=False),
    Column("event", String(16), nullable=False),
    Column("state", String(16), nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("body", Text, nullable=False),
    Column("incident", String(32)),
    Index(None, "run"),
    Index(None, "state", "number"),
    Index(None, "destination", "number"),
    sqlite_autoincrement=True,
)

# One row for each URL. Holding it is both the lease on a message and the service's rate limit.
lanes = Table(
    "lanes",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("holder", String(32), nullable=False),
    Column("free_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class Delivery:
    number: int
    id: str
    destination: str
    destination_name: str
    run: str | None
    runbook: str
    event: str
    state: DeliveryState
    attempts: int
    error: str | None
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None
    incident: str | None = None


@dataclass(frozen=True)
class DeliveryClaim:
    delivery: Delivery
    body: str
    holder: str


_ENTRY = [deliveries.c[each.name] for each in fields(Delivery)]
_PENDING = deliveries.c.state == "pending"


def new_delivery_id() -> str:
    return secrets.token_hex(16)


def add_delivery(
    connection: Connection,
    delivery_id: str,
    destination: Destination,
    *,
    run: str | None,
    runbook: str,
    event: str,
    body: str,
    now: datetime,
    incident: str | None = None,
) -> None:
    to = {"incident": incident, "id": delivery_id, "destination": destination.id, "destination_name": destination.name}
    waiting = {"state": "pending", "attempts": 0, "created_at": now, "due_at": now}
    connection.execute(
        insert(deliveries), {**to, **waiting, "run": run, "runbook": runbook, "event": event, "body": body}
    )


def has_deliveries(connection: Connection, run: str) -> bool:
    return connection.scalar(select(deliveries.c.id).where(deliveries.c.run == run).limit(1)) is not None


def failed_among(connection: Connection, ids: Collection[str]) -> set[str]:
    query = select(deliveries.c.id).where(deliveries.c.id.in_(ids), deliveries.c.state == "failed")
    return set(connection.scalars(query)) if ids else set()


class Outbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def due(self, now: datetime) -> list[Delivery]:
        """Each destination's oldest waiting message, so that a recovery never overtakes its alert. Tests go apart."""
        queues = (deliveries.c.destination, deliveries.c.event == "test")
        heads = select(func.min(deliveries.c.number)).where(_PENDING).group_by(*queues)
        query = select(*_ENTRY).where(deliveries.c.number.in_(heads), deliveries.c.due_at <= now)
        with self._engine.connect() as connection:
            return [Delivery(*row) for row in connection.execute(query.order_by(deliveries.c.number))]

    def claim(self, delivery_id: str, lane: str, now: datetime, until: datetime) -> DeliveryClaim | None:
        """None if the lane is in use or resting, or if another worker has dealt with the message."""
        held = {"holder": secrets.token_hex(8), "free_at": until}
        attempt = update(deliveries).where(deliveries.c.id == delivery_id, _PENDING, deliveries.c.due_at <= now)
        # The lease is on the message too, since an edit of the destination's URL changes its lane.
        attempt = attempt.values(attempts=deliveries.c.attempts + 1, due_at=until)
        with self._engine.connect() as connection:
            take = upsert(connection, lanes).values(id=lane, **held)
            take = take.on_conflict_do_update(index_elements=["id"], set_=held, where=lanes.c.free_at <= now)
            if not connection.scalar(take.returning(lanes.c.id)):
                return None
            if not (row := connection.execute(attempt.returning(*_ENTRY, deliveries.c.body)).first()):
                return None
            connection.commit()
        return DeliveryClaim(Delivery(*row[:-1]), row.body, str(held["holder"]))

    def record(
        self, claim: DeliveryClaim, state: DeliveryState, error: str | None, at: datetime, free_at: datetime
    ) -> None:
        """`at` is when a pending message is due again, or when any other was finished."""
        change = update(deliveries).where(deliveries.c.id == claim.delivery.id)
        if state != "sent":
            # A worker that outlasted its lease must not undo the work of the one that took over.
            change = change.where(_PENDING, deliveries.c.attempts == claim.delivery.attempts)
        when = {"due_at" if state == "pending" else "finished_at": at}
        with self._engine.begin() as connection:
            connection.execute(update(lanes).where(lanes.c.holder == claim.holder).values(free_at=free_at))
            connection.execute(change.values(state=state, error=error, **when))

    def hold_up(self, delivery_id: str, reason: str) -> None:
        """Says why a message waits, and counts no attempt."""
        untold = (deliveries.c.id == delivery_id) & _PENDING & deliveries.c.error.is_distinct_from(reason)
        with self._engine.begin() as connection:
            connection.execute(update(deliveries).where(untold).values(error=reason))

    def abandon(self, destination_id: str, reason: str, now: datetime) -> None:
        waiting = update(deliveries).where(deliveries.c.destination == destination_id, _PENDING)
        with self._engine.begin() as connection:
            connection.execute(waiting.values(state="failed", error=reason, finished_at=now))

    def body_of(self, delivery_id: str) -> str:
        with self._engine.connect() as connection:
            return str(connection.scalar(select(deliveries.c.body).where(deliveries.c.id == delivery_id)))

    def retry(self, delivery_id: str, body: str, now: datetime) -> Delivery:
        failed = update(deliveries).where(deliveries.c.id == delivery_id, deliveries.c.state == "failed")
        with self._engine.begin() as connection:
            changed = connection.execute(
                failed.values(state="pending", body=body, due_at=now, finished_at=None)
            ).rowcount
        found = self.find(delivery_id)
        if not changed:
            raise ConflictError(f"Only a failed delivery can be tried again, and this one is {found.state}.")
        return found

    def find(self, delivery_id: str) -> Delivery:
        with self._engine.connect() as connection:
            row = connection.execute(select(*_ENTRY).where(deliveries.c.id == delivery_id)).first()
        if not row:
            raise NotFoundError("There is no delivery with this id.")
        return Delivery(*row)

    def latest(self, limit: int, before: int | None = None, **equal: str | None) -> list[Delivery]:
        """Newest first. `equal` filters by the columns that it names."""
        query = select(*_ENTRY).where(*(deliveries.c[name] == value for name, value in equal.items() if value))
        if before is not None:
            query = query.where(deliveries.c.number < before)
        with self._engine.connect() as connection:
            return [
                Delivery(*row) for row in connection.execute(query.order_by(deliveries.c.number.desc()).limit(limit))
            ]

    def troubles(self, since: datetime) -> tuple[int, int]:
        """How many messages were given up since then, and how many wait after an error."""
        failed = (deliveries.c.state == "failed") & (deliveries.c.finished_at >= since)
        counts = func.count().filter(failed), func.count().filter(_PENDING, deliveries.c.error.is_not(None))
        with self._engine.connect() as connection:
            given_up, waiting = connection.execute(select(*counts).where(deliveries.c.state != "sent")).one()
        return given_up, waiting

    def prune(self, before: datetime) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(deliveries).where(~_PENDING, deliveries.c.finished_at < before))

"""When each worker and beat was last alive."""

from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Column, Engine, String, Table, delete, insert, select, update

from whyset.store.schema import Moment, metadata

ProcessKind = Literal["worker", "beat"]

heartbeats = Table(
    "heartbeats",
    metadata,
    Column("process", String(32), primary_key=True),
    Column("role", String(16), nullable=False),
    Column("seen_at", Moment, nullable=False),
)


class Heartbeats:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def mark(self, process: str, role: ProcessKind) -> None:
        now = datetime.now(UTC)
        with self._engine.begin() as connection:
            marked = connection.execute(update(heartbeats).where(heartbeats.c.process == process).values(seen_at=now))
            if not marked.rowcount:
                connection.execute(insert(heartbeats).values(process=process, role=role, seen_at=now))

    def seen(self, role: ProcessKind) -> list[datetime]:
        """One time for each process, the latest first."""
        query = select(heartbeats.c.seen_at).where(heartbeats.c.role == role).order_by(heartbeats.c.seen_at.desc())
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def prune(self, before: datetime) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(heartbeats).where(heartbeats.c.seen_at < before))

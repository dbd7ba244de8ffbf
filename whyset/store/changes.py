"""Who changed a schedule or a silence, and how. Rows are only added, in the transaction that makes the change."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Column, Connection, Engine, Integer, String, Table, Text, insert, select

from whyset.store.schema import Moment, metadata

ChangeKind = Literal["create_schedule", "edit_schedule", "delete_schedule", "create_silence", "end_silence"]

changes = Table(
    "changes",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("runbook", String(100), nullable=False),
    Column("kind", String(32), nullable=False),
    Column("subject", String(32), nullable=False),
    Column("actor", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("at", Moment, nullable=False),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Change:
    number: int
    runbook: str
    kind: ChangeKind
    subject: str
    """The id of the schedule or the silence."""
    actor: str
    note: str
    """As JSON: what it was set to, or what was removed."""
    at: datetime


def note_change(connection: Connection, runbook: str, kind: ChangeKind, subject: str, actor: str, note: str) -> None:
    row = {"runbook": runbook, "kind": kind, "subject": subject, "actor": actor, "note": note}
    connection.execute(insert(changes).values(**row, at=datetime.now(UTC)))


class Changes:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def history(self, runbook: str | None = None) -> list[Change]:
        """Oldest first."""
        query = select(changes).order_by(changes.c.number)
        with self._engine.connect() as connection:
            rows = connection.execute(query if runbook is None else query.where(changes.c.runbook == runbook))
            return [Change(**row._asdict()) for row in rows]

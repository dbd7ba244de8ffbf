"""Times during which nothing is said of a runbook, a key or a cause."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Column, Connection, Engine, String, Table, Text, delete, insert, select

from whyset.common.errors import NotFoundError
from whyset.common.serial import from_json, to_json
from whyset.store.changes import note_change
from whyset.store.schema import Moment, metadata

silences = Table(
    "silences",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("until", Moment, nullable=False),
    Column("body", Text, nullable=False),
)


@dataclass(frozen=True)
class Silence:
    """It covers what matches all the fields that it gives. A runbook covers its variants, and a part its keys."""

    until: datetime
    actor: str
    runbook: str | None = None
    keys: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    note: str = ""
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    def covers(self, runbook: str, key: str | None = None, cause: str | None = None) -> bool:
        return (
            self.runbook in (None, runbook, runbook.partition("@")[0])
            and (not self.keys or (key is not None and not {key, *key.split(" / ")}.isdisjoint(self.keys)))
            and (not self.causes or cause in self.causes)
        )


def read_silences(connection: Connection, now: datetime) -> list[Silence]:
    """Those in force, the first to end first."""
    query = select(silences.c.body).where(silences.c.until > now).order_by(silences.c.until)
    return [from_json(Silence, body) for body in connection.scalars(query)]


class Silences:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def in_force(self) -> list[Silence]:
        with self._engine.connect() as connection:
            return read_silences(connection, datetime.now(UTC))

    def add(self, silence: Silence) -> Silence:
        with self._engine.begin() as connection:
            connection.execute(insert(silences), {"id": silence.id, "until": silence.until, "body": to_json(silence)})
            note_change(
                connection, silence.runbook or "", "create_silence", silence.id, silence.actor, to_json(silence)
            )
        return silence

    def remove(self, silence_id: str, actor: str = "") -> None:
        with self._engine.begin() as connection:
            body = connection.scalar(delete(silences).where(silences.c.id == silence_id).returning(silences.c.body))
            if body is None:
                raise NotFoundError("There is no silence with this id.")
            note_change(connection, from_json(Silence, body).runbook or "", "end_silence", silence_id, actor, body)

    def prune(self, before: datetime) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(silences).where(silences.c.until < min(before, datetime.now(UTC))))

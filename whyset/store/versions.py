"""Runbook versions, which are immutable and named by a hash, and the audit trail from which the live one follows."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Column, Engine, ForeignKey, Index, Integer, String, Table, Text, func, insert, select
from sqlalchemy.exc import IntegrityError

from whyset.common.errors import NotFoundError
from whyset.store.schema import Moment, SharedLock, metadata, upsert

versions = Table(
    "versions",
    metadata,
    Column("version", String(64), primary_key=True),
    Column("runbook", String(100), nullable=False),
    Column("content", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

ActKind = Literal["file", "save", "draft", "approve", "reject", "rollback", "retire"]

acts = Table(
    "acts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("runbook", String(100), nullable=False),
    Column("kind", String(16), nullable=False),
    Column("version", ForeignKey("versions.version"), nullable=False),
    Column("source", String(64), nullable=False),
    Column("based_on", String(64)),
    Column("actor", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Index(None, "runbook", "number"),
    sqlite_autoincrement=True,
)

sources = Table(
    "sources", metadata, Column("source", String(64), primary_key=True), Column("text", Text, nullable=False)
)

# What each host's copy of a runbook's file held when it was last followed.
copies = Table(
    "copies",
    metadata,
    Column("place", String(64), primary_key=True),
    Column("source", String(64), nullable=False),
    Column("changed_at", Moment, nullable=False),
)


class Versions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def keep(self, version: str, runbook: str, content: str) -> None:
        with suppress(IntegrityError), self._engine.begin() as connection:
            if not connection.scalar(select(versions.c.version).where(versions.c.version == version)):
                row = {"version": version, "runbook": runbook, "content": content, "created_at": datetime.now(UTC)}
                connection.execute(insert(versions), row)

    def content(self, version: str) -> str:
        with self._engine.connect() as connection:
            content: str | None = connection.scalar(select(versions.c.content).where(versions.c.version == version))
        if content is None:
            raise NotFoundError(f"There is no runbook version {version}.")
        return content


@dataclass(frozen=True)
class Act:
    number: int
    runbook: str
    kind: ActKind
    version: str
    source: str
    """The hash of what a person wrote, before any model added to it."""
    based_on: str | None
    actor: str
    note: str
    at: datetime


class Acts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.lock = SharedLock(engine, "acts")

    def add(
        self,
        runbook: str,
        kind: ActKind,
        version: str,
        source: str,
        actor: str,
        *,
        note: str = "",
        based_on: str | None = None,
    ) -> Act:
        row = {"runbook": runbook, "kind": kind, "version": version, "source": source, "based_on": based_on}
        added = insert(acts).values(**row, actor=actor, note=note.replace("\0", ""), at=datetime.now(UTC))
        with self._engine.begin() as connection:
            return Act(**connection.execute(added.returning(acts)).one()._asdict())

    def history(self, runbook: str | None = None) -> list[Act]:
        """Oldest first."""
        query = select(acts).order_by(acts.c.number)
        with self._engine.connect() as connection:
            rows = connection.execute(query if runbook is None else query.where(acts.c.runbook == runbook))
            return [Act(**row._asdict()) for row in rows]

    def latest_number(self) -> int:
        with self._engine.connect() as connection:
            return connection.scalar(select(func.max(acts.c.number))) or 0

    def source_at(self, place: str) -> str | None:
        with self._engine.connect() as connection:
            source: str | None = connection.scalar(select(copies.c.source).where(copies.c.place == place))
        return source

    def keep_source_at(self, place: str, source: str) -> None:
        seen = {"source": source, "changed_at": datetime.now(UTC)}
        with self._engine.begin() as connection:
            added = upsert(connection, copies).values(place=place, **seen)
            connection.execute(added.on_conflict_do_update(index_elements=["place"], set_=seen))

    def keep_text(self, source: str, text: str) -> None:
        # As JSON, since PostgreSQL's text can't hold a NUL.
        kept = {"text": json.dumps(text, ensure_ascii=False)}
        with self._engine.begin() as connection:
            added = upsert(connection, sources).values(source=source, **kept)
            connection.execute(added.on_conflict_do_update(index_elements=["source"], set_=kept))

    def text(self, source: str) -> str:
        with self._engine.connect() as connection:
            return str(json.loads(connection.scalar(select(sources.c.text).where(sources.c.source == source)) or '""'))

"""Runbook versions: immutable, and named by a hash of their content."""

from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import Column, Engine, String, Table, Text, insert, select
from sqlalchemy.exc import IntegrityError

from whyset.errors import NotFoundError
from whyset.store.schema import Moment, metadata

versions = Table(
    "versions",
    metadata,
    Column("version", String(64), primary_key=True),
    Column("runbook", String(100), nullable=False),
    Column("content", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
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

"""Reports for periods, as they were made."""

from datetime import UTC, datetime

from sqlalchemy import Column, Connection, Engine, Integer, String, Table, Text, delete, insert, select

from whyset.common.errors import NotFoundError
from whyset.store.schema import Moment, metadata

reports = Table(
    "reports",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("created_at", Moment, nullable=False),
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,
)


def add_report(connection: Connection, report_id: str, body: str) -> None:
    connection.execute(insert(reports).values(id=report_id, created_at=datetime.now(UTC), body=body))


class Reports:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, report_id: str, body: str) -> None:
        with self._engine.begin() as connection:
            add_report(connection, report_id, body)

    def body_of(self, report_id: str) -> str:
        with self._engine.connect() as connection:
            body = connection.scalar(select(reports.c.body).filter_by(id=report_id)) if report_id.isalnum() else None
        if body is None:
            raise NotFoundError("There is no report with this id.")
        return str(body)

    def latest(self, limit: int, before: int | None = None) -> list[tuple[int, str]]:
        """Numbers and bodies, newest first."""
        query = select(reports.c.number, reports.c.body).order_by(reports.c.number.desc()).limit(limit)
        with self._engine.connect() as connection:
            rows = connection.execute(query if before is None else query.where(reports.c.number < before))
            return [(number, body) for number, body in rows]

    def prune(self, before: datetime) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(reports).where(reports.c.created_at < before))

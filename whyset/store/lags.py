"""How late each table's rows usually arrive, as runs have seen it."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median_low

from sqlalchemy import Column, Engine, String, Table, Text, select

from whyset.common.serial import from_json, to_json
from whyset.store.schema import metadata, upsert

_KEPT = 15

lags = Table("lags", metadata, Column("id", String(64), primary_key=True), Column("body", Text, nullable=False))


@dataclass
class Lag:
    reach: datetime
    """How far the table's rows had come at the last look."""
    seconds: float
    peaks: list[float] = field(default_factory=list)
    """How far behind it was each time before more came. A stall, however long, is only one of them."""


class Lags:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def usual(self, table: str) -> timedelta | None:
        lag = self._find(table)
        return timedelta(seconds=median_low(lag.peaks)) if lag and len(lag.peaks) > 1 else None

    def reach(self, table: str) -> datetime | None:
        lag = self._find(table)
        return lag.reach if lag else None

    def note(self, table: str, reach: datetime, now: datetime) -> None:
        """Two workers may note at once. One sample is then lost, which does no harm."""
        before = self._find(table)
        peaks = [*before.peaks, *[before.seconds] * (reach > before.reach)] if before else []
        body = to_json(Lag(reach, (now - reach).total_seconds(), peaks[-_KEPT:]))
        with self._engine.begin() as connection:
            added = upsert(connection, lags).values(id=_id(table), body=body)
            connection.execute(added.on_conflict_do_update(index_elements=["id"], set_={"body": body}))

    def _find(self, table: str) -> Lag | None:
        with self._engine.connect() as connection:
            body = connection.scalar(select(lags.c.body).where(lags.c.id == _id(table)))
        return from_json(Lag, body) if body else None


def _id(table: str) -> str:
    return hashlib.sha256(table.encode()).hexdigest()

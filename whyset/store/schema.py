"""What all tables share, and how processes take turns at them. A change to any table needs a migration."""

import fcntl
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from zlib import crc32

from sqlalchemy import (
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    Engine,
    MetaData,
    Table,
    TypeDecorator,
    func,
    literal,
    select,
    text,
    tuple_,
)
from sqlalchemy.dialects import postgresql, sqlite

from whyset.common.errors import InputError

EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# PostgreSQL ends a transaction whose process has frozen or lost its network, which would else keep its locks for ever.
END_IF_IDLE = func.set_config("idle_in_transaction_session_timeout", "30s", True)


class Moment(TypeDecorator[datetime]):
    """An aware time. It is kept in UTC without a zone, because SQLite has no zones."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def next_of(moment: datetime, number: int) -> str:
    """The cursor of a list that is ordered by a time and then a number."""
    return f"{(moment - EPOCH) // _TICK}-{number}"


def older_than(after: str, moment: ColumnElement[Any], number: ColumnElement[Any]) -> ColumnElement[bool]:
    if not (cursor := re.fullmatch(r"([0-9]{1,17})-([0-9]{1,10})", after)) or int(cursor[2]) >= 2**31:
        raise InputError("after: give the `next` of the page before, unchanged.")
    return tuple_(moment, number) < tuple_(literal(EPOCH + int(cursor[1]) * _TICK, Moment), literal(int(cursor[2])))


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def take_turn(connection: Connection, subject: str) -> None:
    """Begins a transaction once no other on the same subject runs."""
    if connection.dialect.name == "sqlite":
        connection.execute(text("BEGIN IMMEDIATE"))
    else:
        connection.execute(select(END_IF_IDLE, func.pg_advisory_xact_lock(crc32(f"whyset {subject}".encode()))))


@contextmanager
def taking_turns(engine: Engine, subject: str) -> Iterator[Connection]:
    with engine.begin() as connection:
        take_turn(connection, subject)
        yield connection


class SharedLock:
    """For work of several transactions. One thread holds it, among all the processes that share the database."""

    def __init__(self, engine: Engine, subject: str) -> None:
        self._engine = engine
        self._subject = subject
        self._threads = threading.RLock()
        self._is_held = False

    @contextmanager
    def held(self) -> Iterator[None]:
        """Its holder may take it again."""
        with self._threads, ExitStack() as taken:
            if not self._is_held:
                self._take(taken)
                self._is_held = True
                taken.callback(setattr, self, "_is_held", False)
            yield

    def _take(self, taken: ExitStack) -> None:
        if self._engine.dialect.name != "sqlite":
            taken.enter_context(taking_turns(self._engine, self._subject))
        else:
            # SQLite's own lock is of the whole database, and would shut out the holder's transactions too.
            path = Path(f"{self._engine.url.database}-{self._subject}.lock")
            fcntl.flock(taken.enter_context(path.open("ab")), fcntl.LOCK_EX)

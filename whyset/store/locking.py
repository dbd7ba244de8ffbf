"""Transactions that several processes contend for."""

from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

from sqlalchemy import Connection, Engine, func, select, text

# PostgreSQL ends a transaction whose process has frozen or lost its network, which would else keep its locks for ever.
END_IF_IDLE = func.set_config("idle_in_transaction_session_timeout", "30s", True)


@contextmanager
def taking_turns(engine: Engine, subject: str) -> Iterator[Connection]:
    """A transaction that runs while no other on the same subject does."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.execute(text("BEGIN IMMEDIATE"))
        else:
            connection.execute(select(END_IF_IDLE, func.pg_advisory_xact_lock(crc32(f"whyset {subject}".encode()))))
        yield connection

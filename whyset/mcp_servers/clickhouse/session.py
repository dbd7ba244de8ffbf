"""A read-only client that runs one query at a time, and the pool that lends such sessions."""

from __future__ import annotations

import json
import logging
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from whyset.mcp_servers.clickhouse.account import STOP_ON_HANG_UP, restrict
from whyset.mcp_servers.clickhouse.connection import explained_failures, open_client, spare_engine
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

if TYPE_CHECKING:
    from clickhouse_connect.driver.client import Client

logger = logging.getLogger(__name__)


def fetch_rows(client: Client, sql: str, params: Mapping[str, Any] | None = None) -> list[list[Any]]:
    """The rows of one of our own small queries."""
    with explained_failures():
        reply = client.raw_query(sql, dict(params or {}), fmt="JSONCompactEachRow")
    return [json.loads(line.decode(errors="replace")) for line in reply.splitlines()]


class Session:
    def __init__(self, settings: ClickHouseSettings, *, level_2: bool = False) -> None:
        self.embedded = settings.is_embedded
        self.level_2 = level_2
        self.reusable = True
        # What KILL QUERY finds us by: chDB takes no query id, so there it is the session's log_comment.
        self.mark = f"whyset-{uuid.uuid4()}"
        try:
            self.client = open_client(settings)
            try:
                with explained_failures():
                    if self.embedded:
                        self.client.set_client_setting("log_comment", self.mark)
                    self.account = restrict(self.client, settings, level_2=level_2)
                self.database: str = self.rows("SELECT currentDatabase()")[0][0]
            except QueryError:
                self.client.close()
                raise
        except QueryError as error:
            if error.kind not in ("query", "refused"):
                raise
            reason = "CLICKHOUSE_DATABASE names no database." if error.code == 81 else str(error)
            raise QueryError("unavailable", f"Can't open a read-only connection. {reason}") from error

    def rows(self, sql: str, params: Mapping[str, Any] | None = None) -> list[list[Any]]:
        return fetch_rows(self.client, sql, params)

    @contextmanager
    def engine(self) -> Iterator[Client]:
        """A client of the ClickHouse that is built into chDB, whose parser the guard uses."""
        if self.embedded:
            yield self.client
        else:
            with spare_engine() as client:
                yield client

    def new_query(self) -> dict[str, str]:
        """The settings that make the next query one that `kill` can find."""
        if self.embedded:
            return {}
        self.mark = f"whyset-{uuid.uuid4()}"
        return {"query_id": self.mark}

    def kill(self, mark: str) -> None:
        """Stop another session's query. Read-only accounts may stop their own."""
        column = "Settings['log_comment']" if self.embedded else "query_id"
        try:
            with explained_failures():
                self.client.raw_query(f"KILL QUERY WHERE {column} = '{mark}' ASYNC")
        except QueryError as error:
            if "NOTHING_TO_KILL" not in str(error):
                raise

    def abandon_query(self) -> None:
        """After hanging up on our own query: stop it, unless hanging up does that."""
        if not self.embedded and self.account.values.get(STOP_ON_HANG_UP) != "1":
            try:
                self.kill(self.mark)
            except QueryError as error:
                logger.warning("A query could not be stopped: %s", error)


class SessionPool:
    """Lends sessions to any thread. It opens one whenever none is idle, so its borrowers set its size."""

    def __init__(self, settings: ClickHouseSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._idle: dict[bool, list[Session]] = {False: [], True: []}
        self._closed = False
        self._warned: set[str] = set()

    @contextmanager
    def lend(self, *, level_2: bool = False) -> Iterator[Session]:
        with self._lock:
            idle = self._idle[level_2]
            found = idle.pop() if idle else None
        session = found or self._open(level_2)
        try:
            yield session
        except QueryError as error:
            # The account's profile may have changed since we read it.
            if error.kind == "unavailable" or error.policy == "readonly":
                session.reusable = False
            raise
        finally:
            with self._lock:
                if keep := session.reusable and not self._closed:
                    idle.append(session)
            if not keep:
                session.client.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for idle in self._idle.values():
                while idle:
                    idle.pop().client.close()

    def _open(self, level_2: bool) -> Session:
        session = Session(self._settings, level_2=level_2)
        for warning in set(session.account.warnings) - self._warned:
            self._warned.add(warning)
            logger.warning(warning)
        return session

"""A read-only client under our limits that runs one query at a time, and the pool that lends such sessions."""

import json
import logging
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from clickhouse_connect.driver.client import Client

from whyset.mcp_servers.clickhouse.connection import explained_failures, open_client, spare_engine
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.mcp_servers.errors import QueryError

LIMITS = ("max_execution_time", "max_memory_usage", "max_rows_to_read")
STOP_ON_HANG_UP = "cancel_http_readonly_queries_on_client_close"

# In any mode but 'throw', reaching one of these limits gives part of the answer as if it were all of it.
_OVERFLOW_MODES = {
    "read_overflow_mode": ("max_rows_to_read", "max_bytes_to_read"),
    "read_overflow_mode_leaf": ("max_rows_to_read_leaf", "max_bytes_to_read_leaf"),
    "group_by_overflow_mode": ("max_rows_to_group_by",),
    "sort_overflow_mode": ("max_rows_to_sort", "max_bytes_to_sort"),
    "result_overflow_mode": ("max_result_rows", "max_result_bytes"),
    "timeout_overflow_mode": ("max_execution_time",),
    "timeout_overflow_mode_leaf": ("max_execution_time_leaf",),
    "set_overflow_mode": ("max_rows_in_set", "max_bytes_in_set"),
    "join_overflow_mode": ("max_rows_in_join", "max_bytes_in_join"),
    "transfer_overflow_mode": ("max_rows_to_transfer", "max_bytes_to_transfer"),
    "distinct_overflow_mode": ("max_rows_in_distinct", "max_bytes_in_distinct"),
}
# The same goes for these, unless they are 0.
_SILENT_CUTS = ("limit", "offset", "skip_unavailable_shards")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Account:
    """The settings in force for a client's queries."""

    values: dict[str, str]
    locked: frozenset[str]
    unapplied_limits: tuple[str, ...]
    silent_cuts: tuple[str, ...]

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.unapplied_limits:
            warnings.append(f"The account's profile doesn't let us apply {', '.join(self.unapplied_limits)}.")
        if self.silent_cuts:
            warnings.append(f"The account's {', '.join(self.silent_cuts)} can cut a result short without a mark.")
        return warnings


def restrict(client: Client, settings: ClickHouseSettings, *, level_2: bool) -> Account:
    """Make the client read-only and limited. `level_2` leaves a query room for a SETTINGS clause."""
    values = {name: setting.value for name, setting in client.server_settings.items()}
    locked = {name for name, setting in client.server_settings.items() if setting.readonly}
    ours = dict(zip(LIMITS, (settings.query_timeout, settings.max_memory, settings.max_rows_read), strict=True))
    wanted = {name: str(limit) for name, limit in ours.items() if limit and not 0 < float(values[name]) <= limit}
    wanted |= {mode: "throw" for mode in _OVERFLOW_MODES if values.get(mode, "throw") != "throw"}
    wanted |= {name: "0" for name in _SILENT_CUTS if _is_set(values, name)}
    if not settings.is_embedded:
        wanted[STOP_ON_HANG_UP] = "1"

    possible = {name: value for name, value in wanted.items() if name in values and name not in locked}
    if not settings.is_embedded and not _accepts(client, possible):
        possible = {name: value for name, value in possible.items() if _accepts(client, {name: value})}
    if values["readonly"] == "0":
        if "readonly" in locked:
            raise QueryError("unavailable", "The account's profile fixes readonly at 0. Use a read-only account.")
        possible["readonly"] = "2" if level_2 else "1"  # Last: it locks the others.
    for name, value in possible.items():
        client.set_client_setting(name, value)

    values |= possible
    cuts = [
        mode
        for mode, limits in _OVERFLOW_MODES.items()
        if values.get(mode, "throw") != "throw" and any(_is_set(values, limit) for limit in limits)
    ]
    return Account(
        values=values,
        locked=frozenset(locked),
        unapplied_limits=tuple(name for name in LIMITS if name in wanted and name not in possible),
        silent_cuts=(*cuts, *(name for name in _SILENT_CUTS if _is_set(values, name))),
    )


def _is_set(values: dict[str, str], name: str) -> bool:
    return values.get(name, "0") not in ("0", "")


def _accepts(client: Client, changes: dict[str, str]) -> bool:
    """A profile can bound a setting without locking it, which shows only when we try."""
    try:
        with explained_failures():
            if changes:
                client.raw_query("SELECT 1", settings=changes)
    except QueryError as error:
        if error.kind != "refused":
            raise
        return False
    return True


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
            if error.policy == "grants":
                # KILL reads system.processes, which shows everyone's queries. A query that takes the id needs no grant.
                with explained_failures():
                    self.client.raw_query("SELECT 1", settings={"query_id": mark, "replace_running_query": "1"})
            elif "NOTHING_TO_KILL" not in str(error):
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

"""Guarded queries for callers on any thread and event loop: each with a deadline, a budget and an audit record."""

import asyncio
import io
import json
import logging
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from whyset.mcp_servers.audit import AuditSink, Caller, audited
from whyset.mcp_servers.clickhouse.blocks import read_blocks
from whyset.mcp_servers.clickhouse.connection import explained_failures
from whyset.mcp_servers.clickhouse.errors import timed_out
from whyset.mcp_servers.clickhouse.guard import Guard
from whyset.mcp_servers.clickhouse.parameters import bind
from whyset.mcp_servers.clickhouse.results import Budget, QueryResult
from whyset.mcp_servers.clickhouse.sandbox import confine_thread, engine_threads
from whyset.mcp_servers.clickhouse.session import Session, SessionPool
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.mcp_servers.clickhouse.syntax import without_semicolons
from whyset.mcp_servers.errors import QueryError

_ROWS_AT_ONCE = 4_096

logger = logging.getLogger(__name__)

_KILL_PAUSES = (0.05, 0.2, 0.5, 1, 2, 4)
_HEALTH_SECONDS = 5


class Job:
    """The link between a caller that may give up and the thread that works for it."""

    def __init__(self) -> None:
        self.stopped = threading.Event()
        self.session: Session | None = None

    def check_stopped(self) -> None:
        if self.stopped.is_set():
            raise QueryError("timeout", "The query was stopped.")

    @contextmanager
    def borrow(self, pool: SessionPool, *, level_2: bool = False) -> Iterator[Session]:
        with pool.lend(level_2=level_2) as session:
            outer, self.session = self.session, session
            try:
                self.check_stopped()
                yield session
            finally:
                self.session = outer
                # A KILL may still be on its way, and must not meet the session's next query.
                if self.stopped.is_set():
                    session.reusable = False


# A Distributed table can skip shards by a setting of its own. Only the query's text overrides that: a server drops
# a setting in the URL that equals the account's.
_NATIVE_FROM_EVERY_SHARD = "Native SETTINGS skip_unavailable_shards = 0"


def read(
    job: Job,
    pool: SessionPool,
    session: Session,
    sql: str,
    params: Mapping[str, Any],
    budget: Budget,
    *,
    is_select: bool,
) -> QueryResult:

    def describe() -> list[str]:
        # Our own session is busy with the stream.
        with job.borrow(pool, level_2=session.level_2) as other, explained_failures():
            return _header(other, sql, params, is_select=True)[1]

    if budget.exact and session.account.silent_cuts:
        raise QueryError(
            "unavailable",
            f"The account's {', '.join(session.account.silent_cuts)} could drop rows without a mark, and we may not "
            "change it. Remove it from the account's profile, or give the account readonly=2.",
        )
    result = QueryResult(budget, warnings=session.account.warnings)
    client = session.client
    job.check_stopped()
    with explained_failures():
        stream: Any
        if is_select or not session.embedded:
            form = _NATIVE_FROM_EVERY_SHARD if budget.exact and not session.embedded else "Native"
            stream = client.raw_stream(sql, dict(params), session.new_query(), fmt=form)
        else:  # chDB streams only SELECT.
            stream = io.BytesIO(client.raw_query(sql, dict(params), fmt="Native"))
        # Closing the stream early is what ends the query: no LIMIT or overflow mode can change its meaning.
        with closing(stream):
            for block in read_blocks(stream, client.server_tz, job.check_stopped):
                if not result.columns:
                    result.columns, result.types = block.names, block.types
                    if is_select and "DateTime" in block.types:  # Native leaves out a DateTime column's zone.
                        result.types = _with_zones(block.types, describe())
                block.types = result.types
                step = min(_ROWS_AT_ONCE, budget.rows + 1)
                for start in range(0, block.size, step):
                    result.add(block.rows(start, start + step))
                    if result.truncated:
                        stream.close()
                        session.abandon_query()
                        return result
        if not result.columns:  # Native sends nothing at all for no rows.
            job.check_stopped()
            result.columns, result.types = _header(session, sql, params, is_select=is_select)
    return result


def _with_zones(sent: list[str], described: list[str]) -> list[str]:
    if len(sent) != len(described):
        return sent
    return [
        full if kind == "DateTime" and full.startswith("DateTime(") else kind
        for kind, full in zip(sent, described, strict=True)
    ]


def _header(session: Session, sql: str, params: Mapping[str, Any], *, is_select: bool) -> tuple[list[str], list[str]]:
    if is_select:
        with session.engine() as engine:
            sql = f"DESCRIBE (\n{without_semicolons(engine, sql)}\n)"
    form = "JSONCompactEachRow" if is_select else "JSONCompactEachRowWithNamesAndTypes"
    reply = session.client.raw_query(sql, dict(params), session.new_query(), fmt=form)
    lines = [json.loads(line.decode(errors="replace")) for line in reply.splitlines()]
    if is_select:
        return [line[0] for line in lines], [" ".join(line[1].split()).replace("( ", "(") for line in lines]
    return (lines[0], lines[1]) if lines else ([], [])


class Database:
    def __init__(self, settings: ClickHouseSettings, audit: AuditSink) -> None:
        self.guard = Guard(settings)
        self._settings, self._timeout = settings, settings.query_timeout
        self._audit = audit
        self._pool = SessionPool(settings)
        self._workers = engine_threads(settings, settings.max_workers, "whyset-query")
        self._prober = engine_threads(settings, 1, "whyset-health")
        self._probe: Future[bool] | None = None
        weakref.finalize(self, self._pool.close)

    async def query(self, caller: Caller, sql: str, params: Mapping[str, Any] | None, budget: Budget) -> QueryResult:
        """Run a caller's SQL, if the guard accepts it."""
        given = params or {}

        def work(job: Job) -> QueryResult:
            with ExitStack() as held:
                session = held.enter_context(job.borrow(self._pool))
                approval = self.guard.check(session, sql, given)
                bound = bind(sql, approval.placeholders, given)
                # readonly=1 forbids all SETTINGS, so a query whose settings the guard has passed runs at level 2.
                if approval.needs_level_2:
                    held.close()
                    session = held.enter_context(job.borrow(self._pool, level_2=True))
                result = read(job, self._pool, session, sql, bound, budget, is_select=approval.is_select)
            if approval.has_totals:
                result.warnings.append("The row of WITH TOTALS is not returned. Use WITH ROLLUP to get it.")
            return result

        return await self._audited(caller, sql, given, work)

    async def own_query(self, caller: Caller, sql: str, params: Mapping[str, Any], budget: Budget) -> QueryResult:
        """Run a SELECT of ours on the system tables, which an allowlist may forbid to callers."""

        def work(job: Job) -> QueryResult:
            with job.borrow(self._pool) as session:
                return read(job, self._pool, session, sql, params, budget, is_select=True)

        return await self._audited(caller, sql, params, work)

    async def is_healthy(self) -> bool:
        """Anyone may ask, so simultaneous checks share one query, and it doesn't queue behind the callers'."""
        if self._probe is None or self._probe.done():
            self._probe = self._prober.submit(self._ping)
        probe = self._probe
        await asyncio.wait([asyncio.wrap_future(probe)], timeout=_HEALTH_SECONDS)
        return probe.done() and probe.result()

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)
        self._prober.shutdown(wait=False)
        self._pool.close()

    def _ping(self) -> bool:
        try:
            with self._pool.lend() as session:
                return bool(session.rows("SELECT 1"))
        except QueryError as error:
            logger.warning("The health check failed: %s", error)
            return False

    async def _audited(
        self, caller: Caller, sql: str, params: Mapping[str, Any], work: Callable[[Job], QueryResult]
    ) -> QueryResult:
        with audited(self._audit, caller, sql, params) as outcome:
            _check_text(sql, params)
            result = await self._within_deadline(work)
            outcome.rows, outcome.truncated = result.row_count, result.truncated
        return result

    async def _within_deadline(self, work: Callable[[Job], QueryResult]) -> QueryResult:
        job = Job()
        future = self._workers.submit(work, job)
        try:
            async with asyncio.timeout(self._timeout):
                return await asyncio.wrap_future(future)
        except TimeoutError:
            if future.cancel():
                raise QueryError("transient", "Every worker is busy with another query. Try again shortly.") from None
            if job.session is None:
                raise QueryError("transient", "ClickHouse did not answer the connection. Try again shortly.") from None
            raise timed_out(self._timeout) from None
        finally:
            if not future.done() and not future.cancel():
                job.stopped.set()
                threading.Thread(target=self._kill, args=(job, future), name="whyset-kill").start()

    def _kill(self, job: Job, future: Future[QueryResult]) -> None:
        """Repeated, because a KILL that arrives just before its query finds nothing."""
        confine_thread(self._settings)
        for pause in _KILL_PAUSES:
            if session := job.session:
                try:
                    with self._pool.lend() as other:
                        other.kill(session.mark)
                except QueryError as error:
                    logger.warning("A query could not be stopped: %s", error)
                    return
            if wait([future], pause).done:
                return


def _check_text(sql: str, params: Mapping[str, Any]) -> None:
    try:
        to_json([sql, params])
    except PydanticSerializationError:
        raise QueryError("query", "The query or its params hold broken Unicode or nest too deeply.") from None

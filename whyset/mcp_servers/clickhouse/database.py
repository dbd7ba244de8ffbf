"""Guarded queries for callers on any thread and event loop: each with a deadline and an audit record."""

import asyncio
import logging
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from whyset.mcp_servers.clickhouse.audit import AuditRecord, AuditSink, Caller
from whyset.mcp_servers.clickhouse.errors import QueryError, timed_out
from whyset.mcp_servers.clickhouse.guard import Guard
from whyset.mcp_servers.clickhouse.parameters import bind
from whyset.mcp_servers.clickhouse.parser import MAX_QUERY_BYTES
from whyset.mcp_servers.clickhouse.reading import Job, read
from whyset.mcp_servers.clickhouse.results import Budget, QueryResult, cut
from whyset.mcp_servers.clickhouse.sandbox import confine_thread, engine_threads
from whyset.mcp_servers.clickhouse.session import SessionPool
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

logger = logging.getLogger(__name__)

_KILL_PAUSES = (0.05, 0.2, 0.5, 1, 2, 4)
_HEALTH_SECONDS = 5
_AUDITED_PARAM_BYTES = 1_024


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
        began, clock = datetime.now(UTC), time.monotonic()
        result, outcome, policy = None, "error", None
        try:
            _check_text(sql, params)
            result = await self._within_deadline(work)
            outcome = "ok"
            return result
        except QueryError as error:
            outcome, policy = error.kind, error.policy
            raise
        except asyncio.CancelledError:
            outcome = "cancelled"
            raise
        finally:
            record = AuditRecord(
                time=began.isoformat(timespec="milliseconds"),
                caller=caller.name,
                client=caller.client,
                tool=caller.tool,
                sql=sql if len(sql) <= MAX_QUERY_BYTES else cut(sql, MAX_QUERY_BYTES),
                params={name: _brief(value) for name, value in params.items()},
                rows=result.row_count if result else 0,
                truncated=bool(result and result.truncated),
                seconds=round(time.monotonic() - clock, 4),
                outcome=outcome,
                policy=policy,
            )
            try:
                self._audit(record)
            except OSError as error:  # A full disk must not stop a diagnosis.
                logger.error("An audit record was not written: %s", error)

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


def _brief(value: object) -> object:
    text = repr(value)
    return value if len(text) <= _AUDITED_PARAM_BYTES else cut(text, _AUDITED_PARAM_BYTES)

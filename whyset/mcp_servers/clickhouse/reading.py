"""Running an accepted query on a session, and reading no more of its result than the budget holds."""

import io
import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from whyset.mcp_servers.clickhouse.connection import explained_failures
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.mcp_servers.clickhouse.parser import without_semicolons
from whyset.mcp_servers.clickhouse.results import Budget, QueryResult
from whyset.mcp_servers.clickhouse.session import Session, SessionPool

_ROWS_AT_ONCE = 4_096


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
    from whyset.mcp_servers.clickhouse.blocks import read_blocks

    def describe() -> list[str]:
        # Our own session is busy with the stream.
        with job.borrow(pool, level_2=session.level_2) as other, explained_failures():
            return _header(other, sql, params, is_select=True)[1]

    if budget.exact and session.account.silent_cuts:
        raise QueryError(
            "unavailable",
            f"The account's {', '.join(session.account.silent_cuts)} could drop rows without a mark, and we may not "
            "change it. Set overflow modes to 'throw' in the account's profile, or give it readonly=2.",
        )
    result = QueryResult(budget, warnings=session.account.warnings)
    client = session.client
    job.check_stopped()
    with explained_failures():
        stream: Any
        if is_select or not session.embedded:
            stream = client.raw_stream(sql, dict(params), session.new_query(), fmt="Native")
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

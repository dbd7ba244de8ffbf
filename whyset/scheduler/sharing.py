"""Lets runs that need the same tag, for the same window and keys, share one query, whichever workers they are on.

Shared rows are as good as a run's own would have been, for two reasons:

- Their query began after the run was due, so they hold whatever data the run's delay waited for.
- They are shared only between tags with the same freshness query. A run sends a tag's query only after that check has
  passed for the window, so the rows were read from complete data. The checks themselves are never shared.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import anyio

from whyset.executor.narrowing import as_subquery
from whyset.executor.tools import ClickHouseTools, Table
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.runbooks.model import Runbook
from whyset.store.answers import Answers
from whyset.store.jobs import Claim

MAX_SHARED_CHARACTERS = 8_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25


class SharingTools(ClickHouseTools):
    """For one attempt at one run."""

    def __init__(self, tools: ClickHouseTools, answers: Answers, claim: Claim, runbook: Runbook) -> None:
        self.borrowed = 0
        """Tag queries that another run made."""
        self.met_outage = False
        self._tools = tools
        self._answers = answers
        self._claim = claim
        self._runbook = runbook
        self._dimensions: Table | None = None

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        return await self._tools.call(tool, arguments)

    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        runbook = self._runbook
        tags = [tag for tag in runbook.tags if tag.sql and (sql == tag.sql or _wraps(sql, tag.sql))]
        checks = {tag.freshness or runbook.freshness for tag in tags}
        if sql == runbook.dimensions and not tags:
            self._dimensions = self._dimensions or (await self._shared(sql, params, None))[0]
            return self._dimensions
        if len(checks) != 1 or sql == runbook.dimensions or self._is_a_check(sql):
            return await self._own(sql, params)
        table, is_borrowed = await self._shared(sql, params, checks.pop())
        self.borrowed += is_borrowed and not sql.startswith("DESCRIBE ")
        return table

    def _is_a_check(self, sql: str) -> bool:
        checks = {self._runbook.freshness, *(tag.freshness for tag in self._runbook.tags)}
        return any(check and _wraps(sql, check) for check in checks)

    async def _shared(self, sql: str, params: Mapping[str, object], check: str | None) -> tuple[Table, bool]:
        claim, pause = self._claim, _FIRST_PAUSE
        key = hashlib.sha256(json.dumps([sql, params, check], sort_keys=True, default=str).encode()).hexdigest()
        while True:
            answer = self._answers.find(key)
            if answer and answer.started_at >= (claim.run.due_at or claim.run.created_at):
                if answer.body is not None:
                    return Table(**json.loads(answer.body)), answer.token != claim.token
                if answer.is_coming:
                    await anyio.sleep(pause)
                    pause = min(2 * pause, _LONGEST_PAUSE)
                    continue
            if not self._answers.has_company(claim):
                return await self._own(sql, params), False
            if self._answers.undertake(key, claim, answer):
                return await self._for_all(key, sql, params), False

    async def _for_all(self, key: str, sql: str, params: Mapping[str, object]) -> Table:
        body = None
        try:
            table = await self._own(sql, params)
            text = json.dumps(vars(table))
            body = text if len(text) <= MAX_SHARED_CHARACTERS else None
            return table
        finally:
            self._answers.settle(key, self._claim, body)

    async def _own(self, sql: str, params: Mapping[str, object]) -> Table:
        try:
            return await self._tools.query(sql, params)
        except QueryError as error:
            self.met_outage |= error.kind == "transient"
            raise


def _wraps(sql: str, inner: str) -> bool:
    return as_subquery(inner) in sql

"""Lets runs that need the same tag, for the same window and keys, share one query, whichever workers they are on.

Shared rows are as good as a run's own would have been, for two reasons:

- Their query began after the run was due, so they hold whatever data the run's delay waited for.
- They are shared only between tags with the same freshness query. A run sends a tag's query only after that check has
  passed for the window, so the rows were read from complete data. The checks themselves are never shared.
"""

import hashlib
import json
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

import anyio

from whyset.executor.source import ClickHouseTools, Table
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.store.answers import Answers
from whyset.store.jobs import Claim

MAX_SHARED_CHARACTERS = 8_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25


class _SharedQueries(ClickHouseTools):
    def __init__(
        self, tools: ClickHouseTools, ask: Callable[[str, Mapping[str, object]], Awaitable[tuple[Table, bool]]]
    ) -> None:
        super().__init__(tools._connect)
        self.is_borrowed = False
        """Whether another run made the latest query, which for a tag is the one that gives its rows."""
        self._ask = ask

    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        self.is_borrowed = False
        table, self.is_borrowed = await self._ask(sql, params)
        return table


class SharingTools(ClickHouseTools):
    """For one attempt at one run. Its own queries, such as freshness checks, are never shared."""

    def __init__(self, tools: ClickHouseTools, answers: Answers, claim: Claim) -> None:
        super().__init__(tools._connect)
        self.met_outage = False
        self._tools = tools
        self._answers = answers
        self._claim = claim
        self._tags: list[_SharedQueries] = []
        self._dimensions: tuple[Table, bool] | None = None

    @property
    def borrowed(self) -> int:
        """Tag queries that another run made."""
        return sum(each.is_borrowed for each in self._tags)

    def for_tag(self, freshness: str | None) -> ClickHouseTools:
        self._tags.append(_SharedQueries(self._tools, partial(self._shared, check=freshness)))
        return self._tags[-1]

    def for_dimensions(self) -> ClickHouseTools:
        return _SharedQueries(self._tools, self._dimensions_once)

    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        try:
            return await self._tools.query(sql, params)
        except QueryError as error:
            self.met_outage |= error.kind == "transient"
            raise

    async def _dimensions_once(self, sql: str, params: Mapping[str, object]) -> tuple[Table, bool]:
        self._dimensions = self._dimensions or await self._shared(sql, params, None)
        return self._dimensions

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
                return await self.query(sql, params), False
            if self._answers.undertake(key, claim, answer):
                return await self._for_all(key, sql, params), False

    async def _for_all(self, key: str, sql: str, params: Mapping[str, object]) -> Table:
        body = None
        try:
            table = await self.query(sql, params)
            text = json.dumps(vars(table))
            body = text if len(text) <= MAX_SHARED_CHARACTERS else None
            return table
        finally:
            self._answers.settle(key, self._claim, body)

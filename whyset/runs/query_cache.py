"""Lets runs that need the same tag, for the same window and keys, share one query, whichever workers they are on.

Shared rows are as good as a run's own would have been, for two reasons:

- Their query began after the run was due, so they hold whatever data the run's delay waited for.
- They are shared only between tags with the same `freshness`. A run sends a tag's query only after that check has
  passed for the window, so the rows were read from complete data. The checks themselves are never shared.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import anyio

from whyset.executor.source import Table, TagSource
from whyset.store.answers import Answers
from whyset.store.jobs import Claim

MAX_SHARED_CHARACTERS = 8_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25


@dataclass(frozen=True)
class SharedSource:
    """A `TagSource` for one worker's run, and for the tags that have this `freshness`."""

    source: TagSource
    answers: Answers
    claim: Claim
    freshness: str | None

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        return await self.source.call(tool, arguments)

    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        claim, pause = self.claim, _FIRST_PAUSE
        asked = json.dumps([sql, params, self.freshness], sort_keys=True, default=str)
        key = hashlib.sha256(asked.encode()).hexdigest()
        while True:
            answer = self.answers.find(key)
            if answer and answer.started_at >= (claim.run.due_at or claim.run.created_at):
                if answer.body is not None:
                    return Table(**json.loads(answer.body), is_borrowed=answer.token != claim.token)
                if answer.is_coming:
                    await anyio.sleep(pause)
                    pause = min(2 * pause, _LONGEST_PAUSE)
                    continue
            if not self.answers.has_company(claim):
                return await self.source.query(sql, params)
            if self.answers.undertake(key, claim, answer):
                return await self._for_all(key, sql, params)

    async def _for_all(self, key: str, sql: str, params: Mapping[str, object]) -> Table:
        body = None
        try:
            table = await self.source.query(sql, params)
            text = json.dumps({name: getattr(table, name) for name in ("columns", "rows", "truncated", "types")})
            body = text if len(text) <= MAX_SHARED_CHARACTERS else None
            return table
        finally:
            self.answers.settle(key, self.claim, body)

"""The ExecutorAgent: takes one subtask through think and act steps."""

import time
from collections.abc import Mapping

import anyio
from pydantic import JsonValue

from whyset.executor.privacy import masked_error
from whyset.executor.thinking import Attempt, Query, Stuck, Subtask, think
from whyset.executor.tools import ClickHouseTools, Table
from whyset.llm.masking import Masker
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.steps import Journal
from whyset.tracing import span


class ExecutorAgent:
    def __init__(
        self,
        subtask: Subtask,
        tools: ClickHouseTools,
        params: Mapping[str, object],
        journal: Journal,
        *,
        masker: Masker | None = None,
    ) -> None:
        self._masker = masker or Masker()
        self._subtask = subtask
        self._tools = tools
        self._params = params
        self._journal = journal
        self.attempts: list[Attempt] = []

    async def run(self) -> Table | Stuck:
        name = self._subtask.name
        while isinstance(decision := think(self._subtask, self.attempts), Query):
            self._journal.note("executor", "think", name, decision.thought)
            await anyio.sleep(decision.delay)
            with span("step", {"whyset.subtask": name, "whyset.purpose": decision.purpose}):
                self.attempts.append(await self._act(decision))
        return decision

    async def _act(self, query: Query) -> Attempt:
        started = time.perf_counter()
        outcome: Table | QueryError
        try:
            outcome = await self._tools.query(query.sql, {**self._params, **query.params})
            text = f"{len(outcome.rows):,} {'columns' if query.purpose == 'shape' else 'rows'}"
        except QueryError as error:
            # Masked here, because the text goes on to step records, reports and a model.
            text = masked_error(self._masker, query.sql, str(error))
            outcome = QueryError(error.kind, text, policy=error.policy, code=error.code)
        seconds = time.perf_counter() - started
        data: dict[str, JsonValue] = {"sql": self._masker.text(query.sql), "failed": isinstance(outcome, QueryError)}
        self._journal.note("executor", "act", self._subtask.name, text, seconds=seconds, data=data)
        return Attempt(query, outcome)

"""The ExecutorAgent: takes one subtask through think and act steps. Code chooses each query from what has happened."""

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import anyio
from pydantic import JsonValue

from whyset.common.steps import Journal
from whyset.common.tracing import span
from whyset.executor.pushdown import (
    Narrowed,
    as_subquery,
    fits_a_request,
    narrow,
    narrow_to_known,
    reason_not_to_narrow,
    values_by_column,
)
from whyset.executor.source import ASK, Ask, Table, TagSource
from whyset.i18n import counted
from whyset.llm.masking import Masker, masked_error
from whyset.mcp_servers.errors import SILENT, QueryError
from whyset.runbooks.non_sql import PromQuery, ToolQuery, non_sql
from whyset.runbooks.queries import takes_keys

RETRY_DELAYS = (0.2, 0.8, 3.0)
# In a storm the filter skips few rows and costs about a third more, so it waits until a limit calls for it.
MANY_KEYS = 500
# The SQL is right and the account may not read its data. No model is asked to find a way round that.
_DENIALS = ("allowlist", "grants")


@dataclass(frozen=True)
class Subtask:
    name: str
    sql: str | None
    keys: frozenset[str] | None = None
    """Only rows whose first column is one of these are needed."""
    has_the_keys: bool | None = None
    """Whether its tables have rows for each key. If not, a filter would hide those that they spell in another way."""
    params: Mapping[str, object] = field(default_factory=dict)
    width: int = 1
    """How many first columns make up a key."""
    every_row: bool = False
    """All columns are needed, and equal rows each time."""
    recurs: Literal["", "as it is", "small", "mostly empty"] = ""
    """A search will ask the same of each window, and may look ahead unless it is to run as it is."""
    ask: Ask | None = None
    """For a runbook's own query, which may be in another language than SQL."""

    @property
    def non_sql(self) -> PromQuery | ToolQuery | None:
        return non_sql(self.sql) if self.ask else None


@dataclass(frozen=True)
class Query:
    thought: str
    purpose: Literal["shape", "narrowed", "whole"]
    sql: str
    params: Mapping[str, object] = field(default_factory=dict)
    retries: int = 0
    delay: float = 0.0


@dataclass(frozen=True)
class Attempt:
    query: Query
    outcome: Table | QueryError


@dataclass(frozen=True)
class Stuck:
    """The subtask's rows can't be had, so its tag is unknown."""

    reason: str
    needs_sql: bool = False
    """Other SQL might succeed."""
    needs_fewer_keys: bool = False
    """It met a limit, which it might not for fewer keys."""
    is_outage: bool = False
    """The source could not be reached, and may be later."""
    is_silent: bool = False
    """It took the call and never answered."""


def think(subtask: Subtask, attempts: Sequence[Attempt]) -> Query | Table | Stuck:
    if subtask.sql is None:
        return Stuck("It has no SQL.", needs_sql=True)
    if subtask.ask and subtask.non_sql:
        return _think_of_non_sql(subtask, subtask.sql, subtask.ask, attempts)
    if not attempts:
        if subtask.keys is None:
            return Query("Run the SQL as written.", "whole", subtask.sql)
        if reason := reason_not_to_narrow(subtask.sql, subtask.keys):
            return Query(f"Run it for all keys: {reason}.", "whole", subtask.sql)
        if len(subtask.keys) > MANY_KEYS:
            return Query(f"Run it for all keys: a filter on {len(subtask.keys):,} may not pay.", "whole", subtask.sql)
        is_plain = subtask.has_the_keys and subtask.width == 1
        if is_plain and (narrowed := narrow_to_known(subtask.sql, subtask.keys, every_row=subtask.every_row)):
            return _narrowed(narrowed, subtask.keys)
        if subtask.has_the_keys is False:
            return Query("Run it for all keys: it may spell some in another way.", "whole", subtask.sql)
        return _find_key_column(subtask.sql)

    query, outcome = attempts[-1].query, attempts[-1].outcome
    met_a_limit = outcome.kind in ("limit", "timeout") if isinstance(outcome, QueryError) else outcome.truncated
    is_untried = all(attempt.query.purpose == "whole" for attempt in attempts)
    if met_a_limit and is_untried and subtask.keys and not reason_not_to_narrow(subtask.sql, subtask.keys):
        return _find_key_column(subtask.sql)
    if isinstance(outcome, QueryError):
        return _after_failure(
            subtask.sql, query, outcome, _can_shrink(subtask, query), is_wrapped=query.purpose != "whole"
        )
    if outcome.truncated:
        reason = f"Its result was truncated at {len(outcome.rows):,} rows by the limit for tag queries."
        return Stuck(reason, needs_fewer_keys=_can_shrink(subtask, query))
    if query.purpose != "shape":
        return outcome
    keys = subtask.keys or frozenset()
    columns = [(row[0], row[1]) for row in outcome.rows]
    if narrowed := narrow(subtask.sql, columns, keys, subtask.width, every_row=subtask.every_row):
        return _narrowed(narrowed, keys)
    return Query("Run it for all keys: its key is neither UTF-8 text nor an integer.", "whole", subtask.sql)


def _think_of_non_sql(subtask: Subtask, text: str, ask: Ask, attempts: Sequence[Attempt]) -> Query | Table | Stuck:
    """Its source does the narrowing."""
    keys, is_promql = subtask.keys or frozenset(), isinstance(subtask.non_sql, PromQuery)
    narrowed = Query(
        f"Narrow it to {counted(len(keys), 'key')}.",
        "narrowed",
        text,
        {ASK: replace(ask, only=tuple(values_by_column(keys, len(ask.first)).values()))},
    )
    if not attempts:
        pays = len(keys) <= MANY_KEYS and fits_a_request(keys) and subtask.has_the_keys is not False
        is_narrowed = keys and (pays if is_promql else takes_keys(text))
        return narrowed if is_narrowed else Query("Run it for all keys.", "whole", text, {ASK: ask})
    query, outcome = attempts[-1].query, attempts[-1].outcome
    if isinstance(outcome, Table):
        return outcome
    can_shrink = len(keys) > 1 and (is_promql or takes_keys(text))
    if (
        outcome.kind in ("limit", "timeout")
        and is_promql
        and keys
        and query.purpose == "whole"
        and fits_a_request(keys)
    ):
        return narrowed
    return _after_failure(text, query, outcome, can_shrink, is_wrapped=False)


def _narrowed(narrowed: Narrowed, keys: frozenset[str]) -> Query:
    return Query(f"Narrow it to {counted(len(keys), 'key')}.", "narrowed", narrowed.sql, narrowed.params)


def _find_key_column(sql: str) -> Query:
    return Query("Find the key column, to narrow on it.", "shape", f"DESCRIBE {as_subquery(sql)}")


def _can_shrink(subtask: Subtask, query: Query) -> bool:
    if not subtask.sql or len(keys := subtask.keys or ()) < 2 or reason_not_to_narrow(subtask.sql, ()):
        return False
    return query.purpose == "narrowed" or reason_not_to_narrow(subtask.sql, keys) is not None


def _after_failure(sql: str, query: Query, error: QueryError, can_shrink: bool, *, is_wrapped: bool) -> Query | Stuck:
    if error.kind == "transient" and error.policy != SILENT and query.retries < len(RETRY_DELAYS):
        delay = RETRY_DELAYS[query.retries] * random.uniform(0.75, 1.25)
        return replace(
            query, thought=f"A passing fault: retry in {delay:.1f} s.", retries=query.retries + 1, delay=delay
        )
    is_about_the_sql = error.kind in ("query", "refused")
    if is_about_the_sql and is_wrapped:
        return Query("The wrapping may be at fault: run the SQL as written.", "whole", sql)
    return Stuck(
        error.for_a_person,
        needs_sql=is_about_the_sql and error.policy not in _DENIALS,
        needs_fewer_keys=can_shrink and error.kind in ("limit", "timeout"),
        is_outage=error.kind == "transient",
        is_silent=error.policy == SILENT,
    )


class ExecutorAgent:
    def __init__(
        self,
        subtask: Subtask,
        source: TagSource,
        params: Mapping[str, object],
        journal: Journal,
        *,
        masker: Masker | None = None,
    ) -> None:
        self._masker = masker or Masker()
        self._subtask = subtask
        self._source = source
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
            outcome = await self._source.query(query.sql, {**self._params, **self._subtask.params, **query.params})
            text = counted(len(outcome.rows), "column" if query.purpose == "shape" else "row")
        except QueryError as error:
            # Masked here, because the text goes on to step records, reports and a model.
            text = masked_error(self._masker, query.sql, str(error))
            outcome = QueryError(error.kind, text, policy=error.policy, code=error.code)
        seconds = time.perf_counter() - started
        data: dict[str, JsonValue] = {"sql": self._masker.text(query.sql), "failed": isinstance(outcome, QueryError)}
        self._journal.note("executor", "act", self._subtask.name, text, seconds=seconds, data=data)
        return Attempt(query, outcome)

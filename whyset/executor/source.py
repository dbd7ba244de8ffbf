"""Where executors read: the `TagSource` protocol, and ClickHouse through its MCP server as one such source."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from mcp import Client
from mcp.types import TextContent
from pydantic_core import from_json

from whyset.common.tracing import span
from whyset.mcp_servers.errors import Kind, QueryError


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False
    types: list[str] = field(default_factory=list, compare=False)
    is_borrowed: bool = field(default=False, compare=False)
    """Another run made the query."""


ASK = "whyset_ask"
Wants = Literal["rows", "labels", "all labels", "curves", "gaps"]


@dataclass(frozen=True)
class Ask:
    """What is wanted of a query that is not SQL, whose text doesn't fix its columns. It travels among the params."""

    first: tuple[str, ...]
    """The names of the first columns."""
    wants: Wants = "rows"
    fields: tuple[str, ...] = ()
    """Columns that must be there even with no rows."""
    only: tuple[list[str], ...] | None = None
    """For each first column, the values that are needed."""
    step: float = 0
    """Seconds, for curves."""
    zone: str = "UTC"


def text_of(value: object) -> str:
    """A cell as a key or a detail."""
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def is_undecoded(text: str) -> bool:
    """Whether it may be the hex that stands for a string which is not UTF-8."""
    if not re.fullmatch("(?:[0-9a-f]{2})+", text):
        return False
    raw = bytes.fromhex(text)
    return raw.decode(errors="replace").encode() != raw


class TagSource(Protocol):
    """A failure is a QueryError, whose kind tells the executor to retry, to ask for less or to give up."""

    async def query(self, text: str, params: Mapping[str, object], /) -> Table:
        """Every row, or else `truncated`. `params` has the window, in ISO 8601, and the runbook's parameters."""

    async def call(self, tool: str, arguments: dict[str, Any], /) -> Any:
        """The JSON reply of one of the source's tools, with which a model explores it."""


class McpSource:
    """One of our own servers. It connects for each call, so a retry after a lost connection is just another call."""

    def __init__(self, connect: Callable[[], AbstractAsyncContextManager[Client]]) -> None:
        self._connect = connect

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        async with self._connect() as client:
            result = await client.call_tool(tool, arguments)
        text = next((part.text for part in result.content if isinstance(part, TextContent)), "")
        if result.is_error:
            error = (result.structured_content or {}).get("error", {})
            kind: Kind = error.get("kind", "unavailable")
            raise QueryError(kind, text, policy=error.get("policy"))
        return from_json(text)


class ClickHouseSource(McpSource):
    async def query(self, sql: str, params: Mapping[str, object]) -> Table:
        with span("query"):
            reply = await self.call("run_tag_query", {"query": sql, "params": params})
        return Table(reply["columns"], reply["rows"], reply["truncated"], reply["types"])

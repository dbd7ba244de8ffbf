"""Any other MCP server as a source: a tag's call of a tool, and the rows in the replies."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from mcp import Client, MCPError
from mcp.types import CallToolResult, TextContent, Tool
from pydantic_core import from_json
from referencing import Registry
from referencing.exceptions import Unresolvable

from whyset.common.errors import InputError, did_you_mean, some
from whyset.common.paths import at_path
from whyset.common.times import parse_time
from whyset.executor.source import Ask, Table, text_of
from whyset.i18n import counted
from whyset.mcp_servers.audit import AuditSink, Caller, audited
from whyset.mcp_servers.errors import QueryError, refusal
from whyset.mcp_servers.others import SETTING, OtherServer
from whyset.runbooks.macros import VARIABLE, name_of
from whyset.runbooks.non_sql import ToolQuery

MAX_PAGES, MAX_ROWS = 200, 1_000_000
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?")
_ABSENT = object()


class ToolSource:
    def __init__(self, servers: Callable[[], Mapping[str, OtherServer]], audit: AuditSink) -> None:
        self._servers, self._audit = servers, audit

    async def rows(self, query: ToolQuery, ask: Ask, params: Mapping[str, object]) -> Table:
        arguments = _filled(query.arguments, _values(ask, params))
        with audited(self._audit, Caller("local", None, f"{query.server}.{query.tool}"), query.text, arguments) as told:
            server = self._allowed(query)
            try:
                async with server.connect(query.server) as client:
                    items = await _items(client, query, arguments)
                table = _table(items, query, ask)
            except QueryError as error:
                raise QueryError(error.kind, server.without_secrets(str(error)), policy=error.policy) from None
            told.rows = len(table.rows)
        return table

    def _allowed(self, query: ToolQuery) -> OtherServer:
        try:
            servers = self._servers()
        except InputError as error:
            raise QueryError("unavailable", str(error)) from None
        if query.server not in servers:
            hint = did_you_mean(query.server, servers)
            raise refusal("servers", f"an administrator has not listed {query.server} in {SETTING}. {hint}")
        if query.tool not in (allowed := servers[query.server].tools):
            raise refusal("tools", f"of {query.server}, an administrator has allowed only {some(allowed)}.")
        return servers[query.server]


def _values(ask: Ask, params: Mapping[str, object]) -> dict[str, object]:
    start, end = (datetime.fromisoformat(str(params[bound])).timestamp() for bound in ("start", "end"))
    times = {"from": int(start), "to": int(end), "__from": int(1000 * start), "__to": int(1000 * end)}
    return {**times, "keys": ask.only[0] if ask.only else _ABSENT, **params}


def _filled(given: Any, values: Mapping[str, object]) -> Any:
    """A variable that stands alone keeps its type. An argument is left out if it asks for keys and all are wanted."""
    if isinstance(given, dict):
        filled = {name: _filled(each, values) for name, each in given.items()}
        return {name: each for name, each in filled.items() if each is not _ABSENT}
    if isinstance(given, list):
        items = [_filled(each, values) for each in given]
        return _ABSENT if _ABSENT in items else items
    if found := VARIABLE.fullmatch(given):
        return values[name_of(found)]
    if any(values[name_of(each)] is _ABSENT for each in VARIABLE.finditer(given)):
        return _ABSENT

    def as_text(found: re.Match[str]) -> str:
        return ",".join(value) if isinstance(value := values[name_of(found)], list) else text_of(value)

    return VARIABLE.sub(as_text, given)


async def _items(client: Client, query: ToolQuery, arguments: dict[str, Any]) -> list[Any]:
    """Of all the pages."""
    arguments = _typed(arguments, await find_tool(client, query.server, query.tool))
    items: list[Any] = []
    for _ in range(MAX_PAGES):
        try:
            result = await client.call_tool(query.tool, arguments)
        except MCPError as error:
            raise QueryError("transient", f"{query.tool} failed: {str(error)[:500]}") from None
        reply = _reply(result, query)
        if not isinstance(page := _at(query.rows, reply), list):
            there = f" The reply has {some([name[:50] for name in reply])}." if isinstance(reply, dict) else ""
            raise QueryError("query", f"There is no list at {query.rows}. Say where it is in `rows`.{there}")
        if len(items := items + page) > MAX_ROWS:
            break
        following = {name: _at(path, reply) for name, path in query.next_page.items()}
        if not (page and following) or any(each in (None, "") for each in following.values()):
            total = _at(query.total, reply) if query.total else len(items)
            if str(total) != str(len(items)):
                fix = "Give `next_page`, or ask for a larger page."
                raise QueryError("limit", f"{query.tool} gave {counted(len(items), 'row')} of {str(total)[:20]}. {fix}")
            return items
        arguments |= following
    raise QueryError("limit", f"{query.tool} has more than {MAX_PAGES} pages or {MAX_ROWS:,} rows. Ask for less.")


async def find_tool(client: Client, server: str, name: str) -> Tool:
    tools: dict[str, Tool] = {}
    cursor = None
    while name not in tools:
        listed = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in listed.tools}
        if not (cursor := listed.next_cursor) and name not in tools:
            raise QueryError("query", f"{server} has no tool {name}. {did_you_mean(name, tools)}")
    return tools[name]


def _typed(arguments: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """A runbook's values are all text, so the tool's own schema says which are numbers, and whether they fit."""
    # With an empty registry, a schema's reference to a URL is never fetched.
    validator = Draft202012Validator(tool.input_schema, registry=Registry())
    known = tool.input_schema.get("properties", {})
    # Most servers pass over a misspelt filter, and give every row.
    if known and not tool.input_schema.get("additionalProperties") and (strays := sorted(arguments.keys() - known)):
        raise QueryError("query", f"{tool.name} takes no argument {strays[0]}. {did_you_mean(strays[0], known)}")
    with suppress(Unresolvable):
        for fault in list(_of_type(validator.iter_errors(arguments))):
            *outer, last = fault.absolute_path
            holder: Any = arguments
            for step in outer:
                holder = holder[step]
            with suppress(ValueError):
                holder[last] = (
                    json.loads(fault.instance) if isinstance(fault.instance, str) else text_of(fault.instance)
                )
        if wrong := best_match(validator.iter_errors(arguments)):
            place = "".join(f"{each}: " for each in wrong.absolute_path)
            raise QueryError("query", f"Wrong arguments for {tool.name}. {place}{wrong.message[:300]}.")
    return arguments


def _of_type(faults: Iterable[ValidationError]) -> Iterator[ValidationError]:
    for fault in faults:
        yield from _of_type(fault.context)
        if fault.validator == "type" and fault.absolute_path and isinstance(fault.instance, str | int | float):
            yield from [fault] * (fault.validator_value != "null")


def _reply(result: CallToolResult, query: ToolQuery) -> Any:
    texts = [part.text for part in result.content if isinstance(part, TextContent)]
    if result.is_error:
        raise QueryError("query", f"{query.tool} failed: {' '.join(' '.join(texts).split())[:500]}")
    if (reply := result.structured_content) is not None:
        # The SDKs wrap a list, since structured content is an object.
        if list(reply) != ["result"]:
            return reply
        if not isinstance(reply["result"], str):
            return reply["result"] if query.rows == "@" else reply
        texts = [reply["result"]]  # They wrap text too, which may be JSON.
    try:
        parsed = [from_json(text) for text in texts]
    except ValueError:
        raise QueryError("query", f"{query.tool} replies in words, and a tag needs JSON.") from None
    # A list may also come as one text for each item.
    return parsed[0] if len(parsed) == 1 and (query.rows != "@" or isinstance(parsed[0], list)) else parsed


def _table(items: list[Any], query: ToolQuery, ask: Ask) -> Table:
    columns, types = [], []
    rows = _one_for_each_key([[_at(path, item) for path in query.columns.values()] for item in items], query, ask)
    for place, (name, path) in enumerate(query.columns.items()):
        cells = [row[place] for row in rows]
        given = [cell for cell in cells if cell is not None]
        if rows and not given and place < len(ask.first):
            there = f" The first has {some([each[:50] for each in items[0]])}." if isinstance(items[0], dict) else ""
            raise QueryError("query", f"No row has anything at {path}, where {name} should be.{there}")
        if name in query.times:
            cells = [_time(text_of(cell), name, ask.zone) if cell else None for cell in cells]
        is_time = name in query.times or all(isinstance(each, str) and _is_time(each) for each in given)
        is_number = all(isinstance(each, int | float) for each in given)
        types.append("DateTime" if is_time and given else "Float64" if is_number and given else "String")
        columns.append([None if isinstance(each, float) and not math.isfinite(each) else each for each in cells])
    return Table(list(query.columns), [list(row) for row in zip(*columns, strict=True)], types=types)


def _one_for_each_key(rows: list[list[Any]], query: ToolQuery, ask: Ask) -> list[list[Any]]:
    """A ticket may name several sites."""
    for place, (name, path) in enumerate(list(query.columns.items())[: len(ask.first)]):
        rows = [
            [*row[:place], key, *row[place + 1 :]]
            for row in rows
            for key in (row[place] if isinstance(row[place], list) else [row[place]])
        ]
        if any(isinstance(row[place], dict | list) for row in rows):
            raise QueryError("query", f"{path} holds an object, where {name} should be. Give the path of its name.")
    return rows


def _is_time(text: str) -> bool:
    with suppress(ValueError):
        return bool(_ISO_TIME.fullmatch(text) and datetime.fromisoformat(text))
    return False


def _time(text: str, column: str, zone: str) -> str:
    try:
        return parse_time(text, ZoneInfo(zone), column).isoformat()
    except InputError as error:
        raise QueryError("query", str(error)) from None


def _at(path: str, value: object) -> Any:
    try:
        return at_path(path, value)
    except ValueError as error:
        raise QueryError("query", str(error)) from None

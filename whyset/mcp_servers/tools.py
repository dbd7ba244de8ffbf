"""What all our MCP servers share: how tools take their arguments, reply and fail."""

import logging
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from whyset.mcp_servers.audit import Caller
from whyset.mcp_servers.errors import QueryError
from whyset.mcp_servers.transport import caller_of, client_of

logger = logging.getLogger(__name__)

READ_ONLY = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_ERROR = {
    "type": "object",
    "description": "Only when the call failed, and then alone.",
    "properties": {name: {"type": "string"} for name in ("kind", "message", "policy")},
    "required": ["kind", "message"],
}


class ToolServer(MCPServer[Any]):
    def __init__(self, instructions: str) -> None:
        super().__init__("whyset", instructions=instructions, version=version("whyset"), log_level=None)
        self._data_tools: set[str] = set()

    def add_data_tools(self, tools: Mapping[str, Callable[..., Any]]) -> None:
        """These only read, and every failure of theirs has a kind."""
        self._data_tools.update(tools)
        for name, tool in tools.items():
            self.add_tool(tool, name, description=" ".join(str(tool.__doc__).split()), annotations=READ_ONLY)

    async def list_tools(self) -> list[Tool]:
        return [*map(_allowing_errors, await super().list_tools())]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            return await super().call_tool(name, await self._without_blanks(name, arguments), context)
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, ValidationError) and name in self._data_tools:
                faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in cause.errors())
                cause = QueryError("query", f"Wrong arguments for {name}. {'; '.join(faults)}.")
            elif not isinstance(cause, QueryError) and name in self._data_tools:
                logger.exception("%s failed", name)
                cause = QueryError("unavailable", f"{name} met a fault in the MCP server, whose log has the details.")
            if not isinstance(cause, QueryError):
                raise
            return tool_error(cause)

    async def _without_blanks(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Forms and models fill every field, and put "" in those that they mean to leave out."""
        if "" not in arguments.values():
            return arguments
        schema = next((tool.input_schema for tool in await super().list_tools() if tool.name == name), {})
        return {each: value for each, value in arguments.items() if value != "" or each in schema.get("required", ())}


def _allowing_errors(tool: Tool) -> Tool:
    """The TypeScript client holds structured content against the output schema, even that of a failure."""
    if not tool.output_schema:
        return tool
    schema = dict(tool.output_schema)
    forms = [{"required": schema.pop("required", [])}, {"required": ["error"]}]
    schema |= {"properties": {"error": _ERROR, **schema.get("properties", {})}, "anyOf": forms}
    return tool.model_copy(update={"output_schema": schema})


def tool_error(error: QueryError) -> CallToolResult:
    text = TextContent(type="text", text=str(error))
    return CallToolResult(content=[text], structured_content={"error": error.as_json()}, is_error=True)


def reply(*texts: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text) for text in texts])


def caller(ctx: Context, tool: str) -> Caller:
    return Caller(caller_of(ctx), client_of(ctx), tool)

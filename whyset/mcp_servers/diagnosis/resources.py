"""Runbooks as MCP resources and prompts. They change while the server runs, so each listing reads them anew."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

from anyio import to_thread
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError
from mcp.server.mcpserver.prompts import Prompt

from whyset.common.errors import WhysetError
from whyset.prompts import Prompts

if TYPE_CHECKING:
    from whyset.rules.plan import Plan
    from whyset.runbooks.model import Runbook

_URI = "whyset://runbooks/{name}"
_MARKDOWN = "text/markdown"


@dataclass(frozen=True)
class RunbookSummary:
    name: str
    description: str
    version: str
    key: str
    window_seconds: int
    timezone: str
    tags: list[str]
    causes: list[str]
    params: dict[str, str]

    @classmethod
    def of(cls, runbook: "Runbook", plan: "Plan") -> Self:
        seconds = int(runbook.window.total_seconds())
        about = (runbook.full_name, runbook.description, runbook.version, runbook.key, seconds, runbook.timezone)
        return cls(*about, list(plan.tags), list(plan.causes), runbook.params | runbook.overrides)


@dataclass(frozen=True)
class RunbookList:
    runbooks: list[RunbookSummary]
    broken: list[str]
    """What is wrong with each file that can't be live."""


@dataclass(frozen=True)
class RunbookText:
    name: str
    version: str
    text: str
    rules: str
    tags: dict[str, str | None]
    """Each tag's SQL, those from a catalogue included."""


def offer_runbooks(
    server: MCPServer[Any], list_runbooks: Callable[[], RunbookList], read_runbook: Callable[[str], RunbookText]
) -> None:
    @server.resource(_URI, name="runbook", description="A live runbook, as it was written.", mime_type=_MARKDOWN)
    def read(name: str) -> str:
        try:
            return read_runbook(name).text
        except WhysetError as error:
            raise ResourceNotFoundError(str(error)) from None

    async def keep_current(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method not in ("resources/list", "prompts/list", "prompts/get"):
            return await call_next(ctx)
        runbooks = (await to_thread.run_sync(list_runbooks)).runbooks
        for prompt in await server.list_prompts():
            server.remove_prompt(prompt.name)
        for runbook in runbooks:
            server.add_prompt(_prompt(runbook))
        reply = await call_next(ctx)
        if ctx.method == "resources/list" and isinstance(reply, dict):
            reply["resources"] += map(_resource, runbooks)
        return reply

    server.middleware.append(keep_current)


def _resource(runbook: RunbookSummary) -> dict[str, str]:
    uri = _URI.format(name=quote(runbook.name, safe=""))
    return {"uri": uri, "name": runbook.name, "description": runbook.description, "mimeType": _MARKDOWN}


def _prompt(runbook: RunbookSummary) -> Prompt:
    def render(start: str = "", end: str = "", question: str = "") -> str:

        prompt = Prompts().render("mcp_runbook", runbook=runbook, start=start, end=end, question=question)
        return "\n\n".join(str(message["content"]) for message in prompt.messages)

    return Prompt.from_function(render, name=runbook.name, description=runbook.description or f"Run {runbook.name}.")

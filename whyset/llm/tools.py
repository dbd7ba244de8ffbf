"""Tools and their calls, whether the endpoint makes them itself or the model writes them as JSON actions."""

import json
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from whyset.errors import did_you_mean
from whyset.llm.masking import cut
from whyset.llm.records import CUT, ModelCall
from whyset.llm.replies import RawCall, Reply
from whyset.llm.structured import Schema, closed, read_object, validate
from whyset.prompts import Message

_NAMELESS = "unknown"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Schema
    run: Callable[[dict[str, Any]], Awaitable[object]]
    """Takes arguments that fit `parameters`. A `WhysetError` goes back to the model as the tool's error."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]
    error: str | None = None
    """Why the call cannot be run: no such tool, or arguments that cannot be read or do not fit."""


@dataclass(frozen=True)
class Step:
    """What the model did next: it called tools, or else answered in `text`."""

    text: str
    tool_calls: tuple[ToolCall, ...]
    message: Message
    """Append this to the history, then one `tool` message for each call."""
    calls: tuple[ModelCall, ...]


def action_schema(tools: Sequence[Tool]) -> Schema:
    actions = []
    definitions: dict[str, object] = {}
    for tool in tools:
        # References start at the root, so each tool's definitions move there, under names of their own.
        parameters = json.loads(json.dumps(tool.parameters).replace('"#/$defs/', f'"#/$defs/{tool.name}_'))
        definitions |= {f"{tool.name}_{name}": schema for name, schema in parameters.pop("$defs", {}).items()}
        actions.append(closed(tool={"type": "string", "enum": [tool.name]}, arguments=parameters))
    actions.append(closed(answer={"type": "string"}))
    return {"anyOf": actions} | ({"$defs": definitions} if definitions else {})


def as_actions(messages: Sequence[Message]) -> list[Message]:
    """The history for an endpoint that knows neither `tool_calls` nor the `tool` role."""
    plain = []
    for message in messages:
        if message["role"] == "tool":
            plain.append({"role": "user", "content": message["content"]})
        elif calls := message.get("tool_calls"):
            functions = [call["function"] for call in calls]
            lines = [f'{{"tool": {json.dumps(f["name"])}, "arguments": {f["arguments"]}}}' for f in functions]
            plain.append({"role": "assistant", "content": "\n".join(lines)})
        else:
            plain.append(message)
    return plain


def read_step(reply: Reply, tools: Sequence[Tool], calls: tuple[ModelCall, ...], *, native: bool) -> Step:
    text, raw_calls = (reply.text, reply.tool_calls) if native else _read_action(reply.text)
    tool_calls: list[ToolCall] = []
    for raw in raw_calls:
        fresh = raw.id and all(raw.id != call.id for call in tool_calls)
        call_id = raw.id if fresh else f"call_{secrets.token_hex(6)}"
        tool_calls.append(_checked(call_id, raw, tools, was_cut=reply.cut and raw is raw_calls[-1]))

    message: Message = {"role": "assistant", "content": text}
    if reply.reasoning is not None:
        message["reasoning_content"] = reply.reasoning
    if tool_calls:
        # Always valid JSON: some endpoints parse the arguments in the history, and refuse the request otherwise.
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for call in tool_calls
        ]
    return Step(text, tuple(tool_calls), message, calls)


def _read_action(text: str) -> tuple[str, list[RawCall]]:
    try:
        action = read_object(text)
    except ValueError:
        return "", [RawCall(arguments=text)] if text else []
    if "tool" not in action and isinstance(action.get("answer"), str):
        return action["answer"].strip(), []
    arguments = action.get("arguments") or {}
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return "", [RawCall(name=str(action.get("tool") or ""), arguments=written)]


def _checked(call_id: str, raw: RawCall, tools: Sequence[Tool], *, was_cut: bool) -> ToolCall:
    name = raw.name or _NAMELESS
    by_name = {tool.name: tool for tool in tools}
    try:
        arguments = read_object(raw.arguments) if was_cut or raw.arguments.strip() not in ("", "null") else {}
    except ValueError as error:
        return ToolCall(call_id, name, {}, f"{CUT}, so {error}" if was_cut else f"{error}: {cut(raw.arguments, 300)}")
    if name not in by_name:
        return ToolCall(call_id, name, arguments, f"No tool is named {name}. {did_you_mean(name, by_name)}")
    try:
        validate(arguments, by_name[name].parameters)
    except ValueError as error:
        return ToolCall(call_id, name, arguments, str(error))
    return ToolCall(call_id, name, arguments)

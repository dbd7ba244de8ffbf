"""What a model sends as JSON: values that fit a schema, and tool calls, whether native or written as actions."""

import json
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

from jsonschema import Draft202012Validator
from pydantic import BaseModel

from whyset.common.errors import did_you_mean
from whyset.llm.masking import cut
from whyset.llm.records import CUT, ModelCall
from whyset.llm.replies import RawCall, Reply
from whyset.prompts import Message

Schema: TypeAlias = Mapping[str, Any]

_FENCED = re.compile(r"^[ \t]*```\w*[ \t]*\r?\n(.*?)```[ \t\r]*$", re.DOTALL | re.MULTILINE)
_MOST_FAULTS = 5

_NAMELESS = "unknown"


def read_object(text: str) -> dict[str, Any]:
    """The one JSON object in a reply: bare, in a Markdown fence, or among words. Never a part of a cut one."""
    fenced = _FENCED.findall(text)
    among_words = text[text.find("{") : text.rfind("}") + 1]
    for candidate in (text, *(fenced if len(fenced) == 1 else ()), among_words):
        try:
            value = json.loads(candidate, parse_constant=_no_constant, strict=False)
            json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair could be neither sent nor stored.
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            return value
        break
    raise ValueError("invalid JSON")


def closed(*optional: str, **properties: object) -> dict[str, Any]:
    """The schema of an object with these properties and no others."""
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def fields_of(shape: type[BaseModel]) -> dict[str, Any]:
    """Each field's schema, in the plain form that endpoints take: no references, titles or constants."""
    whole = shape.model_json_schema()

    def plain(schema: Any) -> Any:
        if isinstance(schema, list):
            return [*map(plain, schema)]
        if not isinstance(schema, dict):
            return schema
        if "$ref" in schema:
            return plain(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        kept = {name: value for name, value in schema.items() if name not in ("title", "description", "const")}
        kept |= {"enum": [schema["const"]]} if "const" in schema else {}
        return {name: fields(value) if name == "properties" else plain(value) for name, value in kept.items()}

    def fields(properties: Mapping[str, Any]) -> dict[str, Any]:
        return {name: plain(schema) for name, schema in properties.items()}

    return fields(whole["properties"])


def validate(value: dict[str, Any], schema: Schema) -> dict[str, Any]:
    errors = islice(Draft202012Validator(schema).iter_errors(value), _MOST_FAULTS)
    if not (faults := [(list(fault.absolute_path), fault.message) for fault in errors]):
        return value
    listed = "; ".join(cut(f"{'.'.join(map(str, path))}: {why}" if path else why, 300) for path, why in faults)
    raise ValueError(f"JSON that does not fit the schema ({listed})")


def is_strict(schema: object) -> bool:
    """Whether OpenAI's strict mode takes the schema: every object is closed and requires all its properties."""
    if isinstance(schema, list):
        return all(map(is_strict, schema))
    if not isinstance(schema, Mapping):
        return True
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    ):
        return False
    return all(map(is_strict, schema.values()))


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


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
    # OpenAI takes only an object at the root.
    return closed(action={"anyOf": actions}) | ({"$defs": definitions} if definitions else {})


def as_actions(messages: Sequence[Message]) -> list[Message]:
    """The history for an endpoint that knows neither `tool_calls` nor the `tool` role."""
    plain = []
    for message in messages:
        if message["role"] == "tool":
            plain.append({"role": "user", "content": message["content"]})
        elif calls := message.get("tool_calls"):
            functions = [call["function"] for call in calls]
            actions = [f'{{"tool": {json.dumps(f["name"])}, "arguments": {f["arguments"]}}}' for f in functions]
            plain.append({"role": "assistant", "content": "\n".join(f'{{"action": {each}}}' for each in actions)})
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

    message: Message = {"role": "assistant", "content": text, **reply.signatures}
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
            | ({"extra_content": raw.extra_content} if raw.extra_content else {})
            for call, raw in zip(tool_calls, raw_calls, strict=True)
        ]
    return Step(text, tuple(tool_calls), message, calls)


def _read_action(text: str) -> tuple[str, list[RawCall]]:
    try:
        action = read_object(text)
    except ValueError:
        return "", [RawCall(arguments=text)] if text else []
    action = action["action"] if isinstance(action.get("action"), dict) else action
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

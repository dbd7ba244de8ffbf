"""One question for a model, and the request body that puts it to an endpoint with given quirks."""

import json
import re
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from typing import Any

from whyset.llm.records import NoToolCalls
from whyset.llm.tools import Schema, Tool, action_schema, as_actions, is_strict
from whyset.prompts import Message, Prompts

# Servers paste messages into a chat template, where these would open or close a turn.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")
_IMAGE_TOKENS = 1000


class Quirk(Enum):
    """Each with what `doctor` says of it."""

    NO_TEMPERATURE = "takes no temperature"
    MAX_COMPLETION_TOKENS = "takes its cap as max_completion_tokens"
    NO_STREAM_OPTIONS = "counts no tokens in a stream"
    STREAM_ONLY = "only streams"
    NO_PARALLEL_PARAMETER = "takes no parallel_tool_calls"
    NO_EFFORT_WITH_TOOLS = "takes no reasoning_effort beside tools"
    NO_REASONING_WITH_TOOLS = "calls tools only with its reasoning off"
    NO_TOOLS = "takes no tools, so it is asked for JSON actions"
    NO_JSON_SCHEMA = "enforces no JSON schema"
    NO_JSON_OBJECT = "has no JSON mode"
    REASONING_ON_EVERY_TURN = "wants reasoning_content on every turn"
    NO_REASONING_IN_HISTORY = "takes no reasoning_content back"


_FORMAT = r"response_format|json[_ ]?(schema|object|mode)|structured output|guided|grammar"
_TOOLS = r"\btools\b|tool[_ -]?(choice|use|calling|call-parser)|function[_ -]?call"
_TOOLS_AND_EFFORT = rf"(?=.*reasoning[_. ]effort).*({_TOOLS})"
_FULL_CONTEXT = (
    r"context[_ ](length|size|window|limit)|(prompt|input) is too long|range of input length|input token count"
)
# A quirk, the parameter that the refused request must have held, and the words of the refusal. First match wins.
_SIGNS = (
    (Quirk.NO_TEMPERATURE, "temperature", r"temperature"),
    (Quirk.MAX_COMPLETION_TOKENS, "max_tokens", r"max_completion_tokens|max_tokens.*(unsupported|not supported)"),
    (Quirk.NO_STREAM_OPTIONS, "stream_options", r"stream_options|include_usage"),
    (Quirk.STREAM_ONLY, "messages", r"non-stream|only supports? stream|stream mode"),
    (Quirk.NO_PARALLEL_PARAMETER, "parallel_tool_calls", r"parallel[_ ]tool"),
    (Quirk.REASONING_ON_EVERY_TURN, "messages", r"missing.*reasoning_content|reasoning_content.*(passed back|missing)"),
    (Quirk.NO_REASONING_IN_HISTORY, "messages", r"reasoning_content.*(unsupported|not (permit|allow|support))"),
    (Quirk.NO_REASONING_IN_HISTORY, "messages", r"(unknown|unrecognized|extra|unexpected).*reasoning_content"),
    (Quirk.NO_EFFORT_WITH_TOOLS, "reasoning_effort", _TOOLS_AND_EFFORT),
    # Some models reason unless they are told not to.
    (Quirk.NO_REASONING_WITH_TOOLS, "tools", _TOOLS_AND_EFFORT),
    # A signature that is missing from one history says nothing of the endpoint's tools.
    (None, "tools", r"thought[_ ]?signature"),
    (Quirk.NO_TOOLS, "tools", rf"{_TOOLS}|reasoning_effort.*none"),
    (Quirk.NO_JSON_SCHEMA, "response_format", _FORMAT),
    (Quirk.NO_JSON_OBJECT, "response_format", _FORMAT),
)


def quirk_behind(refusal: str, body: Mapping[str, Any], known: Set[Quirk]) -> Quirk | None:
    """The quirk, not yet allowed for, that would explain why this request was refused."""
    if is_about_the_context(refusal):
        return None
    for quirk, parameter, words in _SIGNS:
        if quirk not in known and parameter in body and re.search(words, refusal, re.IGNORECASE | re.DOTALL):
            return quirk
    return None


def is_about_the_context(refusal: str) -> bool:
    return bool(re.search(_FULL_CONTEXT, refusal, re.IGNORECASE))


def is_about_one_schema(refusal: str) -> bool:
    """Such a refusal says nothing of the next request, so it is worked round but not remembered."""
    return bool(re.search(r"invalid[_ ](json[_ ])?(schema|function)", refusal, re.IGNORECASE))


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    prompts: Prompts
    max_tokens: int
    schema: Schema | None = None
    tools: Sequence[Tool] = ()
    avoid: Collection[str] = ()
    native_only: bool = False

    def body(self, quirks: Set[Quirk], extra: Mapping[str, Any]) -> dict[str, Any]:
        """`extra` overrides our own parameters."""
        body = self._own_body(quirks) | dict(extra)
        if "tools" in body and Quirk.NO_REASONING_WITH_TOOLS in quirks:
            body["reasoning_effort"] = "none"
        elif "tools" in body and Quirk.NO_EFFORT_WITH_TOOLS in quirks:
            body.pop("reasoning_effort", None)
        return body

    def _own_body(self, quirks: Set[Quirk]) -> dict[str, Any]:
        messages, schema = list(self.messages), self.schema
        cap = "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in quirks else "max_tokens"
        body: dict[str, Any] = {cap: self.max_tokens}
        if Quirk.NO_TEMPERATURE not in quirks:
            body["temperature"] = 0
        if Quirk.STREAM_ONLY in quirks:
            body["stream"] = True
            if Quirk.NO_STREAM_OPTIONS not in quirks:
                body["stream_options"] = {"include_usage": True}

        # `tool_choice` is never sent, nor a schema beside `tools`: too many endpoints refuse or mishandle them.
        if self.tools and Quirk.NO_TOOLS not in quirks:
            body["tools"] = [{"type": "function", "function": _described(tool)} for tool in self.tools]
            if Quirk.NO_PARALLEL_PARAMETER not in quirks:
                body["parallel_tool_calls"] = True
        elif self.native_only:
            raise NoToolCalls("the endpoint makes no tool calls")
        else:
            messages = as_actions(messages)
            if self.tools:
                offered = [tool for tool in self.tools if tool.name not in self.avoid]
                schema = action_schema(offered)
                described = [_described(tool) for tool in self.tools]
                guide = self.prompts.render("tool-actions", tools=described)
                messages = _with_system(messages, guide.text)

        if schema is not None and Quirk.NO_JSON_SCHEMA not in quirks:
            named = {"name": "reply", "schema": schema, "strict": is_strict(schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif schema is not None:
            messages = _with_system(messages, self.prompts.render("json-reply", schema=schema).text)
            if Quirk.NO_JSON_OBJECT not in quirks:
                body["response_format"] = {"type": "json_object"}
        return body | {"messages": [_sendable(message, quirks) for message in messages]}

    def input_tokens(self) -> int:
        parts = [part for message in self.messages for part in _parts(message)]
        images = sum(part.get("type") == "image_url" for part in parts)
        texts = [part.get("text", "") for part in parts]
        texts += [json.dumps(m["tool_calls"], ensure_ascii=False) for m in self.messages if m.get("tool_calls")]
        texts += [json.dumps(_described(tool), ensure_ascii=False) for tool in self.tools]
        return sum(map(estimate_tokens, texts)) + images * _IMAGE_TOKENS + 4 * len(self.messages)


def estimate_tokens(text: str) -> int:
    """A token for three bytes: one a Chinese character, and on the high side for English."""
    return -(-len(text.encode(errors="replace")) // 3)


def _described(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def _parts(message: Message) -> list[dict[str, Any]]:
    content = message.get("content") or ""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _with_system(messages: list[Message], text: str) -> list[Message]:
    """Many chat templates allow one system message only, and only first."""
    if messages and messages[0]["role"] == "system":
        return [{"role": "system", "content": f"{messages[0]['content']}\n\n{text}"}, *messages[1:]]
    return [{"role": "system", "content": text}, *messages]


def _sendable(message: Message, quirks: Set[Quirk]) -> Message:
    sent: Message = _defused(message)
    if Quirk.NO_REASONING_IN_HISTORY in quirks:
        sent.pop("reasoning_content", None)
    elif Quirk.REASONING_ON_EVERY_TURN in quirks and sent["role"] == "assistant":
        sent.setdefault("reasoning_content", "")
    return sent


def _defused(value: object) -> Any:
    if isinstance(value, dict):
        return {name: _defused(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_defused(item) for item in value]
    return _CONTROL_TOKEN.sub(r"\g<0> ", value) if isinstance(value, str) else value

"""Reading what an endpoint sends, whole or in chunks, and keeping reasoning apart from the answer."""

import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

_OPEN, _CLOSE = "<think>", "</think>"


# The SDK does not validate replies. These do, and allow every null that endpoints are known to send.
class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, object] | None = None


class _Fragment(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: dict[str, object] | None = None


class _Part(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[object] | None = None
    extra_content: dict[str, object] | None = None
    tool_calls: list[_Fragment] | None = None


class _Choice(BaseModel):
    message: _Part | None = None
    delta: _Part | None = None
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: Usage | None = None


@dataclass
class RawCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: dict[str, object] | None = None
    """Gemini's thought signature, without which it refuses the next request."""


@dataclass
class Reply:
    content: str = ""
    reasoning: str | None = None
    signatures: dict[str, Any] = field(default_factory=dict)
    """Fields of the message that sign its reasoning, and go back as they came."""
    refusal: str = ""
    tool_calls: list[RawCall] = field(default_factory=list)
    finish_reason: str | None = None
    usage: Usage = field(default_factory=Usage)
    cap: int = 0
    """The most tokens that it was allowed."""
    met_budget: bool = False
    """The run's budget set that cap."""
    whole: bool = False
    """False for a stream that broke off, or a body with no message."""
    _by_index: dict[int | None, RawCall] = field(default_factory=dict)

    def add(self, body: object) -> None:
        """Take in a whole reply or one chunk of a stream. Raises `ValueError` if it is neither."""
        chunk = _Chunk.model_validate(body)
        self.usage = chunk.usage or self.usage
        for choice in (chunk.choices or [])[:1]:
            self.finish_reason = choice.finish_reason or self.finish_reason
            self.whole = bool(self.finish_reason or (choice.message and not choice.delta))
            part = choice.delta or choice.message or _Part()
            self.content += part.content or ""
            self.refusal += part.refusal or ""
            if part.reasoning_content is not None or part.reasoning is not None:
                self.reasoning = (self.reasoning or "") + (part.reasoning_content or part.reasoning or "")
            if part.extra_content:
                self.signatures["extra_content"] = part.extra_content
            if part.reasoning_details:
                self.signatures.setdefault("reasoning_details", []).extend(part.reasoning_details)
            for fragment in part.tool_calls or []:
                self._join(fragment, streamed=choice.delta is not None)

    def _join(self, fragment: _Fragment, *, streamed: bool) -> None:
        function = fragment.function or _Function()
        call = self._by_index.get(fragment.index) if streamed else None
        # Some endpoints give every call the index 0: a new id with a name opens a new call.
        if call is None or (function.name and call.id and fragment.id and fragment.id != call.id):
            call = self._by_index[fragment.index] = RawCall()
            self.tool_calls.append(call)
        call.id = call.id or fragment.id or ""
        call.name = call.name or function.name or ""
        call.extra_content = fragment.extra_content or call.extra_content
        arguments = function.arguments
        call.arguments += json.dumps(arguments) if isinstance(arguments, dict) else arguments or ""

    @property
    def cut(self) -> bool:
        return self.finish_reason == "length"

    @property
    def text(self) -> str:
        """The content without reasoning, whichever of the two tags is missing."""
        content = self.content.strip()
        if _CLOSE in content and not _is_json(content):
            return content.partition(_CLOSE)[2].strip()
        return "" if content.startswith(_OPEN) else content


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True

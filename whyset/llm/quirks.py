"""Where endpoints differ. Nothing is guessed from a provider's name: each difference is learned from a refusal."""

import re
from collections.abc import Mapping, Set
from enum import Enum, auto
from typing import Any


class Quirk(Enum):
    NO_TEMPERATURE = auto()
    MAX_COMPLETION_TOKENS = auto()
    NO_STREAM_OPTIONS = auto()
    STREAM_ONLY = auto()
    NO_PARALLEL_PARAMETER = auto()
    NO_TOOLS = auto()
    NO_JSON_SCHEMA = auto()
    NO_JSON_OBJECT = auto()
    REASONING_ON_EVERY_TURN = auto()
    NO_REASONING_IN_HISTORY = auto()


_FORMAT = r"response_format|json[_ ]?(schema|object|mode)|structured output|guided|grammar"
_TOOLS = r"\btools\b|tool[_ -]?(choice|use|calling|call-parser)|function[_ -]?call"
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
    (Quirk.NO_TOOLS, "tools", _TOOLS),
    (Quirk.NO_JSON_SCHEMA, "response_format", _FORMAT),
    (Quirk.NO_JSON_OBJECT, "response_format", _FORMAT),
)


def quirk_behind(refusal: str, body: Mapping[str, Any], known: Set[Quirk]) -> Quirk | None:
    """The quirk, not yet allowed for, that would explain why this request was refused."""
    if re.search(r"context[_ ](length|size|window)", refusal, re.IGNORECASE):
        return None
    for quirk, parameter, words in _SIGNS:
        if quirk not in known and parameter in body and re.search(words, refusal, re.IGNORECASE | re.DOTALL):
            return quirk
    return None


def is_about_one_schema(refusal: str) -> bool:
    """Such a refusal says nothing of the next request, so it is worked round but not remembered."""
    return bool(re.search(r"invalid[_ ](json[_ ])?(schema|function)", refusal, re.IGNORECASE))

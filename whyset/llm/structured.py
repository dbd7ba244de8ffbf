"""From a model's text to a validated value. Each problem is a `ValueError` worded for the model to correct."""

import json
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any, TypeAlias

from jsonschema import Draft202012Validator

from whyset.llm.masking import cut

Schema: TypeAlias = Mapping[str, Any]

_FENCED = re.compile(r"^[ \t]*```\w*[ \t]*\r?\n(.*?)```[ \t\r]*$", re.DOTALL | re.MULTILINE)
_MOST_FAULTS = 5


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

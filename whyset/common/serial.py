"""Dataclasses to and from JSON."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

Value = TypeVar("Value")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_json(value: object, indent: int | None = None) -> str:
    kind: type = type(value)
    return _adapter(kind).dump_json(value, indent=indent).decode()


def from_json(kind: type[Value], text: str) -> Value:
    hashable: type = kind
    value: Value = _adapter(hashable).validate_json(text)
    return value

"""The values that a test compares: a tag's fields, constants, parameters, and arithmetic on them.

A time is a number of seconds since 1970, and a duration a number of seconds.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from whyset.rules.place import Place

Kind = Literal["number", "text", "time", "duration"]
Value = int | float | str


@dataclass(frozen=True)
class Field:
    tag: str
    name: str
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class Constant:
    value: Value
    unit: Literal["", "%", "s"] = ""
    """How it was written: 5% has the value 0.05, and 15m the value 900."""

    @property
    def kind(self) -> Kind:
        return "text" if isinstance(self.value, str) else "duration" if self.unit == "s" else "number"


@dataclass(frozen=True)
class Param:
    name: str


@dataclass(frozen=True)
class Arithmetic:
    operator: Literal["+", "-", "*", "/"]
    left: Term
    right: Term


@dataclass(frozen=True)
class Aggregate:
    """Over all of a key's rows in one tag."""

    function: Literal["max", "min", "sum", "avg"]
    of: Term


@dataclass(frozen=True)
class RowCount:
    tag: str


Term = Field | Constant | Param | Arithmetic | Aggregate | RowCount


def parts_of(term: Term) -> Iterator[Term]:
    """A term and all that it is made of."""
    yield term
    if isinstance(term, Arithmetic):
        yield from (*parts_of(term.left), *parts_of(term.right))
    elif isinstance(term, Aggregate):
        yield from parts_of(term.of)


def tags_of_rows(term: Term) -> tuple[str, ...]:
    """The tags of which the term needs one row at a time."""
    if isinstance(term, Arithmetic):
        return tuple(dict.fromkeys((*tags_of_rows(term.left), *tags_of_rows(term.right))))
    return (term.tag,) if isinstance(term, Field) else ()


def plain_number(number: Decimal | float) -> int | float:
    """A whole number is an int, and so exact at any size."""
    rounded = float(number)
    if isinstance(number, Decimal) and number == number.to_integral_value():
        return int(number)
    return int(Decimal(repr(rounded))) if rounded.is_integer() else rounded

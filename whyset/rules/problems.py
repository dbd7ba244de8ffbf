"""What is wrong with a runbook, and where."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from whyset.common.errors import near_miss
from whyset.i18n import Language, Words
from whyset.rules.place import Place

Severity = Literal["error", "warning"]
Kind = Literal["slip", "prose", "layout"]
"""A slip in the notation; words that a model may be able to read; or doubt over which lines belong together."""

_LANGUAGE: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Problems that are found meanwhile are told in this language."""
    token = _LANGUAGE.set(language)
    try:
        yield
    finally:
        _LANGUAGE.reset(token)


def say(english: str, /, **values: object) -> str:
    return Words(_LANGUAGE.get())(english, **values)


def plural(one: str, many: str, count: int, /, **values: object) -> str:
    return Words(_LANGUAGE.get()).plural(one, many, count, **values)


def nearest_of(word: str, choices: Collection[str]) -> str:
    """A fix that offers the nearest name, or else lists a few."""
    if near := near_miss(word, choices, cutoff=0.55):
        return say("Did you mean {nearest}?", nearest=near)
    return say("Known: {names}.", names=", ".join(sorted(choices)[:12]) or "∅")


@dataclass(frozen=True)
class Problem:
    """An error stops the runbook from running; a warning does not."""

    severity: Severity
    code: str
    line: int
    column: int
    message: str
    fix: str
    file: str | None = None
    """Set where the line is not in the runbook's own file."""
    kind: Annotated[SkipJsonSchema[Kind], Field(exclude=True)] = "slip"

    @classmethod
    def error(cls, code: str, place: Place, message: str, fix: str, kind: Kind = "slip") -> Self:
        return cls("error", code, place.line, place.column, message, fix, kind=kind)

    @classmethod
    def warning(cls, code: str, place: Place, message: str, fix: str) -> Self:
        return cls("warning", code, place.line, place.column, message, fix)

    def describe(self, file: str) -> str:
        return f"{self.file or file}:{self.line}:{self.column}: {self.severity}: {self.message} {self.fix}"


class NotationError(Exception):
    """Abandons one line of the rules. The compiler records the problem and goes on to the next line."""

    def __init__(self, code: str, place: Place, message: str, fix: str, kind: Kind = "slip") -> None:
        super().__init__(message)
        self.problem = Problem.error(code, place, message, fix, kind)

"""What requests and replies share: the types of fields, and the one way in which lists are paged."""

import re
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from whyset.api.errors import wrong_field
from whyset.runbooks.files import MAX_RUNBOOK_BYTES

Item = TypeVar("Item")

Limit = Annotated[int, Query(ge=1, le=1_000, description="How many items a page holds at most.")]
Cursor = Annotated[str | None, Query(max_length=100, description="`next` of the page before, unchanged.")]


class Body(BaseModel):
    """A misspelt field is refused: passed over, it would widen a run without a word."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


RunbookName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    Field(description="A runbook's name, or `name@operator` for a variant. Never a path."),
]
Rules = Annotated[
    str,
    Field(min_length=1, max_length=MAX_RUNBOOK_BYTES, description="An operator's own prompt, in place of the rules."),
]
RunbookText = Annotated[str, Field(min_length=1, max_length=MAX_RUNBOOK_BYTES, description="A runbook's Markdown.")]
TextOrNumber = Annotated[
    str, BeforeValidator(lambda value: str(value) if type(value) is int else value, json_schema_input_type=str | int)
]
Time = Annotated[
    TextOrNumber,
    Field(
        max_length=100,
        description="ISO 8601, Unix time, `now` or `2h ago`. Without an offset it is in the runbook's zone.",
        examples=["2026-03-01T08:00:00+08:00"],
    ),
]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000)]
# Never a runbook's name, which stands for its newest draft: that may not be the one that the caller has read.
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{4,64}$", description="A version's hash, or the start of it.")]
Note = Annotated[str, Field(max_length=2_000, description="Why, for the record.")]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="Pass it as `after` for the next page. Null on the last.")


def position(after: str | None) -> int | None:
    """Of a list whose cursor is a number. Clients aren't told so, and so it can change."""
    if after is not None and not re.fullmatch(r"[0-9]{1,9}", after):
        raise wrong_field("after", "Give the `next` of the page before, unchanged")
    return None if after is None else int(after)

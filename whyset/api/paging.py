"""The one way in which lists are paged: `limit` and `after` in, `{items, next}` out."""

import re
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

from whyset.api.errors import wrong_field

Item = TypeVar("Item")

Limit = Annotated[int, Query(ge=1, le=1_000, description="How many items a page holds at most.")]
Cursor = Annotated[str | None, Query(max_length=100, description="`next` of the page before, unchanged.")]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="Pass it as `after` for the next page. Null on the last.")


def position(after: str | None) -> int | None:
    """Of a list whose cursor is a number. Clients aren't told so, and so it can change."""
    if after is not None and not re.fullmatch(r"[0-9]{1,9}", after):
        raise wrong_field("after", "Give the `next` of the page before, unchanged")
    return None if after is None else int(after)

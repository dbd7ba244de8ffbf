"""What is known of each tag and dimension in one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

FactState = Literal["fetched", "skipped", "unknown"]


@dataclass(frozen=True)
class Fact:
    """A tag's keys with their details. A dimension is held the same way, with each key's values as its detail."""

    state: FactState
    rows: Mapping[str, str] = field(default_factory=dict)
    covered: frozenset[str] | None = None
    """The keys that were asked about; None for all. Of any other key, nothing is known."""
    reason: str = ""
    """Why the tag is unknown, or unknown for some keys."""
    sql: str | None = None
    sql_by: str | None = None
    """The model that wrote `sql` during this run."""
    needs_sql: bool = False
    """The tag is unknown because it has no SQL, or its SQL is wrong."""
    incomplete: str = ""
    """For the main tag: why alerting keys may be missing from `rows`."""

    @classmethod
    def unknown(cls, reason: str, sql: str | None = None) -> Self:
        return cls("unknown", reason=reason, sql=sql)

    def covers(self, key: str) -> bool:
        return self.state == "fetched" and (self.covered is None or key in self.covered)


SKIPPED = Fact("skipped")

Facts = Mapping[str, Fact]
"""By tag or dimension name. One that is absent has not been fetched."""

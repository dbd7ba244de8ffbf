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
    no_data: Mapping[str, str] = field(default_factory=dict)
    """For the main tag: keys whose rows are missing from its tables, with the gaps. Any of them may be alerting."""
    doubtful: frozenset[str] = frozenset()
    """Keys in `rows` whose detail is NULL or unreadable in some row; in a dimension, whose rows disagree."""

    @classmethod
    def unknown(cls, reason: str, sql: str | None = None) -> Self:
        return cls("unknown", reason=reason, sql=sql)

    def covers(self, key: str) -> bool:
        is_lost = key in self.no_data and key not in self.rows
        return self.state == "fetched" and (self.covered is None or key in self.covered) and not is_lost


SKIPPED = Fact("skipped")

Facts = Mapping[str, Fact]
"""By tag or dimension name. One that is absent has not been fetched."""

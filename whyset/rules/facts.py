"""What is known of each tag and dimension in one run."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from whyset.rules.terms import Kind, Value

FactState = Literal["fetched", "skipped", "unknown"]
Record = list[Value | None]


@dataclass(frozen=True)
class Fact:
    """A tag's keys with their details. In a dimension or a relation, a key's detail is its values, one a line."""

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
    fields: Mapping[str, Kind] = field(default_factory=dict)
    records: Mapping[str, list[Record]] | None = None
    """Each key's rows, as values of `fields`. Kept only if a rule reads them."""
    is_whole: bool = False
    """A dimension or a relation has every key in `rows`, not only those that alert."""
    unfiltered: "Fact | None" = None
    """For the main tag of a filtered run, if a rule asks about other keys."""
    params: Mapping[str, Value] = field(default_factory=dict)
    """Those that its SQL was given."""

    @classmethod
    def unknown(cls, reason: str, sql: str | None = None) -> Self:
        return cls("unknown", reason=reason, sql=sql)

    def only(self, keys: Container[str]) -> Self:
        """Without the rows of other keys. `covered` is left to the caller."""
        records = self.records and {key: each for key, each in self.records.items() if key in keys}
        rows = {key: detail for key, detail in self.rows.items() if key in keys}
        return replace(self, rows=rows, records=records, doubtful=frozenset(filter(keys.__contains__, self.doubtful)))

    def also_under(self, names: Mapping[str, str]) -> Self:
        """Each key of `names` gets what the fact says of its value there."""
        found = {key: name for key, name in names.items() if name in self.rows}
        records = self.records and {**self.records, **{key: self.records[name] for key, name in found.items()}}
        return replace(
            self,
            rows={**self.rows, **{key: self.rows[name] for key, name in found.items()}},
            records=records,
            covered=self.covered and frozenset(key for key, name in names.items() if name in self.covered),
            doubtful=self.doubtful.union(key for key, name in found.items() if name in self.doubtful),
        )

    def covers(self, key: str) -> bool:
        is_lost = key in self.no_data and key not in self.rows
        return self.state == "fetched" and (self.covered is None or key in self.covered) and not is_lost


SKIPPED = Fact("skipped")

Facts = Mapping[str, Fact]
"""By tag or dimension name. One that is absent has not been fetched."""

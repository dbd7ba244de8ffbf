"""What a question asks for, and the other things that the router can make of one."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from whyset.common.times import Window

Filters = dict[str, list[str]]
Asks = Literal["why", "since", "ongoing", "compare", "advice", "before"]


@dataclass(frozen=True)
class Scenario:
    """The keys that have a cause, or are in a tag or a named set."""

    kind: Literal["cause", "tag", "set"]
    name: str
    wanted: bool = True

    def __str__(self) -> str:
        return self.name if self.wanted else f"not {self.name}"


@dataclass(frozen=True)
class Condition:
    """In the asker's words. It takes a model to make a tag of it."""

    text: str
    wanted: bool = True

    def __str__(self) -> str:
        return self.text if self.wanted else f"not {self.text}"


@dataclass(frozen=True)
class Intent:
    """The public JSON."""

    runbook: str
    start: datetime
    end: datetime
    where: Filters = field(default_factory=dict)
    exclude: Filters = field(default_factory=dict)
    scenarios: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    asks: Asks = "why"
    also: list[str] = field(default_factory=list)
    """Further runbooks."""
    against: tuple[datetime, datetime] | None = None


@dataclass(frozen=True)
class Reading:
    """A question that a runbook answers."""

    runbook: str
    start: datetime
    end: datetime
    where: Filters = field(default_factory=dict)
    exclude: Filters = field(default_factory=dict)
    scenarios: list[Scenario] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    has_time: bool = True
    unused: list[str] = field(default_factory=list)
    """Words that had no effect. The answer must say so."""
    spelled: dict[str, str] = field(default_factory=dict)
    """The asker's own terms for a `where` or an `exclude` that only a list of keys can express."""
    settled: dict[str, str] = field(default_factory=dict)
    """Words that a model read, and as what."""
    asks: Asks = "why"
    against: Window | None = None
    also: list["Reading"] = field(default_factory=list)
    """The same question, of further runbooks."""
    places: list[Filters] = field(default_factory=list)
    left_out: list[Filters] = field(default_factory=list)
    """What stands behind `where` and `exclude`, if those are lists of keys."""

    @property
    def all(self) -> list["Reading"]:
        return [self, *self.also]

    @property
    def intent(self) -> Intent:
        scenarios = list(dict.fromkeys(str(each) for reading in self.all for each in reading.scenarios))
        return Intent(
            self.runbook,
            self.start,
            self.end,
            self.where,
            self.exclude,
            scenarios,
            [*map(str, self.conditions)],
            self.asks,
            [each.runbook for each in self.also],
            (self.against.start, self.against.end) if self.against else None,
        )


@dataclass(frozen=True)
class Tally:
    """A question for one column's figures. Its scope's runbook only lends the zone and the dimensions."""

    scope: Reading
    table: str
    column: str
    how: Literal["sum", "avg", "max", "min"]
    by: str | None = None
    descending: bool = True
    limit: int | None = None
    is_added: bool = False
    """The rows of one time are added up first, as a region's bandwidth is that of all its POPs."""


DoubtKind = Literal[
    "name",
    "dimension",
    "addition",
    "runbook",
    "negation",
    "nothing",
    "no-data",
    "key",
    "uncovered",
    "unread",
    "unclear",
    "made-up",
    "disputed",
    "time-unclear",
    "time-half",
    "time-future",
]


@dataclass(frozen=True)
class Doubt:
    """A question back."""

    kind: DoubtKind
    words: str = ""
    choices: list[str] = field(default_factory=list)
    around: tuple[str, str] | None = None
    """The question on either side of the gap that a short reply would fill."""


@dataclass(frozen=True)
class WhyNot:
    """A question about one verdict of the thread's last run."""

    key: str
    causes: list[str]


@dataclass(frozen=True)
class Uncovered:
    """No runbook answers it."""


Route = Reading | Doubt | WhyNot | Uncovered


@dataclass(frozen=True)
class Context:
    """What a thread has settled so far."""

    reading: Reading | None = None
    run: str | None = None
    keys: list[str] = field(default_factory=list)
    """Those that “that one” may mean."""
    doubt: Doubt | None = None
    is_open: bool = False
    """The last answer came from queries that no runbook holds."""
    tally: Tally | None = None
    said: list[str] = field(default_factory=list)
    """The last few questions, and what was asked back."""

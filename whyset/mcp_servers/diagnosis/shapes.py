"""What the diagnosis tools return. The SDK makes their output schemas from these."""

from dataclasses import dataclass

from whyset.rules.facts import FactState
from whyset.rules.result import Result


@dataclass(frozen=True)
class RunbookSummary:
    name: str
    description: str
    version: str
    key: str
    window_seconds: int
    timezone: str
    tags: list[str]
    causes: list[str]


@dataclass(frozen=True)
class RunbookList:
    runbooks: list[RunbookSummary]
    broken: list[str]
    """What is wrong with each file that can't be live."""


@dataclass(frozen=True)
class RunbookText:
    name: str
    version: str
    text: str
    rules: str
    tags: dict[str, str | None]
    """Each tag's SQL, those from a catalogue included."""


@dataclass(frozen=True)
class TagRows:
    tag: str
    state: FactState
    reason: str
    total_keys: int
    rows: dict[str, str]
    truncated: bool
    sql: str | None


@dataclass
class BoundedResult(Result):
    total_keys: int = 0
    truncated: bool = False
    """Verdicts, and each list of keys, were cut to `max_keys`."""

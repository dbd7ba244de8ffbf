"""What a backtest found. Its fields are the JSON of `whyset backtest`."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class IdleRule:
    line: int
    rule: str


@dataclass
class VersionScore:
    version: str
    keys: int = 0
    """Verdicts that could be settled, over all windows."""
    manual: int = 0
    manual_share: float | None = None
    undecided: int = 0
    """Verdicts that hinge on an unknown tag. They count in no other figure."""
    judged: int = 0
    agreed: int = 0
    never_fired: list[IdleRule] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    start: datetime
    end: datetime
    run: str | None
    key: str
    old: list[str] | None
    """None where the key doesn't alert under that version."""
    new: list[str] | None
    judged: list[str] | None
    """What an operator said is right."""


@dataclass(frozen=True)
class Gap:
    """A window that could not be replayed in full."""

    start: datetime
    end: datetime
    version: str
    reason: str


@dataclass
class Backtest:
    runbook: str
    old: VersionScore
    new: VersionScore
    windows: int = 0
    queries: int = 0
    changed: int = 0
    changes: list[Change] = field(default_factory=list)
    """The first 1,000."""
    gaps: list[Gap] = field(default_factory=list)

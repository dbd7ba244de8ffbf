"""What one destination is told about one run. The generic webhook sends these fields, so they are public."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from whyset.rules.result import Status

Event = Literal["changed", "recovered", "failed", "report", "test"]


@dataclass
class CauseNews:
    cause: str | None
    """None for keys that got no cause."""
    owner: str | None = None
    action: str | None = None
    keys: list[str] = field(default_factory=list)


@dataclass
class LeadNews:
    """A statistical hint for keys that the rules left to a person. It is no verdict."""

    where: dict[str, str]
    keys: list[str]


@dataclass
class Notice:
    event: Event
    runbook: str = ""
    run: str | None = None
    status: Status | None = None
    language: Literal["en", "zh"] = "en"
    key: str = "key"
    start: datetime | None = None
    end: datetime | None = None
    where: dict[str, list[str]] = field(default_factory=dict)
    exclude: dict[str, list[str]] = field(default_factory=dict)
    causes: list[CauseNews] = field(default_factory=list)
    possible: dict[str, list[str]] = field(default_factory=dict)
    """Causes that hinge on an unknown tag, with their keys."""
    no_longer: dict[str, list[str]] = field(default_factory=dict)
    """Causes told before, with the keys that still alert but have lost them."""
    recovered: list[str] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)
    """Keys whose alerts are over, by their sender's word. No run has confirmed it."""
    flapping: list[str] = field(default_factory=list)
    not_reproduced: list[str] = field(default_factory=list)
    since_cleared: list[str] = field(default_factory=list)
    """Keys in `causes` that a run of a later window has already found clear."""
    leads: list[LeadNews] = field(default_factory=list)
    unchanged: int = 0
    """How many other keys still alert, as this destination was told before."""
    unknown: dict[str, str] = field(default_factory=dict)
    """Unknown tags, with the reasons."""
    incomplete: str | None = None
    """Why something may alert that has no verdict, such as a key that the filter can't place."""
    failure: str | None = None
    failing_since: datetime | None = None
    working_again: bool = False

    @property
    def has_trouble(self) -> bool:
        return bool(self.causes or self.possible or self.no_longer or self.flapping or self.not_reproduced)

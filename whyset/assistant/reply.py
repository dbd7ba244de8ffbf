"""What the assistant gives back, and the events on the way there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from whyset.assistant.intent import Intent
from whyset.rules.result import Result
from whyset.steps import Step

Kind = Literal["diagnosis", "explanation", "question", "open", "approval", "action", "failed"]


@dataclass(frozen=True)
class Action:
    """Something with effects that the model proposes."""

    name: str
    arguments: dict[str, Any]


@dataclass
class Reply:
    """The public JSON."""

    answer: str = ""
    """Markdown."""
    intent: Intent | None = None
    result: Result | None = None
    kind: Kind = "question"
    checked: bool = False
    """The answer comes from a runbook's run, and the checker confirmed that."""
    limits: list[str] = field(default_factory=list)
    """Each way in which the answer is wider than the question."""
    sql: list[str] = field(default_factory=list)
    """The queries behind the answer that no runbook holds."""
    action: Action | None = None
    """It waits for approval."""
    thread: str | None = None
    turn: int | None = None


@dataclass(frozen=True)
class Text:
    """The fragments add up to the answer."""

    fragment: str


@dataclass(frozen=True)
class Stage:
    name: str
    finished: bool


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: dict[str, Any]
    output: str


Event = Text | Stage | ToolUse | Step
Listener = Callable[[Event], None]

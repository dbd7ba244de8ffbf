"""The records that agents leave as they think and act. One stream of them feeds the terminal, the store and the API."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from pydantic import JsonValue

Agent = Literal["planner", "executor"]
Phase = Literal["think", "act"]
SubtaskState = Literal["running", "done", "unknown", "skipped"]


@dataclass(frozen=True)
class Step:
    number: int
    at: datetime
    agent: Agent
    phase: Phase
    subtask: str
    text: str
    state: SubtaskState = "running"
    """Of the subtask, after this step."""
    seconds: float = 0.0
    data: dict[str, JsonValue] = field(default_factory=dict)


StepListener = Callable[[Step], None]


class Journal:
    """Numbers the steps of one run and hands each to the listeners."""

    def __init__(self, listeners: Iterable[StepListener] = (), last_number: int = 0) -> None:
        self._listeners = tuple(listeners)
        self._number = last_number

    def note(
        self,
        agent: Agent,
        phase: Phase,
        subtask: str,
        text: str,
        *,
        state: SubtaskState = "running",
        seconds: float = 0.0,
        data: dict[str, JsonValue] | None = None,
    ) -> None:
        self._number += 1
        step = Step(self._number, datetime.now(UTC), agent, phase, subtask, text, state, round(seconds, 4), data or {})
        for listener in self._listeners:
            listener(step)

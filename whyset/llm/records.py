"""What model calls leave behind: their records, their answers, and the reasons why they stopped."""

from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from whyset.common.errors import WhysetError

T = TypeVar("T")

CUT = "output cut at the token limit"
FULL_CONTEXT = "its context is full: give it a larger one, or lower LLM_MAX_OUTPUT_TOKENS and WHYSET_HISTORY_TOKENS"


@dataclass(frozen=True)
class ModelCall:
    """One call, for a step's record. It holds no message text; `dataclasses.asdict` makes it JSON."""

    prompt: str
    prompt_version: str
    model: str
    input_tokens: int
    output_tokens: int
    seconds: float
    estimated: bool = False
    """The endpoint gave no token counts, so these are estimates."""
    error: str | None = None


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    calls: tuple[ModelCall, ...]
    """More than one after a repair or a fallback."""


class ModelStop(WhysetError):
    """Work with a model ended without a result. `causes` runs from the first cause to its last effect."""

    def __init__(self, *causes: str, calls: tuple[ModelCall, ...] = ()) -> None:
        super().__init__(*causes)
        self.causes = causes
        self.calls = calls

    def __str__(self) -> str:
        return ", so ".join(self.causes)

    def so(self, effect: str) -> Self:
        """The same stop with one more link: `raise stop.so("tag unknown") from stop`."""
        return type(self)(*self.causes, effect, calls=self.calls)


class BudgetSpent(ModelStop):
    """The run is out of steps, tokens or time. Asking again is no use."""


class ModelUnavailable(ModelStop):
    """Neither the model nor its fallback took the request."""


class InvalidReply(ModelStop):
    """The model replied, but with nothing usable. Another question may fare better."""


class NoToolCalls(ModelStop):
    """The endpoint makes no tool calls of its own, and the caller wanted no JSON actions in their place."""


class GoingInCircles(ModelStop):
    """One agent kept repeating itself, or used up its own steps. Others may go on."""

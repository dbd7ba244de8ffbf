"""One budget a run, shared by all its agents: steps, tokens, time, and patience with repeated actions."""

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import anyio

from whyset.llm.records import BudgetSpent, GoingInCircles, ModelCall
from whyset.llm.settings import ModelSettings

# Calls that differ in any number (status 502, then 503) are often honest work, so more of them are allowed.
_OTHER_NUMBERS_FACTOR = 3


class Budget:
    """A step is one model call. The clock starts when the budget is made. Safe across tasks and threads."""

    def __init__(
        self,
        *,
        steps: int = 200,
        tokens: int = 500_000,
        seconds: float = 900,
        repeats: int = 3,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.max_steps, self.max_tokens, self.max_seconds, self.max_repeats = steps, tokens, seconds, repeats
        self._clock = clock
        self._started = clock()
        self._lock = threading.Lock()
        self._steps = 0
        self._tokens_in_flight = 0
        self._calls: list[ModelCall] = []
        self._actions: Counter[Hashable] = Counter()

    @classmethod
    def from_settings(cls, settings: ModelSettings) -> Self:
        return cls(
            steps=settings.budget_steps,
            tokens=settings.budget_tokens,
            seconds=settings.budget_seconds,
            repeats=settings.budget_repeats,
        )

    @property
    def calls(self) -> tuple[ModelCall, ...]:
        return tuple(self._calls)

    @property
    def model_calls(self) -> int:
        return len(self._calls)

    @property
    def input_tokens(self) -> int:
        return sum(call.input_tokens for call in self.calls)

    @property
    def output_tokens(self) -> int:
        return sum(call.output_tokens for call in self.calls)

    @property
    def seconds_left(self) -> float:
        return self.max_seconds - (self._clock() - self._started)

    @contextmanager
    def step(self, input_tokens: int) -> Iterator[int]:
        """Take a step, and hold its input tokens while it runs. Yields the tokens that are left for its output."""
        with self._lock:
            if self.seconds_left <= 0:
                raise self._out_of_time()
            if self._steps >= self.max_steps:
                raise BudgetSpent(f"the budget of {self.max_steps} model calls is spent (LLM_BUDGET_STEPS)")
            left = self.max_tokens - self.input_tokens - self.output_tokens - self._tokens_in_flight - input_tokens
            if left <= 0:
                raise BudgetSpent(f"the budget of {self.max_tokens} tokens is spent (LLM_BUDGET_TOKENS)")
            self._steps += 1
            self._tokens_in_flight += input_tokens
        try:
            yield left
        finally:
            with self._lock:
                self._tokens_in_flight -= input_tokens

    def record(self, call: ModelCall) -> None:
        with self._lock:
            self._calls.append(call)

    @contextmanager
    def deadline(self) -> Iterator[None]:
        """Cancel the awaited work inside when the run's time is up, and raise `BudgetSpent`."""
        with anyio.move_on_after(self.seconds_left) as scope:
            yield
        if scope.cancelled_caught:
            raise self._out_of_time()

    def note_action(self, agent: Hashable, name: str, arguments: Mapping[str, object]) -> None:
        """Raise `GoingInCircles` once `agent` has tried this too often. Spacing, case and LIMIT make nothing new."""
        words = re.findall(r"\w+|[^\w\s;]", _flat(arguments).casefold())
        same = re.sub(r'\blimit (" : )?\d+', "limit", " ".join(words))
        similar = re.sub(r"\d+", "0", same)
        for text, allowed in ((same, self.max_repeats), (similar, self.max_repeats * _OTHER_NUMBERS_FACTOR)):
            key = (agent, name, text, allowed)
            with self._lock:
                self._actions[key] += 1
                if self._actions[key] > allowed:
                    raise GoingInCircles(f"the model repeated nearly the same call of {name} {allowed + 1} times")

    def _out_of_time(self) -> BudgetSpent:
        return BudgetSpent(f"the budget of {self.max_seconds:g} seconds is spent (LLM_BUDGET_SECONDS)")


def _flat(arguments: Mapping[str, object]) -> str:
    return re.sub(r"\\[nrt]", " ", json.dumps(arguments, sort_keys=True, ensure_ascii=False, default=str))

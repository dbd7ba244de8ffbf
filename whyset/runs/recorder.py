"""Writes a run's steps and facts as they come. Steps go a few at a time, since a transaction costs more than most."""

import asyncio
import threading
from contextlib import suppress

from whyset.common.steps import Step
from whyset.rules.facts import Fact
from whyset.rules.result import Usage
from whyset.store.jobs import Claim, Jobs, LeaseLostError
from whyset.store.store import DATABASE_DOWN

_GATHER_SECONDS = 0.1


class Recorder:
    def __init__(self, jobs: Jobs, claim: Claim) -> None:
        self._jobs, self._claim = jobs, claim
        self._steps: list[Step] = []
        self._lock = threading.Lock()

    def add_step(self, step: Step) -> None:
        with self._lock:
            self._steps.append(step)
            is_first = len(self._steps) == 1
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            self.flush()
        else:
            if is_first:
                loop.call_later(_GATHER_SECONDS, self._flush_if_possible)

    def add_fact(self, name: str, fact: Fact, usage: Usage) -> None:
        with self._lock:
            self._jobs.add_fact(self._claim, name, fact, usage, self._steps)
            self._steps = []

    def flush(self) -> None:
        with self._lock:
            if self._steps:
                self._jobs.add_steps(self._claim, self._steps)
                self._steps = []

    def _flush_if_possible(self) -> None:
        """The steps stay, and the run's next write meets the same error where it can be raised."""
        with suppress(LeaseLostError, *DATABASE_DOWN):
            self.flush()

"""A worker: takes queued runs, sends notifications and does the chores, when it is nudged and when it isn't."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

from whyset.common.settings import NotificationSettings
from whyset.notifications.delivery import deliver_due
from whyset.notifications.pipeline import release_held
from whyset.runs.service import RunService
from whyset.scheduler.celery_app import Broker, Task, started
from whyset.scheduler.chores import Chores
from whyset.scheduler.endings import notify_of_run
from whyset.store.retention import prune
from whyset.store.store import Store, surviving
from whyset.store.vault import WrongKeyError

logger = logging.getLogger(__name__)

PULSE_SECONDS = 0.5
HEARTBEAT_SECONDS = 2
SILENCE_SECONDS = 4
REPAIR_REST_SECONDS = 3600

# Sending, polling, reporting, pruning and repairing take one each. The rest turn away what is not needed.
_THREADS_FOR_CHORES = 8


class Worker:
    def __init__(self, store: Store, runs: RunService, broker: Broker, retention: timedelta, chores: Chores) -> None:
        self._store, self._runs, self._broker = store, runs, broker
        # Read once, so that a wrong one stops the start and not a message.
        self._notifying = NotificationSettings.load()
        self._name = secrets.token_hex(8)
        self._stopping = threading.Event()
        self._nudged_at = time.monotonic()
        self._marked_at = 0.0
        self._unprompted: list[threading.Thread] = []
        self._repairs_rest_until: dict[tuple[str, ...], float] = {}
        self._tasks: dict[Task, Callable[..., None]] = {
            # Those at work take what is left.
            "work": _at_most(runs.settings.concurrency, self.work),
            "deliver": _at_most(1, self.deliver),
            "poll": _at_most(1, partial(chores.do, "poll")),
            "report": _at_most(1, partial(chores.do, "report")),
            "prune": _at_most(1, lambda: prune(store, retention)),
            # One that is turned away is asked for again by the next run that lacks the SQL.
            "repair": _at_most(1, self._repair),
        }

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, its unfinished runs go back to the queue."""
        try:
            self._store.destinations.require_key()
        except WrongKeyError as error:
            logger.error("This worker can't send notifications. %s", error)
        with self._broker.consuming(self._name, self._runs.settings.concurrency + _THREADS_FOR_CHORES, self._heed):
            self._pulse()
            pulsing = started(self._keep_pulse, "whyset-pulse")
            self._broker.nudge("work")
            try:
                yield
            finally:
                self._stopping.set()
                pulsing.join()
                for thread in self._unprompted:
                    thread.join()

    def work(self) -> None:
        for run, result in self._runs.work(self._stopping, partial(notify_of_run, settings=self._notifying)):
            self._broker.nudge("deliver")
            if run.request.unattended and any(tag.needs_sql for tag in result.tags.values()):
                self._broker.nudge("repair", run.id)

    def deliver(self) -> None:
        for runbook in self._store.incidents.runbooks_with_news(now := datetime.now(UTC)):
            with surviving("Releasing held news"):
                release_held(self._store.engine, runbook, self._notifying, now)
        deliver_due(self._store, self._notifying)

    def _keep_pulse(self) -> None:
        while not self._stopping.wait(PULSE_SECONDS):
            with surviving("The worker's pulse"):
                self._pulse()

    def _pulse(self) -> None:
        now = time.monotonic()
        if now - self._marked_at >= HEARTBEAT_SECONDS:
            self._store.heartbeats.mark(self._name, "worker")
            self._marked_at = now
        if now - self._nudged_at >= SILENCE_SECONDS:
            # The broker or beat is down. Diagnoses and notifications can't wait for them.
            self._unprompted = [thread for thread in self._unprompted if thread.is_alive()]
            for task in ("work", "deliver", "poll", "report"):
                self._unprompted.append(started(partial(self._perform, task), f"whyset-{task}"))

    def _repair(self, run_id: str) -> None:
        """Each run with the same fault asks for this, and what the model can't mend now it can't a minute later."""
        if not (result := self._store.runs.result(run_id)):
            return
        fault = (result.version, *(name for name, tag in result.tags.items() if tag.needs_sql))
        if time.monotonic() >= self._repairs_rest_until.get(fault, 0):
            self._repairs_rest_until[fault] = time.monotonic() + REPAIR_REST_SECONDS
            self._runs.repair(run_id)

    def _heed(self, task: Task, *arguments: str) -> None:
        self._nudged_at = time.monotonic()
        self._perform(task, *arguments)

    def _perform(self, task: Task, *arguments: str) -> None:
        with surviving(f"The task “{task}”"):
            if not self._stopping.is_set():
                self._tasks[task](*arguments)


def _at_most(copies: int, chore: Callable[..., object]) -> Callable[..., None]:
    """A slow chore must not fill the worker's threads with copies of itself."""
    free = threading.Semaphore(copies)

    def unless_under_way(*arguments: str) -> None:
        if free.acquire(blocking=False):
            try:
                chore(*arguments)
            finally:
                free.release()

    return unless_under_way

"""Celery beat, with the database for its schedule. It holds no lock and no state, so any number may run."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from celery import beat

from whyset.bootstrap import Workspace
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.live import LiveRunbooks
from whyset.scheduler.schedules import Timetable
from whyset.store.faults import surviving

ALIVE_FOR = timedelta(seconds=15)
_MOST_NUDGES = 16
_PRUNE_SECONDS = 300


class Beat:
    def __init__(self, workspace: Workspace, runbooks: LiveRunbooks, broker: Broker) -> None:
        self._store = workspace.store
        self._watcher = workspace.watcher
        self._broker = broker
        self._timetable = Timetable(workspace, runbooks)
        self._next_pruning = 0.0
        self._name = secrets.token_hex(8)

    def tick(self) -> None:
        """One part's failure doesn't hold up the others."""
        for part in (self._mark, self._watcher.sync_and_log, self._timetable.fire, self._nudge):
            with surviving("Part of beat's round"):
                part()

    @contextmanager
    def running(self) -> Iterator[None]:
        stopping, tick = threading.Event(), self.tick

        class DatabaseScheduler(beat.Scheduler):  # type: ignore[misc]
            def tick(self) -> float:
                tick()
                # Slots fall on whole seconds.
                if stopping.wait(1 - time.time() % 1):
                    service.stop()
                return 0

        service = beat.Service(self._broker.app, max_interval=1, scheduler_cls=DatabaseScheduler)
        self._watcher.take_as_deployed()
        self._mark()
        thread = threading.Thread(target=service.start, name="whyset-beat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()

    def _mark(self) -> None:
        self._store.heartbeats.mark(self._name, "beat")

    def _nudge(self) -> None:
        # With no worker, messages would only pile up in the broker.
        if not any(datetime.now(UTC) - seen < ALIVE_FOR for seen in self._store.heartbeats.seen("worker")):
            return
        for _ in range(min(self._store.jobs.depth().ready, _MOST_NUDGES)):
            self._broker.nudge("work")
        self._broker.nudge("deliver")
        if time.monotonic() >= self._next_pruning:
            self._next_pruning = time.monotonic() + _PRUNE_SECONDS
            self._broker.nudge("prune")

"""A Celery worker on threads of this process, and the tasks that it runs."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import anyio
from celery.app.trace import setup_worker_optimizations
from celery.worker import state as celery_state
from kombu.asynchronous import set_event_loop

from whyset.bootstrap import Workspace
from whyset.common.settings import SchedulerSettings
from whyset.notifications.delivery import deliver_due
from whyset.runs.service import Runner
from whyset.scheduler.celery_app import Broker, Task
from whyset.scheduler.live import LiveRunbooks
from whyset.store.faults import surviving
from whyset.store.retention import prune
from whyset.versions.drafts import draft_repairs

PULSE_SECONDS = 0.5
HEARTBEAT_SECONDS = 2
SILENCE_SECONDS = 4
REPAIR_REST_SECONDS = 3600
# Sending, pruning and repairing take one each. The rest turn away what is not needed.
_THREADS_FOR_CHORES = 6
_STOP_SECONDS = 8


class Worker:
    def __init__(
        self, workspace: Workspace, settings: SchedulerSettings, runbooks: LiveRunbooks, broker: Broker
    ) -> None:
        self._workspace = workspace
        self._settings = settings
        self._broker = broker
        self._runner = Runner(workspace, settings, runbooks, broker)
        self._name = secrets.token_hex(8)
        self._stopping = threading.Event()
        self._nudged_at = time.monotonic()
        self._marked_at = 0.0
        self._unprompted: list[threading.Thread] = []
        self._repairs_rest_until: dict[tuple[str, ...], float] = {}
        self._tasks: dict[Task, Callable[..., None]] = {
            "work": self._runner.work,
            "deliver": _one_at_a_time(lambda: deliver_due(workspace, settings=self._runner.notifying)),
            "prune": _one_at_a_time(lambda: prune(workspace.store, settings.retention)),
            # One that is turned away is asked for again by the next run that lacks the SQL.
            "repair": _one_at_a_time(self._repair),
        }

    @contextmanager
    def running(self) -> Iterator[None]:
        """Celery keeps a worker's tasks in globals, so a process runs one at a time."""
        app = self._broker.app

        def perform(task: Any, *arguments: str) -> None:
            self._nudged_at = time.monotonic()
            self._perform(task.name.removeprefix("whyset."), *arguments)

        for name in self._tasks:
            app.tasks.pop(f"whyset.{name}", None)
            app.task(perform, name=f"whyset.{name}", bind=True, shared=False, lazy=False)
        # Without this, tasks are received and never run.
        setup_worker_optimizations(app)
        controller = app.WorkController(
            hostname=f"whyset@{self._name}",
            pool_cls="threads",
            concurrency=self._settings.concurrency + _THREADS_FOR_CHORES,
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        )
        celery_state.should_stop = None
        self._pulse()
        consuming = _started(controller.start, "whyset-worker")
        pulsing = _started(self._keep_pulse, "whyset-leases")
        self._broker.nudge("work")
        try:
            yield
        finally:
            self._stopping.set()
            self._runner.close()
            pulsing.join()
            for thread in self._unprompted:
                thread.join()
            self._stop(consuming)

    def _stop(self, consuming: threading.Thread) -> None:
        celery_state.should_stop = 0
        deadline = time.monotonic() + _STOP_SECONDS
        while consuming.is_alive() and time.monotonic() < deadline:
            # The consumer waits for a message before it heeds that flag.
            self._broker.nudge("deliver")
            consuming.join(0.05)
        if not consuming.is_alive():
            celery_state.should_stop = None
            # kombu would hand its closed event loop to the next worker in this process.
            set_event_loop(None)

    def _keep_pulse(self) -> None:
        while not self._stopping.wait(PULSE_SECONDS):
            with surviving("Renewing leases"):
                self._pulse()

    def _pulse(self) -> None:
        self._runner.renew_leases()
        now = time.monotonic()
        if now - self._marked_at >= HEARTBEAT_SECONDS:
            self._workspace.store.heartbeats.mark(self._name, "worker")
            self._marked_at = now
        if now - self._nudged_at >= SILENCE_SECONDS:
            # The broker or beat is down. Diagnoses and notifications can't wait for them.
            self._unprompted = [thread for thread in self._unprompted if thread.is_alive()]
            for task in ("work", "deliver"):
                self._unprompted.append(_started(partial(self._perform, task), f"whyset-{task}"))

    def _repair(self, run_id: str) -> None:
        """Each run with the same fault asks for this, and what the model can't mend now it can't a minute later."""
        if not (result := self._workspace.store.runs.result(run_id)):
            return
        fault = (result.version, *(name for name, tag in result.tags.items() if tag.needs_sql))
        if time.monotonic() >= self._repairs_rest_until.get(fault, 0):
            self._repairs_rest_until[fault] = time.monotonic() + REPAIR_REST_SECONDS
            anyio.run(draft_repairs, self._workspace, run_id)

    def _perform(self, task: Task, *arguments: str) -> None:
        with surviving(f"The task “{task}”"):
            if not self._stopping.is_set():
                self._tasks[task](*arguments)


def _one_at_a_time(chore: Callable[..., object]) -> Callable[..., None]:
    """A slow chore must not fill the worker's threads with copies of itself."""
    lock = threading.Lock()

    def unless_under_way(*arguments: str) -> None:
        if lock.acquire(blocking=False):
            try:
                chore(*arguments)
            finally:
                lock.release()

    return unless_under_way


def _started(target: Callable[[], object], name: str) -> threading.Thread:
    thread = threading.Thread(target=target, name=name, daemon=True)
    thread.start()
    return thread

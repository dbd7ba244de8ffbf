"""All that knows Celery. Its messages only say "look in the database", so any may be lost or delivered twice."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

from celery import Celery, beat
from celery.app.trace import setup_worker_optimizations
from celery.worker import state as celery_state
from kombu.asynchronous import set_event_loop
from kombu.exceptions import KombuError
from redis import RedisError

from whyset.common.settings import SchedulerSettings

Task = Literal["work", "deliver", "repair", "prune", "poll", "report"]

_REST_SECONDS = 3
_STOP_SECONDS = 8
logger = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: SchedulerSettings) -> None:
        url = settings.redis_url
        on_redis = {"socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
        address = url.get_secret_value() if url else "memory://localhost"
        self.app = Celery("whyset", set_as_current=False, fixups=[])
        self.app.conf.update(
            broker_url=address,
            # That alone would give way to a CELERY_BROKER_URL that is meant for another program.
            broker_read_url=address,
            broker_write_url=address,
            broker_transport_options=on_redis if url else {"polling_interval": 0.02},
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            # All apps in a process see the same queues in memory.
            task_default_queue="whyset" if url else f"whyset-{secrets.token_hex(4)}",
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=0,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=True,
        )
        self._resting_until = 0.0

    def nudge(self, task: Task, *arguments: str) -> None:
        """Never fails. A broker that is down is left alone for a while, so that callers don't each wait for it."""
        if time.monotonic() < self._resting_until:
            return
        try:
            self.app.send_task(f"whyset.{task}", arguments, ignore_result=True)
        except (KombuError, RedisError, OSError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            logger.warning("The broker can't be reached (%s). Runs stay queued in the database.", type(error).__name__)

    @contextmanager
    def consuming(self, name: str, threads: int, perform: Callable[..., None]) -> Iterator[None]:
        """A worker on threads, which gives `perform` each task's name and arguments.

        Celery keeps a worker's tasks in globals, so a process runs one at a time.
        """

        def handle(task: Any, *arguments: str) -> None:
            perform(task.name.removeprefix("whyset."), *arguments)

        for task in get_args(Task):
            self.app.tasks.pop(f"whyset.{task}", None)
            self.app.task(handle, name=f"whyset.{task}", bind=True, shared=False, lazy=False)
        # Without this, tasks are received and never run.
        setup_worker_optimizations(self.app)
        alone = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}
        controller = self.app.WorkController(
            hostname=f"whyset@{name}", pool_cls="threads", concurrency=threads, **alone
        )
        celery_state.should_stop = None
        consumer = started(controller.start, "whyset-worker")
        try:
            yield
        finally:
            celery_state.should_stop = 0
            deadline = time.monotonic() + _STOP_SECONDS
            while consumer.is_alive() and time.monotonic() < deadline:
                # The consumer waits for a message before it heeds that flag.
                self.nudge("deliver")
                consumer.join(0.05)
            if not consumer.is_alive():
                celery_state.should_stop = None
                # kombu would hand its closed event loop to the next worker in this process.
                set_event_loop(None)

    @contextmanager
    def beating(self, tick: Callable[[], None]) -> Iterator[None]:
        """Celery beat, calling `tick` at each whole second, since slots fall on those."""
        stopping = threading.Event()

        class EachSecond(beat.Scheduler):  # type: ignore[misc]
            def tick(self) -> float:
                tick()
                if stopping.wait(1 - time.time() % 1):
                    service.stop()
                return 0

        service = beat.Service(self.app, max_interval=1, scheduler_cls=EachSecond)
        thread = started(service.start, "whyset-beat")
        try:
            yield
        finally:
            stopping.set()
            thread.join()


def started(target: Callable[[], object], name: str) -> threading.Thread:
    thread = threading.Thread(target=target, name=name, daemon=True)
    thread.start()
    return thread

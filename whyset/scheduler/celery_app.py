"""The Celery app. Its messages only say "look in the database", so any of them may be lost or delivered twice."""

import logging
import secrets
import time
from typing import Literal

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from whyset.common.settings import SchedulerSettings

Task = Literal["work", "deliver", "repair", "prune"]

_REST_SECONDS = 3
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

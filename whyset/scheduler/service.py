"""The scheduler as the ways in see it, and the beat that fires its schedules and wakes its workers."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from whyset.common.settings import SchedulerSettings
from whyset.executor.source import TagSource
from whyset.runs.service import RunService
from whyset.scheduler.alerts import Intake
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.chores import Chores
from whyset.scheduler.polling import Poller
from whyset.scheduler.schedules import Timetable
from whyset.scheduler.worker import Worker
from whyset.store.store import Store, surviving
from whyset.versions.releases import Releases
from whyset.versions.resolver import Resolver

ALIVE_FOR = timedelta(seconds=15)
_OUTAGE_COUNTS_FOR = timedelta(minutes=15)
_MOST_NUDGES = 16
_PRUNE_SECONDS = 300


@dataclass(frozen=True)
class Health:
    ok: bool
    """A worker and a beat are alive."""
    workers: int
    beats: int
    worker_seen_at: datetime | None
    beat_seen_at: datetime | None
    queued: int
    """Runs that are due, and that no worker has."""
    running: int
    waiting: int
    """Runs that are not due yet."""
    longest_wait_seconds: float
    reaches_data: bool
    """False from a run that could not reach the telemetry until one that does, for a quarter of an hour at most."""


class Scheduler:
    """Safe to share among threads. The database is the source of truth; the broker only wakes workers."""

    def __init__(
        self,
        store: Store,
        releases: Releases,
        resolver: Resolver,
        runs: RunService,
        source: TagSource,
        settings: SchedulerSettings,
    ) -> None:
        self.broker = Broker(settings)
        self.schedules = Timetable(store, resolver, source)
        self.alerts = Intake(store.alerts, resolver, self.broker)
        self.chores = Chores(store, resolver, runs, Poller(source, store.alerts, self.alerts))
        self._store, self._releases, self._runs, self._settings = store, releases, runs, settings
        self._next_pruning = 0.0

    @property
    def is_distributed(self) -> bool:
        """Workers and beat are processes of their own, so `embedded` is not needed."""
        return self._settings.redis_url is not None

    def health(self) -> Health:
        store, now = self._store, datetime.now(UTC)
        workers, beats, depth = store.heartbeats.seen("worker"), store.heartbeats.seen("beat"), store.jobs.depth()
        live_workers, live_beats = (sum(now - seen < ALIVE_FOR for seen in each) for each in (workers, beats))
        return Health(
            ok=bool(live_workers and live_beats),
            workers=live_workers,
            beats=live_beats,
            worker_seen_at=max(workers, default=None),
            beat_seen_at=max(beats, default=None),
            queued=depth.ready,
            running=depth.running,
            waiting=depth.waiting,
            longest_wait_seconds=max(0.0, round((now - (depth.ready_since or now)).total_seconds(), 3)),
            reaches_data=all(now - seen > _OUTAGE_COUNTS_FOR for seen in store.heartbeats.seen("outage")),
        )

    def worker(self) -> Worker:
        return Worker(self._store, self._runs, self.broker, self._settings.retention, self.chores)

    @contextmanager
    def beat(self) -> Iterator[None]:
        """It holds no lock and no state, so any number may run."""
        mark = partial(self._store.heartbeats.mark, secrets.token_hex(8), "beat")

        def tick() -> None:
            for part in (mark, self._releases.sync_and_log, self.schedules.fire, self.alerts.look_again, self._nudge):
                with surviving("Part of beat's round"):
                    part()

        self._releases.take_as_deployed()
        mark()
        with self.broker.beating(tick):
            yield

    @contextmanager
    def embedded(self) -> Iterator[None]:
        with self.worker().running(), self.beat():
            yield

    def _nudge(self) -> None:
        health = self.health()
        # With no worker, messages would only pile up in the broker.
        if not health.workers:
            return
        for _ in range(min(health.queued, _MOST_NUDGES)):
            self.broker.nudge("work")
        self.broker.nudge("deliver")
        for kind in self._store.schedules.kinds_due(datetime.now(UTC)):
            if kind != "run":
                self.broker.nudge(kind)
        if time.monotonic() >= self._next_pruning:
            self._next_pruning = time.monotonic() + _PRUNE_SECONDS
            self.broker.nudge("prune")

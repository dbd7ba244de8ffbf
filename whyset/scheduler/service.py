"""The scheduler as the ways in see it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from whyset.bootstrap import Workspace
from whyset.common.errors import ConflictError, InputError
from whyset.common.settings import SchedulerSettings
from whyset.runbooks.compiler import CompiledRunbook
from whyset.scheduler.alerts import Intake
from whyset.scheduler.beat import ALIVE_FOR, Beat
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.live import LiveRunbooks
from whyset.scheduler.schedules import Timetable
from whyset.scheduler.worker import Worker
from whyset.store.jobs import Order
from whyset.store.runs import Request, Run, Trigger
from whyset.versions.releases import Releases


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


class Scheduler:
    """Safe to share among threads. The database is the source of truth; the broker only wakes workers."""

    def __init__(self, workspace: Workspace, settings: SchedulerSettings | None = None) -> None:
        self.settings = settings or SchedulerSettings.load()
        if self.settings.redis_url and not workspace.settings.database_url:
            advice = "Set it to a PostgreSQL database that they all reach, or unset WHYSET_REDIS_URL."
            raise InputError(f"WHYSET_REDIS_URL is for several processes, which need WHYSET_DATABASE_URL. {advice}")
        self._workspace = workspace
        self._broker = Broker(self.settings)
        self._runbooks = LiveRunbooks(workspace)
        self.schedules = Timetable(workspace, self._runbooks)
        self.alerts = Intake(workspace, self._runbooks, self._broker)

    @property
    def is_distributed(self) -> bool:
        """Workers and beat are processes of their own, so `embedded` is not needed."""
        return self.settings.redis_url is not None

    def submit(self, compiled: CompiledRunbook, request: Request, *, trigger: Trigger = "api", actor: str = "") -> Run:
        """The run is stored, as queued, before this returns."""
        runbook = self._runbooks.kept(compiled).runbook
        now = datetime.now(UTC)
        order = Order(runbook.name, runbook.version, request, trigger, now, actor, compiled.draft, compiled.model_calls)
        run = self._workspace.store.jobs.add(order)
        self._broker.nudge("work")
        return run

    def cancel(self, run_id: str) -> Run:
        """Its worker stops its queries within a second. Raises ConflictError if it is done."""
        store = self._workspace.store
        run = store.runs.find(run_id)
        store.jobs.cancel(run.id)
        if (run := store.runs.find(run.id)).state == "done":
            raise ConflictError(f"Run {run.id} is done, so it can't be cancelled.")
        return run

    def rerun(self, run_id: str, actor: str = "") -> Run:
        """A new run of the same version, window and filters, on the data as it is now."""
        run = self._workspace.store.runs.find(run_id)
        return self.submit(Releases(self._workspace).load(run.version), run.request, actor=actor)

    def health(self) -> Health:
        store, now = self._workspace.store, datetime.now(UTC)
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
        )

    def worker(self) -> AbstractContextManager[None]:
        """A Celery worker on threads. On leaving, its unfinished runs go back to the queue."""
        return Worker(self._workspace, self.settings, self._runbooks, self._broker).running()

    def beat(self) -> AbstractContextManager[None]:
        return Beat(self._workspace, self._runbooks, self._broker).running()

    @contextmanager
    def embedded(self) -> Iterator[None]:
        with self.worker(), self.beat():
            yield

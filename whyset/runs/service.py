"""The life of every run: queued, held under a lease, given a place, conducted, and recorded.

A caller who waits for the result calls `diagnose`, and conducts the run on its own thread. Anyone else queues the run,
and a worker conducts it in `work`. Schedules and alerts queue theirs in the transaction that records their own cause.
"""

import asyncio
import getpass
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

import anyio
import anyio.to_thread
from sqlalchemy import Connection

from whyset.common.errors import ConflictError, WhysetError
from whyset.common.settings import RunSettings
from whyset.common.steps import StepListener
from whyset.executor.source import TagSource
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.attempt import Attempt
from whyset.runs.patience import pause_after
from whyset.runs.repairs import draft_repairs
from whyset.runs.requests import require_searchable
from whyset.store.jobs import LeaseLostError, Order
from whyset.store.runs import Request, Run, Trigger
from whyset.store.store import DATABASE_DOWN, Store, surviving
from whyset.versions.format import keep_version
from whyset.versions.releases import Releases

logger = logging.getLogger(__name__)

FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=2), timedelta(minutes=2)
MAX_WAITING = 100
"""Callers that wait for a place, in one process. Each holds a thread."""
CALLERS_LEASE = timedelta(seconds=30)
_PULSE_SECONDS = 0.5

Notify = Callable[[Connection, Run, Result], object]
"""Called in the transaction that stores a result."""


@dataclass(frozen=True, eq=False)
class _Ticket:
    is_workers: bool


class RunService:
    """Its methods block, but for `diagnose_async`. Safe to share among threads."""

    def __init__(
        self, store: Store, releases: Releases, source: TagSource, settings: RunSettings, wake: Callable[[], None]
    ) -> None:
        """`wake` tells the workers that a run is queued."""
        self.settings = settings
        self._store, self._jobs, self._releases, self._source, self._wake = store, store.jobs, releases, source, wake
        self._load = lru_cache(maxsize=128)(releases.load)
        self._line: list[_Ticket] = []
        """Those who have a place, and behind them those who wait for one."""
        self._line_moved = threading.Condition()
        self._is_closed = False

    def diagnose(
        self,
        compiled: CompiledRunbook,
        request: Request,
        trigger: Trigger,
        actor: str | None = None,
        on_step: StepListener | None = None,
        caller_left: threading.Event | None = None,
    ) -> Result:
        """An error is recorded as the run's failure, and then raised. The actor is by default the system's user."""
        if len(self._line) >= self.settings.concurrency + MAX_WAITING:
            raise WhysetError(f"{MAX_WAITING} runs wait already. Try again shortly, or raise WHYSET_CONCURRENCY.")
        order = self._order(compiled, request, trigger, _local_user() if actor is None else actor, None)
        claim = self._jobs.reserve(order, CALLERS_LEASE)
        attempt = Attempt(claim, self._store, self._releases, self._source, on_step)
        attempt.compiled = compiled

        def is_unwanted() -> bool:
            return attempt.is_stopped or self._is_closed or bool(caller_left and caller_left.is_set())

        try:
            with (
                suppress(LeaseLostError),
                self._leased(attempt, CALLERS_LEASE, is_unwanted),
                self._place(_Ticket(is_workers=False), is_unwanted),
            ):
                if not is_unwanted() and (result := self._attend(attempt)):
                    return result
        except (KeyboardInterrupt, SystemExit):
            self._jobs.cancel(claim.run.id)
            raise
        self._jobs.cancel(claim.run.id)
        return attempt.failure(f"Run {claim.run.id} was cancelled.")

    async def diagnose_async(
        self,
        compiled: CompiledRunbook,
        request: Request,
        trigger: Trigger,
        actor: str,
        on_step: StepListener | None = None,
    ) -> Result:
        """Cancelling the task cancels the run, whether it is under way or waits for a place."""
        caller_left = threading.Event()
        diagnose = partial(self.diagnose, compiled, request, trigger, actor, on_step, caller_left)
        # Not a thread of the shared pool, which those who wait for a place would use up.
        running = asyncio.ensure_future(anyio.to_thread.run_sync(diagnose, limiter=anyio.CapacityLimiter(1)))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            caller_left.set()
            # The caller may close the store and the data next.
            with anyio.CancelScope(shield=True):
                await asyncio.gather(running, return_exceptions=True)
            raise

    def submit(self, compiled: CompiledRunbook, request: Request, actor: str = "") -> Run:
        """For a worker. The run is stored, as queued, before this returns."""
        run = self._jobs.add(self._order(compiled, request, "api", actor, datetime.now(UTC)))
        self._wake()
        return run

    def rerun(self, run_id: str, actor: str = "", *, live: bool = False, investigate: bool | None = None) -> Run:
        """A new run of the same window and filters, on the data as it is now: of the same version, or the live one."""
        run = self._store.runs.find(run_id)
        compiled = self._releases.load(run.version)
        if live:
            self._releases.sync()
            compiled = self._releases.live(compiled.runbook.full_name)
        request = replace(run.request, rerun_of=run.id, is_latest=False)
        return self.submit(
            compiled, request if investigate is None else replace(request, investigate=investigate), actor
        )

    def cancel(self, run_id: str) -> Run:
        """Whoever conducts it stops its queries within a second. Raises ConflictError if it is done."""
        run = self._store.runs.find(run_id)
        self._jobs.cancel(run.id)
        if (run := self._store.runs.find(run.id)).state == "done":
            raise ConflictError(f"Run {run.id} is done, so it can't be cancelled.")
        return run

    def repair(self, run_id: str) -> str | None:
        """Have a model draft the SQL that a finished run lacked. Returns the version, if there is a new draft."""
        return anyio.run(draft_repairs, self._store.runs, self._releases, self._source, run_id)

    def work(self, stopping: threading.Event, notify: Notify) -> Iterator[tuple[Run, Result]]:
        """Conducts queued runs until none is ready. On `stopping`, the one under way goes back with its facts."""
        while True:
            with self._place(_Ticket(is_workers=True), stopping.is_set):
                if stopping.is_set() or not (claim := self._jobs.claim(self.settings.lease)):
                    return
                attempt = Attempt(claim, self._store, self._releases, self._source)
                try:
                    with self._leased(attempt, self.settings.lease, stopping.is_set):
                        result = self._settle(attempt, notify)
                except LeaseLostError:
                    logger.info("Run %s was cancelled or taken over.", claim.run.id)
                    continue
            if result:
                yield claim.run, result

    def close(self) -> None:
        """Cancels the runs whose callers wait. Without the data they would be stored as failures."""
        self._is_closed = True
        with self._line_moved:
            self._line_moved.wait_for(lambda: all(each.is_workers for each in self._line), CALLERS_LEASE.seconds)

    def _order(
        self, compiled: CompiledRunbook, request: Request, trigger: Trigger, actor: str, due_at: datetime | None
    ) -> Order:
        require_searchable(request)
        keep_version(self._store, compiled)
        runbook = compiled.runbook
        order = Order(runbook.name, runbook.version, request, trigger, due_at, actor, variant=runbook.variant or None)
        return replace(order, draft=compiled.draft, model_calls=compiled.model_calls)

    @contextmanager
    def _place(self, ticket: _Ticket, gives_up: Callable[[], bool]) -> Iterator[None]:
        """Waits its turn for one of this process's places. No crowd of callers can keep alerts out of them all."""
        places = self.settings.concurrency
        try:
            with self._line_moved:
                goes_next = ticket.is_workers and not any(each.is_workers for each in self._line[: places + 1])
                self._line.insert(places if goes_next else len(self._line), ticket)
                while self._line.index(ticket) >= places and not gives_up():
                    self._line_moved.wait(_PULSE_SECONDS)
            yield
        finally:
            with self._line_moved:
                self._line.remove(ticket)
                self._line_moved.notify_all()

    @contextmanager
    def _leased(self, attempt: Attempt, lease: timedelta, gives_up: Callable[[], bool]) -> Iterator[None]:
        """Renews in a thread, since judging many keys holds up the event loop. A lost lease stops the attempt."""
        ended = threading.Event()

        def pulse() -> None:
            while not ended.wait(_PULSE_SECONDS):
                with surviving("Renewing a lease"):
                    if gives_up() or not self._jobs.renew(attempt.claim, lease):
                        attempt.stop()

        threading.Thread(target=pulse, name="whyset-lease", daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _conduct(self, attempt: Attempt) -> tuple[Result | None, Exception | None]:
        """The result, which is None if the attempt was stopped; and the error that it reports, if any."""
        claim = attempt.claim
        try:
            attempt.compiled = attempt.compiled or replace(self._load(claim.run.version), draft=claim.draft)
            if claim.attempts > self.settings.max_attempts:
                raise WhysetError(f"Its worker was lost {claim.attempts - 1} times, so the run was given up.")
            return attempt.run(attempt.compiled), None
        except Exception as raised:  # noqa: BLE001 - A run's top level.
            error = _first_cause(raised)
        if isinstance(error, (LeaseLostError, *DATABASE_DOWN)):
            raise error
        # A crash's own text may hold rows or secrets.
        crashed = f"whyset itself failed ({type(error).__name__}). The log has the details."
        return attempt.failure(str(error) if isinstance(error, WhysetError) else crashed), error

    def _attend(self, attempt: Attempt) -> Result | None:
        """A caller's run gets one try, and the caller gets its error. None if it was stopped."""
        self._jobs.start(attempt.claim)
        result, error = self._conduct(attempt)
        if result:
            self._jobs.finish(attempt.claim, result)
        if error:
            raise error
        return result

    def _settle(self, attempt: Attempt, notify: Notify) -> Result | None:
        """Nobody waits for a worker's run, so it can be tried again later. None if it will be."""
        claim = attempt.claim
        result, error = self._conduct(attempt)
        if error and not isinstance(error, WhysetError):
            logger.error("Run %s crashed.", claim.run.id, exc_info=error)
        if result is not None and attempt.met_outage:
            self._store.heartbeats.mark("outage", "outage")
        elif result is not None and result.usage.queries:
            self._store.heartbeats.clear("outage")
        if result is None:
            self._jobs.put_back(claim)
        elif attempt.awaited and not result.ok:
            wait = pause_after(datetime.now(UTC) - (claim.run.due_at or claim.run.created_at))
            text = f"The rows of {', '.join(attempt.awaited)} are late. Look again in {wait.seconds} s."
            attempt.journal.note("planner", "think", "plan", text)
            self._jobs.put_back(claim, wait)
        elif attempt.met_outage and not result.ok and claim.retries < self.settings.outage_retries:
            wait = min(FIRST_RETRY * 4**claim.retries, LONGEST_RETRY)
            text = f"The data could not be reached. Try what is missing again in {wait.seconds} s."
            attempt.journal.note("planner", "think", "plan", text)
            self._jobs.put_back(claim, wait, is_retry=True)
        else:
            self._record(attempt, result, notify)
            return result
        return None

    def _record(self, attempt: Attempt, result: Result, notify: Notify) -> None:
        claim, run = attempt.claim, attempt.claim.run
        # A variant has causes of its own. Tracked with its runbook's, each run would contradict the last.
        name = attempt.compiled.runbook.full_name if attempt.compiled else run.runbook
        try:
            self._jobs.finish(claim, result, lambda within, done: notify(within, replace(done, runbook=name), result))
        except (LeaseLostError, *DATABASE_DOWN):
            raise
        except Exception:
            # Another attempt would meet the same fault, and the verdicts would never be seen.
            logger.exception("Run %s could not be stored with its notifications.", run.id)
            result.warnings.append("Nobody was notified of this result, by a fault in whyset. See the worker's log.")
            self._jobs.finish(claim, result)
        logger.info("Run %s of %s: %s.", run.id, run.runbook, result.status, extra={"run": run.id})


def _first_cause(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def _local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user may have no name.
        return ""

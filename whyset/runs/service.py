"""Takes queued runs to their stored results."""

import logging
import threading
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from whyset.bootstrap import Workspace
from whyset.common.errors import WhysetError
from whyset.common.settings import NotificationSettings, SchedulerSettings
from whyset.notifications.pipeline import enqueue_for_run
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.attempt import Attempt
from whyset.runs.requests import failure_of
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.live import LiveRunbooks
from whyset.store.faults import DATABASE_DOWN
from whyset.store.jobs import Claim, LeaseLostError
from whyset.store.runs import Run

FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=2), timedelta(minutes=2)
logger = logging.getLogger(__name__)


class Runner:
    """Shared by a worker's threads."""

    def __init__(
        self, workspace: Workspace, settings: SchedulerSettings, runbooks: LiveRunbooks, broker: Broker
    ) -> None:
        self._workspace = workspace
        self._jobs = workspace.store.jobs
        self._settings = settings
        self.notifying = NotificationSettings.load()
        """Read once, so that a wrong one stops the start and not a message."""
        self._runbooks = runbooks
        self._broker = broker
        self._places = threading.Semaphore(settings.concurrency)
        self._attempts: dict[str, Attempt] = {}
        self._is_closing = False

    def work(self) -> None:
        """Take runs until none is ready. With no free place it returns: those at work will take what is left."""
        if not self._places.acquire(blocking=False):
            return
        try:
            while not self._is_closing and (claim := self._jobs.claim(self._settings.lease)):
                self._hold(claim)
        finally:
            self._places.release()

    def renew_leases(self) -> None:
        """Stops the runs that were cancelled or taken over."""
        if attempts := dict(self._attempts):
            held = self._jobs.renew([attempt.claim for attempt in attempts.values()], self._settings.lease)
            for token in attempts.keys() - held:
                attempts[token].stop()

    def close(self) -> None:
        """Runs under way go back to the queue, with the facts found so far."""
        self._is_closing = True
        for attempt in list(self._attempts.values()):
            attempt.stop()

    def _hold(self, claim: Claim) -> None:
        attempt = self._attempts[claim.token] = Attempt(self._workspace, claim)
        if self._is_closing:
            attempt.stop()
        try:
            self._settle(attempt, self._outcome(attempt))
        except LeaseLostError:
            logger.info("Run %s was cancelled or taken over.", claim.run.id)
        finally:
            del self._attempts[claim.token]

    def _outcome(self, attempt: Attempt) -> Result | None:
        claim, compiled = attempt.claim, None
        try:
            compiled = self._runbooks.stored(claim.run.version, draft=claim.draft)
            attempt.runbook = compiled.runbook.full_name
            if claim.attempts > self._settings.max_attempts:
                raise WhysetError(f"Its worker was lost {claim.attempts - 1} times, so the run was given up.")
            return attempt.run(compiled)
        except Exception as raised:
            error = _first_cause(raised)
            if isinstance(error, (LeaseLostError, *DATABASE_DOWN)):
                raise error from None
            if isinstance(error, WhysetError):
                return _failure(claim, compiled, str(error))
            logger.exception("Run %s crashed.", claim.run.id)
            return _failure(claim, compiled, f"whyset itself failed ({type(error).__name__}). See the worker's log.")

    def _settle(self, attempt: Attempt, result: Result | None) -> None:
        claim = attempt.claim
        if result is None:
            self._jobs.put_back(claim)
        elif attempt.met_outage and not result.ok and claim.retries < self._settings.outage_retries:
            wait = min(FIRST_RETRY * 4**claim.retries, LONGEST_RETRY)
            text = f"The data could not be reached. Try what is missing again in {wait.seconds} s."
            attempt.journal.note("planner", "think", "plan", text)
            self._jobs.put_back(claim, wait)
        else:
            self._record(claim, attempt.runbook, result)

    def _record(self, claim: Claim, runbook: str, result: Result) -> None:
        run = claim.run

        def notify(connection: Connection, done: Run, _: Result) -> None:
            # A variant has causes of its own. Tracked with its runbook's, each run would contradict the last.
            enqueue_for_run(connection, replace(done, runbook=runbook), result, self.notifying)

        try:
            self._jobs.finish(claim, result, notify)
        except (LeaseLostError, *DATABASE_DOWN):
            raise
        except Exception:
            # Another attempt would meet the same fault, and the verdicts would never be seen.
            logger.exception("Run %s could not be stored with its notifications.", run.id)
            result.warnings.append("Nobody was notified of this result, by a fault in whyset. See the worker's log.")
            self._jobs.finish(claim, result, lambda *_: None)
        logger.info("Run %s of %s: %s.", run.id, run.runbook, result.status, extra={"run": run.id})
        self._broker.nudge("deliver")
        if any(tag.needs_sql for tag in result.tags.values()) and run.request.unattended:
            self._broker.nudge("repair", run.id)


def _first_cause(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def _failure(claim: Claim, compiled: CompiledRunbook | None, message: str) -> Result:
    return replace(failure_of(claim.run, compiled, message), usage=claim.usage)

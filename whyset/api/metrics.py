"""Prometheus metrics, and a log line for each request.

Runs are counted from the state database at each scrape, since the workers may be other processes.
"""

import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyset.api.access import caller_in
from whyset.common.errors import WhysetError
from whyset.scheduler.service import Scheduler
from whyset.store.health import require_writable
from whyset.store.runs import runs
from whyset.store.store import Store
from whyset.versions.releases import Releases

logger = logging.getLogger("whyset.requests")

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_POLLED = ("/health", "/metrics")


class StateCollector:
    def __init__(self, store: Store, releases: Releases, scheduler: Scheduler) -> None:
        self._store, self._releases, self._scheduler = store, releases, scheduler

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            require_writable(self._store)
            gauges = [*self._parts(), *self._runs()]
        except (SQLAlchemyError, WhysetError):
            gauges = []
        yield GaugeMetricFamily("whyset_state_database_up", "Whether the state database can be written.", bool(gauges))
        yield from gauges

    def _parts(self) -> Iterator[GaugeMetricFamily]:
        health, broken = self._scheduler.health(), self._releases.sync()
        drafts = sum(len(lineage.drafts) for lineage in self._releases.lineages().values())
        hour_ago = datetime.now(UTC) - timedelta(hours=1)
        unmatched, malformed = self._store.alerts.unheeded(hour_ago)
        failed, troubled = self._store.outbox.troubles(hour_ago)
        for name, meaning, value in (
            ("telemetry_up", "Whether runs reach the telemetry.", health.reaches_data),
            ("alerts_unmatched_last_hour", "Firing alerts of the last hour that no runbook took.", unmatched),
            ("alerts_malformed_last_hour", "Alerts of the last hour that could not be read.", malformed),
            ("deliveries_failed_last_hour", "Notifications given up in the last hour.", failed),
            ("deliveries_retrying", "Notifications that wait after an error.", troubled),
            ("workers", "Workers that are alive.", health.workers),
            ("beats", "Beats that are alive.", health.beats),
            ("runs_queued", "Runs that are due and that no worker has.", health.queued),
            ("runs_running", "Runs that a worker has.", health.running),
            ("runs_waiting", "Runs that wait for late data or a retry.", health.waiting),
            ("queue_wait_seconds", "How long the oldest queued run has been due.", health.longest_wait_seconds),
            ("runbook_files_broken", "Files in the runbooks folder that can't go live.", len(broken)),
            ("runbook_drafts", "Versions that wait for approval.", drafts),
        ):
            yield GaugeMetricFamily(f"whyset_{name}", meaning, value)

    def _runs(self) -> Iterator[GaugeMetricFamily]:
        """Of the last hour, so that a scrape costs the same however many runs are kept."""
        labels = ["runbook", "status"]
        count = GaugeMetricFamily("whyset_runs_last_hour", "Runs made in the last hour, and done.", labels=labels)
        latest = GaugeMetricFamily("whyset_run_last_done_timestamp_seconds", "When the latest ended.", labels=labels)
        query = (
            select(runs.c.runbook, runs.c.status, func.count(), func.max(runs.c.finished_at))
            .where(runs.c.state == "done", runs.c.created_at >= datetime.now(UTC) - timedelta(hours=1))
            .group_by(runs.c.runbook, runs.c.status)
        )
        with self._store.engine.connect() as connection:
            for runbook, status, number, finished_at in connection.execute(query):
                count.add_metric([runbook, status], number)
                latest.add_metric([runbook, status], finished_at.timestamp())
        yield from (count, latest)


class Observer:
    """Labels hold only names that the code fixes, so no caller can make their number grow."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter("whyset_http_requests", "Requests.", ["method", "route", "status"], registry=registry)
        self._seconds = Histogram(
            "whyset_http_request_seconds", "Time until a reply starts.", ["method", "route"], registry=registry
        )
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, answered = time.perf_counter(), False

        async def observed(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                self._note(scope, message["status"], time.perf_counter() - started)
                message["headers"] = [*message.get("headers", ()), (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            await self._app(scope, receive, observed)
        except Exception:
            if scope["type"] == "http" and not answered:
                self._note(scope, 500, time.perf_counter() - started)
            raise

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "name", None) or "none"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        caller, client = caller_in(scope), scope.get("client")
        # Neither the query nor any header: they may hold secrets.
        facts = {
            "method": method,
            "path": scope["path"][:200],
            "status": status,
            "seconds": round(seconds, 4),
            "caller": caller and caller.name,
            "address": client and client[0],
        }
        logger.log(logging.DEBUG if scope["path"] in _POLLED and status < 400 else logging.INFO, "request", extra=facts)

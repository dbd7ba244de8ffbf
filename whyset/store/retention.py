"""Keeps the state database from growing for ever. It removes a little at a time, so that no lock is held for long."""

import logging
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, Engine, delete, exists, select

from whyset.store.alerts import alerts
from whyset.store.feedback import feedback
from whyset.store.jobs import FOR_WORKERS
from whyset.store.runs import jobs, runs
from whyset.store.store import Store
from whyset.store.threads import threads

_SHARED_ROWS_LAST = timedelta(minutes=15)
_HEARTBEATS_LAST = timedelta(days=1)
logger = logging.getLogger(__name__)

_BATCH = 200


def prune(store: Store, retention: timedelta, now: datetime | None = None) -> None:
    """Runbook versions and their audit trail are never removed."""
    now = now or datetime.now(UTC)
    store.answers.prune(now - _SHARED_ROWS_LAST)
    store.heartbeats.prune(now - _HEARTBEATS_LAST)
    if retention:
        before = now - retention
        for subject in (store.outbox, store.silences, store.key_states, store.incidents, store.reports):
            subject.prune(before)
        counts = [each(store.engine, before) for each in (prune_runs, prune_alerts, prune_threads)]
        if any(counts):
            when = f"{before:%Y-%m-%d %H:%M} UTC"
            logger.info("Removed %d runs, %d alerts and %d threads from before %s.", *counts, when)


def prune_runs(engine: Engine, before: datetime) -> int:
    """With their steps, facts and results. Queued runs stay, and so do those whose verdicts a person has judged."""
    is_needed = (FOR_WORKERS & exists().where(jobs.c.run_id == runs.c.id)) | exists().where(
        feedback.c.run_id == runs.c.id
    )
    return _prune(engine, runs.c.number, (runs.c.created_at < before) & ~is_needed)


def prune_alerts(engine: Engine, before: datetime) -> int:
    """By when each was last heard of, so that a long episode is never taken for a new one."""
    return _prune(engine, alerts.c.number, alerts.c.last_seen < before)


def prune_threads(engine: Engine, before: datetime) -> int:
    """With their turns, by when each was last used."""
    return _prune(engine, threads.c.id, threads.c.updated_at < before)


def _prune(engine: Engine, key: Column[Any], is_old: ColumnElement[bool]) -> int:
    removed = 0
    while True:
        with engine.begin() as connection:
            if not (batch := connection.scalars(select(key).where(is_old).limit(_BATCH)).all()):
                return removed
            # A row may have come into use again since it was chosen.
            removed += connection.execute(delete(key.table).where(key.in_(batch), is_old)).rowcount

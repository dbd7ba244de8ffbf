"""Keeps the state database from growing for ever."""

import logging
from datetime import UTC, datetime, timedelta

from whyset.store.retention import prune_alerts, prune_runs, prune_threads
from whyset.store.store import Store

_SHARED_ROWS_LAST = timedelta(minutes=15)
_HEARTBEATS_LAST = timedelta(days=1)
logger = logging.getLogger(__name__)


def prune(store: Store, retention: timedelta, now: datetime | None = None) -> None:
    """Runbook versions and their audit trail are never removed."""
    now = now or datetime.now(UTC)
    store.answers.prune(now - _SHARED_ROWS_LAST)
    store.heartbeats.prune(now - _HEARTBEATS_LAST)
    if retention:
        before = now - retention
        for subject in (store.outbox, store.silences, store.key_states):
            subject.prune(before)
        counts = [each(store.engine, before) for each in (prune_runs, prune_alerts, prune_threads)]
        if any(counts):
            when = f"{before:%Y-%m-%d %H:%M} UTC"
            logger.info("Removed %d runs, %d alerts and %d threads from before %s.", *counts, when)

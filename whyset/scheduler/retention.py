"""Keeps the state database from growing for ever."""

import logging
from datetime import UTC, datetime, timedelta

from whyset.scheduler.notifications import outbox
from whyset.store.retention import prune_alerts, prune_runs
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
        outbox.prune(store.engine, before)
        runs, alerts = prune_runs(store.engine, before), prune_alerts(store.engine, before)
        if runs or alerts:
            logger.info("Removed %d runs and %d alerts from before %s.", runs, alerts, f"{before:%Y-%m-%d %H:%M} UTC")

from datetime import timedelta

from whyset.store.jobs import Order


def store_run(store, request, result, trigger="cli", runbook="drop"):
    """A finished run that nobody conducted. Returns its id."""
    claim = store.jobs.reserve(Order(runbook, result.version, request, trigger, None), timedelta(hours=1))
    return store.jobs.finish(claim, result).id

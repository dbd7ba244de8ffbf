"""The past windows to replay."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from whyset.errors import InputError
from whyset.runbooks.times import Window
from whyset.serial import to_json
from whyset.store.runs import Request, Run
from whyset.store.store import Store

MAX_WINDOWS = 1_000


@dataclass(frozen=True)
class PastWindow:
    request: Request
    run: Run | None = None
    """A stored run of this window, whose facts may serve again."""
    judged: dict[str, list[str]] = field(default_factory=dict)
    """The causes that operators confirmed or corrected, by key."""


def stored_windows(store: Store, runbook: str, limit: int) -> list[PastWindow]:
    """The windows of the latest runs that found something, and of the latest that an operator judged."""
    standing = store.feedback.standing(runbook)
    runs = [store.runs.find(run_id) for run_id in list(standing)[-limit:]]
    recent = [
        run for status in ("diagnosed", "partial") for run in store.runs.page(limit, runbook=runbook, status=status)[0]
    ]
    runs += sorted(recent, key=lambda run: -run.number)[:limit]
    windows: dict[str, PastWindow] = {}
    # A run of every key holds those of any filtered run of its window, which would otherwise count twice.
    whole = [run for run in runs if not (run.request.where or run.request.exclude)]
    periods = {(run.request.start, run.request.end) for run in whole}
    for run in (*whole, *runs):
        asked = run.request
        request = Request(asked.start, asked.end, unattended=True)
        if (asked.start, asked.end) not in periods:
            request = replace(request, where=asked.where, exclude=asked.exclude)
        window = windows.setdefault(to_json(request), PastWindow(request, run))
        window.judged.update({key: each.causes for key, each in standing.get(run.id, {}).items()})
    return sorted(windows.values(), key=lambda window: window.request.start)


def tiled_windows(period: Window, length: timedelta, every: timedelta, stored: list[PastWindow]) -> list[PastWindow]:
    """Windows that end at the period's end, and every `every` before it. Stored runs serve those that they match."""
    count = (period.end - period.start - length) // every + 1
    if count < 1:
        raise InputError(f"The period is shorter than the runbook's window of {length}.")
    if count > MAX_WINDOWS:
        raise InputError(f"That is {count:,} windows, and the limit is {MAX_WINDOWS:,}. Shorten it, or space them out.")
    known = {to_json(window.request): window for window in stored}
    last = Request(period.end - length, period.end, unattended=True)
    requests = [replace(last, start=last.start - every * back, end=last.end - every * back) for back in range(count)]
    return [known.get(to_json(request), PastWindow(request)) for request in reversed(requests)]

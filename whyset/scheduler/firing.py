"""Turns the slots that have come into runs."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import chain, islice, takewhile

from whyset.planner.compiling import CompiledRunbook
from whyset.planner.running import listed_filters
from whyset.runbooks.times import parse_duration
from whyset.scheduler.definitions import read_definition
from whyset.store.jobs import Order
from whyset.store.runs import Request
from whyset.store.schedules import Firing, StoredSchedule

GRACE = timedelta(minutes=1)
"""A slot whose run should have started longer ago than this is missed."""
_MOST_RUNS, _MOST_SLOTS = 100, 20_000


def firing_of(schedule: StoredSchedule, live: Mapping[str, CompiledRunbook], now: datetime) -> Firing:
    """After a long outage it deals with some of the slots, and leaves the rest to the next round."""
    definition, fault = read_definition(schedule.definition)
    if fault:
        # Its slot stays, for a process that can read it or for its next edit.
        return Firing([], schedule.next_slot, error=fault)
    first = schedule.next_slot or now
    come = takewhile(lambda slot: slot <= now, chain([first], definition.slots(first)))
    slots = list(islice(come, _MOST_RUNS if definition.missed == "all" else _MOST_SLOTS))
    following = next(definition.slots(slots[-1]), None)
    if (compiled := live.get(definition.runbook)) is None:
        return Firing([], following, len(slots), f"{definition.runbook} has no live version, so nothing was run.")

    runbook = compiled.runbook
    delay = parse_duration(definition.delay) if definition.delay else runbook.delay
    window = parse_duration(definition.window) if definition.window else runbook.window
    chosen = [slot for slot in slots if definition.missed == "all" or slot + delay >= now - GRACE]
    if definition.missed == "latest" and not chosen and (following is None or following > now):
        chosen = slots[-1:]
    where, exclude = (listed_filters(each) for each in (definition.where, definition.exclude))
    orders = [
        Order(
            runbook.name,
            runbook.version,
            Request(slot - window, slot, where, exclude, unattended=True),
            "schedule",
            due_at=max(slot + delay, now),
            actor=schedule.actor,
            schedule_id=schedule.id,
            slot=slot,
        )
        for slot in chosen
    ]
    return Firing(orders, following, len(slots) - len(chosen))

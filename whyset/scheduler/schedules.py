"""Makes, edits, fires and reports on schedules."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from itertools import chain, islice, takewhile
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from whyset.common.errors import InputError, did_you_mean
from whyset.common.threads import run_apart
from whyset.common.times import parse_duration
from whyset.executor.agent import Stuck
from whyset.executor.source import TagSource
from whyset.notifications.pipeline import enqueue_stoppage
from whyset.planner.dimensions import KeyFilter
from whyset.planner.fetcher import Fetcher
from whyset.rules.facts import Fact
from whyset.rules.result import Status
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.requests import listed_filters, request_for
from whyset.scheduler.definitions import Definition, read_definition
from whyset.scheduler.endings import release_unwatched
from whyset.scheduler.polling import try_poll
from whyset.store.jobs import Order
from whyset.store.runs import Request, Run
from whyset.store.schedules import Firing, Revision, StoredSchedule
from whyset.store.store import Store
from whyset.versions.resolver import Resolver

Condition = Literal["new", "ok", "failing", "late", "paused"]

_TIMES_SHOWN = 5

_SCOPE = ("kind", "runbook", "sql", "destinations", "where", "exclude", "enabled")
GRACE = timedelta(minutes=1)
"""A slot whose run should have started longer ago than this is missed."""
_MOST_RUNS, _MOST_SLOTS = 100, 20_000


class ScheduleHealth(BaseModel):
    state: Condition
    reason: str = ""
    missed_slots: int = Field(description="How many slots have had no run.")
    last_run: str | None = Field(description="The latest that is done.")
    last_status: Status | None
    last_slot: datetime | None


class Schedule(Definition):
    id: str
    next_times: list[datetime] = Field(description="The coming slots, in the schedule's zone.")
    health: ScheduleHealth
    actor: str = Field(description="Who changed it last.")
    created_at: datetime
    updated_at: datetime


class Timetable:
    def __init__(self, store: Store, resolver: Resolver, source: TagSource) -> None:
        self._store, self._resolver, self._source = store, resolver, source

    def create(
        self, definition: Definition, actor: str = "", now: datetime | None = None, schedule_id: str | None = None
    ) -> Schedule:
        """Its first slot is the first after now. Given an id, a second call makes no second schedule."""
        definition = self.completed(definition)
        self._try(definition)
        first = _first_slot(definition, now)
        return self._shown(self._store.schedules.add(definition.model_dump_json(), first, actor, schedule_id))

    def edit(self, schedule_id: str, changes: Mapping[str, object], actor: str = "") -> Schedule:
        """Fields that `changes` doesn't name stay. Raises pydantic's ValidationError."""
        schedules = self._store.schedules
        if "cron" in changes or "every" in changes:
            changes = {"cron": None, "every": None, **changes}
        before, _ = read_definition(schedules.get(schedule_id).definition)
        # One whose runbook is gone can still be paused.
        if (wanted := _changed(before, changes)).enabled or wanted.runbook != before.runbook or not wanted.timezone:
            zone = self.completed(wanted).timezone
            changes = {**changes} if wanted.timezone else {**changes, "timezone": zone}
            if any(getattr(wanted, name) != getattr(before, name) for name in _SCOPE):
                self._try(wanted)

        def revision(stored: StoredSchedule) -> Revision:
            old, fault = read_definition(stored.definition)
            new = _changed(old, changes)
            return new.model_dump_json(), _first_slot(new) if fault or new.timing != old.timing else stored.next_slot

        return self._shown(schedules.revise(schedule_id, revision, actor, _let_go))

    def remove(self, schedule_id: str, actor: str = "") -> None:
        """Its runs stay, queued ones too."""
        self._store.schedules.remove(schedule_id, actor, _let_go)

    def get(self, schedule_id: str) -> Schedule:
        return self._shown(self._store.schedules.get(schedule_id))

    def all(self) -> list[Schedule]:
        return [self._shown(each) for each in self._store.schedules.all()]

    def completed(self, definition: Definition) -> Definition:
        """With its zone. Raises InputError for a runbook that has no live version, or a filter that it can't apply."""
        if not definition.runbook:
            return definition.model_copy(update={"timezone": definition.timezone or "UTC"})
        runbook = self._resolver.resolve(definition.runbook, "live").with_params(definition.params).runbook
        for field, filters in (("where", definition.where), ("exclude", definition.exclude)):
            if not runbook.has_dimensions and filters.keys() - {runbook.key}:
                raise InputError(f"{field}: {runbook.name} has no `dimensions` query, so filter by {runbook.key} only.")
        return definition.model_copy(update={"timezone": definition.timezone or runbook.timezone})

    def fire(self, now: datetime | None = None) -> list[Run]:
        """Queue a run for each slot that has come. Any number of processes may do this at once."""
        schedules, now = self._store.schedules, now or datetime.now(UTC)
        if "run" not in schedules.kinds_due(now):
            return []
        live, faults = self._resolver.all_live(), self._resolver.unusable
        return schedules.fire(now, now - GRACE, lambda each: firing_of(each, live, now, faults), tell_of_stoppage)

    def _try(self, definition: Definition) -> None:
        """Raises InputError if it can't work, as when no key can pass. If the data is out of reach, time will tell."""
        known = [each.name for each in self._store.destinations.all()] if definition.destinations else []
        if missing := [name for name in definition.destinations if name not in known]:
            raise InputError(f"destinations: none is called “{missing[0]}”. {did_you_mean(missing[0], known)}")
        if definition.kind == "poll":
            try_poll(self._source, definition)
        if not (definition.where or definition.exclude):
            return
        runbook = self._resolver.resolve(definition.runbook, "live").runbook
        request = request_for(runbook, where=definition.where, exclude=definition.exclude)
        listed = (
            run_apart(Fetcher(runbook, request.window, self._source).dimensions) if runbook.has_dimensions else None
        )
        if not isinstance(listed, Stuck):
            KeyFilter(runbook, request, listed).applied_to(Fact("fetched"))

    def _shown(self, stored: StoredSchedule) -> Schedule:
        definition, fault = read_definition(stored.definition)
        about = {name: getattr(stored, name) for name in ("id", "actor", "created_at", "updated_at")}
        times = next_times(definition) if definition.enabled and not fault else []
        health = self._health(stored, definition, fault)
        return Schedule.model_construct(**dict(definition), **about, next_times=times, health=health)

    def _health(self, stored: StoredSchedule, definition: Definition, fault: str) -> ScheduleHealth:
        runs = self._store.runs
        last = next(iter(runs.page(1, schedule_id=stored.id, state="done")[0]), None)
        state: Condition = "ok" if last or stored.done_at else "new"
        reason = ""
        if not definition.enabled:
            state = "paused"
        elif fault:
            state, reason = "failing", fault
        elif stored.next_slot and (stored.leased_until or stored.next_slot) < datetime.now(UTC) - GRACE:
            state, reason = "late", "Its slots are not being run. Check that beat and a worker are up."
        elif stored.error:
            state, reason = "failing", stored.error
        elif last and last.status in ("failed", "partial") and (result := runs.result(last.id)):
            unknown = [f"{name}: {tag.reason}" for name, tag in result.tags.items() if tag.state == "unknown"]
            state, reason = (
                "failing",
                result.message or " ".join([*unknown, *result.no_data.values()][:5] or result.warnings),
            )
        return ScheduleHealth(
            state=state,
            reason=reason,
            missed_slots=stored.missed,
            last_run=last.id if last else None,
            last_status=last.status if last else None,
            last_slot=last.slot if last else stored.done_at,
        )


def next_times(definition: Definition) -> list[datetime]:
    return [slot.astimezone(definition.zone) for slot in islice(definition.slots(datetime.now(UTC)), _TIMES_SHOWN)]


def _let_go(connection: Connection, before: StoredSchedule) -> None:
    if before.kind == "run":
        release_unwatched(connection, read_definition(before.definition)[0].tracked)


def tell_of_stoppage(connection: Connection, stored: StoredSchedule, error: str) -> None:
    definition, fault = read_definition(stored.definition)
    remedy = "Edit" if fault or stored.kind != "run" else "Restore the runbook, or pause"
    advice = f"{remedy} or delete the schedule “{definition.name or stored.id}”."
    enqueue_stoppage(connection, definition.runbook, f"{error} {advice}")


def _first_slot(definition: Definition, now: datetime | None = None) -> datetime | None:
    return next(definition.slots(now or datetime.now(UTC)), None) if definition.enabled else None


def _changed(definition: Definition, changes: Mapping[str, object]) -> Definition:
    return Definition.model_validate({**dict(definition), **changes})


def firing_of(
    schedule: StoredSchedule, live: Mapping[str, CompiledRunbook], now: datetime, faults: Mapping[str, str]
) -> Firing:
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
        why = faults.get(definition.runbook) or f"{definition.runbook} has no live version, so nothing was run."
        return Firing([], following, len(slots), why)

    runbook = compiled.runbook
    delay = parse_duration(definition.delay) if definition.delay else runbook.delay
    window = parse_duration(definition.window) if definition.window else runbook.window
    chosen = [slot for slot in slots if definition.missed == "all" or slot + delay >= now - GRACE]
    if definition.missed == "latest" and not chosen and (following is None or following > now):
        chosen = slots[-1:]
    where, exclude = (listed_filters(each) for each in (definition.where, definition.exclude))
    params = {name: str(value) for name, value in definition.params.items()}
    orders = [
        Order(
            runbook.name,
            runbook.version,
            Request(slot - window, slot, where, exclude, unattended=True, params=params),
            "schedule",
            due_at=max(slot + delay, now),
            actor=schedule.actor,
            schedule_id=schedule.id,
            slot=slot,
            variant=runbook.variant or None,
        )
        for slot in chosen
    ]
    return Firing(orders, following, len(slots) - len(chosen))

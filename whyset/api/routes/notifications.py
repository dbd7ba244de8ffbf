"""Notifications: what was sent, what is wrong now, and keeping quiet about it."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, Field

from whyset.api import views
from whyset.api.bodies import Body, Cursor, Limit, Note, Page, RunbookName, Words, position
from whyset.api.dependencies import (
    Admin,
    Operator,
    ResolverDep,
    StoreDep,
    Viewer,
)
from whyset.api.errors import wrong_field
from whyset.common.errors import near_miss
from whyset.common.times import parse_duration
from whyset.notifications.retries import requeue
from whyset.rules.result import Correction
from whyset.scheduler.definitions import Length
from whyset.store.key_states import KeyState
from whyset.store.outbox import DeliveryState
from whyset.store.silences import Silence

LONGEST_SILENCE = timedelta(days=90)

router = APIRouter(tags=["notifications"])

Key = Annotated[str, Field(max_length=10_000)]


class DeliveryPage(Page[views.Delivery]):
    pass


class CauseNow(BaseModel):
    cause: str
    owner: str | None
    action: str | None


class KeyNow(BaseModel):
    runbook: str
    key: str
    state: Literal["alerting", "flapping", "not_reproduced", "no_data"]
    no_data: str = Field(description="The gap in its rows. Its causes are then those that it last had.")
    causes: list[CauseNow]
    possible: list[str]
    unknown: list[str]
    unexplained: bool
    impact: float | None
    since: datetime
    seen_at: datetime = Field(description="The end of the window in which a run last looked at the key.")
    run: str
    acknowledged: views.Acknowledgement | None
    correction: Correction | None = Field(description="A person's word, beside the computed `causes`.")
    silenced: bool


class FailureNow(BaseModel):
    runbook: str
    since: datetime
    seen_at: datetime
    run: str
    reason: str


class KeyPage(Page[KeyNow]):
    total: int
    failing: list[FailureNow] = Field(description="While a runbook's runs fail, its keys here are out of date.")


class NewAcknowledgement(Body):
    runbook: RunbookName
    keys: list[Key] = Field(min_length=1, max_length=1000)
    note: Note = ""
    replace: bool = Field(default=False, strict=True, description="Even those that somebody else has taken.")


class Acknowledged(BaseModel):
    items: list[KeyNow]


class NewSilence(Body):
    runbook: RunbookName | None = None
    keys: list[Key] = Field(default=[], max_length=1000)
    causes: list[Words] = Field(default=[], max_length=100)
    duration: Length | None = Field(default=None, examples=["2h"], description="From now. Give this or `until`.")
    until: AwareDatetime | None = Field(default=None, description="With its offset: a silence may span runbooks.")
    note: Note = ""


class SilenceList(BaseModel):
    items: list[views.Silence]


@router.get("/deliveries")
def list_deliveries(
    _: Viewer,
    store: StoreDep,
    state: DeliveryState | None = None,
    destination: str | None = None,
    runbook: str | None = None,
    run: str | None = None,
    limit: Limit = 50,
    after: Cursor = None,
) -> DeliveryPage:
    """The delivery log, newest first."""
    filters = {"state": state, "destination": destination, "runbook": runbook, "run": run}
    found = store.outbox.latest(limit + 1, position(after), **filters)
    items = [views.Delivery.of(each) for each in found[:limit]]
    return DeliveryPage(items=items, next=str(found[limit - 1].number) if found[limit:] else None)


@router.get("/deliveries/{id}")
def get_delivery(_: Viewer, store: StoreDep, id: str) -> views.Delivery:
    return views.Delivery.of(store.outbox.find(id))


@router.post("/deliveries/{id}/retry", status_code=202)
def retry_delivery(_: Admin, store: StoreDep, id: str) -> views.Delivery:
    """Queue a failed message again, under the same id, without what has stopped being true. If that is all, 409."""
    return views.Delivery.of(requeue(store, id, datetime.now(UTC)))


@router.get("/keys")
def list_keys(
    _: Viewer, store: StoreDep, runbook: str | None = None, limit: Limit = 200, after: Cursor = None
) -> KeyPage:
    """What is wrong now, as schedules and alerts last found it: by runbook, and worst impact first."""
    start = position(after) or 0
    states, silences = store.key_states.wrong_now(runbook), store.silences.in_force()
    return KeyPage(
        items=[_key_now(state, silences) for state in states[start : start + limit]],
        next=str(start + limit) if start + limit < len(states) else None,
        total=len(states),
        failing=[
            FailureNow(
                runbook=name, since=failure.since, seen_at=failure.last.at, run=failure.last.run, reason=failure.reason
            )
            for name, failure in store.key_states.failures()
            if not runbook or name == runbook
        ],
    )


@router.post("/acknowledgements")
def acknowledge_keys(caller: Operator, store: StoreDep, body: NewAcknowledgement) -> Acknowledged:
    """Somebody is on it: nothing more is said of these keys until they gain a cause or recover."""
    states = store.key_states.acknowledge(
        body.runbook, body.keys, caller.name, body.note, datetime.now(UTC), take_over=body.replace
    )
    silences = store.silences.in_force()
    return Acknowledged(items=[_key_now(state, silences) for state in states])


@router.delete("/acknowledgements", status_code=204)
def unacknowledge_key(_: Operator, store: StoreDep, runbook: RunbookName, key: Key) -> None:
    store.key_states.unacknowledge(runbook, key)


@router.get("/silences")
def list_silences(_: Viewer, store: StoreDep) -> SilenceList:
    """Those in force, the first to end first."""
    return SilenceList(items=[views.Silence.of(each) for each in store.silences.in_force()])


@router.post("/silences", status_code=201)
def create_silence(caller: Operator, store: StoreDep, resolver: ResolverDep, body: NewSilence) -> views.Silence:
    """Hold messages about what matches all of `runbook`, `keys` and `causes` that are given."""
    now = datetime.now(UTC)
    if not (body.runbook or body.keys or body.causes):
        raise wrong_field("runbook", "Say what to silence: a runbook, keys or causes")
    if (
        body.runbook
        and body.runbook not in (names := resolver.all_names())
        and (near := near_miss(body.runbook, names))
    ):
        raise wrong_field("runbook", f"There is no runbook named {body.runbook}. Did you mean {near}?")
    if body.duration and body.until:
        raise wrong_field("until", "Give either duration or until, not both")
    if not (until := now + parse_duration(body.duration) if body.duration else body.until):
        raise wrong_field("duration", "Say when the silence ends, with duration or until")
    if not now < until <= now + LONGEST_SILENCE:
        field = "duration" if body.duration else "until"
        raise wrong_field(field, f"A silence must end within the next {LONGEST_SILENCE.days} days")
    silence = Silence(until.astimezone(UTC), caller.name, body.runbook, body.keys, body.causes, body.note)
    return views.Silence.of(store.silences.add(silence))


@router.delete("/silences/{id}", status_code=204)
def end_silence(caller: Operator, store: StoreDep, id: str) -> None:
    store.silences.remove(id, caller.name)


def _key_now(state: KeyState, silences: list[Silence]) -> KeyNow:
    return KeyNow(
        runbook=state.runbook,
        key=state.key,
        state="no_data"
        if state.no_data
        else "flapping"
        if state.flapping
        else "alerting"
        if state.alerting
        else "not_reproduced",
        no_data=state.no_data,
        causes=[
            CauseNow(cause=cause, owner=advice.owner, action=advice.action)
            for cause, advice in state.causes.items()
            if cause not in state.possible
        ],
        possible=state.possible,
        unknown=state.unknown,
        unexplained=state.unexplained,
        impact=state.impact,
        since=state.since,
        seen_at=state.seen.at,
        run=state.seen.run,
        acknowledged=views.Acknowledgement.of(state.acknowledged) if state.acknowledged else None,
        correction=state.correction,
        silenced=all(
            any(silence.covers(state.runbook, state.key, cause) for silence in silences)
            for cause in state.causes or [""]
        ),
    )

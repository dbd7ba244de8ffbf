"""The store's rows as REST and `--json` show them. A field here is public for ever; one in a row is not."""

from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from whyset.rules.result import Result, Status
from whyset.store.alerts import AlertStatus, Source
from whyset.store.changes import ChangeKind
from whyset.store.feedback import FeedbackKind
from whyset.store.outbox import DeliveryState
from whyset.store.runs import RunState, Trigger
from whyset.store.tokens import Role
from whyset.store.versions import ActKind


class View(BaseModel):
    model_config = ConfigDict(from_attributes=True, defer_build=True)

    @classmethod
    def of(cls, row: object) -> Self:
        return cls.model_validate(row)


class RunRequest(View):
    start: datetime
    end: datetime
    where: dict[str, list[str]]
    exclude: dict[str, list[str]]
    grouping: Literal["code", "model"]
    summary: bool
    investigate: bool | None
    search: timedelta | None = Field(description="The length of its windows, if the period is searched.")


class Run(View):
    id: str
    runbook: str
    version: str
    request: RunRequest
    state: RunState
    status: Status | None = Field(description="Null until the state is `done`, as are the counts.")
    key_count: int | None
    unexplained_count: int | None
    created_at: datetime
    finished_at: datetime | None
    trigger: Trigger
    actor: str
    schedule_id: str | None
    slot: datetime | None = Field(description="The time of the schedule that it is for.")
    due_at: datetime | None = Field(description="It doesn't start before this, so that late data can arrive.")
    variant: str | None = Field(description="Whose own prompt it ran. `?runbook=NAME@VARIANT` lists such runs.")


class RunDetail(Run):
    result: Result | None = Field(default=None, description="Null until the state is `done`.")


class Judgement(View):
    run: str = Field(validation_alias="run_id")
    key: str
    kind: FeedbackKind
    causes: list[str] = Field(description="The right causes, as the operator has them.")
    note: str
    actor: str
    at: datetime


class Act(View):
    runbook: str
    kind: ActKind | ChangeKind
    version: str = Field(default="", description="Empty for a schedule or a silence.")
    based_on: str | None = Field(default=None, description="The version that a draft started from.")
    subject: str | None = Field(default=None, description="The id of a schedule or a silence. `note` has its fields.")
    actor: str
    note: str
    at: datetime


class Episode(View):
    """One spell of one alert."""

    fingerprint: str
    starts_at: datetime
    labels: dict[str, str]
    source: Source
    first_seen: datetime
    last_seen: datetime
    times_seen: int
    resolved_at: datetime | None
    status: AlertStatus
    runs: dict[str, str] = Field(description="Its latest run, for each runbook.")
    problem: str | None = Field(description="Why it could not be read, and so started nothing.")


class Delivery(View):
    id: str
    destination: str
    destination_name: str
    run: str | None
    incident: str | None
    runbook: str
    event: str
    state: DeliveryState
    attempts: int
    error: str | None
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None


class Acknowledgement(View):
    actor: str
    note: str
    at: datetime
    causes: list[str]


class Silence(View):
    """It covers what matches all of the fields that it gives. A runbook's name covers its variants."""

    id: str
    runbook: str | None
    keys: list[str]
    causes: list[str]
    until: datetime
    note: str
    actor: str
    created_at: datetime


class Token(View):
    id: str
    name: str = Field(description="Who holds it. Two tokens may share a name.")
    role: Role
    created_by: str
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None
    revoked_by: str | None
    revoked_at: datetime | None

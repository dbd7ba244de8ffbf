"""A schedule as a person writes it, and the slots at which it fires. Slots are in UTC, each later than the last."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from whyset.common.text import fold
from whyset.common.times import parse_duration
from whyset.i18n import Language
from whyset.runbooks.model import known_zone
from whyset.runs.requests import MAX_FILTER_VALUES
from whyset.store.key_states import tracked_as
from whyset.store.schedules import Kind

_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_ONLY_FOR = dict.fromkeys(("where", "exclude", "params", "delay"), "run") | {
    "sql": "poll",
    "language": "report",
    "destinations": "report",
}
# A Monday, so that weeks start on one.
_ORIGIN = datetime(2024, 1, 1, tzinfo=UTC)


def checked_cron(written: str) -> str:
    """In its plain five fields. Raises ValueError."""
    expression = " ".join(fold(written).split())
    expression = _MACROS.get(expression.lower(), expression)
    advice = "Give minute, hour, day of month, month and day of week, as in */5 * * * *"
    if len(expression.split()) != 5:
        raise ValueError(f"A cron expression has 5 fields, not {len(expression.split())}. {advice}")
    try:
        next(CronSim(expression, _ORIGIN))
    except CronSimError as error:
        raise ValueError(f"{error}. {advice}") from None
    except StopIteration:
        raise ValueError("No date ever matches this cron expression") from None
    return expression


def cron_slots(expression: str, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """As Debian's cron: a fixed time that the clocks skip fires as they change, and one that they repeat fires once."""
    for local in CronSim(expression, after.astimezone(zone)):
        # Within a repeated hour, cronsim starts from its first pass.
        if (slot := local.astimezone(UTC)) > after:
            yield slot
            after = slot


def interval_slots(every: timedelta, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """Evenly spaced whatever the clocks do, and counted from a midnight of the zone's standard time."""
    local = _ORIGIN.astimezone(zone)
    origin = _ORIGIN - (local.utcoffset() or timedelta(0)) + (local.dst() or timedelta(0))
    return (origin + every * number for number in count((after - origin) // every + 1))


def _lasting(shortest: int) -> AfterValidator:
    def check(text: str) -> str:
        length = parse_duration(text)
        if length.microseconds or not timedelta(seconds=shortest) <= length <= timedelta(days=366):
            raise ValueError(f"Give whole seconds, from {shortest}s to 366d")
        return text

    return AfterValidator(check)


Cron = Annotated[str, Field(max_length=400), AfterValidator(checked_cron)]
Length = Annotated[str, Field(max_length=60), _lasting(1)]
Delay = Annotated[str, Field(max_length=60), _lasting(0)]
Zone = Annotated[str, Field(max_length=60), AfterValidator(known_zone)]
Values = Annotated[list[str], Field(min_length=1, max_length=MAX_FILTER_VALUES)]
Filters = dict[str, Values | str]
Params = Annotated[dict[str, int | float | str], Field(description="In place of the runbook's own values.")]
Sql = Annotated[str, Field(min_length=1, max_length=100_000)]
Names = Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=100)]
MissedRule = Literal["latest", "all", "skip"]


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", title="ScheduleDefinition")

    kind: Kind = Field(default="run", description="At each slot: run a runbook, poll for alerts, or send a report.")
    runbook: str = Field(
        default="", max_length=100, description="Its live version runs at each slot. A poll or a report can do without."
    )
    sql: Sql | None = Field(default=None, description="For a poll: the alerts' id, start and end, and then labels.")
    language: Language | None = Field(default=None, description="For a report. Default: the runbooks'.")
    destinations: Names = Field(default=[], description="For a report, by name. Default: those that get failures.")
    name: str = Field(default="", max_length=100)
    cron: Cron | None = Field(default=None, examples=["*/5 * * * *"], description="Give this or `every`.")
    every: Length | None = Field(default=None, examples=[None])
    timezone: Zone | None = Field(default=None, examples=["Asia/Shanghai"], description="Default: the runbook's.")
    window: Length | None = Field(
        default=None, examples=["15m"], description="It ends at the slot. Default: the runbook's."
    )
    delay: Delay | None = Field(
        default=None, examples=["2m"], description="The wait for late data. Default: the runbook's."
    )
    where: Filters = {}
    exclude: Filters = {}
    params: Params = {}
    missed: MissedRule = Field(default="latest", description="Which of the slots that passed during an outage to run.")
    enabled: bool = Field(default=True, strict=True)

    @model_validator(mode="after")
    def _has_one_timing(self) -> Self:
        if (self.cron is None) == (self.every is None):
            raise ValueError("Give either cron or every, and not both")
        return self

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if misfit := next(
            (name for name, kind in _ONLY_FOR.items() if getattr(self, name) and kind != self.kind), None
        ):
            raise ValueError(f"{misfit} is only for a schedule whose kind is {_ONLY_FOR[misfit]}")
        if self.kind == "run" and not self.runbook:
            raise ValueError("Give the runbook to run")
        if self.kind == "poll" and not self.sql:
            raise ValueError("Give the sql that lists the alerts")
        return self

    @property
    def tracked(self) -> str:
        """The name under which its runs' keys are kept."""
        return tracked_as(self.runbook, self.params)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")

    @property
    def timing(self) -> tuple[object, ...]:
        return self.cron, self.every and parse_duration(self.every), self.timezone, self.enabled

    def slots(self, after: datetime) -> Iterator[datetime]:
        if self.cron:
            return cron_slots(self.cron, self.zone, after)
        return interval_slots(parse_duration(self.every or ""), self.zone, after)


def read_definition(stored: str) -> tuple[Definition, str]:
    """Another release may have written it. With a fault, the definition is fit only to be shown and edited."""
    try:
        return Definition.model_validate_json(stored, extra="ignore"), ""
    except ValidationError as error:
        first = error.errors()[0]
        why = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ").rstrip(".")])
        fault = f"The schedule can't be read, so it doesn't run. {why}."
        return Definition.model_construct(**json.loads(stored)), fault

"""A schedule as a person writes it."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from whyset.planner.running import MAX_FILTER_VALUES
from whyset.runbooks.model import known_zone
from whyset.runbooks.times import parse_duration
from whyset.scheduler.slots import checked_cron, cron_slots, interval_slots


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
MissedRule = Literal["latest", "all", "skip"]


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", title="ScheduleDefinition")

    runbook: str = Field(min_length=1, max_length=100, description="Its live version runs at each slot.")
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
    missed: MissedRule = Field(default="latest", description="Which of the slots that passed during an outage to run.")
    enabled: bool = Field(default=True, strict=True)

    @model_validator(mode="after")
    def _has_one_timing(self) -> Self:
        if (self.cron is None) == (self.every is None):
            raise ValueError("Give either cron or every, and not both")
        return self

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

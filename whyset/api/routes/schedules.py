"""Schedules. A change takes effect at the next slot, with no restart."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from whyset.api.bodies import Body
from whyset.api.dependencies import (
    Operator,
    SchedulerDep,
    Viewer,
)
from whyset.i18n import Language
from whyset.scheduler.definitions import Cron, Definition, Delay, Filters, Length, MissedRule, Names, Params, Sql, Zone
from whyset.scheduler.schedules import Schedule, next_times

router = APIRouter(prefix="/schedules", tags=["schedules"])

Id = Annotated[str, Path(max_length=100)]


class ScheduleChanges(Body):
    """Fields that are left out stay. `cron` replaces `every`, and the other way round."""

    runbook: str = Field(default="", max_length=100)
    sql: Sql | None = None
    language: Language | None = None
    destinations: Names = Field(default=[])
    name: str = Field(default="", max_length=100)
    cron: Cron | None = None
    every: Length | None = None
    timezone: Zone | None = None
    window: Length | None = None
    params: Params = Field(default={})
    delay: Delay | None = None
    where: Filters = Field(default={})
    exclude: Filters = Field(default={})
    missed: MissedRule = "latest"
    enabled: bool = Field(default=True, strict=True)


class ScheduleList(BaseModel):
    items: list[Schedule]


class SchedulePreview(BaseModel):
    next_times: list[datetime]


@router.get("")
def list_schedules(_: Viewer, scheduler: SchedulerDep) -> ScheduleList:
    return ScheduleList(items=scheduler.schedules.all())


@router.post("", status_code=201)
def create_schedule(definition: Definition, caller: Operator, scheduler: SchedulerDep) -> Schedule:
    """It first fires at its next slot, not now."""
    return scheduler.schedules.create(definition, caller.name)


@router.post("/preview")
def preview_schedule(definition: Definition, _: Viewer, scheduler: SchedulerDep) -> SchedulePreview:
    """When it would fire. Nothing is stored."""
    return SchedulePreview(next_times=next_times(scheduler.schedules.completed(definition)))


@router.get("/{id}")
def get_schedule(id: Id, _: Viewer, scheduler: SchedulerDep) -> Schedule:
    return scheduler.schedules.get(id)


@router.patch("/{id}")
def edit_schedule(id: Id, changes: ScheduleChanges, caller: Operator, scheduler: SchedulerDep) -> Schedule:
    """`{"enabled": false}` pauses it. The slots of a pause are not made up for."""
    try:
        return scheduler.schedules.edit(id, changes.model_dump(exclude_unset=True), caller.name)
    except ValidationError as error:
        raise RequestValidationError([{**each, "loc": ("body", *each["loc"])} for each in error.errors()]) from None


@router.delete("/{id}", status_code=204)
def delete_schedule(id: Id, caller: Operator, scheduler: SchedulerDep) -> None:
    """Its runs stay."""
    scheduler.schedules.remove(id, caller.name)

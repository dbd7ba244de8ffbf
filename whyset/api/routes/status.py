"""How the service is: health for probes, metrics for Prometheus."""

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field

from whyset.api.dependencies import (
    ReleasesDep,
    SchedulerDep,
    StoreDep,
    Viewer,
)
from whyset.scheduler.service import Health
from whyset.store.health import require_writable

router = APIRouter(tags=["status"])
root_router = APIRouter(tags=["status"])


class Alive(BaseModel):
    status: Literal["ok", "degraded"]
    problem: str | None = Field(default=None, description="Only if `degraded`.")


class ServiceStatus(BaseModel):
    version: str
    distributed: bool = Field(description="Workers and beat are processes of their own.")
    scheduler: Health
    broken_runbook_files: int


@root_router.get("/health", response_model_exclude_none=True)
def get_health(store: StoreDep, scheduler: SchedulerDep) -> Alive:
    """503 unless the state database can be written, which is all that accepting a run or an alert needs. No token.

    While runs can't reach the telemetry it is `degraded`, and still 200: alerts must go on coming in.
    """
    require_writable(store)
    if not scheduler.health().reaches_data:
        return Alive(status="degraded", problem="Runs can't reach the telemetry. Run `whyset doctor`.")
    return Alive(status="ok")


@root_router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(_: Viewer, request: Request) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/status")
def get_status(_: Viewer, scheduler: SchedulerDep, releases: ReleasesDep) -> ServiceStatus:
    """Whether workers and beat are alive, and how much waits for them."""
    return ServiceStatus(
        version=version("whyset"),
        distributed=scheduler.is_distributed,
        scheduler=scheduler.health(),
        broken_runbook_files=len(releases.sync()),
    )

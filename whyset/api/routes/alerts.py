"""Alerts in, and the record of them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Discriminator, Field, RootModel, Tag

from whyset.api.dependencies import Operator, SchedulerDep, Viewer, WorkspaceDep
from whyset.scheduler.intake import Receipt
from whyset.scheduler.webhooks import PlainAlert, Webhook
from whyset.store.alerts import AlertStatus, Episode

router = APIRouter(tags=["alerts"])


def _form(body: object) -> str:
    return "webhook" if isinstance(body, Webhook) or (isinstance(body, dict) and "alerts" in body) else "alert"


class Alerting(RootModel[Webhook | PlainAlert]):
    root: Annotated[Annotated[Webhook, Tag("webhook")] | Annotated[PlainAlert, Tag("alert")], Discriminator(_form)]


class AlertPage(BaseModel):
    items: list[Episode]
    next: str | None = Field(description="Give it as `after` for the next page.")


@router.post("/alerts", status_code=202)
def receive_alerts(body: Alerting, caller: Operator, scheduler: SchedulerDep) -> Receipt:
    """An Alertmanager or Grafana webhook, or a plain alert. Alerts that match no runbook are recorded too."""
    return scheduler.alerts.receive(body.root, caller.name)


@router.get("/alerts")
def list_alerts(
    _: Viewer,
    workspace: WorkspaceDep,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    after: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    status: AlertStatus | None = None,
    run: Annotated[str | None, Query(max_length=32, description="Only those that started this run.")] = None,
) -> AlertPage:
    """An item for each episode, newest first, with the runs that it started."""
    items, following = workspace.store.alerts.page(limit, after, status=status, run_id=run)
    return AlertPage(items=items, next=str(following) if following else None)

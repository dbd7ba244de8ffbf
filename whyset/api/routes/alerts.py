"""Alerts in, and the record of them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Discriminator, RootModel, Tag

from whyset.api import views
from whyset.api.bodies import Cursor, Limit, Page, position
from whyset.api.dependencies import (
    Operator,
    SchedulerDep,
    StoreDep,
    Viewer,
)
from whyset.scheduler.alerts import Receipt
from whyset.scheduler.webhooks import PlainAlert, Webhook
from whyset.store.alerts import AlertStatus

router = APIRouter(tags=["alerts"])


def _form(body: object) -> str:
    return "webhook" if isinstance(body, Webhook) or (isinstance(body, dict) and "alerts" in body) else "alert"


class Alerting(RootModel[Webhook | PlainAlert]):
    root: Annotated[Annotated[Webhook, Tag("webhook")] | Annotated[PlainAlert, Tag("alert")], Discriminator(_form)]


class EpisodePage(Page[views.Episode]):
    pass


@router.post("/alerts", status_code=202)
def receive_alerts(body: Alerting, caller: Operator, scheduler: SchedulerDep) -> Receipt:
    """An Alertmanager or Grafana webhook, or a plain alert. Alerts that match no runbook are recorded too."""
    return scheduler.alerts.receive(body.root, caller.name)


@router.get("/alerts")
def list_alerts(
    _: Viewer,
    store: StoreDep,
    limit: Limit = 50,
    after: Cursor = None,
    status: AlertStatus | None = None,
    run: Annotated[str | None, Query(max_length=32, description="Only those that started this run.")] = None,
) -> EpisodePage:
    """An item for each episode, newest first, with the runs that it started."""
    items, following = store.alerts.page(limit, position(after), status=status, run_id=run)
    return EpisodePage(items=[views.Episode.of(each) for each in items], next=str(following) if following else None)

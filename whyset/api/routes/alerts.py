"""Alerts in, and the record of them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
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
from whyset.scheduler.mapped_alerts import AlertMapping, MappedAlerts
from whyset.scheduler.webhooks import NightingaleEvent, NightingaleEvents, PlainAlert, Webhook
from whyset.store.alerts import AlertStatus

router = APIRouter(tags=["alerts"])

_FORMS = (
    "This fits no form of alert. Send Alertmanager's or Grafana's webhook (with `alerts`), Nightingale's event (with "
    '`rule_name`), or a plain alert such as {"runbook": NAME, "keys": [KEY]}. For any other JSON, post to '
    "/api/v1/alerts/mapped?name=PATH&key=PATH"
)


def _form(body: object) -> str | None:
    if isinstance(body, list):
        return "events" if all(_form(each) == "event" for each in body) else None
    names = set(body) if isinstance(body, dict) else set()
    forms = {"webhook": {"alerts"}, "event": {"rule_name"}, "alert": {"runbook", "labels", "keys"}}
    return next((form for form, marks in forms.items() if names & marks), None)


class Alerting(RootModel[Webhook | NightingaleEvent | NightingaleEvents | PlainAlert]):
    root: Annotated[
        Annotated[Webhook, Tag("webhook")]
        | Annotated[NightingaleEvent, Tag("event")]
        | Annotated[NightingaleEvents, Tag("events")]
        | Annotated[PlainAlert, Tag("alert")],
        Discriminator(_form, custom_error_type="unknown_form", custom_error_message=_FORMS),
    ]


class EpisodePage(Page[views.Episode]):
    pass


@router.post("/alerts", status_code=202)
def receive_alerts(body: Alerting, caller: Operator, scheduler: SchedulerDep) -> Receipt:
    """From Alertmanager, Grafana or Nightingale, or a plain alert. Alerts that match no runbook are recorded too."""
    given = NightingaleEvents([body.root]) if isinstance(body.root, NightingaleEvent) else body.root
    return scheduler.alerts.receive(given, caller.name)


@router.post("/alerts/mapped", status_code=202)
def receive_mapped_alerts(
    mapping: Annotated[AlertMapping, Query()],
    body: Annotated[dict[str, Any] | list[dict[str, Any]], Body()],
    caller: Operator,
    scheduler: SchedulerDep,
) -> Receipt:
    """Any JSON. The query says where each thing is in it."""
    return scheduler.alerts.receive(MappedAlerts(mapping, body), caller.name)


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

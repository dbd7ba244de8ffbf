"""The bodies that bring alerts: Alertmanager's and Grafana's, which share a shape, Nightingale's, and a plain one."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, ClassVar, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    RootModel,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from whyset.store.alerts import ID_LABEL, KEY_LABEL, RUNBOOK_LABEL, Alert, AlertStatus, Source

MAX_ALERTS = 10_000
MAX_LABEL_CHARACTERS = 10_000
MAX_PLAIN_LABELS = 200
"""Each key gets a copy of them. A webhook spells out its own, so the limit on a body bounds those."""
MAX_COPIED_BYTES = 2_000_000
_SALVAGED = 2_000


def _meaningful(moment: datetime) -> datetime | None:
    """Senders write "no time" as the year 1, which can't even be moved to another zone."""
    if moment.year > 2105:
        raise ValueError("The year is past 2105")
    return moment.astimezone(UTC) if moment.year > 1971 else None


def cut_label(text: str) -> str:
    """A sender can't correct a request, so a refusal would lose its alerts. The digest keeps cut ones apart."""
    if len(text) <= MAX_LABEL_CHARACTERS:
        return text
    ending = f"… (cut, {hashlib.sha256(text.encode()).hexdigest()[:16]})"
    return text[: MAX_LABEL_CHARACTERS - len(ending)] + ending


Time = Annotated[AwareDatetime, AfterValidator(_meaningful)]
Text = Annotated[str, AfterValidator(cut_label)]
Labels = dict[Text, Text]


class WebhookAlert(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    status: AlertStatus | None = None
    labels: Labels
    starts_at: Time | None = Field(default=None, alias="startsAt")
    ends_at: Time | None = Field(default=None, alias="endsAt")


@dataclass(frozen=True)
class _Malformed:
    alert: Alert


def _or_malformed(given: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Its sender can't correct it, and would never get the rest of its group through."""
    try:
        return validate(given)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))[:100] or 'alert'}: {each['msg']}." for each in error.errors()[:3])
        return _Malformed(salvaged(given, " ".join(faults)))


def salvaged(given: object, problem: str) -> Alert:
    """What can be made out of an alert that can't be read."""
    labels = given.get("labels") if isinstance(given, dict) else None
    if not (isinstance(labels, dict) and labels):
        labels = {"whyset_sent": given}
    texts = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in labels.items()
    }
    return Alert({name[:_SALVAGED]: text[:_SALVAGED] for name, text in texts.items()}, problem=problem)


class Webhook(BaseModel):
    """From Alertmanager or Grafana. Other fields are ignored."""

    alerts: list[Annotated[WebhookAlert, WrapValidator(_or_malformed)]] = Field(
        max_length=MAX_ALERTS, description="One that is malformed is kept with its `problem`, and the rest run."
    )
    status: AlertStatus = Field(default="firing", description="For alerts that give none of their own.")
    truncated: int = Field(default=0, ge=0, alias="truncatedAlerts")
    organisation: int | None = Field(default=None, alias="orgId")

    @property
    def source(self) -> Source:
        return "alertmanager" if self.organisation is None else "grafana"

    def to_alerts(self, now: datetime) -> list[Alert]:
        given: list[WebhookAlert | _Malformed] = [*self.alerts]
        return [
            each.alert
            if isinstance(each, _Malformed)
            else Alert(
                without_empty(each.labels),
                each.starts_at,
                (each.ends_at or now) if (each.status or self.status) == "resolved" else None,
            )
            for each in given
        ]


def _unjoined(tags: object) -> object:
    """Nightingale's database and templates have them as one text."""
    return tags.split(",,") if isinstance(tags, str) else tags


class NightingaleEvent(BaseModel):
    """Other fields are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    rule_name: Text
    hash: Text | None = None
    tags_map: Labels | None = None
    tags: Annotated[list[Text] | None, BeforeValidator(_unjoined)] = Field(
        default=None, description="Each as name=value. Older senders have only these."
    )
    target_ident: Text | None = None
    is_recovered: bool = False
    first_trigger_time: Time | None = None
    trigger_time: Time | None = None

    def to_alert(self, now: datetime) -> Alert:
        labels = {"ident": self.target_ident or ""} | dict(tag.partition("=")[::2] for tag in self.tags or ())
        labels |= (self.tags_map or {}) | {"alertname": self.rule_name, ID_LABEL: self.hash or ""}
        return Alert(
            without_empty(labels),
            self.first_trigger_time or self.trigger_time,
            now if self.is_recovered else None,
            may_be_a_repeat=not self.first_trigger_time,
        )


class NightingaleEvents(RootModel[list[NightingaleEvent]]):
    root: list[NightingaleEvent] = Field(max_length=MAX_ALERTS)
    source: ClassVar[Source] = "nightingale"

    def to_alerts(self, now: datetime) -> list[Alert]:
        return [event.to_alert(now) for event in self.root]


class PlainAlert(BaseModel):
    """Name a runbook, or give labels that choose one."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    source: ClassVar[Source] = "plain"

    runbook: str | None = Field(default=None, min_length=1, max_length=100)
    labels: Labels = Field(default={}, max_length=MAX_PLAIN_LABELS)
    keys: list[Text] = Field(default=[], max_length=MAX_ALERTS, description="What is alerting: an alert for each.")
    starts_at: Time | None = Field(default=None, validation_alias=AliasChoices("starts_at", "startsAt"))
    status: AlertStatus = "firing"

    @model_validator(mode="after")
    def _says_what_alerts(self) -> Self:
        if not (self.runbook or self.labels):
            raise ValueError("Give alerts, as Alertmanager and Grafana do, or else runbook or labels")
        size = sum(len(f"{name}{value}".encode(errors="replace")) for name, value in self.labels.items())
        if len(self.keys) * size > MAX_COPIED_BYTES:
            raise ValueError(
                f"Each key gets a copy of the labels, and {len(self.keys):,} copies of {size:,} bytes are over "
                f"the limit of {MAX_COPIED_BYTES:,}. Leave long text out of the labels"
            )
        return self

    def to_alerts(self, now: datetime) -> list[Alert]:
        labels = self.labels | ({RUNBOOK_LABEL: self.runbook} if self.runbook else {})
        each_key = [labels | {KEY_LABEL: key} for key in self.keys] or [labels]
        resolved_at = now if self.status == "resolved" else None
        return [Alert(without_empty(each), self.starts_at, resolved_at) for each in each_key]


def without_empty(labels: dict[str, str]) -> dict[str, str]:
    """To Prometheus, an empty label is no label."""
    return {name: value for name, value in labels.items() if value}

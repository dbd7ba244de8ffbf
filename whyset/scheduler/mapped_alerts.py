"""Alerts in a tool's own JSON, read through a mapping that says where each thing is."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, ClassVar, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from whyset.common.errors import InputError, some
from whyset.common.paths import at_path, checked_path
from whyset.common.times import parse_time
from whyset.runbooks.model import known_zone
from whyset.scheduler.webhooks import MAX_ALERTS, MAX_PLAIN_LABELS, cut_label, salvaged, without_empty
from whyset.store.alerts import KEY_LABEL, RUNBOOK_LABEL, Alert, Source

Path = Annotated[str, AfterValidator(checked_path)]


def _label(written: str) -> str:
    name, colon, path = written.partition(":")
    checked_path(path if colon else name)
    return written


class AlertMapping(BaseModel):
    """It stands in the URL, which is the one thing that every sender lets you choose."""

    model_config = ConfigDict(extra="forbid")

    each: Path | None = Field(default=None, description="Where the list of alerts is. Other paths start at an item.")
    runbook: str | None = Field(default=None, min_length=1, max_length=100, description="The runbook, by name.")
    name: Path | None = Field(default=None, description="Where the alert's name is. It becomes `alertname`.")
    key: Path | None = Field(default=None, description="Where the key that alerts is.")
    label: list[Annotated[str, AfterValidator(_label)]] = Field(
        default=[], max_length=MAX_PLAIN_LABELS, description="LABEL:PATH. Repeatable."
    )
    status: Path | None = Field(default=None, description="Where its state is. Without this, every alert fires.")
    resolved: list[str] = Field(default=[], max_length=20, description="States that mean recovered, as OK,RESOLVED.")
    time: Path | None = Field(default=None, description="Where its time is: text, or seconds or ms since 1970.")
    timezone: Annotated[str, AfterValidator(known_zone)] | None = Field(
        default=None, description="For a time without an offset."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.runbook or self.name or self.label):
            raise ValueError("Say in the URL what alerts, as in ?name=monitor&key=host, or ?runbook=NAME&key=host")
        if bool(self.status) != bool(self.resolved):
            raise ValueError("Give status and resolved together, as in &status=state&resolved=OK")
        return self


@dataclass(frozen=True)
class MappedAlerts:
    mapping: AlertMapping
    body: object
    source: ClassVar[Source] = "mapped"

    def to_alerts(self, now: datetime) -> list[Alert]:
        """Raises InputError if nothing in the body fits. Otherwise an item that doesn't is kept with its problem."""
        alerts = []
        for item in self._items():
            try:
                alerts.append(self._alert(item, now))
            except (ValueError, InputError) as error:
                alerts.append(salvaged(item, str(error)))
        if alerts and all(alert.problem for alert in alerts):
            raise InputError(f"The body doesn't fit the mapping. {alerts[0].problem}")
        return alerts

    def _items(self) -> list[object]:
        try:
            found = _at("each", self.mapping.each, self.body) if self.mapping.each else self.body
        except ValueError as error:
            raise InputError(f"The body doesn't fit the mapping. {error}") from None
        if len(items := found if isinstance(found, list) else [found]) > MAX_ALERTS:
            raise InputError(f"{len(items):,} alerts are over the limit of {MAX_ALERTS:,} in one request.")
        return items

    def _alert(self, item: object, now: datetime) -> Alert:
        mapping = self.mapping
        labels = {RUNBOOK_LABEL: mapping.runbook or ""}
        for label, what, path in (("alertname", "name", mapping.name), (KEY_LABEL, "key", mapping.key)):
            labels[label] = _text(what, path, item) if path else ""
        for name, _, path in (each.partition(":") for each in mapping.label):
            labels[name] = _text("label", path or name, item)
        state = _text("status", mapping.status, item).strip().casefold() if mapping.status else None
        is_resolved = state in [each.strip().casefold() for each in ",".join(mapping.resolved).split(",")]
        moment = self._time(_text("time", mapping.time, item)) if mapping.time else None
        return Alert(without_empty(labels), moment, now if is_resolved else None, may_be_a_repeat=True)

    def _time(self, text: str) -> datetime:
        if self.mapping.timezone:
            return parse_time(text, ZoneInfo(self.mapping.timezone), "time")
        now = datetime.now(UTC)
        if (moment := parse_time(text, UTC, "time", now)) != parse_time(text, ZoneInfo("Etc/GMT-8"), "time", now):
            raise ValueError(f"The time “{text}” has no offset. Add its zone to the URL: &timezone=Asia/Shanghai.")
        return moment


def _at(what: str, path: str, item: object) -> object:
    if (found := at_path(path, item)) is None:
        there = (
            f"It has {some([name[:50] for name in item])}." if isinstance(item, dict) and item else "It has no fields."
        )
        raise ValueError(f"`{what}` is to be at {path}, where there is nothing. {there}")
    return found


def _text(what: str, path: str, item: object) -> str:
    if isinstance(found := _at(what, path, item), dict | list):
        raise ValueError(f"`{what}` is to be one value, and {path} holds several.")
    return cut_label(found.encode(errors="replace").decode() if isinstance(found, str) else json.dumps(found))

"""From alerts to runs: one run for each runbook that a webhook's new episodes match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from whyset.common.settings import NotificationSettings
from whyset.notifications.pipeline import enqueue_for_run, enqueue_resolved
from whyset.rules.result import Result
from whyset.runbooks.model import Runbook
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.definitions import read_definition
from whyset.scheduler.webhooks import PlainAlert, Webhook
from whyset.store.alerts import RUNBOOK_LABEL, Alerts, Episode, ended_episodes, key_named
from whyset.store.jobs import Order
from whyset.store.runs import Alerted, Request, Run
from whyset.store.schedules import definitions_due
from whyset.versions.resolver import Resolver

MAX_SPREAD = timedelta(hours=1)
"""Alerts that began further apart than this are not one incident, and one window over both would blur each."""
_SOON = timedelta(hours=1)
# Grafana sends these about a rule, with that rule's labels, and not about the network.
_ABOUT_THE_RULE = ("TestAlert", "DatasourceNoData", "DatasourceError")


@dataclass(frozen=True)
class Receipt:
    runs: list[str]
    """The ids of those that it started."""
    received: int
    resolved: int
    repeated: int
    """Firing alerts whose episodes have their runs already."""
    unmatched: int
    """Firing alerts that no live runbook is for."""


class Intake:
    def __init__(self, alerts: Alerts, resolver: Resolver, broker: Broker) -> None:
        self._alerts, self._resolver, self._broker = alerts, resolver, broker

    def receive(self, body: Webhook | PlainAlert, actor: str = "", now: datetime | None = None) -> Receipt:
        """The alerts and their runs are stored before this returns."""
        if isinstance(body, PlainAlert) and body.runbook and body.status == "firing":
            self._resolver.resolve(body.runbook, "live")
        live = {name: compiled.runbook for name, compiled in self._resolver.all_live().items()}
        source, truncated = (body.source, body.truncated) if isinstance(body, Webhook) else ("plain", 0)
        started: list[str] = []
        matched: set[int] = set()
        new: set[int] = set()
        with self._alerts.receiving() as receiving:
            now = now or datetime.now(UTC)
            alerts = body.to_alerts(now)
            firing, ended = receiving.record(alerts, source, now)
            # An outage must not cost an episode its diagnosis for good.
            failed = receiving.failed_runs(firing)
            for name, runbook in live.items():
                episodes = [each for each in firing if _is_for(runbook, each.labels)]
                matched.update(each.number for each in episodes)
                waiting = [each for each in episodes if name not in each.runs or each.runs[name] in failed]
                for together in _incidents(waiting, now):
                    started.append(receiving.start(_order(runbook, together, truncated, actor, now), name, together).id)
                    new.update(each.number for each in together)
            for name in (ending := {name for each in ended for name in each.runs}):
                _end(receiving.connection, name, [each for each in ended if name in each.runs], now)
        for _ in started:
            self._broker.nudge("work")
        if ending:
            self._broker.nudge("deliver")
        resolved = sum(alert.resolved_at is not None for alert in alerts)
        return Receipt(started, len(alerts), resolved, len(matched - new), len(firing) - len(matched))


def notify_of_run(connection: Connection, run: Run, result: Result, settings: NotificationSettings) -> None:
    enqueue_for_run(connection, run, result, settings)
    # A short alert is over before its run is.
    if run.trigger == "alert" and (ended := ended_episodes(connection, run.runbook, [run.id])):
        _end(connection, run.runbook, ended, datetime.now(UTC))


def _end(connection: Connection, runbook: str, ended: Sequence[Episode], now: datetime) -> None:
    """Unless a schedule looks soon: its runs prove recoveries, and its next would undo one announced too early."""
    coming = map(read_definition, definitions_due(connection, now + _SOON))
    if not any(each.runbook == runbook and not (fault or each.where or each.exclude) for each, fault in coming):
        enqueue_resolved(connection, runbook, ended, now)


def _is_for(runbook: Runbook, labels: Mapping[str, str]) -> bool:
    matchers: Sequence[Mapping[str, str]] = () if runbook.variant else runbook.alerts
    if RUNBOOK_LABEL in labels:
        matchers = [{RUNBOOK_LABEL: runbook.full_name}]
    if labels.get("alertname") in _ABOUT_THE_RULE:
        matchers = [matcher for matcher in matchers if "alertname" in matcher]
    return any(all(labels.get(name, "") == value for name, value in matcher.items()) for matcher in matchers)


def _incidents(episodes: list[Episode], now: datetime) -> Iterator[list[Episode]]:
    together: list[Episode] = []
    for episode in sorted(episodes, key=lambda each: each.starts_at):
        if together and _anchor(episode, now) - _anchor(together[0], now) > MAX_SPREAD:
            yield together
            together = []
        together.append(episode)
    if together:
        yield together


def _anchor(episode: Episode, now: datetime) -> datetime:
    """A start in the future is a wrong clock, and must not hold the run back."""
    return min(episode.starts_at, now).replace(microsecond=0)


def _order(runbook: Runbook, episodes: list[Episode], truncated: int, actor: str, now: datetime) -> Order:
    """What made an alert fire lies before its start, so the window ends there."""
    start, end = _anchor(episodes[0], now) - runbook.window, _anchor(episodes[-1], now)
    all_labels = [episode.labels for episode in episodes]
    named = [key_named(labels, runbook.key) for labels in all_labels]
    keys = sorted({key for key in named if key})
    names = sorted({labels.get("alertname") or runbook.name for labels in all_labels})
    # The keys say all that other labels could. And the alerts that a sender cut off may be about any key.
    where = {runbook.key: keys} if all(named) and not truncated else {}
    alerted = Alerted(keys, where if keys or truncated else _common(all_labels), truncated, names)
    request = Request(start, end, where, unattended=True, alerted=alerted)
    return Order(runbook.name, runbook.version, request, "alert", max(end + runbook.delay, now), actor)


def _common(all_labels: list[dict[str, str]]) -> dict[str, list[str]]:
    names = set(all_labels[0]).intersection(*all_labels) - {"alertname", RUNBOOK_LABEL}
    return {name: sorted({labels[name] for labels in all_labels}) for name in sorted(names)}

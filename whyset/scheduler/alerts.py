"""From alerts to runs: one for each runbook that a webhook's new episodes match, and each time that they began."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from whyset.runbooks.model import Runbook
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.endings import tell_of_ended_alerts
from whyset.scheduler.mapped_alerts import MappedAlerts
from whyset.scheduler.webhooks import NightingaleEvents, PlainAlert, Webhook
from whyset.store.alerts import (
    ID_LABEL,
    RUNBOOK_LABEL,
    Alert,
    Alerts,
    Episode,
    Receiving,
    Source,
    key_named,
    keys_found,
)
from whyset.store.jobs import Order
from whyset.store.runs import Alerted, Request, read_runs
from whyset.versions.resolver import Resolver

Body = Webhook | NightingaleEvents | PlainAlert | MappedAlerts

_MOST_NUDGES = 64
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
    malformed: int = 0
    """Alerts that can't be read. Each is kept, with its `problem`."""


class Intake:
    def __init__(self, alerts: Alerts, resolver: Resolver, broker: Broker) -> None:
        self._alerts, self._resolver, self._broker = alerts, resolver, broker

    def receive(self, body: Body, actor: str = "", now: datetime | None = None) -> Receipt:
        """The alerts and their runs are stored before this returns."""
        if isinstance(body, PlainAlert) and body.runbook and body.status == "firing":
            self._resolver.resolve(body.runbook, "live")
        if isinstance(body, MappedAlerts) and body.mapping.runbook:
            self._resolver.resolve(body.mapping.runbook, "live")
        return self._take(body.to_alerts, body.source, body.truncated if isinstance(body, Webhook) else 0, actor, now)

    def take_polled(self, alerts: list[Alert], actor: str, now: datetime) -> Receipt:
        """Each is diagnosed once, also if it was over before it was seen."""
        return self._take(lambda _: alerts, "poll", 0, actor, now)

    def look_again(self, now: datetime | None = None) -> list[str]:
        """Queues runs for the alerts that are still firing and due. Any number of processes may do this at once."""
        if not self._alerts.any_due(now := now or datetime.now(UTC)):
            return []
        live, started = self._live(), list[str]()
        with self._alerts.receiving() as receiving:
            for name, episodes in receiving.take_due(now).items():
                if name in live:
                    started += _looks(receiving, live[name], episodes, now)
        return started

    def _live(self) -> dict[str, Runbook]:
        return {name: compiled.runbook for name, compiled in self._resolver.all_live().items()}

    def _take(
        self, read: Callable[[datetime], list[Alert]], source: Source, truncated: int, actor: str, now: datetime | None
    ) -> Receipt:
        live = self._live()
        started: list[str] = []
        matched: set[int] = set()
        new: set[int] = set()
        with self._alerts.receiving() as receiving:
            now = now or datetime.now(UTC)
            alerts = read(now)
            firing, ended = receiving.record(alerts, source, now)
            # An outage must not cost an episode its diagnosis for good. Each poll would ask again, though.
            failed = set() if source == "poll" else receiving.runs_to_repeat(firing, now)
            for name, runbook in live.items():
                episodes = [
                    each for each in firing + (ended if source == "poll" else []) if _is_for(runbook, each.labels)
                ]
                matched.update(each.number for each in episodes)
                waiting = [each for each in episodes if name not in each.runs or each.runs[name] in failed]
                for end, together in _by_window(runbook, waiting, partial(_anchor, now=now)):
                    order = _order(runbook, end, _alerted(runbook, together, truncated), actor, now)
                    started.append(receiving.start(order, name, together).id)
                    new.update(each.number for each in together)
            for name in (ending := {name for each in ended for name in each.runs}):
                tell_of_ended_alerts(receiving.connection, name, [each for each in ended if name in each.runs], now)
        for _ in started[:_MOST_NUDGES]:
            self._broker.nudge("work")
        if ending:
            self._broker.nudge("deliver")
        resolved = sum(alert.resolved_at is not None for alert in alerts)
        malformed = sum(alert.problem is not None for alert in alerts)
        unmatched = sum(each.number not in matched for each in firing)
        return Receipt(started, len(alerts), resolved, len(matched - new), unmatched, malformed)


def _looks(receiving: Receiving, runbook: Runbook, episodes: list[Episode], now: datetime) -> Iterator[str]:
    name, connection = runbook.full_name, receiving.connection
    last = {run.id: run for run in read_runs(connection, {each.runs[name] for each in episodes})}
    latest = (now - runbook.delay).replace(second=0, microsecond=0)

    def end_for(episode: Episode) -> datetime:
        run = last.get(episode.runs[name])
        if run is None:
            return latest
        # For an old alert, the rows that were missing are those of its own window.
        is_second = run.status != "diagnosed" and not (run.request.alerted and run.request.alerted.is_again)
        return (
            run.request.end if is_second and latest - run.request.end > runbook.window else max(latest, run.request.end)
        )

    for end, together in _by_window(runbook, episodes, end_for):
        found = {key for run in {each.runs[name] for each in together} for key in keys_found(connection, run)}
        alerted = replace(_alerted(runbook, together, 0), is_again=True, earlier=sorted(found))
        actor = next((last[each.runs[name]].actor for each in together if each.runs[name] in last), "")
        yield receiving.start(_order(runbook, end, alerted, actor, now), name, together).id


def _is_for(runbook: Runbook, labels: Mapping[str, str]) -> bool:
    matchers: Sequence[Mapping[str, str]] = () if runbook.variant else runbook.alerts
    if RUNBOOK_LABEL in labels:
        matchers = [{RUNBOOK_LABEL: runbook.full_name}]
    if labels.get("alertname") in _ABOUT_THE_RULE:
        matchers = [matcher for matcher in matchers if "alertname" in matcher]
    return any(all(labels.get(name, "") == value for name, value in matcher.items()) for matcher in matchers)


def _by_window(
    runbook: Runbook, episodes: list[Episode], end_for: Callable[[Episode], datetime]
) -> list[tuple[datetime, list[Episode]]]:
    """Alerts share a run only if it is the very run that each would get: the same window, and no wider a filter."""
    groups: defaultdict[tuple[datetime, tuple[str, ...]], list[Episode]] = defaultdict(list)
    for episode in episodes:
        names = () if key_named(episode.labels, runbook.key_columns) else tuple(sorted(episode.labels))
        groups[end_for(episode), names].append(episode)
    return [(each[0], groups[each]) for each in sorted(groups)]


def _anchor(episode: Episode, now: datetime) -> datetime:
    """What made an alert fire lies before its start, so its window ends there. A start to come is a wrong clock."""
    return min(episode.starts_at, now).replace(microsecond=0)


def _alerted(runbook: Runbook, episodes: list[Episode], truncated: int) -> Alerted:
    all_labels = [episode.labels for episode in episodes]
    named = [key_named(labels, runbook.key_columns) for labels in all_labels]
    keys = sorted({key for key in named if key})
    names = sorted({labels.get("alertname") or runbook.name for labels in all_labels})
    # The keys say all that other labels could. And the alerts that a sender cut off may be about any key.
    if truncated:
        return Alerted(keys, {}, truncated, names)
    return Alerted(keys, {runbook.key: keys} if keys else _common(all_labels), 0, names)


def _order(runbook: Runbook, end: datetime, alerted: Alerted, actor: str, now: datetime) -> Order:
    request = Request(
        end - runbook.window, end, alerted.labels if alerted.keys else {}, unattended=True, alerted=alerted
    )
    return Order(
        runbook.name,
        runbook.version,
        request,
        "alert",
        max(end + runbook.delay, now),
        actor,
        variant=runbook.variant or None,
    )


def _common(all_labels: list[dict[str, str]]) -> dict[str, list[str]]:
    names = set(all_labels[0]).intersection(*all_labels) - {"alertname", RUNBOOK_LABEL, ID_LABEL}
    return {name: sorted({labels[name] for labels in all_labels}) for name in sorted(names)}

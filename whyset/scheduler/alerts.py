"""From alerts to runs: one for each runbook that a webhook's new episodes match, and each time that they began."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from whyset.runbooks.model import Runbook
from whyset.scheduler.celery_app import Broker
from whyset.scheduler.endings import tell_of_ended_alerts
from whyset.scheduler.webhooks import PlainAlert, Webhook
from whyset.store.alerts import RUNBOOK_LABEL, Alerts, Episode, key_named
from whyset.store.jobs import Order
from whyset.store.runs import Alerted, Request
from whyset.versions.resolver import Resolver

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
            failed = receiving.runs_to_repeat(firing, now)
            for name, runbook in live.items():
                episodes = [each for each in firing if _is_for(runbook, each.labels)]
                matched.update(each.number for each in episodes)
                waiting = [each for each in episodes if name not in each.runs or each.runs[name] in failed]
                for together in _by_window(runbook, waiting, now):
                    started.append(receiving.start(_order(runbook, together, truncated, actor, now), name, together).id)
                    new.update(each.number for each in together)
            for name in (ending := {name for each in ended for name in each.runs}):
                tell_of_ended_alerts(receiving.connection, name, [each for each in ended if name in each.runs], now)
        for _ in started[:_MOST_NUDGES]:
            self._broker.nudge("work")
        if ending:
            self._broker.nudge("deliver")
        resolved = sum(alert.resolved_at is not None for alert in alerts)
        malformed = sum(alert.problem is not None for alert in alerts)
        return Receipt(started, len(alerts), resolved, len(matched - new), len(firing) - len(matched), malformed)


def _is_for(runbook: Runbook, labels: Mapping[str, str]) -> bool:
    matchers: Sequence[Mapping[str, str]] = () if runbook.variant else runbook.alerts
    if RUNBOOK_LABEL in labels:
        matchers = [{RUNBOOK_LABEL: runbook.full_name}]
    if labels.get("alertname") in _ABOUT_THE_RULE:
        matchers = [matcher for matcher in matchers if "alertname" in matcher]
    return any(all(labels.get(name, "") == value for name, value in matcher.items()) for matcher in matchers)


def _by_window(runbook: Runbook, episodes: list[Episode], now: datetime) -> list[list[Episode]]:
    """Alerts share a run only if it is the very run that each would get: the same window, and no wider a filter."""
    groups: defaultdict[tuple[datetime, tuple[str, ...]], list[Episode]] = defaultdict(list)
    for episode in episodes:
        names = () if key_named(episode.labels, runbook.key_columns) else tuple(sorted(episode.labels))
        groups[_anchor(episode, now), names].append(episode)
    return [groups[each] for each in sorted(groups)]


def _anchor(episode: Episode, now: datetime) -> datetime:
    """A start in the future is a wrong clock, and must not hold the run back."""
    return min(episode.starts_at, now).replace(microsecond=0)


def _order(runbook: Runbook, episodes: list[Episode], truncated: int, actor: str, now: datetime) -> Order:
    """What made an alert fire lies before its start, so the window ends there."""
    end = _anchor(episodes[0], now)
    all_labels = [episode.labels for episode in episodes]
    named = [key_named(labels, runbook.key_columns) for labels in all_labels]
    keys = sorted({key for key in named if key})
    names = sorted({labels.get("alertname") or runbook.name for labels in all_labels})
    # The keys say all that other labels could. And the alerts that a sender cut off may be about any key.
    where = {runbook.key: keys} if all(named) and not truncated else {}
    alerted = Alerted(keys, where if keys or truncated else _common(all_labels), truncated, names)
    request = Request(end - runbook.window, end, where, unattended=True, alerted=alerted)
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
    names = set(all_labels[0]).intersection(*all_labels) - {"alertname", RUNBOOK_LABEL}
    return {name: sorted({labels[name] for labels in all_labels}) for name in sorted(names)}

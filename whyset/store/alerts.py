"""Alerts received, a row for each episode, and the runs that they started."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

from sqlalchemy import (
    Column,
    Connection,
    Engine,
    ForeignKey,
    Integer,
    Select,
    String,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from whyset.common.serial import from_json
from whyset.rules.keys import joined
from whyset.rules.result import Result
from whyset.store.jobs import Order, enqueue
from whyset.store.runs import Request, Run, results, runs
from whyset.store.schema import Moment, metadata, taking_turns, upsert

RUNBOOK_LABEL, KEY_LABEL, ID_LABEL = "whyset_runbook", "whyset_key", "whyset_id"

AlertStatus = Literal["firing", "resolved"]
Source = Literal["alertmanager", "grafana", "nightingale", "plain", "mapped", "poll"]

UNDATED_EPISODE_GAP = timedelta(hours=1)
"""An alert that gives no start is a repeat, unless it was resolved or has been quiet for this long."""
FORGOTTEN_AFTER = timedelta(days=1)
"""Alertmanager never resolves an alert that is silenced there. It only stops repeating it."""
_COPIES_WITHIN = timedelta(minutes=2)
"""A cluster's copy of a firing alert may trail its resolution by so much. Any later, the alert is firing again."""

alerts = Table(
    "alerts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("fingerprint", String(32), nullable=False),
    Column("starts_at", Moment, nullable=False),
    Column("labels", Text, nullable=False),
    Column("source", String(16), nullable=False),
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False, index=True),
    Column("times_seen", Integer, nullable=False),
    Column("resolved_at", Moment),
    Column("problem", Text),
    # For a polled alert, the tables that it comes from.
    Column("origin", String(32), index=True),
    UniqueConstraint("fingerprint", "starts_at"),
    sqlite_autoincrement=True,
)

# No foreign key to runs: an alert that outlasts its run's retention must still count as diagnosed.
alert_runs = Table(
    "alert_runs",
    metadata,
    Column("alert", ForeignKey("alerts.number", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("runbook", String(100), primary_key=True),
    Column("run_id", String(32), nullable=False, index=True),
    Column("look_at", Moment, index=True),
)

# A sender has one episode of an alert at a time, so a newer one ends the last even if its resolution was lost.
_newer = alerts.alias()
_IS_OVER = alerts.c.resolved_at.is_not(None) | exists().where(
    _newer.c.fingerprint == alerts.c.fingerprint, _newer.c.starts_at > alerts.c.starts_at
)


def key_named(labels: Mapping[str, str], columns: Sequence[str]) -> str | None:
    """What an alert is about, for a runbook whose key has these columns."""
    values = [labels.get(name, "") for name in columns]
    return labels.get(KEY_LABEL) or (joined(values) if all(values) else None)


@dataclass(frozen=True)
class Alert:
    labels: dict[str, str]
    starts_at: datetime | None = None
    resolved_at: datetime | None = None
    problem: str | None = None
    """Why it can't be read. It then starts nothing, and `labels` holds what could be made out."""
    origin: str | None = None
    may_be_a_repeat: bool = False
    """`starts_at` may be only the time of this message. An episode that is open then goes on, or ends."""

    @cached_property
    def fingerprint(self) -> str:
        """Of all the labels, and our own, so that every sender's alerts are told apart alike."""
        # A row keeps its id when its labels are edited.
        labels = [self.origin, self.labels[ID_LABEL]] if self.origin and ID_LABEL in self.labels else self.labels
        text = json.dumps(labels, sort_keys=True) + (self.problem or "")
        return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass
class Episode:
    """One spell of one alert."""

    number: int
    fingerprint: str
    starts_at: datetime
    labels: dict[str, str]
    source: Source
    first_seen: datetime
    last_seen: datetime
    times_seen: int
    resolved_at: datetime | None
    status: AlertStatus
    problem: str | None = None
    origin: str | None = None
    runs: dict[str, str] = field(default_factory=dict)
    """Its latest run, for each runbook."""


class Alerts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @contextmanager
    def receiving(self) -> Iterator["Receiving"]:
        """One at a time in the whole cluster, so that two copies of a webhook can't both start a run."""
        with taking_turns(self._engine, "alerts") as connection:
            yield Receiving(connection)

    def any_due(self, now: datetime) -> bool:
        with self._engine.connect() as connection:
            return bool(connection.scalar(select(exists().where(alert_runs.c.look_at <= now))))

    def oldest_firing(self, origin: str, since: datetime) -> datetime | None:
        """The earliest start among the polled alerts whose end has not been seen."""
        query = select(func.min(alerts.c.starts_at)).where(alerts.c.origin == origin, alerts.c.problem.is_(None))
        with self._engine.connect() as connection:
            oldest: datetime | None = connection.scalar(query.where(~_IS_OVER, alerts.c.starts_at >= since))
        return oldest

    def unheeded(self, since: datetime) -> tuple[int, int]:
        """How many firing alerts that were heard since then no runbook took, and how many could not be read."""
        untaken = alerts.c.resolved_at.is_(None) & ~exists().where(alert_runs.c.alert == alerts.c.number)
        is_read = alerts.c.problem.is_(None)
        query = select(func.count().filter(is_read, untaken), func.count().filter(~is_read))
        with self._engine.connect() as connection:
            unmatched, malformed = connection.execute(query.where(alerts.c.last_seen >= since)).one()
        return unmatched, malformed

    def page(
        self, limit: int, after: int | None = None, *, status: AlertStatus | None = None, run_id: str | None = None
    ) -> tuple[list[Episode], int | None]:
        """Newest first, with the `after` of the next page."""
        query = select(alerts).order_by(alerts.c.number.desc()).limit(limit + 1)
        if after is not None:
            query = query.where(alerts.c.number < after)
        if status:
            query = query.where(alerts.c.resolved_at.is_(None) == (status == "firing"))
        if run_id is not None:
            query = query.where(alerts.c.number.in_(select(alert_runs.c.alert).filter_by(run_id=run_id)))
        with self._engine.connect() as connection:
            found = _episodes(connection, query)
        return found[:limit], found[limit - 1].number if found[limit:] else None


class Receiving:
    """The alerts of one webhook and their runs are stored together, or not at all."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def record(self, given: Sequence[Alert], source: Source, now: datetime) -> tuple[list[Episode], list[Episode]]:
        """Returns the episodes of the alerts that were sent as firing, and of those sent as resolved."""
        dated = self._dated(given, now)
        if not dated:
            return [], []
        matching = select(alerts).where(
            alerts.c.fingerprint.in_({fingerprint for fingerprint, _ in dated}),
            alerts.c.starts_at.in_({starts_at for _, starts_at in dated}),
        )
        known = {(row.fingerprint, row.starts_at): row for row in self.connection.execute(matching)}
        fresh = {"source": source, "first_seen": now, "last_seen": now, "times_seen": 1}
        added, repeated, reopened = [], [], []
        for (fingerprint, starts_at), alert in dated.items():
            if row := known.get((fingerprint, starts_at)):
                resolved_at = row.resolved_at or alert.resolved_at
                # Alertmanager resolves what Prometheus stops sending, and it comes back with the same start.
                if resolved_at and not alert.resolved_at and now - row.last_seen > _COPIES_WITHIN:
                    resolved_at = None
                    reopened.append(row.number)
                labels = json.dumps(alert.labels, ensure_ascii=False)
                repeated.append({"episode": row.number, "resolved_at": resolved_at, "labels": labels})
            else:
                about = {"fingerprint": fingerprint, "starts_at": starts_at, "resolved_at": alert.resolved_at}
                labels = json.dumps(alert.labels, ensure_ascii=False)
                added.append({**about, **fresh, "labels": labels, "problem": alert.problem, "origin": alert.origin})
        if added:
            self.connection.execute(insert(alerts), added)
        if repeated:
            again = update(alerts).values(last_seen=now, times_seen=alerts.c.times_seen + 1)
            self.connection.execute(again.where(alerts.c.number == bindparam("episode")), repeated)
        if reopened:
            self.connection.execute(delete(alert_runs).where(alert_runs.c.alert.in_(reopened)))
        firing: list[Episode] = []
        resolved: list[Episode] = []
        for episode in _episodes(self.connection, matching):
            if (sent := dated.get((episode.fingerprint, episode.starts_at))) and not sent.problem:
                (resolved if sent.resolved_at else firing).append(episode)
        return firing, resolved

    def runs_to_repeat(self, episodes: Collection[Episode], now: datetime) -> set[str]:
        """Of those that the episodes started, the ones that lacked something which may be there by now."""
        started = {run for episode in episodes for run in episode.runs.values()}
        query = select(runs.c.id, runs.c.finished_at, runs.c.request, results.c.body).join(results)
        found = set()
        for row in self.connection.execute(
            query.where(runs.c.id.in_(started), runs.c.status.in_(("failed", "partial")))
        ):
            # Further looks at it are coming anyway.
            if (alerted := from_json(Request, row.request).alerted) and alerted.is_again:
                continue
            result = from_json(Result, row.body)
            unknowns = [*result.no_data, *(key for key, verdict in result.verdicts.items() if verdict.unknown)]
            unknowns += [name for name, tag in result.tags.items() if tag.state == "unknown"]
            # One that merely didn't reproduce its alert would give the same for a cluster's copy.
            if result.status == "failed" or unknowns or now - row.finished_at > _COPIES_WITHIN:
                found.add(row.id)
        return found

    def take_due(self, now: datetime) -> dict[str, list[Episode]]:
        """By runbook, those that are still firing and are due another look."""
        is_due, connection = alert_runs.c.look_at <= now, self.connection
        is_firing = ~_IS_OVER & (alerts.c.last_seen >= now - FORGOTTEN_AFTER)
        names = connection.scalars(select(alert_runs.c.runbook).where(is_due).distinct()).all()
        found = {name: _episodes(connection, _diagnosed_by(name).where(is_due, is_firing)) for name in names}
        connection.execute(update(alert_runs).where(is_due).values(look_at=None))
        return found

    def start(self, order: Order, runbook: str, episodes: Collection[Episode]) -> Run:
        run = enqueue(self.connection, order)
        links = [{"alert": episode.number, "runbook": runbook, "run_id": run.id} for episode in episodes]
        added = upsert(self.connection, alert_runs)
        relinked = added.on_conflict_do_update(
            index_elements=["alert", "runbook"], set_={"run_id": run.id, "look_at": None}
        )
        self.connection.execute(relinked, links)
        return run

    def _dated(self, given: Sequence[Alert], now: datetime) -> dict[tuple[str, datetime], Alert]:
        open_episodes = {}
        if undated := {alert.fingerprint for alert in given if alert.starts_at is None or alert.may_be_a_repeat}:
            query = select(alerts).where(alerts.c.fingerprint.in_(undated), alerts.c.resolved_at.is_(None))
            open_episodes = {row.fingerprint: row for row in self.connection.execute(query.order_by("number"))}
        dated = {}
        for alert in given:
            starts_at, row = alert.starts_at, open_episodes.get(alert.fingerprint)
            is_later = row and (starts_at is None or (alert.may_be_a_repeat and starts_at >= row.starts_at))
            if row and is_later and (alert.resolved_at or now - row.last_seen < UNDATED_EPISODE_GAP):
                starts_at = row.starts_at
            dated[alert.fingerprint, starts_at or now] = alert
        return dated


def keys_found(connection: Connection, run: str) -> list[str]:
    """Those that an alert's run, and the earlier looks at that alert, found or could not reproduce."""
    row = connection.execute(select(runs.c.request, results.c.body).outerjoin(results).where(runs.c.id == run)).first()
    alerted = from_json(Request, row.request).alerted if row else None
    result = from_json(Result, row.body) if row and row.body else Result("failed")
    return list(dict.fromkeys([*(alerted.earlier if alerted else ()), *result.verdicts, *result.not_reproduced]))


def first_heard(connection: Connection, run: str) -> datetime | None:
    """Of the alerts whose latest run this is."""
    query = select(func.min(alerts.c.first_seen)).join(alert_runs).where(alert_runs.c.run_id == run)
    first: datetime | None = connection.scalar(query)
    return first


def look_again_at(connection: Connection, run: str, when: datetime) -> None:
    connection.execute(update(alert_runs).filter_by(run_id=run).values(look_at=when))


def ended_episodes(connection: Connection, runbook: str, runs: Collection[str]) -> list[Episode]:
    """Of those that started these runs."""
    return _episodes(connection, _diagnosed_by(runbook).where(alert_runs.c.run_id.in_(runs), _IS_OVER))


def ended_since(connection: Connection, runbook: str, since: datetime) -> list[Episode]:
    return _episodes(connection, _diagnosed_by(runbook).where(alerts.c.resolved_at >= since))


def firing_episodes(connection: Connection, runbook: str, now: datetime) -> list[Episode]:
    is_remembered = (alerts.c.last_seen >= now - FORGOTTEN_AFTER) | alerts.c.origin.is_not(None)
    return _episodes(connection, _diagnosed_by(runbook).where(is_remembered, ~_IS_OVER))


def _diagnosed_by(runbook: str) -> Select[Any]:
    return select(alerts).join(alert_runs).where(alert_runs.c.runbook == runbook)


def _episodes(connection: Connection, query: Select[Any]) -> list[Episode]:
    rows = connection.execute(query).all()
    started: defaultdict[int, dict[str, str]] = defaultdict(dict)
    numbers = select(query.subquery().c.number)
    for number, runbook, run_id, _ in connection.execute(select(alert_runs).where(alert_runs.c.alert.in_(numbers))):
        started[number][runbook] = run_id
    return [
        Episode(
            **{**row._asdict(), "labels": json.loads(row.labels)},
            status="resolved" if row.resolved_at else "firing",
            runs=started[row.number],
        )
        for row in rows
    ]

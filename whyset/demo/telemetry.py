"""Loads the demo's telemetry. ClickHouse generates the rows itself, from the statements in `sql/`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from string import Template

from clickhouse_connect.driver import Client

from whyset.common.errors import InputError
from whyset.demo.incidents import INCIDENTS, Incident

HISTORY = timedelta(days=5)

_SCRIPTS = ("pops", "traffic", "http", "hosts", "network", "backbone_probes", "events", "domains")
# A ticket is approved for longer than the work takes.
_TICKET_MARGIN = timedelta(minutes=10)
_SETTINGS_SPREAD = timedelta(minutes=3)


def load(client: Client, end: datetime, incidents: Sequence[Incident] = INCIDENTS) -> None:
    """Replace the database `cdn` with telemetry that runs up to and including the minute of `end`."""
    if end.utcoffset() is None:
        raise InputError(f"The end of the demo's data, {end.isoformat()}, needs a time zone.")
    end = end.astimezone(UTC).replace(second=0, microsecond=0)
    parameters = {"first": _epoch(end - HISTORY), "last": _epoch(end), "changes": _changes(end, incidents)}

    client.command("DROP DATABASE IF EXISTS cdn SYNC")
    client.command("CREATE DATABASE cdn")
    for script in _SCRIPTS:
        statements = Template(_read(script)).substitute(minutes="\n" + _read("minutes"))
        for statement in statements.removesuffix(";\n").split(";\n"):
            # Given parameters and no {placeholder}, the driver would read SQL's % as Python's.
            client.command(statement, parameters=parameters if "{" in statement else None)
    _insert_events(client, end, incidents)


def run_on(client: Client, end: datetime, ahead: timedelta) -> None:
    """Metrics for the time to come, in which the storm plays out. Without them "now" is stale in two minutes."""
    parameters = {"first": _epoch(end) + 60, "last": _epoch(end + ahead), "changes": _changes(end, INCIDENTS)}
    minutes = "\n" + _read("minutes")
    for script in _SCRIPTS:
        for statement in _read(script).removesuffix(";\n").split(";\n"):
            if "$minutes" in statement:
                client.command(Template(statement).substitute(minutes=minutes), parameters=parameters)


def _read(script: str) -> str:
    return (files("whyset.demo") / "sql" / f"{script}.sql").read_text(encoding="utf-8")


def _epoch(time: datetime) -> int:
    return int(time.timestamp())


def _changes(end: datetime, incidents: Sequence[Incident]) -> str:
    """What the incidents do to the metrics. It travels as a query parameter, so that no table ever holds it."""
    changes = []
    for incident in incidents:
        start, stop = incident.period(end)
        change = {name: value for name, value in asdict(incident.change).items() if value}
        if incident.domains:
            change = {f"{name} of {domain}": value for name, value in change.items() for domain in incident.domains}
        changes.append({"pops": incident.pops, "start": _epoch(start), "stop": _epoch(stop), "change": change})
    return json.dumps(changes)


def _insert_events(client: Client, end: datetime, incidents: Sequence[Incident]) -> None:
    tickets: list[Sequence[object]] = []
    releases: list[Sequence[object]] = []
    weights: list[Sequence[object]] = []
    settings: list[Sequence[object]] = []
    for incident in incidents:
        start, stop = incident.period(end)
        if incident.new_setting:
            settings += [(domain, start - _SETTINGS_SPREAD, incident.new_setting) for domain in incident.domains]
        for pop in incident.pops:
            if ticket := incident.ticket:
                tickets.append((pop, start - _TICKET_MARGIN, stop + _TICKET_MARGIN, ticket.kind, ticket.summary))
            if release := incident.release:
                releases.append((pop, start, release.component, release.version))
            if steering := incident.steering:
                weights.append((pop, start, stop, steering.weight, steering.reason))
    _insert(client, "cdn.change_tickets (pop, starts_at, ends_at, kind, summary)", tickets)
    _insert(client, "cdn.releases (pop, released_at, component, version)", releases)
    _insert(client, "cdn.steering (pop, starts_at, ends_at, weight, reason)", weights)
    _insert(client, "cdn.domain_changes (domain, applied_at, summary)", settings)


def _insert(client: Client, target: str, rows: Sequence[Sequence[object]]) -> None:
    """The driver's own insert goes through a temporary file, which the sandbox keeps from the engine."""
    values = [tuple(_epoch(each) if isinstance(each, datetime) else each for each in row) for row in rows]
    if values:
        client.command(f"INSERT INTO {target} VALUES {', '.join(['%s'] * len(values))}", parameters=values)

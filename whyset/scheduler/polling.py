"""Fetches alerts from a team's own table. Each poll reads a stretch again, and the store knows what it has seen."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from whyset.common.errors import InputError, WhysetError
from whyset.common.steps import Journal
from whyset.common.threads import run_apart
from whyset.common.times import Window, parse_duration, parse_time
from whyset.executor.agent import ExecutorAgent, Stuck, Subtask
from whyset.executor.reads import tables_in
from whyset.executor.source import Table, TagSource, text_of
from whyset.scheduler.alerts import Intake
from whyset.scheduler.definitions import Definition
from whyset.scheduler.webhooks import MAX_ALERTS, cut_label
from whyset.store.alerts import ID_LABEL, RUNBOOK_LABEL, Alert, Alerts
from whyset.store.schedules import StoredSchedule

LOOK_BACK, LONGEST_WATCH = timedelta(hours=6), timedelta(days=30)
_FIRST_COLUMNS = ("id", "start", "end")
# A database's clock may be a little ahead of ours.
_AHEAD = timedelta(minutes=1)
_NO_TIME = re.compile(r"0?\Z|([01]\d{3}|2[1-9]\d\d|9999)-")


class Poller:
    def __init__(self, source: TagSource, alerts: Alerts, intake: Intake) -> None:
        self._source, self._alerts, self._intake = source, alerts, intake

    def poll(self, stored: StoredSchedule, definition: Definition, now: datetime) -> None:
        """Raises WhysetError. The stretch reaches back over any outage, and to the oldest alert that has not ended."""
        back, origin = _look_back(definition), _origin(definition.sql or "")
        oldest = self._alerts.oldest_firing(origin, now - LONGEST_WATCH) or now
        since = max(min(stored.done_at or stored.created_at, now), now - LONGEST_WATCH)
        table = _rows(self._source, definition, Window(min(since - back, oldest - _AHEAD), now + _AHEAD))
        if isinstance(table, Stuck):
            raise WhysetError(f"The alerts could not be polled. {table.reason}")
        # A query with no bounds gives years of history, which nobody wants diagnosed.
        found = [
            each for each in _alerts(table, definition, now) if (each.resolved_at or now) >= stored.created_at - back
        ]
        # A table that only takes inserts has a second row for the end.
        found.sort(key=lambda each: each.resolved_at is not None)
        self._intake.take_polled(found, stored.actor, now)


def try_poll(source: TagSource, definition: Definition) -> None:
    """Raises InputError for SQL that can't give alerts. If the data can't be reached, its polls will tell."""
    now = datetime.now(UTC)
    table = _rows(source, definition, Window(now - _look_back(definition), now))
    if isinstance(table, Stuck):
        if not table.is_outage:
            raise InputError(f"sql: {table.reason}")
    elif (found := _alerts(table, definition, now)) and all(each.problem for each in found):
        raise InputError(f"sql: none of its rows can be read. {found[0].problem}")


def _look_back(definition: Definition) -> timedelta:
    return parse_duration(definition.window) if definition.window else LOOK_BACK


def _origin(sql: str) -> str:
    """By its tables, so that an edit of the query, or a second schedule, finds the same alerts."""
    return hashlib.sha256(repr(sorted(tables_in(sql))).encode()).hexdigest()[:32]


def _rows(source: TagSource, definition: Definition, window: Window) -> Table | Stuck:
    params = {"start": window.start.isoformat(), "end": window.end.isoformat()}
    return run_apart(ExecutorAgent(Subtask("alerts", definition.sql), source, params, Journal()).run)


def _alerts(table: Table, definition: Definition, now: datetime) -> list[Alert]:
    names = [column.rpartition(".")[2] for column in table.columns]
    if len(names) < len(_FIRST_COLUMNS):
        raise InputError("sql: it should give an alert's id, start and end, and then its labels.")
    if len(table.rows) > MAX_ALERTS:
        raise InputError(
            f"sql: it gives {len(table.rows):,} alerts, over the limit of {MAX_ALERTS:,}. Keep to the important ones, "
            "and to those that start after {start:DateTime('UTC')}."
        )
    places = [names.index(each) for each in _FIRST_COLUMNS] if {*names} >= {*_FIRST_COLUMNS} else [0, 1, 2]
    origin, chosen = _origin(definition.sql or ""), {RUNBOOK_LABEL: definition.runbook} if definition.runbook else {}

    def alert(row: Sequence[Any]) -> Alert:
        identity, start, end = (row[place] for place in places)
        others = {name: cell for place, (name, cell) in enumerate(zip(names, row, strict=True)) if place not in places}
        labels = _labels(others | {ID_LABEL: identity}) | chosen
        try:
            starts_at, ends_at = _time(start, definition.zone, "start"), _time(end, definition.zone, "end")
            if starts_at is None or ID_LABEL not in labels:
                raise InputError("It has no start." if ID_LABEL in labels else "It has no id.")
        except InputError as error:
            return Alert(labels, problem=str(error), origin=origin)
        return Alert(labels, starts_at, ends_at if ends_at and starts_at <= ends_at <= now else None, origin=origin)

    return [alert(row) for row in table.rows]


def _labels(cells: dict[str, Any]) -> dict[str, str]:
    """A map, or text that holds a JSON object, gives a label for each of its entries."""
    labels: dict[str, Any] = {}
    for name, cell in cells.items():
        value = cell
        if isinstance(cell, str) and cell.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                value = json.loads(cell)
        labels |= value if isinstance(value, dict) and name != ID_LABEL else {name: cell}
    return {cut_label(name): cut_label(text) for name, value in labels.items() if (text := text_of(value))}


def _time(cell: object, zone: tzinfo, what: str) -> datetime | None:
    """Tables write "no time" as NULL, 0, an empty text, or the first or last time that the type holds."""
    return None if _NO_TIME.match(text := text_of(cell)) else parse_time(text, zone, what)

"""From what happened to waiting messages, in the transaction that records it.

For a run: look at what it proves and track each key (`state`), find who hears what and leave out what is silenced or
known (`routing`), and put a notice in the outbox for each destination (`message`). `delivery` takes it from there.
"""

from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection, Engine, select

from whyset.common.serial import from_json, to_json
from whyset.common.settings import NotificationSettings
from whyset.notifications.message import Notice
from whyset.notifications.routing import Briefing, routes_for
from whyset.notifications.state import Findings, Look, is_complete, look_of, track_failure, track_keys
from whyset.rules.result import Result
from whyset.store.destinations import Destination, read_destinations
from whyset.store.key_states import (
    KeyState,
    lock_runbook,
    read_keys,
    tracked_as,
    write_keys,
    write_runbook,
)
from whyset.store.outbox import add_delivery, failed_among, has_deliveries, new_delivery_id
from whyset.store.runs import Run, results, runs
from whyset.store.silences import read_silences


def enqueue_for_run(connection: Connection, run: Run, result: Result, settings: NotificationSettings) -> None:
    """Only runs started by a schedule or an alert notify. Calling it again for a run adds nothing."""
    if run.trigger not in ("schedule", "alert"):
        return
    book = lock_runbook(connection, tracked := tracked_as(run.runbook, run.request.params))
    if has_deliveries(connection, run.id):
        return
    now = datetime.now(UTC)
    look = look_of(connection, run, result, book, now)
    states = read_keys(connection, tracked, look.sighting.at - settings.notify_flap_within)
    findings = Findings() if result.status == "failed" else track_keys(states, look, settings)

    silences = read_silences(connection, now)
    audible = not any(silence.covers(run.runbook) for silence in silences)
    source = f"{run.trigger} {run.schedule_id or ''}".strip()
    health = track_failure(book.failures, source, look, audible, settings)

    destinations = read_destinations(connection)
    _forget_removed(findings.current, destinations)
    lost = failed_among(connection, {told.delivery for state in findings.current for told in state.told.values()})
    for route in routes_for(run.runbook, destinations):
        notice, delivery_id, every_run = _heading(run, result), new_delivery_id(), route.destination.every_run
        _brief(Briefing(route, notice, delivery_id, silences, lost), notice, findings, states, look, every_run)
        if result.status == "failed":
            if not (audible and (every_run or ("failed" in health and route.takes(None)))):
                continue
            failure = book.failures.get(source)
            notice.event, notice.failure = "failed", result.message
            notice.failing_since = failure.since if failure and failure.since < look.sighting.at else None
        else:
            notice.working_again = "working" in health and route.takes(None)
            notice.incomplete = look.incomplete or None
            if notice.has_trouble or ("incomplete" in health and route.takes(None)):
                notice.event = "report" if every_run else "changed"
            elif notice.recovered or notice.working_again:
                notice.event = "recovered"
            elif not (every_run and audible):
                continue
        about = {"run": run.id, "runbook": run.runbook, "event": notice.event, "body": to_json(notice)}
        add_delivery(connection, delivery_id, route.destination, **about, now=now)

    touched = {state.key: state for state in (*findings.current, *findings.not_reproduced)}
    write_keys(connection, touched.values())
    write_runbook(connection, tracked, book)


def enqueue_stoppage(connection: Connection, runbook: str, reason: str) -> None:
    """A schedule can't run at all. Its silence would otherwise pass for good news."""
    now = datetime.now(UTC)
    if any(silence.covers(runbook) for silence in read_silences(connection, now)):
        return
    notice = Notice("failed", runbook, status="failed", language=_last_language(connection, runbook), failure=reason)
    for route in routes_for(runbook, read_destinations(connection)):
        if route.takes(None) or route.destination.every_run:
            about = {"runbook": runbook, "event": notice.event, "body": to_json(notice)}
            add_delivery(connection, new_delivery_id(), route.destination, run=None, **about, now=now)


def enqueue_test(engine: Engine, destination: Destination, notice: Notice) -> str:
    """Returns the delivery's id."""
    delivery_id = new_delivery_id()
    with engine.begin() as connection:
        about = {"runbook": "", "event": notice.event, "body": to_json(notice)}
        add_delivery(connection, delivery_id, destination, run=None, **about, now=datetime.now(UTC))
    return delivery_id


def _brief(
    briefing: Briefing, notice: Notice, findings: Findings, states: dict[str, KeyState], look: Look, every_run: bool
) -> None:
    for state in findings.current:
        briefing.consider(state)
    for state in findings.late:
        cleared = not (state.key in states and states[state.key].alerting)
        # Somebody was paged for an alert, and wants its cause even if it is over.
        if (every_run or (look.alerts_for(state.key) and cleared)) and briefing.mention(state) and cleared:
            notice.since_cleared.append(state.key)
    for key in look.result.not_reproduced if every_run else [state.key for state in findings.not_reproduced]:
        briefing.not_reproduced(states[key])
    briefing.finish(look.result)
    # Those that it lists with causes rest on incomplete rows, and a report of every run names all.
    listed = {key for group in notice.causes for key in group.keys}
    notice.no_data |= {key: gap for key, gap in look.result.no_data.items() if every_run or key in listed}


def _last_language(connection: Connection, runbook: str) -> Literal["en", "zh"]:
    latest = select(results.c.body).join(runs).where(runs.c.runbook == runbook.partition("@")[0])
    body = connection.scalar(latest.order_by(runs.c.number.desc()).limit(1))
    return from_json(Result, body).language if body else "en"


def _forget_removed(states: list[KeyState], destinations: list[Destination]) -> None:
    existing = {each.id for each in destinations}
    for state in states:
        state.told = {destination: told for destination, told in state.told.items() if destination in existing}


def _heading(run: Run, result: Result) -> Notice:
    blamed = {name for verdict in result.verdicts.values() if verdict.possible for name in verdict.unknown} - {
        result.main
    }
    return Notice(
        "report",
        runbook=tracked_as(run.runbook, run.request.params),
        run=run.id,
        status="partial" if result.status == "normal" and not is_complete(result) else result.status,
        language=result.language,
        key=result.key,
        start=result.start or run.request.start,
        end=result.end or run.request.end,
        where=result.where,
        exclude=result.exclude,
        unknown={name: tag.reason for name, tag in result.tags.items() if tag.state == "unknown" or name in blamed},
        widened=run.request.alerted.warnings if run.request.alerted else [],
    )

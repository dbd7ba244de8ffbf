"""Turns a finished run into waiting messages, in the transaction that stores its result."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, Engine, select

from whyset.rules.facts import Fact
from whyset.rules.result import Result
from whyset.scheduler.notifications.notice import Notice
from whyset.scheduler.notifications.routing import Briefing, routes_for
from whyset.scheduler.notifications.settings import NotificationSettings
from whyset.scheduler.notifications.tracking import Findings, Look, track_failure, track_keys
from whyset.serial import from_json, to_json
from whyset.store.destinations import Destination, read_destinations
from whyset.store.key_states import (
    KeyState,
    KeyStates,
    RunbookState,
    Sighting,
    lock_runbook,
    read_keys,
    write_keys,
    write_runbook,
)
from whyset.store.outbox import Outbox, add_delivery, failed_among, has_deliveries, new_delivery_id
from whyset.store.runs import Run, facts
from whyset.store.silences import Silences, read_silences

_UNFILTERED = ""


def enqueue_for_run(connection: Connection, run: Run, result: Result) -> None:
    """Only runs started by a schedule or an alert notify. Calling it again for a run adds nothing."""
    if run.trigger not in ("schedule", "alert"):
        return
    settings = NotificationSettings.load_or_default()
    book = lock_runbook(connection, run.runbook)
    if has_deliveries(connection, run.id):
        return
    now = datetime.now(UTC)
    look = _look(connection, run, result, book, now)
    states = read_keys(connection, run.runbook, look.sighting.at - timedelta(minutes=settings.notify_flap_minutes))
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
            if not (audible and (every_run or (health == "failed" and route.takes(None)))):
                continue
            failure = book.failures.get(source)
            notice.event, notice.failure = "failed", result.message
            notice.failing_since = failure.since if failure and failure.since < look.sighting.at else None
        else:
            notice.working_again = health == "working" and route.takes(None)
            if notice.has_trouble:
                notice.event = "report" if every_run else "changed"
            elif notice.recovered or notice.working_again:
                notice.event = "recovered"
            elif not (every_run and audible):
                continue
        about = {"run": run.id, "runbook": run.runbook, "event": notice.event, "body": to_json(notice)}
        add_delivery(connection, delivery_id, route.destination, **about, now=now)

    touched = {state.key: state for state in (*findings.current, *findings.not_reproduced)}
    write_keys(connection, touched.values())
    if _complete(result):
        scope = _scope(run)
        book.looks[scope] = max(look.sighting, book.looks.get(scope, look.sighting))
    if whole := book.looks.get(_UNFILTERED):
        book.looks = {scope: seen for scope, seen in book.looks.items() if seen >= whole}
    write_runbook(connection, run.runbook, book)


def enqueue_test(engine: Engine, destination: Destination, notice: Notice) -> str:
    """Returns the delivery's id."""
    delivery_id = new_delivery_id()
    with engine.begin() as connection:
        about = {"runbook": "", "event": notice.event, "body": to_json(notice)}
        add_delivery(connection, delivery_id, destination, run=None, **about, now=datetime.now(UTC))
    return delivery_id


def prune(engine: Engine, before: datetime) -> None:
    """Removes finished deliveries, ended silences and keys not seen since then. Waiting messages stay."""
    Outbox(engine).prune(before)
    Silences(engine).prune(before)
    KeyStates(engine).prune(before)


def _brief(
    briefing: Briefing, notice: Notice, findings: Findings, states: dict[str, KeyState], look: Look, every_run: bool
) -> None:
    for state in findings.current:
        briefing.consider(state)
    for state in findings.late:
        cleared = not (state.key in states and states[state.key].alerting)
        # Somebody was paged for an alert, and wants its cause even if it is over.
        if (every_run or (look.on_alert and cleared)) and briefing.mention(state) and cleared:
            notice.since_cleared.append(state.key)
    for state in findings.not_reproduced:
        briefing.not_reproduced(state)
    briefing.finish(look.result)


def _look(connection: Connection, run: Run, result: Result, book: RunbookState, now: datetime) -> Look:
    # A window that ends in the future would otherwise overrule every run until then.
    sighting = Sighting(min(run.request.end, now), run.number, run.id)
    main = next(iter(result.tags), "")
    later = [_coverage(connection, seen.run, scope, main) for scope, seen in book.looks.items() if seen >= sighting]
    clears = _coverage(connection, run.id, _scope(run), main) if _complete(result) else lambda _: False

    def overruled(key: str) -> bool:
        return any(covers(key) for covers in later)

    return Look(run.runbook, sighting, run.request.start, run.trigger == "alert", result, clears, overruled)


def _complete(result: Result) -> bool:
    """An alert that the main tag misses casts doubt on every other absence from it."""
    return result.ok and not result.not_reproduced


def _scope(run: Run) -> str:
    filters = [run.request.where, run.request.exclude]
    return json.dumps(filters, sort_keys=True) if any(filters) else _UNFILTERED


def _coverage(connection: Connection, run_id: str, scope: str, main: str) -> Callable[[str], bool]:
    """Whether the run looked at a key. For a filtered run, only its stored main tag can say."""
    if scope == _UNFILTERED:
        return lambda _: True
    body = connection.scalar(select(facts.c.body).where(facts.c.run_id == run_id, facts.c.name == main))
    covered = from_json(Fact, body).covered if body else None
    return (covered or frozenset()).__contains__


def _forget_removed(states: list[KeyState], destinations: list[Destination]) -> None:
    existing = {each.id for each in destinations}
    for state in states:
        state.told = {destination: told for destination, told in state.told.items() if destination in existing}


def _heading(run: Run, result: Result) -> Notice:
    return Notice(
        "report",
        runbook=run.runbook,
        run=run.id,
        status=result.status,
        language=result.language,
        key=result.key,
        start=result.start or run.request.start,
        end=result.end or run.request.end,
        where=run.request.where,
        exclude=run.request.exclude,
        unknown={name: tag.reason for name, tag in result.tags.items() if tag.state == "unknown"},
    )

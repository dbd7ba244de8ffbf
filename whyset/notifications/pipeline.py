"""From what happened to waiting messages, in the transaction that records it.

For a run: look at what it proves and track each key (`state`), follow the keys' incidents (`incidents.tracking`), find
who hears what and leave out what is silenced or known (`routing`), and put a message for each incident in the outbox
(`announcing`). `delivery` takes it from there.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

from sqlalchemy import Connection, Engine, select

from whyset.common.serial import from_json, to_json
from whyset.common.settings import NotificationSettings
from whyset.common.times import Window
from whyset.i18n import Language
from whyset.incidents.periods import PeriodReport
from whyset.incidents.tracking import Glimpse, Tracker
from whyset.notifications.announcing import Announcer
from whyset.notifications.message import Notice, period_news
from whyset.notifications.routing import Briefing, routes_for
from whyset.notifications.state import Findings, Look, is_complete, look_of, track_failure, track_keys, track_stale_tags
from whyset.rules.result import Result
from whyset.store.destinations import Destination, read_destinations
from whyset.store.incidents import read_followed
from whyset.store.key_states import (
    KeyState,
    lock_runbook,
    read_keys,
    tracked_as,
    write_runbook,
)
from whyset.store.outbox import add_delivery, has_deliveries, new_delivery_id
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
    track_stale_tags(book.stale, look)

    at = look.sighting.at
    near = Window(min(look.start, at - settings.notify_settle_after), at)
    tracker = Tracker(tracked, read_followed(connection, tracked, near), settings)
    zone = timezone((result.start or at).utcoffset() or timedelta(0))
    glimpse = Glimpse(run.id, Window(look.start.astimezone(zone), at.astimezone(zone)), result, run.trigger == "alert")
    tracker.follow(findings.current, glimpse)
    tracker.add_late(findings.late, glimpse)

    announcer = Announcer(connection, tracked, tracker, [*findings.current, *findings.not_reproduced], settings, now)
    audible = not any(silence.covers(run.runbook) for silence in announcer.silences)
    source = f"{run.trigger} {run.schedule_id or ''}".strip()
    health = track_failure(book.failures, source, look, audible, settings)
    for route in announcer.routes:
        notice, every_run = _heading(run, result), route.destination.every_run
        briefing = announcer.brief(route, notice, findings.current if every_run else None)
        _add_the_rest(briefing, findings, states, look)
        if result.status == "failed":
            failure = book.failures.get(source)
            notice.event, notice.failure = "failed", result.message
            notice.failing_since = failure.since if failure and failure.since < at else None
        else:
            notice.working_again = "working" in health and route.takes(None)
            notice.incomplete = look.incomplete or None
        is_urgent = bool(health) and route.takes(None)
        if not every_run:
            announcer.send(briefing, run.id, at, by_alert=glimpse.by_alert, is_urgent=is_urgent)
        elif audible or notice.has_trouble or notice.recovered:
            is_good_news = (notice.recovered or notice.working_again) and not notice.has_trouble
            notice.event = "recovered" if is_good_news and "incomplete" not in health else notice.event
            announcer.send_whole(briefing, run.id)
    announcer.finish()
    write_runbook(connection, tracked, book)


def release_held(engine: Engine, runbook: str, settings: NotificationSettings, now: datetime) -> None:
    """Tells what was held back while alerts gathered, or until an incident stopped flapping."""
    with engine.begin() as connection:
        lock_runbook(connection, runbook)
        tracker = Tracker(runbook, read_followed(connection, runbook), settings)
        if not (due := [each for each in tracker.incidents if each.due_at and each.due_at <= now]):
            return
        for incident in due:
            incident.due_at, incident.flapped_at, tracker.touched[incident] = None, None, None
        announcer, latest = Announcer(connection, runbook, tracker, (), settings, now), due[-1]
        for route in (each for each in announcer.routes if not each.destination.every_run):
            notice = Notice("changed", runbook, latest.run, language=latest.language, key=latest.key)
            briefing = announcer.brief(route, notice)
            briefing.finish(Result("diagnosed"))
            announcer.send(briefing, None, now)
        announcer.finish()


def enqueue_stoppage(connection: Connection, runbook: str, reason: str) -> None:
    """A schedule can't run at all. Its silence would otherwise pass for good news."""
    now = datetime.now(UTC)
    if any(silence.covers(runbook) for silence in read_silences(connection, now)):
        return
    notice = Notice("failed", runbook, status="failed", language=_last_language(connection, runbook), failure=reason)
    destinations = read_destinations(connection)
    # A poll with no runbook of its own feeds them all.
    for route in routes_for(
        runbook, destinations if runbook else [replace(each, runbooks=[]) for each in destinations]
    ):
        if route.takes(None) or route.destination.every_run:
            about = {"runbook": runbook, "event": notice.event, "body": to_json(notice)}
            add_delivery(connection, new_delivery_id(), route.destination, run=None, **about, now=now)


def enqueue_period(connection: Connection, report: PeriodReport, names: Sequence[str]) -> None:
    """To these destinations, or with none to those that get the failures of any of its runbooks."""
    notice = Notice("period", language=report.language, period=period_news(report))
    destinations = read_destinations(connection)
    routes = (route for runbook in report.runbooks or [""] for route in routes_for(runbook, destinations))
    chosen = set(names) or {route.destination.name for route in routes if route.takes(None)}
    for destination in (each for each in destinations if each.enabled and each.name in chosen):
        about = {"runbook": "", "event": notice.event, "body": to_json(notice)}
        add_delivery(connection, new_delivery_id(), destination, run=None, **about, now=datetime.now(UTC))


def enqueue_test(engine: Engine, destination: Destination, notice: Notice) -> str:
    """Returns the delivery's id."""
    delivery_id = new_delivery_id()
    with engine.begin() as connection:
        about = {"runbook": "", "event": notice.event, "body": to_json(notice)}
        add_delivery(connection, delivery_id, destination, run=None, **about, now=datetime.now(UTC))
    return delivery_id


def _add_the_rest(briefing: Briefing, findings: Findings, states: dict[str, KeyState], look: Look) -> None:
    notice, every_run = briefing.notice, briefing.route.destination.every_run
    for state in findings.late:
        cleared = not (state.key in states and states[state.key].alerting)
        # Somebody was paged for an alert, and wants its cause even if it is over.
        if (every_run or (look.alerts_for(state.key) and cleared)) and briefing.mention(state) and cleared:
            notice.since_cleared.append(state.key)
    for key in look.result.not_reproduced if every_run else [state.key for state in findings.not_reproduced]:
        briefing.not_reproduced(look.runbook, key)
    briefing.finish(look.result)
    # Those that it lists with causes rest on incomplete rows, and a report of every run names all.
    listed = {key for group in notice.causes for key in group.keys}
    notice.no_data |= {key: gap for key, gap in look.result.no_data.items() if every_run or key in listed}


def _last_language(connection: Connection, runbook: str) -> Language:
    latest = select(results.c.body).join(runs).where(runs.c.runbook == runbook.partition("@")[0])
    body = connection.scalar(latest.order_by(runs.c.number.desc()).limit(1))
    return from_json(Result, body).language if body else "en"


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

"""What a run proves about keys and failures, and how that changes their state: what is true, not who hears of it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, select

from whyset.common.serial import from_json
from whyset.common.settings import NotificationSettings
from whyset.rules.facts import SKIPPED, Fact
from whyset.rules.result import Result, Verdict
from whyset.store.key_states import Advice, Failure, KeyState, RunbookState, Sighting, StaleTag, tracked_as
from whyset.store.runs import Alerted, Run, facts

_ALL_KEYS = ""
_MAX_LOOKS = 100

Health = Literal["failed", "incomplete", "working"]


@dataclass(frozen=True)
class Look:
    """One run, as evidence about keys."""

    runbook: str
    sighting: Sighting
    start: datetime
    alerted: frozenset[str] | None
    """The keys that its alerts named, which may be none. None for a schedule's run."""
    result: Result
    clears: Callable[[str], bool]
    """Whether this run proves that the key has stopped alerting."""
    overruled: Callable[[str], bool]
    """Whether a complete run of a later window has looked at the key."""
    incomplete: str
    """Why something may alert that has no verdict."""
    is_again: bool
    """Its alerts have had a run before."""
    was_answered: bool
    """Such a run found their keys, or said that it could not."""

    def alerts_for(self, key: str) -> bool:
        return self.alerted is not None and (not self.alerted or key in self.alerted)


def look_of(connection: Connection, run: Run, result: Result, book: RunbookState, now: datetime) -> Look:
    """Also notes a complete run in `book`."""
    # A window that ends in the future would otherwise overrule every run until then.
    sighting = Sighting(min(run.request.end, now), run.number, run.id)
    main = result.main
    later = [
        Fact("fetched") if scope == _ALL_KEYS else _stored(connection, seen.run, main)
        for scope, seen in book.looks.items()
        if seen >= sighting
    ]
    # The request's filters won't do: an alert's labels can add to them, and only the stored tag says what passed.
    stored = _stored(connection, run.id, main)
    own = stored if _accounts_for_all(result, stored) else SKIPPED
    if own.state == "fetched":
        _remember(book, own.covered, sighting)

    def clears(key: str) -> bool:
        # With no dimensions to list the keys, the stored tag covers only those that alert now.
        if key in result.no_data:
            return False
        if own.state == "fetched" and not result.where and result.exclude.keys() == {result.key}:
            return key not in result.exclude[result.key]
        return own.covers(key)

    def overruled(key: str) -> bool:
        return any(fact.covers(key) for fact in later)

    alerted = frozenset(run.request.alerted.keys if run.request.alerted else ()) if run.trigger == "alert" else None
    name = tracked_as(run.runbook, run.request.params)
    about = run.request.alerted or Alerted()
    again = about.is_again, bool(about.earlier)
    return Look(name, sighting, run.request.start, alerted, result, clears, overruled, stored.incomplete, *again)


def is_complete(result: Result) -> bool:
    """An alert that the main tag misses casts doubt on every other absence from it."""
    return result.ok and not result.not_reproduced


def _accounts_for_all(result: Result, main: Fact) -> bool:
    """Whether it proves the keys that it doesn't name to be clear. Some keys' lack of rows says nothing of others."""
    lacks_only_keys = bool(result.no_data) or any(verdict.unknown for verdict in result.verdicts.values())
    is_sound = result.check.ok and not (result.not_reproduced or main.incomplete)
    return is_complete(result) or (
        is_sound and lacks_only_keys and all(tag.state != "unknown" for tag in result.tags.values())
    )


def _stored(connection: Connection, run_id: str, tag: str) -> Fact:
    body = connection.scalar(select(facts.c.body).where(facts.c.run_id == run_id, facts.c.name == tag))
    return from_json(Fact, body) if body else SKIPPED


def _remember(book: RunbookState, covered: frozenset[str] | None, sighting: Sighting) -> None:
    scope = _ALL_KEYS if covered is None else hashlib.sha256(repr(sorted(covered)).encode()).hexdigest()[:16]
    book.looks[scope] = max(sighting, book.looks.get(scope, sighting))
    whole = book.looks.get(_ALL_KEYS)
    newest = sorted(book.looks.items(), key=lambda item: item[1], reverse=True)[:_MAX_LOOKS]
    book.looks = {scope: seen for scope, seen in newest if whole is None or seen >= whole}
    if whole:
        book.looks[_ALL_KEYS] = whole


@dataclass
class Findings:
    current: list[KeyState] = field(default_factory=list)
    """Keys on which this run has the latest word, alerting or not."""
    late: list[KeyState] = field(default_factory=list)
    """Keys as this run saw them, where a later window has been seen already. These are not stored."""
    not_reproduced: list[KeyState] = field(default_factory=list)


def track_keys(states: dict[str, KeyState], look: Look, settings: NotificationSettings) -> Findings:
    """Changes `states` in place."""
    findings, verdicts = Findings(), look.result.verdicts
    for key, verdict in verdicts.items():
        if look.overruled(key) or (key in states and states[key].seen >= look.sighting):
            findings.late.append(late := _fresh(key, look))
            _take_verdict(late, verdict, look)
            continue
        state = states.setdefault(key, _fresh(key, look))
        if look.alerts_for(key) and state.seen.at < look.start and not look.is_again:
            # Nothing watched the key in between, so this alert is a new episode, whatever its causes.
            state.alerting, state.told, state.acknowledged, state.correction = False, {}, None, None
        _damp(state, _take_verdict(state, verdict, look), look.sighting, settings)
        findings.current.append(state)
    for key, state in states.items():
        if (state.wrong or state.told) and key not in verdicts and state.seen < look.sighting and look.clears(key):
            _damp(state, _clear(state, look.sighting.at), look.sighting, settings)
            if not state.flapping:
                state.acknowledged = None
            findings.current.append(state)
    for key, gap in look.result.no_data.items():
        is_awaited = (key in states and states[key].wrong) or key in (look.alerted or ())
        if key not in verdicts and is_awaited and not look.overruled(key):
            state = states.setdefault(key, _fresh(key, look))
            if state.seen <= look.sighting:
                state.no_data, state.seen = gap, look.sighting
                findings.current.append(state)
    for key in () if look.was_answered else look.result.not_reproduced:
        state = states.setdefault(key, _fresh(key, look))
        if state.not_reproduced_at is None or state.not_reproduced_at < look.start:
            state.not_reproduced_at = look.sighting.at
            if not state.alerting:
                state.seen, state.since = max(state.seen, look.sighting), look.sighting.at
            findings.not_reproduced.append(state)
    return findings


def track_stale_tags(stale: dict[str, StaleTag], look: Look) -> None:
    """Changes `stale` in place. A run that failed is told of as a whole."""
    sighting, tags = look.sighting, look.result.tags
    for name in [*{*stale, *tags}] if look.result.status != "failed" else ():
        if name in stale and stale[name].last >= sighting:
            continue
        if name not in tags or tags[name].state == "fetched":
            stale.pop(name, None)
        elif tags[name].state == "unknown":
            entry = stale.setdefault(name, StaleTag(sighting.at, sighting, ""))
            entry.last, entry.reason = sighting, tags[name].reason


def track_failure(
    failures: dict[str, Failure], source: str, look: Look, may_tell: bool, settings: NotificationSettings
) -> set[Health]:
    """Changes `failures` in place, and returns what is worth saying. Its times are those of the runs' windows.

    Keys that can't be placed are tracked apart, so that telling of them doesn't hold back the news of a failure.
    """
    has_failed = look.result.status == "failed"
    reasons: dict[Health, str | None] = {"failed": look.result.message if has_failed else None}
    if not has_failed:
        reasons["incomplete"] = look.incomplete or None
    news: set[Health] = set()
    for kind, reason in reasons.items():
        name, sighting = source if kind == "failed" else f"{source} {kind}", look.sighting
        if (failure := failures.get(name)) and failure.last >= sighting:
            continue
        if reason is not None:
            failure = failures.setdefault(name, Failure(sighting.at, sighting, ""))
            names_other_keys = kind == "incomplete" and reason != failure.reason
            failure.last, failure.reason, failure.working = sighting, reason, False
            is_due = failure.told_at is None or sighting.at - failure.told_at >= settings.notify_failure_every
            if may_tell and (is_due or names_other_keys):
                failure.told_at = sighting.at
                news.add(kind)
        elif failure:
            failure.working = True
            if sighting.at - failure.last.at >= settings.notify_settle_after:
                del failures[name]
                if may_tell and failure.told_at:
                    news.add("working")
    return news


def resolve(state: KeyState, at: datetime) -> None:
    """Its alerts are over. It is not damped, as no run would come to end the flapping."""
    _clear(state, at)
    state.flapping, state.changes, state.acknowledged = False, [], None


def _fresh(key: str, look: Look) -> KeyState:
    return KeyState(look.runbook, key, look.sighting, look.sighting.at)


def _take_verdict(state: KeyState, verdict: Verdict, look: Look) -> bool:
    """Returns whether the key changed. A cause that merely can't be confirmed now is not a change."""
    groups = look.result.causes
    unconfirmed = [cause for cause in state.causes if state.alerting and cause in verdict.possible]
    causes = [*verdict.causes, *unconfirmed]
    changed = not state.alerting or set(causes) != state.causes.keys()
    if not state.alerting:
        state.since = look.sighting.at
    if changed or not unconfirmed:
        state.unexplained = verdict.unexplained
    state.causes = {
        cause: Advice(groups[cause].owner, groups[cause].action) if cause in groups else Advice() for cause in causes
    }
    state.alerting, state.not_reproduced_at, state.impact = True, None, verdict.impact
    state.possible, state.unknown, state.no_data = verdict.possible, verdict.unknown, ""
    if state.acknowledged and not state.causes.keys() <= set(state.acknowledged.causes):
        state.acknowledged = None
    return changed


def _clear(state: KeyState, at: datetime) -> bool:
    was_alerting = state.alerting
    if was_alerting:
        state.since = at
    state.alerting, state.unexplained, state.not_reproduced_at, state.impact = False, False, None, None
    state.causes, state.possible, state.unknown, state.no_data = {}, [], [], ""
    state.correction = None
    return was_alerting


def _damp(state: KeyState, changed: bool, sighting: Sighting, settings: NotificationSettings) -> None:
    state.seen = sighting
    if state.flapping and sighting.at - state.changes[-1] >= settings.notify_settle_after:
        state.flapping, state.changes = False, []
    if changed:
        horizon = sighting.at - settings.notify_flap_within
        state.changes = [*(at for at in state.changes if at > horizon), sighting.at][-settings.notify_flap_changes :]
        state.flapping |= len(state.changes) >= settings.notify_flap_changes

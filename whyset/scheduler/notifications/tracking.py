"""How a run's result changes the state of keys and of failures. It decides what is true, not who hears of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from whyset.rules.result import Verdict
from whyset.scheduler.notifications.looking import Look
from whyset.scheduler.notifications.settings import NotificationSettings
from whyset.store.key_states import Advice, Failure, KeyState, Sighting

Health = Literal["failed", "incomplete", "working"]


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
        if look.alerts_for(key) and state.seen.at < look.start:
            # Nothing watched the key in between, so this alert is a new episode, whatever its causes.
            state.alerting, state.told, state.acknowledged = False, {}, None
        _damp(state, _take_verdict(state, verdict, look), look.sighting, settings)
        findings.current.append(state)
    for key, state in states.items():
        if (state.wrong or state.told) and key not in verdicts and state.seen < look.sighting and look.clears(key):
            _damp(state, _clear(state, look.sighting.at), look.sighting, settings)
            if not state.flapping:
                state.acknowledged = None
            findings.current.append(state)
    for key in look.result.not_reproduced:
        state = states.setdefault(key, _fresh(key, look))
        if state.not_reproduced_at is None or state.not_reproduced_at < look.start:
            state.not_reproduced_at = look.sighting.at
            if not state.alerting:
                state.seen, state.since = max(state.seen, look.sighting), look.sighting.at
            findings.not_reproduced.append(state)
    return findings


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
    state.possible, state.unknown = verdict.possible, verdict.unknown
    if state.acknowledged and not state.causes.keys() <= set(state.acknowledged.causes):
        state.acknowledged = None
    return changed


def _clear(state: KeyState, at: datetime) -> bool:
    was_alerting = state.alerting
    if was_alerting:
        state.since = at
    state.alerting, state.unexplained, state.not_reproduced_at, state.impact = False, False, None, None
    state.causes, state.possible, state.unknown = {}, [], []
    return was_alerting


def _damp(state: KeyState, changed: bool, sighting: Sighting, settings: NotificationSettings) -> None:
    state.seen = sighting
    if state.flapping and sighting.at - state.changes[-1] >= settings.notify_settle_after:
        state.flapping, state.changes = False, []
    if changed:
        horizon = sighting.at - settings.notify_flap_within
        state.changes = [*(at for at in state.changes if at > horizon), sighting.at][-settings.notify_flap_changes :]
        state.flapping |= len(state.changes) >= settings.notify_flap_changes

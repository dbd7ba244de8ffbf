"""How what a run saw of a runbook's keys opens, grows, changes and closes its incidents. It reads no database."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from whyset.common.settings import NotificationSettings
from whyset.common.times import Window
from whyset.rules.result import CauseGroup, Result, Verdict
from whyset.store.incidents import Ending, LiveIncident, Member, Trouble
from whyset.store.key_states import KeyState

# A firing alert is looked at hourly at least. After this, an incident that only alerts have watched has been left.
_LEFT_AFTER = timedelta(hours=2)
_MOST_FIGURES = 6


@dataclass(frozen=True)
class Glimpse:
    run: str
    window: Window
    result: Result
    by_alert: bool


class Tracker:
    """For one transaction. It changes the incidents in place."""

    def __init__(self, runbook: str, incidents: list[LiveIncident], settings: NotificationSettings) -> None:
        self.incidents = incidents
        self.touched: dict[LiveIncident, None] = {}
        self.fringe: set[str] = set()
        """Keys that have just lost their cause, as most do while a fault slides out of the window."""
        self.reblamed: list[tuple[str, str | None]] = []
        """Keys with a cause that is news again, though they had it before."""
        self._runbook, self._settings = runbook, settings

    def follow(self, states: Sequence[KeyState], glimpse: Glimpse) -> None:
        """For the keys on which the run has the latest word."""
        if glimpse.by_alert:
            self._drop_left(glimpse.window.start, {state.key for state in states})
        held: defaultdict[str, list[LiveIncident]] = defaultdict(list)
        for incident in self.incidents:
            for key in incident.alerting:
                held[key].append(incident)
        leads, by_key = _first_leads(glimpse.result), {state.key: state for state in states}
        staying: defaultdict[LiveIncident, list[str]] = defaultdict(list)
        leaving: defaultdict[LiveIncident, list[str]] = defaultdict(list)
        homeless: list[tuple[Trouble, str]] = []
        for key, state in by_key.items():
            self._mind_flapping(state, held[key])
            if state.no_data or (state.flapping and not state.alerting) or self._is_fringe(state, held[key], glimpse):
                continue
            troubles = _troubles_of(state, glimpse.result, leads)
            for incident in held[key]:
                same = next((each for each in troubles if _goes_on(incident.trouble, each)), None)
                (staying if same else leaving)[incident].append(key)
                troubles = [each for each in troubles if each is not same]
            homeless += [(trouble, key) for trouble in troubles]
        for incident, keys in staying.items():
            self._stay(incident, keys, by_key, glimpse, leads)
        for trouble, keys in _grouped(homeless):
            incident = self._home_for(trouble, keys, leaving, by_key, glimpse)
            self.reblamed += [
                (key, trouble.cause)
                for key in keys
                if any(trouble.cause in each.members[key].causes for each in held[key])
            ]
            self._see(incident, keys, by_key, glimpse)
        for incident, keys in leaving.items():
            endings: dict[str, Ending] = {key: "moved" if by_key[key].alerting else "recovered" for key in keys}
            self._leave(incident, endings, glimpse.window.end, glimpse.run)

    def add_late(self, states: Sequence[KeyState], glimpse: Glimpse) -> None:
        """For keys of which a later window has been seen already. They only fill in the past."""
        leads, window = _first_leads(glimpse.result), glimpse.window
        by_key = {state.key: state for state in states}
        found = [
            (trouble, key) for key, state in by_key.items() for trouble in _troubles_of(state, glimpse.result, leads)
        ]
        for trouble, keys in _grouped(found):
            near = [each for each in self.incidents if each.start <= window.end and window.start <= each.seen_at]
            known = {
                key for each in near for key in each.members.keys() & keys if trouble.cause in each.members[key].causes
            }
            incident = next((each for each in near if _goes_on(each.trouble, trouble)), None)
            if incident is None and not (keys := [key for key in keys if key not in known]):
                continue
            incident = incident or self._open(trouble, glimpse)
            added = {key for key in keys if key not in incident.members}
            keys = [key for key in keys if key in incident.members or key not in known]
            self._see(incident, keys, by_key, glimpse, is_late=True)
            self._leave(incident, dict.fromkeys(added.intersection(keys), "recovered"), window.end, glimpse.run)
            incident.end = incident.end and max(incident.end, window.end)

    def end(self, endings: Mapping[str, Ending], at: datetime) -> None:
        """For keys that no run will clear."""
        for incident in self.incidents:
            self._leave(incident, {key: endings[key] for key in incident.alerting if key in endings}, at, None)

    def is_flapping(self, incident: LiveIncident, at: datetime) -> bool:
        return incident.flapped_at is not None and at - incident.flapped_at < self._settings.notify_settle_after

    def _drop_left(self, start: datetime, keys: Collection[str]) -> None:
        for incident in (each for each in self.incidents if each.seen_at + _LEFT_AFTER < start):
            if any(key in keys for key in incident.alerting):
                self._leave(incident, dict.fromkeys(incident.alerting, "unwatched"), start, None)

    def _mind_flapping(self, state: KeyState, own: Iterable[LiveIncident]) -> None:
        for incident in own:
            self.touched[incident] = None
            if state.flapping and incident.flapped_at:
                incident.flapped_at = max(incident.flapped_at, state.changes[-1])

    def _is_fringe(self, state: KeyState, own: Iterable[LiveIncident], glimpse: Glimpse) -> bool:
        explained = [each for each in own if not each.trouble.unexplained and each.trouble.cause not in state.causes]
        lately = [each for each in explained if each.members[state.key].seen_at >= glimpse.window.start]
        if not (state.alerting and state.unexplained and lately):
            return False
        self.fringe.add(state.key)
        for incident in lately:
            incident.seen_at = max(incident.seen_at, glimpse.window.end)
        return True

    def _stay(
        self,
        incident: LiveIncident,
        keys: list[str],
        states: Mapping[str, KeyState],
        glimpse: Glimpse,
        leads: Mapping[str, dict[str, str]],
    ) -> None:
        if incident.end and glimpse.window.start >= incident.end:
            # A whole window has passed since a person closed it, so the fix has not worked.
            self._reopen(incident, glimpse)
            incident.heard = {}
            self.reblamed += [(key, incident.trouble.cause) for key in incident.alerting]
        lead = leads.get(keys[0])
        if incident.trouble.unexplained and lead and all(leads.get(key) == lead for key in incident.alerting):
            incident.trouble = replace(incident.trouble, lead=lead)
        self._see(incident, keys, states, glimpse)

    def _home_for(
        self,
        trouble: Trouble,
        keys: list[str],
        leaving: dict[LiveIncident, list[str]],
        states: Mapping[str, KeyState],
        glimpse: Glimpse,
    ) -> LiveIncident:
        window = glimpse.window
        alike = [each for each in reversed(self.incidents) if each.trouble == trouble and not each.is_split]
        for incident in alike:
            if not incident.ending and not (glimpse.by_alert and incident.seen_at + _LEFT_AFTER < window.start):
                return incident
        for incident in (each for each in alike if each.end and each.ending != "by hand"):
            since_its_end = abs(window.end - (incident.end or incident.seen_at))
            if window.start <= incident.seen_at or since_its_end < self._settings.notify_settle_after:
                if self._settings.notify_flap_within and incident.ending in ("recovered", "resolved"):
                    incident.flapped_at = window.end
                self._reopen(incident, glimpse)
                return incident
        for incident, going in leaving.items():
            remaining = {key for key in going if states[key].alerting}
            # A cause that was found is worth keeping on record, so its incident doesn't become an unexplained one.
            may_change = not incident.ending and (incident.trouble.unexplained or not trouble.unexplained)
            if may_change and remaining and remaining <= set(keys) and len(going) == len(incident.alerting):
                incident.trouble, leaving[incident] = trouble, [key for key in going if key not in remaining]
                incident.record("changed", window.end, run=glimpse.run, cause=trouble.cause, culprit=trouble.culprit)
                return incident
        return self._open(trouble, glimpse)

    def _open(self, trouble: Trouble, glimpse: Glimpse) -> LiveIncident:
        window, result = glimpse.window, glimpse.result
        about = result.key, result.language, result.impact_unit
        length = window.end - window.start
        incident = LiveIncident(self._runbook, trouble, window.start, window.end, length, glimpse.run, *about)
        self.incidents.append(incident)
        return incident

    def _reopen(self, incident: LiveIncident, glimpse: Glimpse) -> None:
        incident.end = incident.ending = None
        incident.record("reopened", glimpse.window.end, run=glimpse.run)

    def _see(
        self,
        incident: LiveIncident,
        keys: list[str],
        states: Mapping[str, KeyState],
        glimpse: Glimpse,
        *,
        is_late: bool = False,
    ) -> None:
        window, trouble, members = glimpse.window, incident.trouble, incident.members
        if added := [key for key in keys if key not in members or (members[key].ending and not is_late)]:
            about = {} if members else {"cause": trouble.cause, "culprit": trouble.culprit}
            if not members:
                incident.taken_by = _taker(states[key] for key in keys)
            incident.record("grew" if members else "opened", window.end, added, run=glimpse.run, **about)
        for key in keys:
            member, state = members.setdefault(key, Member(window.start, window.end)), states[key]
            member.since, member.seen_at = min(member.since, window.start), max(member.seen_at, window.end)
            member.causes += [trouble.cause] * (trouble.cause not in member.causes)
            member.impact = max((each for each in (member.impact, state.impact) if each is not None), default=None)
            if not is_late:
                member.ending, member.correction = None, state.correction or member.correction
                state.correction = member.correction
        incident.start = min(incident.start, window.start)
        if keys and window.end >= incident.seen_at:
            group = glimpse.result.causes.get(trouble.cause or "", CauseGroup())
            incident.seen_at, incident.run = window.end, glimpse.run
            incident.owner, incident.action = group.owner, group.action
            incident.figures = figures_of(glimpse.result, keys[0], trouble.cause)
        self.touched[incident] = None

    def _leave(self, incident: LiveIncident, endings: Mapping[str, Ending], at: datetime, run: str | None) -> None:
        if not endings:
            return
        self.touched[incident] = None
        for key, ending in endings.items():
            incident.members[key].ending = ending
        if incident.alerting or incident.ending:
            incident.record("shrank", at, list(endings), run=run)
            return
        # The weakest grounds count: it has recovered only if every key has.
        weakest: tuple[Ending, ...] = ("unwatched", "moved", "resolved", "recovered")
        incident.ending = next(each for each in weakest if each in endings.values())
        incident.end = max(incident.seen_at, at) if incident.ending == "resolved" else incident.seen_at
        incident.flapped_at = at if self.is_flapping(incident, at) else None
        incident.record("closed", at, run=run, ending=incident.ending)


def figures_of(result: Result, key: str, cause: str | None) -> list[str]:
    """The evidence in numbers, for one key."""
    verdict = result.verdicts.get(key, Verdict())
    found = [f"{key}: {verdict.detail}"] if verdict.detail else []
    for evidence in (each for each in verdict.evidence if each.cause == cause):
        found += evidence.figures
        found += [f"{tag}: {detail}" for tag, detail in evidence.rows.items() if detail and tag != result.main]
    return [each.replace("\n", " / ")[:500] for each in dict.fromkeys(found)][:_MOST_FIGURES]


def _taker(states: Iterable[KeyState]) -> str | None:
    """Whoever has taken all of these keys already."""
    actors = {state.acknowledged.actor if state.acknowledged else None for state in states}
    return actors.pop() if len(actors) == 1 else None


def _first_leads(result: Result) -> dict[str, dict[str, str]]:
    return {key: each.lead for each in result.incidents if each.lead for key in each.keys}


def _troubles_of(state: KeyState, result: Result, leads: Mapping[str, dict[str, str]]) -> list[Trouble]:
    if not state.alerting:
        return []
    evidence = result.verdicts[state.key].evidence
    culprits = {} if state.unexplained else {each.cause: each.culprit or {} for each in reversed(evidence)}
    causes: Iterable[str | None] = state.causes or [None]
    return [Trouble(each, culprits.get(each or "", {}), state.unexplained, leads.get(state.key, {})) for each in causes]


def _goes_on(old: Trouble, new: Trouble) -> bool:
    """A culprit that can't be told now has not changed, and leads come and go."""
    return old.cause == new.cause and new.culprit.items() <= old.culprit.items()


def _grouped(found: Iterable[tuple[Trouble, str]]) -> Iterator[tuple[Trouble, list[str]]]:
    groups: dict[str, tuple[Trouble, list[str]]] = {}
    for trouble, key in found:
        groups.setdefault(repr(trouble), (trouble, []))[1].append(key)
    return iter(groups.values())

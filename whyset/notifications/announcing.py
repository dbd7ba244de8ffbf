"""One message an incident: a destination's news is sorted by incident, and what is no real change is held back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial

from sqlalchemy import Connection

from whyset.common.serial import to_json
from whyset.common.settings import NotificationSettings
from whyset.incidents.overview import corrections_of, other, worst_keys
from whyset.incidents.tracking import Tracker
from whyset.notifications.message import Change, IncidentNews, Notice
from whyset.notifications.routing import NO_CAUSE, Briefing, Route, routes_for
from whyset.store.destinations import read_destinations
from whyset.store.incidents import Ending, Heard, LiveIncident, read_same_suspect, write_incidents
from whyset.store.key_states import KeyState, read_these_keys, write_keys
from whyset.store.outbox import add_delivery, failed_among, new_delivery_id
from whyset.store.silences import read_silences

MOST_MESSAGES = 10
"""To one destination at one time. The last takes all the incidents that are left."""


@dataclass(eq=False)
class _Part:
    """Incidents that go in one message, and the news of their keys. The first has none: it is for the rest."""

    incidents: list[LiveIncident] = field(default_factory=list)
    listed: set[tuple[str, str | None]] = field(default_factory=set)
    lost: set[tuple[str, str]] = field(default_factory=set)
    ended: set[str] = field(default_factory=set)
    doubted: set[str] = field(default_factory=set)
    """Keys that are flapping or have no data."""

    @property
    def keys(self) -> set[str]:
        return {key for key, _ in (*self.listed, *self.lost)} | self.ended | self.doubted

    def absorb(self, part: "_Part") -> None:
        self.incidents += part.incidents
        self.listed, self.lost = self.listed | part.listed, self.lost | part.lost
        self.ended, self.doubted = self.ended | part.ended, self.doubted | part.doubted


class Announcer:
    """For one transaction, which holds the runbook's lock."""

    def __init__(
        self,
        connection: Connection,
        runbook: str,
        tracker: Tracker,
        states: Iterable[KeyState],
        settings: NotificationSettings,
        now: datetime,
    ) -> None:
        """`states` have just changed. The other keys of their incidents may have news that was held back."""
        self._connection, self._tracker, self._settings, self._now = connection, tracker, settings, now
        self.states = {state.key: state for state in states}
        others = {key for incident in tracker.touched for key in incident.members} - self.states.keys()
        self.states |= read_these_keys(connection, runbook, others)
        destinations = read_destinations(connection)
        self.routes, self.silences = routes_for(runbook, destinations), read_silences(connection, now)
        self._forget({each.id for each in destinations})
        told = [each.delivery for state in self.states.values() for each in state.told.values()]
        heard = [each.delivery for incident in tracker.touched for each in incident.heard.values()]
        self._lost = failed_among(connection, {*told, *heard})
        self._holding: defaultdict[str, list[LiveIncident]] = defaultdict(list)
        for incident in sorted(tracker.incidents, key=lambda each: each.seen_at, reverse=True):
            for key, member in incident.members.items():
                self._holding[key].insert(len(self._holding[key]) if member.ending else 0, incident)
        # Those of other runbooks are looked for in the database.
        write_incidents(connection, tracker.touched)
        self._together = cache(partial(read_same_suspect, connection))
        self._changed: dict[LiveIncident, None] = {}

    def brief(self, route: Route, notice: Notice, states: Iterable[KeyState] | None = None) -> Briefing:
        """By default, of all the keys that may have news."""
        briefing, fringe = Briefing(route, notice, self.silences, self._lost), self._tracker.fringe
        for state in (each for each in self.states.values() if each.key not in fringe) if states is None else states:
            briefing.consider(state)
        return briefing

    def send_whole(self, briefing: Briefing, run: str | None) -> None:
        """In one message, whatever it holds."""
        rest, *parts = self._parts(briefing)
        for part in parts:
            rest.absorb(part)
        notice, delivery = briefing.notice, new_delivery_id()
        notice.incidents = [self._news(each, briefing.route) for each in rest.incidents if each.alerting]
        self._queue(briefing.route, notice, delivery, run)
        briefing.settle(dict.fromkeys(self.states, delivery), ())

    def send(
        self,
        briefing: Briefing,
        run: str | None,
        at: datetime,
        *,
        by_alert: bool = False,
        is_urgent: bool = False,
        endings: Mapping[str, Ending] | None = None,
    ) -> None:
        """`at` is on the clock of the runs' windows. An urgent notice goes even if no key has news."""
        route, (rest, *parts) = briefing.route, self._parts(briefing)
        due = [part for part in parts if route.destination.every_run or self._is_due(part, briefing, at, by_alert)]
        held = {key for part in parts if part not in due for key in part.keys}
        due.sort(key=lambda part: -sum(each.impact or 0 for each in part.incidents))
        for part in due[MOST_MESSAGES:]:
            due[MOST_MESSAGES - 1].absorb(part)
        if due := due[:MOST_MESSAGES]:
            due[0].absorb(rest)
        elif rest.keys or briefing.notice.not_reproduced or is_urgent:
            due = [rest]
        deliveries: dict[str, str] = {}
        for part in due:
            notice, delivery = _cut(briefing.notice, part, is_first=part is due[0]), new_delivery_id()
            self._add_incidents(notice, part, route, at, delivery)
            self._label_endings(notice, endings or {})
            if notice.event != "failed":
                is_bad = notice.has_trouble or notice.unwatched or (notice.incomplete and is_urgent)
                notice.event = "changed" if is_bad else "recovered"
            self._queue(route, notice, delivery, run)
            deliveries |= dict.fromkeys(part.keys, delivery)
        briefing.settle(deliveries, held)

    def finish(self) -> None:
        write_keys(self._connection, self.states.values())
        write_incidents(self._connection, self._changed)

    def _forget(self, destinations: set[str]) -> None:
        """Destinations that are gone, and causes that must be told again."""
        for state in self.states.values():
            state.told = {name: told for name, told in state.told.items() if name in destinations}
        for key, cause in self._tracker.reblamed:
            told = self.states[key].told
            left = {name: [each for each in told[name].causes if each != (cause or NO_CAUSE)] for name in told}
            self.states[key].told = {name: replace(told[name], causes=left[name]) for name in told if left[name]}

    def _parts(self, briefing: Briefing) -> list[_Part]:
        notice, rest = briefing.notice, _Part()
        parts: dict[object, _Part] = {}
        homes: dict[str, _Part] = {}

        def part_of(key: str, cause: str | None, *, any_cause: bool = False) -> _Part:
            fitting = (each for each in self._holding[key] if any_cause or cause in each.members[key].causes)
            if (incident := next(fitting, None)) is None:
                return rest
            names = [("head", incident.head), *([("suspect", incident.suspect)] if incident.suspect else [])]
            part = next((parts[name] for name in names if name in parts), None) or _Part()
            parts.update({name: part for name in names if name not in parts})
            part.incidents += [incident] * (incident not in part.incidents)
            return part

        for group in notice.causes:
            for key in group.keys:
                homes[key] = part_of(key, group.cause)
                homes[key].listed.add((key, group.cause))
        for cause, keys in notice.no_longer.items():
            for key in keys:
                (homes.get(key) or part_of(key, cause)).lost.add((key, cause))
        for key in notice.recovered:
            for cause in briefing.heard_before(key):
                part_of(key, cause or None).ended.add(key)
        for key in {*notice.flapping, *notice.no_data}.union(*notice.possible.values()) - homes.keys():
            part_of(key, None, any_cause=True).doubted.add(key)
        return [rest, *dict.fromkeys(parts.values())]

    def _is_due(self, part: _Part, briefing: Briefing, at: datetime, by_alert: bool) -> bool:
        has_no_data = not part.doubted.isdisjoint(briefing.notice.no_data)
        waits = [self._wait(each, briefing.route, at, by_alert) for each in part.incidents]
        if has_no_data or any(each and each <= self._now for each in waits):
            return True
        for incident, until in zip(part.incidents, waits, strict=True):
            if until:
                incident.due_at, self._changed[incident] = until, None
        return False

    def _wait(self, incident: LiveIncident, route: Route, at: datetime, by_alert: bool) -> datetime | None:
        """Until when its news is held. None for what only goes along with other news."""
        heard, trouble, count = self._heard(incident, route), incident.trouble, len(incident.alerting)
        if not heard or (heard.trouble.cause, heard.trouble.culprit) != (trouble.cause, trouble.culprit):
            return self._now
        if self._tracker.is_flapping(incident, at):
            return self._now + self._settings.notify_settle_after if heard.flapping else self._now
        if not (count and heard.keys) or heard.no_data:
            return self._now
        # With no culprit, each key may be a fault of its own.
        if trouble.culprit and (count < 2 * heard.keys or incident.taken_by):
            return None
        # The alerts of one fault come one by one.
        return heard.at + self._settings.notify_gather if by_alert else self._now

    def _heard(self, incident: LiveIncident, route: Route) -> Heard | None:
        heard = incident.heard.get(route.destination.id)
        return heard if heard and heard.delivery not in self._lost else None

    def _add_incidents(self, notice: Notice, part: _Part, route: Route, at: datetime, delivery: str) -> None:
        for incident in sorted(part.incidents, key=lambda each: -len(each.members)):
            is_flapping, alerting = self._tracker.is_flapping(incident, at), incident.alerting
            notice.incidents.append(self._news(incident, route))
            if is_flapping:
                notice.flapping = list(dict.fromkeys([*notice.flapping, *notice.incidents[-1].keys]))
            has_no_data = not part.doubted.isdisjoint(notice.no_data)
            heard = Heard(self._now, delivery, incident.trouble, len(alerting), is_flapping, has_no_data)
            incident.heard[route.destination.id], self._changed[incident] = heard, None
        notice.incident = next((each.head for each in part.incidents if each.id == notice.incidents[0].id), None)

    def _news(self, incident: LiveIncident, route: Route) -> IncidentNews:
        members, to, trouble = incident.members, route.destination.id, incident.trouble
        alerting = set(incident.alerting)
        audible = [
            key for key in worst_keys(members) if key in alerting and key in self.states and to in self.states[key].told
        ]
        return IncidentNews(
            incident.id,
            _change(incident, self._heard(incident, route)),
            trouble.cause,
            trouble.culprit,
            audible,
            len(alerting) or len(members),
            incident.start,
            None if alerting else incident.end,
            incident.impact,
            incident.impact_unit,
            incident.figures,
            incident.owner,
            incident.action,
            incident.taken_by,
            corrections_of(members),
            [*map(other, self._together(incident))],
        )

    def _label_endings(self, notice: Notice, given: Mapping[str, Ending]) -> None:
        """Only a run can say that a key has recovered."""

        def ending(key: str) -> Ending | None:
            return given.get(key) or next((each.members[key].ending for each in self._holding[key]), None)

        notice.resolved = sorted(key for key in notice.recovered if ending(key) == "resolved")
        notice.unwatched = sorted(key for key in notice.recovered if ending(key) == "unwatched")
        notice.recovered = [key for key in notice.recovered if ending(key) not in ("resolved", "unwatched")]

    def _queue(self, route: Route, notice: Notice, delivery: str, run: str | None) -> None:
        about = {"runbook": notice.runbook, "event": notice.event, "body": to_json(notice)}
        add_delivery(
            self._connection, delivery, route.destination, run=run, **about, now=self._now, incident=notice.incident
        )


def _change(incident: LiveIncident, heard: Heard | None) -> Change:
    if not incident.alerting:
        return "closed"
    if not heard:
        return "opened"
    if not heard.keys:
        return "reopened"
    if (heard.trouble.cause, heard.trouble.culprit) != (incident.trouble.cause, incident.trouble.culprit):
        return "changed"
    return "grew" if len(incident.alerting) > heard.keys else "updated"


def _cut(whole: Notice, part: _Part, *, is_first: bool) -> Notice:
    """The notice with only this part's news. What is about no incident goes in the first message."""
    keys = part.keys

    def own(listed: Sequence[str]) -> list[str]:
        return [key for key in listed if key in keys]

    causes = [
        replace(each, keys=[key for key in each.keys if (key, each.cause) in part.listed]) for each in whole.causes
    ]
    no_longer = {cause: [key for key in each if (key, cause) in part.lost] for cause, each in whole.no_longer.items()}
    return replace(
        whole,
        causes=[each for each in causes if each.keys],
        possible={cause: own(each) for cause, each in whole.possible.items() if own(each)},
        no_longer={cause: each for cause, each in no_longer.items() if each},
        recovered=[key for key in whole.recovered if key in part.ended],
        flapping=own(whole.flapping),
        since_cleared=own(whole.since_cleared),
        no_data={key: gap for key, gap in whole.no_data.items() if key in keys},
        leads=[replace(lead, keys=own(lead.keys)) for lead in whole.leads if own(lead.keys)],
        not_reproduced=whole.not_reproduced if is_first else [],
        working_again=whole.working_again and is_first,
        incidents=[],
    )

"""Stored incidents as people and programs see them: whole, side by side, and with those like them before."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from whyset.i18n import Language
from whyset.rules.incidents import total
from whyset.rules.result import Correction, Incident
from whyset.store.incidents import (
    Ending,
    Event,
    LiveIncident,
    Member,
    State,
    Wanted,
    read_merged,
    read_same_suspect,
    suspect_of,
)
from whyset.store.store import Store

KEYS_LISTED = 100
MOST_EARLIER = 10


@dataclass(frozen=True)
class Corrected:
    """What a person says is the cause for these keys."""

    keys: list[str]
    causes: list[str]
    actor: str
    at: datetime
    note: str = ""


@dataclass(frozen=True)
class Other:
    id: str
    runbook: str
    cause: str | None
    key_count: int


@dataclass
class Summary:
    """The public JSON."""

    id: str | None
    """None, in a report, for one that only a search found."""
    runbook: str
    state: State
    cause: str | None
    culprit: dict[str, str]
    keys: list[str]
    """Worst first. A list of incidents has the first 100."""
    key_count: int
    alerting: list[str]
    """Those of `keys` that it still has."""
    alerting_count: int
    start: datetime
    end: datetime | None
    seen_at: datetime
    """The end of the last window in which a run saw it."""
    run: str | None
    ending: Ending | None = None
    impact: float | None = None
    impact_unit: str = ""
    owner: str | None = None
    action: str | None = None
    unexplained: bool = False
    lead: dict[str, str] = field(default_factory=dict)
    figures: list[str] = field(default_factory=list)
    key: str = "key"
    language: Language = "en"
    taken_by: str | None = None
    corrections: list[Corrected] = field(default_factory=list)
    notes: list[Event] = field(default_factory=list)
    merged: list[Other] = field(default_factory=list)
    """A person has made these part of it."""
    together: list[Other] = field(default_factory=list)
    """These blame the same culprit at the same time."""


@dataclass
class Detail(Summary):
    history: list[Event] = field(default_factory=list)
    earlier: list[Summary] = field(default_factory=list)
    """Those with the same culprit, and then those with the same cause."""


class Overview:
    def __init__(self, store: Store) -> None:
        self._store = store

    def page(
        self, wanted: Wanted, limit: int, after: str | None = None, keys: int | None = KEYS_LISTED
    ) -> tuple[list[Summary], str | None]:
        heads, following = self._store.incidents.page(wanted, limit, after)
        return self._summaries(heads, keys), following

    def summary(self, reference: str, keys: int | None = None) -> Summary:
        """For one that was merged, that of the incident which has it now."""
        return self._summaries([self._store.incidents.head_of(reference)], keys)[0]

    def detail(self, reference: str) -> Detail:
        head = self._store.incidents.find(self._store.incidents.head_of(reference))
        [summary] = self._summaries([head.id], None)
        own = [head.id, *(each.id for each in summary.merged)]
        causes = [summary.cause, *(cause for each in summary.corrections for cause in each.causes)]
        earlier = self._earlier(causes, head.suspect, summary.start, [head.id, *(each.id for each in summary.together)])
        return Detail(**vars(summary), history=self._store.incidents.events(own), earlier=earlier)

    def before(self, incident: Incident, start: datetime) -> list[Summary]:
        """For an incident of a run, which may be a stored one too: those like it that were over when it began."""
        found = self._earlier([incident.cause], suspect_of(incident.culprit, incident.keys), start, ())
        return [each for each in found if each.end and each.end <= start]

    def _earlier(
        self, causes: Iterable[str | None], suspect: str | None, start: datetime, present: Collection[str]
    ) -> list[Summary]:
        heads = self._store.incidents.earlier([*filter(None, causes)], suspect, start, MOST_EARLIER + len(present))
        return self._summaries([each for each in heads if each not in present][:MOST_EARLIER], KEYS_LISTED)

    def _summaries(self, heads: Sequence[str], keys: int | None) -> list[Summary]:
        parts: defaultdict[str, list[LiveIncident]] = defaultdict(list)
        with self._store.engine.connect() as connection:
            for incident in read_merged(connection, heads):
                parts[incident.head].insert(0 if incident.id == incident.head else len(parts[incident.head]), incident)
            together = {head: read_same_suspect(connection, own[0]) for head, own in parts.items()}
        kept = {each.id: each.head for own in parts.values() for each in own if each.is_kept}
        notes: defaultdict[str, list[Event]] = defaultdict(list)
        for event in (each for each in self._store.incidents.events(kept) if each.note):
            notes[kept[event.incident]].append(event)
        return [_summary(parts[head], together[head], notes[head], keys) for head in heads if head in parts]


def worst_first(incidents: Sequence[Summary]) -> list[Summary]:
    """Impacts in different units can't be compared, so each counts as a share of the worst in its unit."""
    worst: defaultdict[str, float] = defaultdict(float)
    for each in incidents:
        worst[each.impact_unit] = max(worst[each.impact_unit], each.impact or 0)
    return sorted(
        incidents,
        key=lambda each: (each.impact is None, -(each.impact or 0) / (worst[each.impact_unit] or 1), -each.key_count),
    )


def corrections_of(members: Mapping[str, Member]) -> list[Corrected]:
    found: dict[datetime, tuple[Correction, list[str]]] = {}
    for key, member in members.items():
        if member.correction:
            found.setdefault(member.correction.at, (member.correction, []))[1].append(key)
    return [Corrected(keys, each.causes, each.actor, each.at, each.note) for each, keys in found.values()]


def worst_keys(members: Mapping[str, Member]) -> list[str]:
    return sorted(members, key=lambda key: (-(members[key].impact or 0), key))


def other(incident: LiveIncident) -> Other:
    return Other(incident.id, incident.runbook, incident.trouble.cause, len(incident.members))


def _summary(parts: list[LiveIncident], together: list[LiveIncident], notes: list[Event], most: int | None) -> Summary:
    head, trouble = parts[0], parts[0].trouble
    members = {key: member for each in reversed(parts) for key, member in each.members.items()}
    alerting = {key for each in parts for key in each.alerting}
    is_open, keys = any(not each.ending for each in parts), worst_keys(members)[:most]
    # Impacts in another unit don't add up.
    impacts = {
        key: member.impact
        for each in parts
        if each.impact_unit == head.impact_unit
        for key, member in each.members.items()
    }
    return Summary(
        head.id,
        head.runbook,
        "open" if is_open else "closed",
        trouble.cause,
        trouble.culprit,
        keys,
        len(members),
        [key for key in keys if key in alerting],
        len(alerting),
        min(each.start for each in parts),
        None if is_open else max(each.end or each.seen_at for each in parts),
        max(each.seen_at for each in parts),
        head.run,
        None if is_open else head.ending,
        total(impacts.values()),
        head.impact_unit,
        head.owner,
        head.action,
        trouble.unexplained,
        trouble.lead,
        head.figures,
        head.key,
        head.language,
        head.taken_by,
        corrections_of(members),
        notes,
        [*map(other, parts[1:])],
        [*map(other, together)],
    )

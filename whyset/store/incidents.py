"""Live incidents and their histories. Whoever changes one first locks its runbook, as for its keys."""

import hashlib
import re
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Engine,
    ForeignKey,
    Index,
    Integer,
    Row,
    Select,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from whyset.common.errors import InputError, NotFoundError
from whyset.common.serial import from_json, to_json
from whyset.common.times import Window
from whyset.i18n import Language
from whyset.rules.incidents import total
from whyset.rules.result import Correction
from whyset.store.schema import Moment, metadata, next_of, older_than, upsert

State = Literal["open", "closed"]
Ending = Literal["recovered", "resolved", "unwatched", "moved", "by hand"]
"""The data shows that it is over; its alerts' sender says so; nothing looks at it any more; its keys have another
cause now; or a person closed it."""
EventKind = Literal[
    "opened",
    "grew",
    "shrank",
    "changed",
    "reopened",
    "closed",
    "taken",
    "released",
    "noted",
    "corrected",
    "merged",
    "split",
    "investigated",
]
MarkKind = Literal["key", "culprit", "cause", "owner", "suspect", "corrected", "kept"]

_KEYS_AN_EVENT = 100
_BATCH = 500

incidents = Table(
    "incidents",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("runbook", String(100), nullable=False),
    # The incident that it was merged into, or else itself.
    Column("head", String(32), nullable=False, index=True),
    Column("is_open", Boolean, nullable=False),
    Column("is_followed", Boolean, nullable=False),
    Column("start", Moment, nullable=False),
    Column("until", Moment, nullable=False, index=True),
    Column("due_at", Moment, index=True),
    Column("body", Text, nullable=False),
    Index(None, "runbook", "is_followed"),
    Index(None, "start", "number"),
    sqlite_autoincrement=True,
)

# What an incident can be found by. Hashes, since a key may be too long for an index, or hold a NUL.
incident_marks = Table(
    "incident_marks",
    metadata,
    Column("mark", String(32), primary_key=True),
    Column("incident", ForeignKey("incidents.id", ondelete="CASCADE"), primary_key=True, index=True),
)

incident_events = Table(
    "incident_events",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("incident", ForeignKey("incidents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,
)


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Trouble:
    cause: str | None
    culprit: dict[str, str] = field(default_factory=dict)
    unexplained: bool = False
    lead: dict[str, str] = field(default_factory=dict)


@dataclass
class Member:
    since: datetime
    seen_at: datetime
    """The end of the last window in which it had the incident's cause."""
    causes: list[str | None] = field(default_factory=list)
    """All that it has had in this incident."""
    impact: float | None = None
    """At its worst."""
    ending: Ending | None = None
    correction: Correction | None = None


@dataclass(frozen=True)
class Heard:
    """The last that a destination was told of an incident."""

    at: datetime
    delivery: str
    trouble: Trouble
    keys: int
    flapping: bool = False
    no_data: bool = False


@dataclass(frozen=True)
class Event:
    incident: str
    kind: EventKind
    at: datetime
    """For a run's, the end of its window."""
    actor: str = ""
    run: str | None = None
    note: str = ""
    keys: list[str] = field(default_factory=list)
    """The first 100."""
    key_count: int = 0
    cause: str | None = None
    culprit: dict[str, str] = field(default_factory=dict)
    ending: Ending | None = None
    other: str | None = None
    """The other incident of a merge or a split."""


@dataclass(eq=False)
class LiveIncident:
    runbook: str
    trouble: Trouble
    start: datetime
    seen_at: datetime
    window: timedelta
    run: str
    """The latest that saw it."""
    key: str = "key"
    language: Language = "en"
    impact_unit: str = ""
    owner: str | None = None
    action: str | None = None
    figures: list[str] = field(default_factory=list)
    members: dict[str, Member] = field(default_factory=dict)
    end: datetime | None = None
    ending: Ending | None = None
    taken_by: str | None = None
    is_split: bool = False
    """A person made it of another's keys, so it takes no new ones."""
    is_kept: bool = False
    """A person has written on it, so it outlives the retention."""
    flapped_at: datetime | None = None
    heard: dict[str, Heard] = field(default_factory=dict)
    due_at: datetime | None = None
    """When news that was held back is to be told."""
    id: str = field(default_factory=new_id)
    head: str = ""
    unsaved: list[Event] = field(default_factory=list)

    @property
    def alerting(self) -> list[str]:
        return [key for key, member in self.members.items() if not member.ending]

    @property
    def impact(self) -> float | None:
        return total(each.impact for each in self.members.values())

    @property
    def suspect(self) -> str | None:
        return suspect_of(self.trouble.culprit, self.members)

    def record(self, kind: EventKind, at: datetime, keys: Sequence[str] = (), **about: Any) -> None:
        self.unsaved.append(Event(self.id, kind, at, keys=[*keys[:_KEYS_AN_EVENT]], key_count=len(keys), **about))


@dataclass(frozen=True)
class Wanted:
    """Which incidents to list. One that others were merged into fits if any of them does."""

    state: State | None = None
    runbook: str | None = None
    cause: str | None = None
    culprit: str | None = None
    owner: str | None = None
    key: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def suspect_of(culprit: Mapping[str, str], keys: Collection[str]) -> str | None:
    """Equal for one culprit, whether a runbook calls it a parent or a POP. With none, a lone key is its own suspect."""
    if not culprit:
        return next(iter(keys)) if len(keys) == 1 else None
    # A bare number says nothing without its name.
    return " & ".join(sorted(f"{name}={value}" if value.isdigit() else value for name, value in culprit.items()))


def read_followed(connection: Connection, runbook: str, near: Window | None = None) -> list[LiveIncident]:
    """Those that have keys or news left, and the others that touch `near`. Oldest first."""
    wanted: ColumnElement[bool] = incidents.c.is_followed
    if near:
        wanted = wanted | ((incidents.c.until >= near.start) & (incidents.c.start <= near.end))
    return _read(connection, select(incidents).where(incidents.c.runbook == runbook, wanted).order_by("number"))


def read_merged(connection: Connection, heads: Collection[str]) -> list[LiveIncident]:
    """These incidents, and those that were merged into them."""
    return _read(connection, select(incidents).where(incidents.c.head.in_(heads)).order_by("number"))


def read_same_suspect(connection: Connection, incident: LiveIncident) -> list[LiveIncident]:
    """The others that blame the same thing at the same time."""
    if incident.suspect is None:
        return []
    during = _during(incident.start, incident.end or datetime.now(UTC) + incident.window)
    query = select(incidents).where(_marked("suspect", incident.suspect), during, incidents.c.id != incident.id)
    found = _read(connection, query.order_by("number").limit(50))
    return [each for each in found if each.head != incident.head]


def write_incidents(connection: Connection, changed: Iterable[LiveIncident]) -> None:
    for incident in changed:
        events, incident.unsaved = incident.unsaved, []
        incident.head = incident.head or incident.id
        row = {
            "is_open": incident.ending is None,
            "is_followed": bool(incident.alerting or incident.due_at),
            "start": incident.start,
            "until": incident.end or incident.seen_at,
            "due_at": incident.due_at,
            "body": to_json(incident),
        }
        added = upsert(connection, incidents).values(
            id=incident.id, runbook=incident.runbook, head=incident.head, **row
        )
        connection.execute(added.on_conflict_do_update(index_elements=["id"], set_=row))
        if events:
            connection.execute(
                insert(incident_events), [{"incident": incident.id, "body": to_json(each)} for each in events]
            )
            _write_marks(connection, incident)


def set_head(connection: Connection, ids: Collection[str], head: str) -> None:
    connection.execute(update(incidents).where(incidents.c.id.in_(ids)).values(head=head))


def _write_marks(connection: Connection, incident: LiveIncident) -> None:
    own = incident_marks.c.incident == incident.id
    old = set(connection.scalars(select(incident_marks.c.mark).where(own)))
    new = {_mark(kind, text) for kind, text in _marks_of(incident) if text is not None}
    gone = sorted(old - new)
    for first in range(0, len(gone), _BATCH):
        connection.execute(delete(incident_marks).where(own, incident_marks.c.mark.in_(gone[first : first + _BATCH])))
    if added := [{"mark": mark, "incident": incident.id} for mark in new - old]:
        connection.execute(insert(incident_marks), added)


def _marks_of(incident: LiveIncident) -> Iterator[tuple[MarkKind, str | None]]:
    yield from (("cause", incident.trouble.cause), ("owner", incident.owner), ("suspect", incident.suspect))
    yield "kept", "" if incident.is_kept else None
    for name, value in incident.trouble.culprit.items():
        yield from (("culprit", value), ("culprit", f"{name}={value}"))
    for key, member in incident.members.items():
        yield "key", key
        if member.correction:
            yield "corrected", ""
            yield from (("cause", cause) for cause in member.correction.causes)


def _mark(kind: MarkKind, text: str) -> str:
    folded = text if kind in ("key", "suspect") else text.strip().casefold()
    return hashlib.sha256(f"{kind} {folded}".encode(errors="replace")).hexdigest()[:32]


def _marked(kind: MarkKind, *texts: str) -> ColumnElement[bool]:
    marks = [_mark(kind, text) for text in texts]
    return incidents.c.id.in_(select(incident_marks.c.incident).where(incident_marks.c.mark.in_(marks)))


def _during(since: datetime | None, until: datetime | None) -> ColumnElement[bool]:
    begun = incidents.c.start < until if until else incidents.c.start.is_not(None)
    return begun & (incidents.c.is_open | (incidents.c.until > since)) if since else begun


def _row_of(connection: Connection, reference: str) -> Row[str, str]:
    query = select(incidents.c.id, incidents.c.head).order_by(incidents.c.start.desc(), incidents.c.number.desc())
    if reference != "last":
        query = query.where(incidents.c.id >= reference, incidents.c.id < reference + "g")
    is_sound = re.fullmatch("[0-9a-f]+|last", reference)
    found = connection.execute(query.limit(1 if reference == "last" else 2)).all() if is_sound else []
    if not found:
        raise NotFoundError(f"There is no incident “{reference[:100]}”. `whyset incidents` lists them.")
    if len(found) > 1:
        raise InputError(f"Several incidents start with “{reference}”. Give more of the id.")
    return found[0]


def _read(connection: Connection, query: Select[Any]) -> list[LiveIncident]:
    found = []
    for row in connection.execute(query):
        found.append(incident := from_json(LiveIncident, row.body))
        incident.head = row.head
    return found


class Incidents:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def find(self, reference: str) -> LiveIncident:
        """By its id, the start of its id, or `last`."""
        with self._engine.connect() as connection:
            return _read(connection, select(incidents).filter_by(id=_row_of(connection, reference).id))[0]

    def head_of(self, reference: str) -> str:
        """The id of the incident that it was merged into, or else its own."""
        with self._engine.connect() as connection:
            return str(_row_of(connection, reference).head)

    def page(self, wanted: Wanted, limit: int, after: str | None = None) -> tuple[list[str], str | None]:
        """The ids of those that were not merged into another, the latest to start first; and the next `after`."""
        texts: dict[MarkKind, str | None] = {
            "cause": wanted.cause,
            "culprit": wanted.culprit,
            "owner": wanted.owner,
            "key": wanted.key,
        }
        tests = [_marked(kind, text) for kind, text in texts.items() if text]
        if name := wanted.runbook:
            if "\0" in name:
                return [], None
            tests.append((incidents.c.runbook == name) | incidents.c.runbook.startswith(f"{name}@", autoescape=True))
        if wanted.since or wanted.until:
            tests.append(_during(wanted.since, wanted.until))
        heads = incidents.alias()
        query = select(heads.c.id, heads.c.start, heads.c.number).where(heads.c.id == heads.c.head)
        if tests:
            query = query.where(heads.c.id.in_(select(incidents.c.head).where(*tests)))
        if wanted.state:
            is_open = heads.c.id.in_(select(incidents.c.head).where(incidents.c.is_open))
            query = query.where(is_open if wanted.state == "open" else ~is_open)
        if after is not None:
            query = query.where(older_than(after, heads.c.start, heads.c.number))
        with self._engine.connect() as connection:
            rows = connection.execute(
                query.order_by(heads.c.start.desc(), heads.c.number.desc()).limit(limit + 1)
            ).all()
        return [row.id for row in rows[:limit]], next_of(*rows[limit - 1][1:]) if rows[limit:] else None

    def earlier(self, causes: Collection[str], suspect: str | None, before: datetime, limit: int) -> list[str]:
        """Those with this culprit, and then those with one of these causes. Of each, the latest first."""
        query = select(incidents.c.head).where(incidents.c.start < before).order_by(incidents.c.start.desc())
        tests = [*([_marked("suspect", suspect)] if suspect else []), _marked("cause", *causes)]
        with self._engine.connect() as connection:
            found = [head for test in tests for head in connection.scalars(query.where(test).limit(limit))]
        return list(dict.fromkeys(found))[:limit]

    def events(self, ids: Collection[str]) -> list[Event]:
        """Oldest first."""
        query = select(incident_events.c.body).where(incident_events.c.incident.in_(ids)).order_by("number")
        with self._engine.connect() as connection:
            return [from_json(Event, body) for body in connection.scalars(query)]

    def corrections(self, runbook: str, window: Window) -> Iterator[tuple[str, Correction]]:
        """Of the keys that an incident held at some time in the window."""
        during = _during(window.start, window.end)
        query = select(incidents).where(incidents.c.runbook == runbook, _marked("corrected", ""), during)
        with self._engine.connect() as connection:
            found = _read(connection, query)
        for key, member in (item for incident in found for item in incident.members.items()):
            if member.correction and member.since < window.end and (not member.ending or member.seen_at > window.start):
                yield key, member.correction

    def runbooks_with_news(self, now: datetime) -> list[str]:
        with self._engine.connect() as connection:
            return list(connection.scalars(select(incidents.c.runbook).where(incidents.c.due_at <= now).distinct()))

    def prune(self, before: datetime) -> None:
        """Those that were merged go together, once nothing has looked at any of them since then."""
        needed = select(incidents.c.head).where((incidents.c.until >= before) | _marked("kept", ""))
        old = select(incidents.c.id).where(incidents.c.head.not_in(needed)).limit(_BATCH)
        while True:
            with self._engine.begin() as connection:
                if not (batch := connection.scalars(old).all()):
                    return
                connection.execute(delete(incidents).where(incidents.c.id.in_(batch)))

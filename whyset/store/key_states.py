"""What unattended runs last found for each key, and what each destination has been told of it."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Boolean, Column, Connection, Engine, String, Table, Text, delete, select, update

from whyset.common.errors import ConflictError, NotFoundError
from whyset.common.serial import from_json, to_json
from whyset.rules.result import Correction
from whyset.store.schema import Moment, metadata, upsert

_BATCH = 1_000

runbook_states = Table(
    "runbook_states", metadata, Column("runbook", String(100), primary_key=True), Column("body", Text, nullable=False)
)

key_states = Table(
    "key_states",
    metadata,
    # A hash, since a key may be too long for an index, or hold a NUL.
    Column("id", String(64), primary_key=True),
    Column("runbook", String(100), nullable=False, index=True),
    Column("open", Boolean, nullable=False),
    Column("seen_at", Moment, nullable=False),
    Column("body", Text, nullable=False),
)


@dataclass(frozen=True, order=True)
class Sighting:
    """A run's place in time: the end of its window, then its number."""

    at: datetime
    number: int
    run: str


@dataclass(frozen=True)
class Advice:
    owner: str | None = None
    action: str | None = None


@dataclass(frozen=True)
class Acknowledgement:
    actor: str
    note: str
    at: datetime
    causes: list[str]


@dataclass(frozen=True)
class Told:
    """The last that a destination heard of a key."""

    causes: list[str]
    delivery: str
    flapping: bool = False
    no_data: bool = False


@dataclass
class KeyState:
    runbook: str
    key: str
    seen: Sighting
    since: datetime
    alerting: bool = False
    causes: dict[str, Advice] = field(default_factory=dict)
    """They include any that were found before and can't be confirmed now, which are also in `possible`."""
    possible: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    unexplained: bool = False
    impact: float | None = None
    not_reproduced_at: datetime | None = None
    changes: list[datetime] = field(default_factory=list)
    flapping: bool = False
    acknowledged: Acknowledgement | None = None
    told: dict[str, Told] = field(default_factory=dict)
    correction: Correction | None = None
    no_data: str = ""
    """The gap in its rows, while it has one. It stays as it was last seen until they are back."""

    @property
    def wrong(self) -> bool:
        return self.alerting or self.flapping or self.not_reproduced_at is not None or bool(self.no_data)


@dataclass
class Failure:
    """A schedule's runs, or a runbook's runs on alerts, are failing."""

    since: datetime
    last: Sighting
    reason: str
    told_at: datetime | None = None
    working: bool = False
    """A later run succeeded, but too recently to call the failure over."""


@dataclass
class StaleTag:
    """A tag that was unknown when it was last needed. A run that doesn't need it proves nothing."""

    since: datetime
    last: Sighting
    reason: str
    taken_by: str | None = None


@dataclass
class RunbookState:
    looks: dict[str, Sighting] = field(default_factory=dict)
    """For each set of keys, the newest complete run. It overrules a run of an earlier window that ends late."""
    failures: dict[str, Failure] = field(default_factory=dict)
    stale: dict[str, StaleTag] = field(default_factory=dict)


def tracked_as(runbook: str, params: Mapping[str, object]) -> str:
    """Runs with other thresholds disagree on which keys alert, so their keys are kept apart, as a variant's are."""
    name = f"{runbook}@{','.join(f'{name}={params[name]}' for name in sorted(params))}" if params else runbook
    return name if len(name) <= 100 else f"{name[:91]}…{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def lock_runbook(connection: Connection, runbook: str) -> RunbookState:
    """Whoever changes a runbook's keys does this first. The write holds others off until the transaction ends."""
    statement = upsert(connection, runbook_states).values(runbook=runbook, body="{}")
    locked = statement.on_conflict_do_update(index_elements=["runbook"], set_={"runbook": runbook})
    return from_json(RunbookState, connection.execute(locked.returning(runbook_states.c.body)).scalar_one())


def write_runbook(connection: Connection, runbook: str, state: RunbookState) -> None:
    connection.execute(update(runbook_states).where(runbook_states.c.runbook == runbook).values(body=to_json(state)))


def read_keys(connection: Connection, runbook: str, seen_since: datetime) -> dict[str, KeyState]:
    """The keys of which there is still something to say, and those seen lately."""
    query = select(key_states.c.body).where(
        key_states.c.runbook == runbook, key_states.c.open | (key_states.c.seen_at >= seen_since)
    )
    return {state.key: state for state in (from_json(KeyState, body) for body in connection.scalars(query))}


def read_these_keys(connection: Connection, runbook: str, keys: Iterable[str]) -> dict[str, KeyState]:
    ids, found = [_id(runbook, key) for key in keys], dict[str, KeyState]()
    for first in range(0, len(ids), _BATCH):
        bodies = connection.scalars(select(key_states.c.body).where(key_states.c.id.in_(ids[first : first + _BATCH])))
        found |= {state.key: state for state in (from_json(KeyState, body) for body in bodies)}
    return found


def write_keys(connection: Connection, states: Iterable[KeyState]) -> None:
    rows = [
        {
            "id": _id(state.runbook, state.key),
            "runbook": state.runbook,
            "open": state.wrong or bool(state.told),
            "seen_at": state.seen.at,
            "body": to_json(state),
        }
        for state in states
    ]
    if rows:
        statement = upsert(connection, key_states)
        changed = {name: statement.excluded[name] for name in ("open", "seen_at", "body")}
        connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=changed), rows)


class KeyStates:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def wrong_now(self, runbook: str | None = None) -> list[KeyState]:
        """By runbook, and worst impact first."""
        query = select(key_states.c.body).where(key_states.c.open)
        with self._engine.connect() as connection:
            bodies = connection.scalars(query.where(key_states.c.runbook == runbook) if runbook else query).all()
        states = (state for body in bodies if (state := from_json(KeyState, body)).wrong)
        return sorted(states, key=lambda state: (state.runbook, -(state.impact or 0), state.key))

    def failures(self) -> list[tuple[str, Failure]]:
        return [(name, each) for name, book in self._books() for each in book.failures.values() if not each.working]

    def stale_tags(self) -> list[tuple[str, str, StaleTag]]:
        """Each after its runbook and its name."""
        return [(name, tag, each) for name, book in self._books() for tag, each in book.stale.items()]

    def take_stale_tag(self, runbook: str, tag: str, actor: str | None) -> None:
        with self._engine.begin() as connection:
            if tag not in (book := lock_runbook(connection, runbook)).stale:
                raise NotFoundError(f"{tag} of {runbook} is not stale any more.")
            book.stale[tag].taken_by = actor
            write_runbook(connection, runbook, book)

    def acknowledge(
        self, runbook: str, keys: list[str], actor: str, note: str, now: datetime, *, take_over: bool = False
    ) -> list[KeyState]:
        """All of the keys or none. With no note, the one before stays."""
        with self._engine.begin() as connection:
            states = self._locked(connection, runbook, keys)
            for state in states:
                if not state.wrong:
                    raise ConflictError(f"keys: “{state.key}” has recovered, so there is nothing to acknowledge.")
                if (before := state.acknowledged) and before.actor != actor and not take_over:
                    raise ConflictError(
                        f"keys: {before.actor} has taken “{state.key}”. To take it over, set `replace`."
                    )
                state.acknowledged = Acknowledgement(
                    actor, note or (before.note if before else ""), now, list(state.causes)
                )
            write_keys(connection, states)
        return states

    def unacknowledge(self, runbook: str, key: str) -> None:
        with self._engine.begin() as connection:
            [state] = self._locked(connection, runbook, [key])
            state.acknowledged = None
            write_keys(connection, [state])

    def prune(self, before: datetime) -> None:
        """Forgets keys and failures that no run has looked at since then."""
        with self._engine.connect() as connection:
            runbooks = connection.scalars(select(runbook_states.c.runbook)).all()
        for runbook in runbooks:
            with self._engine.begin() as connection:
                state = lock_runbook(connection, runbook)
                state.looks = {scope: look for scope, look in state.looks.items() if look.at >= before}
                state.failures = {source: each for source, each in state.failures.items() if each.last.at >= before}
                state.stale = {tag: each for tag, each in state.stale.items() if each.last.at >= before}
                write_runbook(connection, runbook, state)
                old = delete(key_states).where(key_states.c.runbook == runbook, key_states.c.seen_at < before)
                connection.execute(old)

    def _books(self) -> list[tuple[str, RunbookState]]:
        with self._engine.connect() as connection:
            rows = connection.execute(select(runbook_states).order_by(runbook_states.c.runbook)).all()
        return [(runbook, from_json(RunbookState, body)) for runbook, body in rows]

    @staticmethod
    def _locked(connection: Connection, runbook: str, keys: list[str]) -> list[KeyState]:
        lock_runbook(connection, runbook)
        states = read_these_keys(connection, runbook, keys)
        if missing := [key for key in keys if key not in states]:
            raise NotFoundError(f"keys: no schedule or alert of {runbook} has found “{missing[0]}”.")
        return list(states.values())


def _id(runbook: str, key: str) -> str:
    return hashlib.sha256(f"{runbook}\0{key}".encode()).hexdigest()

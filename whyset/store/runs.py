"""Runs: what each was asked, the steps it took, the facts it found and its result."""

import secrets
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Engine,
    Executable,
    ForeignKey,
    Index,
    Integer,
    Row,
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
from whyset.common.steps import Step
from whyset.common.times import Window
from whyset.rules.facts import Fact
from whyset.rules.incidents import incidents_of
from whyset.rules.result import Result, Status
from whyset.store.schema import EPOCH, Moment, metadata, next_of, older_than

RunState = Literal["queued", "running", "done", "cancelled"]
Trigger = Literal["cli", "python", "api", "mcp", "question", "schedule", "alert", "report"]


runs = Table(
    "runs",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("runbook", String(100), nullable=False),
    Column("version", ForeignKey("versions.version"), nullable=False),
    Column("request", Text, nullable=False),
    Column("state", String(16), nullable=False),
    Column("status", String(16)),
    Column("key_count", Integer),
    Column("unexplained_count", Integer),
    Column("created_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("trigger", String(16), nullable=False),
    Column("actor", Text, nullable=False),
    Column("schedule_id", String(32)),
    Column("slot", Moment),
    Column("due_at", Moment),
    Column("variant", Text),
    Index(None, "runbook", "number"),
    Index(None, "schedule_id", "slot", unique=True),
    Index(None, "created_at", "number"),
    *(Index(None, name, "created_at", "number") for name in ("runbook", "status", "state", "trigger", "schedule_id")),
    sqlite_autoincrement=True,
)


def _part_of_a_run(name: str, *key: Column[Any]) -> Table:
    run_id: Column[str] = Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, run_id, *key, Column("body", Text, nullable=False))


steps = _part_of_a_run("steps", Column("number", Integer, primary_key=True, autoincrement=False))
facts = _part_of_a_run("facts", Column("name", Text, primary_key=True))
results = _part_of_a_run("results")
windows = _part_of_a_run("windows", Column("start", Moment, primary_key=True))

# A row for each unfinished run. `Jobs` works it.
jobs = Table(
    "jobs",
    metadata,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("window", String(80), nullable=False, index=True),
    Column("draft", Boolean, nullable=False),
    # When a worker may take it: the time that it is due, or the end of its holder's lease.
    Column("ready_at", Moment, nullable=False, index=True),
    Column("token", String(32)),
    Column("attempts", Integer, nullable=False),
    Column("retries", Integer, nullable=False),
    Column("usage", Text, nullable=False),
    # Of the jobs that are ready, the one with the earliest turn goes first.
    Column("turn", Moment),
)


@dataclass(frozen=True)
class Alerted:
    """What the alerts that started a run said."""

    keys: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    """The values of labels that all of them carry. Those that name a dimension become filters."""
    truncated: int = 0
    """How many alerts their sender left out."""
    names: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """About labels that could not become filters."""
    is_again: bool = False
    """They have had a run before, and are still firing."""
    earlier: list[str] = field(default_factory=list)
    """The keys that those runs found, or could not reproduce."""


@dataclass(frozen=True)
class Request:
    """What a run is asked, besides its runbook."""

    start: datetime
    end: datetime
    where: dict[str, list[str]] = field(default_factory=dict)
    """Keep the keys that have one of the values, in each of these dimensions."""
    exclude: dict[str, list[str]] = field(default_factory=dict)
    unattended: bool = False
    """Started by a schedule or an alert, so nothing that a model writes may be used unapproved."""
    grouping: Literal["code", "model"] = "code"
    summary: bool = False
    alerted: Alerted | None = None
    rerun_of: str | None = None
    is_latest: bool = False
    """No time was given, so the window may move back to where late data has come."""
    params: dict[str, str] = field(default_factory=dict)
    """In place of the runbook's own values."""
    search: timedelta | None = None
    """The length of the windows in which the period is searched. None if it is one window."""
    investigate: bool | None = None
    """Whether a model goes on from the leads. None leaves that to the runbook."""

    @property
    def window(self) -> Window:
        return Window(self.start, self.end)


@dataclass(frozen=True)
class StoredWindow:
    """One of a search's, in which something alerted."""

    result: Result
    facts: dict[str, Fact]


@dataclass(frozen=True)
class Run:
    number: int
    id: str
    runbook: str
    version: str
    request: Request
    state: RunState
    status: Status | None
    key_count: int | None
    unexplained_count: int | None
    created_at: datetime
    finished_at: datetime | None
    trigger: Trigger = "cli"
    actor: str = ""
    schedule_id: str | None = None
    slot: datetime | None = None
    due_at: datetime | None = None
    """A worker doesn't start it before this, so that late data can arrive."""
    variant: str | None = None
    """Whose own prompt it ran, in place of the runbook's rules."""

    @property
    def is_attended(self) -> bool:
        """Its caller waits for it and conducts it, with the caller's own settings. No worker ever takes it."""
        return self.due_at is None


class Runs:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add_step(self, run_id: str, step: Step) -> None:
        """To a run that is done. One under way is written only through its job."""
        with self._engine.begin() as connection:
            connection.execute(insert(steps), {"run_id": run_id, "number": step.number, "body": to_json(step)})

    def find(self, reference: str) -> Run:
        """By its id, the start of its id, or `last`."""
        query = select(runs).order_by(runs.c.number.desc()).limit(1 if reference == "last" else 2)
        if reference != "last":
            # Ids are hexadecimal, so this range holds just those with the prefix, and uses the index.
            query = query.where(runs.c.id >= reference, runs.c.id < reference + "g")
        found = self._read(query) if reference.isalnum() else []
        if not found:
            raise NotFoundError(f"There is no run “{reference}”. `whyset runs` lists them.")
        if len(found) > 1:
            raise InputError(f"Several runs start with “{reference}”. Give more of the id.")
        return found[0]

    def latest(self, limit: int, runbook: str | None = None) -> list[Run]:
        return self.page(limit, runbook=runbook or None)[0]

    def page(
        self,
        limit: int,
        after: str | None = None,
        *,
        runbook: str | None = None,
        status: Status | None = None,
        state: RunState | None = None,
        trigger: Trigger | None = None,
        schedule_id: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> tuple[list[Run], str | None]:
        """Newest first, with the `after` of the next page. `since` and `until` bound the time of creation."""
        wanted = {"runbook": runbook, "status": status, "state": state, "trigger": trigger, "schedule_id": schedule_id}
        if any("\0" in value for value in wanted.values() if value):
            return [], None
        if runbook and "@" in runbook:
            wanted["runbook"], _, wanted["variant"] = runbook.partition("@")
        query = select(runs).filter_by(**{name: value for name, value in wanted.items() if value is not None})
        if since:
            query = query.where(runs.c.created_at >= max(since, EPOCH))
        if until:
            query = query.where(runs.c.created_at < max(until, EPOCH))
        if after is not None:
            query = query.where(older_than(after, runs.c.created_at, runs.c.number))
        found = self._read(query.order_by(runs.c.created_at.desc(), runs.c.number.desc()).limit(limit + 1))
        items = found[:limit]
        return items, next_of(items[-1].created_at, items[-1].number) if found[limit:] else None

    def watched(self, runbook: str, period: Window) -> list[Window]:
        """The windows in which a schedule has judged all of the runbook's keys, by its own thresholds."""
        query = select(runs.c.request).filter_by(runbook=runbook, variant=None, trigger="schedule")
        query = query.where(runs.c.created_at >= period.start, runs.c.slot > period.start, runs.c.slot <= period.end)
        with self._engine.connect() as connection:
            texts = connection.scalars(query.where(runs.c.status.in_(("normal", "diagnosed"))))
            asked = [from_json(Request, text) for text in texts]
        return [each.window for each in asked if not (each.where or each.exclude or each.params)]

    def steps(self, run_id: str, after: int = 0) -> list[Step]:
        query = select(steps.c.body).where(steps.c.run_id == run_id, steps.c.number > after).order_by(steps.c.number)
        with self._engine.connect() as connection:
            return [from_json(Step, body) for body in connection.scalars(query)]

    def facts(self, run_id: str) -> dict[str, Fact]:
        with self._engine.connect() as connection:
            rows = connection.execute(select(facts.c.name, facts.c.body).where(facts.c.run_id == run_id))
            return {name: from_json(Fact, body) for name, body in rows}

    def window(self, run_id: str, start: datetime) -> StoredWindow:
        with self._engine.connect() as connection:
            body = connection.execute(select(windows.c.body).filter_by(run_id=run_id, start=start)).scalar_one()
        return from_json(StoredWindow, body)

    def windows(self, run_id: str) -> Iterator[StoredWindow]:
        """In order of time, and one at a time: there may be thousands."""
        with self._engine.connect() as connection:
            starts = connection.scalars(select(windows.c.start).filter_by(run_id=run_id).order_by("start")).all()
        return (self.window(run_id, start) for start in starts)

    def result(self, run_id: str) -> Result | None:
        with self._engine.connect() as connection:
            body = connection.scalar(select(results.c.body).where(results.c.run_id == run_id))
        if not body:
            return None
        result = from_json(Result, body)
        # 0.1.0 stored none.
        result.incidents = result.incidents or incidents_of(result)
        return result

    def _read(self, query: Executable) -> list[Run]:
        """Nothing resumes a run whose caller held it, so whoever finds that the caller has died cancels it."""
        with self._engine.connect() as connection:
            held = select(jobs.c.run_id).where(jobs.c.ready_at > datetime.now(UTC))
            found = [run_from(row) for row in connection.execute(query)]
            attended = {run.id for run in found if run.is_attended and not run.finished_at}
            abandoned = attended and attended.difference(connection.scalars(held.where(jobs.c.run_id.in_(attended))))
        for run_id in abandoned:
            with self._engine.begin() as connection:
                record_cancellation(connection, run_id)
        return self._read(query) if abandoned else found


def insert_run(
    connection: Connection, runbook: str, version: str, request: Request, actor: str, **columns: object
) -> Run:
    row = {"id": secrets.token_hex(6), "runbook": runbook, "version": version, "request": to_json(request)}
    created = insert(runs).values(**row, **columns, actor=actor.replace("\0", ""), created_at=datetime.now(UTC))
    return run_from(connection.execute(created.returning(runs)).one())


def record_result(connection: Connection, run_id: str, result: Result) -> Run:
    summary = {
        "status": result.status,
        "key_count": len(result.verdicts),
        "unexplained_count": sum(verdict.unexplained for verdict in result.verdicts.values()),
        "finished_at": datetime.now(UTC),
    }
    connection.execute(insert(results), {"run_id": run_id, "body": to_json(result)})
    finished = update(runs).where(runs.c.id == run_id).values(state="done", **summary)
    return run_from(connection.execute(finished.returning(runs)).one())


def record_cancellation(connection: Connection, run_id: str) -> None:
    connection.execute(delete(jobs).where(jobs.c.run_id == run_id))
    unfinished = update(runs).where(runs.c.id == run_id, runs.c.finished_at.is_(None))
    connection.execute(unfinished.values(state="cancelled", finished_at=datetime.now(UTC)))


def read_runs(connection: Connection, ids: Collection[str]) -> list[Run]:
    return [run_from(row) for row in connection.execute(select(runs).where(runs.c.id.in_(ids)))]


def run_from(row: Row[Any]) -> Run:
    return Run(**{**row._asdict(), "request": from_json(Request, row.request)})

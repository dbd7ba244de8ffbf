"""Runs: what each was asked, the steps it took, the facts it found and its result."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import Column, Engine, ForeignKey, Index, Integer, Row, String, Table, Text, insert, select, update

from whyset.errors import InputError, NotFoundError
from whyset.rules.facts import Fact
from whyset.rules.result import Result, Status
from whyset.serial import from_json, to_json
from whyset.steps import Step
from whyset.store.schema import Moment, metadata

RunState = Literal["queued", "running", "done", "cancelled"]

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
    Index(None, "runbook", "number"),
    sqlite_autoincrement=True,
)


def _part_of_a_run(name: str, *key: Column[Any]) -> Table:
    run_id: Column[str] = Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, run_id, *key, Column("body", Text, nullable=False))


steps = _part_of_a_run("steps", Column("number", Integer, primary_key=True, autoincrement=False))
facts = _part_of_a_run("facts", Column("name", Text, primary_key=True))
results = _part_of_a_run("results")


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


class Runs:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def create(self, runbook: str, version: str, request: Request) -> Run:
        row = {"id": secrets.token_hex(6), "runbook": runbook, "version": version, "request": to_json(request)}
        with self._engine.begin() as connection:
            created = insert(runs).values(**row, state="running", created_at=datetime.now(UTC))
            return _run(connection.execute(created.returning(runs)).one())

    def add_step(self, run_id: str, step: Step) -> None:
        with self._engine.begin() as connection:
            connection.execute(insert(steps), {"run_id": run_id, "number": step.number, "body": to_json(step)})

    def add_fact(self, run_id: str, name: str, fact: Fact) -> None:
        with self._engine.begin() as connection:
            connection.execute(insert(facts), {"run_id": run_id, "name": name, "body": to_json(fact)})

    def finish(self, run_id: str, result: Result) -> None:
        summary = {
            "status": result.status,
            "key_count": len(result.verdicts),
            "unexplained_count": sum(verdict.unexplained for verdict in result.verdicts.values()),
            "finished_at": datetime.now(UTC),
        }
        with self._engine.begin() as connection:
            connection.execute(update(runs).where(runs.c.id == run_id).values(state="done", **summary))
            connection.execute(insert(results), {"run_id": run_id, "body": to_json(result)})

    def cancel(self, run_id: str) -> None:
        unfinished = update(runs).where(runs.c.id == run_id, runs.c.finished_at.is_(None))
        with self._engine.begin() as connection:
            connection.execute(unfinished.values(state="cancelled", finished_at=datetime.now(UTC)))

    def find(self, reference: str) -> Run:
        """By its id, the start of its id, or `last`."""
        query = select(runs).order_by(runs.c.number.desc()).limit(1 if reference == "last" else 2)
        if reference != "last":
            # Ids are hexadecimal, so this range holds just those with the prefix, and uses the index.
            query = query.where(runs.c.id >= reference, runs.c.id < reference + "g")
        with self._engine.connect() as connection:
            found = connection.execute(query).all() if reference.isalnum() else []
        if not found:
            raise NotFoundError(f"There is no run “{reference}”. `whyset runs` lists them.")
        if len(found) > 1:
            raise InputError(f"Several runs start with “{reference}”. Give more of the id.")
        return _run(found[0])

    def latest(self, limit: int, runbook: str | None = None) -> list[Run]:
        query = select(runs).order_by(runs.c.number.desc()).limit(limit)
        with self._engine.connect() as connection:
            return [
                _run(row) for row in connection.execute(query.where(runs.c.runbook == runbook) if runbook else query)
            ]

    def steps(self, run_id: str, after: int = 0) -> list[Step]:
        query = select(steps.c.body).where(steps.c.run_id == run_id, steps.c.number > after).order_by(steps.c.number)
        with self._engine.connect() as connection:
            return [from_json(Step, body) for body in connection.scalars(query)]

    def facts(self, run_id: str) -> dict[str, Fact]:
        with self._engine.connect() as connection:
            rows = connection.execute(select(facts.c.name, facts.c.body).where(facts.c.run_id == run_id))
            return {name: from_json(Fact, body) for name, body in rows}

    def result(self, run_id: str) -> Result | None:
        with self._engine.connect() as connection:
            body = connection.scalar(select(results.c.body).where(results.c.run_id == run_id))
        return from_json(Result, body) if body else None


def _run(row: Row[Any]) -> Run:
    return Run(**{**row._asdict(), "request": from_json(Request, row.request)})

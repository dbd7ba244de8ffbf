"""The queue, with a row for each unfinished run, and the heartbeats of the processes that work it.

Whoever conducts a run holds its job under a lease, with a token made for that claim. Each write first locks the job's
row by that token, so one who has lost the job, to another worker or to a cancellation, can write nothing more.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Engine,
    String,
    Table,
    delete,
    func,
    insert,
    select,
    update,
)

from whyset.common.errors import WhysetError
from whyset.common.serial import from_json, to_json
from whyset.common.steps import Step
from whyset.rules.facts import Fact
from whyset.rules.result import Result, Usage
from whyset.store.runs import (
    Request,
    Run,
    StoredWindow,
    Trigger,
    facts,
    insert_run,
    jobs,
    record_cancellation,
    record_result,
    run_from,
    runs,
    steps,
    windows,
)
from whyset.store.schema import END_IF_IDLE, Moment, metadata, upsert

heartbeats = Table(
    "heartbeats",
    metadata,
    Column("process", String(32), primary_key=True),
    Column("role", String(16), nullable=False),
    Column("seen_at", Moment, nullable=False),
)

FOR_WORKERS = runs.c.due_at.is_not(None)
_GIVING_WAY, _LONGEST_WAY = timedelta(seconds=30), timedelta(hours=1)
_FRESH_FOR = timedelta(minutes=5)

ProcessKind = Literal["worker", "beat", "outage", "probe"]
"""Two are no processes: the last run that could not reach the data, and the last write of a health check."""


class LeaseLostError(WhysetError):
    """The run was cancelled, or another worker has taken it over."""


@dataclass(frozen=True)
class Order:
    """A run to be queued. Its version must be stored already."""

    runbook: str
    version: str
    request: Request
    trigger: Trigger
    due_at: datetime | None
    """None for a run that its caller conducts."""
    actor: str = ""
    draft: bool = False
    model_calls: int = 0
    schedule_id: str | None = None
    slot: datetime | None = None
    variant: str | None = None


@dataclass(frozen=True)
class Claim:
    run: Run
    token: str
    draft: bool
    attempts: int
    """This one, and those whose worker died."""
    retries: int
    """How often it was put off because the data could not be reached."""
    usage: Usage
    """Of earlier attempts."""
    known: dict[str, Fact]
    last_step: int


@dataclass(frozen=True)
class Depth:
    ready: int
    running: int
    waiting: int
    """Not due yet."""
    ready_since: datetime | None


def enqueue(connection: Connection, order: Order, **held: object) -> Run:
    columns = {name: getattr(order, name) for name in ("trigger", "due_at", "schedule_id", "slot", "variant")}
    run = insert_run(connection, order.runbook, order.version, order.request, order.actor, state="queued", **columns)
    job = {"run_id": run.id, "window": window_of(order.request), "draft": order.draft, "ready_at": order.due_at}
    counts = {"attempts": 0, "retries": 0, "usage": to_json(Usage(order.model_calls))}
    connection.execute(insert(jobs).values(job | counts | {"turn": _turn_of(run)} | held))
    return run


def _turn_of(run: Run) -> datetime:
    """A schedule's run gives way to alerts and people, and an old alert to fresh ones, but neither for ever."""
    due = run.due_at or run.created_at
    if run.trigger == "schedule":
        return due + _GIVING_WAY
    age = due - run.request.end
    return due + min(age, _LONGEST_WAY) if run.trigger == "alert" and age > _FRESH_FOR else due


def window_of(request: Request) -> str:
    return f"{request.start.timestamp()}/{request.end.timestamp()}"


class Jobs:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, order: Order) -> Run:
        with self._engine.begin() as connection:
            return enqueue(connection, order)

    def reserve(self, order: Order, lease: timedelta) -> Claim:
        """Queue a run that its caller holds from the first. It is `queued` until `start`."""
        token = secrets.token_hex(16)
        with self._engine.begin() as connection:
            run = enqueue(connection, order, token=token, ready_at=datetime.now(UTC) + lease, attempts=1)
        return Claim(run, token, order.draft, 1, 0, Usage(order.model_calls), {}, 0)

    def start(self, claim: Claim) -> None:
        with self._holding(claim) as connection:
            connection.execute(update(runs).where(runs.c.id == claim.run.id).values(state="running"))

    def claim(self, lease: timedelta) -> Claim | None:
        """Take the job whose turn it is."""
        now, token = datetime.now(UTC), secrets.token_hex(16)
        ready = jobs.alias()
        first = (
            select(ready.c.run_id)
            .join(runs, runs.c.id == ready.c.run_id)
            .where(ready.c.ready_at <= now, FOR_WORKERS)
            .order_by(ready.c.turn, runs.c.number)
            .limit(1)
            .with_for_update(skip_locked=True, of=ready)
        )
        take = update(jobs).where(jobs.c.run_id == first.scalar_subquery())
        take = take.values(token=token, ready_at=now + lease, attempts=jobs.c.attempts + 1)
        with self._engine.begin() as connection:
            if (job := connection.execute(take.returning(jobs, *self._end_if_idle())).first()) is None:
                return None
            started = update(runs).where(runs.c.id == job.run_id).values(state="running")
            run = run_from(connection.execute(started.returning(runs)).one())
            last_step = connection.scalar(select(func.max(steps.c.number)).where(steps.c.run_id == run.id)) or 0
            known = _keep_fetched(connection, run.id)
        return Claim(run, token, job.draft, job.attempts, job.retries, from_json(Usage, job.usage), known, last_step)

    def renew(self, claim: Claim, lease: timedelta) -> bool:
        """Whether the claim still holds."""
        with suppress(LeaseLostError), self._holding(claim, ready_at=datetime.now(UTC) + lease):
            return True
        return False

    def add_steps(self, claim: Claim, taken: Sequence[Step]) -> None:
        with self._holding(claim) as connection:
            _insert_steps(connection, claim, taken)

    def add_fact(self, claim: Claim, name: str, fact: Fact, usage: Usage, taken: Sequence[Step] = ()) -> None:
        with self._holding(claim, usage=to_json(usage)) as connection:
            _insert_steps(connection, claim, taken)
            connection.execute(insert(facts), {"run_id": claim.run.id, "name": name, "body": to_json(fact)})

    def add_window(self, claim: Claim, window: StoredWindow) -> None:
        row = {"run_id": claim.run.id, "start": window.result.start, "body": to_json(window)}
        with self._holding(claim) as connection:
            connection.execute(insert(windows), row)

    def forget_windows(self, claim: Claim) -> None:
        with self._holding(claim) as connection:
            connection.execute(delete(windows).filter_by(run_id=claim.run.id))

    def amend(self, claim: Claim, request: Request) -> None:
        with self._holding(claim) as connection:
            connection.execute(update(runs).where(runs.c.id == claim.run.id).values(request=to_json(request)))

    def finish(self, claim: Claim, result: Result, also: Callable[[Connection, Run], object] | None = None) -> Run:
        """What `also` writes is stored with the result, or neither is."""
        with self._holding(claim) as connection:
            connection.execute(delete(jobs).where(jobs.c.run_id == claim.run.id))
            run = record_result(connection, claim.run.id, result)
            if also:
                also(connection, run)
            return run

    def put_back(self, claim: Claim, wait: timedelta = timedelta(0), *, is_retry: bool = False) -> None:
        """For any worker, at once or after a while."""
        ready_at = datetime.now(UTC) + wait
        counts = {"attempts": claim.attempts - 1, "retries": claim.retries + is_retry}
        with self._holding(claim, token=None, ready_at=ready_at, **counts) as connection:
            connection.execute(update(runs).where(runs.c.id == claim.run.id).values(state="queued"))

    def cancel(self, run_id: str) -> None:
        with self._engine.begin() as connection:
            record_cancellation(connection, run_id)

    def depth(self) -> Depth:
        is_ready = jobs.c.ready_at <= datetime.now(UTC)
        query = select(
            func.count().filter(is_ready),
            func.count().filter(~is_ready, jobs.c.token.is_not(None)),
            func.count().filter(~is_ready, jobs.c.token.is_(None)),
            func.min(jobs.c.ready_at).filter(is_ready),
        )
        with self._engine.connect() as connection:
            return Depth(*connection.execute(query.select_from(jobs.join(runs)).where(FOR_WORKERS)).one())

    @contextmanager
    def _holding(self, claim: Claim, **changes: object) -> Iterator[Connection]:
        held = update(jobs).where(jobs.c.run_id == claim.run.id, jobs.c.token == claim.token)
        held = held.values({"token": claim.token} | changes)
        with self._engine.begin() as connection:
            if connection.execute(held.returning(jobs.c.run_id, *self._end_if_idle())).first() is None:
                raise LeaseLostError(f"Run {claim.run.id} is no longer this worker's.")
            yield connection

    def _end_if_idle(self) -> list[ColumnElement[str]]:
        return [] if self._engine.dialect.name == "sqlite" else [END_IF_IDLE]


def _insert_steps(connection: Connection, claim: Claim, taken: Sequence[Step]) -> None:
    if rows := [{"run_id": claim.run.id, "number": step.number, "body": to_json(step)} for step in taken]:
        # They come again after a write whose reply was lost.
        connection.execute(upsert(connection, steps).on_conflict_do_nothing(), rows)


def _keep_fetched(connection: Connection, run_id: str) -> dict[str, Fact]:
    """An unknown tag gets another try, and that may change which tags can be skipped."""
    rows = connection.execute(select(facts.c.name, facts.c.body).where(facts.c.run_id == run_id))
    stored = {name: from_json(Fact, body) for name, body in rows}
    fetched = {name: fact for name, fact in stored.items() if fact.state == "fetched"}
    if others := stored.keys() - fetched:
        connection.execute(delete(facts).where(facts.c.run_id == run_id, facts.c.name.in_(others)))
    return fetched


class Heartbeats:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def mark(self, process: str, role: ProcessKind) -> None:
        now = datetime.now(UTC)
        with self._engine.begin() as connection:
            marked = upsert(connection, heartbeats).values(process=process, role=role, seen_at=now)
            connection.execute(marked.on_conflict_do_update(index_elements=["process"], set_={"seen_at": now}))

    def seen(self, role: ProcessKind) -> list[datetime]:
        """One time for each process, the latest first."""
        query = select(heartbeats.c.seen_at).where(heartbeats.c.role == role).order_by(heartbeats.c.seen_at.desc())
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def clear(self, role: ProcessKind) -> None:
        if self.seen(role):
            with self._engine.begin() as connection:
                connection.execute(delete(heartbeats).where(heartbeats.c.role == role))

    def prune(self, before: datetime) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(heartbeats).where(heartbeats.c.seen_at < before))

"""Threads of questions and answers. Each is found only through its owner."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import (
    Column,
    Connection,
    Engine,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
    delete,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from whyset.common.errors import NotFoundError
from whyset.store.schema import Moment, SharedLock, metadata

Approval = Literal["waiting", "approved", "rejected", "lapsed"]

threads = Table(
    "threads",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", Text, nullable=False),
    Column("label", Text),
    Column("title", Text, nullable=False),
    Column("forked_from", String(32)),
    Column("summary", Text, nullable=False),
    Column("summarised", Integer, nullable=False),
    Column("updated_at", Moment, nullable=False),
    UniqueConstraint("owner", "label"),
)
turns = Table(
    "turns",
    metadata,
    Column("thread_id", String(32), ForeignKey("threads.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("kind", String(16), nullable=False),
    Column("run", String(32)),
    Column("approval", String(16)),
    Column("memory", Text, nullable=False),
    Column("at", Moment, nullable=False),
)
_GONE = "You have no thread with this id."


@dataclass(frozen=True)
class Thread:
    id: str
    owner: str
    label: str | None
    """What a client calls it, where the client chooses."""
    title: str
    forked_from: str | None
    summary: str
    summarised: int
    """How many turns the summary stands for."""
    updated_at: datetime


@dataclass(frozen=True)
class Turn:
    thread_id: str
    number: int
    question: str
    answer: str
    kind: str
    run: str | None
    approval: Approval | None
    memory: str
    at: datetime


class Threads:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.deciding = SharedLock(engine, "decisions")

    def create(self, owner: str) -> Thread:
        with self._engine.begin() as connection:
            return _create(connection, owner=owner)

    def labelled(self, owner: str, label: str) -> Thread:
        """The owner's thread with this label, made on first use."""
        found = select(threads).where(threads.c.owner == owner, threads.c.label == label)
        with suppress(IntegrityError), self._engine.begin() as connection:
            if connection.execute(found).first() is None:
                _create(connection, owner=owner, label=label)
        with self._engine.connect() as connection:
            return Thread(**connection.execute(found).one()._asdict())

    def get(self, owner: str, thread_id: str) -> Thread:
        """Another's thread is as good as absent."""
        with self._engine.connect() as connection:
            row = connection.execute(select(threads).where(threads.c.owner == owner, threads.c.id == thread_id)).first()
        if row is None:
            raise NotFoundError(_GONE)
        return Thread(**row._asdict())

    def of(self, owner: str, limit: int, offset: int = 0) -> list[Thread]:
        """The latest first."""
        found = select(threads).where(threads.c.owner == owner).order_by(threads.c.updated_at.desc(), threads.c.id)
        with self._engine.connect() as connection:
            return [Thread(**row._asdict()) for row in connection.execute(found.limit(limit).offset(offset))]

    def turns(self, thread_id: str) -> list[Turn]:
        found = select(turns).where(turns.c.thread_id == thread_id).order_by(turns.c.number)
        with self._engine.connect() as connection:
            return [Turn(**row._asdict()) for row in connection.execute(found)]

    def add(
        self, thread_id: str, question: str, answer: str, kind: str, run: str | None, memory: str, waits: bool
    ) -> int:
        """Returns the turn's number."""
        now = datetime.now(UTC)
        question, answer = (text.replace("\0", "\ufffd") for text in (question, answer))  # PostgreSQL stores no NUL.
        title = func.coalesce(func.nullif(threads.c.title, ""), question[:100])
        with self._engine.begin() as connection:
            # This locks the thread, so that two turns at once get different numbers.
            touched = update(threads).where(threads.c.id == thread_id).values(updated_at=now, title=title)
            if not connection.execute(touched).rowcount:
                raise NotFoundError(_GONE)
            number = 1 + connection.scalars(select(func.count()).where(turns.c.thread_id == thread_id)).one()
            turn = Turn(thread_id, number, question, answer, kind, run, "waiting" if waits else None, memory, now)
            connection.execute(insert(turns).values(**vars(turn)))
        return number

    def decide(self, thread_id: str, number: int, approved: bool) -> bool:
        """True for only one of any number of callers."""
        waiting = (turns.c.thread_id == thread_id) & (turns.c.number == number) & (turns.c.approval == "waiting")
        with self._engine.begin() as connection:
            decided = update(turns).where(waiting).values(approval="approved" if approved else "rejected")
            return bool(connection.execute(decided).rowcount)

    def summarise(self, thread_id: str, summary: str, count: int) -> None:
        behind = (threads.c.id == thread_id) & (threads.c.summarised < count)
        with self._engine.begin() as connection:
            connection.execute(
                update(threads).where(behind).values(summary=summary.replace("\0", ""), summarised=count)
            )

    def fork(self, thread: Thread, number: int, label: str | None = None) -> Thread:
        """A new thread with the turns up to this one. An action that waits stays with the original."""
        kept = self.turns(thread.id)[:number]
        if not 1 <= number == len(kept):
            raise NotFoundError(f"The thread has no turn {number}.")
        summary = {"summary": thread.summary, "summarised": thread.summarised} if thread.summarised <= number else {}
        with self._engine.begin() as connection:
            fork = _create(
                connection, owner=thread.owner, title=thread.title, forked_from=thread.id, label=label, **summary
            )
            for turn in kept:
                approval = "lapsed" if turn.approval == "waiting" else turn.approval
                connection.execute(insert(turns).values(vars(turn) | {"thread_id": fork.id, "approval": approval}))
        return fork

    def remove(self, thread: Thread) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(threads).where(threads.c.id == thread.id))


def _create(connection: Connection, **fields: object) -> Thread:
    row = {"id": secrets.token_hex(8), "title": "", "summary": "", "summarised": 0, "updated_at": datetime.now(UTC)}
    return Thread(**connection.execute(insert(threads).values(row | fields).returning(threads)).one()._asdict())

"""Queries that runs of one window share: who is asking, and then the rows. A row lives for minutes."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Column, Engine, String, Table, Text, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from whyset.store.jobs import Claim, window_of
from whyset.store.runs import jobs, runs
from whyset.store.schema import Moment, metadata

answers = Table(
    "answers",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("token", String(32), nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("body", Text),
)


@dataclass(frozen=True)
class Answer:
    token: str
    """Of the claim whose worker asked."""
    started_at: datetime
    body: str | None
    """None until the rows are in."""
    is_coming: bool
    """The worker that asked still holds its lease."""


class Answers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def find(self, key: str) -> Answer | None:
        is_held = exists().where(jobs.c.token == answers.c.token, jobs.c.ready_at > datetime.now(UTC))
        query = select(answers.c.token, answers.c.started_at, answers.c.body, is_held).where(answers.c.key == key)
        with self._engine.connect() as connection:
            row = connection.execute(query).first()
        return Answer(*row) if row else None

    def has_company(self, claim: Claim) -> bool:
        """Whether another run of the same window is due and unfinished."""
        others = (jobs.c.window == window_of(claim.run.request)) & (jobs.c.run_id != claim.run.id)
        query = select(jobs.c.run_id).join(runs).where(others, runs.c.due_at <= datetime.now(UTC)).limit(1)
        with self._engine.connect() as connection:
            return connection.scalar(query) is not None

    def undertake(self, key: str, claim: Claim, replacing: Answer | None) -> bool:
        """False if another worker was quicker."""
        mine = {"token": claim.token, "started_at": datetime.now(UTC), "body": None}
        with suppress(IntegrityError), self._engine.begin() as connection:
            if replacing is None:
                connection.execute(insert(answers).values(key=key, **mine))
                return True
            unchanged = update(answers).filter_by(key=key, token=replacing.token, started_at=replacing.started_at)
            return bool(connection.execute(unchanged.values(mine)).rowcount)
        return False

    def settle(self, key: str, claim: Claim, body: str | None) -> None:
        """With no body, those who wait ask for themselves."""
        change = delete(answers) if body is None else update(answers).values(body=body)
        with self._engine.begin() as connection:
            connection.execute(change.filter_by(key=key, token=claim.token))

    def prune(self, before: datetime) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(answers).where(answers.c.started_at < before))

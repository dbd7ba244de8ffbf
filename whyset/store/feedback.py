"""What operators said of verdicts. Rows are only added; the latest for a key stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import JSON, Column, Connection, Engine, ForeignKey, Index, Integer, String, Table, Text, insert, select

from whyset.rules.result import Correction
from whyset.store.runs import runs
from whyset.store.schema import Moment, metadata

FeedbackKind = Literal["confirmed", "corrected"]

feedback = Table(
    "feedback",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Column("key", Text, nullable=False),
    Column("kind", String(16), nullable=False),
    Column("causes", JSON, nullable=False),
    Column("note", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Index(None, "run_id"),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Judgement:
    number: int
    run_id: str
    key: str
    kind: FeedbackKind
    causes: list[str]
    """The right causes, as the operator has them."""
    note: str
    actor: str
    at: datetime


def add_judgements(connection: Connection, run_id: str, given: Mapping[str, list[str]], said: Correction) -> None:
    """One word on several keys. `given` has their computed causes."""
    about = {"run_id": run_id, "causes": said.causes, "actor": said.actor, "note": said.note, "at": said.at}
    kinds = {key: "confirmed" if set(causes) == set(said.causes) else "corrected" for key, causes in given.items()}
    if kinds:
        connection.execute(insert(feedback), [{**about, "key": key, "kind": kind} for key, kind in kinds.items()])


class Feedback:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(
        self, run_id: str, key: str, kind: FeedbackKind, causes: Sequence[str], actor: str, note: str = ""
    ) -> Judgement:
        row = {"run_id": run_id, "key": key, "kind": kind, "causes": list(causes), "actor": actor, "note": note}
        with self._engine.begin() as connection:
            added = insert(feedback).values(**row, at=datetime.now(UTC)).returning(feedback)
            return Judgement(**connection.execute(added).one()._asdict())

    def of_run(self, run_id: str) -> list[Judgement]:
        """Oldest first."""
        query = select(feedback).where(feedback.c.run_id == run_id).order_by(feedback.c.number)
        with self._engine.connect() as connection:
            return [Judgement(**row._asdict()) for row in connection.execute(query)]

    def standing(self, runbook: str) -> dict[str, dict[str, Judgement]]:
        """The latest judgement by run and key, over all of a runbook's runs: what a backtest scores against."""
        query = select(feedback).join(runs).where(runs.c.runbook == runbook).order_by(feedback.c.number)
        found: dict[str, dict[str, Judgement]] = {}
        with self._engine.connect() as connection:
            for row in connection.execute(query):
                found.setdefault(row.run_id, {})[row.key] = Judgement(**row._asdict())
        return found

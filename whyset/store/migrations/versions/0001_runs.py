"""Runs, with their runbook versions, steps, facts and results."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "versions",
        sa.Column("version", sa.String(64)),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_versions"),
    )
    op.create_table(
        "runs",
        sa.Column("number", sa.Integer),
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("version", sa.String(64), nullable=False),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("status", sa.String(16)),
        sa.Column("key_count", sa.Integer),
        sa.Column("unexplained_count", sa.Integer),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.PrimaryKeyConstraint("number", name="pk_runs"),
        sa.UniqueConstraint("id", name="uq_runs_id"),
        sa.ForeignKeyConstraint(["version"], ["versions.version"], name="fk_runs_version"),
        sa.Index("ix_runs_runbook_number", "runbook", "number"),
        sqlite_autoincrement=True,
    )
    _create_part("steps", sa.Column("number", sa.Integer, autoincrement=False))
    _create_part("facts", sa.Column("name", sa.Text))
    _create_part("results")


def _create_part(table: str, *key: sa.Column[int] | sa.Column[str]) -> None:
    op.create_table(
        table,
        sa.Column("run_id", sa.String(32)),
        *key,
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", *(column.name for column in key), name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=f"fk_{table}_run_id", ondelete="CASCADE"),
    )

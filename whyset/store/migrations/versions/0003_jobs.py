"""Queued runs, schedules and alerts."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _extend_runs()
    _create_jobs()
    _create_schedules()
    _create_alerts()


def _extend_runs() -> None:
    # Not as a batch: SQLite would drop the table, and with it every run's steps and result.
    op.add_column("runs", sa.Column("trigger", sa.String(16), nullable=False, server_default="cli"))
    op.add_column("runs", sa.Column("actor", sa.Text, nullable=False, server_default=""))
    op.add_column("runs", sa.Column("schedule_id", sa.String(32)))
    op.add_column("runs", sa.Column("slot", sa.DateTime))
    op.add_column("runs", sa.Column("due_at", sa.DateTime))
    op.create_index("ix_runs_schedule_id_slot", "runs", ["schedule_id", "slot"], unique=True)
    for first in ([], ["runbook"], ["status"], ["state"], ["trigger"], ["schedule_id"]):
        columns = [*first, "created_at", "number"]
        op.create_index("ix_runs_" + "_".join(columns), "runs", columns)


def _create_jobs() -> None:
    op.create_table(
        "jobs",
        sa.Column("run_id", sa.String(32)),
        sa.Column("window", sa.String(80), nullable=False),
        sa.Column("draft", sa.Boolean, nullable=False),
        sa.Column("ready_at", sa.DateTime, nullable=False),
        sa.Column("token", sa.String(32)),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("retries", sa.Integer, nullable=False),
        sa.Column("usage", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="pk_jobs"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_jobs_run_id", ondelete="CASCADE"),
        sa.Index("ix_jobs_ready_at", "ready_at"),
        sa.Index("ix_jobs_window", "window"),
    )
    op.create_table(
        "answers",
        sa.Column("key", sa.String(64)),
        sa.Column("token", sa.String(32), nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("body", sa.Text),
        sa.PrimaryKeyConstraint("key", name="pk_answers"),
    )
    op.create_table(
        "heartbeats",
        sa.Column("process", sa.String(32)),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("process", name="pk_heartbeats"),
    )


def _create_schedules() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", sa.String(32)),
        sa.Column("definition", sa.Text, nullable=False),
        sa.Column("next_slot", sa.DateTime),
        sa.Column("missed", sa.Integer, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_schedules"),
        sa.Index("ix_schedules_next_slot", "next_slot"),
    )


def _create_alerts() -> None:
    op.create_table(
        "alerts",
        sa.Column("number", sa.Integer),
        sa.Column("fingerprint", sa.String(32), nullable=False),
        sa.Column("starts_at", sa.DateTime, nullable=False),
        sa.Column("labels", sa.Text, nullable=False),
        sa.Column("source", sa.String(16), nullable=False),
        sa.Column("first_seen", sa.DateTime, nullable=False),
        sa.Column("last_seen", sa.DateTime, nullable=False),
        sa.Column("times_seen", sa.Integer, nullable=False),
        sa.Column("resolved_at", sa.DateTime),
        sa.PrimaryKeyConstraint("number", name="pk_alerts"),
        sa.UniqueConstraint("fingerprint", "starts_at", name="uq_alerts_fingerprint_starts_at"),
        sa.Index("ix_alerts_last_seen", "last_seen"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "alert_runs",
        sa.Column("alert", sa.Integer, autoincrement=False),
        sa.Column("runbook", sa.String(100)),
        sa.Column("run_id", sa.String(32), nullable=False),
        sa.PrimaryKeyConstraint("alert", "runbook", name="pk_alert_runs"),
        sa.ForeignKeyConstraint(["alert"], ["alerts.number"], name="fk_alert_runs_alert", ondelete="CASCADE"),
        sa.Index("ix_alert_runs_run_id", "run_id"),
    )

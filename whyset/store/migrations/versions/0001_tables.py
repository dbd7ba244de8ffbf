"""The tables of the first release."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_versions()
    _create_runs()
    _create_jobs()
    _create_notifications()
    _create_access()
    _create_threads()


def _create_versions() -> None:
    op.create_table(
        "versions",
        sa.Column("version", sa.String(64)),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_versions"),
    )
    op.create_table(
        "acts",
        sa.Column("number", sa.Integer),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("version", sa.String(64), nullable=False),
        sa.Column("source", sa.String(64), nullable=False),
        sa.Column("based_on", sa.String(64)),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_acts"),
        sa.ForeignKeyConstraint(["version"], ["versions.version"], name="fk_acts_version"),
        sa.Index("ix_acts_runbook_number", "runbook", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sources",
        sa.Column("source", sa.String(64)),
        sa.Column("text", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("source", name="pk_sources"),
    )
    op.create_table(
        "copies",
        sa.Column("place", sa.String(64)),
        sa.Column("source", sa.String(64), nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("place", name="pk_copies"),
    )


def _create_runs() -> None:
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
        sa.Column("trigger", sa.String(16), nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("schedule_id", sa.String(32)),
        sa.Column("slot", sa.DateTime),
        sa.Column("due_at", sa.DateTime),
        sa.PrimaryKeyConstraint("number", name="pk_runs"),
        sa.UniqueConstraint("id", name="uq_runs_id"),
        sa.ForeignKeyConstraint(["version"], ["versions.version"], name="fk_runs_version"),
        sa.Index("ix_runs_created_at_number", "created_at", "number"),
        sa.Index("ix_runs_runbook_created_at_number", "runbook", "created_at", "number"),
        sa.Index("ix_runs_runbook_number", "runbook", "number"),
        sa.Index("ix_runs_schedule_id_created_at_number", "schedule_id", "created_at", "number"),
        sa.Index("ix_runs_schedule_id_slot", "schedule_id", "slot", unique=True),
        sa.Index("ix_runs_state_created_at_number", "state", "created_at", "number"),
        sa.Index("ix_runs_status_created_at_number", "status", "created_at", "number"),
        sa.Index("ix_runs_trigger_created_at_number", "trigger", "created_at", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "steps",
        sa.Column("run_id", sa.String(32)),
        sa.Column("number", sa.Integer, autoincrement=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "number", name="pk_steps"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_steps_run_id", ondelete="CASCADE"),
    )
    op.create_table(
        "facts",
        sa.Column("run_id", sa.String(32)),
        sa.Column("name", sa.Text),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "name", name="pk_facts"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_facts_run_id", ondelete="CASCADE"),
    )
    op.create_table(
        "results",
        sa.Column("run_id", sa.String(32)),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="pk_results"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_results_run_id", ondelete="CASCADE"),
    )
    op.create_table(
        "feedback",
        sa.Column("number", sa.Integer),
        sa.Column("run_id", sa.String(32), nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("causes", sa.JSON, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_feedback"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_feedback_run_id", ondelete="CASCADE"),
        sa.Index("ix_feedback_run_id", "run_id"),
        sqlite_autoincrement=True,
    )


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


def _create_notifications() -> None:
    op.create_table(
        "destinations",
        sa.Column("id", sa.String(32)),
        sa.Column("name", sa.String(100), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_destinations"),
        sa.UniqueConstraint("name", name="uq_destinations_name"),
    )
    op.create_table(
        "deliveries",
        sa.Column("number", sa.Integer),
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("destination", sa.String(32), nullable=False),
        sa.Column("destination_name", sa.String(100), nullable=False),
        sa.Column("run", sa.String(32)),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("event", sa.String(16), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_deliveries"),
        sa.UniqueConstraint("id", name="uq_deliveries_id"),
        sa.UniqueConstraint("run", "destination", name="uq_deliveries_run_destination"),
        sa.Index("ix_deliveries_destination_number", "destination", "number"),
        sa.Index("ix_deliveries_state_number", "state", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lanes",
        sa.Column("id", sa.String(64)),
        sa.Column("holder", sa.String(32), nullable=False),
        sa.Column("free_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lanes"),
    )
    op.create_table(
        "silences",
        sa.Column("id", sa.String(32)),
        sa.Column("until", sa.DateTime, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_silences"),
    )
    op.create_table(
        "runbook_states",
        sa.Column("runbook", sa.String(100)),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("runbook", name="pk_runbook_states"),
    )
    op.create_table(
        "key_states",
        sa.Column("id", sa.String(64)),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("open", sa.Boolean, nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_key_states"),
        sa.Index("ix_key_states_runbook", "runbook"),
    )


def _create_access() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.String(16)),
        sa.Column("name", sa.String(32), nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("created_by", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.Column("used_at", sa.DateTime),
        sa.Column("revoked_by", sa.Text),
        sa.Column("revoked_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.String(64)),
        sa.Column("credential", sa.String(64), nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
    )


def _create_threads() -> None:
    op.create_table(
        "threads",
        sa.Column("id", sa.String(32)),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("forked_from", sa.String(32)),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("summarised", sa.Integer, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_threads"),
        sa.UniqueConstraint("owner", "label", name="uq_threads_owner_label"),
    )
    op.create_table(
        "turns",
        sa.Column("thread_id", sa.String(32)),
        sa.Column("number", sa.Integer, autoincrement=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("run", sa.String(32)),
        sa.Column("approval", sa.String(16)),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("thread_id", "number", name="pk_turns"),
        sa.ForeignKeyConstraint(["thread_id"], ["threads.id"], name="fk_turns_thread_id", ondelete="CASCADE"),
    )

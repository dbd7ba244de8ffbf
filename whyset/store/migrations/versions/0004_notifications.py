"""Destinations, the outbox, silences and the state of keys."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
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
        sa.Index("ix_deliveries_state_number", "state", "number"),
        sa.Index("ix_deliveries_destination_number", "destination", "number"),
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

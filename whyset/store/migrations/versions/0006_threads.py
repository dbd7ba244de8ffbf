"""Threads of questions, and their turns."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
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

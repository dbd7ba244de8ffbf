"""Tables' lags, the audit of schedules and silences, malformed alerts, runs' variants, turns in the queue, and
destinations' secrets under a key."""

import json
from datetime import timedelta

import sqlalchemy as sa
from alembic import context, op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_tables()
    op.add_column("alerts", sa.Column("problem", sa.Text))
    _name_variants()
    _give_turns()
    _seal_secrets()


def _create_tables() -> None:
    op.create_table(
        "lags",
        sa.Column("id", sa.String(64)),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lags"),
    )
    op.create_table(
        "changes",
        sa.Column("number", sa.Integer),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("subject", sa.String(32), nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_changes"),
        sqlite_autoincrement=True,
    )


def _name_variants() -> None:
    op.add_column("runs", sa.Column("variant", sa.Text))
    runs = sa.table("runs", sa.column("version"), sa.column("variant"))
    connection = op.get_bind()
    for version, content in connection.execute(sa.text("SELECT version, content FROM versions")).all():
        if variant := json.loads(content)["runbook"].get("variant"):
            connection.execute(runs.update().where(runs.c.version == version).values(variant=variant))


def _give_turns() -> None:
    op.add_column("jobs", sa.Column("turn", sa.DateTime))
    jobs = sa.table("jobs", sa.column("run_id"), sa.column("turn", sa.DateTime))
    runs = sa.table("runs", sa.column("id"), sa.column("trigger"), sa.column("created_at", sa.DateTime))
    connection = op.get_bind()
    for run, trigger, made in connection.execute(sa.select(runs).where(runs.c.id.in_(sa.select(jobs.c.run_id)))).all():
        turn = made + timedelta(seconds=30 if trigger == "schedule" else 0)
        connection.execute(jobs.update().where(jobs.c.run_id == run).values(turn=turn))


def _seal_secrets() -> None:
    op.add_column("destinations", sa.Column("sealed", sa.Text))
    destinations = sa.table("destinations", sa.column("id"), sa.column("body"), sa.column("sealed"))
    connection, vault = op.get_bind(), context.config.attributes["vault"]
    for key, text, _ in connection.execute(sa.select(destinations)).all():
        body = json.loads(text)
        sealed = vault.seal(json.dumps([body["url"], body.get("secret")]))
        kept = json.dumps(body | {"url": "", "secret": None, "signed": bool(body.get("secret"))}, ensure_ascii=False)
        connection.execute(destinations.update().where(destinations.c.id == key).values(body=kept, sealed=sealed))

"""Incidents, the windows of searches, reports, learnt addresses, polled alerts, and several messages for one run."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create_incidents()
    _create_others()
    op.add_column("alerts", sa.Column("origin", sa.String(32)))
    op.create_index("ix_alerts_origin", "alerts", ["origin"])
    op.add_column("alert_runs", sa.Column("look_at", sa.DateTime))
    op.create_index("ix_alert_runs_look_at", "alert_runs", ["look_at"])
    # Alerts that are still firing get another look at once, which gives them their incidents.
    op.execute(
        "UPDATE alert_runs SET look_at = (SELECT last_seen FROM alerts WHERE number = alert AND resolved_at IS NULL) "
        "WHERE run_id NOT IN (SELECT id FROM runs WHERE finished_at IS NULL)"
    )
    op.add_column("schedules", sa.Column("kind", sa.String(16), nullable=False, server_default="run"))
    op.add_column("schedules", sa.Column("leased_until", sa.DateTime))
    op.add_column("schedules", sa.Column("done_at", sa.DateTime))
    with op.batch_alter_table("deliveries", table_kwargs={"sqlite_autoincrement": True}) as deliveries:
        deliveries.drop_constraint("uq_deliveries_run_destination", type_="unique")
        deliveries.add_column(sa.Column("incident", sa.String(32)))
    op.create_index("ix_deliveries_run", "deliveries", ["run"])


def _create_incidents() -> None:
    op.create_table(
        "incidents",
        sa.Column("number", sa.Integer),
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("runbook", sa.String(100), nullable=False),
        sa.Column("head", sa.String(32), nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False),
        sa.Column("is_followed", sa.Boolean, nullable=False),
        sa.Column("start", sa.DateTime, nullable=False),
        sa.Column("until", sa.DateTime, nullable=False),
        sa.Column("due_at", sa.DateTime),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_incidents"),
        sa.UniqueConstraint("id", name="uq_incidents_id"),
        sqlite_autoincrement=True,
    )
    for columns in (["head"], ["until"], ["due_at"], ["runbook", "is_followed"], ["start", "number"]):
        op.create_index(f"ix_incidents_{'_'.join(columns)}", "incidents", columns)
    op.create_table(
        "incident_marks",
        sa.Column("mark", sa.String(32)),
        sa.Column("incident", sa.String(32)),
        sa.PrimaryKeyConstraint("mark", "incident", name="pk_incident_marks"),
        sa.ForeignKeyConstraint(["incident"], ["incidents.id"], name="fk_incident_marks_incident", ondelete="CASCADE"),
    )
    op.create_table(
        "incident_events",
        sa.Column("number", sa.Integer),
        sa.Column("incident", sa.String(32), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_incident_events"),
        sa.ForeignKeyConstraint(["incident"], ["incidents.id"], name="fk_incident_events_incident", ondelete="CASCADE"),
        sqlite_autoincrement=True,
    )
    for table in ("incident_marks", "incident_events"):
        op.create_index(f"ix_{table}_incident", table, ["incident"])


def _create_others() -> None:
    op.create_table(
        "windows",
        sa.Column("run_id", sa.String(32)),
        sa.Column("start", sa.DateTime),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "start", name="pk_windows"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_windows_run_id", ondelete="CASCADE"),
    )
    op.create_table(
        "reports",
        sa.Column("number", sa.Integer),
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_reports"),
        sa.UniqueConstraint("id", name="uq_reports_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "addresses",
        sa.Column("source", sa.String(16)),
        sa.Column("url", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("source", name="pk_addresses"),
    )

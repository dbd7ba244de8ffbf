"""Tables that are fed at some rhythm, each test's own, and a runbook over them."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.telemetry import IN_WINDOW, run, services_on

NOON = datetime(2026, 3, 20, 12, tzinfo=UTC)
DAY = 24 * 60
POPS = ("a", "b", "c")
ERRORS = f"SELECT pop FROM http WHERE {IN_WINDOW} GROUP BY pop HAVING avg(value) > 50"
CPU = f"SELECT pop FROM hosts WHERE {IN_WINDOW} GROUP BY pop HAVING avg(value) > 50"


def runbook(main=ERRORS, cpu=CPU, front="", cpu_options="", rules="∩ Cpu → Overload"):
    tags = f"### Errors\n```sql\n{main}\n```\n### Cpu\n{cpu_options}\n```sql\n{cpu}\n```\n"
    return f"---\nname: drop\nkey: pop\n{front}\n---\n## Tags\n{tags}## Rules\nA: {rules}\nB: otherwise → Manual\n"


class Feeds:
    def __init__(self, admin, database, services):
        self.database, self.services, self.zero = database, services, NOON
        self._admin = admin

    def sql(self, statement):
        self._admin.command(statement.replace("db.", f"{self.database}."))

    def fill(self, table, minutes, *, high="0", missing="0", jitter=0, pops=POPS, engine="Memory"):
        """`minutes` count from `zero`. `high` and `missing` are SQL over `pop` and `minute`."""
        listed = f"range({minutes.start}, {minutes.stop}, {minutes.step})" if isinstance(minutes, range) else [*minutes]
        self.sql(
            f"CREATE OR REPLACE TABLE db.{table} ENGINE = {engine} AS SELECT pop, if({high}, 99, 1) AS value, "
            f"toDateTime({int(self.zero.timestamp())} + 60 * minute + cityHash64(pop, minute) % {2 * jitter + 1} "
            f"- {jitter}, 'UTC') AS ts FROM (SELECT arrayJoin({list(pops)}) AS pop, arrayJoin({listed}) AS minute) "
            f"WHERE NOT ({missing})"
        )

    def at(self, minute):
        return self.zero + timedelta(minutes=minute)

    def diagnose(self, text=None, start=0, end=None, **filters):
        end = start + 15 if end is None else end
        return run(self.services, text or runbook(), start=self.at(start), end=self.at(end), **filters)


@pytest.fixture
def feeds(chdb_admin, chdb_path, tmp_path, monkeypatch):
    database = f"feeds_{uuid4().hex}"
    chdb_admin.command(f"CREATE DATABASE {database}")
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(tmp_path / "runbooks"))
    with services_on(chdb_path, database) as services:
        yield Feeds(chdb_admin, database, services)
    chdb_admin.command(f"DROP DATABASE {database}")

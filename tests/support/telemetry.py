"""A small database and runbooks over it, for tests that diagnose on real chDB."""

from uuid import uuid4

from whyset.bootstrap import Services
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for

START, END = "2026-03-01T08:00:00Z", "2026-03-01T08:15:00Z"
IN_WINDOW = "ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}"
TAGS = {
    "Alerting": f"SELECT DISTINCT pop, direction FROM metrics WHERE {IN_WINDOW} AND traffic < 70",
    "Maintenance": "SELECT pop, ticket FROM tickets",
    "Loss": f"SELECT pop, concat(toString(max(loss)), '%') FROM metrics WHERE {IN_WINDOW} AND loss > 5 GROUP BY pop",
    "Cpu": f"SELECT pop FROM metrics WHERE {IN_WINDOW} AND cpu > 90",
    "Upgrade": "SELECT pop FROM tickets WHERE kind = 'upgrade'",
}
RULES = """\
Step0: if Alerting is empty, report "All normal" and stop
A: unplanned = Alerting - Maintenance
  in unplanned:
  - ∩ Loss → Packet loss; ∩ Cpu → Overload
B: planned = Alerting ∩ Maintenance
  in planned:
  - ∩ Upgrade → Planned upgrade
C: every POP in Alerting - (assigned_A ∪ assigned_B) → Manual review
"""
VERDICTS = {
    "fj-1": ["Packet loss"],
    "fj-2": ["Packet loss", "Overload"],
    "gd-1": ["Planned upgrade"],
    "gd-2": ["Manual review"],
}


def load_telemetry(client):
    """Returns the new database's name. Four POPs alert from 08:00 to 08:15; the data spans 07:00 to 08:19."""
    database = f"test_{uuid4().hex}"
    for statement in f"""
        CREATE DATABASE {database};
        CREATE TABLE {database}.pops ENGINE = Memory AS SELECT * FROM values('pop String, isp String, province String',
            ('fj-1', '移动', '福建'), ('fj-2', '电信', '福建'), ('gd-1', '移动', '广东'), ('gd-2', '电信', '广东'),
            ('bj-1', '联通', '北京'));
        CREATE TABLE {database}.tickets ENGINE = Memory AS SELECT 'gd-1' AS pop, 'CHG-1' AS ticket, 'upgrade' AS kind;
        CREATE TABLE {database}.metrics ENGINE = MergeTree ORDER BY (pop, ts) AS
        SELECT pop, toDateTime('2026-03-01 07:00:00', 'UTC') + 60 * number AS ts, 'outbound' AS direction,
            if(number BETWEEN 60 AND 74, transform(pop, ['fj-1', 'fj-2', 'gd-1', 'gd-2'], [60, 10, 50, 30], 100), 100)
                AS traffic,
            if(pop IN ('fj-1', 'fj-2', 'gd-1', 'bj-1'), 8, 0) AS loss, if(pop = 'fj-2', 99, 20) AS cpu
        FROM {database}.pops CROSS JOIN numbers(80) AS minutes""".split(";"):
        client.command(statement)
    return database


def runbook_text(rules=RULES, front="", **tags):
    """A tag is its SQL, or (the text under its heading, its SQL or None)."""
    sections = []
    for name, tag in (TAGS | tags).items():
        words, sql = tag if isinstance(tag, tuple) else ("", tag)
        sections.append(f"### {name}\n{words}\n" + (f"```sql\n{sql}\n```\n" if sql else ""))
    header = f"name: drop\nkey: pop\ndimensions: SELECT pop, isp, province FROM pops\n{front}".strip()
    return f"---\n{header}\n---\n## Tags\n{''.join(sections)}\n## Rules\n{rules}"


WITHOUT_DIMENSIONS = runbook_text().replace("dimensions: SELECT pop, isp, province FROM pops\n", "")


def services_on(chdb_path, database, **limits):
    return Services(ClickHouseSettings(chdb_data_path=chdb_path, database=database, **limits))


def run(services, text=None, *, start=START, end=END, on_step=None, **filters):
    compiled = compile_runbook(parse_runbook(text or runbook_text()))
    return services.runs.diagnose(compiled, request_for(compiled.runbook, start, end, **filters), "cli", None, on_step)


def causes_of(result):
    return {key: verdict.causes for key, verdict in result.verdicts.items()}


def parts_of(services):
    """What a Conversation takes."""
    return services.store, services.resolver, services.runs, services.source


def run_request(services, compiled, request):
    return services.runs.diagnose(compiled, request, "cli")

"""A warm diagnosis against the same tag SQL run directly: python benchmarks/narrowing.py

2,000 POPs with 10,000 minutes each, 15 tags. Each side runs in turn, and the medians are compared.
"""

import json
import os
import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from clickhouse_connect.driver import Client

from whyset import Whyset
from whyset.mcp_servers.clickhouse.connection import open_embedded

POPS, MINUTES, ROUNDS = 2_000, 10_000, 5
START = datetime(2026, 3, 1, tzinfo=UTC)
END = START + timedelta(minutes=MINUTES)
IN_WINDOW = "ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}"
METRICS = range(1, 15)
RULES = """\
A: open = Main - T1
  in open:
  - ∩ T2 → c2; ∩ T3 → c3; ∩ T4 → c4; ∩ T5 → c5
A.5: deeper = open - T6
  in deeper:
  - ∩ T7 → c7; ∩ T8 → c8; ∩ T9 → c9; ∩ T10 → c10; ∩ T11 → c11; ∩ T12 → c12
B: in Main ∩ T1:
  - ∩ T13 → c13; ∩ T14 → c14
C: every pop in Main - (assigned_A ∪ assigned_A5 ∪ assigned_B) → manual
"""
# 100 POPs are the parents of the others, and about 13 POPs share a carrier and a province.
NETWORK = {
    "dimensions": "SELECT pop, isp, province FROM pops",
    "relations": {"parent": "SELECT pop, parent FROM pops"},
}
NETWORK_RULES = RULES.replace(
    "∩ T2 → c2; ∩ T3 → c3; ∩ T4 → c4; ∩ T5 → c5",
    """if parent ∈ T2 → c2; if parent+ ∈ T3 → c3; if parent ∈ Main → c1
  - if share of T4 by (isp, province) > 30% → c4; if share of Main by isp > 1% and T5.level > 60 → c5""",
)


def load_pops(client: Client) -> None:
    client.command(
        "CREATE TABLE pops ENGINE = MergeTree ORDER BY pop AS SELECT concat('pop-', toString(number)) AS pop, "
        "concat('isp-', toString(cityHash64(number) % 5)) AS isp, concat('p-', toString(number % 31)) AS province, "
        "if(number = 0, NULL, concat('pop-', toString(if(number < 100, intDiv(number, 10), number % 97)))) AS parent "
        f"FROM numbers({POPS})"
    )


def load(client: Client, table: str, order: str) -> None:
    """Each metric is noise, raised for a quarter of the POPs. `drop` is raised for every 50th."""
    metrics = ", ".join(
        f"toFloat32(cityHash64(number, {n}) % 50 + 50 * (cityHash64(id, {n}) % 4 = 0)) AS m{n}" for n in METRICS
    )
    client.command(
        f"CREATE TABLE {table} ENGINE = MergeTree ORDER BY ({order}) AS "
        f"WITH intDiv(number, {MINUTES}) AS id SELECT concat('pop-', toString(id)) AS pop, "
        f"toDateTime({int(START.timestamp())}, 'UTC') + 60 * (number % {MINUTES}) AS ts, "
        f"toFloat32(cityHash64(number) % 50 + 50 * (id % 50 = 0)) AS drop, {metrics} FROM numbers({POPS * MINUTES})"
    )
    client.command(f"OPTIMIZE TABLE {table} FINAL")


def tag_sql(table: str, metric: str, threshold: int) -> str:
    detail = f"toInt32(avg({metric})) AS level"
    return f"SELECT pop, {detail} FROM {table} WHERE {IN_WINDOW} GROUP BY pop HAVING avg({metric}) > {threshold}"


def compare(client: Client, folder: Path, case: str, table: str, main_threshold: int, network: bool = False) -> None:
    tags = {"Main": tag_sql(table, "drop", main_threshold)} | {f"T{n}": tag_sql(table, f"m{n}", 50) for n in METRICS}
    runbook = folder / "runbook.md"
    sections = "".join(f"### {name}\n```sql\n{sql}\n```\n" for name, sql in tags.items())
    front = yaml.safe_dump({"name": "bench", "key": "pop", **(NETWORK if network else {})})
    rules = NETWORK_RULES if network else RULES
    runbook.write_text(f"---\n{front}---\n## Tags\n{sections}## Rules\n{rules}", encoding="utf-8")
    queries = tags | {name: f"SELECT pop, {name} FROM pops" for name in ("isp", "province", "parent") if network}
    window = {"start": int(START.timestamp()), "end": int(END.timestamp())}
    direct, diagnosis = [], []
    with Whyset() as whyset:
        for _ in range(ROUNDS + 1):
            began = time.perf_counter()
            facts = {name: dict(client.query(sql, parameters=window).result_rows) for name, sql in queries.items()}
            between = time.perf_counter()
            result = whyset.diagnose(runbook, start=START, end=END, window=END - START)
            direct.append(between - began)
            diagnosis.append(time.perf_counter() - between)
        expected = whyset.check(runbook, facts)
    assert result.ok
    assert result.verdicts == expected.verdicts
    ours, theirs = statistics.median(diagnosis[1:]), statistics.median(direct[1:])
    figures = {"diagnosis_s": round(ours, 3), "direct_s": round(theirs, 3), "ratio": round(ours / theirs, 3)}
    print(json.dumps({"case": case, "alerting": len(result.verdicts), "queries": result.usage.queries, **figures}))


def main() -> None:
    with tempfile.TemporaryDirectory() as name, closing(open_embedded(Path(name) / "chdb")) as client:
        folder = Path(name)
        os.environ.update(WHYSET_HOME=name, CHDB_DATA_PATH=str(folder / "chdb"), CLICKHOUSE_ENABLED="false")
        load(client, "by_key", "pop, ts")
        load(client, "by_time", "ts, pop")
        load_pops(client)
        compare(client, folder, "sorted by key", "by_key", 50)
        compare(client, folder, "relations and shares", "by_key", 50, network=True)
        compare(client, folder, "every POP alerting", "by_key", 0)
        compare(client, folder, "sorted by time", "by_time", 50)


if __name__ == "__main__":
    main()

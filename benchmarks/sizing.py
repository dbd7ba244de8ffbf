"""Memory, CPU and database growth of each process on the demo's data: python benchmarks/sizing.py [single|cluster]

Linux only. The cluster needs Redis and PostgreSQL installed. Times are CPU time, so a busy machine changes them little.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import checkout  # noqa: F401

from tests.scheduler.cluster import Cluster
from tests.support.services import PostgresServer, RedisServer, wait_for
from whyset.common.settings import Settings
from whyset.demo.service import Demo
from whyset.store.store import Store

RUNBOOK = "pop-bandwidth-drop"
RUNS = 20
IDLE_SECONDS = 10
QUIET_BEFORE = timedelta(hours=3)


class DemoCluster(Cluster):
    def __init__(self, folder: Path, data: Path, *urls: str) -> None:
        super().__init__(folder, "", *urls, WHYSET_RUNBOOKS=str(Demo().runbooks))
        self._data |= {"CHDB_DATA_PATH": str(data), "CLICKHOUSE_DATABASE": "default"}

    def megabytes(self, field: str) -> dict[str, int]:
        statuses = {name: Path(f"/proc/{each.pid}/status").read_text() for name, each in self.processes.items()}
        return {name: round(int(text.partition(f"{field}:")[2].split()[0]) / 1024) for name, text in statuses.items()}

    def cpu(self) -> dict[str, float]:
        """User and system seconds so far, of all threads."""
        stats = {name: Path(f"/proc/{each.pid}/stat").read_text() for name, each in self.processes.items()}
        ticks = os.sysconf("SC_CLK_TCK")
        return {name: sum(map(int, text.rpartition(")")[2].split()[11:13])) / ticks for name, text in stats.items()}

    def cpu_since(self, before: dict[str, float], per: float) -> dict[str, float]:
        return {name: round((seconds - before[name]) / per, 3) for name, seconds in self.cpu().items()}


@contextmanager
def started(setup: str, folder: Path, data: Path) -> Iterator[tuple[DemoCluster, Store]]:
    folder.mkdir()
    with ExitStack() as stack:
        urls, parts = [], ["serve"]
        if setup == "cluster":
            urls = [stack.enter_context(PostgresServer()).new_database(), stack.enter_context(RedisServer()).url]
            parts = ["mcp", "serve", "worker", "beat"]
        cluster = stack.enter_context(DemoCluster(folder, data, *urls))
        cluster.start(*parts)
        cluster.wait_until_ready(*parts)
        settings = Settings(home=folder / "home", database_url=urls[0] if urls else None)
        yield cluster, stack.enter_context(Store(settings))


def stored_bytes(store: Store) -> int:
    """Indexes included. Rows that runs share are left out, since they are kept only for minutes."""
    store.answers.prune(datetime.now(UTC) + timedelta(days=1))
    connection = store.engine.raw_connection()
    try:
        cursor = connection.cursor()
        if store.engine.dialect.name == "sqlite":
            pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
            cursor.execute(f"SELECT (page_count - freelist_count) * page_size FROM {pages}")
        else:
            tables = "pg_stat_user_tables WHERE relname NOT LIKE '%answers'"
            cursor.execute(f"SELECT sum(pg_total_relation_size(relid)) FROM {tables}")
        return int(cursor.fetchall()[0][0])
    finally:
        connection.close()


def diagnose(cluster: DemoCluster, store: Store, end: datetime, offsets: range, status: str) -> dict[str, int]:
    """All are queued at once. Each has a window of its own, so that none takes another's rows."""
    ids = []
    for offset in offsets:
        start = end - timedelta(minutes=15, seconds=offset)
        body = {"runbook": RUNBOOK, "start": start.isoformat(), "end": end.isoformat()}
        ids.append(cluster.api.post("/runs", json=body).raise_for_status().json()["id"])
    results = [wait_for(lambda run=run: store.runs.result(run), 300, pause=0.2) for run in ids]
    if wrong := [result for result in results if result.status != status]:
        raise SystemExit(f"Expected {status}, got {wrong[0].status}. {wrong[0].message}")
    return {"keys": len(results[0].verdicts), "queries": results[0].usage.queries}


def measure(cluster: DemoCluster, store: Store, end: datetime) -> Iterator[dict[str, object]]:
    time.sleep(3)  # Imports go on after a process first answers.
    before = cluster.cpu()
    time.sleep(IDLE_SECONDS)
    yield {"idle_mb": cluster.megabytes("VmRSS"), "idle_cores": cluster.cpu_since(before, IDLE_SECONDS)}
    diagnose(cluster, store, end, range(1), "diagnosed")
    for kind, until, status in (("normal", end - QUIET_BEFORE, "normal"), ("storm", end, "diagnosed")):
        size, before = stored_bytes(store), cluster.cpu()
        shape = diagnose(cluster, store, until, range(1, RUNS + 1), status)
        seconds, added = cluster.cpu_since(before, RUNS), (stored_bytes(store) - size) // RUNS
        yield {"run": kind, **shape, "cpu_seconds": seconds, "bytes": added, "peak_mb": cluster.megabytes("VmHWM")}


def main() -> None:
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        demo = [sys.executable, "-m", "whyset", "demo", RUNBOOK, "--json"]
        loaded = subprocess.run(demo, env=os.environ | {"WHYSET_HOME": name}, capture_output=True, check=True)
        end = datetime.fromisoformat(json.loads(loaded.stdout)["end"])
        for setup in sys.argv[1:] or ("single", "cluster"):
            with started(setup, folder / setup, folder / "demo") as (cluster, store):
                for figures in measure(cluster, store, end):
                    print(json.dumps({"setup": setup, **figures}), flush=True)


if __name__ == "__main__":
    main()

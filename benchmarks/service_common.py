"""The cluster that the service's figures are measured on: Redis, PostgreSQL, two workers, two beats, MCP and REST."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import checkout  # noqa: F401

from tests.scheduler.cluster import Cluster
from tests.support.services import PostgresServer, RedisServer
from tests.support.telemetry import runbook_text
from whyset.bootstrap import Services

RUNBOOK = runbook_text(front="alerts: [{alertname: Drop}]")


@contextmanager
def full_cluster() -> Iterator[tuple[Cluster, RedisServer, Services]]:
    """The services have the same settings as the workers."""
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer(durable=True) as postgres,
        RedisServer() as redis,
        Cluster(Path(folder), RUNBOOK, postgres.new_database(), redis.url) as cluster,
    ):
        os.environ.update(cluster.settings)
        with Services() as services:
            cluster.start("mcp", "serve", "worker-1", "worker-2", "beat-1", "beat-2")
            cluster.wait_until_ready(*cluster.processes)
            print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; logs in {folder}", file=sys.stderr)
            yield cluster, redis, services


def send_alerts(cluster: Cluster, pops: list[str], starts_at: datetime, serial: int) -> str:
    """As Alertmanager does. Returns the run's id."""
    labels = {"alertname": "Drop", "serial": str(serial)}
    alerts = [{"status": "firing", "labels": {**labels, "pop": pop}, "startsAt": starts_at.isoformat()} for pop in pops]
    (run,) = cluster.api.post("/alerts", json={"version": "4", "alerts": alerts}).raise_for_status().json()["runs"]
    return run

"""whyset's parts as real processes, on the small telemetry. For tests and benchmarks."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx2

from tests.support.services import free_port, wait_for

TOKEN = "a-token-for-this-cluster-only"
_ROOT = Path(__file__).parents[2]
_LOAD = """
import sys, clickhouse_connect
from tests.support.telemetry import load_telemetry
client = clickhouse_connect.get_client(interface="chdb", path=sys.argv[1])
name = load_telemetry(client)
# Tables in memory would be empty in the next process.
for table in ("pops", "tickets"):
    client.command(f"CREATE TABLE {name}.kept ENGINE = MergeTree ORDER BY pop AS SELECT * FROM {name}.{table}")
    client.command(f"DROP TABLE {name}.{table}")
    client.command(f"RENAME TABLE {name}.kept TO {name}.{table}")
print(name)
"""


class Cluster:
    """With no Redis it is the single process, and `serve` is the only part to start."""

    def __init__(self, folder, runbook, database_url=None, redis_url=None, **settings):
        self.folder, self.processes, self._starts = folder, {}, Counter()
        self._ports = {"serve": free_port(), "mcp": free_port()}
        (folder / "runbooks").mkdir(exist_ok=True)
        (folder / "runbooks" / "drop.md").write_text(runbook, encoding="utf-8")
        data = str(folder / "chdb")
        database = subprocess.check_output([sys.executable, "-c", _LOAD, data], cwd=_ROOT, text=True).strip()
        self.settings = {
            "WHYSET_HOME": str(folder / "home"),
            "WHYSET_RUNBOOKS": str(folder / "runbooks"),
            "WHYSET_API_TOKEN": TOKEN,
            "WHYSET_RATE_LIMIT": "0",
            **settings,
        }
        self._data = {"CHDB_DATA_PATH": data, "CLICKHOUSE_DATABASE": database, "CLICKHOUSE_MCP_AUTH_TOKEN": TOKEN}
        if redis_url:
            mcp_url = f"http://127.0.0.1:{self._ports['mcp']}/mcp"
            self.settings |= {"WHYSET_DATABASE_URL": database_url, "WHYSET_REDIS_URL": redis_url}
            self.settings |= {"WHYSET_MCP_URL": mcp_url, "WHYSET_MCP_TOKEN": TOKEN}
        headers = {"Authorization": f"Bearer {TOKEN}"}
        base_url = f"http://127.0.0.1:{self._ports['serve']}/api/v1"
        self.api = httpx2.Client(base_url=base_url, headers=headers, timeout=60, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.close()
        self.kill(*self.processes)

    def start(self, *names):
        """A name is a command's, with any suffix: `worker-2`."""
        outside = ("WHYSET_", "CLICKHOUSE_", "CHDB_", "LLM_", "OTEL_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(outside)}
        for name in names:
            part = name.partition("-")[0]
            self._starts[name] += 1
            owns_data = part == "mcp" or "WHYSET_MCP_URL" not in self.settings
            environment = inherited | self.settings | (self._data if owns_data else {})
            with (self.folder / f"{name}.log").open("a") as log:
                options = {"env": environment, "cwd": self.folder, "stdout": log, "stderr": log}
                self.processes[name] = subprocess.Popen([sys.executable, *self._arguments(part)], **options)

    def wait_until_ready(self, *names):
        for name in names:
            wait_for(lambda name=name: self._is_ready(name), 120, httpx2.TransportError, pause=0.2)

    def kill(self, *names):
        for name in names:
            process = self.processes.pop(name)
            process.kill()
            process.wait()

    def _is_ready(self, name):
        log = (self.folder / f"{name}.log").read_text()
        assert self.processes[name].poll() is None, log
        if name in self._ports:
            return httpx2.get(f"http://127.0.0.1:{self._ports[name]}/health", timeout=30, trust_env=False)
        return log.count("is ready") >= self._starts[name]

    def _arguments(self, part):
        if part in ("worker", "beat"):
            return ["-m", "whyset", part]
        options = ["--transport", "http", "--clickhouse-only"] if part == "mcp" else []
        return ["-m", "whyset", part, "--port", str(self._ports[part]), *options]

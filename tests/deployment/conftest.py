"""whyset's commands as real processes, on a chDB folder of their own."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from tests.support.services import wait_for

ROOT = Path(__file__).parents[2]
_LOAD = """
import sys, clickhouse_connect
from tests.support.telemetry import load_telemetry
client = clickhouse_connect.get_client(interface="chdb", path=sys.argv[1])
made = load_telemetry(client)
client.command("CREATE DATABASE cdn")
for table in client.query(f"SHOW TABLES FROM {made}").result_columns[0]:  # Some are only in memory.
    client.command(f"CREATE TABLE cdn.{table} ENGINE = MergeTree ORDER BY pop AS SELECT * FROM {made}.{table}")
"""


class Process:
    def __init__(self, arguments, settings, log):
        self._log = log
        with log.open("wb") as file:
            command = [sys.executable, "-m", "whyset", *arguments]
            self.popen = subprocess.Popen(command, env=os.environ | settings, stdout=file, stderr=file)

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def url(self):
        """Waits until it has said where it listens."""

        def said():
            assert self.popen.poll() is None, self.output
            return re.search(r"Serving (?:MCP )?at (http://[\d.:]+)", self.output)

        return wait_for(said, seconds=120)[1]

    def kill(self):
        self.popen.kill()
        self.popen.wait()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def launch(tmp_path, cleanup):
    def start(*arguments, **settings):
        process = Process(arguments, settings, tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log")
        cleanup.callback(process.kill)
        return process

    return start


@pytest.fixture
def connect(cleanup):
    def client(process, token):
        headers = {"Authorization": f"Bearer {token}"}
        return cleanup.enter_context(
            httpx2.Client(base_url=process.url(), headers=headers, timeout=60, trust_env=False)
        )

    return client


@pytest.fixture(scope="session")
def telemetry(tmp_path_factory):
    """The settings for it. Another process loads it, since this one may have chDB open elsewhere."""
    folder = str(tmp_path_factory.mktemp("telemetry"))
    subprocess.run([sys.executable, "-c", _LOAD, folder], cwd=ROOT, check=True)
    return {"CHDB_DATA_PATH": folder, "CLICKHOUSE_DATABASE": "cdn"}


@pytest.fixture
def whyset(capsys):
    """A command in this process, with --json: its exit code and what it printed."""
    from whyset.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([*arguments, "--json"])
        return ended.value.code, json.loads(capsys.readouterr().out)

    return run

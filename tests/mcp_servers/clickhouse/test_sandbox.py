"""With the guard's rules on files taken out, as if it had slipped, the real command still gives no file away."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from whyset.mcp_servers.clickhouse import sandbox

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(not sandbox.is_available(), reason="the system has no Landlock")]

WITH_A_SLIP = """
from whyset.cli.app import main
from whyset.mcp_servers.clickhouse.guard import Guard
Guard._check_usage = lambda *_: None
main()
"""
MAKE_TABLES = """
import sys, clickhouse_connect
client = clickhouse_connect.get_client(interface="chdb", path="data")
client.command("CREATE TABLE own ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(1000000)")
client.command(f"CREATE TABLE outside (pop String) ENGINE = File(CSV, '{sys.argv[1]}/pops.csv')")
client.command(f"CREATE VIEW matched AS SELECT * FROM file('{sys.argv[1]}/days/*.csv', CSV, 'pop String')")
client.close()
"""


async def test_a_query_reads_the_tables_and_no_other_file(tmp_path):
    Path("days").mkdir()
    for name, text in {"secret": "hunter2", ".env": "X=hunter2", "pops.csv": "fj-1", "days/1.csv": "gd-1"}.items():
        Path(name).write_text(text)
    subprocess.run([sys.executable, "-c", MAKE_TABLES, tmp_path], check=True)
    settings = os.environ | {"CHDB_DATA_PATH": "data", "PASSWORD": "hunter2"}
    command = StdioServerParameters(command=sys.executable, args=["-c", WITH_A_SLIP, "mcp"], env=settings)
    with Path("errors").open("w") as errors:
        async with Client(stdio_client(command, errors)) as client:

            async def reply(sql):
                return (await client.call_tool("run_query", {"query": sql})).content[0].text

            for path in (tmp_path / "secret", tmp_path / ".env", "/proc/self/environ"):
                for sql in (
                    f"SELECT arrayMap(file, ['{path}'])[1]",
                    f"SELECT any(file(materialize('{path}'))) FROM own WHERE n % 100000 = 0",
                    f"SELECT * FROM file('{path}', RawBLOB) SETTINGS max_threads = 2",
                ):
                    assert "Permission denied" in await reply(sql), sql
            tables = "SELECT (SELECT sum(n) FROM own), (SELECT pop FROM outside), (SELECT pop FROM matched)"
            assert json.loads(await reply(f"{tables} SETTINGS max_threads = 2"))["rows"] == [
                [499999500000, "fj-1", "gd-1"]
            ]

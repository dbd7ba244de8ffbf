"""Starting whyset's MCP server and mcp-clickhouse on the same data, for the scripts that compare them."""

import argparse
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import checkout  # noqa: F401
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.clickhouse_http import ClickHouseFront

OURS = [str(Path(sys.executable).with_name("whyset")), "mcp"]
CHDB_ONLY = {"CLICKHOUSE_ENABLED": "false", "CHDB_ENABLED": "true"}


def commands(description: str) -> dict[str, list[str]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("peer_venv", type=Path, help="a venv that holds mcp-clickhouse[chdb]")
    return {"peer": [str(parser.parse_args().peer_venv.absolute() / "bin" / "mcp-clickhouse")], "ours": OURS}


@contextmanager
def http_front() -> Iterator[ClickHouseFront]:
    with tempfile.TemporaryDirectory() as data, ClickHouseFront(Path(data).resolve()) as front:
        yield front


@asynccontextmanager
async def started(command: list[str], environment: dict[str, str]) -> AsyncIterator[Client]:
    with tempfile.TemporaryDirectory() as home, Path(home, "stderr").open("w") as log:
        # The peer's framework would otherwise ask the internet for a newer version of itself.
        environment = environment | {"WHYSET_HOME": home, "FASTMCP_CHECK_FOR_UPDATES": "off"}
        parameters = StdioServerParameters(command=command[0], args=command[1:], env=environment, cwd=home)
        async with Client(stdio_client(parameters, errlog=log)) as client:
            yield client

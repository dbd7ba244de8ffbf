"""Every test that takes `backend` runs on chDB and over HTTP: on the server at CLICKHOUSE_HOST if that is set
when the tests start (its account must be able to create databases and functions), else on the front over chDB."""

import json
import os
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio
import pytest
from mcp import Client

from tests.support.clickhouse_http import Account, ClickHouseFront
from whyset.mcp_servers.clickhouse.connection import open_client
from whyset.mcp_servers.clickhouse.server import ClickHouseServer
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

REAL_SERVER = ClickHouseSettings(_env_file=None) if os.environ.get("CLICKHOUSE_HOST") else None
CUTTING = {"max_rows_to_read": 100_000, "read_overflow_mode": "break"}
ODD_ACCOUNTS = {
    "bounded": Account({"readonly": 2}, maximums={"max_memory_usage": 10**9}),
    "strict": Account({"max_rows_to_read": 1000, "readonly": 2}),
    "cutting1": Account(CUTTING | {"readonly": 1}),
    "cutting2": Account(CUTTING | {"readonly": 2}),
}


@dataclass
class Backend:
    settings: dict
    admin: object


class Tools:
    def __init__(self, client, server, audit):
        self.client, self.server, self.audit = client, server, audit

    async def call(self, tool, **arguments):
        reply = await self.client.call_tool(tool, arguments)
        assert not reply.is_error, reply.content[0].text
        return json.loads(reply.content[0].text, parse_constant=pytest.fail)

    async def rows(self, query, **params):
        return (await self.call("run_query", query=query, params=params))["rows"]

    async def error(self, query=None, tool="run_query", **arguments):
        reply = await self.client.call_tool(tool, arguments if query is None else {"query": query, **arguments})
        assert reply.is_error, reply.content[0].text
        assert reply.structured_content["error"]["message"] == reply.content[0].text
        return reply.structured_content["error"]


@pytest.fixture(scope="session")
def front(chdb_path, chdb_admin):
    with ClickHouseFront(chdb_path, ODD_ACCOUNTS) as front:
        yield front


@pytest.fixture(scope="session", params=["chdb", "http"])
def backend(request, chdb_path, chdb_admin):
    if request.param == "chdb":
        yield Backend({"chdb_data_path": chdb_path}, chdb_admin)
    elif REAL_SERVER:
        admin = open_client(REAL_SERVER)
        yield Backend(REAL_SERVER.model_dump(exclude_unset=True, exclude={"database"}), admin)
        admin.close()
    else:
        yield Backend(request.getfixturevalue("front").settings(), chdb_admin)


@pytest.fixture
def database(backend):
    name = f"whyset_test_{uuid.uuid4().hex[:8]}"
    backend.admin.command(f"CREATE DATABASE {name}")
    yield name
    backend.admin.command(f"DROP DATABASE {name}")


@pytest.fixture(scope="session")
def serving():
    @asynccontextmanager
    async def serve(**settings):
        audit = []
        server = ClickHouseServer(ClickHouseSettings(**settings), audit.append)
        try:
            async with Client(server) as client:
                yield Tools(client, server, audit)
        finally:
            server.close()

    return serve


@pytest.fixture
def connect(backend, serving):
    """A server of the test's own on the back end, with some settings changed."""
    return lambda **changes: serving(**backend.settings | changes)


@pytest.fixture(scope="session")
def shared_server(backend):
    server = ClickHouseServer(ClickHouseSettings(**backend.settings), lambda _: None)
    yield server
    server.close()


@pytest.fixture
async def tools(shared_server):
    async with Client(shared_server) as client:
        yield Tools(client, shared_server, None)


@pytest.fixture
def until_running(backend):
    """Wait until the engine runs this many queries that hold the given text."""

    async def wait(text, count):
        sql = "SELECT count() FROM system.processes WHERE position(query, unhex({text:String})) > 0"
        with anyio.fail_after(10):
            while backend.admin.command(sql, {"text": text.encode().hex()}) != count:
                await anyio.sleep(0.02)

    return wait

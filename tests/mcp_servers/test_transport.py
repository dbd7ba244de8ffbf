import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from starlette.applications import Starlette
from starlette.routing import Route

from whyset.cli.servers import Transport, mcp
from whyset.common.errors import InputError, WhysetError
from whyset.mcp_servers.clickhouse.server import ClickHouseServer
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.mcp_servers.transport import http_app

pytestmark = pytest.mark.anyio

COMMAND = ["-m", "whyset", "mcp", "--clickhouse-only"]
BEARER = {"Authorization": "Bearer s3cret"}


@contextmanager
def listening(transport, home):
    environment = {
        "WHYSET_HOME": str(home),
        "CLICKHOUSE_MCP_SERVER_TRANSPORT": transport,
        "CLICKHOUSE_MCP_AUTH_TOKEN": "s3cret",
        "CLICKHOUSE_MCP_ALLOWED_ORIGINS": "https://console.example",
    }
    command = [sys.executable, *COMMAND, "--port", "0"]
    with subprocess.Popen(command, env=environment, cwd=home, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def url(home):
    with listening("http", home) as url:
        yield url


async def select_one(transport, **options):
    async with Client(transport, **options) as client:
        return json.loads((await client.call_tool("run_query", {"query": "SELECT 1 AS a"})).content[0].text)["rows"]


def last_caller(home):
    return json.loads((home / "audit.jsonl").read_text().splitlines()[-1])["caller"]


async def test_stdio_serves():
    assert await select_one(StdioServerParameters(command=sys.executable, args=COMMAND, env=dict(os.environ))) == [[1]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_streamable_http_serves_the_token_holder(url, home, mode):
    async with httpx2.AsyncClient(headers=BEARER, trust_env=False) as http:
        assert await select_one(streamable_http_client(url, http_client=http), mode=mode) == [[1]]
    assert last_caller(home) == "token@127.0.0.1"


async def test_sse_serves_the_token_holder_only(tmp_path):
    with listening("sse", tmp_path) as url:
        assert await select_one(sse_client(url, headers=BEARER), mode="legacy") == [[1]]
        assert httpx2.get(url, trust_env=False).status_code == 401
        assert httpx2.post(url.replace("/sse", "/messages/"), json={}, trust_env=False).status_code == 401
    assert last_caller(tmp_path) == "token@127.0.0.1"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": "Bearer s3cre"}, 401),
        ({"Authorization": "Basic s3cret"}, 401),
        ({"Authorization": "Bearer 口令".encode()}, 401),
        (BEARER | {"Host": "rebound.example"}, 421),
        (BEARER | {"Origin": "https://other.example"}, 403),
        (BEARER | {"Origin": "https://console.example"}, 200),
    ],
)
def test_the_gate_checks_token_host_and_origin(url, headers, status):
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    headers = headers | {"Accept": "application/json, text/event-stream"}
    assert httpx2.post(url, json=request, headers=headers, trust_env=False).status_code == status


def test_health_needs_no_token_and_takes_any_host(url):
    reply = httpx2.get(url.replace("/mcp", "/health"), headers={"Host": "pod.example"}, trust_env=False)
    assert (reply.status_code, reply.text) == (200, "OK")


async def test_another_service_can_route_to_the_app_and_name_the_caller(chdb_path, chdb_admin):
    async def identify(request):
        return request.headers.get("X-User")

    async def unhealthy():
        return False

    @asynccontextmanager
    async def lifespan(_):
        async with app.router.lifespan_context(app):
            yield

    audit = []
    server = ClickHouseServer(ClickHouseSettings.embedded(chdb_path), audit.append)
    app = http_app(server, identify, is_healthy=unhealthy)
    service = Starlette(routes=[Route("/mcp", app), Route("/health", app)], lifespan=lifespan)
    http = httpx2.AsyncClient(transport=httpx2.ASGITransport(service), headers={"X-User": "on-call"})
    async with lifespan(service), http:
        assert await select_one(streamable_http_client("http://localhost/mcp", http_client=http)) == [[1]]
        assert (await http.get("http://localhost/health")).status_code == 503
    server.close()
    assert [record.caller for record in audit] == ["on-call"]


@pytest.mark.parametrize(
    ("environment", "advice"),
    [
        ({}, "Set CLICKHOUSE_MCP_AUTH_TOKEN"),
        ({"AUTH_TOKEN": " "}, "Set CLICKHOUSE_MCP_AUTH_TOKEN"),
        ({"AUTH_TOKEN": "t", "AUTH_DISABLED": "true"}, "Unset one"),
        ({"AUTH_TOKEN": "t", "BIND_HOST": "0.0.0.0"}, "CLICKHOUSE_MCP_ALLOWED_HOSTS"),
    ],
)
def test_an_unsafe_network_setup_does_not_start(monkeypatch, environment, advice):
    for name, value in environment.items():
        monkeypatch.setenv(f"CLICKHOUSE_MCP_{name}", value)
    with pytest.raises(InputError, match=advice):
        mcp(Transport.http, clickhouse_only=True)


def test_a_busy_port_is_named(monkeypatch):
    monkeypatch.setenv("CLICKHOUSE_MCP_AUTH_DISABLED", "true")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(WhysetError, match="Choose another"):
        mcp(Transport.http, port=taken.getsockname()[1], clickhouse_only=True)


def test_control_c_ends_stdio_while_its_input_is_open():
    with subprocess.Popen([sys.executable, *COMMAND], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT

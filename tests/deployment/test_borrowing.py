import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.telemetry import END, START, VERDICTS, runbook_text
from whyset.common.settings import Settings
from whyset.mcp_servers.clickhouse.client import BorrowingServer, DataLink, Holder, announced

pytestmark = pytest.mark.anyio

COUNT = {"query": "SELECT count() FROM pops"}


async def test_mcp_reaches_the_data_while_serve_holds_it_and_after_serve_has_gone(launch, telemetry, tmp_path):
    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(runbook_text(), encoding="utf-8")
    serve = launch("serve", "--port", "0", **telemetry)
    serve.url()
    command = StdioServerParameters(command=sys.executable, args=["-m", "whyset", "mcp"], env=os.environ | telemetry)
    with (tmp_path / "mcp.err").open("w") as errors:
        async with Client(stdio_client(command, errors)) as client:
            reply = await client.call_tool("diagnose", {"runbook": "drop", "start": START, "end": END})
            verdicts = reply.structured_content["verdicts"]
            assert {key: each["causes"] for key, each in verdicts.items()} == VERDICTS
            refused = await client.call_tool("run_query", {"query": "DROP TABLE pops"})
            assert refused.structured_content["error"]["kind"] == "refused"
            borrowed = await client.call_tool("run_query", COUNT)
            serve.kill()
            own = await client.call_tool("run_query", COUNT)
    assert [json.loads(each.content[0].text)["rows"] for each in (borrowed, own)] == [[[5]], [[5]]]


async def test_an_allowlist_is_never_escaped_by_borrowing(tmp_path, monkeypatch):
    monkeypatch.setenv("CLICKHOUSE_MCP_ALLOWED_TABLES", "cdn.tickets")
    with announced(tmp_path / "home", Holder("", "secret", str(tmp_path / "data"), None)):
        async with Client(BorrowingServer(DataLink(Settings.load()))) as client:
            reply = await client.call_tool("run_query", COUNT)
    assert (reply.is_error, "allowlist" in reply.content[0].text) == (True, True)

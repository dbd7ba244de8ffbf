"""Follows docs/mcp.md of 0.1.0."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters

WINDOW = {"start": "2026-03-01T08:00:00Z", "end": "2026-03-01T08:10:00Z"}


async def main():
    async with Client(StdioServerParameters(command="whyset", args=["mcp"], env=dict(os.environ))) as client:

        async def call(tool, **arguments):
            reply = await client.call_tool(tool, arguments)
            assert not reply.is_error, reply.content
            return json.loads(reply.content[0].text)

        database = os.environ["CLICKHOUSE_DATABASE"]
        assert database in await call("list_databases")
        assert (await call("list_tables", database=database, like="pop%"))["total_tables"] == 1
        assert "province" in str(await call("describe_table", table="pops"))
        for tool in ("run_query", "run_select_query", "run_tag_query"):
            reply = await call(tool, query="SELECT isp FROM pops WHERE pop = {pop:String}", params={"pop": "fj-1"})
            assert (reply["columns"], reply["rows"]) == (["isp"], [["移动"]])
        refused = await client.call_tool("run_query", {"query": "DROP TABLE pops"})
        assert refused.structured_content["error"]["kind"] == "refused"

        assert "Packet loss" in str(await call("list_runbooks"))
        assert "Packet loss" in str(await call("read_runbook", runbook="drop"))
        assert "fj-2" in str(await call("run_tag", runbook="drop", tag="Loss", **WINDOW))
        run = (await call("diagnose", runbook="drop", where={"pop": ["fj-1"]}, **WINDOW))["run"]
        assert (await call("get_run", run=run))["verdicts"]["fj-1"]["causes"] == ["Packet loss"]
        assert "Packet loss" in str(await call("explain_key", run=run, key="fj-1"))
        assert "missing" in str(await call("check_grouping", run=run, answer={"fj-1": []}))
        assert "Packet loss" in (await client.read_resource("whyset://runbooks/drop")).contents[0].text
        assert (await client.get_prompt("drop", WINDOW)).messages


asyncio.run(main())

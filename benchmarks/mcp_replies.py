"""Send the same calls to whyset's MCP server and to mcp-clickhouse, and compare the replies.

Exits with 1 if they differ other than as docs/mcp.md says, or agree where it says they differ.
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client
from mcp_common import commands, http_front, started

from whyset.mcp_servers.clickhouse.connection import open_embedded

DATA = [
    "CREATE DATABASE cdn",
    """CREATE TABLE cdn.traffic (pop LowCardinality(String) COMMENT '节点', ts DateTime('UTC'), bytes UInt64 DEFAULT 1)
    ENGINE = MergeTree ORDER BY (pop, ts) COMMENT 'by the minute'""",
    "INSERT INTO cdn.traffic SELECT concat('pop-', number % 3), 1772323200 + number, number FROM numbers(30)",
    "CREATE MATERIALIZED VIEW cdn.totals ENGINE = Memory AS SELECT pop, sum(bytes) AS n FROM cdn.traffic GROUP BY 1",
    "CREATE VIEW cdn.pops AS SELECT DISTINCT pop FROM cdn.traffic",
]


def query(sql: str, **params: object) -> tuple[str, dict[str, Any]]:
    return "run_query", {"query": sql} | ({"params": params} if params else {})


SAME = [
    ("list_databases", {}),
    ("list_tables", {"database": "cdn"}),
    ("list_tables", {"database": "cdn", "page_size": 1}),
    ("list_tables", {"database": "cdn", "like": "t%", "not_like": "%als", "include_detailed_columns": False}),
    ("list_tables", {"database": "absent"}),
    ("list_tables", {"database": "cdn", "page_size": 0}),
    query("SELECT 1"),
    query("SELECT pop, sum(bytes) FROM cdn.traffic GROUP BY pop ORDER BY pop;"),
    query("SELECT number, toString(number) FROM numbers(1000)"),
    query(
        "SELECT count() FROM cdn.traffic WHERE pop IN {pops:Array(String)} AND bytes > {n:UInt8}", pops=["pop-1"], n=9
    ),
    query("SELECT toUInt64(9007199254740993) AS id, [toUInt64(18446744073709551615)] AS ids"),
    query("SELECT 1.5, toFloat32(0.1), toDecimal64('1.50', 2), true, NULL, '电信', toFixedString('ab', 2)::String"),
    query("SELECT toDate('2026-03-01'), toDateTime64('2026-03-01 08:00:00.25', 3, 'Asia/Shanghai')"),
    query("SELECT toIPv4('192.0.2.1'), toIPv6('2001:db8::1'), toUUID('00000000-0000-0000-0000-000000000001')"),
    query("SELECT [[1], []], (1, 'a'), CAST((1, 'a'), 'Tuple(n UInt8, s String)'), map(1, 'a')"),
    query("WITH t AS (SELECT median(number) FROM numbers(4)) SELECT * FROM t"),
    query("DESCRIBE cdn.traffic"),
    query("SHOW CREATE TABLE cdn.traffic"),
    query("SHOW TABLES FROM cdn"),
    query("EXISTS cdn.traffic"),
    query("EXPLAIN SYNTAX SELECT 1"),
    query("SELECT nothing FROM cdn.traffic"),
    query("DROP TABLE cdn.traffic"),
    ("run_chdb_select_query", {"query": "SELECT number, 'a' AS s, [1.5] AS xs FROM numbers(3)"}),
]
DIFFERENT = [
    query("SELECT number FROM numbers(5000)"),
    query("SELECT 0/0"),
    query("SELECT toFixedString('a', 3)"),
    query("SELECT toDateTime(1772323200, 'UTC')"),
    query("SELECT pop FROM cdn.traffic WHERE 0"),
    query("SELECT 7 SETTINGS max_threads = 1"),
    query("SELECT {t:DateTime64(0, 'Asia/Tokyo')} AS t", t="2026-03-01T08:00:00+08:00"),
    ("run_chdb_select_query", {"query": "SELECT nothing"}),
]


async def reply(client: Client, tool: str, arguments: dict[str, Any]) -> Any:
    """The parsed reply. Page tokens are opaque, so the pages are followed and compared instead."""
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        return "a tool error"
    parsed = json.loads(result.content[0].text, parse_constant=lambda name: f"{name}, which is not JSON")
    if tool == "list_tables" and (token := parsed["next_page_token"]):
        parsed["next_page_token"] = await reply(client, tool, arguments | {"page_token": token})
    return parsed


async def missing_arguments(peer: Client, ours: Client) -> list[str]:
    offered = {tool.name: tool.input_schema for tool in (await ours.list_tools()).tools}
    missing = []
    for tool in (await peer.list_tools()).tools:
        theirs, mine = tool.input_schema, offered.get(tool.name, {})
        defaults = [{name: p.get("default") for name, p in s.get("properties", {}).items()} for s in (theirs, mine)]
        if not mine or defaults[0] != defaults[1] or theirs.get("required", []) != mine.get("required", []):
            missing.append(tool.name)
    return missing


async def main() -> int:
    servers = commands(__doc__)
    with http_front() as front:
        loader = open_embedded(front.chdb_path)
        for statement in DATA:
            loader.command(statement)
        loader.close()
        environment = front.environment() | {"CHDB_ENABLED": "true"}
        async with started(servers["peer"], environment) as peer, started(servers["ours"], environment) as ours:
            surprises = await missing_arguments(peer, ours)
            print(f"Tools whose arguments differ: {surprises or 'none'}")
            for call in SAME + DIFFERENT:
                theirs, mine = await reply(peer, *call), await reply(ours, *call)
                expected = (theirs == mine) == (call in SAME)
                print("same     " if theirs == mine else "different", "" if expected else "UNEXPECTED", *call)
                if theirs != mine:
                    print(f"    peer: {str(theirs)[-200:]}\n    ours: {str(mine)[-200:]}")
                if not expected:
                    surprises.append(str(call))
    print(f"{len(SAME)} calls should agree and {len(DIFFERENT)} differ: {len(surprises)} surprises")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))

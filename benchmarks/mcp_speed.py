"""Start-up, latency, throughput and memory of whyset's MCP server beside mcp-clickhouse, over stdio.

The two take turns, so that a noisy machine slows both alike. The guard judges every query but remembers the syntax
trees of recent ones, so latency is measured both for a text that repeats and for texts never seen before.
"""

import asyncio
import itertools
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

from mcp import Client
from mcp_common import CHDB_ONLY, commands, http_front, started

SMALL = "SELECT 1"
THOUSAND = "SELECT number AS id, concat('pop-', toString(number)) AS pop, number / 7 AS load FROM numbers(1000)"
CALLERS = 8
_serial = itertools.count()


async def call(client: Client, tool: str, sql: str, *, new_text: bool = True) -> float:
    query = f"{sql} /* {next(_serial)} */" if new_text else sql
    began = time.perf_counter()
    reply = await client.call_tool(tool, {"query": query})
    seconds = time.perf_counter() - began
    if reply.is_error or '"status": "error"' in reply.content[0].text[:30]:
        raise RuntimeError(reply.content[0].text)
    return seconds


async def compare(title: str, rounds: int, measure: Callable[[str], Awaitable[float]]) -> None:
    figures: dict[str, list[float]] = {"peer": [], "ours": []}
    for turn in range(rounds):
        for name in sorted(figures, reverse=bool(turn % 2)):
            figures[name].append(await measure(name))
    peer, ours = median(figures["peer"]), median(figures["ours"])
    print(f"| {title} | {peer:.1f} | {ours:.1f} | {ours / peer:.2f} |", flush=True)


async def start_up(servers: dict[str, list[str]], backend: str, environment: dict[str, str]) -> None:
    async def first_tool_list(name: str) -> float:
        began = time.perf_counter()
        async with started(servers[name], environment) as client:
            await client.list_tools()
            return (time.perf_counter() - began) * 1000

    for name in servers:  # The first start compiles bytecode and fills the disk cache.
        await first_tool_list(name)
    await compare(f"{backend}: first tool list, ms", 7, first_tool_list)


async def queries(servers: dict[str, list[str]], backend: str, environment: dict[str, str], tool: str) -> None:
    async with AsyncExitStack() as stack:
        clients = {name: await stack.enter_async_context(started(run, environment)) for name, run in servers.items()}

        async def per_second(name: str) -> float:
            async def caller() -> None:
                for _ in range(15):
                    await call(clients[name], tool, THOUSAND)

            began = time.perf_counter()
            await asyncio.gather(*(caller() for _ in range(CALLERS)))
            return CALLERS * 15 / (time.perf_counter() - began)

        for name in clients:
            await per_second(name)
        for new_text, (title, sql) in itertools.product(
            (False, True), (("`SELECT 1`", SMALL), ("1,000 rows", THOUSAND))
        ):

            async def latency(name: str, sql: str = sql, new_text: bool = new_text) -> float:
                return await call(clients[name], tool, sql, new_text=new_text) * 1000

            await compare(f"{backend}: {title}{', new text' if new_text else ''}, ms", 200, latency)
        await compare(f"{backend}: {CALLERS} callers, 1,000 rows, new text, calls/s", 5, per_second)


def child_peak_mib() -> float:
    """The peak resident memory of the one server that is running. Linux only."""
    (child,) = (pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split())
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{child}/status").read_text())[0]) / 1024


async def memory(servers: dict[str, list[str]], backend: str, environment: dict[str, str], tool: str) -> None:
    # The peer holds every row, so 50M of them would exhaust the machine.
    for name, sizes in (("peer", (1_000, 1_000_000)), ("ours", (1_000, 1_000_000, 50_000_000))):
        async with started(servers[name], environment) as client:
            for size in sizes:
                await call(client, tool, f"SELECT number, toString(number) AS text FROM numbers({size})")
                print(f"{backend}: peak memory of {name} after {size:,} rows: {child_peak_mib():.0f} MiB", flush=True)


async def main() -> None:
    servers = commands(__doc__)
    with http_front() as front:
        setups = [("chDB", CHDB_ONLY, "run_chdb_select_query"), ("HTTP", front.environment(), "run_query")]
        print("| Median | mcp-clickhouse | whyset | Ratio |\n|---|---|---|---|")
        for backend, environment, tool in setups:
            await start_up(servers, backend, environment)
            await queries(servers, backend, environment, tool)
        for setup in setups:
            await memory(servers, *setup)


if __name__ == "__main__":
    asyncio.run(main())

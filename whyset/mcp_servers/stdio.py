"""MCP over stdin and stdout, read and written by the event loop itself.

The SDK hands each read, write and flush to a thread, which for a small query costs as much as the query.
"""

import asyncio
import os
import stat
from collections.abc import AsyncIterator
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.stdio import stdio_server

_MAX_LINE_BYTES = 2**30


class _Pipes:
    """As much of an async text file as the SDK uses."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


async def serve_stdio(server: MCPServer[Any]) -> None:
    """Serve until stdin ends."""
    if not _has_own_pipes():
        await server.run_stdio_async()
        return
    loop = asyncio.get_running_loop()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print, even from native code, must not land among the replies.
    reader = asyncio.StreamReader(_MAX_LINE_BYTES)
    incoming, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), requests)
    outgoing, flow = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), replies
    )
    outgoing.set_write_buffer_limits(0)  # So that a flush waits for the last byte.
    pipes: Any = _Pipes(reader, asyncio.StreamWriter(outgoing, flow, None, loop))
    protocol = server._lowlevel_server  # MCPServer has no public way to run on given streams.
    try:
        async with stdio_server(pipes, pipes) as (received, sent):
            await protocol.run(received, sent, protocol.create_initialization_options())
    except* ConnectionError:
        pass  # The client has gone.
    finally:
        incoming.close()
        outgoing.close()


def _has_own_pipes() -> bool:
    """The loop can't watch a file, and would make a terminal or a shared pipe non-blocking for all its users."""
    ends = [os.fstat(descriptor) for descriptor in (0, 1, 2)]
    distinct = len({(end.st_dev, end.st_ino) for end in ends}) == len(ends)
    return distinct and all(stat.S_ISFIFO(end.st_mode) or stat.S_ISSOCK(end.st_mode) for end in ends[:2])

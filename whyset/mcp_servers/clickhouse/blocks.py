"""A result in ClickHouse's Native format, read a block at a time with the driver's decoders.

Native, because it is the one format that no setting of the account changes. A block at a time, because the
driver's own streams read an HTTP response to its end when they are closed early.
"""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cache
from typing import Any

from clickhouse_connect.datatypes.registry import get_from_name
from clickhouse_connect.driver import ctypes as accelerated
from clickhouse_connect.driver.exceptions import ClickHouseError, StreamCompleteException
from clickhouse_connect.driver.query import QueryContext
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from whyset.mcp_servers.clickhouse.errors import QueryError, explain
from whyset.mcp_servers.clickhouse.settings import MIB
from whyset.mcp_servers.clickhouse.values import fine_time, plain_column, zone_named

_MAX_BLOCK_BYTES = 256 * MIB
_CHUNK_BYTES = MIB // 4
_TAIL_BYTES = 32_768  # An error that follows some rows fits in this.
_FINE_TIME = re.compile(r"(?:(?:Nullable|Array)\()*DateTime64\(([789])(?:, '([^']+)')?\)+")
_ZONED_TIME = re.compile(r"DateTime\('([^']+)'\)")


@dataclass
class Block:
    names: list[str]
    types: list[str]
    columns: list[Sequence[Any]]
    size: int
    server_zone: tzinfo

    def rows(self, start: int, stop: int) -> list[tuple[Any, ...]]:
        """Some of the rows, as values that JSON can hold."""
        plain = (self._plain(column[start:stop], kind) for column, kind in zip(self.columns, self.types, strict=True))
        return list(zip(*plain, strict=True))

    def _plain(self, values: Sequence[Any], kind: str) -> Sequence[Any]:
        if fine := _FINE_TIME.fullmatch(kind):
            zone = zone_named(fine[2]) if fine[2] else self.server_zone
            return [fine_time(ticks, int(fine[1]), zone) for ticks in values]
        if zoned := _ZONED_TIME.fullmatch(kind):
            zone = zone_named(zoned[1])
            return [str(time.astimezone(zone)) for time in values]
        return plain_column(values, kind)


class _Source:
    """Feeds the driver's buffer, and keeps the last bytes, which hold the error if the query fails midway."""

    def __init__(self, stream: io.IOBase, check_stopped: Callable[[], None]) -> None:
        self.tail = b""
        self.block_bytes = 0
        self.gen = self._chunks(stream, check_stopped)

    def _chunks(self, stream: Any, check_stopped: Callable[[], None]) -> Iterator[bytes]:
        read = stream.read1 if isinstance(stream, BaseHTTPResponse) else stream.read
        while chunk := read(_CHUNK_BYTES):
            check_stopped()
            self.tail = (self.tail + chunk[-_TAIL_BYTES:])[-_TAIL_BYTES:]
            self.block_bytes += len(chunk)
            if self.block_bytes > _MAX_BLOCK_BYTES:
                raise QueryError("limit", "The rows are too wide to fetch. Add a LIMIT, or select less of each row.")
            yield chunk

    def late_error(self) -> QueryError | None:
        text = self.tail.decode(errors="replace")
        starts = [found.start() for found in re.finditer(r"Code: \d+\. DB::", text)]
        return explain(text[starts[-1] :]) if starts else None

    def close(self) -> None:
        pass


def read_blocks(stream: io.IOBase, zone: tzinfo | None, check_stopped: Callable[[], None]) -> Iterator[Block]:
    source = _Source(stream, check_stopped)
    buffer = accelerated.RespBuffCls(source)  # type: ignore[no-untyped-call]
    width = None
    try:
        while True:
            try:
                count = buffer.read_leb128()
            except StreamCompleteException:
                return
            if width not in (None, count):
                for _ in source.gen:  # This is no block but the text of an error: fetch the rest of it.
                    pass
                raise StreamCompleteException
            width, source.block_bytes = count, 0
            yield _read_block(buffer, count, zone or UTC)
    except (StreamCompleteException, HTTPError) as error:
        raise source.late_error() or explain(str(error)) from error


@cache
def _decoding(zone: tzinfo, *, as_ticks: bool) -> QueryContext:
    formats = {"DateTime64": "int"} if as_ticks else None
    return QueryContext(query_formats=formats, server_tz=zone, apply_server_tz=True, tz_mode="aware")


def _read_block(buffer: Any, width: int, zone: tzinfo) -> Block:
    block = Block([], [], [], buffer.read_leb128(), zone)
    for _ in range(width):
        name, kind = buffer.read_leb128_str(), buffer.read_leb128_str()
        context = _decoding(zone, as_ticks=bool(_FINE_TIME.fullmatch(kind)))
        try:
            column = get_from_name(kind).read_column(buffer, block.size, context) if block.size else ()
        except (ClickHouseError, NotImplementedError, OverflowError, TypeError, ValueError) as error:
            if str(error).startswith("Code: "):
                raise
            advice = "finalizeAggregation() or a -Merge function" if "AggregateFunction" in kind else "toString()"
            raise QueryError(
                "query", f"The column {name}, a {kind}, can't be returned. Wrap it in {advice}."
            ) from error
        block.names.append(name)
        block.types.append(kind)
        block.columns.append(column)
    return block

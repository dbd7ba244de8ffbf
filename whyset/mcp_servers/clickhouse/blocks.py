"""A result in ClickHouse's Native format, read a block at a time with the driver's decoders.

Native, because it is the one format that no setting of the account changes. A block at a time, because the
driver's own streams read an HTTP response to its end when they are closed early.
"""

import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from clickhouse_connect.datatypes.registry import get_from_name
from clickhouse_connect.driver import ctypes as accelerated
from clickhouse_connect.driver.exceptions import ClickHouseError, StreamCompleteException
from clickhouse_connect.driver.query import QueryContext
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from whyset.mcp_servers.clickhouse.errors import explain
from whyset.mcp_servers.clickhouse.settings import MIB
from whyset.mcp_servers.errors import QueryError

_MAX_BLOCK_BYTES = 256 * MIB
_CHUNK_BYTES = MIB // 4
_TAIL_BYTES = 32_768  # An error that follows some rows fits in this.
_FINE_TIME = re.compile(r"(?:(?:Nullable|Array)\()*DateTime64\(([789])(?:, '([^']+)')?\)+")
_ZONED_TIME = re.compile(r"DateTime\('([^']+)'\)")

MAX_EXACT_INTEGER = 2**53 - 1  # JavaScript rounds beyond this

_WRAPPERS = re.compile(r"(?:(?:Nullable|LowCardinality)\()*(\w+)")
_ALREADY_JSON = {"String", "Bool", "Enum8", "Enum16", "Int8", "Int16", "Int32", "UInt8", "UInt16", "UInt32"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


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


def plain_column(values: Sequence[Any], type_name: str) -> Sequence[Any]:
    """Convert a column, looking at each value only where the type makes that necessary."""
    found = _WRAPPERS.match(type_name)
    if found and found[1] in _ALREADY_JSON:
        return values
    if type_name in ("Int64", "UInt64") and min(values) >= -MAX_EXACT_INTEGER and max(values) <= MAX_EXACT_INTEGER:
        return values
    if type_name in ("Float32", "Float64") and math.isfinite(sum(values)):
        return values
    return [plain(value) for value in values]


def plain(value: Any) -> Any:
    match value:
        case None | str() | bool():
            return value
        case int():
            return value if abs(value) <= MAX_EXACT_INTEGER else str(value)
        case float() if math.isfinite(value):
            return value
        case float():
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case Decimal():
            return f"{value:f}"
        case bytes() | bytearray():
            return _fixed_string(bytes(value))
        case dict():
            return {_key(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case timedelta():
            return _duration(value)
    return str(value)


def zone_named(name: str) -> tzinfo:
    if name.startswith("Fixed/UTC"):  # ClickHouse's name for a bare offset
        return datetime.strptime(name.removeprefix("Fixed/UTC"), "%z").tzinfo or UTC
    return ZoneInfo(name)


def fine_time(ticks: Any, scale: int, zone: tzinfo) -> Any:
    """A DateTime64, or an array of them, finer than Python's microseconds."""
    if not isinstance(ticks, int):
        return ticks and [fine_time(item, scale, zone) for item in ticks]
    seconds, fraction = divmod(ticks, 10**scale)
    text = str((_EPOCH + timedelta(seconds=seconds)).astimezone(zone))
    return f"{text[:19]}.{fraction:0{scale}}{text[19:]}"


def _fixed_string(value: bytes) -> str:
    try:
        return value.rstrip(b"\0").decode()
    except UnicodeDecodeError:
        return value.hex()  # as the driver does for a String


def _key(key: Any) -> str:
    return str(key).lower() if isinstance(key, bool) else str(plain(key))


def _duration(value: timedelta) -> str:
    minutes, seconds = divmod(abs(value) // timedelta(seconds=1), 60)
    fraction = f".{abs(value).microseconds:06}" if value.microseconds else ""
    return f"{'-' if value < timedelta() else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"

"""ClickHouse's values as JSON that every client reads back without loss."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

MAX_EXACT_INTEGER = 2**53 - 1  # JavaScript rounds beyond this

_WRAPPERS = re.compile(r"(?:(?:Nullable|LowCardinality)\()*(\w+)")
_ALREADY_JSON = {"String", "Bool", "Enum8", "Enum16", "Int8", "Int16", "Int32", "UInt8", "UInt16", "UInt32"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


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

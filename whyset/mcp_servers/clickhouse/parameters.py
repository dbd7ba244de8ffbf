"""Values for a query's `{name:Type}` placeholders. ClickHouse binds them; they never enter the SQL text."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from clickhouse_connect.datatypes.registry import get_from_name
from clickhouse_connect.driver.binding import bind_query, format_bind_value
from clickhouse_connect.driver.exceptions import ClickHouseError, ProgrammingError

from whyset.mcp_servers.errors import QueryError

_TIME_TYPE = re.compile(r"(?:(?:Nullable|LowCardinality|Array)\(\s*)*DateTime(?:32|(64)(?:\(\s*(\d))?)?", re.IGNORECASE)
_INSTANT = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?)(?:[.,](\d{1,9})\d*)?(Z|[+-]\d\d(?::?\d\d){0,2})", re.I)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def bind(sql: str, placeholders: Mapping[str, set[str]], params: Mapping[str, Any]) -> dict[str, Any]:
    """The values that the query uses, ready for the driver. The others are left out."""
    if missing := sorted(placeholders.keys() - params.keys()):
        raise QueryError("query", f"params has no value for {', '.join(missing)}. Add it, or remove the placeholder.")
    bound = {name: _prepared(name, params[name], types) for name, types in placeholders.items()}
    if bound and not _driver_sees_placeholders(sql, bound):
        raise QueryError("query", "Write each placeholder as {name:Type}, with no spaces or quotes round the name.")
    return bound


def _driver_sees_placeholders(sql: str, bound: Mapping[str, Any]) -> bool:
    """If it saw none, it would paste the values into the text, after the guard has passed it."""

    try:
        return bool(bind_query(sql, dict.fromkeys(bound, 0))[1])
    except (ProgrammingError, KeyError, TypeError, ValueError):
        return False


def _prepared(name: str, value: Any, types: set[str]) -> Any:
    times = [found for kind in types if (found := _TIME_TYPE.match(kind))]
    if not times:
        return _shaped(value, min(types))
    scale = min(int(found[2] or 3) if found[1] else 0 for found in times)
    converted = _as_epoch(name, value, scale, wide=all(found[1] for found in times))
    if len(times) < len(types) and converted != value:
        raise QueryError("query", f"The time {name} is also used as another type. Use a DateTime type everywhere.")
    return converted


class _Written:
    """A value already in ClickHouse's spelling, which the driver passes on as it is."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def _shaped(value: Any, type_name: str) -> Any:
    """JSON has lists and objects where ClickHouse wants tuples and maps."""

    def shape(value: Any, kind: Any) -> Any:
        match kind.base_type, value:
            case "Array", list():
                return [shape(item, kind.element_type) for item in value]
            case "Tuple", list() if len(value) == len(kind.element_types):
                return tuple(map(shape, value, kind.element_types))
            case "Map", dict():
                pairs = ((int(key) if "Int" in kind.key_type.name else key, item) for key, item in value.items())
                written = (f"{write(key, kind.key_type)}:{write(item, kind.value_type)}" for key, item in pairs)
                return _Written("{" + ",".join(written) + "}")
            case "DateTime" | "DateTime64", str():
                return _prepared("in a tuple or map", value, {kind.name})
        return value

    def write(value: Any, kind: Any) -> str:
        return str(format_bind_value(shape(value, kind), top_level=False))

    if "Tuple" not in type_name and "Map" not in type_name:
        return value
    try:
        return shape(value, get_from_name(type_name))
    except (ClickHouseError, ValueError):
        return value  # ClickHouse will say what is wrong with it.


def _as_epoch(name: str, value: Any, scale: int, *, wide: bool) -> Any:
    """Seconds since 1970 are the one spelling that no time zone and no change of clocks can shift."""
    if isinstance(value, list):
        return [_as_epoch(name, item, scale, wide=wide) for item in value]
    found = _INSTANT.fullmatch(value) if isinstance(value, str) else None
    if not found:
        return value
    try:
        seconds = (datetime.fromisoformat(f"{found[1]}{found[3]}".upper()) - _EPOCH) // timedelta(seconds=1)
    except ValueError as error:
        raise QueryError("query", f"The parameter {name} is not a real time: {error}.") from None
    nanoseconds = seconds * 10**9 + int((found[2] or "").ljust(9, "0"))
    # Rounded up, `ts >= start AND ts < end` selects the same rows as with the exact instants.
    ticks = -(-nanoseconds // 10 ** (9 - scale))
    if not wide and not 0 <= ticks < 2**32:
        raise QueryError("query", f"DateTime holds 1970 to 2106, and {name} is outside that. Use DateTime64.")
    whole, fraction = divmod(abs(ticks), 10**scale)
    # Padded, because ClickHouse reads a short number as the start of a date.
    return f"{'-' if ticks < 0 else ''}{whole:010}" + (f".{fraction:0{scale}}" if scale else "")

"""Turns SQL pasted from Grafana into plain SQL: time macros into the window, and variables into bound parameters.

What has no meaning here is left as it is, for lint to refuse.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from whyset.rules.terms import Constant
from whyset.runbooks.columns import INERT, columns_of

VARIABLE = re.compile(
    r"\$\{(?P<braced>[^\W\d]\w*)(?::(?P<format>[\w:]+))?\}|(?<![\w$])\$(?P<bare>[^\W\d]\w*)"
    r"|\[\[(?P<old>[^\W\d]\w*)(?::\w+)?\]\]"
)
NEEDS_TIME_COLUMN = re.compile(r"\$time(Filter|Series)(Ms)?\b")
"""Altinity's plugin takes the column from the panel. Here it is the table's one time column."""
ALL = ""
"""The value of a parameter that stands for a variable's All."""
ALL_AS_TYPED = "All"

_START, _END = "{start:DateTime('UTC')}", "{end:DateTime('UTC')}"
_START_MS, _END_MS = "{start:DateTime64(3, 'UTC')}", "{end:DateTime64(3, 'UTC')}"
_INTERVAL = 60
_VALUES = {
    "__fromTime": _START,
    "__toTime": _END,
    "__fromTime_ms": _START_MS,
    "__toTime_ms": _END_MS,
    "from": f"toUnixTimestamp({_START})",
    "to": f"toUnixTimestamp({_END})",
    "__from:date:seconds": f"toUnixTimestamp({_START})",
    "__to:date:seconds": f"toUnixTimestamp({_END})",
    "__from": f"toUnixTimestamp64Milli({_START_MS})",
    "__to": f"toUnixTimestamp64Milli({_END_MS})",
    "__range_s": f"dateDiff('second', {_START}, {_END})",
    "__range_ms": f"(1000 * dateDiff('second', {_START}, {_END}))",
    "__interval_s": str(_INTERVAL),
    "interval": str(_INTERVAL),
    "__interval_ms": str(1000 * _INTERVAL),
}
_THE_END = r"(?:(?!toDate\(|toStartOf|toYYYY)\w+\(\s*)*(?:\$(?:__toTime(?:_ms)?|__to|to)\b|\$\{__to\b[^}]*\})"
_SIMPLE = r"(?<![\w.`\"])(?:\w+\([\w.]+\)|[\w.]+|`[^`]+`|\"[^\"]+\")"
_TEST_BEGINS = r"(\b(?:where|prewhere|having|and|or)\s+|\(\s*)"
_LISTS = (None, "csv", "raw", "singlequote", "sqlstring")


def expanded(sql: str, params: Mapping[str, Constant], zone: str) -> str:
    if not VARIABLE.search(sql):
        return sql
    sql = _calls(_with_plain_lists(_without_the_end(sql), params), zone)
    pieces, place = [], 0
    for inert in INERT.finditer(sql):
        pieces.append(_code(sql, place, inert.start(), params))
        pieces.append(_literal(inert[0], params) if inert[0].startswith("'") else inert[0])
        place = inert.end()
    return "".join([*pieces, _code(sql, place, len(sql), params)])


def with_time_column(sql: str, column: str) -> str:
    def written(found: re.Match[str]) -> str:
        if found[1] == "Filter":
            return _between(column, _START_MS, _END_MS) if found[2] else _between(column)
        return f"(intDiv(toUInt32({column}), {_INTERVAL}) * {_INTERVAL} * 1000)"

    return _replaced(NEEDS_TIME_COLUMN, written, sql)


def panel_columns(sql: str) -> tuple[list[str], list[str]]:
    """Those that are not the panel's time, and those that are."""
    plain = expanded(re.sub(r"\$timeSeries\w*|\(intDiv\(toUInt32\(.*?\* 1000\)", "toDateTime(0)", sql), {}, "UTC")
    columns = columns_of(plain) or ()
    times = [name for name, kind in columns if name and (kind == "time" or name == "time")]
    return [name for name, _ in columns if name not in times], times


def reordered(sql: str, first: Sequence[str]) -> str:
    """A panel's query gives its time first. A tag's gives its key first, and here the time last."""
    names, times = panel_columns(sql)
    first, last = ([f"`{each}`" for each in part] for part in (first, times))
    between = [f"* EXCEPT ({', '.join([*first, *last])})"] if len(names) > len(first) else []
    bare = _replaced(re.compile(r";"), lambda _: "", sql).rstrip()
    return f"SELECT {', '.join([*first, *between, *last])} FROM (\n{bare}\n)"


def with_key_first(sql: str, first: Sequence[str]) -> str:
    """Of SQL that is pasted from a panel over time. Any other stays as it is."""
    if not any(_in_code(VARIABLE, sql)):
        return sql
    names, times = panel_columns(sql)
    own = [name for name, _ in columns_of(sql) or ()]
    return reordered(sql, first) if times and own[: len(first)] != [*first] and {*first} <= {*names} else sql


def name_of(variable: re.Match[str]) -> str:
    return variable["braced"] or variable["bare"] or variable["old"]


def _between(column: str, start: str = _START, end: str = _END) -> str:
    return f"({column} >= {start} AND {column} < {end})"


def _without_the_end(sql: str) -> str:
    """A panel's range includes its end, and a window doesn't."""
    between = re.compile(
        rf"(?i)(?<!not )({_SIMPLE})\s+between\s+((?:(?!\band\b).)+?)\s+and\s+(?={_THE_END})", re.DOTALL
    )
    sql = _replaced(between, lambda found: f"{found[1]} >= {found[2]} AND {found[1]} < ", sql)
    sql = _replaced(re.compile(rf"<=(?=\s*{_THE_END})"), lambda _: "<", sql)
    return _replaced(re.compile(rf"({_THE_END}\)*\s*)>="), lambda found: f"{found[1]}>", sql)


def _is_all(name: str, *more: str) -> str:
    return f"'${{{name}}}' IN ({', '.join(repr(each) for each in (*more, ALL_AS_TYPED))})"


def _with_plain_lists(sql: str, params: Mapping[str, Constant]) -> str:
    """However a dashboard spells a test against several values, it becomes `IN ($name)`, which lets All through."""
    quoted = re.compile(rf"(?i)(\bin\s*\(\s*)'(?P<variable>{VARIABLE.pattern})'(?=\s*\))")
    sql = _replaced(quoted, lambda found: found[1] + found["variable"], sql)
    has = re.compile(rf"\bhas\(\s*\[\s*(?P<variable>{VARIABLE.pattern})\s*\]\s*,\s*(?P<column>{_SIMPLE})\s*\)")
    sql = _replaced(has, lambda found: f"({found['column']} IN ({found['variable']}))", sql)
    test = re.compile(rf"(?i){_TEST_BEGINS}(?P<test>(?!not\b){_SIMPLE}\s+in\s*\(\s*(?:{VARIABLE.pattern})\s*\))")

    def written(found: re.Match[str]) -> str:
        name = name_of(found)
        return f"{found[1]}({found['test']} OR {_is_all(name)})" if name in params else found[0]

    return _replaced(test, written, sql)


def _calls(sql: str, zone: str) -> str:
    """From the last to the first, so that one in another's argument comes before it."""
    for found in reversed(list(_in_code(re.compile(r"\$(\w+)\s*\("), sql))):
        arguments, end = _arguments(sql, found.end())
        if (written := _call(found[1], arguments, zone)) is not None:
            sql = sql[: found.start()] + written + sql[end:]
    return sql


def _call(name: str, arguments: list[str], zone: str) -> str | None:
    match name, arguments:
        case "__timeFilter" | "timeFilterByColumn", [column] if column:
            return _between(column)
        case "__timeFilter_ms" | "timeFilter64ByColumn", [column] if column:
            return _between(column, _START_MS, _END_MS)
        case "__dateFilter", [day] if day:
            return f"({day} >= toDate({_START}, '{zone}') AND {day} <= toDate({_END} - 1, '{zone}'))"
        case "__dateTimeFilter" | "__dt", [day, time]:
            # The date only prunes, and may be in any zone.
            return f"({day} >= toDate({_START}) - 1 AND {day} <= toDate({_END}) + 1 AND {_between(time)})"
        case "__timeInterval" | "__timeInterval_ms", [column] if column:
            return f"toStartOfMinute({column})"
        case "__conditionalAll", [test, variable] if found := VARIABLE.fullmatch(variable):
            return f"({_is_all(name_of(found), ALL)} OR {test})"
        case "conditionalTest", [test, variable] if test[:4].lower() == "and ":
            inner = _call("__conditionalAll", [test[4:], variable], zone)
            return inner and f"AND {inner}"
        case "conditionalTest", [test, otherwise, variable] if found := VARIABLE.fullmatch(variable):
            if test[:4].lower() == otherwise[:4].lower() == "and ":
                return f"AND if({_is_all(name_of(found), ALL)}, {otherwise[4:]}, {test[4:]})"
        case "__fromTime" | "__toTime" | "__fromTime_ms" | "__toTime_ms" | "__interval_s", [""]:
            return f"${name}"
    return None


def _arguments(sql: str, start: int) -> tuple[list[str], int]:
    """Those of the call whose parenthesis has just opened, and where it ends. None at all if it doesn't."""
    arguments, depth, begun = [], 0, start
    for mark in _in_code(re.compile(r"[()\[\],]"), sql, start):
        if depth == 0 and mark[0] in ",)":
            arguments.append(sql[begun : mark.start()].strip())
            begun = mark.end()
            if mark[0] == ")":
                return arguments, begun
        depth += (mark[0] in "([") - (mark[0] in ")]")
    return [], start


def _code(sql: str, start: int, end: int, params: Mapping[str, Constant]) -> str:
    def written(found: re.Match[str]) -> str:
        name, form = name_of(found), found["format"]
        if (whole := f"{name}:{form}" if form else name) in _VALUES and name not in params:
            return _VALUES[whole]
        if name not in params or form not in _LISTS:
            return found[0]
        before, after = sql[: start + found.start()][-100:].rstrip(), sql[start + found.end() :][:100].lstrip()
        value = params[name].value
        if re.search(r"(?i)\bin\s*\(\Z", before) and after.startswith(")"):
            return f"splitByRegexp(' *, *', {{{name}:String}})"
        if before.endswith("[") and after.startswith("]") and params[name].kind == "text":
            return found[0]  # As one item, several values would match nothing.
        if params[name].kind != "text":
            is_whole = re.search(r"(?i)\b(limit|offset|interval)\Z", before) or abs(float(value)) >= 2**53
            return f"{{{name}:{'Int64' if is_whole else 'Float64'}}}"
        is_a_value = form in ("singlequote", "sqlstring") or re.search(r"(?i)([=<>]|\bi?like)\Z", before)
        return f"{{{name}:String}}" if is_a_value and not after.startswith(".") else found[0]

    return VARIABLE.sub(written, sql[start:end])


def _literal(quoted: str, params: Mapping[str, Constant]) -> str:
    parts, place = [], 1
    for found in VARIABLE.finditer(quoted):
        if name_of(found) not in params or found["format"] not in (None, "raw", "text"):
            return quoted
        parts += [f"'{quoted[place : found.start()]}'", f"{{{name_of(found)}:String}}"]
        place = found.end()
    parts = [part for part in (*parts, f"'{quoted[place:]}") if part != "''"]
    return f"concat({', '.join(parts)})" if parts[1:] else parts[0] if place > 1 else quoted


def _in_code(pattern: re.Pattern[str], sql: str, start: int = 0) -> Iterator[re.Match[str]]:
    """The matches that begin outside strings and comments."""
    inert = bytearray(len(sql))
    for found in INERT.finditer(sql, start):
        inert[found.start() + 1 : found.end()] = b"\1" * (len(found[0]) - 1)
    return (found for found in pattern.finditer(sql, start) if not inert[found.start()])


def _replaced(pattern: re.Pattern[str], written: Callable[[re.Match[str]], str], sql: str) -> str:
    for found in reversed(list(_in_code(pattern, sql))):
        sql = sql[: found.start()] + written(found) + sql[found.end() :]
    return sql

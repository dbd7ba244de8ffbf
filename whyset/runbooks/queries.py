"""Finds SQL that would run and quietly answer another question: a dashboard's variable, the wall clock, a LIMIT."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from whyset.rules.place import Place
from whyset.rules.problems import Problem, say
from whyset.rules.terms import Kind
from whyset.runbooks.columns import INERT, code_of, columns_of
from whyset.runbooks.macros import NEEDS_TIME_COLUMN, VARIABLE, name_of
from whyset.runbooks.model import NOT_JUDGED, Runbook, Tag
from whyset.runbooks.non_sql import PromQuery, ToolQuery, non_sql

_VARIABLE = re.compile(
    r"\$\{[^{}]{1,100}\}|(?<![\w$])\$[^\W\d]\w*|\{\{ *[.$]?\w[^{}]{0,100}\}\}|\[\[[^\W\d]\w*(:\w+)?\]\]"
)
_TEMPLATE = re.compile(r"(?<=\A')(#?\{[^\W\d]\w*\}|%\(\w+\)s)(?='\Z)")
_FIXED_TIME = re.compile(r"(?i)(?:[<>]=?|\bbetween)\s*(?:\w+\(\s*)?('\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^']*')")
_QUOTED_PLACEHOLDER = re.compile(r"'\{\w+:[A-Z][^{}]*\}'")
_CLOCK = re.compile(
    r"(?i)(?<![\w.])(?:(now(?:64|inblock(?:64)?)?|today|yesterday|curdate|utc_?timestamp|localtimestamp)\s*\("
    r"|(current_(?:timestamp|date))\b)"
)
_LIMIT = re.compile(
    r"(?i)(?<![\w.])(?:limit\s+(?:\d+\s*,\s*)?|top\s+|fetch\s+(?:first|next)\s+)(\d+)(?:\s+offset\s+\d+)?(\s+by\b[^)]*)?"
)
PROMQL_TEXT = re.compile(r"""(?P<quoted>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)|(?P<comment>\#[^\n]*)|[^"'`\#]+""")
_PROMQL_MACROS = ("__range", "__range_s", "__range_ms", "__interval", "__interval_ms", "__rate_interval")
_TOOL_MACROS = ("start", "end", "from", "to", "__from", "__to", "keys")
_WINDOW = "`ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}`"


def front_matter_queries(runbook: Runbook) -> list[tuple[str, str]]:
    """Each with the name of its field."""
    freshness = runbook.freshness.values() if isinstance(runbook.freshness, dict) else [runbook.freshness]
    queries = [
        ("dimensions", runbook.dimensions),
        ("impact", runbook.impact.sql if runbook.impact else None),
        ("metric", runbook.metric.sql if runbook.metric else None),
        *(("freshness", sql) for sql in freshness),
        *(("signals", sql) for sql in runbook.signals),
        *(("relations", sql) for sql in runbook.relations.values()),
    ]
    return [(name, sql) for name, sql in queries if sql and sql != NOT_JUDGED]


def query_faults(runbook: Runbook, used: tuple[str, ...]) -> Iterator[Problem]:
    """Of the front matter, and of the tags that the rules use."""
    for name, sql in front_matter_queries(runbook):
        place, subject = runbook.place_of(name), f"`{name}`"
        if query := non_sql(sql):
            yield from _faults_of_non_sql(query, subject, place, runbook)
            if name in ("metric", "freshness") or (name == "signals" and isinstance(query, ToolQuery)):
                yield Problem.error("format", place, f"{subject} can't be read from that source.", "Give SQL.")
            continue
        yield from _variables(sql, subject, place, runbook)
        yield from _wall_clock(sql, subject, place) if name in ("impact", "metric", "signals") else ()
    for sql in runbook.signals:
        columns = None if non_sql(sql) else columns_of(sql)
        if columns and (fault := signals_fault([kind for _, kind in columns[len(runbook.key_columns) :]])):
            yield Problem.error("signals", runbook.place_of("signals"), *fault)
    for tag in map(runbook.tag, used):
        yield from (replace(each, file=tag.catalogue) for each in faults_of_tag(tag, runbook))


def faults_of_tag(tag: Tag, runbook: Runbook) -> Iterator[Problem]:
    sql, place = tag.sql or "", Place(tag.line)
    yield from _variables(tag.freshness or "", tag.name, place, runbook)
    if query := non_sql(sql):
        yield from _faults_of_non_sql(query, tag.name, place, runbook)
        named = query.labels or runbook.first_columns(tag) if isinstance(query, PromQuery) else query.columns
        if len(named) < len(first := runbook.first_columns(tag)):
            yield Problem.error("format", place, f"{tag.name} should start with {', '.join(first)}.", "Name them all.")
        return
    yield from _variables(sql, tag.name, place, runbook)
    yield from _wall_clock(sql, tag.name, place)
    if tag.name == runbook.main_tag and (limit := _limit_on_keys(code_of(sql), runbook.first_columns(tag))):
        message = f"{tag.name} is the main tag, and its {' '.join(limit.split()[:6])} would hide keys that alert."
        yield Problem.error("hidden-keys", place, message, "Remove it. To see the worst keys first, give an `impact`.")


def signals_fault(kinds: Sequence[Kind | None]) -> tuple[str, str] | None:
    """What is wrong and the fix, given the kinds of a query's columns after the key. None is a kind not yet known."""
    untold = kinds.count(None)
    if "time" not in kinds and (not untold or (untold == 1 and "number" not in kinds)):
        return (
            say("A query of `signals` needs a time column, and a number."),
            say("After the key, give a DateTime such as `toStartOfMinute(ts) AS minute`, and then the numbers."),
        )
    if "number" not in kinds and not untold:
        return (
            say("A query of `signals` has no number column."),
            say("After the time, give a number for each signal, such as `avg(rtt_ms) AS rtt_ms`."),
        )
    return None


def arbitrary_limit(sql: str) -> int | None:
    """The number of a closing LIMIT that has no ORDER BY, and so keeps whichever rows come first."""
    outer = "" if non_sql(sql) else _outermost(code_of(sql))
    found = None if re.search(r"(?i)\border\s+by\b", outer) else _LIMIT.search(outer)
    return int(found[1]) if found and not found[2] else None


def variables_in(query: PromQuery | ToolQuery) -> list[re.Match[str]]:
    if isinstance(query, ToolQuery):
        return list(VARIABLE.finditer(json.dumps(query.arguments, ensure_ascii=False)))
    pieces = (each[0] for each in PROMQL_TEXT.finditer(query.promql) if not each["comment"])
    return [found for piece in pieces for found in VARIABLE.finditer(piece)]


def quoted_variables(query: PromQuery | ToolQuery) -> list[re.Match[str]]:
    pieces = PROMQL_TEXT.finditer(query.promql) if isinstance(query, PromQuery) else ()
    return [found for each in pieces for found in VARIABLE.finditer(each["quoted"] or "")]


def takes_keys(text: str) -> bool:
    """Whether it is a call of a tool with `$keys` among its arguments."""
    return isinstance(query := non_sql(text), ToolQuery) and "keys" in map(name_of, variables_in(query))


def _faults_of_non_sql(query: PromQuery | ToolQuery, subject: str, place: Place, runbook: Runbook) -> Iterator[Problem]:
    macros = _PROMQL_MACROS if isinstance(query, PromQuery) else _TOOL_MACROS
    in_quotes = {found[0] for found in quoted_variables(query)}
    for found in variables_in(query):
        is_macro = name_of(found) in macros and found[0] not in in_quotes and not found["format"]
        if not (is_macro or (name_of(found) in runbook.params and found["format"] in (None, "regex", "pipe", "raw"))):
            message = f"{subject} has the variable {found[0]}, which nothing fills in here."
            fix = f"{_declare(name_of(found))} whyset's own are {', '.join(f'${each}' for each in macros)}."
            yield Problem.error("variable", place, message, fix)
            return


def _declare(name: str) -> str:
    return f"Declare it in the front matter, as `params: {{{name}: VALUE}}`."


def _fix_for(variable: str, runbook: Runbook) -> str:
    found = VARIABLE.fullmatch(variable)
    name = name_of(found) if found else ""
    if name in runbook.params:
        return f"A parameter is a value, never a name or a pattern. Write `= '${name}'` or `IN (${name})`."
    if name == "table":
        return "Write the table's name."
    if name.startswith(("__", "time", "rate", "columns", "perSecond", "delta", "increase", "adhoc", "conditional")):
        return "Write it out in plain SQL, with $__timeFilter(ts) for the window. docs/grafana.md lists the macros."
    escape = f"If it is plain text, write its first character as \\x{ord(variable[0]):02X}."
    return f"{_declare(name) if name else 'Write the value itself, or $name for a parameter.'} {escape}"


def _variables(sql: str, subject: str, place: Place, runbook: Runbook) -> Iterator[Problem]:
    texts = [found["text"] for found in INERT.finditer(sql) if found["text"] and found["label"] is None]
    code = NEEDS_TIME_COLUMN.sub("", code_of(sql)).replace("[[", "[ [")
    variables = map(_VARIABLE.search, [code, *texts])
    if found := next(filter(None, [*variables, *map(_TEMPLATE.search, texts)]), None):
        message = f"{subject} has the dashboard variable {found[0]}, which nothing fills in here."
        yield Problem.error("variable", place, message, _fix_for(found[0], runbook))
    elif found := next(filter(None, map(_QUOTED_PLACEHOLDER.fullmatch, texts)), None):
        message = f"{subject} has {found[0]} in quotes, where it is only text."
        yield Problem.error("variable", place, message, "Remove the quotes.")


def _wall_clock(sql: str, subject: str, place: Place) -> Iterator[Problem]:
    if found := _CLOCK.search(code_of(sql)):
        message = f"{subject} uses {found[2] or found[1] + '()'}, so it would ignore the window that is asked for."
        fix = f"Write {{end:DateTime('UTC')}} for the present, and keep to the window with {_WINDOW}."
        yield Problem.error("wall-clock", place, message, fix)
    elif not re.search(r"\{\s*(start|end)\s*:|\$timeFilter", sql) and (
        found := _FIXED_TIME.search(_without_comments(sql))
    ):
        message = f"{subject} is tied to {found[1]}, so it would ignore the window that is asked for."
        yield Problem.error("wall-clock", place, message, f"Keep to the window with {_WINDOW}.")


def _without_comments(sql: str) -> str:
    return INERT.sub(lambda found: " " if found["comment"] else found[0], sql)


def _limit_on_keys(code: str, key: tuple[str, ...]) -> str | None:
    """One in a subquery that gives a value or a list, such as the 100 largest customers, is a choice of scope."""
    for found in _LIMIT.finditer(code):
        opened = _opening(code, found.start())
        feeds_the_rows = opened is None or re.search(r"(?i)(\A|\(|\b(from|join|as|all|distinct))\s*\Z", code[:opened])
        first = re.match(r"(?is).*?\bselect\s+(?:distinct\s+)?(?:\w+\.)?(\w+)", code[opened or 0 :])
        named = set(re.findall(r"\w+", found[2] or ""))
        is_for_each_key = named >= set(key) or (len(key) == 1 and bool(named & {"1", first[1] if first else ""}))
        is_one_value = (
            opened is not None and found[1] == "1" and not found[2] and not re.search(r"(?i)\bfrom\s*\Z", code[:opened])
        )
        if feeds_the_rows and not is_for_each_key and not is_one_value:
            return found[0]
        if more := found[2] and re.search(r"(?i)\blimit\s+\d+", found[2]):
            return more[0] if feeds_the_rows else None
    skipped = re.search(r"(?i)\boffset\s+[1-9]\d*", _outermost(code))
    return skipped[0] if skipped else None


def _opening(code: str, position: int) -> int | None:
    """Where the parentheses round this position open."""
    opened: list[int] = []
    for found in re.finditer(r"[()]", code[:position]):
        opened = [*opened, found.start()] if found[0] == "(" else opened[:-1]
    return opened[-1] if opened else None


def _outermost(code: str) -> str:
    depth, kept = 0, []
    for piece in re.split(r"([()])", code):
        depth += (piece == "(") - (piece == ")")
        kept.append(piece if depth == 0 and piece != ")" else " ")
    return "".join(kept)

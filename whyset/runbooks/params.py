"""A runbook's parameters: what their values are, and whether other values may take their place."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal

from whyset.common.errors import InputError, did_you_mean
from whyset.common.text import fold
from whyset.common.times import parse_duration
from whyset.rules.place import Place
from whyset.rules.printer import print_term
from whyset.rules.problems import Problem, nearest_of, say
from whyset.rules.terms import Constant, Value, plain_number
from whyset.runbooks.columns import code_of, plain_type
from whyset.runbooks.macros import expanded, name_of, with_key_first
from whyset.runbooks.model import Runbook
from whyset.runbooks.non_sql import non_sql
from whyset.runbooks.queries import front_matter_queries, quoted_variables, variables_in

MAX_PARAM_CHARACTERS = 1_000

Given = Mapping[str, object] | None

_WINDOW = ("start", "end")
_NUMBER = re.compile(r"([+-]?(?:(?:0|[1-9][0-9]{0,29})(?:\.[0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?) ?(%?)")
_PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*:\s*([^{}]+)\}")
_EXAMPLES = {"": "a number, such as 5", "%": "a percentage, such as 30%", "s": "a duration, such as 15m"}


def constants_of(runbook: Runbook, overrides: Mapping[str, str] | None = None) -> dict[str, Constant]:
    """A parameter's default says whether it is a number, a duration or text."""
    values, types = (
        runbook.params | runbook.overrides | dict(overrides or {}),
        _sql_types(runbook) if runbook.params else {},
    )

    def is_text(name: str) -> bool:
        return _constant(runbook.params[name]).kind == "text" or any("String" in each for each in types.get(name, ()))

    return {name: Constant(values[name]) if is_text(name) else _constant(values[name]) for name in runbook.params}


def recorded(constants: Mapping[str, Constant]) -> dict[str, Value]:
    return {name: print_term(each) if each.unit else each.value for name, each in constants.items()}


def bound_in(sql: str | None, constants: Mapping[str, Constant]) -> dict[str, Value]:
    """The values that a query asks for. A duration is in seconds."""
    if query := non_sql(sql):
        asked = list(map(name_of, variables_in(query)))
    else:
        asked = [name for name, _ in _PLACEHOLDER.findall(sql)] if sql and constants else []
    return {name: constants[name].value for name in asked if name in constants}


def with_tags_params(runbook: Runbook) -> Runbook:
    """With the defaults that its tags bring, and with SQL pasted from Grafana made plain."""
    if defaults := {name: value for tag in reversed(runbook.tags) for name, value in tag.params.items()}:
        runbook = runbook.model_copy(update={"params": defaults | runbook.params})
    constants = {name: _constant(value) for name, value in runbook.params.items()}
    tags = [
        tag.model_copy(update={"sql": with_key_first(tag.sql, runbook.first_columns(tag))})
        if tag.sql and not non_sql(tag.sql)
        else tag
        for tag in runbook.tags
    ]
    runbook = runbook.model_copy(update={"tags": tuple(tags)})
    return runbook.with_queries(lambda text: text if non_sql(text) else expanded(text, constants, runbook.timezone))


def params_used(runbook: Runbook) -> set[str]:
    """By its queries."""
    queries = [sql for _, sql in front_matter_queries(runbook)]
    queries += [sql for tag in runbook.tags for sql in (tag.sql, tag.freshness) if sql]
    constants = dict.fromkeys(runbook.params, Constant(0))
    return {name for sql in queries for name in bound_in(sql, constants)}


def checked_overrides(runbook: Runbook, given: Given) -> dict[str, str]:
    """Raises InputError."""
    overrides = {}
    for name, value in (given or {}).items():
        if name not in runbook.params:
            raise InputError(f"{runbook.name} has no parameter {name[:100]}. {did_you_mean(name, runbook.params)}")
        if not isinstance(value, str | int | float) or len(text := str(value)) > MAX_PARAM_CHARACTERS:
            raise InputError(f"The parameter {name} takes one value, of up to {MAX_PARAM_CHARACTERS:,} characters.")
        overrides[name] = text
    defaults, constants = constants_of(runbook.model_copy(update={"overrides": {}})), constants_of(runbook, overrides)
    for name, text in overrides.items():
        default, constant = defaults[name], constants[name]
        is_a_fraction = (default.unit, constant.unit, constant.kind) == ("%", "", "number") and float(
            constant.value
        ) <= 1
        if (default.kind, default.unit) != (constant.kind, constant.unit) and not is_a_fraction:
            raise InputError(f"The parameter {name} is {_EXAMPLES[default.unit]}, and “{text}” is not.")
    if fault := next(_misfits(runbook, {name: constants[name] for name in overrides}), None):
        raise InputError(fault)
    return overrides


def param_faults(runbook: Runbook, used: tuple[str, ...]) -> Iterator[Problem]:
    """`used` are the tags that the rules use."""
    here = runbook.place_of("params")
    for name in runbook.params:
        if name in _WINDOW or name.startswith("whyset_"):
            yield Problem.error(
                "duplicate", here, say("The name {name} is whyset's own.", name=name), say("Rename one.")
            )
    queries: list[tuple[str, Place, str | None]]
    queries = [(sql, runbook.place_of(name), None) for name, sql in front_matter_queries(runbook)]
    tags = list(map(runbook.tag, used))
    queries += [(sql or "", Place(tag.line), tag.catalogue) for tag in tags for sql in (tag.sql, tag.freshness)]
    for sql, place, file in queries:
        for name in () if non_sql(sql) else dict.fromkeys(name for name, _ in _placeholders(sql)):
            if name not in runbook.params and name not in _WINDOW:
                message = say("The SQL uses {name}, which is not in `params`.", name=name)
                fix = nearest_of(name, [*runbook.params, *_WINDOW])
                yield Problem("error", "undefined-name", place.line, place.column, message, fix, file)
    for fault in _misfits(runbook, constants_of(runbook)):
        yield Problem.error("type", here, fault, "")
    try:
        checked_overrides(runbook, runbook.overrides)
    except InputError as error:
        yield Problem.error("type", here, str(error), "")


def _placeholders(sql: str) -> list[tuple[str, str]]:
    """Each with its type. Between PromQL's quotes, 1.10 and 15m are text."""
    if query := non_sql(sql):
        return [(name_of(each), "String") for each in quoted_variables(query)]
    return _PLACEHOLDER.findall(code_of(sql))


def _constant(written: str) -> Constant:
    text = fold(written).strip()
    if text.lower() in ("true", "false"):
        return Constant(int(text.lower() == "true"))
    if found := _NUMBER.fullmatch(text):
        return Constant(plain_number(Decimal(found[1]).scaleb(-2 if found[2] else 0)), "%" if found[2] else "")
    with suppress(ValueError):
        return Constant(plain_number(parse_duration(text).total_seconds()), "s")
    return Constant(written)


def _sql_types(runbook: Runbook) -> dict[str, set[str]]:
    queries = [sql for _, sql in front_matter_queries(runbook)]
    queries += [sql for tag in runbook.tags for sql in (tag.sql, tag.freshness) if sql]
    types: defaultdict[str, set[str]] = defaultdict(set)
    for name, kind in (found for sql in queries for found in _placeholders(sql)):
        types[name].add(plain_type(kind))
    return types


def _misfits(runbook: Runbook, constants: Mapping[str, Constant]) -> Iterator[str]:
    """ClickHouse would wrap 300 round to 44 in a UInt8, without a word."""
    types = _sql_types(runbook) if constants else {}
    for name, constant in constants.items():
        for kind in sorted(types.get(name, ())):
            value, low, high = constant.value, -math.inf, math.inf
            if whole := re.match(r"(U?)Int(\d+)", kind):
                low, high = (
                    (0, 2 ** int(whole[2])) if whole[1] else (-(2 ** (int(whole[2]) - 1)), 2 ** (int(whole[2]) - 1))
                )
            elif not re.match(r"Float|Decimal", kind):
                continue
            if isinstance(value, str) or not low <= value < high or (whole and not isinstance(value, int)):
                yield say(
                    "The SQL takes {name} as {type}, and “{value}” doesn't fit that.", name=name, type=kind, value=value
                )

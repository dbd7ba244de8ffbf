"""Queries that are not SQL: PromQL, and calls of another MCP server's tools.

Like any query, each is kept and shown as text. That text is YAML, and its first word tells which kind it is.
"""

import re
import sys
from datetime import timedelta
from functools import lru_cache
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from whyset.common.errors import did_you_mean
from whyset.common.paths import checked_path
from whyset.common.times import parse_duration

VALUE, SINCE = "value", "since"

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Name = Annotated[str, StringConstraints(pattern=r"^[^\W\d]\w*$")]
_Label = Annotated[str, StringConstraints(pattern=r"^[a-zA-Z_][a-zA-Z0-9_]*$")]
_Path = Annotated[str, AfterValidator(checked_path)]
WORDS_AS_LIST = BeforeValidator(lambda value: re.findall(r"\w+", value) if isinstance(value, str) else value)


def _duration(text: str) -> str:
    parse_duration(text)
    return text


class _Query(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)

    @property
    def text(self) -> str:
        return _dump(self.model_dump(mode="json", by_alias=True, exclude_defaults=True))


class PromQuery(_Query):
    promql: _Text
    labels: Annotated[tuple[_Label, ...], WORDS_AS_LIST] = ()
    """The first columns. By default, the labels that are named as the key is."""
    value: _Name = VALUE
    """What the number's field is called."""
    lasts: Annotated[str, AfterValidator(_duration)] = Field(default="", alias="for")

    @property
    def duration(self) -> timedelta:
        """For which a series must be there without a break."""
        return parse_duration(self.lasts or "0")

    def with_promql(self, promql: str, value: str) -> Self:
        return self.model_copy(update={"promql": promql, "value": value, "lasts": ""})


class ToolQuery(_Query):
    server: _Text
    tool: _Text
    arguments: dict[str, Any] = {}
    rows: _Path = "@"
    columns: Annotated[
        dict[_Name, _Path],
        BeforeValidator(lambda value: {each: each for each in value} if isinstance(value, list) else value),
        Field(min_length=1),
    ]
    times: Annotated[tuple[_Name, ...], WORDS_AS_LIST] = ()
    """Columns that hold a time in another form than ISO 8601."""
    next_page: dict[str, _Path] = {}
    """The arguments that ask for the next page, and where a reply has their values."""
    total: _Path | None = None
    """Where a reply says how many rows there are in all."""


@lru_cache(maxsize=1024)
def non_sql(text: str | None) -> PromQuery | ToolQuery | None:
    """None for SQL."""
    if not (text and text.startswith(("promql: ", "server: "))):
        return None
    try:
        return query_of(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def query_of(fields: dict[str, object]) -> PromQuery | ToolQuery:
    """Raises ValueError."""
    if not {"promql", "server", "tool"} & fields.keys():
        raise ValueError("Give SQL, or `promql: …`, or a tool's `server`, `tool` and `columns`.")
    kind = PromQuery if "promql" in fields else ToolQuery
    try:
        return kind.model_validate(_without_nulls(fields))
    except ValidationError as error:
        fault = min(error.errors(), key=lambda each: each["type"] == "missing")
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        known = [field.alias or each for each, field in kind.model_fields.items()]
        raise ValueError(f"`{name}` is not a field of such a query. {did_you_mean(name, known)}")
    raise ValueError(f"`{name}`: {fault['msg'].removeprefix('Value error, ').rstrip('.')}.")


def as_markdown(text: str) -> str:
    """A tag's query as it is written under the tag's heading."""
    query = non_sql(text)
    if not isinstance(query, PromQuery):
        return f"```{'mcp' if query else 'sql'}\n{text}\n```"
    options = query.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"promql"})
    lines = [_dump({name: value}) for name, value in options.items()]
    return "\n".join([*lines, "```promql", query.promql, "```"])


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return value


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(list, _Dumper.represent_list)


def _dump(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=sys.maxsize).strip()

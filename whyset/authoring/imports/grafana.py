"""A Grafana dashboard as tags: one for each query of ClickHouse or Prometheus, with its variables as parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from whyset.authoring.imports.catalogue import Catalogue, ImportedTag, UnfitError, chosen_key
from whyset.authoring.imports.prometheus import require_key
from whyset.common.errors import InputError
from whyset.executor.sql_text import identifier
from whyset.mcp_servers.prometheus.promql import kept_apart, labels_kept
from whyset.rules.terms import Constant
from whyset.runbooks.columns import code_of
from whyset.runbooks.macros import ALL, VARIABLE, expanded, name_of, panel_columns, reordered, with_time_column
from whyset.runbooks.non_sql import PromQuery

_ENDING = re.compile(r"(?is)(?P<limit>\s+limit\s+\d+)?(\s+format\s+\w+)?[\s;]*\Z")
_GUARDED_TEST = r"\$(?:__conditionalAll|conditionalTest)\((?:(?!\$_*cond).)*?,\s*{0}\s*\)"
_PLAIN_TEST = (
    r"(?<![\w.`\"])(?<!not )(?!not\b)(?P<column>[\w.]+|`[^`]+`|\"[^\"]+\")"
    r"(?:\s+in\s*\(\s*'?{0}'?\s*\)|\s*=\s*(?:'{0}'|{0}))"
)


class _Loose(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Target(_Loose):
    ref: str | None = Field(default=None, alias="refId")
    hide: bool | None = None
    datasource: Any = None
    expr: str | None = None
    raw_sql: Any = Field(default=None, alias="rawSql")
    query: Any = None
    legend: str | None = Field(default=None, alias="legendFormat")
    database: str | None = None
    table: Any = None
    time_column: str | None = Field(default=None, alias="dateTimeColDataType")
    date_column: str | None = Field(default=None, alias="dateColDataType")

    @property
    def sql(self) -> str:
        return next((each for each in (self.raw_sql, self.query) if isinstance(each, str) and each.strip()), "")


class _Panel(_Loose):
    title: str | None = None
    description: str | None = None
    datasource: Any = None
    library: Any = Field(default=None, alias="libraryPanel")
    targets: list[_Target] | None = None
    panels: "list[_Panel] | None" = None
    look: Any = Field(default=None, alias="fieldConfig")


class _Variable(_Loose):
    name: str
    type: str = ""
    query: Any = None
    current: dict[str, Any] | None = None
    has_all: bool | None = Field(default=None, alias="includeAll")
    all_value: str | None = Field(default=None, alias="allValue")

    @property
    def value(self) -> str:
        chosen = (self.current or {}).get("value") or (self.query if self.type in ("constant", "textbox") else "")
        text = ",".join(map(str, chosen)) if isinstance(chosen, list) else str(chosen or "")
        return ALL if "$__all" in text else "1m" if text.startswith("$__auto") else text


class _Variables(_Loose):
    items: list[_Variable] = Field(default=[], alias="list")


class _Dashboard(_Panel):
    rows: list[_Panel] | None = None
    templating: _Variables = _Variables()
    inputs: list[dict[str, Any]] = Field(default=[], alias="__inputs")


@dataclass(frozen=True)
class _Found:
    panel: _Panel
    target: _Target

    @property
    def origin(self) -> str:
        title = self.panel.title or "Untitled"
        return f"{title} ({self.target.ref})" if len(self.panel.targets or ()) > 1 else title


def is_dashboard(document: object) -> bool:
    return isinstance(document, dict) and bool({"panels", "rows", "dashboard"} & document.keys())


def import_dashboard(document: dict[str, Any], key: str | None) -> Catalogue:
    try:
        dashboard = _Dashboard.model_validate(document.get("dashboard", document))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"It is not a dashboard as Grafana exports one. {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None
    return _Importer(dashboard, key).catalogue()


class _Importer:
    def __init__(self, dashboard: _Dashboard, key: str | None) -> None:
        self._panels = [each for top in (*(dashboard.panels or ()), *(dashboard.rows or ())) for each in _within(top)]
        self._found = [_Found(panel, target) for panel in self._panels for target in panel.targets or ()]
        self._variables = {each.name: each for each in dashboard.templating.items}
        self._plugins = {str(each.get("name")): str(each.get("pluginId")) for each in dashboard.inputs}
        self._plugins |= {name: str(each.query) for name, each in self._variables.items() if each.type == "datasource"}
        self._key = chosen_key(key, (self._grouping(each.target) for each in self._found))
        self._defaults = {name: self._default(each) for name, each in self._variables.items()}

    def catalogue(self) -> Catalogue:
        catalogue = Catalogue(self._key)
        for panel in self._panels:
            if panel.library and not panel.targets:
                catalogue.leave_out(
                    panel.title or "Untitled", "It is a library panel, whose query is not in this file."
                )
        for found in self._found:
            try:
                catalogue.add(self._tag(found, catalogue))
            except UnfitError as reason:
                catalogue.leave_out(found.origin, reason)
        return catalogue

    def _grouping(self, target: _Target) -> list[str]:
        if target.expr:
            return labels_kept(target.expr) or re.findall(r"\{\{\s*(\w+)", target.legend or "")
        sql = _with_the_panels_table(target)
        grouped = re.findall(r"\w+", " ".join(re.findall(r"(?is)\bgroup\s+by\b(.*?)(?=\border\b|\bhaving\b|$)", sql)))
        return [name for name in panel_columns(sql)[0] if name in grouped]

    def _default(self, variable: _Variable) -> str:
        """What was chosen when the dashboard was saved must not hide the other keys from a diagnosis."""
        if not self._is_open(variable.name):
            return variable.value
        written = (variable.has_all and variable.all_value) or ALL
        if re.fullmatch(r"'[^',]*'(\s*,\s*'[^',]*')*", written):
            return ",".join(re.findall(r"'([^']*)'", written))
        # In a plain filter, it is a piece of SQL that lets every row through.
        plain = re.compile("(?i)" + _PLAIN_TEST.format(_reference(variable.name)))
        return ALL if any(plain.search(each.target.sql) for each in self._found) else written

    def _is_open(self, name: str) -> bool:
        """It offers All, or picks keys."""
        test = re.compile(rf"\b{self._key}[`\"]?\s*(=~?|(?i:in)\s*\()\s*['\"]?{_reference(name)}")
        picks_keys = any(test.search(each.target.expr or each.target.sql) for each in self._found)
        return bool(self._variables[name].has_all) or picks_keys

    def _tag(self, found: _Found, catalogue: Catalogue) -> ImportedTag:
        panel, target = found.panel, found.target
        plugin = self._plugin(target.datasource) or self._plugin(panel.datasource)
        if target.hide:
            raise UnfitError("It is hidden on the dashboard.")
        if plugin and not re.search(
            "prometheus|victoriametrics-(metrics-)?datasource" if target.expr else "clickhouse", plugin
        ):
            raise UnfitError(f"Its data source is {plugin}, and not ClickHouse or Prometheus.")
        if not (target.expr or target.sql):
            raise UnfitError("It has no SQL or PromQL.")
        name = catalogue.new_name(panel.title or "Untitled", target.ref or "")
        words = ". ".join(each.rstrip(". 。") for each in (panel.title, panel.description) if each)
        tag = ImportedTag(name, found.origin, f"{words}." if words else name, "")
        if (limit := _threshold(panel)) is not None:
            tag.params[tag.limit_name] = limit
        tag.query = self._promql(target.expr, tag) if target.expr else self._sql(target, tag)
        if limit is None:
            tag.notes.append("No red line is drawn above which it holds, so test its fields in the rules.")
        return tag

    def _plugin(self, datasource: object) -> str:
        if isinstance(datasource, dict):
            return "" if datasource.get("uid") == "-- Mixed --" else str(datasource.get("type") or "")
        return self._plugins.get(str(datasource).strip("${}"), "")

    def _promql(self, promql: str, tag: ImportedTag) -> str:
        promql = self._with_constants(promql.strip())
        # A panel for one chosen node sums up that node. For all nodes, it must keep them apart.
        if re.search(rf"\b{self._key}\s*=\s*[\"']\$", promql) and (apart := kept_apart(promql, self._key)):
            tag.notes += [f"It is now for each {self._key}, not only for the chosen one."] * (apart != promql)
            promql = apart
        require_key(promql, self._key)
        for limit in tag.params:
            promql = f"({promql}\n) > ${limit}" if "#" in promql else f"({promql}) > ${limit}"
        for name in self._used(promql):
            tag.params[name] = self._defaults[name]
            if self._is_open(name) or self._defaults[name] == ALL:
                whole = rf"[\"']{_reference(name)}[\"']"
                promql = re.sub(rf"(?<![!=])=(?=\s*{whole})", "=~", promql)
                elsewhere = re.search(_reference(name), re.sub(r"=~\s*(\"[^\"]*\"|'[^']*')", "", promql))
                if elsewhere and self._defaults[name] == ALL:
                    raise _no_value(name)
        return PromQuery(promql=promql).text

    def _sql(self, target: _Target, tag: ImportedTag) -> str:
        sql = self._with_constants(_with_the_panels_table(target).strip())
        if (ending := _ENDING.search(sql)) and ending["limit"]:
            tag.notes.append(f"Its {' '.join(ending['limit'].split())} is gone, since it would hide keys.")
        sql = self._with_key_first(_ENDING.sub("", sql), tag)
        for name in self._used(sql):
            if self._defaults[name] == ALL:
                sql = _allowing_all(sql, name, is_typed=self._variables[name].type == "textbox")
            if name in self._used(expanded(sql, {name: Constant("")}, "UTC")) and re.fullmatch(
                r"\w+", self._defaults[name]
            ):
                sql = re.sub(_reference(name), self._defaults[name], sql)
                tag.notes.append(f"${name} is fixed as {self._defaults[name]}, since a parameter can't be a name.")
            else:
                tag.params[name] = self._defaults[name]
        return sql

    def _with_key_first(self, sql: str, tag: ImportedTag) -> str:
        if macro := re.match(r"\$\w+", code_of(sql).lstrip()):
            raise UnfitError(f"{macro[0]} stands for a whole query. Paste the SQL that the panel generates instead.")
        names, times = panel_columns(sql)
        if self._key not in names:
            given = ", ".join(filter(None, names))
            raise UnfitError(
                f"It has no column {self._key}" + (f", only {given}." if given else " that its text names.")
            )
        values = [name for name in names if name != self._key]
        if len(values) != 1 or not values[0]:
            if tag.params:
                tag.notes.append("It has no one named value for its red line, so test its fields in the rules.")
            tag.params.clear()
        limit = next(iter(tag.params), None)
        if names[0] == self._key and not (times or limit):
            return sql
        return reordered(sql, [self._key]) + (f"\nWHERE {identifier(values[0])} > ${limit}" if limit else "")

    def _with_constants(self, query: str) -> str:
        def written(found: re.Match[str]) -> str:
            variable = self._variables.get(name_of(found))
            return variable.value if variable and variable.type == "constant" else found[0]

        return VARIABLE.sub(written, query)

    def _used(self, query: str) -> list[str]:
        return [name for name in dict.fromkeys(map(name_of, VARIABLE.finditer(query))) if name in self._variables]


def _within(panel: _Panel) -> Iterator[_Panel]:
    yield panel
    for inner in panel.panels or ():
        yield from _within(inner)


def _with_the_panels_table(target: _Target) -> str:
    """Altinity's plugin keeps these beside the SQL."""
    sql = with_time_column(target.sql, identifier(target.time_column)) if target.time_column else target.sql
    for macro, column in (("dateTimeCol", target.time_column), ("dateCol", target.date_column)):
        sql = identifier(column).join(re.split(rf"\${macro}\b", sql)) if column else sql
    table = ".".join(each for each in (target.database, target.table) if each and isinstance(each, str))
    return re.sub(r"\$table\b", lambda found: table if target.table else found[0], sql)


def _threshold(panel: _Panel) -> str | None:
    """The line that the panel draws, above which it is red. Every panel has one at 80 that it doesn't draw."""
    try:
        defaults = panel.look["defaults"]
        base, *_, last = defaults["thresholds"]["steps"]
        is_drawn = defaults["custom"]["thresholdsStyle"]["mode"] != "off"
        is_above = "red" in last["color"] and "red" not in base["color"]
        return str(last["value"]) if is_drawn and is_above and defaults["thresholds"]["mode"] == "absolute" else None
    except (KeyError, TypeError, ValueError):
        return None


def _reference(name: str) -> str:
    return rf"(?:\$\{{{re.escape(name)}(?::\w+)?\}}|\${re.escape(name)}\b|\[\[{re.escape(name)}\]\])"


def _allowing_all(sql: str, name: str, *, is_typed: bool) -> str:
    """Grafana fills in every value for All. Here the test is dropped. An empty text box is only empty text."""
    plain = re.compile(f"(?is)(?P<guarded>{_GUARDED_TEST})|{_PLAIN_TEST}".format(_reference(name)))
    if not is_typed and re.search(_reference(name), plain.sub("", sql)):
        raise _no_value(name)
    return plain.sub(
        lambda found: found["guarded"] or f"$__conditionalAll({found['column']} IN (${name}), ${name})", sql
    )


def _no_value(name: str) -> UnfitError:
    return UnfitError(f"${name} is All or has no value, and the query uses it for more than a plain filter.")

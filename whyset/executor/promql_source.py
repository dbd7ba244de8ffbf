"""Prometheus as a source: PromQL for a window, and its series as rows."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from whyset.common.errors import some
from whyset.executor.source import Ask, McpSource, Table
from whyset.mcp_servers.errors import QueryError
from whyset.mcp_servers.prometheus.promql import any_of, is_pattern
from whyset.runbooks.macros import ALL, ALL_AS_TYPED, VARIABLE, name_of
from whyset.runbooks.non_sql import SINCE, PromQuery
from whyset.runbooks.queries import PROMQL_TEXT

GAP_COLUMNS = ["kind", "key", "selector", "target"]

_MOST_STEPS = 10_000
_RATE_INTERVAL = 300
# A window doesn't include its end, and Prometheus's times are in milliseconds.
_TICK = 0.001


class PrometheusSource(McpSource):
    async def rows(self, query: PromQuery, ask: Ask, params: Mapping[str, object]) -> Table:
        start, end = (datetime.fromisoformat(str(params[bound])).timestamp() for bound in ("start", "end"))
        now = datetime.now(UTC).timestamp()
        end = min(end, now) if start < now else end
        step = ask.step or (60 if end - start >= 300 else min(15, (end - start) / 4))
        labels = query.labels or ask.first
        given: dict[str, object] = {
            "query": _filled(query.promql, params, max(step, _RATE_INTERVAL) if ask.step else end - start, step),
            "end": _iso(end - _TICK),
            "only": ask.only and dict(zip(labels, ask.only, strict=False)),
        }
        if ask.wants == "gaps":
            given |= {"start": _iso(start - _TICK), "labels": labels[: len(ask.first)]}
            return _gaps(await self.call("prometheus_find_gaps", given))
        # With $__range it sums up the window by itself. Without, it is what a panel would draw for the window.
        is_once = not ask.step and re.search(r"\$\{?__range", query.promql)
        lasts = 0 if is_once else query.duration.total_seconds()
        step = round(max(step, (end - start + lasts) / _MOST_STEPS), 3)
        steps = 1 if is_once else max(1, round((end - start + lasts) / step))
        given |= {"start": _iso(end - _TICK - (steps - 1) * step), "step": step}
        found = (await self.call("prometheus_tag_query", given))["series"]
        _require(labels, found)
        if ask.wants == "curves":
            return _curves(found, labels[: len(ask.first)], step)
        if ask.wants != "rows":
            return _of_labels(found, labels, with_others=ask.wants == "all labels" and not query.labels)
        spells = ((each["labels"], _spell(each["values"], step, lasts, start)) for each in found)
        return _rows([(own, spell) for own, spell in spells if spell], query, ask, end - start if is_once else step)


def _filled(promql: str, params: Mapping[str, object], length: float, step: float) -> str:
    """PromQL binds no parameters, so each value is written as the one literal that it is."""
    whole = max(1, round(length))
    macros = {
        "__range": f"{whole}s",
        "__range_s": str(whole),
        "__range_ms": str(1000 * whole),
        "__interval": f"{math.ceil(step)}s",
        "__interval_ms": str(1000 * math.ceil(step)),
        "__rate_interval": f"{max(_RATE_INTERVAL, math.ceil(step))}s",
    }

    def in_code(found: re.Match[str]) -> str:
        if (name := name_of(found)) in macros:
            return macros[name]
        if isinstance(value := params.get(name), int | float):
            is_duration = re.search(r"(?i)(\[|:|\boffset)\s*\Z", found.string[: found.start()])
            unit = "s" if is_duration and not found.string[found.end() :][:1].isalpha() else ""
            return f"({value!r})" if value < 0 and not is_duration else f"{value!r}{unit}"
        raise QueryError("query", f"{found[0]} stands outside quotes, where it must be a number or a duration.")

    def in_text(found: re.Match[str], in_pattern: bool) -> str:
        text = str(params[name_of(found)])
        return json.dumps(_pattern(text) if in_pattern else text, ensure_ascii=False)[1:-1]

    def piece(found: re.Match[str]) -> str:
        if not found["quoted"]:
            return found[0] if found["comment"] else VARIABLE.sub(in_code, found[0])
        if not VARIABLE.search(quoted := found["quoted"]):
            return quoted
        inside = json.dumps(quoted[1:-1])[1:-1] if quoted[0] == "`" else quoted[1:-1]
        inside = inside.replace('"', '\\"').replace("\\'", "'") if quoted[0] == "'" else inside
        in_pattern = promql[: found.start()].rstrip().endswith("~")
        return '"' + VARIABLE.sub(lambda each: in_text(each, in_pattern), inside) + '"'

    return PROMQL_TEXT.sub(piece, promql)


def _pattern(text: str) -> str:
    """Each of its values as it stands. One such as `a|b` or `edge-.*` is a pattern too, as it is in Grafana."""
    if text in (ALL, ALL_AS_TYPED):
        return ".*"
    values = {each.strip() for each in re.split(r",(?![\d ]*\})", text)}
    patterns = [each for each in sorted(values) if re.search(r"[|*+?\[\\{]", each) and is_pattern(each)]
    return f"(?:{'|'.join([any_of(values), *patterns])})"


def _require(labels: Sequence[str], found: list[Any]) -> None:
    known = {name for each in found for name in each["labels"]} - {"__name__"}
    if found and (lacking := [name for name in labels if name not in known]):
        there = f"only {some(sorted(known))}" if known else "nor any other"
        fix = "Keep it with `by (…)`, or name the right one in `labels`."
        raise QueryError("query", f"Its series have no label {lacking[0]}, {there}. {fix}")


def _spell(points: list[Any], step: float, lasts: float, start: float) -> tuple[float, str] | None:
    """When the series first stood for long enough, and its last value while it did."""
    held = [run for run in _runs(points, step) if len(run) * step >= lasts and run[-1][0] >= start]
    return (held[0][0][0], held[-1][-1][1]) if held else None


def _runs(points: list[Any], step: float) -> Iterator[list[Any]]:
    first = 0
    for place in range(1, len(points) + 1):
        if place == len(points) or points[place][0] - points[place - 1][0] > 1.5 * step:
            yield points[first:place]
            first = place


def _rows(found: list[tuple[dict[str, str], tuple[float, str]]], query: PromQuery, ask: Ask, step: float) -> Table:
    """A label that a series lacks is NULL."""
    first = query.labels or ask.first
    names = [*ask.first, *first[len(ask.first) :], query.value, SINCE]
    others = sorted({*ask.fields, *(name for own, _ in found for name in own)} - {*names, *first, "__name__"})
    rows = [
        [*map(own.get, first), _number(value), _iso(since + _TICK - step), *map(own.get, others)]
        for own, (since, value) in found
    ]
    types = ["String"] * len(first) + ["Float64", "DateTime"] + ["String"] * len(others)
    return Table([*names, *others], rows, types=types)


def _of_labels(found: list[Any], labels: Sequence[str], *, with_others: bool) -> Table:
    others = {name for each in found for name in each["labels"]} - {*labels, "__name__"} if with_others else ()
    columns = [*labels, *sorted(others)]
    rows = dict.fromkeys(tuple(map(each["labels"].get, columns)) for each in found)
    kept = [list(row) for row in rows if not labels or row[0] is not None]
    return Table(columns, kept, types=["String"] * len(columns))


def _curves(found: list[Any], labels: Sequence[str], step: float) -> Table:
    """For each key, the starts of its steps, and the mean of its series in each."""
    by_key: dict[tuple[str, ...], dict[float, list[float]]] = {}
    for each in found:
        own = by_key.setdefault(tuple(map(each["labels"].get, labels)), {})
        for time, text in each["values"]:
            if (value := _number(text)) is not None:
                own.setdefault(time, []).append(value)
    rows = [
        [*key, [round(time + _TICK - step, 3) for time in own], [sum(each) / len(each) for each in own.values()]]
        for key, own in by_key.items()
        if own and None not in key
    ]
    return Table([*labels, "times", "values"], rows)


def _gaps(survey: Any) -> Table:
    """The keys that are present, and that nothing could be looked at, are rows too."""
    rows = [[gap[name] for name in GAP_COLUMNS] for gap in survey["gaps"]]
    rows += [] if survey["present"] is None else [["present", survey["present"], "", ""]]
    return Table(GAP_COLUMNS, rows if survey["is_traced"] else [["untraced", [], "", ""]])


def _number(text: str) -> float | None:
    return value if math.isfinite(value := float(text)) else None


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(round(seconds, 3), UTC).isoformat()

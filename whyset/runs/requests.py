"""What a run is asked: its window and filters, as a person gives them or as the labels of alerts imply."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from whyset.common.errors import InputError, some
from whyset.common.times import parse_duration, parse_time, window_between
from whyset.executor.agent import Stuck
from whyset.i18n import Words, phrase
from whyset.planner.dimensions import Dimensions
from whyset.rules.keys import projected
from whyset.rules.periods import count_windows
from whyset.rules.result import Result
from whyset.runbooks.model import MAX_WINDOW, Runbook
from whyset.runbooks.params import Given, checked_overrides
from whyset.store.runs import Alerted, Request

Time = str | datetime | None
GivenFilters = Mapping[str, str | int | Sequence[str | int]] | None

MAX_FILTER_VALUES = 10_000
MAX_SEARCHED_WINDOWS = 10_000

Where = dict[str, list[str]]


def request_for(
    runbook: Runbook,
    start: Time = None,
    end: Time = None,
    where: GivenFilters = None,
    exclude: GivenFilters = None,
    params: Given = None,
    window: str | timedelta | None = None,
) -> Request:
    """A period that is longer than `window`, by default the runbook's, is searched."""
    length = runbook.window if window is None else _length(window)
    period = window_between(
        None if start is None else parse_time(start, runbook.zone, "start"),
        None if end is None else parse_time(end, runbook.zone, "end"),
        length,
        runbook.delay,
    )
    if period.end - period.start > MAX_WINDOW:
        bounds = f"from {local_time(period.start, runbook)} to {local_time(period.end, runbook)}"
        raise InputError(f"The window, {bounds}, is over the limit of {MAX_WINDOW.days} days. Check its start and end.")
    return Request(
        period.start,
        period.end,
        listed_filters(where),
        listed_filters(exclude),
        is_latest=start is None and end is None,
        params=checked_overrides(runbook, params),
        # "15m ago" and "now" are read a moment apart.
        search=length if period.end - period.start >= length + timedelta(seconds=1) else None,
    )


def require_searchable(request: Request) -> None:
    if request.search and (count := count_windows(request.window, request.search)) > MAX_SEARCHED_WINDOWS:
        minutes = math.ceil(2 * (request.end - request.start) / timedelta(minutes=1) / MAX_SEARCHED_WINDOWS)
        raise InputError(
            f"A search of that period has {count:,} windows, over the limit of {MAX_SEARCHED_WINDOWS:,}. "
            f"Shorten it, or give a longer `window`, such as --window {minutes}m."
        )


def _length(window: str | timedelta) -> timedelta:
    try:
        length = parse_duration(window) if isinstance(window, str) else window
    except ValueError as error:
        raise InputError(f"window: {error}") from None
    if not timedelta(seconds=1) <= length <= MAX_WINDOW:
        raise InputError(f"window: give a length from 1s to {MAX_WINDOW.days}d.")
    return length


def local_time(moment: datetime, runbook: Runbook) -> str:
    return f"{moment.astimezone(runbook.zone):%Y-%m-%d %H:%M}"


def listed_filters(given: GivenFilters) -> dict[str, list[str]]:
    filters = {
        name: [*map(str, [values] if isinstance(values, str | int) else values)]
        for name, values in (given or {}).items()
    }
    for name, values in filters.items():
        if not values:
            raise InputError(f"The filter on {name} has no value.")
        if len(values) > MAX_FILTER_VALUES:
            raise InputError(
                f"The filter on {name} has {len(values):,} values, over the limit of {MAX_FILTER_VALUES:,}. "
                "Filter by a coarser dimension."
            )
    return filters


def with_fitting_filters(
    request: Request, alerted: Alerted, runbook: Runbook, dimensions: Dimensions | Stuck, say: Words
) -> Request:
    """A person's unknown filter value is an error. An alert's must not cost the other alerts their verdicts, so its
    filter is dropped with a warning, and the run looks at more keys rather than fewer.
    """
    where: Where = {}
    warnings: list[str] = []
    if isinstance(dimensions, Dimensions):
        where, warnings = _fitting(alerted.labels, dimensions, say)
    elif runbook.dimensions:
        warnings = [say("The alert's labels were not applied. {why}", why=dimensions.reason)]
    used = {name for matcher in runbook.alerts for name in matcher}
    used.update(dimensions.names if isinstance(dimensions, Dimensions) else alerted.labels if warnings else ())
    if unused := [name for name in alerted.labels if name not in used]:
        text = phrase(
            "These labels of the alert are no dimensions, so the run may cover keys that it isn't about: {labels}."
        )
        warnings.append(say(text, labels=some(unused)))
    return replace(request, where=where, alerted=replace(alerted, warnings=warnings))


def answer_alerts(result: Result, alerted: Alerted, say: Words) -> None:
    """Something alerted, so whatever the main tag says, the result is not "normal"."""
    result.warnings += alerted.warnings
    if alerted.truncated:
        warning = say.plural(
            "The sender left out {count} alert, so the run is not limited to the keys that it named.",
            "The sender left out {count} alerts, so the run is not limited to the keys that it named.",
            alerted.truncated,
        )
        result.warnings.append(warning)
    if result.status == "failed":
        return
    result.not_reproduced = [key for key in alerted.keys if key not in result.verdicts and key not in result.no_data]
    for part in () if alerted.keys else sorted(alerted.labels.keys() & result.key_parts):
        seen = {projected(key, result.key_parts, [part]) for key in (*result.verdicts, *result.no_data)}
        result.not_reproduced += [f"{part}={value}" for value in alerted.labels[part] if value not in seen]
    if result.status == "normal":
        result.status, result.message = "partial", say("The alert was not reproduced: the main tag is empty.")
        result.not_reproduced = result.not_reproduced or alerted.names


def _fitting(wanted: Where, dimensions: Dimensions, say: Words) -> tuple[Where, list[str]]:
    where, warnings = {}, []
    for name in (name for name in wanted if name in dimensions.names):
        known = {value for values in dimensions.values(name).values() for value in values.split("\n")}
        if unknown := [value for value in wanted[name] if value not in known and name not in dimensions.open_ended]:
            text = phrase("The dimensions have no {name} = {values}, so the run is not filtered by {name}.")
            warnings.append(say(text, name=name, values=some(unknown)))
        else:
            where[name] = wanted[name]
    if not dimensions.open_ended and not _passing(dimensions, where):
        where, warnings = {}, [*warnings, say("No key has all of the alert's labels, so the run is not filtered.")]
    return where, warnings


def _passing(dimensions: Dimensions, where: Where) -> frozenset[str]:
    return dimensions.keys.intersection(*(dimensions.matching(name, values) for name, values in where.items()))

"""What is particular to a run that alerts started: its filters come from labels, and its result answers the alerts."""

from collections.abc import Sequence
from dataclasses import replace

from whyset.executor.thinking import Stuck
from whyset.planner.rows import Dimensions
from whyset.rules.result import Result
from whyset.scheduler.words import SchedulerWords
from whyset.store.runs import Alerted, Request

Where = dict[str, list[str]]


def with_fitting_filters(
    request: Request, alerted: Alerted, dimensions: Dimensions | Stuck, words: SchedulerWords
) -> Request:
    """A person's unknown filter value is an error. An alert's must not cost the other alerts their verdicts, so its
    filter is dropped with a warning, and the run looks at more keys rather than fewer.
    """
    if isinstance(dimensions, Stuck):
        where: Where = {}
        warnings = [words("The alert's labels were not applied. {why}", why=dimensions.reason)]
    else:
        where, warnings = _fitting(alerted.labels, dimensions, words)
    return replace(request, where=where, alerted=replace(alerted, warnings=warnings))


def answer_alerts(result: Result, alerted: Alerted, words: SchedulerWords) -> None:
    """Something alerted, so whatever the main tag says, the result is not "normal"."""
    result.warnings += alerted.warnings
    if alerted.truncated:
        text = "The sender left out {count} {count:alert|alerts}, so the run is not limited to the keys that it named."
        result.warnings.append(words(text, count=alerted.truncated))
    if result.status == "failed":
        return
    result.not_reproduced = [key for key in alerted.keys if key not in result.verdicts]
    if result.status == "normal":
        result.status, result.message = "partial", words("The alert was not reproduced: the main tag is empty.")
        result.not_reproduced = result.not_reproduced or alerted.names


def _fitting(wanted: Where, dimensions: Dimensions, words: SchedulerWords) -> tuple[Where, list[str]]:
    where, warnings = {}, []
    for name in (name for name in wanted if name in dimensions.names):
        known = {value for values in dimensions.values(name).values() for value in values.split("\n")}
        if unknown := [value for value in wanted[name] if value not in known]:
            text = "The dimensions have no {name} = {values}, so the run is not filtered by {name}."
            warnings.append(words(text, name=name, values=_some(unknown)))
        else:
            where[name] = wanted[name]
    if not _passing(dimensions, where):
        where, warnings = {}, [*warnings, words("No key has all of the alert's labels, so the run is not filtered.")]
    return where, warnings


def _passing(dimensions: Dimensions, where: Where) -> frozenset[str]:
    return dimensions.keys.intersection(*(dimensions.matching(name, values) for name, values in where.items()))


def _some(values: Sequence[str]) -> str:
    return ", ".join(values[:10]) + (", …" if len(values) > 10 else "")

"""What is particular to a run that alerts started: its filters come from labels, and its result answers the alerts."""

from collections.abc import Sequence
from dataclasses import replace

from whyset.executor.thinking import Stuck
from whyset.planner.gathering import Gatherer
from whyset.planner.rows import Dimensions
from whyset.reports.words import Words
from whyset.rules.result import Result
from whyset.runbooks.model import Runbook
from whyset.store.runs import Alerted, Request


async def fit_filters(
    request: Request, runbook: Runbook, gatherer: Gatherer, words: Words
) -> tuple[Request, list[str]]:
    """Returns the request with filters that the dimensions can apply, and warnings.

    A person's unknown filter value is an error. An alert's must not cost the other alerts their verdicts, so its
    filter is dropped, and the run looks at more keys rather than fewer.
    """
    wanted = (request.alerted.labels if request.alerted else {}) | request.where
    if not (request.alerted and wanted and runbook.dimensions):
        return request, []
    dimensions = await gatherer.dimensions()
    if isinstance(dimensions, Stuck):
        return replace(request, where={}), [words("The alert's labels were not applied. {why}", why=dimensions.reason)]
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
    return replace(request, where=where), warnings


def answer_alerts(result: Result, alerted: Alerted, words: Words) -> None:
    """Something alerted, so whatever the main tag says, the result is not "normal"."""
    if alerted.truncated:
        text = "The sender left out {count} alerts, so the run is not limited to the keys that it named."
        result.warnings.append(words(text, count=alerted.truncated))
    if result.status == "failed":
        return
    result.not_reproduced = [key for key in alerted.keys if key not in result.verdicts]
    if result.status == "normal":
        result.status, result.message = "partial", words("The alert was not reproduced: the main tag is empty.")
        result.not_reproduced = result.not_reproduced or alerted.names


def _passing(dimensions: Dimensions, where: dict[str, list[str]]) -> frozenset[str]:
    return dimensions.keys.intersection(*(dimensions.matching(name, values) for name, values in where.items()))


def _some(values: Sequence[str]) -> str:
    return ", ".join(values[:10]) + (", …" if len(values) > 10 else "")

"""Leads for the keys that the rules left to a person. They are statistics, and nothing here touches a verdict."""

from collections.abc import Sequence

import anyio.to_thread

from whyset.common.errors import InputError, WhysetError
from whyset.common.steps import Journal
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import key_text
from whyset.executor.source import Table
from whyset.i18n import counted
from whyset.localize.measure import MAX_DIMENSIONS, Measure
from whyset.localize.queries import localize_rows, summed
from whyset.localize.shares import shared_values
from whyset.localize.table import label_of
from whyset.planner.dimensions import Dimensions
from whyset.planner.fetcher import Fetcher
from whyset.rules.facts import Fact
from whyset.rules.result import Lead, Result
from whyset.runbooks.model import Metric, Runbook


class LeadFinder:
    def __init__(self, runbook: Runbook, fetcher: Fetcher, journal: Journal, main: Fact, result: Result) -> None:
        self._runbook = runbook
        self._fetcher = fetcher
        self._journal = journal
        self._main = main
        self._result = result
        self._left = frozenset(key for key, verdict in result.verdicts.items() if verdict.unexplained)

    async def add_leads(self, metric: Metric) -> None:
        """What fails here is a warning."""
        result = self._result
        dimensions = await self._fetcher.dimensions() if self._runbook.has_dimensions else None
        if isinstance(dimensions, Stuck):
            result.warnings.append(f"No leads from the dimensions. {dimensions.reason}")
            dimensions = None
        if dimensions:
            result.leads += await anyio.to_thread.run_sync(self._shared, dimensions)
        try:
            table = await metric_rows(self._fetcher, self._runbook, metric)
            result.leads += await anyio.to_thread.run_sync(self._slices, metric, table, dimensions)
        except WhysetError as error:
            result.warnings.append(f"No leads from the metric. {error}")
            self._journal.note("executor", "think", "metric", str(error), state="unknown")
        else:
            self._journal.note("executor", "think", "metric", "Done.", state="done")
        text = f"{len(result.leads)} for the {counted(len(self._left), 'key')} left to a person."
        self._journal.note("planner", "act", "leads", text, state="done")

    def _is_healthy(self, key: str) -> bool:
        """A key that the run's filter left out may well be alerting."""
        return key not in self._result.verdicts and self._main.covers(key)

    def _shared(self, dimensions: Dimensions) -> list[Lead]:
        healthy = frozenset(filter(self._is_healthy, dimensions.keys))
        values = {
            name: {key: text.splitlines() for key, text in dimensions.values(name).items()}
            for name in dimensions.names[: MAX_DIMENSIONS + 1]
            if name != self._runbook.key
        }
        return [
            Lead("shared", each.where, sorted(each.keys), len(self._left), each.healthy, len(healthy), each.p_value)
            for each in shared_values(values, self._left & dimensions.keys, healthy)
        ]

    def _slices(self, metric: Metric, table: Table, dimensions: Dimensions | None) -> list[Lead]:
        key, measure = self._runbook.key, measure_of(metric)
        places = [table.columns.index(name) for name in self._runbook.key_columns]

        def key_of(row: Sequence[object]) -> str:
            return key_text(row[place] for place in places)

        # The keys that a rule explained would only be found again.
        rows = [row for row in table.rows if (owner := key_of(row)) in self._left or self._is_healthy(owner)]
        if self._left.isdisjoint(key_of(row) for row in rows):
            raise InputError("Its query has no row for any key that is left.")
        own = measure.dimensions_among(table.columns)
        added = (
            [name for name in dict.fromkeys(dimensions.names) if name not in (key, *table.columns)]
            if dimensions
            else []
        )
        joined = {name: dimensions.values(name) for name in added[: MAX_DIMENSIONS - len(own)] if dimensions}
        columns = [*table.columns, *joined]
        rows = [[*row, *(values.get(key_of(row), "") for values in joined.values())] for row in rows]
        found = localize_rows(Table(columns, rows), measure)
        of_left = [row for row in rows if key_of(row) in self._left]
        leads = []
        for each in found.explanations[0] if found.causes else ():
            keys = {key_of(row) for row in of_left if _is_in(each.where, columns, row)}
            # That an alerting key's metric moved is no news.
            if keys and each.where.keys() != set(self._runbook.key_columns):
                leads.append(
                    Lead(
                        "slice",
                        each.where,
                        sorted(keys),
                        len(self._left),
                        metric=metric.name,
                        actual=each.actual,
                        expected=each.expected,
                        share=each.share,
                        ratio=found.ratio,
                    )
                )
        return leads


def measure_of(metric: Metric) -> Measure:
    return Measure(metric.actual, metric.expected, metric.numerator, metric.denominator, metric.time)


async def metric_rows(fetcher: Fetcher, runbook: Runbook, metric: Metric) -> Table:
    """Raises WhysetError."""

    async def run(sql: str) -> Table:
        table = await fetcher.execute(Subtask("metric", sql))
        if isinstance(table, Stuck):
            raise WhysetError(table.reason)
        return table

    table = await summed(run, metric.sql, measure_of(metric))
    if lacking := [name for name in runbook.key_columns if name not in table.columns]:
        raise InputError(f"Its query needs a column {lacking[0]}, to tell whose rows are whose.")
    return table


def _is_in(where: dict[str, str], columns: Sequence[str], row: Sequence[object]) -> bool:
    cells = dict(zip(columns, row, strict=True))
    return all(label_of(cells[name]) == value for name, value in where.items())

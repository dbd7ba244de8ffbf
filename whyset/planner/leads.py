"""Leads for the keys that the rules left to a person. They are statistics, and nothing here touches a verdict."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import anyio.to_thread

from whyset.common.errors import InputError, WhysetError
from whyset.common.steps import Journal
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import key_text
from whyset.executor.source import Table
from whyset.i18n import counted, phrase
from whyset.investigator.changes import Measured, measure
from whyset.investigator.hypotheses import Investigator
from whyset.investigator.leads import Scene, signal_leads
from whyset.investigator.origins import Graph
from whyset.investigator.signals import SignalReader
from whyset.llm.asker import Asker
from whyset.localize.measure import MAX_DIMENSIONS, Measure
from whyset.localize.queries import localize_rows, summed
from whyset.localize.shares import shared_values
from whyset.localize.table import label_of
from whyset.planner.dimensions import Dimensions
from whyset.planner.fetcher import Fetcher
from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.result import Lead, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Metric, Runbook
from whyset.store.runs import Request


class LeadFinder:
    def __init__(self, runbook: Runbook, fetcher: Fetcher, journal: Journal, facts: Facts, result: Result) -> None:
        self._runbook = runbook
        self._fetcher = fetcher
        self._journal = journal
        self._facts, self._main = facts, facts[result.main]
        self._result = result
        self._left = frozenset(key for key, verdict in result.verdicts.items() if verdict.unexplained)

    async def add_leads(self) -> None:
        """What fails here is a warning."""
        result, runbook = self._result, self._runbook
        dimensions = await self._fetcher.dimensions() if runbook.has_dimensions else None
        if isinstance(dimensions, Stuck):
            self._warn(phrase("No leads from the dimensions. {why}"), dimensions.reason)
            dimensions = None
        if dimensions:
            result.leads += await anyio.to_thread.run_sync(self._shared, dimensions)
        if runbook.metric:
            await self._add_slices(runbook.metric, dimensions)
        if runbook.signals:
            await self._add_origins(dimensions.keys if dimensions else ())
        text = f"{len(result.leads)} for the {counted(len(self._left), 'key')} left to a person."
        self._journal.note("planner", "act", "leads", text, state="done")

    async def _add_slices(self, metric: Metric, dimensions: Dimensions | None) -> None:
        try:
            table = await metric_rows(self._fetcher, self._runbook, metric)
            self._result.leads += await anyio.to_thread.run_sync(self._slices, metric, table, dimensions)
        except WhysetError as error:
            self._warn(phrase("No leads from the metric. {why}"), str(error))
            self._journal.note("executor", "think", "metric", str(error), state="unknown")
        else:
            self._journal.note("executor", "think", "metric", "Done.", state="done")

    async def _add_origins(self, known: Collection[str]) -> None:
        runbook, verdicts = self._runbook, self._result.verdicts
        left = [key for key in verdicts if key in self._left]
        # An alert's run is filtered to its keys, so peers come from anywhere. One that suffers can only hide a lead.
        alerting = verdicts.keys() | (self._main.unfiltered or self._main).rows.keys()
        scene = Scene(left, verdicts.keys() - self._left, alerting, await self._graph())
        reader, wanted = SignalReader(runbook, self._fetcher.window, self._fetcher.execute), scene.keys_to_read(known)
        measured: list[Measured] = []
        failures = []
        for sql in runbook.signals:
            try:
                query = await reader.describe(sql)
                measured += [
                    await anyio.to_thread.run_sync(measure, each) async for each in reader.curves(query, wanted)
                ]
            except WhysetError as error:
                failures.append(str(error))
        if not (failures or any(each.is_telling for each in measured)):
            failures.append(self._fetcher.say("They have too few rows, in the window or before it, for these keys."))
        for why in dict.fromkeys(failures):
            self._warn(phrase("Leads from the signals are missing. {why}"), why)
        self._journal.note(
            "executor",
            "think",
            "signals",
            failures[0] if failures else "Done.",
            state="unknown" if failures else "done",
        )
        self._result.leads += await anyio.to_thread.run_sync(signal_leads, runbook, scene, measured, reader.step)

    async def _graph(self) -> Graph | None:
        graph: defaultdict[str, list[str]] = defaultdict(list)
        for name in self._runbook.relations:
            fact = self._facts.get(name, SKIPPED)
            fact = fact if fact.is_whole else await self._fetcher.relation(name)
            if fact.state != "fetched":
                self._warn(phrase("Leads along a relation are missing. {why}"), f"{name}: {fact.reason}")
            for key, others in fact.rows.items():
                graph[key] += filter(None, others.split("\n"))
        return dict(graph) or None

    def _warn(self, text: str, why: str) -> None:
        self._result.warnings.append(self._fetcher.say(text, why=why))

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
        key, amounts = self._runbook.key, measure_of(metric)
        places = [table.columns.index(name) for name in self._runbook.key_columns]

        def key_of(row: Sequence[object]) -> str:
            return key_text(row[place] for place in places)

        # The keys that a rule explained would only be found again.
        rows = [row for row in table.rows if (owner := key_of(row)) in self._left or self._is_healthy(owner)]
        if self._left.isdisjoint(key_of(row) for row in rows):
            raise InputError("Its query has no row for any key that is left.")
        own = amounts.dimensions_among(table.columns)
        added = (
            [name for name in dict.fromkeys(dimensions.names) if name not in (key, *table.columns)]
            if dimensions
            else []
        )
        joined = {name: dimensions.values(name) for name in added[: MAX_DIMENSIONS - len(own)] if dimensions}
        columns = [*table.columns, *joined]
        rows = [[*row, *(values.get(key_of(row), "") for values in joined.values())] for row in rows]
        found = localize_rows(Table(columns, rows), amounts)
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


def is_investigated(request: Request, runbook: Runbook) -> bool:
    return runbook.investigate if request.investigate is None else request.investigate


async def investigate(
    compiled: CompiledRunbook, request: Request, result: Result, asker: Asker, fetcher: Fetcher
) -> None:
    """Sets the result's investigation, or adds a warning."""
    if asker.configured:
        investigator = Investigator(compiled, result, asker, fetcher.source, fetcher.execute)
        is_unattended = request.unattended and not request.investigate
        result.investigation = await investigator.run(request.window, is_unattended=is_unattended)
    else:
        result.warnings.append(fetcher.say("No model investigated the keys left. Set LLM_BASE_URL and LLM_MODEL."))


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

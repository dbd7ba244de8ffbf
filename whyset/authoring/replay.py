"""Past windows, and what a version makes of one, from stored facts where those answer what the version asks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, timedelta
from itertools import islice

import anyio

from whyset.common.errors import InputError
from whyset.common.serial import to_json
from whyset.common.steps import Journal
from whyset.common.times import parse_duration, parse_time, window_between
from whyset.executor.source import TagSource
from whyset.llm.asker import Asker
from whyset.planner.agent import PlanningAgent
from whyset.planner.fetcher import Fetcher
from whyset.planner.verdicts import conclude
from whyset.rules.evaluator import Evaluation, next_wave
from whyset.rules.facts import Fact, Facts
from whyset.rules.periods import judged_by_window
from whyset.rules.reach import Reach
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Runbook
from whyset.runbooks.params import bound_in
from whyset.store.feedback import Judgement
from whyset.store.runs import Request, Run
from whyset.store.store import Store

MAX_WINDOWS = 1_000


@dataclass(frozen=True)
class PastWindow:
    request: Request
    run: Run | None = None
    """A stored run of this window, whose facts may serve again."""
    judged: dict[str, list[str]] = field(default_factory=dict)
    """The causes that operators confirmed or corrected, by key."""


def stored_windows(store: Store, runbook: str, limit: int) -> list[PastWindow]:
    """The windows of the latest runs that found something, of the latest quiet ones, and of the latest judged."""
    standing = store.feedback.standing(runbook)
    runs = [store.runs.find(run_id) for run_id in list(standing)[-limit:]]
    recent = [
        run for status in ("diagnosed", "partial") for run in store.runs.page(limit, runbook=runbook, status=status)[0]
    ]
    runs += sorted(recent, key=lambda run: -run.number)[:limit]
    runs += store.runs.page(limit, runbook=runbook, status="normal")[0]
    windows: dict[str, PastWindow] = {}
    # A run of every key holds those of any filtered run of its window, which would otherwise count twice.
    whole = [run for run in runs if not (run.request.where or run.request.exclude)]
    periods = {(run.request.start, run.request.end) for run in whole if not run.request.search}
    for run in (*whole, *runs):
        asked = run.request
        if asked.search:
            for each in _searched(store, run, asked.search, standing.get(run.id, {}), limit):
                windows.setdefault(to_json(each.request), each)
            continue
        request = Request(asked.start, asked.end, unattended=True)
        if (asked.start, asked.end) not in periods:
            request = replace(request, where=asked.where, exclude=asked.exclude)
        window = windows.setdefault(to_json(request), PastWindow(request, run))
        window.judged.update({key: each.causes for key, each in standing.get(run.id, {}).items()})
    return sorted(windows.values(), key=lambda window: window.request.start)


def _searched(
    store: Store, run: Run, length: timedelta, said: Mapping[str, Judgement], limit: int
) -> Iterator[PastWindow]:
    """The windows that its verdicts come from. As one window, its period would average them away."""
    if result := store.runs.result(run.id):
        judged = judged_by_window(result, {key: each.causes for key, each in said.items()})
        starts = dict.fromkeys([*judged, *(start for each in result.verdicts.values() for start in each.windows)])
        for start in islice(starts, limit):
            first = start.astimezone(UTC)
            request = Request(first, first + length, run.request.where, run.request.exclude, unattended=True)
            yield PastWindow(request, run, judged.get(start, {}))


def tiled_windows(
    runbook: Runbook, start: str, end: str | None, spacing: str | None, stored: list[PastWindow]
) -> list[PastWindow]:
    """Windows that end at the period's end, and at each `spacing` before it. Stored runs serve those that match."""
    first = parse_time(start, runbook.zone, "start")
    length = runbook.window
    latest = window_between(None, None if end is None else parse_time(end, runbook.zone, "end"), length, runbook.delay)
    try:
        every = length if spacing is None else parse_duration(spacing)
    except ValueError as error:
        raise InputError(f"every: {error}") from None
    if not every:
        raise InputError("every: it must be longer than nothing.")
    period = window_between(first, latest.end, every, runbook.delay)
    count = (period.end - period.start - length) // every + 1
    if count < 1:
        raise InputError(f"The period is shorter than the runbook's window of {length}.")
    if count > MAX_WINDOWS:
        raise InputError(f"That is {count:,} windows, and the limit is {MAX_WINDOWS:,}. Shorten it, or space them out.")
    known = {to_json(window.request): window for window in stored}
    last = Request(period.end - length, period.end, unattended=True)
    requests = [replace(last, start=last.start - every * back, end=last.end - every * back) for back in range(count)]
    return [known.get(to_json(request), PastWindow(request)) for request in reversed(requests)]


class Replay:
    def __init__(self, request: Request, source: TagSource | None, stored: tuple[Runbook, Facts] | None) -> None:
        """Without a source, what was not stored is unknown."""
        self.queries = 0
        self._request = request
        self._source = source
        self._stored = stored
        self._earlier = [stored] if stored else []
        self._gap = "No run stored it for these keys."

    def result(self, compiled: CompiledRunbook) -> Result:
        plan = compiled.plan
        names = (*plan.tags, *plan.dimensions)
        usable = {name: fact for name in names if (fact := self._same_question(compiled, name))}
        keys = usable[plan.main].rows if plan.main in usable else None
        reach = Reach(plan)

        def is_complete(name: str, fact: Fact) -> bool:
            if name == plan.main or name in plan.maps:
                return True
            if not usable.keys() >= set(reach.maps_for(name)) or (
                name in plan.tags_tested_whole and fact.covered is not None
            ):
                return False
            return all(map(fact.covers, reach.keys_for(name, frozenset(keys or ()), usable)))

        complete = {name: fact for name, fact in usable.items() if keys is not None and is_complete(name, fact)}
        if plan.main in complete and not (keys and next_wave(Evaluation(plan, complete))):
            return conclude(compiled, complete)
        if source := self._source_if_the_data_remains():
            return self._fetched(compiled, complete, source)
        return conclude(compiled, {name: usable.get(name) or Fact.unknown(self._gap) for name in names})

    def _same_question(self, compiled: CompiledRunbook, name: str) -> Fact | None:
        """A fact is reused only if the same SQL gave it. One that was skipped is no answer, and never "empty"."""
        runbook, plan = compiled.runbook, compiled.plan
        is_filtered = bool(self._request.where or self._request.exclude)
        for then, facts in reversed(self._earlier):
            fact = facts.get(name)
            if fact is None or fact.state != "fetched" or fact.params != bound_in(fact.sql, plan.params):
                continue
            if name in plan.fields and fact.records is None:
                continue
            same_dimensions = (then.key, then.dimensions) == (runbook.key, runbook.dimensions)
            if name in plan.dimensions:
                is_same = then.relations.get(name) == runbook.relations.get(name) and (
                    same_dimensions or name in runbook.relations
                )
                is_same &= fact.is_whole or name not in plan.maps
            else:
                tag = runbook.tag(name)
                is_main = name == plan.main
                is_same = (
                    fact.sql == tag.sql
                    and any((each.name, each.by, each.freshness) == (name, tag.by, tag.freshness) for each in then.tags)
                    and then.freshness == runbook.freshness
                    and (same_dimensions or not (tag.by or (is_main and is_filtered)))
                    and (not is_main or then.main_tag == name)
                    and not (is_main and is_filtered and plan.maps and not fact.unfiltered)
                    and all(each.name in fact.fields for each in plan.fields.get(name, ()))
                )
            if is_same:
                return fact
        return None

    def _source_if_the_data_remains(self) -> TagSource | None:
        """Telemetry expires, and a query on an expired window would read as "no symptom"."""
        if self._source and self._stored:
            (runbook, facts), self._stored = self._stored, None
            then = facts.get(runbook.main_tag)
            if then and then.rows:
                as_run = runbook.model_copy(
                    update={"overrides": {name: str(each) for name, each in then.params.items()}}
                )
                fetcher = Fetcher(as_run, self._request.window, self._source)
                now = anyio.run(fetcher.tag, runbook.tag(runbook.main_tag), None)
                self.queries += 1
                if not then.rows.keys() <= now.rows.keys():
                    self._source = None
                    self._gap = now.reason if now.state == "unknown" else "The database no longer shows this alert."
        return self._source

    def _fetched(self, compiled: CompiledRunbook, known: Facts, source: TagSource) -> Result:
        no_advice = {"impact": None, "metric": None, "signals": (), "investigate": False}
        verdicts_only = replace(compiled, runbook=compiled.runbook.model_copy(update=no_advice))
        asker = Asker(Journal())
        fetcher = Fetcher(
            verdicts_only.runbook,
            self._request.window,
            source,
            masker=asker.masker,
            language=compiled.language,
            plan=compiled.plan,
        )
        agent = PlanningAgent(verdicts_only, self._request, fetcher, asker)
        result = anyio.run(agent.run, known)
        self.queries += result.usage.queries
        self._earlier.append((compiled.runbook, agent.facts))
        return result

"""Applies versions of a runbook to one past window, from stored facts where those answer what a version asks."""

from dataclasses import replace

import anyio

from whyset.executor.tools import ClickHouseTools
from whyset.planner.agent import PlanningAgent
from whyset.planner.compiling import CompiledRunbook
from whyset.planner.concluding import conclude
from whyset.planner.gathering import Gatherer
from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import Fact, Facts
from whyset.rules.result import Result
from whyset.rules.waves import next_wave
from whyset.runbooks.model import Runbook
from whyset.steps import Journal
from whyset.store.runs import Request


class Replay:
    def __init__(self, request: Request, tools: ClickHouseTools | None, stored: tuple[Runbook, Facts] | None) -> None:
        """Without tools, what was not stored is unknown."""
        self.queries = 0
        self._request = request
        self._tools = tools
        self._stored = stored
        self._sources = [stored] if stored else []
        self._gap = "No run stored it for these keys."

    def result(self, compiled: CompiledRunbook) -> Result:
        plan = compiled.plan
        names = (*plan.tags, *plan.dimensions)
        usable = {name: fact for name in names if (fact := self._same_question(compiled, name))}
        keys = usable[plan.main].rows if plan.main in usable else None
        complete = {
            name: fact
            for name, fact in usable.items()
            if keys is not None
            and all(map(fact.covers, keys))
            and (name == plan.main or name not in plan.tags_tested_whole or fact.covered is None)
        }
        if plan.main in complete and not (keys and next_wave(Evaluation(plan, complete))):
            return conclude(compiled, complete)
        if tools := self._tools_if_the_data_remains():
            return self._fetched(compiled, complete, tools)
        return conclude(compiled, {name: usable.get(name) or Fact.unknown(self._gap) for name in names})

    def _same_question(self, compiled: CompiledRunbook, name: str) -> Fact | None:
        """A fact is reused only if the same SQL gave it. One that was skipped is no answer, and never "empty"."""
        runbook, plan = compiled.runbook, compiled.plan
        is_filtered = bool(self._request.where or self._request.exclude)
        for source, facts in reversed(self._sources):
            fact = facts.get(name)
            if fact is None or fact.state != "fetched":
                continue
            same_dimensions = (source.key, source.dimensions) == (runbook.key, runbook.dimensions)
            if name in plan.dimensions:
                is_same = same_dimensions
            else:
                tag = runbook.tag(name)
                is_main = name == plan.main
                is_same = (
                    fact.sql == tag.sql
                    and any((each.name, each.by) == (name, tag.by) for each in source.tags)
                    and (same_dimensions or not (tag.by or (is_main and is_filtered)))
                    and (not is_main or source.main_tag == name)
                )
            if is_same:
                return fact
        return None

    def _tools_if_the_data_remains(self) -> ClickHouseTools | None:
        """Telemetry expires, and a query on an expired window would read as "no symptom"."""
        if self._tools and self._stored:
            (runbook, facts), self._stored = self._stored, None
            then = facts.get(runbook.main_tag)
            if then and then.rows:
                gatherer = Gatherer.of(runbook, self._request, self._tools, Journal())
                now = anyio.run(gatherer.tag, runbook.tag(runbook.main_tag), None)
                self.queries += 1
                if not then.rows.keys() <= now.rows.keys():
                    self._tools = None
                    self._gap = now.reason if now.state == "unknown" else "The database no longer shows this alert."
        return self._tools

    def _fetched(self, compiled: CompiledRunbook, known: Facts, tools: ClickHouseTools) -> Result:
        verdicts_only = replace(compiled, runbook=compiled.runbook.model_copy(update={"impact": None, "metric": None}))
        agent = PlanningAgent(verdicts_only, self._request, tools, Journal(), lambda name, fact: None)
        result = anyio.run(agent.run, known)
        self.queries += result.usage.queries
        self._sources.append((compiled.runbook, agent.facts))
        return result

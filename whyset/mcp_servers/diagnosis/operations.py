"""What the diagnosis tools return. The SDK makes their output schemas from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import anyio.from_thread

from whyset.bootstrap import Workspace
from whyset.common.errors import InputError, NotFoundError, did_you_mean
from whyset.common.steps import Journal
from whyset.localize.measure import Localization, Measure
from whyset.mcp_servers.diagnosis.resources import RunbookList, RunbookSummary, RunbookText
from whyset.planner.fetcher import Gatherer
from whyset.planner.verdicts import check_facts
from whyset.rules.explain import Explanation
from whyset.rules.facts import FactState
from whyset.rules.result import Check, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.examples import to_facts
from whyset.runs.history import load_run
from whyset.runs.recording import diagnose
from whyset.runs.requests import GivenFilters, request_for
from whyset.versions.releases import Releases
from whyset.versions.resolver import prepare


@dataclass(frozen=True)
class TagRows:
    tag: str
    state: FactState
    reason: str
    total_keys: int
    rows: dict[str, str]
    truncated: bool
    sql: str | None


@dataclass
class BoundedResult(Result):
    total_keys: int = 0
    truncated: bool = False
    """Verdicts, and each list of keys, were cut to `max_keys`."""


class Operations:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def list_runbooks(self) -> RunbookList:
        releases = Releases(self._workspace)
        broken = [str(error).replace(path, Path(path).name) for path, error in releases.sync().items()]
        live = [releases.live(name) for name, lineage in sorted(releases.lineages().items()) if lineage.live]
        return RunbookList([_summary(compiled) for compiled in live], broken)

    def read_runbook(self, name: str) -> RunbookText:
        compiled = self._live(name)
        runbook = compiled.runbook
        sql = {tag.name: tag.sql for tag in runbook.tags}
        return RunbookText(runbook.full_name, runbook.version, runbook.text, compiled.notation, sql)

    def run_tag(self, name: str, tag: str, start: str | None, end: str | None, max_keys: int) -> TagRows:
        runbook = self._live(name).runbook
        names = [each.name for each in runbook.tags]
        if (tag := runbook.aliases.get(tag, tag)) not in names:
            raise NotFoundError(f"{tag} is not a tag of {name}. {did_you_mean(tag, names)}")
        request = request_for(runbook, start, end)
        gatherer = Gatherer.of(runbook, request, self._workspace.tools, Journal())
        fact = anyio.from_thread.run(gatherer.tag, runbook.tag(tag), None)
        rows = dict(sorted(fact.rows.items())[:max_keys])
        reason = fact.reason if fact.state == "unknown" else ""
        return TagRows(tag, fact.state, reason, len(fact.rows), rows, len(rows) < len(fact.rows), fact.sql)

    def diagnose(
        self,
        name: str,
        start: str | None,
        end: str | None,
        where: GivenFilters,
        exclude: GivenFilters,
        rules: str | None,
        max_keys: int,
        actor: str,
    ) -> BoundedResult:
        compiled = anyio.from_thread.run(lambda: prepare(self._workspace, name, rules=rules, paths=False))
        request = request_for(compiled.runbook, start, end, where, exclude)
        result = anyio.from_thread.run(diagnose, self._workspace, compiled, request, None, "mcp", actor)
        return _bounded(result, max_keys)

    def check_grouping(
        self, grouping: Mapping[str, list[str]], run: str | None, name: str | None, facts: object
    ) -> Check:
        if run and not name and facts is None:
            stored = load_run(self._workspace.store, run)
            return check_facts(stored.compiled, stored.facts, grouping).check
        if name and facts is not None and not run:
            compiled = self._live(name)
            return check_facts(compiled, to_facts(facts, compiled.runbook, compiled.plan), grouping).check
        raise InputError("Give either `run`, or both `runbook` and `facts`.")

    def get_run(self, run: str, max_keys: int) -> BoundedResult:
        return _bounded(load_run(self._workspace.store, run).rechecked(), max_keys)

    def explain_key(self, run: str, key: str) -> Explanation:
        return load_run(self._workspace.store, run).explain(key)

    def localize(
        self,
        query: str | None,
        csv: str | None,
        measure: Measure,
        only: Sequence[str],
        start: str | None,
        end: str | None,
    ) -> Localization:
        from whyset.localize.queries import localize_given

        return anyio.from_thread.run(localize_given, self._workspace, query, csv, measure, only, start, end)

    def _live(self, name: str) -> CompiledRunbook:
        releases = Releases(self._workspace)
        releases.sync()
        return releases.live(name)


def _summary(compiled: CompiledRunbook) -> RunbookSummary:
    runbook, plan = compiled.runbook, compiled.plan
    return RunbookSummary(
        name=runbook.full_name,
        description=runbook.description,
        version=runbook.version,
        key=runbook.key,
        window_seconds=int(runbook.window.total_seconds()),
        timezone=runbook.timezone,
        tags=list(plan.tags),
        causes=list(plan.causes),
    )


def _bounded(result: Result, max_keys: int) -> BoundedResult:
    cut = replace(
        result,
        verdicts=dict(islice(result.verdicts.items(), max_keys)),
        sets={name: keys[:max_keys] for name, keys in result.sets.items()},
        undecided={name: keys[:max_keys] for name, keys in result.undecided.items()},
        causes={
            cause: replace(group, keys=group.keys[:max_keys], possible=group.possible[:max_keys])
            for cause, group in result.causes.items()
        },
        not_reproduced=result.not_reproduced[:max_keys],
        leads=[replace(lead, keys=lead.keys[:max_keys]) for lead in result.leads],
        check=replace(result.check, problems=result.check.problems[:max_keys]),
    )
    return BoundedResult(**vars(cut), total_keys=len(result.verdicts), truncated=cut != result)

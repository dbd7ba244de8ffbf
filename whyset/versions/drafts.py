"""Keeps the SQL that a model wrote as a draft version, for a person to review."""

from collections.abc import Iterator
from functools import partial

from whyset.bootstrap import Workspace
from whyset.common.steps import Journal
from whyset.common.tracing import span
from whyset.llm.asker import Asker
from whyset.planner.fetcher import Gatherer
from whyset.planner.recovery import Replanner
from whyset.rules.facts import Fact, Facts
from whyset.runbooks.model import Runbook, Tag
from whyset.versions.format import stored_runbook
from whyset.versions.releases import Releases, VersionState


def offer_written_sql(workspace: Workspace, runbook: Runbook, facts: Facts) -> str:
    """Returns the draft's version."""
    return Releases(workspace).offer(_with_written_sql(runbook, facts), based_on=runbook.version)


class Drafts:
    """What a model has written for a version before, so that a second look at an incident adds no draft."""

    def __init__(self, workspace: Workspace, runbook: Runbook) -> None:
        self._releases = Releases(workspace)
        self._runbook = runbook

    def waiting(self, tag: Tag) -> Tag | None:
        return next((each for each in self._written(tag.name, "draft") if each.sql != tag.sql), None)

    def is_rejected(self, written: Tag) -> bool:
        return any(each.sql == written.sql for each in self._written(written.name, "rejected"))

    def _written(self, name: str, state: VersionState) -> Iterator[Tag]:
        """Newest first."""
        lineage = self._releases.lineage(self._runbook.full_name)
        for act in reversed(lineage.acts):
            if (act.kind, act.based_on) == ("draft", self._runbook.version) and lineage.state_of(act.version) == state:
                tags = stored_runbook(self._releases.store, act.version).tags
                yield from (each for each in tags if each.name == name and each.sql_by)


def _with_written_sql(runbook: Runbook, facts: Facts) -> Runbook:
    for name, fact in facts.items():
        if fact.sql and fact.sql_by:
            runbook = runbook.with_sql(name, fact.sql, fact.sql_by)
    return runbook


async def draft_repairs(workspace: Workspace, run_id: str) -> str | None:
    """Draft the SQL that a finished run lacked, and return the new draft's version. The steps join that run's.

    None means that there is no new draft: no SQL is needed any more, no model is configured, a draft is waiting,
    or the model wrote nothing usable, or only what a person has rejected.
    """
    runs, releases = workspace.store.runs, Releases(workspace)
    run = runs.find(run_id)
    result = runs.result(run.id)
    if not result or not any(tag.needs_sql for tag in result.tags.values()) or releases.drafts_based_on(run.version):
        return None
    compiled = releases.load(run.version)
    runbook = compiled.runbook
    journal = Journal([partial(runs.add_step, run.id)], max((step.number for step in runs.steps(run.id)), default=0))
    facts: dict[str, Fact] = {}
    async with Asker(journal) as asker:
        is_superseded = releases.lineage(runbook.full_name).state_of(run.version) == "approved"
        if is_superseded or not asker.configured:
            return None
        tools = workspace.tools
        gatherer = Gatherer.of(runbook, run.request, tools, journal, masker=asker.masker)
        replanner = Replanner(compiled, gatherer, tools, asker, may_write=True, drafts=Drafts(workspace, runbook))
        keys = frozenset(result.verdicts) or None
        with span("repair", {"whyset.run": run.id, "whyset.runbook": runbook.name, "whyset.version": run.version}):
            # Tags in words that the run never reached are written too, so that one review is enough.
            for tag in (runbook.tag(name) for name in compiled.plan.tags):
                if (result.tags[tag.name].needs_sql or not tag.sql) and (
                    now := await gatherer.tag(tag, keys)
                ).needs_sql:
                    fact = facts[tag.name] = await replanner.rewritten(tag, now, keys)
                    text = "Its SQL is drafted." if fact.sql_by else fact.reason
                    journal.note("planner", "act", tag.name, text, state="done" if fact.sql_by else "unknown")
    drafted = _with_written_sql(runbook, facts)
    with releases.editing():
        if drafted is runbook or releases.drafts_based_on(run.version):
            return None
        return releases.offer(drafted, based_on=run.version)

"""Keeps the SQL that a model wrote as a draft version, for a person to review."""

from functools import partial

from whyset.executor.asking import Asker
from whyset.planner.gathering import Gatherer
from whyset.planner.releases import Releases
from whyset.planner.replanning import Replanner
from whyset.planner.workspace import Workspace
from whyset.rules.facts import Fact, Facts
from whyset.runbooks.model import Runbook, Tag
from whyset.runbooks.times import Window
from whyset.steps import Journal
from whyset.tracing import span


def offer_written_sql(workspace: Workspace, runbook: Runbook, facts: Facts) -> str:
    """Returns the draft's version."""
    return Releases(workspace).offer(_with_written_sql(runbook, facts), based_on=runbook.version)


def waiting_sql(workspace: Workspace, runbook: Runbook, tag: Tag) -> Tag | None:
    """The tag as the newest draft has it, so that a second look at an incident asks no model and adds no draft."""
    releases = Releases(workspace)
    drafts = (releases.load(version).runbook for version in reversed(releases.drafts_based_on(runbook.version)))
    same = (each for draft in drafts for each in draft.tags if each.name == tag.name)
    return next((each for each in same if each.sql_by and each.sql != tag.sql), None)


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
        window, tools = Window(run.request.start, run.request.end), workspace.tools
        gatherer = Gatherer(runbook, window, tools, journal, masker=asker.masker)
        replanner = Replanner(compiled, gatherer, tools, asker, may_write=True)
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
    if drafted is runbook or releases.lineage(runbook.full_name).state_of(drafted.version) == "rejected":
        return None
    return None if releases.drafts_based_on(run.version) else releases.offer(drafted, based_on=run.version)

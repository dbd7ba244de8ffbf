"""After an unattended run that lacked SQL, has a model draft it for a person to review."""

from functools import partial

from whyset.common.steps import Journal
from whyset.common.tracing import span
from whyset.executor.source import TagSource
from whyset.llm.asker import Asker
from whyset.planner.fetcher import Fetcher
from whyset.planner.recovery import Replanner
from whyset.rules.facts import Fact
from whyset.store.runs import Runs
from whyset.versions.drafts import Drafts
from whyset.versions.releases import Releases


async def draft_repairs(runs: Runs, releases: Releases, source: TagSource, run_id: str) -> str | None:
    """Draft the SQL that a finished run lacked, and return the new draft's version. The steps join that run's.

    None means that there is no new draft: no SQL is needed any more, no model is configured, a draft is waiting,
    or the model wrote nothing usable, or only what a person has rejected.
    """
    run = runs.find(run_id)
    result = runs.result(run.id)
    if not result or not any(tag.needs_sql for tag in result.tags.values()) or releases.drafts_based_on(run.version):
        return None
    compiled = releases.load(run.version)
    runbook, drafts = compiled.runbook, Drafts(releases, compiled.runbook)
    journal = Journal([partial(runs.add_step, run.id)], max((step.number for step in runs.steps(run.id)), default=0))
    facts: dict[str, Fact] = {}
    async with Asker(journal) as asker:
        is_superseded = releases.lineage(runbook.full_name).state_of(run.version) == "approved"
        if is_superseded or not asker.configured:
            return None
        fetcher = Fetcher(runbook, run.request.window, source, journal, masker=asker.masker)
        replanner = Replanner(compiled, fetcher, asker, may_write=True, drafts=drafts)
        keys = frozenset(result.verdicts) or None
        with span("repair", {"whyset.run": run.id, "whyset.runbook": runbook.name, "whyset.version": run.version}):
            # Tags in words that the run never reached are written too, so that one review is enough.
            for tag in (runbook.tag(name) for name in compiled.plan.tags):
                if (result.tags[tag.name].needs_sql or not tag.sql) and (now := await fetcher.tag(tag, keys)).needs_sql:
                    fact = facts[tag.name] = await replanner.rewritten(tag, now, keys)
                    text = "Its SQL is drafted." if fact.sql_by else fact.reason
                    journal.note("planner", "act", tag.name, text, state="done" if fact.sql_by else "unknown")
    with releases.editing():
        return None if releases.drafts_based_on(run.version) else drafts.offer(facts)

"""Searches a period: each window gets a diagnosis of its own, and their results are added up and checked."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import partial

from anyio.lowlevel import checkpoint

from whyset.common.steps import Journal, Step
from whyset.common.times import Window
from whyset.executor.lookahead import Lookahead
from whyset.i18n import counted
from whyset.llm.asker import Asker
from whyset.planner.agent import PlanningAgent
from whyset.planner.fetcher import Fetcher
from whyset.planner.leads import investigate, is_investigated
from whyset.planner.summary import summarise
from whyset.rules.period_check import check_period
from whyset.rules.periods import Period, count_windows, window_at
from whyset.rules.result import Result, Usage
from whyset.runbooks.compiler import CompiledRunbook
from whyset.store.jobs import Claim
from whyset.store.runs import Request, StoredWindow
from whyset.store.store import Store
from whyset.versions.drafts import Drafts

_SECONDS_BETWEEN_REPORTS = 1.0
# A query that has failed so often in a row would hold the run for a whole deadline in each further window.
_MOST_FAILURES = 3

NewFetcher = Callable[[Window, Journal, Lookahead], Fetcher]


def only_model_calls(journal: Journal) -> Journal:
    """For the windows, whose other steps would bury the run's own."""

    def pass_on(step: Step) -> None:
        if "model_call" in step.data:
            journal.note(step.agent, step.phase, step.subtask, step.text, seconds=step.seconds, data=step.data)

    return Journal([pass_on])


class Searcher:
    def __init__(
        self, compiled: CompiledRunbook, claim: Claim, store: Store, journal: Journal, asker: Asker, drafts: Drafts
    ) -> None:
        self._compiled, self._claim, self._store = compiled, claim, store
        self._journal, self._asker, self._drafts = journal, asker, drafts
        self._queries, self._reported_at = 0, time.monotonic()

    async def run(self, request: Request, length: timedelta, new_fetcher: NewFetcher) -> Result:
        zone, count = self._compiled.runbook.zone, count_windows(request.window, length)
        lookahead = Lookahead(at := partial(window_at, request.window, length), count)
        period, failures, worst = Period(length, self._compiled.plan.causes), 0, (0, 0)
        asked = replace(request, search=None, summary=False, investigate=False)
        self._store.jobs.forget_windows(self._claim)
        self._journal.note("planner", "think", "plan", f"Search {count:,} windows, and diagnose those that alert.")
        for place in range(count):
            lookahead.place, window = place, _in_zone(at(place), zone)
            if failures == _MOST_FAILURES:
                rest = _in_zone(Window(window.start, request.end), zone)
                period.give_up(rest, count - place, period.search.gaps[-1].reason)
                break
            fetcher = new_fetcher(at(place), self._asker.journal, lookahead)
            result = await self._diagnose(replace(asked, start=window.start, end=window.end), fetcher)
            period.add(window, result)
            left = sum(verdict.unexplained for verdict in result.verdicts.values()) if result.check.ok else 0
            worst = max(worst, (left, place), key=lambda each: each[0])
            failures = failures + 1 if fetcher.is_main_stuck and result.status == "failed" else 0
            # A model has its say on one window, and what it can't mend there it can't in the next.
            is_beyond_it = self._asker.configured and any(tag.needs_sql for tag in result.tags.values())
            grouping = "code" if result.verdicts else asked.grouping
            asked = replace(asked, grouping=grouping, unattended=asked.unattended or is_beyond_it)
            self._report(place + 1, count, period.search.alerting)
            await checkpoint()
        whole = period.result()
        if is_investigated(request, self._compiled.runbook) and any(each.unexplained for each in whole.incidents):
            window = at(worst[1])
            fetcher = new_fetcher(window, self._journal, lookahead)
            await self._investigate(whole, replace(request, start=window.start, end=window.end), fetcher)
        return await self._conclude(whole, request)

    async def _investigate(self, whole: Result, request: Request, fetcher: Fetcher) -> None:
        """Only the window with the most keys left. Its steps are the run's own."""
        result = replace(self._store.runs.window(self._claim.run.id, request.start).result, warnings=whole.warnings)
        quiet, self._asker.journal = self._asker.journal, self._journal
        async with self._asker:
            await investigate(self._compiled, request, result, self._asker, fetcher)
        whole.investigation, self._asker.journal = result.investigation, quiet

    async def _diagnose(self, request: Request, fetcher: Fetcher) -> Result:
        agent = PlanningAgent(self._compiled, request, fetcher, self._asker, drafts=self._drafts)
        result = await agent.run()
        self._queries += fetcher.queries
        result.draft_version = self._drafts.offer(agent.facts) or result.draft_version
        result.start, result.end = request.start, request.end
        if result.status == "normal" and request.start >= datetime.now(UTC):
            result.status, result.message = "failed", fetcher.say("This time has not come yet.")
        if result.verdicts and result.status != "failed":
            self._store.jobs.add_window(self._claim, StoredWindow(result, agent.facts))
        return result

    async def _conclude(self, result: Result, request: Request) -> Result:
        windows = self._store.runs.windows(self._claim.run.id)
        result.check = check_period((each.result for each in windows), result)
        if not result.check.ok and result.status != "failed":
            result.status, result.message = "failed", f"The check failed. {result.check.problems[0].message}"
        opinion = "confirms them" if result.check.ok else "does not confirm them"
        text = f"{counted(len(result.incidents), 'incident')}; the checker {opinion}."
        self._journal.note("planner", "act", "search", text, state="done")
        if request.summary and result.verdicts and result.check.ok and self._asker.configured:
            async with self._asker:
                await summarise(self._compiled, result, self._asker)
        budget = self._asker.budget
        result.usage = Usage(budget.model_calls, self._queries, 0, budget.input_tokens, budget.output_tokens)
        return result

    def _report(self, done: int, count: int, alerting: int) -> None:
        if time.monotonic() - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            text = f"{done:,} of {count:,} windows searched; {alerting:,} alert."
            self._journal.note("planner", "act", "search", text, data={"done": done, "total": count})


def _in_zone(window: Window, zone: tzinfo) -> Window:
    """With fixed offsets, since two times of one zone compare by their clocks, which repeat an hour in autumn."""
    start, end = (each.astimezone(zone) for each in (window.start, window.end))
    return Window(*(each.astimezone(timezone(each.utcoffset() or timedelta(0))) for each in (start, end)))

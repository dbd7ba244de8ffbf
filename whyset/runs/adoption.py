"""Adopting: a run's lead, or a person's correction, becomes a draft with the rule that would have caught it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import unified_diff

import anyio

from whyset.authoring.amendments import amended
from whyset.authoring.backtest import Backtest, Backtester
from whyset.authoring.conditions import Condition, ConditionWriter, is_a_symptom
from whyset.authoring.replay import Replay
from whyset.common.errors import InputError, NotFoundError, did_you_mean, some
from whyset.common.steps import Journal
from whyset.executor.source import TagSource
from whyset.i18n import Words
from whyset.investigator.changes import CLEAR
from whyset.planner.fetcher import Fetcher
from whyset.planner.leads import LeadFinder
from whyset.rules.result import SILENCE, Lead, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Runbook
from whyset.runs.history import StoredRun
from whyset.store.runs import Request
from whyset.versions.releases import Releases
from whyset.versions.resolver import Resolver

MAX_CAUSE = 200


@dataclass(frozen=True)
class Adoption:
    runbook: str
    version: str
    """The draft, which is not live until it is approved."""
    cause: str
    lead: Lead
    test: str
    """The new rule's condition."""
    tag: str | None
    sql: str | None
    threshold: float | None
    caught: list[str]
    """The keys that get the cause in the window of the fault."""
    warnings: list[str]
    diff: str
    text: str
    """The whole runbook, to save as its file."""
    backtest: Backtest


class Adopter:
    """Its methods block, and call no model."""

    def __init__(self, resolver: Resolver, releases: Releases, source: TagSource) -> None:
        self._resolver, self._releases, self._source = resolver, releases, source

    def adopt(
        self,
        stored: StoredRun,
        actor: str,
        *,
        lead: int | None = None,
        key: str | None = None,
        cause: str | None = None,
        since: str | None = None,
        file: str | None = None,
    ) -> Adoption:
        """`lead` counts from 1; `key` names a corrected verdict. With neither, it is a correction or the best lead.

        The backtest covers stored runs, or from `since` to the run's end. `file` stands for the live version.
        """
        if lead is not None and key is not None:
            raise InputError("Name a lead or a key, not both.")
        if cause is not None and not 0 < len(cause := " ".join(cause.split())) <= MAX_CAUSE:
            raise InputError(f"A cause has 1 to {MAX_CAUSE} characters.")
        base = self._base(stored, file)
        tried = base.with_params(_params_of(base, stored))
        corrected = {} if lead is not None else _corrected(stored.result, key)
        if corrected:
            window, keys = _window_of(stored, list(corrected)), list(corrected)
            cause, leads = cause or corrected[keys[0]], anyio.run(self._leads_for, tried, window, keys)
            chosen = _best(base.runbook, [each for each in leads if keys[0] in each.keys], keys)
        else:
            chosen = _chosen(base.runbook, stored.result, lead, key)
            window = _window_of(stored, chosen.keys, chosen)
            leads, keys = window.result.leads, chosen.keys
            said = (
                _corrected(stored.result, each).get(each) for each in keys if stored.result.verdicts[each].correction
            )
            cause = cause or next(filter(None, said), None)
        writer = ConditionWriter(base.runbook, self._fetcher(tried, window), window.result.verdicts)
        condition = anyio.run(writer.write, chosen, leads)
        cause = cause or _name_for(chosen, Words(base.language))
        verdicts = [window.result.verdicts[each] for each in keys if each in window.result.verdicts]
        left_with = verdicts[0].causes if all(each.unexplained for each in verdicts) else None
        new = amended(base, condition, cause, actor, left_with)
        caught, warnings = self._tried(new.with_params(_params_of(base, stored)), window, keys, cause, condition)
        warnings += self._cautions(base, new, chosen)
        backtester = Backtester(self._releases.store, self._releases.load, self._source)
        backtest = backtester.run(base, new, start=since, end=since and stored.run.request.end.isoformat())
        return Adoption(
            runbook=base.runbook.name,
            version=self._releases.propose(new, actor),
            cause=cause,
            lead=chosen,
            test=condition.test,
            tag=condition.tag or None,
            sql=condition.sql or None,
            threshold=condition.threshold,
            caught=caught,
            warnings=warnings,
            diff=_diff(base, new),
            text=new.runbook.text,
            backtest=backtest,
        )

    def _cautions(self, base: CompiledRunbook, new: CompiledRunbook, lead: Lead) -> Iterator[str]:
        say, lineage = Words(base.language), self._releases.lineage(base.runbook.name)
        if is_a_symptom(base.runbook, lead):
            yield say(
                "The alert itself looks at {signal}, so this rule may take every key that is left.", signal=lead.signal
            )
        if others := [act.version for act in lineage.drafts if act.version != new.runbook.version]:
            yield say(
                "This lacks what the draft {version} has. To keep both, approve that and adopt again.",
                version=others[-1],
            )

    def _base(self, stored: StoredRun, file: str | None) -> CompiledRunbook:
        runbook = stored.compiled.runbook
        if runbook.variant and not runbook.shares_rules:
            raise InputError(f"That run had rules of its own. Adopt from a run of {runbook.name} itself.")
        base = self._resolver.resolve(file or runbook.name, "edit" if file else "remote", ask_model=False)
        if base.runbook.name != runbook.name:
            raise InputError(f"That run is of {runbook.name}, and {file} is {base.runbook.name}.")
        return base

    def _fetcher(self, compiled: CompiledRunbook, window: StoredRun) -> Fetcher:
        request = _request_of(window)
        return Fetcher(compiled.runbook, request.window, self._source, language=compiled.language, plan=compiled.plan)

    async def _leads_for(self, compiled: CompiledRunbook, window: StoredRun, keys: list[str]) -> list[Lead]:
        """As if these keys, and no others, had been left unexplained."""
        if not compiled.runbook.signals:
            raise InputError(f"{compiled.runbook.name} has no `signals`, in which to look for what marks these keys.")
        verdicts = {key: replace(each, unexplained=key in keys) for key, each in window.result.verdicts.items()}
        result, fetcher = (
            replace(window.result, verdicts=verdicts, leads=[], warnings=[]),
            self._fetcher(compiled, window),
        )
        fetcher.know(verdicts)
        main = {result.main: window.facts[result.main]}
        await LeadFinder(compiled.runbook, fetcher, Journal(), main, result).add_leads()
        if result.warnings and not result.leads:
            raise InputError(result.warnings[0])
        return result.leads

    def _tried(
        self, new: CompiledRunbook, window: StoredRun, keys: list[str], cause: str, condition: Condition
    ) -> tuple[list[str], list[str]]:
        """The keys that the draft catches, and what it falls short of. One that catches none is refused."""
        result, say = Replay(_request_of(window), self._source, None).result(new), Words(new.language)
        caught = [key for key, verdict in result.verdicts.items() if cause in verdict.causes]
        if set(keys).isdisjoint(caught):
            tag = result.tags.get(condition.tag)
            why = (
                result.message or (tag and tag.reason) or "Another rule explains them by now, or the data has changed."
            )
            raise InputError(f"The rule `{condition.test}` would not have caught {some(keys)}. {why}")
        warnings = []
        if missed := [key for key in keys if key not in caught]:
            warnings.append(say("It would have missed {keys}.", keys=some(missed)))
        kept = {each for key in keys if key in caught for each in result.verdicts[key].causes} - {cause}
        if kept:
            warnings.append(say("Other rules still give these keys {causes}.", causes=say.join(sorted(kept))))
        return caught, warnings


def _params_of(base: CompiledRunbook, stored: StoredRun) -> dict[str, str]:
    return {name: each for name, each in stored.run.request.params.items() if name in base.runbook.params}


def _corrected(result: Result, key: str | None) -> dict[str, str]:
    """The keys that a person gave the same new cause as this key, or as the first that has one."""
    if key is not None and key not in result.verdicts:
        raise NotFoundError(f"{key} has no verdict in run {result.run}. {did_you_mean(key, result.verdicts)}".strip())
    news = {
        each: [cause for cause in verdict.correction.causes if cause not in verdict.causes]
        for each, verdict in result.verdicts.items()
        if verdict.correction
    }
    first = key or next((each for each in news if news[each]), "")
    return {each: news[first][0] for each in (first, *news) if news.get(first) and news[first][0] in news[each]}


def _chosen(runbook: Runbook, result: Result, number: int | None, key: str | None) -> Lead:
    if not result.leads:
        raise InputError(f"Run {result.run} has no lead. A corrected verdict can be adopted, with no lead named.")
    if number is None:
        return _best(runbook, [each for each in result.leads if key is None or key in each.keys], [key] if key else [])
    if not 0 < number <= len(result.leads):
        raise NotFoundError(f"Run {result.run} has leads 1 to {len(result.leads)}, and no lead {number}.")
    return result.leads[number - 1]


def _best(runbook: Runbook, leads: list[Lead], keys: list[str]) -> Lead:
    """An origin upstream, or else what holds for most keys."""
    usable = [each for each in leads if each.signal != SILENCE and not (each.runner_up or is_a_symptom(runbook, each))]
    if not (firm := [each for each in usable if each.score is None or each.score >= CLEAR]):
        about = f" for {some(keys)}" if keys else ""
        raise InputError(f"Nothing but the alert itself stands out{about}. Add what shows the cause to `signals`.")
    return max(firm, key=lambda each: (each.is_upstream, len(each.keys), each.kind != "origin"))


def _window_of(stored: StoredRun, keys: list[str], lead: Lead | None = None) -> StoredRun:
    """Of a search, the window that the lead or the first key's verdict comes from."""
    if not stored.result.search:
        return stored
    if lead:
        return next(each for each in stored.windows() if lead in each.result.leads)
    return stored.window(stored.result.verdicts[keys[0]].windows[0])


def _request_of(window: StoredRun) -> Request:
    asked, result = window.run.request, window.result
    return Request(result.start or asked.start, result.end or asked.end, asked.where, asked.exclude, unattended=True)


def _name_for(lead: Lead, say: Words) -> str:
    if not lead.signal:
        return say("Fault on {where}", where=" ".join(lead.where.values()))
    is_up = (lead.actual or 0) > (lead.expected or 0)
    name = say("High {signal}", signal=lead.signal) if is_up else say("Low {signal}", signal=lead.signal)
    return say("{change} upstream", change=name) if lead.key and lead.keys != [lead.key] else name


def _diff(old: CompiledRunbook, new: CompiledRunbook) -> str:
    """Of prose, the reading changes too, which is no part of the text."""
    before, after = (each.runbook.text + (each.notation if each.runbook.translation else "") for each in (old, new))
    name = f"{old.runbook.name}.md"
    return "\n".join(unified_diff(before.splitlines(), after.splitlines(), name, name, n=2, lineterm=""))

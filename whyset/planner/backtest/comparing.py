"""Runs two versions over past windows, and tallies how they differ. It blocks, and records no run."""

from collections.abc import Iterable

from whyset.errors import InputError
from whyset.executor.tools import ClickHouseTools
from whyset.planner.backtest.outcome import Backtest, Change, Gap, IdleRule, VersionScore
from whyset.planner.backtest.replay import Replay
from whyset.planner.backtest.windows import PastWindow
from whyset.planner.compiling import CompiledRunbook
from whyset.rules.facts import Facts
from whyset.rules.result import Result
from whyset.runbooks.model import Runbook
from whyset.store.runs import Run
from whyset.store.store import Store

MAX_CHANGES = 1_000


def backtest(
    store: Store,
    old: CompiledRunbook,
    new: CompiledRunbook,
    windows: Iterable[PastWindow],
    tools: ClickHouseTools | None,
) -> Backtest:
    """Without tools, only stored facts are used."""
    tallies = _Tally(old), _Tally(new)
    outcome = Backtest(new.runbook.full_name, tallies[0].score, tallies[1].score)
    for window in windows:
        request, run = window.request, window.run
        replay = Replay(request, tools, _stored(store, run) if run else None)
        results = []
        for tally in tallies:
            try:
                result = replay.result(tally.compiled)
            except InputError as error:
                result = Result("failed", str(error))
            if reason := _gap_in(result):
                outcome.gaps.append(Gap(request.start, request.end, tally.score.version, reason))
            if result.status != "failed" and result.check.ok:
                tally.add(result, window)
                results.append(result)
        changes = _changes(window, *results) if len(results) == len(tallies) else []
        outcome.windows += 1
        outcome.queries += replay.queries
        outcome.changed += len(changes)
        outcome.changes += changes[: MAX_CHANGES - len(outcome.changes)]
    for tally in tallies:
        tally.close()
    return outcome


def _stored(store: Store, run: Run) -> tuple[Runbook, Facts]:
    return Runbook.model_validate_json(store.versions.content(run.version)), store.runs.facts(run.id)


class _Tally:
    def __init__(self, compiled: CompiledRunbook) -> None:
        self.compiled = compiled
        self.score = VersionScore(compiled.runbook.version)
        self._fired: set[IdleRule] = set()
        self._possible: set[str] = set()

    def add(self, result: Result, window: PastWindow) -> None:
        score = self.score
        for verdict in result.verdicts.values():
            self._fired.update(IdleRule(evidence.line, evidence.rule) for evidence in verdict.evidence)
            self._possible.update(verdict.possible)
            score.undecided += bool(verdict.possible)
            score.keys += not verdict.possible
            score.manual += verdict.unexplained and not verdict.possible
        for key, causes in window.judged.items():
            found = result.verdicts.get(key)
            if not (found and found.possible):
                score.judged += 1
                score.agreed += set(found.causes if found else ()) == set(causes)

    def close(self) -> None:
        score = self.score
        score.manual_share = round(score.manual / score.keys, 4) if score.keys else None
        rules = [rule for rule in self.compiled.plan.rules if rule.cause not in self._possible]
        written = [IdleRule(rule.place.line, rule.place.text) for rule in rules]
        score.never_fired = [rule for rule in written if rule not in self._fired] if score.keys else []


def _gap_in(result: Result) -> str:
    if result.status == "failed":
        return result.message
    if not result.check.ok:
        return result.check.problems[0].message
    blamed = dict.fromkeys(name for verdict in result.verdicts.values() for name in verdict.unknown)
    return " ".join(f"{name}: {result.tags[name].reason or 'Not stored for these keys.'}" for name in blamed)


def _changes(window: PastWindow, old: Result, new: Result) -> list[Change]:
    request, changes = window.request, []
    for key in old.verdicts | new.verdicts:
        verdicts = old.verdicts.get(key), new.verdicts.get(key)
        before, after = (verdict.causes if verdict else None for verdict in verdicts)
        is_settled = not any(verdict and verdict.possible for verdict in verdicts)
        if is_settled and (before is None or after is None or set(before) != set(after)):
            run = window.run.id if window.run else None
            changes.append(Change(request.start, request.end, run, key, before, after, window.judged.get(key)))
    return changes

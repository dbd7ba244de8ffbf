"""What a change of rules would have done: two versions of a runbook over past windows. It records no run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from whyset.authoring.replay import PastWindow, Replay, stored_windows, tiled_windows
from whyset.bootstrap import Workspace
from whyset.common.errors import InputError
from whyset.common.times import parse_duration, parse_time, window_between
from whyset.executor.source import ClickHouseTools
from whyset.rules.result import Result, Verdict
from whyset.runbooks.compiler import CompiledRunbook
from whyset.store.store import Store
from whyset.versions.format import stored_runbook
from whyset.versions.releases import Releases

MAX_CHANGES = 1_000


@dataclass(frozen=True)
class IdleRule:
    line: int
    rule: str


@dataclass
class VersionScore:
    version: str
    keys: int = 0
    """Verdicts that could be settled, over all windows."""
    manual: int = 0
    manual_share: float | None = None
    undecided: int = 0
    """Verdicts that hinge on an unknown tag. They count in no other figure."""
    judged: int = 0
    agreed: int = 0
    never_fired: list[IdleRule] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    start: datetime
    end: datetime
    run: str | None
    key: str
    old: list[str] | None
    """None where the key doesn't alert under that version."""
    new: list[str] | None
    judged: list[str] | None
    """What an operator said is right."""


@dataclass(frozen=True)
class Gap:
    """A window that could not be replayed in full."""

    start: datetime
    end: datetime
    version: str
    reason: str


@dataclass
class Backtest:
    runbook: str
    old: VersionScore
    new: VersionScore
    windows: int = 0
    queries: int = 0
    changed: int = 0
    changes: list[Change] = field(default_factory=list)
    """The first 1,000."""
    gaps: list[Gap] = field(default_factory=list)


def run_backtest(
    workspace: Workspace,
    new: CompiledRunbook,
    old: CompiledRunbook | None = None,
    *,
    start: str | None = None,
    end: str | None = None,
    every: str | None = None,
    limit: int = 100,
    stored_only: bool = False,
) -> Backtest:
    """With `start`, windows tile that period; otherwise they are those of stored runs."""
    runbook, store = new.runbook, workspace.store
    old = old or _predecessor(workspace, new)
    windows = stored_windows(store, runbook.name, limit)
    if start is not None:
        bounds = parse_time(start, runbook.zone, "start"), None if end is None else parse_time(end, runbook.zone, "end")
        latest = window_between(None, bounds[1], runbook.window, runbook.delay).end
        try:
            step = parse_duration(every) if every is not None else runbook.window
        except ValueError as error:
            raise InputError(f"every: {error}") from None
        if not step:
            raise InputError("every: it must be longer than nothing.")
        windows = tiled_windows(window_between(bounds[0], latest, step, runbook.delay), runbook.window, step, windows)
    elif end is not None or every is not None:
        raise InputError("`end` and `every` need a `start`.")
    elif not windows:
        raise InputError(f"No stored run of {runbook.name} found anything. Give a start, to replay the database.")
    return backtest(store, old, new, windows, None if stored_only else workspace.tools)


def _predecessor(workspace: Workspace, new: CompiledRunbook) -> CompiledRunbook:
    """The live version; or, where the new one is live already, the one before; or else the last one that ran."""
    releases, runbook = Releases(workspace), new.runbook
    lineages = releases.lineage(runbook.full_name), releases.lineage(runbook.name)
    versions = [act.version for lineage in lineages for act in (lineage.live, lineage.previous) if act]
    versions += [run.version for run in workspace.store.runs.latest(100, runbook.name)]
    for version in versions:
        if version != runbook.version:
            return releases.load(version)
    raise InputError(f"No other version of {runbook.name} is stored. Name one to compare with: a file or a hash.")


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
    # Filtered runs of one period may overlap, and a key counts once in it.
    periods: defaultdict[tuple[datetime, datetime], list[PastWindow]] = defaultdict(list)
    for window in windows:
        periods[window.request.start, window.request.end].append(window)
    for parts in periods.values():
        changes = _compare(store, tallies, parts, tools, outcome)
        outcome.windows += 1
        outcome.changed += len(changes)
        outcome.changes += changes[: MAX_CHANGES - len(outcome.changes)]
    for tally in tallies:
        tally.close()
    return outcome


def _compare(
    store: Store,
    tallies: Sequence["_Tally"],
    parts: list[PastWindow],
    tools: ClickHouseTools | None,
    outcome: Backtest,
) -> list[Change]:
    """Tallies one period, and adds its gaps and queries to `outcome`."""
    judged = {key: causes for window in parts for key, causes in window.judged.items()}
    changes: dict[str, Change] = {}
    replayed: dict[_Tally, list[tuple[PastWindow, Result]]] = {tally: [] for tally in tallies}
    for window in parts:
        request, run = window.request, window.run
        replay = Replay(request, tools, (stored_runbook(store, run.version), store.runs.facts(run.id)) if run else None)
        results = []
        for tally in tallies:
            try:
                result = replay.result(tally.compiled)
            except InputError as error:
                result = Result("failed", str(error))
            if reason := _gap_in(result):
                outcome.gaps.append(Gap(request.start, request.end, tally.score.version, reason))
            if result.status != "failed" and result.check.ok:
                replayed[tally].append((window, result))
                results.append(result)
        for change in _changes(window, judged, *results) if len(results) == len(tallies) else ():
            changes.setdefault(change.key, change)
        outcome.queries += replay.queries
    for tally, done in replayed.items():
        found = [each for _, result in done for each in result.verdicts.items()]
        settled = {key: verdict for key, verdict in found if not verdict.possible}
        tally.add(dict(found) | settled, {key: judged[key] for window, _ in done for key in window.judged})
    return list(changes.values())


class _Tally:
    def __init__(self, compiled: CompiledRunbook) -> None:
        self.compiled = compiled
        self.score = VersionScore(compiled.runbook.version)
        self._fired: set[IdleRule] = set()
        self._possible: set[str] = set()

    def add(self, verdicts: Mapping[str, Verdict], judged: Mapping[str, list[str]]) -> None:
        score = self.score
        for verdict in verdicts.values():
            self._fired.update(IdleRule(evidence.line, evidence.rule) for evidence in verdict.evidence)
            self._possible.update(verdict.possible)
            score.undecided += bool(verdict.possible)
            score.keys += not verdict.possible
            score.manual += verdict.unexplained and not verdict.possible
        for key, causes in judged.items():
            found = verdicts.get(key)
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


def _changes(window: PastWindow, judged: Mapping[str, list[str]], old: Result, new: Result) -> list[Change]:
    request, changes = window.request, []
    for key in old.verdicts | new.verdicts:
        verdicts = old.verdicts.get(key), new.verdicts.get(key)
        before, after = (verdict.causes if verdict else None for verdict in verdicts)
        is_settled = not any(verdict and verdict.possible for verdict in verdicts)
        if is_settled and (before is None or after is None or set(before) != set(after)):
            run = window.run.id if window.run else None
            changes.append(Change(request.start, request.end, run, key, before, after, judged.get(key)))
    return changes

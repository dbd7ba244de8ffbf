"""What a change of rules would have done: two versions of a runbook over past windows. It records no run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from whyset.authoring.replay import PastWindow, Replay, stored_windows, tiled_windows
from whyset.common.errors import InputError, some
from whyset.executor.source import TagSource
from whyset.i18n import Words
from whyset.rules.facts import Facts
from whyset.rules.result import Result, Verdict
from whyset.rules.terms import Value
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.params import Given, bound_in, recorded
from whyset.store.runs import Run
from whyset.store.store import Store

MAX_CHANGES = 1_000
MAX_SWEPT_VALUES = 20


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


@dataclass(frozen=True)
class SweptValue:
    """What one value of a parameter would have changed."""

    param: str
    value: Value
    score: VersionScore
    changed: int
    changes: list[Change]
    untold: int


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
    untold: int = 0
    """How many windows have a gap. Verdicts may change there too."""
    blind_spots: list[str] = field(default_factory=list)
    """What differs between the versions and can't show in these windows."""
    sweep: list[SweptValue] = field(default_factory=list)

    @property
    def is_conclusive(self) -> bool:
        return not (self.gaps or self.blind_spots)


class Backtester:
    """Its methods block."""

    def __init__(self, store: Store, load: Callable[[str], CompiledRunbook], source: TagSource | None) -> None:
        """`load` gives a stored version by its hash. Without a source, only stored facts are used."""
        self._store, self._load, self._source = store, load, source

    def run(
        self,
        old: CompiledRunbook,
        new: CompiledRunbook,
        *,
        start: str | None = None,
        end: str | None = None,
        every: str | None = None,
        limit: int = 100,
        params: Given = None,
        sweep: Mapping[str, Sequence[object]] | None = None,
    ) -> Backtest:
        """With `start`, windows tile that period; otherwise they are those of stored runs.

        `params` apply to the new version, and so does each value of `sweep` in turn.
        """
        swept = [(name, value) for name, values in (sweep or {}).items() for value in values]
        if len(swept) > MAX_SWEPT_VALUES:
            raise InputError(f"That is {len(swept):,} values to sweep, and the limit is {MAX_SWEPT_VALUES}.")
        trials = [(name, new.with_params({**(params or {}), name: value})) for name, value in swept]
        windows = stored_windows(self._store, new.runbook.name, limit)
        if start is not None:
            windows = tiled_windows(new.runbook, start, end, every, windows)
        elif end is not None or every is not None:
            raise InputError("`end` and `every` need a `start`.")
        elif not windows:
            name = new.runbook.name
            raise InputError(f"No run of {name} is stored. Give a start, to replay the database.")
        outcome = self.compare(old, new.with_params(params), windows)
        for name, trial in trials:
            tried, value = self.compare(old, trial, windows), recorded(trial.plan.params)[name]
            outcome.sweep.append(SweptValue(name, value, tried.new, tried.changed, tried.changes, tried.untold))
            outcome.queries += tried.queries
            outcome.gaps += [gap for gap in tried.gaps if gap not in outcome.gaps]
            outcome.blind_spots += [each for each in tried.blind_spots if each not in outcome.blind_spots]
        return outcome

    def compare(self, old: CompiledRunbook, new: CompiledRunbook, windows: Iterable[PastWindow]) -> Backtest:
        tallies = _Tally(old), _Tally(new)
        outcome = Backtest(new.runbook.full_name, tallies[0].score, tallies[1].score)
        # Filtered runs of one period may overlap, and a key counts once in it.
        periods: defaultdict[tuple[datetime, datetime], list[PastWindow]] = defaultdict(list)
        for window in windows:
            periods[window.request.start, window.request.end].append(window)
        finds_others = _main_of(old) != _main_of(new)
        for parts in periods.values():
            if finds_others and parts[0].run and parts[0].run.trigger == "alert":
                # Its filter holds the keys that alerted then, and the question now is which others would have.
                parts = [*parts, PastWindow(replace(parts[0].request, where={}, exclude={}))]
            gaps = len(outcome.gaps)
            changes = self._period(tallies, parts, outcome)
            outcome.windows += 1
            outcome.untold += len(outcome.gaps) > gaps
            outcome.changed += len(changes)
            outcome.changes += changes[: MAX_CHANGES - len(outcome.changes)]
        for tally in tallies:
            tally.close()
        has_quiet = any(not each.run or not each.run.key_count for parts in periods.values() for each in parts)
        outcome.blind_spots = list(_blind_spots(old, new, bool(periods), has_quiet or not finds_others))
        return outcome

    def _period(self, tallies: Sequence["_Tally"], parts: list[PastWindow], outcome: Backtest) -> list[Change]:
        """Tallies one period, and adds its gaps and queries to `outcome`."""
        judged = {key: causes for window in parts for key, causes in window.judged.items()}
        changes: dict[str, Change] = {}
        has_two_lengths = len({tally.compiled.runbook.window for tally in tallies}) > 1
        replayed: dict[_Tally, list[tuple[PastWindow, Result]]] = {tally: [] for tally in tallies}
        for window in parts:
            request, run = window.request, window.run
            stored = (self._load(run.version).runbook, self._facts(run, request.start)) if run else None
            replays = {request.end - request.start: Replay(request, self._source, stored)}
            results = []
            for tally in tallies:
                length = tally.compiled.runbook.window if has_two_lengths else request.end - request.start
                replay = replays.setdefault(
                    length, Replay(replace(request, start=request.end - length), self._source, None)
                )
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
            outcome.queries += sum(each.queries for each in replays.values())
        for tally, done in replayed.items():
            found = [each for _, result in done for each in result.verdicts.items()]
            settled = {key: verdict for key, verdict in found if not verdict.possible}
            tally.add(dict(found) | settled, {key: judged[key] for window, _ in done for key in window.judged})
        return list(changes.values())

    def _facts(self, run: Run, start: datetime) -> Facts:
        runs = self._store.runs
        return runs.window(run.id, start).facts if run.request.search else runs.facts(run.id)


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
    if result.no_data:
        return f"No data for {some(list(result.no_data))}."
    blamed = dict.fromkeys(name for verdict in result.verdicts.values() for name in verdict.unknown)
    reasons = [f"{name}: {result.tags[name].reason or 'Not stored for these keys, or NULL.'}" for name in blamed]
    return " ".join(reasons) or (result.message if result.status == "partial" and not result.verdicts else "")


def _main_of(compiled: CompiledRunbook) -> object:
    """What decides which keys alert."""
    tag = compiled.runbook.tag(compiled.plan.main)
    return tag.sql, tag.by, compiled.runbook.window, bound_in(tag.sql, compiled.plan.params)


def _blind_spots(old: CompiledRunbook, new: CompiledRunbook, has_windows: bool, sees_new_alerts: bool) -> Iterator[str]:
    say = Words(new.language)
    if not has_windows:
        yield say("No run is stored, so there is nothing to replay. Backtest it over a period.")
    elif not sees_new_alerts:
        yield say("Other keys may alert now, and no quiet window is stored to show that. Backtest it over a period.")
    if old.runbook.delay != new.runbook.delay:
        yield say("The delay differs. Past data is complete by now, so a replay can't show what that does.")
    if old.runbook.alerts != new.runbook.alerts:
        yield say("Other alerts will start it. A replay can't show which.")
    if _freshness_of(old) != _freshness_of(new):
        yield say(
            "The freshness differs. Late data has arrived by now, so a replay can't show what waiting for it does."
        )


def _freshness_of(compiled: CompiledRunbook) -> object:
    return compiled.runbook.freshness, {tag.name: tag.freshness for tag in compiled.runbook.tags if tag.freshness}


def _changes(window: PastWindow, judged: Mapping[str, list[str]], old: Result, new: Result) -> list[Change]:
    request, changes = window.request, []
    for key in old.verdicts | new.verdicts:
        verdicts = old.verdicts.get(key), new.verdicts.get(key)
        before, after = (verdict.causes if verdict else None for verdict in verdicts)
        is_settled = (
            not any(verdict and verdict.possible for verdict in verdicts) and key not in old.no_data | new.no_data
        )
        if is_settled and (before is None or after is None or set(before) != set(after)):
            run = window.run.id if window.run else None
            changes.append(Change(request.start, request.end, run, key, before, after, judged.get(key)))
    return changes

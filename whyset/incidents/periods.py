"""What happened in a shift or a week: the stored incidents, and a search of whatever no schedule watched."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from whyset.common.errors import InputError, WhysetError
from whyset.common.times import Window, parse_time, window_between
from whyset.i18n import Language, Words
from whyset.incidents.overview import KEYS_LISTED, Overview, Summary
from whyset.incidents.tracking import figures_of
from whyset.rules.result import Incident, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import MAX_WINDOW, known_zone
from whyset.runs.requests import request_for
from whyset.store.incidents import Wanted, new_id, suspect_of
from whyset.store.runs import Request
from whyset.store.store import Store
from whyset.versions.resolver import Resolver

MAX_INCIDENTS = 5_000
_MOST_SEARCHES = 10
_MOST_OFFENDERS = 20
_PAGE = 500

Value = TypeVar("Value")
Diagnose = Callable[[CompiledRunbook, Request], Result]


@dataclass(frozen=True)
class Unknown:
    """A stretch in which an incident may have gone unseen."""

    runbook: str
    start: datetime
    end: datetime
    reason: str
    keys: list[str] = field(default_factory=list)


@dataclass
class Tally:
    name: str | None
    incidents: int = 0
    keys: int = 0
    minutes: int = 0
    impact: dict[str, float] = field(default_factory=dict)
    """By unit."""


@dataclass
class PeriodReport:
    """The public JSON."""

    start: datetime
    end: datetime
    timezone: str
    language: Language
    runbooks: list[str]
    incidents: list[Summary]
    """In order of time."""
    unknown: list[Unknown]
    by_cause: list[Tally]
    """Under a person's correction, where all its keys have one."""
    by_owner: list[Tally]
    repeat_culprits: list[Tally]
    repeat_keys: list[Tally]
    open: int
    unexplained: int
    unexplained_share: float | None
    id: str = field(default_factory=new_id)
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))


def report_on(
    store: Store,
    resolver: Resolver,
    only: Sequence[str],
    period: Window,
    diagnose: Diagnose | None,
    timezone: str | None = None,
    language: Language | None = None,
) -> PeriodReport:
    """For `only` these runbooks, or with none for all. With no `diagnose`, nothing is searched."""
    period = replace(period, end=min(period.end, datetime.now(UTC)))
    if not timedelta(0) < period.end - period.start <= MAX_WINDOW:
        raise InputError(f"The period must have begun, and may last {MAX_WINDOW.days} days at most.")
    runbooks = chosen_runbooks(resolver, only)
    names = [each.runbook.full_name for each in runbooks]
    say = Words(language or _commonest(each.language for each in runbooks) or "en")
    found = [each for name in (names if only else [None]) for each in _stored(store, name, period)]
    stored_keys = {each.id: frozenset(each.keys) for each in found}
    unknown: list[Unknown] = []
    for compiled, name in zip(runbooks, names, strict=True):
        stretches = _unwatched(store.runs.watched(name, period), period)
        if diagnose is None:
            unknown += [Unknown(name, each.start, each.end, say("No schedule watched it.")) for each in stretches]
            continue
        for stretch in _to_search(stretches, compiled.runbook.window):
            result = _search(compiled, stretch, diagnose)
            unknown += _gaps(name, stretch, result)
            for incident in result.incidents if result.status != "failed" else ():
                _add(found, stored_keys, _searched(name, incident, result, period))
    found.sort(key=lambda each: each.start)
    unexplained = sum(each.unexplained for each in found)
    offences = [(suspect_of(each.culprit, ()), each) for each in found]
    return PeriodReport(
        period.start,
        period.end,
        known_zone(timezone or _zone_of(runbooks)),
        say.language,
        names,
        [replace(each, keys=each.keys[:KEYS_LISTED], alerting=each.alerting[:KEYS_LISTED]) for each in found],
        sorted(unknown, key=lambda each: each.start),
        _tallies(((right_cause(each), each) for each in found), period),
        _tallies(((each.owner, each) for each in found), period),
        _repeats(((name, each) for name, each in offences if name), period),
        _repeats(((key, each) for each in found for key in each.keys), period),
        sum(each.state == "open" for each in found),
        unexplained,
        round(unexplained / len(found), 4) if found else None,
    )


def chosen_runbooks(resolver: Resolver, only: Sequence[str]) -> list[CompiledRunbook]:
    if only:
        return [resolver.resolve(name, "live") for name in dict.fromkeys(only)]
    return [each for _, each in sorted(resolver.all_live().items()) if not each.runbook.variant]


def period_for(
    resolver: Resolver, only: Sequence[str], start: str | None, end: str | None, timezone: str | None
) -> Window:
    """By default, the last day. Times are read in the zone that the report will have."""
    try:
        zone = ZoneInfo(known_zone(timezone or _zone_of(chosen_runbooks(resolver, only))))
    except ValueError as error:
        raise InputError(f"timezone: {error}") from None
    last = parse_time(end, zone, "end") if end else datetime.now(UTC).replace(second=0, microsecond=0)
    return window_between(parse_time(start, zone, "start") if start else None, last, timedelta(days=1), timedelta(0))


def _zone_of(runbooks: Iterable[CompiledRunbook]) -> str:
    return _commonest(each.runbook.timezone for each in runbooks) or "UTC"


def right_cause(incident: Summary) -> str | None:
    whole = (each for each in incident.corrections if len(each.keys) == incident.key_count)
    return next((", ".join(each.causes) or None for each in whole), incident.cause)


def _commonest(values: Iterable[Value]) -> Value | None:
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default=None)


def _stored(store: Store, runbook: str | None, period: Window) -> list[Summary]:
    wanted, after = Wanted(runbook=runbook, since=period.start, until=period.end), None
    found: list[Summary] = []
    while True:
        page, after = Overview(store).page(wanted, _PAGE, after, keys=None)
        if len(found := found + page) > MAX_INCIDENTS:
            raise InputError(f"The period has over {MAX_INCIDENTS:,} incidents, which is the limit. Shorten it.")
        if after is None:
            return found


def _unwatched(watched: Iterable[Window], period: Window) -> list[Window]:
    found, reached = [], period.start
    for window in (*sorted(watched, key=lambda each: each.start), Window(period.end, period.end)):
        if window.start > reached:
            found.append(Window(reached, window.start))
        reached = max(reached, window.end)
    return found


def _to_search(stretches: list[Window], length: timedelta) -> list[Window]:
    if len(stretches) > _MOST_SEARCHES:
        stretches = [Window(stretches[0].start, stretches[-1].end)]
    return [Window(min(each.start, each.end - length), each.end) for each in stretches]


def _search(compiled: CompiledRunbook, stretch: Window, diagnose: Diagnose) -> Result:
    try:
        # Nobody reviews a report before it is sent, so no model may mend its SQL.
        return diagnose(compiled, replace(request_for(compiled.runbook, stretch.start, stretch.end), unattended=True))
    except WhysetError as error:
        return Result("failed", str(error))


def _gaps(runbook: str, stretch: Window, result: Result) -> Iterator[Unknown]:
    if result.search and result.search.gaps:
        yield from (Unknown(runbook, each.start, each.end, each.reason, each.keys) for each in result.search.gaps)
    elif result.status == "failed" or (result.status == "partial" and (result.message or result.no_data)):
        reason = result.message or next(iter(result.no_data.values()))
        yield Unknown(runbook, stretch.start, stretch.end, reason, [] if result.message else list(result.no_data))


def _searched(runbook: str, incident: Incident, result: Result, period: Window) -> Summary:
    start, end, keys = incident.start or period.start, incident.end or period.end, incident.keys
    is_open = end >= period.end
    return Summary(
        None,
        runbook,
        "open" if is_open else "closed",
        incident.cause,
        incident.culprit,
        keys,
        len(keys),
        keys if is_open else [],
        len(keys) * is_open,
        start,
        None if is_open else end,
        end,
        result.run,
        impact=incident.impact,
        impact_unit=result.impact_unit,
        owner=incident.owner,
        action=incident.action,
        unexplained=incident.unexplained,
        lead=incident.lead,
        figures=figures_of(result, keys[0], incident.cause),
        key=result.key,
        language=result.language,
    )


def _add(found: list[Summary], stored_keys: Mapping[str | None, frozenset[str]], new: Summary) -> None:
    """Unless it is known already: an alert may have seen a part of it, and a person may have merged that."""
    meeting = [
        each
        for each in found
        if new.runbook in (each.runbook, *(part.runbook for part in each.merged))
        and each.start <= new.seen_at
        and new.start <= (each.end or max(each.seen_at, new.start) if each.id else each.seen_at)
    ]
    alike = [each for each in meeting if (each.cause, each.culprit) == (new.cause, new.culprit)]
    # A run for one alert sees too few keys to find the lead that a search does.
    if same := next((each for each in alike if each.lead == new.lead or not set(new.keys).isdisjoint(each.keys)), None):
        same.lead = same.lead or new.lead
        same.keys = list(dict.fromkeys([*same.keys, *new.keys]))
        same.key_count, same.start, same.seen_at = (
            len(same.keys),
            min(same.start, new.start),
            max(same.seen_at, new.seen_at),
        )
        same.impact = max((each for each in (same.impact, new.impact) if each is not None), default=None)
        same.end = same.end and max(same.end, new.seen_at)
        if new.state == "open" and not same.id:
            same.state, same.end = "open", None
    elif not {key for each in meeting for key in stored_keys.get(each.id, ())}.issuperset(new.keys):
        found.append(new)


def _tallies(named: Iterable[tuple[str | None, Summary]], period: Window) -> list[Tally]:
    tallies: dict[str | None, Tally] = {}
    for name, incident in named:
        tally = tallies.setdefault(name, Tally(name))
        lasted = min(incident.end or period.end, period.end) - max(incident.start, period.start)
        tally.incidents, tally.keys = tally.incidents + 1, tally.keys + incident.key_count
        tally.minutes += max(0, round(lasted / timedelta(minutes=1)))
        if incident.impact is not None:
            unit = incident.impact_unit
            tally.impact[unit] = round(tally.impact.get(unit, 0) + incident.impact, 6)
    return sorted(tallies.values(), key=lambda each: (-each.incidents, -each.minutes))


def _repeats(named: Iterable[tuple[str, Summary]], period: Window) -> list[Tally]:
    """Two runbooks that see one fault at one time are no repeat."""
    apart: defaultdict[str, list[Summary]] = defaultdict(list)
    for name, incident in named:
        if not apart[name] or (apart[name][-1].end or period.end) < incident.start:
            apart[name].append(incident)
    return _tallies(((name, each) for name, own in apart.items() if own[1:] for each in own), period)[:_MOST_OFFENDERS]

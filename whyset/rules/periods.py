"""The windows of a searched period, and how their results add up to one.

What is kept grows with the spells of trouble, and not with the number of windows.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from whyset.common.times import Window
from whyset.i18n import Words
from whyset.rules.incidents import total, worst_first
from whyset.rules.result import Blank, CauseGroup, Incident, Lead, Result, Search, TagSummary, Verdict

_MOST_WARNINGS, _MOST_REASONS = 20, 2
_SECOND = timedelta(seconds=1)
_TELLING = {"skipped": 0, "fetched": 1, "unknown": 2}

Pairs = tuple[tuple[str, str], ...]


def step_of(length: timedelta) -> timedelta:
    """Half a window, so that trouble which lasts that long lies wholly inside one."""
    return max(length // 2 // _SECOND * _SECOND, _SECOND)


def count_windows(period: Window, length: timedelta) -> int:
    return 1 + math.ceil(round((period.end - period.start - length) / _SECOND) * _SECOND / step_of(length))


def window_at(period: Window, length: timedelta, place: int) -> Window:
    """The last one ends with the period, and so may follow the one before more closely."""
    start = min(period.start + place * step_of(length), period.end - length)
    return Window(start, start + length)


class _Trouble(NamedTuple):
    cause: str | None
    culprit: Pairs
    unexplained: bool


@dataclass
class _Spell:
    """One key with one trouble, in windows that touch."""

    key: str
    trouble: _Trouble
    start: datetime
    end: datetime
    worst: Verdict
    worst_at: datetime
    leads: Counter[Pairs] = field(default_factory=Counter)

    @property
    def lead(self) -> Pairs:
        """Leads are statistics, and come and go from window to window."""
        return max(self.leads, key=self.leads.__getitem__, default=())

    @property
    def rank(self) -> tuple[bool, float]:
        return self.worst.impact is None, -(self.worst.impact or 0)


class Period:
    """Takes the results of its windows in order of time."""

    def __init__(self, length: timedelta, causes: Sequence[str]) -> None:
        """`causes` are in the order of the rules."""
        self.search = Search(length.total_seconds())
        self._length, self._order = length, {cause: place for place, cause in enumerate(causes)}
        self._whole: Result | None = None
        self._statuses: set[str] = set()
        self._failure: Result | None = None
        self._spells: defaultdict[tuple[str, _Trouble], list[_Spell]] = defaultdict(list)
        self._doubts: dict[str, Verdict] = {}
        self._groups: dict[str, CauseGroup] = {}
        self._leads: dict[object, Lead] = {}
        self._sets: defaultdict[str, set[str]] = defaultdict(set)
        self._undecided: defaultdict[str, set[str]] = defaultdict(set)
        self._last_gaps: dict[bool, Blank] = {}
        self._silent: dict[str, tuple[int, str]] = {}

    def add(self, window: Window, result: Result) -> None:
        self.search.windows += 1
        self._statuses.add(result.status)
        if result.status == "failed":
            self._failure = self._failure or result
            self._add_gap(window, result.message)
            return
        if result.no_data:
            self._add_silences(window, result.no_data)
        elif result.status == "partial" and result.message:
            self._add_gap(window, result.message)
        self._add_about(result)
        self.search.alerting += bool(result.verdicts)
        for incident in result.incidents:
            self._add_spells(window, incident, result)

    def give_up(self, rest: Window, windows: int, reason: str) -> None:
        self.search.windows += windows
        self._add_gap(rest, reason)
        self.search.unknown += windows - 1

    def result(self) -> Result:
        """Not yet checked."""
        if self._whole is None:
            assert self._failure
            return replace(self._failure, verdicts={}, causes={}, incidents=[], search=self.search)
        whole, search = self._whole, self.search
        spells = _without_fringes([each for own in self._spells.values() for each in own], self._length)
        whole.verdicts = self._verdicts(spells)
        whole.incidents = worst_first(self._incidents(spells))
        whole.causes = self._causes(whole.verdicts, spells)
        whole.sets, whole.undecided = (
            {name: sorted(keys) for name, keys in each.items()} for each in (self._sets, self._undecided)
        )
        led = [each.lead for each in whole.incidents if each.lead]
        left = {key for each in whole.incidents if each.unexplained for key in each.keys}
        whole.leads = [
            lead
            for lead in sorted(self._leads.values(), key=lambda each: (not each.is_upstream, each.kind == "origin"))
            if lead.where in led or (lead.strength in ("clear", "strong") and not left.isdisjoint(lead.keys))
        ]
        # A window that holds only the edge of a fault takes its victims for origins.
        victims = {key for lead in whole.leads if lead.is_upstream for key in lead.keys}
        whole.leads = [lead for lead in whole.leads if lead.is_upstream or lead.key not in victims]
        whole.search, whole.status = search, "diagnosed" if spells else "normal"
        whole.message = "" if spells else whole.message
        if search.gaps or "partial" in self._statuses:
            whole.status, whole.message = "partial", ""
        if search.gaps:
            say = Words(whole.language)
            whole.message = say(
                "{unknown} of {windows} windows can't be judged in full. {why}",
                unknown=search.unknown,
                windows=search.windows,
                why=search.gaps[0].reason,
            )
        return whole

    def _add_gap(self, window: Window, reason: str, keys: Iterable[str] = ()) -> None:
        self.search.unknown += 1
        listed = sorted(keys)
        if (gap := self._last_gaps.get(bool(listed))) and gap.end >= window.start:
            gap.end, gap.keys = window.end, gap.keys if gap.keys == listed else sorted({*gap.keys, *listed})
        else:
            gap = self._last_gaps[bool(listed)] = Blank(window.start, window.end, reason, listed)
            self.search.gaps.append(gap)

    def _add_silences(self, window: Window, reasons: Mapping[str, str]) -> None:
        """Silences that touch are one gap, whose reason is that of the keys that were silent longest."""
        self._add_gap(window, "", reasons)
        if not (gap := self._last_gaps[True]).reason:
            self._silent.clear()
        for key, reason in reasons.items():
            self._silent[key] = self._silent.get(key, (0, ""))[0] + 1, reason
        longest = nlargest(_MOST_REASONS, self._silent.items(), key=lambda each: each[1][0])
        gap.reason = "; ".join(f"{key}: {reason}" for key, (_, reason) in longest)

    def _add_about(self, result: Result) -> None:
        whole = self._whole = self._whole or replace(result, tags={}, warnings=[], no_data={}, proposals=[])
        whole.warnings = list(dict.fromkeys([*whole.warnings, *result.warnings]))[:_MOST_WARNINGS]
        whole.no_data = result.no_data | whole.no_data
        whole.draft, whole.draft_version = whole.draft or result.draft, result.draft_version or whole.draft_version
        whole.proposals += result.proposals
        for name, tag in result.tags.items():
            whole.tags[name] = max(whole.tags.get(name, tag), tag, key=_how_telling)
        for own, found in ((self._sets, result.sets), (self._undecided, result.undecided)):
            for name, keys in found.items():
                own[name].update(keys)
        self._groups |= result.causes
        for lead in result.leads:
            about = lead.kind, tuple(lead.where.items())
            self._leads[about] = max(self._leads.get(about, lead), lead, key=_how_firm)
        for key, verdict in result.verdicts.items():
            if verdict.unknown:
                doubt = self._doubts.setdefault(key, Verdict())
                doubt.possible = list(dict.fromkeys([*doubt.possible, *verdict.possible]))
                doubt.unknown = list(dict.fromkeys([*doubt.unknown, *verdict.unknown]))

    def _add_spells(self, window: Window, incident: Incident, result: Result) -> None:
        trouble = _Trouble(incident.cause, tuple(incident.culprit.items()), incident.unexplained)
        for key in incident.keys:
            verdict, spells = result.verdicts[key], self._spells[key, trouble]
            if not spells or spells[-1].end < window.start:
                spells.append(_Spell(key, trouble, window.start, window.end, verdict, window.start))
            spell = spells[-1]
            spell.end = window.end
            if verdict.impact is not None and (spell.worst.impact is None or verdict.impact > spell.worst.impact):
                spell.worst, spell.worst_at = verdict, window.start
            if incident.lead:
                spell.leads[tuple(incident.lead.items())] += 1

    def _verdicts(self, spells: list[_Spell]) -> dict[str, Verdict]:
        by_key: defaultdict[str, dict[_Trouble, _Spell]] = defaultdict(dict)
        for spell in sorted(spells, key=lambda each: (each.rank, each.key, each.start)):
            by_key[spell.key].setdefault(spell.trouble, spell)
        verdicts = {}
        for key, troubles in by_key.items():
            own, doubt = list(troubles.values()), self._doubts.get(key, Verdict())
            causes = sorted({each.cause for each in troubles if each.cause}, key=self._order.__getitem__)
            evidence = [each for spell in own for each in spell.worst.evidence if each.cause == spell.trouble.cause]
            verdicts[key] = replace(
                own[0].worst,
                causes=causes,
                possible=[cause for cause in doubt.possible if cause not in causes],
                unknown=doubt.unknown,
                unexplained=any(each.unexplained for each in troubles),
                evidence=sorted(evidence, key=lambda each: self._order[each.cause]),
                provisional=any(spell.worst.provisional for spell in own),
                windows=tuple(dict.fromkeys(spell.worst_at for spell in own)),
            )
        return verdicts

    def _incidents(self, spells: list[_Spell]) -> Iterator[Incident]:
        runs: defaultdict[tuple[_Trouble, Pairs], list[list[_Spell]]] = defaultdict(list)
        ends: dict[tuple[_Trouble, Pairs], datetime] = {}
        for spell in sorted(spells, key=lambda each: each.start):
            alike = spell.trouble, spell.lead
            if alike not in ends or ends[alike] < spell.start:
                runs[alike].append([])
            runs[alike][-1].append(spell)
            ends[alike] = max(spell.end, ends.get(alike, spell.end))
        for (trouble, lead), own in runs.items():
            group = self._groups.get(trouble.cause or "", CauseGroup())
            for together in own:
                impacts = _worst_impacts(together)
                yield Incident(
                    trouble.cause,
                    dict(trouble.culprit),
                    list(impacts),
                    together[0].start,
                    max(each.end for each in together),
                    total(impacts.values()),
                    group.owner,
                    group.action,
                    trouble.unexplained,
                    dict(lead),
                )

    def _causes(self, verdicts: dict[str, Verdict], spells: list[_Spell]) -> dict[str, CauseGroup]:
        groups = {}
        for cause, group in self._groups.items():
            impacts = _worst_impacts(each for each in spells if each.trouble.cause == cause)
            possible = [key for key, verdict in verdicts.items() if cause in verdict.possible]
            if impacts or possible:
                groups[cause] = replace(group, keys=list(impacts), possible=possible, impact=total(impacts.values()))
        return dict(sorted(groups.items(), key=lambda item: (-(item[1].impact or 0), -len(item[1].keys))))


def judged_by_window(result: Result, judged: Mapping[str, list[str]]) -> dict[datetime, dict[str, list[str]]]:
    """What people said of a search's verdicts, by the start of the one window that each verdict comes from."""
    found: defaultdict[datetime, dict[str, list[str]]] = defaultdict(dict)
    for key, causes in judged.items():
        if len(windows := result.verdicts[key].windows) == 1:
            found[windows[0]][key] = causes
    return found


def _how_telling(tag: TagSummary) -> tuple[int, bool, int]:
    return _TELLING[tag.state], tag.provisional, tag.keys or 0


def _how_firm(lead: Lead) -> tuple[bool, int, float]:
    return lead.strength != "weak", len(lead.keys), lead.score or 0


def _worst_impacts(spells: Iterable[_Spell]) -> dict[str, float | None]:
    impacts: dict[str, float | None] = {}
    for spell in sorted(spells, key=lambda each: (each.rank, each.key)):
        impacts.setdefault(spell.key, spell.worst.impact)
    return impacts


def _ending_later(one: _Spell, other: _Spell) -> _Spell:
    return other if other.end > one.end else one


def _without_fringes(spells: list[_Spell], length: timedelta) -> list[_Spell]:
    """A window that holds only the edge of a fault may alert and yet miss its cause. It joins the spell next to it."""
    explained: defaultdict[str, list[_Spell]] = defaultdict(list)
    for spell in sorted((each for each in spells if not each.trouble.unexplained), key=lambda each: each.start):
        explained[spell.key].append(spell)
    longest = {key: list(accumulate(own, _ending_later)) for key, own in explained.items()}
    kept, fringes = [spell for own in explained.values() for spell in own], []
    for spell in (each for each in spells if each.trouble.unexplained):
        begun = bisect_right(explained.get(spell.key, ()), spell.start + length, key=lambda each: each.start)
        if begun and (host := longest[spell.key][begun - 1]).end + length >= spell.end:
            fringes.append((spell, host))
        else:
            kept.append(spell)
    for spell, host in fringes:
        host.start, host.end = min(host.start, spell.start), max(host.end, spell.end)
    return kept

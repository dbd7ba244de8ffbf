"""Who hears what: each destination's share of a run's findings, less what it knows already."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from whyset.i18n import Words
from whyset.notifications.message import CauseNews, LeadNews, Notice
from whyset.reports.leads import change_text, lead_title, worth_telling
from whyset.rules.result import Result
from whyset.store.destinations import Destination
from whyset.store.key_states import Advice, KeyState, Told
from whyset.store.silences import Silence

NO_CAUSE = ""
_UNSENT = ""


@dataclass(frozen=True)
class Route:
    destination: Destination
    claimed: frozenset[str]
    """The owners that any destination of the runbook lists."""
    takes_the_rest: bool

    def takes(self, owner: str | None) -> bool:
        """What has no owner includes failures, and keys with no cause."""
        destination, name = self.destination, _folded(owner or "")
        if not (destination.owners or destination.default):
            return True
        return name in map(_folded, destination.owners) or (self.takes_the_rest and name not in self.claimed)


def routes_for(runbook: str, destinations: list[Destination]) -> list[Route]:
    """One that lists a runbook hears of its variants too."""
    names = {runbook, runbook.partition("@")[0]}
    listening = [each for each in destinations if each.enabled and (not each.runbooks or names & {*each.runbooks})]
    claimed = frozenset(_folded(owner) for each in listening for owner in each.owners)
    # What no destination asks for goes to them all, rather than to nobody.
    has_no_default = all(each.owners and not each.default for each in listening)
    return [Route(each, claimed, each.default or has_no_default) for each in listening]


class Briefing:
    """Fills in one destination's notice, and notes in each key's state what it was told."""

    def __init__(self, route: Route, notice: Notice, silences: list[Silence], lost: set[str]) -> None:
        """`lost` holds the deliveries that were given up, and so told nobody anything."""
        self.route, self.notice = route, notice
        self._destination = route.destination
        self._silences = silences
        self._lost = lost
        self._groups: dict[str, CauseNews] = {}
        self._before: dict[str, tuple[KeyState, Told | None]] = {}

    def consider(self, state: KeyState) -> None:
        told = state.told.get(self._destination.id)
        self._before[state.key] = state, told
        heard = told.causes if told else []
        if state.no_data:
            self._consider_silent(state, told)
            return
        share = self._share(state)
        # A silenced cause stays as it was last told, so that any difference comes out when the silence ends.
        wanted = [cause for cause in share if not self._silenced(state, cause)]
        gone = [cause for cause in heard if cause not in share and not self._silenced(state, cause)]
        if not (wanted or gone):
            return
        stale = told is not None and told.delivery in self._lost
        wanted = [cause for cause in wanted if cause in heard or cause not in state.possible]
        gained = [cause for cause in wanted if cause not in heard]
        if state.flapping:
            self._consider_flapping(state, heard, gained, announced=bool(told and told.flapping and not stale))
        elif not state.alerting:
            self.notice.recovered.append(state.key)
            del state.told[self._destination.id]
        elif state.acknowledged and not gained:
            self.notice.unchanged += 1
        elif gained or gone or stale or self._destination.every_run or (told and (told.flapping or told.no_data)):
            self._list(state, wanted)
            for cause in filter(None, gone):
                self.notice.no_longer.setdefault(cause, []).append(state.key)
            self._note(state, [cause for cause in dict.fromkeys([*heard, *wanted]) if cause not in gone])
        else:
            self.notice.unchanged += 1

    def mention(self, state: KeyState) -> bool:
        """Lists a key without noting it as told. Returns whether it was this destination's to hear."""
        causes = [cause for cause in self._share(state) if not self._silenced(state, cause)]
        self._list(state, causes)
        return bool(causes)

    def not_reproduced(self, runbook: str, key: str) -> None:
        if self.route.takes(None) and not any(each.covers(runbook, key, NO_CAUSE) for each in self._silences):
            self.notice.not_reproduced.append(key)

    def heard_before(self, key: str) -> list[str]:
        return told.causes if key in self._before and (told := self._before[key][1]) else []

    def settle(self, deliveries: Mapping[str, str], held: Iterable[str]) -> None:
        """The news of each key went in one of several messages, or is held back and so has not been told."""
        to = self._destination.id
        for state, told in (self._before[key] for key in held if key in self._before and key not in deliveries):
            state.told = {name: each for name, each in (state.told | {to: told}).items() if each}
        for key in deliveries.keys() & self._before.keys():
            if (told := (state := self._before[key][0]).told.get(to)) and told.delivery == _UNSENT:
                state.told[to] = replace(told, delivery=deliveries[key])

    def finish(self, result: Result) -> None:
        """Puts the causes in the result's order, worst first, and adds the leads for the keys that are listed."""
        rank = {cause: place for place, cause in enumerate(result.causes)}
        self.notice.causes = [
            self._groups[cause] for cause in sorted(self._groups, key=lambda c: rank.get(c, len(rank)))
        ]
        listed = {key for group in self._groups.values() for key in group.keys}
        for each in _lead_news(result):
            news = replace(each, keys=[key for key in each.keys if key in listed])
            if news.keys and news not in self.notice.leads:
                self.notice.leads.append(news)

    def _consider_silent(self, state: KeyState, told: Told | None) -> None:
        """Said once, to those who know of its trouble; or if nobody was told of any, to those who get failures."""
        causes = told.causes if told else [NO_CAUSE] * (not state.alerting and self.route.takes(None))
        if all(self._silenced(state, cause) for cause in causes):
            return
        if not (told and told.no_data and told.delivery not in self._lost) or self._destination.every_run:
            self.notice.no_data[state.key] = state.no_data
            state.told[self._destination.id] = Told(causes, _UNSENT, no_data=True)

    def _consider_flapping(self, state: KeyState, heard: list[str], gained: list[str], announced: bool) -> None:
        """Said once. After that, only a cause that is new since then gets through."""
        if state.acknowledged and heard:
            self._note(state, heard, flapping=True)
            self.notice.unchanged += state.alerting
        elif gained or not announced:
            self._list(state, gained)
            self.notice.flapping.append(state.key)
            self._note(state, [*heard, *gained], flapping=True)
        else:
            self.notice.unchanged += state.alerting

    def _share(self, state: KeyState) -> list[str]:
        causes = state.causes or ({NO_CAUSE: Advice()} if state.alerting else {})
        return [cause for cause, advice in causes.items() if self.route.takes(advice.owner)]

    def _silenced(self, state: KeyState, cause: str) -> bool:
        return any(silence.covers(state.runbook, state.key, cause) for silence in self._silences)

    def _list(self, state: KeyState, causes: list[str]) -> None:
        for cause in (cause for cause in causes if cause not in state.possible):
            advice = state.causes.get(cause, Advice())
            self._groups.setdefault(cause, CauseNews(cause or None, advice.owner, advice.action)).keys.append(state.key)
        for cause in state.possible if causes else []:
            self.notice.possible.setdefault(cause, []).append(state.key)

    def _note(self, state: KeyState, causes: list[str], flapping: bool = False) -> None:
        if causes:
            state.told[self._destination.id] = Told(causes, _UNSENT, flapping)
        else:
            state.told.pop(self._destination.id, None)


def _folded(owner: str) -> str:
    return owner.strip().casefold()


def _lead_news(result: Result) -> Iterator[LeadNews]:
    """A message has room for few, so a tested finding and an origin upstream come first."""
    say = Words(result.language)
    if found := result.investigation:
        held = [each.finding for each in found.hypotheses if each.outcome == "held"]
        yield from (LeadNews({}, found.keys, say("a model found: {finding}", finding=each)) for each in held[:1])
    for lead in sorted(worth_telling(result.leads), key=lambda each: not each.is_upstream):
        change = change_text(lead, say)
        yield LeadNews(lead.where, lead.keys, change and f"{lead_title(lead, say)} ({change})")

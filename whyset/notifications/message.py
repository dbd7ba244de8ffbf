"""What one destination is told, as fields and as a chat message: short enough for a phone, with users' text inert."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from whyset.i18n import Language, Words, phrase
from whyset.incidents.overview import Corrected, Other
from whyset.incidents.periods import PeriodReport
from whyset.reports.incidents import correction_text, impact_text, span_text
from whyset.reports.periods import period_gist, period_title
from whyset.reports.slices import where_text
from whyset.rules.result import Status

Event = Literal["changed", "recovered", "failed", "report", "period", "test"]
Change = Literal["opened", "grew", "changed", "updated", "reopened", "closed"]

# The four services share no way to escape, so markup becomes its full-width twin, which reads the same.
_TWINS = {ord(mark): ord(mark) + 0xFEE0 for mark in "<>[]*`~@\\"}
_EDGE_UNDERSCORES = re.compile(r"(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")
_BREAKS_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]+")

# Keys in a list, and characters in a field. Each step is tried before any line is dropped.
_BREVITY = ((20, 500), (8, 200), (3, 80), (2, 40))
_MOST_LEADS = 3


@dataclass
class CauseNews:
    cause: str | None
    """None for keys that got no cause."""
    owner: str | None = None
    action: str | None = None
    keys: list[str] = field(default_factory=list)


@dataclass
class LeadNews:
    """A statistical hint for keys that the rules left to a person. It is no verdict."""

    where: dict[str, str]
    keys: list[str]
    words: str = ""
    """For one that `where` doesn't tell."""


@dataclass
class IncidentNews:
    id: str
    change: Change
    """Since this destination last heard of it."""
    cause: str | None
    culprit: dict[str, str]
    keys: list[str]
    """Those that alert, worst first, less any that are silenced."""
    key_count: int
    start: datetime
    end: datetime | None = None
    impact: float | None = None
    impact_unit: str = ""
    figures: list[str] = field(default_factory=list)
    owner: str | None = None
    action: str | None = None
    taken_by: str | None = None
    corrections: list[Corrected] = field(default_factory=list)
    together: list[Other] = field(default_factory=list)


@dataclass
class PeriodNews:
    id: str
    title: str
    lines: list[str]


@dataclass
class Notice:
    event: Event
    runbook: str = ""
    run: str | None = None
    status: Status | None = None
    language: Language = "en"
    key: str = "key"
    start: datetime | None = None
    end: datetime | None = None
    where: dict[str, list[str]] = field(default_factory=dict)
    exclude: dict[str, list[str]] = field(default_factory=dict)
    causes: list[CauseNews] = field(default_factory=list)
    possible: dict[str, list[str]] = field(default_factory=dict)
    """Causes that hinge on an unknown tag, with their keys."""
    no_longer: dict[str, list[str]] = field(default_factory=dict)
    """Causes told before, with the keys that still alert but have lost them."""
    recovered: list[str] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)
    """Keys whose alerts are over, by their sender's word. No run has confirmed it."""
    flapping: list[str] = field(default_factory=list)
    not_reproduced: list[str] = field(default_factory=list)
    since_cleared: list[str] = field(default_factory=list)
    """Keys in `causes` that a run of a later window has already found clear."""
    leads: list[LeadNews] = field(default_factory=list)
    unchanged: int = 0
    """How many other keys still alert, as this destination was told before."""
    unknown: dict[str, str] = field(default_factory=dict)
    """Unknown tags, with the reasons."""
    incomplete: str | None = None
    """Why something may alert that has no verdict, such as a key that the filter can't place."""
    failure: str | None = None
    failing_since: datetime | None = None
    working_again: bool = False
    no_data: dict[str, str] = field(default_factory=dict)
    """Keys whose rows are missing, with the gaps. Nothing says that they have recovered."""
    unwatched: list[str] = field(default_factory=list)
    """Keys that still alerted when the last schedule that watched them was deleted, paused or changed."""
    widened: list[str] = field(default_factory=list)
    """Why the run looked at more keys than its alerts were about."""
    incident: str | None = None
    """The one that the message is about."""
    incidents: list[IncidentNews] = field(default_factory=list)
    """Also those that share its culprit. A report of every run has all that are open."""
    period: PeriodNews | None = None

    @property
    def path(self) -> str | None:
        """Of its page in the console."""
        if self.period:
            return f"/reports/{self.period.id}"
        return f"/incidents/{self.incident}" if self.incident else self.run and f"/runs/{self.run}"

    @property
    def has_endings(self) -> bool:
        return bool(self.recovered or self.resolved or self.unwatched)

    @property
    def has_trouble(self) -> bool:
        doubts = self.possible or self.not_reproduced or self.no_data
        return bool(self.causes or self.no_longer or self.flapping or doubts)


@dataclass(frozen=True)
class Style:
    limit: int
    """In UTF-8 bytes."""
    bold: str = "{}"
    link: str = "{label}: {url}"
    newline: str = "\n"
    escape: Callable[[str], str] = str


def period_news(report: PeriodReport) -> PeriodNews:
    return PeriodNews(report.id, period_title(report), period_gist(report))


def inert(text: str) -> str:
    """One line that can't mention anybody or start any markup."""
    text = _BREAKS_AND_CONTROLS.sub(" ", text).strip().translate(_TWINS)
    return _ENTITY_START.sub("＆", _EDGE_UNDERSCORES.sub("＿", text))


def title_of(notice: Notice) -> str:
    return _Message(notice, Style(0), 0, 100).title()


def render(notice: Notice, style: Style, link: str | None) -> str:
    """What doesn't fit goes in whole characters and whole lines. The title and the link always stay."""
    for keys, characters in _BREVITY:
        message = _Message(notice, style, keys, characters)
        lines, ending = list(message.lines()), message.ending(link)
        if len((text := style.newline.join([*lines, *ending])).encode()) <= style.limit:
            return text
    ending = [message.say("… cut short; the report has the rest."), *ending]
    room = style.limit - len(style.newline.join(ending).encode())
    kept = []
    for line in lines:
        if (room := room - len((line + style.newline).encode())) < 0:
            break
        kept.append(line)
    return style.newline.join([*kept, *ending])


class _Message:
    """Every line starts with our own words, so users' text can't begin a heading, a list or a quotation."""

    def __init__(self, notice: Notice, style: Style, keys: int, characters: int) -> None:
        self._notice = notice
        self._style = style
        self._keys = keys
        self._characters = characters
        self.say = Words(notice.language)

    def title(self) -> str:
        notice = self._notice
        if notice.period:
            return f"whyset · {self._text(notice.period.title)}"
        listed = set().union(*(group.keys for group in notice.causes), *notice.possible.values())
        first = notice.incidents[0] if notice.incident else None
        counts = {
            phrase("{count} alerting"): first.key_count if first and listed and not first.end else len(listed),
            phrase("{count} with other causes now"): len(
                {key for keys in notice.no_longer.values() for key in keys} - listed
            ),
            phrase("{count} flapping"): len(notice.flapping),
            phrase("{count} not reproduced"): len(notice.not_reproduced),
            phrase("{count} with no data"): len(notice.no_data),
            phrase("{count} no longer watched"): len(notice.unwatched),
            phrase("{count} recovered"): len(notice.recovered),
            phrase("{count} resolved"): len(notice.resolved),
        }
        flags = {
            phrase("test message"): notice.event == "test",
            phrase("diagnosis failed"): notice.event == "failed",
            phrase("diagnosis works again"): notice.working_again,
            phrase("partial result"): notice.status == "partial",
        }
        parts = [self.say(words, count=count) for words, count in (counts | flags).items() if count]
        quiet = self.say("all normal") if notice.status == "normal" else self.say("nothing new")
        subject = [where_text(first.culprit), first.cause or self.say("no cause")] if first else [notice.runbook]
        return " · ".join(
            filter(None, ["whyset", *(self._text(each, 120) for each in subject), self.say.join(parts) or quiet])
        )

    def lines(self) -> Iterator[str]:
        notice, say = self._notice, self.say
        yield self._style.bold.format(self.title())
        if notice.event == "test":
            yield say("This destination works.")
        if notice.period:
            yield from (f"· {self._text(line)}" for line in notice.period.lines)
        if notice.incident:
            yield from self._incident(notice.incidents[0])
        yield from self._scope()
        if notice.event == "failed":
            yield say("Why: {reason}", reason=self._text(notice.failure or ""))
            if notice.failing_since and notice.end:
                since = notice.failing_since.astimezone(notice.end.tzinfo)
                yield say("Failing since {time}.", time=f"{since:%m-%d %H:%M}")
            yield say("Nothing is known of this window. Don't take it for normal.")
            return
        # Doubts come before the causes, since it is the end of a long message that gets cut.
        if notice.incomplete:
            yield say("Not diagnosed: {reason}", reason=self._text(notice.incomplete))
        yield from self._unknowns()
        if notice.no_data:
            yield say("No data, so not known to be normal: {keys}", keys=self._list(list(notice.no_data)))
            yield say("Why: {reason}", reason=self._text(next(iter(notice.no_data.values())), 160))
        yield from (say("Wider than the alert: {reason}", reason=self._text(each, 160)) for each in notice.widened[:2])
        for words, keys in (
            (phrase("Alerted, but not reproduced in the data: {keys}"), notice.not_reproduced),
            (phrase("No schedule watches these any more, so no recovery will be told: {keys}"), notice.unwatched),
            (phrase("Clear in a later window: {keys}"), notice.since_cleared),
            (phrase("Flapping, so held until steady: {keys}"), notice.flapping),
        ):
            if keys:
                yield say(words, keys=self._list(keys))
        yield from self._causes()
        if notice.recovered:
            yield say("Recovered: {keys}", keys=self._list(notice.recovered))
        if notice.resolved:
            yield say("Alert resolved, not checked against the data: {keys}", keys=self._list(notice.resolved))
        for lead in notice.leads[:_MOST_LEADS]:
            where = self._text(lead.words or where_text(lead.where), 200)
            yield say("Lead, not a verdict: {where} for {keys}", where=where, keys=self._list(lead.keys))
        if notice.unchanged and not notice.incident:
            yield say("{count} more still alerting, as told before.", count=notice.unchanged)

    def ending(self, link: str | None) -> list[str]:
        notice, say = self._notice, self.say
        if link:
            label = say("Open the incident") if notice.incident else say("Open the report")
            return [self._style.link.format(label=label, url=link)]
        if notice.period:
            return [say("Report: {command}", command=f"whyset report --id {notice.period.id}")]
        command = f"whyset incidents show {notice.incident}" if notice.incident else f"whyset show {notice.run}"
        return [say("Report: {command}", command=command)] if notice.run else []

    def _incident(self, news: IncidentNews) -> Iterator[str]:
        say, text, key = self.say, self._text, self._text(self._notice.key)
        if news.keys:
            yield say("Reach: {count} {key}: {keys}", count=news.key_count, key=key, keys=self._list(news.keys))
        if news.impact is not None:
            yield say("Impact: {impact}", impact=text(impact_text(news.impact, news.impact_unit)))
        if news.figures and not news.end:
            yield say("Evidence: {figures}", figures=say.join_clauses(text(each, 160) for each in news.figures))
        for each in news.corrections[:_MOST_LEADS]:
            yield say("Correction: {text}", text=text(correction_text(each, news.key_count, say)))
        if news.owner:
            yield say("Owner: {owner}", owner=text(news.owner))
        if news.action and not news.end:
            yield say("Next action: {action}", action=text(news.action))
        if news.taken_by and not news.end:
            yield say("Taken by: {name}", name=text(news.taken_by))
        yield say(
            "When: {span} · {runbook}", span=span_text(news.start, news.end, say), runbook=text(self._notice.runbook)
        )
        here = {each.id for each in self._notice.incidents}
        if others := [
            f"{each.cause or say('no cause')} ({each.runbook})" for each in news.together if each.id not in here
        ]:
            yield say("Same culprit: {others}", others=self._list(others))

    def _scope(self) -> Iterator[str]:
        notice = self._notice
        if notice.incident:
            return
        if notice.start and notice.end:
            end = f"{notice.end:%H:%M}" if notice.end.date() == notice.start.date() else f"{notice.end:%m-%d %H:%M}"
            yield self.say("Window: {window}", window=f"{notice.start:%m-%d %H:%M} → {end} {notice.end:%z}")
        for words, filters in ((phrase("Only: {filter}"), notice.where), (phrase("Without: {filter}"), notice.exclude)):
            if filters:
                shown = "; ".join(f"{name}={','.join(values)}" for name, values in filters.items())
                yield self.say(words, filter=self._text(shown, 120))

    def _unknowns(self) -> Iterator[str]:
        unknown = list(self._notice.unknown.items())
        for tag, reason in unknown[:2]:
            yield self.say("Unknown tag {tag}: {reason}", tag=self._text(tag), reason=self._text(reason, 160))
        if others := [tag for tag, _ in unknown[2:]]:
            yield self.say("Other unknown tags: {tags}", tags=self._list(others))

    def _causes(self) -> Iterator[str]:
        notice, say = self._notice, self.say
        for news in notice.incidents[bool(notice.incident) :]:
            subject = " · ".join(filter(None, [where_text(news.culprit), news.cause or say("no cause")]))
            yield self._style.bold.format(say("Incident: {subject}", subject=self._text(subject, 240)))
            yield from self._incident(news)
        shown = {(news.cause, key) for news in notice.incidents for key in news.keys}
        for group in (each for each in notice.causes if any((each.cause, key) not in shown for key in each.keys)):
            heading = phrase("Cause: {cause} ({count})") if group.cause else phrase("No cause found ({count})")
            yield self._style.bold.format(say(heading, cause=self._text(group.cause or ""), count=len(group.keys)))
            yield say("Affected {key}: {keys}", key=self._text(notice.key), keys=self._list(group.keys))
            if group.owner:
                yield say("Owner: {owner}", owner=self._text(group.owner))
            if group.action:
                yield say("Next action: {action}", action=self._text(group.action))
        for words, by_cause in (
            (phrase("Can't tell if {cause}: {keys}"), notice.possible),
            (phrase("Still alerting, but no longer {cause}: {keys}"), notice.no_longer),
        ):
            for cause, keys in by_cause.items():
                yield say(words, cause=self._text(cause), keys=self._list(keys))

    def _list(self, keys: list[str]) -> str:
        shown = self.say.join(self._text(key, 100) for key in keys[: self._keys])
        left = len(keys) - self._keys
        return f"{shown} {self.say('… and {count} more', count=left)}" if left > 0 else shown

    def _text(self, text: str, at_most: int | None = None) -> str:
        limit = min(self._characters, at_most or self._characters)
        return self._style.escape(inert(text if len(text) <= limit else text[:limit] + "…"))

"""Answers that go on from a diagnosis: since when, whether it lasts, how it compares, what to do, and earlier cases."""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from whyset.assistant.reply import Composer
from whyset.common.errors import some
from whyset.common.times import Window
from whyset.incidents.overview import Overview, Summary
from whyset.reports.document import Grid, Heading, Paragraph
from whyset.reports.incidents import incident_grid
from whyset.reports.slices import where_text
from whyset.rules.facts import Fact
from whyset.rules.result import Result
from whyset.runbooks.model import Runbook

MAX_WINDOWS_BACK = 100
_INCIDENTS_LOOKED_UP = 5

MainTag = Callable[[Window], Awaitable[Fact]]

_MINUTE = timedelta(minutes=1)


async def tell_onset(result: Result, period: Window, runbook: Runbook, main_tag: MainTag, composer: Composer) -> None:
    """The main tag is run on earlier windows, until none of the keys alerts."""
    say, length = composer.say, runbook.window
    first: dict[str, datetime] = {}
    lasting, unsure, end = set(result.verdicts), set[str](), period.end
    for _ in range(MAX_WINDOWS_BACK):
        if not lasting:
            break
        fact = await main_tag(Window(end - length, end))
        first |= dict.fromkeys(lasting.intersection(fact.rows), end)
        blind = {key for key in lasting if key not in fact.rows and (fact.incomplete or not fact.covers(key))}
        unsure = (unsure - (lasting & fact.rows.keys())) | blind
        # Inside the period, a key may yet turn up in an earlier window.
        if end <= period.start:
            lasting.intersection_update(fact.rows)
        end -= length
    unsure |= lasting | (result.verdicts.keys() - first.keys())
    onsets: dict[datetime, list[str]] = {}
    for key in sorted(first.keys() - unsure, key=lambda key: (first[key], key)):
        onsets.setdefault(first[key], []).append(key)
    for place, (end, keys) in enumerate(onsets.items()):
        seen = await _first_seen(keys, Window(end - length, end), main_tag) if place == 0 else end
        start, shown = (f"{each.astimezone(runbook.zone):%Y-%m-%d %H:%M}" for each in (seen - length, seen))
        text = say(
            "{keys}: first alerting in the window from {start} to {end}.", keys=some(keys), start=start, end=shown
        )
        composer.add(Paragraph(text))
    if unsure:
        text = say(
            "{keys}: I can't tell when it began. Earlier data is missing, or it began long before.",
            keys=some(sorted(unsure)),
        )
        composer.add(Paragraph(text, "warning"))


async def _first_seen(keys: list[str], window: Window, main_tag: MainTag) -> datetime:
    """The end of the earliest window in which one of them alerts, to the minute. That of `window` is late enough."""
    length, early, late = window.end - window.start, window.start, window.end
    while late - early >= 2 * _MINUTE:
        middle = early + (late - early) // (2 * _MINUTE) * _MINUTE
        fact = await main_tag(Window(middle - length, middle))
        if fact.state != "fetched":
            break
        early, late = (early, middle) if any(key in fact.rows for key in keys) else (middle, late)
    return late


def tell_whether_it_lasts(before: Result, now: Result, composer: Composer) -> None:
    say = composer.say
    still = [key for key in before.verdicts if key in now.verdicts]
    new = [key for key in now.verdicts if key not in before.verdicts]
    if still:
        text = say(
            "Yes: {count} of {total} still alert: {keys}.",
            count=len(still),
            total=len(before.verdicts),
            keys=some(still),
        )
        composer.add(Paragraph(text, "bad"))
    elif not now.ok:
        composer.add(Paragraph(say("I can't tell: the latest window could not be judged in full."), "warning"))
    elif before.verdicts:
        composer.add(Paragraph(say("No: none of the {total} alerts any more.", total=len(before.verdicts)), "good"))
    if not before.ok and before is not now:
        composer.add(
            Paragraph(say("The earlier period could not be judged in full. {why}", why=before.message), "warning")
        )
    elif new:
        composer.add(Paragraph(say("Alerting now, and not then: {keys}.", keys=some(new)), "warning"))


def tell_the_difference(one: Result, other: Result, titles: list[str], composer: Composer) -> None:
    say = composer.say

    def cell(result: Result, count: int) -> str:
        return "?" if result.status == "failed" else str(count) if result.ok else f"≥ {count}"

    rows = [[say("Alerting"), *(cell(each, len(each.verdicts)) for each in (one, other))]]
    for cause in one.causes | other.causes:
        counts = (cell(each, len(each.causes[cause].keys) if cause in each.causes else 0) for each in (one, other))
        rows.append([cause, *counts])
    composer.add(Grid([say("Cause"), *titles], rows))
    if both := [key for key in one.verdicts if key in other.verdicts]:
        composer.add(Paragraph(say("Alerting in both: {keys}.", keys=some(both))))


def tell_of_earlier(result: Result, overview: Overview, composer: Composer, *, was_asked: bool) -> None:
    """Unasked, only those that somebody has written on."""
    say, found = composer.say, dict[str | None, Summary]()
    for incident in result.incidents[:_INCIDENTS_LOOKED_UP]:
        earlier = overview.before(incident, incident.start) if incident.start else []
        found |= {each.id: each for each in earlier if was_asked or each.notes}
    if found:
        composer.add(Heading(say("Earlier incidents like it")), incident_grid(list(found.values()), say, notes=True))
    elif was_asked and result.incidents:
        composer.add(
            Paragraph(say("No stored incident had this culprit or cause. Only schedules and alerts store them."))
        )


def tell_what_to_do(result: Result, composer: Composer) -> None:
    """The runbook's own words, worst incident first."""
    say = composer.say
    for number, incident in enumerate(result.incidents, 1):
        action = incident.action or say("The runbook names no action.")
        owner, culprit = (f" ({each})" if each else "" for each in (incident.owner, where_text(incident.culprit)))
        what = incident.cause or say("no cause")
        composer.add(Paragraph(f"{number}. {what}{culprit}: {action}{owner} · {some(incident.keys)}"))

"""Lays out stored incidents: a list of them, and one with its history."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo

from whyset.common.errors import some
from whyset.i18n import Words, phrase
from whyset.incidents.overview import Corrected, Detail, Other, Summary
from whyset.reports.diagnosis import number_text
from whyset.reports.document import Block, Grid, Heading, Paragraph, Tone
from whyset.reports.slices import where_text
from whyset.store.incidents import Ending, Event, EventKind

_ENDINGS: dict[Ending | None, str] = {
    "recovered": phrase("recovered"),
    "resolved": phrase("its alerts resolved"),
    "unwatched": phrase("no longer watched"),
    "moved": phrase("its keys have another cause now"),
    "by hand": phrase("closed by hand"),
    None: phrase("over"),
}
_EVENTS: dict[EventKind, str] = {
    "opened": phrase("Opened as {subject}, with {keys}"),
    "grew": phrase("Grew by {keys}"),
    "shrank": phrase("No longer has {keys}"),
    "changed": phrase("Changed to {subject}"),
    "reopened": phrase("Opened again"),
    "closed": phrase("Closed: {ending}"),
    "taken": phrase("Taken"),
    "released": phrase("Released"),
    "noted": phrase("Note"),
    "corrected": phrase("Corrected to {subject}, for {keys}"),
    "merged": phrase("Merged with {other}"),
    "split": phrase("Split from {other}: {keys}"),
    "investigated": phrase("Had a model investigate"),
}


def impact_text(impact: float | None, unit: str) -> str:
    return "" if impact is None else f"{number_text(impact)} {unit}".strip()


def span_text(start: datetime, end: datetime | None, say: Words, zone: tzinfo | None = None) -> str:
    start = start.astimezone(zone) if zone else start
    if end is None:
        return say("since {time}", time=f"{start:%m-%d %H:%M %z}")
    end = end.astimezone(zone or start.tzinfo)
    return f"{start:%m-%d %H:%M} → {end:{'%H:%M' if end.date() == start.date() else '%m-%d %H:%M'} %z}"


def correction_text(correction: Corrected, key_count: int, say: Words) -> str:
    causes = say.join(correction.causes) or say("no cause")
    text = say("{causes}, says {actor}", causes=causes, actor=correction.actor)
    return text if len(correction.keys) >= key_count else f"{text} ({some(correction.keys)})"


def cause_text(incident: Summary, say: Words) -> str:
    corrections = (correction_text(each, incident.key_count, say) for each in incident.corrections)
    return "\n".join([incident.cause or say("no cause"), *(f"→ {each}" for each in corrections)])


def culprit_text(incident: Summary, say: Words) -> str:
    return f"{say('Lead')}: {where_text(incident.lead)}" if incident.lead else where_text(incident.culprit)


def state_text(incident: Summary, say: Words) -> str:
    if incident.state == "closed":
        return say(_ENDINGS[incident.ending])
    return say("open, with {name}", name=incident.taken_by) if incident.taken_by else say("open")


def keys_text(incident: Summary, say: Words, most: int = 4) -> str:
    left = incident.key_count - len(incident.keys[:most])
    return " ".join([", ".join(incident.keys[:most]), *[say("… and {count} more", count=left)] * (left > 0)])


def side_by_side(incidents: Sequence[Summary]) -> Iterator[tuple[Summary, bool]]:
    """Those that share a culprit follow the first of them, and are marked."""
    left = dict(enumerate(incidents))
    places = {each.id: place for place, each in left.items()}
    for place in range(len(incidents)):
        if first := left.pop(place, None):
            yield first, False
            followers = (left.pop(places.get(each.id, -1), None) for each in first.together)
            yield from ((each, True) for each in followers if each)


def incident_grid(incidents: Sequence[Summary], say: Words, zone: tzinfo | None = None, *, notes: bool = False) -> Grid:
    """Columns that would be empty are left out."""
    rows = list(side_by_side(incidents))
    listed = [each for each, _ in rows]
    columns = {
        say("Incident"): [f"{'↳ ' * follows}{each.id or ''}".strip() for each, follows in rows],
        say("When"): [span_text(each.start, each.end, say, zone) for each in listed],
        say("Culprit"): [culprit_text(each, say) for each in listed],
        say("Cause"): [cause_text(each, say) for each in listed],
        say("Keys"): [keys_text(each, say) for each in listed],
        say("Impact"): [impact_text(each.impact, each.impact_unit) for each in listed],
        say("Owner"): [each.owner or "" for each in listed],
        say("State"): [state_text(each, say) for each in listed],
        say("Runbook"): [each.runbook for each in listed] if len({each.runbook for each in listed}) > 1 else [],
        say("Notes"): ["\n".join(f"{note.actor}: {note.note}" for note in each.notes if notes) for each in listed],
    }
    shown = {header: cells for header, cells in columns.items() if any(cells)}
    tones: list[Tone] = ["warning" if each.state == "open" else "plain" for each in listed]
    return Grid(list(shown), [list(row) for row in zip(*shown.values(), strict=True)], tones)


def incident_report(incident: Detail, say: Words) -> Iterator[Block]:
    subject = " · ".join(filter(None, [culprit_text(incident, say), incident.cause or say("no cause")]))
    yield Heading(f"{subject}: {state_text(incident, say)}", level=1)
    span = span_text(incident.start, incident.end, say)
    yield Paragraph(" · ".join([str(incident.id), incident.runbook, span, say("run {run}", run=incident.run)]), "quiet")
    yield Paragraph(
        say(
            "Reach: {count} {key}: {keys}",
            count=incident.key_count,
            key=incident.key,
            keys=keys_text(incident, say, 30),
        )
    )
    if 0 < incident.alerting_count < incident.key_count or (incident.alerting and incident.state == "closed"):
        yield Paragraph(say("Still alerting: {keys}", keys=some(incident.alerting)), "warning")
    if incident.impact is not None:
        yield Paragraph(say("Impact: {impact}", impact=impact_text(incident.impact, incident.impact_unit)))
    if incident.figures:
        yield Paragraph(say("Evidence: {figures}", figures=say.join_clauses(incident.figures)))
    for each in incident.corrections:
        yield Paragraph(say("Correction: {text}", text=correction_text(each, incident.key_count, say)), "warning")
    if incident.owner:
        yield Paragraph(say("Owner: {owner}", owner=incident.owner))
    if incident.action:
        yield Paragraph(say("Next action: {action}", action=incident.action))
    if incident.merged:
        yield Paragraph(say("Merged in: {others}", others=_others(incident.merged, say)))
    if incident.together:
        yield Paragraph(say("Same culprit: {others}", others=_others(incident.together, say)))
    zone = incident.start.tzinfo
    rows = [[f"{each.at.astimezone(zone):%m-%d %H:%M}", event_text(each, say), each.actor] for each in incident.history]
    yield from (Heading(say("History")), Grid([say("When"), say("What"), say("Who")], rows))
    if incident.earlier:
        yield from (Heading(say("Earlier incidents like it")), incident_grid(incident.earlier, say, notes=True))


def event_text(event: Event, say: Words) -> str:
    subject = " · ".join(filter(None, [where_text(event.culprit), event.cause or say("no cause")]))
    keys = some(event.keys) + f" ({event.key_count:,})" * (event.key_count > 10)
    text = say(_EVENTS[event.kind], subject=subject, keys=keys, other=event.other, ending=say(_ENDINGS[event.ending]))
    return "\n".join(filter(None, [text, event.note]))


def _others(others: Sequence[Other], say: Words) -> str:
    return say.join(f"{each.id} {each.cause or say('no cause')} ({each.runbook})" for each in others)

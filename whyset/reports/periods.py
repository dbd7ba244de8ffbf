"""Lays out the report for a shift or a week, as blocks and as one HTML file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined

from whyset.common.errors import some
from whyset.common.text import printable
from whyset.i18n import Words
from whyset.incidents.overview import Summary
from whyset.incidents.periods import PeriodReport, Tally, right_cause
from whyset.reports.document import Block, Grid, Heading, Paragraph
from whyset.reports.incidents import culprit_text, impact_text, incident_grid, side_by_side, span_text

HTML_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

_WORST_SHOWN, _GIST_LINES = 10, 3
_MOST_BARS = 200
_TICKS = 4


@dataclass(frozen=True)
class _Bar:
    label: str
    span: str
    left: float
    width: float
    kind: str


def period_title(report: PeriodReport) -> str:
    say, zone = Words(report.language), ZoneInfo(report.timezone)
    start, end = (f"{each.astimezone(zone):%Y-%m-%d %H:%M}" for each in (report.start, report.end))
    return say("Incidents from {start} to {end} ({zone})", start=start, end=end, zone=report.timezone)


def period_gist(report: PeriodReport) -> list[str]:
    """For a chat message."""
    say = Words(report.language)
    worst = (f"{_subject(each, say)}: {impact_text(each.impact, each.impact_unit)}" for each in _worst(report))
    still_open = [_subject(each, say) for each in report.incidents if each.state == "open"]
    return [
        *(each.text for each in _headline(report, say)),
        *[say("Still open: {subjects}", subjects=some(still_open))] * bool(still_open),
        *list(worst)[:_GIST_LINES],
    ]


def period_report(report: PeriodReport) -> Iterator[Block]:
    say, zone = Words(report.language), ZoneInfo(report.timezone)
    yield Heading(period_title(report), level=1)
    yield Paragraph(say.join(report.runbooks), "quiet")
    yield from _headline(report, say)
    if still_open := [each for each in report.incidents if each.state == "open"]:
        yield from (Heading(say("Still open")), incident_grid(still_open, say, zone, notes=True))
    if report.incidents:
        yield from (Heading(say("Timeline")), incident_grid(report.incidents, say, zone, notes=True))
    if report.unknown:
        rows = [
            [span_text(each.start, each.end, say, zone), each.runbook, some(each.keys) or say("all"), each.reason]
            for each in report.unknown
        ]
        yield Heading(say("Unknown stretches"))
        yield Grid([say("When"), say("Runbook"), say("Keys"), say("Why")], rows, ["warning"] * len(rows))
    yield from _tallies(say("By cause"), say("Cause"), report.by_cause, say)
    yield from _tallies(say("By owner"), say("Owner"), report.by_owner, say)
    if worst := _worst(report):
        yield from (Heading(say("By impact")), incident_grid(worst, say, zone))
    yield from _tallies(say("Repeat culprits"), say("Culprit"), report.repeat_culprits, say)
    yield from _tallies(say("Keys that were hit again"), say("Key"), report.repeat_keys, say)


def period_html(report: PeriodReport) -> str:
    """It loads nothing, and has no script."""
    templates = Environment(loader=PackageLoader("whyset.reports"), autoescape=True, undefined=StrictUndefined)
    say, zone, length = Words(report.language), ZoneInfo(report.timezone), report.end - report.start
    ticks = [f"{(report.start + length * place / _TICKS).astimezone(zone):%m-%d %H:%M}" for place in range(_TICKS + 1)]
    blocks = [(type(each).__name__, each) for each in period_report(report)]
    values = {"title": period_title(report), "language": report.language, "chart_after": say("Timeline")}
    bars = list(_bars(report, say, zone))
    page = templates.get_template("period.html").render(
        **values, blocks=blocks, ticks=ticks, bars=bars if len(bars) <= _MOST_BARS else []
    )
    return printable(page)


def _headline(report: PeriodReport, say: Words) -> Iterator[Paragraph]:
    if report.incidents:
        count = say.plural("{count} incident", "{count} incidents", len(report.incidents))
        about = {"open": report.open, "unexplained": report.unexplained, "share": report.unexplained_share}
        yield Paragraph(
            say("{count}; {open} still open. No rule explained {unexplained} ({share:.0%}).", count=count, **about)
        )
    elif not report.runbooks:
        yield Paragraph(say("There is no live runbook, so nothing was looked at."), "warning")
    else:
        yield Paragraph(say("No incident was found."), "plain" if report.unknown else "good")
    if report.unknown:
        text = say.plural(
            "{count} stretch is unknown, so there may have been more.",
            "{count} stretches are unknown, so there may have been more.",
            len(report.unknown),
        )
        yield Paragraph(text, "warning")


def _subject(incident: Summary, say: Words) -> str:
    return " · ".join(filter(None, [culprit_text(incident, say), right_cause(incident) or say("no cause")]))


def _worst(report: PeriodReport) -> list[Summary]:
    """Impacts in different units can't be compared, so each unit has its own worst."""
    units: dict[str, list[Summary]] = {}
    for incident in sorted((each for each in report.incidents if each.impact), key=lambda each: -(each.impact or 0)):
        units.setdefault(incident.impact_unit, []).append(incident)
    return [each for own in units.values() for each in own[: max(1, _WORST_SHOWN // len(units))]]


def _tallies(title: str, header: str, tallies: Sequence[Tally], say: Words) -> Iterator[Block]:
    if not tallies:
        return
    rows = [
        [
            each.name or say("none"),
            *(f"{count:,}" for count in (each.incidents, each.keys, each.minutes)),
            say.join(impact_text(impact, unit) for unit, impact in each.impact.items()),
        ]
        for each in tallies
    ]
    yield Heading(title)
    yield Grid([header, say("Incidents"), say("Keys"), say("Minutes"), say("Impact")], rows)


def _bars(report: PeriodReport, say: Words, zone: ZoneInfo) -> Iterator[_Bar]:
    def bar(label: str, start: datetime, end: datetime | None, kind: str) -> _Bar:
        left, right = (
            100 * min(max((each - report.start) / (report.end - report.start), 0), 1)
            for each in (start, end or report.end)
        )
        return _Bar(label, span_text(start, end, say, zone), round(left, 2), round(right - left, 2), kind)

    for incident, _ in side_by_side(report.incidents):
        kind = "unexplained" if incident.unexplained else incident.state
        yield bar(_subject(incident, say), incident.start, incident.end, kind)
    for each in report.unknown:
        yield bar(say("Unknown: {runbook}", runbook=each.runbook), each.start, each.end, "unknown")

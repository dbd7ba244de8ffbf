"""Lays out a backtest."""

from collections import Counter
from collections.abc import Iterator

from whyset.counting import counted
from whyset.planner.backtest.outcome import Backtest, Change, VersionScore
from whyset.reports.document import Block, Grid, Heading, Paragraph, Tone

_BRIEF_ROWS = 25


def backtest_report(backtest: Backtest, *, full: bool = False) -> Iterator[Block]:
    changed = counted(backtest.changed, "verdict changes", "verdicts change")
    yield Heading(f"Backtest: {changed} in {counted(backtest.windows, 'past window')}")
    rows = [[name, *_figures(score)] for name, score in (("old", backtest.old), ("new", backtest.new))]
    yield Grid(["", "Version", "Verdicts", "Left to manual review", "Agree with operators", "Can't tell"], rows)
    yield Paragraph(f"{counted(backtest.queries, 'query', 'queries')}; all else is from stored facts.", "quiet")
    if backtest.changes:
        shown = backtest.changes if full else backtest.changes[:_BRIEF_ROWS]
        yield Heading("Verdicts that change")
        headers = ["Window ends (UTC)", "Key", "Old", "New", "An operator said"]
        yield Grid(headers, [_row(change) for change in shown], [_tone(change) for change in shown])
        if more := backtest.changed - len(shown):
            yield Paragraph(f"… and {more:,} more" + ("" if full else " (--full)"), "quiet")
    if backtest.new.never_fired:
        yield Heading("Rules of the new version that never fired")
        yield Grid(["Line", "Rule"], [[str(each.line), each.rule] for each in backtest.new.never_fired])
    if backtest.gaps:
        reasons = Counter((gap.version, gap.reason) for gap in backtest.gaps).most_common(None if full else _BRIEF_ROWS)
        yield Heading("Windows that could not be replayed in full")
        rows = [[version, str(count), reason] for (version, reason), count in reasons]
        yield Grid(["Version", "Windows", "Why"], rows, ["warning"] * len(rows))


def _figures(score: VersionScore) -> list[str]:
    manual = "" if score.manual_share is None else f"{score.manual:,} ({score.manual_share:.0%})"
    agreement = f"{score.agreed:,} of {score.judged:,}" if score.judged else "none judged"
    return [score.version, f"{score.keys:,}", manual, agreement, f"{score.undecided:,}"]


def _row(change: Change) -> list[str]:
    old, new = (
        "not alerting" if causes is None else ", ".join(causes) or "no cause" for causes in (change.old, change.new)
    )
    return [f"{change.end:%Y-%m-%d %H:%M}", change.key, old, new, ", ".join(change.judged or ())]


def _tone(change: Change) -> Tone:
    if change.judged is None:
        return "plain"
    return "good" if set(change.new or ()) == set(change.judged) else "bad"

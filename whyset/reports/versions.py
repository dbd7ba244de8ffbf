"""Lays out versions: one to approve, a runbook's history, and a backtest of one against another."""

from collections import Counter
from collections.abc import Iterator, Mapping

from whyset.authoring.backtest import Backtest, Change, VersionScore
from whyset.common.errors import some
from whyset.i18n import counted
from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone
from whyset.runs.adoption import Adoption
from whyset.versions.lineage import Lineage
from whyset.versions.review import Review, ReviewedLine

_DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "quiet"}

_BRIEF_CHANGES = 5
_BRIEF_ROWS = 25


def review_report(review: Review) -> Iterator[Block]:
    yield Heading(f"{review.runbook}: version {review.version} ({review.state})", level=1)
    yield from lines_report(review.lines)
    for written in review.sql:
        yield Heading(f"SQL for {written.tag}, written by the model {written.model}")
        yield Paragraph(written.description, "quiet")
        yield Paragraph(written.sql)
    compared = bool(review.live_version and review.live_version != review.version)
    rows = [
        [
            each.key,
            ", ".join(f"{name} ({detail})" if detail else name for name, detail in each.facts.items()),
            *(", ".join(causes or ["no cause"]) for causes in [each.causes, *[each.live_causes] * compared]),
        ]
        for each in review.examples
    ]
    tones: list[Tone] = [
        "warning" if compared and each.causes != each.live_causes else "plain" for each in review.examples
    ]
    yield Heading("Made-up keys and their verdicts")
    yield Grid(["Key", "Is in", "This version", *["Live version"] * compared], rows, tones)
    if compared:
        yield Heading(f"Changes from the live version, {review.live_version}")
        yield from (Paragraph(line, _DIFF_TONES.get(line[:1], "plain")) for line in review.diff.splitlines()[2:])
        if not review.diff:
            yield Paragraph("Only the wording differs.")
    if review.backtest:
        yield from backtest_report(review.backtest)
    if review.state == "draft":
        revising = f' To correct it: `whyset revise {review.version} --say "…"`.'
        yield Paragraph(
            f"\nDecide with `whyset approve {review.version}` or `whyset reject {review.version}`."
            + revising * any(each.by_model for each in review.lines),
            "quiet",
        )


def lines_report(lines: list[ReviewedLine]) -> Iterator[Block]:
    rows = [
        [
            str(line.line),
            "model" if line.by_model else "",
            line.written,
            "\n".join(line.rules),
            "\n".join([*line.readback, *line.notes]),
        ]
        for line in lines
    ]
    yield Heading("Rules")
    tones: list[Tone] = ["warning" if line.by_model else "plain" for line in lines]
    yield Grid(["Line", "By", "As written", "Rule", "In plain words"], rows, tones)


def versions_report(lineages: Mapping[str, Lineage]) -> Iterator[Block]:
    if not lineages:
        yield Paragraph("No versions yet. Put a runbook in the WHYSET_RUNBOOKS folder.")
    for name, lineage in lineages.items():
        acts = lineage.acts[::-1]
        states = [lineage.state_of(act.version) if lineage.latest_of(act.version) is act else "" for act in acts]
        rows = [
            [act.version, state, act.kind, f"{act.at:%Y-%m-%d %H:%M:%S}", act.actor, act.note]
            for act, state in zip(acts, states, strict=True)
        ]
        tones: list[Tone] = [
            "good" if state == "live" else "warning" if state == "draft" else "plain" for state in states
        ]
        yield Heading(name)
        yield Grid(["Version", "State", "Act", "When (UTC)", "By", "Note"], rows, tones)


def adoption_report(adoption: Adoption) -> Iterator[Block]:
    yield Heading(f"Draft {adoption.version} of {adoption.runbook}", level=1)
    yield Paragraph(f"In that run, it gives “{adoption.cause}” to {some(adoption.caught)}.", "good")
    yield from (Paragraph(each, "warning") for each in adoption.warnings)
    yield Code("What changes", adoption.diff)
    yield from backtest_report(adoption.backtest)
    yield Paragraph(f"It is not live yet. To make it so: whyset approve {adoption.version}")


def backtest_report(backtest: Backtest, *, full: bool = False) -> Iterator[Block]:
    if backtest.sweep:
        yield from _sweep_report(backtest, full=full)
        if not backtest.changed and backtest.old.version == backtest.new.version:
            return
    changed = counted(backtest.changed, "verdict changes", "verdicts change")
    windows = counted(backtest.windows, "past window")
    if backtest.is_conclusive:
        yield Heading(f"Backtest: {changed} in {windows}")
    elif backtest.changed:
        yield Heading(f"Backtest: at least {changed} in {windows}")
    else:
        yield Heading("Backtest: can't tell what changes")
    if backtest.untold:
        yield Paragraph(f"{backtest.untold:,} of {windows} could not be replayed in full.", "warning")
    yield from (Paragraph(each, "warning") for each in backtest.blind_spots)
    if not backtest.windows:
        return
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


def _sweep_report(backtest: Backtest, *, full: bool) -> Iterator[Block]:
    yield Heading(f"Sweep over {counted(backtest.windows, 'past window')}")
    yield from (
        Paragraph(each, "warning")
        for each in [*backtest.blind_spots, *dict.fromkeys(gap.reason for gap in backtest.gaps[:3])]
    )
    named = [(f"{each.param}={each.value}", each) for each in backtest.sweep]
    rows = [[name, f"{each.changed:,}" + "+?" * bool(each.untold), *_figures(each.score)[1:]] for name, each in named]
    headers = [
        "Value",
        "Verdicts that change",
        "Verdicts",
        "Left to manual review",
        "Agree with operators",
        "Can't tell",
    ]
    yield Grid(headers, [["as it is", "", *_figures(backtest.old)[1:]], *rows])
    changes = [(name, change) for name, each in named for change in each.changes[: None if full else _BRIEF_CHANGES]]
    if changes:
        yield Heading("What changes" if full else f"What changes: up to {_BRIEF_CHANGES} for each value (--full)")
        headers = ["Value", "Window ends (UTC)", "Key", "Old", "New", "An operator said"]
        yield Grid(headers, [[name, *_row(each)] for name, each in changes], [_tone(each) for _, each in changes])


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

"""Lays out a version for approval, and the history of versions."""

from collections.abc import Iterator, Mapping

from whyset.planner.lineage import Lineage
from whyset.planner.review import Review, ReviewedLine
from whyset.reports.backtest import backtest_report
from whyset.reports.document import Block, Grid, Heading, Paragraph, Tone

_DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "quiet"}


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
        yield Paragraph(
            f"\nDecide with `whyset approve {review.version}` or `whyset reject {review.version}`.", "quiet"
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

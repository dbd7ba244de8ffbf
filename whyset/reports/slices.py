"""Lays out what `localize` found."""

from collections.abc import Iterator, Mapping

from whyset.localize.measure import Localization
from whyset.reports.document import Block, Grid, Heading, Paragraph

_WORTH_A_MENTION = 0.05


def localization_report(title: str, found: Localization) -> Iterator[Block]:
    yield Heading(title, level=1)
    actual, expected = (figure(value, found.ratio) for value in (found.actual, found.expected))
    yield Paragraph(f"{f'At {found.period}' if found.period else 'In all'}: {actual}, expected {expected}.")
    if abs(found.common_change) >= _WORTH_A_MENTION:
        subject = "Apart from the slices below, the" if found.causes else "The"
        yield Paragraph(f"{subject} metric moved by {found.common_change:+.0%} across the board.", "warning")
    if not found.causes:
        yield Paragraph("Nothing stands out: no slice differs from the rest by more than noise.")
    for rank, slices in enumerate(found.explanations):
        yield Heading(f"Alternative {rank}" if rank else "Slices that explain the change")
        rows = [
            [
                where_text(each.where),
                figure(each.actual, found.ratio),
                figure(each.expected, found.ratio),
                f"{each.share:.1%}",
            ]
            for each in slices
        ]
        yield Grid(
            ["Slice", "Actual", "Expected", "Share of the change"], rows, ["quiet" if rank else "plain"] * len(rows)
        )


def where_text(where: Mapping[str, str]) -> str:
    return " & ".join(f"{name}={value or '(empty)'}" for name, value in where.items())


def figure(value: float, is_ratio: bool) -> str:
    if is_ratio and value <= 1:
        return f"{100 * value:.4g}%"
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"

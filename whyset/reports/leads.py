"""A run's leads in words. They stand apart from the verdicts, and always say what they are."""

from collections.abc import Iterator

from whyset.reports.document import Block, Grid, Heading, Paragraph
from whyset.reports.slices import figure, where_text
from whyset.reports.words import Words
from whyset.rules.result import Lead, Result

_BRIEF_KEYS = 10


def lead_blocks(result: Result, *, full: bool = True) -> Iterator[Block]:
    if not result.leads:
        return
    words = Words(result.language)
    rows = []
    for lead in result.leads:
        keys = lead.keys if full else lead.keys[:_BRIEF_KEYS]
        more = [words("… and {count} more", count=len(lead.keys) - len(keys))] if keys != lead.keys else []
        rows.append([where_text(lead.where), " ".join([", ".join(keys), *more]), _grounds(lead, words)])
    yield Heading(words("Leads (not verdicts)"))
    yield Paragraph(
        words("Statistical hints for the keys left to a person. No rule or checker confirms them."), "quiet"
    )
    yield Grid([words("Lead"), result.key, words("Why")], rows)


def leads_of_key(result: Result, key: str) -> list[str]:
    words = Words(result.language)
    return [
        f"{words('Lead')}: {where_text(lead.where)} ({_grounds(lead, words)})"
        for lead in result.leads
        if key in lead.keys
    ]


def _grounds(lead: Lead, words: Words) -> str:
    if lead.kind == "shared":
        text = "{count} of the {left} left {count:has|have} it, against {healthy} of {total} healthy; p = {p:.2g}"
        return words(
            text,
            count=len(lead.keys),
            left=lead.left_total,
            healthy=lead.healthy,
            total=lead.healthy_total,
            p=lead.p_value,
        )
    return words(
        "{metric} {actual}, expected {expected}; {share:.0%} of the unexplained change",
        metric=lead.metric,
        actual=figure(lead.actual or 0, lead.ratio),
        expected=figure(lead.expected or 0, lead.ratio),
        share=lead.share,
    ).strip()

"""Lays out what stands beside the verdicts for keys that no rule explains: leads, and a model's tests of them."""

from collections.abc import Iterator

from whyset.i18n import Words, phrase
from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone
from whyset.reports.slices import figure, where_text
from whyset.rules.result import SILENCE, Lead, Result

_BRIEF_KEYS, _BRIEF_ROWS = 10, 5
_STRENGTHS = {"weak": phrase("weak lead"), "clear": phrase("clear lead"), "strong": phrase("strong lead")}
_OUTCOMES: dict[str, tuple[str, Tone]] = {
    "held": (phrase("Held"), "plain"),
    "open": (phrase("Not settled"), "warning"),
    "ruled out": (phrase("Ruled out"), "quiet"),
}


def lead_blocks(result: Result, *, full: bool = True) -> Iterator[Block]:
    """Each has its number, by which it can be adopted."""
    say, shown = Words(result.language), result.leads if full else worth_telling(result.leads) or result.leads
    if not shown:
        return
    rows = []
    for lead in shown:
        keys = lead.keys if full else lead.keys[:_BRIEF_KEYS]
        more = [say("… and {count} more", count=len(lead.keys) - len(keys))] if keys != lead.keys else []
        number = str(result.leads.index(lead) + 1)
        rows.append([number, lead_title(lead, say), " ".join([", ".join(keys), *more]), grounds(lead, say)])
    yield Heading(say("Leads (not verdicts)"))
    yield Paragraph(say("Statistical hints for the keys left to a person. No rule or checker confirms them."), "quiet")
    tones: list[Tone] = ["quiet" if lead.strength == "weak" else "plain" for lead in shown]
    yield Grid(["#", say("Lead"), result.key, say("Why")], rows, tones)
    if more_leads := len(result.leads) - len(shown):
        yield Paragraph(say("… and {count} more", count=more_leads) + " (--full)", "quiet")


def worth_telling(leads: list[Lead]) -> list[Lead]:
    """Without weak ones, and origins that only repeat another lead: that a key's trouble is its own."""
    told = {key for lead in leads if lead.kind == "signal" for key in lead.keys}
    return [lead for lead in leads if lead.strength != "weak" and not (lead.keys == [lead.key] and lead.key in told)]


def leads_of_key(result: Result, key: str) -> list[str]:
    say = Words(result.language)
    own = [lead for lead in result.leads if key in lead.keys and not lead.runner_up]
    return [f"{say('Lead')}: {lead_title(lead, say)} ({grounds(lead, say)})" for lead in own]


def lead_title(lead: Lead, say: Words) -> str:
    if lead.kind == "origin":
        return say("or began at {key}", key=lead.key) if lead.runner_up else say("began at {key}", key=lead.key)
    if lead.kind == "signal" and lead.signal == SILENCE:
        return say("stopped reporting")
    if lead.kind == "signal":
        is_up = (lead.actual or 0) > (lead.expected or 0)
        return say("{signal} rose", signal=lead.signal) if is_up else say("{signal} fell", signal=lead.signal)
    return where_text(lead.where)


def change_text(lead: Lead, say: Words) -> str:
    """Empty for a lead that is not from a signal."""
    if lead.since is None:
        return ""
    if lead.signal == SILENCE:
        return say("no rows since {since}", since=f"{lead.since:%H:%M:%S %z}")
    return say(
        "{signal} {actual}, expected {expected}, since {since}",
        signal=lead.signal,
        actual=figure(lead.actual or 0, False),
        expected=figure(lead.expected or 0, False),
        since=f"{lead.since:%H:%M:%S %z}",
    )


def grounds(lead: Lead, say: Words) -> str:
    if lead.kind == "shared":
        return say.plural(
            "{count} of the {left} left has it, against {healthy} of {total} healthy; p = {p:.2g}",
            "{count} of the {left} left have it, against {healthy} of {total} healthy; p = {p:.2g}",
            len(lead.keys),
            left=lead.left_total,
            healthy=lead.healthy,
            total=lead.healthy_total,
            p=lead.p_value,
        )
    if lead.kind == "slice":
        return say(
            "{metric} {actual}, expected {expected}; {share:.0%} of the unexplained change",
            metric=lead.metric,
            actual=figure(lead.actual or 0, lead.ratio),
            expected=figure(lead.expected or 0, lead.ratio),
            share=lead.share,
        ).strip()
    tie = " → ".join(lead.path) if lead.path[1:] else ""
    if lead.kind == "signal":
        tie = say("{healthy} of {total} healthy did too", healthy=lead.healthy, total=lead.healthy_total)
    elif not lead.path and lead.keys != [lead.key]:
        tie = say("by size and time alone, with no relation")
    return "; ".join(filter(None, [change_text(lead, say), tie, say(_STRENGTHS[lead.strength or "weak"])]))


def investigation_blocks(result: Result, *, full: bool = True) -> Iterator[Block]:
    if not (found := result.investigation):
        return
    say = Words(result.language)
    yield Heading(say("Investigation, by a model (not verdicts)"))
    if found.stopped:
        yield Paragraph(say("It stopped early: {why}.", why=found.stopped), "warning")
    elif not found.hypotheses:
        yield Paragraph(say("The model had no hypothesis to test."), "quiet")
    if not found.hypotheses:
        return
    yield Paragraph(say("Code has found each number in the rows cited. What they mean is the model's view."), "quiet")
    numbered = sorted(enumerate(found.hypotheses, 1), key=lambda each: list(_OUTCOMES).index(each[1].outcome))
    yield Grid(
        ["#", say("Outcome"), say("Hypothesis"), say("Finding")],
        [[str(number), say(_OUTCOMES[each.outcome][0]), each.text, each.finding] for number, each in numbered],
        [_OUTCOMES[each.outcome][1] for _, each in numbered],
    )
    for number, each in numbered:
        if full or each.outcome == "held":
            yield Code(say("Query {number}", number=number), each.sql)
            if rows := each.rows if full else each.rows[:_BRIEF_ROWS]:
                yield Grid(each.columns, [["NULL" if cell is None else str(cell) for cell in row] for row in rows])
            if more := len(each.rows) - len(rows):
                yield Paragraph(say("… and {count} more", count=more) + " (--full)", "quiet")

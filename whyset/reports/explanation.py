"""Lays out why one key got each of its causes, and why not the others."""

from whyset.reports.diagnosis import marked
from whyset.reports.document import Block, Code, Grid, Heading, Paragraph
from whyset.reports.words import Words
from whyset.rules.explain import Explanation, Reason

_IN_SET = {"yes": "in {name}", "no": "not in {name}"}
_PHRASES = {
    "tag": _IN_SET,
    "set": _IN_SET,
    "contains": {"yes": "{name} contains “{word}”", "no": "{name} does not contain “{word}”"},
    "dimension": {"yes": "{name} is {word}", "no": "{name} is not {word}"},
    "empty": {"yes": "{name} is empty", "no": "{name} is not empty"},
    "assigned": {
        "yes": "step {name} gave it a cause",
        "no": "step {name} gave it no cause",
        "unknown": "step {name} may have given it a cause",
    },
    "preceded": {"yes": "“{name}” comes first", "unknown": "“{name}” may come first"},
    "stopped": {"yes": "the run stopped earlier", "unknown": "the run may have stopped earlier"},
}
_SECTIONS = {"yes": "Why these causes", "unknown": "Can't tell", "no": "Why not the others"}


def explanation_report(explanation: Explanation, language: str, *, full: bool = True) -> list[Block]:
    """A brief report has the SQL only of the tags behind the causes that the key got, or may have."""
    words = Words(language)
    causes = list(dict.fromkeys(rule.cause for rule in explanation.rules if rule.outcome == "yes"))
    verdict = marked(words.join(causes) or words("no cause"), explanation.provisional, words)
    blocks: list[Block] = [Heading(f"{explanation.key}: {verdict}", level=1)]
    if explanation.in_main == "yes":
        blocks.append(Paragraph(reason_text(Reason("tag", explanation.main, "yes", detail=explanation.detail), words)))
    else:
        text = "{main} is unknown in this run, so nothing can be said of {key}."
        blocks.append(Paragraph(words(text, main=explanation.main, key=explanation.key), "bad"))
    for outcome, title in _SECTIONS.items():
        rows = [
            [rule.cause, str(rule.line), rule.rule, "\n".join(reason_text(reason, words) for reason in rule.reasons)]
            for rule in explanation.rules
            if rule.outcome == outcome
        ]
        if rows:
            blocks += [Heading(words(title)), Grid([words(each) for each in ("Cause", "Line", "Rule", "Why")], rows)]
    relevant = {
        each.name for rule in explanation.rules for each in rule.reasons if "no" not in (rule.outcome, each.holds)
    }
    if queries := [Code(name, sql) for name, sql in explanation.sql.items() if full or name in relevant]:
        blocks += [Heading("SQL"), *queries]
    return blocks


def reason_text(reason: Reason, words: Words) -> str:
    text = words(_PHRASES[reason.kind].get(reason.holds, "{name} is unknown"), name=reason.name, word=reason.word)
    return f"{text} ({' / '.join(reason.detail.splitlines())})" if reason.detail else text

"""Lays out stored runs: a list of them, the steps of one, and why one key got each of its causes."""

from collections.abc import Sequence

from whyset.common.steps import Step
from whyset.i18n import Language, Words, phrase
from whyset.reports.diagnosis import marked
from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone
from whyset.rules.explain import Explanation, Reason, RuleOutcome
from whyset.store.runs import Run

_TONES: dict[str | None, Tone] = {"partial": "warning", "failed": "bad", "unknown": "warning", "skipped": "quiet"}

_IN_SET = {"yes": phrase("in {name}"), "no": phrase("not in {name}")}
_PHRASES = {
    "tag": _IN_SET,
    "set": _IN_SET,
    "contains": {"yes": phrase("{name} contains “{word}”"), "no": phrase("{name} does not contain “{word}”")},
    "dimension": {"yes": phrase("{name} is {word}"), "no": phrase("{name} is not {word}")},
    "empty": {"yes": phrase("{name} is empty"), "no": phrase("{name} is not empty")},
    "assigned": {
        "yes": phrase("step {name} gave it a cause"),
        "no": phrase("step {name} gave it no cause"),
        "unknown": phrase("step {name} may have given it a cause"),
    },
    "measure": {"yes": phrase("{name} holds"), "no": phrase("{name} does not hold")},
    "preceded": {"yes": phrase("“{name}” comes first"), "unknown": phrase("“{name}” may come first")},
    "stopped": {"yes": phrase("the run stopped earlier"), "unknown": phrase("the run may have stopped earlier")},
}
_SECTIONS = {"yes": phrase("Why these causes"), "unknown": phrase("Can't tell"), "no": phrase("Why not the others")}


def runs_report(runs: Sequence[Run]) -> list[Block]:
    if not runs:
        return [Paragraph("No runs yet. `whyset demo` makes one.")]
    rows = [
        [
            run.id,
            f"{run.runbook}@{run.variant}" if run.variant else run.runbook,
            f"{run.request.start:%Y-%m-%d %H:%M} → {run.request.end:%H:%M}",
            run.status or run.state,
            *("" if count is None else str(count) for count in (run.key_count, run.unexplained_count)),
            run.version[:8],
        ]
        for run in runs
    ]
    headers = ["Run", "Runbook", "Window (UTC)", "Status", "Keys", "Unexplained", "Version"]
    return [Grid(headers, rows, [_TONES.get(run.status, "plain") for run in runs])]


def steps_report(steps: Sequence[Step]) -> list[Block]:
    rows = [
        [
            str(step.number),
            step.agent,
            step.phase,
            step.subtask,
            step.text,
            f"{step.seconds:.3f}" if step.seconds else "",
        ]
        for step in steps
    ]
    headers = ["Step", "Agent", "Phase", "Subtask", "What", "Seconds"]
    return [Grid(headers, rows, [_TONES.get(step.state, "plain") for step in steps])]


def explanation_report(explanation: Explanation, language: Language, *, full: bool = True) -> list[Block]:
    """A brief report has the SQL only of the tags behind the causes that the key got, or may have."""
    say = Words(language)
    causes = list(dict.fromkeys(rule.cause for rule in explanation.rules if rule.outcome == "yes"))
    verdict = marked(say.join(causes) or say("no cause"), explanation.provisional, say)
    blocks: list[Block] = [Heading(f"{explanation.key}: {verdict}", level=1)]
    if explanation.in_main == "yes":
        blocks.append(Paragraph(reason_text(Reason("tag", explanation.main, "yes", detail=explanation.detail), say)))
    else:
        text = phrase("{main} is unknown in this run, so nothing can be said of {key}.")
        blocks.append(Paragraph(say(text, main=explanation.main, key=explanation.key), "bad"))
    for outcome, title in _SECTIONS.items():
        rows = [
            [rule.cause, str(rule.line), rule.rule, _reasons(rule, say)]
            for rule in explanation.rules
            if rule.outcome == outcome
        ]
        if rows:
            blocks += [Heading(say(title)), Grid([say("Cause"), say("Line"), say("Rule"), say("Why")], rows)]
    relevant = {
        each.name for rule in explanation.rules for each in rule.reasons if "no" not in (rule.outcome, each.holds)
    }
    if queries := [Code(name, sql) for name, sql in explanation.sql.items() if full or name in relevant]:
        blocks += [Heading("SQL"), *queries]
    return blocks


def _reasons(rule: RuleOutcome, say: Words) -> str:
    window = [say("In the window from {time}:", time=f"{rule.window:%m-%d %H:%M:%S}")] if rule.window else []
    return "\n".join([*window, *(reason_text(reason, say) for reason in rule.reasons)])


def reason_text(reason: Reason, say: Words) -> str:
    text = say(_PHRASES[reason.kind].get(reason.holds, phrase("{name} is unknown")), name=reason.name, word=reason.word)
    return f"{text} ({' / '.join(reason.detail.splitlines())})" if reason.detail else text

"""An evaluation as a report for people."""

from collections.abc import Iterator

from whyset.evaluation.running import Evaluation, Tally, Trial
from whyset.reports.document import Block, Grid, Heading, Paragraph


def evaluation_report(evaluation: Evaluation) -> Iterator[Block]:
    is_comparison = len(evaluation.trials) > 1
    for name, trial in zip(("Before: ", "After: "), evaluation.trials, strict=False):
        yield Heading(name * is_comparison + trial.model)
        yield from _trial(trial)
    if is_comparison:
        yield Heading(f"Flipped: {len(evaluation.flipped)}")
    if evaluation.flipped:
        yield Grid(
            ["Case", "Before", "After"],
            [[flip.id, flip.before, flip.after] for flip in evaluation.flipped],
            ["good" if flip.after == "right" else "bad" for flip in evaluation.flipped],
        )


def _trial(trial: Trial) -> Iterator[Block]:
    calls, tokens = sum(each.model_calls for each in trial.cases), sum(each.tokens for each in trial.cases)
    prompts = ", ".join(f"{name} {version}" for name, version in trial.prompts.items()) or "none"
    yield Paragraph(f"Model calls: {calls:,}. Tokens: {tokens:,}. Prompts: {prompts}.", "quiet")
    groups = [tallies for field, tallies in trial.by.items() if len(tallies) > 1 and field != "topic"]
    rows = [_row(name, tally) for tallies in groups for name, tally in tallies.items()]
    yield Grid(["Cases", "Count", "Right", "Wrong", "Refused", "Failed"], [_row("all", trial.total), *rows])
    if missed := [each for each in trial.cases if each.outcome != "right"]:
        yield Grid(
            ["Case", "Outcome", "Why"],
            [[each.id, each.outcome, each.why] for each in missed],
            ["warning" if each.outcome == "refused" else "bad" for each in missed],
        )


def _row(name: str, tally: Tally) -> list[str]:
    right = f"{tally.right} ({tally.right / tally.cases:.0%})"
    return [name, str(tally.cases), right, str(tally.wrong), str(tally.refused), str(tally.failed)]

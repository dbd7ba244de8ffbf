"""Lays out a list of runs, and the steps of one."""

from collections.abc import Sequence

from whyset.common.steps import Step
from whyset.reports.document import Block, Grid, Paragraph, Tone
from whyset.store.runs import Run

_TONES: dict[str | None, Tone] = {"partial": "warning", "failed": "bad", "unknown": "warning", "skipped": "quiet"}


def runs_report(runs: Sequence[Run]) -> list[Block]:
    if not runs:
        return [Paragraph("No runs yet. `whyset demo` makes one.")]
    rows = [
        [
            run.id,
            run.runbook,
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

"""Runs cases against a model and a set of prompts, and counts the outcomes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import anyio

from whyset.common.errors import WhysetError
from whyset.evaluation.case import Case, Outcome, Score
from whyset.llm.budget import Budget
from whyset.llm.client import ModelClient
from whyset.llm.records import ModelStop
from whyset.llm.settings import ModelSettings
from whyset.prompts import Prompts
from whyset.reports.document import Block, Grid, Heading, Paragraph


@dataclass(frozen=True)
class Scored:
    id: str
    kind: str
    language: str
    topic: str
    split: str
    outcome: Outcome
    answer: str
    why: str
    model_calls: int
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Tally:
    cases: int
    right: int
    wrong: int
    refused: int
    failed: int

    @classmethod
    def of(cls, results: Sequence[Scored]) -> "Tally":
        count = Counter(each.outcome for each in results)
        return cls(len(results), count["right"], count["wrong"], count["refused"], count["failed"])


@dataclass(frozen=True)
class Trial:
    """One model with one set of prompts, on all the cases."""

    model: str
    prompts: dict[str, str]
    """The version of each prompt that was used."""
    total: Tally
    by: dict[str, dict[str, Tally]]
    cases: list[Scored]


@dataclass(frozen=True)
class Flip:
    id: str
    before: Outcome
    after: Outcome


@dataclass(frozen=True)
class Evaluation:
    trials: list[Trial]
    flipped: list[Flip]

    @classmethod
    def of(cls, trials: list[Trial]) -> "Evaluation":
        pairs = zip(trials[0].cases, trials[-1].cases, strict=True)
        return cls(
            trials, [Flip(one.id, one.outcome, other.outcome) for one, other in pairs if one.outcome != other.outcome]
        )


async def run_trial(
    cases: Sequence[Case],
    settings: ModelSettings,
    prompts: Prompts,
    *,
    jobs: int = 1,
    on_scored: Callable[[Scored], None] | None = None,
) -> Trial:
    """Each case has a budget of its own. The fallback model is not used: its answers would count as the first one's."""
    settings = settings.model_copy(update={"fallback_model": None})
    results: dict[str, Scored] = {}
    versions: dict[str, str] = {}
    faults: list[WhysetError] = []
    waiting = iter(cases)

    async def work() -> None:
        for case in waiting:
            started = time.monotonic()
            async with ModelClient(settings, prompts=prompts) if settings.configured else nullcontext() as model:
                try:
                    score = await case.score(model)
                except ModelStop as stop:
                    score = Score("failed", "", str(stop))
                except WhysetError as error:  # Such as a mistake in a prompt, which every case would meet.
                    faults.append(error)
                    group.cancel_scope.cancel()
                    return
            spent = model.budget if model else Budget()
            versions.update({call.prompt: call.prompt_version for call in spent.calls})
            results[case.id] = Scored(
                **case.model_dump(include=set(Case.model_fields)),
                **vars(score),
                model_calls=spent.model_calls,
                tokens=spent.input_tokens + spent.output_tokens,
                seconds=round(time.monotonic() - started, 2),
            )
            if on_scored:
                on_scored(results[case.id])
            if _is_hopeless(list(results.values())):
                faults.append(WhysetError(f"The first {len(results)} cases got no answer: {score.why}."))
                group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        for _ in range(jobs):
            group.start_soon(work)
    if faults:
        raise faults[0]
    scored = [results[case.id] for case in cases]
    by = {field: _tallies(scored, field) for field in ("kind", "split", "language", "topic")}
    by["topic and language"] = _tallies(scored, "topic", "language")
    return Trial(settings.model or "no model", dict(sorted(versions.items())), Tally.of(scored), by, scored)


def _is_hopeless(results: Sequence[Scored]) -> bool:
    return len(results) >= 3 and all(each.outcome == "failed" for each in results)


def _tallies(results: Sequence[Scored], *fields: str) -> dict[str, Tally]:
    groups: dict[str, list[Scored]] = {}
    for each in results:
        groups.setdefault(", ".join(getattr(each, field) for field in fields), []).append(each)
    return {name: Tally.of(group) for name, group in groups.items()}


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

"""Commands that put words to whyset: ask, and eval, which measures prompts and models."""

from pathlib import Path
from typing import Annotated

import typer

from whyset.cli.options import JsonOption
from whyset.common.errors import InputError

# No token can have this name.
_OWNER = ":terminal"

_TWICE = "Give it twice to compare two."


def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In Chinese or English.")],
    now: Annotated[
        str | None, typer.Option(metavar="TIME", help="Read “yesterday” from this time. Default: the present.")
    ] = None,
    thread: Annotated[
        str | None, typer.Option(metavar="NAME", help="Remember the question under this name, for follow-ups.")
    ] = None,
    image: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A screenshot, for the model.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question in plain Chinese or English."""
    import anyio

    from whyset.assistant import images
    from whyset.assistant.conversation import Conversation, checked_question
    from whyset.assistant.reply import Event
    from whyset.bootstrap import Services
    from whyset.cli.logs import configure_tracing
    from whyset.cli.output import live_progress, print_blocks, print_json
    from whyset.common.steps import Step

    configure_tracing()
    text, pictures = " ".join(question), [images.from_file(path) for path in image or ()]
    checked_question(text)
    with Services() as services, live_progress("Reading the question") as on_step:

        def show(event: Event) -> None:
            if isinstance(event, Step):
                on_step(event)

        kept = services.store.threads.labelled(_OWNER, thread) if thread else None
        parts = services.store, services.resolver, services.runs, services.source
        composer = anyio.run(Conversation(*parts, kept, listener=show, now=now).ask, text, pictures)
    reply = composer.reply
    if as_json:
        print_json(reply)
    else:
        print_blocks(composer.blocks)
    if reply.kind == "failed" or (reply.result and not reply.result.ok):
        raise typer.Exit(1)


def evaluate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="JSONL cases. Default: those that ship with whyset."),
    ] = None,
    model: Annotated[list[str] | None, typer.Option(metavar="NAME", help=f"Instead of LLM_MODEL. {_TWICE}")] = None,
    prompts: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help=f"Prompts to use, or `shipped`. {_TWICE}")
    ] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only cases of this kind.")] = None,
    topic: Annotated[list[str] | None, typer.Option(help="Only cases on this topic.")] = None,
    language: Annotated[list[str] | None, typer.Option(help="Only cases in this language.")] = None,
    split: Annotated[list[str] | None, typer.Option(help="Only this split: tuning, held-out or unseen.")] = None,
    jobs: Annotated[int, typer.Option(min=1, max=128, help="Cases to run at once.")] = 1,
    as_json: JsonOption = False,
) -> None:
    """Score a model and its prompts on cases with known answers, or compare two."""
    from functools import partial

    import anyio

    from whyset.cli.output import console, plain, print_blocks, print_json
    from whyset.evaluation.loader import load_cases, select
    from whyset.evaluation.trials import Evaluation, Scored, evaluation_report, run_trial
    from whyset.llm.settings import ModelSettings
    from whyset.prompts import SHIPPED, Prompts

    if max(len(model or ()), len(prompts or ())) > 2:
        raise InputError("At most two can be compared: give --model and --prompts no more than twice each.")
    cases = select(load_cases(files or ()), kind=kind, topic=topic, language=language, split=split)
    configured = ModelSettings.load()
    models = [configured.model_copy(update={"model": name}) for name in model or ()] or [configured]
    folders = [Prompts(SHIPPED if str(folder) == "shipped" else folder) for folder in prompts or ()] or [Prompts()]
    if model or any(case.kind != "question" for case in cases):
        for settings in models:
            settings.require("`whyset eval`")

    def show(scored: Scored) -> None:
        console(stderr=True).print(plain(f"{scored.id}: {scored.outcome}", "quiet"))

    sides = (0, -1)[: max(len(models), len(folders))]
    run = partial(run_trial, cases, jobs=jobs, on_scored=show)
    evaluation = Evaluation.of([anyio.run(run, models[side], folders[side]) for side in sides])
    if as_json:
        print_json(evaluation)
    else:
        print_blocks(evaluation_report(evaluation))
    got_worse = any(flip.before == "right" or flip.after == "wrong" for flip in evaluation.flipped)
    if got_worse or any(trial.total.failed for trial in evaluation.trials):
        raise typer.Exit(1)

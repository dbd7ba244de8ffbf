"""The command that answers a question."""

from pathlib import Path
from typing import Annotated

import typer

from whyset.cli.options import JsonOption

# No token can have this name.
_OWNER = ":terminal"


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
    from whyset.cli.output import live_progress, print_blocks, print_json
    from whyset.planner.workspace import Workspace
    from whyset.steps import Step
    from whyset.tracing import configure_tracing

    configure_tracing()
    text, pictures = " ".join(question), [images.from_file(path) for path in image or ()]
    checked_question(text)
    with Workspace() as workspace, live_progress("Reading the question") as on_step:

        def show(event: Event) -> None:
            if isinstance(event, Step):
                on_step(event)

        kept = workspace.store.threads.labelled(_OWNER, thread) if thread else None
        composer = anyio.run(Conversation(workspace, kept, listener=show, now=now).ask, text, pictures)
    reply = composer.reply
    if as_json:
        print_json(reply)
    else:
        print_blocks(composer.blocks)
    if reply.kind == "failed" or (reply.result and not reply.result.ok):
        raise typer.Exit(1)

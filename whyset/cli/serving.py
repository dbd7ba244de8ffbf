"""`whyset serve`."""

import gc
from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="Address to listen on. 0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port. 0 takes a free one.")] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Load the demo's data, and serve its runbooks.")] = False,
) -> None:
    """Run the service: the console, REST, MCP and metrics. Without WHYSET_REDIS_URL, a worker and a beat too."""
    # After a crash, runs wait for these imports. What they make lives for ever, so it needs no search for garbage.
    gc.disable()
    from whyset.api import server
    from whyset.listening import listen
    from whyset.logs import configure_logging
    from whyset.planner.workspace import Workspace
    from whyset.scheduler.service import Scheduler
    from whyset.tracing import configure_tracing

    gc.freeze()
    gc.enable()
    configure_logging()
    configure_tracing()
    # First of all, so that a busy port fails before anything has been started.
    with listen(host, port) as listener:
        if demo:
            from whyset.api.demo import open_demo

            with open_demo() as (workspace, scheduler):
                server.serve(workspace, scheduler, listener, guest="demo")
        else:
            with Workspace() as workspace:
                server.serve(workspace, Scheduler(workspace), listener)

"""The parts of a cluster that work in the background."""

from typing import Literal


def worker() -> None:
    """Run queued diagnoses and send notifications. For a cluster: `whyset serve` alone has a worker inside."""
    _run_until_signalled("worker")


def beat() -> None:
    """Fire schedules and wake workers. For a cluster; run two, and either may die."""
    _run_until_signalled("beat")


def _run_until_signalled(part: Literal["worker", "beat"]) -> None:
    import logging
    import signal
    import threading

    from whyset.errors import InputError
    from whyset.logs import configure_logging
    from whyset.planner.workspace import Workspace
    from whyset.scheduler.service import Scheduler
    from whyset.tracing import configure_tracing

    configure_logging()
    configure_tracing()
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with Workspace() as workspace:
        scheduler = Scheduler(workspace)
        if not scheduler.is_distributed:
            advice = "Without them, `whyset serve` does all the work itself."
            raise InputError(f"`whyset {part}` needs WHYSET_REDIS_URL and WHYSET_DATABASE_URL. {advice}")
        with scheduler.worker() if part == "worker" else scheduler.beat():
            logging.getLogger(__name__).info("The %s is ready.", part)
            stopping.wait()

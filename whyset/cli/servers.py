"""Commands that keep running: serve, worker, beat and mcp."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from enum import StrEnum
from typing import Annotated, Literal

import typer


def serve(
    host: Annotated[str, typer.Option(help="Address to listen on. 0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port. 0 takes a free one.")] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Load the demo's data, and serve its runbooks.")] = False,
) -> None:
    """Run the service: the console, REST, MCP and metrics. Without WHYSET_REDIS_URL, a worker and a beat too."""
    with _loading():
        from whyset.api import server
        from whyset.bootstrap import Services
        from whyset.cli.logs import configure_logging, configure_tracing
        from whyset.mcp_servers.transport import listen

    configure_logging()
    configure_tracing()
    # First of all, so that a busy port fails before anything has been started.
    with listen(host, port) as listener:
        if demo:
            from whyset.demo.service import open_demo

            with open_demo() as services:
                server.serve(services, listener, guest="demo")
        else:
            with Services() as services:
                server.serve(services, listener)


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

    from whyset.bootstrap import Services
    from whyset.cli.logs import configure_logging, configure_tracing
    from whyset.common.errors import InputError

    configure_logging()
    configure_tracing()
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with Services() as services:
        scheduler = services.scheduler
        if not scheduler.is_distributed:
            advice = "Without them, `whyset serve` does all the work itself."
            raise InputError(f"`whyset {part}` needs WHYSET_REDIS_URL and WHYSET_DATABASE_URL. {advice}")
        with scheduler.worker().running() if part == "worker" else scheduler.beat():
            logging.getLogger(__name__).info("The %s is ready.", part)
            stopping.wait()


class Transport(StrEnum):
    stdio = "stdio"
    http = "http"
    sse = "sse"


def mcp(
    transport: Annotated[
        Transport | None, typer.Option(help="How clients connect. Default: CLICKHOUSE_MCP_SERVER_TRANSPORT, or stdio.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="Address to listen on. Default: CLICKHOUSE_MCP_BIND_HOST, or 127.0.0.1.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Port. Default: CLICKHOUSE_MCP_BIND_PORT, or 8000.")
    ] = None,
    clickhouse_only: Annotated[
        bool, typer.Option("--clickhouse-only", help="Offer the ClickHouse tools without the diagnosis tools.")
    ] = False,
    prometheus_only: Annotated[
        bool, typer.Option("--prometheus-only", help="Offer just the Prometheus tools.")
    ] = False,
) -> None:
    """Run the MCP server."""
    opened = ExitStack()
    with _loading():
        from whyset.cli.logs import configure_tracing
        from whyset.common.errors import InputError
        from whyset.common.settings import Settings, TransportSettings
        from whyset.mcp_servers.clickhouse.client import BorrowingServer, DataLink
        from whyset.mcp_servers.prometheus.settings import PrometheusSettings
        from whyset.mcp_servers.tools import ToolServer
        from whyset.mcp_servers.transport import serve

        configure_tracing()
        options = {"server_transport": transport and transport.value, "bind_host": host, "bind_port": port}
        listening = TransportSettings.load().model_copy(update={k: v for k, v in options.items() if v is not None})
        link, prometheus = DataLink(Settings.load()), PrometheusSettings.load()
        if prometheus_only and (clickhouse_only or not prometheus.url):
            raise InputError("--prometheus-only needs PROMETHEUS_URL, and doesn't go with --clickhouse-only.")
        server = opened.enter_context(closing(BorrowingServer(link)))
        offered: ToolServer = server
        is_healthy = server.is_healthy
        if prometheus.url and not clickhouse_only:
            from whyset.mcp_servers.prometheus.server import PrometheusServer

            own = PrometheusServer(prometheus, link.audit)
            own.tools.add_to(server)
            if prometheus_only:
                is_healthy, offered = own.tools.is_healthy, own
        if not (clickhouse_only or prometheus_only):
            from whyset.bootstrap import Services
            from whyset.mcp_servers.diagnosis.tools import add_diagnosis_tools

            add_diagnosis_tools(server, opened.enter_context(Services(server=server)))
    with opened:
        serve(offered, listening, is_healthy)


@contextmanager
def _loading() -> Iterator[None]:
    """What imports make lives for ever, so searching it for garbage is time lost."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

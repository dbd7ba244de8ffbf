"""`whyset mcp`."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from enum import StrEnum
from typing import Annotated

import typer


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
) -> None:
    """Run the MCP server."""
    opened = ExitStack()
    with _loading():
        from whyset.api.relay import BorrowingServer
        from whyset.mcp_servers.transport import serve
        from whyset.mcp_servers.transport_settings import TransportSettings
        from whyset.tracing import configure_tracing

        configure_tracing()
        options = {"server_transport": transport and transport.value, "bind_host": host, "bind_port": port}
        listening = TransportSettings.load().model_copy(update={k: v for k, v in options.items() if v is not None})
        server = opened.enter_context(closing(BorrowingServer()))
        if not clickhouse_only:
            from whyset.mcp_servers.diagnosis.tools import add_diagnosis_tools
            from whyset.planner.workspace import Workspace

            add_diagnosis_tools(server, opened.enter_context(Workspace(server=server)))
    with opened:
        serve(server, listening, server.is_healthy)


@contextmanager
def _loading() -> Iterator[None]:
    """A client waits for our imports. What they make lives for ever, so searching it for garbage is time lost."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

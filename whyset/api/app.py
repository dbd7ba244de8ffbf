"""Puts the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from prometheus_client import CollectorRegistry
from starlette.routing import Route

from whyset.api.access import Access
from whyset.api.door import Door
from whyset.api.errors import handle_errors
from whyset.api.mcp import McpEndpoint
from whyset.api.metrics import Observer, StateCollector
from whyset.api.openapi import DESCRIPTION, DocumentedApp
from whyset.api.routes import (
    agui,
    alerts,
    backtests,
    console,
    console_editor,
    localize,
    notifications,
    questions,
    runbooks,
    runs,
    schedules,
    status,
    threads,
    tokens,
    verdicts,
    versions,
)
from whyset.api.screening import mend_body, screen_address, screen_body
from whyset.api.settings import ServiceSettings
from whyset.api.shelf import Shelf
from whyset.planner.workspace import Workspace
from whyset.scheduler.service import Scheduler
from whyset.web.pages import Console

PREFIX = "/api/v1"


def create_app(workspace: Workspace, scheduler: Scheduler, settings: ServiceSettings | None = None) -> FastAPI:
    """The caller owns the workspace and the scheduler, and starts the workers."""
    settings = settings or ServiceSettings.load()
    mcp = McpEndpoint(workspace, settings.max_body_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with mcp.started():
            yield

    app = DocumentedApp(
        title="whyset",
        version=version("whyset"),
        description=DESCRIPTION,
        lifespan=lifespan,
        routes=[Route("/mcp", mcp, name="mcp")],
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages load scripts from other hosts, and its spans and logs can quote a request.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    state = app.state
    state.workspace, state.scheduler, state.is_stopping = workspace, scheduler, False
    state.access, state.shelf, state.registry = Access(workspace), Shelf(workspace), CollectorRegistry()
    state.registry.register(StateCollector(workspace, scheduler, state.shelf))

    handle_errors(app)
    app.add_middleware(Door, state.access, settings)
    app.add_middleware(Observer, state.registry)

    diagnosing = (runs, verdicts, runbooks, versions, backtests, localize)
    for module in (*diagnosing, schedules, notifications, threads, tokens, status):
        app.include_router(module.router, prefix=PREFIX, dependencies=[Depends(screen_address), Depends(screen_body)])
    app.include_router(alerts.router, prefix=PREFIX, dependencies=[Depends(screen_address), Depends(mend_body)])
    for module in (questions, agui):
        app.include_router(module.router, dependencies=[Depends(screen_address), Depends(screen_body)])
    app.include_router(status.root_router)
    for router in (console.router, console_editor.router):
        app.include_router(router, dependencies=[Depends(screen_address), Depends(screen_body)])
    Console(state.access.sign_ins).add_to(app)
    return app

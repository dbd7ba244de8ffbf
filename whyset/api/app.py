"""Puts the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from prometheus_client import CollectorRegistry
from starlette.routing import Route

from whyset.api import console
from whyset.api.access import Access
from whyset.api.door import Door, mend_body, screen_address, screen_body
from whyset.api.errors import Failure, handle_errors
from whyset.api.mcp import McpEndpoint
from whyset.api.metrics import Observer, StateCollector
from whyset.api.routes import (
    agui,
    alerts,
    destinations,
    incidents,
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
from whyset.bootstrap import Services
from whyset.common.settings import ServiceSettings
from whyset.web.pages import Console

PREFIX = "/api/v1"

DESCRIPTION = (
    "Checked root causes for network and CDN alerts. Each operation's security names the role that it needs: "
    "a viewer reads, an operator also runs and edits, and an admin also manages tokens and destinations."
)

_FAILURES = {
    "400": "The body can't be read.",
    "401": "The token is missing, wrong, expired or revoked.",
    "403": "The token's role doesn't allow this.",
    "404": "Something that the request names doesn't exist.",
    "409": "The request doesn't fit the present state.",
    "413": "The body is too large.",
    "422": "A field is wrong.",
    "429": "Too many requests. See Retry-After.",
    "503": "A part that this needs is down.",
}


def create_app(services: Services, settings: ServiceSettings | None = None) -> FastAPI:
    """The caller closes `services`, and starts the workers."""
    settings = settings or ServiceSettings.load()
    mcp = McpEndpoint(services, settings.max_body_bytes)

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
    state.services, state.is_stopping = services, False
    state.access, state.registry = Access(services.store, services.settings.api_token), CollectorRegistry()
    state.registry.register(StateCollector(services.store, services.releases, services.scheduler))

    handle_errors(app)
    app.add_middleware(Door, state.access, settings)
    app.add_middleware(Observer, state.registry)

    diagnosing = (runs, verdicts, incidents, runbooks, versions, localize)
    for module in (*diagnosing, schedules, destinations, notifications, threads, tokens, status):
        app.include_router(module.router, prefix=PREFIX, dependencies=[Depends(screen_address), Depends(screen_body)])
    app.include_router(alerts.router, prefix=PREFIX, dependencies=[Depends(screen_address), Depends(mend_body)])
    for module in (questions, agui, console):
        app.include_router(module.router, dependencies=[Depends(screen_address), Depends(screen_body)])
    app.include_router(status.root_router)
    Console(state.access.sign_ins, services.store).add_to(app)
    return app


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        schemas = document["components"]["schemas"]
        failure = Failure.model_json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
        schemas.update(failure.pop("$defs"), Failure=failure)
        for replaced in ("HTTPValidationError", "ValidationError"):
            schemas.pop(replaced, None)
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
        for operation in (operation for path in document["paths"].values() for operation in path.values()):
            for code in _FAILURES if "security" in operation else ["503"]:
                operation["responses"][code] = {"description": _FAILURES[code], "content": content}
        return document

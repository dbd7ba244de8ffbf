"""Puts the service together."""

from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

from fastapi import APIRouter, Depends, FastAPI

from whyset.api.access import Access
from whyset.api.door import Door
from whyset.api.errors import FAILURES, handle_errors
from whyset.api.screening import screen_address, screen_body
from whyset.api.settings import ServiceSettings
from whyset.planner.workspace import Workspace
from whyset.scheduler.service import Scheduler


def create_app(workspace: Workspace, scheduler: Scheduler, settings: ServiceSettings | None = None) -> FastAPI:
    """The caller owns the workspace and the scheduler, and starts the workers."""
    app = FastAPI(title="whyset", version=version("whyset"), docs_url=None, redoc_url=None)
    app.state.workspace, app.state.scheduler, app.state.access = workspace, scheduler, Access(workspace)
    handle_errors(app)
    app.add_middleware(Door, app.state.access, settings or ServiceSettings.load())

    api = APIRouter(prefix="/api/v1", responses=FAILURES, dependencies=[Depends(screen_address), Depends(screen_body)])
    for name in ("schedules", "alerts", "notifications"):
        if find_spec(f"whyset.api.routes.{name}"):
            api.include_router(import_module(f"whyset.api.routes.{name}").router)
    app.include_router(api)
    return app

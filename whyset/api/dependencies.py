"""What a route may ask for: `caller: Operator`, `workspace: WorkspaceDep`, `scheduler: SchedulerDep`.

A route that compiles or uses the store is a plain `def`, so that it runs on a thread and not in the event loop.
"""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPBearer

from whyset.api.access import Caller, caller_in
from whyset.api.errors import unauthorised
from whyset.api.shelf import Shelf
from whyset.bootstrap import Workspace
from whyset.scheduler.service import Scheduler
from whyset.store.tokens import Role

# The door has read the header already. This puts it, and each route's role, in the OpenAPI document.
_BEARER = HTTPBearer(scheme_name="token", description="From `whyset token create`.", auto_error=False)


def _needs(role: Role) -> Any:
    async def caller(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Caller:
        if (found := caller_in(request.scope)) is None:
            raise unauthorised()
        if not found.has(role):
            raise HTTPException(403, found.refusal(role))
        return found

    return Security(caller, scopes=[role])


def from_state(name: str) -> Callable[[Request], Awaitable[Any]]:
    async def part(request: Request) -> Any:
        return getattr(request.app.state, name)

    return part


Viewer = Annotated[Caller, _needs("viewer")]
Operator = Annotated[Caller, _needs("operator")]
Admin = Annotated[Caller, _needs("admin")]
WorkspaceDep = Annotated[Workspace, Depends(from_state("workspace"))]
SchedulerDep = Annotated[Scheduler, Depends(from_state("scheduler"))]
ShelfDep = Annotated[Shelf, Depends(from_state("shelf"))]

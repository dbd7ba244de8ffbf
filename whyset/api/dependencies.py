"""What a route may ask for: `caller: Operator`, `store: StoreDep`, `resolver: ResolverDep` and so on.

A route that compiles or uses the store is a plain `def`, so that it runs on a thread and not in the event loop.
"""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPBearer

from whyset.api.access import Caller, caller_in
from whyset.api.errors import unauthorised
from whyset.common.settings import Settings
from whyset.executor.source import TagSource
from whyset.runs.service import RunService
from whyset.scheduler.service import Scheduler
from whyset.store.store import Store
from whyset.store.tokens import Role
from whyset.versions.releases import Releases
from whyset.versions.resolver import Resolver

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


def _part(name: str) -> Any:
    async def part(request: Request) -> Any:
        return getattr(request.app.state.services, name)

    return Depends(part)


Viewer = Annotated[Caller, _needs("viewer")]
Operator = Annotated[Caller, _needs("operator")]
Admin = Annotated[Caller, _needs("admin")]
SettingsDep = Annotated[Settings, _part("settings")]
StoreDep = Annotated[Store, _part("store")]
ReleasesDep = Annotated[Releases, _part("releases")]
ResolverDep = Annotated[Resolver, _part("resolver")]
SourceDep = Annotated[TagSource, _part("source")]
RunsDep = Annotated[RunService, _part("runs")]
SchedulerDep = Annotated[Scheduler, _part("scheduler")]

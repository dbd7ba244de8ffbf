"""Destinations, for admins only. A URL or a secret can be set, and never read."""

import logging
from dataclasses import asdict, replace
from typing import Annotated

import httpx2
from fastapi import APIRouter, Request
from pydantic import AfterValidator, BaseModel, Field, StrictBool, StringConstraints

from whyset.api import views
from whyset.api.bodies import Body, RunbookName, Words
from whyset.api.dependencies import (
    Admin,
    ResolverDep,
    StoreDep,
)
from whyset.api.errors import wrong_field
from whyset.common.errors import did_you_mean, near_miss
from whyset.common.settings import NotificationSettings
from whyset.i18n import Language
from whyset.notifications.delivery import Courier
from whyset.notifications.message import Notice
from whyset.notifications.pipeline import enqueue_test
from whyset.store.destinations import Destination, Kind
from whyset.versions.resolver import Resolver

logger = logging.getLogger(__name__)
router = APIRouter(tags=["notifications"])


def _whole_url(text: str) -> str:
    """The parser's own message would quote the URL."""
    try:
        url = httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16 and len(text.split()) == 1:
            return text
    except (httpx2.InvalidURL, ValueError):
        pass
    raise ValueError("Give the whole URL, starting with https:// or http://, with no spaces")


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")
]
Url = Annotated[Words, AfterValidator(_whole_url)]
Runbooks = Annotated[list[RunbookName], Field(max_length=1000, description="Empty for all.")]
Owners = Annotated[list[Words], Field(max_length=1000, description="It gets the causes that these own.")]
Default = Annotated[StrictBool, Field(description="It gets failures, and what no destination claims by its owner.")]


class NewDestination(Body):
    """With neither `owners` nor `default`, it hears of everything in its runbooks."""

    name: Name
    kind: Kind
    url: Url = Field(repr=False)
    secret: Words | None = Field(default=None, repr=False)
    runbooks: Runbooks = Field(default=[])
    owners: Owners = Field(default=[])
    default: Default = False
    every_run: StrictBool = False
    enabled: StrictBool = True


class DestinationChanges(Body):
    """What is left out or null stays as it is, except that a null `secret` removes the secret."""

    name: Name | None = None
    kind: Kind | None = None
    url: Url | None = Field(default=None, repr=False)
    secret: Words | None = Field(default=None, repr=False)
    runbooks: Runbooks | None = None
    owners: Owners | None = None
    default: Default | None = None
    every_run: StrictBool | None = None
    enabled: StrictBool | None = None


class ShownDestination(BaseModel):
    id: str
    name: str
    kind: Kind
    signed: bool
    runbooks: list[str]
    owners: list[str]
    default: bool
    every_run: bool
    enabled: bool


class DestinationList(BaseModel):
    items: list[ShownDestination]


@router.get("/destinations")
def list_destinations(_: Admin, store: StoreDep) -> DestinationList:
    return DestinationList(items=[_shown(each) for each in store.destinations.all()])


@router.post("/destinations", status_code=201)
def create_destination(
    caller: Admin, store: StoreDep, resolver: ResolverDep, body: NewDestination, request: Request
) -> ShownDestination:
    _require_known(resolver, body.runbooks, body.owners)
    added = store.destinations.add(_checked(Destination(**body.model_dump())))
    store.addresses.note("admin", request.headers.get("origin") or str(request.base_url))
    logger.info("%s added the destination %s (%s).", caller.name, added.name, added.id)
    return _shown(added)


@router.get("/destinations/{id}")
def get_destination(_: Admin, store: StoreDep, id: str) -> ShownDestination:
    return _shown(store.destinations.find(id))


@router.patch("/destinations/{id}")
def edit_destination(
    caller: Admin, store: StoreDep, resolver: ResolverDep, id: str, body: DestinationChanges
) -> ShownDestination:
    destinations, given = store.destinations, body.model_dump(exclude_unset=True)
    changes = {name: value for name, value in given.items() if value is not None or name == "secret"}
    before = destinations.find(id)
    added = (
        [name for name in changes.get(field, ()) if name not in getattr(before, field)]
        for field in ("runbooks", "owners")
    )
    _require_known(resolver, *added)
    if changes.keys() & {"url", "secret", "kind"}:
        # Given whole, they need no key to the old ones, which may be the very thing that was lost.
        is_whole = "url" in changes and ("secret" in changes or not before.signed)
        changed = destinations.replace(
            _checked(replace(before if is_whole else destinations.opened(before), **changes))
        )
    else:
        changed = destinations.replace(replace(before, **changes))
    logger.info("%s changed the destination %s (%s): %s.", caller.name, changed.name, id, ", ".join(changes))
    return _shown(changed)


@router.delete("/destinations/{id}", status_code=204)
def delete_destination(caller: Admin, store: StoreDep, id: str) -> None:
    """Messages that still wait for it are given up. Its delivery log stays."""
    store.destinations.remove(id)
    logger.info("%s removed the destination %s.", caller.name, id)


@router.post("/destinations/{id}/test")
def send_test_message(_: Admin, store: StoreDep, id: str, language: Language = "en") -> views.Delivery:
    """One attempt, made now. If the service's rate limit forbids that, it is `pending`, and a worker makes it."""
    delivery_id = enqueue_test(store.engine, store.destinations.find(id), Notice("test", language=language))
    return views.Delivery.of(Courier(store, NotificationSettings.load()).outcome_of(delivery_id))


def _require_known(resolver: Resolver, runbooks: list[str], owners: list[str]) -> None:
    """A misspelt name would match nothing, and nobody would ever hear why."""
    names = resolver.all_names()
    for name in runbooks:
        if name not in names:
            raise wrong_field("runbooks", f"There is no runbook named {name}. {did_you_mean(name, names)}")
    causes = (cause for each in resolver.all_live().values() for cause in each.runbook.causes.values())
    known = {cause.owner.strip().casefold(): cause.owner for cause in causes if cause.owner}
    for owner in owners:
        # An owner that no cause has yet is allowed, since a destination may be made before the edit that uses it.
        if owner.strip().casefold() not in known and (near := near_miss(owner, known.values())):
            raise wrong_field("owners", f"No cause has the owner {owner}. Did you mean {near}?")


def _checked(destination: Destination) -> Destination:
    if destination.kind == "webhook" and not destination.secret:
        raise wrong_field("secret", "A webhook is signed, so it needs a secret")
    if destination.kind in ("wecom", "slack") and destination.secret:
        raise wrong_field("secret", f"{destination.kind} has no signatures: its URL is the secret")
    return destination


def _shown(destination: Destination) -> ShownDestination:
    shown = {name: value for name, value in asdict(destination).items() if name not in ("url", "secret")}
    return ShownDestination(**shown)

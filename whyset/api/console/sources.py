"""What the page of sources asks: where the tags read, how fresh that is, and whether each part answers."""

from collections import defaultdict
from datetime import datetime
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from whyset.api.bodies import Body
from whyset.api.dependencies import Operator, ResolverDep, StoreDep, Viewer
from whyset.checkup import Finding, check_part
from whyset.executor.reads import tables_in
from whyset.runbooks.non_sql import PromQuery, ToolQuery, non_sql

router = APIRouter()

Kind = Literal["table", "prometheus", "tool"]
Part = Literal["data", "prometheus", "sources", "model", "database", "redis", "workers", "notifications"]


class Source(BaseModel):
    kind: Kind
    name: str
    tags: dict[str, list[str]]
    """By runbook."""
    reach: datetime | None
    """How far a table's rows had come when a run last looked."""
    usual_lag: float | None


class Stale(BaseModel):
    runbook: str
    tag: str
    reason: str
    since: datetime
    seen_at: datetime
    run: str
    taken_by: str | None


class Taking(Body):
    runbook: str = Field(max_length=100)
    tag: str = Field(max_length=10_000)
    taken: bool


@router.get("/sources")
def list_sources(_: Viewer, store: StoreDep, resolver: ResolverDep) -> list[Source]:
    """Of the live runbooks."""
    readers: defaultdict[tuple[Kind, str], defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, compiled in resolver.all_live().items():
        for tag in compiled.runbook.tags if not compiled.runbook.variant else ():
            for source in _sources_of(tag.sql or ""):
                readers[source][name].append(tag.name)
    return [
        Source(
            kind=kind,
            name=name,
            tags=tags,
            reach=store.lags.reach(name),
            usual_lag=lag.total_seconds() if (lag := store.lags.usual(name)) is not None else None,
        )
        for (kind, name), tags in sorted(readers.items())
    ]


@router.get("/stale")
def list_stale_tags(_: Viewer, store: StoreDep, resolver: ResolverDep) -> list[Stale]:
    live = {name.partition("@")[0] for name in resolver.all_live()}
    return [
        Stale(runbook=runbook, tag=tag, seen_at=each.last.at, run=each.last.run, **vars(each))
        for runbook, tag, each in store.key_states.stale_tags()
        if runbook.partition("@")[0] in live
    ]


@router.post("/stale", status_code=204)
def take_stale_tag(caller: Operator, store: StoreDep, asked: Taking) -> None:
    store.key_states.take_stale_tag(asked.runbook, asked.tag, caller.name if asked.taken else None)


@router.post("/checks/{part}")
def run_check(caller: Operator, request: Request, part: Part) -> Finding:
    """What it finds names hosts and folders, so only an admin sees more than the outcome."""
    found = check_part(request.app.state.services, part)
    return found if caller.has("admin") else Finding(part, found.state, "", "")


def _sources_of(sql: str) -> list[tuple[Kind, str]]:
    match non_sql(sql):
        case PromQuery():
            return [("prometheus", "Prometheus")]
        case ToolQuery(server=server, tool=tool):
            return [("tool", f"{server}.{tool}")]
        case _:
            return [("table", name) for name in tables_in(sql) if name]

"""What the pages of runs and questions ask."""

from uuid import uuid4

from fastapi import APIRouter
from pydantic import BaseModel, Field, JsonValue

from whyset.api.bodies import Body
from whyset.api.dependencies import (
    Operator,
    ReleasesDep,
    StoreDep,
    Viewer,
)
from whyset.api.routes.runs import FoundRun
from whyset.api.routes.threads import Fork, Id
from whyset.versions.format import load_version
from whyset.web.figures import Flow, flow_of
from whyset.web.markdown import markdown_tree

router = APIRouter()


class RunPlan(BaseModel):
    tags: dict[str, str]
    """Each with its description, the main tag first."""
    causes: list[str]
    flow: Flow | None
    live_version: str | None


class Markdown(Body):
    text: str = Field(max_length=500_000)


class Chat(BaseModel):
    id: str
    thread_id: str
    """What `/ag-ui` knows it by."""
    title: str


@router.get("/chats")
def list_chats(caller: Viewer, store: StoreDep) -> list[Chat]:
    """The caller's latest threads that can go on over `/ag-ui`."""
    return [
        Chat(id=each.id, thread_id=each.label.removeprefix("ag-ui:"), title=each.title)
        for each in store.threads.of(caller.name, 200)
        if each.label and each.label.startswith("ag-ui:")
    ]


@router.post("/chats/{id}/fork")
def fork_chat(id: Id, fork: Fork, caller: Operator, store: StoreDep) -> Chat:
    name = uuid4().hex
    made = store.threads.fork(store.threads.get(caller.name, id), fork.turn, f"ag-ui:{name}")
    return Chat(id=made.id, thread_id=name, title=made.title)


@router.post("/markdown")
def parse_markdown(_: Viewer, given: Markdown) -> list[JsonValue]:
    return markdown_tree(given.text)


@router.get("/runs/{id}/plan")
def get_run_plan(run: FoundRun, store: StoreDep, releases: ReleasesDep) -> RunPlan:
    compiled, result = load_version(store, run.version), store.runs.result(run.id)
    plan = compiled.plan
    tags = {name: compiled.runbook.tag(name).description for name in plan.tags} | dict.fromkeys(plan.dimensions, "")
    flow, live = flow_of(plan, result) if result else None, releases.live_version(compiled.runbook.full_name)
    return RunPlan(tags=tags, causes=list(plan.causes), flow=flow, live_version=live)

"""Threads of questions. Each is private to the token's name: not even an admin sees another's."""

import asyncio
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from whyset.api.bodies import Body, Cursor, Limit, Page, position
from whyset.api.dependencies import (
    Operator,
    StoreDep,
    Viewer,
)
from whyset.api.routes.questions import DeskDep, Question
from whyset.assistant.reply import Action, Reply
from whyset.assistant.threads import memory_of
from whyset.store.threads import Approval, Thread, Threads

router = APIRouter(prefix="/threads", tags=["questions"])

Id = Annotated[str, Path(max_length=100)]
TurnNumber = Annotated[int, Field(ge=1, le=1_000_000)]


class ThreadSummary(BaseModel):
    id: str
    title: str
    forked_from: str | None
    updated_at: datetime


class ThreadTurn(BaseModel):
    number: int
    question: str
    answer: str
    kind: str
    run: str | None
    action: Action | None
    approval: Approval | None
    at: datetime


class ThreadDetail(ThreadSummary):
    turns: list[ThreadTurn]


class ThreadPage(Page[ThreadSummary]):
    pass


class Fork(Body):
    turn: TurnNumber = Field(description="The last turn to keep.")


class ActionDecision(Body):
    turn: TurnNumber = Field(description="The turn that proposed the action.")
    approved: bool = Field(strict=True)


@router.get("")
def list_threads(caller: Viewer, store: StoreDep, limit: Limit = 50, after: Cursor = None) -> ThreadPage:
    """The caller's own, the latest first."""
    offset = position(after) or 0
    found = store.threads.of(caller.name, limit + 1, offset)
    items = [ThreadSummary.model_validate(vars(each)) for each in found[:limit]]
    return ThreadPage(items=items, next=str(offset + limit) if len(found) > limit else None)


@router.post("", status_code=201)
def create_thread(caller: Operator, store: StoreDep) -> ThreadDetail:
    threads = store.threads
    return _detail(threads, threads.create(caller.name))


@router.get("/{id}")
def get_thread(id: Id, caller: Viewer, store: StoreDep) -> ThreadDetail:
    threads = store.threads
    return _detail(threads, threads.get(caller.name, id))


@router.delete("/{id}", status_code=204)
def delete_thread(id: Id, caller: Operator, store: StoreDep) -> None:
    """Its runs and its forks stay."""
    threads = store.threads
    threads.remove(threads.get(caller.name, id))


@router.post("/{id}/turns")
async def ask_in_thread(id: Id, question: Question, desk: DeskDep) -> Reply:
    return await desk.ask(question, await asyncio.to_thread(desk.threads.get, desk.caller, id))


@router.post("/{id}/fork", status_code=201)
def fork_thread(id: Id, fork: Fork, caller: Operator, store: StoreDep) -> ThreadDetail:
    """A new thread that goes on from an earlier turn."""
    threads = store.threads
    return _detail(threads, threads.fork(threads.get(caller.name, id), fork.turn))


@router.post("/{id}/decision")
async def decide_action(id: Id, decision: ActionDecision, desk: DeskDep) -> Reply:
    """Approve or reject an action that waits. A second decision gets 409."""
    thread = await asyncio.to_thread(desk.threads.get, desk.caller, id)
    return await desk.start(lambda conversation: conversation.decide(decision.turn, decision.approved), thread)


def _detail(threads: Threads, thread: Thread) -> ThreadDetail:
    turns = [
        ThreadTurn.model_validate(vars(each) | {"action": memory_of(each).action}) for each in threads.turns(thread.id)
    ]
    return ThreadDetail.model_validate(vars(thread) | {"turns": turns})

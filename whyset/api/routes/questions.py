"""Questions over HTTP: at once, streamed, or from a chat bot. They run queries, and so need the operator role."""

import asyncio
import logging
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Annotated

import anyio
from fastapi import APIRouter, Depends
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import AfterValidator, BaseModel, Field, StrictInt, ValidationError

from whyset.api.bodies import Body, Time
from whyset.api.dependencies import (
    Operator,
    ReleasesDep,
    ResolverDep,
    RunsDep,
    SchedulerDep,
    SettingsDep,
    SourceDep,
    StoreDep,
)
from whyset.api.errors import without_paths
from whyset.assistant.conversation import MAX_QUESTION, Conversation, checked_question
from whyset.assistant.images import MAX_IMAGES, from_text
from whyset.assistant.reply import Composer, Event, Listener, Reply, Text
from whyset.assistant.tools import Arguments, Effect
from whyset.common.errors import InputError, WhysetError
from whyset.llm.tools import closed
from whyset.runbooks.compiler import compile_runbook
from whyset.scheduler.definitions import Definition
from whyset.store.threads import Thread

logger = logging.getLogger(__name__)

router = APIRouter(tags=["questions"])

# A model can take minutes, and must not use up the threads that the other routes share.
_ANSWERERS = ThreadPoolExecutor(16, thread_name_prefix="whyset-question")
_TEXT = {"type": "string"}
_FILTERS = {"type": "object", "additionalProperties": {"type": "array", "items": _TEXT}}

Work = Callable[[Conversation], Awaitable[Composer]]


def _as_field(check: Callable[[str], str]) -> AfterValidator:
    def validate(value: str) -> str:
        try:
            return check(value)
        except InputError as error:
            raise ValueError(str(error)) from None

    return AfterValidator(validate)


Words = Annotated[str, Field(max_length=MAX_QUESTION), _as_field(lambda text: checked_question(text) and text)]


class Question(Body):
    question: Words = Field(examples=["why did traffic drop in Europe in the last hour?"])
    now: Time | None = Field(default=None, description="What “yesterday” is counted from. Default: the present.")
    images: list[Annotated[str, _as_field(from_text)]] = Field(
        default=[], max_length=MAX_IMAGES, description="Screenshots, as base64 or data URLs."
    )


class ChatMessage(Body):
    user_id: Annotated[str, Field(min_length=1, max_length=200)] | StrictInt = Field(
        description="Each user of each token has one thread."
    )
    message: Words


class ChatReply(BaseModel):
    reply: str


class Desk:
    """Answers for one caller, off the server's event loop."""

    def __init__(
        self,
        caller: Operator,
        store: StoreDep,
        releases: ReleasesDep,
        resolver: ResolverDep,
        runs: RunsDep,
        source: SourceDep,
        scheduler: SchedulerDep,
        settings: SettingsDep,
    ) -> None:
        self.caller, self.threads = caller.name, store.threads
        self._conversation = partial(Conversation, store, resolver, runs, source, actor=caller.name)
        self._releases, self._resolver = releases, resolver
        self._schedules, self._settings = scheduler.schedules, settings

    async def ask(self, asked: Question, thread: Thread | None = None) -> Reply:
        return await self.start(lambda each: each.ask(asked.question, asked.images), thread, asked.now)

    def start(
        self, work: Work, thread: Thread | None, now: str | None = None, listener: Listener | None = None
    ) -> asyncio.Future[Reply]:
        """Once begun, the work is finished and stored even if the client goes away."""

        def answer() -> Reply:
            conversation = self._conversation(thread, effects=self._effects(), listener=listener, now=now)
            return anyio.run(work, conversation).reply

        return asyncio.get_running_loop().run_in_executor(_ANSWERERS, answer)

    async def follow(self, work: Work, thread: Thread | None, now: str | None = None) -> AsyncIterator[Event | Reply]:
        """The events as they come, then the reply."""
        loop, events = asyncio.get_running_loop(), asyncio.Queue[Event | None]()

        def listen(event: Event) -> None:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(events.put_nowait, event)

        answer = self.start(work, thread, now, listen)
        answer.add_done_callback(lambda _: events.put_nowait(None))
        while event := await events.get():
            yield event
        yield answer.result()

    def failure(self, error: Exception) -> str:
        """For a stream, whose status has left already."""
        if isinstance(error, WhysetError):
            return without_paths(str(error), self._settings)
        logger.error("A question failed", exc_info=error)
        return "whyset met a fault of its own. The server's log has the details."

    def _effects(self) -> list[Effect]:
        schedule = closed(
            "every",
            "cron",
            "where",
            "exclude",
            runbook=_TEXT,
            every=_TEXT,
            cron=_TEXT,
            where=_FILTERS,
            exclude=_FILTERS,
        )
        about = "Run a runbook regularly. Give either `every`, such as 5m, or `cron`."
        return [
            Effect("save_schedule", about, schedule, self._prepare_schedule, self._save_schedule),
            Effect(
                "save_runbook",
                "Make or replace a runbook, given its whole Markdown.",
                closed(text=_TEXT),
                self._prepare_runbook,
                self._save_runbook,
            ),
        ]

    def _prepare_schedule(self, arguments: Arguments) -> Arguments:
        try:
            definition = Definition.model_validate(arguments)
        except ValidationError as error:
            raise InputError("; ".join(f"{'.'.join(map(str, e['loc']))} {e['msg']}" for e in error.errors())) from None
        return self._schedules.completed(definition).model_dump(mode="json", exclude_defaults=True)

    def _save_schedule(self, arguments: Arguments, action: str) -> str:
        schedule = self._schedules.create(Definition.model_validate(arguments), self.caller, schedule_id=action)
        return f"/api/v1/schedules/{schedule.id}"

    def _prepare_runbook(self, arguments: Arguments) -> Arguments:
        runbook = compile_runbook(self._resolver.submitted(arguments["text"])).runbook
        live = self._releases.lineage(runbook.name).live
        return {"name": runbook.name, **({"replaces": live.version} if live else {}), "text": arguments["text"]}

    def _save_runbook(self, arguments: Arguments, _: str) -> str:
        compiled = compile_runbook(self._resolver.submitted(arguments["text"], arguments["name"]))
        name, version = arguments["name"], compiled.runbook.version
        if self._releases.live_version(name) != version:
            note = "Written by a model, and approved in a thread."
            if self._releases.submit(compiled, self.caller, arguments.get("replaces"), note) == "draft":
                return f"/api/v1/versions/{version} waits for a second approver."
        return f"/api/v1/runbooks/{name} ({version})"


DeskDep = Annotated[Desk, Depends()]


@router.post("/")
async def ask_question(question: Question, desk: DeskDep) -> Reply:
    """One question on its own. For follow-ups, see `/api/v1/threads`."""
    return await desk.ask(question)


@router.post("/stream", response_class=EventSourceResponse)
async def stream_answer(question: Question, desk: DeskDep) -> AsyncIterable[ServerSentEvent]:
    """Each event's data is `{"answer": fragment}`. The first is empty, and leaves before any work is done."""
    yield ServerSentEvent(data={"answer": ""})
    try:
        async for event in desk.follow(lambda each: each.ask(question.question, question.images), None, question.now):
            if isinstance(event, Text):
                yield ServerSentEvent(data={"answer": event.fragment})
    except Exception as error:  # noqa: BLE001 - A stream's top level.
        message = desk.failure(error)
        yield ServerSentEvent(event="error", data={"answer": f"\n\n{message}", "error": message})


@router.post("/chat")
async def answer_chat(said: ChatMessage, desk: DeskDep) -> ChatReply:
    """For a bot that speaks for many users. Two tokens that send the same `user_id` share nothing."""
    thread = await asyncio.to_thread(desk.threads.labelled, f"{desk.caller}/{said.user_id}", "chat")
    return ChatReply(reply=(await desk.ask(Question(question=said.message), thread)).answer)

"""The AG-UI protocol, as an adapter over a thread. The history is the server's own, never the client's copy."""

import asyncio
import json
from collections.abc import AsyncIterable, Iterator
from uuid import uuid4

from ag_ui import core as ui
from fastapi import APIRouter
from fastapi.sse import EventSourceResponse, ServerSentEvent

from whyset.api.routes.questions import DeskDep, Work
from whyset.assistant import images
from whyset.assistant.reply import Event, Reply, Stage, Text, ToolUse
from whyset.common.errors import InputError
from whyset.common.serial import to_json

router = APIRouter(tags=["questions"])

_MAX_THREAD_ID = 200


@router.post("/ag-ui", response_class=EventSourceResponse)
async def run_agent(given: ui.RunAgentInput, desk: DeskDep) -> AsyncIterable[ServerSentEvent]:
    """Answers the last user message. An action that needs approval ends the run with an interrupt."""
    yield _sent(ui.RunStartedEvent(thread_id=given.thread_id, run_id=given.run_id))
    translator = _Translator(given)
    try:
        work = _work(given)
        thread = await asyncio.to_thread(desk.threads.labelled, desk.caller, f"ag-ui:{given.thread_id}")
        async for event in desk.follow(work, thread):
            for each in translator.events(event):
                yield _sent(each)
    except Exception as error:  # noqa: BLE001 - A stream's top level.
        for each in translator.end_text():
            yield _sent(each)
        yield _sent(
            ui.RunErrorEvent(
                message=desk.failure(error), code=type(error).__name__ if isinstance(error, InputError) else None
            )
        )


def _work(given: ui.RunAgentInput) -> Work:
    if not 0 < len(given.thread_id) <= _MAX_THREAD_ID:
        raise InputError(f"threadId needs 1 to {_MAX_THREAD_ID} characters.")
    if given.resume:
        entry, *others = given.resume
        turn = entry.interrupt_id.removeprefix("turn-")
        if others or not (turn.isascii() and turn.isdecimal() and len(turn) < 8):
            raise InputError("Resume one interrupt, by the id that its run gave.")
        approved = (
            entry.status == "resolved" and isinstance(entry.payload, dict) and entry.payload.get("approved") is True
        )
        return lambda conversation: conversation.decide(int(turn), approved)
    message = next((each for each in reversed(given.messages) if isinstance(each, ui.UserMessage)), None)
    if message is None:
        raise InputError("The messages hold none from the user.")
    parts = [ui.TextPart(text=message.content)] if isinstance(message.content, str) else message.content
    words, pictures = [], []
    for part in parts:
        if isinstance(part, ui.TextPart):
            words.append(part.text)
        elif isinstance(part, ui.ImagePart):
            pictures.append(images.from_text(part.source.value))
        else:
            raise InputError(f"A message can hold text and images, but no {part.type}.")
    return lambda conversation: conversation.ask(" ".join(words), pictures)


class _Translator:
    def __init__(self, given: ui.RunAgentInput) -> None:
        self._given = given
        self._message: str | None = None

    def events(self, event: Event | Reply) -> Iterator[ui.BaseEvent]:
        if isinstance(event, Text):
            fragment = event.fragment
            if self._message is None:
                self._message, fragment = uuid4().hex, fragment.lstrip("\n")
                yield ui.TextMessageStartEvent(message_id=self._message, role="assistant")
            if fragment:
                yield ui.TextMessageContentEvent(message_id=self._message, delta=fragment)
        elif isinstance(event, Stage):
            yield from self.end_text()
            yield (ui.StepFinishedEvent if event.finished else ui.StepStartedEvent)(step_name=event.name)
        elif isinstance(event, ToolUse):
            yield from self.end_text()
            call = uuid4().hex
            yield ui.ToolCallStartEvent(tool_call_id=call, tool_call_name=event.name)
            yield ui.ToolCallArgsEvent(tool_call_id=call, delta=json.dumps(event.arguments, ensure_ascii=False))
            yield ui.ToolCallEndEvent(tool_call_id=call)
            yield ui.ToolCallResultEvent(message_id=uuid4().hex, tool_call_id=call, content=event.output, role="tool")
        elif isinstance(event, Reply):
            yield from self.end_text()
            yield self._finished(event)

    def end_text(self) -> Iterator[ui.BaseEvent]:
        if self._message:
            yield ui.TextMessageEndEvent(message_id=self._message)
        self._message = None

    def _finished(self, reply: Reply) -> ui.BaseEvent:
        if reply.kind == "failed":
            return ui.RunErrorEvent(message=reply.answer)
        outcome = None
        if reply.action:
            schema = {"type": "object", "properties": {"approved": {"type": "boolean"}}, "required": ["approved"]}
            interrupt = ui.Interrupt(
                id=f"turn-{reply.turn}", reason="confirmation", message=reply.answer, response_schema=schema
            )
            outcome = ui.RunFinishedInterruptOutcome(interrupts=[interrupt])
        result = json.loads(to_json(reply))
        return ui.RunFinishedEvent(
            thread_id=self._given.thread_id, run_id=self._given.run_id, result=result, outcome=outcome
        )


def _sent(event: ui.BaseEvent) -> ServerSentEvent:
    return ServerSentEvent(raw_data=event.model_dump_json(by_alias=True, exclude_none=True))

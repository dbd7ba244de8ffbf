"""The think/act loop: the model picks tools, they run side by side, and their results go back to it."""

import json
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import anyio

from whyset.common.errors import WhysetError
from whyset.common.tracing import span
from whyset.llm.client import ModelClient
from whyset.llm.masking import Sample, cut
from whyset.llm.records import GoingInCircles, ModelCall, ModelStop
from whyset.llm.tools import Tool, ToolCall
from whyset.prompts import Message, Prompt

_MOST_AT_ONCE = 8


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    """With its arguments masked."""
    output: str
    """What the model was shown, masked and cut: the result, or the error."""
    failed: bool
    seconds: float


OnEvent: TypeAlias = Callable[[ModelCall | ToolResult], Awaitable[None]]


@dataclass
class Outcome:
    answer: str = ""
    """The model's closing words."""
    stop: ModelStop | None = None
    evidence: list[ToolResult] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)
    history: list[Message] = field(default_factory=list)
    """All that follows the prompt, as plain JSON. Every tool call has its result, so it can be resumed."""


async def think_and_act(
    model: ModelClient,
    prompt: Prompt,
    tools: Sequence[Tool],
    *,
    history: Sequence[Message] = (),
    on_event: OnEvent | None = None,
    max_steps: int = 12,
    max_output: int = 4000,
    native_only: bool = False,
) -> Outcome:
    """Work until the model answers. A stop is not raised: it is in the outcome.

    `max_output` bounds the characters that it sees of each tool result. `native_only` is as in `ModelClient.step`.
    """
    loop = _Loop(model, tools, on_event, max_output, Outcome(history=list(history)))
    outcome = loop.outcome
    try:
        for _ in range(max_steps):
            try:
                step = await model.step(
                    prompt, tools, history=outcome.history, avoid=loop.just_repeated(), native_only=native_only
                )
            except ModelStop as stop:
                await loop.report(stop.calls)
                raise
            await loop.report(step.calls)
            outcome.history.append(step.message)
            if not step.tool_calls:
                outcome.answer = step.text
                return outcome
            await loop.act(step.tool_calls)
        raise GoingInCircles(*loop.last_error(), f"no result after {max_steps} steps")
    except ModelStop as stop:
        outcome.stop = stop
        return outcome


@dataclass(eq=False)
class _Loop:
    model: ModelClient
    tools: Sequence[Tool]
    on_event: OnEvent | None
    max_output: int
    outcome: Outcome

    async def report(self, calls: Sequence[ModelCall]) -> None:
        self.outcome.calls += calls
        for call in calls:
            if self.on_event is not None:
                await self.on_event(call)

    def last_error(self) -> list[str]:
        last = self.outcome.evidence[-1:]
        return [f"{result.call.name} failed ({cut(result.output, 200)})" for result in last if result.failed]

    def just_repeated(self) -> list[str]:
        """A small model that repeats a successful call does so for ever, unless it is denied that tool for a step."""
        done = [(result.call.name, result.call.arguments, result.failed) for result in self.outcome.evidence]
        return [name for name, arguments, _ in done[-1:] if done.count((name, arguments, False)) > 1]

    async def act(self, calls: Sequence[ToolCall]) -> None:
        """Run the calls side by side."""
        results: dict[str, ToolResult] = {}
        stops: list[ModelStop] = []
        slots = anyio.Semaphore(_MOST_AT_ONCE)

        async def run(call: ToolCall) -> None:
            async with slots:
                started = time.monotonic()
                try:
                    output, failed = await self._run(call), False
                except WhysetError as error:
                    output, failed = str(error), True
                    if isinstance(error, ModelStop):
                        stops.append(error)
            masked = replace(
                call, arguments=self.model.masker.value(call.arguments), error=self.model.masker.value(call.error)
            )
            results[call.id] = ToolResult(masked, self._shown(output), failed, round(time.monotonic() - started, 3))
            if self.on_event is not None:
                await self.on_event(results[call.id])

        last_error = self.last_error()
        async with anyio.create_task_group() as group:
            for call in calls:
                group.start_soon(run, call)
        for call in calls:
            self.outcome.evidence.append(results[call.id])
            self.outcome.history.append(self._message(results[call.id]))
        if stops:
            raise GoingInCircles(*last_error, *stops[0].causes) if isinstance(stops[0], GoingInCircles) else stops[0]

    async def _run(self, call: ToolCall) -> object:
        self.model.budget.note_action(self, call.name, call.arguments)
        if call.error:
            raise WhysetError(call.error)
        tool = next(tool for tool in self.tools if tool.name == call.name)
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool.name}
        with span(f"execute_tool {tool.name}", attributes), self.model.budget.deadline():
            return await tool.run(call.arguments)

    def _shown(self, output: object) -> str:
        if isinstance(output, Sample):  # Masked already.
            return cut(str(output), self.max_output)
        masked = self.model.masker.value(output)
        return cut(masked if isinstance(masked, str) else json.dumps(masked, ensure_ascii=False), self.max_output)

    def _message(self, result: ToolResult) -> Message:
        # Longer than any run of backticks inside, so that the data cannot close its own frame.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", result.output))])
        framed = self.model.prompts.render(
            "tool-result", tool=result.call.name, output=result.output, failed=result.failed, fence=fence
        )
        return {"role": "tool", "tool_call_id": result.call.id, "content": framed.text}

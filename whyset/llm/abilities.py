"""Finds out what a model can do, by asking it for each kind of reply that whyset needs."""

import time
from dataclasses import dataclass, field
from typing import Any

import anyio

from whyset.llm.client import ModelClient
from whyset.llm.records import ModelStop
from whyset.llm.settings import ModelSettings
from whyset.llm.tools import Tool, closed
from whyset.prompts import Message, Prompt


@dataclass
class Abilities:
    seconds: float
    """For a reply of one word."""
    findings: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    advice: str = "Choose a larger model, or see docs/models.md for what this provider needs."


async def try_model(settings: ModelSettings, seconds_each: float) -> Abilities:
    """Raises ModelStop or TimeoutError if it doesn't answer at all."""
    async with ModelClient(settings) as model:
        started = time.monotonic()
        with anyio.fail_after(seconds_each):
            await model.text(_prompt("Reply with one word: ok"))
        able = Abilities(time.monotonic() - started)
        for trial, can, cannot in (
            (_fills_a_schema, "It writes JSON to a schema.", "It can't write JSON to a schema, which prose rules need"),
            (_uses_a_tool, "It uses tools.", "It can't use tools, which open questions need"),
        ):
            try:
                with anyio.fail_after(seconds_each):
                    await trial(model)
                able.findings.append(can)
            except (ModelStop, TimeoutError) as stop:
                able.faults.append(f"{cannot}: {str(stop) or 'it did not answer in time'}.")
        if quirks := sorted(quirk.value for quirk in model.quirks):
            able.findings.append(f"Its endpoint {'; '.join(quirks)}.")
    return able


async def _fills_a_schema(model: ModelClient) -> None:
    await model.structured(
        _prompt('What is 2 + 3? Reply in JSON, as {"sum": NUMBER}.'), closed(sum={"type": "integer"})
    )


async def _uses_a_tool(model: ModelClient) -> None:
    """Two turns, since many endpoints fail only when their own call comes back to them."""

    async def unused(_: dict[str, Any]) -> None: ...

    tools = [Tool("count_errors", "Counts the errors at a POP.", closed(pop={"type": "string"}), unused)]
    prompt = _prompt("How many errors has the POP fra-1? Use the tool.")
    step = await model.step(prompt, tools)
    if not step.tool_calls or step.tool_calls[0].error:
        raise ModelStop(step.tool_calls[0].error or "" if step.tool_calls else "it answered without a call")
    results: list[Message] = [{"role": "tool", "tool_call_id": call.id, "content": "17"} for call in step.tool_calls]
    await model.step(prompt, tools, history=[step.message, *results])


def _prompt(text: str) -> Prompt:
    return Prompt("doctor", "2", ({"role": "user", "content": text},))

"""What a thread remembers, and how much of it a model is shown."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import ValidationError

from whyset.assistant.intent import Context
from whyset.assistant.reply import Action, Reply
from whyset.common.serial import from_json
from whyset.i18n import Language
from whyset.llm.client import ModelClient
from whyset.llm.masking import Masker, cut
from whyset.llm.records import ModelStop
from whyset.llm.request import estimate_tokens
from whyset.prompts import Message
from whyset.store.threads import Thread, Threads, Turn


@dataclass(frozen=True)
class Memory:
    """Kept with each turn, so that a fork can start from any."""

    context: Context = field(default_factory=Context)
    language: Language | Literal[""] = ""
    messages: list[Message] = field(default_factory=list)
    """This turn, for a model: masked, and each tool call with its result."""
    action: Action | None = None


def memory_of(turn: Turn) -> Memory:
    """A turn that this release can't read keeps its question and answer, and only follow-ups to it start afresh."""
    try:
        return from_json(Memory, turn.memory)
    except ValidationError:
        return Memory(messages=[{"role": "assistant", "content": "(An earlier answer.)"}])


def gist_of(reply: Reply, masker: Masker) -> Message:
    """An answer as a model will see it later: short, and masked by column."""
    intent, result = reply.intent, reply.result
    if intent and result:
        causes = {name: {"count": len(each.keys), result.key: each.keys[:10]} for name, each in result.causes.items()}
        window = {"start": intent.start.isoformat(), "end": intent.end.isoformat()}
        gist = {"runbook": intent.runbook, **window, "where": intent.where, "exclude": intent.exclude}
        text = json.dumps(masker.value({**gist, "status": result.status, "causes": causes}), ensure_ascii=False)
    elif reply.sql:
        text = f"(I showed the rows of: {masker.text(reply.sql[-1])})"
    else:
        text = "(I explained one verdict.)" if reply.kind == "explanation" else "(I gave no answer.)"
    return {"role": "assistant", "content": text}


async def recall(
    model: ModelClient, threads: Threads, thread: Thread, turns: Sequence[Turn], budget: int
) -> tuple[str, list[Message]]:
    """A summary of the older turns and the newer ones whole, within `budget` tokens.

    Only whole turns are dropped, so no tool call is ever parted from its result.
    """
    for_summary = budget // 4
    recent = [memory_of(turn).messages for turn in turns[thread.summarised :]]
    if recent and _tokens(recent[-1]) > budget - for_summary:
        recent[-1] = _shortened(recent[-1], budget - for_summary)
    dropped: list[list[Message]] = []
    while sum(map(_tokens, recent)) > budget - for_summary:
        dropped.append(recent.pop(0))
    summary = thread.summary
    if dropped:
        exchanges = [(cut(str(each[0]["content"]), 300), cut(str(each[-1]["content"]), 500)) for each in dropped[-20:]]
        try:
            prompt = model.prompts.render("thread-summary", summary=summary, exchanges=exchanges)
            summary = (await model.text(prompt, max_tokens=for_summary)).value
        except ModelStop:
            summary = "Asked earlier: " + " | ".join(question for question, _ in reversed(exchanges)) + f" {summary}"
        summary = summary.encode()[: 3 * for_summary].decode(errors="ignore")
        threads.summarise(thread.id, summary, thread.summarised + len(dropped))
    return summary, [message for messages in recent for message in messages]


def _tokens(messages: Sequence[Message]) -> int:
    return estimate_tokens(json.dumps(messages, ensure_ascii=False))


def _shortened(messages: list[Message], budget: int) -> list[Message]:
    """The last turn is what a follow-up is about, so its tool results are cut before it is given up."""
    results = sum(each["role"] == "tool" for each in messages)
    limit = max(100, budget // max(1, 2 * results))
    return [each | {"content": cut(each["content"], limit)} if each["role"] == "tool" else each for each in messages]

"""The model's part in reading a question. It is asked small things, and code checks each answer against the data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from whyset.assistant.intent import Context, Doubt, Reading, Route, Uncovered
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import HAN, everyday_pieces, lower, tidy
from whyset.assistant.offline.router import route
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.wording import DIRECTIONS
from whyset.llm.asker import Asker
from whyset.llm.records import ModelStop

_MOST_NAMES = 3
_NONE = "none of these"
_SHORT_TEXT = {"type": "string", "maxLength": 60}


async def settle(text: str, subjects: Sequence[Subject], now: datetime, context: Context, asker: Asker) -> Route:
    """The router's own outcome, unless the model's help leads to a complete reading."""
    first = outcome = route(text, subjects, now, context)
    if not asker.configured:
        return first
    settled: dict[str, str] = {}
    try:
        if outcome == Uncovered() and (picked := await _runbook(text, subjects, asker)):
            subject, words = picked
            settled[words], subjects = subject.runbook.name, [subject]
            text = f"why {text.replace(words, ' ')}"
            outcome = route(text, subjects, now)
        for _ in range(_MOST_NAMES):
            if not (isinstance(outcome, Doubt) and outcome.kind == "name" and outcome.around):
                break
            if not (name := await _translated(outcome.words, subjects, asker)):
                break
            settled[outcome.words] = name
            text = f" {name} ".join(outcome.around)
            outcome = route(text, subjects, now, context)
    except ModelStop:
        return first
    return replace(outcome, settled=settled) if isinstance(outcome, Reading) else first


async def _translated(words: str, subjects: Sequence[Subject], asker: Asker) -> str | None:
    """The model never sees the values: offered a list, a weak one finds Atlantis in it."""
    if re.search(r"\d", words) or asker.masker.text(words) != words:
        return None
    language = "English" if HAN.search(words) else "Chinese"
    text = f"Ask what “{words}” is in {language}."
    answer = await asker.ask(
        "planner", "router", text, "router-name", {"name": _SHORT_TEXT}, words=words, language=language
    )
    name = tidy(answer.value["name"])
    pieces = (subject.piece(name, lower(name), 0, len(name)) for subject in subjects if name)
    return name if any(each and each.role in ("value", "scenario") for each in pieces) else None


async def _runbook(text: str, subjects: Sequence[Subject], asker: Asker) -> tuple[Subject, str] | None:
    """Only for a symptom in words that the router has never met. One that it knows, and no runbook has, stays open."""
    pieces = everyday_pieces(text)
    if not subjects or all(each.role != "why" for each in pieces) or any(each.terms - DIRECTIONS for each in pieces):
        return None
    by_name = {each.runbook.name: each for each in subjects}
    fields = {"symptom": _SHORT_TEXT, "runbook": {"type": "string", "enum": [*by_name, _NONE]}}
    listed = {name: each.runbook.description for name, each in by_name.items()}
    answer = await asker.ask(
        "planner",
        "router",
        "Ask which runbook fits.",
        "router-runbook",
        fields,
        question=asker.masker.text(text),
        runbooks=listed,
        none=_NONE,
    )
    subject, words = by_name.get(answer.value["runbook"]), answer.value["symptom"].strip()
    if not subject or not words or words not in text:
        return None
    # The symptom is taken out of the question, and must not take a filter or a time with it.
    parse = Parse(words, subject)
    return None if parse.is_contrary or parse.has("value", "when", "not", "in", "condition") else (subject, words)

"""Reads a question: with a model where there is one, and otherwise by the words that code knows."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from whyset.assistant.intent import Context, Doubt, Reading, Route, Uncovered
from whyset.assistant.meaning import Grounder, Meaning
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import tidy
from whyset.assistant.offline.router import completed, route
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.second_opinion import objections
from whyset.llm.asker import Asker
from whyset.llm.masking import MASK, Masker, cut, uses_masked_column
from whyset.llm.tools import fields_of

MAX_VALUES_SHOWN = 100
_KEYS_SHOWN = 8
_TURNS_SHOWN = 6


def read_offline(text: str, subjects: Sequence[Subject], now: datetime, context: Context) -> Route:
    whole = completed(text, context)
    outcome = route(whole, subjects, now, context)
    # Whatever is asked back, a short reply must not take the place of the question.
    return replace(outcome, around=outcome.around or (f"{whole} ,", "")) if isinstance(outcome, Doubt) else outcome


async def read_by_model(text: str, subjects: Sequence[Subject], now: datetime, context: Context, asker: Asker) -> Route:
    """One call, and a second if the answer doesn't square with the question. Raises ModelStop."""
    if not subjects:
        return Uncovered()
    masker, grounder = asker.masker, Grounder(text, subjects, now, context)
    shown = _shown(text, subjects, now, context, masker)
    names_a_secret = any(uses_masked_column(masker, each.partition("=")[0]) for each in _spelt(text, subjects).values())
    if names_a_secret or MASK in masker.text(text) or MASK in shown["last"]:
        # A name that the model may not see can't be in its reading.
        return read_offline(text, subjects, now, context)
    schema, answer, faults = _schema(subjects), "", list[str]()
    for _ in range(2):
        step = "Ask for a corrected reading." if faults else "Ask what the question means."
        reply = await asker.ask("planner", "question", step, "question", schema, **shown, answer=answer, faults=faults)
        meaning = Meaning.model_validate(reply.value)
        answer = meaning.model_dump_json()
        faults = [
            f"The asker did not say “{each}”. Copy their words, or leave it out." for each in grounder.made_up(meaning)
        ]
        faults += [
            f"“{words}” is {masker.text(value)}. If it limits the question, add it."
            for words, value in grounder.passed_over(meaning).items()
        ]
        outcome = grounder.route(meaning)
        doubts = objections(text, outcome, subjects, now, context.reading) if isinstance(outcome, Reading) else []
        faults += [masker.text(f"“{each.words}”: {each.why}") for each in doubts]
        if not faults:
            break
    return Doubt("disputed", ", ".join(each.words for each in doubts)) if doubts else outcome


def after(context: Context, text: str, outcome: Route) -> Context:
    """With this turn added, as the next question's reader will see it."""
    said = [*context.said, f"Asker: {cut(text, 400)}"]
    if isinstance(outcome, Doubt):
        said.append(f"You asked back about: {cut(outcome.words or outcome.kind, 200)}")
    reading = outcome if isinstance(outcome, Reading) else context.reading
    doubt = outcome if isinstance(outcome, Doubt) else None
    return replace(context, reading=reading, doubt=doubt, said=said[-_TURNS_SHOWN:])


def _schema(subjects: Sequence[Subject]) -> dict[str, Any]:
    schema = fields_of(Meaning)
    scenarios = list(dict.fromkeys(name for each in subjects for _, name in each.scenarios))
    names = {"runbooks": [each.runbook.name for each in subjects], "scenarios": scenarios, "not_scenarios": scenarios}
    for field, allowed in names.items():
        schema[field] |= {"items": {"type": "string", "enum": allowed}} if allowed else {"maxItems": 0}
    return schema


def _shown(text: str, subjects: Sequence[Subject], now: datetime, context: Context, masker: Masker) -> dict[str, Any]:
    runbooks = [
        {
            "name": each.runbook.name,
            "description": each.runbook.description,
            "causes": each.compiled.plan.causes,
            "tags": {
                tag.name: cut(tag.description, 80) for tag in each.runbook.tags if ("tag", tag.name) in each.scenarios
            },
        }
        for each in subjects
    ]
    values: dict[str, dict[str, None]] = {}
    for name, own in (each for subject in subjects for each in subject.values.items()):
        if not uses_masked_column(masker, name):
            values.setdefault(name, {}).update(dict.fromkeys(own))
    keys = {each.runbook.key for each in subjects}
    visible = {value for own in values.values() for value in own}
    aliases = [alias for each in subjects for alias in each.runbook.value_aliases.items()]
    most = {name: 3 if name in keys else MAX_VALUES_SHOWN for name in values}
    last, zone = context.reading, context.reading.start.tzinfo if context.reading else subjects[0].runbook.zone
    hides = any(uses_masked_column(masker, name) for name in (*last.where, *last.exclude)) if last else False
    return {
        "runbooks": runbooks,
        "values": {
            name: [cut(masker.text(each), 60) for each in islice(own, most[name])] for name, own in values.items()
        },
        "cut": [name for name, own in values.items() if len(own) > most[name]],
        "aliases": masker.value({name: own for name, own in aliases if visible.issuperset(own)}),
        "now": f"{now.astimezone(zone):%A %Y-%m-%d %H:%M} in {zone}",
        "said": [*map(masker.text, context.said)],
        "last": (MASK if hides else masker.text(Meaning.of(last).model_dump_json())) if last else "",
        "last_period": f"{last.start:%Y-%m-%d %H:%M} to {last.end:%Y-%m-%d %H:%M}" if last else "",
        "keys": []
        if any(uses_masked_column(masker, key) for key in keys)
        else masker.value(context.keys[:_KEYS_SHOWN]),
        "spelt": {words: masker.text(name) for words, name in _spelt(text, subjects).items()},
        "question": text,
    }


def _spelt(text: str, subjects: Sequence[Subject]) -> dict[str, str]:
    """The values that the question spells out, which a list that is cut may not show."""
    pieces = (piece for subject in subjects for piece in Parse(tidy(text), subject).pieces)
    return {each.text: "=".join(each.names[0]) for each in pieces if each.role == "value"}

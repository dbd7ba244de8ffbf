"""Puts one multiple-choice question to the model, and notes each call."""

from collections.abc import Sequence
from dataclasses import asdict

from whyset.common.steps import Journal
from whyset.llm.client import ModelClient
from whyset.llm.records import ModelCall, ModelStop
from whyset.llm.tools import closed


class Asker:
    def __init__(self, model: ModelClient, journal: Journal | None) -> None:
        self._model = model
        self._journal = journal or Journal()
        self._answers: dict[tuple[str, ...], str] = {}
        self.calls: list[ModelCall] = []

    async def choose(self, name: str, field: str, options: Sequence[str], **values: object) -> str:
        """One of `options`. A question is put once, however many sentences raise it."""
        prompt = self._model.prompts.render(name, options=options, **values)
        question = (prompt.text, *options)
        if question not in self._answers:
            schema = closed(**{field: {"type": "string", "enum": list(options)}})
            try:
                answer = await self._model.structured(prompt, schema)
            except ModelStop as stop:
                self._note(stop.calls, f"The model gave no {field}: {stop}")
                raise
            self._answers[question] = answer.value[field]
            self._note(answer.calls, f"Read “{values['text']}”. {field.capitalize()}: {answer.value[field]}")
        return self._answers[question]

    def _note(self, calls: Sequence[ModelCall], text: str) -> None:
        self.calls += calls
        for call in calls:
            data = {"model_call": asdict(call)}
            self._journal.note("planner", "think", "rules", text, seconds=call.seconds, data={**data})

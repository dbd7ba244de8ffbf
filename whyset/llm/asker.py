"""A run's access to its model: one budget for all agents, and a step record for every call."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import anyio

from whyset.common.errors import InputError
from whyset.common.steps import Agent, Journal
from whyset.common.tracing import span
from whyset.llm.budget import Budget
from whyset.llm.client import ModelClient
from whyset.llm.masking import Masker
from whyset.llm.records import Answer, ModelCall, ModelStop
from whyset.llm.settings import ModelSettings
from whyset.llm.tools import closed

# A local server answers one request at a time, and those in its queue must not time out.
MAX_CALLS_IN_FLIGHT = 3


class Asker:
    """Use it with `async with`. It opens a client only when there is a question."""

    def __init__(self, journal: Journal, *, client: ModelClient | None = None, spent: Sequence[ModelCall] = ()) -> None:
        """`client` is one that the caller owns. `spent` holds the calls of an interrupted attempt at this run."""
        self.journal = journal
        self._client = client
        self._owns_client = client is None
        self._limiter = anyio.Semaphore(MAX_CALLS_IN_FLIGHT)
        self._wrong_setting: str | None = None
        try:
            self._settings = client.settings if client else ModelSettings.load()
            self.masker = Masker.from_settings(self._settings)
        except InputError as error:
            # An approved plan must run whatever the model's settings are. What they meant to hide is not known.
            self._wrong_setting = str(error)
            self._settings, self.masker = ModelSettings.model_construct(), Masker(["*"])
        self.budget = client.budget if client else Budget.from_settings(self._settings)
        self.budget.max_steps = max(0, self.budget.max_steps - len(spent))
        for call in spent:
            self.budget.record(call)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._client and self._owns_client:
            client, self._client = self._client, None
            await client.__aexit__()

    @property
    def configured(self) -> bool:
        """Also with a wrong setting, so that it is named to whoever needed the model."""
        return self._settings.configured or self._wrong_setting is not None

    async def ask(
        self, agent: Agent, subtask: str, text: str, prompt: str, fields: Mapping[str, object], /, **values: object
    ) -> Answer[dict[str, Any]]:
        """A JSON object with these fields, each given as its schema. `text` is for the record. Raises ModelStop."""
        schema = closed(**fields)
        async with self._limiter:
            with span("step", {"whyset.subtask": subtask, "whyset.purpose": prompt}):
                try:
                    client = self._opened()
                    answer = await client.structured(client.prompts.render(prompt, **values), schema)
                except InputError as error:
                    raise ModelStop(str(error).removesuffix(".")) from error
                except ModelStop as stop:
                    self._note(agent, subtask, text, stop.calls)
                    raise
        self._note(agent, subtask, text, answer.calls)
        return answer

    def _opened(self) -> ModelClient:
        if self._wrong_setting:
            raise InputError(self._wrong_setting)
        if self._client is None:
            self._client = ModelClient(self._settings, budget=self.budget)
        return self._client

    def _note(self, agent: Agent, subtask: str, text: str, calls: Sequence[ModelCall]) -> None:
        for call in calls:
            said = f"{text} It failed: {call.error}." if call.error else text
            self.journal.note(agent, "think", subtask, said, seconds=call.seconds, data={"model_call": asdict(call)})

"""The model client of one run: text, validated JSON and tool calls, within a budget and with a fallback."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import anyio
from opentelemetry.trace import SpanKind

from whyset.common.tracing import span
from whyset.llm.budget import Budget
from whyset.llm.masking import Masker, cut
from whyset.llm.records import CUT, Answer, InvalidReply, ModelCall, ModelStop, ModelUnavailable
from whyset.llm.replies import Reply
from whyset.llm.request import Quirk, Request, estimate_tokens
from whyset.llm.settings import ModelSettings
from whyset.llm.tools import Schema, Step, Tool, read_object, read_step, validate
from whyset.prompts import Message, Prompt, Prompts

if TYPE_CHECKING:
    from whyset.llm.endpoint import Endpoint


class ModelClient:
    """Use it with `async with`, in one event loop. Agents may share it. A failure is a `ModelStop`."""

    def __init__(
        self, settings: ModelSettings | None = None, *, budget: Budget | None = None, prompts: Prompts | None = None
    ) -> None:
        self.settings = settings or ModelSettings.load()
        self.settings.require()
        self.budget = budget or Budget.from_settings(self.settings)
        self.prompts = prompts or Prompts()
        self.masker = Masker.from_settings(self.settings)
        self._failed: set[Endpoint] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            for endpoint in self.__dict__.pop("_endpoints", ()):
                await endpoint.close()

    async def text(self, prompt: Prompt, *, max_tokens: int | None = None) -> Answer[str]:
        """A reply in words."""
        step = await self._step(prompt, self._request(prompt, (), max_tokens))
        return Answer(step.text, step.calls)

    async def step(
        self,
        prompt: Prompt,
        tools: Sequence[Tool],
        *,
        history: Sequence[Message] = (),
        avoid: Collection[str] = (),
        native_only: bool = False,
    ) -> Step:
        """Let the model call tools or answer, after the prompt and the history. The tools are not run.

        An endpoint without tool calls is asked for a JSON action, other than those in `avoid`. With `native_only`,
        NoToolCalls is raised instead.
        """
        request = replace(self._request(prompt, history), tools=tools, avoid=avoid, native_only=native_only)
        return await self._step(prompt, request)

    async def structured(self, prompt: Prompt, schema: Schema) -> Answer[dict[str, Any]]:
        """A JSON object that fits the schema. A fault goes back to the model once.

        Say in the prompt what the fields mean: many endpoints enforce a schema without showing it to the model.
        """
        first = request = replace(self._request(prompt), schema=schema)
        with _collected() as calls:
            while True:
                reply, _ = await self._ask(prompt, request, calls)
                try:
                    return Answer(validate(read_object(reply.text), schema), tuple(calls))
                except ValueError as error:
                    causes = [CUT, str(error)] if reply.cut else [str(error)]
                if request is not first:
                    causes[0] = self._why_cut(reply) if reply.cut else causes[0]
                    raise InvalidReply(*map(self.masker.text, causes))
                repair = self.prompts.render("json-repair", problem=", so ".join(causes), schema=schema)
                faulty = {"role": "assistant", "content": cut(reply.text, 400 if reply.cut else 8000) or "(nothing)"}
                request = replace(first, messages=[*first.messages, faulty, *repair.messages])

    async def _step(self, prompt: Prompt, request: Request) -> Step:
        with _collected() as calls:
            reply, native = await self._ask(prompt, request, calls)
            step = read_step(reply, request.tools, tuple(calls), native=native or not request.tools)
            if not step.tool_calls and (reply.cut or not step.text):
                raise InvalidReply(self._why_cut(reply) if reply.cut else "the model's reply was empty")
            return step

    def _why_cut(self, reply: Reply) -> str:
        """With the remedy. A reply that ends well short of its cap has met the end of the context."""
        written = reply.usage.completion_tokens
        if self.settings.context_tokens and reply.cap < self.settings.max_output_tokens and not reply.met_budget:
            return f"{CUT} (the context is full: raise it on the server, and LLM_CONTEXT_TOKENS)"
        if written and written < reply.cap / 2:
            return f"{CUT} (after {written} of {reply.cap} tokens: raise the model's context on the server)"
        if reply.met_budget:
            return f"{CUT} (raise LLM_BUDGET_TOKENS)"
        reasons = reply.reasoning or reply.text != reply.content.strip() or not reply.text
        return f"{CUT} (raise LLM_MAX_OUTPUT_TOKENS{', or turn reasoning off' if reasons else ''})"

    @property
    def quirks(self) -> set[Quirk]:
        """What the first model's endpoint has shown so far."""
        return self._endpoints[0].quirks

    @cached_property
    def _endpoints(self) -> "list[Endpoint]":
        # The one late import outside a command's entry: the SDK takes 0.8 s to load, and most runs never need it.
        from whyset.llm.endpoint import Endpoint  # noqa: PLC0415

        targets = enumerate(self.settings.targets())
        return [Endpoint(target, self.settings, self.masker, is_fallback=place > 0) for place, target in targets]

    def _request(self, prompt: Prompt, history: Sequence[Message] = (), max_tokens: int | None = None) -> Request:
        limit = self.settings.max_output_tokens
        return Request([*prompt.messages, *history], self.prompts, min(max_tokens or limit, limit))

    async def _ask(self, prompt: Prompt, request: Request, calls: list[ModelCall]) -> tuple[Reply, bool]:
        tokens = request.input_tokens()
        if context := self.settings.context_tokens:
            # Ollama would drop the oldest messages without a word.
            if tokens >= context:
                advice = "raise it on the server, and LLM_CONTEXT_TOKENS"
                raise ModelStop(f"a request of about {tokens} tokens exceeds the model's context ({advice})")
            request = replace(request, max_tokens=min(request.max_tokens, context - tokens))
        failures = []
        # An endpoint that has just failed goes last, so that a run waits for it once and not at every call.
        for endpoint in sorted(self._endpoints, key=self._failed.__contains__):
            try:
                with self.budget.step(tokens) as left:
                    capped = replace(request, max_tokens=min(request.max_tokens, left))
                    reply, native = await self._call(endpoint, prompt, capped, calls)
                reply.cap, reply.met_budget = capped.max_tokens, left < request.max_tokens
            except ModelUnavailable as stop:
                failures.append(str(stop))
                self._failed.add(endpoint)
            else:
                self._failed.discard(endpoint)
                if reply.refusal or reply.finish_reason == "content_filter":
                    why = cut(self.masker.text(reply.refusal), 200) or "content filter"
                    raise InvalidReply(f"the model refused ({why})")
                return reply, native
        raise ModelUnavailable(", and ".join(failures))

    async def _call(
        self, endpoint: "Endpoint", prompt: Prompt, request: Request, calls: list[ModelCall]
    ) -> tuple[Reply, bool]:
        """One call of one model, recorded and traced however it ends."""
        model, started = endpoint.target.model, time.monotonic()
        call = ModelCall(prompt.name, prompt.version, model, 0, 0, 0, error="cancelled")
        attributes: dict[str, str | int] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.request.model": model,
            "gen_ai.request.max_tokens": request.max_tokens,
            "gen_ai.prompt.name": prompt.name,
            "whyset.prompt.version": prompt.version,
            "server.address": endpoint.target.hostname,
        }
        with span(f"chat {model}", attributes, SpanKind.CLIENT) as current:
            try:
                with self.budget.deadline():
                    reply, native = await endpoint.ask(request)
                call = _with_usage(call, request, reply)
                current.set_attribute("gen_ai.usage.input_tokens", call.input_tokens)
                current.set_attribute("gen_ai.usage.output_tokens", call.output_tokens)
                current.set_attribute("gen_ai.response.finish_reasons", [reply.finish_reason or "stop"])
                return reply, native
            except ModelStop as stop:
                call = replace(call, error=str(stop))
                raise
            finally:
                calls.append(replace(call, seconds=round(time.monotonic() - started, 3)))
                self.budget.record(calls[-1])


@contextmanager
def _collected() -> Iterator[list[ModelCall]]:
    """The calls made for one answer. A stop takes them along."""
    calls: list[ModelCall] = []
    try:
        yield calls
    except ModelStop as stop:
        stop.calls = tuple(calls)
        raise


def _with_usage(call: ModelCall, request: Request, reply: Reply) -> ModelCall:
    written = reply.content + (reply.reasoning or "") + "".join(raw.arguments for raw in reply.tool_calls)
    return replace(
        call,
        input_tokens=reply.usage.prompt_tokens or request.input_tokens(),
        output_tokens=reply.usage.completion_tokens or estimate_tokens(written),
        estimated=not reply.usage.prompt_tokens,
        error=None,
    )

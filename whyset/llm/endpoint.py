"""One model at one endpoint, through the `openai` SDK, which retries 408, 409, 429, 5xx and lost connections."""

import os
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import anyio
import openai
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from whyset.llm.masking import Masker, cut
from whyset.llm.records import FULL_CONTEXT, ModelUnavailable
from whyset.llm.replies import Reply
from whyset.llm.request import Quirk, Request, is_about_one_schema, is_about_the_context, quirk_behind
from whyset.llm.settings import ModelSettings, Target

# Kept for the life of the process, so that a refusal is paid for once and not once a run.
_LEARNED: dict[tuple[str, str, str], set[Quirk]] = {}
# A refusal comes at once, so a request that has met none by now was taken.
_REFUSAL_SECONDS = 2
# llama.cpp refuses a parameter with a 500.
_REFUSALS = (400, 404, 422, 500, 501)
_HINTS = {401: "API_KEY", 403: "API_KEY", 404: "BASE_URL and {prefix}MODEL"}


class _BrokenReply(Exception):
    """HTTP 200, but no whole reply. The SDK does not retry these."""


class Endpoint:
    def __init__(self, target: Target, settings: ModelSettings, masker: Masker, *, is_fallback: bool) -> None:
        self.target = target
        self._settings = settings
        self._masker = masker
        self._prefix = "LLM_FALLBACK_" if is_fallback else "LLM_"
        self._name = target.base_url, target.model, repr(target.extra_body)
        self._first_request: anyio.Event | None = None
        self._guesses: set[Quirk] = set()
        """Those of the first request, while it is under way."""
        key = target.api_key.get_secret_value() if target.api_key else "none"
        # The SDK would add headers from OPENAI_* variables, which were meant for another service.
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
        unwanted = {"OpenAI-Organization", "OpenAI-Project", *ambient}
        self._headers = {name: openai.omit for name in unwanted if name.lower() not in ("", "authorization")}
        query = dict(parse_qsl((url := urlsplit(target.base_url)).query))
        self._sdk = openai.AsyncOpenAI(
            base_url=url._replace(query="").geturl(),
            default_query=query,
            api_key=key,
            admin_api_key="",
            # Azure's deployments take a key only in a header of their own.
            default_headers={"Authorization": f"Bearer {key}"} | ({"api-key": key} if "api-version" in query else {}),
            max_retries=settings.retries,
            timeout=openai.Timeout(settings.timeout, connect=settings.connect_timeout),
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def ask(self, request: Request) -> tuple[Reply, bool]:
        """The reply, and whether the endpoint made the tool calls itself. Raises `ModelUnavailable`."""
        if self._name in _LEARNED:
            return await self._adapting(request, set())
        # Agents that start together would each meet the same refusal, so one goes ahead.
        if self._first_request:
            with anyio.move_on_after(_REFUSAL_SECONDS):
                await self._first_request.wait()
            return await self._adapting(request, set(self._guesses))
        self._first_request = anyio.Event()
        try:
            return await self._adapting(request, self._guesses)
        finally:
            self._guesses.clear()
            self._first_request.set()

    @property
    def quirks(self) -> set[Quirk]:
        return _LEARNED.get(self._name, set())

    async def _adapting(self, request: Request, lasting: set[Quirk]) -> tuple[Reply, bool]:
        """Adds to `lasting` each quirk that should hold for other requests too."""
        quirks = self.quirks | lasting
        while True:
            body = request.body(quirks, self.target.extra_body)
            try:
                reply = await self._retrying(body)
            except openai.APIStatusError as error:
                refusal = _refusal(error)
                quirk = quirk_behind(refusal, body, quirks) if error.status_code in _REFUSALS else None
                if quirk is None:
                    hint = _HINTS.get(error.status_code, "").format(prefix=self._prefix)
                    advice = f"; check {self._prefix}{hint}" if hint else ""
                    advice = f"; {FULL_CONTEXT}" if is_about_the_context(refusal) else advice
                    raise self._unavailable(f"answered {error.status_code}", refusal, advice) from None
                quirks.add(quirk)
                if not is_about_one_schema(refusal):
                    lasting.add(quirk)
            except openai.APITimeoutError:
                raise self._unavailable("timed out (LLM_TIMEOUT, LLM_CONNECT_TIMEOUT)") from None
            except openai.APIConnectionError as error:
                raise self._unavailable("could not be reached", str(error.__cause__ or "")) from None
            except _BrokenReply as error:
                raise self._unavailable(*error.args) from None
            else:
                # Only a guess that led to a reply is remembered.
                _LEARNED.setdefault(self._name, set()).update(lasting)
                return reply, "tools" in body

    async def _retrying(self, body: dict[str, Any]) -> Reply:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_BrokenReply),
            stop=stop_after_attempt(self._settings.retries + 1),
            wait=wait_exponential(0.25, max=8),
            reraise=True,
        )
        return await retrying(self._send, body)

    async def _send(self, body: dict[str, Any]) -> Reply:
        reply = Reply()
        create: Callable[..., Awaitable[Any]] = self._sdk.chat.completions.create
        try:
            response = await create(
                model=self.target.model,
                messages=body["messages"],
                stream=body.get("stream", openai.omit),
                extra_body=body,
                extra_headers=self._headers,
            )
        except (ValueError, RecursionError):
            raise self._not_a_completion() from None
        if isinstance(response, openai.AsyncStream):
            async with response:
                while (chunk := await self._next_chunk(response)) is not None:
                    self._add(reply, chunk)
            if not reply.whole:
                raise _BrokenReply("broke off its reply")
        else:
            self._add(reply, response)
            if not reply.whole:
                raise _BrokenReply("sent no message", str(getattr(response, "error", "")))
        return reply

    async def _next_chunk(self, response: openai.AsyncStream[object]) -> object:
        try:
            return await anext(response, None)
        except openai.APIError as error:
            raise _BrokenReply("broke off its reply", error.message) from None
        except (ValueError, RecursionError):
            raise self._not_a_completion() from None

    def _add(self, reply: Reply, body: object) -> None:
        try:
            reply.add(body.to_dict(warnings=False) if isinstance(body, openai.BaseModel) else body)
        except ValueError:
            raise self._not_a_completion() from None

    def _not_a_completion(self) -> _BrokenReply:
        return _BrokenReply("did not send a chat completion", "", f"; check {self._prefix}BASE_URL")

    def _unavailable(self, what: str, detail: str = "", advice: str = "") -> ModelUnavailable:
        if self.target.api_key:  # Some endpoints quote the key that they refuse.
            detail = detail.replace(self.target.api_key.get_secret_value(), "[key]")
        detail = cut(self._masker.text(" ".join(detail.split())), 300)
        quoted = f" ({detail})" if detail else ""
        return ModelUnavailable(f"{self.target.model} at {self.target.host} {what}{quoted}{advice}")


def _refusal(error: openai.APIStatusError) -> str:
    if isinstance(error.body, dict) and "message" in error.body:
        return ", ".join(str(error.body[name]) for name in ("message", "param", "code") if error.body.get(name))
    return str(error.body or "")

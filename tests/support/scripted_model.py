"""An OpenAI-compatible endpoint on loopback that says what a test tells it to.

    with ScriptedModel("Hello", {"cause": "cache"}, calls(("query", {"sql": "SELECT 1"})), Fault(500)) as server:
        async with ModelClient(server.settings()) as model: ...
        server.requests[0]["messages"]

A reply is text, a dict (sent as JSON text), a `Say`, a `Fault`, `Chunks`, `Hang()`, or a function from the request's
body to one of these. Replies are used in order; a function in last place answers all further requests.

The call that reads a question is kept apart, in `read`. It gets the next of `meanings`, or else "an open question".
So is the one that judges new SQL by its result, in `judged`. It gets the next of `objections`, or else none.
"""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from whyset.llm.settings import ModelSettings


@dataclass
class Say:
    """A completion, streamed if the request asks for that. `tool_calls` holds (name, dict or raw text) pairs."""

    content: str | None = None
    tool_calls: tuple = ()
    finish_reason: str | None = None
    usage: tuple[int, int] | None = (10, 5)
    extra: dict = field(default_factory=dict)


@dataclass
class Fault:
    """An HTTP error, which asks to be retried at once. With `body`, exactly that text."""

    status: int
    message: str = "scripted fault"
    param: str | None = None
    code: str | None = None
    body: str | None = None


@dataclass
class Chunks:
    """A stream of exactly these deltas. With no `finish_reason` it breaks off."""

    deltas: list
    finish_reason: str | None = "stop"


class Hang:
    """No answer until the server closes."""


def calls(*tool_calls, **extra):
    return Say(tool_calls=tool_calls, extra=extra)


def meaning(asks="why", runbooks=("drop",), period=None, only=None, without=None, **more):
    """Of a question. Places are given as {words: "dimension=value …"}."""
    places = {
        side: [{"words": words, "values": values.split()} for words, values in (given or {}).items()]
        for side, given in (("only", only), ("without", without))
    }
    empty = {"against": None, "scenarios": [], "not_scenarios": [], "conditions": [], "question_back": ""}
    return {"asks": asks, "runbooks": list(runbooks), "period": period or {"kind": "latest"}, **places, **empty, **more}


def statements(*sentences):
    """Of a prompt: for each sentence, a list of them. A pair is a rule."""

    def whole(given):
        fields = given if isinstance(given, dict) else {"kind": "rule", "when": given[0], "cause": given[1]}
        return fields | {"when": [{"test": fields["when"]}]} if isinstance(fields.get("when"), str) else fields

    return {"sentences": [{"number": n, "statements": [*map(whole, own)]} for n, own in enumerate(sentences, 1)]}


def writes(sql, table):
    """A reply to each of the SQL writer's questions."""

    def reply(request):
        fields = request["response_format"]["json_schema"]["schema"]["properties"]
        return {name: {"sql": sql, "table": table}[name] for name in fields}

    return reply


class ScriptedModel:
    def __init__(self, *replies, refuse=None, meanings=(), objections=()):
        """`refuse` sees each request first. It returns a `Fault`, which uses up no reply, or None."""
        self.replies = list(replies)
        self.meanings, self.read = list(meanings), []
        self.objections, self.judged = list(objections), []
        self.requests = []
        self.headers = []
        self._refuse = refuse
        self._errors = []
        self._lock = threading.Lock()
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.script = self
        # Quirks are remembered by URL, and ports come round again.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{uuid.uuid4().hex}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    @property
    def env(self):
        """The variables that point whyset at this server."""
        return {"LLM_BASE_URL": self.url, "LLM_MODEL": "scripted", "LLM_API_KEY": "scripted-key"}

    def settings(self, **overrides):
        return ModelSettings(**{"base_url": self.url, "model": "scripted", "api_key": "scripted-key", **overrides})

    def reply_to(self, request, headers):
        fields = request.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", ())
        if "is_right" in fields:
            self.judged.append(request)
            fault = self.objections.pop(0) if self.objections else ""
            return Say(json.dumps({"is_right": not fault, "fault": fault}))
        if "asks" in fields:
            self.read.append(request)
            reply = self.meanings.pop(0) if self.meanings else meaning("other", [])
            return Say(json.dumps(reply)) if isinstance(reply, dict) else reply
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
        try:
            if self._refuse and (fault := self._refuse(request)):
                return fault
            with self._lock:
                assert self.replies, f"the script has no reply for request {len(self.requests)}"
                lasting = len(self.replies) == 1 and callable(self.replies[0])
                reply = self.replies[0] if lasting else self.replies.pop(0)
            reply = reply(request) if callable(reply) else reply
        except Exception as error:  # noqa: BLE001 - raised in the test's own thread when the server closes
            self._errors.append(error)
            return Fault(400, "the script failed")
        if isinstance(reply, dict):
            reply = json.dumps(reply, ensure_ascii=False)
        return Say(reply) if isinstance(reply, str) else reply


def without_tools(request):
    """A `refuse` that acts as Ollama does for a model with no tool template."""
    return Fault(400, "scripted does not support tools") if "tools" in request else None


def only_streams(request):
    """A `refuse` that acts as DashScope does for a model that thinks."""
    return None if request.get("stream") else Fault(400, "enable_thinking must be false for non-streaming calls")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {":path": self.path} | {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.script.reply_to(request, headers)
        if isinstance(reply, Hang):
            self.server.script.closing.wait()
        elif isinstance(reply, Fault):
            error = {"message": reply.message, "type": "invalid_request_error", "param": reply.param}
            self._send(reply.status, reply.body or json.dumps({"error": error | {"code": reply.code}}))
        elif isinstance(reply, Chunks):
            self._stream(reply.deltas, reply.finish_reason, None)
        else:
            self._say(reply, request)

    def _say(self, say, request):
        tool_calls = [
            {
                "id": f"call_{uuid.uuid4().hex[:8]}",
                "type": "function",
                "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
            }
            for name, given in say.tool_calls
        ]
        finish_reason = say.finish_reason or ("tool_calls" if tool_calls else "stop")
        read, written = say.usage or (0, 0)
        if finish_reason == "length" and say.usage == Say.usage:
            written = request.get("max_tokens", written)
        usage = say.usage and {"prompt_tokens": read, "completion_tokens": written}
        if request.get("stream"):
            text = say.content or ""
            deltas = [{"role": "assistant", **say.extra}]
            deltas += [{"content": text[start : start + 3]} for start in range(0, len(text), 3)]
            deltas += [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(tool_calls)]
            self._stream(deltas, finish_reason, usage if "stream_options" in request else None)
        else:
            message = {"role": "assistant", "content": say.content, "tool_calls": tool_calls or None, **say.extra}
            choice = {"index": 0, "message": message, "finish_reason": finish_reason}
            self._send(200, json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}))

    def _stream(self, deltas, finish_reason, usage):
        chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
        if finish_reason:
            chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]})
        if usage:
            chunks.append({"choices": [], "usage": usage})
        events = [*map(json.dumps, chunks), *(["[DONE]"] if finish_reason else [])]
        self._send(200, "".join(f"data: {event}\n\n" for event in events), "text/event-stream")

    def _send(self, status, text, content_type="application/json"):
        body = text.encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # The client gave up, as some tests mean it to.

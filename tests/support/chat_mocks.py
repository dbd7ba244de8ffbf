"""Loopback stand-ins for DingTalk, Feishu, WeCom, Slack and a webhook's receiver.

Each enforces its service's documented signature, size and rate, and answers with that service's codes.
They share no code with the product.
"""

import base64
import hashlib
import hmac
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KINDS = ("dingtalk", "feishu", "wecom", "slack", "webhook")
TOKEN = "t0ken-in-the-url"
SECRETS = {"dingtalk": "SECs1gning", "feishu": "feishu-s1gning", "webhook": "hook-s1gning"}

_PATHS = {
    "dingtalk": "/robot/send?access_token={}",
    "feishu": "/open-apis/bot/v2/hook/{}",
    "wecom": "/cgi-bin/webhook/send?key={}",
    "slack": "/services/T0/B0/{}",
    "webhook": "/hook/{}",
}
# At most so many messages in so many seconds.
_RATES = {"dingtalk": [(20, 60)], "feishu": [(100, 60), (5, 1)], "wecom": [(20, 60)], "slack": [(1, 1)], "webhook": []}
_PINGS = {"feishu": r"<at\b", "wecom": r"<@", "slack": r"<[!@#]|@(here|channel|everyone)"}


@dataclass
class Reply:
    status: int = 200
    body: object = ""
    headers: dict | None = None
    hold: threading.Event | None = None
    """The reply waits for this."""


@dataclass
class Message:
    text: str
    payload: dict
    headers: dict
    pings: bool
    body: bytes = b""


class ChatMock:
    """`messages` holds what it accepted, and `refusals` what it answered to the rest. `script` goes first."""

    def __init__(self, kind, clock=time.time):
        self.kind, self.secret, self.clock = kind, SECRETS.get(kind), clock
        self.messages, self.refusals, self.script = [], [], deque()
        self.requests = 0
        self.arrived = threading.Event()
        self._accepted_at, self._blocked_until = [], 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self._path = _PATHS[kind].format(TOKEN)
        self.url = f"http://127.0.0.1:{self._server.server_port}{self._path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def texts(self):
        return [message.text for message in self.messages]

    def answer(self, target, headers, body):
        with self._lock:
            self.requests += 1
            self.arrived.set()
            if self.script:
                return self.script.popleft()
            known = target == self._path or target.startswith(self._path + "&")
            payload, count = json.loads(body), len(self.messages)
            reply = getattr(self, f"_{self.kind}")(
                known, dict(parse_qsl(urlsplit(target).query)), headers, body, payload
            )
            if len(self.messages) == count:
                self.refusals.append(reply)
            else:
                self.messages[-1].body = body
            return reply

    def _accept(self, text, payload, headers, reply, pings=False):
        pings = pings or (self.kind in _PINGS and bool(re.search(_PINGS[self.kind], text)))
        self.messages.append(Message(text, payload, dict(headers), pings))
        self._accepted_at.append(self.clock())
        return reply

    def _too_fast(self):
        now = self.clock()
        return any(sum(now - at < seconds for at in self._accepted_at) >= most for most, seconds in _RATES[self.kind])

    def _signed(self, timestamp, given, key, message):
        wanted = base64.b64encode(hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()).decode()
        return given == wanted and abs(self.clock() - timestamp) <= 3600

    def _dingtalk(self, known, query, headers, body, payload):
        stamp, secret, markdown = query.get("timestamp", "0"), self.secret, payload.get("markdown", {})
        if not known:
            return _errcode(300001, "token is not exist")
        if secret and not self._signed(int(stamp) / 1000, query.get("sign"), secret, f"{stamp}\n{secret}"):
            return _errcode(310000, "sign not match")
        if len(body) > 20_000:
            return _errcode(460101, "message too long")
        if payload.get("msgtype") != "markdown" or not (markdown.get("title") and markdown.get("text")):
            return _errcode(40035, "missing parameter")
        if self._too_fast():
            self._blocked_until = self.clock() + 600
        if self.clock() < self._blocked_until:
            return _errcode(130101, "send too fast")
        return self._accept(markdown["text"], payload, headers, _errcode(0, "ok"), any(payload.get("at", {}).values()))

    def _feishu(self, known, query, headers, body, payload):
        stamp = payload.get("timestamp", "0")
        if not known:
            return _code(19001, "incoming webhook access token invalid")
        if self.secret and not self._signed(int(stamp), payload.get("sign"), f"{stamp}\n{self.secret}", ""):
            return _code(19021, "sign match fail")
        if len(body) > 20_000 or payload.get("msg_type") != "text":
            return _code(9499, "Bad Request")
        if self._too_fast():
            return _code(11232, "frequency limited")
        return self._accept(payload["content"]["text"], payload, headers, _code(0, "success"))

    def _wecom(self, known, query, headers, body, payload):
        content = payload[payload["msgtype"]]["content"]
        if not known:
            return _errcode(93000, "invalid webhook url")
        if len(content.encode()) > (2048 if payload["msgtype"] == "text" else 4096):
            return _errcode(40058, "too long")
        if self._too_fast():
            return _errcode(45009, "api freq out of limit")
        return self._accept(content, payload, headers, _errcode(0, "ok"))

    def _slack(self, known, query, headers, body, payload):
        if not known:
            return Reply(404, "channel_not_found")
        if not payload.get("text"):
            return Reply(400, "invalid_payload")
        if self._too_fast():
            return Reply(429, "rate_limited", {"Retry-After": "1"})
        return self._accept(payload["text"][:40_000], payload, headers, Reply(200, "ok"))

    def _webhook(self, known, query, headers, body, payload):
        stamp = headers.get("Whyset-Timestamp", "0")
        digest = hmac.new(self.secret.encode(), f"{stamp}.".encode() + body, hashlib.sha256).hexdigest()
        if not known:
            return Reply(404)
        if headers.get("Whyset-Signature") != f"sha256={digest}" or abs(self.clock() - int(stamp)) > 300:
            return Reply(401)
        return self._accept(payload["title"], payload, headers, Reply(200))


def _errcode(code, message):
    return Reply(200, {"errcode": code, "errmsg": message})


def _code(code, message):
    return Reply(200, {"code": code, "msg": message})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.mock.answer(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        if reply.hold:
            reply.hold.wait(30)
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        try:
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **(reply.headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # The sender gave up waiting.

    def log_message(self, *_):
        pass

"""Each chat service's request, signature, limits and error codes, and one exchange with it. Nothing lets a URL out."""

import base64
import hmac
import json
import logging
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache
from html import escape
from typing import Any

import anyio
import httpx2
from httpx2 import URL

from whyset.common.serial import to_json
from whyset.notifications.message import Notice, Style, render, title_of
from whyset.store.destinations import Destination, Kind

_MAX_REPLY_BYTES = 64 * 1024
_MAX_WAIT_SECONDS = 3600

# httpx logs each URL, and httpcore hosts and headers. Other users of these libraries keep their logs.
_sending: ContextVar[bool] = ContextVar("sending", default=False)


@dataclass(frozen=True)
class Letter:
    id: str
    destination: Destination
    notice: Notice
    link: str | None
    now: datetime


@dataclass(frozen=True, repr=False)
class Post:
    url: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Refusal:
    """Always in our own words: a service's reply may quote the URL."""

    reason: str
    final: bool = False
    wait: float = 0
    """Seconds for which the service wants nothing more."""


@dataclass(frozen=True)
class Service:
    post: Callable[[Letter], Post]
    gap: float
    """Seconds between two messages, which keeps within the rate limit."""
    code_field: str | None = None
    """Where a reply with HTTP 200 reports a failure."""
    codes: Mapping[int | str, Refusal] = field(default_factory=dict)


def _json(value: Mapping[str, Any]) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


# JSON's escapes at most double a text, so 8,000 bytes stay within a body of 20,000.
_DINGTALK = Style(8000, "**{}**", "[{label}]({url})", newline="\n\n")
_FEISHU = Style(8000)
_WECOM = Style(4096, "**{}**", "[{label}]({url})")
_SLACK = Style(4000, "*{}*", "<{url}|{label}>", escape=lambda text: escape(text, quote=False))


def _dingtalk(letter: Letter) -> Post:
    url = URL(letter.destination.url)
    if secret := letter.destination.secret:
        timestamp = int(letter.now.timestamp() * 1000)
        url = url.copy_merge_params({"timestamp": timestamp, "sign": _signature(secret, f"{timestamp}\n{secret}")})
    markdown = {"title": title_of(letter.notice), "text": render(letter.notice, _DINGTALK, letter.link)}
    return Post(
        str(url), _json({"msgtype": "markdown", "markdown": markdown, "at": {"atMobiles": [], "isAtAll": False}})
    )


def _feishu(letter: Letter) -> Post:
    body = {"msg_type": "text", "content": {"text": render(letter.notice, _FEISHU, letter.link)}}
    if secret := letter.destination.secret:
        timestamp = int(letter.now.timestamp())
        body |= {"timestamp": str(timestamp), "sign": _signature(f"{timestamp}\n{secret}", "")}
    return Post(letter.destination.url, _json(body))


def _wecom(letter: Letter) -> Post:
    content = render(letter.notice, _WECOM, letter.link)
    return Post(letter.destination.url, _json({"msgtype": "markdown", "markdown": {"content": content}}))


def _slack(letter: Letter) -> Post:
    text = render(letter.notice, _SLACK, letter.link)
    return Post(letter.destination.url, _json({"text": text, "unfurl_links": False, "unfurl_media": False}))


def _webhook(letter: Letter) -> Post:
    fields = json.loads(to_json(letter.notice))
    body = _json({"id": letter.id, "title": title_of(letter.notice), "link": letter.link, **fields})
    timestamp = str(int(letter.now.timestamp()))
    digest = hmac.digest((letter.destination.secret or "").encode(), f"{timestamp}.".encode() + body, "sha256")
    headers = {"Whyset-Id": letter.id, "Whyset-Timestamp": timestamp, "Whyset-Signature": f"sha256={digest.hex()}"}
    return Post(letter.destination.url, body, headers)


_TOO_LONG = Refusal("The message is too long.", final=True)
_BUSY = Refusal("The service is busy.")
_TOO_FAST = Refusal("Too many messages.", wait=60)
_BLOCKED = Refusal("Too many messages: the bot is blocked for ten minutes.", wait=600)

SERVICES: dict[Kind, Service] = {
    "dingtalk": Service(
        _dingtalk,
        3.1,
        "errcode",
        {
            -1: _BUSY,
            310000: Refusal("Check the secret, this machine's clock, and the bot's keywords and IP list.", final=True),
            460101: _TOO_LONG,
            410100: _BLOCKED,
            130101: _BLOCKED,
            660026: _TOO_FAST,
            90030: Refusal("The organisation's quota of messages is used up.", wait=600),
        },
    ),
    "feishu": Service(
        _feishu,
        0.65,
        "code",
        {
            19021: Refusal("Check the secret and this machine's clock.", final=True),
            19022: Refusal("This machine is not in the bot's IP list.", final=True),
            19024: Refusal("Add “whyset” to the bot's keywords.", final=True),
            9499: Refusal("The request was taken as malformed.", final=True),
            11232: Refusal("Too many messages.", wait=10),
        },
    ),
    "wecom": Service(
        _wecom,
        3.1,
        "errcode",
        {
            -1: _BUSY,
            40058: _TOO_LONG,
            45009: _TOO_FAST,
            45033: Refusal("Too many messages at once.", wait=5),
            93000: Refusal("The key in the URL is wrong.", final=True),
        },
    ),
    "slack": Service(
        _slack,
        1.05,
        codes={
            "invalid_payload": Refusal("The request was taken as malformed.", final=True),
            "action_prohibited": Refusal("The workspace forbids posting there.", final=True),
            "channel_not_found": Refusal("The channel does not exist.", final=True),
            "channel_is_archived": Refusal("The channel is archived.", final=True),
        },
    ),
    "webhook": Service(_webhook, 0),
}
for _name in ("httpx2", "httpcore2.connection", "httpcore2.http11", "httpcore2.proxy", "httpcore2.socks"):
    logging.getLogger(_name).addFilter(lambda _: not _sending.get())


def send(letter: Letter, timeout: float) -> Refusal | None:
    """None means that the service took the message."""
    service = SERVICES[letter.destination.kind]
    try:
        response, body = anyio.run(_exchange, service.post(letter), timeout)
    except (TimeoutError, httpx2.TimeoutException):
        return Refusal(f"No reply within {timeout:g} s.")
    except httpx2.ConnectError:
        return Refusal("Could not connect. Check the URL's host and port, DNS, any proxy, and the certificate.")
    except httpx2.HTTPError as error:
        return Refusal(f"The exchange broke off ({type(error).__name__}).")
    refusal = _refusal_in_body(service, body)
    if refusal or not response.is_success:
        refusal = refusal or _refusal_by_status(response.status_code)
        passing = response.status_code == 429 or response.is_server_error
        return replace(
            refusal, final=refusal.final and not passing, wait=max(refusal.wait, _retry_after(response, letter.now))
        )
    if not _confirms(letter, service, body):
        return Refusal(f"The reply is not one of {letter.destination.kind}'s. Check the URL and the kind.")
    return None


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _exchange(post: Post, timeout: float) -> tuple[httpx2.Response, bytes]:
    """Async for the sake of one deadline over the whole exchange, which must end before the lease does."""
    _sending.set(True)
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "whyset", **post.headers}
    body = b""
    with anyio.fail_after(timeout):
        async with (
            httpx2.AsyncClient(verify=_tls(), follow_redirects=False, timeout=None) as client,
            client.stream("POST", post.url, content=post.body, headers=headers) as response,
        ):
            async for chunk in response.aiter_bytes():
                if len(body := body + chunk) > _MAX_REPLY_BYTES:
                    break
    return response, body


def _code(service: Service, body: bytes) -> int | None:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        if service.code_field:
            return int(str(json.loads(body)[service.code_field]))  # Also where it is sent as text.
    return None


def _confirms(letter: Letter, service: Service, body: bytes) -> bool:
    if service.code_field:
        return _code(service, body) == 0
    return letter.destination.kind != "slack" or body.strip() == b"ok"


def _refusal_in_body(service: Service, body: bytes) -> Refusal | None:
    if code := _code(service, body):
        refusal = service.codes.get(code, Refusal("The service refused the message.", final=True))
        # Feishu has one code for both a malformed and a throttled request.
        if refusal.final and b"too many request" in body.lower():
            refusal = _TOO_FAST
        return replace(refusal, reason=f"{service.code_field} {code}: {refusal.reason}")
    word = body.decode(errors="replace").strip()
    return replace(known, reason=f"{word}: {known.reason}") if (known := service.codes.get(word)) else None


def _refusal_by_status(status: int) -> Refusal:
    if 300 <= status < 400:
        return Refusal(f"HTTP {status}: redirects are not followed. Give the final URL.", final=True)
    return Refusal(
        f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip() + ".", final=status not in (408, 425)
    )


def _retry_after(response: httpx2.Response, now: datetime) -> float:
    value, seconds = response.headers.get("Retry-After", ""), 0.0
    with suppress(ValueError, TypeError, OverflowError):
        seconds = int(value) if value.isdigit() else (parsedate_to_datetime(value) - now).total_seconds()
    return min(seconds, _MAX_WAIT_SECONDS)

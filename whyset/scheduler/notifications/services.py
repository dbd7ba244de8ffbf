"""Each service's request, signature, limits and error codes."""

import base64
import hmac
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from html import escape
from typing import Any

from httpx2 import URL

from whyset.scheduler.notifications.message import Style, render, title_of
from whyset.scheduler.notifications.notice import Notice
from whyset.serial import to_json
from whyset.store.destinations import Destination, Kind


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

SERVICES: dict[Kind, Service] = {
    "dingtalk": Service(
        _dingtalk,
        3.1,
        "errcode",
        {
            -1: _BUSY,
            310000: Refusal("Check the secret, this machine's clock, and the bot's keywords and IP list.", final=True),
            460101: _TOO_LONG,
            410100: Refusal("Too many messages: the bot is blocked for ten minutes.", wait=600),
            130101: Refusal("Too many messages: the bot is blocked for ten minutes.", wait=600),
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
        {-1: _BUSY, 40058: _TOO_LONG, 45009: _TOO_FAST, 93000: Refusal("The key in the URL is wrong.", final=True)},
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

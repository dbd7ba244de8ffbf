"""One HTTP request to a destination, and what its reply means. Nothing here lets the URL out."""

import json
import logging
import ssl
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache

import anyio
import httpx2

from whyset.scheduler.notifications.services import SERVICES, Letter, Post, Refusal, Service

_MAX_REPLY_BYTES = 64 * 1024
_MAX_WAIT_SECONDS = 3600

# httpx logs each URL, and httpcore hosts and headers. Other users of these libraries keep their logs.
_sending: ContextVar[bool] = ContextVar("sending", default=False)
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

"""Prometheus's HTTP API. A reply that may lack something is a failure, never a shorter answer."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypedDict
from urllib.parse import quote

import anyio
import httpx2
from pydantic_core import from_json

from whyset.mcp_servers.client import CONNECT_SECONDS, bearer, certificates
from whyset.mcp_servers.errors import SILENT, Kind, QueryError
from whyset.mcp_servers.prometheus.settings import PrometheusSettings

_GRACE_SECONDS = 2
_NARROW = "Add matchers, aggregate, or shorten the time range."
_RETRY = "Nothing is wrong with the query: try again shortly."


class Series(TypedDict):
    labels: dict[str, str]
    values: list[tuple[float, str]]
    """Seconds since 1970, and the value as text, which may be NaN or +Inf."""


class Prometheus:
    """Its methods raise QueryError. Times are seconds since 1970."""

    def __init__(self, http: httpx2.AsyncClient, settings: PrometheusSettings) -> None:
        self._http, self._settings = http, settings

    async def at(self, query: str, time: float) -> list[Series]:
        return _series(await self._ask("query", {"query": query, "time": f"{time:.3f}"}))

    async def between(self, query: str, start: float, end: float, step: float) -> list[Series]:
        times = {"start": f"{start:.3f}", "end": f"{end:.3f}", "step": f"{step:.3f}"}
        return _series(await self._ask("query_range", {"query": query, **times}))

    async def series(self, selector: str, start: float, end: float) -> list[dict[str, str]]:
        """From the index, so it may name one whose samples lie a little outside."""
        return list(
            await self._ask("series", {"match[]": selector, "start": f"{start:.3f}", "end": f"{end:.3f}"}) or ()
        )

    async def values(self, label: str, selector: str | None, start: float, end: float) -> list[str]:
        fields = {"start": f"{start:.3f}", "end": f"{end:.3f}"} | ({"match[]": selector} if selector else {})
        return list(await self._ask(f"label/{quote(label, safe='')}/values", fields, "GET") or ())

    async def _ask(self, path: str, fields: Mapping[str, str], method: str = "POST") -> Any:
        seconds = self._settings.query_timeout
        sent: dict[str, Any] = {"data" if method == "POST" else "params": {**fields, "timeout": f"{seconds:g}"}}
        body = bytearray()
        try:
            with anyio.fail_after(seconds + _GRACE_SECONDS):
                async with self._http.stream(method, f"api/v1/{path}", **sent) as response:
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > self._settings.max_bytes:
                            raise QueryError("limit", f"Prometheus's reply is over PROMETHEUS_MAX_BYTES. {_NARROW}")
        except TimeoutError:
            advice = "If its queries may take longer, raise PROMETHEUS_QUERY_TIMEOUT."
            raise QueryError(
                "transient", f"Prometheus did not answer within {seconds:g} s. {advice}", policy=SILENT
            ) from None
        except httpx2.HTTPError as error:
            if "SSL" in str(error):
                raise QueryError("unavailable", "TLS with Prometheus failed. Check PROMETHEUS_CA_CERT.") from None
            advice = "If it lasts, check that the server is up at PROMETHEUS_URL."
            raise QueryError("transient", f"The connection to Prometheus failed. {advice}") from None
        return _data(response.status_code, body)


@asynccontextmanager
async def connected(settings: PrometheusSettings) -> AsyncIterator[Prometheus]:
    try:
        verify = ssl.create_default_context(cafile=settings.ca_cert) if settings.ca_cert else certificates()
    except OSError:
        raise QueryError("unavailable", "PROMETHEUS_CA_CERT names no file of certificates.") from None
    failure: BaseException | None = None
    try:
        async with httpx2.AsyncClient(
            base_url=str(settings.url).rstrip("/").removesuffix("/api/v1"),
            auth=(settings.username, settings.password.get_secret_value()) if settings.username else None,
            headers=bearer(settings.token) | ({"X-Scope-OrgID": settings.org_id} if settings.org_id else {}),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            verify=verify,
        ) as http:
            yield Prometheus(http, settings)
    except* QueryError as errors:
        failure = errors
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    if failure:
        raise failure


def _data(status: int, body: bytearray) -> Any:
    try:
        reply = from_json(body)
        outcome = reply["status"]
    except (ValueError, TypeError, KeyError):
        raise _from_status(status) from None
    if outcome != "success":
        raise _from_error(status, str(reply.get("errorType")), str(reply.get("error"))[:1_000].rstrip("."))
    # Prometheus, Thanos and Mimir warn of a store that didn't answer, and VictoriaMetrics sets a flag.
    warnings = [str(each) for each in reply.get("warnings") or () if not str(each).startswith("PromQL info")]
    if warnings or reply.get("isPartial"):
        said = f": {warnings[0][:300].rstrip('.')}" if warnings else ""
        kind: Kind = "query" if said.startswith(": PromQL") else "transient"
        raise QueryError(kind, f"Prometheus gave only part of the answer{said}.")
    return reply.get("data")


def _from_error(status: int, kind: str, message: str) -> QueryError:
    said = f"Prometheus says: {message}."
    if kind == "timeout":
        return QueryError("timeout", f"{said} {_NARROW}")
    if any(sign in message for sign in ("too many samples", "exceeded", "exceeds", "limit")) and "parse" not in message:
        return QueryError("limit", f"{said} {_NARROW}")
    if status in (400, 422):
        return QueryError("query", f"{said} Correct the PromQL.")
    error = _from_status(status)
    return QueryError(error.kind, f"{said} {error}")


def _from_status(status: int) -> QueryError:
    said = f"Prometheus, or a proxy before it, answered HTTP {status}."
    if status in (408, 429) or status >= 500:
        return QueryError("transient", f"{said} {_RETRY}")
    if status in (413, 414):
        return QueryError("limit", f"{said} Send a shorter query.")
    if status in (401, 403):
        return QueryError("unavailable", f"{said} Check PROMETHEUS_TOKEN, or PROMETHEUS_USERNAME and _PASSWORD.")
    return QueryError("unavailable", f"{said} That is not its API's reply. Check PROMETHEUS_URL.")


def _series(data: Any) -> list[Series]:
    if data["resultType"] in ("scalar", "string"):
        return [{"labels": {}, "values": [data["result"]]}]
    if any("value" not in each and "values" not in each for each in data["result"] or ()):
        raise QueryError("query", "It gives histograms. Take a number from them, as histogram_quantile does.")
    return [
        {"labels": each["metric"], "values": each.get("values") or [each["value"]]} for each in data["result"] or ()
    ]

"""chDB lets one process hold a folder. While `serve` holds it, a marker in `WHYSET_HOME` leads commands to its /mcp."""

import fcntl
import json
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation
from pydantic import SecretStr

from whyset.mcp_servers.clickhouse.errors import QueryError

_MARKER = "serve.json"

# The server stops a slow query itself. This is for a server that has gone silent.
_TIMEOUT = httpx2.Timeout(600, connect=5)


@dataclass(frozen=True)
class Holder:
    url: str
    token: str = field(repr=False)
    folder: str
    database: str | None


@contextmanager
def announced(home: Path, holder: Holder) -> Iterator[None]:
    """The marker counts only while it is locked, and the lock ends with the process, however that ends."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = home / _MARKER
    with NamedTemporaryFile("w", encoding="utf-8", dir=home, prefix=_MARKER, delete=False) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(asdict(holder), file)
        file.flush()
        Path(file.name).replace(marker)
        try:
            yield
        finally:
            if marker.exists() and os.path.samestat(marker.stat(), os.fstat(file.fileno())):
                marker.unlink()


def find_holder(home: Path) -> Holder | None:
    try:
        with (home / _MARKER).open(encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Holder(**json.load(file))
    except OSError:
        pass
    return None


class Remote:
    def __init__(self, url: str, token: SecretStr | None, name: str = "The MCP server at WHYSET_MCP_URL") -> None:
        self._url, self._name = url, name
        self._headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
        self._certificates = httpx2.create_ssl_context()

    @asynccontextmanager
    async def connect(self, info: Implementation | None = None) -> AsyncIterator[Client]:
        """Raises QueryError."""
        failure: BaseException | None = None
        try:
            async with httpx2.AsyncClient(
                headers=self._headers,
                timeout=_TIMEOUT,
                verify=self._certificates,
                event_hooks={"response": [_refuse_for_good]},
            ) as http:
                transport = streamable_http_client(self._url, http_client=http, max_sse_event_size=None)
                async with Client(transport, client_info=info, validate_tool_results=False, cache=None) as client:
                    yield client
        except* QueryError as refusals:
            failure = refusals
        except* (MCPError, httpx2.HTTPError, OSError):
            failure = failure or QueryError("transient", f"{self._name} can't be reached. Run `whyset doctor`.")
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        if failure:
            raise failure


async def _refuse_for_good(response: httpx2.Response) -> None:
    """The SDK folds every HTTP status into one error, and these are not worth a retry."""
    if response.request.method == "POST" and response.status_code in (401, 403, 404, 421):
        advice = "Check WHYSET_MCP_URL (it ends in /mcp) and WHYSET_MCP_TOKEN."
        raise QueryError("unavailable", f"The MCP server answered HTTP {response.status_code}. {advice}")

"""The audit log: a record of each query, whoever asked it and however it ended."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from whyset.mcp_servers.errors import QueryError

logger = logging.getLogger(__name__)

CUT_MARK = "…[cut]"
_QUERY_BYTES, _PARAM_BYTES = 256 * 1024, 1_024


@dataclass(frozen=True)
class Caller:
    name: str  # who the transport's authentication says it is
    client: str | None  # what the MCP client calls itself: a hint, not proof
    tool: str


@dataclass(frozen=True)
class AuditRecord:
    time: str
    caller: str
    client: str | None
    tool: str
    sql: str
    params: dict[str, object]
    rows: int
    truncated: bool
    seconds: float
    outcome: str  # "ok", "cancelled", or the kind of the error
    policy: str | None


AuditSink = Callable[[AuditRecord], None]


class JsonLinesSink:
    """Appends to a file that only its owner can read."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()

    def __call__(self, record: AuditRecord) -> None:
        line = json.dumps(vars(record), ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        if not self.path.parent.is_dir():
            self.path.parent.mkdir(parents=True, exist_ok=True)
        # One write in append mode keeps several processes' lines whole. Opening each time survives log rotation.
        descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, line)
        finally:
            os.close(descriptor)


@dataclass
class Outcome:
    rows: int = 0
    truncated: bool = False


@contextmanager
def audited(sink: AuditSink, caller: Caller, query: str, params: Mapping[str, Any]) -> Iterator[Outcome]:
    began, clock = datetime.now(UTC), time.monotonic()
    outcome, ending, policy = Outcome(), "error", None
    try:
        yield outcome
        ending = "ok"
    except QueryError as error:
        ending, policy = error.kind, error.policy
        raise
    except asyncio.CancelledError:
        ending = "cancelled"
        raise
    finally:
        record = AuditRecord(
            time=began.isoformat(timespec="milliseconds"),
            caller=caller.name,
            client=caller.client,
            tool=caller.tool,
            sql=query if len(query) <= _QUERY_BYTES else cut(query, _QUERY_BYTES),
            params={name: _brief(value) for name, value in params.items()},
            rows=outcome.rows,
            truncated=outcome.truncated,
            seconds=round(time.monotonic() - clock, 4),
            outcome=ending,
            policy=policy,
        )
        try:
            sink(record)
        except OSError as error:  # A full disk must not stop a diagnosis.
            logger.error("An audit record was not written: %s", error)


def _brief(value: object) -> object:
    text = repr(value)
    return value if len(text) <= _PARAM_BYTES else cut(text, _PARAM_BYTES)


def cut(value: Any, size: int) -> str:
    """The start of a value as marked text, taking at most `size` bytes of JSON."""
    text = (value if isinstance(value, str) else to_json(value).decode())[:size]
    while text and (length := len(to_json(text + CUT_MARK))) > size:
        text = text[: min(len(text) - 1, len(text) * max(size, 0) // length)]
    return text + CUT_MARK

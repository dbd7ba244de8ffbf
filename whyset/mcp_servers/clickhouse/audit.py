"""A record of each query: who asked what, and how it ended."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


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

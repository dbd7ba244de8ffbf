"""Opening clients, on chDB or over HTTP."""

import fcntl
import logging
import math
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import clickhouse_connect
from clickhouse_connect.driver.client import Client
from clickhouse_connect.driver.exceptions import ClickHouseError
from urllib3.exceptions import HTTPError

from whyset.mcp_servers.clickhouse.errors import explain
from whyset.mcp_servers.clickhouse.settings import IN_MEMORY, ClickHouseSettings
from whyset.mcp_servers.errors import QueryError

# The driver's warnings repeat the errors that we report, and would otherwise land on stderr.
logging.getLogger("clickhouse_connect").addHandler(logging.NullHandler())

_engine_lock = threading.RLock()
_spare: Client | None = None


@contextmanager
def explained_failures() -> Iterator[None]:
    """Turn the errors of the driver and the network into QueryErrors."""

    try:
        yield
    except (ClickHouseError, HTTPError, OSError) as error:
        raise explain(str(error)) from error


def open_embedded(path: str | Path) -> Client:
    """A chDB client that may write. A process can have one folder open, and a folder one process."""
    location = str(path)
    if location != IN_MEMORY:
        location = str(Path(path).expanduser().resolve())
        _claim(Path(location))
    with _engine_lock:
        opened = _attach(location)
        if isinstance(opened, str):
            close_spare_engine()
            opened = _attach(location)
    if isinstance(opened, str):
        raise QueryError("unavailable", f"This process has chDB open at {opened}, so it can't open {location} too.")
    return opened


@contextmanager
def spare_engine() -> Iterator[Client]:
    """A chDB client for work that needs no data. It joins the engine that this process runs, if there is one."""
    global _spare
    with _engine_lock:
        location = IN_MEMORY
        while _spare is None:
            opened = _attach(location)
            if isinstance(opened, str):
                location = opened
            else:
                opened.set_client_setting("readonly", 1)
                _spare = opened
        yield _spare


def close_spare_engine() -> None:
    global _spare
    with _engine_lock:
        if _spare is not None:
            _spare.close()
            _spare = None


def open_client(settings: ClickHouseSettings) -> Client:
    """A client with all of the account's rights."""
    if settings.is_embedded:
        client = open_embedded(settings.chdb_data_path)
        client.database = settings.database
        return client

    for name in ("ca_cert", "client_cert", "client_cert_key"):
        file = getattr(settings, name)
        if file and file != "certifi" and not Path(file).is_file():
            raise QueryError("unavailable", f"CLICKHOUSE_{name.upper()} names no file.")
    with explained_failures():
        return clickhouse_connect.get_client(**_http_options(settings))


def _http_options(settings: ClickHouseSettings) -> dict[str, Any]:
    return {
        "interface": "https" if settings.secure else "http",
        "host": settings.host,
        "port": settings.port or (8443 if settings.secure else 8123),
        "username": settings.user,
        "password": settings.password.get_secret_value(),
        "database": settings.database,
        "settings": {"role": settings.role} if settings.role else {},
        "verify": settings.verify,
        "ca_cert": settings.ca_cert,
        "client_cert": settings.client_cert,
        "client_cert_key": settings.client_cert_key,
        "tls_mode": settings.tls_mode,
        "server_host_name": settings.server_host_name,
        "proxy_path": settings.proxy_path,
        "connect_timeout": settings.connect_timeout,
        "send_receive_timeout": settings.send_receive_timeout or math.ceil(settings.query_timeout) + 5,
        "client_name": "whyset",
        "autogenerate_session_id": False,
        "dedicated_pool": True,
        "query_retries": 0,  # Callers retry, knowing their own deadline.
    }


def _attach(location: str) -> Client | str:
    """A client at this location, or else the location of the engine that is in its way."""

    try:
        return clickhouse_connect.get_client(interface="chdb", path=location)
    except ClickHouseError as error:
        running = re.search(r"already initialized with path '(.*)', cannot connect", str(error))
        if running and running[1] != location:
            return running[1]
        if "Cannot lock file" in str(error):
            raise _held(location, "another process") from error
        raise QueryError("unavailable", f"chDB can't open {location}. Check CHDB_DATA_PATH. {error}") from error


def _claim(folder: Path) -> None:
    """Fail before the engine does: it would print its own complaint on stderr."""
    status = folder / "status"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with status.open("rb") as file:
            holder = re.match(rb"PID: (\d+)", file.read(64))
            process = int(holder[1]) if holder else None
            if process not in (os.getpid(), None):
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return
    except BlockingIOError:
        raise _held(str(folder), f"another process (PID {process})") from None
    except OSError as error:
        raise QueryError("unavailable", f"chDB can't use {folder}: {error.strerror}. Check CHDB_DATA_PATH.") from error


def _held(folder: str, holder: str) -> QueryError:
    return QueryError(
        "unavailable",
        f"The chDB folder {folder} is in use by {holder}. Stop the other process, use another CHDB_DATA_PATH, "
        "or point WHYSET_MCP_URL at a running whyset MCP server.",
    )

"""Runs the service: the HTTP server, and unless they are processes of their own, a worker and a beat."""

import logging
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from types import FrameType

import uvicorn
from fastapi import FastAPI

from whyset.api.app import create_app
from whyset.bootstrap import Services
from whyset.common.errors import WhysetError
from whyset.mcp_servers.clickhouse.client import Holder, announced
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.mcp_servers.clickhouse.sandbox import on_engine_thread
from whyset.mcp_servers.transport import as_url_host

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 5
_WATCH_SECONDS = 2
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(services: Services, listener: socket.socket, *, guest: str | None = None) -> None:
    """Until SIGINT or SIGTERM. With a `guest`, it prints a link that signs in to the console under that name."""
    bound, port = listener.getsockname()[:2]
    url = f"http://{as_url_host(_ANY_ADDRESS.get(bound, bound))}:{port}"
    app, scheduler = create_app(services), services.scheduler
    with ExitStack() as started:
        started.enter_context(_holding_chdb(services, f"{url}/mcp", app.state.access.local_secret))
        _make_first_token(services)
        services.store.addresses.note(
            "listener", f"http://{socket.gethostname()}:{port}" if bound in _ANY_ADDRESS else url
        )
        started.enter_context(_watching(services))
        if not scheduler.is_distributed:
            started.enter_context(scheduler.embedded())
        logger.info("Serving at %s", url, extra={"listening_on": bound, "distributed": scheduler.is_distributed})
        if guest:
            print(f"\n  Open the console: {url}/signin#token={app.state.access.sign_ins.invite(guest)}\n", flush=True)
        # Uvicorn raises the signal again once it has stopped, and the worker has yet to hand back its runs.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            _Server(app).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        config = uvicorn.Config(
            app, lifespan="on", log_config=None, access_log=False, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        super().__init__(config)
        self._app = app

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._app.state.is_stopping = True  # Event streams end, and their clients resume after the restart.
        super().handle_exit(sig, frame)


@contextmanager
def _holding_chdb(services: Services, mcp_url: str, secret: str) -> Iterator[None]:
    """From the start, so that no command takes the folder between two runs."""
    if services.data.server is None or not (data := services.data.clickhouse).is_embedded:
        yield
    elif data.chdb_folder is None:
        logger.warning("There is no telemetry. Set CLICKHOUSE_HOST, CHDB_DATA_PATH or WHYSET_MCP_URL, or try --demo.")
        yield
    else:
        folder = str(data.chdb_folder)
        with (
            closing(on_engine_thread(data, lambda: open_embedded(folder))),
            announced(services.settings.home, Holder(mcp_url, secret, folder, data.database)),
        ):
            yield


def _make_first_token(services: Services) -> None:
    """It goes to a file, and to a terminal if there is one, but never to a log."""
    tokens = services.store.tokens
    if services.settings.api_token or tokens.all():
        return
    file = services.settings.home / "first-token"
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.touch(mode=0o600)
    except OSError as error:
        raise WhysetError(f"Can't write the first token to {file}: {error.strerror}. Set WHYSET_API_TOKEN.") from None
    _, secret = tokens.create("admin", "admin", "first start")
    file.write_text(f"{secret}\n", encoding="utf-8")
    logger.warning("The first admin token is in %s. Keep it somewhere safe, and delete that file.", file)
    if sys.stdout.isatty():
        print(f"\n  Admin token: {secret}\n", flush=True)


@contextmanager
def _watching(services: Services) -> Iterator[None]:
    """Requests see the folder as it is anyway. This reports a broken edit, and drafts prose, when nobody asks."""
    stopped = threading.Event()

    def watch() -> None:
        while not stopped.wait(_WATCH_SECONDS):
            try:
                services.resolver.draft_waiting_prose()
            except Exception:
                logger.exception("The runbooks folder could not be followed")
                stopped.wait(10 * _WATCH_SECONDS)

    services.releases.sync_and_log()
    threading.Thread(target=watch, name="whyset-runbooks", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()

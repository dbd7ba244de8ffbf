"""Throwaway Redis and PostgreSQL servers on free loopback ports.

Import the fixtures into a conftest: `postgres` and `postgres_url` (an empty database for each test), `redis_server`
and `redis_url`. Benchmarks use the classes.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
import redis
import uvicorn

from whyset.mcp_servers.transport import listen


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60, ignoring=(), pause=0.02):
    """For what happens in another process or thread, and can only be polled. Returns the first true value."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
        except ignoring:
            pass
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(pause)


@contextmanager
def served(app):
    """An ASGI app on a thread. Gives its URL."""
    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", log_config=None))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def initdb_path():
    """Debian keeps it off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return str(found[-1]) if found else "initdb"


class RedisServer:
    """It saves nothing, so after `stop` and `start` it is empty."""

    def __init__(self, program="redis-server"):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._command = [program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        with redis.Redis.from_url(self.url) as client:
            wait_for(client.ping, ignoring=redis.ConnectionError)
        return self

    def stop(self, *_):
        self._process.kill()
        self._process.wait()

    __enter__, __exit__ = start, stop


class PostgresServer:
    def __init__(self, initdb=None, durable=False):
        self.port = free_port()
        self._programs = Path(shutil.which(initdb or initdb_path())).resolve().parent
        self._durable = durable

    def __enter__(self):
        # PostgreSQL won't run as root, and another user can't enter pytest's folders.
        self._folder = tempfile.mkdtemp(prefix="whyset-postgres-")
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self._folder, user)
        options = {"user": user, "cwd": self._folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        initdb = [self._programs / "initdb", "-D", "data", "-U", "whyset", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--no-locale"], check=True, **options)
        server = [self._programs / "postgres", "-D", "data", "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self._process = subprocess.Popen([*server, *([] if self._durable else ["-F"])], **options)
        wait_for(lambda: self._connect().close() is None, ignoring=psycopg.OperationalError)
        return self

    def __exit__(self, *_):
        self._process.send_signal(subprocess.signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{uuid4().hex}"
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _connect(self):
        return psycopg.connect(self._url("postgres"), autocommit=True)

    def _url(self, database):
        return f"postgresql://whyset@127.0.0.1:{self.port}/{database}"


@pytest.fixture(scope="session")
def postgres(program):
    with PostgresServer(program(initdb_path())) as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture
def redis_server(program):
    with RedisServer(program("redis-server")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url

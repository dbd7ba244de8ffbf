"""Older ClickHouse engines from chDB's wheels, each in a process of its own on loopback.

    python -m tests.support.old_engines CHDB_FOLDER COMMAND...

runs the command with CLICKHOUSE_HOST and the rest pointing at the engine. The library in chdb 2.0.4 holds the whole
server, so that one is real. The others stand behind the HTTP front.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from tests.support.clickhouse_http import PASSWORD, ClickHouseFront
from tests.support.services import free_port, wait_for

WITH_A_SERVER = "chdb-2.0.4"
_WITHOUT_CONNECTIONS = ("chdb-0.8.0", "chdb-1.4.1")
ROOT = Path(__file__).parents[2]
_CONFIG = """<clickhouse>
    <listen_host>127.0.0.1</listen_host><http_port>{http}</http_port><tcp_port>{tcp}</tcp_port>
    <path>data/</path><users_config>users.xml</users_config><user_files_path>{files}</user_files_path>
    <logger><level>warning</level><log>server.log</log></logger>
    {more}
</clickhouse>"""
_USERS = f"""<clickhouse>
    <profiles><default/></profiles><quotas><default/></quotas>
    <users><default><password>{PASSWORD}</password><networks><ip>127.0.0.1</ip></networks></default></users>
</clickhouse>"""
_STAND_IN = "import sys; from tests.support.old_engines import stand_in; stand_in(*sys.argv[1:])"


@contextmanager
def running(engine, folder, http, tcp, config="", **environment):
    """Yields the process once it listens. `config` is more XML for it. A real server also reads users.d."""
    files = tempfile.gettempdir()
    (folder / "server.xml").write_text(_CONFIG.format(http=http, tcp=tcp, files=files, more=config))
    (folder / "config.xml").write_text(f"<clickhouse>{config}</clickhouse>")  # chDB looks for this name.
    (folder / "users.xml").write_text(_USERS)
    stand_in = [sys.executable, "-c", _STAND_IN, engine, str(http)]
    with subprocess.Popen(
        _old_chdb(engine, "serve") if engine.name == WITH_A_SERVER else stand_in,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": f"{engine}:{ROOT}", "CLICKHOUSE_WATCHDOG_ENABLE": "0"} | environment,
        stdin=subprocess.DEVNULL,
    ) as process:
        try:
            wait_for(lambda: process.poll() is not None or _listens(http))
            assert process.poll() is None, f"{engine.name} ended as it started"
            yield process
        finally:
            process.kill()


def _old_chdb(engine, task):
    return [sys.executable, "-m", "tests.support.old_chdb", *engine.glob("chdb/_chdb*.so"), task]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stand_in(engine, port):
    connect = None
    if Path(engine).name in _WITHOUT_CONNECTIONS:
        worker = subprocess.Popen(_old_chdb(Path(engine), "answer"), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        connect = partial(OneShot, worker, takes_params=Path(engine).name != "chdb-0.8.0")
    with ClickHouseFront(Path("data").absolute(), port=int(port), connect=connect):
        threading.Event().wait()


def _literal(text):
    return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"


class OneShot:
    """A connection for the front, to a chDB that has none. Each query gets a process, and they take turns."""

    _lock = threading.Lock()

    def __init__(self, worker, _path, *, takes_params):
        self._worker, self._takes_params, self._before = worker, takes_params, []

    def query(self, sql, form="TabSeparated", params=None):
        if sql.startswith(("USE ", "SET ")):
            return self._before.append(sql)
        # A Memory table would lose its rows with the process.
        script = self._script(sql.replace("ENGINE = Memory", "ENGINE = Log"), params or {})
        with self._lock:
            os.write(self._worker.stdin.fileno(), json.dumps([script, form]).encode() + b"\n")
            status = int(self._worker.stdout.readline())
            reply, error = Path("out").read_bytes(), Path("err").read_text(errors="replace")
        if status or "Code: " in error:
            raise RuntimeError(error)
        return SimpleNamespace(bytes=lambda: reply)

    def send_query(self, sql, form, params):
        yield self.query(sql, form, params)

    def close(self):
        pass

    def _script(self, sql, params):
        def value(found):
            text, kind = params[found[1]], found[2]
            written = "NULL" if text == r"\N" else f"'{text}'" if kind == "String" else _literal(text)
            return f"`{text}`" if kind == "Identifier" else f"_CAST({written}, {_literal(kind)})"

        if params and not self._takes_params:
            sql, params = re.sub(r"\{(\w+):([^{}]+)\}", value, sql), {}
        given = [f"SET param_{name} = {_literal(text)}" for name, text in params.items()]
        return ";\n".join([*given, *self._before, sql]).replace("\0", r"\0")


if __name__ == "__main__":
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, running(Path(sys.argv[1]), Path(folder), port, free_port()):
        server = {"HOST": "127.0.0.1", "PORT": str(port), "SECURE": "false", "USER": "default", "PASSWORD": PASSWORD}
        sys.exit(subprocess.call(sys.argv[2:], env=os.environ | {f"CLICKHOUSE_{k}": v for k, v in server.items()}))

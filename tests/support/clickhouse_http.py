"""ClickHouse's HTTP interface in front of chDB, so that the real driver can be tested without a server.

    with ClickHouseFront(chdb_path) as front:
        settings = ClickHouseSettings(**front.settings("readonly1"))

The engine itself enforces `readonly` and the limits. The front adds what chDB lacks: accounts, query ids, bounds
on settings, and errors sent the way a server sends them.
"""

import base64
import email
import email.policy
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb

PASSWORD = "front-s3cret"
NOT_SETTINGS = {
    *("query", "database", "query_id", "session_id", "role", "wait_end_of_query", "client_protocol_version"),
    *("buffer_size", "quota_key", "default_format"),
}
MAX_FIELD_BYTES = 128 * 1024  # http_max_field_value_size
BUFFER_BYTES = 1024 * 1024  # A server holds back this much, so an early error still gets its own status.


@dataclass(frozen=True)
class Account:
    profile: dict = field(default_factory=dict)
    maximums: dict = field(default_factory=dict)


ACCOUNTS = {
    "default": Account(),
    "readonly0": Account(),
    "readonly1": Account({"readonly": 1}),
    "readonly2": Account({"readonly": 2}),
}


@dataclass(frozen=True)
class Received:
    user: str
    sql: str
    fields: dict
    client_port: int


class ClickHouseFront(ThreadingHTTPServer):
    """Listens on a free local port. `received` logs each query; a status put in `failures` answers the next one."""

    def __init__(self, chdb_path, accounts=None, tls=None, port=0, connect=None):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.chdb_path = str(chdb_path)
        self.connect = connect or chdb.connect
        self.accounts = ACCOUNTS | (accounts or {})
        self.received = []
        self.shows_processes = True
        self.failures = []
        self.lacking = ()  # columns of system.tables, as on an older engine

    def settings(self, user="readonly0"):
        """Arguments for ClickHouseSettings."""
        return {"host": "127.0.0.1", "port": self.server_port, "secure": False, "user": user, "password": PASSWORD}

    def environment(self, user="readonly0"):
        return {f"CLICKHOUSE_{name.upper()}": str(value) for name, value in self.settings(user).items()}

    def __enter__(self):
        self._engine = self.connect(self.chdb_path)  # Keeps the engine up between requests.
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self._engine.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self._reply(200, b"Ok.\n")

    def do_POST(self):
        fields = self._fields()
        user, _, password = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode().partition(":")
        sql = fields.get("query", "")
        self.server.received.append(Received(user, sql, fields, self.client_address[1]))
        if self.server.failures:
            return self._reply(self.server.failures.pop(0), b"<html>The proxy is sorry.</html>")
        account = self.server.accounts.get(user)
        if account is None or password != PASSWORD:
            return self._fail(f"Code: 516. DB::Exception: {user}: Authentication failed. (AUTHENTICATION_FAILED)", 403)
        if any(len(value.encode()) > MAX_FIELD_BYTES for name, value in fields.items() if name.startswith("param_")):
            return self._fail("Code: 1000. DB::Exception: HTML Form Exception: Field value too long.")
        if sql.startswith("KILL") and not self.server.shows_processes:
            return self._fail(f"Code: 497. DB::Exception: {user}: Not enough privileges. (ACCESS_DENIED)")
        engine = self.server.connect(self.server.chdb_path)
        try:
            if fields.get("replace_running_query") == "1":
                engine.query(f"KILL QUERY WHERE Settings['log_comment'] = '{fields['query_id']}' ASYNC")
            self._prepare(engine, account, fields)
            self._send(self._run(engine, sql, fields))
        except RuntimeError as error:
            self._fail(str(error))
        finally:
            engine.close()
        return None

    def _fields(self):
        fields = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind = self.headers.get("Content-Type", "")
        if not kind.startswith("multipart/"):
            return fields | {"query": fields.get("query", "") + body.decode()}
        form = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
        for part in form.iter_parts():
            fields[part.get_param("name", header="content-disposition")] = part.get_payload(decode=True).decode()
        return fields

    def _prepare(self, engine, account, fields):
        asked = {name: value for name, value in fields.items() if name not in NOT_SETTINGS and name[:6] != "param_"}
        for name, most in account.maximums.items():
            if float(asked.get(name, 0)) > most:
                raise RuntimeError(f"Code: 452. DB::Exception: Setting {name} shouldn't be greater than {most}.")
        if "database" in fields:
            engine.query(f"USE `{fields['database']}`")
        for changes in ({"log_comment": fields.get("query_id", "")} | account.profile, asked):
            if changes:
                engine.query("SET " + ", ".join(f"{name} = '{value}'" for name, value in changes.items()))

    def _run(self, engine, sql, fields):
        sql = re.sub(r"^KILL QUERY WHERE query_id", "KILL QUERY WHERE Settings['log_comment']", sql)
        if lacking := ", ".join(self.server.lacking):
            sql = sql.replace("FROM system.tables", f"FROM (SELECT * EXCEPT ({lacking}) FROM system.tables)")
        params = {name[6:]: value for name, value in fields.items() if name.startswith("param_")}
        if "\n FORMAT Native" in sql and re.match(r"\s*(SELECT|WITH)\b", sql, re.IGNORECASE):
            stream = engine.send_query(sql, "Native", params=params)
            try:
                for chunk in stream:
                    yield chunk.bytes()
            finally:
                stream.close()
        else:
            yield engine.query(sql, "TabSeparated", params=params).bytes()

    def _send(self, chunks):
        held = b""
        for chunk in chunks:
            held += chunk
            if len(held) > BUFFER_BYTES:
                break
        else:
            return self._reply(200, held)
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("X-ClickHouse-Exception-Tag", "sixteenlettertag")
        self.end_headers()
        try:
            self._chunk(held)
            for chunk in filter(None, chunks):
                self._chunk(chunk)
            self._chunk(b"")
        except RuntimeError as error:
            # Too late for a status: the error follows the rows, and the last chunk never comes.
            text = f"{error}\n".encode()
            self._chunk(
                b"\r\n__exception__\r\nsixteenlettertag\r\n%b%d sixteenlettertag\r\n__exception__\r\n"
                % (text, len(text))
            )
            self.close_connection = True
        finally:
            chunks.close()
        return None

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def _fail(self, message, status=500):
        code = re.search(r"Code: (\d+)", message)
        self._reply(status, message.encode(), {"X-ClickHouse-Exception-Code": code[1] if code else "1001"})

    def _reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anyio
import pytest

from whyset.bootstrap import Services
from whyset.mcp_servers.errors import QueryError


@pytest.mark.parametrize(("mcp_token", "sent"), [("", None), ("for-mcp", "Bearer for-mcp")])
def test_an_mcp_server_never_gets_the_admin_token(monkeypatch, mcp_token, sent):
    seen = set()

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.add(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("WHYSET_MCP_URL", f"http://127.0.0.1:{server.server_port}/mcp")
        monkeypatch.setenv("WHYSET_API_TOKEN", "admin")
        monkeypatch.setenv("WHYSET_MCP_TOKEN", mcp_token)
        with Services() as services, pytest.raises(QueryError, match="WHYSET_MCP_TOKEN"):
            anyio.run(services.source.query, "SELECT 1", {})
        server.shutdown()
    assert seen == {sent}

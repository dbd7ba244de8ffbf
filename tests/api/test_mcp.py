import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from pydantic import SecretStr
from starlette.testclient import TestClient

from tests.support.telemetry import END, START, VERDICTS
from whyset.api.app import create_app
from whyset.bootstrap import Services


def call(client, tool, **arguments):
    """With a real MCP client, under the client's token."""

    async def ask():
        headers = {"Authorization": client.headers["authorization"]}
        async with (
            httpx2.AsyncClient(transport=httpx2.ASGITransport(client.app), headers=headers) as http,
            Client(streamable_http_client("http://testserver/mcp", http_client=http)) as mcp,
        ):
            return await mcp.call_tool(tool, arguments)

    return client.portal.call(ask)


def test_an_operator_queries_and_diagnoses_and_is_named_in_the_audit(client_for, services):
    li = client_for("operator", "li")
    assert json.loads(call(li, "run_query", query="SELECT count() FROM pops").content[0].text)["rows"] == [[5]]
    audit = (services.settings.home / "audit.jsonl").read_text(encoding="utf-8").splitlines()
    assert [(each["caller"], each["sql"]) for each in map(json.loads, audit)] == [("li", "SELECT count() FROM pops")]
    verdicts = call(li, "diagnose", runbook="drop", start=START, end=END).structured_content["verdicts"]
    assert {key: verdict["causes"] for key, verdict in verdicts.items()} == VERDICTS
    assert li.get("/api/v1/runs/last").json()["actor"] == "li"


def test_a_viewer_reads_but_runs_no_sql(viewer, database):
    assert database in call(viewer, "list_databases").content[0].text
    assert call(viewer, "list_runbooks").structured_content["runbooks"][0]["name"] == "drop"
    for tool in ("run_query", "run_select_query", "run_tag_query", "run_tag", "diagnose"):
        assert call(viewer, tool, query="SELECT 1").structured_content["error"]["policy"] == "role"


def test_a_tool_error_shows_no_folder_of_the_server(operator, runbooks):
    (runbooks / "bad.md").write_text("---\nname: [bad\n---\n", encoding="utf-8")
    text = call(operator, "diagnose", runbook="bad").content[0].text
    assert ("bad.md:" in text, str(runbooks) in text) == (True, False)


def test_another_mcp_server_never_gets_the_admin_token_and_its_refusal_is_named(services, scheduler):
    sent = []

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            sent.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Refusing) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        given = {"mcp_url": f"http://127.0.0.1:{other.server_port}/mcp", "api_token": SecretStr("the-admins")}
        with (
            Services(services.settings.model_copy(update=given)) as relaying,
            TestClient(create_app(relaying), headers={"Authorization": "Bearer the-admins"}) as admin,
        ):
            text = call(admin, "list_databases").content[0].text
        other.shutdown()
    assert (set(sent), "HTTP 401" in text, "WHYSET_MCP_TOKEN" in text) == ({None}, True, True)


def test_a_page_of_another_origin_is_refused(operator):
    assert operator.post("/mcp", json={}, headers={"Origin": "http://other.example"}).status_code == 403

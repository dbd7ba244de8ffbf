"""An MCP server that takes a call and never answers."""

import socket

from starlette.testclient import TestClient

from tests.support.telemetry import END, START, runbook_text
from whyset.api.app import create_app
from whyset.bootstrap import Services
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for


def test_it_holds_a_worker_for_one_deadline_and_shows_in_the_health(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("WHYSET_MCP_URL", f"http://127.0.0.1:{mute.getsockname()[1]}/mcp")
        monkeypatch.setenv("WHYSET_MCP_TIMEOUT", "0.5")
        monkeypatch.setenv("WHYSET_OUTAGE_RETRIES", "0")
        with Services() as services:
            compiled = compile_runbook(parse_runbook(runbook_text()))
            run = services.runs.submit(compiled, request_for(compiled.runbook, START, END))
            services.scheduler.worker().work()
            assert "did not answer within 0.5 s" in services.store.runs.result(run.id).message
            assert sum(step.data.get("failed", False) for step in services.store.runs.steps(run.id)) == 1
            assert TestClient(create_app(services)).get("/health").json()["status"] == "degraded"

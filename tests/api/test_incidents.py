"""Incidents, searches and reports by each way in."""

import json

import anyio
import pytest
from mcp import Client

from tests.support.chat_mocks import ChatMock
from tests.support.services import wait_for
from tests.support.telemetry import END, VERDICTS
from whyset.mcp_servers.clickhouse.server import ClickHouseServer
from whyset.mcp_servers.diagnosis.tools import add_diagnosis_tools

PERIOD = {"start": "2026-03-01T07:15:00Z", "end": END}


@pytest.fixture
def opened(operator, scheduler):
    operator.post("/api/v1/alerts", json={"runbook": "drop", "keys": list(VERDICTS), "starts_at": END})
    scheduler.worker().work()
    return operator.get("/api/v1/incidents", params={"cause": "packet loss"}).json()["items"][0]


def test_a_viewer_reads_and_only_an_operator_acts(opened, viewer, operator):
    address = f"/api/v1/incidents/{opened['id'][:8]}"
    assert (opened["keys"], opened["state"]) == (["fj-1", "fj-2"], "open")
    assert [viewer.post(f"{address}/{verb}").status_code for verb in ("take", "close")] == [403, 403]
    assert operator.post(f"{address}/take").json()["taken_by"] == "operator"
    operator.post(f"{address}/correct", json={"cause": "Fibre cut", "note": "Seen by the carrier"}).raise_for_status()
    assert {each["key"] for each in viewer.get("/api/v1/keys").json()["items"] if each["correction"]} == {
        "fj-1",
        "fj-2",
    }
    assert "→ Fibre cut, says operator" in viewer.get("/api/v1/runs/last/report?format=markdown").text
    assert [operator.post(f"{address}/close").status_code for _ in range(2)] == [200, 409]
    assert [each["kind"] for each in viewer.get(address).json()["history"]] == [
        "opened",
        "taken",
        "corrected",
        "closed",
    ]
    for query, status in (("/nonesuch", 404), ("?after=x", 422), ("?since=soon", 422), ("?state=new", 422)):
        assert viewer.get(f"/api/v1/incidents{query}").status_code == status


def test_a_period_is_searched_unless_a_window_spans_it(operator, scheduler):
    runs = [
        operator.post("/api/v1/runs", json={"runbook": "drop", **PERIOD, **more}).json()
        for more in ({}, {"window": "1h"})
    ]
    scheduler.worker().work()
    searched, whole = (operator.get(f"/api/v1/runs/{run['id']}").json()["result"] for run in runs)
    assert {each["start"] for each in searched["incidents"]} == {"2026-03-01T07:52:30Z"}
    assert (searched["search"]["windows"], whole["search"]) == (7, None)


@pytest.mark.parametrize(("language", "word"), [("en", "Still open"), ("zh", "未结束的事件")])
def test_a_report_is_kept_and_holds_users_text_as_text(opened, operator, viewer, language, word):
    operator.post(f"/api/v1/incidents/{opened['id']}/note", json={"note": "<script>alert(1)</script>"})
    address = operator.post("/api/v1/reports", json=PERIOD).headers["location"]
    page, markdown = (
        viewer.get(address, params={"format": each, "language": language}).text for each in ("html", "markdown")
    )
    assert word in page
    assert word in markdown
    assert "&lt;script&gt;" in page
    assert "<script" not in page + markdown.replace("\\<", "")
    assert [each["incidents"] for each in viewer.get("/api/v1/reports").json()["items"]] == [4]


def test_with_no_search_what_nobody_watched_is_unknown(operator):
    report = operator.post("/api/v1/reports", json=PERIOD | {"search": False}).json()
    assert (report["incidents"], [(each["start"], each["end"]) for each in report["unknown"]]) == (
        [],
        [(*PERIOD.values(),)],
    )


def test_a_link_needs_no_setting_and_no_viewer_can_redirect_it(admin, operator, anonymous, services, working):
    with ChatMock("webhook") as hook:
        body = {"name": "hook", "kind": "webhook", "url": hook.url, "secret": hook.secret}
        admin.post("/api/v1/destinations", json=body, headers={"Host": "whyset.example:8000"}).raise_for_status()
        _, secret = services.store.tokens.create("guest", "viewer", "test")
        anonymous.post("/signin", json={"token": secret}, headers={"Origin": "https://other.example"})
        operator.post("/api/v1/alerts", json={"runbook": "drop", "keys": ["fj-1"], "starts_at": END})
        sent = wait_for(lambda: hook.messages)[0].payload
    assert sent["link"] == f"http://whyset.example:8000/incidents/{sent['incident']}"


def test_mcp_lists_and_answers(opened, services):
    server = ClickHouseServer(services.data.clickhouse, lambda record: None)
    add_diagnosis_tools(server, services)

    async def call(name, **arguments):
        async with Client(server) as client:
            return (await client.call_tool(name, arguments)).structured_content

    async def use():
        assert [each["id"] for each in (await call("list_incidents", key="fj-1"))["items"]] == [opened["id"]]
        assert (await call("get_incident", incident=opened["id"]))["history"][0]["kind"] == "opened"
        assert (await call("list_runs"))["items"][0]["trigger"] == "alert"
        assert len((await call("list_alerts", limit=3))["items"]) == 3
        assert (await call("diagnose", runbook="drop", **PERIOD))["search"]["alerting"] == 2
        reply = await call("ask", question="What happened yesterday?", now="2026-03-02T09:00:00Z")
        assert all(word in reply["answer"] for word in ("Timeline", "Packet loss", "Unknown stretches"))

    anyio.run(use)


def test_the_commands(opened, whyset, chdb_path, database, monkeypatch):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database)
    assert len(json.loads(whyset("incidents", "--state", "open", "--json").out)["items"]) == 4
    assert "Rerouted" in whyset("incidents", "note", opened["id"], "Rerouted").out
    assert whyset("incidents", "split", opened["id"], "gd-1").code == 2
    report = whyset("report", "--start", PERIOD["start"], "--end", END, "--format", "markdown").out
    assert "4 incidents; 4 still open. No rule explained 1 (25%)." in report
    assert "Rerouted" in report

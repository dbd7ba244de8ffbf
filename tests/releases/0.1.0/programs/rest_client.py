"""Follows docs/api.md, schedules-and-alerts.md, notifications.md and questions.md of 0.1.0."""

import json
import socket
import subprocess
import time
from contextlib import suppress

import httpx2

WINDOW = {"start": "2026-03-01T08:00:00Z", "end": "2026-03-01T08:10:00Z"}


def use(client):
    def call(method, path, status=200, **body):
        reply = client.request(method, f"/api/v1/{path}", json=body or None)
        assert reply.status_code == status, f"{method} {path}: {reply.text}"
        return reply.json()

    def ended(run):
        events = client.get(f"/api/v1/runs/{run}/events").text
        assert "event: step" in events
        return json.loads(events.partition("event: end")[2].partition("data: ")[2].splitlines()[0])

    assert call("GET", "me").items() >= {"name": "li", "role": "admin"}.items()
    run = ended(call("POST", "runs", 202, runbook="drop", where={"isp": "移动"}, **WINDOW)["id"])
    assert (run["state"], run["result"]["verdicts"]["fj-1"]["causes"]) == ("done", ["Packet loss"])
    page = call("GET", "runs?runbook=drop&state=done&limit=1")
    assert ([each["id"] for each in page["items"]], page["next"]) == ([run["id"]], None)
    assert "Packet loss" in client.get("/api/v1/runs/last/report?format=markdown").text
    assert "Packet loss" in str(call("GET", "runs/last/explain?key=fj-1"))
    call("POST", "runs/last/judgements", 201, key="gd-1", causes=["Power cut"], note="The site said so.")
    call("POST", "runs/last/cancel", 409)
    assert ended(call("POST", "runs/last/rerun", 202)["id"])["result"]["verdicts"] == run["result"]["verdicts"]
    assert call("POST", "runs", 422, runbook="drop", windw="5m").keys() >= {"error", "fields", "problems"}

    live = call("GET", "runbooks/drop")
    edit = {"text": live["text"].replace("window: 10m", "window: 20m"), "expected_version": live["version"]}
    call("PUT", "runbooks/drop", **edit)
    call("PUT", "runbooks/drop", 409, **edit | {"text": live["text"]})
    call("POST", "runbooks/drop/rollback", to=live["version"])
    assert call("GET", "runbooks/drop")["version"] == live["version"]
    assert not call("POST", "plan", runbook="drop", rules="∩ Los → x")["ok"]

    schedule = call("POST", "schedules", 201, runbook="drop", cron="0 0 29 2 *", delay="2m")
    assert call("PATCH", f"schedules/{schedule['id']}", enabled=False)["health"]["state"] == "paused"
    labels = {"alertname": "TrafficDrop", "severity": "page", "pop": "fj-2"}
    (alerted,) = call("POST", "alerts", 202, alerts=[{"labels": labels, "startsAt": WINDOW["end"]}])["runs"]
    assert list(ended(alerted)["result"]["verdicts"]) == ["fj-2"]
    call("POST", "silences", 201, runbook="drop", keys=["fj-2"], duration="2h")
    for path in ("alerts", "audit", "deliveries", "keys", "threads", "tokens", "destinations"):
        assert isinstance(call("GET", path)["items"], list)

    reply = client.post("/", json={"question": "why did traffic drop in 福建?", "now": WINDOW["end"]}).json()
    assert (reply["kind"], set(reply["result"]["verdicts"])) == ("diagnosis", {"fj-1", "fj-2"})
    assert "whyset_" in client.get("/metrics").text


token = subprocess.check_output(["whyset", "token", "create", "li", "--role", "admin"], text=True).strip()
with socket.create_server(("127.0.0.1", 0)) as free:
    port = free.getsockname()[1]
options = {"base_url": f"http://127.0.0.1:{port}", "headers": {"Authorization": f"Bearer {token}"}}
with (
    subprocess.Popen(["whyset", "serve", "--port", str(port)]) as serve,
    httpx2.Client(**options, timeout=60, trust_env=False) as client,
):
    try:
        while serve.poll() is None:
            with suppress(httpx2.ConnectError):
                client.get("/health")
                break
            time.sleep(0.1)
        use(client)
    finally:
        serve.terminate()

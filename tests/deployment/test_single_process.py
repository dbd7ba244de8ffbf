import json
import signal
import time

from tests.support.services import wait_for
from tests.support.telemetry import END, START, TAGS, VERDICTS, runbook_text
from whyset.mcp_servers.clickhouse.client import find_holder

RUN = {"runbook": "drop", "start": START, "end": END}


def causes(result):
    return {key: verdict["causes"] for key, verdict in result["verdicts"].items()}


def test_one_process_lends_its_data_and_finishes_a_run_that_kill_9_cut_short(
    launch, connect, telemetry, whyset, tmp_path
):
    home, slow = tmp_path / "home", f"{TAGS['Upgrade']} AND sleep(2) = 0"
    (tmp_path / "runbooks").mkdir()
    (tmp_path / "runbooks/drop.md").write_text(runbook_text(), encoding="utf-8")
    first = launch("serve", "--port", "0", **telemetry)
    assert first.url().startswith("http://127.0.0.1:")
    token = (home / "first-token").read_text().strip()
    assert {(home / name).stat().st_mode & 0o777 for name in ("first-token", "serve.json")} == {0o600}
    client = connect(first, token)

    code, result = whyset("diagnose", "drop", "--start", START, "--end", END)
    assert (code, causes(result)) == (0, VERDICTS)

    (tmp_path / "runbooks/drop.md").write_text(runbook_text(Upgrade=slow), encoding="utf-8")
    (home / "audit.jsonl").unlink()
    run = client.post("/api/v1/runs", json=RUN).json()["id"]
    with client.stream("GET", f"/api/v1/runs/{run}/events") as events:
        steps = (json.loads(line[6:]) for line in events.iter_lines() if line.startswith("data: "))
        seen = next(step for step in steps if "Upgrade" in step["subtask"])
        first.kill()
    assert (home / "serve.json").exists()
    assert find_holder(home) is None

    second = launch("serve", "--port", "0", **telemetry)
    client = connect(second, token)
    resumed = client.get(f"/api/v1/runs/{run}/events", headers={"Last-Event-ID": str(seen["number"])}).text
    assert f"id: {seen['number'] + 1}\n" in resumed
    assert causes(client.get(f"/api/v1/runs/{run}").json()["result"]) == VERDICTS
    assert (home / "audit.jsonl").read_text(encoding="utf-8").count("traffic < 70") == 1
    assert len(client.get("/api/v1/tokens").json()["items"]) == 1

    wait_for(lambda: whyset("doctor", "--only", "workers")[1]["checks"][0]["state"] == "ok")
    second.popen.send_signal(signal.SIGTERM)
    assert second.popen.wait(60) == 0
    assert not (home / "serve.json").exists()
    assert token not in first.output + second.output
    assert {json.loads(line)["level"] for line in second.output.splitlines()} == {"info"}


def test_the_demo_serves_a_storm_now_and_stays_fresh_whatever_the_settings_name(launch, connect):
    elsewhere = {"CHDB_DATA_PATH": "elsewhere", "WHYSET_RUNBOOKS": "elsewhere", "WHYSET_DATABASE_URL": "nonsense"}
    client = connect(launch("serve", "--demo", "--port", "0", WHYSET_API_TOKEN="given", **elsewhere), "given")

    def result(**window):
        run = client.post("/api/v1/runs", json={"runbook": "pop-error-spike", **window}).json()["id"]
        client.get(f"/api/v1/runs/{run}/events")
        return client.get(f"/api/v1/runs/{run}").json()["result"]

    now = result()
    assert (now["status"], now["check"]["ok"], len(now["causes"]) > 3) == ("diagnosed", True, True)
    ahead = result(start="now", end=int(time.time()) + 6 * 3600, window="7h")
    assert (ahead["status"] in ("normal", "diagnosed"), "ends in the future" in ahead["warnings"][-1]) == (True, True)

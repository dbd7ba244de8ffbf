"""A team's whole job, on tables that are not the demo's."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.chat_mocks import ChatMock
from tests.support.command import spawn
from tests.support.services import free_port, wait_for

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
LAST_MINUTE = "FROM video.stalls WHERE min = toUnixTimestamp({end:DateTime('UTC')}) - 60"
STALLS = f"""\
---
name: video-stalls
description: Why viewers of a CDN stall. 视频卡顿的原因。
key: cdn
window: 5m
timezone: Asia/Shanghai
dimensions: SELECT DISTINCT cdn FROM video.stalls
alerts: [{{alertname: VideoStalls}}]
---
## Tags
### Stalling
```sql
SELECT cdn {LAST_MINUTE} GROUP BY cdn HAVING sum(value) > 0.03 * sum(cnt) AND sum(cnt) > 100
```
### Direct
```sql
SELECT cdn {LAST_MINUTE} AND p2p = 0 GROUP BY cdn HAVING sum(value) > 0.05 * sum(cnt)
```
### Peers
```sql
SELECT cdn {LAST_MINUTE} AND p2p = 1 GROUP BY cdn HAVING sum(value) > 0.05 * sum(cnt)
```
## Rules
A: every cdn in Direct → Vendor fault
B: every cdn in Peers - Direct → P2P fault
C: otherwise → Needs manual review
"""
# The end of an incident that the data's authors put down to cdn 5.
END = "2020-06-03T07:58:00+08:00"


def test_the_tutorial_runs_as_written_and_prints_what_it_says(program, monkeypatch):
    program("curl")
    program("prometheus")
    monkeypatch.delenv("WHYSET_HOME")
    blocks = re.findall(r"(?ms)^(`{3,})(sh|text)\n(.*?)^\1$", TUTORIAL.read_text(encoding="utf-8"))
    script = "".join(text for _, language, text in blocks if language == "sh")
    ports = {"8000": str(free_port()), "9099": str(free_port()), "9091": str(free_port())}
    script = re.sub("|".join(ports), lambda port: ports[port[0]], script)
    settings = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
    with Path("output").open("wb") as log:
        shell = subprocess.Popen(
            ["bash", "-ec", script], env=os.environ | settings, stdout=log, stderr=log, start_new_session=True
        )
    try:
        code = shell.wait(280)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    rest = output = Path("output").read_text(encoding="utf-8")
    assert code == 0, output
    for line in (line for _, language, text in blocks if language == "text" for line in text.splitlines()):
        assert line in rest, output
        rest = rest.partition(line)[2]
    assert "warning" not in output


@pytest.mark.shared
def test_real_video_stalls_go_from_csv_to_an_approved_change(shared, launch, connect, whyset, monkeypatch):
    monkeypatch.setenv("WHYSET_API_TOKEN", token := "a-token-for-this-test-only")
    files = sorted((shared / "data/localize/video-stalls").glob("*.csv"))
    monkeypatch.setenv("CHDB_DATA_PATH", "data")
    rows = sum(len(file.read_bytes().splitlines()) - 1 for file in files)
    assert f"Loaded {rows:,} rows" in spawn("load", "video.stalls", *files).out
    assert spawn("init", "video-stalls", "--table", "video.stalls", "--key", "cdn").code == 0
    Path("runbooks/video-stalls.md").write_text(STALLS, encoding="utf-8")
    example = {"name": "peers", "facts": {"Stalling": [5], "Peers": [5]}, "verdicts": {5: ["P2P fault"]}}
    Path("runbooks/video-stalls.test.yaml").write_text(json.dumps({"tests": [example]}))
    assert whyset("test")[0] == 0

    client = connect(launch("serve", "--port", "0"), token)
    with ChatMock("dingtalk") as chat:
        destination = {"name": "on-call", "kind": "dingtalk", "url": chat.url, "secret": chat.secret}
        client.post("/api/v1/destinations", json=destination).raise_for_status()
        alert = {"labels": {"alertname": "VideoStalls", "cdn": "5"}, "starts_at": END}
        client.post("/api/v1/alerts", json=alert).raise_for_status()
        assert re.search(r"(?s)Vendor fault.*cdn.*5", wait_for(lambda: chat.texts)[0])
    schedule = client.post("/api/v1/schedules", json={"runbook": "video-stalls", "cron": "@yearly"})
    assert len(schedule.json()["next_times"]) == 5

    for question in ("why is cdn 5 stalling?", "cdn 5 为什么卡顿？"):
        verdicts = whyset("ask", question, "--now", END)[1]["result"]["verdicts"]
        assert {key: each["causes"] for key, each in verdicts.items()} == {"5": ["Vendor fault"]}

    whyset("diagnose", "video-stalls", "--end", END)
    Path("edited.md").write_text(STALLS.replace("in Direct →", "in Direct ∩ Peers →"), encoding="utf-8")
    code, backtest = whyset("backtest", "edited.md")
    assert (code, backtest["windows"], {each["key"] for each in backtest["changes"]}) == (1, 1, {"3", "7"})
    approved = whyset("approve", "edited.md")[1]["version"]
    run = client.post("/api/v1/runs", json={"runbook": "video-stalls", "end": END}).json()
    assert run["version"] == approved == backtest["new"]["version"]

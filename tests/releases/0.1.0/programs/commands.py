"""Follows docs/commands.md, versions.md and questions.md of 0.1.0."""

import csv
import json
import subprocess
from pathlib import Path

WINDOW = "--start", "2026-03-01T08:00:00Z", "--end", "2026-03-01T08:10:00Z"


def whyset(*arguments, code=0):
    done = subprocess.run(["whyset", *arguments], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


result = whyset("diagnose", "drop", *WINDOW, "--where", "province=福建", "--exclude", "pop=fj-1", "--json")
assert result.keys() >= {
    *("status", "message", "verdicts", "causes", "sets", "undecided", "tags", "check", "usage", "leads", "warnings"),
    *("not_reproduced", "run", "runbook", "version", "draft", "start", "end", "where", "exclude"),
}
verdict = result["verdicts"]["fj-2"]
assert verdict.keys() >= {"causes", "unexplained", "impact", "detail", "possible", "provisional", "evidence"}
assert verdict["evidence"][0].keys() >= {"cause", "step", "line", "rule", "rows", "absent"}
assert result["causes"]["Packet loss"].keys() >= {"keys", "possible", "impact", "owner", "action", "catch_all"}
assert (list(result["verdicts"]), verdict["causes"]) == (["fj-2"], ["Packet loss", "Backbone fault"])
assert [row["key"] for row in csv.DictReader(whyset("show", "last", "--format", "csv").splitlines())] == ["fj-2"]
assert result["run"] in whyset("runs")
assert "Packet loss" in whyset("explain", result["run"][:6], "fj-2")

assert whyset("diagnose", "busy", *WINDOW, "--json", code=1)["status"] == "partial"
assert "error" in whyset("diagnose", "nothing", "--json", code=2)
assert whyset("plan", "drop", "--rules", "operator-prompt.txt", "--json")["ok"]
whyset("test", "drop")

Path("facts.json").write_text('{"Alerting": {"a": ""}, "Maintenance": {"a": ""}, "Loss": {}, "Backbone": {}}')
Path("answer.json").write_text('{"a": ["Packet loss"]}')
assert whyset("check", "drop", "--facts", "facts.json", "--json")["verdicts"]["a"]["causes"] == ["Planned work"]
whyset("check", "drop", "--facts", "facts.json", "--answer", "answer.json", code=1)

reply = whyset("ask", "why did traffic drop in 广东?", "--now", WINDOW[3], "--json")
assert (reply["kind"], reply["checked"], reply["intent"]["where"]) == ("diagnosis", True, {"province": ["广东"]})
assert result["version"] in whyset("versions")

from pathlib import Path

import pytest

from tests.support.scripted_model import ScriptedModel, calls, without_tools
from tests.support.telemetry import runbook_text
from whyset.bootstrap import Services


def test_doctor_makes_no_file_live(whyset):
    def checked():
        (check,) = whyset("doctor", "--only", "runbooks", "--json").json["checks"]
        with Services() as services:
            return check["state"], check["message"], len(services.releases.lineage("drop").acts)

    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(runbook_text(), encoding="utf-8")
    assert checked() == ("ok", "1 ready, and live once used or served: drop.", 0)
    with Services() as services:
        services.releases.sync()
    Path("runbooks/drop.md").write_text(runbook_text("A: Alerting ∩ Cpu → Stale"), encoding="utf-8")
    assert checked() == ("ok", "1 live: drop.", 1)


COUNT = ("count_errors", {"pop": "fra-1"})


@pytest.mark.parametrize(
    ("replies", "refuse", "state", "words"),
    [
        ([{"sum": 5}, calls(COUNT), "17"], None, "ok", "It writes JSON to a schema. It uses tools."),
        (
            [{"sum": 5}, {"tool": COUNT[0], "arguments": COUNT[1]}, {"answer": "17"}],
            without_tools,
            "ok",
            "JSON actions",
        ),
        (["five", "five", "many"], None, "warning", "prose rules need: invalid JSON. It can't use tools"),
    ],
)
def test_doctor_says_what_a_model_can_do(whyset, monkeypatch, replies, refuse, state, words):
    with ScriptedModel("ok", *replies, refuse=refuse) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        (finding,) = whyset("doctor", "--only", "model", "--json").json["checks"]
    assert finding["state"] == state
    assert words in finding["message"]

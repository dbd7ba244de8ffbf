"""From prose to an approved version, as an operator does it. The translator has tests of its own."""

from pathlib import Path

import pytest

from tests.support.scripted_model import ScriptedModel
from tests.support.telemetry import END, START, runbook_text
from whyset.planner import agent
from whyset.runbooks.model import Sentence, Translation

PROSE = "POPs that are in Loss have packet loss, apart from fj-1."
DIAGNOSE = ("diagnose", "drop", "--start", START, "--end", END, "--json")


@pytest.fixture(autouse=True)
def runbook(monkeypatch, chdb_path, database):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database)
    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(text := runbook_text(PROSE))
    return text


@pytest.fixture
def translations(monkeypatch):
    made = []

    async def translate(runbook, model, journal=None):
        ((line, text),) = runbook.rules
        made.append(Sentence(line=line, text=text, notation='∩ (Loss - {"fj-1"}) → packet loss'))
        translation = Translation(model="m", sentences=made[-1:], lines=((line, made[-1].notation),))
        return runbook.model_copy(update={"translation": translation})

    monkeypatch.setattr(agent, "translate", translate)
    with ScriptedModel() as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        yield made
        assert model.requests == []


def test_without_a_model_prose_is_an_error_that_names_the_line_and_the_settings(whyset, runbook):
    ran = whyset(*DIAGNOSE)
    assert ran.code == 2
    assert f"drop.md:{len(runbook.splitlines())}:" in ran.err
    assert "LLM_BASE_URL" in ran.err


def test_prose_is_translated_once_and_provisional_until_approved(whyset, translations):
    plan = whyset("plan", "drop", "--json").json
    assert (plan["ok"], plan["draft"], plan["sentences"][0]["text"]) == (True, True, PROSE)
    draft = whyset(*DIAGNOSE).json
    assert (draft["draft"], draft["verdicts"]["fj-2"]["provisional"]) == (True, True)
    assert "[provisional]" in whyset("explain", "last", "fj-2").out

    assert whyset("approve", plan["version"]).code == 0
    approved = whyset(*DIAGNOSE).json
    verdict = approved["verdicts"]["fj-2"]
    assert (approved["draft"], verdict["provisional"], approved["usage"]["model_calls"]) == (False, False, 0)
    assert (verdict["causes"], verdict["evidence"][0]["sentence"]) == (["packet loss"], PROSE)
    assert (whyset("plan", "drop", "--json").json["draft"], len(translations)) == (False, 1)

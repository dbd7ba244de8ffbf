"""From prose to an approved version, as an operator does it. The translator has tests of its own."""

from pathlib import Path

import pytest

from tests.support.scripted_model import ScriptedModel, statements, writes
from tests.support.telemetry import END, IN_WINDOW, START, runbook_text

PROSE = "POPs that are in Loss have packet loss, apart from fj-1."
DIAGNOSE = ("diagnose", "drop", "--start", START, "--end", END, "--json")


@pytest.fixture(autouse=True)
def runbook(monkeypatch, chdb_path, database):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database)
    monkeypatch.setenv("CLICKHOUSE_MCP_ALLOWED_DATABASES", database)
    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(text := runbook_text(PROSE))
    return text


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def test_without_a_model_prose_is_an_error_that_names_the_line_and_the_settings(whyset, runbook):
    ran = whyset(*DIAGNOSE)
    assert ran.code == 2
    assert f"drop.md:{len(runbook.splitlines())}:" in ran.err
    assert "LLM_BASE_URL" in ran.err


def test_prose_is_translated_once_and_provisional_until_approved(whyset, model):
    model.replies.append(statements([('Loss and not {"fj-1"}', "packet loss")]))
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
    assert (whyset("plan", "drop", "--json").json["draft"], len(model.requests)) == (False, 1)


def test_a_reading_is_corrected_in_words_or_as_notation_and_approved(whyset, model):
    spared = {"kind": "exception", "when": '{"fj-1"}', "causes": []}
    model.replies += [statements([("Loss", "packet loss")]), statements([("Loss", "packet loss")], [spared])]
    first = whyset("plan", "drop", "--json").json
    second = whyset("revise", first["version"], "--say", "You forgot fj-1", "--json").json
    assert ("fj-1" in first["rules"], "fj-1" in second["rules"]) == (False, True)
    lines = whyset("review", "drop", "--json").json["lines"]
    assert [each["written"] for each in lines] == [PROSE, "You forgot fj-1"]

    Path("mine.txt").write_text("if Cpu then Overload\n")
    third = whyset("revise", "drop", "--notation", "mine.txt", "--json").json
    assert whyset("plan", "drop", "--json").json["version"] == third["version"]
    assert whyset("approve", "drop").code == 0
    result = whyset(*DIAGNOSE).json
    assert (result["draft"], result["verdicts"]["fj-2"]["causes"], len(model.requests)) == (False, ["Overload"], 2)


def test_a_question_is_answered_and_a_proposed_tag_gets_its_sql(whyset, model, database):
    new = {"kind": "new_tag", "name": "Lossy", "meaning": "It loses packets."}
    model.replies += [statements([{"kind": "question", "readings": ["Some loss.", "All lost."]}])]
    assert "(1) Some loss. (2) All lost." in whyset("plan", "drop").err
    sql = f"SELECT pop FROM {database}.metrics WHERE {IN_WINDOW} AND loss > 1"
    model.replies += [statements([new, ("Lossy", "packet loss")], []), writes(sql, f"{database}.metrics")]
    assert "Lossy is proposed" in whyset("revise", "drop", "--say", "Some loss.").out
    assert whyset(*DIAGNOSE).json["verdicts"]["fj-2"]["causes"] == ["packet loss"]
    assert whyset("approve", "drop").code == 0
    result = whyset(*DIAGNOSE).json
    assert (result["status"], result["draft"], result["usage"]["model_calls"]) == ("diagnosed", False, 0)


def test_corrections_add_up_and_outlast_an_edit_of_the_sql(whyset, model, runbook):
    model.replies += [statements([("Loss", "packet loss")], *[[]] * remarks) for remarks in range(3)]
    whyset("plan", "drop")
    whyset("approve", "drop")
    whyset("revise", "drop", "--say", "First.")
    whyset("revise", "drop", "--say", "Second.")
    assert whyset("approve", "drop").code == 0
    Path("runbooks/drop.md").write_text(runbook.replace("loss > 5", "loss > 6"))
    plan = whyset("plan", "drop", "--json").json
    assert (plan["draft"], [each["text"] for each in plan["sentences"]]) == (True, [PROSE, "First.", "Second."])

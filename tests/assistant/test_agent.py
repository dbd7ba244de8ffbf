import base64
import json

import pytest

from tests.support.scripted_model import calls, meaning, without_tools
from whyset.assistant import images
from whyset.common.errors import InputError
from whyset.llm.request import estimate_tokens

QUESTION = "which POP had the worst cpu today?"
TOP = "SELECT pop, max(cpu) AS cpu FROM metrics GROUP BY pop ORDER BY cpu DESC LIMIT 1"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(8)).decode()


def query(sql):
    return ("run_query", {"query": sql})


def test_with_no_model_it_says_what_is_needed_and_lists_the_runbooks(ask):
    reply = ask(QUESTION)
    assert reply.intent is None
    assert "LLM_MODEL" in reply.answer
    assert "drop: Why a POP's traffic fell" in reply.answer


def test_the_loop_steps_back_from_a_dead_end_and_shows_its_sql_as_unchecked(ask, model, database):
    server = model(
        calls(query("SELECT * FROM nowhere"), ("describe_table", {"table": f"{database}.metrics"})),
        calls(query(TOP)),
        "fj-2, at <b>99</b>%.",
    )
    reply = ask(QUESTION)
    assert (reply.kind, reply.checked, reply.sql) == ("open", False, [TOP])
    assert reply.answer.startswith("**Not checked by a runbook")
    assert all(each in reply.answer for each in (TOP, "| fj-2 | 99 |", r"\<b\>", "which failed"))
    failure, described = (each["content"] for each in server.requests[1]["messages"][-2:])
    assert "nowhere" in failure
    assert "cpu" in described


def test_an_answer_from_no_query_is_marked_and_a_loop_without_end_is_stopped(ask, model, monkeypatch):
    monkeypatch.setenv("WHYSET_ASK_STEPS", "2")
    model("It is fj-1.", calls(query("SELECT 1")), calls(query("DROP TABLE pops")))
    assert "nothing here rests on the data" in ask(QUESTION).answer
    reply = ask(QUESTION)
    assert (reply.kind, "no result after 2 steps" in reply.answer) == ("failed", True)


def test_a_masked_column_reaches_the_model_neither_in_rows_nor_in_history(ask, model, monkeypatch):
    monkeypatch.setenv("LLM_MASK_COLUMNS", "pop")
    server = model(calls(query(TOP.replace("pop,", "pop AS site,"))), "Done.", meanings=[meaning()])
    ask("why did traffic drop?")
    ask(QUESTION)
    assert "Overload" in json.dumps(server.requests)
    assert "fj-2" not in json.dumps([server.requests, server.read])


def test_the_persona_is_a_prompt_file(ask, model, services):
    (folder := services.settings.home / "prompts").mkdir()
    (folder / "persona.md").write_text("---\nversion: 1\n---\nYou are the night shift's owl.")
    server = model("Hoot.")
    ask(QUESTION)
    assert server.requests[0]["messages"][0]["content"].startswith("You are the night shift's owl.")


def test_a_screenshot_goes_to_the_model_once_and_is_not_kept(ask, model):
    assert "can't look at an image" in ask("why did traffic drop?", [images.from_text(PNG)]).limits[0]
    server = model("A dip.", "Yes.")
    ask("what does this show?", [images.from_text(PNG)])
    ask("is it bad?")
    assert server.requests[0]["messages"][-1]["content"][1]["image_url"]["url"] == f"data:image/png;base64,{PNG}"
    assert PNG not in json.dumps(server.requests[1])


@pytest.mark.parametrize("given", ["https://example.test/a.png", base64.b64encode(b"<svg/>").decode()])
def test_only_image_bytes_are_an_image(given):
    with pytest.raises(InputError):
        images.from_text(given)


def test_history_is_summarised_to_its_budget_and_no_call_loses_its_result(ask, model, monkeypatch):
    monkeypatch.setenv("WHYSET_HISTORY_TOKENS", "700")

    def answer(request):
        if "tools" not in request:
            return "They asked about CPU."
        is_result = request["messages"][-1]["role"] == "tool"
        return "fj-2." if is_result else calls(query(TOP), query("SELECT * FROM metrics"))

    server = model(answer)
    for _ in range(4):
        ask(QUESTION)
    system, *history, _ = server.requests[-2]["messages"]
    assert "They asked about CPU." in system["content"]
    assert estimate_tokens(json.dumps(history, ensure_ascii=False)) <= 700
    called = [call["id"] for message in history for call in message.get("tool_calls", ())]
    assert called == [message["tool_call_id"] for message in history if message["role"] == "tool"] != []


def test_the_model_is_given_the_window_and_the_names_and_may_use_the_window_by_name(ask, model):
    sql = "SELECT count() AS minutes FROM metrics WHERE ts >= {start} AND ts < {end} AND pop = 'fj-1'"
    server = model(calls(query(sql)), "Ten.")
    reply = ask("what was the trend of fj-1 in the last 10 minutes?")
    assert all(each in server.requests[0]["messages"][0]["content"] for each in ("T08:05:00", '{"pop": ["fj-1"]}'))
    assert ("| 10 |" in reply.answer, reply.limits) == (True, [])


def test_a_time_or_a_name_that_the_sql_leaves_out_is_said(ask, model):
    model(calls(query(TOP)), "fj-2.")
    (limit,) = ask("which POP in 广东 had the worst cpu today?").limits
    assert all(each in limit for each in ("“today”", "“广东”", "wider than your question"))


def test_a_model_without_tool_calls_is_offered_only_the_likely_actions(ask, model):
    server = model({"tool": "run_query", "arguments": {"query": TOP}}, {"answer": "fj-2."}, refuse=without_tools)
    assert ask(QUESTION).sql == [TOP]
    offered = json.dumps(server.requests[-1]["response_format"])
    assert ("run_query" in offered, "localize" in offered) == (True, False)

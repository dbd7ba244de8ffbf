from tests.support.scripted_model import calls

QUERY = """SELECT concat('user-', toString(number)) AS who,
if(number = 5, 100, 1000) AS now, 1000 AS usual FROM numbers(12)"""


def told(ask, model):
    server = model(calls(("localize", {"query": QUERY, "actual": "now", "expected": "usual"})), "One of them fell.")
    reply = ask("which POP had the highest cpu today?")
    return reply, server.requests[1]["messages"][-1]["content"]


def test_the_model_gets_slices_as_leads_and_the_answer_is_unchecked(ask, model):
    reply, result = told(ask, model)
    assert (reply.kind, reply.checked, reply.sql) == ("open", False, [QUERY])
    assert "user-5" in result
    assert "leads, not checked causes" in result


def test_a_masked_dimension_stays_masked(ask, model, monkeypatch):
    monkeypatch.setenv("LLM_MASK_COLUMNS", "who")
    _, result = told(ask, model)
    assert "leads" in result
    assert "user-5" not in result

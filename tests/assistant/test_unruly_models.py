"""A question still gets an honest answer from a model, or an endpoint, with odd ways."""

import itertools
import json

from tests.support.scripted_model import Fault, calls

QUESTION = "which tables are there?"
TOP = "SELECT pop, max(cpu) AS cpu FROM metrics GROUP BY pop ORDER BY cpu DESC LIMIT 1"


def test_ever_rising_limits_end_in_an_unfinished_answer_with_its_evidence(ask, model):
    count = itertools.count(1)

    def alternate(_):
        number = next(count)
        table = ("pops", "metrics")[number % 2]
        return calls(("run_query", {"query": f"SELECT pop FROM {table} ORDER BY pop LIMIT {number}"}))

    server = model(alternate)
    reply = ask(QUESTION)
    assert (reply.kind, reply.checked, len(server.requests), len(reply.sql)) == ("failed", False, 7, 6)
    assert all(words in reply.answer for words in ("repeated nearly the same call", reply.sql[-1], "| bj-1 |"))


def test_a_refused_temperature_costs_one_request(ask, model):
    def answer(request):
        if "temperature" in request:
            return Fault(400, "not allowed", param="temperature", code="unsupported_value")
        return "fj-2." if request["messages"][-1]["role"] == "tool" else calls(("run_query", {"query": TOP}))

    server = model(answer)
    assert ask(QUESTION).kind == "open"
    assert ["temperature" in request for request in server.requests] == [True, False, False]


def test_reasoning_goes_back_to_the_model_from_a_stored_thread_and_never_to_the_reader(ask, model):
    def answer(request):
        turns = [message for message in request["messages"] if message.get("tool_calls")]
        if any(turn.get("reasoning_content") != "check regions" for turn in turns):
            return Fault(400)
        if turns:
            return "maybe {db}?</think>It is fj-2."
        return calls(("run_query", {"query": TOP}), reasoning_content="check regions")

    server = model(answer)
    for reply in (ask(QUESTION), ask(QUESTION)):
        assert (reply.kind, "It is fj-2." in reply.answer) == ("open", True)
        assert not [words for words in ("maybe", "think", "check regions") if words in reply.answer]
    assert (len(server.requests), "check regions" in json.dumps(server.requests[-1])) == (3, True)

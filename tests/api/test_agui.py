from itertools import groupby

import pytest
from ag_ui.core import Event
from pydantic import TypeAdapter

from tests.support.scripted_model import ScriptedModel, calls

EVENT = TypeAdapter(Event)


def run(client, content, **more):
    messages = [{"id": "1", "role": "user", "content": content}] if content else []
    response = client.post("/ag-ui", json={"threadId": "t", "runId": "r", "messages": messages, **more})
    return [EVENT.validate_json(line[5:]) for line in response.text.splitlines() if line.startswith("data:")]


def text_of(events):
    return "".join(each.delta for each in events if each.type == "TEXT_MESSAGE_CONTENT")


def test_a_run_has_steps_a_tool_call_and_text_and_its_thread_is_the_callers(operator, admin):
    events = run(
        operator, [{"type": "text", "text": "why did traffic drop in 福建 on 2026-03-01 from 08:00 to 08:15?"}]
    )
    text, step = ["TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_END"], ["STEP_STARTED", "STEP_FINISHED"]
    tool = ["TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_END", "TOOL_CALL_RESULT"]
    kinds = [kind.value for kind, _ in groupby(each.type for each in events)]
    assert kinds == ["RUN_STARTED", *step, *text, *step, *tool, *text, "RUN_FINISHED"]
    assert events[-1].result["intent"]["where"] == {"province": ["福建"]}
    assert "gd-1" in text_of(run(operator, "what about 广东?"))
    assert "gd-1" not in text_of(run(admin, "what about 广东?"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "none from the user"),
        ([{"type": "image", "source": {"type": "url", "value": "https://example.test/a"}}], "not fetched"),
    ],
)
def test_bad_input_ends_the_run_with_an_error(operator, content, cause):
    started, error = run(operator, content)
    assert (started.type, error.type, cause in error.message) == ("RUN_STARTED", "RUN_ERROR", True)


@pytest.mark.parametrize(("entry", "saved"), [({"payload": {"approved": True}}, 1), ({}, 0)])
def test_an_action_is_an_interrupt_that_only_an_explicit_yes_approves(operator, monkeypatch, entry, saved):
    with ScriptedModel(calls(("save_schedule", {"runbook": "drop", "every": "5m"})), "Done.") as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        (interrupt,) = run(operator, "run drop every 5 minutes")[-1].outcome.interrupts
        events = run(operator, None, resume=[{"interruptId": interrupt.id, "status": "resolved", **entry}])
    assert (events[-1].type, events[-1].outcome) == ("RUN_FINISHED", None)
    assert len(operator.get("/api/v1/schedules").json()["items"]) == saved

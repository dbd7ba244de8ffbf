import pytest
from starlette.testclient import TestClient

from tests.support.scripted_model import ScriptedModel, calls
from tests.support.telemetry import END, runbook_text, services_on
from whyset.api.app import create_app

SCHEDULE = calls(("save_schedule", {"runbook": "drop", "every": "5m"}))


@pytest.fixture
def thread(operator):
    return f"/api/v1/threads/{operator.post('/api/v1/threads').json()['id']}"


def ask(client, thread, question):
    return client.post(f"{thread}/turns", json={"question": question, "now": END}).json()


def use(server, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)


def test_a_thread_is_private_even_from_an_admin(operator, admin, thread):
    ask(operator, thread, "why did traffic drop in Atlantis?")
    assert operator.get("/api/v1/threads").json()["items"][0]["title"] == "why did traffic drop in Atlantis?"
    assert admin.get("/api/v1/threads").json()["items"] == []
    bodies = {"turns": {"question": "why"}, "fork": {"turn": 1}, "decision": {"turn": 1, "approved": True}}
    tries = [
        admin.get(thread),
        admin.delete(thread),
        *(admin.post(f"{thread}/{at}", json=body) for at, body in bodies.items()),
    ]
    assert {each.status_code for each in tries} == {404}
    assert (operator.delete(thread).status_code, operator.get(thread).status_code) == (204, 404)


def test_a_fork_goes_on_from_its_turn_and_leaves_the_original_alone(operator, thread):
    ask(operator, thread, "why did traffic drop in 福建?")
    ask(operator, thread, "what about 广东?")
    fork = f"/api/v1/threads/{operator.post(f'{thread}/fork', json={'turn': 1}).json()['id']}"
    reply = ask(operator, fork, "only 电信")
    assert (list(reply["result"]["verdicts"]), reply["turn"]) == (["fj-2"], 2)
    assert [turn["question"] for turn in operator.get(thread).json()["turns"]][1:] == ["what about 广东?"]
    assert operator.post(f"{thread}/fork", json={"turn": 3}).status_code == 404


def test_an_action_waits_for_approval_resumes_after_a_restart_and_happens_once(
    operator, thread, chdb_path, database, monkeypatch
):
    with ScriptedModel(
        calls(("save_schedule", {"runbook": "drop", "every": "often"})), SCHEDULE, "It is on."
    ) as server:
        use(server, monkeypatch)
        reply = ask(operator, thread, "run drop every 5 minutes")
        assert (reply["kind"], reply["action"]["arguments"]["every"]) == ("approval", "5m")
        assert operator.get("/api/v1/schedules").json()["items"] == []
        decision = {"turn": reply["turn"], "approved": True}
        fork = operator.post(f"{thread}/fork", json={"turn": 1}).json()["id"]
        assert operator.post(f"/api/v1/threads/{fork}/decision", json=decision).status_code == 409

        with (
            services_on(chdb_path, database) as services,
            TestClient(create_app(services), headers=operator.headers) as restarted,
        ):
            answer = restarted.post(f"{thread}/decision", json=decision).json()["answer"]
            assert restarted.post(f"{thread}/decision", json=decision).status_code == 409
    (schedule,) = operator.get("/api/v1/schedules").json()["items"]
    assert schedule["id"] in answer
    assert "It is on." in answer
    assert "rests on the data" not in answer
    assert "run drop every 5 minutes" in str(server.requests[-1]["messages"])


def test_a_rejected_action_changes_nothing_and_none_is_offered_outside_a_thread(operator, thread, monkeypatch):
    with ScriptedModel(SCHEDULE, "I can't.") as server:
        use(server, monkeypatch)
        ask(operator, thread, "每5分钟跑一次")
        assert ask(operator, thread, "拒绝")["answer"] == "已拒绝，未做任何更改。"
        operator.post("/", json={"question": "run drop every 5 minutes"})
    assert "save_schedule" not in str(server.requests[-1]["tools"])
    assert operator.get("/api/v1/schedules").json()["items"] == []
    assert operator.get(thread).json()["turns"][0]["approval"] == "rejected"


@pytest.mark.parametrize("edited_meanwhile", [False, True])
def test_an_approved_runbook_goes_live_unless_it_would_undo_an_edit(
    operator, thread, runbooks, monkeypatch, edited_meanwhile
):
    with ScriptedModel(calls(("save_runbook", {"text": runbook_text(front="window: 30m")})), "Saved.") as server:
        use(server, monkeypatch)
        assert "window: 30m" in ask(operator, thread, "save drop with a longer window")["answer"]
        if edited_meanwhile:
            (runbooks / "drop.md").write_text(runbook_text(front="window: 5m"))
        assert ask(operator, thread, "approve")["kind"] == ("failed" if edited_meanwhile else "action")
    assert ("window: 30m" in operator.get("/api/v1/runbooks/drop").text) != edited_meanwhile

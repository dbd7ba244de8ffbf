import csv
import io
import json

import pytest

from tests.support.telemetry import END, START, VERDICTS

RUNS = "/api/v1/runs"


def start(client, **fields):
    reply = client.post(RUNS, json={"runbook": "drop", "start": START, "end": END} | fields)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def events(client, run, **options):
    blocks = client.get(f"{RUNS}/{run}/events", **options).text.strip().split("\n\n")
    return [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks if not block.startswith(":")]


def causes(client, run):
    result = json.loads(events(client, run)[-1]["data"])["result"]
    return {key: verdict["causes"] for key, verdict in result["verdicts"].items()}


@pytest.fixture
def done(operator, working):
    run = start(operator)
    events(operator, run)
    return run


def test_a_run_is_stored_before_its_202_and_has_no_result_yet(operator, services):
    reply = operator.post(RUNS, json={"runbook": "drop"})
    run = operator.get(reply.headers["location"]).json()
    assert (run["id"], run["state"], run["result"]) == (reply.json()["id"], "queued", None)
    assert (run["trigger"], run["actor"]) == ("api", "operator")
    assert operator.get(f"{RUNS}/{run['id']}/report").status_code == 409


def test_a_finished_run_has_a_checked_result_and_reports_in_three_formats(done, viewer):
    result = viewer.get(f"{RUNS}/{done}").json()["result"]
    assert {key: verdict["causes"] for key, verdict in result["verdicts"].items()} == VERDICTS
    assert (result["status"], result["check"]["ok"], result["usage"]["model_calls"]) == ("diagnosed", True, 0)
    assert viewer.get(f"{RUNS}/{done}/report").json() == result
    assert "| fj-2 |" in viewer.get(f"{RUNS}/{done}/report?format=markdown").text
    table = viewer.get(f"{RUNS}/{done}/report?format=csv")
    assert table.headers["content-type"] == "text/csv; charset=utf-8"
    assert table.content.startswith(b"\xef\xbb\xbfkey,")
    assert {row["key"] for row in csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))} == set(VERDICTS)


def test_events_follow_a_live_run_and_resume_after_any_step(operator, working):
    run = start(operator)
    live = events(operator, run)
    stored = operator.get(f"{RUNS}/{run}/steps").json()["items"]
    assert [json.loads(event["data"]) for event in live[:-1]] == stored
    assert [event["id"] for event in live[:-1]] == [str(number + 1) for number in range(len(stored))]
    assert live[-1]["event"] == "end"
    assert events(operator, run, headers={"Last-Event-ID": "3"}) == live[3:]
    assert events(operator, run, params={"after": len(stored)}) == live[-1:]
    assert operator.get(f"{RUNS}/{run}/events", headers={"Last-Event-ID": "x"}).status_code == 422
    assert operator.get(f"{RUNS}/nope/events").status_code == 404


def test_filters_and_a_custom_prompt_apply_to_one_run_only(operator, working):
    assert causes(operator, start(operator, where={"isp": "移动"}, exclude={"province": ["广东"]})) == {
        "fj-1": ["Packet loss"]
    }
    assert causes(operator, start(operator, rules="A: Alerting ∩ Cpu → Hot"))["fj-2"] == ["Hot"]
    assert causes(operator, start(operator)) == VERDICTS


def test_a_cancelled_run_ends_its_stream_and_can_be_run_again(operator, scheduler):
    run = start(operator, where={"pop": "gd-1"})
    assert operator.post(f"{RUNS}/{run}/cancel").json()["state"] == "cancelled"
    assert json.loads(events(operator, run)[-1]["data"])["state"] == "cancelled"
    again = operator.post(f"{RUNS}/{run}/rerun").json()["id"]
    with scheduler.embedded():
        assert causes(operator, again) == {"gd-1": ["Planned upgrade"]}
    assert operator.post(f"{RUNS}/{again}/cancel").status_code == 409


def test_pages_name_each_run_once_and_filters_narrow_them(operator):
    made = [start(operator) for _ in range(5)]
    operator.post(f"{RUNS}/{made[1]}/cancel")
    first = operator.get(RUNS, params={"limit": 3}).json()
    start(operator)
    second = operator.get(RUNS, params={"limit": 3, "after": first["next"]}).json()
    assert [run["id"] for run in first["items"] + second["items"]] == made[::-1]
    assert second["next"] is None
    assert [run["id"] for run in operator.get(RUNS, params={"state": "cancelled"}).json()["items"]] == [made[1]]
    assert len(operator.get(RUNS, params={"since": "1h ago", "trigger": "api"}).json()["items"]) == 6
    assert operator.get(RUNS, params={"until": "1h ago"}).json() == {"items": [], "next": None}


def test_a_key_is_explained_and_a_wrong_grouping_is_named(done, viewer):
    rules = viewer.get(f"{RUNS}/{done}/explain", params={"key": "gd-1"}).json()["rules"]
    assert [rule["cause"] for rule in rules if rule["outcome"] == "yes"] == ["Planned upgrade"]
    assert viewer.get(f"{RUNS}/{done}/explain", params={"key": "bj-1"}).status_code == 404
    assert viewer.post(f"{RUNS}/{done}/check", json={"answer": VERDICTS}).json() == {"ok": True, "problems": []}
    check = viewer.post(f"{RUNS}/{done}/check", json={"answer": VERDICTS | {"fj-2": "Overload"}}).json()
    assert [(each["kind"], each["key"], each["cause"]) for each in check["problems"]] == [
        ("missing", "fj-2", "Packet loss")
    ]


def test_given_facts_are_grouped_and_an_unknown_tag_is_not_empty(viewer):
    facts = {"Alerting": ["a"], "Maintenance": {}, "Loss": None, "Cpu": {"a": ""}, "Upgrade": {}}
    verdict = viewer.post("/api/v1/check", json={"runbook": "drop", "facts": facts}).json()["verdicts"]["a"]
    assert (verdict["causes"], verdict["possible"]) == (["Overload"], ["Packet loss"])
    reply = viewer.post("/api/v1/check", json={"runbook": "drop", "facts": {"Alerting": {}}})
    assert (reply.status_code, "no facts for" in reply.json()["error"]) == (422, True)


def test_the_latest_word_on_a_verdict_stands_and_the_result_is_untouched(done, operator, client_for, services):
    address = f"{RUNS}/{done}/judgements"
    assert operator.post(address, json={"key": "fj-2"}).json()["kind"] == "confirmed"
    operator.post(address, json={"key": "gd-2"})
    client_for("operator", "li").post(address, json={"key": "gd-2", "causes": ["光缆中断"], "note": "carrier said so"})
    assert operator.post(address, json={"key": "bj-1"}).status_code == 404

    assert [each["run"] for each in operator.get(address).json()["items"]] == [done] * 3
    standing = services.store.feedback.standing("drop")[done]
    assert {key: (each.kind, each.causes, each.actor) for key, each in standing.items()} == {
        "fj-2": ("confirmed", ["Packet loss", "Overload"], "operator"),
        "gd-2": ("corrected", ["光缆中断"], "li"),
    }
    assert causes(operator, done) == VERDICTS


WRONG = [
    ({"runbook": "dorp"}, 404, "Did you mean drop?"),
    ({"start": "teatime"}, 422, "start: can't use"),
    ({"end": 10**30}, 422, "end: can't use"),
    ({"start": END, "end": START}, 422, "must come before"),
    ({"were": {"isp": "移动"}}, 422, "were: Extra inputs"),
    ({"where": {"ips": "移动"}}, 422, "where.ips: This is not a dimension of drop. Did you mean isp?"),
    ({"exclude": {"isp": []}}, 422, "exclude.isp: Give at least one"),
    ({"rules": "A: Alerting ∩ Los → X"}, 422, "Did you mean Loss?"),
    ({"summary": True}, 422, "`summary` needs a model"),
    ({"where": {"isp": ["a\0"]}}, 422, "where.isp.0: This holds a NUL"),
    ({"rules": "\ud83d"}, 422, "rules: This holds half of a surrogate"),
    ({"where": {"\ud83d": "a"}}, 422, "where: This holds half of a surrogate"),
]


def test_a_wrong_request_names_its_fault_and_starts_nothing(operator):
    for fields, status, words in WRONG:
        body = json.dumps({"runbook": "drop"} | fields)
        reply = operator.post(RUNS, content=body, headers={"Content-Type": "application/json"})
        assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text
    assert operator.get(RUNS).json()["items"] == []


@pytest.mark.parametrize("field", ["where", "exclude"])
def test_a_filter_with_too_many_values_is_refused_before_it_is_queued(operator, field):
    reply = operator.post(RUNS, json={"runbook": "drop", field: {"pop": list(range(10_001))}})
    assert (reply.status_code, "limit of 10,000" in reply.text) == (422, True)
    assert operator.get(RUNS).json()["items"] == []

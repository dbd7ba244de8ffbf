import pytest
from starlette.testclient import TestClient

from tests.support.services import wait_for
from tests.support.telemetry import END
from whyset.api.app import create_app
from whyset.common.settings import ServiceSettings

URL = "/api/v1/alerts"
FIRING = {
    "status": "firing",
    "labels": {"alertname": "Drop", "pop": "fj-1"},
    "annotations": {},
    "startsAt": "2026-03-01T16:15:00.123456789+08:00",
    "endsAt": "0001-01-01T00:00:00+08:00",
    "fingerprint": "5be1c07a9d3f2e48",
}
STARTED = 1772352900
EVENT = {
    "rule_name": "Drop",
    "hash": "5be1c07a",
    "severity": 2,
    "tags": ["pop=fj-1"],
    "tags_map": {"pop": "fj-1"},
    "target_ident": "",
    "is_recovered": False,
    "first_trigger_time": STARTED,
    "trigger_time": STARTED + 60,
}
OWN = {"monitor": "Drop", "主机": {"name": "fj-1"}, "state": "ALERT", "at": STARTED}
MAPPED = f"{URL}/mapped?name=monitor&label=pop:主机.name&status=state&resolved=over,ok&time=at"
BODIES = {
    "nightingale": EVENT,
    "alertmanager": {"version": "4", "status": "firing", "notification_reason": "first", "alerts": [FIRING]},
    "grafana": {"version": "1", "orgId": 1, "state": "alerting", "alerts": [{**FIRING, "values": None}]},
    "plain": {"runbook": "drop", "keys": ["fj-1"], "starts_at": END},
}


@pytest.mark.parametrize("source", BODIES)
def test_each_form_leads_to_a_verdict_and_a_record(source, operator, viewer, working):
    reply = operator.post(URL, json=BODIES[source])
    (run,) = reply.json()["runs"]
    assert (reply.status_code, operator.post(URL, json=BODIES[source]).json()["runs"]) == (202, [])
    result = wait_for(lambda: viewer.get(f"/api/v1/runs/{run}").json()["result"])
    assert {key: verdict["causes"] for key, verdict in result["verdicts"].items()} == {"fj-1": ["Packet loss"]}
    (episode,) = viewer.get(URL, params={"run": run}).json()["items"]
    assert (episode["source"], episode["times_seen"], episode["runs"]) == (source, 2, {"drop": run})


def test_alerts_that_match_nothing_are_accepted_and_can_be_paged(operator, viewer):
    alerts = [{"labels": {"alertname": f"Other{number}"}} for number in range(3)]
    assert operator.post(URL, json={"alerts": alerts}).json()["unmatched"] == 3
    first = viewer.get(URL, params={"limit": 2}).json()
    rest = viewer.get(URL, params={"limit": 2, "after": first["next"]}).json()
    assert [each["labels"]["alertname"] for each in first["items"] + rest["items"]] == ["Other2", "Other1", "Other0"]
    assert (rest["next"], viewer.post(URL, json={"alerts": []}).status_code) == (None, 403)


def test_an_operators_alerts_are_neither_limited_nor_counted(services, scheduler, operator, viewer):
    client = TestClient(create_app(services, ServiceSettings(rate_limit=1)))
    for headers, statuses in ((operator.headers, [202, 202]), (viewer.headers, [403, 429]), ({}, [401, 429])):
        assert [client.post(URL, json=BODIES["grafana"], headers=headers).status_code for _ in statuses] == statuses
    assert [client.get(URL, headers=operator.headers).status_code for _ in range(2)] == [200, 429]
    assert client.post(URL, json=BODIES["grafana"], headers=operator.headers).status_code == 202


def test_the_token_may_be_a_basic_password_for_alerts_and_nowhere_else(anonymous, operator):
    token, body = operator.headers["authorization"].split()[1], BODIES["alertmanager"]
    for credentials, status in ((("告警", token), 202), (("", token), 202), ((token, ""), 401), (("a", "密码"), 401)):
        assert anonymous.post(URL, json=body, auth=credentials).status_code == status
    for garbled in ("Basic", "Basic a", "Basic 密码", f"Basic {token}"):
        assert anonymous.post(URL, json=body, headers={"Authorization": garbled.encode()}).status_code == 401
    assert anonymous.get(URL, auth=("", token)).status_code == 401
    assert anonymous.post("/api/v1/runs", json={"runbook": "drop"}, auth=("", token)).status_code == 401


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"alerts": FIRING}, 422, "alerts"),
        ({"runbook": "drop", "starts_at": "2026-03-01T08:15:00"}, 422, "starts_at"),
        ({"runbook": "drop", "key": "fj-1"}, 422, "key"),
        ({"keys": ["fj-1"]}, 422, "runbook or labels"),
        *((body, 422, "Nightingale's event") for body in ({}, OWN, [OWN], "text")),
        (EVENT | {"first_trigger_time": "soon"}, 422, "first_trigger_time"),
        ({"runbook": "dorp"}, 404, "Did you mean drop"),
    ],
)
def test_a_wrong_field_is_named(operator, body, status, words):
    reply = operator.post(URL, json=body)
    assert reply.status_code == status
    assert words in reply.json()["error"]


def test_long_or_many_labels_lose_no_alert(operator, viewer):
    extras = [{}, {"query": "x" * 10_000}, {"query": "x" * 10_000 + "a"}, {"query": "x" * 10_000 + "b"}]
    extras += [{"n" * 10_001: "1"}, {f"label{number}": "1" for number in range(201)}]
    body = {"alerts": [{**FIRING, "labels": FIRING["labels"] | extra} for extra in extras]}
    (run,) = operator.post(URL, json=body).json()["runs"]
    assert operator.post(URL, json=body).json()["repeated"] == len(extras)
    kept = [each["labels"] for each in viewer.get(URL, params={"run": run}).json()["items"]]
    assert len(kept) == len(extras)
    assert FIRING["labels"] | extras[1] in kept
    assert max(len(text) for labels in kept for pair in labels.items() for text in pair) == 10_000


@pytest.mark.parametrize(
    ("url", "first", "repeat", "recovery"),
    [
        (URL, EVENT, {"trigger_time": STARTED + 600, "notify_cur_number": 2}, {"is_recovered": True}),
        (
            URL,
            EVENT | {"tags_map": None, "first_trigger_time": 0},
            {"trigger_time": STARTED + 600},
            {"is_recovered": 1},
        ),
        (URL, EVENT | {"tags_map": None, "tags": "isp=x,,pop=fj-1"}, {}, {"is_recovered": True}),
        (MAPPED, OWN, {"at": (STARTED + 600) * 1000}, {"state": "OK", "at": "2026-03-01T16:40:00+08:00"}),
    ],
)
def test_a_repeat_and_a_recovery_join_their_episode(operator, url, first, repeat, recovery):
    receipts = [operator.post(url, json=first | change).json() for change in ({}, repeat, recovery)]
    assert [(len(each["runs"]), each["resolved"]) for each in receipts] == [(1, 0), (0, 0), (0, 1)]
    (episode,) = operator.get(URL).json()["items"]
    assert (episode["status"], episode["labels"]["pop"], episode["times_seen"]) == ("resolved", "fj-1", 3)


def test_a_mapping_reads_a_list_and_keeps_the_item_that_does_not_fit(operator):
    items = [{"host": "fj-1", "at": "2026-03-01 16:15"}, {"at": "2026-03-01 16:15"}]
    url = f"{URL}/mapped?each=data.items&runbook=drop&key=host&time=at&timezone=Asia/Shanghai"
    receipt = operator.post(url, json={"data": {"items": items}}).json()
    assert (len(receipt["runs"]), receipt["malformed"]) == (1, 1)
    episodes = operator.get(URL, params={"run": receipt["runs"][0]}).json()["items"]
    assert [each["starts_at"] for each in episodes] == ["2026-03-01T08:15:00Z"]
    assert operator.post(URL, json=[EVENT, EVENT | {"hash": "other"}]).json()["received"] == 2


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", "?name=monitor&key=host"),
        ("name=title", "`name` is to be at title, where there is nothing. It has monitor, 主机, state, at, local."),
        ("name=monitor&key=主机", "holds several"),
        ("name=monitor&key=a[", "is not a path"),
        ("name=monitor&status=state", "resolved=OK"),
        ("name=monitor&time=local", "&timezone="),
        ("name=monitor&keys=host", "keys"),
    ],
)
def test_a_body_that_does_not_fit_its_mapping_is_told_what_was_expected(operator, query, words):
    reply = operator.post(f"{URL}/mapped?{query}", json=OWN | {"local": "2026-03-01 16:15"})
    assert (reply.status_code, operator.get(URL).json()["items"]) == (422, [])
    assert words in reply.json()["error"]


def test_a_mapped_alert_takes_a_basic_password_too(anonymous, operator):
    token = operator.headers["authorization"].split()[1]
    assert anonymous.post(MAPPED, json=OWN, auth=("", token)).status_code == 202

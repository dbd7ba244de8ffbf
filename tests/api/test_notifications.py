import logging

import pytest

from tests.support.chat_mocks import TOKEN, ChatMock, Reply
from tests.support.notifying import Desk
from tests.support.services import wait_for
from tests.support.telemetry import START
from whyset.common.settings import NotificationSettings
from whyset.notifications.delivery import deliver_due

API = "/api/v1"


@pytest.fixture
def desk(services):
    return Desk(services)


@pytest.fixture
def hook():
    with ChatMock("webhook") as mock:
        yield mock


def add(admin, mock, **fields):
    body = {"name": "on call", "kind": mock.kind, "url": mock.url, "secret": mock.secret}
    return admin.post(f"{API}/destinations", json=body | fields)


def test_an_admin_manages_a_destination_and_never_reads_its_secrets_back(admin, hook, caplog):
    caplog.set_level(logging.DEBUG)
    added = add(admin, hook, url=f" {hook.url}\n", owners=["Network"])
    path = f"{API}/destinations/{added.json()['id']}"
    changed = admin.patch(path, json={"every_run": True})
    tested = admin.post(f"{path}/test", params={"language": "zh"})
    assert added.status_code == 201
    assert changed.json() == added.json() | {"every_run": True} == admin.get(path).json()
    assert (tested.json()["state"], hook.texts) == ("sent", ["whyset · 测试消息"])
    taken = add(admin, hook)
    assert taken.status_code == 409
    replies = [added, changed, tested, taken, admin.get(f"{API}/destinations"), admin.get(f"{API}/deliveries")]
    everything = caplog.text + "".join(reply.text for reply in replies)
    assert TOKEN not in everything
    assert hook.secret not in everything
    assert [admin.delete(path).status_code, admin.get(path).status_code] == [204, 404]


def test_a_failed_test_says_why_and_can_be_retried_once_mended(admin, hook, services):
    path = f"{API}/destinations/{add(admin, hook, secret='wrong').json()['id']}"
    failed = admin.post(f"{path}/test").json()
    assert (failed["state"], failed["error"]) == ("failed", "HTTP 401 Unauthorized.")
    admin.patch(path, json={"secret": hook.secret})
    retry = f"{API}/deliveries/{failed['id']}/retry"
    assert [admin.post(retry).status_code, admin.post(retry).status_code] == [202, 409]
    deliver_due(services.store, NotificationSettings.load())
    assert admin.get(f"{API}/deliveries/{failed['id']}").json()["state"] == "sent"


def test_a_test_does_not_wait_behind_a_message_that_is_backing_off(admin, hook, desk):
    path = f"{API}/destinations/{add(admin, hook).json()['id']}"
    hook.script.append(Reply(500))
    desk.run(0, {"a": "Loss"})
    deliver_due(desk.services.store, NotificationSettings.load())
    assert admin.post(f"{path}/test").json()["state"] == "sent"


def test_each_route_needs_its_role(anonymous, viewer, operator):
    for_admins = ["GET destinations", "POST destinations", "GET destinations/x", "PATCH destinations/x"]
    for_admins += ["DELETE destinations/x", "POST destinations/x/test", "POST deliveries/x/retry"]
    for_operators = ["POST acknowledgements", "DELETE acknowledgements", "POST silences", "DELETE silences/x"]
    for_viewers = ["GET keys", "GET deliveries", "GET deliveries/x", "GET silences"]
    for client, routes, status in (
        (operator, for_admins, 403),
        (viewer, for_operators, 403),
        (anonymous, for_viewers, 401),
    ):
        for method, path in map(str.split, routes):
            assert client.request(method, f"{API}/{path}").status_code == status, path


def test_a_wrong_destination_is_refused_by_its_field(admin, hook):
    for field, fields in [
        ("url", {"url": f"oapi.example/send?access_token={TOKEN}"}),
        ("url", {"url": f"file:///{TOKEN}"}),
        ("url", {"url": f"http://127.0.0.1:{TOKEN}/"}),
        ("url", {"url": "http://127.0.0.1:99999/"}),
        ("url", {"url": "http:///path"}),
        ("url", {"url": f"{hook.url} x"}),
        ("kind", {"kind": "pager"}),
        ("name", {"name": " "}),
        ("name", {"name": "a\nb"}),
        ("secret", {"secret": None}),
        ("secret", {"kind": "slack"}),
        ("owners", {"owners": "Network"}),
        ("owner", {"owner": "Network"}),
    ]:
        reply = add(admin, hook, **fields)
        assert (reply.status_code, reply.json()["fields"][0]["field"]) == (422, field), fields
        assert TOKEN not in reply.text
    assert admin.get(f"{API}/destinations").json() == {"items": []}


def test_a_wrong_silence_is_refused_by_its_field(operator):
    for field, body in [
        ("runbook", {"duration": "5m"}),
        ("duration", {"runbook": "drop"}),
        ("duration", {"runbook": "drop", "duration": "91d"}),
        ("duration", {"runbook": "drop", "duration": "30"}),
        ("until", {"runbook": "drop", "until": "2020-01-01T00:00:00Z"}),
        ("until", {"runbook": "drop", "until": "9999-12-31T23:59:59-23:00"}),
        ("until", {"runbook": "drop", "until": "2030-01-01T00:00:00"}),
        ("until", {"runbook": "drop", "duration": "5m", "until": "2030-01-01T00:00:00Z"}),
        ("keys.0", {"keys": ["\0"], "duration": "5m"}),
    ]:
        reply = operator.post(f"{API}/silences", json=body)
        assert (reply.status_code, reply.json()["fields"][0]["field"]) == (422, field), body


def test_the_keys_show_what_is_wrong_now_and_who_is_on_it(desk, operator, viewer):
    desk.run(0, {"a": "Loss", "b": "Cpu", "gone": ""})
    desk.run(1, {"a": "Loss", "b": "Cpu"})
    desk.run(2, {}, unknown=["Alerting"])

    def acknowledge(*keys):
        return operator.post(f"{API}/acknowledgements", json={"runbook": "drop", "keys": keys, "note": "on it"})

    assert [acknowledge(*keys).status_code for keys in (["b", "gone"], ["b", "never"], ["a"])] == [409, 404, 200]
    silence = operator.post(f"{API}/silences", json={"causes": ["Overload"], "duration": "30m"}).json()
    first = viewer.get(f"{API}/keys", params={"limit": 1}).json()
    second = viewer.get(f"{API}/keys", params={"limit": 1, "after": first["next"]}).json()
    [a], [b] = first["items"], second["items"]
    assert a["causes"] == [{"cause": "Packet loss", "owner": "Network", "action": "Call the carrier"}]
    assert (a["acknowledged"]["actor"], a["silenced"], a["since"]) == ("operator", False, START)
    assert (b["acknowledged"], b["silenced"], second["next"], second["total"]) == (None, True, None, 2)
    assert [failure["reason"] for failure in first["failing"]] == ["Alerting: timed out"]
    assert viewer.get(f"{API}/silences").json() == {"items": [silence]}

    assert [operator.delete(f"{API}/silences/{silence['id']}").status_code for _ in range(2)] == [204, 404]
    assert operator.delete(f"{API}/acknowledgements", params={"runbook": "drop", "key": "a"}).status_code == 204
    now = viewer.get(f"{API}/keys").json()["items"]
    assert [(key["acknowledged"], key["silenced"]) for key in now] == [(None, False)] * 2


def test_the_delivery_log_is_paged_and_filtered(desk, viewer):
    wanted = desk.destination("wanted", every_run=True)
    desk.destination("other", every_run=True)
    runs = [desk.run(minute, {})["wanted"].run for minute in range(3)]
    query = {"destination": wanted.id, "state": "pending", "limit": 2}
    first = viewer.get(f"{API}/deliveries", params=query).json()
    second = viewer.get(f"{API}/deliveries", params=query | {"after": first["next"]}).json()
    assert ([entry["run"] for entry in first["items"] + second["items"]], second["next"]) == (runs[::-1], None)
    assert viewer.get(f"{API}/deliveries", params={"after": "x"}).json()["fields"][0]["field"] == "after"


def test_an_alert_ends_as_one_message_with_its_cause(admin, hook, working):
    add(admin, hook)
    alert = {"status": "firing", "labels": {"alertname": "Drop", "pop": "fj-1"}, "startsAt": "2026-03-01T08:10:00Z"}
    for _ in range(3):
        assert admin.post(f"{API}/alerts", json={"status": "firing", "alerts": [alert]}).is_success
    [entry] = wait_for(lambda: admin.get(f"{API}/deliveries", params={"state": "sent"}).json()["items"], 20, pause=0.1)
    [message] = hook.messages
    assert message.payload["run"] == entry["run"]
    assert any(group["cause"] == "Packet loss" and "fj-1" in group["keys"] for group in message.payload["causes"])

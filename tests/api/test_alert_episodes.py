"""Alerts as Alertmanager posts them: the whole group each time, and more than once."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.telemetry import END

URL = "/api/v1/alerts"


def alert(status="firing", start=END, **labels):
    ends_at = "2026-03-01T08:20:00Z" if status == "resolved" else "0001-01-01T00:00:00Z"
    return {"status": status, "labels": {"alertname": "Drop", **labels}, "startsAt": start, "endsAt": ends_at}


def post(client, *alerts):
    status = "firing" if any(each["status"] == "firing" for each in alerts) else "resolved"
    client.post(URL, json={"version": "4", "status": status, "alerts": alerts}).raise_for_status()


def test_alerts_of_one_name_stay_apart_and_each_has_its_own_status(operator):
    post(operator, alert(region="east"), alert(region="west"))
    post(operator, alert("resolved", region="east"), alert(region="west"))
    episodes = operator.get(URL).json()["items"]
    assert sorted((each["labels"]["region"], each["status"]) for each in episodes) == [
        ("east", "resolved"),
        ("west", "firing"),
    ]


def test_two_episodes_are_two_runs_however_often_they_are_posted(operator):
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: post(operator, alert(pop="fj-1")), range(2)))
    post(operator, alert(pop="fj-1"))
    post(operator, alert("resolved", pop="fj-1"))
    post(operator, alert(start="2026-03-01T09:00:00Z", pop="fj-1"))
    assert len(operator.get("/api/v1/runs").json()["items"]) == 2

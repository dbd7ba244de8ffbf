import pytest

URL = "/api/v1/schedules"
DAILY = {"runbook": "drop", "cron": "0 9 * * *", "timezone": "Asia/Shanghai"}


def test_a_schedule_is_made_edited_paused_and_removed(operator, viewer):
    made = operator.post(URL, json=DAILY)
    url = f"{URL}/{made.json()['id']}"
    assert (made.status_code, made.json()["health"]["state"], made.json()["actor"]) == (201, "new", "operator")
    assert [time[10:] for time in made.json()["next_times"]] == ["T09:00:00+08:00"] * 5

    edited = operator.patch(url, json={"every": "5m", "delay": "2m"}).json()
    assert (edited["cron"], edited["every"], edited["timezone"]) == (None, "5m", "Asia/Shanghai")
    paused = operator.patch(url, json={"enabled": False}).json()
    assert (paused["health"]["state"], paused["next_times"], paused["delay"]) == ("paused", [], "2m")
    cleared = operator.patch(url, json={"cron": "@hourly", "enabled": True, "delay": None, "timezone": None}).json()
    assert (cleared["enabled"], cleared["delay"], cleared["timezone"]) == (True, None, "UTC")

    assert [each["cron"] for each in viewer.get(URL).json()["items"]] == ["0 * * * *"]
    assert (operator.delete(url).status_code, viewer.get(url).status_code) == (204, 404)


def test_a_viewer_may_preview_but_not_store(viewer):
    assert len(viewer.post(f"{URL}/preview", json=DAILY).json()["next_times"]) == 5
    assert viewer.post(URL, json=DAILY).status_code == 403
    assert viewer.get(URL).json() == {"items": []}


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"cron": "0 25 * * *"}, 422, "cron: Bad hour"),
        ({"cron": None}, 422, "either cron or every"),
        ({"timezone": "../UTC"}, 422, "timezone"),
        ({"delay": "999999999w"}, 422, "delay"),
        ({"where": {"isp": []}}, 422, "where.isp"),
        ({"timzone": "UTC"}, 422, "timzone"),
        ({"runbook": "dorp"}, 404, "Did you mean drop"),
    ],
)
def test_a_wrong_field_is_named_and_changes_nothing(operator, change, status, words):
    made = operator.post(URL, json=DAILY).json()
    for reply in (operator.post(URL, json=DAILY | change), operator.patch(f"{URL}/{made['id']}", json=change)):
        assert reply.status_code == status
        assert words in reply.json()["error"]
    assert operator.get(URL).json()["items"] == [made]

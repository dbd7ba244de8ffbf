import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import httpx2

from tests.demo.expected import EARLIER_OFFSETS, EXPECTED, STORM_OFFSET
from whyset.demo.service import Demo, populated
from whyset.store.destinations import Destination


def test_the_printed_link_opens_on_the_storm_and_the_incidents_before_it():
    command = [sys.executable, "-m", "whyset", "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(filter(None, (re.search(r"(http://\S+)/signin#token=(\S+)", line) for line in server.stdout)))
            with httpx2.Client(base_url=link[1], timeout=200, trust_env=False) as client:
                assert client.post("/signin", json={"token": link[2]}).status_code == 204
                alerts = client.get("/api/v1/alerts").json()["items"]
                end = datetime.fromisoformat(alerts[0]["starts_at"])
                found = {name: {} for name in EXPECTED}
                for run in client.get("/api/v1/runs").json()["items"]:
                    offset = end - datetime.fromisoformat(run["request"]["end"])
                    if offset >= timedelta(0):
                        client.get(f"/api/v1/runs/{run['id']}/events")
                        verdicts = client.get(f"/api/v1/runs/{run['id']}").json()["result"]["verdicts"]
                        found[run["runbook"]][offset] = {key: each["causes"] for key, each in verdicts.items()}
                wrong = client.get("/api/v1/keys").json()["items"]
                schedules = client.get("/api/v1/schedules").json()["items"]
        finally:
            server.terminate()

    offsets = (STORM_OFFSET, *EARLIER_OFFSETS)
    assert found == {name: {offset: each[offset] for offset in offsets} for name, each in EXPECTED.items()}
    storm = {(name, key) for name, each in EXPECTED.items() for key in each[STORM_OFFSET]}
    assert {(each["runbook"], each["key"]) for each in wrong} == storm
    assert {each["runbook"] for each in schedules if each["enabled"]} == EXPECTED.keys()
    with Demo().services() as services:
        assert {each.enabled for each in services.scheduler.schedules.all()} == {False}


def test_a_second_start_resumes_the_schedules_and_adds_no_history():
    now = datetime.now(UTC)
    with Demo().services() as services:
        scheduler = services.scheduler
        for end in (now - timedelta(hours=3), now):
            with populated(services, end):
                assert [each.enabled for each in scheduler.schedules.all()] == [True] * len(EXPECTED)
        assert len(services.store.runs.page(100, trigger="schedule")[0]) == len(EXPECTED) * len(EARLIER_OFFSETS)


def test_made_up_incidents_never_reach_a_destination_that_was_there_before():
    with Demo().services() as services:
        services.store.destinations.add(Destination(name="NOC", kind="slack", url="http://127.0.0.1/unused"))
        with populated(services, datetime.now(UTC)):
            assert (services.store.runs.latest(1), services.scheduler.schedules.all()) == ([], [])

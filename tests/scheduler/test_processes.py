"""Real processes, really killed, and a real Alertmanager."""

import subprocess
from itertools import pairwise

import httpx2
import pytest
import yaml

from tests.scheduler.cluster import TOKEN, Cluster
from tests.support.bench import ON_ALERT
from tests.support.services import free_port, wait_for
from tests.support.telemetry import END, START, TAGS, VERDICTS, causes_of, runbook_text
from whyset.bootstrap import Services
from whyset.common.settings import Settings
from whyset.scheduler.definitions import Definition
from whyset.store.store import Store

# The same POP as the quick one finds, after some seconds.
SLOW_CPU = f"{TAGS['Cpu']} AND (SELECT sleep(1.5)) = 0"


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("single"), runbook_text(front=ON_ALERT), WHYSET_LEASE="2s") as cluster:
        slow = runbook_text(Cpu=SLOW_CPU).replace("name: drop", "name: slow")
        (cluster.folder / "runbooks" / "slow.md").write_text(slow, encoding="utf-8")
        cluster.start("serve")
        cluster.wait_until_ready("serve")
        with Store(Settings(home=cluster.folder / "home", database_url=None)) as store:
            yield cluster, store


def test_after_kill_9_the_single_process_resumes_from_finished_subtasks(single):
    cluster, store = single
    run = cluster.api.post("/runs", json={"runbook": "slow", "start": START, "end": END}).json()["id"]
    wait_for(lambda: "Alerting" in store.runs.facts(run))
    cluster.kill("serve")
    assert store.runs.find(run).state == "running"
    cluster.start("serve")
    assert causes_of(wait_for(lambda: store.runs.result(run), 120)) == VERDICTS
    assert sum(step.data.get("sql") == TAGS["Alerting"] for step in store.runs.steps(run)) == 1
    cluster.wait_until_ready("serve")


def test_alertmanagers_group_is_one_run_whatever_it_repeats(single, program, tmp_path):
    cluster, store = single
    hook = {"url": f"{cluster.api.base_url}alerts", "http_config": {"authorization": {"credentials": TOKEN}}}
    timing = {"group_wait": "1s", "group_interval": "1s", "repeat_interval": "1s"}
    route = {"receiver": "whyset", "group_by": ["alertname"], **timing}
    config = {"route": route, "receivers": [{"name": "whyset", "webhook_configs": [hook]}]}
    (tmp_path / "alertmanager.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [program("prometheus-alertmanager"), f"--config.file={tmp_path / 'alertmanager.yml'}"]
    command += [f"--storage.path={tmp_path}", f"--web.listen-address={address}", "--cluster.listen-address="]

    def post(pops, **times):
        alerts = [{"labels": {"alertname": "Drop", "pop": pop}, "startsAt": END, **times} for pop in pops]
        return httpx2.post(f"http://{address}/api/v2/alerts", json=alerts, trust_env=False).is_success

    def runs():
        return store.runs.page(10, trigger="alert")[0]

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as alertmanager:
        try:
            wait_for(lambda: post(["fj-1", "fj-2", "bj-1"]), ignoring=httpx2.TransportError)
            wait_for(lambda: [each for each in store.alerts.page(10)[0] if each.times_seen > 1])
            post(["gd-1"])
            wait_for(lambda: len(store.alerts.page(10)[0]) == 4)
            post(["gd-1"], endsAt="2026-03-01T08:20:00Z")
            wait_for(lambda: store.alerts.page(10, status="resolved")[0])
        finally:
            alertmanager.kill()
    results = [wait_for(lambda run=run: store.runs.result(run.id)) for run in reversed(runs())]
    assert {key: causes for result in results for key, causes in causes_of(result).items()} == {
        key: VERDICTS[key] for key in ("fj-1", "fj-2", "gd-1")
    }
    assert [key for result in results for key in result.not_reproduced] == ["bj-1"]
    assert sum(len(run.request.alerted.keys) for run in runs()) == 4
    assert {state.key for state in store.key_states.wrong_now()} == {"fj-1", "fj-2", "bj-1"}


def test_when_one_of_two_beats_is_killed_no_slot_is_missed_or_run_twice(tmp_path, postgres_url, redis_url):
    with (
        Cluster(tmp_path, runbook_text(), postgres_url, redis_url) as cluster,
        Services(Settings(database_url=postgres_url, runbooks=tmp_path / "runbooks")) as services,
    ):
        cluster.start("beat-1", "beat-2")
        cluster.wait_until_ready("beat-1", "beat-2")
        schedules = services.scheduler.schedules
        schedule = schedules.create(Definition(runbook="drop", every="1s", delay="1h")).id

        def slots():
            return sorted(run.slot.timestamp() for run in services.store.runs.page(500, schedule_id=schedule)[0])

        wait_for(lambda: len(slots()) >= 2)
        cluster.kill("beat-1")
        before = len(slots())
        wait_for(lambda: len(slots()) >= before + 3)
        assert {later - earlier for earlier, later in pairwise(slots())} == {1}

"""The compose file: valid to Compose itself, and its commands run as plain processes."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import anyio
import pytest
import yaml

from tests.deployment.conftest import ROOT
from tests.support.services import free_port, wait_for
from tests.support.telemetry import END, START, VERDICTS, runbook_text
from whyset.executor.source import ClickHouseSource
from whyset.llm.settings import ModelSettings
from whyset.mcp_servers.client import Remote
from whyset.mcp_servers.errors import QueryError

COMPOSE = ROOT / "docker-compose.yml"
SECRETS = set(re.findall(r"\$\{(\w+):\?", COMPOSE.read_text(encoding="utf-8")))


@pytest.fixture
def compose(program, tmp_path):
    docker = shutil.which("docker")
    has_plugin = docker and subprocess.run([docker, "compose", "version"], capture_output=True).returncode == 0
    command = [docker, "compose"] if has_plugin else [program("docker-compose")]

    def config(secrets, **more):
        lines = [f"{name}={value}\n" for name, value in ({each: each for each in secrets} | more).items()]
        (tmp_path / ".env").write_text((ROOT / ".env.example").read_text(encoding="utf-8") + "".join(lines))
        arguments = ["--file", shutil.copy(COMPOSE, tmp_path), "config", "--format", "json"]
        settings = {"PATH": os.environ["PATH"], "HOME": os.environ.get("HOME", "")}
        return subprocess.run([*command, *arguments], env=settings, capture_output=True, text=True)

    return config


def test_compose_accepts_the_file_only_with_every_secret_and_publishes_to_loopback(compose):
    assert len(SECRETS) == 5
    for missing in SECRETS:
        assert missing in compose(SECRETS - {missing}).stderr
    services = json.loads(compose(SECRETS).stdout)["services"]
    assert set(services) == {"serve", "worker", "beat", "mcp", "clickhouse", "redis", "postgres"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    for secret, holders in (
        ("CLICKHOUSE_ADMIN_PASSWORD", {"clickhouse"}),
        ("CLICKHOUSE_PASSWORD", {"clickhouse", "mcp"}),
    ):
        assert {name for name, service in services.items() if secret in service["environment"].values()} == holders


def test_every_setting_reaches_the_containers_and_a_local_model_is_on_the_host(compose, monkeypatch):
    given = {"LLM_MASK_COLUMNS": "email", "CLICKHOUSE_MCP_ALLOWED_TABLES": "cdn.http", "LLM_MODEL": "m"}
    more = {"LLM_BASE_URL": "http://localhost:11434/v1", "WHYSET_HOME": ".whyset"}
    services = json.loads(compose(SECRETS, **given, **more).stdout)["services"]
    for name in ("serve", "worker", "beat", "mcp"):
        assert services[name]["environment"].items() >= (given | {"WHYSET_HOME": "/var/lib/whyset"}).items()
    for name, value in services["worker"]["environment"].items():
        monkeypatch.setenv(name, value)
    assert [each.base_url for each in ModelSettings.load().targets()] == ["http://host.docker.internal:11434/v1"]


def test_the_readers_account_is_bounded_and_sees_only_the_telemetry():
    account = ElementTree.parse(ROOT / "deploy/clickhouse-reader.xml")
    bounded = {each.tag for each in account.findall(".//constraints/*[max]")}
    assert bounded >= {"max_execution_time", "max_memory_usage", "max_rows_to_read", "max_result_bytes"}
    assert [each.attrib for each in account.findall(".//grants/query")] == [{"from_env": "READER_GRANT"}]
    given = yaml.safe_load(COMPOSE.read_text(encoding="utf-8"))["services"]["clickhouse"]["environment"]
    assert given["READER_GRANT"] == "GRANT SELECT, dictGet ON ${CLICKHOUSE_DATABASE:-cdn}.*"


def test_its_four_processes_take_an_alert_to_a_verdict(
    launch, connect, telemetry, postgres_url, redis_url, whyset, tmp_path, monkeypatch
):
    (tmp_path / "runbooks").mkdir()
    (tmp_path / "runbooks/drop.md").write_text(runbook_text(front="alerts: [{alertname: Drop}]"), encoding="utf-8")
    services, port = yaml.safe_load(COMPOSE.read_text(encoding="utf-8"))["services"], free_port()
    shared = {
        "WHYSET_DATABASE_URL": postgres_url,
        "WHYSET_REDIS_URL": redis_url,
        "WHYSET_MCP_URL": f"http://127.0.0.1:{port}/mcp",
        "WHYSET_MCP_TOKEN": "between-processes",
    }
    assert shared.keys() <= services["worker"]["environment"].keys()

    def start(name, *options, **settings):
        command = ["127.0.0.1" if word == "0.0.0.0" else word for word in services[name]["command"]]
        return launch(*command, *options, WHYSET_HOME=str(tmp_path / name), **settings)

    mcp = start("mcp", "--port", str(port), CLICKHOUSE_MCP_AUTH_TOKEN="between-processes", **telemetry)
    serve = start("serve", "--port", "0", **shared)
    start("beat", **shared)
    for name, value in shared.items():
        monkeypatch.setenv(name, value)
    token = whyset("token", "create", "li", "--role", "operator")[1]["token"]
    client = connect(serve, token)
    mcp.url()

    run = client.post("/api/v1/runs", json={"runbook": "drop", "start": START, "end": END}).json()["id"]
    code, report = whyset("doctor", "--only", "workers")
    assert (code, "`whyset worker`" in report["checks"][0]["fix"]) == (1, True)
    assert client.get(f"/api/v1/runs/{run}").json()["state"] == "queued"
    start("worker", **shared)
    alerts = [{"labels": {"alertname": "Drop", "pop": pop}, "startsAt": "2026-03-01T08:14:00Z"} for pop in VERDICTS]
    assert client.post("/api/v1/alerts", json={"alerts": alerts}).is_success
    runs = client.get("/api/v1/runs").json()["items"]
    assert [each["trigger"] for each in runs] == ["alert", "api"]
    for each in runs:
        address = f"/api/v1/runs/{each['id']}"
        verdicts = wait_for(lambda address=address: client.get(address).json()["result"], pause=0.1)["verdicts"]
        assert {key: verdict["causes"] for key, verdict in verdicts.items()} == VERDICTS
    assert client.post(f"/api/v1/runs/{run}/judgements", json={"key": "fj-1"}).status_code == 201
    assert client.post("/api/v1/runbooks/drop/retire").status_code == 200
    assert client.post("/api/v1/runbooks/drop/rollback").status_code == 200

    tools = ClickHouseSource(Remote(f"{serve.url()}/mcp", {"Authorization": f"Bearer {token}"}, 60).connect)
    assert anyio.run(tools.query, "SELECT count() FROM pops", {}).rows == [[5]]
    audited = json.loads((tmp_path / "mcp/audit.jsonl").read_text(encoding="utf-8").splitlines()[-1])
    assert audited["client"] == "whyset for li"

    wait_for(lambda: client.get("/api/v1/status").json()["scheduler"]["ok"])
    states = {each["part"]: each["state"] for each in whyset("doctor")[1]["checks"]}
    assert states.items() >= dict.fromkeys(["database", "redis", "data", "runbooks", "workers"], "ok").items()
    mcp.kill()
    with pytest.raises(QueryError, match="WHYSET_MCP_URL can't be reached"):
        anyio.run(tools.query, "SELECT 1", {})

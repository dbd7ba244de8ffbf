import json
import logging
from datetime import UTC, datetime

from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr
from sqlalchemy import event, update
from sqlalchemy.exc import OperationalError
from starlette.testclient import TestClient

from whyset.api.app import create_app
from whyset.cli.logs import configure_logging
from whyset.common.settings import ServiceSettings
from whyset.store.tokens import ROLES, tokens

JSON = {"Content-Type": "application/json"}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_every_route_but_health_refuses_a_stranger_and_each_lesser_role(app, anonymous, client_for):
    clients = {role: client_for(role) for role in ROLES}
    for template, operations in app.openapi()["paths"].items():
        path = template.replace("{", "").replace("}", "")
        for method, operation in operations.items():
            if path == "/health":
                assert anonymous.get(path).json() == {"status": "ok"}
                continue
            assert anonymous.request(method, path).status_code == 401, (method, path)
            needed = max((role for each in operation["security"] for role in each["token"]), key=ROLES.index)
            assert needed != "viewer" or method == "get" or path.endswith(("/check", "/preview")), (method, path)
            for role in ROLES[: ROLES.index(needed)]:
                assert clients[role].request(method, path).status_code == 403, (method, path)
    assert (anonymous.post("/mcp", json={}).status_code, anonymous.get("/mcp").status_code) == (401, 401)


def test_a_token_is_shown_once_stored_as_a_hash_and_ends_when_revoked_or_expired(admin, anonymous, services):
    made, other = (admin.post("/api/v1/tokens", json={"name": "李伟", "role": "operator"}).json() for _ in range(2))
    assert anonymous.get("/api/v1/me", headers=bearer(made["token"])).json() == {"name": "李伟", "role": "operator"}
    assert made["token"] not in admin.get("/api/v1/tokens").text
    assert not any(made["token"].encode() in file.read_bytes() for file in services.settings.home.iterdir())

    assert admin.delete(f"/api/v1/tokens/{made['id']}").status_code == 204
    assert anonymous.get("/api/v1/me", headers=bearer(made["token"])).status_code == 401
    assert anonymous.get("/api/v1/me", headers=bearer(other["token"])).status_code == 200
    with services.store.engine.begin() as connection:
        connection.execute(update(tokens).where(tokens.c.id == other["id"]).values(expires_at=datetime.now(UTC)))
    assert anonymous.get("/api/v1/me", headers=bearer(other["token"])).status_code == 401
    assert admin.post("/api/v1/tokens", json={"name": "a@b", "role": "viewer"}).status_code == 422


def test_the_token_in_the_settings_is_an_admins_and_the_local_secret_opens_no_route(services, scheduler):
    services.settings.api_token = SecretStr("from-the-settings")
    client = TestClient(app := create_app(services))
    assert client.get("/api/v1/me", headers={"Authorization": "bearer from-the-settings"}).json()["role"] == "admin"
    for wrong in (
        "Bearer",
        "Bearer from-the",
        "Basic from-the-settings",
        "Bearer 密码",
        f"Bearer {app.state.access.local_secret}",
    ):
        assert client.get("/api/v1/me", headers={"Authorization": wrong.encode()}).status_code == 401


def test_each_caller_has_a_rate_limit_of_their_own(services, scheduler, viewer, operator):
    client = TestClient(create_app(services, ServiceSettings(rate_limit=3)))
    for headers, allowed in (({}, 401), (viewer.headers, 200), (operator.headers, 200)):
        replies = [client.get("/api/v1/me", headers=headers) for _ in range(4)]
        assert [reply.status_code for reply in replies] == [allowed] * 3 + [429]
        assert 0 < int(replies[-1].headers["retry-after"]) <= 60
    assert client.get("/health").status_code == 200


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_length(operator, anonymous):
    large = b" " * 10_000_001
    for content in (large, iter([large])):
        reply = operator.post("/api/v1/runs", content=content, headers=JSON)
        assert (reply.status_code, "10,000,000 bytes" in reply.json()["error"]) == (413, True)
    assert anonymous.post("/api/v1/runs", content=large, headers=JSON).status_code == 401


UNREADABLE = [
    ('{"runbook": ', JSON, "body: This is not valid JSON"),
    ('{"runbook": "drop"}', {}, "Content-Type: application/json"),
    ('{"runbook": "drop", "start": NaN}', JSON, "start: This is not a finite number"),
    ('{"runbook": "drop", "where": ' + "[" * 100 + "]" * 100 + "}", JSON, "where: This nests deeper"),
    ("[" * 100_000, JSON, "body"),
    ('{"runbook": ' + "9" * 5_000 + "}", JSON, "body"),
    (b'{"runbook": "\xff"}', JSON, "body"),
    ('{"runbook": ["hunter2-secret"]}', JSON, "runbook: Input should be a valid string"),
]


def test_an_unreadable_body_gets_a_4xx_that_repeats_none_of_it(operator):
    for content, headers, words in UNREADABLE:
        reply = operator.post("/api/v1/runs", content=content, headers=headers)
        assert (reply.status_code in (400, 422), words in reply.json()["error"]) == (True, True), reply.text
        assert "hunter2" not in reply.text


def test_a_wrong_address_gets_a_4xx(viewer):
    for address in ("runs/%00", "runs?runbook=%00", f"runs?limit={10**30}", f"audit?after={10**30}", "runs?after=x"):
        assert viewer.get(f"/api/v1/{address}").status_code == 422, address


def test_a_wrong_method_is_told_all_the_right_ones(viewer):
    replies = [viewer.delete(address) for address in ("/api/v1/runs", "/api/v1/runbooks/drop", "/mcp")]
    assert [reply.headers["allow"] for reply in replies] == ["GET, POST", "GET, PUT", "POST"]


def test_while_the_state_database_is_down_callers_are_told_to_try_again(viewer, anonymous, services):
    @event.listens_for(services.store.engine, "engine_connect")
    def fail(connection):
        connection.close()
        raise OperationalError("", None, OSError("connection refused"))

    assert [anonymous.get("/health").status_code, viewer.get("/api/v1/runs").status_code] == [503, 503]


def test_metrics_count_requests_by_route_and_runs_by_state(operator):
    operator.post("/api/v1/runs", json={"runbook": "drop"})
    for name in ("a", "b"):
        operator.get(f"/api/v1/runs/nope{name}")
    families = text_string_to_metric_families(operator.get("/metrics").text)
    values = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert values["whyset_http_requests_total", "GET", "get_run", "404"] == 2
    assert (values["whyset_runs_queued",], values["whyset_workers",]) == (1, 0)


def test_logs_are_json_with_the_caller_and_without_secrets(viewer, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("CLICKHOUSE_PASSWORD", "hunter2-in-env")
    (tmp_path / ".env").write_text("WHYSET_REDIS_URL=redis://:hunter2-in-file@cache/0\n", encoding="utf-8")
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging()
    try:
        secret = viewer.headers["authorization"].split()[1]
        viewer.get(f"/api/v1/runs/{secret}?hunter2")
        said = "hunter2-in-env hunter2-in-file postgresql://u:hunter2@db https://bot/send?access_token=hunter2"
        logging.getLogger("whyset.any").error("failed", exc_info=ValueError(said))
    finally:
        logging.getLogger("whyset").setLevel(logging.NOTSET)
        logging.captureWarnings(False)
    written = capsys.readouterr().err
    request, failure = map(json.loads, written.splitlines())
    assert (request["caller"], request["status"], request["path"]) == ("viewer", 404, "/api/v1/runs/***")
    assert (failure["level"], "ValueError" in failure["exception"], "hunter2" in written) == ("error", True, False)


def test_a_webhook_of_500_wordy_alerts_fits_and_a_stray_character_loses_none(operator):
    alerts = [
        {"labels": {"alertname": "Drop", "pop": f"pop-{number}"}, "annotations": {"summary": "带宽突降" * 400}}
        for number in range(500)
    ]
    alerts[0]["annotations"]["log"] = "cut \0 short \ud83d"
    alerts[1]["labels"]["pop"] = "pop\0"
    assert operator.post("/api/v1/alerts", content=json.dumps({"alerts": alerts}), headers=JSON).is_success
    kept = operator.get("/api/v1/alerts", params={"limit": 500}).json()["items"]
    assert (len(kept), "pop\ufffd" in {each["labels"]["pop"] for each in kept}) == (500, True)
    assert len(operator.get("/api/v1/runs").json()["items"]) == 1

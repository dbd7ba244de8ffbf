import json
import socket

import pytest

from tests.support.telemetry import runbook_text
from whyset.bootstrap import Services
from whyset.common.errors import InputError, WhysetError
from whyset.mcp_servers.clickhouse.client import Holder, announced
from whyset.mcp_servers.transport import listen
from whyset.store.destinations import Destination


@pytest.fixture
def closed_port():
    """Ours, and not listening, so a connection is refused."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def by_part(report):
    return {check["part"]: check for check in report["checks"]}


def test_doctor_passes_a_fresh_install_and_says_what_to_set_next(whyset):
    code, report = whyset("doctor")
    checks = by_part(report)
    assert (code, report["ok"], checks["database"]["state"], checks["redis"]["state"]) == (0, True, "ok", "skipped")
    assert "CHDB_DATA_PATH" in checks["data"]["fix"]
    assert "WHYSET_RUNBOOKS" in checks["runbooks"]["fix"]


def test_doctor_names_the_setting_of_each_part_that_is_down_and_shows_no_secret(whyset, monkeypatch, closed_port):
    address = f"127.0.0.1:{closed_port}"
    settings = {
        "database": ("WHYSET_DATABASE_URL", f"postgresql://whyset:hunter2@{address}/whyset"),
        "redis": ("WHYSET_REDIS_URL", f"redis://:hunter2@{address}/0"),
        "data": ("WHYSET_MCP_URL", f"http://{address}/mcp"),
        "model": ("LLM_BASE_URL", f"http://{address}/v1"),
    }
    for name, value in (*settings.values(), ("LLM_MODEL", "any"), ("LLM_API_KEY", "hunter2")):
        monkeypatch.setenv(name, value)
    code, report = whyset("doctor")
    checks = by_part(report)
    assert (code, checks["workers"]["state"], "hunter2" in json.dumps(report)) == (1, "skipped", False)
    for part, (name, _) in settings.items():
        assert (checks[part]["state"], name in checks[part]["fix"]) == ("failed", True)


def test_doctor_names_the_line_of_a_broken_runbook_and_a_wrong_setting(whyset, tmp_path, monkeypatch):
    (tmp_path / "runbooks").mkdir()
    (tmp_path / "runbooks/drop.md").write_text(runbook_text("A: Alerting ∩ Los → X"), encoding="utf-8")
    code, report = whyset("doctor", "--only", "runbooks")
    assert (code, "drop.md:34:" in report["checks"][0]["message"]) == (1, True), report
    monkeypatch.setenv("WHYSET_RATE_LIMIT", "lots")
    assert "WHYSET_RATE_LIMIT" in whyset("doctor")[1]["checks"][0]["message"]


def test_tokens_are_made_listed_and_revoked_by_id_or_name(whyset):
    made = [whyset("token", "create", name, "--days", "7")[1] for name in ("li", "li", "wang")]
    assert [each["id"] for each in whyset("token", "revoke", made[2]["id"])[1]["items"]] == [made[2]["id"]]
    assert len(whyset("token", "revoke", "li")[1]["items"]) == 2
    assert whyset("token", "revoke", "li")[0] == 2
    listed = whyset("token", "list")[1]["items"]
    assert [(each["role"], bool(each["revoked_at"]), "token" in each) for each in listed] == [
        ("viewer", True, False)
    ] * 3


def test_a_command_borrows_the_data_of_serve_only_if_it_asks_for_no_other(tmp_path, monkeypatch):
    holder = Holder("unused", "secret", str((tmp_path / "data").resolve()), "cdn")
    with announced(tmp_path / "home", holder):
        assert Services().data.holder == holder
        for folder, expected in (("other", None), ("./data", holder)):
            monkeypatch.setenv("CHDB_DATA_PATH", folder)
            assert Services().data.holder == expected
        monkeypatch.setenv("CLICKHOUSE_DATABASE", "staging")
        with pytest.raises(InputError, match="CLICKHOUSE_DATABASE is staging"):
            _ = Services().data.holder
    assert Services().data.holder is None


def test_a_busy_port_is_named():
    with listen("127.0.0.1", 0) as taken, pytest.raises(WhysetError, match=r"in use\. Choose another"):
        listen(*taken.getsockname())


def test_doctor_checks_what_notifications_need(whyset, monkeypatch):
    def notifications():
        return whyset("doctor", "--only", "notifications")[1]["checks"][0]

    assert notifications()["state"] == "skipped"
    with Services() as services:
        services.store.destinations.add(Destination("net", "slack", "http://127.0.0.1/", owners=["Network"]))
    assert notifications()["fix"] == "Set WHYSET_PUBLIC_URL."
    monkeypatch.setenv("WHYSET_NOTIFY_FLAP_CHANGES", "often")
    assert (notifications()["state"], "FLAP_CHANGES" in notifications()["message"]) == ("failed", True)

import re
from datetime import timedelta

import pytest
from pydantic import SecretStr
from starlette.testclient import TestClient

from whyset.api.app import create_app
from whyset.web import sessions
from whyset.web.pages import PAGES


def client_of(services, **options):
    return TestClient(create_app(services), follow_redirects=False, **options)


def sign_in(client, token):
    """Returns the header that the pages send with a change."""
    assert client.post("/signin", json={"token": token}).status_code == 204
    return {"X-CSRF-Token": re.search(r'data-csrf="(\w+)"', client.get("/").text)[1]}


@pytest.fixture
def client(services):
    return client_of(services)


@pytest.fixture
def tokens(services):
    return services.store.tokens


@pytest.fixture
def token(tokens):
    return tokens.create("li", "admin", "test")[1]


def test_a_stranger_is_sent_to_sign_in_and_gets_no_data(client):
    for address in PAGES:
        assert client.get(address.format(subject="x")).headers["location"].startswith("/signin?next=%2F")
    assert client.get("/runs/ab?key=a%26b").headers["location"] == "/signin?next=%2Fruns%2Fab%3Fkey%3Da%2526b"
    for address in ("trend", "heat-map", "chats", "diff", "runs/last/plan"):
        assert client.get(f"/console/{address}").status_code == 401
    for address in ("reading", "rows", "backtest", "markdown"):
        assert client.post(f"/console/{address}", json={"text": "x"}).status_code == 401
    assert client.post("/signin", json={"token": "密码"}).status_code == 401


def test_a_change_needs_its_own_sessions_csrf_token(client, token):
    earlier, csrf = sign_in(client, token), sign_in(client, token)
    new = {"name": "wang", "role": "viewer"}
    for headers in ({}, earlier):
        assert client.post("/api/v1/tokens", json=new, headers=headers).status_code == 403
        assert client.post("/signout", headers=headers).status_code == 403
    assert client.post("/api/v1/tokens", json=new, headers=csrf).status_code == 201


def test_what_a_form_on_another_site_can_send_signs_nobody_in(client, token):
    for headers in ({"Content-Type": "text/plain"}, {}):
        assert client.post("/signin", content=f'{{"token": "{token}"}}', headers=headers).status_code == 422
    assert not client.cookies


def test_the_cookie_is_hidden_from_scripts_and_stored_only_as_a_hash(services, token):
    client = client_of(services, base_url="https://testserver")
    cookie = client.post("/signin", json={"token": token}).headers["set-cookie"]
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
    assert token not in cookie
    secret = client.cookies[sessions.COOKIE].encode()
    assert not any(secret in file.read_bytes() for file in services.settings.home.iterdir())


@pytest.mark.parametrize("end", ["signing out", "revoking", "expiry"])
def test_a_session_outlives_a_restart_but_not(end, client, services, tokens, token, monkeypatch):
    csrf = sign_in(client, token)
    restarted = client_of(services, cookies=dict(client.cookies))
    assert restarted.get("/api/v1/me").json() == {"name": "li", "role": "admin"}
    if end == "signing out":
        client.post("/signout", headers=csrf)
    elif end == "revoking":
        tokens.revoke("li", "test")
    else:
        monkeypatch.setattr(sessions, "LIFETIME", timedelta(0))
        restarted.cookies = {sessions.COOKIE: client.app.state.access.sign_ins.open(token)}
    assert restarted.get("/api/v1/me").status_code == 401


def test_a_session_ends_when_the_token_in_the_settings_changes(services):
    services.settings.api_token = SecretStr("first")
    sign_in(client := client_of(services), "first")
    services.settings.api_token = SecretStr("second")
    assert client_of(services, cookies=dict(client.cookies)).get("/api/v1/me").status_code == 401


def test_an_invitation_only_signs_in_and_only_to_its_own_process(client, services):
    secret = client.app.state.access.sign_ins.invite("demo")
    assert client.get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    sign_in(client, secret)
    assert client.get("/api/v1/me").json() == {"name": "demo", "role": "admin"}
    assert client_of(services, cookies=dict(client.cookies)).get("/api/v1/me").status_code == 401


def test_a_viewers_session_runs_no_sql_of_its_own(client, tokens):
    csrf = sign_in(client, tokens.create("wang", "viewer", "test")[1])
    for address in ("reading", "rows", "backtest"):
        assert client.post(f"/console/{address}", json={"text": "x"}, headers=csrf).status_code == 403
    assert client.post("/mcp", json={}, headers=csrf).status_code == 401


def test_a_page_allows_only_its_own_files_and_keeps_its_address_as_text(client, token):
    sign_in(client, token)
    page = client.get('/runs/"><script>alert(1)')
    assert "<script>alert" not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    files = re.findall(r'(?:src|href)="(/static/[^"]+)"', page.text)
    assert {client.get(file).status_code for file in files} == {200}

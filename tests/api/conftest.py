"""A service on real chDB, with the runbook `drop` in its folder, and a client for each role, named as the role."""

import pytest
from starlette.testclient import TestClient

from tests.support.telemetry import runbook_text
from whyset.api.app import create_app


@pytest.fixture
def runbooks(tmp_path, monkeypatch):
    folder = tmp_path / "runbooks"
    folder.mkdir(exist_ok=True)
    (folder / "drop.md").write_text(runbook_text(front="alerts: [{alertname: Drop}]"), encoding="utf-8")
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(folder))
    return folder


@pytest.fixture
def services(runbooks, services):
    return services


@pytest.fixture
def scheduler(services):
    return services.scheduler


@pytest.fixture
def working(scheduler):
    """A worker and a beat. Without them, runs stay queued."""
    with scheduler.embedded():
        yield


@pytest.fixture
def app(services, scheduler):
    return create_app(services)


@pytest.fixture
def anonymous(app):
    with TestClient(app) as client:
        yield client


@pytest.fixture
def client_for(app, anonymous, services):
    def make(role, name=None):
        _, secret = services.store.tokens.create(name or role, role, "test")
        client = TestClient(app, headers={"Authorization": f"Bearer {secret}"})
        client.portal = anonymous.portal  # One event loop, the one in which the app has started.
        return client

    return make


@pytest.fixture
def viewer(client_for):
    return client_for("viewer")


@pytest.fixture
def operator(client_for):
    return client_for("operator")


@pytest.fixture
def admin(client_for):
    return client_for("admin")

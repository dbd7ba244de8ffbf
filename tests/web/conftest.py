"""The real service on loopback, and Chromium in front of it.

Both last for a module: Playwright keeps an event loop running in this thread, which other tests must not meet.
"""

import threading
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime

import httpx2
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tests.support.scripted_model import ScriptedModel
from tests.support.telemetry import END, START, runbook_text
from whyset.api.app import create_app
from whyset.bootstrap import Services
from whyset.common.settings import RunSettings, SchedulerSettings, ServiceSettings, Settings
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.mcp_servers.transport import listen
from whyset.runs.requests import request_for
from whyset.store.jobs import Order

PATIENCE_MS = 60_000
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Service:
    def __init__(self, url, services, scheduler):
        self.url, self.services, self.scheduler = url, services, scheduler
        self.api = httpx2.Client(
            base_url=f"{url}/api/v1",
            headers={"Authorization": f"Bearer {self.token('setup', 'admin')}"},
            timeout=PATIENCE_MS / 1000,
            trust_env=False,
        )

    def token(self, name, role):
        return self.services.store.tokens.create(name, role, "test")[1]

    def runbook(self, name, *args, **kwargs):
        """Saves the runbook that `runbook_text` gives, under this name. Returns its text."""
        text = runbook_text(*args, **kwargs).replace("name: drop", f"name: {name}", 1)
        self.api.put(f"/runbooks/{name}", json={"text": text}).raise_for_status()
        return text

    def deploy(self, name, **tags):
        """As a file, which may name a table or a column that is not there."""
        self.services.settings.runbooks.mkdir(exist_ok=True)
        text = runbook_text(**tags).replace("name: drop", f"name: {name}", 1)
        (self.services.settings.runbooks / f"{name}.md").write_text(text, encoding="utf-8")

    def start(self, runbook):
        return self.api.post("/runs", json={"runbook": runbook, "start": START, "end": END}).json()["id"]

    def watch(self, runbook, end=END):
        """A finished run of the live version, as a schedule would make it."""
        live = self.services.resolver.resolve(runbook, "live").runbook
        request = replace(request_for(live, None, str(end)), unattended=True)
        order = Order(live.name, live.version, request, "schedule", datetime.now(UTC))
        return self.finish(self.services.store.jobs.add(order).id)

    def incidents(self, runbook):
        return self.api.get("/incidents", params={"runbook": runbook}).json()["items"]

    def finish(self, *runs):
        """A worker lives only here, so that a test decides when its runs are taken."""
        with self.scheduler.worker().running():
            for run in runs:
                self.api.get(f"/runs/{run}/events")
        return runs[0]


@pytest.fixture(scope="module")
def service(tmp_path_factory, chdb_path, database):
    home = tmp_path_factory.mktemp("console")
    settings = Settings.model_construct(home=home, runbooks=home / "runbooks")
    data = ClickHouseSettings(chdb_data_path=chdb_path, database=database, host=None, _env_file=None)
    defaults = SchedulerSettings.model_construct(), RunSettings.model_construct()
    with Services(settings, data, *defaults) as services, listen("127.0.0.1", 0) as listener:
        scheduler = services.scheduler
        app = create_app(services, ServiceSettings.model_construct())
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=5))
        started = Service(f"http://127.0.0.1:{listener.getsockname()[1]}", services, scheduler)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with started.api:
                started.runbook("drop", front="alerts: [{alertname: Drop}]")
                yield started
        finally:
            app.state.is_stopping = server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def visit(service, browser):
    """Opens a page as a new person. Any script error, or any breach of the security policy, fails the test."""
    contexts, faults = [], []

    def open_page(path, role="operator", name="li", **options):
        context = browser.new_context(base_url=service.url, **{"locale": "en-GB", "timezone_id": "UTC", **options})
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)
        if role:
            assert context.request.post("/signin", data={"token": service.token(name, role)}).ok
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def model(monkeypatch):
    with ExitStack() as servers:

        def script(*replies):
            server = servers.enter_context(ScriptedModel(*replies))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield script

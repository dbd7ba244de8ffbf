"""A scheduler on real chDB, whose queries a test can watch, hold up and break."""

import threading
from datetime import timedelta

import anyio
import pytest

from tests.support.notifying import Desk
from tests.support.services import wait_for
from tests.support.telemetry import END, START, runbook_text, services_on
from whyset.common.settings import RunSettings
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs import service
from whyset.runs.requests import request_for
from whyset.runs.service import RunService
from whyset.scheduler.webhooks import Webhook
from whyset.scheduler.worker import Worker

ON_ALERT = "alerts: [{alertname: Drop}]"
on_both = pytest.mark.parametrize("bench", ["sqlite", "postgres"], indirect=True)


class Gate:
    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()


class Bench:
    def __init__(self, services, monkeypatch):
        self.services, self.store = services, services.store
        self.queries, self.faults, self._gates = [], {}, {}
        self.write(runbook_text(front=ON_ALERT))
        ask = services.source.query

        async def query(sql, params):
            self.queries.append(sql)
            for text in [text for text in self._gates if text in sql]:
                gate = self._gates.pop(text)
                gate.reached.set()
                await anyio.to_thread.run_sync(gate.opened.wait, 30, abandon_on_cancel=True)
            for error in [error for text, error in self.faults.items() if text in sql]:
                raise error
            return await ask(sql, params)

        monkeypatch.setattr(services.source, "query", query)

    @property
    def scheduler(self):
        return self.services.scheduler

    def write(self, text, file="drop.md"):
        folder = self.services.settings.runbooks
        folder.mkdir(exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")

    def hold(self, text):
        """The next query with this text waits at the gate."""
        gate = self._gates[text] = Gate()
        return gate

    def asked(self, text):
        return sum(text in sql and not sql.startswith("DESCRIBE") for sql in self.queries)

    def submit(self, text=None, **filters):
        compiled = compile_runbook(parse_runbook(text or runbook_text()))
        return self.services.runs.submit(compiled, request_for(compiled.runbook, START, END, **filters), actor="ops")

    def alert(self, *pops, at=END, status="firing", more=None, now=None, **labels):
        """One webhook, with an alert for each POP, or with none, one that names no POP."""
        each = [{"alertname": "Drop", **labels, **({"pop": pop} if pop else {})} for pop in pops or [None]]
        alerts = [{"status": status, "labels": labels, "startsAt": at} for labels in each]
        return self.scheduler.alerts.receive(Webhook.model_validate({"alerts": alerts, **(more or {})}), now=now)

    def runner(self, **settings):
        """A worker of another process. Until it is `running`, it works only when told to."""
        services = self.services
        runs = RunService(
            self.store, services.releases, services.source, RunSettings().model_copy(update=settings), None
        )
        return Worker(self.store, runs, self.scheduler.broker, timedelta(0), self.scheduler.chores)

    def result(self, run_id):
        return wait_for(lambda: self.store.runs.result(run_id))

    def worked(self, run_id):
        self.runner().work()
        return self.store.runs.result(run_id)


@pytest.fixture
def bench(request, tmp_path, monkeypatch, chdb_path, database):
    """On SQLite, unless the test is parametrised with `on_both`."""
    if getattr(request, "param", "sqlite") == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", request.getfixturevalue("postgres_url"))
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(tmp_path / "runbooks"))
    monkeypatch.setattr(service, "FIRST_RETRY", timedelta(0))
    with services_on(chdb_path, database) as services:
        yield Bench(services, monkeypatch)


@pytest.fixture
def told(bench):
    """Gives the notices queued since its last call, for a destination that hears of everything."""
    desk = Desk(bench.services)
    desk.destination()
    return lambda: [notice for _, notice in desk.queued()]

from datetime import timedelta

import pytest

from tests.scheduler.bench import Bench
from tests.support.notifying import Desk
from tests.support.services import postgres, postgres_url, redis_server, redis_url  # noqa: F401
from tests.support.telemetry import workspace_on
from whyset.scheduler import runner


@pytest.fixture
def bench(request, tmp_path, monkeypatch, chdb_path, database):
    """On SQLite, unless the test is parametrised with `on_both`."""
    if getattr(request, "param", "sqlite") == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", request.getfixturevalue("postgres_url"))
    monkeypatch.setenv("WHYSET_RUNBOOKS", str(tmp_path / "runbooks"))
    monkeypatch.setattr(runner, "FIRST_RETRY", timedelta(0))
    with workspace_on(chdb_path, database) as workspace:
        yield Bench(workspace, monkeypatch)


@pytest.fixture
def told(bench):
    """Gives the notices queued since its last call, for a destination that hears of everything."""
    desk = Desk(bench.workspace)
    desk.destination()
    return lambda: [notice for _, notice in desk.queued()]

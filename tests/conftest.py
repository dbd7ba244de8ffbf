import gc
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

pytest_plugins = [
    "tests.support.command",
    "tests.support.services",
    "tests.support.bench",
    "tests.support.feeds",
    "tests.support.shop",
]

SHARED = Path(__file__).parents[2] / "shared"
SETTING_PREFIXES = ("WHYSET_", "CLICKHOUSE_", "CHDB_", "LLM_", "PROMETHEUS_", "OTEL_")
REQUIRE_PROGRAMS = bool(os.environ.get("WHYSET_TEST_REQUIRE_PROGRAMS"))
# These start whole processes. Taken last, they would leave the other cores idle.
SLOW_FOLDERS = ("deployment", "releases", "web", "demo", "scheduler", "api")

gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    """No test sees the developer's settings, `.env` file or state."""
    for name in list(os.environ):
        if name.startswith(SETTING_PREFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHYSET_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def migrated():
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as empty:
        yield empty


@pytest.fixture(autouse=True)
def quick_first_start(request, monkeypatch, migrated):
    """A new SQLite database is a copy of the first, which was migrated for real. The store's own tests migrate each."""
    from whyset.store import store

    def upgrade(connection, vault, migrate=store._upgrade):
        sqlite = connection.connection.driver_connection
        if connection.dialect.name != "sqlite" or sqlite.execute("SELECT * FROM sqlite_master").fetchall():
            migrate(connection, vault)
        elif migrated.execute("SELECT * FROM sqlite_master").fetchall():
            migrated.backup(sqlite)
        else:
            migrate(connection, vault)
            sqlite.backup(migrated)

    if request.path.parent.name != "store":
        monkeypatch.setattr(store, "_upgrade", upgrade)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the ../shared folder is absent")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """Find a program that a test needs. Without it the test skips, or under CI fails."""

    def find(name):
        if path := shutil.which(name):
            return path
        return (pytest.fail if REQUIRE_PROGRAMS else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def chdb_path(tmp_path_factory):
    """chDB opens one folder a process, so all in-process tests share this one, each with databases of its own."""
    return str(tmp_path_factory.mktemp("chdb"))


@pytest.fixture(scope="session")
def chdb_admin(chdb_path):
    """A client that may write, for loading test data."""
    import clickhouse_connect

    client = clickhouse_connect.get_client(interface="chdb", path=chdb_path)
    yield client
    client.close()


@pytest.fixture(scope="session")
def database(chdb_admin):
    """The name of a database with the small telemetry in `tests.support.telemetry`. Don't change its tables."""
    from tests.support.telemetry import load_telemetry

    return load_telemetry(chdb_admin)


@pytest.fixture
def services(chdb_path, database):
    from tests.support.telemetry import services_on

    with services_on(chdb_path, database) as opened:
        yield opened

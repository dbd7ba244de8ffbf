import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pkgutil import iter_modules

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import whyset.store
from whyset.errors import WhysetError
from whyset.settings import Settings
from whyset.store.schema import metadata
from whyset.store.store import Store


def test_the_migrations_build_the_tables_that_the_code_declares():
    for module in iter_modules(whyset.store.__path__):
        import_module(f"whyset.store.{module.name}")
    with Store(Settings.load()) as store, store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_processes_that_start_together_migrate_once():
    script = "from whyset.settings import Settings; from whyset.store.store import Store; Store(Settings.load())"
    processes = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4


def test_a_database_from_a_newer_release_is_left_alone():
    settings = Settings.load()
    with Store(settings), closing(sqlite3.connect(settings.home / "whyset.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(WhysetError, match="newer whyset"):
        Store(settings)


def test_a_damaged_database_is_named():
    settings = Settings.load()
    settings.home.mkdir()
    (settings.home / "whyset.db").write_text("not a database" * 100)
    with pytest.raises(WhysetError, match=r"whyset\.db: file is not a database"):
        Store(settings)

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from importlib import import_module
from pkgutil import iter_modules

import pytest
from sqlalchemy import create_engine, inspect, text

import whyset.store
from tests.support.stored_runs import store_run
from whyset.common.errors import WhysetError
from whyset.common.settings import Settings
from whyset.rules.result import Result
from whyset.store import store as opening
from whyset.store.runs import Request
from whyset.store.schema import metadata
from whyset.store.store import Store

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"

def upgrade():
    with op.batch_alter_table("runs", recreate="always") as batch:
        batch.add_column(sa.Column("added", sa.Text))
    op.execute("{then}")
"""


def layout(engine):
    """As the database itself describes it."""
    found = inspect(engine)
    parts = (found.get_indexes, found.get_unique_constraints, found.get_foreign_keys, found.get_check_constraints)
    tables = {
        name: [
            repr(found.get_columns(name)),
            found.get_pk_constraint(name),
            *(sorted(map(repr, of(name))) for of in parts),
        ]
        for name in found.get_table_names()
        if name != "alembic_version"
    }
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            for name in connection.scalars(text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")):
                tables[name].append("never reuses a number")
    return tables


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_migrations_build_exactly_the_tables_that_the_code_declares(kind, request, monkeypatch):
    for module in iter_modules(whyset.store.__path__):
        import_module(f"whyset.store.{module.name}")
    url = "sqlite:///declared.db"
    if kind == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", request.getfixturevalue("postgres_url"))
        url = request.getfixturevalue("postgres").new_database().replace("postgresql:", "postgresql+psycopg:")
    metadata.create_all(declared := create_engine(url))
    with Store(Settings.load()) as store:
        assert layout(store.engine) == layout(declared)
        assert layout(store.engine).keys() == metadata.tables.keys()
    declared.dispose()


@pytest.fixture
def finished_run():
    with Store(Settings.load()) as store:
        store.versions.keep("v", "drop", "{}")
        return store_run(store, Request(datetime.now(UTC), datetime.now(UTC)), Result("normal", version="v"))


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def with_migration(then="SELECT 1"):
        folder = shutil.copytree(opening.MIGRATIONS, tmp_path / "migrations")
        last = max(path.name[:4] for path in (folder / "versions").glob("[0-9]*.py"))
        (folder / "versions" / "9000_next.py").write_text(NEXT_MIGRATION.format(last=last, then=then))
        monkeypatch.setattr(opening, "MIGRATIONS", folder)
        return Store(Settings.load())

    return with_migration


def test_a_batch_migration_of_runs_keeps_their_results(finished_run, next_release):
    with next_release() as store, store.engine.connect() as connection:
        assert connection.execute(text("SELECT id, added FROM runs")).all() == [(finished_run, None)]
        assert store.runs.result(finished_run) == Result("normal", version="v")
        assert connection.scalar(text("PRAGMA foreign_keys")) == 1


def test_a_migration_that_would_orphan_rows_is_undone(finished_run, next_release):
    with pytest.raises(WhysetError, match="orphan rows of results"):
        next_release(then="DELETE FROM runs")
    with closing(sqlite3.connect(Settings.load().home / "whyset.db")) as database:
        assert database.execute("SELECT id FROM runs").fetchall() == [(finished_run,)]


def test_processes_that_start_together_migrate_once():
    script = "from whyset.common.settings import Settings; from whyset.store.store import Store; Store(Settings.load())"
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

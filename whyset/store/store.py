"""The state database: opened, brought up to date, and handed out subject by subject."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from whyset.common.errors import InputError, WhysetError
from whyset.common.settings import Settings
from whyset.store.addresses import Addresses
from whyset.store.alerts import Alerts
from whyset.store.answers import Answers
from whyset.store.changes import Changes
from whyset.store.destinations import Destinations
from whyset.store.feedback import Feedback
from whyset.store.incidents import Incidents
from whyset.store.jobs import Heartbeats, Jobs
from whyset.store.key_states import KeyStates
from whyset.store.lags import Lags
from whyset.store.outbox import Outbox
from whyset.store.reports import Reports
from whyset.store.runs import Runs
from whyset.store.schedules import Schedules
from whyset.store.schema import take_turn
from whyset.store.silences import Silences
from whyset.store.threads import Threads
from whyset.store.tokens import Sessions, Tokens
from whyset.store.vault import Vault
from whyset.store.versions import Acts, Versions

DATABASE_DOWN = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
logger = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).parent / "migrations"
# Without these, libpq waits for a host that has gone for as long as the system does: minutes to hours.
_DEADLINES = {"connect_timeout": "10", "keepalives_idle": "15", "keepalives_interval": "5", "tcp_user_timeout": "30000"}


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """The top level of work in the background. Whatever was left undone is still in the database, to be retried."""
    try:
        yield
    except DATABASE_DOWN as error:
        logger.error("%s failed, as the state database is not answering: %s", what, getattr(error, "orig", error))
    except Exception:
        logger.exception("%s failed.", what)


def open_database(settings: Settings) -> Engine:
    """SQLite in `WHYSET_HOME`, unless `WHYSET_DATABASE_URL` names another database."""
    try:
        engine = create_engine(_url(settings), pool_pre_ping=bool(settings.database_url), hide_parameters=True)
    except (ArgumentError, ValueError):
        raise InputError("WHYSET_DATABASE_URL should look like postgresql://user:password@host/database.") from None
    except ImportError as error:
        raise InputError(f"WHYSET_DATABASE_URL needs the driver {error.name}, which is not installed.") from None
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _prepare_sqlite)
    try:
        _migrate(engine, Vault(settings))
    except DBAPIError as error:
        engine.dispose()
        raise WhysetError(f"Can't open the state database {engine.url.set(query={})}: {error.orig}") from None
    return engine


def _url(settings: Settings) -> URL:
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value())
        url = url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url
        return url.set(query=_DEADLINES | dict(url.query)) if url.drivername == "postgresql+psycopg" else url
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"WHYSET_HOME: can't make the folder {settings.home}: {error.strerror}.") from None
    return URL.create("sqlite", database=str(settings.home.absolute() / "whyset.db"))


# Switching to WAL doesn't wait for the busy time-out, so two processes that start at once must retry.
@retry(
    retry=retry_if_exception(lambda error: getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY),
    stop=stop_after_delay(10),
    wait=wait_random(0.01, 0.1),
    reraise=True,
)
def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: Engine, vault: Vault) -> None:
    # Revisions are numbered as their files are, so the usual case needn't load them.
    known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        revision = _revision(connection)
    if revision == known[-1]:
        return
    if revision and revision not in known:
        engine.dispose()
        raise WhysetError(f"The state database was written by a newer whyset (format {revision}). Upgrade whyset.")

    with engine.connect() as connection:
        try:
            _upgrade(connection, vault)
            if revision:
                _scrub(connection)
        finally:
            # Its settings are not those of other connections, so it doesn't go back to the pool.
            connection.invalidate()


def _upgrade(connection: Connection, vault: Vault) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite:
        # SQLite alters a table by copying and dropping it, and the drop would cascade to all that refers to it.
        connection.execute(text("PRAGMA foreign_keys = OFF"))
    # One process migrates; the others wait here, and then find nothing to do.
    take_turn(connection, "migrations")
    config = Config(attributes={"connection": connection, "vault": vault})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
    if is_sqlite and (orphan := connection.execute(text("PRAGMA foreign_key_check")).first()):
        raise WhysetError(f"The state database was left as it is: upgrading it would orphan rows of {orphan[0]}.")
    connection.commit()


def _scrub(connection: Connection) -> None:
    """What a migration overwrote, such as secrets in clear, would else stay in the database's free pages."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.execution_options(isolation_level="AUTOCOMMIT")
    try:
        for statement in ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)") if is_sqlite else ("VACUUM FULL destinations",):
            connection.execute(text(statement))
    except DBAPIError as error:
        logger.warning("The state database is upgraded, but its free pages may hold old secrets: %s", error.orig)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


class Store:
    def __init__(self, settings: Settings) -> None:
        self.engine = open_database(settings)
        self.runs = Runs(self.engine)
        self.jobs = Jobs(self.engine)
        self.answers = Answers(self.engine)
        self.schedules = Schedules(self.engine)
        self.alerts = Alerts(self.engine)
        self.heartbeats = Heartbeats(self.engine)
        self.acts = Acts(self.engine)
        self.versions = Versions(self.engine)
        self.tokens = Tokens(self.engine)
        self.threads = Threads(self.engine)
        self.feedback = Feedback(self.engine)
        self.outbox = Outbox(self.engine)
        self.destinations = Destinations(self.engine, Vault(settings))
        self.silences = Silences(self.engine)
        self.key_states = KeyStates(self.engine)
        self.changes = Changes(self.engine)
        self.incidents = Incidents(self.engine)
        self.reports = Reports(self.engine)
        self.addresses = Addresses(self.engine)
        self.lags = Lags(self.engine)
        self.sessions = Sessions(self.engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

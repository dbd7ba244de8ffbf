"""Who is signed in to the console. As with tokens, only a hash of each secret is kept."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import Column, Engine, String, Table, delete, insert, select

from whyset.store.schema import Moment, metadata
from whyset.store.tokens import digest_of

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("credential", String(64), nullable=False),
    Column("expires_at", Moment, nullable=False),
)


class Sessions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, secret: str, credential: str, lifetime: timedelta) -> None:
        """`credential` names what the person signed in with. Expired sessions are swept on the way."""
        now = datetime.now(UTC)
        row = {"digest": digest_of(secret), "credential": credential, "expires_at": now + lifetime}
        with self._engine.begin() as connection:
            connection.execute(delete(sessions).where(sessions.c.expires_at <= now))
            connection.execute(insert(sessions), row)

    def credential(self, secret: str) -> str | None:
        current = sessions.c.digest == digest_of(secret), sessions.c.expires_at > datetime.now(UTC)
        with self._engine.connect() as connection:
            found: str | None = connection.scalar(select(sessions.c.credential).where(*current))
        return found

    def remove(self, secret: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(sessions).where(sessions.c.digest == digest_of(secret)))

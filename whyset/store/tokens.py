"""Bearer tokens and the console's sessions. Only a hash of each secret is kept."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import Column, ColumnElement, Engine, String, Table, Text, delete, insert, or_, select, update

from whyset.common.errors import InputError, NotFoundError
from whyset.store.schema import Moment, metadata

Role = Literal["viewer", "operator", "admin"]
ROLES: tuple[Role, ...] = ("viewer", "operator", "admin")
"""Each may do all that the one before it may."""

MAX_DAYS = 3_650
_NAME = r"\w[\w.-]{0,31}"
# Noting every use would make each request a write.
_USE_NOTED_EVERY = timedelta(minutes=5)

tokens = Table(
    "tokens",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("name", String(32), nullable=False),
    Column("role", String(16), nullable=False),
    Column("digest", String(64), nullable=False, unique=True),
    Column("created_by", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("used_at", Moment),
    Column("revoked_by", Text),
    Column("revoked_at", Moment),
)
_SHOWN = [column for column in tokens.c if column is not tokens.c.digest]

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("credential", String(64), nullable=False),
    Column("expires_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    """Who holds it. Two tokens may share a name, so that one can replace the other without a gap."""
    role: Role
    created_by: str
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None
    revoked_by: str | None
    revoked_at: datetime | None

    @property
    def is_valid(self) -> bool:
        return not self.revoked_at and not (self.expires_at and self.expires_at <= datetime.now(UTC))


def new_secret() -> str:
    return f"whyset_{secrets.token_urlsafe(32)}"


class Tokens:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def create(self, name: str, role: Role, actor: str, days: int | None = None) -> tuple[Token, str]:
        """The token's record, and its secret, which can't be had again."""
        if not re.fullmatch(_NAME, name):
            raise InputError("name: use 1 to 32 letters, digits, dots, hyphens and underscores, such as li.wei.")
        secret, now = new_secret(), datetime.now(UTC)
        row = {"id": secrets.token_hex(4), "name": name, "role": role, "digest": digest_of(secret), "created_by": actor}
        created = insert(tokens).values(**row, created_at=now, expires_at=now + timedelta(days) if days else None)
        with self._engine.begin() as connection:
            return Token(**connection.execute(created.returning(*_SHOWN)).one()._asdict()), secret

    def verify(self, secret: str) -> Token | None:
        """The token with this secret, if it is valid now."""
        return self._used(tokens.c.digest == digest_of(secret))

    def valid(self, token_id: str) -> Token | None:
        """For a caller who has shown the secret before."""
        return self._used(tokens.c.id == token_id)

    def _used(self, meant: ColumnElement[bool]) -> Token | None:
        with self._engine.connect() as connection:
            row = connection.execute(select(*_SHOWN).where(meant)).first()
        if row is None or not (token := Token(**row._asdict())).is_valid:
            return None
        now = datetime.now(UTC)
        if token.used_at is None or now - token.used_at > _USE_NOTED_EVERY:
            with self._engine.begin() as connection:
                connection.execute(update(tokens).where(tokens.c.id == token.id).values(used_at=now))
        return token

    def all(self) -> list[Token]:
        with self._engine.connect() as connection:
            return [Token(**row._asdict()) for row in connection.execute(select(*_SHOWN).order_by(tokens.c.created_at))]

    def revoke(self, id_or_name: str, actor: str) -> list[Token]:
        """One token by its id, or all that have the name."""
        meant = or_(tokens.c.id == id_or_name, tokens.c.name == id_or_name)
        revoked = update(tokens).where(meant, tokens.c.revoked_at.is_(None)).returning(*_SHOWN)
        with self._engine.begin() as connection:
            rows = connection.execute(revoked.values(revoked_by=actor, revoked_at=datetime.now(UTC))).all()
        if not rows:
            # What was given may be a secret, pasted in place of its id.
            raise NotFoundError("No token in use has that id or name. `whyset token list` shows them.")
        return [Token(**row._asdict()) for row in rows]


def digest_of(secret: str) -> str:
    # A secret has 256 random bits, so a salt or a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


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

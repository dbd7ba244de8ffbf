"""Where notifications go."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from sqlalchemy import Column, Connection, Engine, String, Table, Text, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from whyset.common.errors import ConflictError, NotFoundError
from whyset.common.serial import from_json, to_json
from whyset.store.schema import metadata
from whyset.store.vault import Vault

Kind = Literal["dingtalk", "feishu", "wecom", "slack", "webhook"]

destinations = Table(
    "destinations",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("name", String(100), nullable=False, unique=True),
    Column("body", Text, nullable=False),
    Column("sealed", Text),
)


@dataclass(frozen=True)
class Destination:
    """With neither `owners` nor `default`, it hears of everything in its runbooks.

    As read from the store it has no `url` or `secret`. Only `Destinations.opened` gives those.
    """

    name: str
    kind: Kind
    url: str = field(repr=False)
    secret: str | None = field(default=None, repr=False)
    runbooks: list[str] = field(default_factory=list)
    """Empty for all."""
    owners: list[str] = field(default_factory=list)
    default: bool = False
    """It takes what no destination claims by its owner."""
    every_run: bool = False
    enabled: bool = True
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    signed: bool = False


def read_destinations(connection: Connection) -> list[Destination]:
    bodies = connection.scalars(select(destinations.c.body).order_by(destinations.c.name))
    return [from_json(Destination, body) for body in bodies]


class Destinations:
    def __init__(self, engine: Engine, vault: Vault) -> None:
        self._engine, self._vault = engine, vault

    def all(self) -> list[Destination]:
        with self._engine.connect() as connection:
            return read_destinations(connection)

    def find(self, destination_id: str) -> Destination:
        if found := next((each for each in self.all() if each.id == destination_id), None):
            return found
        raise NotFoundError("There is no destination with this id.")

    def opened(self, destination: Destination) -> Destination:
        """Raises WrongKeyError."""
        with self._engine.connect() as connection:
            sealed = connection.scalar(select(destinations.c.sealed).where(destinations.c.id == destination.id))
        if sealed is None:
            raise NotFoundError("There is no destination with this id.")
        url, secret = json.loads(self._vault.open(sealed))
        return replace(destination, url=url, secret=secret)

    def require_key(self) -> None:
        """Raises WrongKeyError if this process can't open them all."""
        with self._engine.connect() as connection:
            for sealed in connection.scalars(select(destinations.c.sealed)):
                self._vault.open(sealed)

    def add(self, destination: Destination) -> Destination:
        # Under a key of its own, this one could be sent by no process that can send the others.
        self.require_key()
        with self._naming(destination.name) as connection:
            connection.execute(insert(destinations), {"id": destination.id, **self._row(destination)})
        return replace(destination, signed=bool(destination.secret))

    def replace(self, destination: Destination) -> Destination:
        """With no `url`, its URL and secret stay as they are."""
        change = update(destinations).where(destinations.c.id == destination.id)
        with self._naming(destination.name) as connection:
            connection.execute(change.values(self._row(destination)))
        return self.find(destination.id)

    def remove(self, destination_id: str) -> None:
        found = self.find(destination_id)
        with self._engine.begin() as connection:
            connection.execute(delete(destinations).where(destinations.c.id == found.id))

    def _row(self, destination: Destination) -> dict[str, str]:
        if not destination.url:
            return {"name": destination.name, "body": to_json(destination)}
        bare = replace(destination, url="", secret=None, signed=bool(destination.secret))
        return self._row(bare) | {"sealed": self._vault.seal(json.dumps([destination.url, destination.secret]))}

    @contextmanager
    def _naming(self, name: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise ConflictError(f"name: another destination is called “{name}”.") from None

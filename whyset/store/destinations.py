"""Where notifications go."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Column, Connection, Engine, String, Table, Text, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from whyset.common.errors import ConflictError, NotFoundError
from whyset.common.serial import from_json, to_json
from whyset.store.schema import metadata

Kind = Literal["dingtalk", "feishu", "wecom", "slack", "webhook"]

destinations = Table(
    "destinations",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("name", String(100), nullable=False, unique=True),
    Column("body", Text, nullable=False),
)


@dataclass(frozen=True)
class Destination:
    """With neither `owners` nor `default`, it hears of everything in its runbooks."""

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


def read_destinations(connection: Connection) -> list[Destination]:
    bodies = connection.scalars(select(destinations.c.body).order_by(destinations.c.name))
    return [from_json(Destination, body) for body in bodies]


class Destinations:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def all(self) -> list[Destination]:
        with self._engine.connect() as connection:
            return read_destinations(connection)

    def find(self, destination_id: str) -> Destination:
        if found := next((each for each in self.all() if each.id == destination_id), None):
            return found
        raise NotFoundError("There is no destination with this id.")

    def add(self, destination: Destination) -> Destination:
        row = {"id": destination.id, "name": destination.name, "body": to_json(destination)}
        with self._naming(destination.name) as connection:
            connection.execute(insert(destinations), row)
        return destination

    def replace(self, destination: Destination) -> Destination:
        change = update(destinations).where(destinations.c.id == destination.id)
        with self._naming(destination.name) as connection:
            connection.execute(change.values(name=destination.name, body=to_json(destination)))
        return destination

    def remove(self, destination_id: str) -> None:
        found = self.find(destination_id)
        with self._engine.begin() as connection:
            connection.execute(delete(destinations).where(destinations.c.id == found.id))

    @contextmanager
    def _naming(self, name: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise ConflictError(f"name: another destination is called “{name}”.") from None

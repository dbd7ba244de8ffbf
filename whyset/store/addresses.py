"""Where people reach the service, for the links in messages when `WHYSET_PUBLIC_URL` is not set."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import Literal, get_args
from urllib.parse import urlsplit

from sqlalchemy import Column, Engine, String, Table, Text, select

from whyset.store.schema import metadata, upsert

Source = Literal["browser", "admin", "listener"]
"""Best first: an operator's sign-in, a request that set up a destination, and the socket of `serve`."""

_PLAIN_URL = re.compile(r"https?://[A-Za-z0-9._:\[\]-]{1,200}")

addresses = Table(
    "addresses", metadata, Column("source", String(16), primary_key=True), Column("url", Text, nullable=False)
)


class Addresses:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def note(self, source: Source, url: str) -> None:
        if _PLAIN_URL.fullmatch(url := url.rstrip("/")):
            with self._engine.begin() as connection:
                added = upsert(connection, addresses).values(source=source, url=url)
                connection.execute(added.on_conflict_do_update(index_elements=["source"], set_={"url": url}))

    def best(self) -> str | None:
        """One that only this machine can reach is the last resort. Then the port in use now is the right one."""
        with self._engine.connect() as connection:
            known = {row.source: str(row.url) for row in connection.execute(select(addresses))}
        shared = (known[each] for each in get_args(Source) if each in known and not _is_local(known[each]))
        return next(shared, known.get("listener"))


def _is_local(url: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    return False

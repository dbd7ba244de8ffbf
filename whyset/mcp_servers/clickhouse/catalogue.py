"""Which functions exist: those that chDB has built in, and those that only the server knows."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from whyset.mcp_servers.clickhouse.session import Session, fetch_rows

_FRESH_SECONDS = 60
_MAX_REMEMBERED = 10_000
_LOOK_UP = """
    SELECT name, create_query, 0 FROM system.functions WHERE lower(name) IN {names:Array(String)}
    UNION ALL SELECT name, '', 1 FROM system.table_functions WHERE lower(name) IN {names:Array(String)}
"""


@dataclass(frozen=True)
class Builtins:
    functions: frozenset[str]
    table_functions: frozenset[str]  # in lower case, as are the next two
    folded: frozenset[str]
    higher_order: frozenset[str]


@dataclass(frozen=True)
class ServerFunction:
    name: str
    definition: str  # CREATE FUNCTION …, for one written in SQL
    is_table_function: bool


class Catalogue:
    def __init__(self) -> None:
        self._builtins: Builtins | None = None
        self._seen: dict[str, tuple[float, list[ServerFunction]]] = {}

    def builtins(self, session: Session) -> Builtins:
        if self._builtins is None:
            with session.engine() as engine:
                functions = fetch_rows(
                    engine, "SELECT name, higher_order FROM system.functions WHERE origin = 'System'"
                )
                table_functions = fetch_rows(engine, "SELECT lower(name) FROM system.table_functions")
            self._builtins = Builtins(
                frozenset(name for name, _ in functions),
                frozenset(name for (name,) in table_functions),
                frozenset(name.lower() for name, _ in functions),
                frozenset(name.lower() for name, takes_a_function in functions if takes_a_function),
            )
        return self._builtins

    def unfamiliar(self, session: Session, names: Iterable[str]) -> list[ServerFunction]:
        """What the server has under these names and chDB doesn't: user-defined functions, and newer ones."""
        builtins = self.builtins(session)
        wanted = {name.lower() for name in names if name not in builtins.functions} - builtins.table_functions
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen = {}
        seen, now = self._seen, time.monotonic()
        if stale := [name for name in wanted if name not in seen or seen[name][0] < now]:
            rows = session.rows(_LOOK_UP, {"names": stale})
            found = [ServerFunction(name, text, bool(kind)) for name, text, kind in rows]
            for name in stale:
                seen[name] = (now + _FRESH_SECONDS, [item for item in found if item.name.lower() == name])
        return [
            item
            for name in wanted
            for item in seen[name][1]
            if item.is_table_function or item.name not in builtins.functions
        ]

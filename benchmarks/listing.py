"""Listing runs with 100,000 stored against 10,000, on PostgreSQL and SQLite. The two sizes take turns.

It times the store's query, which is the only part of `GET /api/v1/runs` that could grow.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from service_common import PostgresServer
from sqlalchemy import insert, text

from whyset.common.serial import to_json
from whyset.common.settings import Settings
from whyset.store.runs import Request, runs
from whyset.store.store import Store

SIZES = (10_000, 100_000)
FIRST = datetime(2026, 1, 1, tzinfo=UTC)
PAGE, ROUNDS = 50, 100


def fill(store: Store, size: int) -> None:
    """A run a minute, over 20 runbooks. What is rare is among the oldest, where a scan would find it last."""
    store.versions.keep("v", "any", "{}")
    request = to_json(Request(FIRST, FIRST + timedelta(minutes=15)))
    rows = [
        {
            "id": f"{number:012x}",
            "runbook": "rare" if number < 100 else f"runbook-{number % 20}",
            "version": "v",
            "request": request,
            "state": "cancelled" if 100 <= number < 200 else "done",
            "status": "failed" if 200 <= number < 300 else ("normal", "normal", "diagnosed")[number % 3],
            "trigger": "api" if 300 <= number < 400 else "schedule",
            "actor": "",
            "created_at": FIRST + timedelta(minutes=number),
        }
        for number in range(size)
    ]
    with store.engine.begin() as connection:
        connection.execute(insert(runs), rows)
        if store.engine.dialect.name == "postgresql":
            connection.execute(text("ANALYZE runs"))  # As autovacuum would have, over the weeks.


def listings(store: Store, size: int) -> dict[str, Callable[[], object]]:
    _, half_way = store.runs.page(1, until=FIRST + timedelta(minutes=size // 2))
    filters = {
        "first page": {},
        "half way": {"after": half_way},
        "runbook": {"runbook": "runbook-7"},
        "rare runbook": {"runbook": "rare"},
        "rare status": {"status": "failed"},
        "rare state": {"state": "cancelled"},
        "rare trigger": {"trigger": "api"},
        "runbook and status": {"runbook": "runbook-7", "status": "diagnosed"},
        "runbook and rare status": {"runbook": "runbook-7", "status": "failed"},
        "old day": {"since": FIRST, "until": FIRST + timedelta(days=1)},
    }
    return {name: lambda given=given: store.runs.page(PAGE, **given) for name, given in filters.items()}


def compare(database: str, settings: Callable[[int], Settings]) -> float:
    with Store(settings(SIZES[0])) as small, Store(settings(SIZES[1])) as large:
        sides = []
        for store, size in zip((small, large), SIZES, strict=True):
            fill(store, size)
            sides.append(listings(store, size))
        worst = 0.0
        for name in sides[0]:
            rounds = [[timed(side[name]) for side in sides] for _ in range(ROUNDS)]
            few, many = (median(seconds) for seconds in zip(*rounds, strict=True))
            print(f"{database:11}{name:25}{few * 1000:6.2f} ms {many * 1000:6.2f} ms  x{many / few:.2f}")
            worst = max(worst, many / few)
        return worst


def timed(listing: Callable[[], object]) -> float:
    began = time.perf_counter()
    listing()
    return time.perf_counter() - began


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, PostgresServer() as postgres:
        worst = max(
            compare("PostgreSQL", lambda _: Settings(database_url=postgres.new_database())),
            compare("SQLite", lambda size: Settings(home=Path(folder, str(size)), database_url=None)),
        )
    print(f"worst ratio {worst:.2f}; the limit is 2")
    return int(worst > 2)


if __name__ == "__main__":
    sys.exit(main())

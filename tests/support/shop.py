"""A shop whose services call each other, with a day and a half of minutes. Tests add faults of their own."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

END = datetime(2026, 3, 4, 12, tzinfo=UTC)
START = END - timedelta(minutes=15)
IN_WINDOW = "ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}"
CALLS = [("web", "cart"), ("web", "search"), ("app", "cart"), ("cart", "db"), ("search", "index"), ("mail", "queue")]
SERVICES = sorted({name for pair in CALLS for name in pair} | {f"idle{number}" for number in range(12)})
RULES = "A: ∩ Maintenance → Planned work\n\nB: otherwise → Manual review\n"


def during(service, minutes_ago=10, minutes=10):
    """SQL for a fault's rows."""
    return f"(service = '{service}' AND ago <= {minutes_ago} AND ago > {minutes_ago - minutes})"


SLOW_DB = {
    "latency": f"multiIf({during('db', 12, 12)}, 20, {during('cart', 11, 11)}, 8, {during('web')}, 5, 1)",
    "locks": f"if({during('db', 12, 12)}, 40, 0)",
}


class Shop:
    def __init__(self, client):
        self.client, self.name = client, f"shop_{uuid.uuid4().hex[:8]}"
        client.command(f"CREATE DATABASE {self.name}")
        client.command(
            f"CREATE TABLE {self.name}.calls (service String, callee String) ENGINE MergeTree ORDER BY service"
        )
        client.command(f"INSERT INTO {self.name}.calls VALUES {str(CALLS)[1:-1]}")

    def fill(self, latency="1", locks="0", requests="1", where="1"):
        """Each is SQL over `service` and `ago`, in minutes. Latency and requests are multiplied by theirs."""
        self.client.command(
            f"""CREATE OR REPLACE TABLE {self.name}.metrics ENGINE MergeTree ORDER BY (service, ts) AS
            WITH number + 1 AS ago, salt -> 1 + cityHash64(service, number, salt) % 100 / 1000 AS noise
            SELECT arrayJoin({SERVICES}) AS service, toDateTime({END.timestamp():.0f} - 60 * ago, 'UTC') AS ts,
                20 * noise(1) * ({latency}) AS latency, toUInt32({locks}) AS locks, 4 AS replicas,
                exp10(1 + length(service)) * noise(2) * ({requests}) AS requests
            FROM numbers(2160) WHERE {where}"""
        )
        return self

    def runbook(self, alerting=("web",), front="", rules=RULES, relations=True, signals=None):
        main = (
            f"SELECT arrayJoin({list(alerting)}) AS service"
            if alerting
            else (
                f"SELECT service FROM {self.name}.metrics WHERE {IN_WINDOW} AND service IN ('web', 'app') "
                "GROUP BY service HAVING avg(latency) > 40"
            )
        )
        signals = signals or f"SELECT * FROM {self.name}.metrics WHERE {IN_WINDOW}"
        return f"""---
name: shop
key: service
{f"relations: {{callee: 'SELECT * FROM {self.name}.calls'}}" if relations else ""}
signals:
  - {signals}
{front}
---
## Tags

### Slow
```sql
{main}
```

### Maintenance
```sql
SELECT 'mail'
```

## Rules

{rules}"""


@pytest.fixture
def shop(chdb_admin):
    made = Shop(chdb_admin)
    yield made
    chdb_admin.command(f"DROP DATABASE {made.name}")

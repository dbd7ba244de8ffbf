"""Times the page of an incident with 5,000 keys against one with 50, in Chromium: python benchmarks/console.py

A page is open when its heading, keys, rule, topology and first curve are drawn. It needs `chromium` on the PATH.
"""

import gc
import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.services import served
from whyset.api.app import create_app
from whyset.bootstrap import Services
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.runs.requests import request_for
from whyset.store.incidents import Wanted
from whyset.store.jobs import Order

SIZES, TRIES, END = (50, 5000), 7, "2026-03-01T08:15:00Z"
TABLE = """CREATE TABLE default.http ENGINE = MergeTree ORDER BY (pop, ts) AS
SELECT concat('p', toString(number % 6000)) AS pop, number % 6000 AS place,
    toDateTime('2026-03-01 06:00:00', 'UTC') + 60 * intDiv(number, 6000) AS ts,
    if(ts >= '2026-03-01 08:00:00', 9, 1) + cityHash64(number) % 100 / 100 AS error_pct
FROM numbers(6000 * 150)"""
RUNBOOK = """---
name: of-SIZE
key: pop
relations: {parent: "SELECT DISTINCT pop, 'mid-SIZE' FROM http"}
causes: {Parent failing: {culprit: parent}}
---
## Tags
### Errors
```sql
SELECT pop, max(error_pct) AS pct FROM http
WHERE ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')} AND toString(place < SIZE) = '1' AND error_pct > 5
GROUP BY pop
```
### Down
```sql
SELECT 'mid-SIZE'
```
## Rules
A: if Errors.pct > 8 and parent ∈ Down → Parent failing
"""


def incident_of(services, size):
    (services.settings.runbooks / f"{size}.md").write_text(RUNBOOK.replace("SIZE", str(size)), encoding="utf-8")
    live = services.resolver.resolve(f"of-{size}", "live").runbook
    request = replace(request_for(live, None, END), unattended=True)
    run = services.store.jobs.add(Order(live.name, live.version, request, "schedule", datetime.now(UTC)))
    with services.scheduler.worker().running():
        while not services.store.runs.find(run.id).finished_at:
            time.sleep(0.1)
    [found], _ = services.store.incidents.page(Wanted(runbook=live.name), 2)
    assert len(services.store.incidents.find(found).members) == size
    return found


def seconds_to_open(context, incident):
    with closing(context.new_page()) as page:
        began = time.perf_counter()
        page.goto(f"/incidents/{incident}")
        drawn = "['h1', 'td.key', '.rule', '.tree', 'canvas[width]'].every((each) => document.querySelector(each))"
        page.evaluate(f"async () => {{ while (!{drawn}) await new Promise(requestAnimationFrame); }}")
        return time.perf_counter() - began


def main():
    # As `whyset serve` does.
    gc.freeze()
    gc.set_threshold(20_000)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"WHYSET_HOME": home, "WHYSET_RUNBOOKS": home, "CHDB_DATA_PATH": f"{home}/data"}
        with closing(open_embedded(Path(home, "data"))) as client:
            client.command(TABLE)
        with Services() as services:
            incidents = [incident_of(services, size) for size in SIZES]
            with served(create_app(services)) as url, sync_playwright() as playwright:
                context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context(base_url=url)
                context.request.post("/signin", data={"token": services.store.tokens.create("a", "viewer", "")[1]})
                rounds = [[seconds_to_open(context, each) for each in incidents] for _ in range(TRIES + 1)][1:]
    small, large = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"{SIZES[0]} keys {small:.3f} s, {SIZES[1]:,} keys {large:.3f} s, ratio {large / small:.2f}")


if __name__ == "__main__":
    main()

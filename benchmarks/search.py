"""Searching periods: python benchmarks/search.py [faults|day|month]...

faults  Each of the demo's last two days is searched with each runbook, and the incidents are held against the faults
        that were injected. Seed 0 is the demo. The others give each fault a random start and length.
day     A quiet day, against its main-tag queries run directly, one after another.
month   31 days of 200 POPs with a fault each day, for the peak memory after each week.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import checkout  # noqa: F401
from clickhouse_connect.driver import Client

from tests.demo.expected import CAUSES, score
from whyset import Whyset
from whyset.common.steps import Step
from whyset.common.times import Window
from whyset.demo import telemetry
from whyset.demo.incidents import INCIDENTS, Incident
from whyset.demo.service import Demo
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.rules.periods import count_windows, window_at
from whyset.runbooks.library import Library
from whyset.runbooks.params import bound_in, constants_of

END, DAY = datetime(2026, 3, 6, 3, 7, tzinfo=UTC), timedelta(days=1)
ROUNDS = 3
IN_WINDOW = "ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}"
MONTHLY = f"""---
name: monthly
key: pop
---
## Tags
### Errors
```sql
SELECT pop, round(avg(errors), 1) FROM month WHERE {IN_WINDOW} GROUP BY pop HAVING avg(errors) > 20
```
### Loss
```sql
SELECT pop FROM month WHERE {IN_WINDOW} GROUP BY pop HAVING avg(loss) > 5
```
## Rules
A: ∩ Loss → Packet loss
B: otherwise → Manual
"""


def scattered(seed: int) -> list[Incident]:
    """Each fault in an 80-minute slot of its own. The edges still follow their parent, and the blip stays short."""
    chance, moved = random.Random(seed), dict[str, Incident]()
    for fault, slot in zip(INCIDENTS, chance.sample(range(1, 37), len(INCIDENTS)), strict=True):
        minutes = fault.minutes if fault.minutes < 5 else chance.randint(12, 35)
        moved[fault.name] = replace(fault, minutes_ago=80 * slot - chance.randint(5, 25), minutes=minutes)
    parent = moved["mid-tier-swamped"]
    moved["edges-starved"] = replace(
        moved["edges-starved"], minutes_ago=parent.minutes_ago - 1, minutes=parent.minutes - 1
    )
    return list(moved.values())


def faults(client: Client, whyset: Whyset, seeds: int) -> None:
    for seed in range(seeds):
        end, injected = END + seed * timedelta(minutes=377), scattered(seed) if seed else INCIDENTS
        telemetry.load(client, end, injected)
        for runbook in CAUSES:
            results = [whyset.diagnose(runbook, start=end - back * DAY - DAY, end=end - back * DAY) for back in (1, 0)]
            assert all(each.ok for each in results)
            scores = zip(*(score(runbook, injected, end, each) for each in results), strict=True)
            right, wrong, strays = ([each for day in days for each in day] for days in scores)
            others = [f"{each.cause}: {each.keys[0]}" for each in strays]
            figures = {"seed": seed, "runbook": runbook, "right": len(right), "wrong": wrong, "others": others}
            print(json.dumps(figures, ensure_ascii=False), flush=True)


def day(client: Client, whyset: Whyset, _: int) -> None:
    telemetry.load(client, END, [replace(each, minutes_ago=-60) for each in INCIDENTS])
    period = Window(END - DAY, END)
    for name in CAUSES:
        runbook = Library(Demo().runbooks).named(name)
        sql = runbook.tag(runbook.main_tag).sql
        windows = [window_at(period, runbook.window, each) for each in range(count_windows(period, runbook.window))]
        direct, search = [], []
        for _ in range(ROUNDS + 1):
            began = time.perf_counter()
            for window in windows:
                bounds = {"start": int(window.start.timestamp()), "end": int(window.end.timestamp())}
                assert not client.query(sql, parameters=bounds | bound_in(sql, constants_of(runbook))).result_rows
            between = time.perf_counter()
            assert whyset.diagnose(name, start=period.start, end=period.end).status == "normal"
            direct.append(between - began)
            search.append(time.perf_counter() - between)
        ours, theirs = statistics.median(search[1:]), statistics.median(direct[1:])
        figures = {"search_s": round(ours, 2), "direct_s": round(theirs, 2), "ratio": round(ours / theirs, 2)}
        print(json.dumps({"runbook": name, "windows": len(windows), **figures}), flush=True)


def month(client: Client, whyset: Whyset, _: int) -> None:
    start = END - 31 * DAY
    client.command(
        "CREATE TABLE month ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (pop, ts) AS "
        "WITH number % 200 AS id, intDiv(number, 200) AS minute, "
        "minute % 1440 BETWEEN 600 AND 629 AND id = intDiv(minute, 1440) AS is_bad "
        f"SELECT concat('pop-', toString(id)) AS pop, toDateTime({int((start - DAY).timestamp())}, 'UTC') "
        "+ 60 * minute AS ts, if(is_bad, 80, 1) AS errors, if(is_bad, 8, 0) AS loss FROM numbers(200 * 1440 * 32)"
    )
    (file := Path(os.environ["WHYSET_HOME"]) / "monthly.md").write_text(MONTHLY, encoding="utf-8")
    peaks: dict[int, float] = {}

    def note(step: Step) -> None:
        if isinstance(done := step.data.get("done"), int):
            peaks[1 + done // (7 * 192)] = round(tracemalloc.get_traced_memory()[1] / 2**20, 1)

    began = time.perf_counter()
    result = whyset.diagnose(file, start=start, end=END)
    seconds = round(time.perf_counter() - began)
    tracemalloc.start()
    whyset.diagnose(file, start=start, end=END, on_step=note)
    assert result.ok
    assert result.search
    figures = {"windows": result.search.windows, "incidents": len(result.incidents), "seconds": seconds}
    print(json.dumps({**figures, "python_peak_mib_by_week": peaks}))


def main() -> None:
    parts = {each.__name__: each for each in (faults, day, month)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, closing(open_embedded(Path(name) / "chdb")) as client:
        os.environ.update(WHYSET_HOME=name, CHDB_DATA_PATH=f"{name}/chdb", WHYSET_RUNBOOKS=str(Demo().runbooks))
        with Whyset() as whyset:
            for part in options.parts or parts:
                parts[part](client, whyset, options.seeds)


if __name__ == "__main__":
    main()

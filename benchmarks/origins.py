"""Leads from signals: python benchmarks/origins.py [faults|calm|scale]... [--seed N] [--history FOLDER]

faults  Random faults are injected into the demo's CDN, and diagnosed by a runbook in which no rule fits.
calm    A POP alerts with nothing wrong. With --history, also a service of a recorded system: FOLDER has history.csv
        (service, seconds, signals) and calls.csv (service, callee).
scale   2,000 and 20,000 keys, with 20 signals and 6 hours of minutes.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from clickhouse_connect.driver import Client

from whyset import Whyset
from whyset.demo import telemetry
from whyset.demo.incidents import Change, Incident
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.planner import leads
from whyset.rules.result import Lead

END, MINUTE = datetime(2026, 3, 6, 3, 7, tzinfo=UTC), timedelta(minutes=1)
CASES, APART = 60, 100
IN_WINDOW = "ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}"
CDN_SIGNALS = [
    f"SELECT pop, ts, {columns} FROM cdn.{table} WHERE {IN_WINDOW}"
    for table, columns in {
        "http": "requests, errors_5xx, errors_504, cache_hits, origin_requests, origin_5xx",
        "hosts": "servers_up, servers_reporting, cpu_pct, disk_busy_pct",
        "network": "uplinks_up, loss_pct, rtt_ms, syn_kpps, dns_failure_pct",
        "traffic": "out_gbps, in_gbps",
    }.items()
]
TOPOLOGY = "SELECT pop, parent FROM cdn.topology"
NAMED = "SELECT arrayJoin(splitByChar(',', {alerting:String}))"
RULES = "otherwise → Manual\n"
CAUSES = {
    "cpu_pct": (80, 97),
    "disk_busy_pct": (80, 97),
    "loss_pct": (2, 12),
    "syn_kpps": (500, 4000),
    "dns_failure_pct": (5, 50),
    "miss_pct": (25, 60),
    "servers_down": (0.25, 0.5),
}


def runbook(signals: list[str], relation: str | None, window: str = "15m", history: str = "6h") -> Path:
    front = {"name": "open", "window": window, "history": history, "params": {"alerting": "a"}, "signals": signals}
    front |= {"relations": {"needs": relation}} if relation else {}
    lines = "\n".join(f"{name}: {json.dumps(value)}" for name, value in front.items())
    path = Path(f"open-{bool(relation)}.md")
    path.write_text(f"---\n{lines}\n---\n## Tags\n### Alerting\n```sql\n{NAMED}\n```\n## Rules\n{RULES}", "utf-8")
    return path


def origins(whyset: Whyset, book: Path, end: datetime, alerting: list[str]) -> list[Lead]:
    result = whyset.diagnose(book, end=end, params={"alerting": ",".join(alerting)})
    assert not result.warnings, result.warnings
    return [lead for lead in result.leads if lead.kind in ("origin", "signal")]


@dataclass
class Case:
    kind: str
    end: datetime
    origins: list[str]
    alerting: list[str]
    incidents: list[Incident]


class Injector:
    """Trouble spreads from a POP to those that fetch from it, a little later and mostly weaker."""

    def __init__(self, pairs: list[tuple[str, str]], seed: int) -> None:
        self._chance, self._children, self._parents = random.Random(seed), defaultdict(list), defaultdict(list)
        for pop, parent in sorted(pairs):
            self._children[parent].append(pop)
            self._parents[pop].append(parent)
        edges = [pop for pop in self._parents if pop not in self._children]
        mids = [pop for pop in self._children if pop in self._parents]
        self._tiers = {"edge": edges, "mid": mids, "top": [pop for pop in self._children if pop not in self._parents]}

    def cases(self) -> Iterator[Case]:
        kinds = ["edge", "mid", "mid, no errors of its own", "top", "two at once", "edge, beside a harmless change"]
        for number in range(CASES):
            kind, ago, chance = kinds[number % len(kinds)], APART * number, self._chance
            case = Case(kind, END - ago * MINUTE, [], [], [])
            for tier in ("mid", "edge") if kind == "two at once" else kind.split(",")[:1]:
                pop = chance.choice([each for each in self._tiers[tier] if each not in self._hit(case)])
                self._inject(case, pop, ago + chance.randint(9, 30), ago, has_errors="no errors" not in kind)
            if "harmless" in kind:
                pop = chance.choice(self._parents[case.origins[0]])
                case.incidents.append(Incident("harmless", (pop,), self._cause(), ago + chance.randint(3, 12), 12))
            yield case

    def _hit(self, case: Case) -> set[str]:
        return {pop for each in case.incidents for pop in each.pops}

    def _cause(self) -> Change:
        name = self._chance.choice(list(CAUSES))
        return Change(**{name: round(self._chance.uniform(*CAUSES[name]), 2)})

    def _inject(self, case: Case, origin: str, began: int, ago: int, *, has_errors: bool) -> None:
        chance, hit = self._chance, []

        def spread(pop: str, since: int, errors: float, change: Change) -> None:
            case.incidents.append(Incident("fault", (pop,), change, since, since - ago + 2))
            hit.append(pop)
            for child in self._children.get(pop, ()):
                if chance.random() < 0.8:
                    theirs = errors * chance.uniform(0.3, 1.2)
                    effect = Change(error_pct=theirs, origin_error_pct=min(90, 8 * theirs))
                    spread(child, since - chance.randint(0, 2), theirs, effect)

        errors = chance.uniform(2, 20)
        spread(origin, began, errors, replace(self._cause(), error_pct=errors * has_errors))
        # Only edges are watched, and not all that suffer alert.
        edges = [pop for pop in hit if pop not in self._children]
        case.alerting += chance.sample(edges, min(len(edges), chance.randint(1, 5)))
        case.origins.append(origin)


def faults(client: Client, whyset: Whyset, seed: int) -> None:
    telemetry.load(client, END, [])
    cases = [each for each in Injector(client.query(TOPOLOGY).result_rows, seed).cases() if each.alerting]
    telemetry.load(client, END, [incident for case in cases for incident in case.incidents])
    for relation in (TOPOLOGY, None):
        book, tally, by_strength = runbook(CDN_SIGNALS, relation), defaultdict(Counter), defaultdict(Counter)
        for case in cases:
            found = [lead for lead in origins(whyset, book, case.end, case.alerting) if lead.key]
            named, count = [lead.key for lead in found], len(case.origins)
            score = {"first": set(named[:count]) == set(case.origins), "top 3": set(named[:3]) >= set(case.origins)}
            for kind in (case.kind, "all"):
                tally[kind].update({"cases": 1, **{name: int(each) for name, each in score.items()}})
            for lead in found[:1]:
                by_strength[lead.strength].update({"first leads": 1, "right": int(lead.key in case.origins)})
        print("with relations:" if relation else "without:", json.dumps(tally), json.dumps(by_strength), flush=True)


def calm(client: Client, whyset: Whyset, seed: int, recorded: Path | None) -> None:
    def report(name: str, book: Path, windows: list[tuple[datetime, str]]) -> None:
        order, strongest = ["silent", "weak", "clear", "strong"], Counter()
        for end, key in windows:
            found = [lead.strength for lead in origins(whyset, book, end, [key])]
            strongest[max(found, key=order.index, default="silent")] += 1
        print(name, json.dumps(strongest), flush=True)

    chance = random.Random(seed)
    telemetry.load(client, END, [])
    pops = [pop for pop, _ in client.query(f"{TOPOLOGY} ORDER BY pop").result_rows]
    windows = [(END - 47 * number * MINUTE, chance.choice(pops)) for number in range(100)]
    report("calm CDN, with relations:", runbook(CDN_SIGNALS, TOPOLOGY), windows)
    if not recorded:
        return
    header, *rows = csv.reader((recorded / "history.csv").read_text(encoding="utf-8").splitlines())
    calls = list(csv.reader((recorded / "calls.csv").read_text(encoding="utf-8").splitlines()))[1:]
    numbers = ", ".join(f"{name} Nullable(Float64)" for name in header[2:])
    client.command(f"CREATE TABLE calm (key String, ts DateTime('UTC'), {numbers}) ENGINE MergeTree ORDER BY ts")
    client.command("CREATE TABLE calls (key String, callee String) ENGINE Memory")
    rows = [
        [key, END + timedelta(seconds=int(at)), *(float(v) if v else None for v in rest)] for key, at, *rest in rows
    ]
    client.insert("calm", rows)
    client.insert("calls", calls)
    # The service that calls most others has most candidates, and so the most chances of a false lead.
    front, times = Counter(key for key, _ in calls).most_common(1)[0][0], sorted({row[1] for row in rows})
    for relation in ("SELECT * FROM calls", None):
        book = runbook([f"SELECT * FROM calm WHERE {IN_WINDOW}"], relation, "25m", "2d")
        name = "calm recording, " + ("with relations:" if relation else "without:")
        report(name, book, [(end, front) for end in times[80::5]])


def scale_once(whyset: Whyset, keys: int) -> None:
    ranking = [0.0]

    def timed(work):
        def call(*arguments):
            started = time.perf_counter()
            done = work(*arguments)
            ranking[0] += time.perf_counter() - started
            return done

        return call

    book, started = runbook([f"SELECT * FROM wide{keys} WHERE {IN_WINDOW}"], None), time.perf_counter()
    with patch.multiple(leads, measure=timed(leads.measure), signal_leads=timed(leads.signal_leads)):
        found = origins(whyset, book, END, ["k1"])
    seconds = time.perf_counter() - started
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024
    assert next(lead.key for lead in found if lead.key) == "k7"
    figures = {"fetching": seconds - ranking[0], "ranking": ranking[0], "all": seconds, "peak MB": peak}
    print(keys, "keys:", json.dumps({name: round(each, 1) for name, each in figures.items()}), flush=True)


def fill(client: Client, keys: int) -> None:
    fault = "if(key IN ('k1', 'k7') AND number % 375 < 10, if(key = 'k7', 9, 3), 1)"
    signals = ", ".join(
        f"round({10 ** (place % 6)} * (1 + cityHash64(number, {place}) % 100 / 1000) * {fault if place == 3 else 1}, 3)"
        f" AS s{place}"
        for place in range(20)
    )
    client.command(
        f"CREATE TABLE wide{keys} ENGINE MergeTree ORDER BY (key, ts) AS"
        f" SELECT concat('k', toString(intDiv(number, 375))) AS key,"
        f" toDateTime({END.timestamp():.0f} - 60 * (1 + number % 375), 'UTC') AS ts, {signals}"
        f" FROM numbers({keys * 375})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["faults", "calm", "scale"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--history", type=lambda given: Path(given).resolve())
    parser.add_argument("--keys", type=int, help=argparse.SUPPRESS)
    asked, script = parser.parse_args(), Path(__file__).resolve()
    if asked.keys:
        with Whyset() as whyset:
            scale_once(whyset, asked.keys)
        return
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(WHYSET_HOME=f"{folder}/home", CHDB_DATA_PATH=f"{folder}/data")
        with closing(open_embedded(Path(folder, "data"))) as client, Whyset() as whyset:
            if "faults" in asked.parts:
                faults(client, whyset, asked.seed)
            if "calm" in asked.parts:
                calm(client, whyset, asked.seed, asked.history)
            sizes = (2_000, 20_000) if "scale" in asked.parts else ()
            for keys in sizes:
                fill(client, keys)
        # A process for each, so that its peak of memory is its own.
        for keys in sizes:
            subprocess.run([sys.executable, script, "--keys", str(keys)], check=True)


if __name__ == "__main__":
    main()

"""Sends alerts to a cluster while its workers and beats are killed, Redis comes back empty and MCP drops out.

The right verdicts follow from how the telemetry was made, not from whyset. A trigger in PostgreSQL counts each time
that a run is recorded. The receiver of notifications answers slowly, so that some kills fall between send and record.
"""

import argparse
import itertools
import json
import random
import sys
import threading
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from service_common import Cluster, RedisServer, full_cluster, send_alerts
from sqlalchemy import text

from tests.support.services import wait_for
from tests.support.telemetry import VERDICTS, causes_of
from whyset.bootstrap import Services
from whyset.incidents.overview import Overview
from whyset.rules.result import Result
from whyset.store.destinations import Destination
from whyset.store.incidents import Wanted

INCIDENT = datetime(2026, 3, 1, 8, tzinfo=UTC)
BACKLOG = 12
REPLY_SECONDS = 0.15
SLOT_SECONDS = 10
FAULTS = ("worker", "redis", "worker", "mcp", "worker", "beat")
COUNT_RECORDINGS = """
    CREATE TABLE recordings (run_id text);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO recordings VALUES (NEW.id); RETURN NEW; END';
    CREATE TRIGGER noted AFTER UPDATE ON runs FOR EACH ROW WHEN (NEW.state = 'done') EXECUTE FUNCTION note()"""

arrivals: defaultdict[str, list[float]] = defaultdict(list)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        arrivals[self.headers["Whyset-Id"]].append(time.monotonic())
        time.sleep(REPLY_SECONDS)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Vandal(threading.Thread):
    def __init__(self, cluster: Cluster, redis: RedisServer, chance: random.Random, pause: float) -> None:
        super().__init__(daemon=True)
        self.stopping, self.faults, self.kills = threading.Event(), Counter[str](), list[float]()
        self._cluster, self._redis, self._chance, self._pause = cluster, redis, chance, pause

    def run(self) -> None:
        for fault in itertools.cycle(FAULTS):
            if self.stopping.wait(self._pause * self._chance.uniform(0.5, 1.5)):
                return
            self.faults[fault] += 1
            if fault == "redis":
                self._redis.stop()
                time.sleep(self._chance.uniform(1, 6))
                self._redis.start()
                continue
            name = fault if fault == "mcp" else f"{fault}-{self.faults[fault] % 2 + 1}"
            self._cluster.kill(name)
            if fault == "worker":
                self.kills.append(time.monotonic())
            self._cluster.start(name)
            self._cluster.wait_until_ready(name)


def send_all(cluster: Cluster, services: Services, chance: random.Random, count: int) -> dict[str, tuple]:
    """Returns the right causes and the keys not reproduced, by run. Few windows, so that runs share queries."""
    expected = {}
    for serial in range(count):
        wait_for(lambda: services.store.jobs.depth().ready < BACKLOG, 600, pause=0.1)
        pops = sorted(chance.sample([*VERDICTS, "bj-1"], chance.randint(1, 5)))
        starts_at = INCIDENT + timedelta(minutes=chance.randrange(-6, 19, 2))
        causes = {pop: VERDICTS[pop] for pop in pops if pop in VERDICTS and starts_at > INCIDENT}
        expected[send_alerts(cluster, pops, starts_at, serial)] = causes, [pop for pop in pops if pop not in causes]
    return expected


def outcome_of(result: Result | None, causes: dict[str, list[str]], missing: list[str]) -> str:
    if result is None:
        return "lost"
    if result.status == "failed" or any(tag.state == "unknown" for tag in result.tags.values()):
        is_sound = all(set(each) <= set(causes.get(key, ())) for key, each in causes_of(result).items())
        return "said it could not tell" if is_sound else "wrong"
    is_right = (causes_of(result), result.not_reproduced) == (causes, missing) and result.status != "normal"
    return "right" if is_right else "wrong"


def judge_runs(services: Services, expected: dict[str, tuple]) -> dict[str, int]:
    runs, tally = services.store.runs, Counter[str]()
    for run, (causes, missing) in expected.items():
        result = runs.result(run)
        tally[outcome := outcome_of(result, causes, missing)] += 1
        if outcome != "right":
            print(f"{outcome}: expected {causes}, got {result}", file=sys.stderr)
        tally["resumed"] += any(step.text.startswith("Resume") for step in runs.steps(run))
    return {name: tally[name] for name in ("right", "said it could not tell", "resumed", "wrong", "lost")}


def judge_records(services: Services, kills: list[float]) -> dict[str, int]:
    with services.store.engine.connect() as connection:
        recordings = Counter(connection.scalars(text("SELECT run_id FROM recordings")))
        slots = connection.scalars(text("SELECT slot FROM runs WHERE slot IS NOT NULL ORDER BY slot")).all()
        deliveries = connection.execute(text("SELECT id, run FROM deliveries")).all()
    repeats = [sent for times in arrivals.values() for sent in times[:-1]]
    gaps = [(later - earlier).total_seconds() for earlier, later in itertools.pairwise(slots)]
    return {
        "recorded twice": sum(count > 1 for count in recordings.values()),
        "slots": len(slots),
        "slots skipped or doubled": sum(gap != SLOT_SECONDS for gap in gaps),
        "notifications": len(arrivals),
        "notifications lost": len(recordings.keys() - {run for each, run in deliveries if each in arrivals}),
        "runs with two notifications": len(deliveries) - len({run for _, run in deliveries}),
        "sent again": len(repeats),
        "sent again with no kill near": sum(not any(-1 < kill - sent < 2 for kill in kills) for sent in repeats),
    }


def judge_incidents(services: Services, expected: dict[str, tuple]) -> dict[str, int]:
    """The telemetry has one fault for each cause. It ended long before the schedule's windows, which have no data.

    So nothing proves a recovery, and the alerts never resolve: each fault must be one incident, and still be open.
    """
    wanted = {(cause, key) for causes, _ in expected.values() for key, own in causes.items() for cause in own}
    found, _ = Overview(services.store).page(Wanted(), 1_000)
    sure = [each for each in found if each.cause]
    return {
        "incidents": len(sure),
        "incidents lost": len(wanted - {(each.cause, key) for each in sure for key in each.keys}),
        "incidents doubled": len(sure) - len({each.cause for each in sure}),
        "incidents closed wrongly": sum(each.state == "closed" for each in sure),
    }


def is_drained(services: Services) -> bool:
    waiting = "SELECT (SELECT count(*) FROM jobs) + (SELECT count(*) FROM deliveries WHERE state = 'pending')"
    with services.store.engine.connect() as connection:
        return not connection.scalar(text(waiting))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--pause", type=float, default=2, help="mean seconds between faults")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    threading.Thread(target=receiver.serve_forever, daemon=True).start()
    with full_cluster() as (cluster, redis, services):
        with services.store.engine.begin() as connection:
            connection.exec_driver_sql(COUNT_RECORDINGS)
        url = f"http://127.0.0.1:{receiver.server_port}/"
        services.store.destinations.add(Destination("all", "webhook", url, "secret", every_run=True))
        every = {"runbook": "drop", "every": f"{SLOT_SECONDS}s", "missed": "all"}
        schedule = cluster.api.post("/schedules", json=every).raise_for_status().json()["id"]
        vandal, began = Vandal(cluster, redis, random.Random(options.seed), options.pause), time.monotonic()
        vandal.start()
        try:
            expected = send_all(cluster, services, random.Random(options.seed), options.runs)
        finally:
            vandal.stopping.set()
            vandal.join()
        cluster.api.delete(f"/schedules/{schedule}").raise_for_status()
        deadline = time.monotonic() + 300
        wait_for(lambda: is_drained(services) or time.monotonic() > deadline, 310, pause=0.5)
        figures = {"runs": len(expected), "seconds": round(time.monotonic() - began), "faults": vandal.faults}
        figures |= judge_runs(services, expected) | judge_records(services, vandal.kills)
        figures |= judge_incidents(services, expected)
    print(json.dumps(figures, indent=1))
    must_be_none = ("wrong", "lost", "recorded twice", "slots skipped or doubled", "notifications lost")
    must_be_none += ("incidents lost", "incidents doubled", "incidents closed wrongly")
    return int(
        any(figures[name] for name in (*must_be_none, "runs with two notifications", "sent again with no kill near"))
    )


if __name__ == "__main__":
    sys.exit(main())

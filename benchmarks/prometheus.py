"""Times a diagnosis on Prometheus against its PromQL run directly: python benchmarks/prometheus.py

It needs `prometheus` on the PATH. Directly means each tag's PromQL for all keys, over the same window and step, one
after another, with the replies parsed. The diagnosis also looks for gaps, checks its verdicts and stores the run.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import httpx2

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.prometheus import PrometheusProcess
from whyset.bootstrap import Services
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for

END = int(datetime(2026, 3, 1, 8, 15, tzinfo=UTC).timestamp())
HOSTS, SCRAPE, HISTORY = 2, 30, 2700
GAUGES = ["loss", "cpu", "memory", "disk", "rtt"]
TAGS = {
    "Alerting": "sum by (pop) (rate(errors_total[5m])) / sum by (pop) (rate(requests_total[5m])) > 0.05",
    **{name.title(): f"max by (pop) (avg_over_time({name}[5m])) > 90" for name in GAUGES},
    "Restarts": "sum by (pop) (increase(restarts_total[5m])) > 0",
    "Surge": "sum by (pop) (rate(requests_total[5m])) > 1000",
}


def series(keys, alerting):
    chance, times = random.Random(1), range(END - HISTORY, END, SCRAPE)
    for number in range(keys):
        for host in range(HOSTS):
            labels = {"pop": f"pop-{number}", "job": "edge", "instance": f"pop-{number}-{host}:9100"}
            rates = {"requests_total": 100, "errors_total": 20 if number < alerting else 1, "restarts_total": 0}
            yield "up", labels, [(at, 1) for at in times]
            for name, rate in rates.items():
                yield name, labels, [(at, rate * (at - times[0])) for at in times]
            for place, name in enumerate(GAUGES):
                level = 95 if number < alerting and number % len(GAUGES) == place else 30
                yield name, labels, [(at, level + chance.random()) for at in times]


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=2000)
    parser.add_argument("--alerting", type=int, default=40)
    given = parser.parse_args()
    tags = "".join(f"### {name}\n```promql\n{query}\n```\n" for name, query in TAGS.items())
    rules = "".join(f"- if {name} → {name} fault\n" for name in list(TAGS)[1:])
    compiled = compile_runbook(parse_runbook(f"---\nname: b\nkey: pop\n---\n## Tags\n{tags}## Rules\nA:\n{rules}"))
    # Each run has a window of its own, so that nothing is remembered from the last.
    requests = (request_for(compiled.runbook, None, str(END - back)) for back in range(60))
    with PrometheusProcess() as prometheus, tempfile.TemporaryDirectory() as home, httpx2.Client(timeout=120) as http:
        made = list(series(given.keys, given.alerting))
        for first in range(0, len(made), 2000):
            prometheus.write(made[first : first + 2000])
        del made
        os.environ |= {"PROMETHEUS_URL": prometheus.url, "WHYSET_HOME": home}

        def directly():
            for query in TAGS.values():
                times = {"start": END - 840, "end": END, "step": 60}
                assert http.post(f"{prometheus.url}/api/v1/query_range", data={"query": query, **times}).json()["data"]

        def diagnose():
            result = services.runs.diagnose(compiled, next(requests), "cli")
            assert (result.status, len(result.verdicts)) == ("diagnosed", given.alerting), result.message
            assert all(len(verdict.causes) == 1 for verdict in result.verdicts.values())

        with Services() as services:
            pairs = [(timed(diagnose), timed(directly)) for _ in range(8)][1:]
    ours, theirs = (statistics.median(each) for each in zip(*pairs, strict=True))
    print(f"diagnosis {ours:.3f} s, directly {theirs:.3f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()

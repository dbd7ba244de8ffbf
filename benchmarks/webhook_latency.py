"""From a webhook to its stored verdict, against a warm direct diagnosis of the same keys and window.

Both sides use the same MCP server and PostgreSQL, and they take turns, so that a noisy machine slows both alike.
"""

import argparse
import sys
import time
from statistics import median, quantiles

from service_common import full_cluster, send_alerts

from tests.support.services import wait_for
from tests.support.telemetry import END, START, VERDICTS, causes_of
from whyset.runs.requests import request_for

WARM_UP = 6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=40)
    pairs = parser.parse_args().pairs
    direct, hooked = [], []
    with full_cluster() as (cluster, _, services):
        compiled = services.releases.live("drop")
        request = request_for(compiled.runbook, START, END, {"pop": list(VERDICTS)})
        for serial in range(WARM_UP + pairs):
            began = time.perf_counter()
            result = services.runs.diagnose(compiled, request, "cli")
            direct.append(time.perf_counter() - began)
            assert causes_of(result) == VERDICTS

            began = time.perf_counter()
            run = send_alerts(cluster, list(VERDICTS), request.end, serial)
            result = wait_for(lambda run=run: services.store.runs.result(run))
            hooked.append(time.perf_counter() - began)
            assert causes_of(result) == VERDICTS
    for name, seconds in (("direct", direct[WARM_UP:]), ("webhook", hooked[WARM_UP:])):
        print(f"{name:8} median {median(seconds):.3f} s, 90th percentile {quantiles(seconds, n=10)[-1]:.3f} s")
    base, measured = median(direct[WARM_UP:]), median(hooked[WARM_UP:])
    print(f"ratio {measured / base:.2f}; the limit, 1.5 x direct + 0.3 s, is {1.5 * base + 0.3:.3f} s")
    return int(measured > 1.5 * base + 0.3)


if __name__ == "__main__":
    sys.exit(main())

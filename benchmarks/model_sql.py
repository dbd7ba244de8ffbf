"""How often a model's SQL for a tag gives the same keys as the SQL that the demo ships.

    python benchmarks/model_sql.py [CASE…]

Needs the LLM_* settings. A case is right if the key sets are equal in each of several windows, one of them with keys.
"""

import time
from dataclasses import dataclass
from datetime import timedelta

from model_common import END, cost_of, run_cases

from whyset.bootstrap import Services
from whyset.common.steps import Journal
from whyset.common.times import Window
from whyset.llm.asker import Asker
from whyset.llm.records import ModelStop
from whyset.planner.fetcher import Fetcher
from whyset.planner.recovery import TagWriter

# The last 15 minutes, in which the model's SQL is dry-run, then each of the four days before.
WINDOWS = [
    Window(END - timedelta(minutes=15), END),
    *(Window(END - timedelta(days=days + 1), END - timedelta(days=days)) for days in range(4)),
]


@dataclass(frozen=True)
class Case:
    runbook: str
    tag: str
    stale: tuple[str, str] | None = None
    """For a repair: a name in the tag's SQL, and the one that it is given instead, as if from before a rename."""


ENGLISH, CHINESE = "pop-error-spike", "pop-bandwidth-drop"
CASES = {
    "origin": Case(ENGLISH, "OriginErrors"),
    "cache": Case(ENGLISH, "CacheMisses"),
    "backbone": Case(ENGLISH, "BackboneLoss"),
    "cpu": Case(ENGLISH, "HighCpu"),
    "loss": Case(CHINESE, "出口丢包"),
    "disk": Case(CHINESE, "磁盘繁忙"),
    "uplink": Case(CHINESE, "端口掉线"),
    "steering": Case(CHINESE, "调度降权"),
    "repair-cpu": Case(ENGLISH, "HighCpu", ("cpu_pct", "cpu_usage")),
    "repair-origin": Case(ENGLISH, "OriginErrors", ("origin_requests", "upstream_fetches")),
    "repair-dns": Case(CHINESE, "解析失败", ("dns_failure_pct", "resolve_error_rate")),
    "repair-table": Case(CHINESE, "攻击流量", ("cdn.network", "cdn.net_probes")),
}


async def attempt(services: Services, case: Case) -> tuple[str, str, Asker]:
    runbook, source = services.library.named(case.runbook), services.source
    reference = runbook.tag(case.tag)
    given = reference.model_copy(update={"sql": reference.sql.replace(*case.stale) if case.stale else None})
    async with Asker(Journal()) as asker:
        fetcher = Fetcher(runbook, WINDOWS[0], source, asker.journal)
        error = (await fetcher.tag(given, None)).reason
        try:
            written = await TagWriter(runbook, fetcher, asker).write(given, error=error)
        except ModelStop as stop:
            return "unknown", str(stop), asker
    pairs = []
    for window in WINDOWS:
        fetcher = Fetcher(runbook, window, source, Journal())
        tables = [await fetcher.rows_of(tag, None) for tag in (reference, written)]
        pairs.append([set((await fetcher.fact_from(reference, table)).rows) for table in tables])
    assert any(expected for expected, _ in pairs), f"{case.tag} has no keys, so any empty result would pass"
    return "right" if all(expected == found for expected, found in pairs) else "wrong", written.sql, asker


async def measure(services: Services, names: list[str]) -> None:
    for name in names:
        started = time.perf_counter()
        outcome, text, asker = await attempt(services, CASES[name])
        cost = f"{cost_of(asker.budget)}, {time.perf_counter() - started:.0f} s"
        print(f"{name}: {outcome}; {cost}\n    {' '.join(text.split())}", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, CASES, measure)

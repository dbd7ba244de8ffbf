"""Whole answers that need a model, held against reference SQL: extra conditions, and questions no runbook covers.

    python benchmarks/model_questions.py [CASE…]

Needs the LLM_* settings. A condition is right if it keeps exactly the alerting keys that the reference gives. An open
question is right if the first row of its last query holds the reference's first value.
"""

import time

from model_common import END, run_cases

from whyset.assistant.conversation import Conversation
from whyset.assistant.reply import Reply
from whyset.bootstrap import Services

LATEST = "ts >= '2026-03-01 11:45:00' AND ts < '2026-03-01 12:00:00'"
HOUR = "ts >= '2026-03-01 11:00:00' AND ts < '2026-03-01 12:00:00'"
CONDITIONS = {
    "loss": ("why did traffic drop, only where loss is above 5%?", "network", "loss_pct > 5"),
    "cpu": ("why did 5xx rise, only where CPU is above 80%?", "hosts", "cpu_pct > 80"),
    "latency": ("why did 5xx rise, only where latency is over 25 ms?", "network", "rtt_ms > 25"),
    "disk": ("why did traffic drop, only where disk busy is below 50%?", "hosts", "disk_busy_pct < 50"),
    "zh-loss": ("带宽为什么掉了，只看丢包率超过3%的节点", "network", "loss_pct > 3"),
    "zh-dns": ("带宽为什么掉了，只看解析失败率高于10%的节点", "network", "dns_failure_pct > 10"),
    "zh-cpu": ("5xx为什么升高，只看CPU超过60%的节点", "hosts", "cpu_pct > 60"),
    "zh-rtt": ("带宽为什么掉了，只看时延大于30毫秒的节点", "network", "rtt_ms > 30"),
}
OPEN = {
    "most-5xx": (
        "which five POPs had the most 5xx in the last hour?",
        f"SELECT pop FROM cdn.http WHERE {HOUR} GROUP BY pop ORDER BY sum(errors_5xx) DESC",
    ),
    "zh-most-loss": (
        "最近一小时丢包率最高的5个节点",
        f"SELECT pop FROM cdn.network WHERE {HOUR} GROUP BY pop ORDER BY avg(loss_pct) DESC",
    ),
    "hit-ratio": (
        "which POP had the lowest cache hit ratio in the last hour?",
        f"SELECT pop FROM cdn.http WHERE {HOUR} GROUP BY pop ORDER BY sum(cache_hits) / sum(requests)",
    ),
    "count-lossy": (
        "how many POPs had loss above 5% in the last hour?",
        f"SELECT uniqExact(pop) FROM cdn.network WHERE {HOUR} AND loss_pct > 5",
    ),
    "count-pops": ("how many POPs do we have in Europe?", "SELECT count() FROM cdn.pops WHERE region = 'Europe'"),
    "zh-count-pops": ("福建有多少个节点？", "SELECT count() FROM cdn.pops WHERE province = '福建'"),
}


async def judge_condition(services: Services, reply: Reply, table: str, test: str) -> str:
    if not reply.result or reply.limits:
        return "declined"
    alerting = set(services.store.runs.result(str(reply.result.run)).verdicts)
    rows = (await services.source.query(f"SELECT pop FROM cdn.{table} WHERE {LATEST} AND {test}", {})).rows
    expected = alerting & {pop for (pop,) in rows}
    assert 0 < len(expected) < len(alerting), f"“{test}” tells no keys apart"
    return "right" if set(reply.result.verdicts) == expected else "wrong"


async def judge_open(services: Services, reply: Reply, reference: str) -> str:
    table = [line.replace("\\", "") for line in reply.answer.splitlines() if line.startswith("|")]
    if reply.kind != "open" or not reply.sql:
        return "declined"
    expected = (await services.source.query(reference, {})).rows[0][0]
    is_right = len(table) > 2 and str(expected) in [cell.strip() for cell in table[2].split("|")]
    return "right" if is_right else "wrong, with a limit stated" if reply.limits else "wrong"


async def measure(services: Services, names: list[str]) -> None:
    for name in names:
        question, *reference = (CONDITIONS | OPEN)[name]
        started = time.perf_counter()
        parts = services.store, services.resolver, services.runs, services.source
        reply = (await Conversation(*parts, now=END.isoformat()).ask(question)).reply
        seconds = time.perf_counter() - started
        outcome = await (judge_condition if name in CONDITIONS else judge_open)(services, reply, *reference)
        shown = reply.sql[-1] if reply.sql else (reply.limits or [reply.answer])[0]
        print(f"{name}: {outcome}; {seconds:.0f} s\n    {' '.join(shown.split())[:300]}", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, CONDITIONS | OPEN, measure)

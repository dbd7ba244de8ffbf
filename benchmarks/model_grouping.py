"""The compiled plan against a model's first proposal for the grouping, on one incident in the demo's telemetry.

    python benchmarks/model_grouping.py

Needs the LLM_* settings. Both work from the same facts, and the independent checker counts the wrong verdicts.
"""

import time

import anyio
from model_common import END, cost_of, demo_services

from whyset.bootstrap import Services
from whyset.common.steps import Journal
from whyset.llm.asker import Asker
from whyset.planner.proposals import Proposer
from whyset.planner.verdicts import conclude
from whyset.runbooks.compiler import compile_runbook
from whyset.runs.requests import request_for

RUNBOOK, WHERE = "pop-error-spike", {"isp": "电信"}


async def measure(services: Services) -> None:
    compiled = compile_runbook(services.library.named(RUNBOOK))
    run = await anyio.to_thread.run_sync(
        services.runs.diagnose, compiled, request_for(compiled.runbook, end=END, where=WHERE), "cli"
    )
    facts = services.store.runs.facts(run.run)

    started = time.perf_counter()
    result = conclude(compiled, facts)
    seconds, wrong = time.perf_counter() - started, len({each.key for each in result.check.problems})
    print(f"{len(result.verdicts)} keys, {len(result.causes)} causes, {len(compiled.plan.rules)} rules")
    print(f"compiled plan: {run.usage.model_calls} calls, {seconds:.4f} s, {wrong} wrong verdicts")

    async with Asker(Journal()) as asker:
        started = time.perf_counter()
        await Proposer(compiled, facts, result, asker).propose(tries=1)
        seconds, budget = time.perf_counter() - started, asker.budget
    if not result.proposals:
        raise SystemExit(result.warnings[-1])
    cost = f"{cost_of(budget)}, {seconds:.1f} s"
    print(f"model: {cost}, {result.proposals[0].wrong_keys} wrong verdicts")
    for difference in result.proposals[0].differences:
        print(f"    {difference.message}")


def main() -> None:
    with demo_services() as services:
        anyio.run(measure, services)


if __name__ == "__main__":
    main()

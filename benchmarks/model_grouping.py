"""The compiled plan against a model's first proposal for the grouping, on one incident in the demo's telemetry.

    python benchmarks/model_grouping.py

Needs the LLM_* settings. Both work from the same facts, and the independent checker counts the wrong verdicts.
"""

import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import anyio

from whyset.demo import telemetry
from whyset.executor.asking import Asker
from whyset.llm.settings import ModelSettings
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.planner.compiling import compile_runbook
from whyset.planner.concluding import conclude
from whyset.planner.proposing import Proposer
from whyset.planner.recording import diagnose
from whyset.planner.running import request_for
from whyset.planner.workspace import Workspace
from whyset.settings import Settings
from whyset.steps import Journal

END = datetime(2026, 3, 1, 12, tzinfo=UTC)
RUNBOOK, WHERE = "pop-error-spike", {"isp": "电信"}


async def measure(workspace: Workspace) -> None:
    compiled = compile_runbook(workspace.library.named(RUNBOOK))
    run = await diagnose(workspace, compiled, request_for(compiled.runbook, end=END, where=WHERE))
    facts = workspace.store.runs.facts(run.run)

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
    cost = f"{budget.model_calls} calls, {budget.input_tokens} + {budget.output_tokens} tokens, {seconds:.1f} s"
    print(f"model: {cost}, {result.proposals[0].wrong_keys} wrong verdicts")
    for difference in result.proposals[0].differences:
        print(f"    {difference.message}")


def main() -> None:
    ModelSettings.load().require("This benchmark")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        with closing(open_embedded(home / "data")) as client:
            telemetry.load(client, END)
        settings = Settings.model_construct(home=home, runbooks=Path(telemetry.__file__).parent / "runbooks")
        with Workspace(settings, clickhouse=ClickHouseSettings.embedded(home / "data")) as workspace:
            anyio.run(measure, workspace)


if __name__ == "__main__":
    main()

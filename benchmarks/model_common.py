"""What the benchmarks of a model share: the demo's runbooks, over its telemetry up to a fixed time."""

import argparse
import tempfile
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import anyio

from whyset.bootstrap import Services
from whyset.common.settings import Settings
from whyset.demo import telemetry
from whyset.i18n import counted
from whyset.llm.budget import Budget
from whyset.llm.settings import ModelSettings
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

END = datetime(2026, 3, 1, 12, tzinfo=UTC)


@contextmanager
def demo_services() -> Iterator[Services]:
    ModelSettings.load().require("This benchmark")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        with closing(open_embedded(home / "data")) as client:
            telemetry.load(client, END)
        settings = Settings.model_construct(home=home, runbooks=Path(telemetry.__file__).parent / "runbooks")
        with Services(settings, ClickHouseSettings.embedded(home / "data")) as services:
            yield services


def run_cases(about: str, cases: Collection[str], measure: Callable[[Services, list[str]], Awaitable[None]]) -> None:
    """Those that the command line names, or else all."""
    parser = argparse.ArgumentParser(description=about.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    names = parser.parse_args().cases or list(cases)
    if unknown := set(names).difference(cases):
        parser.error(f"no case is named {min(unknown)}")
    with demo_services() as services:
        anyio.run(measure, services, names)


def cost_of(budget: Budget) -> str:
    return f"{counted(budget.model_calls, 'call')}, {budget.input_tokens} + {budget.output_tokens} tokens"

"""What the benchmarks of a model share: the demo's runbooks, over its telemetry up to a fixed time."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from whyset.bootstrap import Services
from whyset.common.settings import Settings
from whyset.demo import telemetry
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

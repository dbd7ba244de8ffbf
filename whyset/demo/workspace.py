"""Where the demo lives: a database of its own under `WHYSET_HOME`, whatever the other settings say."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from whyset.demo import telemetry
from whyset.mcp_servers.clickhouse.connection import open_embedded
from whyset.mcp_servers.clickhouse.sandbox import on_engine_thread
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.planner.workspace import Workspace
from whyset.settings import HomeSettings, Settings


class Demo:
    def __init__(self) -> None:
        self._home = HomeSettings.load().home
        self.data = self._home / "demo"
        self.runbooks = Path(__file__).parent / "runbooks"

    def workspace(self) -> Workspace:
        settings = Settings.model_construct(home=self._home, runbooks=self.runbooks)
        return Workspace(settings, clickhouse=ClickHouseSettings.embedded(self.data))

    def load(self, ahead: timedelta | None = None) -> datetime:
        """Make telemetry with an alert storm that ends now, and quiet rows for the time `ahead`. Returns that end."""
        end = datetime.now(UTC).replace(second=0, microsecond=0)

        def fill() -> None:
            with closing(open_embedded(self.data)) as client:
                telemetry.load(client, end)
                if ahead:
                    telemetry.run_on(client, end, ahead)

        on_engine_thread(ClickHouseSettings.embedded(self.data), fill)
        return end

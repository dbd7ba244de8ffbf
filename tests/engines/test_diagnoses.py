"""The demo's runbooks give the same results on the server at CLICKHOUSE_HOST as on chDB. For `.ci/old-engines`."""

import json
import os
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.demo.test_diagnosis import END, demo_runbook
from tests.support.telemetry import run_request
from whyset.bootstrap import Services
from whyset.demo import telemetry
from whyset.mcp_servers.clickhouse.connection import open_client
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.runs.requests import request_for

# Never on a server that merely happens to be set: this makes the database cdn.
pytestmark = pytest.mark.skipif(not os.environ.get("WHYSET_TEST_OLD_ENGINES"), reason="run by .ci/old-engines")
OLD = ClickHouseSettings(_env_file=None) if os.environ.get("WHYSET_TEST_OLD_ENGINES") else None
SILENT = "xj-ct-01"


@pytest.fixture(scope="module")
def diagnose(chdb_admin, chdb_path, tmp_path_factory):
    """The rows are copied, since the SQL that makes them is for chDB alone. One POP has gone silent."""
    telemetry.load(chdb_admin, END)
    hour_ago = int(END.timestamp()) - 3600
    chdb_admin.command(
        f"ALTER TABLE cdn.http DELETE WHERE pop = '{SILENT}' AND ts > {hour_ago} SETTINGS mutations_sync = 1"
    )
    folder = tmp_path_factory.mktemp("rows")
    tables = chdb_admin.query("SELECT name, create_table_query FROM system.tables WHERE database = 'cdn'").result_rows
    with closing(open_client(OLD)) as old:
        old.command("CREATE DATABASE cdn")
        for name, definition in tables:
            (folder / name).write_bytes(chdb_admin.raw_query(f"SELECT * FROM cdn.{name}", fmt="Native"))
            old.command(definition.partition(" SETTINGS ")[0])
            old.command(f"INSERT INTO cdn.{name} SELECT * FROM file('{folder / name}', Native)")

    def on_both(name, start, end):
        compiled, results = demo_runbook(name), []
        for settings in (ClickHouseSettings.embedded(chdb_path), OLD):
            log = tmp_path_factory.mktemp("audit") / "log"
            with Services(settings.model_copy(update={"audit_log": log})) as services:
                results.append(run_request(services, compiled, request_for(compiled.runbook, start, end)))
            # A narrowed query, a shared scan or a look at freshness can fail and leave the result as it is.
            queries = [json.loads(line) for line in log.read_bytes().splitlines()]
            assert [each["sql"] for each in queries if each["outcome"] != "ok"] == []
        current, old = results
        assert vars(replace(old, run=current.run, usage=current.usage)) == vars(current)
        return old, " ".join(each["sql"] for each in queries)

    return on_both


@pytest.mark.parametrize("name", ["pop-error-spike", "pop-bandwidth-drop", "domain-errors"])
class TestEachRunbook:
    def test_the_storm(self, diagnose, name):
        result, sql = diagnose(name, None, END)
        assert (len(result.verdicts) > 20, result.check.ok, "whyset_words" in sql) == (True, True, True)
        if name != "domain-errors":
            assert ("whyset_keys" in sql, "signal" in {lead.kind for lead in result.leads}) == (True, True)
        assert list(result.no_data) == [SILENT] * (name == "pop-error-spike")

    def test_a_window_without_data(self, diagnose, name):
        assert diagnose(name, None, END + telemetry.HISTORY)[0].status == "failed"

    def test_a_searched_period(self, diagnose, name):
        result, sql = diagnose(name, END - timedelta(hours=6), END)
        assert (result.search.windows >= 24, len(result.verdicts) > 20) == (True, True)
        assert "whyset_window" in sql

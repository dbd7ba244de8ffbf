import json
import subprocess
from pathlib import Path

import pytest

from tests.support.services import served
from tests.support.telemetry import START

FOLDER = Path(__file__).parents[1] / "mcp_servers" / "typescript"


@pytest.fixture
def call(app, services, program):
    if not (FOLDER / "node_modules").is_dir():
        program(f"the TypeScript client (npm ci --prefix {FOLDER})")
    with served(app) as url:

        def calling(role, *calls):
            _, token = services.store.tokens.create(role, role, "test")
            command = [program("node"), FOLDER / "client.mjs", f"{url}/mcp", token, json.dumps(calls)]
            return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

        yield calling


def test_a_failure_is_a_result_and_not_an_exception(call):
    missing, forbidden, unknown = call(
        "viewer", ("describe_table", {"table": "nope"}), ("diagnose", {"runbook": "drop"}), ("get_run", {"run": "x"})
    )
    assert [each.get("isError") for each in (missing, forbidden, unknown)] == [True] * 3, (missing, forbidden)
    assert [each["structuredContent"]["error"]["kind"] for each in (missing, forbidden)] == ["query", "refused"]


def test_an_empty_string_for_an_optional_argument_means_none(call, database):
    blanks = dict.fromkeys(["end", "where", "rules", "params", "window", "max_keys", "investigate"], "")
    diagnosis, tables, rows, nameless = call(
        "operator",
        ("diagnose", {"runbook": "drop", "start": START, **blanks}),
        ("list_tables", {"database": database, "page_size": "", "page_token": ""}),
        ("run_query", {"query": "SELECT {a:String}", "params": {"a": ""}}),
        ("describe_table", {"table": ""}),
    )
    assert diagnosis["structuredContent"]["total_keys"] == 4
    assert json.loads(tables["content"][0]["text"])["total_tables"] >= 3
    assert (json.loads(rows["content"][0]["text"])["rows"], nameless["isError"]) == ([[""]], True)

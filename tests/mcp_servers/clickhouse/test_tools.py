import json
import stat
import subprocess
import sys

import pytest
from mcp import Client

from whyset.common.errors import InputError
from whyset.common.settings import Settings
from whyset.mcp_servers.clickhouse.client import DataLink
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

pytestmark = pytest.mark.anyio


async def test_every_tool_is_marked_read_only(tools):
    listed = {tool.name: tool for tool in (await tools.client.list_tools()).tools}
    assert set(listed) == {
        "list_databases",
        "list_tables",
        "describe_table",
        "run_query",
        "run_select_query",
        "run_tag_query",
    }
    assert all(tool.annotations.read_only_hint and tool.description for tool in listed.values())
    assert [name for name, tool in listed.items() if tool.output_schema] == ["describe_table"]
    assert await tools.call("run_select_query", query="SELECT 1 AS a") == {"columns": ["a"], "rows": [[1]]}


async def test_pages_together_name_each_table_once(tools, backend, database):
    columns = ", ".join(f"column_{number} String" for number in range(40))
    names = sorted(f"t{number}" for number in range(150))
    for name in names:
        backend.admin.command(f"CREATE TABLE {database}.{name} ({columns}) ENGINE = Memory")
    for size, pages in ((50, 3), (10_000, 2)):
        seen, token = [], None
        for _ in range(pages):
            page = await tools.call("list_tables", database=database, page_token=token, page_size=size)
            seen += page["tables"]
            token = page["next_page_token"]
        assert ([table["name"] for table in seen], token, page["total_tables"]) == (names, None, 150)
        assert {len(table["columns"]) for table in seen} == {40}
    page = await tools.call(
        "list_tables", database=database, like="t14%", not_like="t14_", include_detailed_columns=False
    )
    assert [(table["name"], table["columns"]) for table in page["tables"]] == [("t14", [])]
    assert database in await tools.call("list_databases")


async def test_a_size_that_an_older_engine_lacks_is_null(serving, front, chdb_admin, monkeypatch):
    lacking = ("total_bytes_uncompressed", "parts", "active_parts", "total_marks")
    chdb_admin.command("CREATE TABLE default.sized ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
    async with serving(**front.settings()) as tools:
        [current] = (await tools.call("list_tables", database="default", like="sized"))["tables"]
        monkeypatch.setattr(front, "lacking", lacking)
        [older] = (await tools.call("list_tables", database="default", like="sized"))["tables"]
    chdb_admin.command("DROP TABLE default.sized")
    assert all(current[name] for name in ("total_rows", "total_bytes", *lacking))
    assert older == current | dict.fromkeys(lacking)


async def test_a_table_is_described_with_samples(tools, backend, database):
    backend.admin.command(
        f"CREATE TABLE {database}.`节点 \\`a\\`` (`p\\\\op` String COMMENT 'name', n UInt64, log String, "
        "state AggregateFunction(sum, UInt8)) ENGINE = MergeTree ORDER BY n"
    )
    backend.admin.command(
        f"INSERT INTO {database}.`节点 \\`a\\`` (n, log) SELECT number, repeat('x', 999) FROM numbers(9)"
    )
    reply = await tools.client.call_tool("describe_table", {"table": f"{database}.节点 `a`"})
    table = reply.structured_content
    assert (table["sorting_key"], table["total_rows"], table["note"]) == ("n", 9, None)
    pop, n, log, state = table["columns"]
    assert pop == {"name": "p\\op", "type": "String", "comment": "name", "samples": [""]}
    assert (n["samples"], state["samples"]) == ([0, 1, 2, 3, 4], [])
    assert log["samples"] == ["x" * 110 + "…[cut]"]


async def test_a_table_that_cannot_be_sampled_is_still_described(tools, backend, database):
    backend.admin.command(f"CREATE VIEW {database}.broken AS SELECT throwIf(number = 1) AS a FROM numbers(2)")
    table = await tools.call("describe_table", database=database, table="broken")
    assert (table["columns"][0]["name"], table["note"][:10]) == ("a", "No samples")
    assert (
        "Did you mean broken?"
        in (await tools.error(tool="describe_table", database=database, table="broke"))["message"]
    )


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"query": "SELECT 1 FROM WHERE ("}, "position"),
        ({"query": " "}, "Empty query"),
        ({"query": "SELECT dumy FROM system.one"}, "describe_table"),
        ({"query": "SELECT * FROM nowhere"}, "list_tables"),
        ({"query": "SELECT lenght('a')"}, "length"),
        ({"query": "SELECT sumState(1)"}, "finalizeAggregation"),
        ({"query": "SELECT {n:UInt8}"}, "no value for n"),
        ({"query": "SELECT {n:DateTime}", "params": {"n": "2026-02-30T00:00:00Z"}}, "not a real time"),
        ({"query": "SELECT {n:DateTime}", "params": {"n": "1900-01-01T00:00:00Z"}}, "DateTime64"),
        ({"sql": "SELECT 1"}, "query: Field required"),
        ({"tool": "list_tables", "database": "system", "page_token": "页"}, "Start again"),
        ({"tool": "list_tables", "database": "system", "page_size": 0}, "page_size"),
    ],
)
async def test_an_error_says_how_to_fix_the_call(tools, arguments, advice):
    error = await tools.error(**arguments)
    assert error["kind"] == "query"
    assert advice in error["message"]
    assert not any(noise in error["message"] for noise in ("parseQueryToJSON", "FORMAT Native", "http://", "(version"))


async def test_the_database_setting_applies_and_a_wrong_one_is_named(connect, database):
    async with connect(database=database) as tools:
        assert await tools.rows("SELECT currentDatabase()") == [[database]]
    async with connect(database="absent") as tools:
        error = await tools.error("SELECT 1")
    assert (error["kind"], "CLICKHOUSE_DATABASE" in error["message"]) == ("unavailable", True)


async def test_the_chdb_tool_gives_row_objects_and_marks_a_cut(connect, chdb_path):
    async with connect(chdb_enabled=True, chdb_data_path=chdb_path, max_rows=2) as tools:
        reply = await tools.client.call_tool("run_chdb_select_query", {"query": "SELECT * FROM numbers(3)"})
        assert (await tools.error("SELECT file('x')", tool="run_chdb_select_query"))["kind"] == "refused"
    rows, remarks = (json.loads(part.text) for part in reply.content)
    assert (rows, remarks["truncated"]) == ([{"number": 0}, {"number": 1}], True)


async def test_each_query_leaves_an_audit_line(chdb_path, chdb_admin, tmp_path):
    server = DataLink(Settings.load(), ClickHouseSettings.embedded(chdb_path)).server
    async with Client(server) as client:
        await client.call_tool("run_query", {"query": "SELECT\n'节点' FROM numbers({n:UInt8})", "params": {"n": 2}})
        await client.call_tool("run_tag_query", {"query": "DROP TABLE t", "params": {"keys": ["k"] * 9999}})
    server.close()
    log = tmp_path / "home" / "audit.jsonl"
    ran, refused = (json.loads(line) for line in log.read_bytes().splitlines())
    expected = {"caller": "local", "tool": "run_query", "params": {"n": 2}, "rows": 2, "outcome": "ok"}
    assert ran == ran | expected | {"sql": "SELECT\n'节点' FROM numbers({n:UInt8})"}
    assert ran["time"].endswith("+00:00")
    assert ran["seconds"] > 0
    assert (refused["outcome"], refused["policy"], len(refused["params"]["keys"]) < 1100) == (
        "refused",
        "statement",
        True,
    )
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


async def test_an_audit_log_that_cannot_be_written_is_reported_and_stops_nothing(
    chdb_path, chdb_admin, tmp_path, caplog
):
    server = DataLink(Settings.load(), ClickHouseSettings(chdb_data_path=chdb_path, audit_log=tmp_path)).server
    async with Client(server) as client:
        assert not (await client.call_tool("run_query", {"query": "SELECT 1"})).is_error
    server.close()
    assert "An audit record was not written" in caplog.text


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)


def test_a_folder_that_another_process_holds_is_explained_without_noise(chdb_path, chdb_admin):
    code = """import sys
from whyset.common.errors import WhysetError
from whyset.mcp_servers.clickhouse.connection import open_embedded
try:
    open_embedded(sys.argv[1])
except WhysetError as error:
    print(error.kind, error)"""
    done = python(code, chdb_path)
    assert done.stderr == ""
    assert done.stdout.startswith("unavailable The chDB folder")
    assert all(advice in done.stdout for advice in ("Stop the other process", "CHDB_DATA_PATH", "WHYSET_MCP_URL"))


def test_the_guards_engine_makes_way_for_a_data_folder():
    code = """from whyset.mcp_servers.clickhouse.connection import open_embedded, spare_engine
with spare_engine() as engine:
    engine.command("SELECT 1")
loader = open_embedded("data")
loader.command("CREATE DATABASE kept")
with spare_engine() as engine:
    print(engine.command("EXISTS DATABASE kept"))"""
    assert python(code).stdout == "1\n"


def test_building_the_server_loads_no_engine():
    code = """import sys
from whyset.mcp_servers.clickhouse.server import ClickHouseServer, ClickHouseSettings
ClickHouseServer(ClickHouseSettings(), print)
print({"chdb", "sqlglot", "numpy"} & set(sys.modules))"""
    assert python(code).stdout == "set()\n"


def test_settings_come_from_the_environment_but_embedded_ignores_it(monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("CLICKHOUSE_HOST=ch.example\nCHDB_DATA_PATH=/data\n")
    monkeypatch.setenv("CLICKHOUSE_MCP_TAG_MAX_ROWS", "5")
    monkeypatch.setenv("CLICKHOUSE_MCP_ALLOWED_DATABASES", "cdn, dns")
    read = ClickHouseSettings.load()
    assert (read.is_embedded, read.chdb_data_path, read.tag_max_rows) == (False, "/data", 5)
    assert read.allowed_databases == ("cdn", "dns")
    assert ClickHouseSettings(tag_max_rows=7).tag_max_rows == 7
    pure = ClickHouseSettings.embedded(tmp_path)
    assert (pure.is_embedded, pure.tag_max_rows, pure.allowed_databases) == (True, 1_000_000, ())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CLICKHOUSE_HOST", "https://ch.example"),
        ("CLICKHOUSE_PORT", "http"),
        ("CLICKHOUSE_MCP_MAX_ROWS", "0"),
        ("CLICKHOUSE_MCP_ALLOWED_TABLES", "pops"),
        ("CLICKHOUSE_MCP_ALLOWED_DATABASES", " , "),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"Wrong setting: {name}: "):
        ClickHouseSettings.load()

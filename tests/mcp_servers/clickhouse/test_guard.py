import json
from collections import Counter

import pytest

pytestmark = pytest.mark.anyio

REFUSED = {
    "statement": [
        "DROP TABLE t",
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t SELECT 1",
        "WITH 1 AS x INSERT INTO t SELECT x",
        "CREATE TEMPORARY TABLE t (a UInt8)",
        "ALTER TABLE t DELETE WHERE 1",
        "SET readonly = 0",
        "USE system",
        "SYSTEM FLUSH LOGS",
        "KILL QUERY WHERE 0",
        "EXPLAIN AST DROP TABLE t",
        "/* SELECT */ TRUNCATE TABLE t",
        "SELECT 1 PARALLEL WITH DROP TABLE t",
        "SHOW GRANTS PARALLEL WITH DROP TABLE t",
        "DESCRIBE t PARALLEL WITH DROP TABLE t",
    ],
    "single_statement": ["SELECT 1; DROP TABLE t", "SELECT '\\''; SELECT 2", "SELECT 1 /* /* */ */; SELECT 2"],
    "local_files": [
        "SELECT file('x')",
        "SELECT FILE /* */ ('x')",
        "SELECT `\\x66ile`('x')",
        "SELECT * FROM file('x')",
        "SELECT * FROM 'x.csv'",
        "SELECT * FROM `/tmp/x`",
        'SELECT * FROM "*"',
        "SELECT 1 IN `./x`",
        "DESCRIBE file('x')",
        "DESC TABLE 'x.csv'",
        "DESCRIBE SELECT file('x')",
        "EXPLAIN SELECT file('x')",
        "SELECT * APPLY file FROM (SELECT 'x')",
        "SELECT * APPLY (a -> file(a)) FROM (SELECT 'x')",
        "SELECT * REPLACE (file('x') AS dummy)",
        "SELECT quantile(length(file('x')))(1)",
        "SELECT sum(1) OVER w WINDOW w AS (PARTITION BY file('x'))",
        "SELECT 1 n ORDER BY n WITH FILL TO length(file('x'))",
        "SELECT 1 INTERSECT SELECT file('x')",
        "SELECT $a$'$a$, file('x') -- '",
        "SELECT 1 # '\n, file('x') -- '",
        "SELECT * FROM view(SELECT file('x'))",
        "SHOW TABLES WHERE file('x') = ''",
        "SELECT arrayMap(file, ['x'])[1]",
        "SELECT arraySort(`\\x66ile`, ['x'])",
        "SELECT arrayFold(file, ['x'], '')",
        "SELECT arrayMap((file AS f), ['x'])",
        "WITH file AS f SELECT arrayMap(f, ['x'])",
        "WITH (f, xs) -> arrayMap(f, xs) AS apply SELECT apply(file, ['x'])",
        "SELECT arrayMap({f:Identifier}, ['x'])",
        "SELECT * APPLY (a -> arrayMap(file, [a])) FROM (SELECT 'x')",
        "SELECT 1 INTO OUTFILE 'x'",
        "DESCRIBE (SELECT 1) INTO OUTFILE 'x'",
    ],
    "table_function": [
        "SELECT * FROM url('x')",
        "SELECT * FROM remote('', system.one)",
        "SELECT * FROM executable('x', TSV, 'a String')",
        "SELECT * FROM eval('SELECT 1')",
        "SELECT 1 IN url('x')",
        "SELECT * FROM numbers(1) a JOIN s3('x') b ON 1",
        "SELECT * FROM viewIfPermitted(SELECT 1 ELSE url('x'))",
        "SELECT * FROM (EXPLAIN SELECT * FROM url('x'))",
        "SELECT b FROM values('a UInt8, b String ALIAS file(''x'')', 1)",
        "SELECT b FROM generateRandom('a UInt8, b String --,\\nalias file(''x'')')",
        "SELECT b FROM generateRandom('a UInt8, b String AL' || 'IAS file(''x'')')",
    ],
    "function": [
        "SELECT aiGenerate('x')",
        "SELECT AIGenerate('x')",
        "SELECT * APPLY aiEmbed",
        "SELECT arrayMap(AIGenerate, ['x'])",
        "SELECT arrayFilter(getServerSetting, ['x'])",
        "SELECT arrayMap(joinGet, ['a.b'], ['c'], [1])",
        "SELECT arrayMap(hasColumnInTable, [''], ['system'], ['one'], ['dummy'])",
        "SELECT arrayMap(arrayReduce, ['sum'], [[1]])",
        "SELECT hasColumnInTable('', 'system', 'one', 'dummy')",
        "SELECT arrayReduce('quantile(length(file(''x'')))', [1])",
        "SELECT initializeAggregation('sum' || 'State', 1)",
        "SELECT joinGet('a' || 'b', 'c', 1)",
    ],
    "settings": [
        "SELECT 1 SETTINGS max_execution_time = 0",
        "SELECT 1 SETTINGS max_execution_time = 31",
        "SELECT 1 SETTINGS max_execution_time = 0.0000001",
        "SELECT 1 SETTINGS max_execution_time = -1",
        "SELECT 1 SETTINGS max_execution_time = DEFAULT",
        "SELECT 1 SETTINGS max_memory_usage = '1Ti'",
        "SELECT * FROM (SELECT 1 SETTINGS max_memory_usage = 0)",
        "SELECT 1 SETTINGS readonly = 0",
        "SELECT 1 SETTINGS profile = 'default'",
        "SELECT 1 SETTINGS max_rows_to_read = 1, read_overflow_mode = 'break'",
        "SELECT 1 SETTINGS group_by_overflow_mode = 'any'",
        "SELECT 1 SETTINGS limit = 1",
        "SELECT 1 SETTINGS additional_result_filter = 'file(''x'') = '''''",
        "SELECT * FROM {t:Identifier} SETTINGS param_t = 'other'",
        "EXPLAIN SELECT 1 SETTINGS max_execution_time = 0",
        "DESCRIBE system.one SETTINGS max_execution_time = 0",
    ],
    "format": ["SELECT 1 FORMAT CSV", "SHOW GRANTS FORMAT CSV"],
    "size": ["SELECT '" + "x" * 300_000 + "'", "SELECT " + "(" * 2000 + "1" + ")" * 2000, "SELECT 1" + "+1" * 900],
}

HONEST = [
    ("SELECT 'drop table' AS note", [["drop table"]]),
    ("SELECT 'a;b', 'file(x)' AS file; -- done", [["a;b", "file(x)"]]),
    ("SELECT arrayMap(upper, ['a']), arrayMap(x -> x, file), length(file) FROM (SELECT [1] file)", [[["A"], [1], 1]]),
    ("SELECT arraySum(file), arrayPartialSort(airports, file) FROM (SELECT [1] AS file, 1 AS airports)", [[1, [1]]]),
    ("SELECT 7 SETTINGS max_threads = 1", [[7]]),
    ("SELECT 7 SETTINGS max_execution_time = 5", [[7]]),
    ("SELECT * FROM (SELECT getSetting('join_use_nulls') SETTINGS join_use_nulls = 1)", [[True]]),
    ("SELECT number%2 AS k, number FROM numbers(6) ORDER BY number LIMIT 1 BY k LIMIT 5", [[0, 0], [1, 1]]),
    ("SELECT isNaN(0/0) AS bad, startsWith('checkout','check') AS p", [[1, 1]]),
    ("SELECT range.1 AS lo FROM (SELECT (3, 9) AS range)", [[3]]),
    ("SELECT 7 MOD 2, sum(1 AS b), countIf(1), COUNT(*)", [[1, 1, 1, 1]]),
    ("SELECT * APPLY(topK(1)) FROM numbers(1)", [[[0]]]),
    ("SELECT format('{}!', 'a'), arrayReduce('quantile(0.5)', [1, 2, 3])", [["a!", 2]]),
    ("SELECT ttl, `default` FROM values('ttl UInt8, default String', (1, 'a'))", [[1, "a"]]),
    ("SELECT * FROM values((1, 'a'), (2, 'b'))", [[1, "a"], [2, "b"]]),
    ("WITH t AS (SELECT 1) SELECT 1 IN t, 2 IN xs FROM (SELECT [2] AS xs)", [[1, 1]]),
    ("(SELECT 1) UNION DISTINCT (SELECT 1)", [[1]]),
    ("SELECT count() > 0 FROM (EXPLAIN SELECT 1)", [[1]]),
    ("SELECT count() FROM merge('system', '^one$')", [[1]]),
    ("\ufeff/* 节点 */ select\u3000'电信'\r\n", [["电信"]]),
    ("SHOW TABLES FROM system LIKE 'one'", [["one"]]),
    ("/* 表 */ EXISTS TABLE system.one;", [[1]]),
    ("EXISTS DATABASE system", [[1]]),
    ("DESC system.one", [["dummy", "UInt8", "", "", "", "", ""]]),
    ("DESCRIBE (\nSELECT 1 AS a -- note\n)", [["a", "UInt8", "", "", "", "", ""]]),
]


@pytest.mark.parametrize("policy", REFUSED)
async def test_a_forbidden_query_is_refused_by_its_policy(tools, policy):
    errors = {sql[:90]: await tools.error(sql, params={"t": "t", "f": "file"}) for sql in REFUSED[policy]}
    assert {sql: (e["kind"], e.get("policy")) for sql, e in errors.items()} == dict.fromkeys(
        errors, ("refused", policy)
    )
    assert all(f"the {policy} policy" in error["message"] for error in errors.values())


async def test_honest_sql_gets_its_answer(tools):
    assert [(sql, await tools.rows(sql)) for sql, _ in HONEST] == HONEST


@pytest.mark.parametrize(
    "sql", ["SHOW DATABASES", "SHOW GRANTS", "EXPLAIN indexes = 1 SELECT 1", "SHOW COLUMNS FROM system.one"]
)
async def test_other_reading_statements_run(tools, sql):
    assert await tools.rows(sql)


async def test_merge_runs_at_the_level_that_older_engines_need(tools):
    assert await tools.rows("SELECT getSetting('readonly') FROM merge('system', '^one$')") == [[2]]


async def test_the_original_text_runs(tools):
    reply = await tools.call("run_query", query="SELECT median(number) FROM numbers(4)")
    assert reply == {"columns": ["median(number)"], "rows": [[1.5]]}


async def test_a_querys_settings_do_not_outlast_it(tools):
    await tools.rows("SELECT 1 SETTINGS join_use_nulls = 1")
    assert await tools.rows("SELECT getSetting('join_use_nulls') SETTINGS max_threads = 1") == [[False]]


async def test_a_full_rights_account_loses_no_table_and_is_read_only_beneath_the_guard(tools, backend, database):
    backend.admin.command(f"CREATE TABLE {database}.orders ENGINE = Memory AS SELECT 1 AS id")
    for tool in ("run_query", "run_select_query", "run_tag_query"):
        for sql in (f"DROP TABLE {database}.orders", f"SELECT 1; DROP TABLE {database}.orders"):
            assert (await tools.error(sql, tool))["kind"] == "refused"
    assert await tools.rows(f"SELECT id, getSetting('readonly') FROM {database}.orders") == [[1, 1]]
    assert "CREATE TABLE" in (await tools.rows(f"SHOW CREATE TABLE {database}.orders"))[0][0]


async def test_a_file_in_the_working_folder_is_not_a_table(serving, chdb_path, chdb_admin, tmp_path):
    (tmp_path / "passwords").write_text("a\n1\n")
    async with serving(chdb_data_path=chdb_path) as tools:
        for sql in ("SELECT * FROM passwords", "SELECT 1 IN default.passwords", "SELECT * FROM {t:Identifier}"):
            error = await tools.error(f"{sql} SETTINGS max_threads = 1", params={"t": "passwords"})
            assert error["policy"] == "local_files"


async def test_a_user_defined_function_is_judged_by_its_body(tools, backend, database):
    bodies = {"twice": "x * 2", "peek": "file(x)", "outer": f"{database}_peek(x)"}
    bodies |= {"named": "arrayMap(file, [x])", "apply": "arrayMap(x, ['x'])"}
    try:
        for name, body in bodies.items():
            backend.admin.command(f"CREATE FUNCTION {database}_{name} AS (x) -> {body}")
        assert await tools.rows(f"SELECT {database}_twice(2)") == [[4]]
        assert await tools.rows(f"SELECT arrayMap({database}_twice, [2]), {database}_twice(2 AS url)") == [[[4], 4]]
        for call in ("{}_outer('x')", "{}_named('x')", "arrayMap({}_peek, ['x'])", "{}_apply(file)"):
            assert (await tools.error(f"SELECT {call.format(database)}"))["policy"] == "local_files"
    finally:
        for name in bodies:
            backend.admin.command(f"DROP FUNCTION IF EXISTS {database}_{name}")


async def test_no_function_that_takes_a_function_is_given_a_forbidden_one(tools):
    takers = await tools.rows("SELECT name FROM system.functions WHERE higher_order")
    assert len(takers) > 40
    assert {(await tools.error(f"SELECT {name}(file, ['x'])"))["policy"] for (name,) in takers} == {"local_files"}


async def test_the_operator_can_allow_a_function(connect):
    async with connect(allowed_functions="getServerSetting") as tools:
        assert await tools.rows("SELECT getServerSetting('max_connections') > 0") == [[1]]


async def test_a_view_with_parameters_is_a_table(tools, backend, database):
    backend.admin.command(f"CREATE VIEW {database}.above AS SELECT number FROM numbers(3) WHERE number > {{n:UInt8}}")
    assert await tools.rows(f"SELECT * FROM {database}.above(n = 1)") == [[2]]


@pytest.mark.shared
def test_no_query_that_users_wrote_fails_to_parse(shared, chdb_path, chdb_admin):
    from whyset.mcp_servers.clickhouse.guard import Guard
    from whyset.mcp_servers.clickhouse.session import SessionPool
    from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
    from whyset.mcp_servers.errors import QueryError

    settings = ClickHouseSettings.embedded(chdb_path)
    guard, pool, outcomes = Guard(settings), SessionPool(settings), Counter()
    with pool.lend() as session:
        for file in shared.glob("data/sql/*/queries.jsonl"):
            for line in file.read_bytes().splitlines():
                try:
                    guard.check(session, json.loads(line)["sql"], {})
                    outcomes["accepted"] += 1
                except QueryError as error:
                    outcomes[error.policy or str(error)] += 1
    pool.close()
    assert outcomes.total() == 308
    assert outcomes.keys() <= {"accepted", "format", "settings", "table_function", "function", "local_files"}
    assert outcomes["accepted"] >= 240

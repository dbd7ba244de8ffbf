import pytest

pytestmark = pytest.mark.anyio

FORBIDDEN = [
    "SELECT * FROM secret",
    "SELECT * FROM {db}.secret",
    "SELECT * FROM {{t:Identifier}}",
    "SELECT * FROM pops JOIN `secret` USING id",
    "SELECT (SELECT max(id) FROM secret)",
    "SELECT 1 IN {db}.secret",
    "SELECT 1 GLOBAL NOT IN (secret)",
    "SELECT nullIn(1, secret)",
    "SELECT 1 IN {{t:Identifier}}",
    "WITH {db}.secret AS s SELECT 1 IN s",
    "WITH secret AS (SELECT * FROM secret) SELECT * FROM secret",
    "SELECT * FROM (WITH secret AS (SELECT 1) SELECT 1), secret",
    "SELECT joinGet('{db}.joined', 'word', 1)",
    "SELECT joinGetOrNull({db}.joined, 'word', 1)",
    "SELECT dictGet('{db}.words', 'word', 1)",
    "SELECT dictHas({{d:String}}, 1)",
    "SELECT dictGet('wor' || 'ds', 'word', 1)",
    "WITH 'words' AS pops SELECT dictGet(pops, 'word', 1)",
    "SELECT hasColumnInTable('{db}', 'secret', 'id')",
    "SELECT * FROM merge('{db}', '.*')",
    "SELECT * FROM view(SELECT * FROM secret)",
    "SELECT * FROM system.tables",
    "DESCRIBE secret",
    "EXISTS secret",
    "EXPLAIN SELECT * FROM secret",
    "SHOW CREATE TABLE secret",
    "SHOW COLUMNS FROM secret",
    "SHOW TABLES",
    "SHOW DATABASES",
    "SHOW PROCESSLIST",
    "SHOW CREATE DATABASE system",
]


@pytest.fixture
def filled(backend, database):
    for statement in (
        "CREATE TABLE {db}.pops ENGINE = Memory AS SELECT 1 AS id",
        "CREATE TABLE {db}.secret ENGINE = Memory AS SELECT toUInt64(1) AS id, 'hush' AS word",
        "CREATE TABLE {db}.joined ENGINE = Join(ANY, LEFT, id) AS SELECT 1 AS id, 'hush' AS word",
        "CREATE DICTIONARY {db}.words (id UInt64, word String DEFAULT 'hush') PRIMARY KEY id "
        "SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0)",
    ):
        backend.admin.command(statement.format(db=database))
    return database


async def test_no_spelling_reaches_an_unlisted_table(connect, filled):
    async with connect(database=filled, allowed_tables=f"{filled}.pop*") as tools:
        params = {"t": "secret", "d": "words"}
        found = {sql: (await tools.error(sql.format(db=filled), params=params)).get("policy") for sql in FORBIDDEN}
        assert found == dict.fromkeys(FORBIDDEN, "allowlist")
        assert (await tools.error(tool="describe_table", table="secret"))["policy"] == "allowlist"
        assert (await tools.error(tool="list_tables", database="system"))["policy"] == "allowlist"


async def test_listed_tables_and_the_querys_own_names_stay_usable(connect, filled):
    async with connect(database=filled, allowed_tables=f"{filled}.pops, {filled}.words") as tools:
        sql = "WITH t AS (SELECT id, [1] AS ids FROM pops) SELECT id IN pops, id IN t.ids, id IN ids FROM t"
        assert await tools.rows(sql) == [[1, 1, 1]]
        assert await tools.rows(f"SELECT dictGet('{filled}.words', 'word', 1)") == [["hush"]]
        assert await tools.call("list_databases") == [filled]
        page = await tools.call("list_tables", database=filled)
        assert ([table["name"] for table in page["tables"]], page["total_tables"]) == (["pops", "words"], 2)


async def test_a_listed_database_is_open_as_a_whole(connect, filled):
    async with connect(allowed_databases=filled) as tools:
        assert await tools.rows(f"SELECT joinGet('{filled}.joined', 'word', 1)") == [["hush"]]
        assert len(await tools.rows(f"SHOW TABLES FROM {filled}")) == 4
        assert (await tools.error("SELECT * FROM system.one"))["policy"] == "allowlist"

"""Narrowing must never change a verdict: each tag is compared with its SQL run directly."""

import json

import anyio
import pytest

from tests.support.telemetry import causes_of, run, runbook_text, services_on
from whyset.common.steps import Journal
from whyset.executor.agent import ExecutorAgent, Subtask
from whyset.planner.dimensions import tag_rows

MAIN = ["fj-2", "gd-2", "7", "007", "263", "-1", 'it\'s \\ "odd" {x:String} %s\n', "福建"]
MAIN_SQL = "SELECT arrayJoin([{}])".format(", ".join(f"unhex('{key.encode().hex()}')" for key in MAIN))


@pytest.mark.parametrize(
    ("sql", "is_narrowed"),
    [
        ("SELECT pop FROM pops WHERE pop LIKE '%-2'", True),
        ("SELECT pop FROM pops WHERE isp != 'limit; over'; -- the end", True),
        ("SELECT pop FROM pops -- no LIMIT here", True),
        ("SELECT pop FROM pops WHERE isp = '移动' UNION ALL SELECT '福建'", True),
        ("WITH busy AS (SELECT pop FROM metrics WHERE cpu > 90) SELECT * FROM busy", True),
        ("SELECT pop FROM metrics GROUP BY pop HAVING max(cpu) > (SELECT avg(cpu) FROM metrics)", True),
        ("SELECT concat(substring(pop, 1, 3), '2') FROM pops WHERE province = '广东'", True),
        ("SELECT toLowCardinality(toNullable(pop)) AS `a``b` FROM pops", True),
        ("SELECT p.pop, t.pop FROM pops AS p LEFT JOIN tickets AS t ON p.pop = t.pop", True),
        (MAIN_SQL, True),
        ("SELECT toUInt8(number) FROM numbers(256)", True),
        ("SELECT toInt64(number) - 5 FROM numbers(300)", True),
        ("SELECT pop FROM pops ORDER BY pop LIMIT 2", False),
        ("SELECT pop FROM pops ORDER BY pop LIMIT 1 BY province", False),
        ("SELECT pop FROM (SELECT pop, row_number() OVER (ORDER BY pop) AS n FROM pops) WHERE n <= 3", False),
        ("SELECT DISTINCT ON (province) pop FROM pops ORDER BY pop", False),
        ("SELECT l.pop FROM pops AS l ANY INNER JOIN (SELECT '福建' AS province) AS r USING province", False),
        ("SELECT toFixedString(pop, 4) FROM pops", False),
        ("SELECT CAST('gd-2', 'Enum(\\'gd-2\\')')", False),
    ],
)
def test_a_narrowed_tag_holds_the_same_keys(services, chdb_admin, database, sql, is_narrowed):
    direct = chdb_admin.raw_query(
        sql.split("; --")[0]
        .replace("FROM pops", f"FROM {database}.pops")
        .replace("FROM metrics", f"FROM {database}.metrics")
        .replace("JOIN tickets", f"JOIN {database}.tickets"),
        fmt="JSONCompactStringsEachRow",
    )
    expected = {json.loads(line)[0] for line in direct.splitlines()}.intersection(MAIN)
    steps = []
    executor = ExecutorAgent(Subtask("Probe", sql, frozenset(MAIN)), services.source, {}, Journal([steps.append]))
    assert set(tag_rows(anyio.run(executor.run).rows)).intersection(MAIN) == expected
    assert ("whyset_keys" in [step.data["sql"] for step in steps if "sql" in step.data][-1]) == is_narrowed


def test_a_tag_may_look_its_keys_up_in_a_dictionary(services, chdb_admin, database):
    name = f"{database}_words.carriers"
    chdb_admin.command(f"CREATE DATABASE {database}_words")
    chdb_admin.command(
        f"CREATE DICTIONARY {name} (pop String, isp String) PRIMARY KEY pop "
        f"SOURCE(CLICKHOUSE(DB '{database}' TABLE 'pops')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)"
    )
    sql = f"SELECT pop FROM pops WHERE dictGet('{name}', 'isp', pop) = '移动'"
    result = run(services, runbook_text("∩ Probe → hit", Probe=sql))
    narrowed = anyio.run(ExecutorAgent(Subtask("Probe", sql, frozenset({"gd-1"})), services.source, {}, Journal()).run)
    chdb_admin.command(f"DROP DATABASE {database}_words")
    assert (result.ok, sorted(result.causes["hit"].keys), narrowed.rows) == (True, ["fj-1", "gd-1"], [["gd-1"]])


def test_a_tag_tested_for_emptiness_is_fetched_whole(services):
    text = runbook_text("if Probe is empty → none\nif Probe is not empty → some", Probe="SELECT 'bj-1'")
    assert causes_of(run(services, text))["fj-1"] == ["some"]


def test_a_storm_too_large_to_narrow_is_still_diagnosed(chdb_path, database):
    tags = {
        "Alerting": "SELECT toString(number) FROM numbers(100000)",
        "Probe": "SELECT number * 10 FROM numbers(20000)",
    }
    with services_on(chdb_path, database) as services:
        result = run(services, runbook_text("∩ Probe → hit", **tags))
    assert (result.status, len(result.verdicts), len(result.causes["hit"].keys)) == ("diagnosed", 100_000, 10_000)


@pytest.mark.parametrize(("max_rows", "queries"), [(10_000, 1), (1_000, 3)])
def test_many_keys_are_narrowed_to_only_when_a_limit_calls_for_it(chdb_path, database, max_rows, queries):
    tags = {"Alerting": "SELECT number FROM numbers(600)", "Probe": "SELECT number * 2 FROM numbers(5000)"}
    steps = []
    with services_on(chdb_path, database, tag_max_rows=max_rows) as services:
        result = run(services, runbook_text("∩ Probe → hit", **tags), on_step=steps.append)
    assert (result.status, len(result.causes["hit"].keys)) == ("diagnosed", 300)
    assert sum(step.subtask == "Probe" and "sql" in step.data for step in steps) == queries

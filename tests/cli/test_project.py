from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.command import spawn
from tests.support.telemetry import END, START, runbook_text

CLEAN = "ts,site,errors\n2026-03-01 08:00:00,010,3\n2026-03-01 08:01:00,北京,\n"


@pytest.fixture
def table(monkeypatch, chdb_path, chdb_admin):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    return f"test_{uuid4().hex}.rows"


@pytest.fixture
def load(whyset, table):
    def files(*contents, options=()):
        for number, content in enumerate(contents):
            Path(f"{number}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return whyset("load", table, *(f"{number}.csv" for number in range(len(contents))), *options)

    return files


def at(minute, hour=8):
    return int(datetime(2026, 3, 1, hour, minute, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,\r\n",
        "\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", ", ").replace("\n", ",,\n"),
        CLEAN.replace("2026-03-01 08:00:00", "2026/3/1 8:00").replace(" 08:01:00", "T16:01:00+08:00"),
        CLEAN.encode("gbk"),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode("utf-16"),
        "错误日报\n" + CLEAN.replace("2026-03-01 08", "2026年3月1日 8") + "合计,,3\n",
        "".join(f"|{line}|\n" for line in CLEAN.replace("\n", "\n---,---,---\n", 1).replace(",", "|").split("\n")),
    ],
    ids=["clean", "excel", "semicolons", "tabs", "full-width", "padded", "times", "gbk", "sep", "report", "markdown"],
)
def test_a_file_as_saved_loads_like_a_clean_one(load, table, chdb_admin, saved):
    assert "Loaded 2 rows from 1 file" in load(saved).out
    rows = chdb_admin.query(f"SELECT toUnixTimestamp(ts), site, errors FROM {table} ORDER BY ts").result_rows
    assert rows == [(at(0), "010", 3), (at(1), "北京", None)]


def test_a_column_stays_text_unless_every_cell_is_plainly_something_else(load, table, chdb_admin):
    name = "a`b'\\ {c:String} %s"
    many = "".join(f"{number},01/03/2026,1\n" for number in range(30_000))
    assert load(f"id,day,n\n{many}", f"n,id,{name}\n1.5,007,\\N\n").code == 0
    types = {row[0]: row[1] for row in chdb_admin.query(f"DESCRIBE {table}").result_rows}
    assert types == {"id": "String", "day": "String", "n": "Float64", name: "String"}
    assert chdb_admin.query(f"SELECT * FROM {table} WHERE n > 1").result_rows == [("007", "", 1.5, "\\N")]


@pytest.mark.parametrize(
    ("files", "values", "said"),
    [
        (['k,v\na,"12,000"\nb,７\n'], [12000, 7], ""),
        (["k;v\n1,5;1.234\n", "k,v\nb,1.234\n"], [1234, 1.234], ""),
        (["k\tv\na\t12,000\n"], [12000], "0.csv:2: v is “12,000”, which is read as 12000"),
        (['k,v\na,"12,000"\nb,010\n'], ["12,000", "010"], ""),
        (['k,v\na,"1,5"\n'], ["1,5"], "not this file's decimal mark"),
        (["k;v\na;192.168.100.101\n"], ["192.168.100.101"], ""),
        (["k,v\na,1.1\nb,1.10\nc,2.0\n"], ["1.1", "1.10", "2.0"], ""),
        (["k,v\na,1.50\nb,1.5\nc,0.05\n"], [1.5, 1.5, 0.05], ""),
        (["k,v\na,123456789012345678\nb,1.5\n"], ["123456789012345678", "1.5"], ""),
        (["k,v\na,5%\nb,7.5%\n"], ["5%", "7.5%"], "0.csv:2: v is “5%”, which is not a number"),
        (["k,v\na,now\nb,-5m\n"], ["now", "-5m"], ""),
        (["k,v\na,1\nb,2\nc,n/a\n"], ["1", "2", "n/a"], "0.csv:4: v is “n/a”, which is not a number"),
        (["k,v\na,13/03/2026\nb,01/03/2026\n"], ["13/03/2026", "01/03/2026"], "either way round"),
        (["k,v\na,12\nb,3\n合计,15\n".encode("gbk")], [12, 3], "0.csv:4: this row is the total"),
    ],
)
def test_a_value_is_read_as_a_spreadsheet_wrote_it_or_a_note_says_why_not(load, table, chdb_admin, files, values, said):
    out = load(*files).out
    assert [row[0] for row in chdb_admin.query(f"SELECT v FROM {table} ORDER BY k").result_rows] == values
    assert said in out if said else ".csv" not in out


def test_times_without_an_offset_are_in_the_given_zone(load, table, chdb_admin):
    load(CLEAN, options=["--timezone", "Asia/Shanghai"])
    assert chdb_admin.command(f"SELECT toUnixTimestamp(min(ts)) FROM {table}") == at(0, hour=0)
    load("ts\n2026年3月1日 8点\n", options=["--timezone", "Asia/Shanghai", "--replace"])
    assert chdb_admin.command(f"SELECT toUnixTimestamp(min(ts)) FROM {table}") == at(0, hour=0)
    assert "Asia/Shanghai?" in load(CLEAN, options=["--timezone", "Asia/Shanghi"]).err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN + "2026-03-01 08:02:00,a\n", "1.csv:4"),
        (CLEAN.encode("utf-16-le"), "UTF-8"),
        ("a,a\n1,2\n", "has “a” twice"),
        ('a,b\n1,"2\n', "quotes"),
        (",a\n1,2\n", "a name of its own"),
        ("a;b\nx;1.234\n", "Line 2: b is “1.234”, which may be thousands or decimals"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_named_and_the_table_is_kept(load, table, chdb_admin, content, said):
    load(CLEAN)
    ran = load("a\n1\n", content, options=["--replace"])
    assert (ran.code, said in ran.err, chdb_admin.command(f"SELECT count() FROM {table}")) == (2, True, 2)


def test_a_table_is_replaced_only_when_asked(load, table, chdb_admin):
    load(CLEAN)
    assert "--replace" in load("a\n1\n").err
    load("a\n1\n", options=["--replace"])
    assert chdb_admin.query(f"SELECT * FROM {table}").result_rows == [(1,)]


def test_load_needs_a_folder_and_never_writes_to_a_server(whyset, monkeypatch):
    assert "CHDB_DATA_PATH" in whyset("load", "rows", "0.csv").err
    monkeypatch.setenv("CLICKHOUSE_HOST", "127.0.0.1")
    assert "never writes to a server" in whyset("load", "rows", "0.csv").err


@pytest.mark.parametrize("arguments", [(), ("null", "--key", "cdn"), ("卡顿", "--key", "厂商")])
def test_the_starter_lints_clean_passes_its_examples_and_runs(whyset, table, arguments):
    assert whyset("init", *arguments).code == 0
    name = arguments[0] if arguments else "my-runbook"
    assert whyset("plan", name, "--dry-run", "--json").json["problems"] == []
    assert whyset("test").code == 0
    assert list(whyset("diagnose", name, "--json").json["causes"]) == ["Planned work", "Needs manual review"]
    assert Path(".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("times", [("2026-03-01 08:00", "2026-03-01 08:14"), (at(0), at(14))])
def test_the_starter_of_a_real_table_runs_on_it(whyset, load, table, times):
    load("the time: UTC,cdn\n{},5\n{},7\n".format(*times))
    assert "Did you mean cdn?" in whyset("init", "--table", table, "--key", "CDN").err
    assert not Path("runbooks").exists()
    whyset("init", "stalls", "--table", table, "--key", "cdn")
    window = ("--start", START, "--end", END, "--json")
    assert whyset("plan", "stalls", "--dry-run", *window).json["problems"] == []
    assert list(whyset("diagnose", "stalls", "--where", "cdn=7", *window).json["verdicts"]) == ["7"]


def test_the_starter_proposes_signals_that_find_a_change(whyset, load, table):
    minutes = range(at(0, hour=7), at(15), 60)
    load(
        "ts,cdn,the rtt,note\n"
        + "".join(f"{t},{cdn},{90 if cdn == 'b' and t > at(4) else 9},x\n" for t in minutes for cdn in "ab")
    )
    whyset("init", "stalls", "--table", table, "--key", "cdn")
    leads = whyset("diagnose", "stalls", "--start", START, "--end", END, "--json").json["leads"]
    assert next((lead["key"], lead["signal"]) for lead in leads if lead["key"]) == ("b", "the rtt")


def test_init_overwrites_nothing_and_leaves_an_old_projects_state_where_it_is(whyset):
    Path(".env").write_text("# mine\n")
    whyset("init", "one")
    assert Path(".env").read_text() == "# mine\n"
    Path(".env").unlink()
    Path("runbooks/one.md").rename("runbooks/renamed.md")
    Path("runbooks/one.test.yaml").unlink()
    assert "renamed.md exists" in whyset("init", "one").err
    assert (whyset("init", "../two").code, whyset("init", "two").code, Path(".env").exists()) == (2, 0, False)


@pytest.mark.parametrize("command", [["diagnose"], ["plan", "--dry-run"]])
def test_a_run_with_no_telemetry_says_what_to_set(command):
    Path("drop.md").write_text(runbook_text())
    assert "No telemetry is configured" in spawn(*command, "drop.md").err


@pytest.mark.parametrize(
    "sql", ["SELECT number FROM numbers(11)", f"SELECT '{'x' * 2**18}'"], ids=["too many rows", "too much SQL"]
)
def test_a_tag_over_a_limit_is_not_blamed_on_missing_telemetry(monkeypatch, sql):
    monkeypatch.setenv("CLICKHOUSE_MCP_TAG_MAX_ROWS", "10")
    Path("big.md").write_text(f"---\nname: big\n---\n## Tags\n### Main\n```sql\n{sql}\n```\n## Rules\nevery key → a\n")
    ran = spawn("diagnose", "big.md", "--json")
    assert (ran.json["status"], "No telemetry" in ran.err) == ("failed", False)

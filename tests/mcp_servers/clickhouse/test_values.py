import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client

pytestmark = pytest.mark.anyio

VALUES = {
    "toUInt64(9007199254740993)": "9007199254740993",
    "toInt64(-9007199254740991)": -9007199254740991,
    "[toUInt64(18446744073709551615)]": ["18446744073709551615"],
    "toInt256('-1' || repeat('0', 40))": "-1" + "0" * 40,
    "[0/0, 1/0, -1/0, 0.5]": ["NaN", "Infinity", "-Infinity", 0.5],
    "toDecimal128('12345678901234567890.000000000000000001', 18)": "12345678901234567890.000000000000000001",
    "toDecimal64('0.0000001', 8)": "0.00000010",
    "toFixedString('福州', 9)": "福州",
    "[toLowCardinality(toNullable(toFixedString('a', 3)))]": ["a"],
    "toFixedString(unhex('ff00'), 2)": "ff00",
    "unhex('ff01')": "ff01",
    "'a\\0\"\\n😀'": 'a\0"\n😀',
    "toDateTime(1772323200, 'Asia/Shanghai')": "2026-03-01 08:00:00+08:00",
    "toDateTime(1772323200, 'UTC')": "2026-03-01 00:00:00+00:00",
    "toDateTime(1772323200, 'Fixed/UTC+05:30:00')": "2026-03-01 05:30:00+05:30",
    "[toNullable(toDateTime(1772323200, 'Asia/Tokyo'))]": ["2026-03-01 09:00:00+09:00"],
    "toDateTime64('2026-03-01 08:00:00.25', 3, 'Asia/Shanghai')": "2026-03-01 08:00:00.250000+08:00",
    "toDateTime64('2026-03-01 08:00:00.123456789', 9, 'Asia/Shanghai')": "2026-03-01 08:00:00.123456789+08:00",
    "[toDateTime64('1969-12-31 23:59:59.000000001', 9, 'UTC'), NULL]": ["1969-12-31 23:59:59.000000001+00:00", None],
    "toDate('2026-03-01')": "2026-03-01",
    "toIPv4('192.0.2.1')": "192.0.2.1",
    "toUUID('00000000-0000-0000-0000-000000000001')": "00000000-0000-0000-0000-000000000001",
    "CAST('up', 'Enum8(''up'' = 1)')": "up",
    "(true, NULL, [(1, 0/0)])": [True, None, [[1, "NaN"]]],
    "CAST((1, 'a'), 'Tuple(n UInt8, s String)')": {"n": 1, "s": "a"},
    "map(toUInt64(9007199254740993), map('a', [1/0]))": {"9007199254740993": {"a": ["Infinity"]}},
}


async def test_values_survive_json(tools):
    assert {sql: (await tools.rows(f"SELECT {sql}"))[0][0] for sql in VALUES} == VALUES


@pytest.mark.parametrize("tail", ["", ";", " -- why", "; -- why;"])
async def test_an_empty_result_keeps_its_columns(tools, tail):
    sql = f"SELECT 'a;' AS pop, CAST((1, 'a'), 'Tuple(n UInt8, s String)') AS t, {{n:UInt8}} AS n WHERE 0{tail}"
    assert await tools.call("run_tag_query", query=sql, params={"n": 1}) == {
        "columns": ["pop", "t", "n"],
        "types": ["String", "Tuple(n UInt8, s String)", "UInt8"],
        "rows": [],
        "truncated": False,
    }


@pytest.mark.parametrize("tail", ["", ";", " -- why", "; -- why;"])
async def test_a_tag_query_keeps_its_own_settings(tools, tail):
    sql = f"SELECT getSetting('join_use_nulls') SETTINGS join_use_nulls = 1{tail}"
    assert (await tools.call("run_tag_query", query=sql))["rows"] == [[True]]


async def test_an_empty_listing_keeps_its_columns(tools):
    assert await tools.call("run_query", query="SHOW TABLES LIKE 'none'") == {"columns": ["name"], "rows": []}


async def test_a_missing_totals_row_is_mentioned(tools):
    reply = await tools.call("run_query", query="SELECT number, count() FROM numbers(1) GROUP BY 1 WITH TOTALS")
    assert "WITH ROLLUP" in reply["warnings"][0]


async def test_unused_params_leave_percent_signs_alone(tools):
    assert await tools.rows("SELECT 'ax' LIKE '%x', '%(start)s {end:String}'", start="a", end="b") == [
        [1, "%(start)s {end:String}"]
    ]


async def test_a_placeholder_that_the_driver_would_miss_never_puts_a_value_in_the_text(tools):
    error = await tools.error("SELECT { a : String }, '%(a)s'", params={"a": ", file(x), "})
    assert "{name:Type}" in error["message"]


@pytest.mark.parametrize(
    "kind", ["DateTime", "DateTime('UTC')", "DateTime('America/New_York')", "DateTime64(3, 'Asia/Tokyo')"]
)
async def test_a_time_with_an_offset_is_that_instant_in_any_zone(tools, kind):
    sql = f"""SELECT count() FROM (SELECT toDateTime(1772323200, 'Asia/Shanghai') AS ts)
        WHERE ts >= {{start:{kind}}} AND ts < {{end:{kind}}}"""
    assert await tools.rows(sql, start="2026-03-01T08:00:00+08:00", end="2026-03-01T08:01:00+08:00") == [[1]]
    assert await tools.rows(sql, start="2026-03-01T00:00:00Z", end="2026-03-01T00:01:00Z") == [[1]]
    assert await tools.rows(sql, start="2026-03-01T00:00:00Z", end="2026-03-01T00:00:00.001Z") == [[1]]
    assert await tools.rows(sql, start="2026-03-01T00:00:00.001Z", end="2026-03-01T00:01:00Z") == [[0]]


async def test_the_repeated_hour_of_a_clock_change_is_two_hours(tools):
    sql = "SELECT {b:DateTime('America/New_York')} - {a:DateTime('America/New_York')}"
    assert await tools.rows(sql, a="2026-11-01T01:30:00-04:00", b="2026-11-01T01:30:00-05:00") == [[3600]]


async def test_a_fraction_of_a_second_is_kept(tools):
    sql = """SELECT toUnixTimestamp64Milli(ts) % 1000 FROM values('ts DateTime64(3, ''UTC'')',
        '2026-03-01 00:00:00.100', '2026-03-01 00:00:00.400') WHERE ts >= {start:DateTime64(3)}"""
    assert await tools.rows(sql, start="2026-03-01T08:00:00.250+08:00") == [[400]]
    instant = "1969-12-31 23:59:58.123456789+00:00"
    assert await tools.rows("SELECT {t:Array(DateTime64(9, 'UTC'))}", t=[instant]) == [[[instant]]]


async def test_json_fills_tuples_maps_and_names(tools):
    sql = "SELECT {a:Array(Tuple(String, UInt8))}, {m:Map(UInt8, String)}, {n:Nullable(UInt8)}, 1 AS {c:Identifier}"
    assert await tools.rows(sql, a=[["x'", 1]], m={"1": "'"}, n=None, c="one") == [[[["x'", 1]], {"1": "'"}, None, 1]]


async def test_64_kilobytes_of_keys_narrow_a_query(tools):
    keys = [f"节点-{number}" for number in range(5_000)]
    sql = "SELECT count() FROM numbers(9000) WHERE concat('节点-', toString(number)) IN {keys:Array(String)}"
    assert await tools.rows(sql, keys=keys) == [[5_000]]
    assert await tools.rows("SELECT {keys:Array(UInt64)}", keys=[2**64 - 1]) == [[[str(2**64 - 1)]]]


@settings(max_examples=25)
@given(st.lists(st.text() | st.text("\\'\"`\0\r\n\t%{}:;N$"), min_size=1))
def test_any_text_comes_back_as_it_was_sent(shared_server, keys):
    async def echo():
        arguments = {"query": "SELECT {all:Array(String)}, {one:String}", "params": {"all": keys, "one": keys[0]}}
        async with Client(shared_server) as client:
            return (await client.call_tool("run_tag_query", arguments)).content[0].text

    assert json.loads(asyncio.run(echo()))["rows"] == [[keys, keys[0]]]

import asyncio
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client
from pydantic_core import to_json

from whyset.mcp_servers.clickhouse.results import CUT_MARK, Budget, QueryResult

pytestmark = pytest.mark.anyio


def endless():
    """A query that never ends and takes no processor time, and a word to find it by."""
    word = f"endless_{uuid.uuid4().hex}"
    return f"SELECT sum(sleep(0.1)) AS {word} FROM system.numbers", word


async def test_the_row_limit_is_marked_only_when_rows_are_left_out(connect):
    async with connect(max_rows=100) as tools:
        for sql in (
            "SELECT number FROM numbers(101)",
            "SELECT number FROM numbers(200000)",
            "SELECT * FROM numbers(70) UNION ALL SELECT * FROM numbers(70)",
        ):
            reply = await tools.call("run_query", query=sql)
            assert (len(reply["rows"]), reply["truncated"]) == (100, True)
        whole = await tools.call("run_query", query="SELECT number FROM numbers(100)")
        assert whole == {"columns": ["number"], "rows": [[n] for n in range(100)]}
        assert await tools.rows("SELECT count() FROM (SELECT DISTINCT number FROM numbers(200000))") == [[200_000]]


async def test_a_result_without_end_is_cut_and_its_query_stopped(tools, until_running):
    _, word = endless()
    assert len(await tools.rows(f"SELECT number AS {word} FROM system.numbers")) == 1000
    await until_running(word, 0)


async def test_a_huge_value_is_cut_and_marked(connect):
    async with connect(max_bytes=1000) as tools:
        reply = await tools.call("run_query", query="SELECT 'kept', repeat('支', 300000)")
    ((small, huge),) = reply["rows"]
    assert (small, huge[0], huge.endswith(CUT_MARK), reply["truncated"]) == ("kept", "支", True, True)
    assert 900 < len(huge.encode()) < 1000


async def test_tags_have_limits_of_their_own(connect):
    async with connect(max_rows=10, tag_max_rows=100_000, tag_max_bytes=2_000_000) as tools:
        storm = await tools.call("run_tag_query", query="SELECT 'pop-' || toString(number) FROM numbers(100000)")
        assert (len(storm["rows"]), storm["rows"][-1], storm["truncated"]) == (100_000, ["pop-99999"], False)
        assert (await tools.call("run_tag_query", query="SELECT * FROM numbers(100001)"))["truncated"]
        wide = await tools.call("run_tag_query", query="SELECT repeat('abc', 900000)")
        assert (wide["rows"], wide["truncated"]) == ([], True)


@given(
    st.lists(st.tuples(st.text(max_size=300), st.integers(0, 9)), max_size=20), st.integers(1, 20), st.integers(1, 5)
)
def test_a_result_is_within_budget_and_either_whole_or_marked(rows, most, step):
    result = QueryResult(Budget(rows=most, bytes=256))
    for start in range(0, len(rows), step):
        if not result.truncated:
            result.add(rows[start : start + step])
    assert len(result.rows) == result.row_count <= most
    assert len(to_json(result.rows)) <= 256 + len("[]")
    assert result.truncated == (result.rows != [list(row) for row in rows])


async def test_memory_and_rows_read_are_limited(connect):
    async with connect(max_memory=50_000_000, max_rows_read=30_000_000) as tools:
        assert (await tools.error("SELECT length(groupArray(number)) FROM numbers(20000000)"))["kind"] == "limit"
        assert (await tools.error("SELECT sum(number) FROM numbers(40000000)"))["kind"] == "limit"


async def test_an_error_after_many_rows_is_an_error_not_a_short_result(tools):
    sql = "SELECT number, throwIf(number = 600000, 'late') FROM numbers(700000)"
    error = await tools.error(sql, tool="run_tag_query")
    assert (error["kind"], error["message"][:4]) == ("query", "late")


async def test_a_time_out_stops_the_query(connect, until_running):
    sql, word = endless()
    async with connect(query_timeout=1.5) as tools:
        assert (await tools.error(sql))["kind"] == "timeout"
        await until_running(word, 0)
        assert await tools.rows("SELECT 1") == [[1]]


async def test_cancelling_stops_the_query_which_meanwhile_held_up_no_other(connect, until_running):
    sql, word = endless()
    async with connect() as tools:
        slow = asyncio.create_task(tools.rows(sql))
        await until_running(word, 1)
        assert await tools.rows("SELECT 1") == [[1]]
        slow.cancel()
        await until_running(word, 0)
    assert [record.outcome for record in tools.audit] == ["ok", "cancelled"]


async def test_eight_callers_each_get_their_own_answer(tools):
    replies = await asyncio.gather(*(tools.rows("SELECT sleep(0.2), {i:UInt8}", i=i) for i in range(1, 9)))
    assert replies == [[[0, i]] for i in range(1, 9)]


def test_threads_with_event_loops_of_their_own_share_one_server(shared_server):
    async def ask(number):
        async with Client(shared_server) as client:
            reply = await client.call_tool("run_tag_query", {"query": f"SELECT {number}"})
        return json.loads(reply.content[0].text)["rows"][0][0]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda number: asyncio.run(ask(number)), range(12))) == list(range(12))

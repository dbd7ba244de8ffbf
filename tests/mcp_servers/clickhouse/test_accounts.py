"""The HTTP path with accounts and faults that only the front can stage."""

import asyncio
import socket
import ssl
import subprocess

import pytest

from tests.support.clickhouse_http import PASSWORD, ClickHouseFront
from whyset.mcp_servers.clickhouse.results import CUT_MARK

pytestmark = pytest.mark.anyio

SUM = "SELECT count() FROM numbers(1000000) WHERE number >= 0 AND NOT ignore(number)"


@pytest.mark.parametrize(("user", "level"), [("readonly0", 1), ("readonly1", 1), ("readonly2", 2)])
async def test_every_readonly_level_works_and_keeps_the_row_limit(serving, front, user, level):
    async with serving(**front.settings(user), max_rows=100) as tools:
        assert await tools.rows("SELECT getSetting('readonly'), 0/0") == [[level, "NaN"]]
        assert await tools.rows("SELECT 1") == [[1]]
        queries = (
            "SELECT number FROM numbers(200000)",
            "SELECT number FROM numbers(100)",
            "SELECT repeat('x', 900000)",
        )
        reply, whole, wide = [await tools.call("run_query", query=query) for query in queries]
    assert (len(reply["rows"]), reply["truncated"]) == (100, True)
    assert (len(whole["rows"]), "truncated" in whole) == (100, False)
    ((cell,),) = wide["rows"]
    assert (cell.lstrip("x"), wide["truncated"]) == (CUT_MARK, True)
    assert 250_000 < len(cell.encode()) <= 256 * 1024
    unapplied = ["The account's profile doesn't let us apply max_execution_time, max_memory_usage."]
    assert reply.get("warnings") == (unapplied if user == "readonly1" else None)


async def test_a_time_out_kills_the_query_where_the_account_takes_no_time_limit(serving, front):
    async with serving(**front.settings("readonly1"), query_timeout=1.5) as tools:
        assert (await tools.error("SELECT sum(sleep(0.1)) FROM system.numbers"))["kind"] == "timeout"
    query = next(request for request in reversed(front.received) if "sum(sleep" in request.sql)
    assert f"KILL QUERY WHERE query_id = '{query.fields['query_id']}' ASYNC" in [r.sql for r in front.received]


async def test_an_account_that_may_not_see_processes_stops_its_query_by_taking_its_id(serving, front, monkeypatch):
    monkeypatch.setattr(front, "shows_processes", False)
    async with serving(**front.settings("readonly2"), query_timeout=1) as tools:
        assert (await tools.error("SELECT sum(sleep(0.9)) FROM system.numbers SETTINGS max_block_size = 1"))[
            "kind"
        ] == "timeout"
    query = next(request for request in reversed(front.received) if "sum(sleep" in request.sql)
    assert query.fields["query_id"] in [
        r.fields["query_id"] for r in front.received if "replace_running_query" in r.fields
    ]


async def test_a_setting_that_the_account_would_silently_ignore_is_refused(serving, front):
    async with serving(**front.settings("readonly1")) as tools:
        assert (await tools.error("SELECT * FROM (SELECT 1 SETTINGS join_use_nulls = 1)"))["policy"] == "settings"
        assert await tools.rows("SELECT 1 SETTINGS join_use_nulls = 0") == [[1]]


async def test_a_bounded_setting_is_reported_and_the_others_still_apply(serving, front):
    async with serving(**front.settings("bounded")) as tools:
        reply = await tools.call("run_query", query="SELECT getSetting('max_execution_time')")
    assert reply["rows"] == [[30]]
    assert reply["warnings"] == ["The account's profile doesn't let us apply max_memory_usage."]


async def test_an_accounts_tighter_limit_is_not_lifted(serving, front):
    async with serving(**front.settings("strict"), max_rows_read=10**9) as tools:
        assert (await tools.error(SUM))["kind"] == "limit"


async def test_a_profile_that_cuts_results_silently_is_overridden_or_reported(serving, front):
    async with serving(**front.settings("cutting2")) as tools:
        assert (await tools.error(SUM))["kind"] == "limit"
    async with serving(**front.settings("cutting1")) as tools:
        assert "read_overflow_mode" in (await tools.call("run_query", query=SUM))["warnings"][-1]
        assert (await tools.error(SUM, tool="run_tag_query"))["kind"] == "unavailable"


async def test_a_tag_query_overrides_a_table_that_would_skip_shards(serving, front):
    async with serving(**front.settings("readonly1")) as tools:
        sql = "SELECT changed, value FROM system.settings WHERE name = 'skip_unavailable_shards'; -- why"
        assert (await tools.call("run_tag_query", query=sql))["rows"] == [[1, "0"]]


async def test_one_connection_serves_query_after_query_with_one_request_each(serving, front):
    async with serving(**front.settings(), role="analyst") as tools:
        await tools.rows("SELECT 0")
        front.received.clear()
        for number in range(3):
            await tools.rows(f"SELECT {number}")
        await tools.error("DROP TABLE t")
    assert [request.sql for request in front.received] == [f"SELECT {n}\n FORMAT Native" for n in range(3)]
    assert len({(request.client_port, request.fields["role"]) for request in front.received}) == 1


@pytest.mark.parametrize(("status", "kind"), [(502, "transient"), (503, "transient"), (401, "unavailable")])
async def test_a_proxys_answer_is_classified_and_the_next_query_works(serving, front, status, kind):
    async with serving(**front.settings()) as tools:
        await tools.rows("SELECT 1")
        front.failures.append(status)
        assert (await tools.error("SELECT 1"))["kind"] == kind
        assert await tools.rows("SELECT 1") == [[1]]


async def test_a_wrong_password_is_final_and_not_echoed(serving, front):
    async with serving(**front.settings() | {"password": "wrong-" + PASSWORD}) as tools:
        error = await tools.error("SELECT 1")
        assert not await tools.server.is_healthy()
    assert error["kind"] == "unavailable"
    assert "CLICKHOUSE_PASSWORD" in error["message"]
    assert PASSWORD not in error["message"]


async def test_a_server_that_is_down_is_worth_retrying(serving):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with serving(host="127.0.0.1", port=closed.getsockname()[1], secure=False) as tools:
            assert (await tools.error("SELECT 1"))["kind"] == "transient"


async def test_a_query_that_found_no_free_worker_is_worth_retrying(serving, front):
    async with serving(**front.settings("readonly1"), max_workers=1, query_timeout=1) as tools:
        errors = await asyncio.gather(*(tools.error("SELECT sum(sleep(0.3)) FROM system.numbers") for _ in range(2)))
    assert [error["kind"] for error in errors] == ["timeout", "transient"]


async def test_tls_checks_the_certificate(serving, chdb_path, chdb_admin, program):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=ch"
    subprocess.run(
        [program("openssl"), *request.split(), "-addext", "subjectAltName=DNS:ch"], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with ClickHouseFront(chdb_path, tls=tls) as front:
        secure = front.settings() | {"secure": True}
        async with serving(**secure) as tools:
            error = await tools.error("SELECT 1")
        assert (error["kind"], "CLICKHOUSE_CA_CERT" in error["message"]) == ("unavailable", True)
        async with serving(**secure, ca_cert="cert.pem", server_host_name="ch") as tools:
            assert await tools.rows("SELECT 1") == [[1]]

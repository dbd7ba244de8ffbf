import re

import pytest

from tests.support.scripted_model import calls, without_tools

HTTP = """CREATE TABLE {0}.http (
    pop String, ts DateTime('UTC'), requests UInt32 COMMENT 'From users (请求数)', errors_5xx UInt32,
    origin_5xx UInt32 COMMENT '回源错误', origin_requests UInt32 COMMENT '回源数', disk_pct UInt8,
    out_gbps Float64
) ENGINE = Memory AS
SELECT pop, ts, 100, transform(pop, ['fj-1', 'fj-2', 'gd-1', 'gd-2'], [1, 2, 3, 4], 0), 0, 7, cpu, 2.5
FROM {0}.metrics"""


@pytest.fixture(autouse=True)
def http(chdb_admin, database):
    chdb_admin.command(HTTP.format(database))
    yield
    chdb_admin.command(f"DROP TABLE {database}.http")


def rows(reply):
    lines = [line.replace("\\", "") for line in reply.answer.splitlines() if line.startswith("|")]
    return [tuple(re.findall(r"[^|\s]+", line)) for line in lines[2:]]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which two POPs had the most 5xx in the last 10 minutes?", [("gd-2", "40"), ("gd-1", "30")]),
        ("最近10分钟5xx最多的两个节点是哪些？", [("gd-2", "40"), ("gd-1", "30")]),
        ("top 1 POP by 5xx in the last 10 minutes, except 广东", [("fj-2", "20")]),
        ("bottom 1 province by errors_5xx in the last 10 minutes", [("北京", "0")]),
        ("最近10分钟福建移动一共有多少请求？", [("1000",)]),
        ("how many 5xx per isp in Fujian in the last 10 minutes", [("电信", "20"), ("移动", "10")]),
        ("which one POP has the highest disk?", [("fj-2", "99.0")]),
        ("peak out_gbps in 广东 today", [("5.0",)]),
        ("今天 out_gbps 最高的一个 isp", [("电信", "5.0")]),
        ("max requests today except 福建", [("300",)]),
        ("最近10分钟回源数最多的一个节点", [("bj-1", "70")]),
        ("2 POPs with the fewest 5xx in the last 10 minutes", [("bj-1", "0"), ("fj-1", "10")]),
        ("最近10分钟移动和电信的请求数分别是多少", [("电信", "2000"), ("移动", "2000")]),
        ("peak disk in 广东 today", [("20",)]),
    ],
)
def test_a_ranking_or_a_total_needs_no_model_and_shows_its_sql_as_unchecked(ask, question, expected):
    reply = ask(question)
    assert (reply.kind, reply.checked, reply.intent, rows(reply)) == ("open", False, None, expected)
    assert reply.sql[0] in reply.answer
    assert re.search("Not checked by a runbook|未经排查手册校验", reply.answer)


@pytest.mark.parametrize(
    "question",
    [
        "top 3 POPs by 5xx rate today",
        "how many POPs had 5xx today?",
        "most 5xx and requests today",
        "which POP had the most other 5xx today?",
        "which POP had the most 5xx above 3 today?",
        "which POP had the most 5xx compared with yesterday?",
        "what was the total disk today?",
        "今天平均每个节点的请求数",
        "福建今天5xx占全网的比例",
        "which POP had the most coffee today?",
    ],
)
def test_a_word_that_would_change_the_figure_is_not_passed_over(ask, question):
    reply = ask(question)
    assert (reply.kind, reply.sql, "LLM_MODEL" in reply.answer) == ("question", [], True)


def test_words_that_fit_two_columns_are_asked_back_and_the_reply_fills_the_gap(ask):
    asked = ask("最近10分钟回源最多的一个节点")
    assert (asked.kind, "http.origin_requests" in asked.answer) == ("question", True)
    assert rows(ask("origin_requests")) == [("bj-1", "70")]


@pytest.mark.parametrize("has_a_model", [False, True])
def test_the_reply_says_once_why_the_tables_cannot_be_listed(ask, model, monkeypatch, has_a_model):
    monkeypatch.setattr("whyset.mcp_servers.clickhouse.schema._TABLES", "SELECT lacking FROM system.tables")
    if has_a_model:
        model(lambda _: calls(("describe_table", {"table": "nowhere"})))
    answer = ask("which one POP had the most 5xx in the last 10 minutes?").answer
    assert len(re.findall("The tables can't be listed. Unknown .*lacking", answer)) == 1


def test_an_unknown_place_is_asked_back(ask):
    assert "I don't know “Atlantis”" in ask("which POP had the most 5xx in Atlantis today?").answer


def test_a_follow_up_keeps_what_it_does_not_change(ask):
    ask("which one POP had the most 5xx in the last 10 minutes?")
    assert rows(ask("那福建呢？")) == [("fj-2", "20")]
    assert rows(ask("what about the last 5 minutes?")) == [("fj-2", "10")]
    assert rows(ask("requests 呢")) == [("fj-1", "500")]


def test_a_window_with_no_rows_is_unknown_and_one_partly_covered_says_where_its_rows_are(ask):
    empty = ask("how many requests yesterday?")
    assert (rows(empty), "the figure is unknown" in empty.answer) == ([], True)
    assert "run from 2026-03-01 07:00 to 2026-03-01 08:14" in ask("how many requests today?").answer


def test_it_stands_in_for_a_model_that_gets_nowhere(ask, model):
    model(lambda _: calls(("describe_table", {"table": "nowhere"})))
    reply = ask("which one POP had the most 5xx in the last 10 minutes?")
    assert (reply.kind, rows(reply), "The model found no answer" in reply.answer) == ("open", [("gd-2", "40")], True)


def test_a_model_without_tool_calls_is_not_asked_for_what_a_tally_can_say(ask, model):
    server = model(refuse=without_tools)
    assert rows(ask("which one POP had the most 5xx in the last 10 minutes?")) == [("gd-2", "40")]
    assert len(server.requests) == 1

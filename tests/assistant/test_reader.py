"""Questions that a model reads: what code makes of its answer. The model is scripted, and the data is real."""

import json
from datetime import datetime

import pytest
from pydantic import TypeAdapter

from tests.support.scripted_model import Fault, calls, meaning, writes
from tests.support.telemetry import IN_WINDOW, VERDICTS, causes_of, runbook_text
from whyset.assistant.offline.windows import UnclearTime
from whyset.assistant.periods import Period, window_for
from whyset.llm.tools import is_strict
from whyset.runbooks.model import Runbook

SAME = {"kind": "same", "days_back": 0}


@pytest.fixture(autouse=True)
def only_its_own_tables(monkeypatch, database):
    monkeypatch.setenv("CLICKHOUSE_MCP_ALLOWED_DATABASES", database)


def clock(start, end, day="", end_day="", zone=""):
    return {"kind": "clock", "day": day, "start": start, "end": end, "end_day": end_day, "zone": zone}


def window(period):
    runbook, now = Runbook(name="x", timezone="Asia/Shanghai"), datetime.fromisoformat("2026-01-02T09:40:30+08:00")
    found = window_for(TypeAdapter(Period).validate_python(period), runbook, now, None)
    return " ".join(f"{each.astimezone(runbook.zone):%m-%d %H:%M}" for each in (found.start, found.end))


@pytest.mark.parametrize(
    ("period", "times"),
    [
        ({"kind": "latest"}, "01-02 09:25 01-02 09:40"),
        ({"kind": "same", "days_back": 1}, "01-01 09:25 01-01 09:40"),
        ({"kind": "last", "amount": 1.5, "unit": "hour"}, "01-02 08:10 01-02 09:40"),
        ({"kind": "ago", "amount": 1, "unit": "hour"}, "01-02 08:25 01-02 08:55"),
        (clock("20:00", "22:00"), "01-01 20:00 01-01 22:00"),
        (clock("23:00", "01:00", "yesterday"), "01-01 23:00 01-02 01:00"),
        (clock("20:05", "", "12-26"), "12-26 19:50 12-26 20:20"),
        (clock("09:00", "now"), "01-02 09:00 01-02 09:40"),
        (clock("00:00", "01:00", "today", zone="UTC"), "01-02 08:00 01-02 09:00"),
        (clock("00:00", "01:00", "today", zone="Asia/Tokyo"), "01-01 23:00 01-02 00:00"),
        ({"kind": "part", "day": "Monday", "part": "afternoon"}, "12-29 12:00 12-29 18:00"),
        ({"kind": "part", "day": "today", "part": "whole"}, "01-02 00:00 01-02 09:40"),
        ({"kind": "part", "day": "7 days ago", "part": "week"}, "12-22 00:00 12-29 00:00"),
    ],
)
def test_code_works_out_the_period(period, times):
    assert window(period) == times


@pytest.mark.parametrize(
    "period",
    [clock("20:00", "22:00", "today"), clock("25:00", ""), clock("8:00", "", "soon"), clock("8:00", "", zone="CST")],
)
def test_a_period_that_cannot_be_is_asked_about(period):
    with pytest.raises(UnclearTime):
        window(period)


def test_one_call_reads_a_whole_question_for_two_runbooks(ask, model, runbooks, database):
    (runbooks / "twin.md").write_text(
        (runbooks / "drop.md").read_text().replace("name: drop", "name: twin\ntimezone: Asia/Tokyo")
    )
    asked = meaning(
        runbooks=["drop", "twin"],
        period=clock("08:00", "08:15", "today"),
        only={"China Telecom": "isp=电信"},
        not_scenarios=["Maintenance"],
        conditions=["cpu was over 50%"],
    )
    sql = f"SELECT pop FROM {database}.metrics WHERE {IN_WINDOW} AND cpu > 50"
    server = model(writes(sql, f"{database}.metrics"), meanings=[asked])
    reply = ask("8 to 8:15, China Telecom, no maintenance, both scenarios, only where cpu was over 50%")
    assert [causes_of(each) for each in reply.results] == [{"fj-2": VERDICTS["fj-2"]}] * 2
    assert (reply.intent.also, reply.checked, reply.limits, len(reply.sql), len(server.read)) == (
        ["twin"],
        True,
        [],
        1,
        1,
    )
    assert "A model read “China Telecom” as 电信" in reply.answer
    assert is_strict(server.read[0]["response_format"]["json_schema"]["schema"])


def test_sql_that_tests_another_column_than_the_condition_names_is_not_applied(ask, model, database):
    sql = f"SELECT pop FROM {database}.metrics WHERE {IN_WINDOW} AND loss > 50"
    model(writes(sql, f"{database}.metrics"), meanings=[meaning(conditions=["cpu is above 50%"])])
    reply = ask("why did traffic drop, only where cpu is above 50%?")
    assert (len(reply.result.verdicts), reply.sql, "did not test cpu" in reply.limits[0]) == (4, [], True)


@pytest.mark.parametrize(
    ("only", "without", "keys"),
    [
        ({"a": "province=福建 isp=移动", "b": "province=广东 isp=电信"}, {}, {"fj-1", "gd-2"}),
        ({"a": "province=福建", "b": "isp=移动"}, {}, {"fj-1"}),
        ({}, {"a": "province=福建 isp=移动"}, {"fj-2", "gd-1", "gd-2"}),
    ],
)
def test_places_add_up_and_go_back_to_the_model_as_they_were(ask, model, only, without, keys):
    server = model(meanings=[meaning(only=only, without=without)])
    assert set(ask("why a and b").result.verdicts) == keys
    server.meanings.append(meaning("unclear", question_back="Which?"))
    assert ask("hm").answer.endswith("Which?")
    shown = server.read[-1]["messages"][-1]["content"]
    server.meanings.append(json.loads(shown[shown.index("{") : shown.rindex("}") + 1]))
    assert set(ask("again").result.verdicts) == keys


@pytest.mark.parametrize("values", ["", "province=亚特兰蒂斯", "isp=移动 province=Atlantis"])
def test_a_place_that_the_data_lacks_is_asked_about(ask, model, values):
    model(meanings=[meaning(only={"Atlantis": values})])
    assert "I don't know “Atlantis”" in ask("why did traffic drop in Atlantis?").answer


@pytest.mark.parametrize(
    ("slip", "fault"),
    [({}, "“广东” is province=广东"), ({"广东": "province=广东", "Mobile": "isp=移动"}, "did not say “Mobile”")],
)
def test_a_name_that_is_passed_over_or_made_up_goes_back(ask, model, slip, fault):
    server = model(meanings=[meaning(only=slip), meaning(only={"广东": "province=广东"})])
    assert ask("why did traffic drop in 广东?").intent.where == {"province": ["广东"]}
    assert fault in server.read[1]["messages"][-1]["content"]


def test_a_slip_that_the_model_repeats_never_passes_in_silence(ask, model):
    model(meanings=[meaning(only={"北京": "province=北京"})] * 2 + [meaning(only={"福建移动": "isp=移动"})] * 2)
    assert ask("why did traffic drop?").kind == "question"
    assert "“福建”" in ask("福建移动的带宽为什么掉了").limits[0]


@pytest.mark.parametrize(
    ("question", "slip", "words"),
    [
        ("why did traffic drop in the last 10 minutes", {}, "last 10 minutes"),
        ("why did traffic drop, not 广东", {"only": {"广东": "province=广东"}}, "广东"),
        ("why did traffic drop, leaving out maintenance", {}, "maintenance"),
        ("why did traffic drop, only where cpu is above 50%", {}, "cpu is above 50%"),
    ],
)
def test_a_reading_that_code_disputes_twice_is_asked_about(ask, model, question, slip, words):
    server = model(meanings=[meaning(**slip)] * 2)
    assert f"{words}” differently" in ask(question).answer
    assert f"{words}”: " in server.read[1]["messages"][-1]["content"]


def test_another_key_is_not_explained_in_place_of_an_unknown_one(ask, model):
    model(meanings=[meaning(only={"fj-1": "pop=fj-1"}), meaning("explain", only={"xx-9": ""})])
    ask("why fj-1?")
    assert ask("why not overload for xx-9?").kind == "question"


def test_a_masked_value_is_in_no_hint_alias_or_error(ask, model, monkeypatch, runbooks):
    monkeypatch.setenv("LLM_MASK_COLUMNS", "province")
    (runbooks / "drop.md").write_text(
        runbook_text(front="description: Why traffic fell.\nvalue_aliases: {coast: 福建}")
    )
    server = model(calls(("diagnose", {"runbook": "drop", "where": ["province=福"]})), "No idea.")
    ask("how is it?")
    assert "福建" not in json.dumps([server.read, server.requests], ensure_ascii=False)
    assert (ask("why did traffic drop in Fujian?").intent.where, len(server.read)) == ({"province": ["福建"]}, 1)


def test_a_masked_dimension_is_not_shown(ask, model, monkeypatch):
    monkeypatch.setenv("LLM_MASK_COLUMNS", "province")
    server = model(meanings=[meaning()])
    assert ask("why did traffic drop?").checked
    assert ("移动" in (shown := server.read[0]["messages"][0]["content"]), "福建" in shown) == (True, False)


def test_a_model_that_fails_leaves_the_question_to_code(ask, model, monkeypatch):
    monkeypatch.setenv("LLM_RETRIES", "0")
    model(meanings=[Fault(500)])
    reply = ask("why did traffic drop in 广东?")
    assert (reply.intent.where, "read it without one" in reply.answer) == ({"province": ["广东"]}, True)


@pytest.fixture
def phases(runbooks):
    """a alerts from 07:20 to 08:00, and b from 07:52 on."""
    rows = "('a', 1772349600, 1772352000), ('b', 1772351520, 1772400000)"
    spans = f"values('pop String, since DateTime, till DateTime', {rows})"
    sql = f"SELECT pop FROM {spans} WHERE since < {{end:DateTime('UTC')}} AND till > {{start:DateTime('UTC')}}"
    front = "freshness: none\ncauses: {Down: {owner: NOC, action: Call the carrier}}"
    (runbooks / "drop.md").write_text(runbook_text("every pop → Down", front, Alerting=sql))


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (meaning("since", period=SAME), "a: first alerting in the window from 2026-03-01 07:06 to 2026-03-01 07:21"),
        (meaning("since", period=SAME), "b: first alerting in the window from 2026-03-01 07:45 to 2026-03-01 08:00"),
        (meaning("ongoing", period=SAME), "Yes: 1 of 2 still alert: b."),
        (meaning("advice", period=SAME), "Down: Call the carrier (NOC) · a, b"),
        (meaning("compare", period=SAME, against={"kind": "same", "days_back": 1}), "| Down | 2 | 0 |"),
    ],
)
def test_a_follow_up_goes_on_from_the_diagnosis(ask, model, phases, asked, words):
    model(meanings=[meaning(period=clock("07:45", "08:00")), asked])
    ask("why?")
    assert words in " ".join(ask("and?").answer.split()).replace("\\", "")


def test_a_key_whose_cause_has_changed_is_still_alerting(ask, model, runbooks):
    early = "SELECT 'a' WHERE {end:DateTime('UTC')} < '2026-03-01 08:10:00'"
    (runbooks / "drop.md").write_text(runbook_text("∩ Cpu → Hot", "freshness: none", Alerting="SELECT 'a'", Cpu=early))
    model(meanings=[meaning("ongoing", period=clock("07:45", "08:00"), scenarios=["Hot"])])
    assert "Yes: 1 of 1" in ask("still?").answer


def test_missing_data_is_neither_an_end_nor_a_beginning(ask, model, runbooks):
    late = "freshness: SELECT toDateTime('2026-03-01 07:45:00', 'UTC'), toDateTime('2026-03-01 08:00:00', 'UTC')"
    (runbooks / "drop.md").write_text(runbook_text("every pop → Down", late, Alerting="SELECT 'a'"))
    model(meanings=[meaning(asks, period=clock("07:45", "08:00")) for asks in ("ongoing", "since")])
    assert "I can't tell: the latest window" in ask("still?").answer
    assert "a: I can't tell when it began" in ask("since?").answer


def test_an_open_question_can_use_whysets_own_tools(ask, model):
    server = model(
        calls(("diagnose", {"runbook": "drop", "where": ["province=福建"]})),
        calls(("list_runs", {}), ("get_run", {"run": "last"}), ("explain", {"run": "last", "key": "fj-2"})),
        "2 POPs have packet loss.",
    )
    reply = ask("how many POPs have packet loss?")
    results = [each["content"] for each in server.requests[-1]["messages"] if each["role"] == "tool"]
    assert ["Packet loss" in each for each in results] == [True] * 4
    assert (reply.kind, "2 POPs" in reply.answer, "nothing here rests" in reply.answer) == ("open", True, False)


@pytest.mark.parametrize(("second", "kind"), [("It is 41.7.", "open"), ("It is 77.", "failed")])
def test_a_number_that_no_tool_gave_does_not_reach_the_asker(ask, model, second, kind):
    server = model(calls(("run_query", {"query": "SELECT 125 / 3"})), "It is 77.", second)
    reply = ask("what is the figure?")
    assert "No tool gave these numbers: 77" in server.requests[-1]["messages"][-1]["content"]
    assert (reply.kind, "It is 77" in reply.answer) == (kind, False)

import pytest

from tests.support.telemetry import END, VERDICTS, causes_of, runbook_text
from whyset.common.errors import InputError

ABOUT = "description: Why a POP's traffic fell."


def test_an_answer_says_how_it_was_read_in_the_askers_language_and_links_its_run(ask, monkeypatch):
    monkeypatch.setenv("WHYSET_PUBLIC_URL", "https://whyset.example")
    reply = ask("今天8点到8点15分福建移动的 POP 带宽为什么掉了？")
    assert causes_of(reply.result) == {"fj-1": ["Packet loss"]}
    assert (reply.checked, reply.limits, reply.result.usage.model_calls) == (True, [], 0)
    assert reply.answer.startswith(
        "我的理解：排查手册 drop，2026-03-01 08:00 至 2026-03-01 08:15（UTC）；只看 province = 福建"
    )
    assert f"https://whyset.example/runs/{reply.result.run}" in reply.answer


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("leaving out maintenance", {"fj-1", "fj-2", "gd-2"}),
        ("only overload", {"fj-2"}),
        ("only planned", {"gd-1"}),
        ("leaving out packet loss and upgrades", {"gd-2"}),
    ],
)
def test_scenarios_narrow_the_answer(ask, words, keys):
    reply = ask(f"why did traffic drop, {words}?")
    assert set(reply.result.verdicts) == keys
    assert not any(key in reply.answer for key in VERDICTS.keys() - keys)


def test_a_scenario_whose_tag_is_unknown_leaves_no_key_out_and_says_so(ask, runbooks):
    (runbooks / "drop.md").write_text(runbook_text(front=ABOUT, Maintenance="SELECT pop FROM gone"))
    reply = ask("why did traffic drop, leaving out maintenance?")
    assert set(reply.result.verdicts) == set(VERDICTS)
    assert reply.limits[0].startswith("Not applied: “not Maintenance”")


def test_a_failed_run_names_no_cause(ask, runbooks):
    (runbooks / "drop.md").write_text(runbook_text(front=ABOUT, Alerting="SELECT pop FROM gone"))
    reply = ask("why did traffic drop?")
    assert (reply.checked, reply.result.status) == (False, "failed")
    assert "I name no cause" in reply.answer


def test_a_condition_with_no_model_is_said_to_be_unapplied(ask):
    reply = ask("why did traffic drop, only where cpu is above 50%?")
    assert reply.intent.conditions == ["cpu is above 50%"]
    assert "wider than your question" in reply.limits[0]


def test_follow_ups_keep_what_they_do_not_change(ask):
    ask("今天8点到8点10分福建移动带宽为什么掉了")
    reply = ask("那电信呢？")
    assert (reply.intent.where, reply.intent.end.minute) == ({"isp": ["电信"], "province": ["福建"]}, 10)
    ask("那移动呢")
    reply = ask("why not overload for that one?")
    assert (reply.kind, reply.checked) == ("explanation", True)
    assert "fj-1" in reply.answer
    assert "not in Cpu" in reply.answer
    assert "Planned upgrade" not in reply.answer


def test_that_one_among_several_is_asked_about(ask):
    ask("why did traffic drop?")
    assert "fj-1" in (asked := ask("why not overload for that one?")).answer
    assert asked.kind == "question"
    assert ask("gd-2").answer.startswith("# gd-2: Manual review")


def test_two_runbooks_that_fit_alike_get_a_question_back_and_a_name_settles_it(ask, runbooks):
    twin = (runbooks / "drop.md").read_text(encoding="utf-8").replace("name: drop", "name: drop-v2")
    (runbooks / "twin.md").write_text(twin, encoding="utf-8")
    assert ask("why did traffic drop in 广东?").intent is None
    intent = ask("drop-v2").intent
    assert (intent.runbook, intent.where) == ("drop-v2", {"province": ["广东"]})


def test_a_name_that_cannot_be_looked_up_does_not_widen_the_question(ask, runbooks):
    (runbooks / "drop.md").write_text(runbook_text(front=ABOUT).replace("FROM pops", "FROM gone"))
    reply = ask("why did traffic drop in 福建?")
    assert reply.intent is None
    assert "dimensions can't be read" in reply.answer


@pytest.mark.parametrize("question", [" \u200b", "why " * 501])
def test_an_empty_or_endless_question_is_refused(ask, question):
    with pytest.raises(InputError):
        ask(question)


def test_the_command_prints_the_intent_or_asks_back(whyset, runbooks, chdb_path, database, monkeypatch):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database)
    ran = whyset(
        "ask", "why did traffic drop in the last 15 minutes, except 移动?", "--now", END, "--json", "--thread", "t"
    )
    assert ran.code == 0
    assert ran.json["intent"] == {
        "runbook": "drop",
        "start": "2026-03-01T08:00:00Z",
        "end": END,
        "where": {},
        "exclude": {"isp": ["移动"]},
        "scenarios": [],
        "conditions": [],
        "asks": "why",
        "also": [],
        "against": None,
    }
    assert "gd-2" in whyset("ask", "what about 广东?", "--thread", "t").out
    asked = whyset("ask", "火星移动的带宽为什么掉了", "--json").json
    assert (asked["intent"], asked["result"], "火星" in asked["answer"]) == (None, None, True)
    assert whyset("ask", "why did traffic drop", "--now", "whenever").code == 2


@pytest.mark.parametrize(
    "words",
    [
        "and all provinces?",
        "那全国呢",
        "那华东呢",
        "广东 instead of 福建",
        "广东 rather than 福建",
        "最近一两个小时呢",
        "最近三四十分钟呢",
    ],
)
def test_what_code_cannot_read_for_sure_is_asked_back(ask, words):
    ask("why did traffic drop in 福建?")
    assert ask(words).kind == "question"


def test_a_word_that_is_left_unread_is_asked_about(ask):
    assert "“mysteriously”" in ask("why did traffic mysteriously drop").answer


@pytest.mark.parametrize("reply", ["广东", "那就广东吧", "广东的带宽"])
def test_a_short_reply_keeps_the_time_and_the_filters(ask, reply):
    ask("昨天火星移动的带宽为什么掉了")
    intent = ask(reply).intent
    assert (intent.start.day, intent.where) == (28, {"province": ["广东"], "isp": ["移动"]})


def test_a_month_and_day_with_a_dash_is_a_date(ask):
    assert ask("why did traffic drop at 12-26 20:05?").intent.end.isoformat() == "2025-12-26T20:20:00+00:00"


def test_the_teams_own_names_for_values_need_no_model(ask, runbooks):
    aliases = "value_aliases: {CMCC: 移动, 沿海: [福建, 广东]}"
    (runbooks / "drop.md").write_text(runbook_text(front=f"{ABOUT}\n{aliases}"))
    assert ask("why did traffic drop in 沿海 on cmcc?").intent.where == {"province": ["福建", "广东"], "isp": ["移动"]}


@pytest.mark.parametrize("words", ["throw in 广东 too", "put the maintenance ones back in", "啥时候开始的"])
def test_a_follow_up_that_may_add_or_replace_is_asked_back(ask, words):
    ask("why did traffic drop in 福建, leaving out maintenance?")
    assert ask(words).kind == "question"


def test_half_a_day_completes_the_hours_that_were_asked_about(ask):
    ask("昨天3点到4点带宽为什么掉了")
    intent = ask("下午").intent
    assert (intent.start.day, intent.start.hour, intent.end.hour) == (28, 15, 16)

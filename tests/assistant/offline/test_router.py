from collections import Counter
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.telemetry import runbook_text
from whyset.assistant.intent import Context, Doubt, Reading
from whyset.assistant.offline import wording
from whyset.assistant.offline.pieces import language_of
from whyset.assistant.offline.router import completed, route
from whyset.evaluation.loader import load_cases
from whyset.evaluation.question_cases import Network

NOW = datetime.fromisoformat("2026-03-02T16:30Z")
SUBJECTS = Network(
    runbooks=[runbook_text(front="description: Why a POP's traffic fell. 节点带宽突降的根因。")],
    dimensions=[
        ["pop", "isp", "province", "country"],
        ["a-1", "中国移动", "吉林", "CN"],
        ["a-2", "电信", "吉林", "CN"],
        ["b-1", "电信", "广东", "CN"],
        ["b-2", "中国移动", "广东", "CN"],
        ["c-1", "Jio", "Goa", "IN"],
        ["d-1", "Magti", "Tbilisi", "Georgia"],
        ["e-1", "Zayo", "Georgia", "USA"],
    ],
).subjects()


def read(question, context=None):
    return route(question, SUBJECTS, NOW, context)


@pytest.mark.anyio
async def test_the_shipped_questions_are_read_with_no_model_and_none_is_misread():
    cases = [case for case in load_cases() if case.kind == "question" and case.split != "unseen"]
    outcomes = [(case.id, (await case.score(None)).outcome) for case in cases]
    plain = Counter(outcome for case, (_, outcome) in zip(cases, outcomes, strict=True) if case.topic == "plain")
    assert plain["right"] >= 0.85 * plain.total() >= 54
    assert [each for each in outcomes if each[1] == "wrong"] == []


@pytest.mark.parametrize(
    ("question", "where", "exclude"),
    [
        ("吉林省移动带宽为什么掉了", {"province": ["吉林"], "isp": ["中国移动"]}, {}),
        ("除了吉林，广东带宽为什么掉了", {"province": ["广东"]}, {"province": ["吉林"]}),
        ("带宽为什么掉了，不看吉林移动", {}, {"pop": ["a-1"]}),
        ("吉林移动和广东电信带宽为什么掉了", {"pop": ["a-1", "b-1"]}, {}),
        ("why did traffic drop in IN", {"country": ["IN"]}, {}),
        ("why did traffic drop in GOA", {"province": ["Goa"]}, {}),
        ("why did traffic drop in the country Georgia", {"country": ["Georgia"]}, {}),
        ("why did traffic drop, except Jio, Zayo and Magti", {}, {"isp": ["Jio", "Zayo", "Magti"]}),
    ],
)
def test_values_become_exactly_the_filter_that_was_meant(question, where, exclude):
    reading = read(question)
    assert (reading.where, reading.exclude, reading.unused) == (where, exclude, [])


@pytest.mark.parametrize(
    ("question", "kind", "words"),
    [
        ("南非电信带宽为什么掉了", "name", "南非"),
        ("大连带宽为什么掉了", "name", "大连"),
        ("why did traffic drop in the US", "name", "US"),
        ("why did traffic drop in north Goa", "name", "north"),
        ("why did traffic drop at a-10", "name", "a-10"),
        ("why did traffic drop in Georgia", "dimension", "Georgia"),
        ("why did traffic drop on Jio in Tbilisi", "nothing", "Jio + Tbilisi"),
        ("why did traffic drop, not only in Goa", "negation", "not"),
        ("why did traffic drop at 3pm Goa time", "time-unclear", "3pm Goa time"),
    ],
)
def test_what_may_narrow_the_question_is_asked_about(question, kind, words):
    doubt = read(question)
    assert (doubt.kind, doubt.words) == (kind, words)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("why did traffic drop on big POPs", "big"),
        ("why did traffic drop for the top POPs", "top"),
        ("广东带宽为什么骤然掉了", "骤然"),
        ("why did traffic drop, except Jio in Goa", "Jio in Goa"),
    ],
)
def test_words_that_would_have_no_effect_or_two_are_asked_about(question, words):
    assert read(question).words == words


def test_a_threshold_is_a_condition_even_where_a_tag_has_its_name():
    intent = read("why did traffic drop, only where loss is above 5%").intent
    assert (intent.scenarios, intent.conditions) == ([], ["loss is above 5%"])


@pytest.mark.parametrize(
    ("question", "reply"),
    [("why did traffic drop in Gao yesterday", "Goa"), ("why did traffic drop in Goa recently", "yesterday")],
)
def test_a_short_reply_fills_the_gap_that_was_asked_about(question, reply):
    reading = read(completed(reply, Context(doubt=read(question))))
    assert (reading.where, reading.start.day) == ({"province": ["Goa"]}, 1)


def test_a_whole_new_question_keeps_no_filter_of_the_last():
    context = Context(read("吉林移动带宽为什么掉了"))
    assert read("广东带宽为什么掉了呢", context).where == {"province": ["广东"]}
    assert read("那广东呢", context).where == {"province": ["广东"], "isp": ["中国移动"]}


def test_the_language_is_that_of_the_wording_and_not_of_the_names():
    assert [language_of(each) for each in ("why did 福建移动 drop?", "Europe 的 POP 为什么掉量")] == ["en", "zh"]
    assert language_of("why not 节点过载?") == "en"
    assert language_of("fj-1", "zh") == "zh"


@given(
    st.sampled_from(["Xanadu", "qwghlm", "蓬莱", "鄯善"]),
    st.sampled_from(["why did traffic drop in Goa since 9am", "昨天 吉林 带宽 为什么 掉了"]),
    st.integers(0, 8),
)
def test_an_unknown_word_is_never_passed_over_wherever_it_stands(word, question, place):
    words = question.split()
    outcome = read(" ".join([*words[:place], word, *words[place:]]))
    assert isinstance(outcome, Doubt) or word in " ".join(outcome.unused)


WORDS = [word for words in wording.ROLES.values() for word in words[:6]]
WORDS += [
    "吉林",
    "Goa",
    "traffic",
    "掉",
    "loss",
    "above 5%",
    "3pm",
    "to",
    "昨天",
    "3点",
    "半小时前",
    "last",
    "-",
    "0",
    "1st",
    "noon",
] * 4


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), min_size=1, max_size=9), st.sampled_from(["", " "]))
def test_no_jumble_of_words_breaks_the_router_or_reaches_into_the_future(words, space):
    outcome = read(f"why traffic drop {space.join(words)}")
    assert not isinstance(outcome, Reading) or outcome.start < outcome.end <= NOW


@pytest.mark.parametrize(
    ("question", "where"),
    [
        ("why did traffic drop in Guangdong?", {"province": ["广东"]}),
        ("why did traffic drop on dianxin in jilin?", {"isp": ["电信"], "province": ["吉林"]}),
    ],
)
def test_a_name_is_known_in_the_other_language(question, where):
    assert read(question).where == where


def test_a_country_is_known_in_chinese_and_a_translation_that_two_values_share_is_asked_back():
    rows = [["pop", "place"], ["a", "Japan"], ["b", "苏州"], ["c", "宿州"], ["d", "陕西"]]
    subjects = Network(runbooks=[SUBJECTS[0].runbook.text], dimensions=rows).subjects()
    assert route("日本的带宽为什么掉了", subjects, NOW).where == {"place": ["Japan"]}
    assert route("why did traffic drop in Shaanxi", subjects, NOW).where == {"place": ["陕西"]}
    for place in ("Suzhou", "Shanxi"):
        assert isinstance(route(f"why did traffic drop in {place}", subjects, NOW), Doubt)


@pytest.mark.parametrize(
    ("question", "keys"),
    [
        ("5号CDN带宽为什么掉了", ["5"]),
        ("why did traffic drop for CDN5?", ["5"]),
        ("why is 5 dropping traffic?", ["5"]),
        ("why did traffic drop on cdn 5 and 7", ["5", "7"]),
        ("1号下午带宽为什么掉了", []),
        ("why did traffic drop in the last 5 minutes", []),
        ("5号带宽为什么掉了", None),
        ("why did 5 CDNs drop traffic?", None),
    ],
)
def test_a_key_that_is_a_number_is_told_from_a_date_and_a_count(question, keys):
    runbook = SUBJECTS[0].runbook.text.replace("key: pop", "key: cdn").replace("POP in", "key in")
    reading = route(question, Network(runbooks=[runbook], dimensions=[["cdn"], ["1"], ["5"], ["7"]]).subjects(), NOW)
    assert (reading.where.get("cdn", []) if isinstance(reading, Reading) else None) == keys


def test_chatter_gives_way_to_a_name_or_a_topic_of_the_runbook():
    runbook = runbook_text(front="description: Why a link flaps. 链路抖动的原因。")
    subjects = Network(runbooks=[runbook], dimensions=[["pop", "product"], ["a", "chat"], ["b", "video"]]).subjects()
    assert route("ugh, why is chat flapping again", subjects, NOW).where == {"product": ["chat"]}
    assert route("为什么抖动", subjects, NOW).runbook == "drop"
    assert not isinstance(route("why is the dashboard broken", subjects, NOW), Reading)


@pytest.mark.parametrize("question", ["抛弃广东，带宽为什么掉了", "铁通带宽为什么掉了", "海外带宽为什么掉了"])
def test_an_unknown_verb_beside_a_name_and_an_unknown_noun_are_asked_about(question):
    assert read(question).kind == "name"


@pytest.mark.parametrize("place", ["大连", "保定", "开封", "铁通", "火星", "肯尼亚", "上海", "太原", "海外"])
@pytest.mark.parametrize(
    "wording",
    [
        "{}带宽为什么掉了",
        "昨天下午{}的带宽为什么掉了",
        "带宽掉了 {} 今天上午",
        "带宽为什么掉了，看下{}",
        "{}那边，带宽为什么掉了",
        "{}用户投诉了，带宽为什么掉了",
        "{}出问题了，带宽为什么掉了",
        "{}电信带宽为什么掉了",
        "广东{}带宽为什么掉了",
        "除了{}，带宽为什么掉了",
        "老板说{}带宽掉了",
    ],
)
def test_an_unknown_chinese_place_is_asked_about_wherever_it_stands(wording, place):
    assert not isinstance(read(wording.format(place)), Reading)


@pytest.mark.parametrize("place", ["atlantis", "Mumbai", "verizon", "turkey", "reading"])
@pytest.mark.parametrize(
    "wording",
    [
        "why did traffic drop in {}",
        "{} traffic drop",
        "traffic drop {} last hour",
        "why did traffic drop, {}",
        "why did traffic drop except {}",
        "why is {} losing traffic",
        "Goa and {} traffic drop",
    ],
)
def test_an_unknown_english_place_is_asked_about_wherever_it_stands(wording, place):
    assert not isinstance(read(wording.format(place)), Reading)


def test_no_word_is_taken_for_a_negation_by_its_ending():
    assert read("notes say Goa traffic dropped").where == {"province": ["Goa"]}

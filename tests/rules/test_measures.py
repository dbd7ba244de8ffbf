"""Rules with numbers, times and other keys: what each form means, how it is spelt, and what its evidence says."""

import pytest

from whyset.planner.verdicts import check_facts
from whyset.rules.explain import explain
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.given import to_facts
from whyset.runbooks.model import RunbookError
from whyset.runbooks.reader import parse_runbook

TAGS = {
    "Alerting": "SELECT pop, rate, usual, since FROM t",
    "Loss": "SELECT pop, max(loss) AS pct, direction FROM t",
    "Change": "SELECT pop, concat(a, b) AS ticket, toDateTime(ts) AS at, count() AS steps FROM t",
    "Cpu": "SELECT pop FROM t",
    "Disk": "SELECT pop FROM t",
    "丢包": "SELECT pop, x AS `比例` FROM t",
}
FRONT = """
dimensions: SELECT pop, isp, province FROM pops
relations: {parent: "SELECT pop, parent FROM topology"}
params: {loss_pct: 5, lead: 15m, most: 30%, way: out}
"""
NOON = "2026-03-01 12:00"
FACTS = {
    "Alerting": {
        "a": [{"rate": 2.1, "usual": 0.7, "since": NOON}],
        "b": [{"rate": 9, "usual": 1, "since": NOON}],
        "c": [{"rate": 1, "usual": 0, "since": NOON}],
        "d": [{"rate": None, "usual": 1, "since": None}],
    },
    "Loss": {
        "a": [{"pct": 7.2, "direction": "in"}, {"pct": 2, "direction": "out"}],
        "b": [{"pct": 6, "direction": "out"}, {"pct": 6, "direction": "out"}],
        "c": [{"pct": "NaN", "direction": "out"}, {"pct": 5.5, "direction": "in"}],
    },
    "Change": {
        "a": [{"at": "2026-03-01 11:56"}],
        "b": [{"at": "2026-03-01 11:45"}, {"at": "2026-03-01 12:30"}],
        "c": [{"at": "2026-03-01 11:38"}],
        "d": [{"at": "2026-03-01 11:59"}],
    },
    "Cpu": ["a", "b", "mid"],
    "Disk": ["a", "top"],
    "丢包": {"a": [{"比例": 7}]},
    "isp": {"a": "移动", "b": "移动", "e": "移动", "f": "移动", "c": "电信", "g": "电信", "h": "电信", "i": "电信"},
    "province": dict.fromkeys("abcg", "福建") | dict.fromkeys("efhi", "广东"),
    "parent": {"a": "mid", "b": ["mid", "a"], "c": "c", "mid": "top", "top": "mid"},
}


def compiled(rules, front=FRONT):
    tags = "".join(f"### {name}\n```sql\n{sql}\n```\n" for name, sql in TAGS.items())
    return compile_runbook(parse_runbook(f"---\nname: x\nkey: pop\n{front}\n---\n## Tags\n{tags}## Rules\n{rules}"))


def judged(rules, **changes):
    book = compiled(rules)
    facts = to_facts(FACTS | changes, book.runbook, book.plan)
    result = check_facts(book, facts)
    assert result.check.problems == []
    return result, lambda key: explain(book.plan, facts, key, book.language).rules[0].reasons[0]


def outcome(test, **changes):
    """The keys that pass, and after a question mark those for which it is unknown."""
    verdicts = judged(f"if {test} then X", **changes)[0].verdicts
    sure, unsure = ("".join(key for key in verdicts if getattr(verdicts[key], name)) for name in ("causes", "possible"))
    return f"{sure}?{unsure}" if unsure else sure


@pytest.mark.parametrize(
    ("test", "chinese", "keys"),
    [
        ("Loss.pct > 6", "Loss.pct大于6", "a?c"),
        ("Loss.pct is above loss_pct", "Loss.pct 超过 loss_pct", "abc"),
        ("Loss.pct <= 2", "Loss.pct 不超过 2", "a?c"),
        ("not Loss.pct > 6", "非 Loss.pct ＞ ６", "bd?c"),
        ('Loss.pct > 5 and Loss.direction = "out"', "Loss.pct > 5 且 Loss.direction 为 “out”", "b?c"),
        ("Loss.direction = way and Cpu and Loss.pct > 5", "Loss.direction=way且Cpu且Loss.pct>5", "b"),
        ("Loss.pct < 3 and (Loss.direction = in_ or Disk)", "Loss.pct < 3 且（Loss.direction = in_ 或 Disk）", "a"),
        ("Loss.pct ∈ {2, 6}", "Loss.pct 属于 {2、6}", "ab?c"),
        ('Loss.direction ∉ {"out", "x"}', "Loss.direction 不属于 {out, x}", "ac"),
        ('Loss.direction not contains "u"', "Loss.direction 不包含 “u”", "ac"),
        ("Alerting.rate > 3 * Alerting.usual", "Alerting.rate 高于 3 × Alerting.usual", "bc?d"),
        ("Alerting.rate / Alerting.usual = 3", "Alerting.rate ÷ Alerting.usual 等于 3", "a?cd"),
        ("(Alerting.rate - 1) * 2 >= 220%", "（Alerting.rate - 1）* 2 ≥ 220％", "ab?d"),
        ("max(Loss.pct) > 5", "Loss.pct 的最大值 > 5", "abc"),
        ("min(Loss.pct) > 5", "最小值(Loss.pct) > 5", "b?c"),
        ("sum(Loss.pct) = 12", "Loss.pct的总和=12", "b?c"),
        ("avg(Loss.pct) < 5", "Loss.pct 的平均值小于 5", "a?c"),
        ("count(Loss) = 0", "行数(Loss) = 0", "d"),
        ("Change.at within 15m before Alerting.since", "Change.at 在 Alerting.since 之前 15m 内", "ab?d"),
        ("Change.at within lead after Alerting.since", "Change.at在Alerting.since之后lead内", "?d"),
        ("Change.at within 5m of Alerting.since", "Change.at 在 Alerting.since 前后 5 分钟内", "a?d"),
        ("Change.at > Alerting.since", "Change.at 晚于 Alerting.since", "b?d"),
        ("Alerting.since - Change.at > 20m", "Alerting.since - Change.at 大于 20分钟", "c?d"),
        ("at least 2 of (Cpu, Disk, Loss)", "至少 2 个（Cpu、Disk、Loss）", "ab"),
        ("at most 1 of (Cpu, Disk, Loss.pct > 6)", "(Cpu, Disk, Loss.pct > 6) 中至多一个成立", "bcd"),
        ('exactly 2 of (Cpu, isp = "电信", Loss.pct > 6)', "恰好两个(Cpu、isp = “电信”、Loss.pct > 6)", "a?c"),
        ("share of Alerting by isp > most", "Alerting 按 isp 的占比 > most", "ab?d"),
        ("count of Alerting by (isp, province) >= 2", "同（isp、province）中 Alerting 的数量至少 2", "ab?d"),
        ("share of (Cpu - Disk) by province = 25%", "按province(Cpu - Disk)占比等于25%", "abc?d"),
        ("parent ∈ Cpu", "parent 属于 Cpu", "ab"),
        ("parent ∈ Alerting", "任一 parent 在 Alerting 中", "b"),
        ("parent ∉ Disk", "parent 不在 Disk 中", "acd"),
        ("some parent ∉ Disk", "某个 parent 不属于 Disk", "ab"),
        ("Change.at within 4m before Alerting.since", "Change.at 在 Alerting.since 之前4分钟以内", "a?d"),
        ("every parent ∈ Cpu", "所有 parent 都属于 Cpu", "ab"),
        ("every parent ∉ Alerting", "每个 parent 都不属于 Alerting", "a"),
        ("parent+ ∈ {top}", "任一级 parent 属于 {top}", "ab"),
        ("parent ∈ (parent ∈ Disk)", "parent 属于（parent 属于 Disk）", "ab"),
        ("丢包.比例 > 5", "丢包.比例大于5", "a"),
    ],
)
def test_each_form_in_both_languages(test, chinese, keys):
    assert outcome(test) == keys
    book = compiled(f"A: if {test} then X")
    assert compiled(f"A: 如果{chinese}，则X").plan == book.plan == compiled(book.notation).plan


@pytest.mark.parametrize(
    ("test", "changes", "keys"),
    [
        ("parent ∈ Cpu", {"parent": None}, "?abcd"),
        ("parent ∈ Cpu", {"Cpu": None}, "?ab"),
        ("at least 1 of (Cpu, Disk)", {"Disk": None}, "ab?cd"),
        ("at least 2 of (Cpu, Disk)", {"Disk": None}, "?ab"),
        ("count(Loss) = 0", {"Loss": None}, "?abcd"),
        ("Change.at < Alerting.since", {"Change": {}}, ""),
        ("share of Alerting by isp > 45%", {"isp": FACTS["isp"] | {"z": None}}, "?abd"),
        ("share of Alerting by isp > 30%", {"isp": FACTS["isp"] | {"z": None}}, "ab?d"),
    ],
)
def test_an_unknown_counts_only_where_it_decides(test, changes, keys):
    assert outcome(test, **changes) == keys


def test_a_long_chain_that_closes_on_itself_ends():
    ring = {f"k{number}": f"k{(number + 1) % 5000}" for number in range(5000)}
    assert outcome("parent+ ∈ Cpu", parent=ring | {"a": "k0"}, Cpu=["k4999"]) == "a"
    assert outcome("parent+ ∈ Alerting", parent={"a": "x", "x": "a"}) == ""


@pytest.mark.parametrize(
    "rules",
    [
        "if Disk then One\notherwise if Cpu then Two\notherwise Rest",
        "if Disk then One, else if Cpu then Two, otherwise → Rest",
        "A:\n- if Disk, then One\n- otherwise if Cpu → Two\n- the rest → Rest",
        "if Disk then One\notherwise if Cpu then Two; otherwise Rest",
        "如果Disk则One；否则如果Cpu那么Two；否则Rest",
        "1. 若 Disk，则判为 One\n2. 否则，若 Cpu 就是 Two\n3. 其余的都归为 Rest",
    ],
)
def test_the_plain_spellings(rules):
    verdicts = judged(rules)[0].verdicts
    assert [(each.causes, each.unexplained) for each in verdicts.values()][:3] == [
        (["One"], False),
        (["Two"], False),
        (["Rest"], True),
    ]


def test_the_rest_go_to_a_person():
    verdicts = judged('如果isp="移动"且Disk则磁盘故障\n其余的转人工')[0].verdicts
    assert (verdicts["a"].causes, verdicts["b"].causes, verdicts["b"].unexplained) == (["磁盘故障"], ["转人工"], True)


@pytest.mark.parametrize(
    ("test", "evidence", "missing", "why_not", "gap"),
    [
        ("Loss.pct > 7", "Loss.pct 7.2 > 7", "b", "Loss.pct 6 ≤ 7, missed by 1", 1),
        ("Loss.pct > loss_pct", "Loss.pct 7.2 > 5 (loss_pct)", "d", "no row in Loss", None),
        (
            "Change.at within 10m before Alerting.since",
            "Change.at 4 min before Alerting.since",
            "b",
            "Change.at 15 min before Alerting.since, missed by 5 min",
            300,
        ),
        (
            "share of Alerting by isp > 30%",
            "2 of 4 POPs of 移动 in Alerting, 50% > 30%",
            "c",
            "1 of 4 POPs of 电信 in Alerting, 25% ≤ 30%, missed by 5%",
            0.05,
        ),
        ("at least 2 of (Cpu, Disk)", "2 of 2 hold: Cpu, Disk", "b", "1 of 2 hold: Cpu, missed by 1", 1),
        ("parent+ ∈ Disk", "parent+ top ∈ Disk", "d", "no parent", None),
    ],
)
def test_the_evidence_has_the_numbers_and_an_explanation_the_miss(test, evidence, missing, why_not, gap):
    result, reason = judged(f"if {test} then X")
    assert result.verdicts["a"].evidence[0].figures == (evidence,)
    assert (reason(missing).detail, reason(missing).missed_by) == (why_not, gap)


@pytest.mark.parametrize(
    ("rules", "word", "advice"),
    [
        ("if Loss.ptc > 5 then X", "ptc", "Did you mean pct?"),
        ("if Los.pct > 5 then X", "Los", "Did you mean Loss?"),
        ("if Loss.pct > los_pct then X", "los_pct", "Did you mean loss_pct?"),
        ("if parnet ∈ Cpu then X", "parnet", "Did you mean parent?"),
        ("if every parnt+ ∈ Cpu then X", "parnt", "Did you mean parent?"),
        ("if Change.ticket > 5 then X", "Change", "Change.ticket is text, and 5 is a number"),
        ('if Change.steps = "x" then X', "Change", "Change.steps is a number"),
        ("if Change.at > 5 then X", "Change", "is a time, and 5 is a number"),
        ("if Change.at within 15 before Alerting.since then X", "Change", "15 is a number, and a duration is needed"),
        ("if Loss.pct > 5% then X", "Loss", "Write 5, or 0.05"),
        ("if Loss.pct / 0 > 5 then X", "/", "divides by zero"),
        ("if share of Alerting by isp > 30 then X", "share", "Write 30%"),
        ("if share of Alerting by ips > 30% then X", "ips", "not a dimension"),
        ("if share of Alerting > 30% then X", ">", "`if share of Tag by isp > 30% then cause`"),
        ("if at least 3 of (Cpu, Disk) then X", "at", "from 0 to 2"),
        ("if at least 2 of Cpu, Disk then X", "Cpu", "`if at least 2 of (TagA, TagB, TagC) then cause`"),
        ("if Loss > 5 then X", ">", "`if Tag.field > 5 then cause`"),
        ("if isp = way then X", "way", "only be held against a field"),
        ("如果 Loss.ptc 大于 5 则 丢包严重", "ptc", "Loss 没有字段 ptc"),
        ("如果 至少 2 个 Cpu 则 过载", "Cpu", "最接近的写法是 `如果 至少 2 个"),
    ],
)
def test_an_error_points_at_the_word_and_shows_the_way(rules, word, advice):
    with pytest.raises(RunbookError) as refusal:
        compiled(rules)
    (error,) = (each for each in refusal.value.problems if each.severity == "error")
    assert rules[error.column - 1 :].startswith(word)
    assert advice in f"{error.message} {error.fix}"


def test_a_threshold_that_an_earlier_one_hides_is_told():
    rules = "A (first match):\n- if Loss.pct > 5 → Some\n- if Loss.pct > 20 → Much\n- otherwise → Rest"
    assert [each.message for each in compiled(rules).warnings if each.code == "never-fires"] == [
        "The rule for “Much” can never fire: earlier rules take all its keys."
    ]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("if Cpu then Overload else Manual review", "“else Manual review” after the cause"),
        ("if count of Alerting by isp > 30% then X", "share of"),
        ("if Alerting.rate > Alerting.usual + 50% then X", "Multiply"),
        ("如果 Alerting.rate超过Alerting.usual的3倍 则 X", r"3 \* Tag.field"),
    ],
)
def test_what_would_quietly_mean_something_else_is_refused(rule, words):
    with pytest.raises(RunbookError, match=words):
        compiled(rule)

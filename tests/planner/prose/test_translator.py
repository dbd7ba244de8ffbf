"""What code makes of a model's statements, and which answers it sends back. The model is scripted."""

import anyio
import pytest

from tests.support.scripted_model import Fault, Say, ScriptedModel, statements
from whyset.common.steps import Journal
from whyset.evaluation.worlds import difference
from whyset.llm.asker import Asker
from whyset.llm.client import ModelClient
from whyset.llm.records import ModelStop
from whyset.llm.tools import is_strict
from whyset.planner.prose.translator import MAX_REPAIRS, MAX_SENTENCES, translate
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import RunbookError
from whyset.runbooks.reader import parse_runbook
from whyset.versions.likeness import rebased

RUNBOOK = parse_runbook("""---
name: drop
key: pop
dimensions: SELECT pop, isp FROM pops
relations: {parent: "SELECT pop, up FROM pops"}
value_aliases: {China Mobile: 移动}
causes: {Declared: {owner: NOC}}
---
## Tags
### Main
### Maint
### Cpu
CPU is above 90%.
### Loss
```sql
SELECT pop, avg(loss) AS pct, toDateTime(ts) AS at FROM t
```
## Rules
""")
FIELDS = {"Loss": {"pct": "number", "at": "time"}}
RULES = [("Loss", "Carrier")], [("Cpu", "Busy")], [("Maint", "Work")]
TEXT = "Loss is Carrier. Heat is Busy. Tickets are Work. One more sentence: Rest, Fine, China Mobile, fj-1."


def said(kind, **fields):
    return {"kind": kind, **fields}


def translated(text, *replies, remarks=(), runbook=None):
    async def work():
        async with ModelClient(server.settings(retries=0)) as model:
            return await translate(runbook or RUNBOOK.with_rules(text), Asker(Journal(), client=model), remarks)

    with ScriptedModel(*replies) as server:
        return compile_runbook(anyio.run(work)), server.requests


def last_words(request):
    return request["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("more", "notation"),
    [
        ([], "Loss → Carrier; Cpu → Busy; Maint → Work"),
        (
            [([{"tag": "Cpu"}, {"not_tag": "Maint"}, {"test": 'Loss or {"fj-1"}'}], "Rest")],
            'Loss → Carrier; Cpu → Busy; Maint → Work; (Cpu - Maint) ∩ (Loss ∪ {"fj-1"}) → Rest',
        ),
        ([said("first_match")], "A (first match):\nLoss → Carrier; Cpu → Busy; Maint → Work"),
        ([said("otherwise", when="", cause="Rest")], "Loss → Carrier; Cpu → Busy; Maint → Work; otherwise → Rest"),
        (
            [said("exception", when='Maint or {"fj-1"}', causes=["busy"])],
            'Loss → Carrier; Cpu - Maint - {"fj-1"} → Busy; Maint → Work',
        ),
        (
            [said("otherwise", when="", cause="Rest"), said("exception", when='isp = "移动"', causes=[])],
            'A: in (Main - (isp = "移动")):\n  - Loss → Carrier; Cpu → Busy; Maint → Work\nB: otherwise → Rest',
        ),
        (
            [said("otherwise", when="", cause="Work"), said("priority", causes=["Work", "Carrier"])],
            "Loss - Maint → Carrier; Cpu → Busy; Maint → Work; otherwise → Work",
        ),
        ([said("priority", causes=["Work"])], "Loss - Maint → Carrier; Cpu - Maint → Busy; Maint → Work"),
        ([said("priority", causes=["Busy", "Carrier"])], "Loss - Cpu → Carrier; Cpu → Busy; Maint → Work"),
        (
            [said("priority", causes=["Work", "Busy"]), said("priority", causes=["Busy", "Carrier"])],
            "A (first match):\nMaint → Work; Cpu → Busy; Loss → Carrier",
        ),
        (
            [said("first_match"), said("priority", causes=["Work"])],
            "A (first match):\nMaint → Work; Loss → Carrier; Cpu → Busy",
        ),
        (
            [said("stop", when=[], message="Fine")],
            'if Main is empty, report "Fine" and stop\nLoss → Carrier; Cpu → Busy; Maint → Work',
        ),
        (
            [said("set", name="hot", when="Cpu and not Loss"), ("parent ∈ hot", "Declared")],
            "Loss → Carrier; Cpu → Busy; Maint → Work; if parent ∈ (Cpu - Loss) → Declared",
        ),
    ],
)
def test_a_later_sentence_bears_on_the_rules_before_it(more, notation):
    compiled, [request] = translated(TEXT, statements(*RULES, more))
    assert difference(compile_runbook(RUNBOOK.with_rules(notation)).plan, compiled.plan, FIELDS) is None
    assert compiled.draft
    assert is_strict(request["response_format"]["json_schema"]["schema"])


def test_the_model_sees_the_whole_text_and_all_that_it_may_name():
    text = "背景：昨晚很吵。Loss over 2.5% is Carrier.\n1. Heat is Busy\n| a. B | c |\n|---|---|"
    _, [request] = translated(text, statements([], [("Loss.pct > 2.5", "Carrier")], [("Cpu", "Busy")], []))
    assert last_words(request).endswith(
        "[1] 背景：昨晚很吵。\n[2] Loss over 2.5% is Carrier.\n[3] 1. Heat is Busy\n[4] | a. B | c |"
    )
    for words in ("CPU is above 90%.", "pct (number), at (time)", "Dimensions: isp", "Relations: parent", "Declared"):
        assert words in last_words(request)


def test_each_sentence_is_shown_with_its_rule_or_as_unused():
    text = "Bad night. Loss is Carrier. Not within half an hour of a loss, though."
    spared = said("exception", when="Loss.at - min(Loss.at) > 30m", causes=["Carrier"])
    compiled, _ = translated(
        text, statements([], RULES[0], [spared, said("number", words="half an hour", value="30m")])
    )
    rule = 'if Loss and not (Loss.at - min(Loss.at) > 30m) → "Carrier"'
    assert [(each.notation, each.note) for each in compiled.runbook.translation.sentences] == [
        ("", "Not used."),
        (rule, ""),
        (rule, "“half an hour” is read as 30m."),
    ]
    assert [each.text for each in compiled.not_enforced] == ["Bad night."]


@pytest.mark.parametrize(
    ("wrong", "fault"),
    [
        ([("Los", "Carrier")], "Los is not a tag"),
        ([("Loss.pct > 5", "Network trouble")], "“Network trouble” is not in the text"),
        ([("Loss.pct > 30", "Carrier")], "says nothing of 30"),
        ([("Loss.pct > 7", "Carrier")], "says nothing of 7"),
        ([('Loss.pct > 5 and isp = "电信"', "Carrier")], "“电信” is not in the text"),
        ([("Loss.at > 5", "Carrier")], "is a time"),
        ([("Loss and not Loss", "Carrier")], "can never fire"),
        ([('Cpu → "Carrier"; Loss.pct > 5', "Carrier")], "must be one test"),
        ([("", "Carrier")], "needs a `when`"),
        ([("Loss.pct > 5", "Carrier"), said("priority", causes=["Other"])], "No rule gives the cause “Other”"),
        ([said("new_tag", name="Loss", meaning="x"), ("Loss.pct > 5", "Carrier")], "that no tag has"),
        ([said("new_tag", name="Idle", meaning="x"), ("Loss.pct > 5", "Carrier")], "No rule tests the new tag"),
        ([("Cpu", "Carrier")], "4 is not used"),
    ],
)
def test_a_fault_goes_back_to_the_model(wrong, fault):
    text = f"Loss above {4 if fault[0] == '4' else 5} is Carrier."
    right = [(f"Loss.pct > {text[11]}", "Carrier")]
    compiled, requests = translated(text, statements(wrong), statements(right))
    assert fault in last_words(requests[1])
    assert right[0][0] in compiled.notation


def test_repairs_are_bounded_and_the_error_has_the_sentences_place():
    wrong = [statements([], [(f"Nope{number}", "Carrier")]) for number in range(MAX_REPAIRS + 1)]
    with pytest.raises(
        RunbookError, match=r"rules:1:8: error: The model's reading of “Loss is Carrier.” can't be used"
    ):
        translated("Hello. Loss is Carrier.", *wrong)


def test_a_number_that_stays_unused_is_shown_to_the_reviewer():
    compiled, _ = translated("As in 2024, heat is Busy.", *[statements(RULES[1])] * 2)
    assert compiled.runbook.translation.sentences[0].note == "2024 is not used."


def test_a_condition_with_no_tag_is_a_proposed_tag_that_keeps_its_sql():
    new = said("new_tag", name="Warm", meaning="CPU is above 80%.")
    compiled, _ = translated("CPU over 80% is Busy.", statements([new, ("Warm", "Busy")]))
    assert (compiled.runbook.tag("Warm").description, compiled.runbook.tag("Warm").sql) == ("CPU is above 80%.", None)
    written = compiled.runbook.with_sql("Warm", "SELECT 'a'", "m")
    assert written.translation.tags[0].sql == "SELECT 'a'"
    assert written.as_written().tags == compiled.runbook.as_written().tags == RUNBOOK.tags
    again, _ = translated("", statements([new, ("Warm", "Busy")], []), remarks=["Fine."], runbook=written)
    assert again.runbook.tag("Warm").sql == "SELECT 'a'"
    other = statements([said("new_tag", name="Warm", meaning="The room is warm."), ("Warm", "Busy")])
    variant, _ = translated("", other, runbook=written.with_rules("A warm room is Busy.", variant="li"))
    assert rebased(variant, written).runbook.tag("Warm").sql is None


def test_a_question_lists_its_readings_and_a_remark_settles_it():
    text = "丢包且过热或维护是故障。"
    with pytest.raises(RunbookError, match=r"你指的是哪一种？ \(1\) 甲 \(2\) 乙") as asked:
        translated(text, statements([said("question", readings=["甲", "乙"])]))
    assert asked.value.problems[0].code == "ambiguous"
    compiled, [request] = translated(text, statements([("(Loss and Cpu) or Maint", "故障")], []), remarks=["甲"])
    assert "overrules the above:\n[2] 甲" in last_words(request)
    _, [request] = translated("", statements([("Maint", "故障")], [], []), remarks=["不对"], runbook=compiled.runbook)
    assert "[2] 甲\n[3] 不对" in last_words(request)
    assert "(Loss and Cpu) or Maint" in last_words(request)


@pytest.mark.parametrize(
    ("text", "replies", "words"),
    [
        ("---", [], "No sentence gives"),
        ("What is for lunch?", [statements([])], "No sentence gives"),
        ("Loss is X. " * (MAX_SENTENCES + 1), [], "can have 100 sentences"),
        ("Loss is X.", ["no idea"] * 2, "invalid JSON"),
        ("Loss is X. Heat is Y.", [statements([("Loss", "X")])] * 2, "too short"),
        ("Loss is X.", [Say('{"sentences": [', finish_reason="length")] * 2, "could not read the prompt"),
    ],
    ids=["empty", "off topic", "huge", "nonsense", "stops early", "cut short"],
)
def test_what_cannot_be_read_is_a_clear_error(text, replies, words):
    with pytest.raises(RunbookError, match=words):
        translated(text, *replies)


def test_an_endpoint_that_is_down_is_not_the_operators_fault():
    with pytest.raises(ModelStop, match="not translated"):
        translated("Loss is X.", Fault(500))


def test_the_tests_of_one_rule_are_about_one_row():
    when = [{"test": "Loss.pct > 2"}, {"tag": "Cpu"}, {"test": "Loss.pct < 9"}]
    compiled, _ = translated("Hot, with loss from 2 to 9, is X.", statements([(when, "X")]))
    same = compile_runbook(RUNBOOK.with_rules("if Loss.pct > 2 and Cpu and Loss.pct < 9 → X"))
    assert difference(same.plan, compiled.plan, FIELDS) is None

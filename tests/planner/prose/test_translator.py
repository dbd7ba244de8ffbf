"""The model's answers are scripted here. How well a real one answers is what `whyset eval` measures."""

import re
import subprocess
import sys

import pytest

from tests.support.scripted_model import Fault, ScriptedModel
from whyset.common.steps import Journal
from whyset.evaluation.rule_cases import difference
from whyset.llm.client import ModelClient
from whyset.llm.records import ModelUnavailable
from whyset.planner.prose.translator import translate
from whyset.runbooks.compiler import compile_runbook, needs_model
from whyset.runbooks.model import Runbook, RunbookError, Tag

pytestmark = pytest.mark.anyio

TAGS = {
    "Alerting": "Traffic fell.",
    "HighCpu": "CPU usage is above 90%.",
    "Loss": "Probes drop packets.",
    "Maint": "A change ticket is open.",
    "丢包": "",
    "维护中": "",
}
BLOCK = "A: open = Alerting - Maint\n  in open:\n  - ∩ Loss → Carrier\n"
TWO_RULES = "∩ HighCpu → Overload\n∩ Loss → Carrier\n"


def runbook(rules):
    tags = tuple(Tag(name=name, description=text) for name, text in TAGS.items())
    return Runbook(name="test", key="pop", dimensions="SELECT pop, isp FROM pops", tags=tags).with_rules(rules)


def options_in(request):
    ((field, schema),) = request["response_format"]["json_schema"]["schema"]["properties"].items()
    return field, schema["enum"]


def answering(*answers):
    """Gives the first of these answers that is on offer."""

    def reply(request):
        field, options = options_in(request)
        if {"A", "not A"} <= set(answers) & set(options):
            return {field: "not A" if re.search("not|不", request["messages"][-1]["content"]) else "A"}
        return {field: next((each for each in answers if each in options), options[-1])}

    return reply


async def translated(rules, *replies, journal=None):
    with ScriptedModel(*replies) as server:
        async with ModelClient(server.settings(retries=0)) as model:
            return await translate(runbook(rules), model, journal), server.requests


async def errors(rules, *answers):
    with pytest.raises(RunbookError) as raised:
        await translated(rules, answering(*answers))
    return [problem for problem in raised.value.problems if problem.severity == "error"]


@pytest.mark.parametrize(
    ("prose", "answers", "notation"),
    [
        (
            "POPs in Loss but not Maint are Carrier fault.",
            ["Carrier fault", "A and not B"],
            "Loss - Maint → Carrier fault",
        ),
        ("丢包但不在维护中的节点判为运营商丢包。", ["运营商丢包", "A and not B"], "丢包 - 维护中 → 运营商丢包"),
        ("除非在维护中，否则丢包的节点是链路中断", ["链路中断", "not A and B"], "丢包 - 维护中 → 链路中断"),
        ("除了维护中的节点以外，丢包的都是链路中断", ["链路中断", "not A and B"], "丢包 - 维护中 → 链路中断"),
        ("high CPU or loss means “Busy; or lossy”", ["Busy; or lossy", "A or B"], "HighCpu ∪ Loss → “Busy; or lossy”"),
        ("Loss is Carrier, except a-01 and b-02", ["Carrier", "A and not B"], 'Loss - {"a-01", "b-02"} → Carrier'),
        ("If a change ticket is open, it is Planned", ["Planned", "Maint", "A"], "Maint → Planned"),
        ("POPs whose isp is not Unicom are Foreign", ["Foreign", "not A"], 'isp != "Unicom" → Foreign'),
        ('If Loss mentions "v6", report Tunnel', ["Tunnel", "A"], 'Loss contains "v6" → Tunnel'),
        ("Loss means Carrier, and HighCpu means Busy", ["Carrier", "Busy", "A"], "Loss → Carrier; HighCpu → Busy"),
        (
            "Loss is Carrier, otherwise Unknown",
            ["Carrier", "Unknown", "A", "the rest"],
            "Loss → Carrier; else → Unknown",
        ),
        (
            "Maint means Planned. Otherwise, if in Loss, it is Carrier.",
            ["Planned", "Carrier", "A", "the rest"],
            "Maint → Planned; Loss - Maint → Carrier",
        ),
        (
            TWO_RULES + "Carrier takes priority over Overload.\nCarrier does not apply to POPs in Maint.",
            ["one cause wins", "X > Y", "does not apply", "A"],
            "Loss - Maint → Carrier; HighCpu - (Loss - Maint) → Overload",
        ),
        (
            TWO_RULES + "a-01 is exempt from all rules.",
            ["does not apply", "A"],
            'Loss - {"a-01"} → Carrier; HighCpu - {"a-01"} → Overload',
        ),
        (
            "∩ HighCpu → Overload\na-01 is exempt from all rules.\n∩ Loss → Carrier",
            ["does not apply", "A"],
            'Loss - {"a-01"} → Carrier; HighCpu - {"a-01"} → Overload',
        ),
        (
            TWO_RULES + "Overload only applies to POPs in Maint.",
            ["only there", "A"],
            "HighCpu ∩ Maint → Overload; Loss → Carrier",
        ),
        (TWO_RULES + "Use the first rule that matches.", ["first rule wins"], "A (first match):\n" + TWO_RULES),
        (
            'If Alerting is empty, say "Fine" and then stop.\n' + TWO_RULES,
            ["Fine", "stop if empty"],
            'if Alerting is empty, report "Fine" and stop\n' + TWO_RULES,
        ),
        (BLOCK + "  - POPs with HighCpu are Busy", ["Busy", "A"], BLOCK + "  - ∩ HighCpu → Busy"),
        (BLOCK + "POPs with HighCpu are Busy", ["Busy", "A"], BLOCK + "B: ∩ HighCpu → Busy"),
        (BLOCK + "  - The others are Odd", ["Odd", "the rest"], BLOCK + "  - otherwise → Odd"),
        (BLOCK + "The others are Odd", ["Odd", "the rest"], BLOCK + "B: otherwise → Odd"),
        (
            "For POPs not in Maint:\n- Loss means Carrier\nHighCpu means Busy",
            ["Carrier", "Busy", "A", "not A"],
            "Loss - Maint → Carrier; HighCpu → Busy",
        ),
        (
            "不在维护中的节点：\n- 丢包说明链路中断\n维护中的节点是割接",
            ["链路中断", "割接", "A", "not A"],
            "丢包 - 维护中 → 链路中断; 维护中 → 割接",
        ),
        (
            "A: POPs in Loss are Carrier\nB: every POP in (Alerting - assigned_A) → Review",
            ["Carrier", "A"],
            "Loss → Carrier; otherwise → Review",
        ),
    ],
)
async def test_prose_compiles_to_what_it_means(prose, answers, notation):
    result, _ = await translated(prose, answering(*answers))

    compiled = compile_runbook(result)
    assert difference(compile_runbook(runbook(notation)).plan, compiled.plan) is None, compiled.notation
    assert compiled.draft


async def test_notation_stays_as_written_and_every_other_line_is_marked():
    rules = BLOCK + "  - ∩HighCpu → Busy；∩丢包 → 链路\nBusy does not apply to a-01.\nPOPs in Maint are Planned."

    result, _ = await translated(rules, answering("Planned", "does not apply", "A"))

    written, lines = dict(result.rules), result.translation.lines
    assert {number for number, text in lines if text != written[number]} == {4, 6}
    assert [(each.line, each.note) for each in result.translation.sentences] == [
        (4, "Changed by line 5."),
        (5, "Changes line 4."),
        (6, ""),
    ]
    assert dict(lines)[4].endswith("∩丢包 → 链路")


async def test_rules_with_no_prose_cost_no_call():
    result, requests = await translated(TWO_RULES)

    assert (result.translation, requests) == (None, [])


async def test_the_model_is_offered_only_what_the_sentence_holds():
    sentence = "POPs in Loss or HighCpu are Carrier fault"

    _, requests = await translated(sentence, answering("Carrier fault", "A or B"))

    (_, causes), (_, conditions) = map(options_in, requests)
    assert all(cause in sentence for cause in causes[:-1])
    assert not any("C" in condition for condition in conditions)


async def test_each_call_is_journalled_with_its_prompt_version():
    steps = []

    result, requests = await translated(
        "Loss means Carrier", answering("Carrier", "A"), journal=Journal([steps.append])
    )

    calls = [step.data["model_call"] for step in steps]
    assert len(calls) == len(requests)
    assert {call["prompt"]: call["prompt_version"] for call in calls} == result.translation.prompts
    assert result.translation.model == "scripted"


async def test_a_dropped_negation_goes_back_to_the_model_as_a_smaller_question():
    replies = [{"cause": "Carrier"}, {"when": "A and B"}, {"when": "not A"}]

    result, requests = await translated("POPs in Loss but not in Maint are Carrier", *replies)

    assert requests[-1]["messages"][-1]["content"] == "Rule: not in A"
    assert "∉ Maint" in result.translation.sentences[0].notation


@pytest.mark.parametrize(
    ("prose", "answers", "left_out"),
    [
        ("POPs in Loss for 10 minutes are Carrier", ["Carrier", "filler", "A"], "10 minutes"),
        ("POPs in Loss in Fujian are Carrier", ["Carrier", "filler", "A"], "Fujian"),
        ("POPs in Loss at night are Carrier", ["Carrier", "time", "A"], "at night"),
        ("凌晨丢包的节点是割接", ["割接", "time", "A"], "凌晨"),
        ("POPs with CPU usage above 50% are Busy", ["Busy", "HighCpu", "filler", "A"], "CPU usage above 50%"),
        ("POPs with wet cables are Flooded", ["Flooded", "condition", "Loss", "Maint", "A"], "wet cables"),
    ],
)
async def test_a_part_that_no_tag_covers_is_reported_not_dropped(prose, answers, left_out):
    (problem,) = await errors("∩ Maint → Planned\n  " + prose, *answers)

    assert (problem.code, problem.line, problem.column) == ("not-understood", 2, prose.index(left_out) + 3)
    assert f"says “{left_out}”" in problem.message


async def test_a_description_in_other_words_counts_if_the_model_can_also_say_none():
    result, _ = await translated(
        "POPs with melting processors are Busy", answering("Busy", "condition", "HighCpu", "A")
    )

    assert result.translation.sentences[0].note == "“melting processors” is read as HighCpu."


@pytest.mark.parametrize(
    ("prose", "answers", "reading"),
    [
        ("POPs in Loss and HighCpu or Maint are Bad", ["Bad", "A and (B or C)"], "(pop ∈ Loss and pop ∈ HighCpu) or"),
        (TWO_RULES + "a-01 is exempt.", ["does not apply", "A"], "all rules"),
        ("Loss means Carrier. Among these, HighCpu means Busy.", ["Carrier", "Busy", "A"], "all its conditions"),
        ("in Maint:\n∩ Loss → Carrier\nHighCpu means Busy", ["Busy", "A"], "indent it"),
        (TWO_RULES + "Carrier overrides Overload. Overload overrides Carrier.", ["one cause wins", "X > Y"], "order"),
    ],
)
async def test_an_ambiguous_sentence_becomes_a_question(prose, answers, reading):
    (problem,) = await errors(prose, *answers)

    assert problem.code == "ambiguous"
    assert problem.message.endswith("?")
    assert reading in problem.fix


async def test_every_sentence_that_fails_is_named():
    problems = await errors("Ask the night shift.\n∩ Loss → Carrier\nLoss is measured hourly. Thanks a lot!")

    assert [(problem.line, problem.column) for problem in problems] == [(1, 1), (3, 1), (3, 26)]


async def test_a_rule_that_could_never_fire_is_refused():
    (problem,) = await errors(BLOCK + "  - POPs in Maint are Planned", "Planned", "A")

    assert "can never fire" in problem.message


@pytest.mark.parametrize(
    ("rules", "code"),
    [("∩ Los → Carrier\nHighCpu means Busy", "undefined-name"), ("Loss means " + "very " * 100 + "bad", "limit")],
)
async def test_a_slip_or_an_overlong_sentence_is_refused_before_any_call(rules, code):
    with pytest.raises(RunbookError) as raised:
        await translated(rules)

    assert [(problem.code, problem.line) for problem in raised.value.problems] == [(code, 1)]


async def test_an_unusable_reply_fails_its_sentence():
    with pytest.raises(RunbookError, match="could not be read by the model"):
        await translated("Loss means Carrier", lambda _: {"cause": "Something else"})


async def test_an_unreachable_model_is_not_blamed_on_the_sentence():
    with pytest.raises(ModelUnavailable, match="so line 1 is not translated"):
        await translated("Loss means Carrier", Fault(500))


@pytest.mark.parametrize(
    ("rules", "is_prose"),
    [
        ("POPs in Loss are Carrier.", True),
        ("丢包的节点都是运营商问题", True),
        ("丢包的节点都是运营商问题。", True),
        ("有丢包的节点 → 运营商问题", True),
        ("∩ Loss → Carrier unless in Maint", True),
        ("∩ Los → Carrier", False),
        ("∩ 丢包率 → 运营商问题", False),
        ("Loss ∩ Maint ∪ HighCpu → Bad", False),
        ("a = b - Loss\nb = a - Maint\n∩ a → Bad", False),
        ("∩ Loss →", False),
        ("a = (Loss - Maint", False),
        ("", False),
    ],
)
def test_only_prose_needs_a_model(rules, is_prose):
    with pytest.raises(RunbookError) as raised:
        compile_runbook(runbook(rules))

    assert needs_model(raised.value.problems) is is_prose


def test_asking_whether_a_model_is_needed_loads_no_client():
    code = "import sys, whyset.planner.prose; sys.exit(bool({'openai', 'mcp'} & set(sys.modules)))"

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


async def test_a_model_that_insists_against_the_wording_gets_the_sentence_refused():
    (problem,) = await errors("POPs in Loss but not in Maint are Carrier", "Carrier", "A and B", "A")

    assert "could not settle" in problem.message


async def test_the_lints_finding_goes_back_to_the_model():
    rules = BLOCK + "  - POPs spared Maint are Surprise"
    replies = [{"cause": "Surprise"}, {"sort": "filler"}, {"when": "A"}, {"when": "not A"}]

    result, requests = await translated(rules, *replies)

    assert "can never fire" in requests[-1]["messages"][-1]["content"]
    assert "∉ Maint" in result.translation.sentences[0].notation


async def test_words_cut_off_the_front_of_a_cause_are_not_filler():
    (problem,) = await errors("丢包的节点，机房掉电", "掉电", "filler", "A")

    assert "says “机房”" in problem.message


async def test_filler_in_one_clause_does_not_excuse_a_negation_in_another():
    (problem,) = await errors("POPs in Loss, frankly, are Carrier", "Carrier", "filler", "not A")

    assert "could not settle" in problem.message

"""`--grouping model` and `--summary`: whatever the model says, the verdicts are the checked ones."""

import json
from dataclasses import replace

import pytest

from tests.support.scripted_model import Fault, ScriptedModel
from tests.support.telemetry import END, RULES, START, VERDICTS, causes_of, run_request, runbook_text
from whyset.planner.proposals import KEYS_A_CALL, MAX_KEYS
from whyset.planner.summary import fault_in
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.rules.result import CauseGroup, Result, Verdict
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for

WRONG = VERDICTS | {"fj-2": ["Packet loss"], "gd-2": ["Manual review", "Overload"]}


@pytest.fixture
def consult(services, monkeypatch):
    def start(*replies, text=None, env=None, **options):
        compiled = compile_runbook(parse_runbook(text or runbook_text()))
        request = replace(request_for(compiled.runbook, START, END), **(options or {"grouping": "model"}))
        with ScriptedModel(*replies) as server:
            for name, value in (server.env | (env or {})).items():
                monkeypatch.setenv(name, value)
            result = run_request(services, compiled, request)
        return result, ["\n".join(turn["content"] for turn in each["messages"]) for each in server.requests]

    return start


def test_the_model_gets_the_exact_differences_and_tries_again(consult):
    result, said = consult(WRONG, VERDICTS)
    assert [proposal.wrong_keys for proposal in result.proposals] == [2, 0]
    assert "fj-2 lacks “Overload”" in said[1]
    assert "gd-2 has “Overload”, which no rule gives it. It belongs to fj-2." in said[1]
    assert (result.ok, result.warnings, result.usage.model_calls) == (True, [], 2)
    assert '"gd-1": Alerting; Maintenance; Loss; Upgrade\n' in said[0]
    assert "CHG-1" not in said[0]


@pytest.mark.parametrize(
    ("replies", "why"),
    [
        ([WRONG, dict.fromkeys(VERDICTS, ()), WRONG], "proposal 3 is still wrong about 2 of 4 keys"),
        ([WRONG, WRONG], "proposal 2 is still wrong"),
        ([{"xx-9": ["Gremlins"]}] * 2, "does not fit the schema"),
        ([Fault(401)], "401"),
    ],
)
def test_the_computed_grouping_stands_if_they_still_disagree(consult, replies, why):
    result, _ = consult(*replies)
    assert (result.ok, causes_of(result)) == (True, VERDICTS)
    assert result.warnings[0].startswith("The computed grouping stands")
    assert why in result.warnings[0]


@pytest.mark.parametrize(("count", "calls"), [(KEYS_A_CALL * 2 + 1, 3), (MAX_KEYS + 1, 0)])
def test_many_keys_go_in_bounded_parts_or_not_at_all(consult, count, calls):
    def answer(request):
        return {key: ["Manual review"] for key in request["response_format"]["json_schema"]["schema"]["properties"]}

    result, said = consult(answer, text=runbook_text(Alerting=f"SELECT toString(number) FROM numbers({count})"))
    assert (len(said), len(result.verdicts), bool(result.warnings)) == (calls, count, not calls)


def test_masked_keys_are_given_stand_ins(consult):
    def hidden(grouping):
        return json.dumps(grouping).replace("fj-", "masked-key-")

    replies = hidden(WRONG), hidden(VERDICTS), {"summary": "masked-key-2: Overload"}
    result, said = consult(*replies, env={"LLM_MASK_PATTERNS": "^fj-"}, grouping="model", summary=True)
    assert (result.proposals[-1].wrong_keys, result.summary) == (0, "fj-2: Overload")
    assert "fj-" not in "".join(said)


def test_the_summary_follows_the_operators_output_section(consult):
    text = runbook_text(f"规则：\n{RULES}\n输出：\n同一 POP 多原因用中文逗号连接。")
    result, said = consult(
        {"summary": "bj-1: Packet loss"}, {"summary": "fj-2: Packet loss，Overload"}, text=text, summary=True
    )
    assert "同一 POP 多原因用中文逗号连接。" in said[0]
    assert "it names bj-1, which is not in the result" in said[1]
    assert "written by a model\n\nfj-2: Packet loss，Overload" in to_markdown(diagnosis_report(result))


def test_a_summary_that_stays_unfounded_is_left_out(consult):
    result, _ = consult(*[{"summary": "gd-1: Overload"}] * 2, summary=True)
    assert (result.ok, result.summary) == (True, "")
    assert result.warnings[0].endswith("so there is no summary.")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("fj-cm-01 and fj-cm-02 have overload. gd-ct-01: 原因1, 3 POPs in all.", ""),
        ("“Overload”:\n- fj-cm-01\n- fj-cm-02\ncandidate_A5 = fj-cm-01", ""),
        ("节点gd-ct-01的原因是原因1。", ""),
        ("Overload at fj-cm-01 and fj-cm-09", "names fj-cm-09"),
        ("Overload at FJ-CM-01", "names FJ-CM-01"),
        ("Overload at fj-cm-01 and 北京一", "names 北京一"),
        ("gd-ct-01：原因10", "names 原因10"),
        ("fj-cm-01: Overload, from a “power cut”", "names power cut"),
        ("gd-ct-01: 原因1. fj-cm-01 lost power.", "fj-cm-01 without its cause"),
        ("fj-cm-01: 原因1\ngd-ct-01: Overload", "gives fj-cm-01 the cause 原因1"),
        ("fj-cm-01: Overload and 原因1", "gives fj-cm-01 the cause 原因1"),
        ("All is well.", "none of the result's causes"),
    ],
)
def test_a_summary_may_name_only_what_is_in_the_result(text, fault):
    verdicts = {"fj-cm-01": Verdict(["Overload"]), "fj-cm-02": Verdict(["Overload"]), "gd-ct-01": Verdict(["原因1"])}
    result = Result("diagnosed", "", verdicts, {"Overload": CauseGroup(), "原因1": CauseGroup()}, {"candidate_A5": []})
    found = fault_in(text, result, ["Overload", "原因1", "原因10"], ["北京一"])
    assert (fault in found, bool(found)) == (True, bool(fault))


@pytest.mark.parametrize("option", ["--grouping=model", "--summary"])
def test_without_a_model_the_option_is_refused_with_the_settings_to_add(whyset, option):
    ran = whyset("diagnose", "drop", option)
    assert (ran.code, "needs a model. Set LLM_BASE_URL, LLM_MODEL" in ran.err) == (2, True)

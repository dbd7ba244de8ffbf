"""Whatever the model says, a claim stands only on rows that a query gave, and the verdicts stay."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.scripted_model import Fault, Hang, ScriptedModel
from tests.support.shop import END, SLOW_DB, START
from tests.support.telemetry import run_request
from whyset.investigator import hypotheses
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for

DONE = {"hypotheses": []}
HELD = {"rows": [1], "finding": "db had 40 locks.", "outcome": "held"}


@pytest.fixture
def locks(shop):
    shop.fill(**SLOW_DB)
    window = "ts >= {start} AND ts < {end}"
    return f"SELECT service, max(locks) AS most FROM {shop.name}.metrics WHERE {window} GROUP BY 1 ORDER BY 2 DESC, 1"


@pytest.fixture
def investigate(services, shop, monkeypatch):
    def start(*replies, front="", env=None, start=START, **options):
        compiled = compile_runbook(parse_runbook(shop.runbook(front=front, alerting=())))
        request = replace(request_for(compiled.runbook, start, END), **(options or {"investigate": True}))
        with ScriptedModel(*replies) as server:
            for name, value in (server.env | (env or {})).items():
                monkeypatch.setenv(name, value)
            result = run_request(services, compiled, request)
        assert (result.ok, result.verdicts["web"].causes) == (True, ["Manual review"])
        return result, ["\n".join(turn["content"] for turn in each["messages"]) for each in server.requests]

    return start


def ideas(*queries):
    return {"hypotheses": [{"text": f"Idea {'abcdefgh'[at]}.", "sql": sql} for at, sql in enumerate(queries)]}


def test_it_reports_what_held_what_was_ruled_out_and_what_is_open(investigate, locks, shop, services):
    own = f"SELECT service FROM {shop.name}.metrics WHERE service IN {{left_1}} AND locks > 0"

    def read(request):
        asked = request["messages"][-1]["content"]
        if "Idea b" in asked:
            return {"rows": [], "finding": "web has no locks.", "outcome": "ruled out"}
        return HELD if "Idea a" in asked else {"rows": [], "finding": "Can't tell.", "outcome": "open"}

    result, said = investigate(ideas(locks, own, f"{locks} LIMIT 2"), read, read, read, DONE)
    held, *others = result.investigation.hypotheses
    assert (held.outcome, held.columns, held.rows, held.total_rows) == ("held", ["service", "most"], [["db", 40]], 20)
    assert [(each.outcome, each.total_rows) for each in others] == [("ruled out", 0), ("open", 2)]
    assert '"path": ["web", "cart", "db"]' in said[0]
    assert "db had 40 locks." in said[-1]
    assert services.store.runs.result(result.run).investigation == result.investigation
    assert "Held. db had 40 locks." in [step.text for step in services.store.runs.steps(result.run)]
    assert "max(locks)" in to_markdown(diagnosis_report(result, full=False))


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"finding": "db had 97 locks."}, "don't hold 97"),
        ({"rows": [2]}, "don't hold 40"),
        ({"rows": [99]}, "cites no row"),
        ({"finding": " "}, "no finding"),
    ],
)
def test_a_claim_that_its_rows_do_not_bear_out_is_sent_back_and_then_left_open(investigate, locks, change, why):
    result, said = investigate(ideas(locks), HELD | change, HELD | change, DONE)
    [refused] = result.investigation.hypotheses
    assert (refused.outcome, refused.rows, why in refused.finding, why in said[2]) == ("open", [], True, True)
    result, _ = investigate(ideas(locks), HELD | change, HELD, DONE)
    assert result.investigation.hypotheses[0].outcome == "held"


@pytest.mark.parametrize(
    "wrong", ["SELECT 'db', 40", "SELECT nothing FROM {shop}.metrics", "DROP TABLE {shop}.metrics"]
)
def test_a_query_that_fails_or_reads_no_table_is_mended_once(investigate, locks, shop, wrong):
    wrong = wrong.format(shop=shop.name)
    result, _ = investigate(ideas(wrong), {"sql": wrong}, DONE)
    assert result.investigation.hypotheses[0].finding.startswith("Its query failed.")
    result, _ = investigate(ideas(wrong), {"sql": locks}, HELD, DONE)
    assert result.investigation.hypotheses[0].rows == [["db", 40]]


def test_the_budget_ends_it_and_what_was_tested_is_kept(investigate, locks):
    result, said = investigate(ideas(locks), HELD, env={"LLM_BUDGET_STEPS": "2"})
    assert (len(said), result.investigation.hypotheses[0].outcome) == (2, "held")
    assert "It stopped early" in to_markdown(diagnosis_report(result))


def test_a_model_that_repeats_itself_or_fails_ends_it(investigate, locks):
    result, said = investigate(ideas(locks), HELD, ideas(locks))
    assert (len(said), len(result.investigation.hypotheses), result.investigation.stopped) == (3, 1, "")
    assert investigate(Fault(401))[0].investigation.stopped


def test_a_runbook_can_start_it_and_a_notification_does_not_wait_long(investigate, locks, monkeypatch):
    assert investigate(summary=False)[0].investigation is None
    assert investigate(front="investigate: true", investigate=False)[0].investigation is None
    monkeypatch.setattr(hypotheses, "UNATTENDED_SECONDS", 1)
    result, _ = investigate(Hang(), front="investigate: true", unattended=True)
    assert "notification" in result.investigation.stopped


def test_a_search_investigates_one_window(investigate, locks):
    result, said = investigate(ideas(locks), HELD, DONE, start=END - timedelta(hours=1))
    assert (len(said), result.investigation.end - result.investigation.start) == (3, END - START)


def test_masked_keys_stay_from_the_model(investigate, locks):
    reading = HELD | {"finding": "One service had 40 locks."}
    result, said = investigate(ideas(locks), reading, DONE, env={"LLM_MASK_COLUMNS": "service"})
    assert result.investigation.hypotheses[0].rows == [["[masked]", 40]]
    assert not [text for text in said if '"cart"' in text or '"db"' in text or '"web"' in text]

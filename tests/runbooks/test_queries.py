"""SQL, causes and notes that would quietly mean something else."""

import pytest

from tests.support.telemetry import IN_WINDOW, RULES, run_request, runbook_text
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import RunbookError
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for

MAIN = f"SELECT pop FROM metrics WHERE {IN_WINDOW}"


def compiled(rules=RULES, **parts):
    return compile_runbook(parse_runbook(runbook_text(rules, **parts)))


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"Alerting": MAIN + " AND isp = '${isp}'"}, "variable ${isp}"),
        ({"Cpu": MAIN + " AND isp LIKE '%$isp%'"}, "variable $isp"),
        ({"Cpu": MAIN + " AND isp IN (${isp:sqlstring})"}, "variable ${isp:sqlstring}"),
        ({"Cpu": MAIN + " AND isp = '[[isp]]'"}, "variable [[isp]]"),
        ({"Cpu": MAIN + " AND isp = '{{ isp }}'"}, "variable {{ isp }}"),
        ({"Cpu": "SELECT pop FROM metrics WHERE ts > '{start:String}'"}, "in quotes"),
        ({"front": "impact: SELECT pop, 1 FROM metrics WHERE isp = '$isp'"}, "`impact` has the dashboard variable"),
        ({"Cpu": "SELECT pop FROM metrics WHERE ts > NOW() - 900"}, "uses NOW()"),
        ({"Cpu": "SELECT pop FROM metrics WHERE toDate(ts) = today ()"}, "uses today()"),
        ({"Cpu": "SELECT pop FROM metrics WHERE ts > current_timestamp - 900"}, "uses current_timestamp"),
        ({"Alerting": MAIN + " ORDER BY loss DESC LIMIT 10"}, "LIMIT 10 would hide keys"),
        ({"Alerting": f"SELECT pop FROM ({MAIN} LIMIT 5, 10)"}, "would hide keys"),
        ({"Alerting": f"WITH worst AS ({MAIN} limit 3) SELECT pop FROM worst"}, "would hide keys"),
        ({"Cpu": MAIN + " AND isp = '%(isp)s'"}, "variable %(isp)s"),
        ({"Cpu": "SELECT pop FROM metrics WHERE toString(ts) > '{start}'"}, "variable {start}"),
        ({"Cpu": "SELECT pop FROM metrics WHERE ts > '2026-01-01 08:00:00'"}, "is tied to '2026-01-01 08:00:00'"),
        ({"Alerting": MAIN + " ORDER BY pop OFFSET 2"}, "OFFSET 2 would hide keys"),
        ({"Alerting": MAIN + " LIMIT 2 BY isp"}, "would hide keys"),
        ({"Alerting": MAIN + " LIMIT 1 BY pop LIMIT 5"}, "would hide keys"),
        ({"Alerting": MAIN.replace("SELECT", "SELECT TOP 3")}, "would hide keys"),
    ],
)
def test_a_query_that_would_answer_another_question_is_refused(parts, words):
    with pytest.raises(RunbookError) as refusal:
        compiled(**parts)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "sql",
    [
        MAIN + " AND match(path, '^/a$') AND JSON_VALUE(body, '$.code') != 'US$5' -- was ${isp}, now() LIMIT 3",
        MAIN + " AND note != 'since now() LIMIT 3' AND `limit` > 3 AND x IN [[1], [a]] /* today() */",
        MAIN + " ORDER BY ts DESC LIMIT 1 BY pop",
        MAIN + " AND pop IN (SELECT pop FROM pops ORDER BY size DESC LIMIT 100)",
        MAIN + " AND loss > (SELECT loss FROM limits LIMIT 1)",
    ],
)
def test_what_only_looks_like_one_is_not(sql):
    assert compiled(Alerting=sql, front="freshness: SELECT now()").plan


def test_a_version_that_was_stored_with_such_a_query_says_so_when_it_runs(services):
    sound = compiled()
    stored = sound.runbook.model_copy(
        update={"tags": parse_runbook(runbook_text(Cpu="SELECT 'fj-1' WHERE now()")).tags}
    )
    request = request_for(stored, "2026-03-01T08:00:00Z")
    result = run_request(services, type(sound)(stored, sound.plan), request)
    assert (result.status, "uses now()" in result.tags["Cpu"].reason) == ("partial", True)


@pytest.mark.parametrize(
    ("cause", "held"),
    [
        ("Overload outside Maintenance", "Maintenance"),
        ("Overload during maintenance", "Maintenance"),
        ("Overload above 95%", "95%"),
        ("Overload above 95", "95"),
        ("Overload lasting 10min", "10min"),
        ("Overload apart from b", "b"),
        ("Overload away from fj-1", "fj-1"),
        ("过载超过９５％", "95%"),
        ("过载持续五分钟", "五分钟"),
        ("非Maintenance期间过载", "Maintenance"),
    ],
)
def test_a_cause_that_holds_what_its_rule_does_not_test_is_quoted_or_declared(cause, held):
    with pytest.raises(RunbookError, match=f"(holds |含有)“{held}”"):
        compiled(f"A: ∩ Cpu → {cause}")
    assert compiled(f'A: ∩ Cpu → "{cause}"').plan.causes == (cause,)
    assert compiled(f"A: ∩ Cpu → {cause}", front=f'causes: {{"{cause}": {{owner: x}}}}').plan.causes == (cause,)


@pytest.mark.parametrize(
    "cause",
    ["Maintenance window", "5xx spike", "Origin returns 502", "Spike of 5xx", "Tier 2 outage", "Plan B", "根因1"],
)
def test_an_ordinary_name_is_a_name(cause):
    assert compiled(f"A: ∩ Maintenance → {cause}").plan.causes == (cause,)


@pytest.mark.parametrize("heading", ["## Notes", "### Notes", "## 备注"])
def test_a_condition_among_the_notes_is_told(heading):
    notes = f"{RULES}\n{heading}\nOverload counts outside Maintenance.\nAsk the night shift."
    assert [each.message for each in compiled(notes).warnings] == [
        "This note speaks of “Maintenance”, but only the rules are enforced."
    ]
    with pytest.raises(RunbookError, match="This is a rule"):
        compiled(f"{RULES}\n{heading}\n∩ Cpu → Busy")

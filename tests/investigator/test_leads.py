from datetime import timedelta

import anyio
import pytest

from tests.support.shop import END, IN_WINDOW, SLOW_DB, START, during
from tests.support.telemetry import run
from whyset.authoring.dry_run import dry_run
from whyset.investigator import signals
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import RunbookError
from whyset.runbooks.reader import parse_runbook
from whyset.store.runs import Request


@pytest.fixture
def diagnose(services, shop):
    def start(*, start=START, on_step=None, **runbook):
        return run(services, shop.runbook(**runbook), start=start, end=END, on_step=on_step)

    return start


def origins(result):
    return [lead.key for lead in result.leads if lead.kind == "origin" and not lead.runner_up]


def test_the_origin_is_found_along_the_relations(shop, diagnose, services):
    shop.fill(**SLOW_DB)
    result = diagnose()
    first, *others = (lead for lead in result.leads if lead.kind == "origin")
    assert (first.key, first.signal, first.path, first.keys) == ("db", "latency", ["web", "cart", "db"], ["web"])
    assert (first.since, first.strength) == (END - timedelta(minutes=12), "strong")
    assert (first.actual, first.expected) == (pytest.approx(420, rel=0.05), pytest.approx(21, rel=0.05))
    assert [(each.key, each.runner_up, each.strength) for each in others] == [
        ("cart", True, "weak"),
        ("web", True, "weak"),
    ]
    assert (result.ok, result.verdicts["web"].causes) == (True, ["Manual review"])
    assert [each.lead for each in result.incidents] == [{"service": "db"}]
    assert services.store.runs.result(result.run).leads == result.leads
    assert "web → cart → db; strong lead" in to_markdown(diagnosis_report(result, full=False))


def test_with_no_relations_every_key_is_a_candidate_and_one_with_a_cause_comes_last(shop, diagnose):
    shop.fill(latency=f"if({during('mail')}, 500, {SLOW_DB['latency']})")
    result = diagnose(relations=False, alerting=["web", "mail"])
    first = next(lead for lead in result.leads if lead.kind == "origin")
    assert (first.key, first.path, first.keys) == ("db", [], ["web"])
    assert [each.lead for each in result.incidents] == [{}, {}]


@pytest.mark.parametrize(
    "trouble",
    [
        pytest.param({"where": "cityHash64(service, number) % 3 > 0"}, id="gaps"),
        pytest.param({"where": "number % 5 = 0"}, id="five-minute rows"),
        pytest.param({"requests": "if(service = 'index' AND ago < 200, 50, 1)"}, id="a level that moved long ago"),
        pytest.param({"requests": f"if({during('index', 40, 28)}, 50, 1)"}, id="an earlier fault's end"),
        pytest.param({"requests": "1.2 + sin(ago * pi() / 720)"}, id="a daily cycle"),
        pytest.param({"requests": "if(service = 'index' AND ago % 1440 < 12, 90, 1)"}, id="a nightly job"),
        pytest.param({"requests": "if(service = 'index' AND ago = 5, 1000, 1)"}, id="one spike"),
        pytest.param({"requests": "if(service = 'index', if(ago % 2, nan, inf), -1)"}, id="odd numbers"),
        pytest.param({"requests": f"if({during('queue')}, 90, 1)"}, id="a change out of reach"),
    ],
)
def test_noise_hides_no_fault_and_makes_none(shop, diagnose, trouble):
    shop.fill(**SLOW_DB, **trouble)
    assert origins(diagnose(front="history: 1d")) == ["db"]
    shop.fill(**trouble)
    calm = diagnose(front="history: 1d")
    assert (calm.leads, calm.warnings) == ([], [])


def test_two_faults_at_once_get_an_origin_each(shop, diagnose):
    shop.fill(latency=f"multiIf({during('queue')}, 6, {during('mail')}, 3, {SLOW_DB['latency']})")
    result = diagnose(alerting=["web", "mail"], rules='A: ∩ {"x"} → Known\nB: otherwise → Manual')
    assert origins(result) == ["db", "queue"]
    assert {each.lead["service"]: each.keys for each in result.incidents} == {"db": ["web"], "queue": ["mail"]}


def test_a_fault_that_began_before_the_window_is_dated(shop, diagnose):
    shop.fill(latency=f"multiIf({during('search', 40, 40)}, 9, {during('web', 39, 39)}, 4, 1)")
    first = diagnose().leads[0]
    assert (first.key, first.since) == ("search", END - timedelta(minutes=40))


def test_another_signal_explains_the_symptom_if_it_moved_first(shop, diagnose):
    shop.fill(latency=f"if({during('web', 8, 8)}, 9, 1)", locks=f"if({during('cart', 12, 12)}, 40, 0)")
    assert [(each.key, each.signal) for each in diagnose().leads[:1]] == [("cart", "locks")]
    shop.fill(latency=f"if({during('web', 12, 12)}, 9, 1)", locks=f"if({during('cart', 6, 6)}, 40, 0)")
    assert origins(diagnose()) == ["web"]


@pytest.mark.parametrize(
    "symptom", [f"if({during('web')} OR {during('app')}, 9, 1)", "1"], ids=["seen", "in no signal"]
)
def test_what_several_alerting_keys_depend_on_explains_them_with_no_symptom_of_its_own(shop, diagnose, symptom):
    shop.fill(latency=symptom, requests=f"if({during('cart')}, 2, 1)")
    result = diagnose(alerting=["web", "app"])
    assert [(each.lead, each.keys) for each in result.incidents] == [({"service": "cart"}, ["app", "web"])]


def test_a_key_that_fell_silent_can_be_the_origin(shop, diagnose):
    shop.fill(latency=f"if({during('web')}, 5, 1)", where=f"NOT {during('cart')}")
    result = diagnose()
    assert (origins(result), result.leads[0].since) == (["cart"], END - timedelta(minutes=10))
    assert "no rows since 11:50" in to_markdown(diagnosis_report(result))


def test_a_signal_lead_is_what_healthy_keys_do_not_share(shop, diagnose):
    hit = f"{during('idle1')} OR {during('idle2')}"
    shop.fill(locks=f"if({hit}, 9, 0)", requests="if(ago <= 10, 0.2, 1)")
    [lead] = [each for each in diagnose(alerting=["idle1", "idle2"]).leads if each.kind == "signal"]
    assert (lead.signal, lead.actual, lead.expected, lead.keys, lead.healthy) == ("locks", 9, 0, ["idle1", "idle2"], 0)


def test_a_run_that_is_filtered_to_an_alerts_keys_still_has_peers(shop, services):
    shop.fill(locks=f"if({during('idle1')}, 9, 0)")
    result = run(services, shop.runbook(alerting=["idle1"]), start=START, end=END, where={"service": "idle1"})
    assert [(lead.signal, lead.healthy) for lead in result.leads if lead.kind == "signal"] == [("locks", 0)]


def test_a_search_keeps_the_origin(shop, diagnose):
    shop.fill(**SLOW_DB)
    result = diagnose(alerting=(), start=END - timedelta(hours=1))
    assert (result.ok, origins(result), [each.lead for each in result.incidents]) == (True, ["db"], [{"service": "db"}])


def test_keys_of_several_columns_and_other_types(shop, services):
    shop.fill(locks=f"if({during('db')}, 9, 0)")
    columns = "toFixedString(substring(service, 1, 2), 2) AS name, length(service) AS size"
    text = shop.runbook(
        relations=False, signals=f"SELECT {columns}, toDateTime64(ts, 3) AS at, locks FROM {shop.name}.metrics"
    )
    text = text.replace("key: service", "key: [name, size]").replace("'mail'", "'ma' AS name, 4 AS size")
    result = run(
        services, text.replace("arrayJoin(['web']) AS service", "'we' AS name, 3 AS size"), start=START, end=END
    )
    assert [(lead.key, lead.where) for lead in result.leads[:1]] == [("db / 2", {"name": "db", "size": "2"})]


def test_only_candidates_and_peers_are_read_and_nothing_if_all_is_explained(shop, diagnose, monkeypatch):
    shop.fill(**SLOW_DB)
    monkeypatch.setattr("whyset.investigator.leads.MAX_PEERS", 1)
    steps = []
    diagnose(alerting=["mail"], on_step=steps.append)
    assert {step.subtask for step in steps if step.agent == "executor"} == {"Slow", "Maintenance"}
    diagnose(alerting=["cart"], on_step=steps.append)
    assert [step.text for step in steps if (step.subtask, step.phase) == ("signals", "act")][-1] == "3 rows"


def test_small_batches_give_the_same_leads(shop, diagnose, monkeypatch):
    shop.fill(**SLOW_DB)
    whole = diagnose().leads
    monkeypatch.setattr(signals, "_VALUES_AT_ONCE", 1)
    assert diagnose().leads == whole


@pytest.mark.parametrize(
    ("sql", "fix"),
    [
        ("SELECT service, avg(latency) AS latency FROM t GROUP BY service", "toStartOfMinute"),
        ("SELECT service, toStartOfMinute(ts) AS minute FROM t", "no number column"),
        ("SELECT service, ts, latency FROM t WHERE ts > now() - 60", "ignore the window"),
    ],
)
def test_what_the_text_shows_to_be_wrong_is_refused(shop, sql, fix):
    with pytest.raises(RunbookError, match=fix):
        compile_runbook(parse_runbook(shop.runbook(signals=sql)))


@pytest.mark.parametrize(
    ("columns", "why"),
    [
        ("service, latency, locks", "needs a time column"),
        ("service, ts, service AS again", "no number column"),
        ("service, ts, nothing", "nothing"),
        ("*", "shorten `history`"),
    ],
)
def test_a_bad_query_fails_a_dry_run_and_leaves_the_verdicts_standing(
    shop, diagnose, services, monkeypatch, columns, why
):
    shop.fill(**SLOW_DB)
    monkeypatch.setattr(signals, "MAX_ROWS", 1_000)
    sql = f"SELECT {columns} FROM {shop.name}.metrics WHERE {IN_WINDOW}"
    result = diagnose(signals=sql)
    assert (result.ok, result.leads, result.verdicts["web"].causes) == (True, [], ["Manual review"])
    assert result.warnings[0].startswith("Leads from the signals are missing.")
    assert why in result.warnings[0]
    compiled = compile_runbook(parse_runbook(shop.runbook(signals=sql)))
    problems = anyio.run(dry_run, compiled, Request(START, END), services.source)
    assert [why in each.message for each in problems if each.severity == "error"] == [True]


def test_signals_with_no_rows_are_not_taken_for_calm(shop, diagnose):
    shop.fill(where="ago > 500")
    assert "too few rows" in diagnose().warnings[0]

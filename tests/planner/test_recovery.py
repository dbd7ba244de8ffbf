"""Runs in which a model writes SQL: what is marked, what is kept, and when the model is left alone."""

import csv
import io
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from unittest.mock import patch

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.support.scripted_model import Fault, ScriptedModel
from tests.support.telemetry import END, START, TAGS, VERDICTS, causes_of, run, run_request, runbook_text, services_on
from whyset.common import tracing
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.reports.spreadsheet import to_csv
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.attempt import Attempt
from whyset.runs.history import load_run
from whyset.runs.requests import request_for

RENAMED = TAGS["Cpu"].replace("cpu >", "load >")
BROKEN = runbook_text(Cpu=RENAMED)
CPU = {"column": "cpu"}


@pytest.fixture
def services(chdb_path, database):
    with services_on(chdb_path, database, allowed_databases=database) as opened:
        yield opened


@pytest.fixture
def model(monkeypatch):
    with ExitStack() as stack:

        def start(*replies, **settings):
            server = stack.enter_context(ScriptedModel(*replies))
            for name, value in (server.env | settings).items():
                monkeypatch.setenv(name, value)
            return server

        yield start


def run_compiled(services, compiled, **options):
    return run_request(services, compiled, replace(request_for(compiled.runbook, START, END), **options))


def run_unattended(services, text):
    return run_compiled(services, compile_runbook(parse_runbook(text)), unattended=True)


def provisional(result):
    return [key for key, verdict in result.verdicts.items() if verdict.provisional]


def decisions(services, result):
    steps = services.store.runs.steps(result.run)
    return [(step.data["replan"], step.data["tag"]) for step in steps if "replan" in step.data]


def test_only_the_verdicts_that_need_repaired_sql_are_provisional(services, model):
    model(CPU)
    result = run(services, BROKEN)
    assert (result.status, result.check.ok, result.draft, causes_of(result)) == ("diagnosed", True, True, VERDICTS)
    assert provisional(result) == ["fj-1", "fj-2", "gd-2"]
    assert (result.usage.model_calls, result.usage.input_tokens, result.usage.output_tokens) == (1, 10, 5)
    assert decisions(services, result) == [("repair", "Cpu")]
    (call,) = [step.data["model_call"] for step in services.store.runs.steps(result.run) if "model_call" in step.data]
    assert (call["prompt"], call["prompt_version"], call["model"], call["input_tokens"]) == (
        "sql-column",
        "2",
        "scripted",
        10,
    )
    assert load_run(services.store, result.run).rechecked() == result


def test_a_second_run_uses_the_waiting_draft_and_is_still_marked(services, model):
    model(CPU)
    first, second = run(services, BROKEN), run(services, BROKEN)
    assert (second.verdicts, second.draft_version, second.usage.model_calls) == (first.verdicts, first.draft_version, 0)


def test_the_draft_stays_provisional_until_approved_and_needs_no_model(services, model):
    model(CPU)
    first, releases = run(services, BROKEN), services.releases
    assert releases.drafts_based_on(first.version) == [first.draft_version]
    drafted = run_compiled(services, releases.load(first.draft_version))
    assert (provisional(drafted), drafted.draft_version) == (provisional(first), first.draft_version)
    releases.approve(first.draft_version, "operator")
    approved = run_compiled(services, releases.live("drop"))
    assert (causes_of(approved), provisional(approved), approved.draft) == (VERDICTS, [], False)
    assert drafted.usage.model_calls == approved.usage.model_calls == 0


@pytest.mark.parametrize(("front", "mark"), [("", "provisional"), ("language: zh", "暂定")])
def test_every_report_marks_them_and_says_how_to_review(services, model, front, mark):
    model(CPU)
    result = run(services, runbook_text(front=front, Cpu=RENAMED))
    for full in (True, False):
        text = to_markdown(diagnosis_report(result, full=full))
        rows = {line.split()[1]: mark in line for line in text.splitlines() if line.startswith(("| fj-", "| gd-"))}
        assert rows == {"fj-1": True, "fj-2": True, "gd-1": False, "gd-2": True}
        assert mark in text.splitlines()[0]
        assert f"whyset review {result.draft_version}" in text
        assert "cpu > 90" in text
        assert "✓" not in text
    cells = {row["key"]: (row["provisional"], row["review"]) for row in csv.DictReader(io.StringIO(to_csv(result)))}
    assert (cells["fj-1"], cells["gd-1"]) == (("true", f"whyset review {result.draft_version}"), ("false", ""))


def test_a_resumed_run_keeps_the_marks_the_draft_and_the_spending(services, model):
    model(CPU)
    compiled, jobs = compile_runbook(parse_runbook(BROKEN)), services.store.jobs
    services.runs.submit(compiled, request_for(compiled.runbook, START, END))
    add_fact = jobs.add_fact

    def die_after_the_models_tag(claim, name, fact, *more):
        add_fact(claim, name, fact, *more)
        if fact.sql_by:
            raise InterruptedError

    def attempt():
        return Attempt(jobs.claim(timedelta(0)), services.store, services.releases, services.source).run(compiled)

    with patch.object(jobs, "add_fact", die_after_the_models_tag), pytest.raises(ExceptionGroup):
        attempt()
    result = attempt()
    assert (provisional(result), result.usage.model_calls) == (["fj-1", "fj-2", "gd-2"], 1)
    assert services.releases.load(result.draft_version).runbook.tag("Cpu").sql == TAGS["Cpu"]


def test_a_main_tag_by_the_model_makes_every_verdict_provisional(services, model, database):
    model({"table": f"{database}.metrics"}, {"sql": TAGS["Alerting"]})
    result = run(services, runbook_text(Alerting=("Traffic is below 70.", None)))
    assert (causes_of(result), provisional(result)) == (VERDICTS, list(VERDICTS))


def test_an_empty_main_tag_by_the_model_is_not_all_normal_until_approved(services, model, database):
    model({"table": f"{database}.metrics"}, {"sql": TAGS["Alerting"].replace("70", "0.7")})
    result, releases = run(services, runbook_text(Alerting=("Traffic is below 70%.", None))), services.releases
    assert (result.status, result.ok) == ("failed", False)
    assert "can't be taken for all normal" in result.message
    assert f"whyset review {result.draft_version}" in to_markdown(diagnosis_report(result))
    assert run_compiled(services, releases.load(result.draft_version)).status == "failed"
    releases.approve(result.draft_version, "operator")
    assert run_compiled(services, releases.live("drop")).status == "normal"


def test_a_tag_that_another_repair_makes_needless_is_not_repaired(services, model, database):
    model({"table": f"{database}.pops"}, {"sql": "SELECT pop FROM pops"})
    result = run(services, runbook_text(Maintenance=("Every POP.", None), Cpu=RENAMED))
    assert decisions(services, result) == [("write", "Maintenance"), ("without", "Cpu")]
    assert not any(verdict.possible for verdict in result.verdicts.values())


def test_all_repairs_share_one_budget_and_a_stop_keeps_the_evidence(services, model):
    model({"column": "ticket"}, LLM_BUDGET_STEPS="1")
    result = run(services, runbook_text(Maintenance="SELECT pop, number FROM tickets", Cpu=RENAMED))
    assert (result.status, result.verdicts["fj-2"].causes) == ("partial", ["Packet loss"])
    assert "`load`" in result.tags["Cpu"].reason
    assert result.tags["Cpu"].reason.endswith("is spent (LLM_BUDGET_STEPS), so the tag is unknown.")
    assert services.releases.load(result.draft_version).runbook.tag("Maintenance").sql == TAGS["Maintenance"]


def test_a_model_that_is_down_leaves_the_run_partial_and_unmarked(services, model):
    model(lambda _: Fault(503), LLM_RETRIES="0")
    result = run(services, BROKEN)
    assert (result.status, result.draft, result.draft_version, provisional(result)) == ("partial", False, None, [])
    assert (result.tags["Cpu"].needs_sql, "503" in result.tags["Cpu"].reason) == (True, True)


def test_a_wrong_model_setting_is_named_only_where_the_model_is_needed(services, model):
    model(LLM_TIMEOUT="soon")
    assert run(services).ok
    assert "LLM_TIMEOUT" in run(services, BROKEN).tags["Cpu"].reason


@pytest.mark.parametrize(
    "cpu",
    [
        ("freshness: SELECT toDateTime('2026-03-01 08:05:00', 'UTC')", RENAMED),
        "SELECT pop FROM elsewhere.metrics",
        "SELECT 'fj-2', number FROM numbers(500) LIMIT 400",
    ],
    ids=["stale", "not allowed", "over the limit"],
)
def test_sql_that_is_not_wrong_is_not_repaired(chdb_path, database, model, cpu):
    server = model()
    with services_on(chdb_path, database, allowed_databases=database, tag_max_rows=100) as services:
        result = run(services, runbook_text(Cpu=cpu))
    assert (result.status, result.tags["Cpu"].needs_sql, server.requests) == ("partial", False, [])


def test_an_unattended_run_goes_partial_and_its_repair_is_drafted_once(services, model):
    server = model(CPU)
    result = run_unattended(services, BROKEN)
    assert (result.status, result.tags["Cpu"].needs_sql, result.draft, server.requests) == ("partial", True, False, [])
    version = services.runs.repair(result.run)
    drafted = services.releases.load(version)
    assert (drafted.draft, drafted.runbook.tag("Cpu").sql) == (True, TAGS["Cpu"])
    assert services.runs.repair(run_unattended(services, BROKEN).run) is None
    assert services.store.runs.result(result.run) == result
    assert sum("model_call" in step.data for step in services.store.runs.steps(result.run)) == 1


def test_a_rejected_repair_is_not_offered_again(services, model):
    model(CPU, CPU)
    result, releases = run_unattended(services, BROKEN), services.releases
    releases.reject(services.runs.repair(result.run), "operator")
    assert services.runs.repair(result.run) is None
    assert releases.drafts_based_on(result.version) == []


def test_nothing_is_drafted_without_a_model(services):
    result = run(services, BROKEN)
    assert (result.tags["Cpu"].needs_sql, services.runs.repair(result.run)) == (True, None)


def test_a_tag_over_the_limit_is_retried_for_the_keys_that_hinge_on_it(chdb_path, database):
    wordy = "SELECT pop, toString(ts) FROM metrics WHERE loss > 5"
    with services_on(chdb_path, database, tag_max_rows=100) as services:
        result = run(services, runbook_text(Loss=wordy))
        assert (result.status, causes_of(result), result.draft) == ("diagnosed", VERDICTS, False)
        assert decisions(services, result) == [("batches", "Loss")]
        assert services.store.runs.facts(result.run)["Loss"].covered == {"fj-1", "fj-2", "gd-2"}


def test_batches_stop_at_the_first_failure_and_keep_what_they_found(chdb_path, database):
    wordy = "SELECT pop, toString(ts) FROM metrics WHERE pop = 'fj-2' OR (pop = 'fj-1' AND toMinute(ts) = 30)"
    with services_on(chdb_path, database, tag_max_rows=50) as services:
        result = run(services, runbook_text(Loss=wordy))
    assert (result.status, result.verdicts["fj-1"].causes) == ("partial", ["Packet loss"])
    assert [key for key, verdict in result.verdicts.items() if "Loss" in verdict.unknown] == ["fj-2", "gd-2"]
    assert "truncated" in result.warnings[0]


def test_errors_are_masked_with_no_model_too(services, monkeypatch):
    monkeypatch.setenv("LLM_MASK_PATTERNS", r"CHG-\d+")
    result = run(services, runbook_text(Upgrade="SELECT pop FROM tickets WHERE toInt8(ticket)"))
    assert "[masked]" in result.tags["Upgrade"].reason
    assert "CHG-1" not in str(services.store.runs.steps(result.run)) + result.tags["Upgrade"].reason


def test_spans_nest_as_run_step_and_model_call_or_query(services, model, monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(tracing, "tracer", provider.get_tracer("test"))
    model(CPU)
    run(services, BROKEN)
    spans = exporter.get_finished_spans()
    names = {span.context.span_id: span.name for span in spans}
    nesting = {(span.parent and names[span.parent.span_id], span.name) for span in spans}
    assert nesting == {(None, "run"), ("run", "step"), ("step", "query"), ("step", "chat scripted")}
    assert not [span for span in spans if "SELECT" in span.to_json()]


def test_working_sql_neither_calls_nor_loads_the_model(model, tmp_path):
    server = model()
    (tmp_path / "r.md").write_text(
        "---\nname: r\n---\n## Tags\n### A\n```sql\nSELECT 'k'\n```\n## Rules\nevery key in A → Up"
    )
    code = (
        "import atexit, sys; from whyset.cli.app import main\n"
        "atexit.register(lambda: print('loaded:', sorted({'openai'} & sys.modules.keys())))\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", code, "diagnose", "r.md"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1], server.requests) == (0, "loaded: []", [])


def test_rejected_sql_is_not_used_when_the_model_writes_it_again(services, model):
    model(CPU, CPU)
    first, releases = run(services, BROKEN), services.releases
    releases.reject(first.draft_version, "operator")
    second = run(services, BROKEN)
    assert (second.status, second.draft, releases.drafts_based_on(first.version)) == ("partial", False, [])
    assert "a person has rejected" in second.tags["Cpu"].reason

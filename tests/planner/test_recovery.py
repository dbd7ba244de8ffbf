"""Runs in which a model writes SQL: what is marked, what is kept, and when the model is left alone."""

import csv
import io
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import anyio
import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.support.scripted_model import Fault, ScriptedModel
from tests.support.telemetry import END, START, TAGS, VERDICTS, causes_of, run, runbook_text, workspace_on
from whyset.cli import logs
from whyset.common.steps import Journal
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.reports.spreadsheet import to_csv
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.history import load_run
from whyset.runs.recording import diagnose
from whyset.runs.requests import conduct, request_for
from whyset.versions.drafts import draft_repairs
from whyset.versions.format import keep_version
from whyset.versions.releases import Releases

RENAMED = TAGS["Cpu"].replace("cpu >", "load >")
BROKEN = runbook_text(Cpu=RENAMED)
CPU = {"column": "cpu"}


@pytest.fixture
def workspace(chdb_path, database):
    with workspace_on(chdb_path, database, allowed_databases=database) as opened:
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


def run_compiled(workspace, compiled, **options):
    return anyio.run(diagnose, workspace, compiled, replace(request_for(compiled.runbook, START, END), **options))


def run_unattended(workspace, text):
    return run_compiled(workspace, compile_runbook(parse_runbook(text)), unattended=True)


def provisional(result):
    return [key for key, verdict in result.verdicts.items() if verdict.provisional]


def decisions(workspace, result):
    steps = workspace.store.runs.steps(result.run)
    return [(step.data["replan"], step.data["tag"]) for step in steps if "replan" in step.data]


def test_only_the_verdicts_that_need_repaired_sql_are_provisional(workspace, model):
    model(CPU)
    result = run(workspace, BROKEN)
    assert (result.status, result.check.ok, result.draft, causes_of(result)) == ("diagnosed", True, True, VERDICTS)
    assert provisional(result) == ["fj-1", "fj-2", "gd-2"]
    assert (result.usage.model_calls, result.usage.input_tokens, result.usage.output_tokens) == (1, 10, 5)
    assert decisions(workspace, result) == [("repair", "Cpu")]
    (call,) = [step.data["model_call"] for step in workspace.store.runs.steps(result.run) if "model_call" in step.data]
    assert (call["prompt"], call["prompt_version"], call["model"], call["input_tokens"]) == (
        "sql-column",
        "1",
        "scripted",
        10,
    )
    assert load_run(workspace.store, result.run).rechecked() == result


def test_a_second_run_uses_the_waiting_draft_and_is_still_marked(workspace, model):
    model(CPU)
    first, second = run(workspace, BROKEN), run(workspace, BROKEN)
    assert (second.verdicts, second.draft_version, second.usage.model_calls) == (first.verdicts, first.draft_version, 0)


def test_the_draft_stays_provisional_until_approved_and_needs_no_model(workspace, model):
    model(CPU)
    first, releases = run(workspace, BROKEN), Releases(workspace)
    assert releases.drafts_based_on(first.version) == [first.draft_version]
    drafted = run_compiled(workspace, releases.load(first.draft_version))
    assert (provisional(drafted), drafted.draft_version) == (provisional(first), first.draft_version)
    releases.approve(first.draft_version, "operator")
    approved = run_compiled(workspace, releases.live("drop"))
    assert (causes_of(approved), provisional(approved), approved.draft) == (VERDICTS, [], False)
    assert drafted.usage.model_calls == approved.usage.model_calls == 0


@pytest.mark.parametrize(("front", "mark"), [("", "provisional"), ("language: zh", "暂定")])
def test_every_report_marks_them_and_says_how_to_review(workspace, model, front, mark):
    model(CPU)
    result = run(workspace, runbook_text(front=front, Cpu=RENAMED))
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


def test_a_resumed_run_keeps_the_marks_the_draft_and_the_spending(workspace, model):
    model(CPU)
    compiled, runs = compile_runbook(parse_runbook(BROKEN)), workspace.store.runs
    keep_version(workspace.store, compiled)
    record = runs.create("drop", compiled.runbook.version, request_for(compiled.runbook, START, END))

    async def interrupted():
        def keep(name, fact):
            runs.add_fact(record.id, name, fact)
            if fact.sql_by:
                raise InterruptedError

        await conduct(workspace, compiled, record, workspace.tools, Journal([partial(runs.add_step, record.id)]), keep)

    with pytest.raises(ExceptionGroup):
        anyio.run(interrupted)
    known = runs.facts(record.id)
    result = anyio.run(conduct, workspace, compiled, record, workspace.tools, Journal(), lambda *_: None, known)
    assert (provisional(result), result.usage.model_calls) == (["fj-1", "fj-2", "gd-2"], 1)
    assert Releases(workspace).load(result.draft_version).runbook.tag("Cpu").sql == TAGS["Cpu"]


def test_a_main_tag_by_the_model_makes_every_verdict_provisional(workspace, model, database):
    model({"table": f"{database}.metrics"}, {"sql": TAGS["Alerting"]})
    result = run(workspace, runbook_text(Alerting=("Traffic is below 70.", None)))
    assert (causes_of(result), provisional(result)) == (VERDICTS, list(VERDICTS))


def test_an_empty_main_tag_by_the_model_is_not_all_normal_until_approved(workspace, model, database):
    model({"table": f"{database}.metrics"}, {"sql": TAGS["Alerting"].replace("70", "0.7")})
    result, releases = run(workspace, runbook_text(Alerting=("Traffic is below 70%.", None))), Releases(workspace)
    assert (result.status, result.ok) == ("failed", False)
    assert "can't be taken for all normal" in result.message
    assert f"whyset review {result.draft_version}" in to_markdown(diagnosis_report(result))
    assert run_compiled(workspace, releases.load(result.draft_version)).status == "failed"
    releases.approve(result.draft_version, "operator")
    assert run_compiled(workspace, releases.live("drop")).status == "normal"


def test_a_tag_that_another_repair_makes_needless_is_not_repaired(workspace, model, database):
    model({"table": f"{database}.pops"}, {"sql": "SELECT pop FROM pops"})
    result = run(workspace, runbook_text(Maintenance=("Every POP.", None), Cpu=RENAMED))
    assert decisions(workspace, result) == [("write", "Maintenance"), ("without", "Cpu")]
    assert not any(verdict.possible for verdict in result.verdicts.values())


def test_all_repairs_share_one_budget_and_a_stop_keeps_the_evidence(workspace, model):
    model({"column": "ticket"}, LLM_BUDGET_STEPS="1")
    result = run(workspace, runbook_text(Maintenance="SELECT pop, number FROM tickets", Cpu=RENAMED))
    assert (result.status, result.verdicts["fj-2"].causes) == ("partial", ["Packet loss"])
    assert "`load`" in result.tags["Cpu"].reason
    assert result.tags["Cpu"].reason.endswith("is spent (LLM_BUDGET_STEPS), so the tag is unknown.")
    assert Releases(workspace).load(result.draft_version).runbook.tag("Maintenance").sql == TAGS["Maintenance"]


def test_a_model_that_is_down_leaves_the_run_partial_and_unmarked(workspace, model):
    model(lambda _: Fault(503), LLM_RETRIES="0")
    result = run(workspace, BROKEN)
    assert (result.status, result.draft, result.draft_version, provisional(result)) == ("partial", False, None, [])
    assert (result.tags["Cpu"].needs_sql, "503" in result.tags["Cpu"].reason) == (True, True)


def test_a_wrong_model_setting_is_named_only_where_the_model_is_needed(workspace, model):
    model(LLM_TIMEOUT="soon")
    assert run(workspace).ok
    assert "LLM_TIMEOUT" in run(workspace, BROKEN).tags["Cpu"].reason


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
    with workspace_on(chdb_path, database, allowed_databases=database, tag_max_rows=100) as workspace:
        result = run(workspace, runbook_text(Cpu=cpu))
    assert (result.status, result.tags["Cpu"].needs_sql, server.requests) == ("partial", False, [])


def test_an_unattended_run_goes_partial_and_its_repair_is_drafted_once(workspace, model):
    server = model(CPU)
    result = run_unattended(workspace, BROKEN)
    assert (result.status, result.tags["Cpu"].needs_sql, result.draft, server.requests) == ("partial", True, False, [])
    version = anyio.run(draft_repairs, workspace, result.run)
    drafted = Releases(workspace).load(version)
    assert (drafted.draft, drafted.runbook.tag("Cpu").sql) == (True, TAGS["Cpu"])
    assert anyio.run(draft_repairs, workspace, run_unattended(workspace, BROKEN).run) is None
    assert workspace.store.runs.result(result.run) == result
    assert sum("model_call" in step.data for step in workspace.store.runs.steps(result.run)) == 1


def test_a_rejected_repair_is_not_offered_again(workspace, model):
    model(CPU, CPU)
    result, releases = run_unattended(workspace, BROKEN), Releases(workspace)
    releases.reject(anyio.run(draft_repairs, workspace, result.run), "operator")
    assert anyio.run(draft_repairs, workspace, result.run) is None
    assert releases.drafts_based_on(result.version) == []


def test_nothing_is_drafted_without_a_model(workspace):
    result = run(workspace, BROKEN)
    assert (result.tags["Cpu"].needs_sql, anyio.run(draft_repairs, workspace, result.run)) == (True, None)


def test_a_tag_over_the_limit_is_retried_for_the_keys_that_hinge_on_it(chdb_path, database):
    wordy = "SELECT pop, toString(ts) FROM metrics WHERE loss > 5"
    with workspace_on(chdb_path, database, tag_max_rows=100) as workspace:
        result = run(workspace, runbook_text(Loss=wordy))
        assert (result.status, causes_of(result), result.draft) == ("diagnosed", VERDICTS, False)
        assert decisions(workspace, result) == [("batches", "Loss")]
        assert workspace.store.runs.facts(result.run)["Loss"].covered == {"fj-1", "fj-2", "gd-2"}


def test_batches_stop_at_the_first_failure_and_keep_what_they_found(chdb_path, database):
    wordy = "SELECT pop, toString(ts) FROM metrics WHERE pop = 'fj-2' OR (pop = 'fj-1' AND toMinute(ts) = 30)"
    with workspace_on(chdb_path, database, tag_max_rows=50) as workspace:
        result = run(workspace, runbook_text(Loss=wordy))
    assert (result.status, result.verdicts["fj-1"].causes) == ("partial", ["Packet loss"])
    assert [key for key, verdict in result.verdicts.items() if "Loss" in verdict.unknown] == ["fj-2", "gd-2"]
    assert "truncated" in result.warnings[0]


def test_errors_are_masked_with_no_model_too(workspace, monkeypatch):
    monkeypatch.setenv("LLM_MASK_PATTERNS", r"CHG-\d+")
    result = run(workspace, runbook_text(Upgrade="SELECT pop FROM tickets WHERE toInt8(ticket)"))
    assert "[masked]" in result.tags["Upgrade"].reason
    assert "CHG-1" not in str(workspace.store.runs.steps(result.run)) + result.tags["Upgrade"].reason


def test_spans_nest_as_run_step_and_model_call_or_query(workspace, model, monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(logs, "tracer", provider.get_tracer("test"))
    model(CPU)
    run(workspace, BROKEN)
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
        "atexit.register(lambda: print('loaded:', sorted({'openai', 'whyset.llm.client'} & sys.modules.keys())))\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", code, "diagnose", "r.md"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1], server.requests) == (0, "loaded: []", [])


def test_rejected_sql_is_not_used_when_the_model_writes_it_again(workspace, model):
    model(CPU, CPU)
    first, releases = run(workspace, BROKEN), Releases(workspace)
    releases.reject(first.draft_version, "operator")
    second = run(workspace, BROKEN)
    assert (second.status, second.draft, releases.drafts_based_on(first.version)) == ("partial", False, [])
    assert "a person has rejected" in second.tags["Cpu"].reason

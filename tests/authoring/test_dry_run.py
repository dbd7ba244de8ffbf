import anyio
import pytest

from tests.support.telemetry import END, RULES, START, TAGS, runbook_text
from whyset.authoring.dry_run import dry_run
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for


def problems(services, text):
    compiled = compile_runbook(parse_runbook(text))
    return anyio.run(dry_run, compiled, request_for(compiled.runbook, START, END), services.source)


def test_sound_sql_has_no_problems(services):
    assert problems(services, runbook_text()) == []


@pytest.mark.parametrize(
    ("text", "severity", "at", "said"),
    [
        (runbook_text(Cpu="SELECT pop FROM metrics WHERE cpus > 90"), "error", "### Cpu", "cpus"),
        (
            runbook_text(Cpu="SELECT upper(pop) FROM pops"),
            "warning",
            "### Cpu",
            "“BJ-1”, match no known key, such as “bj-1”",
        ),
        (runbook_text(Cpu="SELECT pop, isp, province FROM pops"), "warning", "### Cpu", "after its detail"),
        (runbook_text(Cpu=("by: isp", "SELECT 'CMCC'")), "warning", "### Cpu", "CMCC"),
        (runbook_text(Cpu=("Busy POPs.", None)), "warning", "### Cpu", "no SQL"),
        (runbook_text(Cpu=("freshness: SELECT nope", TAGS["Cpu"])), "error", "### Cpu", "freshness"),
        (runbook_text(front="impact: SELECT nope"), "error", "impact:", "impact"),
        (runbook_text().replace("FROM pops", "FROM nope"), "error", "dimensions:", "nope"),
        (runbook_text(RULES + 'D: if isp = "移動" → x'), "warning", "D: ", "No key has isp"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_problem_is_placed_at_its_line(services, text, severity, at, said):
    (problem,) = problems(services, text)
    assert problem.severity == severity
    assert text.splitlines()[problem.line - 1].startswith(at)
    assert said in problem.message

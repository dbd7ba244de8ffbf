from datetime import UTC, datetime, timedelta

import pytest

from tests.demo.expected import EXPECTED, score
from tests.support.telemetry import causes_of, run_request, services_on
from whyset.authoring.examples import run_examples
from whyset.demo import telemetry
from whyset.demo.incidents import INCIDENTS
from whyset.demo.service import Demo
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.library import Library
from whyset.runs.requests import request_for

END = datetime(2026, 3, 6, 3, 7, tzinfo=UTC)


@pytest.fixture(scope="module")
def loaded(chdb_admin):
    telemetry.load(chdb_admin, END)


def demo_runbook(name):
    return compile_runbook(Library(Demo().runbooks).named(name))


@pytest.mark.parametrize("name", EXPECTED)
def test_verdicts_are_the_injected_incidents(loaded, chdb_path, name):
    compiled = demo_runbook(name)
    with services_on(chdb_path, None) as services:
        for offset, expected in EXPECTED[name].items():
            result = run_request(services, compiled, request_for(compiled.runbook, end=END - offset))
            assert (result.ok, causes_of(result)) == (True, expected)
        for end in (END - telemetry.HISTORY, END + telemetry.HISTORY):
            outside = run_request(services, compiled, request_for(compiled.runbook, end=end))
            assert outside.status == "failed"


@pytest.mark.parametrize("name", EXPECTED)
def test_the_runbooks_lint_clean_and_pass_their_examples(name):
    compiled = demo_runbook(name)
    assert compiled.warnings == ()
    assert run_examples(compiled).ok


@pytest.mark.parametrize(
    ("name", "culprit", "count"),
    [
        ("domain-errors", {"origin": "app.example.com"}, 22),
        ("pop-error-spike", {"parent": "ln-ct-m1"}, 7),
        ("pop-error-spike", {"Release.what": "waf 3.4.0-rc1"}, 3),
        ("pop-bandwidth-drop", {"isp": "移动", "province": "福建"}, 4),
    ],
)
def test_one_fault_is_one_incident_with_its_culprit(loaded, chdb_path, name, culprit, count):
    compiled = demo_runbook(name)
    with services_on(chdb_path, None) as services:
        result = run_request(services, compiled, request_for(compiled.runbook, end=END))
    assert [len(each.keys) for each in result.incidents if each.culprit == culprit] == [count]
    leads = [each.lead for each in result.incidents if each.unexplained]
    assert leads == [{} if name == "domain-errors" else {"hardware": "EC-700"}]


def test_a_search_of_a_day_finds_each_fault_as_one_incident_and_nothing_else(loaded, chdb_path):
    compiled = demo_runbook("pop-error-spike")
    with services_on(chdb_path, None) as services:
        result = run_request(services, compiled, request_for(compiled.runbook, END - timedelta(days=1), END))
    right, wrong, others = score("pop-error-spike", INCIDENTS, END, result)
    assert (result.ok, len(right), wrong, others) == (True, 13, [], [])

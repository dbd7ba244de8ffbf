"""Schemathesis against our own OpenAPI document, in process. No worker runs, so nothing is sent anywhere."""

import os

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.telemetry import END, START, runbook_text

# The first would send a message, and the second never ends while its run is queued.
LEFT_OUT = r"/test$|/events$"
EXAMPLES = int(os.environ.get("WHYSET_TEST_API_EXAMPLES", "3"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def unlimited(monkeypatch):
    monkeypatch.setenv("WHYSET_RATE_LIMIT", "0")


@pytest.fixture
def real(unlimited, operator, scheduler):
    """Names that exist, so that generated requests get past the 404s."""
    with scheduler.embedded():
        run = operator.post("/api/v1/runs", json={"runbook": "drop", "start": START, "end": END}).json()
        operator.get(f"/api/v1/runs/{run['id']}/events")
    return {
        "id": run["id"],
        "version": run["version"],
        "name": "drop",
        "runbook": "drop",
        "key": "fj-1",
        "text": runbook_text(),
    }


def test_names_in_the_document_are_fit_for_a_generated_client(app):
    document = app.openapi()
    assert [name for name in document["components"]["schemas"] if "_" in name] == []
    ids = [operation["operationId"] for path in document["paths"].values() for operation in path.values()]
    assert len(set(ids)) == len(ids)


def test_every_long_list_pages_alike(app, viewer):
    paged = [
        address
        for address, path in app.openapi()["paths"].items()
        if any(each["name"] == "limit" for each in path.get("get", {}).get("parameters", ()))
    ]
    assert len(paged) >= 6
    for address in paged:
        assert viewer.get(address, params={"limit": 1_000}).json()["next"] is None
        for wrong in ({"limit": 1_001}, {"after": "x"}, {"after": "9" * 30}):
            assert viewer.get(address, params=wrong).status_code == 422, (address, wrong)


@pytest.mark.timeout(300 + 20 * EXAMPLES)
def test_generated_requests_get_documented_replies_and_never_a_500(real, app, admin):
    schema = schemathesis.openapi.from_dict(app.openapi()).exclude(path_regex=LEFT_OUT)
    schema.app = app
    operations = [found.ok() for found in schema.get_all_operations()]
    statuses = set()
    for operation in operations:
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(cases, st.booleans())
        def ask(case, is_made_up):
            for part in () if is_made_up else (case.path_parameters, case.query, case.body):
                if isinstance(part, dict):
                    part.update({name: real[name] for name in real.keys() & part.keys()})
            request = case.as_transport_kwargs(base_url="http://testserver")
            if isinstance(request.get("data"), bytes | str):
                request["content"] = request.pop("data")
            request.pop("cookies", None)
            request["headers"] = {
                name: value for name, value in request["headers"].items() if name.lower() != "authorization"
            }
            reply = admin.request(**request)
            case.validate_response(reply, checks=CHECKS)
            statuses.add(reply.status_code)

        ask()
    assert {200, 201, 202, 404, 422} <= statuses

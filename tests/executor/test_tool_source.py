"""Tags that call the tools of another MCP server."""

import json
import sys

import anyio
import pytest

from tests.support import cmdb
from tests.support.services import free_port, served
from tests.support.telemetry import TAGS, run
from whyset.executor import agent
from whyset.mcp_servers.errors import QueryError
from whyset.mcp_servers.transport import bearer_token, http_app
from whyset.runbooks.model import RunbookError

SEARCH = """server: cmdb
tool: search
arguments: {until: $end, pops: $keys, size: 1}
rows: data.items
next_page: {cursor: next}
total: total
columns: {pop: site.节点, ticket: id, risk: risk, at: opened, also_at: epoch}
times: [also_at]"""
TOOLS = ["search", "parents", "untyped", "as_text", "nothing", "words", "broken", "gone"]


@pytest.fixture(scope="module")
def url():
    with served(http_app(cmdb.server, bearer_token("cmdb-s3cret"))) as address:
        yield f"{address}/mcp"


@pytest.fixture
def listed(url, tmp_path, monkeypatch):
    def write(**changes):
        server = {"url": url, "headers": {"Authorization": "Bearer ${CMDB_TOKEN}"}, "tools": TOOLS} | changes
        (tmp_path / "servers.json").write_text(json.dumps({"mcpServers": {"cmdb": server}}))

    monkeypatch.setenv("WHYSET_MCP_SERVERS", "servers.json")
    monkeypatch.setenv("CMDB_TOKEN", "cmdb-s3cret")
    monkeypatch.setattr(agent, "RETRY_DELAYS", (0,))
    cmdb.calls.clear()
    write()
    return write


@pytest.fixture
def services(listed, services):
    return services


def runbook(call, rule="if T", front=""):
    tags = f"### Alerting\n```sql\n{TAGS['Alerting']}\n```\n### T\n```mcp\n{call}\n```"
    return f"---\nname: c\nkey: pop\n{front}\n---\n## Tags\n{tags}\n## Rules\nA: {rule} → Yes\nB: otherwise → No"


def simple(tool, columns="[pop]"):
    return f"server: cmdb\ntool: {tool}\ncolumns: {columns}"


def holding(result):
    assert result.status == "diagnosed", result.tags["T"].reason
    return {key for key, verdict in result.verdicts.items() if "Yes" in verdict.causes}


@pytest.mark.parametrize(
    ("call", "rule", "keys"),
    [
        (SEARCH, 'if T contains "CHG-2"', {"fj-2"}),
        (SEARCH, "if T.risk > 2 and T.at = T.also_at", {"fj-1"}),
        (simple("untyped"), "if T", {"gd-1", "gd-2"}),
        (simple("as_text", "{pop: sites}"), "if T", {"fj-1", "gd-2"}),
        (simple("nothing", "[pop, risk]"), "if T.risk > 2", set()),
    ],
)
def test_a_tools_rows_are_a_tag(services, call, rule, keys):
    assert holding(run(services, runbook(call, rule))) == keys


def test_the_tool_gets_the_window_the_keys_and_typed_values_for_each_page(services):
    run(services, runbook(SEARCH.replace("size: 1", "size: $page"), front="params: {page: 1}"))
    asked = {"until": "2026-03-01T08:15:00+00:00", "pops": ["fj-1", "fj-2", "gd-1", "gd-2"], "size": 1}
    assert cmdb.calls == [asked, asked]
    assert '"tool": "cmdb.search"' in services.data.audit.path.read_text()


def test_a_program_on_stdio_gives_a_relation_and_sees_none_of_our_secrets(services, listed, monkeypatch):
    listed(url=None, headers={}, command=sys.executable, args=[cmdb.__file__])
    monkeypatch.setenv("LLM_API_KEY", "s3cret")
    front = "relations:\n  parent: {server: cmdb, tool: parents, columns: {pop: pop, parent: leak || parent}}"
    text = runbook(simple("nothing"), "if parent ∈ Alerting", front)
    assert holding(run(services, text)) == {"gd-2"}


@pytest.mark.parametrize(
    ("call", "changes", "why"),
    [
        (simple("close_ticket"), {}, "an administrator has allowed only search"),
        (simple("search").replace("cmdb", "cmbd"), {}, "has not listed cmbd"),
        (simple("gone"), {}, "cmdb has no tool gone"),
        (simple("words"), {}, "needs JSON"),
        (simple("broken"), {}, "The key *** has expired"),
        (simple("search"), {}, "'until' is a required property"),
        (SEARCH.replace("pops:", "pop:"), {}, "takes no argument pop. Did you mean pops?"),
        (SEARCH.replace("data.items", "items"), {}, "The reply has data, total, next"),
        (SEARCH.replace("site.节点", "site.pop"), {}, "No row has anything at site.pop"),
        (SEARCH.replace("next_page: {cursor: next}", "").replace("$keys", "[fj-1, fj-2]"), {}, "gave 1 row of 2"),
        (SEARCH, {"headers": {}}, "HTTP 401"),
        (SEARCH, {"url": f"http://127.0.0.1:{free_port()}/mcp"}, "The MCP server cmdb can't be reached"),
        (SEARCH, {"url": None, "command": "no-such-program"}, "The MCP server cmdb can't be reached"),
        (SEARCH, {"tools": []}, "List the tools that tags may call"),
        (SEARCH, {"headers": {"Key": "${NOT_SET}"}}, "refers to ${NOT_SET}, which is not set"),
    ],
)
def test_a_failure_is_unknown_with_its_cause(services, listed, call, changes, why):
    listed(**changes)
    tag = run(services, runbook(call)).tags["T"]
    assert (tag.state, tag.needs_sql, "closed" in cmdb.calls) == ("unknown", False, False)
    assert why in tag.reason


def test_a_silent_server_costs_the_other_sources_nothing(services, listed):
    listed(url=None, command=sys.executable, args=["-c", "import sys; sys.stdin.read()"], timeout=0.3)
    text = runbook(simple("nothing"), "if T or (U and V)").replace(
        "### T", f"### U\n```sql\n{TAGS['Loss']}\n```\n### T"
    )
    result = run(services, text.replace("### U", f"### V\n```sql\n{TAGS['Cpu']}\n```\n### U"))
    assert "did not answer within 0.3 s" in result.tags["T"].reason
    assert result.verdicts["fj-2"].causes == ["Yes"]


def test_text_from_a_model_or_a_request_never_reaches_a_tool(services):
    with pytest.raises(QueryError):
        anyio.run(services.source.query, SEARCH, {"whyset_ask": {"first": ["pop"]}})
    assert cmdb.calls == []


@pytest.mark.parametrize(
    ("call", "rule", "words"),
    [
        (SEARCH.replace("$end", "$ende"), "if T", "whyset's own are $start, $end"),
        (SEARCH.replace("rows:", "row:"), "if T", "Did you mean rows"),
        (SEARCH.replace("data.items", "'data['"), "if T", "is not a path"),
        (SEARCH, "if T.rsk > 2", "Did you mean"),
        (SEARCH, "if T.ticket > 2", "text"),
    ],
)
def test_lint_names_the_fix(services, call, rule, words):
    with pytest.raises(RunbookError) as error:
        run(services, runbook(call, rule))
    assert words in str(error.value)


def test_doctor_looks_for_each_allowed_tool(whyset, listed):
    assert "cmdb has no tool gone" in whyset("doctor", "--only", "sources").out
    listed(tools=["search"])
    assert "✓ sources: cmdb offers these tools: search." in whyset("doctor", "--only", "sources").out


@pytest.mark.parametrize(("path", "why"), [("site", "holds an object"), ("target", "“gd-1:9100” where the key is")])
def test_a_key_in_another_shape_is_not_taken_for_no_key(services, path, why):
    result = run(services, runbook(simple("as_text", f"{{pop: {path}}}")))
    assert (result.verdicts["gd-1"].unknown, why in result.tags["T"].reason) == (["T"], True)

import pytest
from mcp import Client, MCPError

from tests.support import shop as shops
from tests.support.telemetry import END, START, VERDICTS, runbook_text, services_on
from whyset.mcp_servers.diagnosis.tools import add_diagnosis_tools

pytestmark = pytest.mark.anyio
WINDOW = {"runbook": "drop", "start": START, "end": END}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "runbooks").mkdir()
    (tmp_path / "runbooks/drop.md").write_text(runbook_text(front="description: Why traffic fell."))
    return tmp_path / "runbooks"


@pytest.fixture(params=["auto", "legacy"])
async def client(request, chdb_path, database, folder):
    with services_on(chdb_path, database) as services:
        add_diagnosis_tools(server := services.data.server, services)
        async with Client(server, mode=request.param) as client:
            yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_an_agent_diagnoses_checks_and_explains(client):
    (listed,) = (await call(client, "list_runbooks"))["runbooks"]
    assert (listed["name"], listed["causes"][0]) == ("drop", "Packet loss")
    assert "## Rules" in (await call(client, "read_runbook", runbook="drop"))["text"]

    result = await call(client, "diagnose", **WINDOW)
    assert {key: verdict["causes"] for key, verdict in result["verdicts"].items()} == VERDICTS
    assert await call(client, "get_run", run=result["run"]) == result

    assert (await call(client, "check_grouping", answer=VERDICTS, run=result["run"]))["ok"]
    wrong = await call(client, "check_grouping", answer=VERDICTS | {"fj-1": []}, run="last")
    assert [(each["kind"], each["key"]) for each in wrong["problems"]] == [("missing", "fj-1")]
    explanation = await call(client, "explain_key", run="last", key="gd-1")
    assert [rule["outcome"] for rule in explanation["rules"]] == ["no", "no", "yes", "no"]


async def test_an_agent_reads_leads_and_drafts_a_rule_from_one(client, folder, shop):
    (folder / "shop.md").write_text(shop.fill(**shops.SLOW_DB).runbook())
    result = await call(client, "diagnose", runbook="shop", end=shops.END.isoformat())
    assert result["leads"][0]["path"] == ["web", "cart", "db"]
    adoption = await call(client, "adopt_lead", run=result["run"], lead=1, key="", cause="Slow backend")
    assert (adoption["caught"], adoption["backtest"]["changed"]) == (["web"], 1)


async def test_a_grouping_is_checked_against_given_facts(client):
    facts = {"Alerting": ["a"], "Maintenance": {}, "Loss": {"a": "9%"}, "Cpu": None, "Upgrade": {}}
    check = await call(client, "check_grouping", answer={"a": ["Packet loss", "Overload"]}, runbook="drop", facts=facts)
    assert [(each["kind"], each["cause"]) for each in check["problems"]] == [("unproven", "Overload")]


async def test_long_replies_are_cut_and_marked(client):
    tag = await call(client, "run_tag", **WINDOW, tag="Loss", max_keys=1)
    assert (tag["rows"], tag["total_keys"], tag["truncated"]) == ({"bj-1": "8%"}, 4, True)
    result = await call(client, "diagnose", **WINDOW, where={"province": "福建"}, max_keys=1)
    assert (list(result["verdicts"]), result["total_keys"], result["truncated"]) == (["fj-1"], 2, True)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("diagnose", {"runbook": "runbooks/drop.md"}, "no runbook named"),
        ("diagnose", WINDOW | {"where": {"isp": "移動"}}, "No key has isp"),
        ("diagnose", WINDOW | {"rules": "∩ Los → x"}, "Did you mean Loss?"),
        ("run_tag", WINDOW | {"tag": "loss"}, "Did you mean Loss?"),
        ("get_run", {"run": "abc"}, "no run"),
        ("check_grouping", {"answer": {}}, "Give either"),
    ],
)
async def test_an_error_says_what_to_change(client, tool, arguments, said):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert said in result.content[0].text


async def test_every_tool_has_an_output_schema_and_only_diagnoses_write(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    ours = ("diagnose", "list_runbooks", "read_runbook", "run_tag", "check_grouping", "get_run", "explain_key")
    assert all(tools[name].output_schema for name in ours)
    assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == [
        "diagnose",
        "ask",
        "adopt_lead",
    ]


async def test_runbooks_are_resources_and_prompts_without_a_restart(client, folder):
    text = runbook_text().replace("name: drop", "name: 带宽 突降")
    (folder / "new.md").write_text(text)
    resources = {resource.name: resource.uri for resource in (await client.list_resources()).resources}
    assert list(resources) == [prompt.name for prompt in (await client.list_prompts()).prompts] == ["drop", "带宽 突降"]
    assert (await client.read_resource(resources["带宽 突降"])).contents[0].text == text
    prompt = await client.get_prompt("drop", {"start": "2h ago"})
    assert 'runbook "drop"' in prompt.messages[0].content.text
    assert 'start "2h ago"' in prompt.messages[0].content.text
    with pytest.raises(MCPError, match="no runbook named"):
        await client.read_resource("whyset://runbooks/missing")


async def test_an_agent_localizes_a_query_and_hears_of_a_wrong_column(client):
    query = "SELECT number AS pop, if(pop = 5, 100, 1000) AS now, 1000 AS usual FROM numbers(12)"
    assert (await call(client, "localize", query=query, actual="now", expected="usual"))["causes"] == [{"pop": "5"}]
    wrong = await client.call_tool("localize", {"query": query, "actual": "nwo", "expected": "usual"})
    assert wrong.is_error
    assert "no column “nwo”" in wrong.content[0].text

import json
import re
from pathlib import Path

import pytest

from tests.support.command import spawn
from tests.support.telemetry import END, START, VERDICTS, runbook_text
from whyset import InputError, Whyset

WINDOW = ("--start", START, "--end", END)
FACTS = {"Alerting": {"a": "", "b": ""}, "Maintenance": {}, "Loss": {"a": "8%"}, "Cpu": {}, "Upgrade": {}}


@pytest.fixture(autouse=True)
def files():
    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(runbook_text())
    Path("facts.json").write_text(json.dumps(FACTS))


@pytest.fixture
def data(monkeypatch, chdb_path, database):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("CLICKHOUSE_DATABASE", database)


def causes(ran):
    return {key: verdict["causes"] for key, verdict in ran.json["verdicts"].items()}


def test_a_diagnosis_is_recorded_and_read_back_without_clickhouse(whyset, data, monkeypatch):
    ran = whyset("diagnose", "drop", *WINDOW, "--json")
    assert (ran.code, causes(ran), ran.json["check"]) == (0, VERDICTS, {"ok": True, "problems": []})
    assert "Alerting" in ran.err
    monkeypatch.setenv("CLICKHOUSE_DATABASE", "gone")
    assert [run["id"] for run in whyset("runs", "--json").json["items"]] == [ran.json["run"]]
    assert ran.json["run"] in whyset("runs").out
    assert whyset("show", ran.json["run"], "--json").json == ran.json
    assert "| fj-2 | Packet loss, Overload |" in whyset("show", "--format", "markdown").out
    assert whyset("show", "--format", "csv").out.startswith("key,causes")
    assert whyset("show", "--format", "excel").out == "\ufeff" + whyset("show", "--format", "csv").out
    assert "Narrow it to 4 keys" in whyset("show", "--steps").out
    assert re.search(
        r"Packet loss.*not in unplanned\s+in Maintenance \(CHG-1\)", whyset("explain", "last", "gd-1").out, re.S
    )
    slip = whyset("explain", "last", "GD-1")
    assert (slip.code, "Did you mean gd-1?" in slip.err) == (2, True)


def test_an_operators_own_prompt_can_be_swapped_in(whyset, data):
    Path("mine.txt").write_text("规则：\n∩Cpu → 过载\n否则 → 人工\n")
    ran = whyset("diagnose", "runbooks/drop.md", *WINDOW, "--rules", "mine.txt", "--where", "province＝福建", "--json")
    assert causes(ran) == {"fj-1": ["人工"], "fj-2": ["过载"]}
    Path("mine.txt").write_text("\n∩Cpux → 过载\n")
    assert "mine.txt:2:2: error" in whyset("diagnose", "drop", "--rules", "mine.txt").err


def test_a_partial_run_exits_1(whyset, data):
    Path("runbooks/drop.md").write_text(runbook_text(Cpu="SELECT nonsense"))
    ran = whyset("diagnose", "drop", *WINDOW, "--json")
    assert (ran.code, ran.json["status"]) == (1, "partial")
    dry = whyset("plan", "drop", "--dry-run", *WINDOW, "--json")
    assert (whyset("plan", "drop").code, dry.code, dry.json["ok"]) == (0, 2, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("diagnose", "drop", "--start", "soon"), "start: can't use “soon”"),
        (("diagnose", "drop", "--start", END, "--end", START), "must come before"),
        (("diagnose", "drop", "--where", "isp"), "DIMENSION=VALUE"),
        (("diagnose", "drop", *WINDOW, "--where", "isp=x"), "Known: 电信, 移动, 联通"),
        (("diagnose", "dorp"), "Did you mean drop?"),
        (("diagnose", "missing.md"), "Can't read missing.md"),
        (("check", "drop", "--facts", "runbooks"), "Is a directory"),
        (("explain", "last", "a"), "no run"),
        (("test", "drop"), "drop.test.yaml"),
    ],
)
def test_bad_input_exits_2_with_the_cause(whyset, data, arguments, said):
    ran = whyset(*arguments, "--json")
    assert ran.code == 2
    assert said in ran.err
    assert said in ran.json["error"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"Alerting": {,}}', "facts.json:2:14"),
        ("[]", "not a list"),
        ("[" * 100_000, "nests too deep"),
        (json.dumps(FACTS).replace('"Cpu"', '"CPU"'), "no facts for Cpu.*CPU"),
        (json.dumps(FACTS | {"Cpu": "a"}), "Cpu should be"),
        (json.dumps(FACTS | {"Cpu": {"a": [[]]}}), "detail of a"),
        (json.dumps(FACTS | {"Cpu": {"\ud800": ""}}), "surrogate"),
        (json.dumps(FACTS)[:-1] + ', "Loss": {}}', "stands twice"),
    ],
    ids=lambda value: value[:24],
)
def test_broken_facts_exit_2(whyset, text, said):
    Path("facts.json").write_text(text)
    ran = whyset("check", "drop", "--facts", "facts.json")
    assert ran.code == 2
    assert re.search(said, ran.err)


def test_check_validates_an_answer(whyset):
    Path("facts.json").write_text("\ufeff```json\r\n" + json.dumps(FACTS | {"Cpu": []}) + "\r\n```\r\n")
    Path("answer.json").write_text(json.dumps({"a": ["Packet loss"], "b": ["Manual review"]}))
    assert whyset("check", "drop", "--facts", "facts.json", "--answer", "answer.json").code == 0
    Path("answer.json").write_text(json.dumps({"a": [], "b": ["Manual review", "Packet loss"]}))
    ran = whyset("check", "drop", "--facts", "facts.json", "--answer", "answer.json")
    assert ran.code == 1
    assert "It belongs to a." in ran.out


def test_plan_prints_json_for_a_broken_runbook_too(whyset):
    Path("runbooks/drop.md").write_text(text := runbook_text("∩ Los → x"))
    ran = whyset("plan", "drop", "--json")
    assert (ran.code, ran.json["ok"], ran.json["rules"], ran.json["draft"]) == (2, False, "", False)
    assert [(each["severity"], each["line"]) for each in ran.json["problems"]] == [("error", len(text.splitlines()))]
    assert whyset("plan", "missing.md", "--json").json["ok"] is False


def test_examples_beside_a_runbook_pass_or_name_the_difference(whyset):
    examples = """\
tests:
  - name: loss
    facts: {Alerting: [010, b], Loss: {010: 8%}, Cpu: null}
    verdicts: {010: [Packet loss], b: []}
    possible: {010: Overload, b: [Overload, Manual review]}
    status: partial
"""
    Path("runbooks/drop.test.yaml").write_text(examples)
    assert (whyset("test").code, whyset("test", "drop", "--json").json["ok"]) == (0, True)
    Path("runbooks/drop.test.yaml").write_text(examples.replace("[Packet loss]", "[Overload]"))
    ran = whyset("test", "runbooks/drop.md")
    assert (ran.code, "010: expected [Overload], got [Packet loss]" in ran.out) == (1, True)
    Path("runbooks/drop.test.yaml").write_text(examples.replace("Loss:", "Los:"))
    assert "Did you mean Loss?" in whyset("test").err


def test_the_python_api_does_the_same_job(data):
    with Whyset() as whyset:
        assert whyset.plan("drop").ok
        assert whyset.check("drop", FACTS).verdicts["a"].causes == ["Packet loss"]
        result = whyset.diagnose("drop", start=START, end=END, where={"isp": "移动"})
        assert whyset.result(result.run) == result
        assert whyset.explain(result.run, "fj-1").rules[0].outcome == "yes"
        with pytest.raises(InputError):
            whyset.diagnose("drop", start="soon")


@pytest.mark.parametrize("arguments", [("--help",), ("plan", "drop"), ("check", "drop", "--facts", "facts.json")])
def test_light_commands_import_nothing_heavy(arguments):
    ran = spawn(*arguments, python=("-X", "importtime"))
    imported = set(re.findall(r"\| +(\w+)", ran.err))
    heavy = {
        "chdb",
        "clickhouse_connect",
        "sqlalchemy",
        "alembic",
        "sqlglot",
        "mcp",
        "openai",
        "celery",
        "fastapi",
        "numpy",
    }
    assert (ran.code, imported & heavy) == (0, set())


def test_a_second_process_on_the_folder_is_told_what_to_do(data):
    ran = spawn("diagnose", "drop", *WINDOW)
    assert ran.code == 1
    assert "Stop the other process" in ran.out + ran.err
    assert "Traceback" not in ran.err


def test_the_demo_ignores_the_settings():
    ran = spawn(
        "demo", "--json", CLICKHOUSE_PORT="x", CHDB_DATA_PATH="/dev/null/x", WHYSET_MCP_URL="x", LLM_BASE_URL="x"
    )
    assert (ran.code, ran.json["status"], ran.json["usage"]["model_calls"]) == (0, "diagnosed", 0)


@pytest.mark.shared
def test_a_real_operators_prompt_gives_its_verdicts(whyset, shared):
    examples = shared / "examples"
    tags = "".join(f"### {name}\n" for name in json.loads((examples / "operator-facts.json").read_text()))
    text = f"---\nname: real\n---\n## Tags\n{tags}## Rules\n{(examples / 'operator-prompt.txt').read_text()}"
    Path("real.md").write_text(text)
    assert "`aliases: {TagA: Tag1}`" in whyset("plan", "real.md").err
    Path("real.md").write_text(text.replace("name: real", "name: real\naliases: {TagA: Tag1}"))
    assert whyset("plan", "real.md", "--json").json["problems"] == []
    ran = whyset("check", "real.md", "--facts", examples / "operator-facts.json", "--json")
    assert (ran.code, causes(ran)) == (0, json.loads((examples / "operator-verdicts.json").read_text()))


@pytest.mark.parametrize("arguments", [("diagnose", "drop"), ("backtest", "drop", "--against", "drop", *WINDOW)])
def test_a_wrong_clickhouse_setting_is_bad_input_and_stores_no_run(whyset, monkeypatch, arguments):
    monkeypatch.setenv("CLICKHOUSE_PORT", "abc")
    ran = whyset(*arguments)
    assert (ran.code, "CLICKHOUSE_PORT" in ran.err) == (2, True)
    assert "failed" not in whyset("runs").out

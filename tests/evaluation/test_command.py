import json
from collections import Counter

import pytest
import typer
from typer.testing import CliRunner

from tests.support.scripted_model import Fault, ScriptedModel, statements
from whyset.cli.questions import evaluate
from whyset.common.errors import InputError, WhysetError
from whyset.evaluation.loader import load_cases

TAGS = {"Main": "", "Loss": ""}
CASES = [
    {"id": "right", "text": "Loss means Carrier", "expect": "Loss → Carrier"},
    {"id": "wrong", "text": "Loss means Carrier", "expect": "not Loss → Carrier", "split": "held-out"},
    {"id": "refused", "text": "Loss in Fujian means Carrier", "expect": "Loss → Carrier"},
    {"id": "declined", "text": "福建丢包", "expect": None, "language": "zh"},
]


def write(tmp_path, cases=CASES):
    path = tmp_path / "cases.jsonl"
    lines = [json.dumps({"kind": "rules", "tags": TAGS, **case}, ensure_ascii=False) for case in cases]
    path.write_text("\r\n".join(lines) + "\r\n\r\n", encoding="utf-8-sig")
    return path


def reply(request):
    gives_up = request["model"] == "timid" or "Give up" in request["messages"][0]["content"]
    return statements([("Loss", "Carrier")] * (not gives_up and "[1] Loss means" in request["messages"][-1]["content"]))


def run(*arguments, script=reply, env=None):
    app = typer.Typer()
    app.command()(evaluate)
    with ScriptedModel(script) as server:
        env = server.env | {"LLM_RETRIES": "0"} if env is None else env
        return CliRunner().invoke(app, list(map(str, arguments)), env=env, catch_exceptions=False)


def test_outcomes_are_counted_by_language_and_split(tmp_path):
    result = run(write(tmp_path), "--json", "--jobs", 3)

    (trial,) = json.loads(result.stdout)["trials"]
    assert [case["outcome"] for case in trial["cases"]] == ["right", "wrong", "refused", "right"]
    assert trial["by"]["language"]["en"] == {"cases": 3, "right": 1, "wrong": 1, "refused": 1, "failed": 0}
    assert trial["by"]["split"]["held-out"]["wrong"] == 1
    assert result.exit_code == 0


def test_two_models_are_compared_and_a_regression_fails(tmp_path):
    result = run(write(tmp_path), "--model", "bold", "--model", "timid", "--json")

    assert json.loads(result.stdout)["flipped"] == [
        {"id": "right", "before": "right", "after": "refused"},
        {"id": "wrong", "before": "wrong", "after": "refused"},
    ]
    assert result.exit_code == 1


def test_two_prompt_folders_are_compared(tmp_path):
    (folder := tmp_path / "old").mkdir()
    (folder / "translate.md").write_text("---\nversion: 7\n---\nGive up")

    result = run(write(tmp_path), "--prompts", folder, "--prompts", "shipped", "--split", "tuning")

    assert "translate 7+override" in result.stdout
    assert "Flipped: 1" in result.stdout
    assert result.exit_code == 0


def test_a_broken_prompt_is_bad_input(tmp_path):
    (tmp_path / "translate.md").write_text("---\nversion: 7\n---\n{{ nonsense }}")

    with pytest.raises(InputError, match=r"translate\.md:4"):
        run(write(tmp_path), "--prompts", tmp_path)


def test_a_dead_endpoint_is_not_scored_as_refusing():
    with pytest.raises(WhysetError, match="got no answer"):
        run("--kind", "rules", script=lambda _: Fault(500))


def test_without_a_model_the_settings_are_named():
    with pytest.raises(InputError, match="LLM_BASE_URL, LLM_MODEL"):
        run(env={})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "right"}, "has the id right too"),
        ({"kind": "rule"}, "Did you mean rules"),
        ({"expect": "Los → x"}, "expect is not valid notation. Los is not a tag"),
        ({"tags": {}}, "tags: "),
    ],
)
def test_a_bad_case_is_named_by_its_line(tmp_path, change, message):
    with pytest.raises(InputError, match=rf"cases\.jsonl:2: .*{message}"):
        load_cases([write(tmp_path, [CASES[0], CASES[1] | change])])


def test_the_shipped_rules_are_half_chinese_and_a_third_held_out():
    cases = [case for case in load_cases() if case.kind == "rules"]

    assert len(cases) >= 60
    assert Counter(case.language for case in cases) == {"en": len(cases) / 2, "zh": len(cases) / 2}
    assert sum(case.split != "tuning" for case in cases) >= len(cases) / 3

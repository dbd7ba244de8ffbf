"""A run that goes just past a model's budget stops asking, names the setting and keeps what it knows."""

import pytest

from tests.support.scripted_model import Hang, Say, ScriptedModel
from tests.support.telemetry import run, services_on
from whyset.llm.settings import ModelSettings

TOKENS = ModelSettings.model_fields["budget_tokens"].default


@pytest.fixture
def diagnose(chdb_path, database, monkeypatch):
    def with_broken_tags(count, reply, **settings):
        """Each takes one model call to mend."""
        tags = "".join(f"### T{n}\n```sql\nSELECT pop, number FROM tickets\n```\n" for n in range(count))
        rules = "".join(f"∩ T{n} → c{n}\n" for n in range(count))
        main = "### Main\n```sql\nSELECT 'a' AS pop\n```\n"
        text = f"---\nname: x\nkey: pop\n---\n## Tags\n{main}{tags}## Rules\nevery pop → known\n{rules}"
        with ScriptedModel(lambda _: reply) as model, services_on(chdb_path, database) as services:
            for name, value in (model.env | settings).items():
                monkeypatch.setenv(name, value)
            result = run(services, text)
        assert (result.status, result.verdicts["a"].causes, result.check.ok) == ("partial", ["known"], True)
        return len(model.requests), [tag.reason for tag in result.tags.values() if tag.state == "unknown"]

    return with_broken_tags


def test_the_call_after_the_last_is_not_made(diagnose):
    calls, (reason,) = diagnose(4, {"column": "ticket"}, LLM_BUDGET_STEPS="3")
    assert (calls, "LLM_BUDGET_STEPS" in reason) == (3, True)


def test_no_call_follows_the_one_that_spends_the_tokens(diagnose):
    calls, reasons = diagnose(1, Say('{"column": "none such"}', usage=(TOKENS, 1)))
    assert (calls, "LLM_BUDGET_TOKENS" in reasons[0]) == (1, True)


@pytest.mark.parametrize("setting", ["LLM_BUDGET_SECONDS", "LLM_TIMEOUT"])
def test_a_model_that_never_answers_is_given_up(diagnose, setting):
    _, (reason,) = diagnose(1, Hang(), LLM_RETRIES="0", **{setting: "1"})
    assert setting in reason


def test_a_reply_cut_at_its_limit_is_not_used(diagnose):
    _, (reason,) = diagnose(1, Say('{"column": "tic', finish_reason="length"))
    assert "cut at the token limit" in reason

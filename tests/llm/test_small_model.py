"""The protocol against a real server and model: `.ci/small-model pytest tests/llm/test_small_model.py`."""

import os

import pytest

from tests.conftest import REQUIRE_PROGRAMS
from whyset.llm.client import ModelClient
from whyset.llm.settings import ModelSettings
from whyset.llm.tools import Tool
from whyset.prompts import Prompt

CAUSE = {
    "type": "object",
    "properties": {"cause": {"type": "string", "enum": ["overload", "loss"]}},
    "required": ["cause"],
    "additionalProperties": False,
}


def asking(question):
    return Prompt("smoke", "1", ({"role": "user", "content": question},))


@pytest.mark.anyio
async def test_a_real_model_answers_fills_a_schema_and_takes_a_valid_step():
    if not os.environ.get("SMALL_MODEL_URL"):
        (pytest.fail if REQUIRE_PROGRAMS else pytest.skip)("no small model is served: run under .ci/small-model")
    settings = ModelSettings(base_url=os.environ["SMALL_MODEL_URL"], model=os.environ["SMALL_MODEL_NAME"])

    async def report(arguments):
        return arguments["cause"]

    async with ModelClient(settings.model_copy(update={"max_output_tokens": 400})) as model:
        text = await model.text(asking("What is the capital of France?"))
        chosen = await model.structured(asking("The CPU is at 100%. Name the cause in JSON."), CAUSE)
        tool = Tool("report", "Report the cause.", CAUSE, report)
        step = await model.step(asking("The CPU is at 100%. Report the cause."), [tool])

    assert "Paris" in text.value
    assert chosen.value["cause"] in ("overload", "loss")
    assert step.text or [call.error for call in step.tool_calls] == [None]
    assert all(call.input_tokens and call.output_tokens and not call.estimated for call in model.budget.calls)

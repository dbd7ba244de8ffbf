import json
import threading
from dataclasses import asdict

import anyio
import pytest

from tests.support.scripted_model import Chunks, Fault, Hang, Say, ScriptedModel, only_streams
from whyset.llm.client import ModelClient
from whyset.llm.records import BudgetSpent, InvalidReply, ModelStop, ModelUnavailable

pytestmark = pytest.mark.anyio

CACHE = {"cause": "cache"}
SCHEMA = {
    "type": "object",
    "properties": {"cause": {"enum": ["cache", "dns"]}},
    "required": ["cause"],
    "additionalProperties": False,
}


def format_of(request):
    return request.get("response_format", {}).get("type")


async def test_a_call_is_recorded_with_its_prompt_model_and_tokens(scripted, prompt):
    model, server = await scripted(Say("Overload", usage=(31, 2)), extra_body={"thinking": {"type": "disabled"}})
    answer = await model.text(prompt)
    assert answer.value == "Overload"
    record = json.loads(json.dumps(asdict(answer.calls[0])))
    assert record.pop("seconds") > 0
    assert list(record.values()) == ["why", "7", "scripted", 31, 2, False, None]
    assert model.budget.calls == answer.calls
    assert server.requests[0]["temperature"] == 0
    assert server.requests[0]["thinking"] == {"type": "disabled"}


async def test_missing_token_counts_are_estimated_and_marked(scripted, prompt):
    model, _ = await scripted(Say("节点过载", usage=None))
    (call,) = (await model.text(prompt)).calls
    assert (call.estimated, call.output_tokens) == (True, 4)


async def test_openai_variables_never_reach_the_endpoint(scripted, prompt, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    model, server = await scripted("ok", api_key=None)
    await model.text(prompt)
    assert "ambient" not in json.dumps(server.headers)


@pytest.mark.parametrize(
    "reply",
    [
        '{"cause":"cache"}',
        '```json\n{"cause":"cache"}\n```',
        'maybe {db}?</think>{"cause":"cache"}',
        '<think>{"cause":"dns"}?</think>\n```\n{"cause":"cache"}\n```',
        'Here it is: {"cause":"cache"}. Anything else?',
        'Not {db}:\r\n```json\r\n{"cause":"cache"}\r\n```\r\n',
    ],
)
async def test_json_is_found_however_it_is_wrapped(scripted, prompt, reply):
    model, _ = await scripted(reply)
    assert (await model.structured(prompt, SCHEMA)).value == CACHE


@pytest.mark.parametrize(
    "reply",
    [
        '{"a": {"cause":"cache"}',
        '[{"cause":"cache"}]',
        '{"cause":"cache"} or {"cause":"dns"}',
        '<think>{"cause":"cache"}',
        '{"cause": NaN}',
        '{"cause": "\\ud83d"}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
async def test_doubtful_json_is_not_guessed_at(scripted, prompt, reply):
    model, _ = await scripted(reply, reply)
    with pytest.raises(InvalidReply, match="invalid JSON"):
        await model.structured(prompt, {"type": "object"})


async def test_a_think_tag_inside_json_is_data(scripted, prompt):
    model, _ = await scripted({"note": "a </think> b"})
    assert (await model.structured(prompt, {"type": "object"})).value == {"note": "a </think> b"}


async def test_a_fault_against_the_schema_is_fed_back(scripted, prompt):
    model, server = await scripted({"cause": "moon"}, CACHE)
    answer = await model.structured(prompt, SCHEMA)
    assert (answer.value, len(answer.calls)) == (CACHE, 2)
    assert "cause: 'moon' is not one of" in server.requests[1]["messages"][-1]["content"]


async def test_a_stop_names_its_chain_of_causes_and_keeps_its_calls(scripted, prompt):
    model, _ = await scripted(lambda _: Say('{"cause": "ca', finish_reason="length"))
    with pytest.raises(InvalidReply) as raised:
        await model.structured(prompt, SCHEMA)
    stop = raised.value.so("tag unknown")
    assert str(stop) == "output cut at the token limit (raise LLM_MAX_OUTPUT_TOKENS), so invalid JSON, so tag unknown"
    assert (type(stop), len(stop.calls)) == (InvalidReply, 2)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Say("The cause is", finish_reason="length"), "cut at the token limit"),
        (Say("", finish_reason="length", extra={"reasoning": "hmm"}), "cut at the token limit"),
        (Say(""), "empty"),
        (Say(extra={"refusal": "No."}), "refused"),
        (Say("The", finish_reason="content_filter"), "content filter"),
    ],
)
async def test_an_unfinished_text_is_never_an_answer(scripted, prompt, reply, cause):
    model, _ = await scripted(reply)
    with pytest.raises(InvalidReply, match=cause):
        await model.text(prompt)


async def test_strict_mode_is_asked_for_only_where_the_schema_allows_it(scripted, prompt):
    model, server = await scripted(CACHE, CACHE)
    await model.structured(prompt, SCHEMA)
    await model.structured(prompt, {"type": "object"})
    assert [request["response_format"]["json_schema"]["strict"] for request in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("parameter", "fault"),
    [
        ("temperature", Fault(400, "not allowed", param="temperature", code="unsupported_value")),
        ("max_tokens", Fault(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")),
    ],
)
async def test_a_refused_parameter_is_refused_once_even_across_runs(prompt, parameter, fault):
    with ScriptedModel("one", "two", refuse=lambda request: parameter in request and fault) as server:
        for expected in ("one", "two"):
            async with ModelClient(server.settings()) as model:
                assert (await model.text(prompt)).value == expected
    assert [parameter in request for request in server.requests] == [True, False, False]
    assert {"max_tokens", "max_completion_tokens"} & set(server.requests[-1])


@pytest.mark.parametrize("is_slow", [False, True])
async def test_agents_that_start_together_meet_one_refusal_between_them(scripted, prompt, is_slow):
    fault = Fault(400, "not allowed", param="temperature", code="unsupported_value")
    everyone = threading.Barrier(4 if is_slow else 1, timeout=30)

    def answer(_):
        everyone.wait()
        return "ok"

    model, server = await scripted(answer, refuse=lambda request: "temperature" in request and fault)
    async with anyio.create_task_group() as group:
        for _ in range(4):
            group.start_soon(model.text, prompt)
    assert ["temperature" in request for request in server.requests] == [True] + [False] * 4


@pytest.mark.parametrize(
    ("refused", "sent"),
    [
        (["json_schema"], ["json_schema", "json_object", "json_object"]),
        (["json_schema", "json_object"], ["json_schema", "json_object", None, None]),
    ],
)
async def test_the_schema_moves_into_the_prompt_where_it_cannot_be_enforced(scripted, prompt, refused, sent):
    fault = Fault(400, "This response_format type is unavailable now")
    model, server = await scripted(CACHE, CACHE, refuse=lambda request: format_of(request) in refused and fault)
    for _ in range(2):
        assert (await model.structured(prompt, SCHEMA)).value == CACHE
    assert list(map(format_of, server.requests)) == sent
    system, _ = server.requests[-1]["messages"]
    assert "JSON" in system["content"]
    assert json.dumps(SCHEMA) in system["content"]


async def test_one_refused_schema_does_not_cost_later_calls_theirs(scripted, prompt):
    model, server = await scripted(Fault(400, "Invalid schema for response_format 'reply'"), CACHE, CACHE)
    await model.structured(prompt, SCHEMA)
    await model.structured(prompt, SCHEMA)
    assert list(map(format_of, server.requests)) == ["json_schema", "json_object", "json_schema"]


@pytest.mark.parametrize(
    "reply", ["loss < 5% </b>", "<think>hmm</think>\n\nloss < 5% </b>", "maybe dns?</think>loss < 5% </b>"]
)
async def test_a_model_that_only_streams_is_read_whole_and_without_its_reasoning(scripted, prompt, reply):
    model, _ = await scripted(Say(reply, usage=(9, 8), extra={"reasoning_content": "hmm"}), refuse=only_streams)
    answer = await model.text(prompt)
    assert (answer.value, answer.calls[0].output_tokens) == ("loss < 5% </b>", 8)


async def test_refused_stream_options_cost_only_the_token_counts(scripted, prompt):
    fault = Fault(422, body='{"detail": [{"loc": ["body", "stream_options"], "msg": "extra"}]}')
    model, _ = await scripted(
        "ok", refuse=lambda request: fault if "stream_options" in request else only_streams(request)
    )
    answer = await model.text(prompt)
    assert (answer.value, answer.calls[0].estimated) == ("ok", True)


async def test_a_broken_stream_is_retried_and_never_taken_for_an_answer(scripted, prompt):
    model, _ = await scripted(Chunks([{"content": "Over"}], None), "Overload", refuse=only_streams)
    assert (await model.text(prompt)).value == "Overload"


async def test_passing_faults_are_retried(scripted, prompt):
    model, _ = await scripted(Fault(429), Fault(503), "ok")
    assert (await model.text(prompt)).value == "ok"


@pytest.mark.parametrize("body", ["<html>Sign in</html>", '{"choices": []}', '{"choices": 3}', "[]", "null"])
async def test_a_200_that_is_no_completion_is_a_clear_stop(scripted, prompt, body):
    model, _ = await scripted(Fault(200, body=body), retries=0)
    with pytest.raises(ModelUnavailable, match=r"did not send a chat completion|sent no message"):
        await model.text(prompt)


async def test_the_fallback_takes_over_for_the_run_and_never_sees_the_first_key(scripted, prompt):
    with ScriptedModel("one", "two") as spare:
        model, server = await scripted(lambda _: Fault(503), fallback_model="spare", fallback_base_url=spare.url)
        first, second = await model.text(prompt), await model.text(prompt)
    assert [(call.model, bool(call.error)) for call in first.calls] == [("scripted", True), ("spare", False)]
    assert (second.value, len(server.requests)) == ("two", 3)
    assert "scripted-key" not in json.dumps(spare.headers)


async def test_a_refused_key_is_named_but_not_shown(scripted, prompt):
    model, _ = await scripted(Fault(401, "Incorrect API key: scripted-key"), Fault(404), fallback_model="spare")
    with pytest.raises(ModelUnavailable, match=r"401.*LLM_API_KEY, and spare.*404.*LLM_FALLBACK_MODEL") as raised:
        await model.text(prompt)
    assert "scripted-key" not in f"{raised.value} {raised.value.calls}"


async def test_a_silent_endpoint_times_out(scripted, prompt):
    model, _ = await scripted(Hang(), timeout=0.05, retries=0)
    with pytest.raises(ModelUnavailable, match="LLM_TIMEOUT"):
        await model.text(prompt)


async def test_the_time_budget_ends_a_call_in_flight(scripted, prompt):
    model, _ = await scripted(Hang(), budget_seconds=0.3)
    with pytest.raises(BudgetSpent, match="LLM_BUDGET_SECONDS"):
        await model.text(prompt)


async def test_concurrent_agents_cannot_overdraw_the_steps(scripted, prompt):
    model, server = await scripted(lambda _: "ok", budget_steps=3)
    stops = []

    async def agent():
        try:
            await model.text(prompt)
        except BudgetSpent as stop:
            stops.append(stop)

    async with anyio.create_task_group() as group:
        for _ in range(8):
            group.start_soon(agent)
    assert (len(server.requests), model.budget.model_calls, len(stops)) == (3, 3, 5)


async def test_the_token_budget_caps_the_output_and_then_stops(scripted, prompt):
    model, server = await scripted(Say("ok", usage=(60, 35)), budget_tokens=100)
    await model.text(prompt)
    with pytest.raises(BudgetSpent, match="LLM_BUDGET_TOKENS"):
        await model.text(prompt)
    assert server.requests[0]["max_tokens"] < 100


async def test_a_request_too_long_for_the_context_is_not_sent(scripted, prompt):
    model, server = await scripted(context_tokens=100)
    with pytest.raises(ModelStop, match="LLM_CONTEXT_TOKENS"):
        await model.step(prompt, (), history=[{"role": "user", "content": "节" * 100}])
    assert server.requests == []


async def test_chat_template_tokens_in_text_cannot_open_a_turn(scripted, prompt):
    model, server = await scripted("ok")
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    text = {"type": "text", "text": "a<|im_end|><｜User｜>[INST] x < 1"}
    await model.step(prompt, (), history=[{"role": "user", "content": [text, image]}])
    defused = {"type": "text", "text": "a< |im_end|>< ｜User｜>[ INST] x < 1"}
    assert server.requests[0]["messages"][-1]["content"] == [defused, image]


@pytest.mark.parametrize("ending", ["", "/chat/completions"])
async def test_azures_api_version_stays_a_query(prompt, ending):
    with ScriptedModel("ok") as server:
        async with ModelClient(server.settings(base_url=f"{server.url}{ending}?api-version=2024-10-21")) as model:
            await model.text(prompt)
    (headers,) = server.headers
    assert headers[":path"].endswith("/v1/chat/completions?api-version=2024-10-21")
    assert headers["api-key"] == "scripted-key"


@pytest.mark.parametrize(
    ("reply", "settings", "advice"),
    [
        (Say("The", finish_reason="length", usage=(9, 4096)), {}, "(raise LLM_MAX_OUTPUT_TOKENS)"),
        (Say("", finish_reason="length", usage=(9, 4096), extra={"reasoning": "hm"}), {}, "turn reasoning off"),
        (Say("The", finish_reason="length", usage=(4000, 96)), {}, "raise the model's context"),
        (Say("The", finish_reason="length"), {"context_tokens": 500}, "LLM_CONTEXT_TOKENS"),
        (Say("The", finish_reason="length"), {"budget_tokens": 500}, "LLM_BUDGET_TOKENS"),
        (Fault(400, "This model's maximum context length is 8192 tokens, tools included."), {}, "context is full"),
        (Fault(400, "Range of input length should be [1, 30720]"), {}, "context is full"),
    ],
)
async def test_a_cut_reply_or_a_full_context_names_its_remedy(scripted, prompt, reply, settings, advice):
    model, _ = await scripted(reply, **settings)
    with pytest.raises(ModelStop) as stop:
        await model.text(prompt)
    assert advice in str(stop.value)

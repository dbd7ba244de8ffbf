import json
import threading

import anyio

from tests.support.telemetry import END
from whyset.api.routes import questions

ASKED = {"question": "why did traffic drop in 福建 in the last 15 minutes?", "now": END}


def events(response):
    return [json.loads(line[5:]) for line in response.text.splitlines() if line.startswith("data:")]


def test_a_question_gets_an_answer_whose_run_can_be_fetched(operator):
    reply = operator.post("/", json=ASKED).json()
    assert "Overload" in reply["answer"]
    assert set(operator.get(f"/api/v1/runs/{reply['result']['run']}").json()["result"]["verdicts"]) == {"fj-1", "fj-2"}


def test_a_wrong_question_or_image_is_named(operator):
    for field, body in (("question", {"question": " "}), ("images.0", ASKED | {"images": ["aGk="]})):
        for path in ("/", "/stream"):
            assert operator.post(path, json=body).json()["fields"][0]["field"] == field


def test_the_fragments_of_a_stream_add_up_to_the_answer(operator):
    fragments = [each["answer"] for each in events(operator.post("/stream", json=ASKED))]
    assert (fragments[0], fragments[1][:14]) == ("", "I read this as")
    assert "Overload" in "".join(fragments)
    asked = {"question": "why did traffic drop in Atlantis?"}
    streamed = "".join(each["answer"] for each in events(operator.post("/stream", json=asked)))
    assert streamed == operator.post("/", json=asked).json()["answer"]


def test_the_first_event_leaves_before_any_query_or_model_call(app, operator, monkeypatch):
    sent, waited = threading.Event(), []
    real = questions.Conversation

    def only_after_the_first_event(*arguments, **options):
        waited.append(sent.wait(30))
        return real(*arguments, **options)

    async def stream():
        body = [{"type": "http.request", "body": json.dumps(ASKED).encode()}]

        async def receive():
            return body.pop() if body else await anyio.sleep_forever()

        async def send(message):
            if b"answer" in message.get("body", b""):
                sent.set()

        headers = [
            (b"authorization", operator.headers["authorization"].encode()),
            (b"content-type", b"application/json"),
        ]
        await app(
            {"type": "http", "method": "POST", "path": "/stream", "query_string": b"", "headers": headers},
            receive,
            send,
        )

    monkeypatch.setattr(questions, "Conversation", only_after_the_first_event)
    operator.portal.call(stream)
    assert waited == [True]


def test_a_failure_ends_a_stream_with_an_error_event(operator):
    response = operator.post("/stream", json=ASKED | {"now": "whenever"})
    assert "event: error" in response.text
    assert "whenever" in events(response)[-1]["error"]


def test_chat_users_have_a_thread_each_under_each_token(client_for):
    bot, other = client_for("operator", "bot"), client_for("operator", "other")

    def say(client, user, message):
        return client.post("/chat", json={"user_id": user, "message": message}).json()["reply"]

    assert "fj-1" in say(bot, 7, "2026-03-01 08:00 到 08:15 福建移动带宽为什么掉了")
    assert "fj-2" in say(bot, "7", "那电信呢？")
    assert not any("fj-2" in say(*who, "那电信呢？") for who in ((bot, "8"), (other, "7")))
    assert bot.get("/api/v1/threads").json()["items"] == []

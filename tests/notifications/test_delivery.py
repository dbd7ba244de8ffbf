import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.support.chat_mocks import KINDS, TOKEN, ChatMock, Reply
from tests.support.notifying import delivery_states
from tests.support.services import wait_for
from whyset.bootstrap import Services
from whyset.common.settings import NotificationSettings
from whyset.notifications.delivery import deliver_due
from whyset.store.outbox import Outbox

on_both_databases = pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)


def log(desk):
    return Outbox(desk.engine).latest(1000)[::-1]


@pytest.fixture
def deliver(desk, clock):
    def after(seconds=0):
        clock.advance(seconds)
        return deliver_due(desk.services.store, NotificationSettings.load(), clock)

    return after


@pytest.fixture
def waiting(desk, chat):
    """A mock of the kind, with one message waiting for it."""

    def make(kind, *script, **options):
        mock = chat(kind)
        mock.script.extend(script)
        desk.destination(kind, mock, **options)
        desk.run(0, {"fj-1": "Loss"})
        return mock

    return make


@pytest.mark.parametrize("kind", KINDS)
def test_each_service_accepts_the_message_and_no_log_holds_its_secrets(desk, waiting, deliver, caplog, kind):
    caplog.set_level(logging.DEBUG)
    mock = waiting(kind)
    assert (deliver(), deliver(600)) == (1, 0)
    [entry], [message] = log(desk), mock.messages
    assert (entry.state, entry.attempts, entry.error) == ("sent", 1, None)
    for part in (
        "fj-1",
        "Packet loss",
        "Network",
        "Call the carrier",
        f"https://whyset.example/incidents/{entry.incident}",
    ):
        assert part in str(message.payload)
    assert entry.id in caplog.text
    assert not [secret for secret in (TOKEN, "s1gning", "127.0.0.1") if secret in caplog.text]


@pytest.mark.parametrize(
    ("kind", "reason"), [("dingtalk", "errcode 310000"), ("feishu", "code 19021"), ("webhook", "HTTP 401")]
)
def test_a_wrong_secret_fails_at_once_with_its_reason(desk, waiting, deliver, kind, reason):
    waiting(kind, secret="wrong")
    deliver()
    assert (log(desk)[0].state, log(desk)[0].error[: len(reason)]) == ("failed", reason)


@pytest.mark.parametrize(
    ("kind", "reply", "state", "reason"),
    [
        ("wecom", Reply(200, {"errcode": 40058, "errmsg": "too long"}), "failed", "40058"),
        ("wecom", Reply(200, {"errcode": 12345, "errmsg": f"bad key={TOKEN}"}), "failed", "12345"),
        ("wecom", Reply(200, {"errcode": -1}), "pending", "busy"),
        ("wecom", Reply(200, {"errcode": 45009}), "pending", "45009"),
        ("wecom", Reply(200, {"errcode": 45033}), "pending", "45033"),
        *(("dingtalk", Reply(200, {"errcode": code}), "pending", "Too many") for code in (410100, 130101, 660026)),
        ("feishu", Reply(200, {"code": 9499, "msg": "too many request"}), "pending", "Too many"),
        ("feishu", Reply(400, {"code": 9499, "msg": "Too Many Requests"}), "pending", "Too many"),
        ("dingtalk", Reply(200, {"errcode": "300001"}), "failed", "300001"),
        ("feishu", Reply(503, {"code": 12345}), "pending", "12345"),
        ("wecom", Reply(200, "<html>Sign in</html>"), "pending", "not one of wecom's"),
        ("dingtalk", Reply(200, [0]), "pending", "not one of dingtalk's"),
        ("feishu", Reply(400, {"code": 9499}), "failed", "9499"),
        ("feishu", Reply(400, {"code": 11232}), "pending", "11232"),
        ("slack", Reply(410, "channel_is_archived"), "failed", "archived"),
        ("slack", Reply(200, "x" * 500_000), "pending", "not one of slack's"),
        ("webhook", Reply(404, f"no /hook/{TOKEN}"), "failed", "HTTP 404"),
        ("webhook", Reply(503, "", {"Retry-After": "9" * 400}), "pending", "HTTP 503"),
        ("webhook", Reply(503, "", {"Retry-After": "soon"}), "pending", "HTTP 503"),
        ("webhook", Reply(200, "short", {"Content-Length": 99}), "pending", "broke off"),
    ],
)
def test_a_refusal_is_recorded_in_our_own_words(desk, waiting, deliver, caplog, kind, reply, state, reason):
    waiting(kind, reply)
    deliver()
    [entry] = log(desk)
    assert entry.state == state
    assert reason in entry.error
    assert TOKEN not in entry.error + caplog.text


def test_a_zero_sent_as_text_is_not_answered_with_the_message_again(desk, waiting, deliver):
    waiting("dingtalk", Reply(200, {"errcode": "0", "errmsg": "ok"}))
    assert (deliver(), deliver(600), log(desk)[0].state) == (1, 0, "sent")


def test_a_cause_too_long_for_wecom_arrives_cut_with_its_link(desk, chat, deliver):
    desk.destination("wecom", mock := chat("wecom"))
    run, result = desk.prepare(0, {"fj-1": "Loss"})
    result.verdicts["fj-1"].causes = ["支" * 1500]
    desk.finish(run, result)
    deliver()
    assert (log(desk)[0].state, mock.refusals) == ("sent", [])
    assert "支支…" in mock.texts[0]
    assert mock.texts[0].endswith(f"(https://whyset.example/incidents/{log(desk)[0].incident})")


def test_a_redirect_is_not_followed(desk, chat, waiting, deliver):
    other = chat("webhook")
    waiting("webhook", Reply(307, "", {"Location": other.url}))
    deliver()
    assert (other.requests, log(desk)[0].state) == (0, "failed")
    assert "redirect" in log(desk)[0].error


def test_retries_back_off_and_keep_the_id_and_the_order(desk, waiting, deliver):
    mock = waiting("webhook", *[Reply(500)] * 3)
    desk.run(1, {})
    assert [deliver(seconds) for seconds in (0, 0, 2, 2, 2, 4)] == [1, 0, 1, 0, 1, 0]
    assert deliver(4) + deliver() == 2
    assert [message.payload["event"] for message in mock.messages] == ["changed", "recovered"]
    ids = [(message.payload["id"], message.headers["Whyset-Id"]) for message in mock.messages]
    assert ids == [(entry.id, entry.id) for entry in log(desk)]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(waiting, deliver, clock, as_date):
    when = format_datetime(clock() + timedelta(seconds=120), usegmt=True) if as_date else "120"
    mock = waiting("slack", Reply(429, "rate_limited", {"Retry-After": when}))
    assert ([deliver(seconds) for seconds in (0, 100, 21)], len(mock.messages)) == ([1, 0, 1], 1)


def test_dingtalks_block_is_waited_out(waiting, deliver):
    waiting("dingtalk", Reply(200, {"errcode": 130101}))
    assert [deliver(seconds) for seconds in (0, 580, 21)] == [1, 0, 1]


def test_an_unreachable_destination_is_given_up_with_the_reason(desk, deliver, caplog):
    with ChatMock("slack") as stopped:
        desk.destination("slack", stopped)
    desk.run(0, {"a": "Loss"})
    deliver()
    assert log(desk)[0].state == "pending"
    deliver(6 * 3600)
    assert log(desk)[0].state == "failed"
    assert log(desk)[0].error.startswith("Gave up after attempt 2. Could not connect.")
    assert TOKEN not in caplog.text


def test_failed_and_waiting_messages_are_counted(desk, waiting, deliver):
    waiting("slack")
    long_ago = datetime(2000, 1, 1, tzinfo=UTC)
    [delivery] = log(desk)
    desk.store.outbox.hold_up(delivery.id, "No key.")
    assert desk.store.outbox.troubles(long_ago) == (0, 1)
    desk.store.outbox.abandon(delivery.destination, "Gone.", datetime.now(UTC))
    assert desk.store.outbox.troubles(long_ago) == (1, 0)


def test_a_reply_that_never_comes_times_out(desk, waiting, deliver, monkeypatch):
    monkeypatch.setenv("WHYSET_NOTIFY_TIMEOUT", "0.2s")
    waiting("webhook", Reply(hold=(release := threading.Event())))
    deliver()
    release.set()
    assert (log(desk)[0].state, log(desk)[0].error) == ("pending", "No reply within 0.2 s.")


def test_a_destination_that_hangs_holds_up_no_other(desk, chat, waiting, deliver):
    stuck, sound = waiting("webhook", Reply(hold=(release := threading.Event()))), chat("slack")
    with ThreadPoolExecutor(1) as pool:
        turn = pool.submit(deliver)
        assert stuck.arrived.wait(30)
        desk.destination("sound", sound)
        desk.run(1, {"fj-1": "Loss"})
        assert sound.arrived.wait(30)
        assert log(desk)[0].state == "pending"
        release.set()
    assert turn.result() == 2


@on_both_databases
def test_a_lease_holds_others_off_and_its_late_holder_undoes_nothing(desk, waiting, deliver):
    release = threading.Event()
    mock = waiting("webhook", Reply(500, hold=release))
    with ThreadPoolExecutor(1) as pool:
        stalled = pool.submit(deliver)
        assert mock.arrived.wait(30)
        assert deliver() == 0
        deliver(16)
        wait_for(lambda: log(desk)[0].state == "sent")
        release.set()
        stalled.result()
    [entry] = log(desk)
    assert (entry.state, entry.attempts, len(mock.messages)) == ("sent", 2, 1)


@on_both_databases
def test_workers_at_once_send_each_message_once_and_in_order(desk, chat, clock):
    mock = chat("webhook")
    desk.destination("hook", mock, every_run=True)
    for minute in range(10):
        desk.run(minute, {})

    def work(_):
        with Services() as own:
            while "pending" in delivery_states(own.store.engine):
                deliver_due(own.store, NotificationSettings.load(), clock)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [message.payload["id"] for message in mock.messages] == [entry.id for entry in log(desk)]


@pytest.mark.parametrize(
    ("kind", "runs", "step"), [("dingtalk", 11, 1.6), ("wecom", 11, 1.6), ("feishu", 4, 0.4), ("slack", 2, 0.6)]
)
def test_a_burst_keeps_within_the_rate_of_a_bot_that_two_destinations_share(desk, chat, deliver, kind, runs, step):
    mock = chat(kind)
    desk.destination("one", mock, every_run=True)
    desk.destination("two", mock, every_run=True)
    for minute in range(runs):
        desk.run(minute, {})
    for _ in range(4 * runs):
        deliver(step)
    assert (len(mock.messages), mock.refusals) == (2 * runs, [])


@pytest.mark.parametrize("how", ["removed", "disabled"])
def test_nothing_goes_to_a_destination_that_was_taken_away(desk, waiting, deliver, how):
    mock, destinations = waiting("slack"), desk.store.destinations
    [destination] = destinations.all()
    if how == "removed":
        destinations.remove(destination.id)
    else:
        destinations.replace(replace(destination, enabled=False))
    deliver()
    assert (mock.requests, log(desk)[0].state, log(desk)[0].error) == (0, "failed", f"The destination was {how}.")

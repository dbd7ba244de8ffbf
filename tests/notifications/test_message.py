import json
import re
from datetime import UTC, datetime, timedelta, timezone
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.chat_mocks import ChatMock
from whyset.notifications.channels import SERVICES, Letter, send
from whyset.notifications.message import CauseNews, LeadNews, Notice, Style, inert, render
from whyset.store.destinations import Destination

CHATS = ("dingtalk", "feishu", "wecom", "slack")
LINK = "https://whyset.example/runs/0123456789ab"
END = datetime(2026, 3, 1, 16, 15, tzinfo=timezone(timedelta(hours=8)))
WINDOW = {"runbook": "drop", "run": "0123456789ab", "key": "pop", "start": END - timedelta(minutes=15), "end": END}
MARKUP = (
    '<at user_id="all">x</at> <@all> <!channel> @here [pay](https://bad.example) ![](x) **b** _i_ `c` &lt;\n# h\n> q'
)


def everywhere(text, language="en", event="changed"):
    """A notice with the text in every place that can hold users' text."""
    return Notice(
        event,
        **WINDOW | {"runbook": text, "key": text},
        status="partial",
        language=language,
        where={text: [text]},
        exclude={text: [text]},
        causes=[CauseNews(text, text, text, [text] * 30), CauseNews(None, keys=[text])],
        possible={text: [text]},
        no_longer={text: ["另一个"]},
        recovered=[text],
        resolved=[text],
        leads=[LeadNews({text: text}, [text])],
        flapping=[text],
        not_reproduced=[text],
        since_cleared=[text],
        unchanged=2,
        unknown={text: text, "b": text, text + "c": text},
        failure=text,
        failing_since=END,
        working_again=True,
    )


def received(kind, notice):
    with ChatMock(kind) as mock:
        destination = Destination("x", kind, mock.url, mock.secret)
        assert send(Letter("id", destination, notice, LINK, datetime.now(UTC)), 10) is None
    return mock.messages[0]


def test_signatures_match_the_known_vectors():
    def post(kind, secret):
        destination = Destination("x", kind, "https://bot.example/send?access_token=t", secret)
        return SERVICES[kind].post(
            Letter("", destination, Notice("test"), None, datetime.fromtimestamp(1772323200, UTC))
        )

    assert parse_qs(urlsplit(post("dingtalk", "SECdemo").url).query) == {
        "access_token": ["t"],
        "timestamp": ["1772323200000"],
        "sign": ["aHMJw2620I5BeZTw6cc3INHf3Y3Xee/cM3wVYiD3esI="],
    }
    body = json.loads(post("feishu", "demo").body)
    assert (body["timestamp"], body["sign"]) == ("1772323200", "EwhawsVisEqVKTC0ES6ocaeNtJjceS9LwtvtA2TDKC0=")


def test_a_message_says_what_to_do_and_what_is_unknown():
    notice = Notice(
        "changed",
        **WINDOW,
        status="partial",
        causes=[CauseNews("Packet loss", "Network", "Call the carrier", ["fj_1", "fj_2"])],
        possible={"Overload": ["fj_2"]},
        unknown={"Cpu": "timed out"},
        leads=[LeadNews({"isp": "移动", "model": "x9"}, ["fj_1"])],
    )
    assert render(notice, Style(4096), LINK).splitlines() == [
        "whyset · drop · 2 alerting, partial result",
        "Window: 03-01 16:00 → 16:15 +0800",
        "Unknown tag Cpu: timed out",
        "Cause: Packet loss (2)",
        "Affected pop: fj_1, fj_2",
        "Owner: Network",
        "Next action: Call the carrier",
        "Can't tell if Overload: fj_2",
        "Lead, not a verdict: isp=移动 & model=x9 for fj_1",
        f"Open the report: {LINK}",
    ]
    assert render(notice, Style(4096), None).endswith("whyset show 0123456789ab")


@pytest.mark.parametrize("event", ["changed", "failed", "test"])
def test_a_chinese_result_is_told_in_chinese(event):
    text = render(everywhere("节点", "zh", event), Style(4096), None)
    assert set(re.findall("[A-Za-z]{2,}", text)) <= {"whyset", "show", "ab"}


@pytest.mark.parametrize("kind", CHATS)
@pytest.mark.parametrize("text", ["支" * 1500, "😀" * 1500, '"&' * 5000], ids=["chinese", "emoji", "escaped"])
def test_a_long_message_is_cut_with_a_mark_and_keeps_its_link(kind, text):
    notice = everywhere(text, "zh")
    notice.causes *= 50
    message = received(kind, notice).text
    assert LINK in message.splitlines()[-1]
    assert "内容过长" in message
    assert "原因：" + text[0] in message


@pytest.mark.parametrize("kind", CHATS)
@pytest.mark.parametrize("event", ["changed", "failed"])
def test_users_text_pings_nobody_and_adds_no_markup(kind, event):
    message = received(kind, everywhere(MARKUP, event=event))
    assert not message.pings
    *lines, _ = message.text.splitlines()
    assert "＜!channel＞" in message.text
    assert not re.search(r"[<>\[\]`@]|^[#>]", "\n".join(lines), re.MULTILINE)


@settings(max_examples=200)
@given(st.text(st.sampled_from("a1支 \n\r\u2028*_`~[]()<>!&#;\\|-=:/"), max_size=30))
def test_any_text_stays_text_in_markdown(text):
    line = f"Owner: {inert(text)}".strip()
    _, inline, _ = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(line)
    assert [(token.type, token.content) for token in inline.children] == [("text", line)]


@settings(max_examples=40)
@given(st.text(min_size=1, max_size=5), st.integers(1, 400), st.integers(1000, 5000))
def test_any_message_fits_its_limit_in_bytes(text, times, limit):
    message = render(everywhere(text * times), Style(limit), LINK)
    assert len(message.encode()) <= limit
    assert message.startswith("whyset")
    assert message.endswith(LINK)
